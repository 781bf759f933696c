"""The firing rate of a Hodgkin-Huxley cell against its current, from one run of 128 copies."""

import numpy as np
from matplotlib import pyplot

import axil

amplitudes_na = np.linspace(0, 1, 128)

model = axil.Model(tstop=1200)
cell = model.cell("ball")
cell.section("soma", length=20, diameter=20)
cell.paint("soma", insert={"hh": {}})
cell.place("step", at="soma(0.5)", mechanism="IClamp", set={"dur": 1200})
cell.place("spike", at="soma(0.5)", threshold=-30)
model.population("neuron", cell=cell)
model.ensemble(vary={"ball.step.amp": amplitudes_na})

spikes = axil.Simulation(model).run().spikes
rates_hz = np.bincount(spikes["copy"][spikes["time"] > 200], minlength=len(amplitudes_na))
print(f"Steady firing begins at {amplitudes_na[rates_hz > 0][0]:.3f} nA, with {rates_hz[rates_hz > 0][0]} Hz")

figure, ax = pyplot.subplots(figsize=(5, 3), layout="constrained")
ax.plot(amplitudes_na, rates_hz, ".")
ax.set(xlabel="current (nA)", ylabel="rate (Hz)")
figure.savefig("f_i_curve.png")

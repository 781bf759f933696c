"""Sodium and potassium currents of a Hodgkin-Huxley membrane under twelve steps of voltage, from one run."""

import numpy as np
from matplotlib import cm, colors, pyplot

import axil

steps_mv = np.linspace(-50, 60, 12)

model = axil.Model(tstop=12, dt=0.005)
cell = model.cell("ball")
cell.section("soma", length=20, diameter=20)
cell.paint("soma", insert={"hh": {}})
cell.place("clamp", at="soma(0.5)", mechanism="SEClamp", set={"rs": 0.001, "dur1": 1, "amp1": -65, "dur2": 11})
model.population("neuron", cell=cell)
model.record("clamp", of="clamp", variable="i")
model.record("sodium", at="soma(0.5)", variable="ina")
model.record("potassium", at="soma(0.5)", variable="ik")
model.ensemble(vary={"ball.clamp.amp2": steps_mv})

result = axil.Simulation(model).run()
peaks_na = result.traces["clamp"].min(axis=0)
print(f"The inward current is largest at {steps_mv[peaks_na.argmin()]:.0f} mV, with {-peaks_na.min():.1f} nA")

figure, axes = pyplot.subplots(1, 3, figsize=(9, 3), layout="constrained")
scale = cm.ScalarMappable(colors.Normalize(steps_mv[0], steps_mv[-1]), "viridis")
for ax, (name, currents), unit in zip(axes, result.traces.items(), ["nA", "mA/cm²", "mA/cm²"], strict=True):
    ax.set_prop_cycle(color=scale.to_rgba(steps_mv))
    ax.plot(result.time, currents, linewidth=1)
    ax.set(xlabel="time (ms)", ylabel=f"{name} current ({unit})")
axes[0].set_ylim(-25, 60)  # Charging the membrane takes far more, for a moment.
figure.colorbar(scale, ax=axes, label="step (mV)")
figure.savefig("clamp_family.png")

"""A spike spreads back into a reconstructed cell's dendrites. Draws reconstruction.png."""

from pathlib import Path

import matplotlib.pyplot as plt

import axil

model = axil.Model(tstop=40)
cell = model.cell("pyramid", file=Path(__file__).with_name("pyramid.swc"), segments={"max_length": 10})
cell.paint("all", Ra=100, insert={"hh": {"gnabar": "0.02 + 0.18*exp(-distance/50)"}})
cell.place("step", at="soma(0.5)", mechanism="IClamp", set={"delay": 5, "dur": 30, "amp": 0.6})
model.population("pyramids", cell="pyramid")
model.record("soma", at="soma(0.5)")
model.record("tuft", at="apic[4](0.9)")

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.8), width_ratios=(2, 3), layout="constrained")
simulation = axil.Simulation(model)
axil.plots.traces(simulation.run(), ax=right)
simulation.reset()
simulation.run(6.7)
axil.plots.morphology(simulation, "v", ax=left)
figure.savefig("reconstruction.png")

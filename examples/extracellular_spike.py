"""A pyramidal cell's spike, as a grid of electrodes beside it sees it. Draws extracellular_spike.png."""

from pathlib import Path

import numpy as np
from matplotlib import pyplot
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm

import axil

SPACING_UM = 50

model = axil.Model(tstop=7, dt=0.01, celsius=15)
cell = model.cell("pyramid", file=Path(__file__).with_name("pyramid.swc"), segments={"max_length": 10})
density = "(0.15 + 3*exp(-distance/30))"
cell.paint("all", Ra=100, insert={"hh": {"gnabar": f"0.12*{density}", "gkbar": f"0.036*{density}"}})
# A synapse, since the current of a clamp would itself show at the electrodes.
cell.place("input", at="soma(0.5)", mechanism="AlphaSynapse", set={"onset": 3, "tau": 0.3, "gmax": 0.02})
model.population("pyramids", cell=cell)
x_um, y_um = np.meshgrid(np.arange(-125, 126, SPACING_UM), np.arange(-100, 301, SPACING_UM))
electrodes_um = np.column_stack([x_um.ravel(), y_um.ravel(), np.full(x_um.size, 20)])
model.monitor("grid", electrodes=electrodes_um, start=2.5)

grid = axil.Simulation(model).run().monitors["grid"]
potentials_uv = 1000 * grid.values
peaks_uv = np.abs(potentials_uv).max(axis=0)
largest = peaks_uv.argmax()
print(f"Peaks range from {peaks_uv.min():.2f} to {peaks_uv.max():.1f} µV")

figure, (around, alone) = pyplot.subplots(1, 2, figsize=(8, 4.6), layout="constrained")
segments = model.export(segments="pyramids")
lines = [[(x0, y0), (x1, y1)] for x0, y0, x1, y1 in segments[["x0", "y0", "x1", "y1"]]]
around.add_collection(LineCollection(lines, linewidths=segments["diameter"] * 0.7 + 0.5, color="0.75"))
# Each waveform is drawn at its electrode, and scaled to its own peak.
across_um = np.linspace(-0.4, 0.4, len(grid.time)) * SPACING_UM
shapes = [
    np.column_stack([x + across_um, y + 0.4 * SPACING_UM * shape])
    for (x, y, _), shape in zip(electrodes_um, (potentials_uv / peaks_uv).T, strict=True)
]
waveforms = around.add_collection(LineCollection(shapes, array=peaks_uv, norm=LogNorm(), linewidths=1.2))
figure.colorbar(waveforms, label="peak (µV)")
around.autoscale()
around.set(xlabel="x (µm)", ylabel="y (µm)", aspect="equal")
alone.plot(grid.time, potentials_uv[:, largest])
alone.set(xlabel="time (ms)", ylabel="potential (µV)", title="at ({:g}, {:g}, {:g}) µm".format(*electrodes_um[largest]))
figure.savefig("extracellular_spike.png")

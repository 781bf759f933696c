"""A thousand inputs compete for one neuron (Song, Miller and Abbott 2000). Draws how their weights part."""

from pathlib import Path

import numpy as np
from matplotlib import pyplot

import axil

W_MAX_US = 0.0001

simulation = axil.Simulation(axil.Model.load(Path(__file__).with_name("stdp.json")), threads=1)
seconds = np.arange(0, 301, 2)
history = []
for second in seconds:
    simulation.run(1000 * second)
    history.append(simulation.get("weight", projection=0) / W_MAX_US)
weights = np.array(history)
print(f"{np.mean(weights[-1] < 0.1):.0%} of the weights end near zero, and {np.mean(weights[-1] > 0.9):.0%} near w_max")

figure, (course, spread) = pyplot.subplots(1, 2, sharey=True, width_ratios=(2, 1), figsize=(8, 3), layout="constrained")
course.plot(seconds, weights[:, :40], color="C0", linewidth=0.6)
course.set(xlabel="time (s)", ylabel="weight / w_max", title="40 of the connections", xlim=(0, 300))
spread.hist(weights[-1], bins=20, range=(0, 1), orientation="horizontal", label="at 300 s")
spread.hist(weights[0], bins=20, range=(0, 1), orientation="horizontal", histtype="step", color="k", label="at 0 s")
spread.set(xlabel="connections", title="All 1,000")
spread.legend(loc="center right")
figure.savefig("stdp.png")

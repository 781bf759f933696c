"""Sixteen copies of stdp.json learn one set of weights, beside one copy that learns alone."""

from pathlib import Path

import numpy as np
from matplotlib import pyplot

import axil

W_MAX_US = 0.0001

model = axil.Model.load(Path(__file__).with_name("stdp.json"))
seconds = np.arange(21)
figure, (course, spread) = pyplot.subplots(1, 2, figsize=(8, 3), layout="constrained")
for copies in 1, 16:
    model.ensemble(copies, share=[{"projection": 0, "interval": 50, "combine": "sum", "min": 0, "max": W_MAX_US}])
    simulation = axil.Simulation(model)
    decided = []
    for second in seconds:
        simulation.run(1000 * second)
        weights = simulation.get("weight", projection=0, copy=0) / W_MAX_US
        decided.append(np.mean((weights < 0.1) | (weights > 0.9)))
    label = "1 copy" if copies == 1 else f"{copies} copies"
    print(f"{label}: {decided[-1]:.0%} of the weights are near a bound after {seconds[-1]} s")
    course.plot(seconds, decided, label=label)
    spread.hist(weights, bins=20, range=(0, 1), histtype="step")
course.set(xlabel="time (s)", ylabel="share of weights near a bound", ylim=(0, 1))
course.legend()
spread.set(xlabel=f"weight / w_max at {seconds[-1]} s", ylabel="connections")
figure.savefig("learning_together.png")

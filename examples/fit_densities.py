"""Recovers a cell's three channel densities from a noisy trace. Each generation of SciPy's search is one run."""

import numpy as np
from matplotlib import pyplot
from numpy.typing import NDArray
from scipy.optimize import differential_evolution

import axil

TRUE_S_PER_CM2 = {"gnabar": 0.15, "gkbar": 0.03, "gl": 0.0005}
BOUNDS_S_PER_CM2 = [(0.02, 0.4), (0.005, 0.1), (0.00005, 0.002)]
COPIES = 48


def ball(densities: dict[str, float]) -> axil.Model:
    model = axil.Model(tstop=60, sample=0.1)
    cell = model.cell("ball")
    cell.section("soma", length=20, diameter=20)
    cell.paint("soma", insert={"hh": densities})
    cell.place("dip", at="soma(0.5)", mechanism="IClamp", set={"delay": 5, "dur": 20, "amp": -0.1})
    cell.place("step", at="soma(0.5)", mechanism="IClamp", set={"delay": 25, "dur": 30, "amp": 0.2})
    model.population("neuron", cell=cell)
    model.record("v", at="soma(0.5)")
    return model


truth = axil.Simulation(ball(TRUE_S_PER_CM2)).run()
measured_mv = truth.traces["v"] + np.random.default_rng(1).normal(0, 1, len(truth.time))

candidates = ball({})
candidates.ensemble(COPIES)
simulation = axil.Simulation(candidates)


def traces_mv(densities: NDArray[np.float64]) -> NDArray[np.float64]:
    """A row of `densities` has one channel's value for each copy."""
    for name, values in zip(TRUE_S_PER_CM2, densities, strict=True):
        simulation.set(f"hh.{name}", values, on="soma")
    simulation.reset()
    return simulation.run().traces["v"]


def errors_mv(densities: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(np.mean(np.abs(traces_mv(densities) - measured_mv[:, None]), axis=0))


fit = differential_evolution(
    errors_mv, BOUNDS_S_PER_CM2, popsize=COPIES // 3, vectorized=True, updating="deferred", polish=False, seed=1
)
for (name, true), found in zip(TRUE_S_PER_CM2.items(), fit.x, strict=True):
    print(f"{name}: {found:.3g} S/cm2, and truly {true}")

figure, ax = pyplot.subplots(figsize=(7, 3), layout="constrained")
ax.plot(truth.time, measured_mv, ".", color="0.6", markersize=3, label="measured")
ax.plot(truth.time, traces_mv(fit.x)[:, 0], label=f"after {fit.nit} generations")
ax.set(xlabel="time (ms)", ylabel="v (mV)")
ax.legend(loc=(0.13, 0.7))
figure.savefig("fit_densities.png")

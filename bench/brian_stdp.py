#!/usr/bin/env python3
"""Checks examples/stdp.json against Brian 2. It needs `import axil` and `import brian2` to work.

same        Both get Axil's weights and trains, moved to whole steps, and take backward Euler's step.
statistics  Each simulator draws inputs of its own, and Brian integrates by the midpoint rule.
"""

from typing import Any, NamedTuple

import brian2 as b2
import numpy as np
from against_brian import load_example, main, print_statistics
from numpy.typing import NDArray

import axil

N_INPUTS = 1000
# Axil's clock is NEURON's running sum. With this step it is exact; with 0.1 ms it drifts, and the runs part.
DT_MS = 0.125
DELAY_STEPS = 8
W_MAX_US = 0.0001
WEIGHT_TOLERANCE = 1e-9  # Of w_max.

# Conductances are in units of the leak, of which w_max is 0.01, and weights in units of w_max.
PLAIN = """
dv/dt = (-74*mV - v - g*v)/(10*ms) : volt
dg/dt = -g/(5*ms) : 1
"""
# A forward Euler step of these is a backward Euler step of the voltage, and an exact one of g.
STEPPED = """
dv/dt = (-74*mV - v - g*v)/(10*ms + (1 + g)*dt) : volt
dg/dt = g*(exp(-dt/(5*ms)) - 1)/dt : 1
"""
TRACES = """
w : 1
dgain/dt = -gain/(20*ms) : 1 (event-driven)
dloss/dt = -loss/(20*ms) : 1 (event-driven)
"""
ON_PRE = "g_post += 0.01*w; gain += 0.01; w = clip(w - loss, 0, 1)"
ON_POST = "loss += 0.0105; w = clip(w + gain, 0, 1)"


class Outcome(NamedTuple):
    spike_steps: NDArray[np.int64]
    weights: NDArray[np.float64]


def load(seed: int, tstop_ms: float) -> axil.Model:
    return load_example("stdp.json", seed=seed, tstop=tstop_ms, dt=DT_MS)


def in_steps(times_ms: Any) -> NDArray[np.int64]:
    return np.array(np.rint(times_ms / DT_MS), np.int64)


def run_axil(model: axil.Model) -> Outcome:
    simulation = axil.Simulation(model, threads=1)
    spikes = simulation.run(progress=False).spikes
    times_ms = spikes["time"][spikes["population"] == "cell"]
    return Outcome(in_steps(times_ms), simulation.get("weight", projection=0) / W_MAX_US)


def run_brian(inputs: Any, weights: Any, equations: str, method: str, tstop_ms: float) -> Outcome:
    cell = b2.NeuronGroup(1, equations, method, threshold="v > -54*mV", reset="v = -60*mV")
    cell.v = -60 * b2.mV
    synapses = b2.Synapses(inputs, cell, TRACES, on_pre=ON_PRE, on_post=ON_POST)
    synapses.connect()
    synapses.w = weights
    monitor = b2.SpikeMonitor(cell)
    # Brian dates spikes and events by the start of the step that they end, and so one step before Axil.
    b2.Network(inputs, cell, synapses, monitor).run((tstop_ms - DT_MS) * b2.ms, namespace={})
    return Outcome(in_steps(monitor.t / b2.ms) + 1, np.array(synapses.w))


def move_inputs_to_steps(model: axil.Model) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    drawn = model.export(spikes="input")
    # Brian allows a source one spike in a step.
    step, source = np.divmod(np.unique(in_steps(drawn["time"]) * N_INPUTS + drawn["cell"]), N_INPUTS)
    del model.populations["input"]
    model.population("input", spikes={"time": step * DT_MS, "cell": source}, count=N_INPUTS)
    return step, source


def compare_same(tstop_ms: float) -> bool:
    model = load(1, tstop_ms)
    step, source = move_inputs_to_steps(model)
    inputs = b2.SpikeGeneratorGroup(N_INPUTS, source, (step + DELAY_STEPS - 1) * DT_MS * b2.ms)
    ours = run_axil(model)
    theirs = run_brian(inputs, model.export(projection=0)["weight"] / W_MAX_US, STEPPED, "euler", tstop_ms)
    unmatched = np.setxor1d(ours.spike_steps, theirs.spike_steps)
    gap = np.abs(ours.weights - theirs.weights).max()
    print(
        f"same inputs: {len(ours.spike_steps)} spikes in Axil, {len(theirs.spike_steps)} in Brian, "
        f"{len(unmatched)} in only one of them; weights differ by up to {gap:.1e} of w_max"
    )
    return len(unmatched) == 0 and bool(gap < WEIGHT_TOLERANCE)


def run_brians_own(seed: int, tstop_ms: float) -> Outcome:
    b2.seed(seed)
    return run_brian(b2.PoissonGroup(N_INPUTS, 15 * b2.Hz), "rand()", PLAIN, "rk2", tstop_ms)


def measure(outcome: Outcome, tstop_ms: float) -> dict[str, float]:
    late_ms = outcome.spike_steps[outcome.spike_steps * DT_MS > tstop_ms / 2] * DT_MS
    intervals_ms = np.diff(late_ms)
    counts, edges = np.histogram(outcome.weights, [0, 0.1, 0.5, 0.9, 1 + 1e-12])
    return {
        "rate in the second half (Hz)": 2000 * len(late_ms) / tstop_ms,
        "CV of its intervals": float(intervals_ms.std() / intervals_ms.mean()),
        **{f"weights from {edges[k]:g} to {edges[k + 1]:g} of w_max": float(n) for k, n in enumerate(counts)},
    }


def compare_statistics(seeds: range, tstop_ms: float) -> None:
    ours = [measure(run_axil(load(seed, tstop_ms)), tstop_ms) for seed in seeds]
    stepped = []
    for seed in seeds:
        model = load(seed, tstop_ms)
        move_inputs_to_steps(model)
        stepped.append(measure(run_axil(model), tstop_ms))
    theirs = [measure(run_brians_own(seed, tstop_ms), tstop_ms) for seed in seeds]
    print_statistics("runs", {"Axil": ours, "Axil, inputs on steps": stepped, "Brian": theirs}, decimals=2)


if __name__ == "__main__":
    raise SystemExit(main(__doc__, compare_same, compare_statistics, dt_ms=DT_MS, tstop_ms=100000, n_seeds=4))

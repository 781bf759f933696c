#!/usr/bin/env python3
"""Checks examples/cuba.json against Brian 2. It needs `import axil` and `import brian2` to work.

same        Brian runs Axil's very network, from the same voltages and with backward Euler's step.
statistics  Each simulator draws networks of its own, and Brian integrates its equations exactly.
"""

from typing import Any, NamedTuple

import brian2 as b2
import numpy as np
from against_brian import load_example, main, print_statistics
from numpy.typing import NDArray

import axil

FIRST_CELL = {"E": 0, "I": 8000}
N_CELLS = 10000
DT_MS = 0.1
SETTLING_MS = 200

# Currents are in mV, as in Brian's own example: nA over the leak's 0.01 uS.
MV_PER_NA = 100
EXACT = """
dv/dt = (excitation + inhibition - (v + 49*mV))/(20*ms) : volt (unless refractory)
dexcitation/dt = -excitation/(5*ms) : volt
dinhibition/dt = -inhibition/(10*ms) : volt
"""
# A forward Euler step of these is a backward Euler step of the voltage, and an exact one of the currents.
STEPPED = """
dv/dt = (excitation + inhibition - (v + 49*mV))/(20*ms + dt) : volt (unless refractory)
dexcitation/dt = excitation*(exp(-dt/(5*ms)) - 1)/dt : volt
dinhibition/dt = inhibition*(exp(-dt/(10*ms)) - 1)/dt : volt
"""


class Spikes(NamedTuple):
    step: NDArray[np.int64]
    cell: NDArray[np.int64]


def load(seed: int, tstop_ms: float) -> axil.Model:
    return load_example("cuba.json", seed=seed, tstop=tstop_ms)


def run_axil(simulation: axil.Simulation) -> Spikes:
    spikes = simulation.run(progress=False).spikes
    cell = spikes["cell"] + FIRST_CELL["I"] * (spikes["population"] == "I")
    return Spikes(np.rint(spikes["time"] / DT_MS).astype(np.int64), cell)


def brian_cells(equations: str, method: str) -> Any:
    # Brian dates a spike by the start of its step, and counts the refractory period from there.
    refractory = (5 + DT_MS) * b2.ms
    return b2.NeuronGroup(N_CELLS, equations, method, threshold="v > -50*mV", reset="v = -60*mV", refractory=refractory)


def run_brian(cells: Any, synapses: list[Any], tstop_ms: float) -> Spikes:
    monitor = b2.SpikeMonitor(cells)
    # Axil reports a crossing in the last step when the run goes on.
    b2.Network(cells, monitor, *synapses).run((tstop_ms - DT_MS) * b2.ms, namespace={})
    return Spikes(np.rint(monitor.t / b2.ms / DT_MS).astype(np.int64) + 1, np.array(monitor.i, np.int64))


def brian_synapses(cells: Any, projection: dict[str, Any]) -> Any:
    jump = f"{projection['target']} += {projection['weight'] * MV_PER_NA!r}*mV"
    return b2.Synapses(cells, cells, on_pre=jump, delay=projection["delay"] * b2.ms)


def compare_same(tstop_ms: float) -> bool:
    model = load(1, tstop_ms)
    simulation = axil.Simulation(model)
    cells = brian_cells(STEPPED, "euler")
    cells.v = np.concatenate([simulation.get("v", population=name) for name in FIRST_CELL]) * b2.mV
    synapses = [brian_synapses(cells, projection) for projection in model.projections]
    for index, projection in enumerate(model.projections):
        edges = model.export(projection=index)
        sources, targets = (
            edges["source"] + FIRST_CELL[projection["from"]],
            edges["cell"] + FIRST_CELL[projection["to"]],
        )
        synapses[index].connect(i=sources, j=targets)
    ours, theirs = (s.step * N_CELLS + s.cell for s in (run_axil(simulation), run_brian(cells, synapses, tstop_ms)))
    unmatched = np.setxor1d(ours, theirs)
    print(f"same network: {len(ours)} spikes in Axil, {len(theirs)} in Brian, {len(unmatched)} in only one of them")
    return len(unmatched) == 0


def run_brians_own(seed: int, tstop_ms: float) -> Spikes:
    b2.seed(seed)
    cells = brian_cells(EXACT, "exact")
    cells.v = "-60*mV + 10*mV*rand()"
    excitatory = b2.Synapses(cells[: FIRST_CELL["I"]], cells, on_pre="excitation += 1.62*mV", delay=0.2 * b2.ms)
    inhibitory = b2.Synapses(cells[FIRST_CELL["I"] :], cells, on_pre="inhibition -= 9*mV", delay=0.2 * b2.ms)
    excitatory.connect(p=0.02)
    inhibitory.connect(p=0.02)
    return run_brian(cells, [excitatory, inhibitory], tstop_ms)


def measure(spikes: Spikes, tstop_ms: float) -> dict[str, float]:
    is_late = spikes.step * DT_MS >= SETTLING_MS
    step, cell = spikes.step[is_late], spikes.cell[is_late]
    counts = np.bincount(cell, minlength=N_CELLS)
    trains = np.split(step[np.argsort(cell, kind="stable")], np.cumsum(counts)[:-1])
    intervals = [np.diff(train) for train in trains if len(train) >= 5]
    return {
        "rate (Hz)": float(1000 * counts.mean() / (tstop_ms - SETTLING_MS)),
        "CV of intervals": float(np.mean([gaps.std() / gaps.mean() for gaps in intervals])),
        "silent cells (%)": float(100 * np.mean(counts == 0)),
    }


def compare_statistics(seeds: range, tstop_ms: float) -> None:
    ours = [measure(run_axil(axil.Simulation(load(seed, tstop_ms))), tstop_ms) for seed in seeds]
    theirs = [measure(run_brians_own(seed, tstop_ms), tstop_ms) for seed in seeds]
    print_statistics("networks", {"Axil": ours, "Brian": theirs}, decimals=3)


if __name__ == "__main__":
    raise SystemExit(main(__doc__, compare_same, compare_statistics, dt_ms=DT_MS, tstop_ms=2000, n_seeds=5))

"""The workloads of bench/, enlarged to fill a card by repeating their cell types."""

import json
import math
from pathlib import Path
from typing import Any

import make_workloads

from .check import Check, CheckError

# Enough for several waves of thread blocks, or for one where the host's events set the pace.
CELLS_PER_MULTIPROCESSOR = {"ring": 256, "storm": 32, "active": 64, "pyramidal": 16}
H100_TARGETS = {"ring": 5e10, "pyramidal": 1e10}
REHEARSAL_CELLS, REHEARSAL_MS = 8, 12


def enlarged_ring(model: dict[str, Any], count: int) -> dict[str, Any]:
    model["populations"]["cells"]["count"] = count
    return make_workloads.with_ring(model, model["projections"][0]["weight"])


def repeated_storm(model: dict[str, Any], count: int) -> dict[str, Any]:
    """Copies of the population share one file of connections, which is slow to generate."""
    population = model["populations"].pop("cells")
    names = [f"cells{i}" for i in range(math.ceil(count / population["count"]))]
    drive, ring = model["projections"]
    model["populations"] |= dict.fromkeys(names, population)
    model["projections"] = [drive | {"to": name} for name in names] + [ring | {"from": n, "to": n} for n in names]
    return model


def write_workload(check: Check, name: str) -> Path:
    count = REHEARSAL_CELLS if check.emulated else CELLS_PER_MULTIPROCESSOR[name] * check.gpu["multiprocessors"]
    n_generated = min(count // 2, make_workloads.CELLS[name])
    match name:
        case "ring":
            model = enlarged_ring(make_workloads.ring(n_generated), count)
        case "storm":
            model = repeated_storm(make_workloads.storm(n_generated, check.scratch), count)
        case "pyramidal":
            model = make_workloads.pyramidal(count, 50, check.mechanisms)
        case _:
            model = enlarged_ring(make_workloads.active(n_generated, check.morphologies), count)
    if check.emulated:
        model["run"]["tstop"] = REHEARSAL_MS
    path = check.scratch / f"{name}.json"
    path.write_text(json.dumps(model))
    return path


def simulate(check: Check, model: Path, backend: str) -> tuple[dict[str, Any], bytes]:
    """Returns the report and the spikes."""
    out = check.scratch / f"{model.stem}-{backend}"
    check.require(check.axil, "run", model, "--backend", backend, "--out", out)
    report = json.loads((out / "report.json").read_text())
    report["compartment_steps_per_second"] = report["compartments"] * report["steps"] / report["run_seconds"]
    return report, (out / "spikes.csv").read_bytes()


def print_row(*cells: str) -> None:
    print(f"{'':8}{cells[0]:10}" + "".join(f"{cell:>14}" for cell in cells[1:]), flush=True)


def measure_workload(check: Check, name: str) -> bool:
    """Returns whether both back ends gave the same spikes."""
    model = write_workload(check, name)
    (gpu, spikes), (cpu, expected_spikes) = simulate(check, model, "gpu"), simulate(check, model, "multicore")
    target, rate = H100_TARGETS.get(name), gpu["compartment_steps_per_second"]
    check.benchmarks[name] = {"h100_target": target, "same_spikes": spikes == expected_spikes}
    check.benchmarks[name] |= {"gpu": gpu, "multicore": cpu}
    beside_target = [f"{target:.0e}", "-" if check.emulated else f"{rate / target:.0%}"] if target else ["-", "-"]
    print_row(
        name, str(gpu["compartments"]), f"{cpu['compartment_steps_per_second']:.2e}", f"{rate:.2e}", *beside_target
    )
    return spikes == expected_spikes


def measure(check: Check) -> str:
    needs = {} if any(check.morphologies.glob("*.swc")) else {"active": "--morphologies DIR"}
    needs |= {} if check.mechanisms.is_dir() else {"pyramidal": "--mechanisms DIR"}
    names = [name for name in ["ring", "active", "pyramidal", "storm"] if name not in needs]
    print(f"{'':8}Compartment-steps a second:")
    print_row("", "compartments", "multicore", "emulated" if check.emulated else "gpu", "H100 target", "of target")
    if differing := [name for name in names if not measure_workload(check, name)]:
        raise CheckError(f"the spikes of {', '.join(differing)} differ from the multicore back end's")
    left_out = [f"{name} was left out, and needs {option}" for name, option in needs.items()]
    return "; ".join(["the same spikes as multicore", *left_out])

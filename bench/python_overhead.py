#!/usr/bin/env python3
"""Measures what Python adds to Axil, and prints Markdown tables and JSON. It needs `import axil` to work.

overhead     Workloads through Python and through the command, in turns and in fresh processes; the
             best of the repeats. Python's figure is the wall time of run(), which includes making
             the Result; the command's is its run_seconds. `recorded` is ring with every soma traced.
cycles       Models and simulations made, run and dropped: memory, threads and files before and after.
connections  From NumPy arrays of random connections to a simulation that is ready to run.
"""

import argparse
import concurrent.futures
import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import make_workloads
import numpy as np

import axil

PARTS = ["overhead", "cycles", "connections"]
WARM_UP_CYCLES = 200

Figures = dict[str, Any]


def in_fresh_process(measure: Callable[..., Any], *arguments: Any) -> Any:
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, *arguments).result()


def process_status(key: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{key}:"))


def through_python(model: Path, threads: int) -> tuple[float, float, int]:
    """The seconds of run(), those of them that the library did not spend simulating, and the spikes."""
    simulation = axil.Simulation(axil.Model.load(model), backend="multicore", threads=threads)
    began = time.perf_counter()
    result = simulation.run()
    seconds = time.perf_counter() - began
    simulating_seconds = result.report["run_seconds"] - result.report["phase_seconds"]["progress"]
    return seconds, seconds - simulating_seconds, len(result.spikes)


def through_command(model: Path, args: argparse.Namespace) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as out:
        options = ["--out", out, "--backend", "multicore", "--threads", str(args.threads), "--quiet"]
        subprocess.run([args.axil, "run", model, *options], check=True)
        report = json.loads(Path(out, "report.json").read_text())
    return report["run_seconds"], report["spikes"]


def measure_overhead(model: Path, args: argparse.Namespace) -> Figures:
    python, own, command = [], [], []
    for repeat in range(args.repeats):
        print(f"Timing {model.stem}, {repeat + 1} of {args.repeats}", file=sys.stderr)
        seconds, own_seconds, spikes = in_fresh_process(through_python, model, args.threads)
        command_seconds, command_spikes = through_command(model, args)
        if spikes != command_spikes:
            sys.exit(f"{model.stem}: Python has {spikes} spikes and the command {command_spikes}, so the work differs")
        python.append(seconds)
        own.append(own_seconds / seconds)
        command.append(command_seconds)
    return {
        "overhead": min(python) / min(command) - 1,
        "share_outside_simulating": float(np.median(own)),
        "python_seconds": python,
        "command_seconds": command,
    }


def write_recorded(ring: Path) -> Path:
    model = axil.Model.load(ring)
    for cell in range(model.populations["cells"]["count"]):
        model.record(f"v{cell}", cell=cell, at="soma(0.5)")
    model.save(ring.with_stem("recorded"))
    return ring.with_stem("recorded")


def overhead(names: list[str], args: argparse.Namespace) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        models = {name: make_workloads.write_workload(name, Path(folder), args) for name in names}
        if "ring" in models:
            models["recorded"] = write_recorded(models["ring"])
        figures = {name: measure_overhead(model, args) for name, model in models.items()}
    print(
        "\n| Workload | Command, s | Python, s | Overhead | Share of run() outside simulating |\n|---|---|---|---|---|"
    )
    for name, it in figures.items():
        seconds = f"{min(it['command_seconds']):.3f} | {min(it['python_seconds']):.3f}"
        print(f"| {name} | {seconds} | {it['overhead']:+.1%} | {it['share_outside_simulating']:.2%} |")
    return figures


def network(n_cells: int, edges: dict[str, Any]) -> axil.Model:
    model = axil.Model(tstop=5)
    cell = model.cell("stick")
    cell.section("soma", length=20, diameter=20)
    cell.section("dend", parent="soma(1)", length=200, diameter=1)
    cell.paint("all", insert={"hh": {}})
    cell.place("step", at="soma(0.5)", mechanism="IClamp", set={"dur": 5, "amp": 0.5})
    cell.place("syn", at={"spread": "dend", "count": 10}, mechanism="ExpSyn")
    cell.place("spike", at="soma(0.5)", threshold=-10)
    model.population("cells", cell=cell, count=n_cells)
    model.projection("cells", "cells", target="syn", edges=edges)
    model.record("v", at="soma(0.5)")
    return model


def random_edges(count: int, n_cells: int) -> dict[str, Any]:
    random = np.random.default_rng(1)
    ends = {"source": random.integers(n_cells, size=count), "cell": random.integers(n_cells, size=count)}
    return ends | {"weight": random.random(count) * 1e-4, "delay": 1 + 4 * random.random(count)}


def measure_cycles(count: int) -> Figures:
    edges, figures = random_edges(100, 8), {}
    for moment, n_cycles in (("before", WARM_UP_CYCLES), ("after", count)):
        for _ in range(n_cycles):
            axil.Simulation(network(8, edges), backend="multicore", threads=2).run()
        figures[moment] = {
            "resident_kib": process_status("VmRSS"),
            "threads": process_status("Threads"),
            "open_files": len(os.listdir("/proc/self/fd")),
        }
    return figures


def cycles(count: int) -> Figures:
    figures: Figures = in_fresh_process(measure_cycles, count)
    print(f"\n| {count:,} cycles | Resident KiB | Threads | Open files |\n|---|---|---|---|")
    for moment, it in figures.items():
        print(f"| {moment} | {it['resident_kib']} | {it['threads']} | {it['open_files']} |")
    return figures | {"count": count}


def measure_connections(count: int, threads: int) -> Figures:
    n_cells = max(count // 1000, 1)
    edges = random_edges(count, n_cells)
    began = time.perf_counter()
    simulation = axil.Simulation(network(n_cells, edges), backend="multicore", threads=threads)
    figures = {"seconds": time.perf_counter() - began, "peak_resident_kib": process_status("VmHWM")}
    if not np.array_equal(simulation.get("weight", projection=0), edges["weight"]):
        sys.exit("the weights read back differ from those given")
    return figures


def connections(args: argparse.Namespace) -> Figures:
    runs = [in_fresh_process(measure_connections, args.connections, args.threads) for _ in range(args.repeats)]
    best: Figures = min(runs, key=lambda run: run["seconds"])
    print("\n| Connections | Arrays to simulation, s | Peak resident MiB |\n|---|---|---|")
    print(f"| {args.connections:,} | {best['seconds']:.2f} | {best['peak_resident_kib'] / 1024:.0f} |")
    return best | {"count": args.connections, "all_seconds": [run["seconds"] for run in runs]}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"is {text}; expected 1 or more")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    make_workloads.add_arguments(parser)
    parser.add_argument("--only", choices=PARTS, action="append", help="measures this part; may be repeated")
    parser.add_argument("--axil", default="axil", help="the command, of the same build (default: the one on PATH)")
    parser.add_argument("--threads", type=positive, default=1, help="for overhead and connections (default: 1)")
    parser.add_argument("--repeats", type=positive, default=5)
    parser.add_argument("--cycles", type=positive, default=10_000)
    parser.add_argument("--connections", type=positive, default=10_000_000)
    args = parser.parse_intermixed_args()
    parts, figures = args.only or PARTS, {}
    if "overhead" in parts:
        if not shutil.which(args.axil):
            parser.error(f"cannot find {args.axil}; expected --axil with the command's path")
        figures["overhead"] = overhead(make_workloads.chosen_names(parser, args), args)
    if "cycles" in parts:
        figures["cycles"] = cycles(args.cycles)
    if "connections" in parts:
        figures["connections"] = connections(args)
    print("\n" + json.dumps({"threads": args.threads, "repeats": args.repeats, "scale": args.scale, **figures}))


if __name__ == "__main__":
    main()

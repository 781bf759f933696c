#!/usr/bin/env python3
"""Runs seeded random models in Axil and in NEURON (pip install neuron), and lists those that disagree.

They agree if they have the same spikes on the same steps, and each trace stays within 1e-5 of its range.
"""

import argparse
import csv
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import random_models

TOLERANCE = 1e-5


def rows(path: Path) -> list[list[str]]:
    with open(path, newline="") as file:
        return list(csv.reader(file))


def spikes(folder: Path, dt_ms: float) -> list[tuple[int, list[str]]]:
    return sorted((round(float(time) / dt_ms), source) for time, *source in rows(folder / "spikes.csv")[1:])


def traces(folder: Path) -> dict[str, list[float]]:
    return {name: list(map(float, texts)) for name, *texts in zip(*rows(folder / "traces.csv"), strict=True)}


def largest_difference(ours: Path, theirs: Path) -> float:
    """As a share of a trace's range. NaN, or a difference where there is no range, is infinite."""
    found, largest = traces(ours), 0.0
    for name, expected in traces(theirs).items():
        span = max(expected) - min(expected)
        for a, b in zip(found[name], expected, strict=True):
            if a != b:
                largest = max(largest, abs(a - b) / span if span > 0 and math.isfinite(a - b) else math.inf)
    return largest


def check(seed: int, folder: Path, args: argparse.Namespace) -> tuple[bool, int, float]:
    """Whether the spikes are the same, their count, and the traces' largest difference."""
    model, path = random_models.model(seed, not args.built_in), folder / "model.json"
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(model))
    ours, theirs = folder / "axil", folder / "neuron"
    subprocess.run([args.axil, "run", path, "--out", ours, "--backend", "multicore", "--quiet"], check=True)
    peer = Path(__file__).with_name("run_neuron.py")
    subprocess.run([sys.executable, peer, path, "--out", theirs], check=True, stdout=subprocess.DEVNULL)
    expected = spikes(theirs, model["run"]["dt"])
    return spikes(ours, model["run"]["dt"]) == expected, len(expected), largest_difference(ours, theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--axil", type=Path, required=True)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--built-in", action="store_true", help="use no .mod files, so that nothing is compiled")
    parser.add_argument("--out", type=Path, help="keep each model and its results here")
    args = parser.parse_args()
    n_failed, n_spikes, largest = 0, 0, 0.0
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(args.first, args.first + args.count):
            has_same_spikes, count, difference = check(seed, (args.out or Path(scratch)) / str(seed), args)
            n_spikes, largest = n_spikes + count, max(largest, difference)
            if not has_same_spikes or difference > TOLERANCE:
                n_failed += 1
                print(f"seed {seed}: {'the same' if has_same_spikes else 'other'} spikes; traces {difference:.2g}")
    print(f"{args.count - n_failed} of {args.count} agree, with {n_spikes} spikes; traces within {largest:.2g}")
    sys.exit(n_failed > 0)


if __name__ == "__main__":
    main()

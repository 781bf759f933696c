"""Compares two folders of results. It needs no NEURON."""

import csv
import math
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

# A flat trace has no range to measure by, so this share of its size stands in.
FLAT_SHARE = 1e-4
SPIKE_MS = 1e-6


class Gap(NamedTuple):
    share: float  # Of the expected trace's range, at worst.
    column: str
    first_ms: float  # When it first exceeds the tolerance.
    got: float
    expected: float

    def __str__(self) -> str:
        return (
            f"{self.column} by {self.share:.2g} of its range, "
            f"from {self.first_ms:g} ms ({self.got:.9g}, expected {self.expected:.9g})"
        )


def read_traces(folder: Path) -> dict[str, list[float]]:
    with open(folder / "traces.csv", newline="") as file:
        return {name: list(map(float, values)) for name, *values in zip(*csv.reader(file), strict=True)}


def read_spikes(folder: Path) -> dict[str, list[float]]:
    trains = defaultdict(list)
    with open(folder / "spikes.csv", newline="") as file:
        for row in csv.DictReader(file):
            trains[f"{row['population']}[{row['cell']}].{row['detector']}"].append(float(row["time"]))
    return trains


def differences(got: Path, expected: Path, tolerance: float) -> list[str]:
    """Empty if they agree. Traces come in the order in which they part."""
    ours, theirs = read_traces(got), read_traces(expected)
    if list(ours) != list(theirs) or len(ours["time"]) != len(theirs["time"]):
        return ["the traces have other columns or another number of rows"]
    gaps = [_gap(name, theirs["time"], ours[name], theirs[name], tolerance) for name in theirs]
    found = sorted((gap for gap in gaps if gap), key=lambda gap: (gap.first_ms, -gap.share))
    return [*map(str, found), *_spike_differences(read_spikes(got), read_spikes(expected))]


def _gap(column: str, times_ms: list[float], got: list[float], expected: list[float], tolerance: float) -> Gap | None:
    finite = [x for x in expected if math.isfinite(x)] or [0.0]
    scale = max(max(finite) - min(finite), FLAT_SHARE * max(map(abs, finite)))
    shares = [_share(a, b, scale) for a, b in zip(got, expected, strict=True)]
    first = next((k for k, share in enumerate(shares) if share > tolerance), None)
    return None if first is None else Gap(max(shares), column, times_ms[first], got[first], expected[first])


def _share(got: float, expected: float, scale: float) -> float:
    if got == expected or (math.isnan(got) and math.isnan(expected)):
        return 0.0
    return abs(got - expected) / scale if scale > 0 and math.isfinite(got - expected) else math.inf


def _spike_differences(ours: dict[str, list[float]], theirs: dict[str, list[float]]) -> list[str]:
    found = []
    for source in sorted(ours.keys() | theirs.keys()):
        got, expected = ours.get(source, []), theirs.get(source, [])
        if len(got) != len(expected):
            found.append(f"{source} fires {len(got)} times, expected {len(expected)}")
        elif moved := [(a, b) for a, b in zip(got, expected, strict=True) if abs(a - b) > SPIKE_MS]:
            found.append(f"{source} fires at {moved[0][0]:.9g} ms, expected {moved[0][1]:.9g}")
    return found

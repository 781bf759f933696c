"""What the check found: as arrays, as JSON and as a table."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._result import Result
from .._values import Floats, counted

_MOST_TRACES = 8
_NOTE_WIDTH = 100


@dataclass(frozen=True, eq=False, repr=False)
class Refinement:
    """One refined run, beside the run as given. Times are in ms, and NaN where there is none.

    spikes: a structured array with a row for each source that fired: population, cell, detector, count,
            refined_count, matched, largest_shift, median_shift, and the time at which it diverges
    traces: one with a row for each trace: name, the largest difference, its time, rms, and the range as given

    In an ensemble, both have the field copy too.
    """

    result: Result
    spikes: NDArray[np.void]
    traces: NDArray[np.void]
    _shifts_ms: Floats

    def __repr__(self) -> str:
        return f"<Refinement to {_resolution(self.result)}: result, spikes and traces>"


@dataclass(frozen=True, eq=False, repr=False)
class Convergence:
    """How far a model's results moved. It prints as a table.

    result:      that of the model as given
    refinements: by the names "step", "segments" and "both"; each has a result, spikes and traces
    skipped:     for any of those names that is missing, the reason
    notes:       what to keep in mind when reading the numbers
    """

    result: Result
    refinements: dict[str, Refinement]
    skipped: dict[str, str]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        """What `axil converge --json` prints: all but the runs' own spikes and samples, with None for NaN."""
        refinements = {
            name: {**_size(each.result), "spikes": _objects(each.spikes), "traces": _objects(each.traces)}
            for name, each in self.refinements.items()
        }
        return {**_size(self.result), "refinements": refinements, "skipped": self.skipped, "notes": self.notes}

    def __repr__(self) -> str:
        runs = [["as given", _resolution(self.result)]]
        runs += [[name, _resolution(each.result)] for name, each in self.refinements.items()]
        runs += [[name, f"not compared: {reason}"] for name, reason in self.skipped.items()]
        blocks = [_table(runs, 2)]
        if self.refinements:
            blocks += [self._spike_table(), self._trace_table()]
        return "\n\n".join(blocks + [textwrap.fill(note, _NOTE_WIDTH) for note in self.notes])

    def _spike_table(self) -> str:
        populations = sorted(
            {name for each in self.refinements.values() for name in each.spikes["population"].tolist()}
        )
        if not populations:
            return "No spikes were detected."
        header = ["Spikes of", "Refined", "Count", "Matched", "Largest shift", "Median shift", "Diverge at"]
        rows = [
            [population, name, *_spike_cells(each, population)]
            for population in populations
            for name, each in self.refinements.items()
        ]
        return _table([header, *_without_repeats(rows)], 2)

    def _trace_table(self) -> str:
        names = list(self.result.traces)
        if not names:
            return "No traces were recorded."
        worst = {name: _worst_copies(each.traces, len(names)) for name, each in self.refinements.items()}
        shares = np.max([_share_of_range(traces) for traces in worst.values()], axis=0)
        shown = sorted(np.argsort(-shares, kind="stable")[:_MOST_TRACES])
        units = {trace["name"]: trace["unit"] for trace in self.result.report["traces"]}
        header = ["Trace", "Refined", "Largest difference", "At", "RMS", "Range"]
        header += ["Worst copy"] if "copies" in self.result.report else []
        rows = [
            [names[i], name, *_trace_cells(traces[i], units.get(names[i]) or "")]
            for i in shown
            for name, traces in worst.items()
        ]
        hidden = len(names) - len(shown)
        rest = f"\nand {counted(hidden, 'trace')} that moved no more, as a share of the range" if hidden else ""
        return _table([header, *_without_repeats(rows)], 2) + rest


def _size(result: Result) -> dict[str, Any]:
    return {key: result.report[key] for key in ("dt_ms", "compartments")}


def _resolution(result: Result) -> str:
    return f"dt {result.report['dt_ms']:g} ms, {counted(result.report['compartments'], 'compartment')}"


def _objects(rows: NDArray[np.void]) -> list[dict[str, Any]]:
    def plain(value: Any) -> Any:
        return None if isinstance(value, float) and not math.isfinite(value) else value

    return [dict(zip(rows.dtype.names or (), map(plain, row), strict=True)) for row in rows.tolist()]


def _amount(value: float, unit: str, digits: int = 3) -> str:
    return f"{value:.{digits}g} {unit}".strip() if math.isfinite(value) else "-"


def _spike_cells(refinement: Refinement, population: str) -> list[str]:
    is_own = refinement.spikes["population"] == population
    sources = refinement.spikes[is_own]
    shifts_ms = refinement._shifts_ms[np.repeat(is_own, refinement.spikes["matched"])]
    largest_ms, median_ms = (shifts_ms.max(), float(np.median(shifts_ms))) if len(shifts_ms) else (math.nan, math.nan)
    return [
        f"{sources['count'].sum()} -> {sources['refined_count'].sum()}",
        str(len(shifts_ms)),
        _amount(largest_ms, "ms"),
        _amount(median_ms, "ms"),
        _amount(np.fmin.reduce(sources["diverges"], initial=np.inf), "ms", 7),
    ]


def _worst_copies(traces: NDArray[np.void], n_names: int) -> NDArray[np.void]:
    by_name = traces.reshape(n_names, -1)
    worst: NDArray[np.void] = by_name[np.arange(n_names), np.nan_to_num(by_name["largest"], nan=-1).argmax(axis=1)]
    return worst


def _share_of_range(traces: NDArray[np.void]) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        shares: Floats = np.nan_to_num(traces["largest"] / traces["range"])
    return shares


def _trace_cells(trace: np.void, unit: str) -> list[str]:
    cells = [_amount(trace["largest"], unit), _amount(trace["time"], "ms", 7)]
    cells += [_amount(trace["rms"], unit), _amount(trace["range"], unit)]
    return cells + ([str(trace["copy"])] if "copy" in (trace.dtype.names or ()) else [])


def _without_repeats(rows: list[list[str]]) -> Iterator[list[str]]:
    """Blanks a first cell that is the same as the one above."""
    for i, row in enumerate(rows):
        yield ["" if i and row[0] == rows[i - 1][0] else row[0], *row[1:]]


def _table(rows: Sequence[Sequence[str]], n_left: int) -> str:
    """The first `n_left` columns are text, and the others numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(cell.ljust(widths[i]) if i < n_left else cell.rjust(widths[i]) for i, cell in enumerate(row))
        for row in rows
    ]
    return "\n".join(line.rstrip() for line in lines)

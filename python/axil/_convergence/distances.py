"""How far the spikes and the traces of two runs of one model lie apart."""

from collections.abc import Container
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _spikes
from .._result import Result
from .._tables import structured
from .._values import Floats

Indices = NDArray[np.intp]


class _Trains:
    """A run's spikes, by source and then time."""

    def __init__(self, time_ms: Floats, source: Indices, n_sources: int) -> None:
        self.counts = np.bincount(source, minlength=n_sources)
        self._first = np.cumsum(self.counts) - self.counts
        self._time_ms = np.append(time_ms[np.lexsort((time_ms, source))], np.inf)

    def time_ms(self, source: Indices, rank: Indices) -> Floats:
        """That of each source's spike of this rank; infinite if it has none."""
        exists = (rank >= 0) & (rank < self.counts[source])
        return self._time_ms[np.where(exists, self._first[source] + rank, -1)]

    def nearest_other_ms(self, source: Indices, rank: Indices, to_ms: Floats) -> Floats:
        """From `to_ms` to the spike before or after that of this rank."""
        before, after = (np.abs(self.time_ms(source, rank + step) - to_ms) for step in (-1, 1))
        nearest: Floats = np.minimum(before, after)
        return nearest


def _number_sources(spikes: NDArray[np.void]) -> tuple[dict[str, NDArray[Any]], Indices]:
    """The columns of the distinct sources, sorted, and each spike's row in those."""
    fields = _spikes.fields_of(spikes)[1:]
    keys = np.zeros(len(spikes), np.int64)
    for field in fields:
        column = _spikes.indexed(spikes[field])[1] if field in _spikes.NAMED_FIELDS else spikes[field]
        keys = keys * (int(column.max(initial=0)) + 1) + column
    _, examples, source = np.unique(keys, return_index=True, return_inverse=True)
    return {field: spikes[field][examples] for field in fields}, source


def _ranks(counts: Indices) -> tuple[Indices, Indices]:
    """Each source as often as its count, and beside it 0, 1, 2 and so on."""
    source = np.repeat(np.arange(len(counts)), counts)
    return source, np.arange(len(source)) - (np.cumsum(counts) - counts)[source]


def _count_matched(given: _Trains, refined: _Trains) -> Indices:
    """The n-th spikes match while each is the other's nearest.

    Pairing nearest spikes alone would take a drift of a whole interval for none.
    """
    matched: Indices = np.minimum(given.counts, refined.counts)
    source, rank = _ranks(matched)
    given_ms, refined_ms = given.time_ms(source, rank), refined.time_ms(source, rank)
    rival_ms = np.minimum(
        given.nearest_other_ms(source, rank, refined_ms), refined.nearest_other_ms(source, rank, given_ms)
    )
    is_lost = rival_ms < np.abs(given_ms - refined_ms)
    np.minimum.at(matched, source[is_lost], rank[is_lost])
    return matched


def compare_spikes(given: Result, refined: Result) -> tuple[NDArray[np.void], Floats]:
    """A row for each source that fires in either run; and the shifts of all matched spikes, in the rows' order."""
    columns, source = _number_sources(np.concatenate([given.spikes, refined.spikes]))
    sources = np.arange(len(columns["cell"]))
    trains = [
        _Trains(result.spikes["time"], own, len(sources))
        for result, own in zip((given, refined), np.split(source, [len(given.spikes)]), strict=True)
    ]
    matched = _count_matched(*trains)
    source, rank = _ranks(matched)
    shifts_ms = np.abs(trains[0].time_ms(source, rank) - trains[1].time_ms(source, rank))
    shifts = _Trains(shifts_ms, source, len(sources))
    largest_ms = shifts.time_ms(sources, matched - 1)
    median_ms = (shifts.time_ms(sources, (matched - 1) // 2) + shifts.time_ms(sources, matched // 2)) / 2

    diverges_ms = np.minimum(trains[0].time_ms(sources, matched), trains[1].time_ms(sources, matched))
    # A last spike may only have been shifted past the end. Shifts grow along a train, hence twice the largest.
    reach_ms = 2 * np.where(matched > 0, largest_ms, 0) + given.report["dt_ms"]
    has_one_left = trains[0].counts + trains[1].counts == 2 * matched + 1
    diverges_ms[has_one_left & (diverges_ms + reach_ms >= given.report["time_ms"])] = np.inf

    times = {"largest_shift": largest_ms, "median_shift": median_ms, "diverges": diverges_ms}
    columns |= {"count": trains[0].counts, "refined_count": trains[1].counts, "matched": matched}
    columns |= {name: np.where(np.isfinite(values), values, np.nan) for name, values in times.items()}
    return structured(columns), shifts_ms


def _compare_trace(time_ms: Floats, given: Floats, refined: Floats) -> tuple[float, float, float, float]:
    # A copy that has stopped has no more samples.
    is_common = np.isfinite(given) & np.isfinite(refined)
    if not is_common.any():
        return np.nan, np.nan, np.nan, np.nan
    differences = np.abs(given[is_common] - refined[is_common])
    worst = differences.argmax()
    return differences[worst], time_ms[is_common][worst], np.sqrt(np.mean(differences**2)), np.ptp(given[is_common])


def compare_traces(given: Result, refined: Result, left_out: Container[str]) -> NDArray[np.void]:
    """A row for each trace, and in an ensemble each copy; NaN if left out. The runs have the same sample times."""
    copies = given.report.get("copies", 1)
    rows = [
        (np.nan,) * 4 if name in left_out else _compare_trace(given.time, *pair)
        for name, values in given.traces.items()
        for pair in zip(np.atleast_2d(values.T), np.atleast_2d(refined.traces[name].T), strict=True)
    ]
    columns: dict[str, NDArray[Any]] = {"name": np.repeat(np.array(list(given.traces), str), copies)}
    if "copies" in given.report:
        columns["copy"] = np.tile(np.arange(copies), len(given.traces))
    measures = np.array(rows, float).reshape(-1, 4).T
    return structured(columns | dict(zip(("largest", "time", "rms", "range"), measures, strict=True)))

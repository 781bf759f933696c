"""Moves a simulation's samples and spikes into arrays, and holds them until they are handed out."""

import contextlib
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._compiled import Compiled
from ._errors import OutOfMemoryError
from ._library import Handle, SpikeArrays, function
from ._monitors import Monitor
from ._result import Result
from ._spikes import with_names

# A run that is meant to be stopped may name a time whose samples would never fit. Its arrays grow instead.
_MOST_BYTES_AHEAD = 8 << 30


class _Rows:
    """Columns that one of the library's queues fills. An interrupt at any point loses no row."""

    def __init__(self, empty: list[NDArray[Any]], waiting: Callable[[], int], take: Callable[..., Any]) -> None:
        self._empty = self._columns = empty
        self._waiting = waiting
        self._take = take
        self._count = 0

    def reserve(self, more: int) -> None:
        if self._count + more > len(self._columns[0]):
            capacity = self._count + max(more, self._count)
            grown = [np.empty((capacity, *column.shape[1:]), column.dtype) for column in self._columns]
            for new, old in zip(grown, self._columns, strict=True):
                new[: self._count] = old[: self._count]
            self._columns = grown

    def expect(self, duration_ms: float, every_ms: float, dt_ms: float) -> None:
        """Makes room for the samples of so long a time, if there is that much."""
        count = duration_ms / (max(float(np.floor(every_ms / dt_ms + 0.5)), 1) * dt_ms) + 3
        row_bytes = sum(column.itemsize * math.prod(column.shape[1:]) for column in self._columns)
        if duration_ms > 0 and count * row_bytes <= _MOST_BYTES_AHEAD:
            with contextlib.suppress(MemoryError):
                self.reserve(int(count))

    def fill(self) -> None:
        more = self._waiting()
        if more == 0:
            return
        try:
            self.reserve(more)
        except MemoryError:
            raise OutOfMemoryError("the results do not fit in memory; run in stages, and save each") from None
        end = self._count + more
        try:
            self._take(more, *[column[self._count :].ctypes.data for column in self._columns])
            self._count = end
        except BaseException:
            self._count = end - self._waiting()
            raise

    def columns(self) -> list[NDArray[Any]]:
        return [column[: self._count] for column in self._columns]

    def clear(self) -> None:
        self._count, self._columns = 0, self._empty


class Collector:
    """Samples go straight to their final array as the run goes, so that the library never holds many."""

    def __init__(self, simulation: Handle, model: Compiled, rank: int) -> None:
        pointer = simulation.pointer

        def take_spikes(count: int, time_ms: int, population: int, cell: int, detector: int, copy: int = 0) -> None:
            arrays = SpikeArrays(
                capacity=count, time_ms=time_ms, population=population, cell=cell, detector=detector, copy=copy
            )
            function("axil_sim_take_spikes")(pointer, arrays)

        self._model = model
        self._rank = rank
        copies = (model.copies,) if model.copies else ()
        self._samples = _Rows(
            [np.empty(0), np.empty((0, len(model.traces), *copies))],
            lambda: function("axil_sim_trace_sample_count")(pointer),
            lambda *arguments: function("axil_sim_take_traces")(pointer, *arguments),
        )
        self._monitors = [
            _Rows(
                [np.empty(0), np.empty((0, len(plan.columns), *copies))],
                functools.partial(function("axil_sim_monitor_sample_count"), pointer, index),
                functools.partial(function("axil_sim_take_monitor"), pointer, index),
            )
            for index, plan in enumerate(model.monitors)
        ]
        self._spikes = _Rows(
            [np.empty(0, kind) for kind in (np.float64, np.int32, np.int64, np.int32, *[np.int64 for _ in copies])],
            lambda: function("axil_sim_spike_count")(pointer),
            take_spikes,
        )

    def expect(self, from_ms: float, until_ms: float, dt_ms: float) -> None:
        """Makes room for a run's samples."""
        if self._rank:
            return
        if self._model.traces:
            self._samples.expect(until_ms - from_ms, self._model.sample_ms, dt_ms)
        for plan, rows in zip(self._model.monitors, self._monitors, strict=True):
            rows.expect(min(until_ms, plan.stop_ms) - max(from_ms, plan.start_ms), plan.every_ms, dt_ms)

    def take_samples(self) -> None:
        for rows in self._samples, *self._monitors:
            rows.fill()

    def take_all(self) -> None:
        self._spikes.fill()
        self.take_samples()

    def result(self, report: dict[str, Any]) -> Result:
        """Of what has been taken."""
        columns = self._spikes.columns()
        try:
            return self._result_with(columns, report)
        except MemoryError:
            error = OutOfMemoryError(f"{len(columns[0])} spikes do not fit in memory; run in stages, and save each")
            failed = report | {"status": "failed", "error": str(error)}
            error.result = self._result_with([column[:0] for column in columns], failed)
            raise error from None

    def _result_with(self, spike_columns: list[NDArray[Any]], report: dict[str, Any]) -> Result:
        time_ms, values = self._samples.columns()
        spikes = with_names(spike_columns, {"population": self._model.populations, "detector": self._model.detectors})
        traces = dict(zip(self._model.traces, values.swapaxes(0, 1), strict=True))
        monitors = {}
        for plan, rows in zip(self._model.monitors, self._monitors, strict=True):
            own_time_ms, matrix = rows.columns()
            monitors[plan.name] = Monitor(own_time_ms, matrix, plan.columns, plan.variable, plan.unit)
        return Result(time_ms, traces, spikes, report, monitors)._made_from(self._model.files, self._rank)

    def clear(self) -> None:
        for rows in self._samples, self._spikes, *self._monitors:
            rows.clear()

"""Users' own spike generators: Python functions that the library asks for each span of time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _tables
from ._callback import Callback, Span
from ._errors import InputError
from ._library import Handle, call
from ._values import brief, floats

_ANSWERS = '(times, cells), {"time": times, "cell": cells} or None'


class Generator:
    """Passes one function's spikes to a simulation. Its exceptions go to `raised`."""

    def __init__(self, population: str, simulation: Handle, raised: list[BaseException]) -> None:
        self.callback = Callback(Span, raised)
        self._place = f'the generator of "{population}"'
        self._simulation = simulation
        self._function: Callable[[float, float], Any] = lambda start, stop: None
        self._latest: tuple[tuple[float, float], Any] | None = None

    def use(self, function: Callable[[float, float], Any]) -> None:
        self._function = function
        self.forget()

    def forget(self) -> None:
        self._latest = None

    def ask(self, span: Span) -> None:
        # The library asks again after a cancellation. A function with a state, such as a random stream, must not be.
        times = span.start_ms, span.stop_ms
        if self._latest is None or self._latest[0] != times:
            self._latest = times, self._function(*times)
        if self._latest[1] is not None:
            try:
                columns = _spikes(self._latest[1], self._place)
                addresses = [column.ctypes.data for column in columns] + [None] * (3 - len(columns))
                call("axil_sim_emit", self._simulation.pointer, *addresses, len(columns[0]))
            except InputError:
                self.forget()
                raise


def _spikes(answer: Any, place: str) -> list[NDArray[Any]]:
    """Times, cells and perhaps copies, all of one length."""
    if _tables.has_columns(answer):
        named = _tables.columns_of(answer, place)
        if named.keys() - {"copy"} != {"time", "cell"}:
            raise InputError(f"{place}: gave the columns {brief(list(named))}; expected {_ANSWERS}")
        answer = tuple(named[key] for key in ("time", "cell", "copy") if key in named)
    if not isinstance(answer, tuple) or len(answer) not in (2, 3):
        raise InputError(f"{place}: gave {brief(answer)}; expected {_ANSWERS}")
    nouns = ("times", "cells", "copies")[: len(answer)]
    columns = {noun: floats(values, f"{place}: {noun}").ravel() for noun, values in zip(nouns, answer, strict=True)}
    for noun, within in zip(nouns[1:], ("population", "ensemble"), strict=False):
        indices = columns[noun]
        for wrong in indices[(indices != np.floor(indices)) | (np.abs(indices) > 2**53)][:1]:
            raise InputError(f"{place}: {noun}: holds {wrong:.15g}; expected an index into the {within}")
    if len({column.size for column in columns.values()} - {1}) > 1:
        sizes = " and ".join(f"{column.size} {noun}" for noun, column in columns.items())
        raise InputError(f"{place}: gave {sizes}; expected as many, or one for all")
    time_ms, *others = np.broadcast_arrays(*columns.values())
    return [np.ascontiguousarray(time_ms), *[column.astype(np.int64) for column in others]]

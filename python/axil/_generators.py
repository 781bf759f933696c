"""Users' own spike generators: Python functions that the library asks for each span of time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _tables
from ._callback import Callback, Span
from ._library import Handle, call
from ._values import Floats, brief, floats
from .errors import InputError

_ANSWERS = '(times, cells), {"time": times, "cell": cells} or None'


class Generator:
    """Passes one function's spikes to a simulation. Its exceptions go to `raised`."""

    def __init__(self, population: str, simulation: Handle, raised: list[BaseException]) -> None:
        self.callback = Callback(Span, raised)
        self._place = f'the generator of "{population}"'
        self._simulation = simulation
        self._function: Callable[[float, float], Any] = lambda start, end: None
        self._latest: tuple[tuple[float, float], Any] | None = None

    def use(self, function: Callable[[float, float], Any]) -> None:
        self._function = function
        self.forget()

    def forget(self) -> None:
        self._latest = None

    def ask(self, span: Span) -> None:
        # The library asks again after a cancellation. A function with a state, such as a random stream, must not be.
        times = span.from_ms, span.until_ms
        if self._latest is None or self._latest[0] != times:
            self._latest = times, self._function(*times)
        if self._latest[1] is not None:
            try:
                time_ms, cells = _spikes(self._latest[1], self._place)
                call("axil_sim_emit", self._simulation.pointer, time_ms.ctypes.data, cells.ctypes.data, len(cells))
            except InputError:
                self.forget()
                raise


def _spikes(answer: Any, place: str) -> tuple[Floats, NDArray[np.int64]]:
    if _tables.has_columns(answer):
        columns = _tables.columns_of(answer, place)
        if columns.keys() != {"time", "cell"}:
            raise InputError(f"{place}: gave the columns {brief(list(columns))}; expected {_ANSWERS}")
        answer = columns["time"], columns["cell"]
    if not isinstance(answer, tuple) or len(answer) != 2:
        raise InputError(f"{place}: gave {brief(answer)}; expected {_ANSWERS}")
    time_ms, cells = floats(answer[0], f"{place}: times").ravel(), floats(answer[1], f"{place}: cells").ravel()
    for wrong in cells[(cells != np.floor(cells)) | (np.abs(cells) > 2**53)][:1]:
        raise InputError(f"{place}: cells: holds {wrong:.15g}; expected an index into the population")
    if cells.size == 1:
        cells = cells.repeat(time_ms.size)
    elif time_ms.size == 1:
        time_ms = time_ms.repeat(cells.size)
    if cells.size != time_ms.size:
        raise InputError(f"{place}: gave {time_ms.size} times and {cells.size} cells; expected as many, or one for all")
    return time_ms, cells.astype(np.int64)

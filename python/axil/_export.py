"""The tables that a model's rules stand for, as structured arrays."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._callback import Callback, Rows, take_exception
from ._compiled import Compiled
from ._errors import InputError
from ._library import Cancelled, call
from ._tables import INDEX_COLUMNS
from ._values import to_json

_COLUMNS = {
    "projection": ("source", "cell", "site", "weight", "delay"),
    "spikes": ("time", "cell"),
    "drive": ("time", "cell", "site"),
    "positions": ("x", "y", "z"),
    "segments": ("cell", "x0", "y0", "z0", "x1", "y1", "z1", "diameter"),
    "junction": ("source", "cell", "conductance"),
}


def export(model: Compiled, selector: dict[str, Any]) -> NDArray[np.void]:
    chosen = [key for key in selector if key in _COLUMNS]
    if len(chosen) != 1:
        raise InputError(f"export: names {' and '.join(chosen) or 'nothing'}; expected one of {', '.join(_COLUMNS)}")
    names = _COLUMNS[chosen[0]]
    if "time" in names:
        selector = {"until": model.tstop_ms, **selector}
    doubles = np.dtype([(name, np.float64) for name in names])
    row = np.dtype([(name, np.int64 if name in INDEX_COLUMNS else np.float64) for name in names])
    # It grows in place, so a large table is never held twice.
    table = bytearray()

    def take(rows: Rows) -> None:
        values = ctypes.string_at(rows.values, rows.count * doubles.itemsize)
        table.extend(np.frombuffer(values, doubles).astype(row).tobytes())

    raised: list[BaseException] = []
    callback = Callback(Rows, raised)
    try:
        callback.actions.append(take)
        call("axil_model_export", model.handle.pointer, to_json(selector), callback.address, None)
    except Cancelled:
        pass
    finally:
        callback.actions.clear()
    if raised:
        raise take_exception(raised)
    return np.frombuffer(table, row)

"""Spikes, traces and monitors as .npy files, as `axil run --format npy` writes them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from . import _spikes
from ._tables import structured
from ._values import Floats

# numpy.load refuses a longer header. The margin is for the shape and the padding.
_MOST_HEADER_BYTES = 10_000 - 200


def _read(path: Path) -> NDArray[np.void]:
    with open(path, "rb") as file:
        rows: NDArray[np.void] = np.lib.format.read_array(file)  # type: ignore[no-untyped-call, unused-ignore]
    if rows.ndim != 1 or not rows.dtype.names:
        raise ValueError("holds no structured array of one dimension")
    return rows


def write(file: BinaryIO, rows: NDArray[np.void]) -> None:
    # NumPy would choose version 3 for names beyond Latin-1 by itself, but with a warning.
    is_ascii = "".join(rows.dtype.names or ()).isascii()
    np.lib.format.write_array(file, rows, None if is_ascii else (3, 0))  # type: ignore[no-untyped-call, unused-ignore]


def spike_rows(spikes: NDArray[np.void]) -> tuple[NDArray[np.void], dict[str, list[str]]]:
    """Rows in which names are indices, and the lists that they index."""
    columns, names = {field: spikes[field] for field in _spikes.fields_of(spikes)}, {}
    for field in _spikes.NAMED_FIELDS:
        names[field], columns[field] = _spikes.indexed(spikes[field])
    return structured(columns, [np.float64, *[np.int32] * (len(columns) - 1)]), names


def read_spikes(path: Path, names: Any) -> NDArray[np.void]:
    """`names` is the report's spike_names."""
    rows = _read(path)
    fields = _spikes.fields_of(rows)
    if rows.dtype.names != fields or "".join(rows.dtype[field].kind for field in fields) != "fiiii"[: len(fields)]:
        raise ValueError(f"the fields are not a time and then the integers {', '.join(fields[1:])}")
    for field in _spikes.NAMED_FIELDS:
        listed = names.get(field) if isinstance(names, dict) else None
        if not isinstance(listed, list) or (
            len(rows) and not 0 <= rows[field].min() <= rows[field].max() < len(listed)
        ):
            raise ValueError(f"the report's spike_names do not name each {field}")
    return _spikes.with_names([rows[field] for field in fields], names)


def trace_rows(time: Floats, traces: Mapping[str, Floats]) -> NDArray[np.void]:
    """A field for each trace or, if there are too many for a header, one field of them all."""
    columns = {"time": time, **traces}
    fields = [(name, "<f8", *([values.shape[1:]] if values.ndim > 1 else [])) for name, values in columns.items()]
    if len(repr(fields).encode()) <= _MOST_HEADER_BYTES:
        return structured(columns, [(np.float64, values.shape[1:]) for values in columns.values()])
    return matrix_rows(time, np.column_stack(list(traces.values())))


def matrix_rows(time: Floats, values: Floats) -> NDArray[np.void]:
    return structured({"time": time, "values": values}, [np.float64, (np.float64, values.shape[1:])])


def read_matrix(path: Path, shape: tuple[int, ...]) -> tuple[Floats, Floats]:
    """The times, and values that have this shape for each."""
    rows = _read(path)
    if rows.dtype != np.dtype([("time", np.float64), ("values", np.float64, shape)]):
        raise ValueError(f"the fields are not time and values of the shape {shape}, both of doubles")
    return rows["time"], rows["values"]


def read_traces(path: Path, described: Any, copies: int) -> tuple[Floats, dict[str, Floats]]:
    """`described` is the report's list of traces, and `copies` its number of those or 0."""
    rows = _read(path)
    fields = rows.dtype.names or ()
    if fields[0] != "time" or any(rows.dtype[field].base.kind != "f" for field in fields):
        raise ValueError("the fields are not time and then traces, all of floating-point numbers")
    shape = (copies,) if copies else ()
    entries = described if isinstance(described, list) else []
    names = [entry["name"] for entry in entries if isinstance(entry, dict) and isinstance(entry.get("name"), str)]
    if all(rows[field].shape[1:] == shape for field in fields[1:]):
        return rows["time"], {name: rows[name] for name in fields[1:]}
    if fields != ("time", "values") or rows["values"].shape[1:] != (len(names) * max(copies, 1),):
        raise ValueError(f"the values are not one for each of the report's {len(names)} traces")
    values = rows["values"].reshape(len(rows), len(names), *shape)
    return rows["time"], dict(zip(names, values.swapaxes(0, 1), strict=True))

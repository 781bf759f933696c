"""Writes files whole, and reads CSV files as the axil command writes them."""

import contextlib
import csv
import io
import os
import secrets
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import numpy as np
from numpy.typing import NDArray

from ._values import Floats

_VALUES_AT_ONCE = 1 << 16

# As the command writes times: 0.075, not 0.07500000000000001.
TIME_FORMAT = "%.15g"


def _spreadsheet_would_execute(name: str) -> bool:
    name = name.lstrip(" \t\r\n")
    return name.startswith("=") or (name.startswith(("+", "-", "@")) and any(mark in name for mark in "(|!"))


def quote(name: str) -> str:
    """A name as a field that stays text, in a spreadsheet too."""
    field = "'" + name if _spreadsheet_would_execute(name) else name
    return '"' + field.replace('"', '""') + '"' if any(mark in name for mark in ',;"\t\r\n') else field


def unguard(field: str) -> str:
    """Takes off the apostrophe that `quote` adds."""
    return field[1:] if field.startswith("'") and _spreadsheet_would_execute(field[1:]) else field


@contextlib.contextmanager
def replacing_bytes(path: Path) -> Iterator[BinaryIO]:
    """Opens a file that takes the place of `path` only once it is whole."""
    path = path.resolve()
    draft = path.with_name(f".axil-{secrets.token_hex(8)}")
    try:
        with open(draft, "xb") as file:
            yield file
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """The same for text."""
    with replacing_bytes(path) as file, io.TextIOWrapper(file, encoding="utf-8", newline="") as text:
        yield text


def write(file: TextIO, names: Sequence[str], formats: Sequence[str], columns: Sequence[NDArray[Any]]) -> None:
    """Writes a header and rows. With the format %r, a double reads back exactly."""
    file.write(",".join(map(quote, names)) + "\n")
    row_format = ",".join(formats) + "\n"
    rows_at_once = _VALUES_AT_ONCE // len(columns) + 1
    for first in range(0, len(columns[0]), rows_at_once):
        rows = zip(*(column[first : first + rows_at_once].tolist() for column in columns), strict=True)
        file.write("".join(map(row_format.__mod__, rows)))


def write_samples(file: TextIO, time: Floats, named: Collection[tuple[str, Floats]]) -> None:
    names, columns = zip(("time", time), *named, strict=True)
    write(file, names, [TIME_FORMAT, *["%r"] * len(named)], columns)


def open_text(path: Path) -> TextIO:
    return open(path, encoding="utf-8-sig", newline="")


def read_samples(path: Path, copies: int) -> tuple[Floats, list[str], Floats]:
    """The times, the columns' names, and values by sample, column and, unless there are 0 copies, copy."""
    with open_text(path) as file:
        names = [unguard(field) for field in next(csv.reader(iter(file.readline, "")), [])]
        if names[:1] != ["time"]:
            raise ValueError("the header does not begin with time")
        first_row = file.tell()
        rows = np.empty((0, len(names)))
        if any(line.strip() for line in iter(file.readline, "")):
            file.seek(first_row)
            rows = np.loadtxt(file, delimiter=",", comments=None, ndmin=2)
    if rows.shape[1] != len(names):
        raise ValueError(f"the header has {len(names)} columns and the rows have {rows.shape[1]}")
    if not copies:
        return rows[:, 0], names[1:], rows[:, 1:]
    columns = [name.removesuffix("[0]") for name in names[1::copies]]
    if names[1:] != [f"{column}[{copy}]" for column in columns for copy in range(copies)]:
        raise ValueError(f"the header does not have each trace for the report's {copies} copies")
    return rows[:, 0], columns, rows[:, 1:].reshape(len(rows), len(columns), copies)

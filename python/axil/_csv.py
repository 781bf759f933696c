"""Writes files whole, and reads CSV files as the axil command writes them."""

import contextlib
import io
import os
import secrets
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from numpy.typing import NDArray

_VALUES_AT_ONCE = 1 << 16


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

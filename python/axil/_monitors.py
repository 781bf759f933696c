"""A monitor's samples, and the files that hold them."""

import contextlib
import dataclasses
import re
from pathlib import Path
from typing import Any

from . import _csv, _npy
from ._values import Floats, by_column, counted, listed

_NAME = re.compile(r"[A-Za-z0-9_-]{1,200}")


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Monitor:
    """What a monitor recorded, as in `result.monitors["lfp"]`.

    time:     the samples' times in ms
    values:   a row for each sample and a column for each of `columns`; in an ensemble, the copy is a third axis
    columns:  names such as "3:dend[2](0.25)"
    variable: what was recorded
    unit:     that of the values, or None
    """

    time: Floats
    values: Floats
    columns: tuple[str, ...]
    variable: str
    unit: str | None

    def __repr__(self) -> str:
        span = f" from {self.time[0]:g} to {self.time[-1]:g} ms" if len(self.time) else ""
        copies = f"; {counted(self.values.shape[2], 'copy')}" if self.values.ndim == 3 else ""
        quantity = self.variable + (f" in {self.unit}" if self.unit else "")
        samples = counted(len(self.time), "sample")
        return f"<axil.Monitor of {quantity}: {samples}{span} of {listed(self.columns)}{copies}>"


def is_name(name: Any) -> bool:
    """Whether a monitor's file can have this name."""
    return isinstance(name, str) and _NAME.fullmatch(name) is not None


def path_of(folder: Path, name: str, format: str) -> Path:
    return folder / f"monitor-{name}.{format}"


def write(files: contextlib.ExitStack, path: Path, monitor: Monitor) -> None:
    if path.suffix == ".npy":
        _npy.write(files.enter_context(_csv.replacing_bytes(path)), _npy.matrix_rows(monitor.time, monitor.values))
        return
    columns = zip(monitor.columns, monitor.values.swapaxes(0, 1), strict=True)
    named = [pair for name, values in columns for pair in by_column(name, values).items()]
    _csv.write_samples(files.enter_context(_csv.replacing(path)), monitor.time, named)


def read(path: Path, described: dict[str, Any], report: dict[str, Any]) -> Monitor:
    """`described` is one of the report's monitors."""
    copies = report.get("copies", 0)
    if path.suffix == ".npy":
        by_name = report.get("monitor_columns")
        columns = by_name.get(described["name"]) if isinstance(by_name, dict) else None
        if not isinstance(columns, list):
            raise ValueError("the report's monitor_columns do not name its columns")
        time, values = _npy.read_matrix(path, (len(columns), copies) if copies else (len(columns),))
    else:
        time, columns, values = _csv.read_samples(path, copies)
    return Monitor(time, values, tuple(columns), described.get("variable", ""), described.get("unit"))

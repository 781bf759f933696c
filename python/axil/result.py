"""The samples and spikes of a run, and the files that hold them."""

from __future__ import annotations

import contextlib
import csv
import io
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _csv, _files
from ._extras import require
from ._tables import structured
from ._values import Floats, PathLike, absolute, counted, listed
from .errors import InputError

_FILES = ("report.json", "spikes.csv", "traces.csv")
_SPIKE_COLUMNS = ("time", "population", "cell", "detector")

# As the command writes times: 0.075, not 0.07500000000000001.
_TIME_FORMAT = "%.15g"


def _spike_rows(*columns: NDArray[Any]) -> NDArray[np.void]:
    return structured(dict(zip(_SPIKE_COLUMNS, columns, strict=True)))


class Result:
    """What one call of `Simulation.run` produced.

    time:   the samples' times in ms; empty if the model records nothing
    traces: an array as long as `time` for each recording, by name
    spikes: a structured array with the fields time, population, cell and detector, sorted in that order
    report: counts and timings since the simulation's start or last reset, as in report.json
    """

    def __init__(
        self,
        time: Floats,
        traces: dict[str, Floats],
        spikes: NDArray[np.void],
        report: dict[str, Any],
        _inputs: Sequence[str] = (),
        _rank: int = 0,
    ) -> None:
        self.time = time
        self.traces = traces
        self.spikes = spikes
        self.report = report
        self._inputs = _inputs
        self._rank = _rank

    def traces_table(self) -> Any:
        """The traces as a pandas DataFrame, with the columns of traces.csv."""
        return require("pandas", "pandas").DataFrame({"time": self.time, **self.traces})

    def spikes_table(self) -> Any:
        """The spikes as a pandas DataFrame, with the columns of spikes.csv."""
        return require("pandas", "pandas").DataFrame({name: self.spikes[name] for name in _SPIKE_COLUMNS})

    def plot(self) -> Any:
        """Draws the traces and spikes, and returns the matplotlib Figure."""
        from . import plots

        return plots.summary(self)

    def save(self, folder: PathLike) -> None:
        """Writes spikes.csv, traces.csv and report.json as `axil run` does, in a folder that is made if missing."""
        paths = [Path(absolute(folder, "folder"), name) for name in _FILES]
        for path in filter(_files.one_of(self._inputs), paths):
            raise InputError(f"{path}: is an input of this run; expected another folder for the results")
        paths[0].parent.mkdir(parents=True, exist_ok=True)
        spike_columns = [self.spikes["time"], self._fields("population"), self.spikes["cell"], self._fields("detector")]
        trace_formats = [_TIME_FORMAT, *["%r"] * len(self.traces)]
        with contextlib.ExitStack() as files:
            report, spikes, traces = (files.enter_context(_csv.replacing(path)) for path in paths)
            report.write(json.dumps(self.report, indent=2, ensure_ascii=False) + "\n")
            _csv.write(spikes, _SPIKE_COLUMNS, [_TIME_FORMAT, "%s", "%d", "%s"], spike_columns)
            _csv.write(traces, ["time", *self.traces], trace_formats, [self.time, *self.traces.values()])

    @classmethod
    def load(cls, folder: PathLike) -> Result:
        """Reads what `save` or `axil run` wrote."""
        report_path, spikes_path, traces_path = (Path(absolute(folder, "folder"), name) for name in _FILES)
        with _reading(report_path) as file:
            report = json.load(file)
            if not isinstance(report, dict):
                raise ValueError("holds no JSON object")
        with _reading(spikes_path) as file:
            spikes = _read_spikes(file)
        with _reading(traces_path) as file:
            time, traces = _read_traces(file)
        return cls(time, traces, spikes, report)

    def __repr__(self) -> str:
        traces = "no traces"
        if self.traces:
            span = f" from {self.time[0]:g} to {self.time[-1]:g} ms" if len(self.time) else ""
            traces = f"{counted(len(self.time), 'sample')}{span} of {listed(self.traces)}"
        status = self.report.get("status", "completed")
        outcome = "" if status == "completed" else f", {status}"
        return f"<axil.Result{outcome}: {counted(len(self.spikes), 'spike')}; {traces}>"

    def _fields(self, column: str) -> NDArray[Any]:
        names, index = np.unique(self.spikes[column], return_inverse=True)
        return np.array([_csv.quote(name) for name in names.tolist()], object)[index]


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[io.TextIOWrapper]:
    try:
        with open(path, encoding="utf-8-sig", newline="") as file:
            yield file
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: cannot read: {error.strerror}; expected a folder of results") from None
    except (ValueError, OverflowError, csv.Error) as error:
        raise InputError(f"{path}: {error}; expected the file as `axil run` writes it") from None


def _read_spikes(file: io.TextIOWrapper) -> NDArray[np.void]:
    rows = csv.reader(file)
    if tuple(next(rows, ())) != _SPIKE_COLUMNS:
        raise ValueError(f"the header is not {','.join(_SPIKE_COLUMNS)}")
    times, populations, cells, detectors = [], [], [], []
    for row in filter(None, rows):
        try:
            time, population, cell, detector = row
            times.append(float(time))
            cells.append(int(cell))
        except ValueError:
            raise ValueError(f"line {rows.line_num} is {','.join(row)[:80]!r}") from None
        populations.append(_csv.unguard(population))
        detectors.append(_csv.unguard(detector))
    return _spike_rows(np.array(times), np.array(populations, str), np.array(cells, np.int64), np.array(detectors, str))


def _read_traces(file: io.TextIOWrapper) -> tuple[Floats, dict[str, Floats]]:
    names = [_csv.unguard(field) for field in next(csv.reader([file.readline()]), [])]
    if names[:1] != ["time"] or len(set(names)) < len(names):
        raise ValueError("the header is not time and then distinct names")
    first_row = file.tell()
    values = np.empty((0, len(names)))
    if any(line.strip() for line in iter(file.readline, "")):
        file.seek(first_row)
        values = np.loadtxt(file, delimiter=",", comments=None, ndmin=2)
    if values.shape[1] != len(names):
        raise ValueError(f"the header has {len(names)} columns and the rows have {values.shape[1]}")
    return values[:, 0], dict(zip(names[1:], values.T[1:], strict=True))

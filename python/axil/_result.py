"""The samples and spikes of a run, and the files that hold them."""

from __future__ import annotations

import contextlib
import csv
import dataclasses
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from . import _csv, _files, _monitors, _npy, _spikes
from ._errors import InputError
from ._extras import require
from ._monitors import Monitor
from ._tables import structured
from ._values import Floats, Index, PathLike, absolute, brief, by_column, counted, listed, whole

_FORMATS = ("csv", "npy")
# The report's keys that describe the files, and not the run.
_FILE_KEYS = ("format", "spike_names", "monitor_columns")
# The command's notes on where its checkpoints lie in the files.
_CHECKPOINT_NOTES = "checkpoints.jsonl"


class Result:
    """What one call of `Simulation.run` produced.

    time:     the traces' times in ms; empty if the model has none
    traces:   an array as long as `time` for each recording, by name
    monitors: a `Monitor` for each of the model's, by name
    spikes:   a structured array with the fields time, population, cell and detector, sorted in that order
    report:   counts and timings since the simulation's start or last reset, as in report.json

    In an ensemble, each trace has a column for each copy and spikes have the field copy too. The report's "stopped"
    lists the copies that diverged, whose traces are NaN from then on.
    """

    time: Floats
    traces: dict[str, Floats]
    monitors: dict[str, Monitor]
    spikes: NDArray[np.void]
    report: dict[str, Any]

    def __init__(
        self,
        time: Floats,
        traces: dict[str, Floats],
        spikes: NDArray[np.void],
        report: dict[str, Any],
        monitors: dict[str, Monitor] | None = None,
    ) -> None:
        self.time = time
        self.traces = traces
        self.monitors = monitors or {}
        self.spikes = spikes
        self.report = report
        self._inputs: Sequence[str] = ()
        self._rank = 0

    def of_copy(self, copy: Index) -> Result:
        """One copy's part of an ensemble's result, in the form that a model without an ensemble gives.

        Its report counts the copy's spikes in this result, and has no events, which are known only for all copies.
        """
        index, count = whole(copy, "copy"), self.report.get("copies", 0)
        if not 0 <= index < count:
            known = f"the ensemble has {count}, counted from 0" if count else "this is no ensemble's result"
            raise InputError(f"copy: there is no copy {index}; {known}")
        own = self.spikes[self.spikes["copy"] == index]
        spikes = structured({field: own[field] for field in _spikes.FIELDS})
        traces = {name: values[:, index] for name, values in self.traces.items()}
        report = {key: value for key, value in self.report.items() if key not in ("copies", "stopped", "events")}
        report |= {"spikes": len(spikes), "trial": report.pop("trials")[index]}
        monitors = {name: dataclasses.replace(it, values=it.values[..., index]) for name, it in self.monitors.items()}
        for stop in self.report["stopped"]:
            if stop["copy"] == index:
                report |= {"status": "failed", "error": stop["error"]}
        return Result(self.time, traces, spikes, report, monitors)._made_from(self._inputs, self._rank)

    def traces_table(self) -> Any:
        """The traces as a pandas DataFrame, with the columns of traces.csv."""
        return require("pandas", "pandas").DataFrame({"time": self.time, **self._columns()})

    def spikes_table(self) -> Any:
        """The spikes as a pandas DataFrame, with the columns of spikes.csv."""
        return require("pandas", "pandas").DataFrame(
            {name: self.spikes[name] for name in _spikes.fields_of(self.spikes)}
        )

    def plot(self) -> Any:
        """Draws the traces and spikes, and returns the matplotlib Figure."""
        from . import plots

        return plots.summary(self)

    def save(self, folder: PathLike, *, format: str = "csv") -> None:
        """Writes spikes, traces, monitors and report.json as `axil run` does, in a folder that is made if missing.

        `format` is "csv", or "npy" for large results. Under MPI, only rank 0 writes.
        """
        if format not in _FORMATS:
            raise InputError(f'format: is {format!r}; expected "csv" or "npy"')
        home = Path(absolute(folder, "folder"))
        if self._rank:
            return
        for name in self.monitors:
            if not _monitors.is_name(name):
                raise InputError(f"monitors: has the name {brief(name)}; expected up to 200 letters, digits, _ and -")
        is_input = _files.one_of(self._inputs)
        paths = [home / "report.json", *_data_paths(home, format, self.monitors)]
        for path in filter(is_input, paths):
            raise InputError(f"{path}: is an input of this run; expected another folder for the results")
        outdated = [path for path in _earlier_paths(home) if path not in paths and not is_input(path)]
        home.mkdir(parents=True, exist_ok=True)
        with contextlib.ExitStack() as files:
            report_file = files.enter_context(_csv.replacing(paths[0]))
            write = self._write_csv if format == "csv" else self._write_npy
            report = {**self.report, "format": format, **write(files, *paths[1:3]), **self._list_monitors(format)}
            for path, monitor in zip(paths[3:], self.monitors.values(), strict=True):
                _monitors.write(files, path, monitor)
            report_file.write(json.dumps(report, indent=2, ensure_ascii=False) + "\n")
        for path in outdated:
            path.unlink(missing_ok=True)

    @classmethod
    def load(cls, folder: PathLike, *, monitors: bool = True) -> Result:
        """Reads what `save` or `axil run` wrote, in either format. `monitors=False` leaves their files unread."""
        home = Path(absolute(folder, "folder"))
        report = _read_report(home)
        format, copies = report.get("format", "csv"), report.get("copies", 0)
        described = {entry["name"]: entry for entry in report.get("monitors", []) if monitors}
        spikes_path, traces_path, *monitor_paths = _data_paths(home, format, described)
        with _reading(spikes_path):
            if format == "csv":
                with _csv.open_text(spikes_path) as file:
                    spikes = _read_spikes(file)
            else:
                spikes = _npy.read_spikes(spikes_path, report.get("spike_names"))
        with _reading(traces_path):
            if format == "csv":
                time, traces = _read_traces(traces_path, copies)
            else:
                time, traces = _npy.read_traces(traces_path, report.get("traces"), copies)
        loaded = {}
        for path, (name, entry) in zip(monitor_paths, described.items(), strict=True):
            with _reading(path):
                loaded[name] = _monitors.read(path, entry, report)
        report = {key: value for key, value in report.items() if key not in _FILE_KEYS}
        return cls(time, traces, spikes, report, loaded)

    def __repr__(self) -> str:
        traces = "no traces"
        if self.traces:
            span = f" from {self.time[0]:g} to {self.time[-1]:g} ms" if len(self.time) else ""
            traces = f"{counted(len(self.time), 'sample')}{span} of {listed(self.traces)}"
        if self.monitors:
            traces += f"; monitors {listed(self.monitors)}"
        if "copies" in self.report:
            stopped = len(self.report.get("stopped", ()))
            traces += f"; {counted(self.report['copies'], 'copy')}" + (f", {stopped} stopped" if stopped else "")
        status = self.report.get("status", "completed")
        outcome = "" if status == "completed" else f", {status}"
        return f"<axil.Result{outcome}: {counted(len(self.spikes), 'spike')}; {traces}>"

    def _made_from(self, inputs: Sequence[str], rank: int) -> Result:
        """Tells `save` which files it must not replace, and whether it is this rank's to write."""
        self._inputs, self._rank = inputs, rank
        return self

    def _columns(self) -> dict[str, Floats]:
        """The traces as traces.csv has them."""
        return {label: own for name, values in self.traces.items() for label, own in by_column(name, values).items()}

    def _list_monitors(self, format: str) -> dict[str, Any]:
        """What the report must hold for their files to be found and read."""
        listing = [{"name": name, "variable": it.variable, "unit": it.unit} for name, it in self.monitors.items()]
        if format == "npy" and listing:
            return {"monitors": listing, "monitor_columns": {name: it.columns for name, it in self.monitors.items()}}
        return {"monitors": listing} if listing or "monitors" in self.report else {}

    def _fields(self, column: str) -> NDArray[Any]:
        names, index = _spikes.indexed(self.spikes[column])
        return np.array([_csv.quote(name) for name in names], object)[index]

    def _write_csv(self, files: contextlib.ExitStack, spikes_path: Path, traces_path: Path) -> dict[str, Any]:
        spikes, traces = (files.enter_context(_csv.replacing(path)) for path in (spikes_path, traces_path))
        fields = _spikes.fields_of(self.spikes)
        columns = [self._fields(field) if field in _spikes.NAMED_FIELDS else self.spikes[field] for field in fields]
        _csv.write(spikes, fields, [_csv.TIME_FORMAT, "%s", "%d", "%s", "%d"][: len(fields)], columns)
        _csv.write_samples(traces, self.time, self._columns().items())
        return {}

    def _write_npy(self, files: contextlib.ExitStack, spikes_path: Path, traces_path: Path) -> dict[str, Any]:
        """Returns what the report must hold for the files to be read."""
        spikes, names = _npy.spike_rows(self.spikes)
        _npy.write(files.enter_context(_csv.replacing_bytes(spikes_path)), spikes)
        _npy.write(files.enter_context(_csv.replacing_bytes(traces_path)), _npy.trace_rows(self.time, self.traces))
        described = {entry["name"]: entry for entry in self.report.get("traces", [])}
        return {"spike_names": names, "traces": [described.get(name, {"name": name}) for name in self.traces]}


def _data_paths(folder: Path, format: str, monitors: Iterable[str]) -> list[Path]:
    monitor_paths = [_monitors.path_of(folder, name, format) for name in monitors]
    return [folder / f"spikes.{format}", folder / f"traces.{format}", *monitor_paths]


def _earlier_paths(folder: Path) -> list[Path]:
    """What an earlier run has left in a folder, by its own report."""
    try:
        report = _read_report(folder)
        monitors = [entry["name"] for entry in report.get("monitors", [])]
        return [*_data_paths(folder, report["format"], monitors), folder / _CHECKPOINT_NOTES]
    except (InputError, KeyError):
        return []


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: cannot read: {error.strerror}; expected a folder of results") from None
    except (ValueError, OverflowError, EOFError, csv.Error) as error:
        raise InputError(f"{path}: {error}; expected the file as `axil run` writes it") from None


def _read_report(folder: Path) -> dict[str, Any]:
    path = folder / "report.json"
    with _reading(path), _csv.open_text(path) as file:
        report = json.load(file)
        if not isinstance(report, dict):
            raise ValueError("holds no JSON object")
        if report.get("format", "csv") not in _FORMATS:
            raise ValueError(f"the format is {report['format']!r}")
        if type(report.get("copies", 1)) is not int or report.get("copies", 1) < 1:
            raise ValueError(f"the copies are {report['copies']!r}")
        monitors = report.get("monitors", [])
        if not isinstance(monitors, list) or not all(
            isinstance(entry, dict) and _monitors.is_name(entry.get("name")) for entry in monitors
        ):
            raise ValueError(f"the monitors are {brief(monitors)}")
        return report


def _read_spikes(file: TextIO) -> NDArray[np.void]:
    rows = csv.reader(file)
    fields = tuple(next(rows, ()))
    if fields not in (_spikes.FIELDS, _spikes.ENSEMBLE_FIELDS):
        raise ValueError(f"the header is not {','.join(_spikes.FIELDS)}")
    readers: list[Callable[[str], Any]] = [float, _csv.unguard, int, _csv.unguard, int][: len(fields)]
    columns: list[list[Any]] = [[] for _ in fields]
    for row in filter(None, rows):
        try:
            for column, read, text in zip(columns, readers, row, strict=True):
                column.append(read(text))
        except ValueError:
            raise ValueError(f"line {rows.line_num} is {','.join(row)[:80]!r}") from None
    kinds = np.float64, str, np.int64, str, np.int64
    return structured(
        {field: np.array(column, kind) for field, column, kind in zip(fields, columns, kinds, strict=False)}
    )


def _read_traces(path: Path, copies: int) -> tuple[Floats, dict[str, Floats]]:
    time, names, values = _csv.read_samples(path, copies)
    if len(set(names)) < len(names):
        raise ValueError("the header is not time and then distinct names")
    return time, dict(zip(names, values.swapaxes(0, 1), strict=True))

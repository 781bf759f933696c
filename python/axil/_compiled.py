"""A model as the library holds it: checked, immutable, and shared by simulations."""

from __future__ import annotations

import ctypes
import inspect
import math
import os
import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _library
from ._errors import ModelWarning
from ._library import Handle, ModelOptions, call, function
from ._messages import reworded
from ._tables import Table
from ._values import c_text


def _stamp(path: str) -> tuple[int, ...] | None:
    try:
        facts = os.stat(path)
    except OSError:
        return None
    return facts.st_ino, facts.st_size, facts.st_mtime_ns


def _callers_stack_level() -> int:
    level, frame = 0, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == __package__:
        level, frame = level + 1, frame.f_back
    return level


def read_file(path: str, mechanisms: list[str]) -> Handle:
    paths = (ctypes.c_char_p * len(mechanisms))(*map(os.fsencode, mechanisms))
    options = ModelOptions(mechanisms=paths, n_mechanisms=len(mechanisms))
    return Handle("axil_model_load", "axil_model_destroy", os.fsencode(path), options)


def read_text(text: bytes, tables: Mapping[str, Table], threads: int, **overrides: int) -> Handle:
    options = ModelOptions(threads=threads, **overrides)
    if not tables:
        return Handle("axil_model_parse", "axil_model_destroy", text, None, options)
    copies = Handle("axil_tables_create", "axil_tables_destroy")
    try:
        for name, table in tables.items():
            for column, values in table.items():
                names = c_text(name, "a table's name"), c_text(column, "a column's name")
                call("axil_tables_add", copies.pointer, *names, values.ctypes.data, len(values))
        options.tables = copies.pointer
        return Handle("axil_model_parse", "axil_model_destroy", text, None, options)
    finally:
        copies.close()


class MonitorPlan(NamedTuple):
    name: str
    columns: tuple[str, ...]
    variable: str
    unit: str | None
    every_ms: float
    start_ms: float
    stop_ms: float


class Compiled:
    """The library's model, with what Python needs to know of it. `data` is the source of `text`."""

    def __init__(self, handle: Handle, data: dict[str, Any], text: bytes, origin: str | None = None) -> None:
        self.handle = handle
        self._text = text
        self.tstop_ms: float = function("axil_model_tstop_ms")(handle.pointer)
        self.sample_ms = float(data["run"].get("sample", 0))
        self.populations = self._list(_library.POPULATIONS)
        self.detectors = self._list(_library.DETECTORS)
        self.copies: int = function("axil_model_copies")(handle.pointer)  # 0 without an ensemble.
        self.traces = list(data.get("record", ()))
        self.monitors = [self._monitor(i, data["monitors"]) for i in range(len(self._list(_library.MONITORS)))]
        self.simulated = [name for name, population in data["populations"].items() if "cell" in population]
        self.given = [name for name, population in data["populations"].items() if "spikes" in population]
        self.external = [name for name, population in data["populations"].items() if population.get("external")]
        self.files = [os.path.join(os.getcwd(), path) for path in self._list(_library.FILES)]
        # A folder of mechanisms is watched by its listing, since results may be written there too.
        self._folders = [path for path in data.get("mechanisms", []) if os.path.isdir(path)]
        self._mod_files = self._list_mod_files()
        self._stamps = {path: _stamp(path) for path in self._list(_library.FILES) if path != origin}
        for message in self._list(_library.WARNINGS):
            warnings.warn(reworded(message), ModelWarning, stacklevel=_callers_stack_level())

    def _list(self, which: int) -> list[str]:
        count = function("axil_model_count")(self.handle.pointer, which)
        texts = (function("axil_model_text")(self.handle.pointer, which, i) for i in range(count))
        return [os.fsdecode(text) if which == _library.FILES else text.decode(errors="replace") for text in texts]

    def _monitor(self, index: int, entries: dict[str, Any]) -> MonitorPlan:
        facts = _library.call_for_json("axil_model_monitor_inspect", self.handle.pointer, index)
        entry = entries[facts["name"]]
        times_ms = entry.get("sample", self.sample_ms), entry.get("start", 0), entry.get("stop", math.inf)
        return MonitorPlan(facts["name"], tuple(facts["columns"]), facts["variable"], facts["unit"], *times_ms)

    def _list_mod_files(self) -> set[tuple[str, str]]:
        folders = filter(os.path.isdir, self._folders)
        return {(folder, name) for folder in folders for name in os.listdir(folder) if name.lower().endswith(".mod")}

    def is_current(self, text: bytes) -> bool:
        """Whether this is still the model of that text. Files that have since gone do not matter."""
        return (
            text == self._text
            and all(_stamp(path) in (stamp, None) for path, stamp in self._stamps.items())
            and self._list_mod_files() <= self._mod_files
        )

    def inspect(self) -> dict[str, Any]:
        return dict(_library.call_for_json("axil_model_inspect", self.handle.pointer))

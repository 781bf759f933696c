"""The files that a model names, and saving a model beside its tables."""

import contextlib
import json
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import _csv, _npy
from ._errors import InputError
from ._tables import INDEX_COLUMNS, Table, count_rows, structured
from ._values import PathLike, absolute

_LINE_WIDTH = 100
# Nobody reads more rows than this, and as text they are slow to write and to load.
_MOST_CSV_ROWS = 10_000


def _objects(parent: Any) -> list[dict[str, Any]]:
    members = parent.values() if isinstance(parent, dict) else parent if isinstance(parent, list) else ()
    return [member for member in members if isinstance(member, dict)]


def _played_parts(owners: list[dict[str, Any]]) -> list[dict[str, Any]]:
    plays = [owner.get("play") for owner in owners]
    return [part for play in plays for part in _objects(play if isinstance(play, list) else [play])]


def _settings(cell: dict[str, Any]) -> list[dict[str, Any]]:
    holders = [cell.get("point"), *(entry.get("set") for entry in _objects(cell.get("place")))]
    holders += [parameters for entry in _objects(cell.get("paint")) for parameters in _objects(entry.get("insert"))]
    return [setting for parameters in holders for setting in _objects(parameters)]


def _spike_slots(data: dict[str, Any]) -> Iterator[tuple[Any, Any]]:
    for entry in *_objects(data.get("populations")), *_objects(data.get("drives")):
        if "spikes" in entry:
            yield entry, "spikes"
    ensemble = data.get("ensemble")
    varied = ensemble.get("vary") if isinstance(ensemble, dict) else None
    for path, values in varied.items() if isinstance(varied, dict) else ():
        if path.endswith((".spikes", ".spikes.file")) and isinstance(values, list):
            yield from ((values, i) for i in range(len(values)))


def path_slots(data: dict[str, Any]) -> Iterator[tuple[Any, Any]]:
    """The container and key of every path. What is malformed is left for the library to report."""
    cells, stimuli, bare = _objects(data.get("cells")), _objects(data.get("stimuli")), list(_spike_slots(data))
    holders = [cell.get("morphology") for cell in cells]
    holders += [part for cell in cells for part in _played_parts(_settings(cell))]
    holders += [parent[key] for parent, key in bare]
    holders += [population.get("positions") for population in _objects(data.get("populations"))]
    holders += [entry.get("rule") for key in ("projections", "junctions") for entry in _objects(data.get(key))]
    holders += [monitor.get("weights") for monitor in _objects(data.get("monitors"))]
    holders += [stimulus.get("transfer") for stimulus in stimuli] + _played_parts(stimuli)
    mechanisms = data.get("mechanisms")
    if isinstance(mechanisms, list):
        bare += [(mechanisms, i) for i in range(len(mechanisms))]
    for parent, key in [(holder, "file") for holder in _objects(holders) if "file" in holder] + bare:
        if isinstance(parent[key], str) and parent[key]:
            yield parent, key


def make_paths_absolute(data: dict[str, Any], tables: Collection[str], folder: PathLike = ".") -> None:
    for parent, key in path_slots(data):
        if parent[key] not in tables:
            parent[key] = absolute(parent[key], "a file's name", folder)


def with_absolute_paths(cell: dict[str, Any]) -> dict[str, Any]:
    """Changes and returns some keys of a cell type."""
    make_paths_absolute({"cells": {"": cell}}, ())
    return cell


def _identity(path: PathLike) -> tuple[int, int] | None:
    try:
        facts = os.stat(path)
    except OSError:
        return None
    return facts.st_dev, facts.st_ino


def one_of(paths: Iterable[PathLike]) -> Callable[[PathLike], bool]:
    """A test for being one of these files, by identity so that no link or spelling hides one."""
    identities = {_identity(path) for path in paths} - {None}
    return lambda path: _identity(path) in identities


def _relative(path: str, folder: Path) -> str:
    """Relative, so that a project can be moved; but not by way of the root."""
    real = Path(path).parent.resolve() / Path(path).name
    return os.path.relpath(real, folder) if os.path.commonpath([real, folder]) != real.anchor else str(real)


def _layout(value: Any, indent: str = "") -> str:
    """JSON in which what is short, or only numbers, stays on one line."""
    line = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, dict | list) or len(indent) + len(line) <= _LINE_WIDTH:
        return line
    inner = indent + "  "
    if isinstance(value, dict):
        members = [f"{inner}{_layout(key)}: {_layout(item, inner)}" for key, item in value.items()]
    elif all(isinstance(item, int | float) for item in value):
        return line
    else:
        members = [inner + _layout(item, inner) for item in value]
    return line[0] + "\n" + ",\n".join(members) + "\n" + indent + line[-1]


def _table_path(model_path: Path, name: str, table: Table, is_taken: Callable[[Path], bool]) -> Path:
    stem = model_path.stem + "." + re.sub(r"[^\w.-]", "_", Path(name).stem)
    suffix = ".npy" if name.endswith(".npy") or count_rows(table) > _MOST_CSV_ROWS else ".csv"
    path, copy = model_path.with_name(stem + suffix), 1
    while is_taken(path):
        copy += 1
        path = model_path.with_name(f"{stem}.{copy}{suffix}")
    return path


def _is_index(name: str, column: Any) -> bool:
    return name in INDEX_COLUMNS and bool(np.all((column == np.floor(column)) & (np.abs(column) < 2**31)))


def _write_table(files: contextlib.ExitStack, path: Path, table: Table) -> None:
    is_index = [_is_index(*column) for column in table.items()]
    if path.suffix == ".npy":
        rows = structured(table, [np.int32 if index else np.float64 for index in is_index])
        _npy.write(files.enter_context(_csv.replacing_bytes(path)), rows)
    else:
        formats = ["%d" if index else "%r" for index in is_index]
        _csv.write(files.enter_context(_csv.replacing(path)), list(table), formats, list(table.values()))


def save_model(data: dict[str, Any], tables: Mapping[str, Table], path: Path) -> None:
    """Writes a model whose paths are absolute. `data` is changed to what the file holds."""
    slots = list(path_slots(data))
    inputs = [Path(parent[key]) for parent, key in slots if parent[key] not in tables]
    inputs += [file for folder in inputs if folder.is_dir() for file in folder.glob("*.[mM][oO][dD]")]
    is_input = one_of(inputs)
    if is_input(path):
        raise InputError(f"{path}: the model reads this file; expected another path to save it under")
    if path.is_dir():
        raise InputError(f"{path}: is a folder; expected the path of a model file")
    path.parent.mkdir(parents=True, exist_ok=True)
    folder = path.parent.resolve()

    table_paths: dict[str, Path] = {}
    for parent, key in slots:
        name = parent[key]
        if name in tables and name not in table_paths:
            table_paths[name] = _table_path(
                path, name, tables[name], lambda file: is_input(file) or file in table_paths.values()
            )
        parent[key] = table_paths[name].name if name in tables else _relative(name, folder)

    # Nothing is replaced until everything is written.
    with contextlib.ExitStack() as files:
        files.enter_context(_csv.replacing(path)).write(_layout(data) + "\n")
        for name, table_path in table_paths.items():
            _write_table(files, table_path, tables[name])

"""The parts of a model file that may be given as arrays. Those go into the model's tables, under file names."""

from collections.abc import Mapping
from typing import Any

from . import _tables
from ._errors import InputError
from ._tables import Table
from ._values import Index, absolute, floats, given, is_path, plain, vector, whole


def _add(tables: dict[str, Table], stem: str, table: Table) -> dict[str, str]:
    name, number = f"{stem}.csv", len(tables)
    while name in tables:
        number += 1
        name = f"{stem}-{number}.csv"
    tables[name] = table
    return {"file": name}


def _names_file(value: Any) -> bool:
    return is_path(value) or (isinstance(value, Mapping) and value.keys() == {"file"})


def _file(value: Any, place: str) -> dict[str, str]:
    return {"file": absolute(value if is_path(value) else value["file"], place)}


def _with_absolute_file(value: Any, place: str) -> Any:
    copy = plain(value, place)
    if isinstance(copy, dict) and "file" in copy:
        copy["file"] = absolute(copy["file"], f"{place}.file")
    return copy


def wiring(tables: dict[str, Table], stem: str, place: str, rule: Any, edges: Any, **values: Any) -> dict[str, Any]:
    """The rule of a projection or of junctions, and those of `values` that do not go into its table."""
    if (rule is None) == (edges is None):
        raise InputError(f"{place}: has {'neither' if rule is None else 'both'} of rule and edges; expected one")
    arrays = {key: value for key, value in values.items() if _tables.is_column(value)}
    rest = given(place, **{key: value for key, value in values.items() if key not in arrays})
    if edges is not None and not _names_file(edges):
        return {"rule": _add(tables, stem, _tables.table_of_edges(edges, arrays, f"{place}.edges")), **rest}
    if arrays:
        raise InputError(f"{place}.{next(iter(arrays))}: is an array; expected one number, or edges as columns")
    named = _with_absolute_file(rule, f"{place}.rule") if edges is None else _file(edges, f"{place}.edges")
    return {"rule": named, **rest}


def spike_trains(tables: dict[str, Table], stem: str, place: str, spikes: Any, count: Index | None) -> dict[str, Any]:
    if _names_file(spikes):
        return {"spikes": _file(spikes, f"{place}.spikes")}
    wanted = None if count is None else whole(count, f"{place}.count")
    if _tables.has_columns(spikes):
        table = _tables.make_table(spikes, f"{place}.spikes")
        n_trains = _tables.count_trains(table) if wanted is None else wanted
    else:
        table, n_trains = _tables.table_of_trains(spikes, f"{place}.spikes")
        if wanted not in (None, n_trains):
            raise InputError(f"{place}.count: is {wanted}; expected the number of spike trains, {n_trains}")
        # Silent trains are there to be injected into, and an empty table would draw a warning.
        if len(table["time"]) == 0:
            return {"spikes": [[] for _ in range(n_trains)]}
    return {"spikes": _add(tables, stem, table), "count": n_trains}


def given_spikes(tables: dict[str, Table], stem: str, place: str, spikes: Any) -> Any:
    if _names_file(spikes):
        return _file(spikes, place)
    return (
        _add(tables, stem, _tables.make_table(spikes, place)) if _tables.has_columns(spikes) else plain(spikes, place)
    )


def positions(tables: dict[str, Table], stem: str, place: str, value: Any) -> dict[str, Any]:
    """With arrays, also the count that they imply."""
    place = f"{place}.positions"
    if is_path(value):
        value = {"file": value}
    if isinstance(value, Mapping) and not value.keys() & {"x", "y", "z"}:
        return {"positions": _with_absolute_file(value, place)}
    table = _tables.table_of_positions(value, place)
    return {"count": _tables.count_rows(table), "positions": _add(tables, stem, table)}


def weights(tables: dict[str, Table], stem: str, place: str, value: Any) -> dict[str, str]:
    if _names_file(value):
        return _file(value, place)
    if _tables.has_columns(value):
        return _add(tables, stem, _tables.make_table(value, place))
    matrix = floats(value, place)
    if matrix.ndim != 2 or not matrix.size:
        expected = "a row for each channel, and a column for each segment"
        raise InputError(f"{place}: has the shape {matrix.shape}; expected {expected}")
    return _add(tables, stem, _tables.table_of_matrix(matrix))


def transfer(tables: dict[str, Table], stem: str, place: str, value: Any) -> dict[str, str]:
    if _names_file(value):
        return _file(value, place)
    columns = value if _tables.has_columns(value) else {"value": vector(value, place)}
    return _add(tables, stem, _tables.make_table(columns, place))


def waveform(value: Any, place: str) -> Any:
    if isinstance(value, list | tuple):
        return [_with_absolute_file(part, f"{place}[{i}]") for i, part in enumerate(value)]
    return _with_absolute_file(value, place)


def variations(tables: dict[str, Table], vary: Any) -> dict[str, Any]:
    """The members of "vary". Spikes may come as columns or as paths, and all else as what JSON can hold."""
    if not isinstance(vary, Mapping):
        raise InputError(f"ensemble.vary: is a {type(vary).__name__}; expected a dict of lists by path")
    varied = {}
    for path, values in vary.items():
        place = f"ensemble.vary.{plain(path, 'ensemble.vary')}"
        if str(path).endswith(".spikes") and isinstance(values, list | tuple):
            values = [given_spikes(tables, "varied-spikes", f"{place}[{i}]", own) for i, own in enumerate(values)]
        varied[path] = plain(values, place)
    return varied

"""Connections, spike trains and positions as columns of doubles, which stand in for files."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._errors import InputError
from ._values import Floats, c_text, floats, vector

Table: TypeAlias = Mapping[str, Floats]

INDEX_COLUMNS = ("source", "cell", "site", "channel", "segment")


def is_column(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or (not isinstance(value, Mapping) and np.ndim(value) > 0)


def has_columns(value: Any) -> bool:
    return hasattr(value, "keys") or bool(getattr(getattr(value, "dtype", None), "names", None))


def columns_of(value: Any, place: str) -> dict[str, Any]:
    """The columns of a dict, a pandas table or a structured array."""
    if not has_columns(value):
        raise InputError(f"{place}: is a {type(value).__name__}; expected arrays by column name, or a file's path")
    return {name: value[name] for name in (value.keys() if hasattr(value, "keys") else value.dtype.names)}


def _frozen_copy(values: Any, place: str) -> Floats:
    column = vector(values, place)
    if not isinstance(values, list) and np.may_share_memory(column, values):
        column = column.copy()
    column.flags.writeable = False
    return column


def make_table(value: Any, place: str) -> Table:
    table = {}
    for name, values in columns_of(value, place).items():
        c_text(name, f"{place}: a column's name")
        table[str(name)] = _frozen_copy(values, f"{place}.{name}")
    if not table:
        raise InputError(f"{place}: has no columns; expected arrays by column name")
    if len({len(column) for column in table.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(column)}" for name, column in table.items())
        raise InputError(f"{place}: {lengths} values; expected columns of one length")
    return table


def table_of_edges(edges: Any, arrays: Mapping[str, Any], place: str) -> Table:
    columns = columns_of(edges, place)
    for key in arrays:
        if key in columns:
            raise InputError(f"{place}: {key} is both a column and an array beside them; expected one")
    return make_table({**columns, **arrays}, place)


def table_of_positions(positions: Any, place: str) -> Table:
    """From columns, or from a row of x, y and z for each cell."""
    if has_columns(positions):
        return make_table(positions, place)
    rows = floats(positions, place)
    if rows.size and (rows.ndim != 2 or rows.shape[1] != 3):
        raise InputError(f"{place}: has the shape {rows.shape}; expected a row of x, y and z for each cell")
    return make_table(dict(zip("xyz", rows.reshape(-1, 3).T, strict=True)), place)


def table_of_matrix(matrix: Floats) -> Table:
    """Zeros stay, so that the table has every channel and segment."""
    channel, segment = np.indices(matrix.shape, np.float64).reshape(2, -1)
    table = {"channel": channel, "segment": segment, "weight": matrix.flatten()}
    for column in table.values():
        column.flags.writeable = False
    return table


def structured(columns: Mapping[str, NDArray[Any]], kinds: Iterable[DTypeLike] | None = None) -> NDArray[np.void]:
    """One array with a field for each column, of the column's own type unless `kinds` lists others."""
    kinds = [column.dtype for column in columns.values()] if kinds is None else kinds
    rows: NDArray[np.void] = np.empty(count_rows(columns), list(zip(columns, kinds, strict=True)))
    for name, column in columns.items():
        rows[name] = column
    return rows


def count_rows(table: Table) -> int:
    return len(next(iter(table.values())))


def count_trains(spikes: Table) -> int:
    """Enough for the highest cell. As in a file, a column's name may be in any letter case."""
    return max((int(cells.max(initial=0)) for name, cells in spikes.items() if name.lower() == "cell"), default=0) + 1


def table_of_trains(trains: Any, place: str) -> tuple[Table, int]:
    """The spikes of a list of trains, and the number of trains."""
    if not isinstance(trains, Iterable):
        raise InputError(f"{place}: is {trains!r}; expected a list of spike trains, such as [[1, 2.5], [4]]")
    trains = list(trains)
    if trains and np.isscalar(trains[0]):
        raise InputError(
            f"{place}[0]: is {trains[0]!r}; expected a list of times for each source, such as [[1, 2.5], [4]]"
        )
    times = [vector(train, f"{place}[{i}]") for i, train in enumerate(trains)]
    cells = np.repeat(np.arange(len(times)), np.array([len(train) for train in times], dtype=np.intp))
    return make_table({"time": np.concatenate([np.empty(0), *times]), "cell": cells}, place), len(times)

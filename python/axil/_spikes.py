"""Spikes as results hold them, with names as text; and as the library and .npy files do, with indices into lists."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

FIELDS = ("time", "population", "cell", "detector")
ENSEMBLE_FIELDS = (*FIELDS, "copy")
NAMED_FIELDS = ("population", "detector")

# Text takes four bytes a letter, so a large network's is made and searched in pieces that stay in the cache.
_ROWS_AT_ONCE = 1 << 13


def _pieces(count: int) -> Iterator[slice]:
    return (slice(first, first + _ROWS_AT_ONCE) for first in range(0, count, _ROWS_AT_ONCE))


def fields_of(spikes: NDArray[np.void]) -> tuple[str, ...]:
    return ENSEMBLE_FIELDS if "copy" in (spikes.dtype.names or ()) else FIELDS


def with_names(columns: Sequence[NDArray[Any]], names: Mapping[str, Sequence[str]]) -> NDArray[np.void]:
    """From a column for each of FIELDS or ENSEMBLE_FIELDS, of which NAMED_FIELDS index `names`."""
    texts = {field: np.array(names[field], str) for field in NAMED_FIELDS}
    kinds = [np.float64, texts["population"].dtype, np.int64, texts["detector"].dtype, np.int64]
    fields = ENSEMBLE_FIELDS[: len(columns)]
    spikes: NDArray[np.void] = np.empty(len(columns[0]), list(zip(fields, kinds, strict=False)))
    for piece in _pieces(len(spikes)):
        for field, column in zip(fields, columns, strict=True):
            spikes[field][piece] = texts[field].take(column[piece]) if field in texts else column[piece]
    return spikes


def indexed(column: NDArray[Any]) -> tuple[list[str], NDArray[np.int32]]:
    """The distinct names in a column, sorted, and each row's index into them."""
    first_seen: dict[str, int] = {}
    indices = np.empty(len(column), np.int32)
    known, numbers = np.empty(0, str), np.empty(0, np.int32)
    for piece in _pieces(len(column)):
        texts = np.ascontiguousarray(column[piece], str)
        found = np.searchsorted(known, texts)
        if found.max() == len(known) or (known.take(found) != texts).any():
            known = np.union1d(known, texts)
            numbers = np.array([first_seen.setdefault(name, len(first_seen)) for name in known.tolist()], np.int32)
            found = np.searchsorted(known, texts)
        indices[piece] = numbers[found]
    return known.tolist(), np.argsort(numbers).astype(np.int32)[indices]

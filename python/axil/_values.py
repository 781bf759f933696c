"""Turns what users pass into what the library takes. `place` names a value in errors."""

import json
import math
import numbers
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, SupportsFloat, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

Number: TypeAlias = SupportsFloat
Index: TypeAlias = SupportsIndex
PathLike: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = PathLike | Iterable[PathLike]
Floats: TypeAlias = NDArray[np.float64]


def _within(place: str, key: str) -> str:
    return f"{place}.{key}" if place else key


def brief(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def _utf8(text: str, place: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        near = text[max(error.start - 30, 0) : error.end + 10]
        raise InputError(f"{place}: holds {near!r}; expected text that UTF-8 can encode") from None


def plain(value: Any, place: str) -> Any:
    """A copy made of JSON's own types."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            raise InputError(f"{place}: is {value}; expected a finite number")
        return float(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, Mapping):
        for key in value:
            if not isinstance(key, str):
                raise InputError(f"{place or 'the model'}: has the key {brief(key)}; expected text")
        return {str(key): plain(item, _within(place, key)) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item, f"{place}[{i}]") for i, item in enumerate(value)]
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, numbers.Real):
        return plain(float(value), place)
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.kind in "biu" or (array.dtype == np.float64 and np.isfinite(array).all()):
            return array.tolist()
        if array.dtype.kind in "fUOT":
            return plain(array.tolist(), place)
    raise InputError(f"{place}: is {brief(value)}; expected a number, text, a path, a list or a dict")


def given(place: str, /, **keys: Any) -> dict[str, Any]:
    """A plain copy of the keywords that are not None."""
    return {key: plain(value, _within(place, key)) for key, value in keys.items() if value is not None}


def to_json(data: Any) -> bytes:
    """JSON for the library. The slow walk of `plain` is needed only for other types, and for errors."""
    try:
        text = json.dumps(data, allow_nan=False, ensure_ascii=False)
    except (TypeError, ValueError):
        text = json.dumps(plain(data, ""), ensure_ascii=False)
    return _utf8(text, "a name or path")


def number(value: Any, place: str) -> float:
    result = plain(value, place)
    if isinstance(result, bool) or not isinstance(result, int | float):
        raise InputError(f"{place}: is {brief(value)}; expected a number")
    return float(result)


def whole(value: Any, place: str) -> int:
    result = number(value, place)
    if not result.is_integer() or abs(result) > 2**53:
        raise InputError(f"{place}: is {value}; expected a whole number within 2^53")
    return int(result)


def c_text(value: Any, place: str) -> bytes:
    """Text that C would not cut short."""
    if not isinstance(value, str) or "\0" in value:
        raise InputError(f"{place}: is {brief(value)}; expected text without null characters")
    return _utf8(value, place)


def new_name(name: Any, taken: Mapping[str, Any], place: str) -> str:
    if not isinstance(name, str):
        raise InputError(f"{place}: the name is {brief(name)}; expected text")
    if name in taken:
        raise InputError(f"{place}.{name}: exists already; expected a new name")
    return str(name)


def floats(values: Any, place: str) -> Floats:
    """Finite doubles in C's order. This is the caller's own array if that will do."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{place}: has rows of different lengths; expected an array of numbers") from None
    if array.dtype.kind == "O" and all(isinstance(item, numbers.Real) for item in array.flat):
        array = array.astype(np.float64)
    if array.dtype.kind not in "iuf" or np.ma.is_masked(values):  # type: ignore[no-untyped-call, unused-ignore]
        raise InputError(f"{place}: is {brief(values)}; expected numbers")
    doubles: Floats = np.require(array, np.float64, ["C", "A"])
    if array.dtype.kind == "f" and not np.isfinite(doubles).all():
        index = tuple(np.argwhere(~np.isfinite(doubles))[0])
        raise InputError(f"{place}{''.join(f'[{i}]' for i in index)}: is {doubles[index]}; expected a finite number")
    return doubles


def vector(values: Any, place: str) -> Floats:
    array = floats(values, place)
    if array.ndim != 1:
        raise InputError(f"{place}: has the shape {array.shape}; expected a list of numbers")
    return array


def by_column(name: str, trace: Floats) -> dict[str, Floats]:
    """A trace under its name or, in an ensemble, each copy's under a name such as soma[3]."""
    return {name: trace} if trace.ndim == 1 else {f"{name}[{copy}]": own for copy, own in enumerate(trace.T)}


def is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def absolute(path: Any, place: str, folder: PathLike = ".") -> str:
    """A path that outlasts a change of working directory. ".." stays, since it may follow a link."""
    if not is_path(path) or not os.fspath(path) or "\0" in os.fsdecode(path):
        raise InputError(f"{place}: is {brief(path)}; expected a path")
    # Only a path that is given in code, since the library takes a model file's as they stand.
    name = os.path.expanduser(os.fsdecode(path)) if folder == "." else os.fsdecode(path)
    return str(Path(folder, name).absolute())


def absolute_paths(paths: Paths, place: str) -> list[str]:
    many = paths if isinstance(paths, Iterable) and not is_path(paths) else [paths]
    return [absolute(path, f"{place}[{i}]") for i, path in enumerate(many)]


def counted(count: int, noun: str) -> str:
    if noun.endswith("us") and count != 1:
        return f"{count} {noun[:-2]}i"
    if noun.endswith("y") and count != 1:
        noun = noun[:-1] + "ie"
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    """A few names, for reprs and errors."""
    texts = [repr(name) for name in names]
    return ", ".join(texts if len(texts) <= 6 else [*texts[:5], f"and {len(texts) - 5} more"])


def only(names: list[str], kind: str, place: str) -> str:
    """The population that goes without saying."""
    if len(names) == 1:
        return names[0]
    if not names:
        raise InputError(f"{place}: the model has no population of {kind}")
    raise InputError(f"{place}: no population is named; expected population= with one of {listed(names)}")

"""The keywords of get, set and inject, as the library's selectors."""

from typing import Any

from ._compiled import Compiled
from ._errors import InputError
from ._values import given, only, plain, to_json

_KEYS = ("variable", "population", "cell", "at", "on", "of", "site", "projection", "connection", "mechanism", "copy")
_FIXED_SETTINGS = ("celsius", "dt", "tstop", "v_init")


def selector(model: Compiled, report: dict[str, Any], action: str, *values: Any) -> bytes:
    """`values` are those of the keywords, in `get`'s order."""
    keys = given(action, **dict(zip(_KEYS, values, strict=True)))
    variable = keys.get("variable")
    if variable in _FIXED_SETTINGS and not keys.keys() & {"of", "mechanism"}:
        raise InputError(
            f'{action}: "{variable}" is a run setting, which a simulation keeps for life; '
            f'change model.run["{variable}"], and make a new Simulation'
        )
    if "connection" in keys and "projection" not in keys:
        raise InputError("connection: is an index within a projection; expected projection= with it")
    if not keys.keys() & {"population", "projection", "mechanism"}:
        keys["population"] = only(model.simulated, "simulated cells", action)
    if _is_mask(keys.get("cell")):
        population = keys.get("population")
        count = next((entry["count"] for entry in report["populations"] if entry["name"] == population), 0)
        keys["cell"] = _marked(keys["cell"], "cell", repr(population), count)
    if _is_mask(keys.get("copy")):
        keys["copy"] = _marked(keys["copy"], "copy", "the ensemble", model.copies)
    return to_json(keys)


def count_listed(choice: Any) -> int:
    """How many a list of indices or a mask chooses."""
    items = plain(choice, "copy")
    return sum(items) if _is_mask(items) else len(items)


def _is_mask(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, bool) for item in value)


def _marked(mask: list[bool], noun: str, owner: str, count: int) -> list[int]:
    """The count is 0 where it is not known here; the library then judges the indices."""
    if count and count != len(mask):
        raise InputError(f"{noun}: is a mask of {len(mask)}; expected one for each {noun} of {owner}, {count}")
    return [index for index, is_chosen in enumerate(mask) if is_chosen]

"""The keywords of get, set and inject, as the library's selectors."""

from typing import Any

from ._compiled import Compiled
from ._values import given, only, to_json
from .errors import InputError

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
    cells = keys.get("cell")
    if isinstance(cells, list) and cells and all(isinstance(item, bool) for item in cells):
        keys["cell"] = _cells_of_mask(cells, keys.get("population"), report)
    return to_json(keys)


def _cells_of_mask(mask: list[bool], population: object, report: dict[str, Any]) -> list[int]:
    for entry in report["populations"]:
        if entry["name"] == population and entry["count"] != len(mask):
            raise InputError(
                f"cell: is a mask of {len(mask)}; expected one for each cell of {population!r}, {entry['count']}"
            )
    return [index for index, is_chosen in enumerate(mask) if is_chosen]

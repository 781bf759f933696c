"""What cannot be carried over is gathered, so that one error lists all of it."""

from collections.abc import Iterable

from .._errors import InputError

# The kinds that `ignore` accepts. Without anything else, there would be no model to make.
IGNORABLE = (
    "assigned",
    "cvode",
    "events",
    "extracellular",
    "function_tables",
    "handlers",
    "init",
    "ion_style",
    "junctions",
    "linear_mechanisms",
    "play",
    "rallbranch",
    "rxd",
    "secondorder",
    "sources",
    "spines",
    "transfers",
    "usetable",
    "weights",
)
_PLACES_SHOWN = 3


class Problems:
    """Causes, each with the places where it was met."""

    def __init__(self, ignore: str | Iterable[str]) -> None:
        self._ignored = {ignore} if isinstance(ignore, str) else set(ignore)
        self._places: dict[tuple[str, str], dict[str, None]] = {}
        for kind in sorted(self._ignored.difference(IGNORABLE), key=str):
            raise InputError(f"ignore: holds {kind!r}; expected any of {', '.join(IGNORABLE)}")

    def ignores(self, kind: str) -> bool:
        return kind in self._ignored

    def add(self, cause: str, place: object = None, kind: str = "") -> None:
        if kind not in self._ignored:
            places = self._places.setdefault((cause, kind), {})
            if place is not None:
                places[str(place)] = None

    def raise_if_any(self) -> None:
        if self._places:
            lines = [_line(cause, kind, list(places)) for (cause, kind), places in self._places.items()]
            raise InputError("\n- ".join(["Axil cannot carry over these parts of the NEURON model:", *lines]))


def _line(cause: str, kind: str, places: list[str]) -> str:
    if places:
        cause += ": " + ", ".join(places[:_PLACES_SHOWN])
    if len(places) > _PLACES_SHOWN:
        cause += f" and {len(places) - _PLACES_SHOWN} more"
    return f'{cause} (ignore="{kind}" goes without)' if kind else cause

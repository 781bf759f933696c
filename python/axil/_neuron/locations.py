"""Where NEURON's objects went. Only names are kept, so a model can be pickled and keeps nothing alive."""

from typing import Any

from .._errors import InputError
from .trees import Branch, Cell, site


class Locations:
    def __init__(self) -> None:
        self._sections: dict[tuple[int, str], tuple[dict[str, Any], str, int, bool]] = {}
        self._objects: dict[str, dict[str, Any]] = {}
        self.connections: dict[str, tuple[int, int]] = {}

    def add_section(self, section: Any, cell: Cell, branch: Branch) -> None:
        self._sections[_key(section)] = _words(cell), branch.name, len(branch.segments), branch.is_reversed

    def add_object(self, name: str, cell: Cell, **within: Any) -> None:
        self._objects[name] = _words(cell) | within

    def find(self, thing: Any) -> dict[str, Any]:
        kind = type(thing).__name__
        is_segment = kind == "Segment"
        if is_segment or hasattr(type(thing), "allseg"):
            if found := self._sections.get(_key(thing.sec if is_segment else thing)):
                cell, name, count, is_reversed = found
                return cell | ({"at": site(name, count, is_reversed, thing.x)} if is_segment else {"on": name})
        elif hasattr(thing, "hname"):
            name = thing.hname()
            if name in self.connections:
                return dict(zip(("projection", "connection"), self.connections[name], strict=True))
            if name in self._objects:
                return dict(self._objects[name])
        raise InputError(f"{thing} is not an imported section, segment, point process or NetCon")


def _key(section: Any) -> tuple[int, str]:
    """Sections made in Python can share a name."""
    return hash(section), section.name()


def _words(cell: Cell) -> dict[str, Any]:
    return {"population": cell.population, "cell": cell.index}

"""NEURON's sections, tree by tree: their names, their shapes and positions along them."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from .problems import Problems

_INDEXED = re.compile(r"(.*?)(?:\[(\d+)\])?", re.DOTALL)
# Moving a section rounds its points to single precision again, but leaves its length as it was.
_LENGTH_TOLERANCE = 1e-4


class Names:
    """Hands out names that differ."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._last: dict[str, int] = {}

    def new(self, stem: str) -> str:
        name = stem
        while name in self._taken:
            self._last[stem] = self._last.get(stem, 1) + 1
            name = f"{stem}_{self._last[stem]}"
        self._taken.add(name)
        return name


@dataclass
class Branch:
    """A section. Axil's positions start from the end that it hangs by, which may be NEURON's 1."""

    section: Any
    name: str
    is_reversed: bool
    segments: list[Any]

    def site(self, x: float) -> str:
        return site(self.name, len(self.segments), self.is_reversed, x)


@dataclass(eq=False)
class Cell:
    """A tree of sections or one artificial cell, and what becomes of it."""

    stem: str
    branches: list[Branch] = field(default_factory=list)
    points: list[Any] = field(default_factory=list)
    place: dict[str, dict[str, Any]] = field(default_factory=dict)
    labels: Names = field(default_factory=Names)
    displaced: list[Any] = field(default_factory=list)  # Sections that could not keep their coordinates.
    population: str = ""
    index: int = 0

    def soma(self) -> Branch:
        return next((branch for branch in self.branches if branch.name.startswith("soma")), self.branches[0])


def segment_index(count: int, is_reversed: bool, x: float) -> int:
    index = min(int(x * count), count - 1)
    return count - 1 - index if is_reversed else index


def site(name: str, count: int, is_reversed: bool, x: float) -> str:
    if x in (0, 1):
        return f"{name}({int(x) ^ is_reversed})"
    return f"{name}({(segment_index(count, is_reversed, x) + 0.5) / count:.7f}".rstrip("0") + ")"


def find_cells(h: Any) -> list[Cell]:
    """In the order that their roots were made."""
    members: dict[Any, list[Any]] = {}
    root_of = {}
    for section in h.allsec():
        if section.parentseg() is None:
            members[section] = [section]
            root_of.update(dict.fromkeys(section.subtree(), section))
    for section in h.allsec():
        if section not in members:
            members[root_of[section]].append(section)
    return [_cell(sections) for sections in members.values()]


def _cell(sections: list[Any]) -> Cell:
    owner = sections[0].cell()
    stem = "cell" if owner is None else owner.hname() if hasattr(owner, "hname") else type(owner).__name__
    cell = Cell(_legal(stem.partition("[")[0]) or "cell")
    for section, name in zip(sections, _section_names(sections), strict=True):
        is_reversed = section.orientation() == 1
        cell.branches.append(Branch(section, name, is_reversed, list(section)[:: -1 if is_reversed else 1]))
    return cell


def _legal(text: str) -> str:
    return re.sub(r"\W+", "_", text, flags=re.ASCII).strip("_")


def _section_names(sections: Iterable[Any]) -> list[str]:
    """Cell[3].dend[2] is dend[2]. A name that is taken gets the next free index."""
    names: dict[str, None] = {}
    free: dict[str, int] = {}
    for section in sections:
        match = _INDEXED.fullmatch(section.name().rpartition(".")[2])
        assert match
        stem, index = _legal(match[1]), int(match[2] or 0)
        if stem in ("", "all") or stem.startswith("nrnsec_0x"):
            stem = "section"
        if f"{stem}[{index}]" in names:
            index = free[stem]
        free[stem] = max(free.get(stem, 0), index + 1)
        names[f"{stem}[{index}]"] = None
    return list(names)


def describe_sections(h: Any, cell: Cell, problems: Problems) -> tuple[list[dict[str, Any]], list[Any]]:
    """The `sections` of the cell's type, and the same without positions in space, for telling alike cells."""
    branch_of = {branch.section: branch for branch in cell.branches}
    has_spine_area = h.getSpineArea() != 0
    sections = []
    likeness: list[Any] = []
    for branch in cell.branches:
        section = branch.section
        entry: dict[str, Any] = {"name": branch.name, "segments": len(branch.segments)}
        if (parent := section.parentseg()) is not None:
            entry["parent"] = branch_of[parent.sec].site(parent.x)
        if section.rallbranch != 1:
            problems.add("rallbranch", section, "rallbranch")
        if section.n3d() > 1:
            profile = [(section.arc3d(i), section.diam3d(i)) for i in range(section.n3d())]
            likeness.append([dict(entry), profile])
            entry["points"] = _points(cell, section, profile)
            if has_spine_area and any(section.spine3d(i) for i in range(len(profile))):
                problems.add("the area of spines at 3-D points", section, "spines")
        else:
            entry |= {"length": section.L, "diameters": [segment.diam for segment in branch.segments]}
            likeness.append(entry)
        sections.append(entry)
    return sections, likeness


def _points(cell: Cell, section: Any, profile: list[tuple[float, float]]) -> list[list[float]]:
    """NEURON's first point is at the end that the section hangs by, whichever that is."""
    places = [(section.x3d(i), section.y3d(i), section.z3d(i)) for i in range(len(profile))]
    length = sum(map(math.dist, places, places[1:]))
    if not math.isclose(length, profile[-1][0], rel_tol=_LENGTH_TOLERANCE):
        places = [(arc, 0, 0) for arc, _ in profile]
        cell.displaced.append(section)
    return [[*place, diameter] for place, (_, diameter) in zip(places, profile, strict=True)]

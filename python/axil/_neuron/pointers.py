"""Finds what a POINTER aims at, among the variables of its own cell."""

import re
from collections.abc import Container
from typing import Any

from .hoc import class_of, reference, suffixed
from .mechanisms import Mechanism
from .problems import Problems
from .trees import Branch, Cell

# NEURON describes a reference as, for example, data_handle<double>{cont=hh m row=3/8 val=0.05}.
_HANDLE = re.compile(r"\{(?:Node::field::Voltage|cont=(\w+) (\w+)\S*) row=\d+")
_ELEMENT = re.compile(r"\[(\d+)")


def is_reference(thing: Any) -> bool:
    return hasattr(thing, "hname") and str(thing).startswith(("data_handle", "<pointer"))


def find_referent(h: Any, pointer: Any, point_classes: Container[str]) -> tuple[Any, str] | None:
    """The segment or point process, and the variable, of a reference such as soma(0.5)._ref_v."""
    handle = _HANDLE.search(str(pointer))
    if not handle:
        return None
    holder, variable = _holder_and_variable(handle)
    if holder in point_classes:
        owners = list(h.List(holder))
    else:
        owners = [segment for section in h.allsec() for segment in (section if holder else section.allseg())]
        variable = variable if _is_plain(holder) else suffixed(variable, holder)
    return next(((owner, variable) for owner in owners if _handle_of(owner, variable) == handle[0]), None)


def reads_another_cell(point: Any, mechanism: Mechanism, cell: Cell, voltages: dict[str, Cell]) -> bool:
    """Whether a point process aims at another cell's voltage, as half of a gap junction does."""
    return any(voltages.get(_handle_of(point, name) or "", cell) is not cell for name in mechanism.pointers)


def cells_by_voltage(cells: list[Cell]) -> dict[str, Cell]:
    nodes = ((node, cell) for cell in cells for branch in cell.branches for node in branch.section.allseg())
    return {handle: cell for node, cell in nodes if (handle := _handle_of(node, "v"))}


def _holder_and_variable(handle: re.Match[str]) -> tuple[str, str]:
    element = _ELEMENT.search(handle[0])
    return handle[1] or "", (handle[2] or "v") + (f"[{element[1]}]" if element else "")


def _is_plain(holder: str) -> bool:
    return holder in ("", "capacitance", "morphology") or holder.endswith("_ion")


def _handle_of(owner: Any, name: str) -> str | None:
    try:
        handle = _HANDLE.search(str(reference(owner, name)))
    except (AttributeError, RuntimeError, ValueError):
        return None
    return handle[0] if handle else None


class Pointers:
    """`places` gives the label and site of each of the cell's point processes, by its name in hoc."""

    def __init__(self, cell: Cell, places: dict[str, tuple[str, int]], problems: Problems) -> None:
        self._cell, self._places, self._problems = cell, places, problems
        self._searched: set[tuple[str, str]] = set()
        self._targets: dict[str, dict[str, Any]] = {}

    def of_point(self, mechanism: Mechanism, point: Any) -> dict[str, Any]:
        found = {name: self._target(point, name, point) for name in mechanism.pointers}
        return {name: target for name, target in found.items() if target}

    def of_density(self, mechanism: Mechanism, branch: Branch) -> dict[str, Any]:
        found = {}
        for name in mechanism.pointers:
            targets = [self._target(s, suffixed(name, mechanism.name), s) for s in branch.segments]
            sites = [branch.site(segment.x) for segment in branch.segments]
            variable = targets[0].get("variable")
            if targets == [{"at": site, "variable": variable} for site in sites]:
                found[name] = {"variable": variable}
            elif targets.count(targets[0]) < len(targets):
                cause = f"the POINTER {name} of {mechanism.name}, which aims elsewhere from each segment"
                self._problems.add(cause, branch.section)
            elif targets[0]:
                found[name] = targets[0]
        return found

    def _target(self, owner: Any, name: str, place: Any) -> dict[str, Any]:
        """Empty if the pointer is not set, which Axil refuses if the mechanism uses it."""
        try:
            text = str(reference(owner, name))
        except (AttributeError, RuntimeError, ValueError):
            return {}
        if "nullptr" in text or text == "None":
            return {}
        if handle := _HANDLE.search(text):
            self._search(*_holder_and_variable(handle))
            if handle[0] in self._targets:
                return self._targets[handle[0]]
        self._problems.add(f"the POINTER {name}, which aims outside its own cell", place)
        return {}

    def _search(self, holder: str, variable: str) -> None:
        """Notes every instance of one variable in the cell."""
        if (holder, variable) in self._searched:
            return
        self._searched.add((holder, variable))
        for point in self._cell.points:
            if class_of(point) == holder:
                label, site = self._places[point.hname()]
                self._note(point, variable, {"of": label, "site": site, "variable": variable})
        is_plain = _is_plain(holder)
        name, ours = (variable, variable) if is_plain else (suffixed(variable, holder), f"{holder}.{variable}")
        for branch in self._cell.branches:
            for segment in branch.segments if holder else branch.section.allseg():
                self._note(segment, name, {"at": branch.site(segment.x), "variable": ours})

    def _note(self, owner: Any, name: str, target: dict[str, Any]) -> None:
        if handle := _handle_of(owner, name):
            self._targets.setdefault(handle, target)

"""Gives positions in the plane to the sections that have no 3-D points."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

_WIDEST_FAN = math.radians(130)
_FAN_FOR_EACH_TIP = math.radians(40)
_SIDE_BRANCH = math.radians(60)


@dataclass
class _Section:
    segments: slice
    length_um: float
    parent_x: float = 0.0
    children: list[_Section] = field(default_factory=list)
    tips: int = 1
    heading: float = 0.0
    fan: float = _WIDEST_FAN


def _adopt_from_near_ends(parent: _Section) -> None:
    """What hangs from a child's 0 end joins the parent where that child does, and so shares its fan."""
    for child in parent.children:
        adopted = [section for section in child.children if section.parent_x == 0]
        child.children = [section for section in child.children if section.parent_x != 0]
        for section in adopted:
            section.parent_x = child.parent_x
        parent.children.extend(adopted)


def _parents_first(described: list[dict[str, Any]]) -> list[_Section]:
    by_name, first = {}, 0
    for entry in described:
        by_name[entry["name"]] = _Section(slice(first, first + entry["segments"]), entry["length_um"])
        first += entry["segments"]
    order = []
    for entry in described:
        section = by_name[entry["name"]]
        if entry["parent"] is None:
            order.append(section)
        else:
            parent, _, x = entry["parent"].rpartition("(")
            section.parent_x = float(x.rstrip(")"))
            by_name[parent].children.append(section)
    for section in order:
        _adopt_from_near_ends(section)
        order.extend(section.children)
    for section in reversed(order):
        section.tips = max(1, sum(child.tips for child in section.children))
    return order


def _spread(children: list[_Section], heading: float, widest: float) -> None:
    """Shares a fan of directions among the children, by how many tips each leads to."""
    tips = sum(child.tips for child in children)
    fan = min(widest, _FAN_FOR_EACH_TIP * tips)
    angle = heading - fan / 2
    for child in children:
        child.fan = fan * child.tips / tips
        child.heading = angle + child.fan / 2
        angle += child.fan


def _aim_children(parent: _Section, children: list[_Section], is_root: bool) -> None:
    _spread([child for child in children if child.parent_x == 1], parent.heading, parent.fan)
    _spread([child for child in children if child.parent_x == 0], parent.heading + math.pi, _WIDEST_FAN)
    # Those along the side go left and right in turn, the nearest to the far end leaning most towards it.
    beside = sorted((child for child in children if 0 < child.parent_x < 1), key=lambda child: -child.parent_x)
    turn = math.pi / 2 if is_root else _SIDE_BRANCH
    _spread(beside[0::2], parent.heading + turn, _WIDEST_FAN if is_root else _SIDE_BRANCH)
    _spread(beside[1::2][::-1], parent.heading - turn, _WIDEST_FAN if is_root else _SIDE_BRANCH)


def _position(section: _Section, x: float, starts: NDArray[np.complex128], ends: NDArray[np.complex128]) -> complex:
    count = section.segments.stop - section.segments.start
    index = min(int(x * count), count - 1)
    start, end = starts[section.segments][index], ends[section.segments][index]
    return complex(start + (x * count - index) * (end - start))


def complete(described: list[dict[str, Any]], starts: NDArray[np.complex128], ends: NDArray[np.complex128]) -> None:
    """Fills in the segments' ends, as x + iy, wherever they are NaN."""

    def lay(section: _Section, origin: complex) -> None:
        count = section.segments.stop - section.segments.start
        points = origin + np.exp(1j * section.heading) * np.linspace(0, section.length_um, count + 1)
        starts[section.segments], ends[section.segments] = points[:-1], points[1:]

    is_traced = ~np.isnan(starts)
    centre = complex(starts[is_traced].mean()) if is_traced.any() else 0j
    order = _parents_first(described)
    if not is_traced[order[0].segments.start]:
        lay(order[0], -order[0].length_um / 2)
    for parent in order:
        children = [child for child in parent.children if not is_traced[child.segments.start]]
        if is_traced[parent.segments.start]:
            # Such as an axon added to a reconstruction: it points away from the rest.
            _spread(children, float(np.angle(_position(parent, 0.5, starts, ends) - centre)), _WIDEST_FAN)
        else:
            _aim_children(parent, children, parent is order[0])
        for child in children:
            lay(child, _position(parent, child.parent_x, starts, ends))

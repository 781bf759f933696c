"""Finds the cells whose 3-D points are another's, moved."""

import bisect

import numpy as np

from .._values import Floats
from .trees import Cell

# NEURON's points have single precision, and each move rounds them again.
_ROUNDING = 4 * float(np.finfo(np.float32).eps)


def points_of(cell: Cell) -> Floats:
    """A row of x, y and z for each point of the sections that have a shape."""
    sections = [branch.section for branch in cell.branches if branch.section.n3d() > 1]
    return np.array([(s.x3d(i), s.y3d(i), s.z3d(i)) for s in sections for i in range(s.n3d())]).reshape(-1, 3)


class Shapes:
    """The populations of cells that are alike but for their points."""

    def __init__(self) -> None:
        # Sorted by a number that moving keeps, so that a cell meets few of a network's many rotated ones.
        self._known: list[tuple[float, str, Floats]] = []
        self._reach_um = 0.0

    def add(self, population: str, points: Floats) -> None:
        bisect.insort(self._known, (_lean_um(points), population, points), key=_key)
        self._reach_um = max(self._reach_um, np.abs(points).max(initial=0))

    def find(self, points: Floats) -> tuple[str, Floats] | None:
        """The population whose first cell has this shape, and the way from that cell."""
        lean_um, slack_um = _lean_um(points), 4 * _ROUNDING * (self._reach_um + np.abs(points).max(initial=0))
        first = bisect.bisect_left(self._known, lean_um - slack_um, key=_key)
        end = bisect.bisect_right(self._known, lean_um + slack_um, key=_key)
        for _, population, known in self._known[first:end]:
            if not len(points):
                return population, np.zeros(3)
            shifts_um = points - known
            # By axis, as define_shape moves cells very far along z alone.
            reach_um = np.abs(points).max(axis=0) + np.abs(known).max(axis=0) + np.ptp(known, axis=0).max()
            if (np.abs(shifts_um - shifts_um[0]) <= _ROUNDING * reach_um).all():
                return population, shifts_um[0]
        return None


def _key(known: tuple[float, str, Floats]) -> float:
    return known[0]


def _lean_um(points: Floats) -> float:
    """Unequal weights tell a turn from one axis to another."""
    return float((points - points[0]).mean(axis=0) @ [0.5, 0.3, 0.2]) if len(points) else 0.0

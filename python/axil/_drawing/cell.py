"""Reads one cell's shape and values from a simulation, and draws them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError
from .._values import whole
from . import labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .._simulation import Simulation

_GREY = "0.7"
# An outline of this width keeps a thin dendrite in sight at any scale.
_OUTLINE_POINTS = 0.8
_UNITS = {
    r"v|e\w+": "mV",
    "cm": "µF/cm²",
    "diam|[xyz][01]": "µm",
    "area": "µm²",
    r"i\w+": "mA/cm²",
    r"\w+[io]": "mM",
}


@dataclass(frozen=True)
class Cell:
    title: str
    variable: str
    corners_um: NDArray[np.float64]  # By segment, then corner, then x and y.
    values: NDArray[np.float64]  # NaN where a segment lacks the variable.

    @property
    def aspect(self) -> float:
        """Height over width."""
        width_um, height_um = np.ptp(self.corners_um.reshape(-1, 2), axis=0)
        return float(height_um / width_um)


def _find_sections(description: dict[str, Any], population: str | None, cell: int) -> tuple[str, list[dict[str, Any]]]:
    sections: dict[str, list[dict[str, Any]]] = {
        entry["name"]: [] if entry["point"] else entry["sections"] for entry in description["cell_types"]
    }
    drawable = {
        entry["name"]: entry
        for entry in description["populations"]
        if entry["count"] and any(sections[name] for name in entry.get("cell_types", []))
    }
    if population is None and len(drawable) == 1:
        [population] = drawable
    if population is None or population not in drawable:
        raise InputError(f"population: is {population!r}; expected one that has a morphology: {list(drawable)[:20]}")
    count, types = drawable[population]["count"], drawable[population]["cell_types"]
    if not isinstance(cell, int | np.integer) or not 0 <= cell < count:
        raise InputError(f"cell: is {cell!r}; expected one index into {population!r}, from 0 to {count - 1}")
    if not sections[types[cell % len(types)]]:
        raise InputError(f"cell {cell} of {population!r} has no morphology")
    return population, sections[types[cell % len(types)]]


def _read_where_present(
    simulation: Simulation, variable: str, place: dict[str, Any], sections: list[dict[str, Any]]
) -> NDArray[np.float64]:
    try:
        return simulation.get(variable, on="all", **place)
    except InputError as error:
        parts = []
        for section in sections:
            try:
                parts.append(simulation.get(variable, on=section["name"], **place))
            except InputError:
                parts.append(np.full(section["segments"], np.nan))
        values = np.concatenate(parts)
        if np.isnan(values).all():
            raise error from None
        return values


def _corners(
    starts: NDArray[np.complex128],
    ends: NDArray[np.complex128],
    diameter_um: NDArray[np.float64],
    is_end_on: NDArray[np.bool_],
) -> NDArray[np.float64]:
    along = np.exp(1j * np.angle(ends - starts))
    # A cylinder that points at the viewer still shows its thickness.
    half_length = np.maximum(np.abs(ends - starts), diameter_um * is_end_on) / 2 * along
    half_width = 0.5j * diameter_um * along
    offsets = [half_length * a + half_width * b for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    corners = (starts + ends)[:, None] / 2 + np.stack(offsets, axis=1)
    return np.stack([corners.real, corners.imag], axis=2)


def read(simulation: Simulation, variable: str, population: str | None, cell: int, copy: int) -> Cell:
    population, sections = _find_sections(simulation._model.inspect(), population, cell)
    place: dict[str, Any] = {"population": population, "cell": int(cell)}
    if simulation._model.copies or copy != 0:
        place["copy"] = whole(copy, "copy")
    x0, y0, z0, x1, y1, z1, diameter_um = (
        simulation.get(name, on="all", **place) for name in ("x0", "y0", "z0", "x1", "y1", "z1", "diam")
    )
    starts, ends = x0 + 1j * y0, x1 + 1j * y1
    is_end_on = np.abs(z1 - z0) > np.abs(ends - starts)
    values = _read_where_present(simulation, variable, place, sections)
    title = f"{labels.shortened(population)}[{cell}] at {simulation.time:g} ms"
    # The thickest come last, and so lie on top.
    order = np.argsort(diameter_um, kind="stable")
    return Cell(title, variable, _corners(starts, ends, diameter_um, is_end_on)[order], values[order])


def draw(ax: Axes, cell: Cell) -> None:
    from matplotlib import colormaps
    from matplotlib.collections import PolyCollection

    segments = PolyCollection(
        list(cell.corners_um),
        array=np.ma.masked_invalid(cell.values),
        cmap=colormaps["viridis"].with_extremes(bad=_GREY),
        edgecolors="face",
        linewidths=_OUTLINE_POINTS,
        joinstyle="round",
    )
    ax.add_collection(segments)
    ax.autoscale_view()
    ax.set_aspect("equal", adjustable="datalim")
    ax.set(xlabel="x (µm)", ylabel="y (µm)")
    ax.set_title(cell.title, fontsize="medium", **labels.PLAIN)
    ax.spines[["top", "right"]].set_visible(False)
    unit = next((unit for pattern, unit in _UNITS.items() if re.fullmatch(pattern, cell.variable)), "")
    bar = ax.figure.colorbar(segments, ax=ax)
    bar.ax.ticklabel_format(useOffset=False, scilimits=(-4, 5))
    bar.set_label(labels.with_unit(cell.variable, unit), **labels.PLAIN)

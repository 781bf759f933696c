"""Pictures of results and cells, drawn with matplotlib. Each function returns its figure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ._drawing import cell as _cell
from ._drawing import raster as _raster
from ._drawing import traces as _traces
from ._errors import InputError
from ._extras import require
from ._result import Result
from ._simulation import Simulation

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

__all__ = ["morphology", "raster", "summary", "traces"]

_WIDTH_INCHES = 8.0
_PANEL_INCHES = 1.9
_TALLEST_INCHES = 60.0


def traces(result: Result, names: str | Sequence[str] | None = None, *, ax: Axes | None = None) -> Figure:
    """Draws the named traces and monitors, or all traces: in a panel for each unit and size of value, or in `ax`."""
    _check_result(result)
    chosen = _traces.choose(result, names)
    panels = [chosen] if ax is not None else _traces.into_panels(chosen) or [[]]
    axes = [ax] if ax is not None else _time_panels(result, [1.0] * len(panels))
    for panel, panel_ax in zip(panels, axes, strict=True):
        _traces.draw(panel_ax, panel)
    return _finish_time_axis(axes[-1])


def raster(result: Result, *, ax: Axes | None = None) -> Figure:
    """Draws a mark for each spike, in a row for each cell and a band for each population."""
    _check_result(result)
    if ax is None:
        [ax] = _time_panels(result, [2.0])
    _raster.draw(ax, result)
    return _finish_time_axis(ax)


def summary(result: Result) -> Figure:
    """Draws the spikes above the traces, on one time axis."""
    _check_result(result)
    panels = _traces.into_panels(_traces.choose(result, None))
    is_network = result.report.get("cells", 0) * result.report.get("copies", 1) > 1
    if not (len(result.spikes) or is_network or not panels):
        return traces(result)
    axes = _time_panels(result, [1.5 if is_network else 0.25] + [1.0] * len(panels))
    _raster.draw(axes[0], result)
    for panel, ax in zip(panels, axes[1:], strict=True):
        _traces.draw(ax, panel)
    return _finish_time_axis(axes[-1])


def morphology(
    simulation: Simulation,
    variable: str = "v",
    *,
    population: str | None = None,
    cell: int = 0,
    ax: Axes | None = None,
    copy: int = 0,
) -> Figure:
    """Draws a cell in the x-y plane, coloured by a variable's present values, and grey where it has none.

    Sections without 3-D points lie where NEURON's define_shape() would put them.
    `population` may be left out if only one has a morphology. `copy` is one of an ensemble.
    """
    if not isinstance(simulation, Simulation):
        kind = type(simulation).__name__
        raise InputError(f"simulation: is a {kind}; expected an axil.Simulation, as from axil.Simulation(model)")
    shown = _cell.read(simulation, variable, population, cell, copy)
    if ax is None:
        height_inches = min(max(6 * shown.aspect + 1, 2.4), 7.0)
        width_inches = min(max(6 / shown.aspect + 2, 4.5), _WIDTH_INCHES)
        ax = _new_figure(width_inches, height_inches).add_subplot()
    _cell.draw(ax, shown)
    return _figure_of(ax)


def _check_result(result: object) -> None:
    if not isinstance(result, Result):
        raise InputError(f"result: is a {type(result).__name__}; expected an axil.Result, as from simulation.run()")


def _new_figure(width_inches: float, height_inches: float) -> Figure:
    pyplot = require("matplotlib.pyplot", "plot")
    figure: Figure = pyplot.figure(figsize=(width_inches, height_inches), layout="constrained")
    return figure


def _time_panels(result: Result, heights: list[float]) -> list[Axes]:
    figure = _new_figure(_WIDTH_INCHES, min(1.0 + _PANEL_INCHES * sum(heights), _TALLEST_INCHES))
    axes = list(figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0])
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
    axes[0].set_xlim(_raster.time_span_ms(result))
    return axes


def _finish_time_axis(ax: Axes) -> Figure:
    ax.set_xlabel("Time (ms)")
    return _figure_of(ax)


def _figure_of(ax: Axes) -> Figure:
    # A subfigure's `figure` is the whole figure, and so is a figure's own.
    parent: Any = ax.figure
    figure: Figure = parent.figure
    return figure

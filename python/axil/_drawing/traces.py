"""Sorts traces into panels, and draws one panel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError
from .._values import by_column
from . import labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .._monitors import Monitor
    from .._result import Result

_MOST_IN_LEGEND = 10
_GREATEST_RATIO_IN_PANEL = 30
_MOST_POINTS_IN_PANEL = 2_000_000
_FEWEST_STRETCHES = 1000


@dataclass(frozen=True)
class Trace:
    name: str
    variable: str
    unit: str
    time_ms: NDArray[np.float64]
    values: NDArray[np.float64]


def _of_monitor(name: str, monitor: Monitor) -> list[Trace]:
    unit = labels.printed_unit(monitor.unit)
    return [
        Trace(label, monitor.variable, unit, monitor.time, line)
        for i, column in enumerate(monitor.columns)
        for label, line in by_column(f"{name} {column}", monitor.values[:, i]).items()
    ]


def choose(result: Result, names: str | Sequence[str] | None) -> list[Trace]:
    recorded = {entry["name"]: entry for entry in result.report.get("traces", [])}
    chosen = []
    for name in result.traces if names is None else [names] if isinstance(names, str) else names:
        if name not in result.traces:
            if name not in result.monitors:
                known = [*result.traces, *result.monitors][:20]
                raise InputError(f"names: there is no trace {name!r}, nor such a monitor; expected some of {known}")
            chosen += _of_monitor(name, result.monitors[name])
            continue
        entry = recorded.get(name, {})
        unit = labels.printed_unit(entry.get("unit"))
        lines = by_column(name, result.traces[name])
        chosen += [Trace(label, entry.get("variable", name), unit, result.time, line) for label, line in lines.items()]
    return chosen


def _peak(traces: list[Trace]) -> float:
    return max(float(np.max(np.abs(trace.values), initial=0, where=np.isfinite(trace.values))) for trace in traces)


def into_panels(traces: list[Trace]) -> list[list[Trace]]:
    """A variable keeps to one panel. Several share one if they have the same unit and a similar size."""
    by_variable: dict[tuple[str, str], list[Trace]] = {}
    for trace in traces:
        by_variable.setdefault((trace.variable, trace.unit), []).append(trace)
    panels: list[tuple[str, float, list[Trace]]] = []
    for (_, unit), group in by_variable.items():
        peak = _peak(group)
        for panel_unit, panel_peak, panel in panels:
            if unit == panel_unit and max(peak, panel_peak) <= _GREATEST_RATIO_IN_PANEL * min(peak, panel_peak):
                panel.extend(group)
                break
        else:
            panels.append((unit, peak, group))
    return [panel for _, _, panel in panels]


def _extremes(values: NDArray[np.float64], stretch: int) -> NDArray[np.intp]:
    """The indices of each stretch's least and greatest value, so that thinning loses no spike."""
    whole = len(values) - len(values) % stretch
    rows = values[:whole].reshape(-1, stretch)
    starts = np.arange(0, whole, stretch)
    ends = np.arange(min(whole, len(values) - 1), len(values))
    return np.sort(np.concatenate([[0], starts + rows.argmin(axis=1), starts + rows.argmax(axis=1), ends]))


def _axis_label(panel: list[Trace]) -> str:
    variables = list(dict.fromkeys(trace.variable for trace in panel))
    units = list(dict.fromkeys(trace.unit for trace in panel if trace.unit))
    name = labels.shortened(", ".join(variables)) if len(variables) <= 3 else ""
    return labels.with_unit(name, ", ".join(units))


def draw(ax: Axes, panel: list[Trace]) -> None:
    if not panel:
        labels.say_empty(ax, "No traces")
        ax.set_yticks([])
        return
    is_crowded = len(panel) > _MOST_IN_LEGEND
    n_stretches = max(_MOST_POINTS_IN_PANEL // (2 * len(panel)), _FEWEST_STRETCHES)
    lines = []
    for trace in panel:
        stretch = len(trace.time_ms) // n_stretches
        kept = _extremes(trace.values, stretch) if stretch > 2 else slice(None)
        lines += ax.plot(
            trace.time_ms[kept],
            trace.values[kept],
            linewidth=0.5 if is_crowded else 1.1,
            marker="o" if len(trace.time_ms) == 1 else "",
            label=trace.name,
        )
    ax.set_ylabel(_axis_label(panel), **labels.PLAIN)
    if ax.get_yscale() == "linear":
        ax.ticklabel_format(axis="y", useOffset=False, scilimits=(-4, 5))
    if is_crowded:
        ax.set_title(f"{len(panel):,} traces", loc="right", fontsize="small")
    else:
        labels.legend(ax, lines, [trace.name for trace in panel])

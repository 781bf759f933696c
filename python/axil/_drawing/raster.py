"""Draws spikes, with a band of rows for each population."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from .._spikes import indexed
from . import labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .._result import Result

# More marks than this would merge into a block, so their density is drawn instead.
_MOST_MARKS = 100_000
_MOST_VECTOR_MARKS = 10_000
_DENSITY_ROWS, _DENSITY_COLUMNS = 200, 600
_MOST_BANDS_LABELLED = 12


def time_span_ms(result: Result) -> tuple[float, float]:
    """From the first sample, or the start of the results if there is none, to the end of the run."""
    start = float(result.time[0]) if len(result.time) else result.report.get("first_ms", 0.0)
    end = max(
        result.report.get("steps", 0) * result.report.get("dt_ms", 0.0),
        float(np.max(result.time, initial=0)),
        float(np.max(result.spikes["time"], initial=0)),
    )
    start = float(np.min(result.spikes["time"], initial=start))
    return (start, end) if end > start else (start - 1, start + 1)


def _natural_order(name: str) -> list[tuple[str, int, str]]:
    return [(text, len(digits), digits) for text, digits in re.findall(r"(\D*)(\d*)", name)]


def _bands(result: Result) -> tuple[list[str], NDArray[np.int64], NDArray[np.intp]]:
    """The populations' names and sizes, and each spike's index into them."""
    fired, index = indexed(result.spikes["population"])
    sizes = {entry["name"]: entry["count"] for entry in result.report.get("populations", []) if entry["count"]}
    sizes = dict.fromkeys(fired, 1) | sizes
    names = sorted(sizes, key=_natural_order)
    bands = {name: band for band, name in enumerate(names)}
    band = np.array([bands[name] for name in fired], np.intp)[index]
    counts = np.array([sizes[name] for name in names], dtype=np.int64)
    np.maximum.at(counts, band, result.spikes["cell"] + 1)
    return names, counts, band


def _draw_marks(ax: Axes, time_ms: NDArray[np.float64], y: NDArray[np.float64], rows: float) -> None:
    row_points = 72 * ax.bbox.height / ax.figure.dpi / rows
    is_dense = len(y) > _MOST_VECTOR_MARKS
    # Black, since a colour would seem to belong to the trace that has it.
    ax.plot(
        time_ms,
        y,
        "|",
        color="black",
        markersize=float(np.clip(0.8 * row_points, 0.8 if is_dense else 2, 12)),
        markeredgewidth=0.5 if is_dense else 1,
        rasterized=is_dense,
    )


def _draw_rates(
    ax: Axes, result: Result, y: NDArray[np.float64], counts: NDArray[np.int64], edges: NDArray[np.float64]
) -> None:
    """Shades a grid of cells and times by the mean firing rate in each box."""
    start_ms, end_ms = time_span_ms(result)
    # Boxes hold whole cells and whole steps, or the picture would have stripes that the spikes lack.
    dt_ms = result.report.get("dt_ms", 0.025)
    box_ms = dt_ms * np.ceil((end_ms - start_ms) / dt_ms / _DENSITY_COLUMNS)
    column = ((result.spikes["time"] - start_ms + dt_ms / 2) / box_ms).astype(np.intp)
    columns = int((end_ms - start_ms + dt_ms / 2) / box_ms) + 1
    cell_edges = np.interp(np.arange(counts.sum() + 1), np.concatenate([[0], np.cumsum(counts)]), edges)
    firsts = np.unique(np.searchsorted(cell_edges, np.linspace(edges[0], edges[-1], _DENSITY_ROWS + 1)))
    firsts = np.unique(np.append(np.minimum(firsts, counts.sum()), counts.sum()))
    row = np.searchsorted(cell_edges[firsts], y) - 1
    spikes = np.bincount(row * columns + column, minlength=(len(firsts) - 1) * columns).reshape(-1, columns)
    rate_Hz = spikes / np.diff(firsts)[:, None] / (box_ms / 1000)
    mesh = ax.pcolormesh(
        start_ms + box_ms * np.arange(columns + 1),
        cell_edges[firsts],
        rate_Hz,
        cmap="Greys",
        vmin=0,
        vmax=np.quantile(rate_Hz[rate_Hz > 0], 0.99),
        rasterized=True,
    )
    ax.figure.colorbar(mesh, cax=ax.inset_axes((1.02, 0, 0.02, 1)), label="Firing rate (Hz)", extend="max")


def _label_bands(ax: Axes, names: list[str], counts: NDArray[np.int64], edges: NDArray[np.float64]) -> None:
    from matplotlib.ticker import MaxNLocator

    if len(names) == 1 and counts[0] > 1:
        ax.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
        ax.set_ylabel(f"Cell index ({labels.shortened(names[0])})", **labels.PLAIN)
        return
    middles = (edges[:-1] + edges[1:]) / 2
    shown = list(range(len(names)))
    if len(names) > _MOST_BANDS_LABELLED:
        evenly = np.linspace(middles[0], middles[-1], _MOST_BANDS_LABELLED)
        shown = np.unique(np.searchsorted(edges, evenly) - 1).tolist()
    else:
        for edge in edges[1:-1]:
            ax.axhline(edge, color="0.75", linewidth=0.6)
    texts = [labels.shortened(names[i]) + (f" ({counts[i]:,})" if counts[i] > 1 else "") for i in shown]
    ax.set_yticks(middles[shown], texts, **labels.PLAIN)
    ax.tick_params(axis="y", length=0)


def draw(ax: Axes, result: Result) -> None:
    """In an ensemble, a population's band has its cells copy after copy."""
    names, counts, band = _bands(result)
    row, copies = result.spikes["cell"], result.report.get("copies", 0)
    is_by_copy = copies > 1 and counts.tolist() == [1]
    if copies:
        row, counts = row + result.spikes["copy"] * counts[band], counts * copies
    if not len(band):
        labels.say_empty(ax, "No spikes")
    if not names:
        ax.set_yticks([])
        return
    # A small population beside a large one still gets room for its spikes and its name.
    heights = np.maximum(counts, counts.sum() / max(_MOST_BANDS_LABELLED, len(names)) * 0.8)
    edges = np.concatenate([[0], np.cumsum(heights)]) - 0.5
    ax.set_ylim(edges[-1], edges[0])
    _label_bands(ax, names, counts, edges)
    if copies > 1 and len(names) == 1:
        ax.set_ylabel("Copy" if is_by_copy else "Cell, copy after copy")
    y = edges[band] + (row + 0.5) * (heights / counts)[band]
    if len(band) <= _MOST_MARKS:
        _draw_marks(ax, result.spikes["time"], y, float(heights.sum()))
    else:
        _draw_rates(ax, result, y, counts, edges)

"""NetCons: their sources, and their rows in the tables of projections."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .problems import Problems
from .trees import Cell

_COLUMNS = ("source", "cell", "site", "weight", "delay")


@dataclass(eq=False)
class Source:
    """A detector or emitter of a cell, or a given train, which has no label."""

    cell: Cell
    label: str = ""
    origin: Any = None  # The segment or the point process in NEURON.
    threshold: float | None = None


@dataclass(slots=True)
class Link:
    """A NetCon. Its origin is a point process or a segment, or None if it has no source."""

    netcon: Any
    origin: Any
    is_voltage: bool
    target: str  # The name in hoc, or empty.
    is_active: bool


def read_links(h: Any, problems: Problems) -> list[Link]:
    links = []
    for netcon in h.List("NetCon"):
        point, target = netcon.pre(), netcon.syn()
        segment = netcon.preseg() if point is None else None
        if point is None and segment is None and netcon.preloc() != -1:
            h.pop_section()
            problems.add("a NetCon that watches something other than a voltage", netcon, "sources")
        origin = segment if point is None else point
        name = "" if target is None else target.hname()
        links.append(Link(netcon, origin, segment is not None, name, bool(netcon.active())))
    return links


def with_further_weights(links: list[Link]) -> list[Any]:
    netcons = [link.netcon for link in links if link.target]
    return [netcon for netcon in netcons if any(netcon.weight[i] for i in range(1, int(netcon.wcnt())))]


class Projections:
    """One projection for each pair of a population's detector and a population's synapses."""

    def __init__(self) -> None:
        self._rows: dict[tuple[str, str, str, str], tuple[int, list[tuple[float, ...]]]] = {}

    def add(self, source: Source, cell: Cell, label: str, site: int, netcon: Any) -> tuple[int, int]:
        """Returns the projection's index, and the connection's within it."""
        key = source.cell.population, source.label, cell.population, label
        index, rows = self._rows.setdefault(key, (len(self._rows), []))
        rows.append((source.cell.index, cell.index, site, netcon.weight[0], netcon.delay))
        return index, len(rows) - 1

    def entries_and_tables(self) -> tuple[list[dict[str, Any]], dict[str, dict[str, Any]]]:
        entries, tables = [], {}
        for (origin, detector, population, label), (index, rows) in self._rows.items():
            table = f"edges-{index}.csv"
            entry: dict[str, Any] = {"from": origin, "to": population, "target": label, "rule": {"file": table}}
            columns = dict(zip(_COLUMNS, zip(*rows, strict=True), strict=True))
            # Cells that all differ make many small projections, for which each column is a cost.
            for name in ("weight", "delay"):
                if len(set(columns[name])) == 1:
                    entry[name] = columns.pop(name)[0]
            entries.append(entry | ({"detector": detector} if detector else {}))
            tables[table] = {name: np.array(values, dtype=float) for name, values in columns.items()}
        return entries, tables

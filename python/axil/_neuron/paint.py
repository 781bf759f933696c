"""A cell's `paint`: cable properties, density mechanisms and ions, segment by segment."""

from collections import defaultdict
from typing import Any

from .hoc import class_of, read, suffixed
from .mechanisms import Catalogue, Mechanism
from .pointers import Pointers
from .problems import Problems
from .trees import Branch, Cell, segment_index

# Bits of NEURON's ion_style.
_RESETS_CONCENTRATIONS, _NERNST_AT_START, _NERNST_EACH_STEP = 0o4, 0o40, 0o100
_NERNST = _NERNST_AT_START | _NERNST_EACH_STEP


class Painter:
    """Gathers one cell's values, and makes one entry of all sections that have the same variable."""

    def __init__(self, h: Any, catalogue: Catalogue, pointers: Pointers, problems: Problems) -> None:
        self._h, self._catalogue, self._pointers, self._problems = h, catalogue, pointers, problems
        self._inserted: dict[str, list[Branch]] = defaultdict(list)
        self._ions: dict[str, dict[str, list[float]]] = defaultdict(dict)
        self._fixed: dict[str, dict[str, list[float]]] = defaultdict(dict)

    def paint(self, cell: Cell) -> list[dict[str, Any]]:
        def region(names: list[str]) -> str | list[str]:
            return "all" if len(names) == len(cell.branches) else names

        point_uses = self._ion_uses_of_points(cell)
        resistivities = defaultdict(list)
        for branch in cell.branches:
            resistivities[branch.section.Ra].append(branch.name)
            self._read_branch(branch, point_uses.get(branch.section, []))
        entries: list[dict[str, Any]] = [{"on": region(names), "Ra": Ra} for Ra, names in resistivities.items()]
        entries.append({"on": "all", "cm": _each([s.cm for branch in cell.branches for s in branch.segments])})
        for name, branches in self._inserted.items():
            mechanism = self._catalogue.use(name)
            values = _parameters(mechanism, [segment for branch in branches for segment in branch.segments])
            entries.append({"on": region([branch.name for branch in branches]), "insert": {name: values}})
            for branch in branches if mechanism.pointers else []:
                entries.append({"on": branch.name, "insert": {name: self._pointers.of_density(mechanism, branch)}})
        for name, by_section in self._ions.items():
            entries.append({"on": region(list(by_section)), "ions": {name: _joined(by_section)}})
        for ion, by_section in self._fixed.items():
            name = self._catalogue.use_fixed_reversal(ion)
            entries.append({"on": region(list(by_section)), "insert": {name: {"e": _joined(by_section)}}})
        return entries

    def _ion_uses_of_points(self, cell: Cell) -> dict[Any, list[tuple[float, dict[str, Any]]]]:
        found = defaultdict(list)
        for point in cell.points:
            for use in self._catalogue.use(class_of(point)).ions:
                segment = point.get_segment()
                found[segment.sec].append((segment.x, use))
        return found

    def _read_branch(self, branch: Branch, point_uses: list[tuple[float, dict[str, Any]]]) -> None:
        count = len(branch.segments)
        uses: dict[str, list[tuple[int | None, dict[str, Any]]]] = defaultdict(list)
        is_known = True
        for name in [inserted.name() for inserted in branch.segments[0] if not inserted.is_ion()]:
            if name == "extracellular":
                self._problems.add("the extracellular mechanism", branch.section, "extracellular")
                continue
            self._inserted[name].append(branch)
            mechanism = self._catalogue.use(name)
            is_known &= not mechanism.failure
            for use in mechanism.ions:
                uses[use["name"]].append((None, use))
        for x, use in point_uses:
            uses[use["name"]].append((segment_index(count, branch.is_reversed, x), use))
        for ion, users in uses.items() if is_known else []:
            if all(index is None for index, _ in users):
                styles = [_usual_style(ion, [use for _, use in users])] * count
            else:
                styles = [_usual_style(ion, [use for at, use in users if at in (None, i)]) for i in range(count)]
            self._read_ion(branch, ion, styles, [use for _, use in users])

    def _read_ion(self, branch: Branch, ion: str, styles: list[int], uses: list[dict[str, Any]]) -> None:
        def values(name: str) -> list[float]:
            return _ion_values(branch, name)

        style = int(self._h.ion_style(f"{ion}_ion", sec=branch.section))  # Of the first segment; -1 if it has none.
        follows_nernst = all(usual & _NERNST for usual in styles)
        if style >= 0 and (style & (_NERNST | _RESETS_CONCENTRATIONS)) != styles[0]:
            self._follow_style(branch, ion, style, styles[0])
            styles = [style] * len(styles)
        if not follows_nernst:
            self._ions[f"e{ion}"][branch.name] = values(f"e{ion}")
        touched = {name for use in uses for name in use["reads"] + use["writes"]}
        for name in (f"{ion}i", f"{ion}o") if touched & {f"{ion}i", f"{ion}o"} else ():
            initial = getattr(self._h, f"{name}0_{ion}_ion")
            pairs = zip(styles, values(name), strict=True)
            self._ions[name][branch.name] = [initial if s & _RESETS_CONCENTRATIONS else now for s, now in pairs]
        if any(f"i{ion}" in use["reads"] for use in uses) and any(currents := values(f"i{ion}")):
            self._ions[f"i{ion}"][branch.name] = currents

    def _follow_style(self, branch: Branch, ion: str, style: int, usual: int) -> None:
        wanted, given = style & _NERNST, usual & _NERNST
        if given and not wanted:
            self._fixed[ion][branch.name] = _ion_values(branch, f"e{ion}")
        elif wanted != given and (wanted, given) != (_NERNST, _NERNST_AT_START):  # Constant concentrations.
            cause = f"an ion_style that changes when e{ion} follows Nernst's equation"
            self._problems.add(cause, branch.section, "ion_style")


def _usual_style(ion: str, uses: list[dict[str, Any]]) -> int:
    """What the USEION statements of a segment ask for, in both simulators."""
    reads = {name for use in uses for name in use["reads"]}
    writes = {name for use in uses for name in use["writes"]}
    concentrations = {f"{ion}i", f"{ion}o"}
    style = 0
    if writes & concentrations:
        style = _RESETS_CONCENTRATIONS | _NERNST
    elif reads & concentrations:
        style = _NERNST_AT_START
    return style & ~_NERNST if f"e{ion}" in writes else style


def _ion_values(branch: Branch, name: str) -> list[float]:
    """An ion that only a point process uses is missing from other segments, where any value will do."""
    found: list[Any] = [getattr(segment, name, None) for segment in branch.segments]
    some = next((value for value in found if value is not None), 0.0)
    return [some if value is None else value for value in found]


def _parameters(mechanism: Mechanism, segments: list[Any]) -> dict[str, Any]:
    values = {}
    for key in mechanism.parameters:
        name = suffixed(key, mechanism.name)
        if "[" in name:
            values[key] = _each([read(segment, name) for segment in segments])
        else:
            values[key] = _each([getattr(segment, name) for segment in segments])
    return values


def _each(values: list[float]) -> float | dict[str, list[float]]:
    return values[0] if values.count(values[0]) == len(values) else {"each": values}


def _joined(by_section: dict[str, list[float]]) -> float | dict[str, list[float]]:
    return _each([value for values in by_section.values() for value in values])

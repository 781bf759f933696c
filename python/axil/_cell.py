"""Cell types: their sections, membrane and point processes."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from ._files import with_absolute_paths
from ._sealed import Sealed
from ._values import Index, Number, counted, given, listed, new_name

Region: TypeAlias = str | Sequence[str]


class Cell(Sealed):
    """A cell type, from `Model.cell` or `Model.cells`. Its methods change the model that it belongs to."""

    _how_to_change = 'use its methods, as in cell.paint("all", Ra=100)'

    def __init__(self, name: str, data: dict[str, Any]) -> None:
        self._name = name
        self._data = data

    @property
    def name(self) -> str:
        return self._name

    def section(
        self,
        name: str,
        *,
        parent: str | None = None,
        length: Number | None = None,
        diameter: ArrayLike | None = None,
        diameters: ArrayLike | None = None,
        points: ArrayLike | None = None,
        segments: Index | None = None,
    ) -> None:
        """Adds a section, such as "soma" or "dend[2]", which hangs from the site `parent`, such as "soma(1)".

        Its shape, in µm, is a `length` with a `diameter` (or [near, far] for a cone), a `length` with `diameters`
        for each segment, or `points`: rows of x, y, z and diameter. `segments` overrides the cell's rule.
        """
        count = len(self._data.get("morphology", {}).get("sections", []))
        section = given(
            f"cells.{self._name}.morphology.sections[{count}]",
            name=name,
            parent=parent,
            length=length,
            diameter=diameter,
            diameters=diameters,
            points=points,
            segments=segments,
        )
        self._data.setdefault("morphology", {}).setdefault("sections", []).append(section)

    def paint(
        self,
        on: Region,
        *,
        insert: Mapping[str, Mapping[str, Any]] | None = None,
        cm: Number | str | Mapping[str, Any] | None = None,
        Ra: Number | None = None,
        ions: Mapping[str, Any] | None = None,
    ) -> None:
        """Sets the membrane of a region: "all", "dend", "dend[3]" or a list of them. Later values replace earlier.

        `insert` holds density mechanisms with their parameters, as {"hh": {}, "pas": {"g": 1e-4}}, and `ions`
        values such as {"ek": -80}. Except for `Ra`, a value may be a formula, as "0.002*exp(-distance/150)", or
        {"each": values} with one for each segment. A mechanism's parameter may follow a waveform, as in `place`.
        """
        place = f"cells.{self._name}.paint[{len(self._data.get('paint', []))}]"
        entry = given(place, on=on, cm=cm, Ra=Ra, insert=insert, ions=ions)
        self._data.setdefault("paint", []).extend(with_absolute_paths({"paint": [entry]})["paint"])

    def place(
        self,
        label: str,
        *,
        at: str | Sequence[str] | Mapping[str, Any] | None = None,
        mechanism: str | None = None,
        set: Mapping[str, Any] | None = None,
        threshold: Number | None = None,
    ) -> None:
        """Places a point process `mechanism` with the parameters `set`, or a spike detector with a `threshold` in mV.

        `at` is a site such as "dend(0.5)", a list of sites, or {"spread": region, "count": n}. A parameter may
        follow a waveform, such as {"play": {"time": times, "value": values}} or {"play": {"file": "wave.csv"}}.
        """
        place = f"cells.{self._name}.place"
        label = new_name(label, self._data.get("place", {}), place)
        entry = given(f"{place}.{label}", at=at, mechanism=mechanism, set=set, threshold=threshold)
        self._data.setdefault("place", {}).update(with_absolute_paths({"place": {label: entry}})["place"])

    def __repr__(self) -> str:
        morphology = self._data.get("morphology", {})
        parts = [str(morphology["file"])] if "file" in morphology else []
        if "sections" in morphology or not parts:
            parts.append(counted(len(morphology.get("sections", [])), "section"))
        inserted = dict.fromkeys(name for entry in self._data.get("paint", []) for name in entry.get("insert", {}))
        if inserted:
            parts.append(f"mechanisms {listed(inserted)}")
        if self._data.get("place"):
            parts.append(f"labels {listed(self._data['place'])}")
        return f"<axil.Cell {self._name!r}: {'; '.join(parts)}>"

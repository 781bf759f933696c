"""Reads the whole of NEURON's model into the words of a model file."""

import functools
import json
import sys
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._errors import InputError
from .._values import Floats, counted
from . import trials
from .hoc import class_of, read, reference, suffixed
from .locations import Locations
from .mechanisms import Catalogue
from .network import Link, Projections, Source, read_links, with_further_weights
from .paint import Painter
from .pointers import Pointers, cells_by_voltage, find_referent, is_reference, reads_another_cell
from .problems import Problems
from .shapes import Shapes, points_of
from .trees import Cell, Names, describe_sections, find_cells

_DEFAULT_TRACES = 20
_JUNCTION_ADVICE = "for gap junctions, import without these and join each pair of cells with model.junction"
_RECORDABLE = "a segment, (segment, variable), (point process, variable) or a _ref_ to such a variable"


class Translation:
    """`data` and `tables` are the model. `sources` and `probes` say where NEURON has its spikes and traces."""

    def __init__(self, h: Any, run: dict[str, Any], catalogue: Catalogue, problems: Problems) -> None:
        self._h, self._catalogue, self._problems = h, catalogue, problems
        self._cells = find_cells(h)
        self._branches = {branch.section: (cell, branch) for cell in self._cells for branch in cell.branches}
        self._links = read_links(h, problems)
        self._populations = Names()
        self._generators: dict[str, Source] = {}
        self._silence = Source(Cell("silent"))
        self._points: dict[str, tuple[Cell, str, int]] = {}
        self.sources: dict[Any, Source] = {}
        self.probes: dict[str, tuple[Any, str]] = {}
        self.trains: dict[Source, Any] = {}
        self.trains_go_on = False
        self.delays: dict[Source, set[float]] = defaultdict(set)
        self.locations = Locations()
        self.warnings: list[str] = []
        self.data: dict[str, Any] = {"format": 1, "run": run, "cells": {}, "populations": {}}
        self.tables: dict[str, dict[str, Any]] = {}

    def translate(self, record: Mapping[str, Any] | None, threshold: float | None) -> None:
        self._catalogue.describe_all(self._mechanisms_present())
        record = record and {name: self._dereferenced(name, entry) for name, entry in record.items()}
        counters = self._find_points(record or {})
        for cell in self._cells:
            self._label_points(cell)
        origins = [self._source_of(link) for link in self._links]
        self._add_detectors(counters, threshold)
        self._make_types()
        self.data["run"]["tables"] = self._catalogue.uses_tables()
        self._check_rest()
        self._problems.raise_if_any()
        self._make_trains()
        self._make_projections(origins)
        self._note_locations()
        self._make_records(record)
        self.data |= {"mechanisms": self._catalogue.files(), "globals": self._catalogue.globals()}

    def _dereferenced(self, name: str, entry: Any) -> Any:
        if not is_reference(entry):
            return entry
        classes = {key for key, loaded in self._catalogue.loaded.items() if loaded.is_point}
        if found := find_referent(self._h, entry, classes):
            return found
        cause = "refers to no variable of a segment or point process"
        raise InputError(f"record[{name!r}]: {cause}; expected {_RECORDABLE}. Times are in result.time")

    def _mechanisms_present(self) -> set[str]:
        names = {inserted.name() for section in self._branches for inserted in section(0.5) if not inserted.is_ion()}
        loaded = self._catalogue.loaded
        return names | {name for name in loaded if loaded[name].is_point and self._h.List(name).count()}

    def _find_points(self, record: Mapping[str, Any]) -> list[Any]:
        """Gives each point process to its cell. Returns the APCounts, which become detectors."""
        needed = {link.target for link in self._links if link.is_active}
        needed |= {str(entry[0]) for entry in record.values() if isinstance(entry, tuple | list) and entry}
        counters = []
        for name, loaded in self._catalogue.loaded.items():
            for point in self._h.List(name) if loaded.is_point and name != "PointProcessMark" else []:
                if loaded.is_artificial:
                    self._add_artificial(point, point.hname() in needed)
                elif not point.has_loc() or (name == "VClamp" and max(point.dur) <= 0):
                    continue  # It takes no part in a run. NEURON's Electrode tool leaves such a clamp behind.
                elif name == "APCount":
                    counters.append(point)
                else:
                    self._add_located(point, point.hname() in needed)
        return counters

    def _add_located(self, point: Any, must_run: bool) -> None:
        cell, mechanism = self._branches[point.get_segment().sec][0], self._catalogue.describe(class_of(point))
        if mechanism.pointers and not must_run and reads_another_cell(point, mechanism, cell, self._voltages):
            cause = f"{mechanism.name}, whose POINTER reads another cell's voltage; {_JUNCTION_ADVICE}"
            self._problems.add(cause, point, "junctions")
        else:
            cell.points.append(point)

    @functools.cached_property
    def _voltages(self) -> dict[str, Cell]:
        return cells_by_voltage(self._cells)

    def _add_artificial(self, point: Any, must_run: bool) -> None:
        name = class_of(point)
        mechanism = self._catalogue.describe(name)
        is_free = not must_run and not mechanism.pointers and self._catalogue.loaded[name].emits_spikes
        if is_free or mechanism.is_train:
            self._generators[point.hname()] = Source(Cell(name), origin=point)
        else:
            self._cells.append(Cell(name, points=[point]))

    def _label_points(self, cell: Cell) -> None:
        """Point processes of one mechanism with equal parameters share a label."""
        shared: dict[tuple[Any, ...], str] = {}
        for point in cell.points:
            name = class_of(point)
            mechanism, emits = self._catalogue.use(name), self._catalogue.loaded[name].emits_spikes
            values = {key: read(point, key) for key in mechanism.parameters}
            likeness = (point.hname(),) if emits or mechanism.pointers else (name, *values.values())
            if likeness not in shared:
                shared[likeness] = cell.labels.new(name)
                cell.place[shared[likeness]] = {"mechanism": name, "set": values}
            label, site = shared[likeness], 0
            if cell.branches:
                sites = cell.place[label].setdefault("at", [])
                site = len(sites)
                sites.append(self._site(point.get_segment())[1])
            self._points[point.hname()] = cell, label, site
            if emits:
                self.sources[point.hname()] = Source(cell, label, point)

    def _site(self, segment: Any) -> tuple[Cell, str]:
        cell, branch = self._branches[segment.sec]
        return cell, branch.site(segment.x)

    def _source_of(self, link: Link) -> Source:
        """A NetCon that is inactive or has no source stays, as a connection from a train without spikes."""
        source = None
        if link.is_voltage:
            key = self._site(link.origin)
            if key not in self.sources:
                self.sources[key] = self._detector(link.origin, link.netcon.threshold, "spike")
            source = self.sources[key]
        elif link.origin is not None:
            name = link.origin.hname()
            source = self.sources.get(name) or self._generators.get(name)
            if source is None:
                self._problems.add("a NetCon from a point process that does not call net_event", link.netcon, "sources")
        return source if source and link.is_active else self._silence

    def _detector(self, segment: Any, threshold: float, stem: str) -> Source:
        cell, site = self._site(segment)
        label = cell.labels.new(stem)
        cell.place[label] = {"at": site, "threshold": threshold}
        return Source(cell, label, segment, threshold)

    def _add_detectors(self, counters: list[Any], threshold: float | None) -> None:
        for counter in counters:
            source = self.sources[counter.hname()] = self._detector(counter.get_segment(), counter.thresh, "APCount")
            source.origin = counter
        watched = {source.cell for source in self.sources.values()}
        for cell in self._cells:
            if threshold is not None and cell.branches and cell not in watched:
                self.sources[cell] = self._detector(cell.soma().section(0.5), threshold, "spike")

    def _make_types(self) -> None:
        """Cells that differ only by a shift in space share a type, which is also their population."""
        shapes: dict[str, Shapes] = defaultdict(Shapes)
        shifts_um: dict[str, list[Floats]] = defaultdict(list)
        displaced = []
        for cell in self._cells:
            entry, likeness = self._describe(cell)
            points = points_of(cell)
            found = shapes[likeness].find(points)
            cell.population, shift_um = found or (self._populations.new(cell.stem), np.zeros(3))
            if not found:
                shapes[likeness].add(cell.population, points)
                self.data["cells"][cell.population] = entry
                displaced += cell.displaced
            cell.index = len(shifts_um[cell.population])
            shifts_um[cell.population].append(shift_um)
        for name, rows in shifts_um.items():
            population = self.data["populations"][name] = {"cell": name, "count": len(rows)}
            if np.any(rows):
                self.tables[f"{name}.positions.csv"] = dict(zip("xyz", np.transpose(rows).copy(), strict=True))
                population["positions"] = {"file": f"{name}.positions.csv"}
        if displaced:
            self.warnings.append(
                f"the rounded 3-D points of {counted(len(displaced), 'section')}, such as {displaced[0].name()}, no"
                " longer give NEURON's length. Axil keeps the length and lays such a section along x from the origin,"
                " so field potentials and stimuli would be wrong; for those, build the cells nearer the origin"
            )

    def _describe(self, cell: Cell) -> tuple[dict[str, Any], str]:
        places = {point.hname(): self._points[point.hname()][1:] for point in cell.points}
        pointers = Pointers(cell, places, self._problems)
        for point in cell.points:
            if (mechanism := self._catalogue.use(class_of(point))).pointers:
                cell.place[places[point.hname()][0]]["set"] |= pointers.of_point(mechanism, point)
        if not cell.branches:
            return {"place": cell.place}, json.dumps(cell.place)
        sections, shape = describe_sections(self._h, cell, self._problems)
        paint = Painter(self._h, self._catalogue, pointers, self._problems).paint(cell)
        entry = {"morphology": {"sections": sections}, "paint": paint, "place": cell.place}
        return entry, json.dumps([cell.stem, shape, paint, cell.place])

    def _check_rest(self) -> None:
        h, problems, v_init = self._h, self._problems, self.data["run"]["v_init"]
        if not self._cells:
            problems.add("there is nothing to simulate: NEURON holds no section, and no artificial cell with inputs")
        trials.check_objects(h, problems)
        species = sys.modules.get("neuron.rxd.species")
        if any(alive() for alive in getattr(species, "_all_species", [])):
            problems.add("the species and reactions of rxd", kind="rxd")
        for link in self._links:
            if link.target and link.target not in self._points and link.is_active:
                problems.add("a NetCon to a VecStim, or to a point process that is in no section", link.netcon)
        points = [point for cell in self._cells for point in cell.points]
        generators = [source.origin for source in self._generators.values()]
        try:
            trials.check_start(h, v_init, points + generators, self._catalogue, problems)
            for place in trials.lasting_values(h, v_init, self._catalogue):
                problems.add("an ASSIGNED value that INITIAL does not reset; Axil starts it at 0", place, "assigned")
            for netcon in trials.lasting_weights(h, v_init, with_further_weights(self._links)):
                problems.add("weights after a NetCon's first that NET_RECEIVE does not reset", netcon, "weights")
        except InputError as error:
            problems.add(str(error))
        random = {name for name, mechanism in self._catalogue.used.items() if mechanism.draws_random_numbers()}
        random |= {"NetStim" for point in points if class_of(point) == "NetStim" and point.noise}
        for name in sorted(random):
            self.warnings.append(f"{name} can draw random numbers, and Axil's will not be NEURON's")

    def _make_trains(self) -> None:
        generators = list(self._generators.values())
        origins = [source.origin for source in generators]
        trains, self.trains_go_on = trials.play_trains(self._h, origins, self.data["run"])
        self.trains = dict(zip(generators, trains, strict=True))
        by_class = defaultdict(list)
        for source, train in zip(generators, trains, strict=True):
            by_class[source.cell.stem].append((source.cell, train))
        for stem, members in by_class.items():
            name = self._populations.new(stem)
            for index, (cell, _) in enumerate(members):
                cell.population, cell.index = name, index
            times = np.concatenate([train for _, train in members])
            cells = np.repeat(np.arange(len(members)), [len(train) for _, train in members])
            if len(times):
                self.tables[f"{name}.csv"] = {"time": times, "cell": cells}
            spikes = f"{name}.csv" if len(times) else [[] for _ in members]
            self.data["populations"][name] = {"spikes": spikes, "count": len(members)}

    def _make_projections(self, origins: list[Source]) -> None:
        projections = Projections()
        for link, source in zip(self._links, origins, strict=True):
            if link.target not in self._points:
                continue
            if not source.cell.population:
                source.cell.population = self._populations.new("silent")
                self.data["populations"][source.cell.population] = {"spikes": [[]]}
            self.delays[source].add(link.netcon.delay)
            row = projections.add(source, *self._points[link.target], link.netcon)
            self.locations.connections[link.netcon.hname()] = row
        self.data["projections"], tables = projections.entries_and_tables()
        self.tables |= tables

    def _note_locations(self) -> None:
        for section, (cell, branch) in self._branches.items():
            self.locations.add_section(section, cell, branch)
        for name, (cell, label, site) in self._points.items():
            self.locations.add_object(name, cell, of=label, site=site)
        for name, source in self._generators.items():
            self.locations.add_object(name, source.cell)
        for name, source in self.sources.items():
            if isinstance(name, str) and name not in self._points:
                self.locations.add_object(name, source.cell, detector=source.label)
        for link in self._links:
            if not link.target and link.origin is not None:
                source = self._source_of(link)
                if source is not self._silence:
                    within = {"detector": source.label} if source.label else {}
                    self.locations.add_object(link.netcon.hname(), source.cell, **within)

    def _make_records(self, record: Mapping[str, Any] | None) -> None:
        if record is None:
            firsts = [cell for cell in self._cells if cell.branches and cell.index == 0][:_DEFAULT_TRACES]
            record = {"v" if len(firsts) == 1 else f"v_{c.population}": c.soma().section(0.5) for c in firsts}
        self.data["record"] = {name: self._probe(name, entry) for name, entry in record.items()}

    def _probe(self, name: str, entry: Any) -> dict[str, Any]:
        owner, variable = entry if isinstance(entry, tuple | list) and len(entry) == 2 else (entry, "v")
        try:
            place = self.locations.find(owner)
        except InputError as error:
            raise InputError(f"record[{name!r}]: {error}; expected {_RECORDABLE}") from None
        if "at" not in place and "of" not in place or not isinstance(variable, str):
            raise InputError(f"record[{name!r}]: is {entry!r}; expected {_RECORDABLE}")
        theirs, ours = self._spellings(owner, variable) if "at" in place else (variable, variable)
        try:
            reference(owner, theirs)
        except (AttributeError, IndexError, ValueError):
            raise InputError(f"record[{name!r}]: {owner} has no variable {variable!r}") from None
        self.probes[name] = owner, theirs
        return place | {"variable": ours}

    @staticmethod
    def _spellings(segment: Any, variable: str) -> tuple[str, str]:
        """NEURON's m_hh and Axil's hh.m, from either."""
        mechanism, dot, name = variable.partition(".")
        if dot:
            return suffixed(name, mechanism), variable
        stem, bracket, rest = variable.partition("[")
        for mechanism in sorted((inserted.name() for inserted in segment), key=len, reverse=True):
            if stem.endswith(f"_{mechanism}"):
                return variable, f"{mechanism}.{stem.removesuffix(f'_{mechanism}')}{bracket}{rest}"
        return variable, variable

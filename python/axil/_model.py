"""Models, in the words of the model file."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _compiled, _entries, _export, _files, _tables
from ._cell import Cell, Region
from ._errors import InputError, ModelWarning
from ._sealed import Sealed
from ._values import (
    Floats,
    Index,
    Number,
    PathLike,
    Paths,
    absolute,
    absolute_paths,
    counted,
    given,
    listed,
    new_name,
    only,
    plain,
    to_json,
)

_OPTIONAL_KEYS = (
    "mechanisms",
    "globals",
    "cells",
    "projections",
    "drives",
    "junctions",
    "stimuli",
    "record",
    "monitors",
)
_RARE_PARTS = {"drives": "drive", "junctions": "junction set", "stimuli": "stimulus", "monitors": "monitor"}


class _RunSettings(dict[str, Any]):
    """A dict that explains itself to those who take `model.run` for a method."""

    def __call__(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError("model.run holds the run settings; to run the model, use axil.Simulation(model).run()")


class Model(Sealed):
    """What to simulate: cell types, populations, projections and recordings.

    Keywords are the keys of the model file, and units are NEURON's. A model is checked as a whole when a
    `Simulation` is made of it, or by `inspect`.
    """

    _how_to_change = 'change its parts in place, as in model.run["celsius"] = 34'

    def __init__(
        self, tstop: Number, *, mechanisms: Paths = (), globals: Mapping[str, Any] | None = None, **run: Any
    ) -> None:
        """Starts a model that lasts `tstop` ms.

        `mechanisms` are .mod files or folders of them, and `globals` their shared values, as {"kdr": {"q10": 2.3}}.
        The other keywords are run settings: dt, subdivide, sample, celsius, v_init, method, timing, precision, tables,
        v_limit, fit_rates, merge_synapses, seed, trial and self_event_room.
        """
        self._data: dict[str, Any] = {
            "format": 1,
            "run": given("run", tstop=tstop, **run),
            "mechanisms": absolute_paths(mechanisms, "mechanisms"),
            "globals": plain(globals or {}, "globals"),
            "cells": {},
            "populations": {},
            "projections": [],
            "drives": [],
            "junctions": [],
            "stimuli": [],
            "record": {},
            "monitors": {},
        }
        # A table is never changed or replaced, so the model's text alone tells whether the model has changed.
        self._tables: dict[str, _tables.Table] = {}
        self._origin: str | None = None
        self._compiled: _compiled.Compiled | None = None

    @classmethod
    def load(cls, path: PathLike, mechanisms: Paths = ()) -> Model:
        """Reads and checks a model file. `mechanisms` are .mod files or folders besides the file's own."""
        origin, more = absolute(path, "path"), absolute_paths(mechanisms, "mechanisms")
        handle = _compiled.read_file(origin, more)
        model = cls(0)
        try:
            model._data = json.loads(Path(origin).read_bytes())
        except (OSError, ValueError):
            raise InputError(f"{path}: cannot read it a second time; expected a file, and not a pipe") from None
        _files.make_paths_absolute(model._data, (), Path(origin).parent)
        model.mechanisms.extend(more)
        model._origin = origin
        data = model._contents()
        model._compiled = _compiled.Compiled(handle, data, to_json(data), origin)
        return model

    @classmethod
    def from_dict(
        cls, data: Mapping[str, Any], tables: Mapping[str, Any] | None = None, folder: PathLike | None = None
    ) -> Model:
        """Copies the contents of a model file, whose paths are relative to `folder` or the working directory.

        `tables` stand in for the CSV or .npy files of the same names: {"edges.csv": {"source": array, "cell": array}}.
        """
        if not isinstance(data, Mapping):
            raise InputError(f"data: is a {type(data).__name__}; expected a dict, as a model file holds")
        model = cls(0)
        model._data = plain(data, "")
        named = {parent[key] for parent, key in _files.path_slots(model._data)}
        for name, table in (tables or {}).items():
            if plain(name, "tables") not in named:
                raise InputError(
                    f"tables: the model names no file {name!r}; it names {listed(sorted(named)) or 'none'}"
                )
            model._tables[os.fspath(name)] = _tables.make_table(table, f"tables[{name!r}]")
        _files.make_paths_absolute(model._data, model._tables, absolute(folder or ".", "folder"))
        return model

    def to_dict(self) -> dict[str, Any]:
        """A copy of the model as a model file holds it, with absolute paths. Arrays stay in `tables`."""
        data: dict[str, Any] = plain(self._contents(), "")
        _files.make_paths_absolute(data, self._tables)
        return data

    def save(self, path: PathLike, *, replace_source: bool = False) -> None:
        """Writes a model file, and its arrays beside it as CSV or, if large, .npy. Other files are only referred to.

        The file that it was loaded from is replaced only with `replace_source`, and those that it reads never are.
        """
        target = Path(absolute(path, "path"))
        if self._origin and not replace_source and _files.one_of([self._origin])(target):
            raise InputError(f"{path}: the model was loaded from this file; expected another, or replace_source=True")
        _files.save_model(self.to_dict(), self._tables, target)

    def inspect(self) -> dict[str, Any]:
        """Checks the model, and lists its cell types, sections, populations and projections as `axil inspect` does."""
        return self._compile().inspect()

    def export(
        self,
        *,
        projection: Index | None = None,
        spikes: str | None = None,
        drive: Index | None = None,
        positions: str | None = None,
        segments: str | None = None,
        junction: Index | None = None,
        until: Number | None = None,
    ) -> NDArray[np.void]:
        """Returns the table that a rule or generator stands for, as a structured array.

        export(projection=0)        source, cell, site, weight, delay
        export(spikes="input")      time, cell: the spikes up to `until`, by default tstop
        export(drive=0)             time, cell, site; likewise
        export(positions="cells")   x, y, z
        export(segments="cells")    cell, x0, y0, z0, x1, y1, z1, diameter: the order of `weights` and `transfer`
        export(junction=0)          source, cell, conductance
        """
        tables = {"projection": projection, "drive": drive, "positions": positions, "junction": junction}
        compiled = self._compile()
        table = _export.export(compiled, given("export", spikes=spikes, segments=segments, until=until, **tables))
        if compiled.copies and positions is None and segments is None and junction is None:
            message = "export: the table is that of the unvaried model, without its ensemble's values and trials"
            warnings.warn(message, ModelWarning, stacklevel=2)
        return table

    @property
    def run(self) -> dict[str, Any]:
        """The run settings, to read or change: `model.run["tstop"] = 200`."""
        if type(self._object("run")) is dict:
            self._data["run"] = _RunSettings(self._data["run"])
        return self._object("run")

    @property
    def globals(self) -> dict[str, Any]:
        """Values that all instances of a mechanism share: `model.globals["kdr"] = {"q10": 2.3}`."""
        return self._object("globals")

    @property
    def mechanisms(self) -> list[Any]:
        """The .mod files and folders, to read or change."""
        return self._list("mechanisms")

    @property
    def cells(self) -> Mapping[str, Cell]:
        """The cell types by name."""
        return MappingProxyType({name: Cell(name, data) for name, data in self._object("cells").items()})

    @property
    def populations(self) -> dict[str, Any]:
        """The populations by name, to read or change: `model.populations["cells"]["count"] = 100`."""
        return self._object("populations")

    @property
    def projections(self) -> list[Any]:
        """The projections in order, to read or change: `model.projections[0]["weight"] = 0.02`."""
        return self._list("projections")

    @property
    def drives(self) -> list[Any]:
        """The drives in order, to read or change: `model.drives[0]["poisson"]["rate"] = 20`."""
        return self._list("drives")

    @property
    def junctions(self) -> list[Any]:
        """The sets of gap junctions in order, to read or change: `model.junctions[0]["conductance"] = 0.001`."""
        return self._list("junctions")

    @property
    def stimuli(self) -> list[Any]:
        """The extracellular stimuli in order, to read or change: `model.stimuli[0]["electrode"] = [0, 80, 0]`."""
        return self._list("stimuli")

    @property
    def monitors(self) -> dict[str, Any]:
        """The monitors by name, to read or change: `model.monitors["lfp"]["sample"] = 1`."""
        return self._object("monitors")

    @property
    def records(self) -> dict[str, Any]:
        """The recordings by name, to read or change: `model.records.clear()`."""
        return self._object("record")

    @property
    def tables(self) -> Mapping[str, Mapping[str, Floats]]:
        """Read-only arrays of connections, spikes, positions and so on, by their file names in `to_dict`."""
        return MappingProxyType({name: MappingProxyType(table) for name, table in self._used_tables().items()})

    def cell(
        self,
        name: str,
        *,
        file: PathLike | None = None,
        drop: Region | None = None,
        segments: Mapping[str, Number] | None = None,
        point: Mapping[str, Any] | None = None,
    ) -> Cell:
        """Adds a cell type, and returns it to be given sections, membrane and point processes.

        `file` is an SWC or ASC reconstruction, and `drop` a region to remove from it. `segments` is the rule that
        cuts sections: {"max_length": 20} by default, {"chunk": 40} or {"d_lambda": 0.1}. In place of a morphology,
        `point` describes a point neuron.
        """
        name = new_name(name, self._object("cells"), "cells")
        place = f"cells.{name}.morphology"
        path = None if file is None else absolute(file, f"{place}.file")
        morphology = given(place, file=path, drop=drop, segments=segments)
        data = self._object("cells")[name] = given(f"cells.{name}", morphology=morphology or None, point=point)
        return Cell(name, _files.with_absolute_paths(data))

    def population(
        self,
        name: str,
        *,
        cell: str | Cell | Sequence[str | Cell] | None = None,
        count: Index | None = None,
        spikes: Any = None,
        poisson: Mapping[str, Any] | None = None,
        regular: Mapping[str, Number] | None = None,
        external: bool | None = None,
        positions: Any = None,
    ) -> None:
        """Adds `count` simulated cells of the type `cell` (or of several types in turn), or sources of spikes.

        `spikes` is a list with an array of times for each source; or columns, as {"time": array, "cell": array};
        or a file's path. With columns, `count` defaults to the highest cell and those below it. `poisson` is such as
        {"rate": 10} in Hz, and `regular` such as {"interval": 5} in ms. An `external` population gets its spikes
        from `Simulation.set_generator`.

        `positions` in µm are {"grid": [nx, ny, nz], "spacing": d}, {"box": [corner, corner]}, a file's path, or an
        array with a row of x, y and z for each cell, whose length is then the default `count`.
        """
        name = new_name(name, self.populations, "populations")
        place = f"populations.{name}"
        if isinstance(cell, list | tuple):
            cell = [item.name if isinstance(item, Cell) else item for item in cell]
        entry = given(place, cell=cell.name if isinstance(cell, Cell) else cell, count=count)
        entry |= given(place, poisson=poisson, regular=regular, external=external or None)
        index = len(self.populations)
        if spikes is not None:
            entry |= _entries.spike_trains(self._tables, f"spikes-{index}", place, spikes, count)
        if positions is not None:
            for key, value in _entries.positions(self._tables, f"positions-{index}", place, positions).items():
                entry.setdefault(key, value)
        self.populations[name] = entry

    def projection(
        self,
        from_: str,
        to: str,
        *,
        target: str,
        rule: str | Mapping[str, Any] | None = None,
        edges: Any = None,
        weight: ArrayLike | Mapping[str, Any] | None = None,
        delay: ArrayLike | Mapping[str, Any] | None = None,
        site: str | Mapping[str, Any] | None = None,
        detector: str | None = None,
    ) -> int:
        """Connects a population to the synapses labelled `target` in another, and returns the projection's index.

        `rule` is "all", "one_to_one", {"shift": k}, {"in_degree": k} or {"probability": p}, which may also depend on
        "distance". In its place, `edges` is a file's path, or columns with a value for each connection: "source"
        and "cell", and optionally "site", "weight" and "delay".

        `weight` and `delay` are numbers, distributions such as {"uniform": [1, 2]}, or arrays beside columns. `site`
        is "random" or {"weights": one for each site}. `detector` chooses among the source's detectors.
        """
        index = len(self.projections)
        place = f"projections[{index}]"
        entry = given(place, **{"from": from_}, to=to, target=target, site=site, detector=detector)
        entry |= _entries.wiring(self._tables, f"edges-{index}", place, rule, edges, weight=weight, delay=delay)
        self.projections.append(entry)
        return index

    def drive(
        self,
        to: str,
        *,
        target: str,
        weight: Number,
        poisson: Mapping[str, Any] | None = None,
        regular: Mapping[str, Number] | None = None,
        spikes: Any = None,
    ) -> int:
        """Gives every synapse labelled `target` in a population a train of its own, and returns the drive's index.

        `poisson` and `regular` are as for `population`. `spikes` is one array of times for all, a list with one for
        each cell, a file's path, or columns: "time", "cell" and optionally "site".
        """
        index = len(self.drives)
        place = f"drives[{index}]"
        entry = given(place, to=to, target=target, weight=weight, poisson=poisson, regular=regular)
        if spikes is not None:
            entry["spikes"] = _entries.given_spikes(self._tables, f"drive-{index}", f"{place}.spikes", spikes)
        self.drives.append(entry)
        return index

    def junction(
        self,
        from_: str,
        to: str,
        *,
        at: str | Sequence[str] | None = None,
        rule: str | Mapping[str, Any] | None = None,
        edges: Any = None,
        conductance: ArrayLike | Mapping[str, Any] | None = None,
    ) -> int:
        """Joins cells by gap junctions of `conductance` µS, and returns the index of this set of them.

        `at` is a site such as "soma(0.5)", or one for each population. `rule` is as for `projection`. In its place,
        `edges` is a file's path or columns: "source", "cell" and optionally "conductance", which may also be an
        array beside them.
        """
        index = len(self.junctions)
        place = f"junctions[{index}]"
        entry = given(place, **{"from": from_}, to=to, at=at)
        entry |= _entries.wiring(self._tables, f"junction-{index}", place, rule, edges, conductance=conductance)
        self.junctions.append(entry)
        return index

    def stimulus(
        self,
        to: str | Sequence[str],
        *,
        play: Any,
        electrode: ArrayLike | None = None,
        conductivity: Number | None = None,
        field: ArrayLike | None = None,
        transfer: Any = None,
    ) -> int:
        """Imposes a potential outside the cells of one population or several, and returns the stimulus's index.

        `play` is a waveform, such as {"pulses": {"amplitude": -20, "width": 0.2}} or {"time": times, "value": values}.
        It is the current in µA of a point source at `electrode`, [x, y, z] in µm, in a medium of `conductivity` S/m.
        Or it multiplies a uniform `field` in V/m, or `transfer`: the mV outside each segment, as an array in the order
        of `export(segments=...)` or a file's path.
        """
        index = len(self.stimuli)
        place = f"stimuli[{index}]"
        entry = given(place, to=to, electrode=electrode, conductivity=conductivity, field=field)
        entry["play"] = _entries.waveform(play, f"{place}.play")
        if transfer is not None:
            entry["transfer"] = _entries.transfer(self._tables, f"transfer-{index}", f"{place}.transfer", transfer)
        self.stimuli.append(entry)
        return index

    def record(
        self,
        name: str,
        *,
        population: str | None = None,
        cell: Index | None = None,
        at: str | None = None,
        of: str | None = None,
        site: Index | None = None,
        variable: str | None = None,
    ) -> None:
        """Records a trace called `name` from one cell, by default the first of the only simulated population.

        `at` is a site, where `variable` may be "v" (the default), "hh.m", "cai" and so on. In its place, `of` is a
        label of point processes, with a `variable` such as "g" and the index of a `site`.
        """
        name = new_name(name, self.records, "record")
        place = f"record.{name}"
        if population is None:
            population = self._only_simulated(place)
        self.records[name] = given(place, population=population, cell=cell, at=at, of=of, site=site, variable=variable)

    def monitor(
        self,
        name: str,
        *,
        population: str | Sequence[str] | None = None,
        cell: ArrayLike | None = None,
        at: str | Sequence[str] | None = None,
        on: Region | None = None,
        of: str | None = None,
        variable: str | None = None,
        electrodes: ArrayLike | None = None,
        sources: str | None = None,
        conductivity: Number | None = None,
        dipole: bool | None = None,
        weights: Any = None,
        sample: Number | None = None,
        start: Number | None = None,
        stop: Number | None = None,
    ) -> None:
        """Records a table of many columns as `result.monitors[name]`, by default from all cells of the only population.

            monitor("calcium", cell=0, on="dend", variable="cai")  each segment; or sites `at`, or those `of` a label
            monitor("lfp", electrodes=[[20, 0, 0], [20, 100, 0]])  mV at points in µm; see `sources`, `conductivity`
            monitor("eeg", dipole=True)                            the current dipole moment
            monitor("own", weights=matrix)                         the matrix times the segments' currents in nA

        The matrix has a column for each segment, in the order of `export(segments=...)`. `weights` may also be a
        file's path, or the columns "channel", "segment" and "weight". `sample` is the interval, from `start` to `stop`.
        """
        name = new_name(name, self.monitors, "monitors")
        place = f"monitors.{name}"
        if population is None:
            population = self._only_simulated(place)
        entry = given(place, population=population, cell=cell, at=at, on=on, of=of, variable=variable)
        entry |= given(place, electrodes=electrodes, sources=sources, conductivity=conductivity, dipole=dipole or None)
        entry |= given(place, sample=sample, start=start, stop=stop)
        if weights is not None:
            entry["weights"] = _entries.weights(self._tables, f"weights-{name}", f"{place}.weights", weights)
        self.monitors[name] = entry

    def ensemble(
        self,
        copies: Index | None = None,
        *,
        vary: Mapping[str, Any] | None = None,
        trials: ArrayLike | None = None,
        share: Sequence[Mapping[str, Any]] | None = None,
    ) -> None:
        """Makes every simulation run `copies` copies of the model, in place of any earlier ensemble.

        `vary` has a value for each copy under each path, and so implies their number: {"ball.step.amp": amplitudes}.
        A path is cell type, label or region, and parameter; or such as "projections[0].weight", "input.spikes" and
        "drives[0].poisson.rate". `trials` choose the copies' random streams, by default a different one for each.
        `share` lists plastic projections that the copies learn together, each such as
        {"projection": 0, "interval": 100, "combine": "mean"}.

        Without arguments, it removes the ensemble.
        """
        if np.isscalar(trials):
            raise InputError(
                f"ensemble.trials: is {trials!r}; expected one for each copy. For so many trials, set copies"
            )
        varied = None if vary is None else _entries.variations(self._tables, vary)
        entry = given("ensemble", copies=copies, vary=varied, trials=trials, share=share)
        lists = [values for values in [*(varied or {}).values(), entry.get("trials")] if isinstance(values, list)]
        if entry:
            self._data["ensemble"] = {"copies": len(lists[0]), **entry} if lists else entry
        else:
            self._data.pop("ensemble", None)

    def __repr__(self) -> str:
        data = self._data
        parts = [f"{data.get('run', {}).get('tstop')} ms", counted(len(data.get("cells", ())), "cell type")]
        parts.append(f"populations {listed(data['populations'])}" if data.get("populations") else "0 populations")
        parts += [
            counted(len(data.get("projections", ())), "projection"),
            *[counted(len(data[key]), noun) for key, noun in _RARE_PARTS.items() if data.get(key)],
            counted(len(data.get("record", ())), "trace"),
        ]
        if isinstance(data.get("ensemble"), dict):
            parts.append(counted(data["ensemble"].get("copies", 0), "copy"))
        return f"<axil.Model: {'; '.join(parts)}>"

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_compiled": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        for table in self._tables.values():
            for column in table.values():
                column.flags.writeable = False

    def _object(self, key: str) -> dict[str, Any]:
        part: dict[str, Any] = self._data.setdefault(key, {})
        return part

    def _list(self, key: str) -> list[Any]:
        part: list[Any] = self._data.setdefault(key, [])
        return part

    def _only_simulated(self, place: str) -> str:
        return only([key for key, it in self.populations.items() if "cell" in it], "simulated cells", place)

    def _contents(self) -> dict[str, Any]:
        return {key: part for key, part in self._data.items() if key not in _OPTIONAL_KEYS or part not in ({}, [])}

    def _used_tables(self) -> dict[str, _tables.Table]:
        named = {parent[key] for parent, key in _files.path_slots(self._data)}
        return {name: table for name, table in self._tables.items() if name in named}

    def _compile(self, threads: int = 0, unvaried: bool = False, n_ranks: int = 0) -> _compiled.Compiled:
        data = self._contents()
        text = to_json(data)
        if unvaried and "ensemble" in data:
            return self._read(data, text, threads, unvaried=unvaried, n_ranks=n_ranks)
        compiled = self._compiled
        if compiled is None or not compiled.is_current(text):
            compiled = self._compiled = self._read(data, text, threads, n_ranks=n_ranks)
        return compiled

    def _read(self, data: dict[str, Any], text: bytes, threads: int, **options: Any) -> _compiled.Compiled:
        return _compiled.Compiled(_compiled.read_text(text, self._used_tables(), threads, **options), data, text)

#!/usr/bin/env python3
"""Runs a model file in NEURON (pip install neuron), whose results define the right answer.

It trusts its input, and does not cover d_lambda, two detectors at one site, or given spike trains
whose delay is one step or less. Where a mechanism writes a concentration, NEURON has one initial
value for all cells: the last one painted. Gap junctions need one thread. A waveform must be one list
of straight points, which covers the run and is not painted over.

For exact timing the answer is that of the variable step, at a tight tolerance and without traces.
"""

import argparse
import hashlib
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

os.environ.setdefault("NEURON_MODULE_OPTIONS", "-nogui")
import neuron
from modelfile import Model, listed, mod_files, write_results, write_table
from neuron import h

h.load_file("stdrun.hoc")
h.load_file("import3d.hoc")
REGIONS = ["soma", "axon", "dend", "apic"]


def load_mechanisms(paths: list[Path]) -> None:
    files = mod_files(paths)
    if not files:
        return
    digest = hashlib.sha256(b"".join(f.read_bytes() for f in files)).hexdigest()[:16]
    cache = Path(tempfile.gettempdir()) / f"nrnmech-{digest}"
    if not list(cache.glob("*/libnrnmech.*")):
        cache.mkdir(exist_ok=True)
        for file in files:
            shutil.copy(file, cache)
        # A virtual environment has its commands beside its Python, and need not be activated.
        command = shutil.which("nrnivmodl", path=Path(sys.executable).parent) or "nrnivmodl"
        included = {"MODL_INCLUDE": ":".join({str(file.resolve().parent) for file in files})}
        subprocess.run([command], cwd=cache, env=os.environ | included, check=True, stdout=subprocess.DEVNULL)
    neuron.load_mechanisms(str(cache))


def emits_spikes(mechanism: str) -> bool:
    types = h.MechanismType(1)
    types.select(mechanism)
    return bool(types.has_net_event(types.selected()))


def suffixed(name: str, mechanism: str) -> str:
    """rate[2] of hh is rate_hh[2]."""
    stem, bracket, rest = name.partition("[")
    return f"{stem}_{mechanism}{bracket}{rest}"


def reference(owner: Any, name: str) -> Any:
    stem, _, index = name.rstrip("]").partition("[")
    found = getattr(owner, f"_ref_{stem}")
    return found[int(index)] if index else found


def assign(owner: Any, name: str, value: float | list[float]) -> None:
    stem, _, index = name.rstrip("]").partition("[")
    if isinstance(value, list):
        for i, element in enumerate(value):
            getattr(owner, stem)[i] = element
    elif index:
        getattr(owner, stem)[int(index)] = value
    else:
        setattr(owner, name, value)


def indexed(name: str) -> str:
    return name if name.endswith("]") else f"{name}[0]"


def straight_points(section: dict[str, Any]) -> list[list[float]]:
    near, far = (listed(section["diameter"]) * 2)[:2]
    return [[0, 0, 0, near], [section["length"], 0, 0, far]]


def share_of(value: Any, index: int) -> Any:
    """A painted value at one of the region's segments."""
    return value["each"][index] if isinstance(value, dict) and "each" in value else value


class Cell:
    def __init__(self, spec: dict[str, Any], folder: Path) -> None:
        self.sections: dict[str, Any] = {}
        shape = spec.get("morphology", {})
        if "file" in shape:
            self._read(folder / shape["file"], shape.get("drop", []))
        for section in shape.get("sections", []):
            self._add(section)
        fixed = {indexed(s["name"]) for s in shape.get("sections", []) if s.keys() & {"segments", "diameters"}}
        for name, section in self.sections.items():
            if name not in fixed:
                section.nseg = segment_count(section.L, shape.get("segments", {"max_length": 20}))
        self._pointers: list[tuple[Any, str, dict[str, Any], Any]] = []
        self._played: list[Any] = []
        for paint in spec.get("paint", []):
            self._paint(paint)
        self.points: dict[str, list[Any]] = {}
        self.detectors: dict[str, Any] = {}
        for label, place in spec.get("place", {}).items():
            self._place(label, place)
        for owner, name, probe, segment in self._pointers:
            setattr(owner, f"_ref_{name}", self.pointer(probe, segment))

    def _read(self, path: Path, drop: list[str]) -> None:
        reader = h.Import3d_SWC_read() if path.suffix.lower() == ".swc" else h.Import3d_Neurolucida3()
        reader.quiet = 1
        reader.input(str(path))
        h.Import3d_GUI(reader, False).instantiate(self)
        custom = [name for name in vars(self) if re.fullmatch(r"(dend|minus)_\d+", name)]
        custom.sort(key=lambda name: int(name.replace("minus_", "-").removeprefix("dend_")))
        for region in REGIONS + custom:
            for i, section in enumerate(getattr(self, region, [])):
                if region in drop or f"{region}[{i}]" in drop:
                    h.delete_section(sec=section)
                else:
                    self.sections[f"{region}[{i}]"] = section

    def _add(self, spec: dict[str, Any]) -> None:
        section = self.sections[indexed(spec["name"])] = h.Section(spec["name"], self)
        if "diameters" in spec:
            section.L, section.nseg = spec["length"], len(spec["diameters"])
            for segment, diameter in zip(section, spec["diameters"], strict=True):
                segment.diam = diameter
        else:
            for point in spec.get("points") or straight_points(spec):
                section.pt3dadd(*point)
            section.nseg = spec.get("segments", 1)
        if "parent" in spec:
            section.connect(self.site(spec["parent"]))

    def _paint(self, paint: dict[str, Any]) -> None:
        n_before = 0
        for section in self.region(paint["on"]):
            section.Ra = paint.get("Ra", section.Ra)
            values = {"cm": paint["cm"]} if "cm" in paint else {}
            for mechanism, parameters in paint.get("insert", {}).items():
                section.insert(mechanism)
                values |= {suffixed(key, mechanism): value for key, value in parameters.items()}
            for key, value in paint.get("ions", {}).items():
                ion = key[1:] if key.startswith("e") and h.name_declared(f"{key[1:]}_ion") else key[:-1]
                section.insert(f"{ion}_ion")
                values[key] = value
                if key != f"e{ion}":
                    setattr(h, f"{key}0_{ion}_ion", self._evaluate(share_of(value, n_before), section(0.5)))
            for index, segment in enumerate(section, n_before):
                self._set(segment, {key: share_of(value, index) for key, value in values.items()}, segment)
            n_before += section.nseg

    def _place(self, label: str, place: dict[str, Any]) -> None:
        sites: list[Any] = self.sites(place["at"]) if "at" in place else [None]
        if "threshold" in place:
            self.detectors[label] = h.NetCon(sites[0]._ref_v, None, sec=sites[0].sec)
            self.detectors[label].threshold = place["threshold"]
            return
        create = getattr(h, place["mechanism"])
        self.points[label] = [create() if site is None else create(site) for site in sites]
        for point, site in zip(self.points[label], sites, strict=True):
            self._set(point, place.get("set", {}), site)
        if len(sites) == 1 and emits_spikes(place["mechanism"]):
            self.detectors[label] = h.NetCon(self.points[label][0], None)

    def _set(self, owner: Any, values: dict[str, Any], segment: Any) -> None:
        for key, value in values.items():
            if isinstance(value, dict) and "play" in value:
                times, played = h.Vector(value["play"]["time"]), h.Vector(value["play"]["value"])
                played.play(reference(owner, key), times, True, sec=segment.sec)
                self._played += [times, played]
            elif isinstance(value, dict):
                self._pointers.append((owner, key, value, segment))
            else:
                assign(owner, key, self._evaluate(value, segment))

    def _evaluate(self, value: Any, segment: Any) -> Any:
        if not isinstance(value, str):
            return value
        root = next(iter(self.sections.values()))
        names = {"distance": h.distance(root(0.5), segment), "diam": segment.diam} | vars(math)
        python = value.replace("&&", " and ").replace("||", " or ").replace("^", "**")
        return float(eval(python, {"__builtins__": {}}, names))

    def region(self, names: str | list[str]) -> list[Any]:
        wanted = set(listed(names))
        return [s for name, s in self.sections.items() if wanted & {"all", name, name.split("[")[0]}]

    def site(self, text: str) -> Any:
        name, x = text.rstrip(")").split("(")
        return self.sections[indexed(name)](float(x))

    def sites(self, at: Any) -> list[Any]:
        if not isinstance(at, dict):
            return [self.site(text) for text in listed(at)]
        sections = self.region(at["spread"])
        gap = sum(s.L for s in sections) / at["count"]
        found: list[Any] = []
        start = 0.0
        for section in sections:
            while (along := (len(found) + 0.5) * gap - start) < section.L:
                found.append(section(along / section.L))
            start += section.L
        return found

    def pointer(self, probe: dict[str, Any], own_segment: Any = None) -> Any:
        if "of" in probe:
            return reference(self.points[probe["of"]][probe.get("site", 0)], probe["variable"])
        mechanism, _, name = probe.get("variable", "v").rpartition(".")
        segment = self.site(probe["at"]) if "at" in probe else own_segment
        return reference(segment, suffixed(name, mechanism) if mechanism else name)

    def compartments(self) -> int:
        return sum(s.nseg for s in self.sections.values())


def segment_count(length: float, rule: dict[str, float]) -> int:
    if "chunk" in rule:
        return 1 + 2 * int(length / rule["chunk"])
    return math.ceil(length / rule["max_length"]) | 1


def set_globals(model: Model, cells: list[Cell]) -> list[Any]:
    """Returns the vectors of function tables, which NEURON does not copy."""
    points = {p[0].hname().partition("[")[0]: p[0] for cell in cells for p in cell.points.values()}
    vectors = []
    for mechanism, values in model.globals.items():
        for name, value in values.items():
            set_table = getattr(points.get(mechanism), f"table_{name}", getattr(h, f"table_{name}_{mechanism}", None))
            if set_table is None:
                assign(h, suffixed(name, mechanism), value)
            elif isinstance(value, dict):
                vectors += [h.Vector(value["y"]), h.Vector(value["x"])]
                set_table(*vectors[-2:])
            else:
                set_table(value)
    return vectors


def key_streams(population: str, cells: list[Cell]) -> None:
    """Gives NetStims the ids of Axil's streams, as they are for those that are placed without a site."""
    name_hash, population_hash = 2166136261, 0xCBF29CE484222325
    for byte in b"NetStimranvar":
        name_hash = (name_hash ^ byte) * 16777619 % 2**32
    for byte in population.encode():
        population_hash = (population_hash ^ byte) * 0x100000001B3 % 2**64
    name_hash = (name_hash + (population_hash ^ population_hash >> 32)) % 2**32
    for number, cell in enumerate(cells):
        stimuli = [p for points in cell.points.values() for p in points if p.hname().startswith("NetStim[")]
        for instance, stimulus in enumerate(stimuli):
            stimulus.ranvar.set_ids(number, instance, name_hash)


def couple(model: Model, cells: dict[str, list[Cell]]) -> list[Any]:
    """Makes each gap junction from two halves, which point to each other's voltage."""

    def site_of(cell: Cell, row: dict[str, Any], side: str) -> Any:
        if f"{side}section" not in row:
            return cell.site(row[f"{side}at"])
        return list(cell.sections.values())[int(row[f"{side}section"])](float(row[f"{side}x"]))

    halves = []
    for row in (row for junction_set in model.junction_sets for row in model.junctions(junction_set)):
        one = site_of(cells[row["from"]][int(row["source"])], row, "source_")
        other = site_of(cells[row["to"]][int(row["cell"])], row, "")
        for own, peer in [(one, other), (other, one)]:
            halves.append(h.HalfGap(own))
            halves[-1].g, halves[-1]._ref_peer = float(row["conductance"]), peer._ref_v
    return halves


def simulate(model: Model, out: Path, threads: int = 1) -> None:
    """Once in a process, with the model's mechanisms already loaded."""
    run = model.run
    for name in dir(h):
        if name.startswith("usetable_"):
            setattr(h, name, run["tables"])

    began = time.perf_counter()
    cells = {
        name: [Cell(model.cells[model.cell_type(name, i)], model.folder) for i in range(model.size(name))]
        for name, population in model.populations.items()
        if "cell" in population
    }
    # Every spike source is a NEURON gid; given trains are replayed on theirs by a PatternStim.
    context = h.ParallelContext()
    gids: dict[tuple[str, int, str], int] = {}
    times, senders = h.Vector(), h.Vector()
    all_cells = [cell for name in sorted(cells) for cell in cells[name]]
    keep = set_globals(model, all_cells) + couple(model, cells)
    for name, members in cells.items():
        key_streams(name, members)
        for i, cell in enumerate(members):
            for label, watch in cell.detectors.items():
                gid = gids[name, i, label] = len(gids)
                context.set_gid2node(gid, 0)
                context.cell(gid, watch)
                context.spike_record(gid, times, senders)
    detectors = list(gids)
    given = []
    for name in model.populations.keys() - cells.keys():
        for i, train in enumerate(model.spike_trains(name)):
            gid = gids[name, i, ""] = len(gids)
            given += [(t, gid) for t in train]
    if given:
        replay = h.PatternStim()
        columns = [h.Vector(column) for column in zip(*sorted(given), strict=True)]
        keep += columns
        replay.play(*columns)
    for projection in model.projections:
        origin = projection["from"]
        for edge in model.edges(projection):
            label = next(iter(cells[origin][edge.source].detectors)) if origin in cells else ""
            points = cells[projection["to"]][edge.target].points[projection["target"]]
            gid = gids[origin, edge.source, projection.get("detector", label)]
            link = context.gid_connect(gid, points[edge.site_among(len(points))])
            link.weight[0], link.delay = edge.weight, edge.delay
            keep.append(link)
    traces = {
        label: h.Vector().record(cells[probe["population"]][probe.get("cell", 0)].pointer(probe))
        for label, probe in model.record.items()
    }

    context.nthread(threads)
    context.set_maxstep(10)
    h.dt, h.celsius = run["dt"], run["celsius"]
    h.secondorder = {"backward-euler": 0, "crank-nicolson": 2}[run["method"]]
    is_exact = run.get("timing") == "exact"
    if is_exact:
        traces.clear()
        h.CVode().active(True)
        h.CVode().atol(1e-11)
        h.CVode().condition_order(2)
        h.CVode().maxstep(0.001)  # It too interpolates crossings linearly.
    h.finitialize(run["v_init"])
    ready = time.perf_counter()
    # NEURON reports a step's crossings when the next begins.
    context.psolve((model.steps + (not is_exact)) * run["dt"])
    done = time.perf_counter()

    if traces:
        columns = [list(trace)[: model.steps + 1 : model.stride] for trace in traces.values()]
        rows = ([k * model.stride * h.dt, *row] for k, row in enumerate(zip(*columns, strict=True)))
        write_table(out / "traces.csv", ["time", *traces], rows)
    report = {
        "simulator": f"NEURON {neuron.__version__}",
        "threads": threads,
        "compartments": sum(cell.compartments() for members in cells.values() for cell in members),
        "steps": model.steps,
        "setup_seconds": ready - began,
        "run_seconds": done - ready,
    }
    spikes = []
    for t, gid in zip(times, senders, strict=True):
        name, i, label = detectors[int(gid)]
        # A mechanism's spike has its event's time, and belongs to the step that delivers that.
        is_emitted = label in cells[name][i].points
        if is_exact:
            spikes.append((t, name, i, label))
        elif round(t / h.dt) + is_emitted <= model.steps:
            spikes.append((t if is_emitted else round(t / h.dt) * h.dt, name, i, label))
    write_results(out, spikes, report)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--mechanisms", type=Path, action="append", default=[])
    args = parser.parse_args()
    model = Model(args.model)
    half_gap = [Path(__file__).with_name("half_gap.mod")] if model.junction_sets else []
    load_mechanisms(model.mechanisms + args.mechanisms + half_gap)
    simulate(model, args.out, args.threads)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Writes the benchmark models into a folder, the same bytes on every machine.

ring       1,024 cells, every tree different; hh soma, passive dendrites   (the tree solve)
storm      128 such cells; 2,000 synapses each, every one driven at 25 Hz  (event delivery)
active     32 reconstructed cells with hh everywhere                       (channel arithmetic)
pyramidal  32 layer-5 cells of Hay et al. 2011, in a ring                  (a published model)
single     one such cell, at any scale                                     (latency)
"""

import argparse
import json
import math
import random
import sys
from pathlib import Path
from typing import Any

from modelfile import write_table

CELLS = {"ring": 1024, "storm": 128, "active": 32, "pyramidal": 32, "single": 1}
# The option that supplies what a workload needs from outside the repository.
NEEDS = {"active": "morphologies", "pyramidal": "mechanisms", "single": "mechanisms"}
PYRAMIDAL_SHAPE = "../morphologies/cell1.asc"  # From the mod folder of ModelDB 139653.
DETECTOR = {"at": "soma(0.5)", "threshold": -10}
SYNAPSE = {"mechanism": "ExpSyn", "set": {"tau": 2}}


def random_cell(seed: int, synapses: Any) -> dict[str, Any]:
    """Four levels of binary branching; deeper branches are rarer, shorter and coarser."""
    rng = random.Random(seed)
    sections: list[dict[str, Any]] = [{"name": "soma", "length": 12.6157, "diameter": 12.6157, "segments": 1}]
    tips = ["soma"]
    for chance, length, segments in [(1, 200, 20), (5 / 6, 140, 14), (2 / 3, 80, 8), (1 / 2, 20, 2)]:
        parents, tips = tips * 2, []
        for parent in parents:
            if rng.random() < chance:
                tips.append(f"dend[{len(sections) - 1}]")
                shape = {"length": length, "diameter": 1, "segments": segments}
                sections.append({"name": tips[-1], "parent": f"{parent}(1)", **shape})
    return {
        "morphology": {"sections": sections},
        "paint": [
            {"on": "all", "Ra": 100},
            {"on": "soma", "insert": {"hh": {}}},
            {"on": "dend", "insert": {"pas": {"g": 0.001, "e": -65}}},
        ],
        "place": {"spike": DETECTOR, "syn": {"at": synapses, **SYNAPSE}},
    }


def network(cells: list[dict[str, Any]], count: int) -> dict[str, Any]:
    types = {f"c{i}": cell for i, cell in enumerate(cells)}
    populations = {"cells": {"cell": list(types), "count": count}}
    return {"format": 1, "run": {"tstop": 100, "tables": False}, "cells": types, "populations": populations}


def with_ring(model: dict[str, Any], weight: float) -> dict[str, Any]:
    """Every fourth cell is kicked once; each spike then passes to the next cell."""
    count = model["populations"]["cells"]["count"]
    model["populations"]["kick"] = {"spikes": [[0.01 + i % 7] if i % 4 == 0 else [] for i in range(count)]}
    link = {"to": "cells", "target": "syn", "weight": weight, "delay": 5}
    model["projections"] = [
        {"from": "kick", "rule": "one_to_one", **link},
        {"from": "cells", "rule": {"shift": 1}, **link},
    ]
    return model


def ring(count: int) -> dict[str, Any]:
    return with_ring(network([random_cell(i, "soma(0.5)") for i in range(count)], count), 0.05)


def storm(count: int, folder: Path) -> dict[str, Any]:
    fan_in, sources, rng = 2000, 4000, random.Random(1)
    model = network([random_cell(i, {"spread": "all", "count": fan_in}) for i in range(count)], count)
    spikes = sorted((round(rng.random() * 100, 6), int(rng.random() * sources)) for _ in range(sources * 5 // 2))
    write_table(folder / "storm-spikes.csv", ["time", "cell"], spikes)
    edges = (
        (int(rng.random() * sources), cell, site, round(rng.random() * 4e-4, 9), round(1 + rng.random() * 4, 3))
        for cell in range(count)
        for site in range(fan_in)
    )
    write_table(folder / "storm-edges.csv", ["source", "cell", "site", "weight", "delay"], edges)
    model["populations"]["drive"] = {"spikes": "storm-spikes.csv", "count": sources}
    link = {"to": "cells", "target": "syn"}
    model["projections"] = [
        {"from": "drive", "rule": {"file": "storm-edges.csv"}, **link},
        {"from": "cells", "rule": {"shift": 1}, "weight": 0.001, "delay": 1, **link},
    ]
    return model


def active(count: int, morphologies: Path) -> dict[str, Any]:
    cells = [
        {
            "morphology": {"file": str(file)},
            "paint": [{"on": "all", "Ra": 100, "insert": {"hh": {}}}],
            "place": {"spike": DETECTOR, "syn": {"at": "soma(0.5)", **SYNAPSE}},
        }
        for file in sorted(morphologies.resolve().glob("*.swc"))
    ]
    return with_ring(network(cells, count), 0.2)


def pyramidal(count: int, tstop_ms: float, mechanisms: Path) -> dict[str, Any]:
    cell = json.loads(Path(__file__).with_name("pyramidal_cell.json").read_text())
    cell["morphology"]["file"] = str((mechanisms / PYRAMIDAL_SHAPE).resolve())
    step = {"at": "soma(0.5)", "mechanism": "IClamp", "set": {"delay": 5, "dur": tstop_ms, "amp": 0.8}}
    cell["place"] = {"spike": DETECTOR, "step": step, "syn": {"at": "soma(0.5)", **SYNAPSE}}
    model = with_ring(network([cell], count), 0.005)
    model["run"] |= {"tstop": tstop_ms, "v_init": -80}
    return model | {"mechanisms": [str(mechanisms.resolve())]}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help=f"{', '.join(CELLS)} (default: all)")
    parser.add_argument("--morphologies", type=Path, metavar="DIR", help="a folder of SWC files, for active")
    parser.add_argument(
        "--mechanisms", type=Path, metavar="DIR", help="mod/ in a copy of ModelDB 139653, for pyramidal and single"
    )
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of cells")


def chosen_names(parser: argparse.ArgumentParser, args: argparse.Namespace) -> list[str]:
    names: list[str] = args.names or list(CELLS)
    if unknown := [name for name in names if name not in CELLS]:
        parser.error(f"no workload is called {unknown[0]}; expected {', '.join(CELLS)}")
    if not 0 < args.scale < math.inf:
        parser.error(f"--scale is {args.scale}; expected a positive number")
    if args.morphologies and not any(args.morphologies.glob("*.swc")):
        parser.error(f"{args.morphologies} holds no .swc files")
    if args.mechanisms and not all((args.mechanisms / name).is_file() for name in ("Ih.mod", PYRAMIDAL_SHAPE)):
        parser.error(f"{args.mechanisms} lacks Ih.mod or {PYRAMIDAL_SHAPE}; expected mod/ in a copy of ModelDB 139653")
    for name, option in NEEDS.items():
        if name in names and not getattr(args, option):
            if args.names:
                parser.error(f"{name} needs --{option} DIR")
            print(f"Leaving out {name}, which needs --{option} DIR.", file=sys.stderr)
            names.remove(name)
    return names


def write_workload(name: str, folder: Path, args: argparse.Namespace) -> Path:
    count = math.ceil(CELLS[name] * args.scale)
    folder.mkdir(parents=True, exist_ok=True)
    match name:
        case "ring":
            model = ring(count)
        case "storm":
            model = storm(count, folder)
        case "active":
            model = active(count, args.morphologies)
        case "pyramidal":
            model = pyramidal(count, 50, args.mechanisms)
        case _:
            model = pyramidal(1, 1000, args.mechanisms)
    path = folder / f"{name}.json"
    path.write_text(json.dumps(model))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    add_arguments(parser)
    args = parser.parse_intermixed_args()
    for name in chosen_names(parser, args):
        write_workload(name, args.folder, args)


if __name__ == "__main__":
    main()

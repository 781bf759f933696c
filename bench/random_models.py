"""Seeded random models, within what run_neuron.py covers."""

import random
from pathlib import Path
from typing import Any

Json = dict[str, Any]

MECHANISMS = Path(__file__).resolve().parents[1] / "examples/mod"


def off_grid(rng: random.Random, least_ms: float, most_ms: float, dt_ms: float) -> float:
    """Never near a half step, where NEURON's choice of step is a matter of rounding."""
    return round((round(rng.uniform(least_ms, most_ms) / dt_ms) + rng.uniform(-0.2, 0.2)) * dt_ms, 6)


def position(rng: random.Random, may_be_end: bool = True) -> float:
    return rng.choice([0, 1]) if may_be_end and rng.random() < 0.3 else round(rng.uniform(0.01, 0.99), 3) + 1e-4


def shape(rng: random.Random) -> Json:
    length, segments, form = rng.uniform(5, 300), rng.choice([1, 1, 2, 3, 5, 8, 13]), rng.random()
    if form < 0.5:
        return {"length": length, "diameter": [rng.uniform(0.5, 4), rng.uniform(0.3, 3)], "segments": segments}
    if form < 0.65:
        return {"length": length, "diameters": [rng.uniform(0.5, 3) for _ in range(segments)]}
    points = [[0.0, 0.0, 0.0, rng.uniform(0.5, 3)]]
    for _ in range(rng.randint(1, 6)):
        points.append([*(um + rng.uniform(-40, 40) for um in points[-1][:3]), rng.uniform(0.3, 3)])
    return {"points": points} | ({"segments": segments} if rng.random() < 0.5 else {})


def tree(rng: random.Random) -> list[Json]:
    size = rng.uniform(12, 30)
    sections: list[Json] = [{"name": "soma", "length": size, "diameter": size, "segments": rng.choice([1, 1, 3])}]
    for index in range(rng.choice([1, 2, 4, 8, 20])):
        x = 1 if rng.random() < 0.6 else position(rng)
        sections.append({"name": f"dend[{index}]", "parent": f"{rng.choice(sections)['name']}({x})", **shape(rng)})
    return sections


def paints(rng: random.Random, names: list[str], has_files: bool) -> list[Json]:
    leak = {"g": rng.choice([rng.uniform(2e-5, 3e-4), "5e-5*(1 + distance/200)"]), "e": rng.uniform(-75, -60)}
    made: list[Json] = [
        {"on": "all", "Ra": rng.uniform(50, 200), "cm": rng.uniform(0.7, 2), "insert": {"pas": leak}},
        {"on": "soma", "insert": {"hh": {"gnabar": rng.uniform(0.12, 0.3)}}, "ions": {"ek": rng.uniform(-85, -75)}},
    ]
    for name in rng.sample(names, rng.randint(0, len(names))):
        insert: Json = {"hh": {"gnabar": rng.uniform(0, 0.12), "gkbar": rng.uniform(0.005, 0.036)}}
        if has_files and rng.random() < 0.6:
            insert = {key: {} for key in rng.choice([["cahigh"], ["kslow"], ["cahigh", "capool", "kslow"]])}
        made.append({"on": name, "insert": insert})
    return made


def cell(rng: random.Random, run: Json, has_files: bool) -> Json:
    sections = tree(rng)
    names = [section["name"] for section in sections]

    def site() -> str:
        # With Crank-Nicolson, a node without capacitance rings for ever, and so keeps its rounding errors.
        return f"{rng.choice(names)}({position(rng, run['method'] == 'backward-euler')})"

    def time() -> float:
        return off_grid(rng, 1, 15, run["dt"])

    place: Json = {
        "spike": {"at": "soma(0.5)", "threshold": rng.uniform(-25, 0)},
        "step": {
            "at": "soma(0.5)",
            "mechanism": "IClamp",
            "set": {"delay": time(), "dur": time(), "amp": rng.random()},
        },
        "fast": {"at": [site() for _ in range(rng.randint(1, 4))], "mechanism": "ExpSyn", "set": {"tau": time() / 3}},
        "slow": {"at": site(), "mechanism": "Exp2Syn", "set": {"tau1": rng.random(), "tau2": time(), "e": -75}},
    }
    if rng.random() < 0.3:
        place["alpha"] = {"at": site(), "mechanism": "AlphaSynapse", "set": {"onset": time(), "tau": 1, "gmax": 0.01}}
    if rng.random() < 0.2:
        levels = {"rs": rng.uniform(5, 50), "dur1": time(), "amp1": -80, "dur2": time(), "amp2": rng.uniform(-60, 20)}
        place["clamp"] = {"at": site(), "mechanism": "SEClamp", "set": levels}
    return {"morphology": {"sections": sections}, "paint": paints(rng, names, has_files), "place": place}


def model(seed: int, has_files: bool = True) -> Json:
    rng = random.Random(seed)
    run: Json = {
        "tstop": 30,
        "dt": rng.choice([0.025, 0.025, 0.01, 0.05]),
        "method": rng.choice(["backward-euler", "backward-euler", "crank-nicolson"]),
        "celsius": rng.uniform(6, 18),
        "v_init": rng.choice([-65, rng.uniform(-75, -60)]),
        "tables": rng.random() < 0.5,
    }
    cells = {f"type{k}": cell(rng, run, has_files) for k in range(rng.choice([1, 2, 3, 6]))}
    count = rng.choice([len(cells), 8, 20])
    trains = [sorted(off_grid(rng, 0.2, 25, run["dt"]) for _ in range(rng.randint(0, 4))) for _ in range(count)]
    links = [("input", "fast", "one_to_one"), ("cells", "fast", {"shift": 1}), ("cells", "slow", "all")]
    projections = [
        {"from": source, "to": "cells", "target": target, "rule": rule, "weight": rng.uniform(0, 0.02)}
        | {"delay": off_grid(rng, 0.15, 5, run["dt"])}
        for source, target, rule in links
    ]
    record: Json = {}
    for index in rng.sample(range(count), min(count, 3)):
        sections = cells[f"type{index % len(cells)}"]["morphology"]["sections"]
        where = f"{rng.choice(sections)['name']}({position(rng, False)})"
        own = {"population": "cells", "cell": index}
        record[f"v{index}"] = own | {"at": where}
        record[f"channel{index}"] = own | {"at": "soma(0.5)", "variable": rng.choice(["hh.m", "hh.h", "ina", "ik"])}
        record[f"synapse{index}"] = own | {"of": "fast", "variable": rng.choice(["g", "i"])}
    populations = {"cells": {"cell": list(cells), "count": count}, "input": {"spikes": trains}}
    made = {"format": 1, "run": run, "cells": cells, "populations": populations, "projections": projections}
    return made | {"record": record, "mechanisms": [str(MECHANISMS)] * has_files}

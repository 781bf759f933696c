"""An ensemble in which everything varies that can, and each of its copies written out as a model of its own."""

import copy
import random

# Its parameter is also a state, and it uses ions.
FADING = """NEURON { SUFFIX fading USEION k READ ek WRITE ik USEION ca READ cai WRITE cai RANGE g }
PARAMETER { g = 0.0001 (S/cm2) }
ASSIGNED { v (mV) ek (mV) ik (mA/cm2) }
STATE { cai (mM) }
BREAKPOINT { SOLVE fade METHOD cnexp  ik = g*(1 + 1000*cai)*(v - ek) }
DERIVATIVE fade { g = 0.999*g  cai' = -cai/10 }
"""


def network(tstop=12, **run):
    sections = [
        {"name": "soma", "length": 14, "diameter": 14},
        {"name": "dend[0]", "parent": "soma(1)", "length": 60, "diameter": [2, 1]},
        {"name": "dend[1]", "parent": "dend[0](1)", "length": 40, "diameter": 1},
        {"name": "dend[2]", "parent": "dend[0](1)", "length": 20, "diameter": 0.7},
    ]
    tree = {
        "morphology": {"sections": sections},
        "paint": [{"on": "soma", "insert": {"hh": {}}}, {"on": "dend", "insert": {"pas": {"e": -65}}}],
        "place": {
            "tip": {"at": "dend[1](1)", "mechanism": "IClamp", "set": {"delay": 1, "dur": 50, "amp": 0.1}},
            "syn": {"at": {"spread": "dend", "count": 9}, "mechanism": "ExpSyn", "set": {"tau": 2}},
            "slow": {"at": "dend[0](0.5)", "mechanism": "ExpSyn", "set": {"tau": 5}},
            "plastic": {"at": "soma(0.5)", "mechanism": "ExpSynSTDP"},
            "noise": {"mechanism": "NetStim", "set": {"start": 0, "interval": 2, "noise": 1}},
            "spike": {"at": "soma(0.5)", "threshold": -10},
        },
    }
    dot = {"point": {"capacitance": 0.02, "v_init": {"uniform": [-60, -50]}}, "place": {"syn": {"mechanism": "AMPA"}}}
    drawn = {"uniform": [0.001, 0.004]}
    return {
        "format": 1,
        "run": {"tstop": tstop, "sample": 0.25, "seed": 5, **run},
        "cells": {"tree": tree, "dot": dot},
        "populations": {
            "trees": {"cell": "tree", "count": 3},
            "pair": {"cell": "tree", "count": 2},
            "dots": {"cell": "dot", "count": 2},
            "kick": {"spikes": [[1], [2, 3]]},
            "given": {"spikes": [[0.5, 4.01]]},
            "hiss": {"poisson": {"rate": 200}, "count": 4},
            "beat": {"regular": {"interval": 3}},
        },
        "projections": [
            {"from": "kick", "to": "trees", "target": "syn", "rule": "all", "weight": 0.003, "delay": 1},
            {"from": "hiss", "to": "trees", "target": "plastic", "rule": "all", "weight": drawn, "delay": 0.5},
            {
                "from": "trees",
                "detector": "spike",
                "to": "pair",
                "target": "slow",
                "rule": "all",
                "weight": 0.002,
                "delay": 1.5,
            },
            {
                "from": "trees",
                "detector": "noise",
                "to": "dots",
                "target": "syn",
                "rule": "all",
                "weight": drawn,
                "delay": 1,
            },
            {
                "from": "dots",
                "to": "trees",
                "target": "syn",
                "rule": {"in_degree": 1},
                "weight": drawn,
                "delay": {"uniform": [1, 2]},
            },
            {"from": "given", "to": "pair", "target": "plastic", "rule": "all", "weight": 0.004, "delay": 0},
            {"from": "beat", "to": "dots", "target": "spike", "rule": "all", "weight": 4, "delay": 0.2},
        ],
        "drives": [{"to": "pair", "target": "syn", "weight": 0.001, "poisson": {"rate": 100}}],
        "junctions": [{"from": "pair", "to": "pair", "at": "soma(0.5)", "rule": {"shift": 1}, "conductance": 0.001}],
        "record": {
            "soma": {"population": "trees", "cell": 1, "at": "soma(0.5)"},
            "tip": {"population": "pair", "cell": 1, "at": "dend[1](0.9)"},
            "dot": {"population": "dots", "cell": 1},
            "g": {"population": "trees", "cell": 2, "of": "plastic", "variable": "g"},
            "leak": {"population": "trees", "at": "dend[2](0.5)", "variable": "pas.g"},
        },
    }


def setter(*keys):
    def write(model, value):
        for key in keys[:-1]:
            model = model[key] if isinstance(model, list) else model.setdefault(key, {})
        model[keys[-1]] = value

    return write


def painter(region, *keys):
    def write(model, value):
        model["cells"]["tree"]["paint"].append({"on": region})
        setter(*keys)(model["cells"]["tree"]["paint"][-1], value)

    return write


def scale_drawn(model, factor):
    """A power of two scales the limits exactly as it does each weight."""
    model["projections"][3]["weight"] = {"uniform": [0.001 * factor, 0.004 * factor]}


# For each path: how to draw a value, and how a model would state it.
PATHS = {
    "tree.tip.amp": (lambda r: r.uniform(0, 0.3), setter("cells", "tree", "place", "tip", "set", "amp")),
    "tree.syn.tau": (lambda r: r.uniform(1, 3), setter("cells", "tree", "place", "syn", "set", "tau")),
    "tree.soma.hh.gnabar": (lambda r: r.uniform(0.1, 0.2), painter("soma", "insert", "hh", "gnabar")),
    "tree.dend.pas.g": (lambda r: r.uniform(1e-4, 1e-3), painter("dend", "insert", "pas", "g")),
    "tree.dend[2].pas.e": (lambda r: r.uniform(-70, -60), painter("dend[2]", "insert", "pas", "e")),
    "tree.all.cm": (lambda r: r.uniform(0.8, 1.5), painter("all", "cm")),
    "tree.dend.Ra": (lambda r: r.uniform(50, 200), painter("dend", "Ra")),
    "tree.soma.ek": (lambda r: r.uniform(-85, -70), painter("soma", "ions", "ek")),
    "dot.bias": (lambda r: r.uniform(0, 0.2), setter("cells", "dot", "point", "bias")),
    "dot.capacitance": (lambda r: r.uniform(0.01, 0.03), setter("cells", "dot", "point", "capacitance")),
    "projections[0].weight": (lambda r: r.uniform(0, 0.01), setter("projections", 0, "weight")),
    "projections[5].weight": (lambda r: r.uniform(0, 0.01), setter("projections", 5, "weight")),
    "projections[3].scale": (lambda r: r.choice([0.5, 1, 4]), scale_drawn),
    "kick.spikes": (lambda r: [[r.uniform(0, 9)], [r.uniform(0, 9), 2]], setter("populations", "kick", "spikes")),
    "hiss.poisson.rate": (lambda r: r.uniform(50, 400), setter("populations", "hiss", "poisson", "rate")),
    "beat.regular.start": (lambda r: r.uniform(0, 3), setter("populations", "beat", "regular", "start")),
    "drives[0].weight": (lambda r: r.uniform(0, 0.003), setter("drives", 0, "weight")),
    "drives[0].poisson": (lambda r: {"rate": r.uniform(10, 200), "start": 1}, setter("drives", 0, "poisson")),
}
FADING_PATHS = {
    "tree.dend.fading.g": (lambda r: r.uniform(1e-4, 1e-3), painter("dend", "insert", "fading", "g")),
    "tree.dend.cai": (lambda r: r.uniform(1e-4, 1e-3), painter("dend", "ions", "cai")),
}


def with_ensemble(model, copies, paths=PATHS, **keys):
    draws = random.Random(copies)
    known = PATHS | FADING_PATHS
    vary = {path: [known[path][0](draws) for _ in range(copies)] for path in paths}
    return {**model, "ensemble": {"copies": copies, "vary": vary, **keys}}


def alone(ensemble, index):
    model = copy.deepcopy(ensemble)
    keys = model.pop("ensemble")
    first = model["run"].get("trial", 0) * keys["copies"]
    model["run"]["trial"] = keys["trials"][index] if "trials" in keys else first + index
    for path, values in keys.get("vary", {}).items():
        (PATHS | FADING_PATHS)[path][1](model, values[index])
    return model

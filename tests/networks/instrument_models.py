"""Cells with coordinates, and the monitors and stimuli that the tests give them."""

ELECTRODES = [[20 + 7 * k, 30 * k - 60, 5 * (k % 3)] for k in range(11)]
PULSES = {"pulses": {"amplitude": -3, "width": 0.31, "start": 0.52, "interval": 2}}


def section(name, parent, segments, *points):
    return {"name": name, "points": list(points), "segments": segments, **({"parent": parent} if parent else {})}


def fork(amp=0.4):
    """Its sections hang from both ends of the soma and from a dendrite's middle. The synapse at the tip has a node of
    its own."""
    sections = [
        section("soma", None, 1, [0, -10, 0, 20], [0, 10, 0, 20]),
        section("dend[0]", "soma(1)", 7, [0, 10, 0, 3], [10, 90, 5, 2], [-5, 200, 30, 1.5]),
        section("dend[1]", "dend[0](0.5)", 3, [9, 100, 8, 1], [80, 140, -20, 1]),
        section("axon", "soma(0)", 5, [0, -10, 0, 1], [3, -250, 10, 1]),
    ]
    return {
        "morphology": {"sections": sections},
        "paint": [
            {"on": "all", "Ra": 120},
            {"on": ["soma", "axon"], "insert": {"hh": {}}},
            {"on": "dend", "insert": {"pas": {"g": 0.0003, "e": -65}}},
        ],
        "place": {
            "step": {"at": "soma(0.5)", "mechanism": "IClamp", "set": {"del": 0, "dur": 4, "amp": amp}},
            "syn": {"at": ["dend[0](0.3)", "dend[1](1)"], "mechanism": "ExpSyn"},
            "spike": {"at": "soma(0.5)", "threshold": -10},
        },
    }


def stub():
    cell = fork(0.25)
    del cell["morphology"]["sections"][2]
    cell["place"]["syn"]["at"] = "dend[0](0.9)"
    return cell


def network(count=21, tstop=6, **run):
    """Two kinds of cell at different places, with events off the grid of steps, and junctions between two cells."""
    spread = [[37.0 * (i % 5), 11.0 * i, -23.0 * (i % 3)] for i in range(count)]
    return {
        "format": 1,
        "run": {"tstop": tstop, **run},
        "cells": {"fork": fork(), "stub": stub()},
        "populations": {
            "cells": {"cell": ["fork", "stub", "fork"], "count": count, "positions": spread},
            "pair": {"cell": "stub", "count": 2, "positions": [[0, 0, 90], [5, 5, -90]]},
        },
        "drives": [{"to": "cells", "target": "syn", "weight": 0.002, "poisson": {"rate": 400}}],
        "projections": [
            {"from": "cells", "to": "cells", "target": "syn", "rule": {"shift": 1}, "weight": 0.01, "delay": 3}
        ],
        "junctions": [
            {"from": "pair", "to": "pair", "at": ["soma(0.5)", "axon(0.5)"], "rule": {"shift": 1}, "conductance": 0.002}
        ],
        "record": {"v": {"population": "cells", "cell": count - 1, "at": "soma(0.5)"}},
    }


def instrumented(count=21, **run):
    """One monitor of each kind, all on different schedules, and a stimulus."""
    late = {"start": 0.3, "sample": 0.175}
    monitors = {
        "lfp": {"population": ["pair", "cells"], "electrodes": ELECTRODES, "sample": 0.05},
        "dipole": {"population": "cells", "cell": sorted({0, count - 1}), "dipole": True, **late},
        "currents": {"population": "cells", "on": "all", "variable": "i_membrane", "sample": 0.5, "stop": 5},
        "synapses": {"population": "cells", "of": "syn", "variable": "i", "sample": 0.25},
        "sodium": {"population": "pair", "at": ["axon(0.1)", "soma(0.5)"], "variable": "ina"},
    }
    stimuli = [{"to": "cells", "electrode": [30, -120, 40], "play": PULSES}]
    return {**network(count, **run), "monitors": monitors, "stimuli": stimuli}

"""Small models of the mechanisms in mod/."""

from pathlib import Path

import models

MECHANISMS = [str(Path(__file__).resolve().parent / "mod")]


def metronome(**parameters):
    return {"place": {"beat": {"mechanism": "Metronome", "set": parameters}}}


def metronomes(cells, count, **run):
    return {
        "format": 1,
        "run": {"tstop": 4, **run},
        "mechanisms": MECHANISMS,
        "cells": {f"m{i}": cell for i, cell in enumerate(cells)},
        "populations": {"beats": {"cell": [f"m{i}" for i in range(len(cells))], "count": count}},
    }


def calcium_tree(seed, **place):
    """Has several gates at some nodes, and more of them than a block has threads."""
    gates = {"at": {"spread": "all", "count": 140}, "mechanism": "Gate", "set": {"width": 0.11 * seed}}
    cell = models.tree(seed, 3 * seed, 5, gate=gates, **place)
    # In different regions, so that different threads write and read a node's calcium.
    cell["paint"] += [{"on": "all", "insert": {"pool": {}}}, {"on": "dend", "insert": {"sensor": {}}}]
    return cell


def follower(**leader):
    return {"at": "soma(0.5)", "mechanism": "Follower", "set": {"leader": leader}}


def ordered_tree(seed):
    return calcium_tree(
        seed,
        reset={"at": "soma(0.5)", "mechanism": "Reset"},
        of_voltage=follower(at="dend[1](0.5)", variable="v"),
        of_calcium=follower(at="dend[0](0.5)", variable="cai"),
        of_follower=follower(of="of_voltage", variable="x"),
        of_synapse=follower(of="syn", variable="g"),
    )


def everything(**run):
    """Ions, kept connections, self-events, WATCH, pointers and net_event, in tiles of unlike cells."""
    model = models.network([calcium_tree(1), calcium_tree(4), models.ball(gate=gate())], 9, tstop=4, **run)
    model["mechanisms"] = MECHANISMS
    model["cells"] |= {"o1": ordered_tree(2), "o2": ordered_tree(3), "m1": metronome(), "m2": metronome(interval=0.2)}
    model["populations"]["ordered"] = {"cell": ["o1", "o2"], "count": 3}
    model["populations"]["beats"] = {"cell": ["m1", "m2"], "count": 150}
    beat = {"from": "beats", "rule": "all"}
    model["projections"] += [
        {**beat, "to": "cells", "target": "gate", "weight": 1e-5, "delay": 0.5},
        {**beat, "to": "ordered", "target": "gate", "weight": 4e-5, "delay": 0.61},
        {**beat, "to": "beats", "target": "beat", "rule": {"shift": 7}, "weight": 0.013, "delay": 0.5},
        {"from": "ordered", "detector": "reset", "to": "beats", "target": "beat", "rule": "all", "weight": 0.1}
        | {"delay": 0.5},
    ]
    followers = ["of_voltage", "of_calcium", "of_follower", "of_synapse"]
    for label in ["syn", *followers]:
        model["projections"].append({**beat, "to": "ordered", "target": label, "weight": 2e-5, "delay": 0.7})
    for label in followers:
        model["record"][label] = {"population": "ordered", "cell": 2, "of": label, "variable": "x"}
    for name in ["v", "ica", "cai", "eca", "sensor.open"]:
        model["record"][name.replace(".", "_")] = {
            "population": "ordered",
            "cell": 1,
            "at": "dend[0](0.5)",
            "variable": name,
        }
    return model


def gate(**parameters):
    return {"at": "soma(0.5)", "mechanism": "Gate", "set": parameters}


def gates(widths, **run):
    """Cell i has a gate of widths[i]. Each is opened thrice in every one of four periods."""
    model = models.volleys([3] * 4, n_cells=len(widths))
    model["run"] |= run
    model["mechanisms"] = MECHANISMS
    model["cells"] = {f"c{i}": models.ball(gate=gate(width=width)) for i, width in enumerate(widths)}
    model["populations"]["cells"]["cell"] = list(model["cells"])
    model["projections"][0]["target"] = "gate"
    model["record"]["g"]["of"] = "gate"
    return model

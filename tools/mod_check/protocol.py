"""The one-compartment model in which a mechanism is tried."""

import itertools
import re
from dataclasses import dataclass
from typing import Any

from . import drive
from .peer import Variables
from .source import Source

SITE = "soma(0.5)"
DIAMETER_UM = 17.841241161527712  # As long as it is wide, the soma has 1000 um2.
START_MV, REST_MV = -65, -70
# Long enough that the voltage never settles, where rounding would decide a search for its peak.
MEMBRANE_TIME_MS = 0.8
TSTOP_MS = 120
# From when, in ms, and the voltage at which the leak alone would hold the soma.
STEPS = [(4.1, -100), (19.3, 40), (33.7, -55), (46.2, -20), (63.9, -85), (76.4, 10), (91.6, -40), (104.8, REST_MV)]
# In S/cm2. A leak that outweighs the mechanism keeps the soma from spiking, and so errors from growing.
LEAKS = [0.01, 0.3, 10.0, 300.0]
# The second, which is NEURON's default, is for files that are unstable at the first.
TEMPERATURES = [30, 6.3]
TRAINS_MS = [[2.13, 9.71, 10.37, 27.93, 51.19, 53.77, 88.41], [6.59, 24.07, 28.31, 67.83, 70.21, 71.03, 99.47]]
CURVE = {"x": [-90, -60, -35, -10, 30], "y": [1.5, 6, 9, 3, 0.8]}

# Values for inputs that are zero by default, which would leave the mechanism idle. The first match counts.
IDLE_INPUTS = {
    r"g.*|p.*(bar|max)": 0.004,
    r"frac\d?": 0.5,
    r"amp\d?|imax": 0.7,
    r"dur\d?": 7.3,
    r"del|delay|onset": 5.2,
    r"per|period": 17.1,
    r"num": 4,
    r"ri|ztan": 2.5,
    r"change": 1000,
    r"k\d\w*|kd": 0.1,
    r"kt": 1e-4,
}
# Spike generators whose defaults are too slow for the protocol.
GENERATOR_INPUTS = {"start": 5.2, "frequency": 83, "interval": 11.7}
NOISE = r"noise|std\w*|sigma\w*"


@dataclass(frozen=True)
class Settings:
    dt_ms: float
    method: str
    tables: bool


def model(subject: Source, variables: Variables, settings: Settings, celsius: float, leak: float) -> dict[str, Any]:
    """All but the list of .mod files."""
    name = subject.mechanism
    values: dict[str, Any] = _inputs(subject, variables.parameters | variables.assigned)
    values |= {p: {"at": SITE, "variable": drive.pointer_target(subject, p)} for p in subject.pointers}
    insert: dict[str, Any] = {"pas": {"g": leak, "e": REST_MV}} | ({drive.NAME: {}} if drive.text(subject) else {})
    place = _current_steps(leak)
    if subject.is_point:
        place["subject"] = {"mechanism": name, "set": values} | ({} if subject.is_artificial else {"at": SITE})
    else:
        insert[name] = values
    reversals = {f"e{i.name}": -30 for i in subject.ions if i.name not in drive.BUILT_IN_IONS}
    soma = {"name": "soma", "length": DIAMETER_UM, "diameter": DIAMETER_UM, "segments": 1}
    paint = {"on": "all", "cm": 1000 * leak * MEMBRANE_TIME_MS, "insert": insert, "ions": reversals}
    shared: dict[str, Any] = _inputs(subject, variables.globals)
    shared |= {table: CURVE if arguments == 1 else 2.5 for table, arguments in subject.function_tables.items()}
    run = {"tstop": TSTOP_MS, "dt": settings.dt_ms, "sample": 0.25, "celsius": celsius, "v_init": START_MV}
    weights = _weights(variables) if subject.has(r"\bNET_RECEIVE\b") else []
    link = {"to": "cell", "target": "subject", "rule": "all", "delay": 1}
    return {
        "format": 1,
        "run": run | {"method": settings.method, "tables": settings.tables},
        "globals": {name: shared} if shared else {},
        "cells": {"ball": {"morphology": {"sections": [soma]}, "paint": [paint], "place": place}},
        "populations": {"cell": {"cell": "ball"}} | {f"in{k}": {"spikes": [TRAINS_MS[k]]} for k in range(len(weights))},
        "projections": [{"from": f"in{k}", "weight": weight, **link} for k, weight in enumerate(weights)],
        "record": {column: {"population": "cell", **probe} for column, probe in _probes(subject, variables).items()},
    }


def is_swept(voltages_mv: list[float]) -> bool:
    """Whether the leak was strong enough."""
    return all(-150 < v < 100 for v in voltages_mv) and min(voltages_mv) < -85 and max(voltages_mv) > 15


def _stem(name: str) -> str:
    return name.partition("[")[0]


def _inputs(subject: Source, defaults: dict[str, float]) -> dict[str, float]:
    chosen: dict[str, float] = {}
    for name, default in defaults.items():
        stem = _stem(name)
        if subject.uses_old_random and re.fullmatch(NOISE, stem):
            chosen[name] = 0
        elif subject.has(r"\bnet_event\b") and stem in GENERATOR_INPUTS:
            chosen[name] = GENERATOR_INPUTS[stem]
        elif default == 0 and stem not in subject.pointers and not subject.assigns(stem):
            fitting = (value for pattern, value in IDLE_INPUTS.items() if re.fullmatch(pattern, stem, re.I))
            if value := next(fitting, None):
                chosen[name] = value
    return chosen


def _current_steps(leak: float) -> dict[str, Any]:
    leak_us = leak * 10
    return {
        f"step{k}": {
            "at": SITE,
            "mechanism": "IClamp",
            "set": {"delay": start, "dur": end - start, "amp": leak_us * (level - REST_MV)},
        }
        for k, ((start, level), (end, _)) in enumerate(itertools.pairwise(STEPS))
    }


def _weights(variables: Variables) -> list[float]:
    """A weight is a factor where the mechanism has a peak conductance of its own, and otherwise in uS."""
    is_factor = any(re.fullmatch(r"g\w*(max|bar)\w*", name, re.I) for name in variables.parameters | variables.globals)
    return [1.0, 0.6] if is_factor else [0.02, 0.012]


def _probes(subject: Source, variables: Variables) -> dict[str, dict[str, str]]:
    probes = {"v": {"at": SITE, "variable": "v"}}
    for ion in subject.ions:
        for name in (f"e{ion.name}", f"{ion.name}i", f"{ion.name}o", f"i{ion.name}"):
            probes[name] = {"at": SITE, "variable": name}
    for pointer in subject.pointers:
        probes[f"target of {pointer}"] = {"at": SITE, "variable": drive.pointer_target(subject, pointer)}
    results = [name for name in variables.assigned | variables.parameters if subject.assigns(_stem(name))]
    for name in [*variables.states, *results]:
        if name not in subject.pointers:
            column = "own " + name.replace("[", " ").rstrip("]")
            at_site = {"at": SITE, "variable": f"{subject.mechanism}.{name}"}
            probes[column] = {"of": "subject", "variable": name} if subject.is_point else at_site
    return probes

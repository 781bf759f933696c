"""Exact timing, against closed forms and NEURON's variable step.

bench/run_neuron.py makes exact/neuron_spikes.csv from exact/model.json.
"""

import csv
import itertools
import json
import math
import random
import unittest
from pathlib import Path

from harness import EXAMPLES, CommandTest
from same_bits import GPU_PLUGIN, assert_same_bits

FOLDER = Path(__file__).with_name("exact")
RING = json.loads((FOLDER / "model.json").read_text())
ADAPTING = json.loads((EXAMPLES / "adaptation.json").read_text())
SILENT = {"capacitance": 0.25, "leak": 0.025, "v_rest": -65, "v_threshold": 500}

# One step's decay is in a table, as in many older files. Each event adds its lateness to `late`.
TABLED = """NEURON { POINT_PROCESS Tabled RANGE x, late, seen }
ASSIGNED { v kept late seen }
STATE { x }
INITIAL { x = 1  late = 0  seen = 0  rate(v) }
BREAKPOINT { SOLVE fade }
PROCEDURE fade() { rate(v)  x = x*kept  seen = t }
PROCEDURE rate(u) { TABLE kept FROM -100 TO 100 WITH 2  kept = exp(-dt/3) }
NET_RECEIVE(w) {
    late = late + fabs(seen - t)
    if (flag == 0) { net_send(w, 1) }
}
"""
STALE = """NEURON { POINT_PROCESS Stale }
ASSIGNED { kept }
STATE { x }
INITIAL { kept = exp(-dt/3) }
BREAKPOINT { SOLVE fade }
PROCEDURE fade() { x = x*kept }
"""


def fed_cell(cell, target, times, weight, **run):
    return {
        "format": 1,
        "run": {"tstop": 10, "dt": 0.1, "timing": "exact", "method": "crank-nicolson", **run},
        "cells": {"c": cell},
        "populations": {"c": {"cell": "c"}, "in": {"spikes": [times]}},
        "projections": [{"from": "in", "to": "c", "target": target, "rule": "all", "weight": weight, "delay": 0}],
    }


def by_cell(rows):
    return [time for _, time in sorted((int(row[2]), float(row[0])) for row in rows[1:])]


def mixed_network(method):
    """Calcium, plasticity, self-events and resets, in cells that cut their steps at different times."""
    draw = random.Random(1)
    cable = ADAPTING["cells"]["adapting"]
    places = {
        "syn": {"at": {"spread": "dend", "count": 3}, "mechanism": "ExpSyn", "set": {"tau": 2}},
        "learner": {"at": "soma(0.5)", "mechanism": "ExpSynSTDP", "set": {"w_max": 0.05}},
        "spike": cable["place"]["spike"],
    }
    point = {"point": {"capacitance": 0.05, "bias": 0.4, "refractory": 0.77}}
    trains = [sorted(draw.uniform(0, 5) for _ in range(4 * k)) for k in range(5)]

    def link(source, to, target, weight, delay, rule="all"):
        return {"from": source, "to": to, "target": target, "rule": rule, "weight": weight, "delay": delay}

    return {
        "format": 1,
        "run": {"tstop": 6, "dt": 0.05, "sample": 0.15, "timing": "exact", "method": method},
        "mechanisms": [str(EXAMPLES / "mod")],
        "cells": {"cable": {**cable, "place": places}, "point": point},
        "populations": {
            "cables": {"cell": "cable", "count": 5},
            "points": {"cell": "point", "count": 5},
            "in": {"spikes": trains},
        },
        "projections": [
            link("in", "cables", "syn", 0.02, 0.01, "one_to_one"),
            link("in", "points", "spike", 4, 0, "one_to_one"),
            link("points", "cables", "learner", 0.001, 0.83),
            link("cables", "points", "spike", -1, 1.01),
        ],
        "record": {
            f"{name}{k}": {"population": population, "cell": k, **what}
            for k in range(5)
            for name, population, what in [
                ("v", "points", {}),
                ("cai", "cables", {"at": "soma(0.5)", "variable": "cai"}),
                ("ica", "cables", {"at": "soma(0.5)", "variable": "ica"}),
                ("g", "cables", {"of": "learner", "variable": "g"}),
            ]
        },
    }


class Exact(CommandTest):
    def simulate(self, model, *words, **options):
        return self.run_model(model, "--backend", "multicore", *words, **options)

    def traces(self):
        return {name: [float(x) for x in values] for name, *values in zip(*self.table("traces.csv"), strict=True)}

    def assert_order(self, errors, order):
        """Each error is for half the step of the one before."""
        for coarse, fine in itertools.pairwise(errors):
            self.assertAlmostEqual(math.log2(coarse / fine), order, delta=0.2)

    def test_spike_times_in_a_network_converge_at_the_methods_order(self):
        with open(FOLDER / "neuron_spikes.csv", newline="") as file:
            expected = by_cell(list(csv.reader(file)))
        for method, order in [("crank-nicolson", 2), ("backward-euler", 1)]:
            errors = []
            for dt in (0.025, 0.0125, 0.00625, 0.003125):
                self.simulate(RING | {"run": RING["run"] | {"method": method}}, "--dt", dt)
                found = by_cell(self.table("spikes.csv"))
                errors.append(max(abs(a - b) for a, b in zip(found, expected, strict=True)))
            self.assert_order(errors, order)

    def test_events_take_effect_at_their_own_times(self):
        # Two in one step, one on a boundary, two that are one, and one just before a boundary.
        times = [0.512, 0.587, 2.0, 3.33, 3.33, 4.9999]
        model = fed_cell({"point": SILENT}, "spike", times, 3) | {"record": {"v": {"population": "c"}}}
        self.simulate(model)
        traces = self.traces()
        for t, v in zip(traces["time"], traces["v"], strict=True):
            expected = -65 + sum(3 * math.exp((at - t) / 10) for at in times if at < t - 1e-9)
            # The trapezoidal rule's error is at most 18 mV (dt / tau)^2 / (12 e).
            self.assertAlmostEqual(v, expected, delta=6e-5)

    def test_an_event_that_lifts_a_cell_over_its_threshold_fires_it_then(self):
        self.simulate(fed_cell({"point": SILENT | {"v_threshold": -50}}, "spike", [1.234, 6.0], 20))
        self.assertEqual([float(row[0]) for row in self.table("spikes.csv")[1:]], [1.234, 6.0])

    def test_tables_follow_the_pieces_and_self_events_cut_them(self):
        self.write("tabled.mod", TABLED)
        cell = {"point": SILENT, "place": {"own": {"mechanism": "Tabled"}}}
        model = fed_cell(cell, "own", [0.33, 0.41, 7.77], 0.0123) | {"mechanisms": ["tabled.mod"]}
        model["record"] = {name: {"population": "c", "of": "own", "variable": name} for name in ("x", "late")}
        self.simulate(model)
        traces = self.traces()
        for t, x in zip(traces["time"], traces["x"], strict=True):
            self.assertAlmostEqual(x, math.exp(-t / 3), delta=1e-13)
        self.assertLess(traces["late"][-1], 1e-13)

    def test_a_value_kept_from_dt_is_refused(self):
        self.write("stale.mod", STALE)
        cell = {"point": SILENT, "place": {"own": {"mechanism": "Stale"}}}
        done = self.simulate(fed_cell(cell, "spike", [], 0) | {"mechanisms": ["stale.mod"]}, status=2)
        self.assertRegex(done.stderr, r"stale.mod:4\b.*with exact timing dt varies")

    def test_timing_is_checked(self):
        done = self.simulate(fed_cell({"point": SILENT}, "spike", [], 0, timing="precise"), status=2)
        self.assertIn('run.timing: is "precise"; expected "steps" or "exact"', done.stderr)

    def test_without_events_backward_euler_takes_the_same_steps_as_neuron(self):
        found = []
        for timing in ("steps", "exact"):
            model = ADAPTING | {"mechanisms": [str(EXAMPLES / "mod")], "run": {"tstop": 20, "timing": timing}}
            self.simulate(model)
            found.append(self.traces())
        for name, tolerance in [("v", 1e-8), ("calcium", 1e-14)]:
            self.assertLess(max(abs(a - b) for a, b in zip(found[0][name], found[1][name], strict=True)), tolerance)

    def test_bits_do_not_depend_on_the_split_or_the_back_end(self):
        assert_same_bits(self, mixed_network("crank-nicolson"), group_sizes=(1, 3))
        self.assertEqual({row[1] for row in self.table("spikes.csv")[1:]}, {"cables", "points"})

    def test_the_earliest_failure_is_named_though_its_cell_is_behind(self):
        # Cell 1 is delayed by its many events, so cell 0 reaches its own, later failure first.
        model = fed_cell({"point": SILENT | {"v_threshold": 1e6}}, "spike", [], 2000)
        model["populations"] = {
            "c": {"cell": "c", "count": 2},
            "in": {"spikes": [[2.55], [1.55]]},
            "busy": {"spikes": [[], [0.003 * k for k in range(300)]]},
        }
        first = model["projections"][0] | {"rule": "one_to_one"}
        model["projections"] = [first, first | {"from": "busy", "weight": 0}]
        runs = [["--backend", "multicore", "--group-size", size] for size in (1, 2)]
        if GPU_PLUGIN:
            self.set_environment(AXIL_GPU_PLUGIN=GPU_PLUGIN)
            runs.append(["--backend", "gpu", "--group-size", 2])
        for words in runs:
            self.assertRegex(self.run_model(model, *words, status=1).stderr, r"cell 1\b.* mV at 1\.6 ms")


if __name__ == "__main__":
    unittest.main()

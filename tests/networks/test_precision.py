"""Single precision, against closed forms and double precision.

Every model has the same mechanisms, so that the emulated GPU compiles one kernel.
"""

import math
import unittest
from pathlib import Path

from harness import CommandTest
from same_bits import GPU_PLUGIN, assert_same_bits

SLOW = Path(__file__).with_name("precision") / "slow.mod"


def section(name, parent, length, diameter, segments=1):
    return {"name": name, "length": length, "diameter": diameter, "segments": segments} | (
        {"parent": parent} if parent else {}
    )


def tree(amp_nA, twigs):
    """The stub's axial conductance is 1e11 times its shunt."""
    sections = [section("soma", None, 20, 20), section("stub", "soma(1)", 1e-3, 10)]
    sections += [section(f"dend[{k}]", "stub(1)", 90 + 40 * k, 1, 3 + k) for k in range(twigs)]
    return {
        "morphology": {"sections": sections},
        "paint": [
            {"on": "soma", "insert": {"hh": {}}},
            {"on": "dend", "insert": {"pas": {"g": 1e-4, "e": -65}, "slow": {"g": 1e-3}}},
        ],
        "place": {
            "step": {"at": "soma(0.5)", "mechanism": "IClamp", "set": {"dur": 1e9, "amp": amp_nA}},
            "spike": {"at": "soma(0.5)", "threshold": -10},
        },
    }


def firing_trees(**run):
    probes = {"v": {"at": "soma(0.5)"}, "tip": {"at": "dend[0](1)"}, "i": {"at": "soma(0.5)", "variable": "ina"}}
    return {
        "format": 1,
        "run": {"tstop": 20, "precision": "single", **run},
        "mechanisms": [str(SLOW)],
        "cells": {f"c{k}": tree(0.3 + 0.05 * k, 1 + k) for k in range(4)},
        "populations": {"c": {"cell": [f"c{k}" for k in range(4)], "count": 4}},
        "record": {
            f"{name}{k}": {"population": "c", "cell": k, **probe} for name, probe in probes.items() for k in range(4)
        },
    }


def lone_cell(sections, insert, amp_nA, records, **run):
    step = {"at": "cable(0)", "mechanism": "IClamp", "set": {"dur": 1e9, "amp": amp_nA}}
    return {
        "format": 1,
        "run": {"precision": "single", **run},
        "mechanisms": [str(SLOW)],
        "cells": {
            "c": {
                "morphology": {"sections": sections},
                "paint": [{"on": "all", "Ra": 100, "insert": insert}],
                "place": {"step": step},
            }
        },
        "populations": {"c": {"cell": "c"}},
        "record": {name: {"population": "c", **record} for name, record in records.items()},
    }


class Precision(CommandTest):
    def simulate(self, model, *words):
        """The traces, by name."""
        self.run_model(model, "--backend", "multicore", *words)
        return {name: list(map(float, values)) for name, *values in zip(*self.table("traces.csv"), strict=True)}

    def test_a_passive_cable_settles_where_it_should(self):
        n, length_cm, diameter_cm, leak, amp_nA = 50, 0.05, 1e-4, 5e-5, 0.02
        records = {f"v{k}": {"at": f"cable({(k + 0.5) / n})"} for k in range(n)}
        sections = [section("cable", None, 1e4 * length_cm, 1e4 * diameter_cm, n)]
        traces = self.simulate(
            lone_cell(sections, {"pas": {"g": leak, "e": -65}}, amp_nA, records, tstop=500, sample=500)
        )
        shunt_uS = 1e6 * leak * math.pi * diameter_cm * length_cm / n
        axial_uS = 1e6 * math.pi * diameter_cm**2 / 4 / (100 * length_cm / n)
        shape = [math.cosh(math.acosh(1 + shunt_uS / axial_uS / 2) * (n - k - 0.5)) for k in range(n)]
        rises_mV = [amp_nA / shunt_uS * part / sum(shape) for part in shape]
        for k in range(n):
            # Each node rounds the current that passes through it.
            self.assertAlmostEqual(traces[f"v{k}"][-1], -65 + rises_mV[k], delta=n * 2**-24 * rises_mV[0])

    def test_a_slow_gate_does_not_stall(self):
        # A step of this gate is about four units in a float's last place.
        records = {"m": {"at": "cable(0.5)", "variable": "slow.m"}}
        insert = {"pas": {"e": -47.3}, "slow": {}}
        model = lone_cell([section("cable", None, 20, 20)], insert, 0, records, tstop=5000, sample=500, v_init=-47.3)
        traces, steady = self.simulate(model), 1 / (1 + math.exp(-2.7 / 7))
        for time_ms, m in zip(traces["time"], traces["m"], strict=True):
            self.assertAlmostEqual(m, steady + (0.5 - steady) * math.exp(-time_ms / 10000), delta=1e-7)

    def test_firing_cells_stay_near_double_precision(self):
        for run in ({}, {"method": "crank-nicolson"}, {"fit_rates": False}):
            double = self.simulate(firing_trees(precision="double", **run))
            spikes = self.table("spikes.csv")
            self.assertEqual(self.report()["precision"], "double")
            single = self.simulate(firing_trees(**run))
            self.assertEqual(self.report()["precision"], "single")
            self.assertGreater(len(spikes), 4)
            self.assertEqual(self.table("spikes.csv"), spikes)
            largest = max(abs(a - b) for name in double for a, b in zip(double[name], single[name], strict=True))
            # A spike rises at 300 mV/ms, so this is a shift of 7 ns.
            self.assertLess(largest, 2e-3, run)
            self.assertGreater(largest, 1e-7, run)

    def test_bits_do_not_depend_on_the_split_or_the_back_end(self):
        for method in ("backward-euler", "crank-nicolson"):
            assert_same_bits(self, firing_trees(method=method, tstop=5), group_sizes=(1,))

    def test_copies_abreast_have_the_bits_of_one(self):
        alone = self.simulate(firing_trees(tstop=5))
        copies = self.simulate(firing_trees(tstop=5) | {"ensemble": {"copies": 16}}, "--threads", 1)
        for name in alone.keys() - {"time"}:
            self.assertEqual(copies[f"{name}[11]"], alone[name], name)

    def test_a_checkpoint_resumes_under_either(self):
        whole = self.simulate(firing_trees(tstop=5))
        self.simulate(firing_trees(tstop=2), "--checkpoint", "saved")
        for precision in ("single", "double"):
            self.out = self.folder / precision
            last = self.simulate(firing_trees(tstop=5, precision=precision), "--resume", "saved")["v3"][-1]
            self.assertAlmostEqual(last, whole["v3"][-1], delta=2e-3)
            self.assertEqual(last == whole["v3"][-1], precision == "single")

    def test_a_voltage_beyond_the_limit_fails_the_run(self):
        self.set_environment(AXIL_GPU_PLUGIN=GPU_PLUGIN or "")
        model = firing_trees(precision="double", v_limit=70, tstop=5)
        model["cells"]["c2"]["place"]["step"]["set"]["amp"] = -2
        expected = self.run_model(model, "--backend", "multicore", status=1).stderr
        model["run"]["precision"] = "single"
        for backend in ["multicore", "gpu"] if GPU_PLUGIN else ["multicore"]:
            said = self.run_model(model, "--backend", backend, status=1).stderr
            self.assertRegex(said, r"cell 2\b.* mV at ")
            self.assertEqual(said.split(" mV at ")[1].split()[0], expected.split(" mV at ")[1].split()[0])

    def test_the_key_is_checked_and_shown(self):
        self.assertIn("single precision", self.axil("inspect", self.save(firing_trees())).stdout)
        for run, words in [({"precision": "half"}, '"double" or "single"'), ({"timing": "exact"}, "exact timing")]:
            said = self.run_model(firing_trees(**run), status=2).stderr
            self.assertIn("run.precision", said)
            self.assertIn(words, said)


if __name__ == "__main__":
    unittest.main()

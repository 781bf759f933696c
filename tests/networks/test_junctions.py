"""Gap junctions: which a model makes, what they do, and that no way of splitting a run changes that.

junctions/*/ holds NEURON 9.0's results for junctions/model.json with each method, from bench/run_neuron.py.
"""

import csv
import itertools
import json
import math
import os
import shutil
import statistics
import unittest
from pathlib import Path

from harness import CommandTest

DATA = Path(__file__).with_name("junctions")
METHODS = ["backward-euler", "crank-nicolson"]
GPU = os.environ.get("AXIL_EMULATED_GPU")
needs_gpu = unittest.skipUnless(GPU, "needs the emulated GPU")

CAPACITANCE_NF, LEAK_US, BIAS_NA = 0.1, 0.01, 0.1
POINT = {"capacitance": CAPACITANCE_NF, "leak": LEAK_US, "v_rest": -65, "v_threshold": 500}
FORK = json.loads((DATA / "model.json").read_text())["cells"]["fork"]


def pair(conductance, **run):
    """Two passive cells, of which the first gets a steady current."""
    return {
        "format": 1,
        "run": {"tstop": 10, "sample": 1, **run},
        "cells": {"fed": {"point": {**POINT, "bias": BIAS_NA}}, "plain": {"point": POINT}},
        "populations": {"pair": {"cell": ["fed", "plain"], "count": 2}},
        "junctions": [{"from": "pair", "to": "pair", "rule": "all", "conductance": conductance}],
        "record": {f"v{cell}": {"population": "pair", "cell": cell} for cell in range(2)},
    }


def exact_pair(conductance, time):
    """The sum of the two voltages relaxes through the leak, and their difference through the junction too."""
    total, gap = (BIAS_NA / g * -math.expm1(-time * g / CAPACITANCE_NF) for g in [LEAK_US, LEAK_US + 2 * conductance])
    return [-65 + (total + gap) / 2, -65 + (total - gap) / 2]


def network(*sets, count=6, **run):
    """Sets are within "a" unless they say otherwise."""
    return {
        "format": 1,
        "run": {"tstop": 0, **run},
        "cells": {"dot": {"point": POINT}, "fork": FORK, "timer": {"place": {"s": {"mechanism": "NetStim"}}}},
        "populations": {
            "a": {"cell": "dot", "count": count, "positions": {"grid": [count, 1, 1], "spacing": 10}},
            "b": {"cell": "dot", "count": 3},
            "forks": {"cell": "fork", "count": 3},
            "mixed": {"cell": ["fork", "dot"], "count": 4},
            "timers": {"cell": "timer"},
            "given": {"spikes": [[1]]},
        },
        "junctions": [
            {key: value for key, value in {"from": "a", "to": "a", "conductance": 1e-4, **one}.items() if value != ""}
            for one in sets
        ],
    }


def in_forks(**keys):
    return {"from": "forks", "to": "forks", "rule": "all", **keys}


def spiking_network(n_cells, rule, **run):
    """Cable cells, coupled by the rule, that drive each other and point neurons; some of those are coupled to them."""
    fork = {**FORK, "place": {**FORK["place"], "syn": {"at": "dend[0](0.5)", "mechanism": "ExpSyn", "set": {"tau": 1}}}}
    return {
        "format": 1,
        "run": {"tstop": 5, "sample": 0.5, **run},
        "cells": {"fork": fork, "dot": {"point": {"capacitance": 0.02, "bias": 0.2, "refractory": 0.5}}},
        "populations": {"net": {"cell": "fork", "count": n_cells}, "dots": {"cell": "dot", "count": 5}},
        "drives": [{"to": "net", "target": "syn", "weight": 0.02, "poisson": {"rate": 400}}],
        "projections": [
            {"from": source, "to": "net", "target": "syn", "rule": {"shift": 3}, "weight": 0.01, "delay": 1.03}
            for source in ["net", "dots"]
        ],
        "junctions": [
            {"from": "net", "to": "net", "at": "dend[1](0.5)", "rule": rule, "conductance": {"uniform": [1e-3, 3e-3]}},
            {"from": "dots", "to": "net", "at": "soma(0.5)", "rule": {"shift": 1}, "conductance": 0.002},
        ],
        "record": {f"v{i}": {"population": "net", "cell": i, "at": "dend[1](0.5)"} for i in range(0, n_cells, 3)},
    }


def small_sets(**run):
    return spiking_network(46, {"shift": 23}, **run)


def one_large_set(**run):
    """A ring with 644 nodes, which no tile holds."""
    return spiking_network(46, {"shift": 1}, **run)


class JunctionTest(CommandTest):
    def traces(self):
        return [[float(value) for value in row] for row in self.table("traces.csv")[1:]]

    def refusal(self, model, *words):
        return self.run_model(model, *words, status=2).stderr


class PhysicsTest(JunctionTest):
    def worst_error(self, conductance, **run):
        self.run_model(pair(conductance, **run))
        return max(
            abs(found - wanted)
            for time, *row in self.traces()
            for found, wanted in zip(row, exact_pair(conductance, time), strict=True)
        )

    def test_two_cells_approach_the_closed_form_in_first_order(self):
        for method in METHODS:
            coarse, fine = (self.worst_error(0.02, dt=dt, method=method) for dt in [0.01, 0.005])
            # Over the lag the voltage moves by up to 0.01 mV, and the error must be a fraction of that.
            self.assertLess(coarse, 0.005)
            self.assertAlmostEqual(math.log2(coarse / fine), 1, delta=0.01)

    def test_steady_state_is_exact_however_strong_the_junction(self):
        # 20 uS times dt is five times the capacitance. The slowest mode then has 60 ms.
        for conductance in [0.02, 20]:
            self.assertLess(self.worst_error(conductance, tstop=1500, sample=1500), 1e-8)

    def test_lag_acts_as_added_capacitance(self):
        conductance, dt = 1, 0.025
        warning = self.run_model(pair(conductance)).stderr
        self.assertIn('at a step of 0.025 ms the 1 uS at cell 0 of "pair" act like 25% more capacitance', warning)
        kept = 1 / (1 + dt * LEAK_US / (CAPACITANCE_NF + conductance * dt))
        for time, first, second in self.traces():
            self.assertAlmostEqual(first + second + 130, BIAS_NA / LEAK_US * (1 - kept ** (time / dt)), delta=1e-8)

    def test_short_segments_do_not_cause_a_warning(self):
        model = network(in_forks(at="dend[1](0.5)", conductance=0.002))
        model["cells"]["fork"] = json.loads(json.dumps(FORK).replace('"segments": 5', '"segments": 2001'))
        self.assertNotIn("warning", self.run_model(model).stderr)

    def test_crank_nicolson_runs_up_to_its_limit_and_is_refused_beyond(self):
        # The limit is 2 C / g = 0.02 ms.
        model = pair(10, method="crank-nicolson", tstop=600, sample=600)
        message = self.refusal(model)
        self.assertIn('dt is 0.025 ms, at which the gap junctions at cell 0 of "pair" can make', message)
        self.assertIn("expected less than 0.02 ms", message)
        self.run_model(model, "--dt", 0.0199)
        self.assertAlmostEqual(self.traces()[-1][1], exact_pair(10, 600)[0], delta=1e-6)

    def check_against_neuron(self, *words):
        shutil.copy(DATA / "contacts.csv", self.folder)
        model = json.loads((DATA / "model.json").read_text())
        for method in METHODS:
            model["run"]["method"] = method
            self.run_model(model, *words)
            self.assertEqual((self.out / "spikes.csv").read_text(), (DATA / method / "spikes.csv").read_text())
            _, *expected = csv.reader((DATA / method / "traces.csv").read_text().splitlines())
            for row, wanted_row in zip(self.traces(), expected, strict=True):
                for found, wanted in zip(row, wanted_row, strict=True):
                    # Rounding, which a spike's rise magnifies.
                    self.assertAlmostEqual(found, float(wanted), delta=1e-6)

    def test_cable_cells_give_neurons_results(self):
        self.check_against_neuron()

    @needs_gpu
    def test_cable_cells_give_neurons_results_on_the_gpu(self):
        self.set_environment(AXIL_GPU_PLUGIN=GPU)
        self.check_against_neuron("--backend", "gpu")


class SameBitsTest(JunctionTest):
    def results(self, model, *words, backend="multicore"):
        self.run_model(model, "--format", "npy", "--backend", backend, *words)
        self.assertGreater(self.report()["spikes"], 10)
        return self.contents(["spikes.npy", "traces.npy"])

    def test_threads_and_groups_change_nothing(self):
        for make, timing in itertools.product([small_sets, one_large_set], ["steps", "exact"]):
            model = make(timing=timing)
            expected = self.results(model, "--threads", 1)
            self.assertNotEqual(self.results({**model, "junctions": []}), expected)
            for words in [["--threads", 3], ["--threads", 2, "--group-size", 1], ["--threads", 1, "--group-size", 7]]:
                self.assertEqual(self.results(model, *words), expected, [make.__name__, timing, words])

    def test_resuming_changes_nothing(self):
        model, checkpoint = one_large_set(), self.folder / "checkpoint"
        expected = self.results(model)
        self.run_model(model, "--format", "npy", "--tstop", 2.325, "--checkpoint", checkpoint)
        self.assertEqual(self.results(model, "--resume", checkpoint, "--threads", 3), expected)

    @needs_gpu
    def test_gpu_gives_the_same_bits_with_no_more_copies(self):
        self.set_environment(AXIL_GPU_PLUGIN=GPU)
        for model in [small_sets(), one_large_set()]:
            self.results({**model, "junctions": []}, "--threads", 1, backend="gpu")
            uncoupled = self.report()
            found = self.results(model, "--threads", 1, backend="gpu")
            self.assertEqual(self.report()["periods"], uncoupled["periods"])
            self.assertLessEqual(self.report()["gpu"]["copies"], uncoupled["gpu"]["copies"])
            self.assertEqual(self.results(model, "--threads", 2, "--group-size", 7, backend="gpu"), found)
            expected = self.results(model)
            # Only these fuse multiplications and additions as a GPU does.
            if self.report()["processor"] in {"avx2", "avx512"}:
                self.assertEqual(found, expected)


class RuleTest(JunctionTest):
    def export(self, *sets, **options):
        """Each set's rows."""
        self.warnings = self.axil("export", self.save(network(*sets, **options)), "--out", self.out).stderr
        tables = (self.table(f"junction-{i}.csv")[1:] for i in range(len(sets)))
        return [[(int(source), int(cell), float(g)) for source, cell, g in table] for table in tables]

    def pairs(self, *sets, **options):
        return [[row[:2] for row in rows] for rows in self.export(*sets, **options)]

    def test_within_a_population_each_pair_is_coupled_once(self):
        rules = ["all", {"probability": 1, "self": True}, {"in_degree": 5}, {"shift": 1}, {"shift": 3}, "one_to_one"]
        *full, ring, opposite, none = self.pairs(*({"rule": rule} for rule in rules))
        for pairs in full:
            self.assertEqual(sorted(tuple(sorted(pair)) for pair in pairs), list(itertools.combinations(range(6), 2)))
        self.assertEqual(sorted(ring), [(i, (i + 1) % 6) for i in range(6)])
        self.assertEqual(sorted(map(sorted, opposite)), [[0, 3], [1, 4], [2, 5]])
        self.assertEqual(none, [])
        self.assertIn("junctions[5]: makes no junctions", self.warnings)

    def test_between_populations_rules_are_those_of_projections(self):
        rules = ["all", {"shift": -1}, {"in_degree": 8, "repeats": True}]
        full, shifted, drawn = self.pairs(*({"to": "b", "rule": rule} for rule in rules))
        self.assertEqual(full, [(source, cell) for cell in range(3) for source in range(6)])
        self.assertEqual(sorted(shifted), [(source, (source - 1) % 3) for source in range(6)])
        self.assertEqual([cell for _, cell in drawn], sorted([0, 1, 2] * 8))

    def test_two_sites_make_each_direction_another_junction(self):
        apart, in_one_segment = self.pairs(
            in_forks(at=["soma(0.5)", "dend[1](0.5)"]), in_forks(at=["soma(0.4)", "soma(0.5)"])
        )
        self.assertEqual(sorted(apart), list(itertools.product(range(3), repeat=2)))
        self.assertEqual(sorted(in_one_segment), list(itertools.permutations(range(3), 2)))

    def test_random_rules_have_their_stated_chances(self):
        near = {"probability": 1, "distance": {"within": 25}}
        likely, chosen, close = self.export(
            {"rule": {"probability": 0.1}, "conductance": {"uniform": [1e-4, 3e-4]}},
            {"rule": {"in_degree": 20}},
            {"rule": near},
            count=200,
        )
        for rows in [likely, chosen]:
            self.assertEqual(len({frozenset(row[:2]) for row in rows if row[0] != row[1]}), len(rows))
        # Four standard deviations each, for 19,900 pairs.
        self.assertAlmostEqual(len(likely), 1990, delta=4 * math.sqrt(1990 * 0.9))
        self.assertAlmostEqual(statistics.mean(g for *_, g in likely), 2e-4, delta=4 * 2e-4 / math.sqrt(12 * 1990))
        ends = [cell for row in chosen for cell in row[:2]]
        self.assertGreaterEqual(min(map(ends.count, range(200))), 20)
        self.assertEqual({row[:2] for row in close}, {(i, j) for j in range(200) for i in [j - 2, j - 1] if i >= 0})

    def test_table_keeps_its_order_and_couples_mirrored_rows_once(self):
        self.write("t.csv", "source,cell,conductance\n2,1,0.002\n0,1,0.001\n1,2,0.002\n0,1,0.001\n")
        table = {"rule": {"file": "t.csv"}, "conductance": ""}
        within, between = self.export(table, {**table, "to": "b"})
        self.assertEqual(within, [(2, 1, 0.002), (0, 1, 0.001)])
        self.assertEqual(between, [(2, 1, 0.002), (0, 1, 0.001), (1, 2, 0.002), (0, 1, 0.001)])
        self.assertIn("junctions[0].rule.file: a pair of sites is coupled once, so of the 4 rows only 2", self.warnings)

    def test_type_without_a_junction_need_not_have_the_site(self):
        self.write("t.csv", "source,cell\n0,2\n")
        mixed = {"from": "mixed", "to": "mixed", "at": "dend[1](0.5)", "rule": {"file": "t.csv"}}
        self.assertEqual(self.pairs(mixed), [[(0, 2)]])

    def test_exported_model_gives_the_same_results(self):
        self.write("t.csv", "source,cell,source_section,source_x\n0,7,2,0.3\n")
        model = spiking_network(9, {"in_degree": 2})
        model["junctions"].append({**model["junctions"][0], "rule": {"file": "t.csv"}})
        self.run_model(model)
        expected = self.contents()
        self.axil("export", self.save(model), "--out", "tables")
        self.axil("run", "tables/exported.json", "--out", self.out)
        self.assertEqual(self.contents(), expected)


class RefusalTest(JunctionTest):
    def test_sets(self):
        for keys, message in [
            ({"rule": "all", "conductance": -1}, "conductance: is -1; expected a finite number, zero or more"),
            ({"rule": "all", "conductance": ""}, "conductance: is missing"),
            ({"rule": "all", "weight": 1}, "weight: unknown key"),
            ({"rule": "all", "to": "given"}, 'to: "given" holds spike trains'),
            ({"rule": "all", "from": "timers"}, 'at: cell type "timer" has no membrane'),
            ({"rule": "one_to_one", "to": "b"}, 'rule: "one_to_one" needs equal sizes'),
            ({"rule": {"in_degree": 2, "repeats": True}}, "rule.repeats: within one population"),
            (in_forks(), 'at: is missing; expected a site such as "soma[0](0.5)"'),
            (in_forks(at=["soma(0.5)"]), 'at: is ["soma(0.5)"]; expected one site, or a list of two'),
            (in_forks(at="dend[2](0.5)"), 'at: cell type "fork" has no section dend[2]'),
            (in_forks(at="dend[1](1)"), 'at: dend[1](1) in cell type "fork" is a section\'s end'),
            (in_forks(at="dend[0](0)"), 'at: dend[0](0) in cell type "fork" is a section\'s end'),
            (in_forks(at="soma(0)"), 'at: soma[0](0) in cell type "fork" is a section\'s end'),
        ]:
            self.assertIn(f"model.json: junctions[0].{message}", self.refusal(network(keys)))

    def test_too_many_are_refused_before_any_is_made(self):
        message = self.refusal(network({"rule": "all"}, count=100_000))
        self.assertIn("junctions[0].rule: makes about 5000000000 junctions; expected at most", message)

    def test_tables(self):
        for text, message in [
            ("source,cell\n0,1\n0,3", 't.csv:3: cell is 3, but "forks" has 3'),
            ("source,cell\n0,1\n1,1", "t.csv:3: both ends lie in one compartment of cell 1"),
            ("source,cell,conductance\n0,1,2\n1,0,3", "t.csv:3: conductance is 3, but line 2 joins the same two sites"),
            ("source,cell,section\n0,1,0", 't.csv has the column "section" but not "x"'),
            ("source,cell,section,x\n0,1,3,0.5", 't.csv:2: section is 3, but cell type "fork" has 3'),
            ("source,cell,source_section,source_x\n0,1,0,1.5", "t.csv:2: source_x is 1.5; expected a position"),
            ("source,cell,section,x\n0,1,2,1", "t.csv:2: dend[1](1) in cell type"),
        ]:
            self.write("t.csv", text)
            self.assertIn(message, self.refusal(network(in_forks(at="soma(0.5)", rule={"file": "t.csv"}))))


if __name__ == "__main__":
    unittest.main()

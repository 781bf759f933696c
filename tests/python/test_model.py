"""Building, loading and saving models."""

import json
import os
import pickle
import shutil
import unittest
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
from support import EXAMPLES, NETWORK, Case, ball, passive_mV, run

import axil


def driven(spikes, **connection):
    model = ball("hh", amp=0, count=3)
    model.population("input", spikes=spikes)
    model.projection("input", "cells", target="syn", **connection)
    return model


def random_network():
    random = np.random.default_rng(1)
    edges = {"source": random.integers(5, size=40), "cell": random.integers(3, size=40, dtype=np.int32)}
    edges |= {"weight": random.random(40) / 300, "delay": 1 + random.random(40)}
    return driven([random.random(n) * 20 for n in (3, 0, 4, 1, 2)], edges=edges)


class Building(Case):
    def test_keywords_are_the_keys_of_the_file(self):
        model = axil.Model(np.float32(50), dt=np.array(0.0125), tables=np.False_, globals={"kdr": {"q10": np.int8(2)}})
        cell = model.cell("stick", file=Path("/shapes/a.swc"), drop=("axon",), segments={"chunk": np.int64(40)})
        cell.section("tip", parent="soma(1)", length=9, diameter=np.array([2.0, 1.0]), segments=np.uint8(3))
        cell.paint(np.array(["soma", "tip"]), insert={"pas": {"g": "0.001*diam"}}, cm=2, Ra=90, ions={"ek": -80})
        cell.place("syn", at={"spread": "tip", "count": 2}, mechanism="ExpSyn", set={"tau": np.float64(2)})
        model.population("cells", cell=[cell, "stick"], count=4)
        self.assertEqual(model.projection("cells", "cells", target="syn", rule={"shift": 1}, weight=0.5, delay=1), 0)
        model.record("g", cell=np.int32(1), of="syn", site=1, variable="g")
        expected = """{
            "format": 1, "run": {"tstop": 50.0, "dt": 0.0125, "tables": false}, "globals": {"kdr": {"q10": 2}},
            "cells": {"stick": {
                "morphology": {"file": "/shapes/a.swc", "drop": ["axon"], "segments": {"chunk": 40}, "sections": [
                    {"name": "tip", "parent": "soma(1)", "length": 9, "diameter": [2.0, 1.0], "segments": 3}]},
                "paint": [{"on": ["soma", "tip"], "cm": 2, "Ra": 90, "insert": {"pas": {"g": "0.001*diam"}},
                           "ions": {"ek": -80}}],
                "place": {"syn": {"at": {"spread": "tip", "count": 2}, "mechanism": "ExpSyn", "set": {"tau": 2.0}}}}},
            "populations": {"cells": {"cell": ["stick", "stick"], "count": 4}},
            "projections": [
                {"from": "cells", "to": "cells", "target": "syn", "rule": {"shift": 1}, "weight": 0.5, "delay": 1}],
            "record": {"g": {"population": "cells", "cell": 1, "of": "syn", "site": 1, "variable": "g"}}}"""
        self.assertEqual(json.dumps(model.to_dict()), json.dumps(json.loads(expected)))

    def test_bad_values_are_refused_with_their_place(self):
        model = ball()
        before, cell = model.to_dict(), model.cells["ball"]
        with self.refused("cells.ball.paint[1].insert.pas.g: is nan"):
            cell.paint("all", insert={"pas": {"g": np.float32("nan")}})
        with self.refused("sections[1].points[1][2]: is inf"):
            cell.section("dend", points=np.array([[0, 0, 0, 1], [0, 0, np.inf, 1]]))
        with self.refused("populations.input.spikes[1][0]: is nan"):
            model.population("input", spikes=[[1], [np.nan]])
        with self.refused("populations.input.spikes[0]", "expected a list"):
            model.population("input", spikes=[1, 2])
        with self.refused("count: is 3", "2"):
            model.population("input", spikes=[[1], [2]], count=3)
        with self.refused("cells.ball.paint[1].cm: is 1j"):
            cell.paint("all", cm=1j)
        for edges, phrase in [
            ({"source": [0, 0], "cell": [0, 0], "weight": [1, np.nan]}, "projections[0].edges.weight[1]: is nan"),
            ({"source": [0, 0], "cell": [0]}, "source has 2, cell has 1"),
            ({"source": ["0"], "cell": [0]}, "edges.source: is ['0']"),
            (np.zeros((2, 2)), "expected arrays by column name"),
            (None, "neither"),
        ]:
            with self.refused(phrase):
                model.projection("cells", "cells", target="syn", edges=edges, delay=1)
        with self.refused("weight: is an array"):
            model.projection("cells", "cells", target="syn", rule="all", weight=[1], delay=1)
        with self.refused("cells.ball.place.syn: exists already"):
            cell.place("syn", at="soma(0.5)", threshold=0)
        self.assertEqual(model.to_dict(), before)
        model.run["celsius"] = float("nan")
        with self.refused("run.celsius: is nan"):
            axil.Simulation(model)

    def test_the_library_checks_the_whole(self):
        with self.refused("run", "celcius"):
            ball(celcius=30).inspect()

    def test_messages_speak_of_what_was_given(self):
        for spikes, edges, pattern in [
            ([[1]], {"source": [0], "cell": [7]}, r"^projections\[0\]\.edges, row 0: cell is 7"),
            ([[1]], {"pre": [0]}, r'^projections\[0\]\.edges: unknown column "pre"; the columns are source, cell'),
            ([[1, -2]], {"source": [0], "cell": [0]}, r"^populations\.input\.spikes, row 1: time is -2"),
        ]:
            with self.assertRaisesRegex(axil.InputError, pattern):
                driven(spikes, edges=edges, weight=1, delay=1).inspect()

    def test_a_list_in_paint_hints_at_values_that_vary(self):
        values = np.linspace(1, 2, 40)
        for paint in {"insert": {"pas": {"g": values}}}, {"cm": values}, {"ions": {"ek": values}}:
            model = ball("hh")
            model.cells["ball"].paint("soma", **paint)
            with self.refused('{"each": values}', "formula"):
                model.inspect()

    def test_the_run_settings_are_no_method(self):
        for model in ball(), axil.Model.load(NETWORK):
            with self.refused("axil.Simulation(model).run()", kind=TypeError):
                model.run()
            self.assertEqual(pickle.loads(pickle.dumps(model)).run, model.run)
            self.assertIs(type(model.to_dict()["run"]), dict)

    def test_warnings_point_at_the_caller(self):
        model = ball()
        model.cells["ball"].paint("apic", cm=2)
        with self.assertWarnsRegex(axil.ModelWarning, r"^cells\.ball.*apic") as caught:
            axil.Simulation(model)
        self.assertEqual(caught.filename, __file__)

    def test_arrays_give_what_lists_and_rules_give(self):
        trains = [[1, 12.5], [], [4]]
        data = driven(trains, rule="one_to_one", weight=0.02, delay=1).to_dict()
        data["populations"]["input"] = {"spikes": trains}
        expected = run(axil.Model.from_dict(data))
        self.assertEqual(sorted(set(expected.spikes["cell"])), [0, 2])

        edges = np.array([(i, i) for i in range(3)], [("source", "i2"), ("cell", "u1")])
        columns = {"time": np.array([4, 1, 12.5]), "cell": [2, 0, 0]}
        model = driven(columns, edges=edges, weight=np.full(3, 0.02), delay=1)
        columns["time"][:] = 0
        self.assert_same(run(model), expected)
        self.assertIsInstance(model.to_dict()["populations"]["input"]["spikes"]["file"], str)
        self.assert_same(run(axil.Model.from_dict(model.to_dict(), model.tables)), expected)
        with self.refused("typo.csv"):
            axil.Model.from_dict(data, {"typo.csv": columns})

    def test_pickle(self):
        model = random_network()
        expected = run(model)
        self.assert_same(run(pickle.loads(pickle.dumps(model))), expected)

    def test_reprs(self):
        model = ball()
        self.assertEqual(repr(model), "<axil.Model: 30 ms; 1 cell type; populations 'cells'; 0 projections; 1 trace>")
        self.assertIn("1 section; mechanisms 'pas'; labels 'step'", repr(model.cells["ball"]))
        self.assertIn("at 0 of 30 ms: 1 cell, 1 compartment, 0 connections", repr(axil.Simulation(model)))
        self.assertEqual(repr(run(model)), "<axil.Result: 0 spikes; 1201 samples from 0 to 30 ms of 'v'>")


class Compiling(Case):
    def test_a_tilde_is_the_home_folder(self):
        with mock.patch.dict(os.environ, HOME=str(NETWORK.parent)):
            self.assertEqual(axil.Model.load("~/network.json").to_dict(), axil.Model.load(NETWORK).to_dict())

    def test_assignments_that_would_do_nothing_are_refused(self):
        model = ball()
        for owner, name in (model, "celsius"), (model.cells["ball"], "Ra"), (axil.Simulation(model), "dt"):
            with self.assertRaisesRegex(AttributeError, f"{name} cannot be assigned"):
                setattr(owner, name, 1)
        model.run |= {"dt": 0.05}
        self.assertEqual(model.inspect()["run"]["dt"], 0.05)

    def test_only_a_changed_model_is_compiled_again(self):
        for model in (random_network(), axil.Model.load(NETWORK)):
            first = axil.Simulation(model)
            self.assertEqual((model.globals, model.mechanisms), ({}, []))
            self.assertIs(axil.Simulation(model, threads=1)._model, first._model)
            model.run["celsius"] = 10
            self.assertIsNot(axil.Simulation(model)._model, first._model)

    def test_a_simulation_outlives_changes_to_its_model(self):
        model = ball()
        simulation = axil.Simulation(model)
        model.run["tstop"] = 1
        model.cells["ball"].paint("all", cm=5)
        model.records.clear()
        self.assertEqual(run(model).traces, {})
        del model
        np.testing.assert_allclose(simulation.run().traces["v"], passive_mV(range(1201)), atol=1e-11, rtol=0)

    def test_an_edited_file_is_read_again(self):
        spikes = self.folder / "input.csv"
        spikes.write_text("time,cell\n1,0\n")
        model = driven(spikes, rule="all", weight=0.02, delay=1)
        self.assertEqual(run(model).report["events"], 3)
        spikes.write_text("time,cell\n1,0\n15,0\n")
        self.assertEqual(run(model).report["events"], 6)


class Files(Case):
    def test_a_bad_file_gets_the_message_of_the_command(self):
        path = self.folder / "bad.json"
        for text in ('{"format": 1,\n "format": 1}', '{"format": 1, "run": {"tstop": -1}}', "[", None):
            path.write_text(text) if text else path.unlink()
            with self.assertRaises(axil.InputError) as caught:
                axil.Model.load(path)
            self.assertIn(str(path), str(caught.exception))
            self.assertIn(str(caught.exception), self.command("inspect", path).stderr)

    def test_a_changed_model_is_saved_elsewhere_and_can_be_moved(self):
        project = self.folder / "project"
        shutil.copytree(EXAMPLES / "mod", project / "mod")
        for name in ("network.json", "pyramid.swc"):
            shutil.copy(EXAMPLES / name, project)
        os.chdir(project)
        model = axil.Model.load("network.json", mechanisms="mod")
        os.chdir("/")
        model.run["tstop"] = 40
        model.cells["basket"].paint("all", cm=1.5)
        model.record("more", population="baskets", cell=1, at="soma(0.5)")
        expected = run(model)
        model.save(project / "deep" / "er" / "changed.json")
        moved = project.rename(self.folder / "moved") / "deep" / "er" / "changed.json"
        self.assertEqual(json.loads(moved.read_text())["mechanisms"], ["../../mod"])
        self.assert_same(axil.Result.load(self.run_command(moved)), expected)

    def test_tables_read_back_exactly(self):
        model = random_network()
        model.save(self.folder / "net.json")
        self.assertEqual(sorted(os.listdir(self.folder)), ["net.edges-0.csv", "net.json", "net.spikes-1.csv"])
        for name, table in model.tables.items():
            saved = np.genfromtxt(self.folder / f"net.{name}", delimiter=",", names=True)
            for column, values in table.items():
                np.testing.assert_array_equal(saved[column], values)
        expected = run(model)
        self.assertGreater(len(expected.spikes), 0)
        self.assert_same(axil.Result.load(self.run_command(self.folder / "net.json")), expected)

    def test_saving_spares_the_inputs(self):
        path, edges = self.folder / "net.json", self.folder / "net.edges-0.csv"
        random_network().save(path)
        model, before = axil.Model.load(path), edges.read_bytes()
        with self.refused("replace_source=True"):
            model.save(path)
        (self.folder / "link.json").symlink_to(edges)
        with self.refused("the model reads this file"):
            model.save(self.folder / "link.json", replace_source=True)

        # The new table would take the name of the file that the other projection reads.
        first = model.projections.pop()
        model.projection("input", "cells", target="syn", edges={"source": [0], "cell": [1]}, weight=0.01, delay=1)
        model.projections.append(first)
        model.save(path, replace_source=True)
        self.assertEqual(edges.read_bytes(), before)
        self.assertEqual([it["connections"] for it in axil.Model.load(path).inspect()["projections"]], [1, 40])

    def test_silent_trains_draw_no_warning(self):
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            self.assertEqual(run(driven([[], []], rule="all", weight=1, delay=1)).report["connections"], 6)


class Importing(Case):
    def test_extras_are_imported_only_when_used(self):
        code = "import sys, axil; axil.Model(1); print({'matplotlib', 'pandas', 'neuron'} & set(sys.modules))"
        self.assertEqual(self.python(code), "set()\n")

    def test_version_is_the_librarys(self):
        self.assertIn(axil.__version__, self.command("--version").stdout)


if __name__ == "__main__":
    unittest.main()

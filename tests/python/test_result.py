"""Results, their files and their tables."""

import importlib.util
import pickle
import sys
import unittest
from unittest import mock

import numpy as np
from support import NETWORK, Case, ball, run

import axil

AWKWARD_NAMES = ["007", "1e3", "nan", 'a,"b"', "=1+1", "-cmd|x", "'quoted", "#1", " µ V ", "a;b"]


class Files(Case):
    def test_python_and_the_command_agree(self):
        result = run(axil.Model.load(NETWORK))
        self.assertEqual(set(result.spikes["population"]), {"pyramids", "baskets"})
        loaded = axil.Result.load(self.run_command(NETWORK))
        self.assert_same(result, loaded)
        for key in ("status", "time_ms", "steps", "spikes", "events"):
            self.assertEqual(result.report[key], loaded.report[key])

    def test_names_stay_text(self):
        model = ball("hh", amp=0.3, tstop=5)
        for name in AWKWARD_NAMES:
            model.cells["ball"].place(name, at="soma(0.5)", threshold=0)
            model.population(name, cell="ball")
            model.record(name, population=name, at="soma(0.5)")
        model.save(self.folder / "model.json")
        result = run(model)
        self.assertEqual(list(result.traces), ["v", *AWKWARD_NAMES])
        self.assertEqual(set(result.spikes["detector"]), {"spike", *AWKWARD_NAMES})
        ours, theirs = self.folder / "new" / "folder", self.run_command(self.folder / "model.json")
        result.save(ours)
        for folder in (ours, theirs):
            self.assert_same(axil.Result.load(folder), result)
        self.assertEqual(axil.Result.load(ours).report, result.report)
        self.assertEqual((ours / "spikes.csv").read_bytes(), (theirs / "spikes.csv").read_bytes())
        self.assertEqual(*[(folder / "traces.csv").read_bytes().split(b"\n")[0] for folder in (ours, theirs)])

    def test_an_empty_result(self):
        model = ball()
        model.records.clear()
        model.save(self.folder / "model.json")
        result = run(model)
        result.save(self.folder)
        for each in (
            result,
            axil.Result.load(self.folder),
            axil.Result.load(self.run_command(self.folder / "model.json")),
        ):
            self.assertEqual((len(each.time), each.traces, len(each.spikes)), (0, {}, 0))
            self.assertEqual(each.spikes.dtype.names, ("time", "population", "cell", "detector"))

    def test_saving_spares_the_inputs(self):
        (self.folder / "spikes.csv").write_text("time,cell\n1,0\n")
        model = ball()
        model.population("input", spikes=self.folder / "spikes.csv")
        with self.refused("spikes.csv: is an input"):
            run(model).save(self.folder)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["spikes.csv"])

    def test_damaged_files_are_named(self):
        with self.refused("report.json: cannot read"):
            axil.Result.load(self.folder)
        for name, text in [
            ("report.json", "[]"),
            ("spikes.csv", "time,cell\n"),
            ("spikes.csv", "time,population,cell,detector\n1,a\n"),
            ("traces.csv", "time,v\n0,x\n"),
            ("traces.csv", "time,v\n0\n"),
            ("traces.csv", ""),
        ]:
            run(ball(tstop=1)).save(self.folder)
            (self.folder / name).write_text(text)
            with self.refused(name):
                axil.Result.load(self.folder)


class BinaryFiles(Case):
    def assert_both_write(self, model):
        model.save(self.folder / "model.json")
        result, ours = run(model), self.folder / "ours"
        result.save(ours, format="npy")
        theirs = self.run_command(self.folder / "model.json", "--format", "npy")
        for folder in (ours, theirs):
            loaded = axil.Result.load(folder)
            self.assert_same(loaded, result)
            np.testing.assert_array_equal(loaded.time, result.time)
        self.assertEqual(axil.Result.load(ours).report, result.report)
        for name in ("spikes.npy", "traces.npy"):
            self.assertEqual(np.load(ours / name).dtype, np.load(theirs / name).dtype)
        return np.load(ours / "traces.npy")

    def test_names_stay_text(self):
        model = ball("hh", amp=0.3, tstop=5)
        for name in [*AWKWARD_NAMES, "values", "電圧"]:
            model.population(name, cell="ball")
            model.record(name, population=name, at="soma(0.5)")
        self.assertEqual(self.assert_both_write(model).dtype.names[2:-2], tuple(AWKWARD_NAMES))

    def test_more_traces_than_a_header_holds(self):
        model = ball(tstop=1)
        for index in range(600):
            model.record(f"trace {index}", of="step", variable=("i", "amp", "dur")[index % 3])
        self.assertEqual(self.assert_both_write(model)["values"].shape, (41, 601))

    def test_an_empty_result(self):
        model = ball()
        model.records.clear()
        self.assertEqual(len(self.assert_both_write(model)), 0)

    def test_the_other_format_goes_but_other_files_stay(self):
        result = run(ball("hh", amp=0.3))
        (self.folder / "spikes.csv").write_text("mine")
        result.save(self.folder, format="npy")
        self.assertEqual((self.folder / "spikes.csv").read_text(), "mine")
        axil.Result.load(self.folder).save(self.folder)
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"report.json", "spikes.csv", "traces.csv"})
        self.assert_same(axil.Result.load(self.folder), result)
        with self.refused("format: is 'hdf5'"):
            result.save(self.folder, format="hdf5")

    def test_damaged_files_are_named(self):
        result = run(ball("hh", amp=0.3))
        unnamed = np.array([(1, 0, 0, -1)], "f8,i4,i4,i4")
        unnamed.dtype.names = result.spikes.dtype.names
        for name, damage in [
            ("spikes.npy", lambda path: path.write_bytes(b"")),
            ("spikes.npy", lambda path: np.save(path, result.spikes)),
            ("spikes.npy", lambda path: np.save(path, unnamed)),
            ("traces.npy", lambda path: path.write_bytes(path.read_bytes()[:-8])),
            ("traces.npy", lambda path: np.save(path, np.zeros(3))),
            ("traces.npy", lambda path: np.save(path, np.zeros(3, [("time", object)]))),
            ("traces.npy", lambda path: np.save(path, np.zeros(3, [("time", "f8"), ("values", "f8", (2,))]))),
        ]:
            result.save(self.folder, format="npy")
            damage(self.folder / name)
            with self.refused(name):
                axil.Result.load(self.folder)


class Conversions(Case):
    def test_pickle(self):
        result = run(ball("hh", amp=0.3))
        self.assert_same(pickle.loads(pickle.dumps(result)), result)
        for kind in (axil.Error, axil.InputError, axil.NumericalError, axil.OutOfMemoryError, axil.PlatformError):
            error = kind("message")
            error.result = result
            copy = pickle.loads(pickle.dumps(error))
            self.assertEqual((type(copy), str(copy)), (kind, "message"))
            self.assert_same(copy.result, result)

    @unittest.skipUnless(importlib.util.find_spec("pandas"), "needs pandas")
    def test_pandas(self):
        import pandas

        model = ball("hh", amp=0.3)
        edges = pandas.DataFrame({"source": [0, 0], "cell": [0, 0], "weight": [0.01, 0.02]}, index=[5, 3])
        model.projection("cells", "cells", target="syn", edges=edges, delay=1)
        result = run(model)
        self.assertEqual(result.report["connections"], 2)
        self.assertEqual(list(result.traces_table()), ["time", "v"])
        np.testing.assert_array_equal(result.traces_table()["v"], result.traces["v"])
        self.assertEqual(list(result.spikes_table().itertuples(index=False, name=None)), result.spikes.tolist())

    def test_a_missing_extra_is_named(self):
        with mock.patch.dict(sys.modules, pandas=None), self.refused("extra 'pandas'", kind=ImportError):
            run(ball()).spikes_table()


if __name__ == "__main__":
    unittest.main()

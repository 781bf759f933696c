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

"""Monitors and extracellular stimuli, from arrays to results and their files."""

import json
import os
import pickle
import unittest

import numpy as np
from support import FOREVER_MS, Case, ball, passive_mV, run

import axil

AMPS = np.array([0, 0.1, 0.2])


def monitored(tstop=3, amps=None):
    model = ball(count=2, tstop=tstop)
    model.monitor("somas", at="soma(0.5)", sample=0.5, start=1)
    if amps is not None:
        model.ensemble(vary={"ball.step.amp": amps})
    return model


def cables():
    """Three cells of two types, of 4 and 6 segments, with a current into one end."""
    model = axil.Model(tstop=1)
    for name, count in ("four", 4), ("six", 6):
        cell = model.cell(name)
        cell.section("dend", points=[[0, 0, 0, 2], [600, 0, 0, 2]], segments=count)
        cell.paint("all", insert={"pas": {}})
        cell.place("step", at="dend(0.1)", mechanism="IClamp", set={"dur": 1, "amp": 0.1})
    model.population("cells", cell=["four", "six"], positions=np.array([[0, 0, 0], [0, 30, 0], [0, 0, 70]]))
    model.monitor("v", on="dend")
    return model


def point_source_mV(segments, place_um):
    """What 1 nA from each segment's middle makes at a place, in 0.3 S/m; and the reverse."""
    middles = np.column_stack([segments[f"{axis}0"] + segments[f"{axis}1"] for axis in "xyz"]) / 2
    return 1 / (4 * np.pi * 0.3 * np.linalg.norm(middles - place_um, axis=1))


class MonitorCase(Case):
    def assert_same_monitors(self, actual, expected):
        self.assertEqual(list(actual.monitors), list(expected.monitors))
        for own, other in zip(actual.monitors.values(), expected.monitors.values(), strict=True):
            self.assertEqual((own.columns, own.variable, own.unit), (other.columns, other.variable, other.unit))
            np.testing.assert_array_equal(own.values, other.values, strict=True)
            np.testing.assert_allclose(own.time, other.time, rtol=1e-14)


class Results(MonitorCase):
    def test_closed_form(self):
        somas = run(monitored()).monitors["somas"]
        self.assertEqual((somas.columns, somas.variable, somas.unit), (("0:soma[0](0.5)", "1:soma[0](0.5)"), "v", "mV"))
        np.testing.assert_allclose(somas.time, [1, 1.5, 2, 2.5, 3])
        np.testing.assert_allclose(somas.values, np.tile(passive_mV(np.arange(40, 121, 20)[:, None]), 2), rtol=1e-12)
        self.assertIn("v in mV: 5 samples from 1 to 3 ms", repr(somas))

    def test_the_copy_is_the_last_axis(self):
        result = run(monitored(amps=AMPS))
        expected = passive_mV(np.arange(40, 121, 20)[:, None, None], AMPS).repeat(2, axis=1)
        np.testing.assert_allclose(result.monitors["somas"].values, expected, rtol=1e-12)
        self.assert_same_monitors(result.of_copy(1), run(monitored()))

    def test_stages_reset_and_resume(self):
        model = monitored()
        model.records.clear()
        whole, simulation = run(model), axil.Simulation(model, backend="multicore")
        parts = [simulation.run(until).monitors["somas"].values for until in (0.5, 1.5, 1.7, 3)]
        self.assertEqual([part.shape for part in parts], [(0, 2), (2, 2), (0, 2), (3, 2)])
        np.testing.assert_array_equal(np.concatenate(parts), whole.monitors["somas"].values)
        simulation.reset()
        np.testing.assert_array_equal(simulation.run(1.5).monitors["somas"].values, parts[1])
        resumed = axil.Simulation(model, backend="multicore")
        resumed.resume(simulation)
        np.testing.assert_array_equal(resumed.run().monitors["somas"].values, parts[3])

    def test_an_interrupt_loses_no_row(self):
        def interrupt(time, until):
            raise KeyboardInterrupt

        simulation = axil.Simulation(monitored(), backend="multicore")
        with self.assertRaises(KeyboardInterrupt):
            simulation.run(FOREVER_MS, progress=interrupt)
        self.assert_same_monitors(simulation.run(simulation.time), run(monitored(tstop=simulation.time)))


class Arrays(MonitorCase):
    def test_exported_segments_have_the_order_of_weights(self):
        model, electrodes = cables(), np.array([[100, 10, 20], [400, -50, 0]])
        segments = model.export(segments="cells")
        np.testing.assert_array_equal(segments["cell"], np.repeat([0, 1, 2], [4, 6, 4]))
        matrix = np.asfortranarray([point_source_mV(segments, place) for place in electrodes])
        model.monitor("currents", on="dend", variable="i_membrane")
        model.monitor("electrodes", electrodes=electrodes, sources="point")
        model.monitor("matrix", weights=matrix)
        model.monitor("sparse", weights={"channel": [1, 0], "segment": [5, 13], "weight": [2, 0]})
        monitors = {name: monitor.values for name, monitor in run(model).monitors.items()}
        expected = monitors["currents"] @ matrix.T
        np.testing.assert_allclose(monitors["matrix"], expected, rtol=1e-12, atol=1e-18)
        np.testing.assert_allclose(monitors["electrodes"], expected, rtol=1e-12, atol=1e-18)
        np.testing.assert_allclose(monitors["sparse"], monitors["currents"][:, [5]] * [0, 2], rtol=1e-12, atol=1e-18)

    def test_a_transfer_is_its_electrode(self):
        place, play = np.array([100, 10, 20]), {"time": np.array([0, 1]), "value": np.array([0, -5.0])}
        models = cables(), cables()
        models[0].stimulus("cells", electrode=place, play=play)
        transfer_mV_per_uA = 1000 * point_source_mV(models[1].export(segments="cells"), place)
        self.assertEqual(models[1].stimulus("cells", transfer=transfer_mV_per_uA, play=play), 0)
        by_electrode, by_transfer, without = (run(model).monitors["v"].values for model in (*models, cables()))
        np.testing.assert_allclose(by_transfer, by_electrode, rtol=1e-12)
        self.assertGreater(np.abs(by_transfer - without).max(), 1)

    def test_a_saved_model_keeps_arrays_and_files(self):
        os.chdir(self.folder)
        (self.folder / "wave.csv").write_text("time,value\n0,0\n1,5\n")
        (self.folder / "weights.csv").write_text("channel,segment,weight\n0,3,1\n0,13,0\n")
        model, random = cables(), np.random.default_rng(0)
        model.stimulus("cells", transfer=random.normal(size=14), play=[1, {"file": "wave.csv"}])
        model.monitor("matrix", cell=[1, 2], weights=[random.normal(size=10), np.zeros(10)])
        model.monitor("file", weights="weights.csv")
        os.chdir("/")
        model.save(self.folder / "saved/model.json")
        result = run(model)
        self.assertEqual(result.monitors["matrix"].columns, ("0", "1"))
        self.assert_same_monitors(run(axil.Model.load(self.folder / "saved/model.json")), result)
        self.assertIn("1 stimulus; 3 monitors", repr(model))

    def test_wrong_shapes(self):
        for keys, message in [
            ({"weights": np.ones(14)}, "monitors.m.weights: has the shape (14,)"),
            (
                {"weights": np.ones((2, 13))},
                "monitors.m.weights: has numbers for 13 segments, but the cells have together 14",
            ),
            ({"weights": np.ones((2, 4)), "cell": 1}, "has numbers for 4 segments, but the cell has 6"),
            ({"weights": np.ones((2, 15))}, "has numbers for 15 segments, but the cells have together 14"),
            ({"weights": [[1, np.nan]]}, "monitors.m.weights[0][1]: is nan"),
        ]:
            with self.subTest(message), self.refused(message):
                model = cables()
                model.monitor("m", **keys)
                model.inspect()
        with self.refused("stimuli[0].transfer: has the shape (1, 14)"):
            cables().stimulus("cells", transfer=np.ones((1, 14)), play=1)


class Pitfalls(Case):
    def test_electrodes_among_cells_without_positions(self):
        model = cables()
        model.population("heap", cell="four", count=2)
        model.monitor("one", population="heap", cell=1, electrodes=[[0, 9, 0]])
        model.monitor("dipole", population="heap", dipole=True)
        model.stimulus("heap", field=[1, 0, 0], play=1)
        model.inspect()
        model.monitor("all", population=["cells", "heap"], electrodes=[[0, 9, 0]])
        model.stimulus("heap", electrode=[0, 9, 0], play=1)
        for key in "monitors.all.electrodes", r"stimuli\[1\].electrode":
            with self.assertWarnsRegex(axil.ModelWarning, f'{key}: "heap" has no "positions"'):
                axil.Model.from_dict(model.to_dict(), tables=model.tables).inspect()

    def test_a_current_at_an_end_that_a_region_leaves_out(self):
        def describe(at, mechanism, on):
            model = ball()
            model.cells["ball"].section("dend", parent="soma(1)", length=100, diameter=2)
            model.cells["ball"].place("end", at=at, mechanism=mechanism)
            model.monitor("i", on=on, variable="i_membrane")
            model.inspect()

        for at, on in ("dend(1)", "dend"), ("dend(0)", "dend"), ("dend(0)", "soma"), ("soma(0)", "all"):
            describe(at, "IClamp", on)
            with self.assertWarnsRegex(axil.ModelWarning, "monitors.i.on: leaves out the current of .*place.end"):
                describe(at, "ExpSyn", on)
        describe("dend(1)", "ExpSyn", "soma")
        describe("dend(0.99)", "ExpSyn", "dend")

    def test_a_start_after_tstop(self):
        monitored(tstop=1).inspect()
        with self.assertWarnsRegex(axil.ModelWarning, "monitors.somas.start: is 1 ms, so there is no sample"):
            monitored(tstop=0.9).inspect()

    def test_what_a_ball_cannot_give(self):
        with axil.Simulation(ball()) as simulation, self.refused("exists only in records and monitors"):
            simulation.get("i_membrane", on="soma")

    def test_a_point_neuron_has_no_segments(self):
        model = ball()
        model.population("points", cell=model.cell("point", point={"capacitance": 0.2}))
        with self.assertRaisesRegex(axil.InputError, "^segments: needs coordinates"):
            model.export(segments="points")


class Files(MonitorCase):
    def test_as_the_command_writes_them(self):
        for amps in None, AMPS:
            model = monitored(amps=amps)
            model.monitor("never", cell=[1], of="syn", variable="g", start=100)
            with self.assertWarnsRegex(axil.ModelWarning, "monitors.never.start"):
                model.save(self.folder / "model.json")
                result = run(model)
            self.assert_same_monitors(pickle.loads(pickle.dumps(result)), result)
            for form in "csv", "npy":
                with self.subTest(form=form, amps=amps):
                    result.save(self.folder / "python", format=form)
                    for folder in (
                        self.folder / "python",
                        self.run_command(self.folder / "model.json", "--format", form),
                    ):
                        self.assert_same_monitors(axil.Result.load(folder), result)
                        names = sorted(path.name for path in folder.glob("monitor-*"))
                        self.assertEqual(names, [f"monitor-never.{form}", f"monitor-somas.{form}"])

    def test_a_dropped_monitor_leaves_no_file(self):
        result = run(monitored())
        result.save(self.folder)
        result.monitors.clear()
        result.save(self.folder)
        self.assertEqual((list(self.folder.glob("monitor-*")), axil.Result.load(self.folder).monitors), ([], {}))

    def test_files_may_stay_unread(self):
        run(monitored()).save(self.folder)
        (self.folder / "monitor-somas.csv").unlink()
        self.assertEqual(axil.Result.load(self.folder, monitors=False).monitors, {})

    def test_damage(self):
        result = run(monitored())
        result.save(self.folder, format="npy")
        path = self.folder / "report.json"
        report = json.loads(path.read_text())
        for change, message in [
            ({"monitor_columns": {"somas": ["one"]}}, "monitor-somas.npy: the fields are not"),
            ({"monitor_columns": None}, "monitor_columns do not name"),
            ({"monitors": [{"name": "absent"}], "monitor_columns": {"absent": []}}, "monitor-absent.npy: cannot read"),
            ({"monitors": [{"name": "a/b"}]}, "report.json: the monitors are"),
        ]:
            path.write_text(json.dumps(report | change))
            with self.refused(message):
                axil.Result.load(self.folder)
        result.monitors["a/b"] = result.monitors["somas"]
        with self.refused("monitors: has the name 'a/b'"):
            result.save(self.folder)


if __name__ == "__main__":
    unittest.main()

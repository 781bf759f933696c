"""Monitors and extracellular stimuli, from arrays to results and their files."""

import json
import pickle
import unittest

import numpy as np
from support import Case, ball, passive_mV, run

import axil

AMPS = np.array([0, 0.1, 0.2])


def monitored(tstop=3, amps=None):
    model = ball(count=2, tstop=tstop)
    model.monitor("somas", at="soma(0.5)", every=0.5, start=1)
    if amps is not None:
        model.ensemble(vary={"ball.step.amp": amps})
    return model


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
        self.assertEqual((somas.columns, somas.variable, somas.unit), (("0:soma(0.5)", "1:soma(0.5)"), "v", "mV"))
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
            simulation.run(1e7, progress=interrupt)
        self.assert_same_monitors(simulation.run(simulation.time), run(monitored(tstop=simulation.time)))


class Files(MonitorCase):
    def test_as_the_command_writes_them(self):
        for amps in None, AMPS:
            model = monitored(amps=amps)
            model.monitor("never", cell=[1], of="syn", variable="g", start=100)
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

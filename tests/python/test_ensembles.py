"""The copy as an array axis, learning together, and branching."""

import itertools
import os
import unittest
from unittest import mock

import numpy as np
from support import Case, ball, listeners, passive_mV, random_network, run

import axil

AMPS = np.linspace(0, 0.2, 19)

GROWING = """
NEURON { POINT_PROCESS Growing }
NET_RECEIVE(weight, count) {
    weight = 1.5*weight
    count = count + 1
}
"""


def varied(model, path="ball.step.amp", values=AMPS):
    model.ensemble(vary={path: values})
    return model


def dots():
    model = axil.Model(1)
    model.population("dots", cell=model.cell("dot", point={"capacitance": 0.2}), count=1)
    return varied(model, "dot.v_threshold", [-45, -55])


class Values(Case):
    backend = "multicore"

    def simulation(self, model):
        return axil.Simulation(model, backend=self.backend)

    def test_each_column_is_its_closed_form(self):
        traces = self.simulation(varied(ball(tstop=2))).run().traces
        np.testing.assert_allclose(traces["v"], passive_mV(np.arange(81)[:, None], AMPS), rtol=1e-12)

    def test_new_values_give_what_a_model_with_them_gives(self):
        simulation = self.simulation(varied(ball("hh", tstop=5)))
        simulation.run()
        simulation.set("amp", AMPS[::-1], of="step")
        simulation.set("hh.gkbar", 0.03 + AMPS / 10, on="soma")
        simulation.set("cm", 1 + AMPS, on="soma")
        simulation.reset()
        model = ball("hh", tstop=5)
        values = {"ball.step.amp": AMPS[::-1], "ball.soma.hh.gkbar": 0.03 + AMPS / 10, "ball.soma.cm": 1 + AMPS}
        model.ensemble(vary=values)
        self.assert_same(simulation.run(), self.simulation(model).run())

    def test_a_change_in_one_copy_leaves_those_that_shared_the_value(self):
        model = ball(tstop=1, count=40)
        model.ensemble(35)
        simulation = self.simulation(model)
        simulation.set("pas.e", -60, on="soma", cell=0, copy=33)
        expected = np.tile(passive_mV(np.arange(41))[:, None], 35)
        expected[:, 33] = passive_mV(np.arange(41), start_mV=-75) + 10
        np.testing.assert_allclose(simulation.run().traces["v"], expected, rtol=1e-12)
        others = simulation.get("v", at="soma(0.5)", cell=range(1, 40))
        np.testing.assert_allclose(others, np.full((39, 35), expected[-1, 0]), rtol=1e-12)


@unittest.skipUnless(os.environ.get("AXIL_EMULATED_GPU"), "needs the emulated GPU")
class ValuesOnGpu(Values):
    backend = "gpu"

    def simulation(self, model):
        with mock.patch.dict(os.environ, AXIL_GPU_PLUGIN=os.environ["AXIL_EMULATED_GPU"]):
            return super().simulation(model)


class Axes(Case):
    def test_shapes_and_broadcasting(self):
        simulation = axil.Simulation(varied(ball(count=2), values=[1, 2, 3]))
        self.assertEqual(simulation.get("amp", of="step").tolist(), [[1, 2, 3]] * 2)
        simulation.set("amp", [[4], [5]], of="step", copy=[2, 0])
        self.assertEqual(simulation.get("amp", of="step").tolist(), [[4, 2, 4], [5, 2, 5]])
        self.assertEqual(simulation.get("amp", of="step", copy=2).tolist(), [4, 5])
        with self.refused("(2, 3)"):
            simulation.set("amp", [1, 2], of="step")
        with self.refused("copy", "3"):
            simulation.get("amp", of="step", copy=3)

    def test_weights_differ_by_copy(self):
        model = listeners(count=1, spikes=[[1]])
        model.ensemble(3)
        simulation = axil.Simulation(model, backend="multicore")
        simulation.set("weight", [0.02, 0, 0.05], projection=0)
        self.assertEqual(simulation.get("weight", projection=0).tolist(), [[0.02, 0, 0.05]])
        expected = run(varied(model, "projections[0].weight", [0.02, 0, 0.05]))
        self.assertEqual(sorted(expected.spikes["copy"]), [0, 2])
        self.assert_same(simulation.run(), expected)

    def test_inputs_reach_their_copies_by_every_way(self):
        trains = [{"time": [1.0], "cell": [0]}, {"time": [99.0], "cell": [0]}, {"time": [4.0, 9.0], "cell": [2, 1]}]
        times, cells, copies = np.array([1.0, 4, 9]), np.array([0, 2, 1]), np.array([0, 2, 2])
        given = run(varied(listeners(spikes=trains[0]), "input.spikes", trains))
        self.assertEqual(given.spikes[["cell", "copy"]].tolist(), [(0, 0), (2, 2), (1, 2)])
        self.assert_same(given.of_copy(2), run(listeners(spikes=trains[2])))

        def generate(start, end):
            due = (start <= times) & (times < end)
            return times[due], cells[due], copies[due]

        model = listeners(external=True)
        model.ensemble(3)
        simulation = axil.Simulation(model, backend="multicore")
        simulation.set_generator(generate)
        np.testing.assert_array_equal(simulation.run().spikes, given.spikes)

        simulation = axil.Simulation(varied(ball("hh", count=3, tstop=20), values=[0] * 3), backend="multicore")
        for time, cell, copy in zip(times, cells, copies, strict=True):
            simulation.inject(time + 1, 0.02, cell=cell, of="syn", copy=copy)
        np.testing.assert_array_equal(simulation.run().spikes, given.spikes)

    def test_results_and_models_are_stored_whole(self):
        model = listeners(spikes=[[1], [], []])
        model.record("last", cell=2, at="soma(0.5)")
        model.ensemble(vary={"input.spikes": [{"time": [t], "cell": [2]} for t in (1, 2, 3)]})
        result = run(model)
        self.assertEqual(set(result.spikes["copy"]), {0, 1, 2})
        model.save(self.folder / "model.json")
        self.assert_same(run(axil.Model.load(self.folder / "model.json")), result)
        for format in "csv", "npy":
            result.save(self.folder / format, format=format)
            for folder in self.folder / format, self.run_command(self.folder / "model.json", "--format", format):
                loaded = axil.Result.load(folder)
                self.assert_same(loaded, result)
                np.testing.assert_array_equal(loaded.spikes["copy"], result.spikes["copy"])

    def test_a_stopped_copy_is_told_and_comes_back_with_a_reset(self):
        simulation = axil.Simulation(varied(ball(tstop=2), values=[0.1, 1e6, 0.2]))
        with self.assertWarnsRegex(axil.ModelWarning, "copy 1"):
            result = simulation.run()
        self.assertEqual(np.isnan(result.traces["v"][-1]).tolist(), [False, True, False])
        self.assertEqual(result.of_copy(1).report["status"], "failed")
        simulation.set("amp", 0.1, of="step", copy=1)
        simulation.reset()
        np.testing.assert_allclose(simulation.run().traces["v"][:, 1], passive_mV(np.arange(81)), rtol=1e-12)

    def test_a_mask_chooses_copies(self):
        simulation = axil.Simulation(varied(ball(count=2), values=[1, 2, 3]))
        simulation.set("amp", [7, 8], of="step", copy=np.array([True, False, True]))
        self.assertEqual(simulation.get("amp", of="step", copy=[False, True, True]).tolist(), [[2, 8]] * 2)
        with self.refused("copy: is a mask of 2; expected one for each copy of the ensemble, 3"):
            simulation.get("amp", of="step", copy=[True, False])

    def test_a_copy_reports_its_own_spikes(self):
        result = run(varied(listeners(count=1, spikes=[[1]]), "projections[0].weight", [0.02, 0, 0.05]))
        self.assertEqual([result.of_copy(copy).report["spikes"] for copy in range(3)], [1, 0, 1])
        self.assertNotIn("events", result.of_copy(0).report)

    def test_an_export_says_that_it_is_unvaried(self):
        model = varied(listeners(count=1, spikes=[[1]]), "projections[0].weight", [1, 2])
        with self.assertWarnsRegex(axil.ModelWarning, "that of the unvaried model"):
            self.assertEqual(model.export(projection=0)["weight"].tolist(), [0.02])

    def test_a_reset_stays_below_its_copys_threshold(self):
        simulation = axil.Simulation(dots())
        simulation.set("v_reset", [-46, -56])
        with self.refused('value 1 for "v_reset" is -55; expected less than v_threshold, -55 mV'):
            simulation.set("v_reset", [-50, -55])
        with self.refused('"v_threshold" is -50; expected more than v_reset, -46 mV'):
            simulation.set("v_threshold", -50)
        self.assertEqual(simulation.get("v_reset").tolist(), [[-46, -56]])


class Branching(Case):
    backend = "multicore"

    def pair(self, model):
        return [axil.Simulation(model, backend=self.backend, unvaried=unvaried) for unvaried in (True, False)]

    def test_copies_branch_from_a_settled_simulation(self):
        settled, copies = self.pair(varied(ball(tstop=3)))
        settled.run(2)
        copies.resume(settled)
        expected = passive_mV(np.arange(1, 41)[:, None], AMPS, start_mV=passive_mV(80))
        np.testing.assert_allclose(copies.run().traces["v"], expected, rtol=1e-12)

    def test_a_varied_value_wins_over_one_that_was_set(self):
        settled, copies = self.pair(varied(ball(tstop=3), values=[0, 0.1, 0.2]))
        settled.run(1)
        settled.set("amp", 0.5, of="step")
        settled.run(2)
        copies.resume(settled)
        start_mV = passive_mV(40, 0.5, start_mV=passive_mV(40))
        expected = passive_mV(np.arange(1, 41)[:, None], np.array([0, 0.1, 0.2]), start_mV=start_mV)
        np.testing.assert_allclose(copies.run().traces["v"], expected, rtol=1e-12)

    def test_what_was_set_stays_where_nothing_varies(self):
        model, names = ball("hh"), ["hh.gkbar", "pas.g", "cm", "ek"]
        model.cells["ball"].section("dend", parent="soma(1)", length=10, diameter=1)
        model.cells["ball"].paint("all", insert={"hh": {}, "pas": {}})
        model.ensemble(vary={f"ball.soma.{name}": [1, 2] for name in names})
        settled, copies = self.pair(model)
        settled.run(0.1)
        for name in names:
            settled.set(name, 3, on="all")
        copies.resume(settled)
        for name in names:
            self.assertEqual(copies.get(name, on="all").tolist(), [[1, 2], [3, 3]], name)

    def test_weights_that_were_set_give_way_or_are_scaled(self):
        model = listeners(count=2, spikes=[[1], [1]], tstop=3)
        for _ in range(2):
            model.projection("input", "cells", target="syn", rule="one_to_one", weight=0.02, delay=1)
        model.record("g", of="syn", variable="g")
        model.ensemble(vary={"projections[0].weight": [0.001, 0.002], "projections[1].scale": [1, 4]})
        settled, changed = self.pair(model)
        settled.run(1.5)
        for projection in range(3):
            settled.set("weight", 0.005, projection=projection, connection=0)
            changed.set("weight", [7, 8], projection=projection, connection=0)
        expected = [[[0.001, 0.002]] * 2, [[0.005, 0.02], [0.02, 0.08]], [[0.005] * 2, [0.02] * 2]]
        for copies in changed, self.pair(model)[1]:
            copies.resume(settled)
            self.assertEqual([copies.get("weight", projection=i).tolist() for i in range(3)], expected)
            # The events on their way have these weights too, and decay for a step before they are sampled.
            peak_uS = copies.run().traces["g"].max(axis=0)
            np.testing.assert_allclose(peak_uS, np.array([0.011, 0.027]) * np.exp(-0.025 / 2), rtol=1e-12)

    def test_learnt_weights_are_scaled(self):
        (self.folder / "growing.mod").write_text(GROWING)
        model = ball(count=2, tstop=6, mechanisms=[self.folder])
        for label in "near", "far":
            model.cells["ball"].place(label, at="soma(0.5)", mechanism="Growing")
        model.population("input", spikes=[[1, 5], [1, 2]])
        for label in "far", "far", "near":
            model.projection("input", "cells", target=label, rule="one_to_one", weight=1, delay=0)
        model.ensemble(vary={"projections[1].scale": [1, 2, 8], "projections[2].weight": [3, 4, 5]})
        settled, copies = self.pair(model)
        settled.set("weight", [1, 10], projection=1)
        settled.run(4)
        copies.resume(settled)

        def assert_weights(*expected):
            self.assertEqual([copies.get("weight", projection=i).tolist() for i in range(3)], list(expected))

        assert_weights([[1.5] * 3, [2.25] * 3], [[1.5, 3, 12], [22.5, 45, 180]], [[3, 4, 5]] * 2)
        copies.run()
        assert_weights([[2.25] * 3] * 2, [[2.25, 4.5, 18], [22.5, 45, 180]], [[4.5, 6, 7.5], [3, 4, 5]])
        copies.reset()
        assert_weights([[1] * 3] * 2, [[1, 2, 8], [10, 20, 80]], [[3, 4, 5]] * 2)

    def test_a_reset_that_was_set_must_suit_every_copy(self):
        settled, copies = self.pair(dots())
        settled.set("v_reset", -52)
        with self.refused('v_reset was set to -52 in cell 0 of "dots"; copy 1 expects less than v_threshold, -55 mV'):
            copies.resume(settled)


@unittest.skipUnless(os.environ.get("AXIL_EMULATED_GPU"), "needs the emulated GPU")
class BranchingOnGpu(Branching):
    backend = "gpu"

    def pair(self, model):
        with mock.patch.dict(os.environ, AXIL_GPU_PLUGIN=os.environ["AXIL_EMULATED_GPU"]):
            return super().pair(model)


class Learning(Case):
    def learners(self, counts, **rule):
        """Events by copy, connection and interval of 5 ms."""
        (self.folder / "growing.mod").write_text(GROWING)
        model = ball(count=2, tstop=15, mechanisms=[self.folder])
        model.cells["ball"].place("grow", at="soma(0.5)", mechanism="Growing")
        model.population("input", spikes=[[], []])
        model.projection("input", "cells", target="grow", rule="one_to_one", weight=1, delay=0)
        trains = [
            [[5 * k + 1 + i for k, n in enumerate(by_interval) for i in range(n)] for by_interval in own]
            for own in counts
        ]
        model.ensemble(vary={"input.spikes": trains}, share=[{"projection": 0, "interval": 5, **rule}])
        return axil.Simulation(model, backend="multicore")

    def test_changes_are_combined_as_in_a_plain_loop(self):
        counts = np.random.default_rng(1).integers(0, 4, (5, 2, 3))
        for combine, most in itertools.product(["sum", "mean"], [1e9, 4]):
            simulation, weights = self.learners(counts, combine=combine, max=most), np.ones(2)
            for k in range(3):
                changes = weights * 1.5 ** counts[:, :, k] - weights
                weights = np.minimum(weights + getattr(changes, combine)(axis=0), most)
                simulation.run(5 * (k + 1))
                found = simulation.get("weight", projection=0)
                np.testing.assert_allclose(found, np.tile(weights[:, None], 5), rtol=1e-14)

    def test_another_argument_can_be_the_shared_one(self):
        counts = np.random.default_rng(2).integers(0, 4, (5, 2, 3))
        simulation = self.learners(counts, combine="sum", argument=1)
        simulation.run()
        np.testing.assert_array_equal(simulation.get("weight", projection=0), 1.5 ** counts.sum(axis=2).T)


class Trials(Case):
    def test_a_copy_reports_the_trial_that_repeats_it(self):
        for first, listed, expected in (0, [7, 8, 9], [7, 8, 9]), (0, None, [0, 1, 2]), (2, None, [6, 7, 8]):
            model = random_network(trial=first)
            model.ensemble(3, trials=listed)
            result = run(model)
            self.assertEqual((result.report["trials"], result.of_copy(2).report["trial"]), (expected, expected[2]))
            self.assert_same(result.of_copy(2), run(random_network(trial=expected[2])))

    def test_mistakes(self):
        model = random_network(trial=5)
        with self.refused("ensemble.trials: is 5", "set copies"):
            model.ensemble(trials=5)
        model.ensemble(trials=[0, 1])
        with self.assertWarnsRegex(axil.ModelWarning, "run.trial has no effect"):
            model.inspect()


if __name__ == "__main__":
    unittest.main()

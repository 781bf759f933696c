"""The copy as an array axis, learning together, and branching."""

import itertools
import os
import unittest
from unittest import mock

import numpy as np
from support import Case, ball, listeners, passive_mV, run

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

    def test_copies_branch_from_a_settled_simulation(self):
        model = varied(ball(tstop=3))
        settled, copies = axil.Simulation(model, unvaried=True), axil.Simulation(model)
        settled.run(2)
        copies.resume(settled)
        expected = passive_mV(np.arange(1, 41)[:, None], AMPS, start_mV=passive_mV(80))
        np.testing.assert_allclose(copies.run().traces["v"], expected, rtol=1e-12)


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
        model.ensemble(vary={"input.spikes": trains}, share=[{"projection": 0, "every": 5, **rule}])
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


if __name__ == "__main__":
    unittest.main()

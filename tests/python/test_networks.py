"""Generators, random wiring, positions, gap junctions, exports and checkpoints."""

import math
import os
import pickle
import signal
import unittest
import weakref
from unittest import mock

import numpy as np
from support import Case, ball, joined, listeners, random_network, run

import axil

TIMES, CELLS = np.array([9.3, 0, 4.01, 12.5]), np.array([0, 2, 1, 2])

GROWING = "NEURON { POINT_PROCESS Growing } NET_RECEIVE(weight) { weight = 2*weight }"


def replay(start, end):
    due = (start <= TIMES) & (end > TIMES)
    return TIMES[due], CELLS[due]


def replayed():
    return run(listeners(spikes={"time": TIMES, "cell": CELLS}))


def external(function):
    simulation = axil.Simulation(listeners(external=True), backend="multicore")
    simulation.set_generator(function)
    return simulation


class Exports(Case):
    def test_exported_tables_make_the_same_network(self):
        model, twin = random_network(), ball("hh", amp=0, count=12)
        twin.record("last", cell=11, at="soma(0.5)")
        twin.population("input", spikes=model.export(spikes="input"), count=5)
        for index, source in enumerate(["input", "cells"]):
            twin.projection(source, "cells", target="syn", edges=model.export(projection=index))
        simulation, drive = axil.Simulation(twin, backend="multicore"), model.export(drive=0)
        for cell in range(12):
            simulation.inject(drive["time"][drive["cell"] == cell], 0.01, cell=cell, of="syn")
        expected, actual = run(model), simulation.run()
        self.assertGreater(len(expected.spikes), 12)
        np.testing.assert_array_equal(actual.spikes, expected.spikes)
        # Events of one step may be added in another order.
        np.testing.assert_allclose(actual.traces["last"], expected.traces["last"], atol=1e-9)

    def test_a_projection_is_what_the_simulation_holds(self):
        model = random_network()
        edges, simulation = model.export(projection=1), axil.Simulation(model)
        self.assertEqual(np.bincount(edges["cell"]).tolist(), [3] * 12)
        for column in ("source", "cell", "site", "weight"):
            np.testing.assert_array_equal(simulation.get(column, projection=1), edges[column])

    def test_regular_trains_end_at_tstop_or_until(self):
        model = listeners(count=1, regular={"interval": 6, "start": 1})
        self.assertEqual(model.export(spikes="input").tolist(), [(1, 0), (7, 0), (13, 0), (19, 0)])
        self.assertEqual(len(model.export(spikes="input", until=60_000)), 10_000)
        self.assertEqual(model.export(spikes="input", until=0.5).dtype.names, ("time", "cell"))

    def test_mistakes(self):
        model = random_network()
        for keys, phrase in [
            ({}, "names nothing"),
            ({"projection": 0, "drive": 0}, "projection and drive"),
            ({"projection": 2}, "projection"),
            ({"positions": "cells"}, "positions"),
        ]:
            with self.refused(phrase):
                model.export(**keys)

    def test_an_exception_ends_an_export(self):
        model = random_network()
        with mock.patch("ctypes.string_at", side_effect=MemoryError), self.assertRaises(MemoryError):
            model.export(projection=1)


class Building(Case):
    def test_positions_in_every_form(self):
        rows = np.array([[0, 0, 0], [10, 0, 0], [20, 0, 0.0]])
        np.savetxt(self.folder / "places.csv", rows, delimiter=",", header="x,y,z")
        model = ball()
        columns = dict(zip("xyz", rows.T, strict=True))
        for name, positions in {"rows": rows, "list": rows.tolist(), "columns": columns}.items():
            model.population(name, cell="ball", positions=positions)
        model.population("file", cell="ball", count=3, positions=self.folder / "places.csv")
        model.population("grid", cell="ball", count=3, positions={"grid": np.array([3, 1, 1]), "spacing": 10})
        model.population("again", cell="ball", positions=model.export(positions="rows"))
        model.save(self.folder / "model.json")
        loaded = axil.Model.load(self.folder / "model.json")
        for name in ("rows", "list", "columns", "file", "grid", "again"):
            np.testing.assert_array_equal(loaded.export(positions=name).tolist(), rows)
        rule = {"probability": 1, "distance": {"within": 15}}
        model.projection("rows", "grid", target="syn", rule=rule, weight=0, delay={"velocity": 5, "min": 1})
        edges = model.export(projection=0)
        pairs = [(i, j) for i in range(3) for j in range(3) if abs(i - j) < 2]
        self.assertEqual(sorted(edges[["source", "cell"]].tolist()), pairs)
        with self.refused("populations.flat.positions: has the shape (3, 2)"):
            model.population("flat", cell="ball", positions=rows[:, :2])

    def test_junctions_by_rule_and_from_arrays(self):
        """The steady state of a stimulated cell that is joined to an equal one at rest."""
        leak_uS, junction_uS = 0.001 * math.pi * 400 * 1e-2, 0.01
        expected_mV = -70 + 0.1 * junction_uS / (leak_uS * (leak_uS + 2 * junction_uS))
        for keys in (
            {"rule": "one_to_one", "conductance": junction_uS},
            {"edges": {"source": [0, 0], "cell": [0, 0]}, "conductance": np.array([0.25, 0.75]) * junction_uS},
        ):
            model = ball()
            model.population("quiet", cell="ball")
            self.assertEqual(model.junction("cells", "quiet", at="soma(0.5)", **keys), 0)
            model.save(self.folder / "model.json")
            loaded = axil.Model.load(self.folder / "model.json")
            self.assertAlmostEqual(loaded.export(junction=0)["conductance"].sum(), junction_uS)
            simulation = axil.Simulation(loaded)
            simulation.set("amp", 0, population="quiet", of="step")
            simulation.run()
            self.assertAlmostEqual(simulation.get(population="quiet", at="soma(0.5)")[0], expected_mV, places=8)

    def test_a_drives_given_spikes_in_every_form(self):
        def driven(spikes):
            model = ball("hh", amp=0, count=2, tstop=10)
            model.drive("cells", target="syn", weight=0.02, spikes=spikes)
            model.save(self.folder / "model.json")
            return run(axil.Model.load(self.folder / "model.json"))

        simulation = axil.Simulation(ball("hh", amp=0, count=2, tstop=10), backend="multicore")
        for cell in range(2):
            simulation.inject([1, 3], 0.02, cell=cell, of="syn")
        expected, times = simulation.run(), np.array([1.0, 3.0])
        for spikes in (times, [times, times], {"time": np.tile(times, 2), "cell": [0, 0, 1, 1]}):
            self.assert_same(driven(spikes), expected)

    def test_setting_one_plastic_weight_leaves_the_others_to_reset(self):
        model = ball("hh", amp=0.3)
        model.cells["ball"].place("plastic", at="soma(0.5)", mechanism="Growing")
        (self.folder / "growing.mod").write_text(GROWING)
        model.mechanisms.append(self.folder / "growing.mod")
        model.population("input", regular={"interval": 10, "start": 1}, count=3)
        model.projection("input", "cells", target="plastic", rule="all", weight=1, delay=1)
        simulation = axil.Simulation(model, backend="multicore")
        simulation.run()
        simulation.set("weight", 5, projection=0, connection=1)
        self.assertEqual(simulation.get("weight", projection=0).tolist(), [8, 5, 8])
        simulation.reset()
        self.assertEqual(simulation.get("weight", projection=0).tolist(), [1, 5, 1])

    def test_a_point_neuron(self):
        model = axil.Model(30)
        point = {"capacitance": np.float64(0.2), "leak": 0.01, "v_rest": -65, "bias": 0.1, "v_threshold": -50}
        model.population("cells", cell=model.cell("lif", point=point), count=2)
        model.record("v")
        simulation = axil.Simulation(model)
        simulation.set("bias", 1, cell=1)
        result = simulation.run()
        # Backward Euler's exact answer, with a time constant of 20 ms.
        np.testing.assert_allclose(result.traces["v"], -55 - 10 / (1 + 0.025 / 20) ** np.arange(1201), rtol=1e-9)
        self.assertEqual(set(result.spikes["cell"]), {1})

    def test_python_and_the_command_agree(self):
        model = random_network(timing="exact")
        model.save(self.folder / "model.json")
        expected = axil.Result.load(self.run_command(self.folder / "model.json"))
        self.assert_same(run(pickle.loads(pickle.dumps(model))), expected)

    def test_large_tables_are_saved_as_npy(self):
        random, model = np.random.default_rng(0), listeners(spikes=[[1], [2], [3]])
        edges = {"source": random.integers(3, size=20_000), "cell": random.integers(3, size=20_000)}
        weights = random.uniform(0, 1e-6, 20_000)
        model.projection("input", "cells", target="syn", edges=edges, weight=weights, delay=1)
        model.save(self.folder / "model.json")
        names = {path.name for path in self.folder.iterdir()}
        self.assertEqual(names, {"model.json", "model.spikes-1.csv", "model.edges-1.npy"})
        np.testing.assert_array_equal(np.load(self.folder / "model.edges-1.npy")["weight"], weights)
        self.assert_same(run(axil.Model.load(self.folder / "model.json")), run(model))


class OwnGenerators(Case):
    def test_each_span_is_asked_for_once(self):
        spans = []

        def noted(start, end):
            spans.append((start, end))
            times, cells = replay(start, end)
            return {"time": times, "cell": cells} if len(times) else None

        simulation = external(noted)
        self.assert_same(joined(simulation.run(7.3), simulation.run()), replayed())
        starts, ends = zip(*spans, strict=True)
        self.assertEqual(starts, (0, *ends[:-1]))
        simulation.reset()
        self.assert_same(simulation.run(), replayed())

    def test_a_run_goes_on_after_an_exception_or_a_wrong_answer(self):
        def fail(start, end):
            raise KeyError("mine")

        for wrong, kind, phrase in [
            (fail, KeyError, "mine"),
            (lambda start, end: [start], axil.InputError, "expected (times, cells)"),
            (lambda start, end: ([start] * 2, [0] * 3), axil.InputError, "2 times and 3 cells"),
            (lambda start, end: (start, 0.5), axil.InputError, "cells: holds 0.5"),
            (lambda start, end: (start, [0, 3]), axil.InputError, 'the generator of "input"'),
            (lambda start, end: (end + 1, 0), axil.InputError, 'the generator of "input"'),
            (lambda start, end: (math.nan, 0), axil.InputError, "times"),
        ]:
            simulation = external(replay)
            first = simulation.run(3)
            simulation.set_generator(wrong)
            with self.refused(phrase, kind=kind):
                simulation.run()
            simulation.set_generator(replay)
            self.assert_same(joined(first, simulation.run()), replayed())

    def test_a_generator_may_not_use_its_simulation(self):
        simulation = external(lambda start, end: simulation.reset())
        with self.refused("is running", kind=axil.Error):
            simulation.run()

    def test_ctrl_c_does_not_lose_an_answer(self):
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        spans = []

        class Interrupting(dict):
            def keys(self):
                if self.pop("interrupts", False):
                    os.kill(os.getpid(), signal.SIGINT)
                return super().keys()

        def interrupted_after_answering(start, end):
            spans.append(start)
            times, cells = replay(start, end)
            return Interrupting(time=times, cell=cells, interrupts=len(spans) == 1)

        simulation = external(interrupted_after_answering)
        with self.assertRaises(KeyboardInterrupt):
            simulation.run()
        self.assert_same(simulation.run(), replayed())
        self.assertEqual(len(spans), len(set(spans)))

    def test_mistakes(self):
        simulation = axil.Simulation(listeners(external=True))
        with self.refused("set_generator"):
            simulation.run()
        with self.refused("expected a function"):
            simulation.set_generator("input")
        with self.refused("cells"):
            simulation.set_generator(replay, population="cells")

    def test_a_dropped_simulation_is_freed_at_once(self):
        simulation = external(replay)
        simulation.run()
        simulation = weakref.ref(simulation)
        self.assertIsNone(simulation())


class Checkpoints(Case):
    def test_results_go_on_from_the_checkpoint(self):
        path, model = self.folder / "state", random_network()
        with axil.Simulation(model, backend="multicore", threads=1) as simulation:
            first = simulation.run(11.3)
            simulation.checkpoint(path)
        simulation = axil.Simulation(model, backend="multicore", threads=2)
        with self.assertRaises(ZeroDivisionError):
            simulation.run(progress=lambda *_: 1 / 0)
        simulation.resume(path)
        self.assertAlmostEqual(simulation.time, 11.3)
        self.assert_same(joined(first, simulation.run()), run(model))

    def test_a_stopped_run_can_be_checkpointed(self):
        def stop_late(start, end):
            if end > 10:
                raise KeyboardInterrupt
            return replay(start, end)

        simulation = external(replay)
        early = simulation.run(5)
        simulation.set_generator(stop_late)
        with self.assertRaises(KeyboardInterrupt):
            simulation.run()
        simulation.checkpoint(self.folder / "new/state")
        so_far, later = simulation.run(simulation.time), external(replay)
        later.resume(self.folder / "new/state")
        self.assert_same(joined(early, so_far, later.run()), replayed())

    def test_a_refused_checkpoint_changes_nothing(self):
        axil.Simulation(random_network(seed=1)).checkpoint(self.folder / "other")
        simulation = axil.Simulation(random_network(), backend="multicore")
        with self.assertRaises(ZeroDivisionError):
            simulation.run(progress=lambda *_: 1 / 0)
        for name in ("other", "missing"):
            with self.refused(name):
                simulation.resume(self.folder / name)
        self.assert_same(simulation.run(), run(random_network()))

    def test_inputs_are_spared(self):
        ball().save(self.folder / "model.json")
        with self.refused("is an input"):
            axil.Simulation(axil.Model.load(self.folder / "model.json")).checkpoint(self.folder / "model.json")


if __name__ == "__main__":
    unittest.main()

"""Running in stages, and reading and changing values between them."""

import io
import math
import unittest
from unittest import mock

import numpy as np
from support import FOREVER_MS, NETWORK, Case, ball, joined, passive_mV, run

import axil


def assert_passive(actual_mV, expected_mV):
    """The tolerance allows only for rounding."""
    np.testing.assert_allclose(actual_mV, expected_mV, rtol=0, atol=1e-11)


class Running(Case):
    def test_a_passive_cell_follows_backward_euler(self):
        result = run(ball(sample=0.1, dt=np.float64(0.05)), threads=np.int8(1))
        np.testing.assert_allclose(result.time, np.arange(301) * 0.1, rtol=1e-15)
        assert_passive(result.traces["v"], passive_mV(np.arange(301) * 2, dt=0.05))

    def test_stages_and_resets_give_the_bits_of_one_run(self):
        model = axil.Model.load(NETWORK)
        model.run["tstop"] = 60
        simulation = axil.Simulation(model, backend="multicore", threads=2, group_size=3)
        stages = [simulation.run(until) for until in (0, 7.03, 7.03, np.float32(31), None)]
        self.assertEqual([len(stage.time) for stage in stages], [1, 70, 0, 240, 290])
        self.assertEqual(simulation.time, 60)
        simulation.reset()
        self.assertEqual(simulation.time, 0)
        again = simulation.run()
        for result in (joined(*stages), again):
            self.assert_same(result, run(model, threads=1))

    def test_a_model_too_large_for_any_machine_is_refused_by_its_key(self):
        model = axil.Model(tstop=1)
        model.cell("cable").section("dend", length=1000, diameter=1, segments=30000)
        model.population("cells", cell="cable", count=10**9)
        with self.assertRaisesRegex(axil.InputError, r"populations\.cells\.count: .* needs at least .* GB"):
            axil.Simulation(model)

    def test_samples_beyond_the_room_made_for_them(self):
        with mock.patch("axil._collector._MOST_BYTES_AHEAD", 100):
            assert_passive(run(ball(tstop=100)).traces["v"], passive_mV(range(4001)))

    def test_a_numerical_failure_carries_the_results_so_far(self):
        simulation = axil.Simulation(ball(amp=2, v_limit=80))
        with self.assertRaisesRegex(axil.NumericalError, "soma") as caught:
            simulation.run()
        result = caught.exception.result
        self.assertEqual((result.report["status"], result.report["error"]), ("failed", str(caught.exception)))
        self.assertGreater(len(result.time), 100)
        assert_passive(result.traces["v"], passive_mV(range(len(result.time)), amp=2))
        with self.refused("reset"):
            simulation.run()
        simulation.reset()
        assert_passive(simulation.run(1).traces["v"], passive_mV(range(41), amp=2))

    def test_bad_arguments(self):
        for options, phrase in [
            ({"threads": 1.5}, "threads: is 1.5"),
            ({"threads": 2**64}, "threads"),
            ({"group_size": -1}, "-1"),
            ({"backend": "tpu"}, "tpu"),
            ({"backend": "auto\0x"}, "backend"),
        ]:
            with self.refused(phrase):
                axil.Simulation(ball(), **options)
        with self.refused("axil.Model.load"):
            axil.Simulation(NETWORK)
        simulation = axil.Simulation(ball())
        for until, phrase in [(-1, "-1"), (math.inf, "until: is inf"), ("5", "until"), (1e300, "1e+300")]:
            with self.refused(phrase):
                simulation.run(until)
        self.assertEqual(len(simulation.run().time), 1201)

    def test_a_run_with_nothing_left_to_do_warns(self):
        simulation = axil.Simulation(ball(tstop=1.01))
        simulation.run()
        simulation.run(simulation.time)
        with self.assertWarnsRegex(axil.ModelWarning, r"did nothing.*reset\(\) starts again") as caught:
            self.assertEqual(len(simulation.run().time), 0)
        self.assertEqual(caught.filename, __file__)
        self.assertEqual(len(run(ball(tstop=0)).time), 1)

    def test_closing(self):
        with axil.Simulation(ball()) as simulation:
            result = simulation.run()
        simulation.close()
        for use in (simulation.run, simulation.reset, lambda: simulation.get(at="soma(0.5)")):
            with self.refused("closed", kind=axil.Error):
                use()
        assert_passive(result.traces["v"], passive_mV(range(1201)))


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


class Progress(Case):
    def shown(self, stream, name="stderr", quiet_seconds=0, **options):
        with mock.patch(f"sys.{name}", stream), mock.patch("axil._progress._QUIET_SECONDS", quiet_seconds):
            axil.Simulation(ball(tstop=100)).run(**options)
        return stream.getvalue()

    def test_a_bar_is_drawn_and_erased_on_terminals_and_in_notebooks(self):
        for text in (self.shown(Terminal()), self.shown(Notebook(), "stdout")):
            self.assertRegex(text, r"^\r\[#{7} {23}\]  25%  25.0 of 100 ms, .* left.*\r +\r$")

    def test_no_bar_for_short_runs_or_files_or_when_declined(self):
        self.assertEqual(self.shown(Terminal(), quiet_seconds=3600), "")
        self.assertEqual(self.shown(io.StringIO()), "")
        self.assertEqual(self.shown(Terminal(), progress=False), "")

    def test_an_exception_of_the_function_stops_the_run_and_loses_nothing(self):
        simulation = axil.Simulation(ball(tstop=200))
        for kind in (KeyError, StopIteration, GeneratorExit, SystemExit):

            def stop(time, until, kind=kind):
                self.assertEqual((time, until), (simulation.time, FOREVER_MS))
                raise kind

            with self.assertRaises(kind):
                simulation.run(FOREVER_MS, progress=stop)
        assert_passive(simulation.run().traces["v"], passive_mV(range(8001)))

    def test_the_function_may_not_use_the_simulation(self):
        simulation = axil.Simulation(ball())
        for use in (simulation.close, simulation.reset, simulation.run):
            with self.refused("running", kind=axil.Error):
                simulation.run(FOREVER_MS, progress=lambda time, until, use=use: use())


class Values(Case):
    def test_states_and_parameters(self):
        simulation = axil.Simulation(ball(count=300))
        simulation.run(1)
        assert_passive(simulation.get(at="soma(0.5)"), np.full(300, passive_mV(40)))
        start_mV, amp = np.linspace(-80, -60, 300), np.linspace(0, 0.2, 600)[::2]
        simulation.set("v", start_mV, on="all")
        simulation.set("amp", amp, of="step")
        simulation.run(2)
        assert_passive(simulation.get("v", population="cells", on="soma"), passive_mV(40, amp, start_mV))
        np.testing.assert_array_equal(simulation.get("amp", of="step", cell=np.array([7, 2])), amp[[7, 2]])
        simulation.set("amp", np.float32(0.25), of="step", cell=np.int64(0))
        simulation.reset()
        assert_passive(simulation.run().traces["v"], passive_mV(range(1201), 0.25))

    def test_weights_keep_the_order_given(self):
        random = np.random.default_rng(2)
        edges = {"source": random.integers(9, size=500), "cell": random.integers(9, size=500)}

        def network(weights):
            model = ball("hh", amp=0.3, count=9)
            model.projection("cells", "cells", target="syn", edges=edges, weight=weights, delay=2)
            return model

        old, new = random.random((2, 500)) / 1000
        simulation = axil.Simulation(network(old), backend="multicore", group_size=2)
        for name, column in {**edges, "weight": old}.items():
            np.testing.assert_array_equal(simulation.get(name, projection=0), column)
        simulation.set("weight", new, projection=np.int64(0))
        self.assert_same(simulation.run(), run(network(new)))

    def test_injected_events_act_as_given_spikes(self):
        def driven(train):
            model = ball("hh", amp=0)
            model.population("input", spikes=[train])
            model.projection("input", "cells", target="syn", rule="all", weight=0.02, delay=1)
            return model

        expected = run(driven([2, 20]))
        self.assertEqual(len(expected.spikes), 2)
        simulation = axil.Simulation(driven([]), backend="multicore")
        simulation.inject(np.array([2, 20]), cell=0)
        self.assert_same(simulation.run(), expected)
        simulation.reset()
        simulation.inject([3, 21], 0.02, cell=0, of="syn")
        self.assert_same(simulation.run(), expected)

    def test_a_mask_chooses_cells(self):
        simulation = axil.Simulation(ball(count=3))
        simulation.set("v", [1, 2], on="all", cell=np.array([True, False, True]))
        simulation.set("v", 5, on="all", cell=[False] * 3)
        np.testing.assert_array_equal(simulation.get(on="all"), [1, -65, 2])
        with self.refused("mask of 2", "'cells', 3"):
            simulation.get(on="all", cell=[True, False])

    def test_hints(self):
        simulation = axil.Simulation(ball("hh"))
        for name in "celsius", "dt":
            with self.refused(f'model.run["{name}"]', "new Simulation"):
                simulation.set(name, 1)
        with self.refused('"hh.m"'):
            simulation.get("m", on="all")

    def test_refusals(self):
        model = ball(count=2)
        simulation = axil.Simulation(model)
        with self.refused("values[1]: is nan"):
            simulation.set("v", [0, math.nan], on="all")
        with self.refused("3"):
            simulation.set("v", [0, 0, 0], on="all")
        with self.refused("nonsense"):
            simulation.get("nonsense", on="all")
        with self.refused("weights", "(3,)"):
            simulation.inject([1, 2, 3], [1, 2], cell=0, of="syn")
        np.testing.assert_array_equal(simulation.get(on="all"), [-65, -65])
        model.population("others", cell="ball")
        with self.refused("'cells', 'others'"):
            axil.Simulation(model).get(on="all")


if __name__ == "__main__":
    unittest.main()

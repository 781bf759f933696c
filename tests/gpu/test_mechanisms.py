"""Users' mechanisms on the device: the multicore back end's results, in bulk transfers, or the same faults."""

import unittest

import mod_models
from cases import CASES, write_model
from device import BUILD, IS_REAL, DeviceTest, emulated_only
from mod_models import metronome, metronomes


class MechanismTest(DeviceTest):
    def setUp(self):
        super().setUp()
        self.set_environment(AXIL_CACHE=str(BUILD / "tests/mechanisms/cache"))

    def compare(self, model, *words):
        run = self.simulate(model, *words)
        self.assert_like_multicore(run, model, *words)
        return run

    def assert_any_order_gives(self, expected, model, *words):
        for order in [] if IS_REAL else ["forwards", "backwards"]:
            self.assert_same_bytes(self.simulate(model, *words, AXIL_EMULATOR_ORDER=order), expected)


class ResultTest(MechanismTest):
    def test_each_part_of_the_language(self):
        for case in CASES:
            with self.subTest(case):
                model = write_model(case, self.folder)
                self.assert_any_order_gives(self.compare(model), model)

    def test_network_of_everything(self):
        for method in ["backward-euler", "crank-nicolson"]:
            with self.subTest(method):
                model = mod_models.everything(method=method)
                run = self.compare(model)
                self.assertIn(",reset\n", run.spikes)
                self.assertTrue(all(len(set(values)) > 1 for values in run.columns().values()))
                self.assert_any_order_gives(run, model)
                self.assert_same_bytes(self.simulate(model, "--group-size", 5, threads=2), run)

    @emulated_only
    def test_pointer_to_a_voltage_in_global_memory(self):
        model = mod_models.everything()
        self.assert_same_bytes(self.simulate(model, AXIL_EMULATOR_SHARED_BYTES=1 << 10), self.simulate(model))

    def test_emissions_keep_their_exact_times(self):
        run = self.compare(metronomes([metronome(first=0.3125, interval=0.75)], 300))
        times = sorted(float(line.split(",")[0]) for line in run.spikes.splitlines()[1:])
        self.assertEqual(times, [0.3125 + 0.75 * beat for beat in range(5) for _ in range(300)])

    def test_volleys_beyond_an_emitters_own_room_lose_no_spike(self):
        run = self.compare(metronomes([metronome(), metronome(volley=9000)], 4, tstop=1.5))
        self.assertEqual(run.report["spikes"], 2 * (2 * 1 + 2 * 9000))


class TransferTest(MechanismTest):
    def test_self_events_cause_no_copy_or_launch(self):
        run = self.compare(mod_models.gates([0.01, 0.3, 1.2]))
        self.assertEqual(run.report["periods"], 4)
        self.assertEqual(run.report["gpu"], {"launches": 2 * 4, "copies": 2 * 4, "allocations": 0})

    def test_emissions_come_back_in_one_copy(self):
        for dt in [0.025, 0.005]:
            report = self.simulate(metronomes([metronome()], 50, dt=dt)).report
            self.assertEqual(report["spikes"], 50 * 6)
            periods = report["periods"]
            self.assertEqual(report["gpu"], {"launches": periods, "copies": 2 * periods, "allocations": 0})

    def test_burst_of_emissions_costs_one_more_copy(self):
        report = self.simulate(metronomes([metronome(volley=3000)], 1, tstop=0.5)).report
        self.assertEqual((report["periods"], report["spikes"], report["gpu"]["copies"]), (1, 3000, 3))


class FaultTest(MechanismTest):
    def assert_fails_as_multicore(self, model, reason):
        expected = self.attempt(model, backend="multicore")
        self.assertEqual(expected.status, 1, expected.message)
        self.assertRegex(expected.message, reason)
        for size in [0, 1, 2]:
            run = self.attempt(model, "--group-size", size)
            self.assertEqual((run.status, run.message), (1, expected.message))
            self.assert_nothing_leaked(run)

    def test_lowest_cell_of_the_earliest_step_is_named(self):
        late, early = metronome(first=1, interval=-1), metronome(first=0.5, interval=-1)
        model = metronomes([metronome(), late, metronome(), early], 600)
        self.assert_fails_as_multicore(model, r"Metronome.mod:\d+: .* cell 3, in the step from 0.5 ms: .* past")

    def test_fault_while_initialising(self):
        model = metronomes([metronome(), metronome(first=-1)], 4)
        self.assert_fails_as_multicore(model, "cell 1, while initialising")

    def test_endless_self_events(self):
        self.assert_fails_as_multicore(metronomes([metronome(interval=0, volley=0)], 2), "too many events")

    def test_full_mailbox(self):
        model = mod_models.gates([0.001, 100, 100], self_event_room=1)
        model["populations"]["kick"] = {"spikes": [[0.002 * k for k in range(400)]]}
        self.assert_fails_as_multicore(model, "cell 1, .*self_event_room")

    def test_emissions_that_find_no_room_are_a_fault(self):
        run = self.attempt(metronomes([metronome(), metronome(volley=9000, interval=0.001)], 2, tstop=1))
        self.assertEqual(run.status, 1, run.message)
        self.assertRegex(run.message, r"Metronome.mod:\d+: .* cell 1, .*too many events")
        self.assert_nothing_leaked(run)


if __name__ == "__main__":
    unittest.main()

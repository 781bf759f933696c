"""Extracellular stimulation through the command, against the closed form of a passive cable."""

import math
import unittest

import instrument_models as models
from harness import CommandTest, soma_model

LENGTH_UM, LAMBDA_UM, TAU_MS, FIELD_V_PER_M = 1000, 500, 5, 20


def cable(segments, stimulus, **run):
    """It lies along (0.6, 0.8, 0), off the origin."""
    section = models.section("dend", None, segments, [10, 0, 5, 2], [610, 800, 5, 2])
    paint = {"on": "all", "Ra": 100, "insert": {"pas": {"g": 0.0002, "e": -65}}}
    return {
        "format": 1,
        "run": {"tstop": 2, **run},
        "cells": {"cable": {"morphology": {"sections": [section]}, "paint": [paint]}},
        "populations": {"cell": {"cell": "cable"}},
        "stimuli": [{"to": "cell", "play": 1, **stimulus}],
        "monitors": {"v": {"population": "cell", "on": "all", "start": run.get("tstop", 2)}},
    }


def polarisation_mV(x_um, t_ms):
    """A sealed cable in a field that is switched on at time 0; x counts from its middle."""
    total = LAMBDA_UM * math.sinh(x_um / LAMBDA_UM) / math.cosh(LENGTH_UM / 2 / LAMBDA_UM)
    for n in range(1, 200, 2):
        k = n * math.pi / LENGTH_UM
        rate = 1 + (k * LAMBDA_UM) ** 2
        total -= (
            4
            * LAMBDA_UM**2
            / LENGTH_UM
            * (-1) ** (n // 2)
            / rate
            * math.sin(k * x_um)
            * math.exp(-rate * t_ms / TAU_MS)
        )
    return 1e-3 * FIELD_V_PER_M * total


# The part across the cable does nothing.
ALONG = {"field": [0.6 * FIELD_V_PER_M + 8, 0.8 * FIELD_V_PER_M - 6, 30]}


class Stimuli(CommandTest):
    def voltages(self, model):
        self.run_model(model, "--backend", "multicore")
        return [float(text) for text in self.table("monitor-v.csv")[1][1:]]

    def error_mV(self, segments, **run):
        """At the middles of 25 segments, which are also middles of an odd multiple of them."""
        model, stride = cable(segments, ALONG, **run), segments // 25
        places_um = [LENGTH_UM * ((k + 0.5) / 25 - 0.5) for k in range(25)]
        expected = [-65 + polarisation_mV(x_um, model["run"]["tstop"]) for x_um in places_um]
        return max(abs(a - b) for a, b in zip(self.voltages(model)[stride // 2 :: stride], expected, strict=True))

    def test_the_steady_state_in_a_uniform_field_converges_in_second_order(self):
        coarse, fine = (self.error_mV(segments, tstop=60, dt=0.1) for segments in (25, 75))
        # The ends move by 7.6 mV.
        self.assertLess(fine, 1e-3)
        self.assertAlmostEqual(coarse / fine, 9, delta=0.1)

    def test_the_approach_to_it(self):
        for timing in ("steps", "exact"):
            self.assertLess(self.error_mV(75, dt=0.002, method="crank-nicolson", timing=timing), 1e-3)

    def test_an_electrode_is_its_transfer_values_and_stimuli_add(self):
        middles = [(10 + 600 * (k + 0.5) / 20, 800 * (k + 0.5) / 20, 5) for k in range(20)]
        transfer = [1e3 / (4 * math.pi * 0.5 * math.dist(middle, (200, 150, 60))) for middle in middles]
        by_electrode = self.voltages(cable(20, {"electrode": [200, 150, 60], "conductivity": 0.5, "play": -4}))
        self.write("transfer.csv", "\n".join(["value", *map(repr, transfer)]))
        model = cable(20, {"transfer": transfer, "play": -1})
        model["stimuli"].append({"to": "cell", "transfer": {"file": "transfer.csv"}, "play": -3})
        model["populations"]["cell"]["count"] = 2
        for ours, expected in zip(self.voltages(model), 2 * by_electrode, strict=True):
            self.assertAlmostEqual(ours, expected, delta=1e-11)
        # A cathode depolarises the membrane beneath it.
        self.assertGreater(by_electrode[4], -63)

    def test_pulses_give_each_step_their_mean(self):
        biphasic = [
            {"pulses": {"amplitude": sign, "width": 0.06, "start": start}} for sign, start in ((-1, 1), (1, 1.06))
        ]
        means = {"time": [0, 1, 1.05, 1.075, 1.1, 1.125], "value": [0, -1, 0.2, 1, 0.8, 0], "hold": True}
        for timing in ("steps", "exact"):
            ours, expected = (
                self.voltages(cable(5, {**ALONG, "play": play}, tstop=1.2, timing=timing)) for play in (biphasic, means)
            )
            self.assertGreater(abs(expected[0] + 65), 1e-3)
            self.assertAlmostEqual(ours[0], expected[0], delta=1e-11)

    def test_a_checkpoint_refuses_another_stimulus(self):
        self.run_model(cable(5, ALONG), "--checkpoint", "state")
        for change in ({"play": 2}, {"field": [1, 0, 0]}):
            other = cable(5, {**ALONG, **change}, tstop=3)
            self.assertIn("stimuli[0]", self.run_model(other, "--resume", "state", status=2).stderr)

    def test_bad_stimuli(self):
        for keys, message in (
            ({}, ': needs one of "electrode", "field"'),
            ({"field": [1, 0]}, "expected [Ex, Ey, Ez]"),
            ({**ALONG, "conductivity": 1}, '.conductivity: has no meaning without "electrode"'),
            ({**ALONG, "play": {"white": {"intensity": 1}}}, ".play: a stimulus cannot draw noise"),
            ({**ALONG, "to": "cells"}, '.to: there is no population "cells"'),
            ({"transfer": [1, 2]}, ".transfer: has numbers for 2 segments, but the cell has 5"),
        ):
            with self.subTest(keys=keys):
                refusal = self.run_model(cable(5, keys), status=2).stderr
                self.assertIn("model.json: stimuli[0]", refusal)
                self.assertIn(message, refusal)
        model = {**soma_model(), "stimuli": [{"to": "cell", "play": 1, "transfer": [1]}]}
        self.assertIn("stimuli[0]: has no effect", self.run_model(model).stderr)


if __name__ == "__main__":
    unittest.main()

"""Parameters that follow waveforms, against NEURON and closed forms.

bench/run_neuron.py makes waveforms/neuron_traces.csv from waveforms/model.json.
"""

import copy
import csv
import json
import math
import statistics
import unittest
from pathlib import Path

from harness import CommandTest, soma_model
from same_bits import assert_same_bits

FOLDER = Path(__file__).with_name("waveforms")
PLAYED = json.loads((FOLDER / "model.json").read_text())
NOISY = [0.05, {"sine": {"amplitude": 0.1, "frequency": 300}}, {"noise": {"sd": 0.2, "tau": 1}}]
NOISY.append({"white": {"intensity": 0.05}})

ODD = """NEURON { SUFFIX odd RANGE rate, own, shift, m0 GLOBAL q }
PARAMETER { rate[2] own shift q m0 }
ASSIGNED { v y }
STATE { m }
INITIAL { own = 2*own  look(v) }
PROCEDURE look(u) { TABLE y FROM -100 TO 100 WITH 2  y = u + shift }
"""
DOSE = """NEURON { POINT_PROCESS dose RANGE rate }
PARAMETER { rate }
STATE { q }
BREAKPOINT { SOLVE fill METHOD cnexp }
DERIVATIVE fill { q' = rate }
"""


def columns(rows):
    return {name: [float(x) for x in values] for name, *values in zip(*rows, strict=True)}


def clamped(plays, variable="amp", **run):
    """A passive soma with a recorded IClamp for each waveform. Its time constant is 1 ms."""
    model = soma_model("pas")
    model["run"] |= run
    model["cells"]["ball"]["place"] = {
        label: {"at": "soma(0.5)", "mechanism": "IClamp", "set": {"dur": 1e9, "amp": {"play": play}}}
        for label, play in plays.items()
    }
    model["record"] |= {label: {"population": "cell", "of": label, "variable": variable} for label in plays}
    return model


def with_events(model, times):
    """They do nothing but cut the steps of exact timing."""
    model["cells"]["ball"]["place"]["syn"] = {"at": "soma(0.5)", "mechanism": "ExpCurrent"}
    model["populations"]["in"] = {"spikes": [times]}
    model["projections"] = [{"from": "in", "to": "cell", "target": "syn", "rule": "all", "weight": 0, "delay": 0}]
    return model


def correlation(first, second, lag=0):
    return statistics.correlation(first[: len(first) - lag], second[lag:])


def noisy_model():
    """NEURON's model with noise, in enough cells to fill several vectors."""
    model = copy.deepcopy(PLAYED)
    model["run"] |= {"tstop": 4, "seed": 5}
    train = {"pulses": {"amplitude": 0.3, "width": 0.11, "start": 0.02, "interval": 0.7}}
    model["cells"]["driven"]["place"]["wave"]["set"]["amp"] = {"play": [*NOISY, train]}
    model["populations"]["driven"]["count"] = 11
    model["record"]["last"] = {"population": "driven", "cell": 10, "of": "wave", "variable": "amp"}
    return model


class Waveforms(CommandTest):
    def simulate(self, model, *words):
        self.run_model(model, "--backend", "multicore", *words)
        return columns(self.table("traces.csv"))

    def refusal(self, model, *words):
        return self.run_model(model, "--backend", "multicore", *words, status=2).stderr

    def assert_close(self, actual, expected, tolerance, name=""):
        self.assertLessEqual(max(abs(a - b) for a, b in zip(actual, expected, strict=True)), tolerance, name)

    def test_results_match_neurons_vector_play(self):
        with open(FOLDER / "neuron_traces.csv", newline="") as file:
            expected = columns(csv.reader(file))
        traces = self.simulate(PLAYED)
        # Both files hold 12 digits or more.
        for name, values in expected.items():
            self.assert_close(traces[name], values, 1e-9 * (max(values) - min(values)), name)

    def test_parts_have_their_closed_forms_and_need_no_compiler(self):
        self.set_environment(AXIL_CACHE=str(self.cache), AXIL_CC="/nonexistent")
        self.write("wave.csv", "Value;Time\n0;-1\n0,2;1\n0,2;1,1\n-0,1;1,1\n")
        sine = {"amplitude": 0.2, "frequency": 700, "phase": -30, "start": 0.3, "stop": 2.8}
        train = {"amplitude": 0.1, "width": 0.1, "start": 0.2, "interval": 0.3}
        grid = [k / 40 for k in range(200)]
        # Times are in microseconds here, so that edges are exact.
        cases = {
            "constant": (0.25, lambda us: 0.25),
            "held": ({"time": grid, "value": [t / 50 for t in grid], "hold": True}, lambda us: us // 25 / 2000),
            "file": ({"file": "wave.csv"}, lambda us: min(0.1 + us / 1e4, 0.2) if us < 1100 else -0.1),
            "ramp": (
                {"ramp": {"start": 1, "stop": 3, "from": 0.1, "to": -0.1}},
                lambda us: 0.1 - min(max(us - 1000, 0), 2000) / 1e4,
            ),
            "sine": (
                {"sine": sine},
                lambda us: 0.2 * math.sin(math.tau * (7e-4 * (us - 300) - 1 / 12)) * (300 <= us < 2800),
            ),
            "pulse": ({"pulses": {"amplitude": 0.1, "width": 0.4}}, lambda us: 0.1 * (us < 400)),
            "five": ({"pulses": train | {"count": 5}}, lambda us: 0.1 * (200 <= us < 1700 and us % 300 >= 200)),
            "sum": ([{"pulses": train}, -0.3], lambda us: 0.1 * (us % 300 >= 200) - 0.3),
            "gapless": ({"pulses": train | {"width": 0.3, "count": 7}}, lambda us: 0.1 * (200 <= us < 2300)),
        }
        # The current is that of the middle of the step before the sample.
        for variable, lag_us in [("amp", 0), ("i", 12.5)]:
            traces = self.simulate(clamped({name: case[0] for name, case in cases.items()}, variable, tstop=4))
            for name, (_, form) in cases.items():
                self.assert_close(traces[name], [form(max(25 * k - lag_us, 0)) for k in range(161)], 1e-12, name)

    def test_pulses_give_currents_and_states_their_whole_integral(self):
        capacitance_nF = math.pi * 400 * 1e-5
        for run in ({}, {"timing": "exact", "method": "crank-nicolson"}):
            # Within a step, across steps, on the grid, and several to a step.
            for width, start, interval in (0.01, 0, 1), (0.23, 0.04, 0.5), (0.1, 0.2, 1), (0.003, 0.001, 0.02):
                train = {"pulses": {"amplitude": 0.1, "width": width, "start": start, "interval": interval}}
                model = with_events(clamped({"a": train}, tstop=5, dt=0.1, sample=1, **run), [0.007, 1.23, 1.26])
                model["mechanisms"] = [str(self.write("dose.mod", DOSE))]
                cell = model["cells"]["ball"]
                cell["paint"] = []
                cell["place"]["dose"] = {"at": "soma(0.5)", "mechanism": "dose", "set": {"rate": {"play": train}}}
                model["record"]["q"] = {"population": "cell", "of": "dose", "variable": "q"}
                traces, charges_pC = self.simulate(model), [0.1 * width * ms / interval for ms in range(6)]
                self.assert_close(traces["q"], charges_pC, 1e-13, (run, width))
                self.assert_close([(v + 65) * capacitance_nF for v in traces["v"]], charges_pC, 1e-12, (run, width))

    def test_pulses_on_the_grid_stay_exact_as_the_clock_drifts(self):
        for start in 0.3, -1e4 + 0.3:
            train = {"pulses": {"amplitude": 0.1, "width": 0.2, "start": start, "interval": 0.5}}
            # A sample comes after every seventh step, and so after each of an interval's five in turn.
            currents = self.simulate(clamped({"a": train}, "i", tstop=7000, dt=0.1, sample=0.7))["a"]
            self.assertEqual(currents[1:], [0.1 * ((7 * k - 1) % 5 >= 3) for k in range(1, 10001)])

    def test_statistics_of_noise_do_not_depend_on_dt(self):
        coloured, white = {"noise": {"sd": 0.01, "tau": 2}}, {"white": {"intensity": 0.02}}
        megohms = 1 / (0.001 * math.pi * 400 * 1e-2)
        # 8000 samples a tau apart give a deviation to 1%, and a correlation to 0.012. Four times that is allowed.
        for dt in (1, 0.1):
            traces = self.simulate(clamped({"a": coloured, "b": coloured}, tstop=16000, dt=dt, sample=2))
            self.assertAlmostEqual(statistics.fmean(traces["a"]) / 0.01, 0, delta=0.07)
            self.assertAlmostEqual(statistics.pstdev(traces["a"]) / 0.01, 1, delta=0.04)
            self.assertAlmostEqual(correlation(traces["a"], traces["a"], 1), math.exp(-1), delta=0.05)
            self.assertAlmostEqual(correlation(traces["a"], traces["b"]), 0, delta=0.05)
            self.assertAlmostEqual(statistics.fmean(abs(x) > 0.02 for x in traces["a"]), 0.0455, delta=0.01)
            # Crank-Nicolson keeps the variance of a leaky integral at any dt.
            voltages = self.simulate(clamped({"a": white}, tstop=16000, dt=dt, sample=2, method="crank-nicolson"))["v"]
            self.assertAlmostEqual(statistics.pstdev(voltages[5:]) / (0.02 * megohms / math.sqrt(2)), 1, delta=0.04)

    def test_noise_is_stationary_from_the_start(self):
        model = clamped({"a": [{"noise": {"sd": 0.03, "tau": 50}}, {"white": {"intensity": 0.004}}]}, tstop=0, dt=0.01)
        model["ensemble"] = {"copies": 2000}
        first = [values[0] for name, values in self.simulate(model).items() if name.startswith("a[")]
        self.assertAlmostEqual(statistics.pstdev(first) / math.hypot(0.03, 0.04), 1, delta=0.065)

    def test_pieces_of_a_step_share_its_noise(self):
        model = with_events(clamped({"a": NOISY}, tstop=3, dt=0.1), [0.037 * k for k in range(70)])
        in_steps = self.simulate(model)["a"]
        model["run"]["timing"] = "exact"
        self.assert_close(self.simulate(model)["a"], in_steps, 1e-12)

    def test_bits_do_not_depend_on_the_split_or_the_back_end(self):
        model = noisy_model()
        traces = self.simulate(model)
        assert_same_bits(self, model, group_sizes=(1, 3))
        expected = self.contents()
        self.simulate(model, "--tstop", 1.3, "--checkpoint", "state")
        self.simulate(model, "--resume", "state")
        self.assertEqual(self.contents(), expected)

        copies = self.simulate(model | {"ensemble": {"copies": 8, "trials": [3, 0, 1, 2, 4, 5, 6, 7]}})
        self.assertEqual({name: copies[f"{name}[1]"] for name in model["record"]} | {"time": copies["time"]}, traces)
        self.assertNotEqual(copies["last[0]"], traces["last"])
        model["run"]["seed"] += 1
        self.assertNotEqual(self.simulate(model)["last"], traces["last"])

    def test_other_cell_types_keep_their_bits(self):
        model = copy.deepcopy(PLAYED)
        plain = model["cells"]["held"] = copy.deepcopy(model["cells"]["driven"])
        plain["paint"][1]["insert"]["pas"]["g"] = 0.0007
        plain["place"]["wave"]["set"]["amp"] = 0.2
        plain["place"]["syn"]["set"]["tau"] = 1.7
        model["projections"][0]["to"] = "held"
        model["record"] = {"v": {"population": "held", "at": "dend(0.9)"}}
        beside = self.simulate(model)
        del model["cells"]["driven"], model["populations"]["driven"]
        self.assertEqual(self.simulate(model), beside)

    def test_a_later_paint_replaces_a_waveform(self):
        model = copy.deepcopy(PLAYED)
        model["record"] = {"g": PLAYED["record"]["leak"]}
        for later in (0.002, "0.002*diam", {"play": 0.002}):
            model["cells"]["driven"]["paint"][2:] = [{"on": "dend", "insert": {"pas": {"g": later}}}]
            self.assert_close(self.simulate(model)["g"], [0.002] * 61, 1e-15)

    def test_synapses_with_other_waveforms_are_not_merged(self):
        model = copy.deepcopy(PLAYED)
        places = model["cells"]["driven"]["place"]
        places["other"] = places["syn"] | {"set": {"tau": {"play": 9}}}
        places["unit"] = places["syn"] | {"set": {"tau": 1}}
        model["projections"] += [model["projections"][0] | {"target": label} for label in ("other", "unit")]
        del model["record"]["synapse"]
        merged = self.simulate(model)
        model["run"]["merge_synapses"] = False
        self.assertEqual(self.simulate(model), merged)

    def test_a_point_neuron_fires_when_its_threshold_falls_to_it(self):
        threshold = {"play": {"ramp": {"stop": 10, "from": -50, "to": -70}}}
        point = {"capacitance": 0.2, "v_rest": -65, "v_reset": -80, "v_threshold": threshold}
        model = {
            "format": 1,
            "run": {"tstop": 8},
            "cells": {"p": {"point": point}},
            "populations": {"p": {"cell": "p"}},
        }
        self.run_model(model, "--backend", "multicore")
        ((time, *_),) = self.table("spikes.csv")[1:]
        self.assertAlmostEqual(float(time), 7.5, delta=0.026)
        # A factor is no voltage that v_reset must lie below.
        self.run_model(model | {"ensemble": {"copies": 1, "vary": {"p.v_threshold": [-100]}}}, "--backend", "multicore")

    def test_a_checkpoint_knows_a_file_by_its_numbers(self):
        for name, last in [("first.csv", 0.1), ("moved.csv", 0.1), ("other.csv", 0.2)]:
            self.write(name, f"time,value\n0,0\n2,{last}\n")
        first, moved, other = (
            clamped({"a": [{"file": f"{name}.csv"}]}, tstop=2) for name in ("first", "moved", "other")
        )
        self.simulate(first, "--tstop", 1, "--checkpoint", "state")
        self.assertIn("cells.ball.place.a.set.amp.play differs", self.refusal(other, "--resume", "state"))
        self.assertAlmostEqual(self.simulate(moved, "--resume", "state")["a"][-1], 0.1)

    def test_a_forgotten_duration_gives_a_warning(self):
        model = clamped({"a": 1}, tstop=0)
        self.assertNotIn("no effect", self.run_model(model, "--backend", "multicore").stderr)
        del model["cells"]["ball"]["place"]["a"]["set"]["dur"]
        warned = self.run_model(model, "--backend", "multicore").stderr
        self.assertIn("place.a.set.amp: the waveform has no effect while dur is 0", warned)

    def test_noise_that_is_faster_than_the_step_gives_a_warning(self):
        model = clamped({"a": {"noise": {"sd": 0.1, "tau": 0.1}}}, tstop=0, dt=0.1)
        self.assertNotIn("tau", self.run_model(model, "--backend", "multicore").stderr)
        model["run"]["dt"] = 0.2
        warned = self.run_model(model, "--backend", "multicore").stderr
        self.assertIn("place.a.set.amp.play: the noise's tau of 0.1 ms is below the dt of 0.2 ms", warned)

    def test_faulty_waveforms_are_refused(self):
        self.write("falling.csv", "time,value\n0,0\n2,1\n1,1\n")
        self.write("empty.csv", "time,value\n")
        for play, message in [
            ([], "play: is []; expected at least one part"),
            ([0, 1, 0], "play: is a list of numbers without times"),
            ("wave.csv", 'play: is "wave.csv"; expected a number, or an object'),
            ({"time": [0, 1], "value": [1]}, "play.value: has 1 numbers; expected one for each of the 2 times"),
            ({"time": [1, 0], "value": [1, 1]}, "play.time[1]: is 0; expected no less than the 1 before it"),
            ({"file": "falling.csv"}, "falling.csv:4: time is 1; expected no less than the 2 before it"),
            ({"file": "empty.csv"}, "empty.csv has no rows"),
            ({"sin": {}}, 'did you mean "sine"'),
            ({"sine": {"amplitude": 1}}, "play.sine.frequency: is missing"),
            ({"sine": {}, "ramp": {}}, 'has both "ramp" and "sine"'),
            ({"ramp": {"stop": 1, "to": 1}, "hold": True}, 'has both "ramp" and "hold"'),
            ({"pulses": {"amplitude": 1, "width": 1, "count": 2}}, "play.pulses.interval: is missing"),
            ({"pulses": {"amplitude": 1, "width": 2, "interval": 1}}, 'expected no less than the "width" of 2 ms'),
            ({"noise": {"sd": 1, "tau": 0}}, "play.noise.tau: is 0; expected a finite, positive number"),
            ([{"white": {"intensity": 1}}] * 2, "play[1].white: is the second of its kind"),
        ]:
            self.assertIn(message, self.refusal(clamped({"a": play})))

    def test_what_cannot_follow_a_waveform_is_refused(self):
        wave = {"play": 3}
        model = soma_model(tstop=0) | {"mechanisms": [str(self.write("odd.mod", ODD))]}
        for paint, message in [
            ({"insert": {"odd": {"q": wave}}}, "odd.q: in odd, this is a GLOBAL, which cannot follow"),
            ({"insert": {"odd": {"rate": wave}}}, "odd.rate: in odd, this is an array"),
            ({"insert": {"odd": {"rate[1]": wave}}}, "this is part of an array"),
            ({"insert": {"odd": {"own": wave}}}, "odd.own: odd assigns to this"),
            ({"insert": {"odd": {"shift": wave}}}, "odd.shift: odd builds a TABLE from this"),
            ({"insert": {"odd": {"m": wave}}}, "is computed by the mechanism"),
            ({"insert": {"odd": {"waveform": wave}}}, 'no parameter "waveform"'),
            ({"insert": {"old": {"own": wave}}}, 'there is no mechanism "old"'),
            ({"cm": wave}, "cm: cannot follow a waveform"),
            ({"ions": {"ek": wave}}, "ions.ek: cannot follow a waveform"),
        ]:
            model["cells"]["ball"]["paint"] = [{"on": "soma", **paint}]
            self.assertIn(message, self.refusal(model))
        model["cells"]["ball"]["paint"] = [{"on": "soma", "insert": {"odd": {"m0": wave}}}]
        self.assertIn("odd.q: cannot follow a waveform", self.refusal(model | {"globals": {"odd": {"q": wave}}}))
        model["record"]["v"]["variable"] = "odd.m"
        self.assertEqual(self.simulate(model)["v"], [3])


if __name__ == "__main__":
    unittest.main()

"""Point neurons and the built-in synapses, against closed forms and plain references."""

import itertools
import math
import os
import random
import statistics
import unittest

from harness import EXAMPLES, CommandTest

LIF = {"capacitance": 0.25, "leak": 0.025, "v_rest": -65, "v_threshold": -50, "v_reset": -60, "refractory": 2}
TAU_MS = 10
ADEX = {"mechanism": "AdEx", "capacitance": 0.281, "bias": 1}
RULE = {"a_plus": 0.7, "a_minus": 0.6, "tau_plus": 8, "tau_minus": 12, "w_min": 2e-5, "w_max": 1e-4}
LEARNER = {"mechanism": "ExpSynSTDP", "set": RULE}
# The dendrite is so long that its tip never comes near the detector's threshold.
CABLE = {
    "morphology": {
        "sections": [
            {"name": "soma", "length": 20, "diameter": 20},
            {"name": "dend", "parent": "soma(1)", "length": 900, "diameter": 0.5, "segments": 5},
        ]
    },
    "paint": [{"on": "soma", "insert": {"hh": {}}}, {"on": "dend", "insert": {"pas": {"e": -65}}}],
    "place": {"spike": {"at": "soma(0.5)", "threshold": 0}},
}


def network(cells, tstop, **run):
    """A population of one for each cell type."""
    populations = {name: {"cell": name} for name in cells}
    parts = {"cells": cells, "populations": populations, "projections": [], "record": {}}
    return {"format": 1, "run": {"tstop": tstop, **run}, **parts}


def feed(model, cell, target, trains, weight):
    """Makes events arrive at the trains' times."""
    name = f"input{len(model['projections'])}"
    model["populations"][name] = {"spikes": [[time - 1 for time in train] for train in trains]}
    model["projections"].append(
        {"from": name, "to": cell, "target": target, "rule": "all", "weight": weight, "delay": 1}
    )


def holding(cell, **labels):
    return {**cell, "place": {**cell.get("place", {}), **labels}}


def adex_spikes(tstop, dt=0.002):
    """Brette and Gerstner's cell under 1 nA, by the midpoint rule."""

    def slopes(v, w):
        current = 0.03 * (-70.6 - v + 2 * math.exp((v + 50.4) / 2)) - w + 1
        return current / 0.281, (0.004 * (v + 70.6) - w) / 144

    v, w, spikes = -65, 0, []
    for step in range(1, round(tstop / dt)):
        dv, dw = slopes(v, w)
        dv, dw = slopes(v + dv * dt / 2, w + dw * dt / 2)
        v, w = v + dv * dt, w + dw * dt
        if v > -40:
            v, w = -70.6, w + 0.0805
            spikes.append(step * dt)
    return spikes


def learnt_weights(train, spikes, weight, rule):
    """The weight that each event delivers, from a sum over all pairs."""
    delivered = []
    for time, is_spike in sorted([(t, False) for t in train] + [(t, True) for t in spikes]):
        if is_spike:
            share = rule["a_plus"] * sum(math.exp((t - time) / rule["tau_plus"]) for t in train if t <= time)
        else:
            delivered.append((time, weight))
            share = -rule["a_minus"] * sum(math.exp((t - time) / rule["tau_minus"]) for t in spikes if t < time)
        weight = min(max(weight + share * rule["w_max"], rule["w_min"]), rule["w_max"])
    return delivered


class NeuronTest(CommandTest):
    backend = "multicore"

    def simulate(self, model):
        """Gives the spike times by population, and the traces by name."""
        self.run_model(model, "--backend", self.backend, "--threads", 1)
        spikes = {name: [] for name in model["populations"]}
        for time, population, _, _ in self.table("spikes.csv")[1:]:
            spikes[population].append(float(time))
        rows = self.table("traces.csv") if model["record"] else []
        return spikes, {name: [float(x) for x in values] for name, *values in zip(*rows, strict=True)}

    def assert_near(self, found, expected, tolerance):
        self.assertEqual(len(found), len(expected))
        self.assertLessEqual(max(abs(a - b) for a, b in zip(found, expected, strict=True)), tolerance)

    def assert_decaying_jumps(self, times, trace, jumps, tau, tolerance):
        """A jump comes after the sample of its own time."""
        expected = [sum(size * math.exp((at - t) / tau) for at, size in jumps if at < t - 1e-9) for t in times]
        self.assert_near(trace, expected, tolerance)

    def check_learning(self, cells, timing):
        model = network(cells, 80, dt=0.1, timing=timing)
        chance = random.Random(3)
        trains = [sorted(chance.uniform(1, 79) for _ in range(7)) for _ in range(6)]
        for name in cells:
            feed(model, name, "syn", trains, 6e-5)
            model["record"][name] = {"population": name, "of": "syn", "variable": "g"}
        spikes, traces = self.simulate(model)
        for name in cells:
            self.assertGreaterEqual(len(spikes[name]), 4)
            jumps = [jump for train in trains for jump in learnt_weights(train, spikes[name], 6e-5, RULE)]
            self.assertLessEqual({RULE["w_min"], RULE["w_max"]}, {weight for _, weight in jumps})
            if timing == "steps":
                jumps = [(round(time / 0.1) * 0.1, weight) for time, weight in jumps]
            self.assert_decaying_jumps(traces["time"], traces[name], jumps, 5, 1e-15)


class Multicore(NeuronTest):
    def test_leaky_neuron_fires_in_the_step_of_the_closed_form(self):
        biases = {"silent": 0.37, "slow": 0.4, "fast": 1.5}
        cells = {name: {"point": {**LIF, "bias": bias, "v_init": -60}} for name, bias in biases.items()}
        model = network(cells, 100, dt=0.05, method="crank-nicolson")
        model["record"] = {"v": {"population": "fast"}}
        spikes, traces = self.simulate(model)
        self.assertEqual(spikes["silent"], [])
        for name in ("slow", "fast"):
            goal = -65 + biases[name] / 0.025
            rise = math.ceil(TAU_MS * math.log((goal + 60) / (goal + 50)) / 0.05) * 0.05
            self.assert_near(spikes[name], [rise + k * (rise + 2) for k in range(int(102 / (rise + 2)))], 1e-9)
        first = spikes["fast"][0]
        held = [v for t, v in zip(traces["time"], traces["v"], strict=True) if first + 0.01 < t < first + 2.01]
        self.assert_near(held, [-60] * 40, 1e-8)

    def test_events_move_the_voltage_unless_it_is_held(self):
        cells = {"cell": {"point": LIF}, "high": {"point": {**LIF, "v_init": -40}}}
        model = network(cells, 20, dt=0.1, method="crank-nicolson")
        feed(model, "cell", "spike", [[2, 5, 6]], 10)
        model["record"] = {"v": {"population": "cell"}}
        spikes, traces = self.simulate(model)
        self.assert_near(spikes["cell"] + spikes["high"], [5.1, 0], 1e-9)
        # Crank-Nicolson's relative error is (dt / tau)^2 / 12 for each time constant.
        self.assertAlmostEqual(traces["v"][50], -65 + 10 * math.exp(-3 / TAU_MS), delta=1e-4)
        self.assertAlmostEqual(traces["v"][200], -65 + 5 * math.exp(-12.9 / TAU_MS), delta=1e-4)

    def test_neuron_without_refractory_period_can_fire_in_every_step(self):
        spikes, _ = self.simulate(network({"cell": {"point": {**LIF, "refractory": 0, "bias": 100}}}, 1, dt=0.1))
        self.assert_near(spikes["cell"], [k / 10 for k in range(1, 10)], 1e-9)

    def test_adaptive_neuron_follows_a_plain_solver(self):
        expected = adex_spikes(70)
        spikes, _ = self.simulate(network({"cell": {"point": ADEX}}, 70, dt=0.01, method="crank-nicolson"))
        # A spike waits for the end of its step, so each interval may be long by one.
        intervals = [[b - a for a, b in itertools.pairwise([0, *times])] for times in (spikes["cell"], expected)]
        self.assertEqual(len(expected), 4)
        self.assert_near(*intervals, 0.012)

    def test_adaptive_neuron_reaches_a_high_peak_in_long_steps(self):
        for method in ("backward-euler", "crank-nicolson"):
            model = network({"cell": {"point": {**ADEX, "v_peak": 30}}}, 70, dt=0.1, method=method)
            spikes, _ = self.simulate(model)
            # From -40 mV the upswing takes 0.05 ms, and three or four steps here.
            intervals = [[b - a for a, b in itertools.pairwise([0, *t])] for t in (spikes["cell"], adex_spikes(70))]
            self.assert_near(*intervals, 0.5)

    def test_starting_voltages_have_their_distribution(self):
        laws = {
            "uniform": ([-60, -52], lambda v: (v + 60) / 8),
            "normal": ([-70, 3], statistics.NormalDist(-70, 3).cdf),
        }
        cells = {name: {"point": {**LIF, "v_init": {name: law[0]}}} for name, law in laws.items()}
        model = network(cells, 0, seed=5)
        for name in laws:
            model["populations"][name]["count"] = 400
            model["record"] |= {f"{name} {k}": {"population": name, "cell": k} for k in range(400)}
        _, traces = self.simulate(model)
        for name, (_, cdf) in laws.items():
            shares = sorted(cdf(traces[f"{name} {k}"][0]) for k in range(400))
            # Kolmogorov's bound for one case in a thousand.
            self.assert_near(shares, [(k + 0.5) / 400 for k in range(400)], 1.95 / 20)
        model["run"]["seed"] = 6
        self.assertNotEqual(self.simulate(model)[1]["normal 0"], traces["normal 0"])

    def test_current_synapse_gives_a_difference_of_exponentials(self):
        cell = holding({"point": LIF}, syn={"mechanism": "ExpCurrent", "set": {"tau": 4}})
        model = network({"cell": cell}, 20, dt=0.01, sample=0.5)
        feed(model, "cell", "syn", [[1]], 0.5)
        model["record"] = {"v": {"population": "cell"}}
        _, traces = self.simulate(model)
        since = [max(t - 1, 0) for t in traces["time"]]
        size = 0.5 / 0.25 / (1 / 4 - 1 / TAU_MS)
        # First order: dt / (2 tau) of the peak of 4.3 mV.
        self.assert_near(traces["v"], [-65 + size * (math.exp(-t / TAU_MS) - math.exp(-t / 4)) for t in since], 0.006)

    def test_receptors_have_their_kinetics_reversal_and_block(self):
        kinds = {"AMPA": (0.2, 2, 0, 0), "GABA": (0.5, 8, -80, 0), "NMDA": (2, 100, 0, 1)}
        cases = {f"{kind} {-v}": (kind, v) for kind in kinds for v in (-70, -20)}
        clamped = {"capacitance": 1e12, "v_threshold": 0}
        cells = {
            name: holding({"point": {**clamped, "v_init": v}}, syn={"mechanism": kind})
            for name, (kind, v) in cases.items()
        }
        model = network(cells, 20, dt=0.1)
        for name in cases:
            feed(model, name, "syn", [[1]], 0.002)
            model["record"][name] = {"population": name, "of": "syn", "variable": "i"}
        _, traces = self.simulate(model)
        for name, (kind, v) in cases.items():
            rise, fall, reversal, mg = kinds[kind]
            peak = (rise / fall) ** (rise / (fall - rise)) - (rise / fall) ** (fall / (fall - rise))
            size = 0.002 / peak * (v - reversal) / (1 + mg / 3.57 * math.exp(-0.062 * v))
            since = [max(t - 1.1, 0) for t in traces["time"]]  # A current is that of the step before.
            self.assert_near(traces[name], [size * (math.exp(-t / fall) - math.exp(-t / rise)) for t in since], 1e-10)

    def test_each_connection_depresses_and_facilitates_alone(self):
        trains = [[2, 7, 12, 17, 60], [4, 5, 5, 40]]
        kinds = {"depressing": (0.5, 50, 0), "facilitating": (0.1, 20, 200)}
        cells = {
            name: holding(
                {"point": LIF},
                syn={"mechanism": "ExpSynSTP", "set": dict(zip(("U", "tau_rec", "tau_facil"), values, strict=True))},
            )
            for name, values in kinds.items()
        }
        model = network(cells, 70, dt=0.25)
        for name in kinds:
            feed(model, name, "syn", trains, 0.004)
            model["record"][name] = {"population": name, "of": "syn", "variable": "g"}
        _, traces = self.simulate(model)
        for name, (use, recovery, facilitation) in kinds.items():
            jumps = []
            for train in trains:
                u, x = use, 1  # The recursion of Markram, Wang and Tsodyks (1998).
                for time, later in itertools.pairwise([*train, math.inf]):
                    jumps.append((time, 0.004 * u * x))
                    x = 1 + (x - u * x - 1) * math.exp((time - later) / recovery)
                    u = use + (u * (1 - use) * math.exp((time - later) / facilitation) if facilitation else 0)
            self.assert_decaying_jumps(traces["time"], traces[name], jumps, 3, 1e-15)

    def test_weights_learn_from_all_pairs_in_any_kind_of_cell(self):
        step = {"at": "soma(0.5)", "mechanism": "IClamp", "set": {"dur": 1e9, "amp": 0.2}}
        cells = {
            "leaky": holding({"point": {**LIF, "bias": 0.5}}, syn=LEARNER),
            "adaptive": holding({"point": ADEX}, syn=LEARNER),
            "cable": holding(CABLE, step=step, syn={"at": "dend(0.9)", **LEARNER}),
        }
        self.check_learning(cells, "steps")

    def test_spike_at_the_start_counts_for_learning(self):
        model = network({"cell": holding(CABLE, syn={"at": "soma(0.5)", **LEARNER})}, 6, dt=0.1, v_init=10)
        feed(model, "cell", "syn", [[2, 4]], 8e-5)
        model["record"] = {"g": {"population": "cell", "of": "syn", "variable": "g"}}
        spikes, traces = self.simulate(model)
        self.assertEqual(spikes["cell"], [0])
        self.assert_decaying_jumps(traces["time"], traces["g"], learnt_weights([2, 4], [0], 8e-5, RULE), 5, 1e-15)

    def test_point_and_cable_cells_drive_each_other(self):
        cable = holding(CABLE, syn={"at": "soma(0.5)", "mechanism": "AMPA"})
        model = network({"first": {"point": {**LIF, "bias": 0.4}}, "cable": cable, "last": {"point": LIF}}, 70, dt=0.1)
        model["projections"] = [
            {"from": "first", "to": "cable", "target": "syn", "rule": "all", "weight": 0.02, "delay": 1},
            {"from": "cable", "to": "last", "target": "spike", "rule": "all", "weight": 20, "delay": 2},
        ]
        spikes, _ = self.simulate(model)
        self.assertEqual(len(spikes["first"]), 2)
        self.assert_near(spikes["cable"], [time + 2 for time in spikes["first"]], 1)
        self.assert_near(spikes["last"], [time + 2.1 for time in spikes["cable"]], 1e-9)


@unittest.skipUnless(os.environ.get("AXIL_EMULATED_GPU"), "needs the emulated GPU")
class Gpu(Multicore):
    backend = "gpu"

    def setUp(self):
        super().setUp()
        self.set_environment(AXIL_GPU_PLUGIN=os.environ["AXIL_EMULATED_GPU"])


class Timing(NeuronTest):
    def test_exact_timing_gives_the_closed_forms_times(self):
        cells = {"cell": {"point": {**LIF, "refractory": 1.234, "bias": 0.6}}}
        spikes, _ = self.simulate(network(cells, 40, dt=0.1, v_init=-60, method="crank-nicolson", timing="exact"))
        rise = TAU_MS * math.log(19 / 9)
        # Interpolating over a step errs by at most dt^2 / (8 tau) for each spike.
        self.assert_near(spikes["cell"], [rise + k * (rise + 1.234) for k in range(4)], 4 * 0.1**2 / 8 / TAU_MS)

    def test_weights_learn_from_exact_times(self):
        self.check_learning({"leaky": holding({"point": {**LIF, "bias": 0.5}}, syn=LEARNER)}, "exact")

    def test_event_at_the_time_of_a_spike_potentiates(self):
        rule = {"a_plus": 0.1, "a_minus": 0.1, "tau_plus": 1, "tau_minus": 1, "w_min": 0, "w_max": 1e-3}
        cell = holding({"point": LIF}, syn={"mechanism": "ExpSynSTDP", "set": rule})
        model = network({"cell": cell}, 60, dt=0.1)
        train = [3.1, 14.3, 27.7, 41.9, 55.3]
        feed(model, "cell", "spike", [[time - 0.1 for time in train]], 30)
        feed(model, "cell", "syn", [train], 1e-4)
        model["record"] = {"g": {"population": "cell", "of": "syn", "variable": "g"}}
        spikes, traces = self.simulate(model)
        self.assert_near(spikes["cell"], train, 1e-9)
        self.assert_decaying_jumps(traces["time"], traces["g"], learnt_weights(train, train, 1e-4, rule), 5, 1e-15)

    def test_spikes_stay_on_their_steps_in_a_long_run(self):
        spikes = self.simulate(network({"cell": {"point": LIF | {"bias": 0.4}}}, 6e5, dt=0.1))[0]["cell"]
        self.assertGreater(spikes[-1], 5.9e5)
        # Summed half steps would be 1e-4 ms off by then.
        self.assertLess(abs(spikes[-1] - round(spikes[-1], 1)), 1e-9)
        self.assertEqual(len({round(b - a, 4) for a, b in itertools.pairwise(spikes)}), 1)

    def test_random_streams_ignore_other_populations(self):
        cell = {"point": LIF | {"bias": 0.5, "v_init": {"uniform": [-65, -50]}}}
        alone = self.simulate(network({"kept": cell}, 15, timing="exact"))[0]
        together = self.simulate(network({"added": cell, "kept": cell}, 15, timing="exact"))[0]
        self.assertEqual(together["kept"], alone["kept"])
        self.assertNotEqual(together["added"], alone["kept"])


class Models(CommandTest):
    def test_cuba_example_fires_at_brians_rate(self):
        self.axil("run", EXAMPLES / "cuba.json", "--out", self.out, "--tstop", 200, "--backend", "multicore")
        late = [row for row in self.table("spikes.csv")[1:] if float(row[0]) >= 100]
        # Brian 2 gives 3.1 Hz. Over 100 ms, the network's own waves move that by a few tenths.
        self.assertAlmostEqual(len(late) / 10000 / 0.1, 3.1, delta=0.5)

    def test_users_file_replaces_a_built_in_without_a_word(self):
        # With ExpCurrent's code, it needs no C compiler.
        self.write(
            "NMDA.mod",
            """NEURON { POINT_PROCESS NMDA NONSPECIFIC_CURRENT i RANGE lifetime }
            PARAMETER { lifetime = 5 } ASSIGNED { i } STATE { flow }
            BREAKPOINT { SOLVE decay METHOD cnexp  i = -flow }
            DERIVATIVE decay { flow' = -flow/lifetime }
            NET_RECEIVE(jump) { flow = flow + jump }""",
        )
        cell = holding({"point": LIF}, own={"mechanism": "NMDA", "set": {"lifetime": 2}}, other={"mechanism": "AMPA"})
        model = network({"cell": cell}, 3) | {"mechanisms": ["NMDA.mod"]}
        feed(model, "cell", "own", [[1]], 0.1)
        model["record"] = {"flow": {"population": "cell", "of": "own", "variable": "flow"}}
        self.assertEqual(self.run_model(model, "--quiet", "--backend", "multicore").stderr, "")
        self.assertAlmostEqual(float(self.table("traces.csv")[-1][1]), 0.1 / math.e, delta=1e-15)

    def test_mistakes_are_named(self):
        def point(**keys):
            return {"point": LIF | keys}

        learner = {"at": "soma(0.5)", "mechanism": "ExpSynSTDP"}
        detector = CABLE["place"]["spike"]
        mistakes = [
            ({"point": {}}, "cells.c.point.capacitance: is missing"),
            ({"point": 1}, "cells.c.point: is 1; expected an object"),
            (point(capacitance=0), "point.capacitance: is 0; expected a finite, positive"),
            (point(threshold=-50), 'cells.c.point: there is no parameter "threshold"; the nearest is "v_threshold"'),
            (point(v_reset=-50), "point.v_reset: is -50 mV; expected less than v_threshold, -50 mV"),
            (point(refractory=-1), "point.refractory: the value is -1; expected a finite number, zero or more"),
            (holding(point(), s={"mechanism": "ExpSynSTP", "set": {"U": 1.5}}), "above 0 and at most 1"),
            (holding(point(), s={"mechanism": "ExpSynSTP", "set": {"tau_rec": -1}}), "zero or more"),
            (holding(point(), s={"mechanism": "ExpSynSTDP", "set": {"w_min": 1}}), "expected at most w_max"),
            (point(mechanism="Adex"), 'point.mechanism: there is no mechanism "Adex"; the nearest is "AdEx"'),
            ({"point": {"capacitance": 1, "mechanism": "IntFire1"}}, "IntFire1 is an ARTIFICIAL_CELL"),
            (point(v_init={"uniform": [-50, -60]}), "v_init.uniform: is [-50, -60]; expected the lower"),
            (point(v_init={"normal": [-50, -1]}), "v_init.normal[1]: is -1"),
            (point(v_init={"normal": -50}), "expected [mean, standard deviation]"),
            (point() | CABLE, '"morphology"'),
            (point() | {"paint": [{"on": "all", "insert": {"hh": {}}}]}, "paint[0].insert: needs a morphology"),
            (holding(point(), spike={"threshold": 0}), "place.spike: this point neuron has that label already"),
            (CABLE | {"place": {"syn": learner}}, "place.syn: ExpSynSTDP follows the cell's spikes"),
            (CABLE | {"place": {"syn": learner, "a": detector, "b": detector}}, 'none labelled "spike"'),
        ]
        for cell, message in mistakes:
            with self.subTest(message):
                self.assertIn(message, self.run_model(network({"c": cell}, 1), status=2).stderr)
        for cell, message in [(point(), 'the nearest there is "v_reset"'), (CABLE, 'needs either "at" or "of"')]:
            model = network({"c": cell}, 1) | {"record": {"r": {"population": "c", "variable": "vreset"}}}
            self.assertIn(message, self.run_model(model, status=2).stderr)


if __name__ == "__main__":
    unittest.main()

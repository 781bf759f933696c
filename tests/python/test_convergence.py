"""run.subdivide, axil.converge and `axil converge`."""

import json
import math
import os
import sys
import unittest
import unittest.mock

import numpy as np
from support import FOREVER_MS, Case, ball, listeners, passive_mV, random_network, run

import axil
from axil._convergence.distances import compare_spikes


def check(model):
    return axil.converge(model, threads=1, backend="multicore")


def cable(segments=5, **run):
    """A sealed cable of one length constant, 500 um, with 0.1 nA into its near end. It has settled by tstop."""
    model = axil.Model(40, dt=0.5, **run)
    cell = model.cell("cable")
    cell.section("dend", length=500, diameter=10, segments=segments)
    cell.paint("dend", Ra=100, insert={"pas": {"g": 0.001, "e": -65}})
    cell.place("step", at="dend(0)", mechanism="IClamp", set={"dur": FOREVER_MS, "amp": 0.1})
    model.population("cells", cell=cell)
    model.record("middle", at="dend(0.5)")
    return model


def tree(repeats=1, **run):
    """A cell with all that is given by segment, written out with each segment cut into `repeats`."""
    model = axil.Model(15, **run)
    cell = model.cell("tree", segments={"max_length": 30 / repeats})
    cell.section("soma", length=20, diameter=20, segments=repeats)
    cell.section("dend[0]", parent="soma(1)", length=100, diameters=np.repeat([3, 2], repeats))
    cell.section("dend[1]", parent="dend[0](0.6)", length=90, diameter=[2, 1])

    def each(first):
        return {"each": np.repeat(first * np.arange(1, 6), repeats)}

    cell.paint("all", insert={"hh": {"gkbar": "0.036*exp(-distance/300)"}})
    cell.paint("dend", cm=each(0.5), insert={"pas": {"g": each(1e-4)}}, ions={"ena": each(12)})
    cell.place("syn", at={"spread": "dend", "count": 7}, mechanism="ExpSyn", set={"tau": 2})
    cell.place("spike", at="soma(0.5)", threshold=-10)
    model.population("cells", cell=cell, count=3)
    model.drive("cells", target="syn", weight=0.004, poisson={"rate": 100})
    weight = {"uniform": [0.001, 0.004]}
    model.projection("cells", "cells", target="syn", rule={"in_degree": 2}, site="random", weight=weight, delay=1)
    model.record("tip", at="dend[1](0.9)")
    return model


def points(**run):
    """Without a leak to speak of, this fires every 10.01 ms."""
    model = axil.Model(35, **run)
    point = {"capacitance": 1, "leak": 1e-12, "bias": 1, "v_reset": -65, "v_threshold": -54.99, "refractory": 0}
    model.population("cells", cell=model.cell("lif", point=point))
    return model


class Subdivide(Case):
    def test_is_the_model_written_with_finer_segments(self):
        expected = run(tree(repeats=3))
        self.assertGreater(len(expected.spikes), 0)
        self.assert_same(run(tree(subdivide=3)), expected)
        tree(subdivide=5).save(self.folder / "tree.json")
        self.assert_same(axil.Result.load(self.run_command(self.folder / "tree.json", "--subdivide", 3)), expected)

    def test_keeps_wiring_and_trains(self):
        for table in {"projection": 0}, {"drive": 0}:
            np.testing.assert_array_equal(tree(subdivide=3).export(**table), tree().export(**table))

    def test_a_junction_still_needs_no_site_on_a_ball(self):
        model = ball(count=2, subdivide=3)
        model.junction("cells", "cells", rule="all", conductance=0.001)
        self.assertEqual(model.inspect()["junctions"][0]["count"], 1)

    def test_bad_factors(self):
        for factor in 0, 2, -1, 1.5:
            with self.refused("run.subdivide: is"):
                ball(subdivide=factor).inspect()
        with self.refused("cells.cable.morphology: subdividing by 3 cuts dend[0] into 33000 segments"):
            cable(11000, subdivide=3).inspect()

    def test_counts_in_a_checkpoint_only_where_it_cuts(self):
        axil.Simulation(points(subdivide=3)).resume(axil.Simulation(points()))
        axil.Simulation(ball(subdivide=3)).resume(axil.Simulation(ball(subdivide=3)))
        for ours, theirs in (1, 3), (3, 1), (3, 5):
            with self.refused("run.subdivide"):
                axil.Simulation(ball(subdivide=ours)).resume(axil.Simulation(ball(subdivide=theirs)))


class Traces(Case):
    def test_differences_are_those_of_backward_euler(self):
        # Half the step would round this tstop and this interval to other times.
        model = ball(tstop=3.04, dt=0.1, sample=0.24)
        before = model.to_dict()
        with self.assertWarnsRegex(axil.ModelWarning, "every 0.2 ms"):
            (trace,) = check(model).refinements["step"].traces
        steps = np.arange(0, 31, 2)
        given_mV = passive_mV(steps, dt=0.1)
        moved_mV = np.abs(given_mV - passive_mV(2 * steps, dt=0.05))
        expected = moved_mV.max(), 0.1 * steps[moved_mV.argmax()], np.sqrt(np.mean(moved_mV**2)), np.ptp(given_mV)
        np.testing.assert_allclose(trace[["largest", "time", "rms", "range"]].item(), expected, rtol=1e-9)
        self.assertEqual(model.to_dict(), before)

    def test_orders_in_time(self):
        for method, ratio in ("backward-euler", 2), ("crank-nicolson", 4):
            checks = [check(ball(tstop=3, dt=dt, method=method)) for dt in (0.02, 0.01)]
            coarse, fine = (each.refinements["step"].traces["largest"][0] for each in checks)
            # The next order adds about dt over the time constant, 1%.
            self.assertAlmostEqual(coarse / fine / ratio, 1, delta=0.01)

    def test_three_times_the_segments_leave_a_ninth_of_the_error(self):
        input_megohm = 100 * 500 / (math.pi * 25) * 1e-2
        exact_mV = -65 + 0.1 * input_megohm * math.cosh(0.5) / math.sinh(1)
        for subdivide in 1, 3:
            found = check(cable(subdivide=subdivide))
            errors_mV = {name: each.result.traces["middle"][-1] - exact_mV for name, each in found.refinements.items()}
            given_mV = found.result.traces["middle"][-1] - exact_mV
            # The next order adds at most the square of a segment's share of the length constant, 4%.
            for name, ratio in ("step", 1), ("segments", 9), ("both", 9):
                self.assertAlmostEqual(given_mV / errors_mV[name] / ratio, 1, delta=0.04)
            self.assertEqual(found.refinements["both"].result.report["dt_ms"], 0.25)


def fired(*trains):
    rows = sorted((time, "cells", cell, "spike") for cell, train in enumerate(trains) for time in train)
    spikes = np.array(rows, [("time", float), ("population", "U5"), ("cell", int), ("detector", "U5")])
    return axil.Result(np.empty(0), {}, spikes, {"dt_ms": 0.025, "time_ms": 100})


class Spikes(Case):
    def test_matching(self):
        nan = math.nan
        # The two trains; then matched, the largest and the median shift, and the divergence.
        cases = [
            ([10, 20, 30, 40], [10, 21, 28, 44], (4, 4, 1.5, nan)),
            ([10, 30, 50], [11, 20, 31, 51], (1, 1, 1, 20)),  # One more.
            ([10, 20, 30, 40], [12, 24, 36, 48], (2, 4, 3, 30)),  # A drift.
            ([10, 50], [10.5], (1, 0.5, 0.5, 50)),
            ([10, 99.5], [10.5], (1, 0.5, 0.5, nan)),  # Shifted past the end.
            ([], [7], (0, nan, nan, 7)),
        ]
        rows, _ = compare_spikes(*(fired(*(case[run] for case in cases)) for run in (0, 1)))
        measures = rows[["matched", "largest_shift", "median_shift", "diverges"]].tolist()
        np.testing.assert_array_equal(measures, [case[2] for case in cases])
        counts = [(cell, len(case[0]), len(case[1])) for cell, case in enumerate(cases)]
        self.assertEqual(rows[["cell", "count", "refined_count"]].tolist(), counts)

    def test_a_point_neuron_fires_on_the_next_step(self):
        found = check(points(dt=0.1))
        (source,) = found.refinements["step"].spikes
        # Each interval is rounded up: to 10.1 ms as given, and to 10.05 ms with half the step.
        np.testing.assert_allclose(source[["matched", "largest_shift", "median_shift"]].item(), (3, 0.15, 0.1))
        self.assertEqual(found.skipped, dict.fromkeys(["segments", "both"], "no cell has a morphology"))
        self.assertRegex(str(found), r"\ncells +step +3 -> 3 +3 +0.15 ms +0.1 ms +-\n")
        self.assertEqual(found.notes, [])

    def test_each_copy_is_compared_as_if_alone(self):
        model = ball("hh")
        model.ensemble(vary={"ball.step.amp": [0, 0.3, 1e6]})
        with self.assertWarnsRegex(axil.ModelWarning, "1 copy stopped"):
            found = check(model)
        ours, alone = found.refinements["both"], check(ball("hh", amp=0.3)).refinements["both"]
        self.assertEqual(ours.spikes["copy"].tolist(), [1])
        np.testing.assert_array_equal(ours.spikes["largest_shift"], alone.spikes["largest_shift"])
        self.assertEqual(ours.traces["rms"][1], alone.traces["rms"][0])
        self.assertRegex(str(found), r"(?s)Worst copy\nv +step .* 1\n.*1 copy stopped \(both\)")


class Caveats(Case):
    def test_noise_but_not_generators(self):
        path = self.folder / "hiss.mod"
        path.write_text(
            "NEURON { SUFFIX hiss NONSPECIFIC_CURRENT i }\nASSIGNED { i x }\n"
            "BEFORE BREAKPOINT { x = normrand(0, 0.001) }\nBREAKPOINT { i = x }\n"
        )
        self.assertIn("noise, from 'hiss'", check(ball("hiss", tstop=1, mechanisms=path)).notes[0])
        model = listeners(poisson={"rate": 50})
        model.cells["ball"].place("stim", mechanism="NetStim", set={"noise": 1})
        self.assertEqual(check(model).notes, [])

    def test_waveforms_with_and_without_noise(self):
        sine = {"sine": {"amplitude": 0.01, "frequency": 50}}
        self.assertEqual(check(ball(tstop=1, amp={"play": sine})).notes, [])
        noisy = ball(tstop=1, amp={"play": [sine, {"white": {"intensity": 0.01}}]})
        self.assertIn("noise, from 'IClamp'", check(noisy).notes[0])

    def test_divergence_in_a_recurrent_network(self):
        model = random_network(tstop=100, dt=0.2)
        self.assertIn("recurrent", check(model).notes[0])
        model.projections.pop()
        found = check(model)
        self.assertTrue(np.isfinite(found.refinements["step"].spikes["diverges"]).any())
        self.assertEqual(found.notes, [])

    def test_junctions_that_only_finer_segments_have(self):
        model = ball(tstop=1)
        model.junction("cells", "cells", at=["soma(0.1)", "soma(0.9)"], rule="one_to_one", conductance=1e-4)
        with self.assertWarns(axil.ModelWarning):
            self.assertIn("makes 1 junction with finer segments and 0 as given", check(model).notes[0])

    def test_a_refinement_that_cannot_run_leaves_the_others(self):
        found = check(cable(11000))
        self.assertEqual(list(found.refinements), ["step"])
        self.assertIn("33000 segments", found.skipped["both"])

    def test_numbers_for_each_segment_are_not_refined(self):
        monitors = {"sum": {"population": "cells", "weights": [[1, 2, 3, 4, 5]]}}
        stimuli = [{"to": "cells", "play": 1, "transfer": [1, 2, 3, 4, 5]}]
        watched, stimulated = (
            axil.Model.from_dict(cable().to_dict() | part) for part in ({"monitors": monitors}, {"stimuli": stimuli})
        )
        for model, key in (watched, "monitors.sum.weights"), (stimulated, "stimuli[0].transfer"):
            finer = model.to_dict()
            finer["run"]["subdivide"] = 3
            with self.refused(key, "cannot go with a subdivide of 3"):
                axil.Simulation(axil.Model.from_dict(finer))
        found = check(watched)
        self.assertEqual(found.to_dict()["refinements"], check(cable()).to_dict()["refinements"])
        self.assertIn("Monitors are left out", found.notes[0])
        found = check(stimulated)
        self.assertEqual(list(found.refinements), ["step"])
        self.assertEqual(found.skipped["segments"], "stimuli[0].transfer has a value for each segment as given")

    def test_a_total_over_a_segment_is_compared_only_for_the_step(self):
        model = cable()
        model.record("total", at="dend(0.5)", variable="i_membrane")
        model.record("density", at="dend(0.5)", variable="pas.i")
        model.record("clamp", of="step", variable="i")
        found = check(model)
        left_out = {
            name: each.traces["name"][np.isnan(each.traces["largest"])].tolist()
            for name, each in found.refinements.items()
        }
        self.assertEqual(left_out, {"step": [], "segments": ["total"], "both": ["total"]})
        self.assertIn("finer segments leave out 'total'", str(found))

    def test_refusals(self):
        with self.refused("'input' would need a generator"):
            check(listeners(external=True))
        with self.refused("expected an axil.Model"):
            check("model.json")


@unittest.mock.patch.dict(os.environ, AXIL_PYTHON=sys.executable)
class Command(Case):
    def test_gives_what_python_does(self):
        path = self.folder / "tree.json"
        tree().save(path)
        done = self.command("converge", path, "--threads", 1, "--backend", "multicore")
        self.assertEqual((done.stdout, done.stderr), (f"{check(tree())}\n", ""))

        model = tree(dt=0.05, subdivide=3)
        model.run["tstop"] = 8
        options = "--json", "--dt", 0.05, "--subdivide", 3, "--tstop", 8, "--threads", 1, "--backend", "multicore"
        self.assertEqual(json.loads(self.command("converge", path, *options).stdout), check(model).to_dict())

    def test_exit_status(self):
        ball(amp=1e6).save(self.folder / "wild.json")
        for name, status, phrase in ("wild.json", 1, "soma"), ("none.json", 2, "none.json"):
            done = self.command("converge", self.folder / name)
            self.assertEqual((done.returncode, done.stdout), (status, ""))
            self.assertRegex(done.stderr, f"^axil: .*{phrase}.*\n$")


if __name__ == "__main__":
    unittest.main()

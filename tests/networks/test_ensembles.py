"""Ensembles through the command. Each copy is held to the same model run alone."""

import math
import os
import subprocess
import unittest

import ensemble_models as models
from harness import AXIL, HAS_MPI, PATIENCE_SECONDS, CommandTest, launcher, read_npy, soma_model

EMULATED_GPU = os.environ.get("AXIL_EMULATED_GPU")
SHARE = [{"projection": 1, "interval": 2.5, "combine": "mean"}]

# It faults in the step in which its time has come, and may then send to itself without end.
FAULTY = """NEURON { POINT_PROCESS Faulty RANGE when, endless }
PARAMETER { when = 1e9 (ms) endless = 0 }
INITIAL { net_send(when, 1) }
NET_RECEIVE(w) {
    if (endless) { net_send(0, 1) } else { net_send(-1, 1) }
}
"""


def balls(amps, **keys):
    return {**soma_model(tstop=12), "ensemble": {"copies": len(amps), "vary": {"ball.step.amp": amps}, **keys}}


class EnsembleTest(CommandTest):
    backend = "multicore"

    def results(self, model, *words, status=0):
        self.messages = self.run_model(model, "--backend", self.backend, *words, status=status).stderr
        return self.table("spikes.csv"), self.table("traces.csv")

    def of_copy(self, results, index):
        spikes, traces = results
        suffix = f"[{index}]"
        kept = [i for i, name in enumerate(traces[0]) if i == 0 or name.endswith(suffix)]
        own = [[row[i].removesuffix(suffix) for i in kept] for row in traces]
        return [row[:-1] for row in spikes if row[-1] in ("copy", str(index))], own

    def assert_copies_are_their_models(self, ensemble, indices, *words):
        together = self.results(ensemble, *words)
        self.assertEqual(self.report()["stopped"], [])
        for index in indices:
            with self.subTest(copy=index):
                expected = self.results(models.alone(ensemble, index))
                self.assertEqual({row[1] for row in expected[0][1:]}, {"trees", "pair", "dots"})
                self.assertEqual(self.of_copy(together, index), expected)
        self.assertNotEqual(self.of_copy(together, 0), self.of_copy(together, 1))


class Copies(EnsembleTest):
    def test_each_is_the_model_run_alone(self):
        self.assert_copies_are_their_models(models.with_ensemble(models.network(), 35), (0, 15, 16, 34))

    def test_those_that_share_their_cable_are_too(self):
        model = models.network(method="crank-nicolson", trial=3)
        self.assert_copies_are_their_models(models.with_ensemble(model, 32, ["tree.tip.amp"]), (0, 31), "--threads", 1)

    def test_with_exact_timing(self):
        ensemble = models.with_ensemble(models.network(timing="exact"), 16, ["tree.tip.amp", "kick.spikes"])
        self.assert_copies_are_their_models(ensemble, (5,), "--threads", 1)

    def test_with_a_parameter_and_a_concentration_that_change(self):
        model = {**models.network(), "mechanisms": [self.write("fading.mod", models.FADING).name]}
        model["cells"]["tree"]["paint"].append({"on": "dend", "insert": {"fading": {}}})
        self.assert_copies_are_their_models(models.with_ensemble(model, 3, models.FADING_PATHS), (2,))

    def test_one_trial_gives_all_the_same_noise(self):
        together = self.results(models.with_ensemble(models.network(), 3, [], trials=[7, 2, 7]))
        self.assertEqual(self.of_copy(together, 0), self.of_copy(together, 2))
        self.assertNotEqual(self.of_copy(together, 0), self.of_copy(together, 1))

    def test_a_varied_label_is_parted_from_its_like(self):
        model = soma_model(amp=0)
        model["cells"]["ball"]["place"]["twin"] = {"at": "soma(0.5)", "mechanism": "ExpSyn"}
        model["drives"] = [{"to": "cell", "target": label, "weight": 0.001, "spikes": [1]} for label in ("syn", "twin")]
        together = self.results({**model, "ensemble": {"copies": 2, "vary": {"ball.twin.tau": [0.1, 4]}}})
        model["cells"]["ball"]["place"]["twin"]["set"] = {"tau": 4}
        self.assertEqual(self.of_copy(together, 1), self.results(model))

    def test_columns(self):
        spikes, traces = self.results(balls([0, 0.3]))
        self.assertEqual(spikes[0], ["time", "population", "cell", "detector", "copy"])
        self.assertEqual((traces[0], {row[-1] for row in spikes[1:]}), (["time", "v[0]", "v[1]"], {"1"}))
        self.run_model(balls([0, 0.3]), "--format", "npy")
        fields, rows = read_npy(self.out / "traces.npy")
        self.assertEqual((fields[1], rows[-1][1:]), (("v", "<f8", (2,)), tuple(map(float, traces[-1][1:]))))
        self.assertEqual([row[-1] for row in read_npy(self.out / "spikes.npy")[1]], [1] * (len(spikes) - 1))


class Splits(EnsembleTest):
    """With shared learning, and a copy that stops on the way."""

    def setUp(self):
        super().setUp()
        self.model = models.with_ensemble(models.network(), 19, share=SHARE)
        self.model["ensemble"]["vary"]["tree.tip.amp"][4] = 1e4
        self.expected = self.results(self.model, "--threads", 1)
        self.stopped = self.report()["stopped"]
        self.assertEqual([stop["copy"] for stop in self.stopped], [4])

    def assert_as_expected(self):
        self.assertEqual((self.table("spikes.csv"), self.table("traces.csv")), self.expected)
        self.assertEqual(self.report()["stopped"], self.stopped)

    def launch(self, n_ranks, *words):
        command = [*launcher(n_ranks), AXIL, "run", self.save(self.model), "--out", self.out, "--threads", 1, *words]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_threads_groups_and_layouts(self):
        for words in (("--threads", 3), ("--threads", 13), ("--group-size", 1)):
            self.results(self.model, *words)
            self.assert_as_expected()
        self.set_environment(AXIL_ABREAST="0")
        self.results(self.model)
        self.assert_as_expected()

    def test_resumes_before_and_after_the_stop_and_at_a_meeting(self):
        state = self.folder / "state"
        self.results(self.model, "--tstop", 0.6, "--checkpoint", state)
        for tstop, threads in ((3.3, 3), (5, 1), (12, 9)):
            self.results(self.model, "--tstop", tstop, "--threads", threads, "--resume", state, "--checkpoint", state)
        self.assert_as_expected()

    @unittest.skipUnless(HAS_MPI, "needs MPI")
    def test_ranks_that_share_the_copies(self):
        state = self.folder / "state"
        self.launch(3, "--tstop", 6.1, "--checkpoint", state)
        self.assertEqual(self.report()["exchange"]["own_copies"], 6)
        self.launch(2, "--resume", state)
        self.assert_as_expected()

    @unittest.skipUnless(HAS_MPI, "needs MPI")
    def test_ranks_that_share_the_cells(self):
        self.model = models.with_ensemble(models.network(), 2, share=SHARE)
        self.expected, self.stopped = self.results(self.model), []
        self.launch(3)
        self.assertEqual(self.report()["exchange"]["own_copies"], 2)
        self.assert_as_expected()


class Stops(EnsembleTest):
    def assert_stops_as_it_fails_alone(self, together, index, alone):
        spikes, traces = self.results(alone, status=1)
        own_spikes, own_traces = self.of_copy(together, index)
        self.assertEqual((own_spikes, own_traces[: len(traces)]), (spikes, traces))
        self.assertTrue(all(math.isnan(float(row[1])) for row in own_traces[len(traces) :]))
        self.assertLess(len(traces), len(own_traces))
        return self.report()

    def test_a_copy_that_diverges_leaves_its_neighbours_alone(self):
        for timing in ("steps", "exact"):
            amps = [0.1 + 0.01 * i for i in range(16)]
            amps[3], amps[9] = -30, 1e308
            model = balls(amps)
            model["run"]["timing"] = timing
            together = self.results(model)
            stopped = self.report()["stopped"]
            self.assertEqual([stop["copy"] for stop in stopped], [3, 9])
            self.assertIn("copy 3 stopped: population cell, cell 0: at ", self.messages)
            self.assertEqual(
                self.of_copy(together, 10), self.results({**soma_model(amp=amps[10]), "run": model["run"]})
            )
            failed = self.assert_stops_as_it_fails_alone(together, 3, {**soma_model(amp=-30), "run": model["run"]})
            self.assertAlmostEqual(stopped[0]["time_ms"], failed["time_ms"] + 0.025)

    def test_a_fault_is_told_as_it_would_be_alone(self):
        model = {**soma_model(tstop=6), "mechanisms": [self.write("faulty.mod", FAULTY).name]}
        model["cells"]["ball"]["place"]["odd"] = {"at": "soma(0.5)", "mechanism": "Faulty"}
        vary = {"ball.odd.when": [3, 1e9, 4], "ball.odd.endless": [0, 0, 1]}
        together = self.results({**model, "ensemble": {"copies": 3, "vary": vary}})
        stopped = self.report()["stopped"]
        self.assertEqual(self.of_copy(together, 1), self.results(model))
        self.assertEqual(len(stopped), 2)
        for stop in stopped:
            values = {path.split(".")[-1]: values[stop["copy"]] for path, values in vary.items()}
            model["cells"]["ball"]["place"]["odd"]["set"] = values
            self.assertEqual(stop["error"], self.assert_stops_as_it_fails_alone(together, stop["copy"], model)["error"])

    def test_a_run_fails_if_no_copy_is_left(self):
        self.results(balls([1e6, -1e6]), "--checkpoint", "state", status=1)
        self.assertEqual((self.report()["error"], self.report()["time_ms"]), ("every copy has stopped", 12))
        self.assertNotIn("--resume", self.messages)


class Branching(EnsembleTest):
    def test_copies_go_on_from_the_unvaried_model(self):
        """The clamp begins only after the branch, so each copy is the model with that amplitude throughout."""
        model = models.network()
        model["cells"]["tree"]["place"]["tip"]["set"]["delay"] = 6
        ensemble = models.with_ensemble(model, 18, ["tree.tip.amp"], trials=[0] * 18)
        self.results(ensemble, "--unvaried", "--tstop", 5.3, "--checkpoint", "settled")
        together = self.results(ensemble, "--resume", "settled")
        for index in (1, 17):
            spikes, traces = self.results(models.alone(ensemble, index))
            later = [[rows[0], *(row for row in rows[1:] if float(row[0]) > 5.3)] for rows in (spikes, traces)]
            self.assertEqual(self.of_copy(together, index), tuple(later))

    def test_varied_trains_count_by_their_spikes_and_not_by_their_files(self):
        def driven(trains):
            drive = {"to": "cell", "target": "syn", "weight": 0.01, "spikes": [1]}
            ensemble = {"copies": 2, "vary": {"drives[0].spikes": trains}}
            return {**soma_model(tstop=4), "drives": [drive], "ensemble": ensemble}

        for name, time in ("first", 1), ("moved", 1), ("later", 3):
            self.write(f"{name}.csv", f"time,cell\n{time},0\n")
        self.results(driven(["first.csv", [2]]), "--checkpoint", "state")
        self.results(driven([{"file": "moved.csv"}, [2]]), "--resume", "state", "--tstop", 5)
        done = self.run_model(driven(["later.csv", [2]]), "--resume", "state", status=2)
        self.assertIn("is a checkpoint of another model: ensemble.vary", done.stderr)

    def test_another_ensemble_is_refused(self):
        self.results(balls([0.1, 0.2]), "--checkpoint", "state")
        for other, words in ((balls([0.1, 0.3]), ()), (balls([0.1]), ()), (balls([0.1, 0.2]), ("--unvaried",))):
            done = self.run_model(other, "--resume", "state", *words, status=2)
            self.assertIn("is a checkpoint of another model: ensemble.", done.stderr)


@unittest.skipUnless(EMULATED_GPU, "needs the emulated GPU")
class Gpu(EnsembleTest):
    def setUp(self):
        super().setUp()
        self.set_environment(AXIL_GPU_PLUGIN=EMULATED_GPU)

    def assert_back_ends_agree(self, model):
        outcomes = []
        for self.backend in ("gpu", "multicore"):
            outcomes.append((self.results(model, "--threads", 1), self.report()["stopped"]))
        self.assertEqual(*outcomes)
        return outcomes[0][1]

    def test_a_network_that_learns(self):
        model = models.with_ensemble(models.network(tstop=6), 25, share=SHARE)
        model["ensemble"]["vary"]["tree.tip.amp"][4] = 1e4
        self.assertEqual(len(self.assert_back_ends_agree(model)), 1)

    def test_failures_under_either_timing(self):
        model = {**soma_model(tstop=2), "mechanisms": [self.write("faulty.mod", FAULTY).name]}
        model["cells"]["ball"]["place"]["odd"] = {"at": "soma(0.5)", "mechanism": "Faulty"}
        vary = {"ball.odd.when": [1, 1e9, 1.5, 1e9], "ball.odd.endless": [0, 0, 1, 0], "ball.step.amp": [0, -99, 0, 1]}
        for model["run"]["timing"] in ("steps", "exact"):
            stopped = self.assert_back_ends_agree({**model, "ensemble": {"copies": 4, "vary": vary}})
            self.assertEqual([stop["copy"] for stop in stopped], [0, 1, 2])


class Mistakes(CommandTest):
    def refusal(self, **keys):
        return self.run_model({**models.network(), "ensemble": {"copies": 2, **keys}}, status=2).stderr

    def test_paths_and_values(self):
        for path, values, message in (
            ("tree.tip.amp", [1], 'tree.tip.amp: has 1 value, but "copies" is 2'),
            ("tree.tip.amp", 1, "tree.tip.amp: is 1; expected a list with one value for each copy"),
            ("tree.tip.amp", [1, "2"], 'tree.tip.amp[1]: is "2"; expected a finite number'),
            ("tree.tip.ampl", [1, 2], 'the nearest is "amp"'),
            ("tree.tap.amp", [1, 2], 'tree.tap.amp: cell type "tree" has no label "tap"; the nearest is "tip"'),
            ("tree.amp", [1, 2], "tree.amp: expected a label or a region before the parameter"),
            ("tree", [1, 2], "tree: expected a path such as"),
            ("trees.tip.amp", [1, 2], '"trees" is a population of cells; expected a path that begins with a cell type'),
            ("tree.syn.tau", [1, 0], "tree.syn.tau[1]: is 0; expected a finite, positive number"),
            ("tree.dend.Ra", [-1, 2], "tree.dend.Ra[0]: is -1; expected a finite, positive number"),
            ("tree.soma.hh.m", [0, 1], '"hh.m" is a state; expected a parameter'),
            ("tree.all.hh.gnabar", [0, 1], '"hh.gnabar" does not exist in dend[0]'),
            ("tree.soma.diam", [1, 2], "is part of the morphology"),
            ("tree.spike.threshold", [1, 2], "a detector's threshold is the same in all copies"),
            ("dot.v_reset", [-70, -50], "dot.v_reset[1]: is -50; expected less than v_threshold, -50 mV"),
            ("dot.spike.v_threshold", [-66, 0], "v_threshold[0]: is -66; expected more than v_reset, -65 mV"),
            ("tree.plastic.w_min", [0.01, 0.02], "w_min[1]: is 0.02; expected at most w_max, 0.01 uS"),
            ("projections[7].weight", [1, 2], "there is no such projection; the model has 7"),
            ("projections[0].delay", [1, 2], 'only "projections[0].weight" or "projections[0].scale" can vary'),
            ("drives[0].target", ["a", "b"], 'expected "drives[0].weight", or a path that begins "drives[0].poisson"'),
            ("hiss.count", [1, 2], 'expected a path that begins "hiss.poisson"'),
            ("hiss.poisson.rate", [1, -2], "hiss.poisson.rate: is -2; expected"),
            ("hiss.poisson.rat", [1, 2], '"rate"'),
            ("hiss.poisson.rate.x", [1, 2], '"rate" has no keys of its own'),
            ("kick.spikes", [[[1], [2]], [[1]]], 'the number of trains in "spikes" is 1 (in copy 1)'),
            ("run.celsius", [1, 2], '"run" is nothing that varies'),
        ):
            with self.subTest(path=path):
                refusal = self.refusal(vary={path: values})
                self.assertIn("model.json: ensemble.vary.", refusal)
                self.assertIn(message, refusal)

    def test_two_paths_to_one_value(self):
        for first, second in (
            ("tree.dend.pas.g", "tree.dend[2].pas.g"),
            ("tree.soma.cm", "tree.all.cm"),
            ("tree.soma.ek", "tree.soma[0].ek"),
            ("tree.dend[1].Ra", "tree.all.Ra"),
            ("dot.bias", "dot.spike.bias"),
            ("dot.capacitance", "dot.soma.cm"),
        ):
            with self.subTest(first=first):
                refusal = self.refusal(vary={first: [1, 2], second: [3, 4]})
                self.assertIn(f'ensemble.vary.{second}: reaches a value that "{first}" varies too', refusal)
        for whole in "hiss.poisson", "drives[0].poisson":
            refusal = self.refusal(vary={f"{whole}.rate": [1, 2], whole: [{"rate": 3}, {"rate": 4}]})
            self.assertIn(f'ensemble.vary.{whole}.rate: reaches a value that "{whole}" varies too', refusal)

    def test_neighbouring_values_and_bounds_that_move_together_are_no_mistake(self):
        vary = {f"tree.dend[{i}].{name}": [1, 2] for i in (0, 1) for name in ("Ra", "cm", "pas.g")}
        vary |= {"dot.v_reset": [-45, -80], "dot.v_threshold": [-40, -70]}
        self.axil("inspect", self.save({**models.network(), "ensemble": {"copies": 2, "vary": vary}}))

    def test_other_keys(self):
        for keys, message in (
            ({"copies": 0}, "copies: is 0; expected"),
            ({"trials": [1]}, 'trials: has 1 value, but "copies" is 2'),
            ({"share": [{"projection": 1, "interval": 1}]}, 'share[0].combine: is missing; expected "sum" or "mean"'),
            ({"share": [{**SHARE[0], "projection": 0}]}, "share[0].projection: it ends in ExpSyn, whose connections"),
            ({"share": [{**SHARE[0], "projection": 9}]}, "share[0].projection: there is no projection 9"),
            ({"share": [{**SHARE[0], "argument": 3}]}, "share[0].argument: is 3, but NET_RECEIVE of ExpSynSTDP has 3"),
            ({"share": SHARE * 2}, "share[1].projection: 1 is listed twice"),
            (
                {"share": SHARE, "vary": {"projections[1].scale": [1, 2]}},
                "share[0].projection: the weights of 1 cannot",
            ),
        ):
            with self.subTest(message=message):
                self.assertIn(f"model.json: ensemble.{message}", self.refusal(**keys))

    def test_the_other_commands_say_what_they_do_with_it(self):
        path = self.save(models.with_ensemble(models.network(), 2, ["hiss.poisson.rate"], share=SHARE))
        described = "Ensemble of 2 copies\n  varies hiss.poisson.rate\n  shares what projection 1 learns\n"
        self.assertIn(described, self.axil("inspect", path).stdout)
        self.assertIn("those of the unvaried model", self.axil("export", path, "--out", "tables").stderr)
        self.axil("run", "tables/exported.json", "--out", "out")
        self.assertIn("a dry run", self.axil("run", path, "--out", "out", "--dry-run", 2, status=2).stderr)


if __name__ == "__main__":
    unittest.main()

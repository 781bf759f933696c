"""The files and messages of `axil run`."""

import json
import math
import unittest
from decimal import Decimal

from harness import NETWORK, CommandTest, soma_model


class Results(CommandTest):
    def test_trace_follows_backward_euler_to_full_precision(self):
        self.run_model(soma_model("pas", amp=0.1))
        header, *rows = self.table("traces.csv")
        self.assertEqual(header, ["time", "v"])
        self.assertEqual(len(rows), 1201)
        # tau is 1 ms. 1e-11 mV allows for rounding, but not for values cut to 12 digits.
        rest_mV = -70 + 0.1 / (0.001 * math.pi * 400 * 1e-2)
        for step, (time, v) in enumerate(rows):
            self.assertEqual(Decimal(time), step * Decimal("0.025"))
            self.assertAlmostEqual(float(v), rest_mV + (-65 - rest_mV) / 1.025**step, delta=1e-11)

    def test_spikes_are_the_crossings_of_the_trace(self):
        self.run_model(soma_model())
        samples = self.table("traces.csv")[1:]
        pairs = zip(samples, samples[1:], strict=False)
        crossings = [[now[0], "cell", "0", "spike"] for last, now in pairs if float(last[1]) <= -10 < float(now[1])]
        self.assertGreater(len(crossings), 1)
        self.assertEqual(self.table("spikes.csv"), [["time", "population", "cell", "detector"], *crossings])

    def test_report_and_summary(self):
        done = self.run_model(soma_model())
        report = self.report()
        for key in ("backend", "threads", "periods", "events", "setup_seconds", "run_seconds"):
            self.assertIn(key, report)
        self.assertEqual([report[key] for key in ("status", "time_ms", "steps")], ["completed", 30, 1200])
        self.assertEqual(report["spikes"], len(self.table("spikes.csv")) - 1)
        self.assertGreater(report["peak_resident_bytes"], report["setup_resident_bytes"])
        self.assertIn("1 cell, 1 compartment, 0 connections", done.stdout)
        self.assertNotIn("single steps", done.stdout)
        self.assertEqual(done.stderr, "")
        self.assertEqual(self.run_model(soma_model(), "--quiet").stdout, "")

    def test_summary_says_why_there_can_be_no_spikes(self):
        model = soma_model()
        self.assertNotIn("detector", self.run_model(model).stdout)
        del model["cells"]["ball"]["place"]["spike"]
        self.assertIn("No cell has a detector", self.run_model(model).stdout)

    def test_warnings_follow_the_step_of_the_command(self):
        model = soma_model(amp={"play": {"noise": {"sd": 0.01, "tau": 0.05}}}, tstop=1)
        self.assertEqual(self.run_model(model).stderr, "")
        self.assertIn("acts too strongly", self.run_model(model, "--dt", 0.1).stderr)

    def test_likely_slips_of_units_are_pointed_out(self):
        for run, phrase in [
            ({"celsius": 310}, "run.celsius: is 310; that looks like kelvin"),
            ({"v_init": -0.065}, "run.v_init: is -0.065; that looks like volts"),
            ({"sample": 1 / 30}, "run.sample: is 0.0333333 ms, but samples lie on steps, and come every 0.025 ms"),
        ]:
            model = soma_model("pas", tstop=1)
            model["run"] |= run
            self.assertIn(phrase, self.run_model(model).stderr)
        model = soma_model(tstop=1) | {"monitors": {"m": {"population": "cell", "on": "soma", "sample": 0.0625}}}
        warning = self.run_model(model).stderr
        self.assertIn("monitors.m.sample: is 0.0625 ms", warning)
        # Two and a half steps, which go to the even number.
        self.assertIn("come every 0.05 ms", warning)
        self.assertEqual(self.table("monitor-m.csv")[2][0], "0.05")

    def test_one_command_line_starts_a_job_and_continues_it(self):
        self.run_model(soma_model())
        expected, words = self.contents(), ("--checkpoint", "state", "--resume", "state")
        self.assertIn("starts at time 0", self.run_model(soma_model(), *words, "--tstop", 12).stderr)
        self.assertIn("Resumed    at 12 ms", self.run_model(soma_model(), *words).stdout)
        self.assertEqual(self.contents(), expected)
        self.run_model(soma_model(), "--checkpoint", "state", "--resume", "other", status=2)

    def test_dry_run_says_that_its_results_are_not_the_models(self):
        words = ("run", NETWORK, "--out", self.out, "--tstop", 10, "--dry-run", 4)
        self.assertIn("results are not the model's", self.axil(*words).stdout)
        self.assertEqual((self.report()["ranks"], self.report()["exchange"]["dry_run"]), (4, True))
        self.assertIn("results are not the model's", self.axil(*words, "--quiet").stderr)

    def test_summary_says_when_periods_are_single_steps(self):
        model = soma_model()
        model["projections"] = [
            {"from": "cell", "to": "cell", "target": "syn", "rule": "all", "weight": 0.001, "delay": 0}
        ]
        self.assertIn("single steps without overlap", self.run_model(model).stdout)

    def test_example_gives_the_same_bytes_however_it_is_split(self):
        self.axil("run", NETWORK, "--out", self.out, "--threads", 1)
        expected = self.contents()
        late_spikers = {row[1] for row in self.table("spikes.csv")[1:] if float(row[0]) > 250}
        self.assertEqual(late_spikers, {"baskets", "pyramids"})
        self.axil("run", NETWORK, "--out", self.out, "--threads", 0, "--group-size", 3)
        self.assertEqual(self.contents(), expected)

    def test_run_of_no_steps_has_the_first_sample(self):
        self.run_model(soma_model(), "--tstop", 0)
        self.assertEqual(self.table("traces.csv"), [["time", "v"], ["0", "-65"]])

    def test_earlier_results_are_replaced_even_by_empty_ones(self):
        self.run_model(soma_model())
        silent = soma_model(amp=0)
        del silent["record"]
        self.run_model(silent)
        self.assertEqual(self.contents(), [b"time,population,cell,detector\n", b"time\n"])

    def test_rows_wider_than_the_buffer(self):
        model = soma_model(tstop=0.5)
        model["record"] = {f"v{i}": model["record"]["v"] for i in range(9000)}
        self.run_model(model)
        header, *rows = self.table("traces.csv")
        self.assertEqual(header[1:], list(model["record"]))
        self.assertEqual([len(set(row[1:])) for row in rows], [1] * 21)

    def test_names_survive_csv_and_are_no_formulas(self):
        plain = ['a,"b"', "µ; x", "-70mV", "@soma", "v (mV)"]
        formulas = ["=1+1", "+SUM(A1)", "-2|x!A0"]
        model = soma_model()
        model["populations"] = {"L5, thick": {"cell": "ball"}}
        model["record"] = {name: {"population": "L5, thick", "at": "soma(0.5)"} for name in plain + formulas}
        self.run_model(model)
        self.assertEqual(self.table("traces.csv")[0], ["time", *plain, *("'" + name for name in formulas)])
        self.assertEqual(self.table("spikes.csv")[1][1], "L5, thick")

    def test_model_from_a_pipe(self):
        self.run_model(soma_model())
        expected = self.contents()
        self.axil("run", "/dev/stdin", "--out", self.out, input=json.dumps(soma_model()))
        self.assertEqual(self.contents(), expected)

    def test_progress_bar_is_drawn_on_a_terminal_and_erased(self):
        # So many samples make the library call back, however fast the machine.
        shown = self.run_on_terminal(soma_model(tstop=20000))
        self.assertRegex(shown, rb"\r\[[# ]+\] +\d+% .* of 20000 ms")
        self.assertTrue(shown.endswith(b"\r\033[K"))


class Destination(CommandTest):
    def test_missing_folders_are_made(self):
        self.axil("run", self.save(soma_model()), "--out", "a//b/c/")
        self.assertTrue((self.folder / "a/b/c/report.json").exists())

    def test_file_in_place_of_the_folder(self):
        self.out.write_text("notes")
        self.assertIn("expected a folder", self.run_model(soma_model(), status=2).stderr)
        self.assertEqual(self.out.read_text(), "notes")

    def test_bad_input_leaves_earlier_results(self):
        names = ("spikes.csv", "traces.csv", "report.json")
        self.run_model(soma_model())
        expected = self.contents(names)
        self.assertIn("hhh", self.run_model(soma_model("hhh"), status=2).stderr)
        self.run_model(soma_model(), "--backend", "abacus", status=2)
        self.run_model(soma_model(), "--tstop", "1e300", status=2)
        self.assertEqual(self.contents(names), expected)

    def test_one_unwritable_result_leaves_the_others(self):
        self.run_model(soma_model())
        expected = self.contents()
        (self.out / "report.json").unlink()
        (self.out / "report.json").mkdir()
        self.assertIn("report.json: cannot write", self.run_model(soma_model(amp=0), status=2).stderr)
        self.assertEqual(self.contents(), expected)

    def test_inputs_are_not_overwritten(self):
        spikes = self.folder / "spikes.csv"
        spikes.write_text("time,cell\n1,0\n")
        model = soma_model()
        model["populations"]["given"] = {"spikes": "spikes.csv", "count": 1}
        self.out.symlink_to(self.folder)
        for mark in ("", "\ufeff"):
            (self.folder / "model.json").write_text(mark + json.dumps(model), encoding="utf-8")
            done = self.axil("run", self.folder / "model.json", "--out", self.out, status=2, cwd="/")
            self.assertIn("an input of this run", done.stderr)
        self.assertEqual(spikes.read_text(), "time,cell\n1,0\n")

    def test_model_is_not_overwritten(self):
        self.axil("run", self.save(soma_model(), "report.json"), "--out", ".", status=2)
        self.assertEqual(json.loads((self.folder / "report.json").read_text()), soma_model())


if __name__ == "__main__":
    unittest.main()

"""`axil run --checkpoint` and `--resume`: the files must be those of one uninterrupted run."""

import os
import re
import resource
import signal
import unittest

from harness import AXIL, PATIENCE_SECONDS, CommandTest, soma_model

FORMATS = ("csv", "npy")
SAVE, RESUME = ("--checkpoint", "state"), ("--resume", "state")


def relay_model():
    """Spikes of net_event that fall on both sides of the step at 10 ms, and are made out of order.

    `early` is given an event at 9.995 ms, which is delivered only in the step from 10 ms. By then the
    soma's detector has fired at 10 ms.
    """
    model = soma_model("pas", amp=10)
    model["cells"]["ball"]["place"]["step"]["set"]["delay"] = 9.975
    model["cells"]["ball"]["place"]["spike"]["threshold"] = -60
    model["cells"]["relay"] = {"place": {"unit": {"mechanism": "IntFire1", "set": {"refrac": 0.5}}}}
    model["populations"] |= {"early": {"cell": "relay", "count": 2}, "given": {"spikes": [[2, 8.995, 20], [8.999]]}}
    model["projections"] = [
        {"from": "given", "to": "early", "target": "unit", "rule": "one_to_one", "weight": 2, "delay": 1}
    ]
    return model


class ResumeTest(CommandTest):
    def results(self, form="csv"):
        return self.contents([f"spikes.{form}", f"traces.{form}"])

    def uninterrupted(self, model, tstop, form="csv"):
        self.axil("run", self.save(model), "--out", "whole", "--tstop", tstop, "--format", form)
        return [(self.folder / "whole" / f"{name}.{form}").read_bytes() for name in ("spikes", "traces")]


class SameBytes(ResumeTest):
    def start_endless_run(self, model, form, *words):
        (self.folder / "state").unlink(missing_ok=True)
        return self.start(AXIL, "run", self.save(model), "--out", self.out, "--format", form, *SAVE, *words)

    def check_resumed_run(self, model, form):
        """Goes on to a little beyond the last checkpoint that was begun."""
        marks = re.findall(r'"time_ms": ([^,]+),', (self.out / "checkpoints.jsonl").read_text())
        tstop = float(marks[-1]) + 20
        self.run_model(model, "--format", form, *RESUME, "--tstop", tstop)
        self.assertEqual(self.report()["first_ms"], 0)
        self.assertEqual(self.results(form), self.uninterrupted(model, tstop, form))

    def test_longer_tstop(self):
        for form in FORMATS:
            with self.subTest(form):
                self.run_model(soma_model(), "--format", form, *SAVE, "--tstop", 0)
                for tstop in (12.5, 12.5, 40):
                    done = self.run_model(soma_model(tstop=tstop), "--format", form, *SAVE, *RESUME)
                    self.assertIn("continue the earlier ones, from 0 ms", done.stdout)
                    self.assertEqual(done.stderr, "")
                    self.assertEqual(self.results(form), self.uninterrupted(soma_model(), tstop, form))

    def test_spikes_are_sorted_across_the_end_of_a_run(self):
        for form in FORMATS:
            with self.subTest(form):
                self.run_model(relay_model(), "--format", form, *SAVE, "--tstop", 10)
                self.assertEqual(self.results(form), self.uninterrupted(relay_model(), 10, form))
                self.run_model(relay_model(), "--format", form, *SAVE, *RESUME, "--checkpoint-seconds", 1e-9)
                self.assertEqual(self.results(form), self.uninterrupted(relay_model(), 30, form))
        self.run_model(relay_model(), "--tstop", 10)
        self.assertEqual([row[0] for row in self.table("spikes.csv")[1:]], ["3", "10"])
        self.run_model(relay_model())
        self.assertEqual([row[0] for row in self.table("spikes.csv")[1:]], ["3", "9.995", "9.999", "10", "21"])

    def test_signals(self):
        model = soma_model(tstop=1e7)
        model["run"]["sample"] = 1
        for number, form in [(signal.SIGTERM, "csv"), (signal.SIGINT, "npy"), (signal.SIGUSR1, "csv")]:
            with self.subTest(number):
                self.out = self.folder / number.name
                process = self.start_endless_run(model, form)
                self.wait_until(process, (self.out / f"traces.{form}").exists)
                process.send_signal(number)
                self.assertIn("--resume state goes on from", process.communicate(timeout=PATIENCE_SECONDS)[1])
                self.assertEqual(process.returncode, 128 + number)
                self.assertEqual(self.report()["checkpoint_ms"], self.report()["time_ms"])
                self.check_resumed_run(model, form)

    def test_killed_run(self):
        model = soma_model(tstop=1e7)
        for form in FORMATS:
            with self.subTest(form):
                process = self.start_endless_run(model, form, "--checkpoint-seconds", 1e-9)
                self.wait_until(process, (self.folder / "state").exists)
                process.kill()
                process.wait()
                self.check_resumed_run(model, form)

    def test_kill_between_a_checkpoint_and_its_seal(self):
        self.run_model(relay_model(), *SAVE, "--tstop", 10)
        ledger = self.out / "checkpoints.jsonl"
        ledger.write_bytes(ledger.read_bytes()[:-5])
        for _ in range(2):
            self.run_model(relay_model(), *RESUME)
            self.assertEqual(self.results(), self.uninterrupted(relay_model(), 30))

    def test_rows_after_the_checkpoint_are_dropped(self):
        for form in FORMATS:
            with self.subTest(form):
                self.run_model(soma_model(tstop=10), "--format", form, *SAVE)
                self.run_model(soma_model(tstop=50), "--format", form, *RESUME, "--checkpoint", "later")
                with open(self.out / f"traces.{form}", "ab") as file:
                    file.write(b"50.0")
                done = self.run_model(soma_model(tstop=20), "--format", form, *RESUME)
                self.assertIn("replaces those after 10 ms", done.stderr)
                self.assertEqual(self.results(form), self.uninterrupted(soma_model(), 20, form))

    def test_model_from_a_pipe(self):
        text = self.save(soma_model()).read_text()
        self.axil("run", "/dev/stdin", "--out", self.out, *SAVE, "--tstop", 5, input=text)
        self.axil("run", "/dev/stdin", "--out", self.out, *RESUME, input=text)
        self.assertEqual(self.results(), self.uninterrupted(soma_model(), 30))


class OtherResults(ResumeTest):
    def check_set_aside(self, model, reason, *words):
        earlier = {path.name: path.read_bytes() for path in self.out.iterdir()}
        done = self.run_model(model, *RESUME, *words)
        self.assertIn(reason, done.stderr)
        self.assertIn("start at the checkpoint's time, 10 ms", done.stdout)
        self.assertEqual({path.name: path.read_bytes() for path in (self.out / "earlier-1").iterdir()}, earlier)

    def test_new_folder_starts_at_the_checkpoint(self):
        self.axil("run", self.save(soma_model(tstop=10)), "--out", "first", *SAVE)
        self.assertIn("start at the checkpoint's time", self.run_model(soma_model(tstop=20), *RESUME).stdout)
        self.assertIn("the earlier ones, from 10 ms", self.run_model(soma_model(), *RESUME).stdout)
        wholes = self.uninterrupted(soma_model(), 30)
        for name, whole, rest in zip(("spikes", "traces"), wholes, self.results(), strict=True):
            self.assertEqual((self.folder / f"first/{name}.csv").read_bytes() + rest.split(b"\n", 1)[1], whole)

    def test_another_place_under_the_same_name(self):
        self.run_model(soma_model(tstop=10), *SAVE)
        model = soma_model()
        model["record"]["v"]["at"] = "soma(1)"
        self.check_set_aside(model, "what is recorded has changed")
        self.assertEqual(self.table("traces.csv")[1][0], "10.025")

    def test_another_format(self):
        self.run_model(soma_model(tstop=10), *SAVE)
        self.check_set_aside(soma_model(), "another --format", "--format", "npy")
        self.assertFalse((self.out / "spikes.csv").exists())

    def test_another_run(self):
        self.axil("run", self.save(soma_model(tstop=10)), "--out", "first", *SAVE)
        self.run_model(soma_model(tstop=10, amp=0.151), "--checkpoint", "other")
        self.check_set_aside(soma_model(), "not from the run that wrote the checkpoint")

    def test_changed_file(self):
        self.run_model(soma_model(tstop=10), *SAVE)
        os.truncate(self.out / "traces.csv", 100)
        self.check_set_aside(soma_model(), "changed or removed")

    def test_refused_resume_changes_nothing(self):
        self.run_model(soma_model(tstop=10), *SAVE)
        paths = [*self.out.iterdir(), self.folder / "state"]
        before = [path.read_bytes() for path in paths]
        self.run_model(soma_model(amp=0.2), *SAVE, *RESUME, status=2)
        self.run_model(soma_model(), *SAVE, *RESUME, "--dt", 0.05, status=2)
        self.assertIn("10 ms", self.run_model(soma_model(tstop=5), *SAVE, *RESUME, status=2).stderr)
        self.assertEqual([path.read_bytes() for path in paths], before)


class CheckpointPath(ResumeTest):
    def test_bad_paths_fail_before_the_run(self):
        (self.folder / "link.json").symlink_to("model.json")
        (self.folder / "folder").mkdir()
        mistakes = [
            ("model.json", "an input of this run"),
            ("link.json", "an input of this run"),
            ("out/spikes.csv", "is for results"),
            ("folder/../out/report.json", "is for results"),
            (self.out, "expected a file"),
            ("folder", "expected a file"),
            ("model.json/state", "Not a directory"),
            ("x" * 300, "too long"),
        ]
        for path, message in mistakes:
            with self.subTest(path):
                self.assertIn(message, self.run_model(soma_model(), "--checkpoint", path, status=2).stderr)
                self.assertFalse(self.out.exists())

    def test_folders_are_made(self):
        self.run_model(soma_model(tstop=10), "--checkpoint", "out/states/last")
        self.run_model(soma_model(), "--resume", "out/states/last")
        self.assertEqual(self.results(), self.uninterrupted(soma_model(), 30))

    def test_failed_checkpoint_leaves_the_last_one(self):
        model = soma_model(amp=0, tstop=1)
        model["populations"]["cell"]["count"] = 2000
        self.run_model(model, *SAVE)
        limit = ((self.folder / "state").stat().st_size // 2,) * 2
        words = (*SAVE, *RESUME, "--tstop", 2)
        done = self.run_model(
            model, *words, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
        )
        self.assertIn("state", done.stderr)
        self.assertEqual(self.report()["status"], "failed")
        self.run_model(model, *words)
        self.assertEqual(self.results(), self.uninterrupted(model, 2))


if __name__ == "__main__":
    unittest.main()

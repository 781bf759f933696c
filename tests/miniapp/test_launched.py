"""The command under mpirun."""

import os
import signal
import subprocess
import unittest

from harness import AXIL, NETWORK, PATIENCE_SECONDS, CommandTest, launcher
from test_monitors import monitored

RUN = ("run", NETWORK, "--out", "out", "--threads", 1)


class Launched(CommandTest):
    def launch(self, n_ranks, *words, status=0):
        done = subprocess.run(
            list(map(str, (*launcher(n_ranks), *words))),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            cwd=self.folder,
            timeout=PATIENCE_SECONDS,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def test_signal_and_resume_give_the_bytes_of_one_process(self):
        process = self.start(*launcher(2), AXIL, *RUN, "--tstop", 1e7, "--checkpoint", "state")
        self.wait_until(process, (self.out / "traces.csv").exists)
        process.send_signal(signal.SIGUSR1)
        self.assertEqual(process.communicate(timeout=PATIENCE_SECONDS)[1].count("interrupted at"), 1)
        self.assertEqual(process.returncode, 128 + signal.SIGUSR1)
        tstop = self.report()["time_ms"] + 20
        done = self.launch(3, AXIL, *RUN, "--tstop", tstop, "--resume", "state")
        self.assertEqual(done.stdout.count("Ranks      3;"), 1)
        self.assertEqual(self.report()["ranks"], 3)
        resumed = self.contents()
        self.axil(*RUN, "--tstop", tstop)
        self.assertEqual(self.contents(), resumed)

    def test_monitors_have_the_bytes_of_one_process(self):
        words = ("run", self.save(monitored()), "--out", "out", "--threads", 1)
        names = ["monitor-dend.csv", "monitor-late-somas.csv"]
        self.launch(2, AXIL, *words)
        shared = self.contents(names)
        self.axil(*words)
        self.assertEqual(self.contents(names), shared)

    def test_failure_on_another_rank_is_told_once(self):
        others = ("-n", 2, AXIL, "run", "absent.json", "--out", "out")
        done = self.launch(1, AXIL, *RUN, ":", *others, status=2)
        self.assertEqual(done.stderr.count("absent.json: cannot open"), 1)
        self.assertFalse(self.out.exists())

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_full_disk_ends_every_rank(self):
        self.out.mkdir()
        (self.out / "traces.csv").symlink_to("/dev/full")
        done = self.launch(2, AXIL, *RUN, "--tstop", 1e7, status=1)
        self.assertEqual(done.stderr.count("No space left"), 1)

    def test_other_commands_run_once(self):
        self.assertEqual(self.launch(2, AXIL, "export", NETWORK, "--out", "out").stdout.count("Wrote"), 1)


if __name__ == "__main__":
    unittest.main()

"""Help, and the messages for a wrong command line."""

import os
import unittest

from harness import NETWORK, CommandTest

RUN = ("run", NETWORK, "--out", "out")


class Arguments(CommandTest):
    def test_help_and_version(self):
        self.assertRegex(self.axil("--version").stdout, r"^axil \d+\.\d+\.\d+\n$")
        self.assertIn("axil inspect FILE", self.axil("--help").stdout)
        self.assertIn("--group-size", self.axil("run", "--help").stdout)
        self.assertIn("--synapses", self.axil("help", "bench").stdout)
        self.assertNotIn("--out", self.axil("inspect", "-h").stdout)

    def test_mistakes_are_named_and_write_nothing(self):
        mistakes = [
            ((), "Usage"),
            (("inspcet",), "did you mean 'inspect'"),
            (("model.json",), "expected run, inspect"),
            (("run",), "needs a model file"),
            (("run", NETWORK), "needs --out"),
            (("run", "absent.json", "--out", "out"), "absent.json"),
            (("run", "cell.SWC", "--out", "out"), "is a morphology"),
            (("bench", "extra"), "unexpected argument 'extra'"),
            (("bench", "--cells", "0"), "--cells is '0'"),
            (("bench", "--json=yes"), "takes no value"),
            ((*RUN, "second.json"), "unexpected argument 'second.json'"),
            ((*RUN, "--thraeds", "2"), "did you mean --threads"),
            ((*RUN, "--group=2"), "did you mean --group-size"),
            ((*RUN, "-dt", "1"), "did you mean --dt"),
            ((*RUN, "--json"), "run has no option --json"),
            ((*RUN, "--threads"), "--threads needs a value"),
            ((*RUN, "--tstop", "--quiet"), "--tstop needs a value"),
            ((*RUN, "--out="), "--out needs a value"),
            ((*RUN, "--threads", "1.5"), "--threads is '1.5'"),
            ((*RUN, "--threads", "9" * 30), "whole number"),
            ((*RUN, "--group-size", "-1"), "--group-size is '-1'"),
            ((*RUN, "--dt", "0"), "above 0"),
            ((*RUN, "--dt", "0,1"), "--dt is '0,1'"),
            ((*RUN, "--tstop", "-1"), "0 or more"),
            ((*RUN, "--tstop", "nan"), "--tstop is 'nan'"),
            ((*RUN, "--backend", "abacus"), "abacus"),
            ((*RUN, "--mechanisms", "mod"), "mod: cannot open"),
            ((*RUN, "--mechanisms"), "--mechanisms needs a value"),
            (("bench", "--cells", "1", "--mechanisms=absent.mod"), "absent.mod: cannot open"),
            ((*RUN, "--format", "hdf5"), "expected csv or npy"),
            ((*RUN, "--checkpoint-seconds", "5"), "needs --checkpoint FILE"),
            ((*RUN, "--checkpoint", "c", "--checkpoint-seconds", "0"), "above 0"),
            ((*RUN, "--dry-run", "0"), "--dry-run is '0'"),
            ((*RUN, "--dry-run", "4", "--checkpoint", "c"), "cannot go with --checkpoint"),
            ((*RUN, "--resume", "absent.state"), "absent.state"),
            (("export", NETWORK), "export needs --out"),
            (("export", "cell.swc", "--out", "out"), "is a morphology"),
            (("mod",), "needs a .mod file or a folder"),
            (("run", "kdr.mod", "--out", "out"), "'axil mod' describes it"),
            (("inspect", "kdr.MOD"), "'axil mod' describes it"),
        ]
        for words, message in mistakes:
            with self.subTest(words):
                done = self.axil(*words, status=2)
                self.assertIn(message, done.stderr)
                self.assertEqual(done.stdout, "")
                self.assertFalse(self.out.exists())

    def test_flags_in_any_order_and_spelling(self):
        (self.folder / "-m.json").write_text(NETWORK.read_text())
        (self.folder / "pyramid.swc").symlink_to(NETWORK.parent / "pyramid.swc")
        self.axil("run", "--tstop=2", "--threads", "-10000", "--dt", "0.1", "--out=out", "--", "-m.json")
        self.assertEqual((self.report()["steps"], self.report()["threads"]), (20, 1))

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_lost_standard_output_is_a_failure(self):
        with open("/dev/full", "w") as full:
            self.assertIn("standard output", self.axil("--help", status=1, stdout=full).stderr)


if __name__ == "__main__":
    unittest.main()

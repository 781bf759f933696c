"""The files in mod/ give NEURON's results. AXIL names the program, and AXIL_TEST_BACKEND the back end."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from cases import CASES, HERE, write_model
from mod_check.results import differences

# NEURON takes conductances from a difference of two currents, and ends its iterations early.
SHARE_OF_RANGE = 1e-5


class LanguageTest(unittest.TestCase):
    def test_results_match_neuron(self):
        for case in CASES:
            with self.subTest(case), tempfile.TemporaryDirectory() as folder:
                out = Path(folder, "out")
                options = ["--out", out, "--backend", os.environ["AXIL_TEST_BACKEND"], "--quiet"]
                command = [os.environ["AXIL"], "run", write_model(case, folder), *options]
                done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600)
                self.assertEqual(done.returncode, 0, done.stderr)
                found = differences(out, HERE / "expected" / case, SHARE_OF_RANGE)
                self.assertEqual(len(found), 0, "\n".join(["", *found]))


class ComparisonTest(unittest.TestCase):
    """The comparison, which tools/mod-check shares, sees each kind of disagreement."""

    def compare(self, values="0 1 2", spikes="1.5", expected="0 1 2"):
        with tempfile.TemporaryDirectory() as got, tempfile.TemporaryDirectory() as wanted:
            for folder, column, times in [(got, values, spikes), (wanted, expected, "1.5")]:
                rows = [f"{k},{value}\n" for k, value in enumerate(column.split())]
                Path(folder, "traces.csv").write_text("time,x\n" + "".join(rows))
                rows = [f"{time},cell,0,spike\n" for time in times.split()]
                Path(folder, "spikes.csv").write_text("time,population,cell,detector\n" + "".join(rows))
            return "\n".join(differences(Path(got), Path(wanted), 1e-4))

    def test_small_gaps_pass(self):
        self.assertEqual(self.compare("0 1.0001 2"), "")
        self.assertEqual(self.compare("5 5.00000000001 5", expected="5 5 5"), "")

    def test_traces_that_part_are_named(self):
        self.assertIn("x by 0.0005 of its range, from 1 ms", self.compare("0 1.001 2"))
        self.assertIn("x by inf", self.compare("0 nan 2"))
        self.assertIn("x by inf", self.compare("0 1e-9 0", expected="0 0 0"))
        self.assertIn("number of rows", self.compare("0 1"))

    def test_spikes_that_differ_are_named(self):
        self.assertIn("fires 0 times, expected 1", self.compare(spikes=""))
        self.assertIn("fires at 1.525 ms", self.compare(spikes="1.525"))


if __name__ == "__main__":
    unittest.main()

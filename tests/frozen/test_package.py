"""Each release's symbols, Python names, script and results, with the present library and package."""

import json
import os
import runpy
import tempfile
import unittest

import published

import axil


class Frozen(unittest.TestCase):
    def test_symbols_are_those_released(self):
        self.assertEqual(published.symbols(), published.released("symbols"))

    def test_names_and_parameters_are_those_released(self):
        self.assertEqual(published.python(), published.released("python"))

    def test_scripts_run(self):
        self.addCleanup(os.chdir, os.getcwd())
        for release in published.RELEASES:
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                runpy.run_path(release / "script.py")

    def test_stored_results_load(self):
        reports = [path for release in published.RELEASES for path in release.glob("stored/*/*/report.json")]
        self.assertTrue(reports)
        for path in reports:
            result, report = axil.Result.load(path.parent), json.loads(path.read_text())
            self.assertEqual((len(result.spikes), result.time[-1]), (report["spikes"], report["time_ms"]))
            self.assertEqual(list(result.traces), [trace["name"] for trace in report["traces"]])
            self.assertEqual(list(result.monitors), [monitor["name"] for monitor in report.get("monitors", [])])


if __name__ == "__main__":
    unittest.main()

"""Each release's model files, results and checkpoints, with the present command."""

import csv
import json
import shutil
import unittest

import published
from harness import CommandTest, read_npy

# For other instruction sets and C libraries, as a share of a column's largest value. A changed meaning or a lost
# state would show as percents.
TOLERANCE = 1e-7


def columns_of(path):
    if path.suffix == ".npy":
        header, rows = read_npy(path)
    else:
        header, *rows = csv.reader(path.read_text().splitlines())
    return header, list(zip(*rows, strict=True))


def number_or_text(value):
    try:
        return float(value) if float(value) == float(value) else "nan"
    except ValueError:
        return value


class Frozen(CommandTest):
    def assert_same_results(self, stored):
        for path in [*stored.glob("*.csv"), *stored.glob("*.npy")]:
            (header, columns), (expected_header, expected_columns) = columns_of(self.out / path.name), columns_of(path)
            self.assertEqual(header, expected_header)
            for column, expected in zip(columns, expected_columns, strict=True):
                pairs = list(zip(map(number_or_text, column), map(number_or_text, expected), strict=True))
                largest = max((abs(old) for _, old in pairs if isinstance(old, float)), default=0)
                for new, old in pairs:
                    self.assertAlmostEqual(new, old, delta=TOLERANCE * largest, msg=path)
        report, expected = self.report(), json.loads((stored / "report.json").read_text())
        for key in "status", "cells", "compartments", "connections", "steps", "spikes", "events", "traces":
            self.assertEqual(report[key], expected[key], key)

    def cases(self):
        models = [model for release in published.RELEASES for model in release.glob("model/*.json")]
        self.assertTrue(models)
        for model in models:
            stored = model.parents[1] / "stored" / model.stem
            kind = json.loads((stored / "whole/report.json").read_text())["format"]
            shutil.rmtree(self.out, ignore_errors=True)
            yield stored, ("run", model, "--out", self.out, "--backend", "multicore", "--format", kind)

    def test_models_give_the_stored_results(self):
        for stored, words in self.cases():
            self.axil(*words)
            self.assert_same_results(stored / "whole")

    def test_a_stored_half_of_a_run_is_continued(self):
        for stored, words in self.cases():
            shutil.copytree(stored / "half", self.out)
            self.axil(*words, "--resume", self.out / "state")
            self.assert_same_results(stored / "whole")

    def test_commands_and_options_are_those_released(self):
        self.assertEqual(published.commands(), published.released("commands"))

    def test_json_keeps_its_keys(self):
        self.assertEqual(published.released("outputs") - published.outputs(), set())


if __name__ == "__main__":
    unittest.main()

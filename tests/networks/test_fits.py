"""Fitted functions of the voltage, against Python's own, through the command."""

import math
import unittest

from harness import CommandTest, soma_model

# Each state is a function's value at the step's voltage.
AWKWARD = """NEURON { SUFFIX awkward RANGE half }
PARAMETER { half = -40  scale = 2 }
STATE { smooth steep signed stepped needle guarded }
BREAKPOINT { SOLVE follow }
PROCEDURE follow() {
    smooth = scale/(1 + exp((half - v)/6))
    steep = 1/(1 + exp(-(v + 20)/9) + exp((v - 45)/0.7))
    signed = exp(v/30) - exp(-v/50 - 0.3)
    if (v < -57.31) { stepped = exp(v/20) } else { stepped = exp(v/20)*1.00001 }
    needle = 1/(2 + exp(v/10))
    if (v > -70.0535 && v < -70.0525 || v == -65) { needle = 7 }
    if (fabs(v + 30) < 1e-4) { guarded = 10 } else { guarded = (v + 30)/(1 - exp(-(v + 30)/10)) }
}
"""


def functions(v, half=-40):
    return [
        2 / (1 + math.exp((half - v) / 6)),
        1 / (1 + math.exp(-(v + 20) / 9) + math.exp((v - 45) / 0.7)),
        math.exp(v / 30) - math.exp(-v / 50 - 0.3),
        math.exp(v / 20) * (1 if v < -57.31 else 1.00001),
        7 if -70.0535 < v < -70.0525 or v == -65 else 1 / (2 + math.exp(v / 10)),
        10 if abs(v + 30) < 1e-4 else (v + 30) / (1 - math.exp(-(v + 30) / 10)),
    ]


def swept(*halves, **run):
    """A clamp takes each cell slowly through the needle, and then across the fitted range and beyond it."""
    sweep = {"time": [0, 0.1, 0.1, 5, 5, 300], "value": [-65, -65, -70.06, -70.05, -110, 60.1]}
    model = {**soma_model(), "mechanisms": ["awkward.mod"], "run": {"tstop": 300, **run}, "record": {}}
    ball = model["cells"].pop("ball")
    clamp = {"at": "soma(0.5)", "mechanism": "SEClamp", "set": {"rs": 2**-60, "dur1": 1e9, "amp1": {"play": sweep}}}
    for i, half in enumerate(halves):
        paint = [{"on": "soma", "insert": {"awkward": {"half": half}}}]
        model["cells"][f"ball{i}"] = {**ball, "paint": paint, "place": {"clamp": clamp}}
    model["populations"] = {"cell": {"cell": list(model["cells"]), "count": len(halves)}}
    for name in ("v", "smooth", "steep", "signed", "stepped", "needle", "guarded"):
        variable = name if name == "v" else f"awkward.{name}"
        model["record"][name] = {"population": "cell", "at": "soma(0.5)", "variable": variable}
    return model


class Fits(CommandTest):
    def rows(self, model):
        self.write("awkward.mod", AWKWARD)
        self.run_model(model, "--backend", "multicore")
        return [[float(text) for text in row[1:]] for row in self.table("traces.csv")[2:]]

    def errors(self, rows, half):
        return [max(abs(a / b - 1) for a, b in zip(row, functions(v, half), strict=True)) for v, *row in rows]

    def test_errors_stay_below_the_bound_and_the_switch_removes_them(self):
        rows, unfitted = self.rows(swept(-33)), self.rows(swept(-33, fit_rates=False))
        self.assertLess(max(self.errors(rows, -33)), 1e-9)
        # What is left comes from cancellation near the root and the singularity.
        self.assertLess(max(self.errors(unfitted, -33)), 1e-11)
        self.assertIn(-65, [v for v, *_ in rows])
        self.assertGreater(sum(row[5] == 7 for row in rows), 15)
        fitted = [v for (v, *row), (_, *exact) in zip(rows, unfitted, strict=True) if row != exact]
        self.assertGreater(len(fitted), 0.7 * len(rows))
        self.assertTrue(min(fitted) > -104 and max(fitted) < 56)

        # Where instances differ, only those with the file's own value are fitted.
        self.assertEqual(self.rows(swept(-33, -40)), unfitted)
        self.assertEqual(self.rows(swept(-40, -33)), self.rows(swept(-40)))


if __name__ == "__main__":
    unittest.main()

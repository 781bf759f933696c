"""Random NMODL gives what Python gives for the same statements, in segments that take different paths.

AXIL names the program, and AXIL_TEST_BACKEND the back end. AXIL_TEST_SEEDS asks for more programs."""

import csv
import json
import math
import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

SEGMENTS, STEPS, DT_MS, V_MV = 11, 4, 0.25, -40.0
VARIABLES = [f"x{k}" for k in range(8)]
ELEMENTS = 5
FUNCTIONS = """
FUNCTION squash(y) { squash = y/(1 + fabs(y)) }
FUNCTION early(y) {
    early = 1
    if (y < 0) {
        VERBATIM
        return _learly;
        ENDVERBATIM
    }
    early = 1/(2 + y)
}
"""
PYTHON_NAMES = {
    "squash": lambda y: y / (1 + abs(y)),
    "early": lambda y: 1 if y < 0 else 1 / (2 + y),
    "fabs": abs,
    **{name: getattr(math, name) for name in ["exp", "log", "sqrt", "sin", "floor"]},
}


class Writer:
    """Expressions are spelled alike in both languages, but for the power. Values stay small."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def number(self):
        return f"{self.random.uniform(0.2, 3):.3f}"

    def rate(self):
        sign, scale = self.random.choice(["", "-"]), self.random.choice([5, 10, 20, 40])
        return f"exp({sign}(u + {self.random.randint(-9, 9)})/{scale})"

    def expression(self, depth):
        if depth == 0:
            element = f"a[{self.random.randrange(ELEMENTS)}]"
            leaves = [*VARIABLES, "p", "q", "t", "squash(u)", self.number(), element, self.rate()]
            return self.random.choice(leaves)
        a, b, c = (self.expression(self.random.randrange(depth)) for _ in range(3))
        forms = [f"({a} + {b})", f"({a} - {b}*{c})", f"{a}*{b}*{self.number()}", f"(-{a})"]
        forms += [f"{a}/(1.5 + squash({b}))/p", f"{a}/(q/(1 + {self.rate()}))", f"early({a} - 0.31)"]
        forms += [f"squash({a})^{self.random.randint(2, 5)}", f"(1 + fabs({a}))^squash({b})"]
        forms += [f"log(1 + fabs({a}))", f"sqrt(2 + sin({a}))", f"({self.rate()} - {self.rate()})"]
        return "(" + self.random.choice(forms) + ")"

    def condition(self):
        tests = [f"{self.expression(1)} {self.random.choice('<>')} {self.number()}/7" for _ in range(2)]
        both, either = ("&&", "and"), ("||", "or")
        return tuple(f" {word} ".join(tests) for word in self.random.choice([both, either]))

    def block(self, depth, count):
        """The NMODL text, and the lines of Python."""
        parts = [self.statement(depth) for _ in range(count)]
        return "\n".join(text for text, _ in parts), ["  " + line for _, lines in parts for line in lines]

    def statement(self, depth):
        kind = self.random.choice(["set", "set", "element"] + ["if", "from", "while"] * (depth > 0))
        value = f"squash({self.expression(3)})"
        if kind == "set":
            line = f"{self.random.choice(VARIABLES)} = {value}"
            return line, [line]
        if kind == "element":
            line = f"a[floor(2.47 + 2*squash({self.expression(1)}))] = {value}"
            return line, [line]
        text, lines = self.block(depth - 1, 2)
        if kind == "if":
            (test, python_test), (other, other_lines) = self.condition(), self.block(depth - 1, 1)
            python = [f"if {python_test}:", *lines, "else:", *other_lines]
            return f"if ({test}) {{\n{text}\n}} else {{\n{other}\n}}", python
        if kind == "from":
            return f"FROM j{depth} = 1 TO 2 {{\n{text}\n}}", ["for _ in range(2):", *lines]
        start, step = f"n{depth} = 2.1*squash({self.expression(1)}) + p", f"n{depth} = n{depth} - 1"
        python = [start, f"while n{depth} > 0.3:", f"  {step}", *lines]
        return f"{start}\nwhile (n{depth} > 0.3) {{\n{step}\n{text}\n}}", python


def expected_values(lines, p):
    names = {**PYTHON_NAMES, **dict.fromkeys(VARIABLES, 0.0), "a": [0.0] * ELEMENTS, "p": p, "q": 1.7}
    code = "\n".join(["if True:", *lines]).replace("^", "**")
    for step in range(1, STEPS + 1):
        names |= {"t": step * DT_MS, "u": V_MV + 17 * p + step * DT_MS}
        exec(code, names)
    return [names[name] for name in VARIABLES]


def run(text, folder):
    Path(folder, "random.mod").write_text(
        f"NEURON {{ SUFFIX random RANGE p, {', '.join(VARIABLES)} }}\nPARAMETER {{ p q = 1.7 }}\n"
        f"ASSIGNED {{ {' '.join(VARIABLES)} a[{ELEMENTS}] }}\nBREAKPOINT {{ SOLVE work }}\n"
        f"PROCEDURE work() {{\nLOCAL u, n1, n2\nu = v + 17*p + t\n{text}\n}}\n{FUNCTIONS}"
    )
    sections = [{"name": f"s[{k}]", "length": 10, "diameter": 1} for k in range(SEGMENTS)]
    for k in range(1, SEGMENTS):
        sections[k]["parent"] = f"s[{k - 1}](1)"
    paint = [{"on": "all", "insert": {"random": {"p": "0.5 + distance/37"}}}]
    model = {
        "format": 1,
        "run": {"tstop": STEPS * DT_MS, "dt": DT_MS, "v_init": V_MV},
        "mechanisms": ["random.mod"],
        "cells": {"c": {"morphology": {"sections": sections}, "paint": paint}},
        "populations": {"c": {"cell": "c"}},
        "record": {
            f"{name}_{k}": {"population": "c", "at": f"s[{k}](0.5)", "variable": f"random.{name}"}
            for k in range(SEGMENTS)
            for name in VARIABLES
        },
    }
    Path(folder, "model.json").write_text(json.dumps(model))
    options = ["--out", Path(folder, "out"), "--backend", os.environ["AXIL_TEST_BACKEND"], "--quiet"]
    subprocess.run([os.environ["AXIL"], "run", Path(folder, "model.json"), *options], check=True)
    with Path(folder, "out", "traces.csv").open() as traces:
        return list(csv.DictReader(traces))[-1]


class RandomCodeTest(unittest.TestCase):
    def test_results_match_python(self):
        for seed in range(int(os.environ.get("AXIL_TEST_SEEDS", "2"))):
            text, lines = Writer(seed).block(2, 10)
            with self.subTest(seed=seed), tempfile.TemporaryDirectory() as folder:
                last = run(text, folder)
                for k in range(SEGMENTS):
                    expected = expected_values(lines, 0.5 + 10 * k / 37)
                    for name, value in zip(VARIABLES, expected, strict=True):
                        # Rounding, magnified by differences of exponentials and by the loops.
                        self.assertAlmostEqual(float(last[f"{name}_{k}"]), value, delta=1e-9)


if __name__ == "__main__":
    unittest.main()

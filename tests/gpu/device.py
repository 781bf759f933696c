"""What the GPU tests share. AXIL_BUILD names the build folder.

They run on the emulated device, or with AXIL_TEST_DEVICE=real on the machine's own.
"""

import csv
import io
import json
import math
import os
import shutil
import subprocess
import unittest
from dataclasses import dataclass
from pathlib import Path

from harness import AXIL, PATIENCE_SECONDS, CommandTest

ROOT = Path(__file__).resolve().parents[2]
CASES = sorted((ROOT / "tests/validation/cases").glob("*/model.json"))
BUILD = Path(os.environ["AXIL_BUILD"]).resolve()
IS_REAL = {"real": True, "emulated": False}[os.environ.get("AXIL_TEST_DEVICE", "emulated")]
PLUGIN = BUILD / ("src" if IS_REAL else "tests/emulator") / "libaxil-gpu.so"

emulated_only = unittest.skipIf(IS_REAL, "needs the emulated device")
unsanitized_only = unittest.skipIf(os.environ.get("AXIL_SANITIZED"), "a sanitizer does not see NVIDIA's code")


def start(*words, program=AXIL, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("AXIL_EMULATOR_")}
    environment |= {name: str(value) for name, value in {"AXIL_GPU_PLUGIN": PLUGIN, **variables}.items()}
    return subprocess.run(
        [program, *map(str, words)], env=environment, capture_output=True, encoding="utf-8", timeout=PATIENCE_SECONDS
    )


@dataclass
class Run:
    """What `axil run` left. Files that it did not write are empty."""

    status: int
    message: str
    spikes: str
    traces: str
    report: dict
    log: dict

    def columns(self):
        rows = csv.reader(io.StringIO(self.traces))
        return {name: [float(value) for value in values] for name, *values in zip(*rows, strict=True)}


class DeviceTest(CommandTest):
    def attempt(self, model, *words, backend="gpu", threads=1, **variables):
        """Runs a model, given as a path or as its contents."""
        log = self.out.with_name("log.json")
        log.unlink(missing_ok=True)
        shutil.rmtree(self.out, ignore_errors=True)
        path = model if isinstance(model, Path) else self.save(model)
        options = ["--out", self.out, "--backend", backend, "--threads", threads, "--quiet"]
        done = start("run", path, *options, *words, AXIL_EMULATOR_LOG=log, **variables)
        files = [self.out / "spikes.csv", self.out / "traces.csv", self.out / "report.json", log]
        spikes, traces, report, counts = (file.read_text() if file.exists() else "" for file in files)
        return Run(done.returncode, done.stderr, spikes, traces, json.loads(report or "{}"), json.loads(counts or "{}"))

    def simulate(self, model, *words, backend="gpu", **variables):
        run = self.attempt(model, *words, backend=backend, **variables)
        self.assertEqual(run.status, 0, run.message)
        if backend != "auto":
            self.assertEqual(run.report["backend"], backend)
        if run.report["backend"] == "gpu":
            self.assertEqual("emulated" in run.report["processor"], not IS_REAL)
            self.assert_nothing_leaked(run)
        return run

    def assert_nothing_leaked(self, run):
        if not IS_REAL:
            self.assertEqual([run.log[f"live_{kind}"] for kind in ["allocations", "streams", "libraries"]], [0, 0, 0])

    def assert_same_bytes(self, run, expected):
        # Line by line, since a difference of whole files takes minutes to print.
        for text, wanted in [(run.spikes, expected.spikes), (run.traces, expected.traces)]:
            for line, wanted_line in zip(text.splitlines(), wanted.splitlines(), strict=True):
                self.assertEqual(line, wanted_line)

    def assert_like_multicore(self, run, model, *words):
        expected = self.simulate(model, *words, backend="multicore")
        self.assertEqual(run.spikes, expected.spikes)
        self.assertEqual(run.report["events"], expected.report["events"])
        columns, wanted_columns = run.columns(), expected.columns()
        self.assertEqual(list(columns), list(wanted_columns))
        for name, wanted in wanted_columns.items():
            self.assertTrue(all(map(math.isfinite, columns[name])), name)
            gap = max((abs(a - b) for a, b in zip(columns[name], wanted, strict=True)), default=0)
            self.assertLessEqual(gap, 1e-7 * (max(wanted, default=0) - min(wanted, default=0)), name)
        # With fused multiply-adds on both sides, the operations and their order are the same.
        if not IS_REAL and expected.report["processor"] in {"avx2", "avx512"}:
            self.assert_same_bytes(run, expected)

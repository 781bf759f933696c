"""What the command's tests share. The environment variable AXIL names the program."""

import ast
import contextlib
import csv
import json
import math
import os
import pty
import shlex
import struct
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from unittest import mock

AXIL = os.path.abspath(os.environ["AXIL"])
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
NETWORK = EXAMPLES / "network.json"
PATIENCE_SECONDS = 300
# The words that start ranks, from tests/meson.build. There are none in a build without MPI.
LAUNCHER = shlex.split(os.environ.get("AXIL_LAUNCHER", ""))
HAS_MPI = bool(LAUNCHER)

# A plain leak would be folded into the cable, and need no machine code. Its open gate prevents that.
LEAK = """NEURON { SUFFIX leak NONSPECIFIC_CURRENT i RANGE g }
PARAMETER { g = 0.002 (S/cm2) e = -50 (mV) }
ASSIGNED { v (mV) i (mA/cm2) }
STATE { m }
INITIAL { m = 1 }
BREAKPOINT { SOLVE gate METHOD cnexp  i = g*m*(v - e) }
DERIVATIVE gate { m' = 1 - m }
"""


def launcher(n_ranks):
    """The words to put before a command to run it on ranks. A signal to the process reaches mpirun."""
    return [*LAUNCHER, "-n", str(n_ranks)]


def soma_model(mechanism="hh", amp=0.15, tstop=30):
    """A soma 20 um long and wide, under a steady current."""
    return {
        "format": 1,
        "run": {"tstop": tstop},
        "cells": {
            "ball": {
                "morphology": {"sections": [{"name": "soma", "length": 20, "diameter": 20}]},
                "paint": [{"on": "soma", "insert": {mechanism: {}}}],
                "place": {
                    "step": {"at": "soma(0.5)", "mechanism": "IClamp", "set": {"dur": 1e12, "amp": amp}},
                    "syn": {"at": "soma(0.5)", "mechanism": "ExpSyn"},
                    "spike": {"at": "soma(0.5)", "threshold": -10},
                },
            }
        },
        "populations": {"cell": {"cell": "ball"}},
        "record": {"v": {"population": "cell", "at": "soma(0.5)"}},
    }


def read_npy(path):
    """The fields and rows of a structured array, read as NumPy's description of its format says."""
    data = path.read_bytes()
    start, encoding = {b"\x93NUMPY\1\0": (10, "latin-1"), b"\x93NUMPY\3\0": (12, "utf-8")}[data[:8]]
    end = start + int.from_bytes(data[8:start], "little")
    assert end % 64 == 0 and end <= 10000 and data[end - 1] == ord("\n")
    header = ast.literal_eval(data[start:end].decode(encoding))
    assert set(header) == {"descr", "fortran_order", "shape"}
    codes = (
        {"<f8": "d", "<i4": "i"}[kind] * (math.prod(*shape) if shape else 1) for _, kind, *shape in header["descr"]
    )
    row = struct.Struct("<" + "".join(codes))
    (count,) = header["shape"]
    return header["descr"], [row.unpack_from(data, end + i * row.size) for i in range(count)]


class CommandTest(unittest.TestCase):
    # Other tests share the cache that Meson names, so that each kernel is compiled once.
    starts_with_empty_cache = False

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.out = self.folder / "out"
        self.cache = self.folder / "cache"
        if self.starts_with_empty_cache or "AXIL_CACHE" not in os.environ:
            self.set_environment(AXIL_CACHE=str(self.cache))

    def set_environment(self, **variables):
        patch = mock.patch.dict(os.environ, variables)
        patch.start()
        self.addCleanup(patch.stop)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def save(self, model, name="model.json"):
        return self.write(name, json.dumps(model))

    def axil(self, *words, status=0, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self.folder, **options}
        done = subprocess.run([AXIL, *map(str, words)], encoding="utf-8", timeout=PATIENCE_SECONDS, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def run_model(self, model, *words, **options):
        return self.axil("run", self.save(model), "--out", self.out, *words, **options)

    def start(self, *words):
        process = subprocess.Popen(list(map(str, words)), stderr=subprocess.PIPE, encoding="utf-8", cwd=self.folder)
        self.addCleanup(process.communicate)
        self.addCleanup(process.terminate)
        return process

    def wait_until(self, process, is_ready):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_ready():
            self.assertIsNone(process.poll())
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)

    def run_on_terminal(self, model, *words):
        """What a run shows on standard error, if that is a terminal."""
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.run_model(model, *words, stderr=terminal, env={**os.environ, "TERM": "xterm"})
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while part := os.read(screen, 4096):
                shown += part
        return shown

    def table(self, name):
        """A result's rows, after checking that each is whole."""
        with open(self.out / name, newline="", encoding="utf-8") as file:
            rows = list(csv.reader(file, strict=True))
        self.assertTrue((self.out / name).read_bytes().endswith(b"\n"))
        self.assertEqual({len(row) for row in rows}, {len(rows[0])})
        return rows

    def report(self):
        return json.loads((self.out / "report.json").read_text())

    def contents(self, names=("spikes.csv", "traces.csv")):
        return [(self.out / name).read_bytes() for name in names]

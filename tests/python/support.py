"""Small models, and a test case with a folder of its own. AXIL names the command."""

import contextlib
import math
import os
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path

import numpy as np

import axil

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
NETWORK = EXAMPLES / "network.json"

# A time that no test waits for.
FOREVER_MS = 1e9


def ball(mechanism="pas", amp=0.1, count=1, tstop=30, **run):
    """Cells of one compartment under a steady current. With pas, the time constant is 1 ms."""
    model = axil.Model(tstop, **run)
    cell = model.cell("ball")
    cell.section("soma", length=20, diameter=20)
    cell.paint("soma", insert={mechanism: {}})
    cell.place("step", at="soma(0.5)", mechanism="IClamp", set={"dur": FOREVER_MS, "amp": amp})
    cell.place("syn", at="soma(0.5)", mechanism="ExpSyn", set={"tau": 2})
    cell.place("spike", at="soma(0.5)", threshold=-10)
    model.population("cells", cell=cell, count=count)
    model.record("v", at="soma(0.5)")
    return model


def passive_mV(steps, amp=0.1, start_mV=-65, dt=0.025):
    """Backward Euler's exact answer for ball("pas")."""
    rest_mV = -70 + amp / (0.001 * math.pi * 400 * 1e-2)
    return rest_mV + (start_mV - rest_mV) / (1 + dt) ** np.asarray(steps, float)


def random_network(count=12, tstop=30, **run):
    """Spiking cells with a drive, a Poisson population and random connections among them."""
    model = ball("hh", amp=0, count=count, tstop=tstop, **run)
    model.drive("cells", target="syn", weight=0.01, poisson={"rate": 60})
    model.population("input", poisson={"rate": 40}, count=5)
    model.projection("input", "cells", target="syn", rule={"probability": 0.5}, weight=0.005, delay=1)
    weight, delay = {"uniform": [0.001, 0.004]}, {"uniform": [1, 3]}
    model.projection("cells", "cells", target="syn", rule={"in_degree": 3}, weight=weight, delay=delay)
    model.record("last", cell=count - 1, at="soma(0.5)")
    return model


def listeners(count=3, tstop=20, **source):
    """Each source of the population "input" makes one cell fire."""
    model = ball("hh", amp=0, count=count, tstop=tstop)
    model.population("input", count=count, **source)
    model.projection("input", "cells", target="syn", rule="one_to_one", weight=0.02, delay=1)
    return model


def run(model, **options):
    with axil.Simulation(model, backend="multicore", **options) as simulation:
        return simulation.run()


def joined(*results):
    traces = {name: np.concatenate([result.traces[name] for result in results]) for name in results[0].traces}
    times, spikes = [result.time for result in results], [result.spikes for result in results]
    return axil.Result(np.concatenate(times), traces, np.concatenate(spikes), results[-1].report)


class Case(unittest.TestCase):
    def setUp(self):
        contexts = contextlib.ExitStack()
        self.addCleanup(contexts.close)
        self.folder = Path(contexts.enter_context(tempfile.TemporaryDirectory())).resolve()
        contexts.callback(os.chdir, os.getcwd())
        contexts.enter_context(warnings.catch_warnings())
        warnings.simplefilter("error", axil.ModelWarning)

    def command(self, *arguments):
        return subprocess.run([os.environ["AXIL"], *map(str, arguments)], capture_output=True, text=True)

    def run_command(self, path, *options):
        """Returns the folder of results."""
        done = self.command("run", path, "--out", self.folder / "command", "--backend", "multicore", *options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return self.folder / "command"

    def python(self, code):
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def assert_same(self, actual, expected):
        """The same bits, but for times, which files hold to 15 digits."""
        self.assertEqual(list(actual.traces), list(expected.traces))
        for name, values in expected.traces.items():
            np.testing.assert_array_equal(actual.traces[name], values)
        for field in ("population", "cell", "detector"):
            np.testing.assert_array_equal(actual.spikes[field], expected.spikes[field])
        np.testing.assert_allclose(actual.time, expected.time, rtol=1e-14)
        np.testing.assert_allclose(actual.spikes["time"], expected.spikes["time"], rtol=1e-14)

    @contextlib.contextmanager
    def refused(self, *phrases, kind=axil.InputError):
        with self.assertRaises(kind) as caught:
            yield
        for phrase in phrases:
            self.assertIn(phrase, str(caught.exception))

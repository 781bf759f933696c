"""Tries an installed wheel as a user would. Run it with that environment's Python, outside the checkout."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import axil

CHECKOUT = Path(__file__).resolve().parents[2]
NETWORK = CHECKOUT / "examples/network.json"
PACKAGE = Path(axil.__file__).parent
COMMAND = Path(sys.executable).with_name("axil")
BOTH_COMMANDS = ([COMMAND], [sys.executable, "-m", "axil"])
GLIBC = r"lib(c|m|dl|rt|pthread)\.so\.\d|ld-linux.*"

# Stands for another version of both libraries, which the process has loaded for everyone to see.
OTHER_LIBRARIES = """#include <stdlib.h>
void hwloc_topology_init(void) { abort(); }
void json_tokener_new_ex(void) { abort(); }
"""


class WheelTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def execute(self, *words, status=0, **variables):
        environment = {**os.environ, "MPLBACKEND": "agg", **variables}
        done = subprocess.run(words, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=300)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def assert_picture(self, name):
        self.assertEqual((self.folder / name).read_bytes()[:4], b"\x89PNG")

    def test_every_module_is_installed(self):
        def modules(folder):
            return {path.relative_to(folder) for path in folder.rglob("*.py")}

        self.assertNotIn(CHECKOUT, PACKAGE.parents)
        self.assertEqual(modules(PACKAGE), modules(CHECKOUT / "python/axil"))
        for name in "py.typed", "lib/json-c.LICENSE", "lib/hwloc.LICENSE":
            self.assertTrue((PACKAGE / name).is_file(), name)

    def test_it_needs_only_the_c_library(self):
        allowed = {COMMAND: GLIBC, "libaxil.so.0": GLIBC, "axil": GLIBC + r"|libaxil\.so\.0"}
        if shutil.which("nvcc"):
            # libstdc++ itself needs libgcc.
            allowed["libaxil-gpu.so"] = GLIBC + r"|libstdc\+\+\.so\.6|libgcc_s\.so\.1"
        for name, pattern in allowed.items():
            entries = self.execute("readelf", "--dynamic", PACKAGE / "lib" / name, LC_ALL="C").stdout
            needed = re.findall(r"NEEDED.*\[(.*)\]", entries)
            self.assertTrue(needed)
            self.assertEqual([library for library in needed if not re.fullmatch(pattern, library)], [])
            self.assertLessEqual(set(re.findall(r"R(?:UN)?PATH.*\[(.*)\]", entries)), {"$ORIGIN"})

    def test_the_plug_in_is_found(self):
        if (PACKAGE / "lib/libaxil-gpu.so").exists():
            self.assertNotRegex(self.execute(COMMAND, "devices").stdout, "beside libaxil|cannot load the GPU plug-in")

    def test_it_ignores_another_json_c_and_hwloc(self):
        symbols = self.execute("nm", "--dynamic", PACKAGE / "lib/libaxil.so.0").stdout
        self.assertNotRegex(symbols, "hwloc|json_|udev")
        (self.folder / "other.c").write_text(OTHER_LIBRARIES)
        self.execute("cc", "-shared", "-fPIC", "other.c", "-o", "other.so")
        preload = str(self.folder / "other.so")
        words = ("run", NETWORK, "--out", "out", "--threads", "2")
        loaded = self.execute(COMMAND, *words, LD_PRELOAD=preload, LD_DEBUG="files").stderr
        self.assertNotIn("hwloc", loaded)

    def test_exit_statuses(self):
        for command in BOTH_COMMANDS:
            self.assertEqual(self.execute(*command, "--version").stdout, f"axil {axil.__version__}\n")
            self.assertIn("missing.json", self.execute(*command, "run", "missing.json", "--out", "o", status=2).stderr)

    def test_signals(self):
        for command in BOTH_COMMANDS:
            for number in signal.SIGINT, signal.SIGTERM:
                out = Path(tempfile.mkdtemp(dir=self.folder))
                with subprocess.Popen(
                    [*command, "run", NETWORK, "--out", out, "--tstop", "1e7"],
                    stderr=subprocess.DEVNULL,
                    # A shell starts its background jobs with SIGINT ignored.
                    preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
                ) as process:
                    while process.poll() is None and not (out / "report.json").exists():
                        time.sleep(0.01)
                    process.send_signal(number)
                    self.assertIn(process.wait(), (128 + number, -number))
                self.assertEqual(axil.Result.load(out).report["status"], "interrupted")

    def test_plot(self):
        self.execute(COMMAND, "run", NETWORK, "--out", "out")
        (self.folder / "numpy.py").write_text("raise SystemExit('imported from the working directory')")
        self.execute(COMMAND, "plot", "out", PATH="/nonexistent")
        self.assert_picture("out/plot.png")
        (self.folder / "numpy.py").unlink()
        self.execute(sys.executable, "-m", "axil", "plot", "out", "--out", "run.pdf")
        self.assertEqual((self.folder / "run.pdf").read_bytes()[:4], b"%PDF")
        self.assertIn("nowhere", self.execute(COMMAND, "plot", "nowhere", status=2).stderr)
        self.assertIn(".png", self.execute(COMMAND, "plot", "out", "--out", "out/spikes.csv", status=2).stderr)
        self.assertIn("cannot write", self.execute(COMMAND, "plot", "out", "--out", "no/plot.png", status=1).stderr)

    def test_plot_without_the_package(self):
        self.execute(sys.executable, "-m", "venv", "--without-pip", "bare")
        for python, message in ("bare/bin/python", "pip install"), ("bare/none", "cannot start bare/none"):
            self.assertIn(message, self.execute(COMMAND, "plot", "out", status=1, AXIL_PYTHON=python).stderr)

    def test_examples(self):
        for example in sorted(CHECKOUT.glob("examples/*.py")):
            self.execute(sys.executable, "-W", "error::UserWarning", example)
        for name in "ball_and_stick.png", "network.png", "reconstruction.png", "f_i_curve.png", "fit_densities.png":
            self.assert_picture(name)
        for name in "extracellular_spike.png", "strength_duration.png", "clamp_family.png":
            self.assert_picture(name)


if __name__ == "__main__":
    unittest.main()

"""Signals, threads, other processes and leaks."""

import concurrent.futures
import contextlib
import ctypes
import gc
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import unittest
import warnings
import weakref
from pathlib import Path
from unittest import mock

import numpy as np
from support import FOREVER_MS, NETWORK, Case, ball, joined, passive_mV, run

import axil

INHERITED = {}


def run_inherited_model():
    return run(INHERITED["model"], threads=2)


def continue_inherited_simulation():
    with INHERITED["simulation"] as simulation:
        return simulation.run()


def network():
    model = axil.Model.load(NETWORK)
    model.run["tstop"] = 40
    return model


def wait_until_past(simulation, time_ms):
    while simulation.time <= time_ms:
        time.sleep(0.001)


class Signals(Case):
    def interrupt(self, simulation, kind, *numbers):
        """Sends real signals to a run that would not end otherwise."""

        def send(start_ms):
            wait_until_past(simulation, start_ms)
            for number in numbers:
                os.kill(os.getpid(), number)

        sender = threading.Thread(target=send, args=[simulation.time])
        with mock.patch("sys.unraisablehook") as dropped, self.assertRaises(kind):
            sender.start()
            simulation.run(FOREVER_MS, progress=False)
        sender.join()
        dropped.assert_not_called()

    def handle(self, number, handler):
        self.addCleanup(signal.signal, number, signal.signal(number, handler))

    def test_ctrl_c_leaves_a_simulation_that_goes_on(self):
        self.handle(signal.SIGINT, signal.default_int_handler)
        model = network()
        simulation = axil.Simulation(model, backend="multicore", threads=2)
        self.interrupt(simulation, KeyboardInterrupt, signal.SIGINT)
        so_far = simulation.run(simulation.time)
        self.assertAlmostEqual(so_far.time[-1], simulation.time, delta=model.run["sample"])
        for _ in range(2):
            self.interrupt(simulation, KeyboardInterrupt, signal.SIGINT)
        model.run["tstop"] = simulation.time + 10
        self.assert_same(joined(so_far, simulation.run(model.run["tstop"])), run(model))

    def test_ctrl_c_reaches_a_run_with_a_generator(self):
        self.handle(signal.SIGINT, signal.default_int_handler)
        model, twin = network(), network()
        model.population("own", external=True)
        twin.population("own", regular={"interval": 7, "start": 0})
        for each in (model, twin):
            each.projection("own", "pyramids", target=each.projections[0]["target"], rule="all", weight=0.01, delay=1)
        simulation = axil.Simulation(model, backend="multicore", threads=1)
        simulation.set_generator(lambda start, end: (7 * np.arange(np.ceil(start / 7), np.ceil(end / 7)), 0))
        for _ in range(3):
            self.interrupt(simulation, KeyboardInterrupt, signal.SIGINT)
        twin.run["tstop"] = simulation.time + 10
        self.assert_same(simulation.run(twin.run["tstop"]), run(twin))

    def test_exceptions_of_other_handlers_arrive_too(self):
        self.handle(signal.SIGTERM, lambda *_: sys.exit(3))
        self.interrupt(axil.Simulation(network()), SystemExit, signal.SIGTERM)


class Threads(Case):
    def test_python_goes_on_during_a_run(self):
        """With this interval Python never takes the GIL from a thread, so the run must have given it up."""
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        simulation, seen = axil.Simulation(network(), threads=1), []

        def stop_once_seen(time_ms, until_ms):
            if seen:
                raise TimeoutError

        with concurrent.futures.ThreadPoolExecutor() as pool:
            sys.setswitchinterval(1000)
            running = pool.submit(simulation.run, FOREVER_MS, progress=stop_once_seen)
            try:
                wait_until_past(simulation, 0)
                for use in (simulation.run, simulation.reset, simulation.close, lambda: simulation.get(projection=0)):
                    with self.refused("one thread at a time", kind=axil.Error):
                        use()
            finally:
                seen.append(True)
            self.assertIsInstance(running.exception(), TimeoutError)

    def test_threads_share_a_model(self):
        model = network()
        with concurrent.futures.ThreadPoolExecutor(3) as pool:
            for result in pool.map(run, [model] * 3):
                self.assert_same(result, run(model))


class Processes(Case):
    def pool(self, method):
        # Python warns of any fork in a process with threads; Axil's are made anew in the child.
        warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
        return concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context(method))

    def test_fork_after_a_threaded_run(self):
        model = network()
        simulation = axil.Simulation(model, backend="multicore", threads=2)
        first, expected = simulation.run(10), run(model, threads=2)
        with mock.patch.dict(INHERITED, model=model, simulation=simulation), self.pool("fork") as pool:
            self.assert_same(pool.submit(run_inherited_model).result(), expected)
            self.assert_same(joined(first, pool.submit(continue_inherited_simulation).result()), expected)
        self.assert_same(joined(first, simulation.run()), expected)

    def test_spawn(self):
        model = network()
        with self.pool("spawn") as pool:
            self.assert_same(pool.submit(run, model, threads=2).result(), run(model))
            error = pool.submit(run, ball(amp=2, v_limit=80)).exception()
        self.assertIsInstance(error, axil.NumericalError)
        self.assertGreater(len(error.result.time), 0)

    def test_a_simulation_says_what_to_send_instead(self):
        with self.refused("Model", kind=TypeError):
            pickle.dumps(axil.Simulation(ball()))


class MallocInfo(ctypes.Structure):
    _fields_ = [("fields", ctypes.c_size_t * 10)]


def heap_bytes():
    """What malloc has handed out: mallinfo2's hblkhd and uordblks."""
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = MallocInfo
    fields = mallinfo2().fields
    return fields[4] + fields[7]


class Leaks(Case):
    def cycle(self, index):
        model = ball("hh", amp=0.3, count=2)
        model.population("input", spikes=[np.array([0.5])])
        model.projection("input", "cells", target="syn", edges={"source": [0], "cell": [1]}, weight=0.01, delay=1)
        simulation = axil.Simulation(model, backend="multicore", threads=2 if index % 15 == 0 else 1)
        simulation.run()
        with contextlib.suppress(axil.InputError):
            simulation.run(-1)
        if index % 2:
            simulation.close()

    def test_a_dropped_simulation_is_freed_at_once_however_its_run_ended(self):
        self.addCleanup(gc.enable)
        gc.disable()
        for model, progress in [(ball(), True), (ball(), lambda *_: 1 / 0), (ball(amp=2, v_limit=80), True)]:
            simulation = axil.Simulation(model)
            with contextlib.suppress(ZeroDivisionError, axil.NumericalError):
                simulation.run(progress=progress)
            simulation = weakref.ref(simulation)
            self.assertIsNone(simulation())

    @unittest.skipUnless(hasattr(ctypes.CDLL(None), "mallinfo2"), "needs glibc 2.33")
    def test_cycles_leave_nothing_behind(self):
        """With the collector off, so that a dropped simulation must be freed at once."""
        self.addCleanup(gc.enable)
        gc.disable()
        cycles, counts = 300, []
        for _ in range(2):
            for index in range(cycles):
                self.cycle(index)
            counts.append(np.array([heap_bytes(), sys.getallocatedblocks(), len(os.listdir("/proc/self/fd"))]))
        more_bytes, more_objects, more_files = counts[1] - counts[0]
        # Less than the least that one leak in each cycle would take.
        self.assertLess(more_bytes, 32 * cycles)
        self.assertLess(more_objects, cycles)
        self.assertEqual(more_files, 0)


class Memory(Case):
    def outcome(self, building, spare_mb):
        program = f"""
import re, resource, axil, support
{building}
simulation = axil.Simulation(model, threads=1, backend="multicore")
cap = 1024 * int(re.search(r"VmSize:\\s*(\\d+)", open("/proc/self/status").read())[1]) + {spare_mb} * 10**6
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
try:
    simulation.run()
except axil.OutOfMemoryError as error:
    print(error.result.report["status"], error.result.traces["v"][1000])
"""
        folder = Path(__file__).parent
        done = subprocess.run([sys.executable, "-c", program], cwd=folder, capture_output=True, text=True)
        self.assertEqual(done.stdout.split()[:1], ["failed"], done.stderr)
        self.assertAlmostEqual(float(done.stdout.split()[1]), passive_mV(1000), delta=1e-9)

    def test_samples_that_outgrow_memory_are_kept_so_far(self):
        records = 'for i in range(50): model.record(f"v{i}", at="soma(0.5)")'
        self.outcome(f"model = support.ball(tstop=1e9)\n{records}", 150)

    def test_spikes_that_outgrow_memory_leave_the_samples(self):
        building = """model = support.ball()
model.cell("pacer").place("out", mechanism="NetStim", set={"start": 0, "interval": 0.1, "number": 1e9})
model.population("long" * 250, cell="pacer", count=300)"""
        self.outcome(building, 150)


if __name__ == "__main__":
    unittest.main()

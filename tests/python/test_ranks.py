"""An mpi4py communicator. The tests of `OnRanks` run on each of two ranks, which `Launched` starts."""

import importlib.util
import os
import shlex
import subprocess
import sys
import unittest
from unittest import mock

import numpy as np
from support import Case, ball, joined, listeners, random_network, run

import axil


class Launched(Case):
    def test_two_ranks(self):
        launcher = shlex.split(os.environ.get("AXIL_LAUNCHER", ""))
        if not launcher or not importlib.util.find_spec("mpi4py"):
            self.skipTest("needs a build with MPI, and mpi4py")
        launcher += ["--timeout", "300", "-n", "2"]
        done = subprocess.run(
            [*launcher, sys.executable, "-m", "mpi4py", __file__, "--failfast", "OnRanks"],
            env={**os.environ, "SHARED_FOLDER": str(self.folder)},
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_mpi4py_is_not_imported(self):
        code = "import axil, sys; axil.Simulation(axil.Model.from_dict(%r)).run(); print('mpi4py' in sys.modules)"
        self.assertEqual(self.python(code % ball().to_dict()), "False\n")
        with self.refused("communicator: is a str; expected one of mpi4py"):
            axil.Simulation(ball(), communicator="world")


class OnRanks(Case):
    def setUp(self):
        super().setUp()
        from mpi4py import MPI

        self.world, self.rank = MPI.COMM_WORLD, MPI.COMM_WORLD.rank
        os.chdir(os.environ["SHARED_FOLDER"])

    def shared(self, model):
        return axil.Simulation(model, backend="multicore", threads=1, communicator=self.world)

    def assert_on_rank_0(self, result, expected):
        if self.rank == 0:
            self.assert_same(result, expected)
        else:
            self.assertEqual((len(result.time), len(result.spikes)), (0, 0))

    def raised_on(self, rank, phrase, kind=axil.InputError):
        """The rank's own exception there, and news of it elsewhere."""
        if self.rank == rank:
            return self.refused(phrase, kind=kind)
        return self.refused(f"rank {rank}: ", phrase, kind=kind if issubclass(kind, axil.Error) else axil.Error)

    def test_monitors_go_to_rank_0(self):
        model = random_network(tstop=5)
        model.monitor("somas", at="soma(0.5)")
        values, alone = self.shared(model).run().monitors["somas"].values, run(model).monitors["somas"].values
        np.testing.assert_array_equal(values, alone[:0] if self.rank else alone)

    def test_the_same_bits_as_alone(self):
        model = random_network()
        alone, simulation = axil.Simulation(model, backend="multicore", threads=1), self.shared(model)
        for each in (alone, simulation):
            each.set("weight", 0.01, projection=1, connection=[0, 35])
            each.inject([2], 0.02, cell=11, of="syn")
        result, expected = simulation.run(), alone.run()
        self.assert_on_rank_0(result, expected)
        self.assertEqual(result.report["ranks"], 2)
        np.testing.assert_array_equal(simulation.get(at="soma(0.5)"), alone.get(at="soma(0.5)"))
        for rank in range(2):
            if rank == self.rank:
                result.save("out")
            self.world.barrier()
        self.assert_same(axil.Result.load("out"), expected)

    def test_a_checkpoint_of_two_ranks_resumes_on_one(self):
        model, own = random_network(), self.world.Split(self.rank)
        first = self.shared(model)
        first.run(12)
        first.checkpoint("state")
        second, alone = axil.Simulation(model, backend="multicore", communicator=own), axil.Simulation(model)
        second.resume("state")
        alone.run(12)
        self.assert_same(second.run(), alone.run())

    def test_a_mistake_on_one_rank_reaches_the_other(self):
        broken = random_network()
        broken.projections[0]["target"] = "missing"
        with self.raised_on(1, "missing"):
            self.shared(broken if self.rank else random_network())
        simulation = self.shared(random_network())
        with self.raised_on(1, "until"):
            simulation.run("soon" if self.rank else 5)
        with self.raised_on(0, "values"):
            simulation.set("amp", 0 if self.rank else "none", of="step")
        with self.refused("nothing"):
            simulation.get("nothing", at="soma(0.5)")
        self.assert_on_rank_0(simulation.run(), run(random_network()))

    def test_a_run_goes_on_after_an_exception_on_one_rank(self):
        simulation = self.shared(random_network())
        first = simulation.run(3)
        with self.raised_on(1, "division", ZeroDivisionError):
            simulation.run(20, progress=lambda *_: 1 / (1 - self.rank))
        self.assertEqual(len(set(self.world.allgather(simulation.time))), 1)
        failing = mock.Mock(side_effect=MemoryError("full"), wraps=np.empty) if self.rank == 0 else np.empty
        with self.raised_on(0, "full", MemoryError), mock.patch("numpy.empty", failing):
            simulation.run(25)
        self.assert_on_rank_0(joined(first, simulation.run()), run(random_network()))

    def test_a_generator_that_raises_on_one_rank(self):
        failures, starts = [KeyError("mine")] * self.rank, []

        def generate(start, end):
            if end > 8 and failures:
                raise failures.pop()
            starts.append(start)
            return [time for time in (1, 9) if start <= time < end], 2

        simulation = self.shared(listeners(external=True))
        simulation.set_generator(generate)
        with self.raised_on(1, "mine", KeyError):
            simulation.run()
        self.assert_on_rank_0(simulation.run(), run(listeners(spikes=[[], [], [1, 9]])))
        self.assertEqual(len(starts), len(set(starts)))

    def test_a_numerical_failure_is_raised_on_all(self):
        simulation = self.shared(ball(count=2, amp=0, v_limit=80))
        simulation.set("amp", 2, cell=1, of="step")
        with self.refused("cell 1", kind=axil.NumericalError):
            simulation.run()


if __name__ == "__main__":
    unittest.main(defaultTest="Launched")

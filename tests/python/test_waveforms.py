"""Waveforms from arrays and files, and the factor that `get` and `set` see."""

import os
import unittest
from pathlib import Path

import numpy as np
from support import FOREVER_MS, Case, ball, run

import axil

TIMES_MS, VALUES = np.array([0, 1, 2.5]), np.array([0, 0.2, -0.1])
SCALED = """NEURON { SUFFIX scaled RANGE x, y GLOBAL gain }
PARAMETER { x = 2 gain = 1 }
ASSIGNED { y }
BEFORE STEP { y = gain*x }
"""


def played(play):
    model = ball(amp=0, tstop=3)
    model.cells["ball"].place(
        "wave", at="soma(0.5)", mechanism="IClamp", set={"dur": FOREVER_MS, "amp": {"play": play}}
    )
    model.record("amp", of="wave", variable="amp")
    return model


class Waveforms(Case):
    def assert_plays(self, result, factor=1):
        expected = np.multiply.outer(np.interp(result.time, TIMES_MS, VALUES), factor)
        np.testing.assert_allclose(result.traces["amp"], expected, atol=1e-14)

    def test_the_parameter_is_a_factor(self):
        model = played({"time": TIMES_MS, "value": VALUES})
        with axil.Simulation(model, backend="multicore") as simulation:
            self.assertEqual(simulation.get("amp", of="wave").item(), 1)
            self.assert_plays(simulation.run(1))
            simulation.set("amp", -2, of="wave")
            simulation.checkpoint(self.folder / "state")
        with axil.Simulation(model, backend="multicore") as simulation:
            simulation.resume(self.folder / "state")
            self.assert_plays(simulation.run(), -2)
        model.ensemble(vary={"ball.wave.amp": [0, 0.5, 3]})
        self.assert_plays(run(model), [0, 0.5, 3])

    def test_a_file_is_found_after_saving_and_from_another_folder(self):
        os.chdir(self.folder)
        np.savetxt("wave.csv", np.c_[TIMES_MS, VALUES], delimiter=",", header="time,value")
        model = played([{"file": Path("wave.csv")}, 0])
        os.chdir("/")
        model.save(self.folder / "saved/model.json")
        self.assertIn('"../wave.csv"', (self.folder / "saved/model.json").read_text())
        self.assert_plays(run(axil.Model.load(self.folder / "saved/model.json")))
        tables = {str(self.folder / "wave.csv"): {"time": TIMES_MS, "value": 2 * VALUES}}
        self.assert_plays(run(axil.Model.from_dict(model.to_dict(), tables=tables)), 2)

    def test_a_global_reaches_the_types_that_play_and_those_that_do_not(self):
        (self.folder / "scaled.mod").write_text(SCALED)
        model = axil.Model(1, mechanisms=self.folder / "scaled.mod", globals={"scaled": {"gain": 10}})
        for name, x in [("plain", 2), ("played", {"play": 3})]:
            cell = model.cell(name)
            cell.section("soma", length=20, diameter=20)
            cell.paint("soma", insert={"scaled": {"x": x}})
            model.population(name, cell=cell)
            model.record(name, population=name, at="soma(0.5)", variable="scaled.y")
        with axil.Simulation(model, backend="multicore") as simulation:
            self.assertEqual([trace[-1] for trace in simulation.run(0.5).traces.values()], [20, 30])
            simulation.set("gain", 100, mechanism="scaled")
            simulation.set("scaled.x", 2, population="played", on="soma")
            self.assertEqual([trace[-1] for trace in simulation.run().traces.values()], [200, 600])


if __name__ == "__main__":
    unittest.main()

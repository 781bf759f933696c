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

    def test_factors_and_values_cannot_be_selected_together(self):
        model = ball()
        cell = model.cells["ball"]
        cell.section("dend", parent="soma(1)", length=100, diameter=2)
        cell.paint("dend", insert={"pas": {"g": {"play": 1e-4}}})
        plain = model.cell("plain")
        plain.section("dend", length=100, diameter=2)
        plain.paint("dend", insert={"pas": {}})
        model.population("mixed", cell=[cell, plain], count=2)
        cause = '"pas.g" follows a waveform in only a part of the selection'
        with axil.Simulation(model, backend="multicore") as simulation:
            for selection in {"population": "cells", "on": "all"}, {"population": "mixed", "on": "dend"}:
                with self.refused(cause):
                    simulation.get("pas.g", **selection)
                with self.refused(cause):
                    simulation.set("pas.g", 2e-4, **selection)
                simulation.set("pas.e", -60, **selection)
            values = [simulation.get("pas.g", population="cells", on=on).max() for on in ("soma", "dend")]
            self.assertEqual(values, [0.001, 1])
        model.ensemble(vary={"ball.all.pas.g": [1e-4, 2e-4]})
        with self.refused("ball.all.pas.g", cause):
            model.inspect()

    def test_a_value_that_initial_keeps_gives_a_warning(self):
        model = ball()
        model.cells["ball"].place("a", at="soma(0.5)", mechanism="Exp2Syn", set={"e": {"play": 1}})
        model.inspect()
        model.cells["ball"].place("b", at="soma(0.5)", mechanism="Exp2Syn", set={"tau2": {"play": 8}})
        with self.assertWarnsRegex(axil.ModelWarning, "b.set.tau2.play: .* Exp2Syn works out \\w+ from tau2") as seen:
            model.inspect()
        self.assertEqual(len(seen.warnings), 1)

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

"""Membrane currents and stimulation against NEURON, and field potentials against LFPykit."""

import importlib.util
import os
import unittest

import numpy as np
from support import Case, run

import axil

# Name, parent, position on it, segments, mechanism, points.
SECTIONS = [
    ("soma", None, 0, 1, "hh", [[0, -10, 0, 20], [0, 10, 0, 20]]),
    ("trunk", "soma", 1, 9, "pas", [[0, 10, 0, 3], [10, 90, 5, 2], [-5, 200, 30, 1.5]]),
    ("twig", "trunk", 0.5, 3, "pas", [[9, 100, 8, 1], [80, 140, -20, 1]]),
    ("tuft", "trunk", 1, 3, "pas", [[-5, 200, 30, 1], [-60, 260, 30, 1]]),
    ("axon", "soma", 0, 11, "hh", [[0, -10, 0, 1], [3, -400, 10, 1]]),
]
TSTOP_MS, DT_MS = 6, 0.025


def model_with(amp, count=1, **keys):
    sections = [
        {"name": name, "segments": segments, "points": points} | ({"parent": f"{parent}({x})"} if parent else {})
        for name, parent, x, segments, _, points in SECTIONS
    ]
    paint = [{"on": name, "Ra": 100, "insert": {mechanism: {}}} for name, _, _, _, mechanism, _ in SECTIONS]
    place = {
        "step": {"at": "soma(0.5)", "mechanism": "IClamp", "set": {"dur": 3, "amp": amp}},
        "syn": {"at": "twig(0.5)", "mechanism": "AlphaSynapse", "set": {"onset": 1, "tau": 1, "gmax": 0.002}},
    }
    positions = [[40.0 * i, -7.0 * i, 15.0 * i] for i in range(count)]
    description = {
        "format": 1,
        "run": {"tstop": TSTOP_MS, **keys.pop("run", {})},
        "cells": {"tree": {"morphology": {"sections": sections}, "paint": paint, "place": place}},
        "populations": {"cells": {"cell": "tree", "count": count, "positions": positions}},
    }
    return axil.Model.from_dict(description | keys)


def everywhere(variable):
    return {"population": "cells", "on": "all", "variable": variable}


def needs(module):
    return unittest.skipUnless(importlib.util.find_spec(module), f"pip install {module}")


@needs("neuron")
class AgainstNeuron(Case):
    def setUp(self):
        super().setUp()
        os.environ.setdefault("NEURON_MODULE_OPTIONS", "-nogui")
        from neuron import h

        self.h, self.sections = h, {}
        self.addCleanup(self.sections.clear)
        for name, parent, x, segments, mechanism, points in SECTIONS:
            section = self.sections[name] = h.Section(name=name)
            for point in points:
                section.pt3dadd(*point)
            section.nseg, section.Ra = segments, 100
            section.insert(mechanism)
            if parent:
                section.connect(self.sections[parent](x))
        self.step, self.synapse = h.IClamp(self.sections["soma"](0.5)), h.AlphaSynapse(self.sections["twig"](0.5))
        self.step.dur, self.synapse.onset, self.synapse.tau, self.synapse.gmax = 3, 1, 1, 0.002

    def segments(self):
        return [segment for section in self.sections.values() for segment in section]

    def samples(self, variable, second_order=0, before_step=lambda t_ms: None):
        h = self.h
        h.dt, h.secondorder = DT_MS, second_order
        h.finitialize(-65)
        rows = [[getattr(segment, variable) for segment in self.segments()]]
        for step in range(round(TSTOP_MS / DT_MS)):
            before_step((step + 0.5) * DT_MS)
            h.fadvance()
            rows.append([getattr(segment, variable) for segment in self.segments()])
        return np.array(rows)

    def test_membrane_currents(self):
        self.step.amp = 0.6
        self.h.CVode().use_fast_imem(True)
        self.addCleanup(self.h.CVode().use_fast_imem, False)
        for method, second_order in (("backward-euler", 0), ("crank-nicolson", 2)):
            model = model_with(0.6, run={"method": method}, monitors={"i": everywhere("i_membrane")})
            expected = self.samples("i_membrane_", second_order)
            self.assertGreater(np.abs(expected).max(), 0.5)
            np.testing.assert_allclose(run(model).monitors["i"].values, expected, rtol=0, atol=1e-9)

    def test_an_electrode_beside_the_axon(self):
        place_um, play = np.array([25, -250, 0]), {"sine": {"amplitude": -12, "frequency": 400}}
        model = model_with(0, stimuli=[{"to": "cells", "electrode": place_um.tolist(), "play": play}])
        model = axil.Model.from_dict(model.to_dict() | {"monitors": {"v": everywhere("v")}})
        with axil.Simulation(model, backend="multicore") as simulation:
            ends_um = [[simulation.get(on="all", variable=axis + end) for axis in "xyz"] for end in "01"]
            ours = simulation.run().monitors["v"].values
        middles_um = np.mean(ends_um, axis=0).reshape(3, -1).T
        transfer_mV = 1e3 / (4 * np.pi * 0.3 * np.linalg.norm(middles_um - place_um, axis=1))
        for section in self.sections.values():
            section.insert("extracellular")

        def impose(t_ms):
            for segment, mV in zip(self.segments(), transfer_mV, strict=True):
                segment.e_extracellular = -12 * np.sin(2 * np.pi * 0.4 * t_ms) * mV

        expected = self.samples("v", before_step=impose)
        self.assertGreater(expected[:, 0].max(), 0)
        # NEURON ties the outside to that potential through two layers of 1e9 S/cm2, which leaves a few 1e-9 mV.
        np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-7)


@needs("lfpykit")
class AgainstLfpykit(Case):
    def test_potentials_and_the_dipole_of_the_same_currents(self):
        import lfpykit

        rng = np.random.default_rng(1)
        # Inside the soma, on a segment's axis and beyond its end, then near and far.
        special = [[0, 0, 0], [0, 5, 3], [0, 400, 0], [0, -10, 0], [9, 100, 8]]
        places_um = np.vstack([special, rng.normal(0, 80, (20, 3)), rng.normal(0, 3000, (7, 3))])
        electrodes = {"population": "cells", "electrodes": places_um.tolist(), "conductivity": 0.25}
        monitors = {
            "i": everywhere("i_membrane"),
            "line": electrodes,
            "point": electrodes | {"sources": "point"},
            "dipole": {"population": "cells", "dipole": True},
        }
        model = model_with(0.6, 3, monitors=monitors)
        segments = model.export(segments="cells")
        ends_um = {axis: np.column_stack([segments[axis + "0"], segments[axis + "1"]]) for axis in "xyz"}
        geometry = lfpykit.CellGeometry(**ends_um, d=segments["diameter"])
        medium = {"x": places_um[:, 0], "y": places_um[:, 1], "z": places_um[:, 2], "sigma": 0.25}
        matrices = {
            "line": lfpykit.LineSourcePotential(geometry, **medium).get_transformation_matrix(),
            "point": lfpykit.PointSourcePotential(geometry, **medium).get_transformation_matrix(),
            "dipole": lfpykit.CurrentDipoleMoment(geometry).get_transformation_matrix(),
        }
        matrices["own"] = matrices["line"][::3]
        model.monitor("own", population="cells", weights=matrices["own"])
        results = run(model).monitors
        for name, matrix in matrices.items():
            expected = results["i"].values @ matrix.T
            errors = np.abs(results[name].values - expected).max(axis=0) / np.abs(expected).max(axis=0)
            self.assertLess(errors.max(), 1e-9, name)


if __name__ == "__main__":
    unittest.main()

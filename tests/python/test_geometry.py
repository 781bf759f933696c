"""Where sections without 3-D points lie, and the distances of segments, against NEURON."""

import importlib.util
import json
import random
import unittest

import numpy as np
from support import EXAMPLES, Case, run

import axil

PYRAMID = str(EXAMPLES / "pyramid.swc")
STUB = [
    {"name": "stub[0]", "parent": "soma[0](0.5)", "length": 30, "diameter": 1, "segments": 3},
    {"name": "stub[1]", "parent": "stub[0](1)", "length": 30, "diameter": 1, "segments": 1},
    {"name": "stub[2]", "parent": "soma[0](0.5)", "length": 45, "diameter": 2, "segments": 2},
    {"name": "stub[3]", "parent": "apic[2](0.3)", "length": 12, "diameter": 2, "segments": 2},
]
ELECTRODE = {"monitors": {"lfp": {"population": "cells", "electrodes": [[20, 30, 10]]}}}

# In a process of its own, since define_shape() moves each root but the first.
IN_NEURON = """
import json, os
os.environ.setdefault("NEURON_MODULE_OPTIONS", "-nogui")
import numpy as np
from neuron import h

def measure(morphology):
    for section in list(h.allsec()):
        h.delete_section(sec=section)
    if "file" in morphology:
        h.load_file("import3d.hoc")
        reader = h.Import3d_SWC_read()
        reader.quiet = 1
        reader.input(morphology["file"])
        h.Import3d_GUI(reader, 0).instantiate(None)
        for section in list(h.axon):
            h.delete_section(sec=section)
    known = {section.name(): section for section in h.allsec()}
    known |= {entry["name"]: h.Section() for entry in morphology["sections"]}
    for entry in morphology["sections"]:
        section = known[entry["name"]]
        section.nseg, section.L = entry["segments"], entry["length"]
        if "parent" in entry:
            parent, x = entry["parent"][:-1].split("(")
            section.connect(known[parent](float(x)))
    h.define_shape()
    origin, found = next(iter(known.values()))(0.5), {}
    for entry in morphology["sections"]:
        section = known[entry["name"]]
        arcs = [section.arc3d(i) / section.L for i in range(section.n3d())]
        places = np.linspace(0, 1, section.nseg + 1)
        axes = section.x3d, section.y3d, section.z3d
        ends = [np.interp(places, arcs, [axis(i) for i in range(section.n3d())]).tolist() for axis in axes]
        found[entry["name"]] = ends, [h.distance(origin, segment) for segment in section]
    return found
"""


def random_tree(seed, count=60):
    """Listed in any order, so that neither the root nor a parent need come first."""
    draw = random.Random(seed)
    sections = [
        {"name": f"dend[{i}]", "length": draw.randint(20, 900) / 4, "segments": draw.randint(1, 5)}
        for i in range(count)
    ]
    for i, section in enumerate(sections):
        section |= draw.choice([{"diameter": 2}, {"diameter": [3, 1]}, {"diameters": [2] * section["segments"]}])
        if i > 0:
            section["parent"] = f"dend[{draw.randrange(i) // 2}]({draw.choice([1, 1, 1, 0, 0.5, 0.25, 0.8])})"
    draw.shuffle(sections)
    return {"sections": sections}


def model_of(morphology, **keys):
    step = {"at": f"{morphology['sections'][0]['name']}(0.5)", "mechanism": "IClamp", "set": {"dur": 1, "amp": 0.1}}
    cell = {"morphology": morphology, "paint": [{"on": "all", "insert": {"pas": {}}}], "place": {"step": step}}
    model = {"format": 1, "run": {"tstop": 0.5}, "cells": {"c": cell}, "populations": {"cells": {"cell": "c"}}}
    return axil.Model.from_dict(model | {"record": {"v": {"population": "cells", "at": step["at"]}}} | keys)


def ends_um(simulation, name):
    return [[*simulation.get(f"{a}0", on=name).flat, simulation.get(f"{a}1", on=name).flat[-1]] for a in "xyz"]


def ball_and_stick(**dendrite):
    soma = {"name": "soma", "length": 20, "diameter": 20}
    return {"sections": [soma, {"name": "dend", "parent": "soma(1)", "segments": 4, **dendrite}]}


class GeometryTest(Case):
    @unittest.skipUnless(importlib.util.find_spec("neuron"), "pip install neuron")
    def test_coordinates_and_distances_are_neurons(self):
        traced = {"file": PYRAMID, "drop": "axon", "sections": STUB, "segments": {"max_length": 1e6}}
        cells = [random_tree(1), random_tree(2), traced]
        printed = self.python(f"{IN_NEURON}\nprint(json.dumps([measure(cell) for cell in {cells!r}]))")
        for cell, expected in zip(cells, json.loads(printed.splitlines()[-1]), strict=True):
            with axil.Simulation(model_of(cell), backend="multicore") as simulation:
                for name, (ends, distances) in expected.items():
                    # Both round points to single precision, but NEURON's lie at the segments' middles.
                    np.testing.assert_allclose(ends_um(simulation, name), ends, rtol=0, atol=2e-4, err_msg=name)
                    np.testing.assert_allclose(simulation.get("distance", on=name).ravel(), distances, atol=1e-9)

    def test_a_distance_is_that_of_formulas(self):
        model = model_of(random_tree(3))
        model.cells["c"].paint("all", insert={"pas": {"e": "distance"}})
        with axil.Simulation(model, backend="multicore") as simulation:
            self.assertEqual(simulation.get("distance", on="all").tolist(), simulation.get("pas.e", on="all").tolist())
            with self.assertRaisesRegex(axil.InputError, '"distance" is part of the morphology'):
                simulation.set("distance", 1, on="all")

    def test_instruments_see_a_length_as_the_points_that_it_stands_for(self):
        plain = ball_and_stick(length=100, diameter=[3, 1])
        traced = ball_and_stick(points=[[20, 0, 0, 3], [120, 0, 0, 1]])
        traced["sections"][0] = {"name": "soma", "points": [[0, 0, 0, 20], [20, 0, 0, 20]]}
        for keys in ELECTRODE, ELECTRODE | {"stimuli": [{"to": "cells", "field": [50, 0, 0], "play": 1}]}:
            actual, expected = (run(model_of(cell, **keys)).monitors["lfp"].values for cell in (plain, traced))
            self.assertTrue(expected.any())
            self.assertEqual(actual.tolist(), expected.tolist())
        self.assertEqual(*(model_of(cell).export(segments="cells").tolist() for cell in (plain, traced)))

    def test_coordinates_change_no_voltage(self):
        self.assertEqual(*(run(model_of(random_tree(4), **keys)).traces["v"].tolist() for keys in ({}, ELECTRODE)))

    def test_points_far_from_their_parent_stay_with_a_warning(self):
        apart = ball_and_stick(points=[[0, 80, 0, 1], [0, 180, 0, 1]])
        model_of(apart).inspect()
        model_of(ball_and_stick(points=[[20, 25, 0, 1], [0, 180, 0, 1]]), **ELECTRODE).inspect()
        with self.assertWarnsRegex(
            axil.ModelWarning, r"sections\[1\].points: dend\[0\] starts far from soma\[0\]\(1\)"
        ):
            segments = model_of(apart, **ELECTRODE).export(segments="cells")
        self.assertEqual(segments["y0"].tolist(), [0, 80, 105, 130, 155])

    def test_points_at_the_bend_of_a_long_segment_are_not_far(self):
        bent = {"name": "soma", "points": [[0, 0, 0, 1], [100, 100, 0, 1], [200, 0, 0, 1]], "segments": 1}
        twig = {"name": "dend", "parent": "soma(0.5)", "points": [[100, 100, 0, 1], [100, 150, 0, 1]]}
        self.assertEqual(model_of({"sections": [bent, twig]}, **ELECTRODE).inspect()["warnings"], [])


if __name__ == "__main__":
    unittest.main()

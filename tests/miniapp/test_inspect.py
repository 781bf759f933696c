"""What `axil inspect` says of models and morphologies."""

import json
import math
import unittest

from harness import NETWORK, CommandTest, soma_model

# A soma of radius 5 um, and a dendrite 100 um long of radius 1 um.
SWC = "1 1 0 0 0 5 -1\n2 3 5 0 0 1 1\n3 3 55 0 0 1 2\n4 3 105 0 0 1 3\n"
ASC = """("CellBody" (CellBody) (7 1 0 0.1) (1 5 0 0.1) (-6 0 0 0.1) (-1 -4 0 0.1))
((Dendrite) (5 0 0 2) (55 0 0 2) (105 0 0 2))
"""


class Inspect(CommandTest):
    def test_morphologies_have_the_size_of_their_cylinder(self):
        for name, text in (('a "cell".SWC', SWC), ("cell.asc", ASC)):
            with self.subTest(name):
                (self.folder / name).write_text(text)
                (cell,) = json.loads(self.axil("inspect", name, "--json").stdout)["cell_types"]
                self.assertEqual([section["name"] for section in cell["sections"]], ["soma[0]", "dend[0]"])
                self.assertAlmostEqual(cell["sections"][1]["area_um2"], 200 * math.pi, places=3)
                done = self.axil("inspect", name)
                self.assertRegex(done.stdout, r"dend +1 +5 +100.00 +628.32")
                self.assertEqual(done.stderr, "")

    def test_parts_of_large_networks(self):
        model = soma_model()
        model["run"]["timing"] = "exact"
        model["cells"]["dot"] = {"point": {"capacitance": 0.2}}
        model["populations"] = {
            "cell": {"cell": "ball", "count": 4, "positions": {"grid": [2, 2, 1], "spacing": 10}},
            "noise": {"poisson": {"rate": 5, "stop": 20}, "count": 100},
            "own": {"external": True},
        }
        synapses = {"to": "cell", "target": "syn", "weight": 0.001}
        model["projections"] = [{"from": "noise", "rule": {"probability": 0.5}, "delay": 1, **synapses}]
        model["drives"] = [{"regular": {"interval": 10, "start": 2}, **synapses}]
        model["junctions"] = [{"from": "cell", "to": "cell", "at": "soma(0.5)", "rule": {"shift": 1}, "conductance": 1}]
        text = self.axil("inspect", self.save(model)).stdout
        for part in (
            "exact timing",
            "dot: point neuron (LIF)",
            "cell (with positions): 4 cells of ball",
            "noise: 100 Poisson trains at up to 5 Hz until 20 ms",
            "own: 1 external train\n",
            "noise -> cell.syn: about 200 connections",
            "cell.syn: 4 regular trains at 100 Hz from 2 ms, weight 0.001",
            "cell <-> cell: 4 junctions",
        ):
            self.assertIn(part, text)

    def test_skeleton_without_radii_has_a_length_and_no_area(self):
        (self.folder / "thin.swc").write_text("1 3 0 0 0 0 -1\n2 3 30 40 0 0 1\n")
        (cell,) = json.loads(self.axil("inspect", "thin.swc", "--json").stdout)["cell_types"]
        self.assertAlmostEqual(cell["length_um"], 50)
        self.assertAlmostEqual(cell["area_um2"], 0)

    def test_sections_are_listed_on_request(self):
        self.assertNotIn("apic[4]", self.axil("inspect", NETWORK).stdout)
        self.assertRegex(self.axil("inspect", NETWORK, "--sections").stdout, r"apic\[4\] +apic\[2\]")

    def test_model(self):
        shown = self.axil("inspect", NETWORK).stdout
        for line in (
            "20 cells",
            "160 connections",
            "Runs for 300 ms in steps of 0.025 ms (backward-euler), at 6.3 C, from -65 mV",
            "Label inhibit: Exp2Syn at 4 sites",
            "Label spike: spike detector at -10 mV",
            "pyramids: 16 cells of pyramid",
            "kick: 16 given trains with 1 spike",
            "pyramids -> baskets.excite: 64 connections, shortest delay 1.5 ms",
            "Records pyramid_soma, pyramid_tuft, basket_soma",
        ):
            self.assertIn(line, shown)

    def test_errors_name_the_users_file(self):
        (self.folder / "bad.swc").write_text(SWC + "5 3 1 1 one 1 4\n")
        self.assertRegex(self.axil("inspect", "bad.swc", status=2).stderr, r"^axil: bad.swc:5")

    def test_warnings_are_printed_by_inspect_and_run(self):
        (self.folder / "thin.swc").write_text(SWC.replace("55 0 0 1", "55 0 0 0"))
        self.assertRegex(self.axil("inspect", "thin.swc").stderr, r"^axil: warning: thin.swc")
        model = soma_model()
        model["cells"]["ball"]["morphology"] = {"file": "thin.swc"}
        self.assertIn("warning:", self.run_model(model, "--quiet").stderr)

    def warnings(self, model, vary=None):
        ensemble = {"ensemble": {"copies": 2, "vary": {vary: [1, 2]}}} if vary else {}
        return "".join(json.loads(self.axil("inspect", self.save(model | ensemble), "--json").stdout)["warnings"])

    def test_a_clamp_without_a_duration_gives_a_warning(self):
        for mechanism, values, vary, message in (
            ("IClamp", {"amp": 0.1, "del": 5}, None, "place.step.set.amp: has no effect while dur is 0"),
            ("IClamp", {}, "ball.step.amp", "ball.step.amp: has no effect while cells.ball.place.step.set.dur is 0"),
            ("SEClamp", {"amp1": -65, "dur1": 5, "amp2": -20}, None, "set.amp2: has no effect while dur2 is 0"),
            ("IClamp", {}, None, None),
            ("IClamp", {"amp": 0}, None, None),
            ("IClamp", {"amp": 0.1, "dur": 0}, None, None),
            ("IClamp", {"amp": 0.1}, "ball.step.dur", None),
            ("SEClamp", {"amp1": -65, "dur1": 5}, None, None),
        ):
            with self.subTest(values=values, vary=vary):
                model = soma_model()
                model["cells"]["ball"]["place"]["step"] |= {"mechanism": mechanism, "set": values}
                self.assertRegex(self.warnings(model, vary), message or "^$")

    def test_a_varied_gradient_gives_a_warning(self):
        model = soma_model()
        cell = model["cells"]["ball"]
        cell["morphology"]["sections"] += [
            {"name": "dend", "parent": "soma(1)", "length": 100, "diameter": 1, "segments": 2}
        ]
        leak = {"e": "-distance", "g": "diam/1000"}
        cell["paint"] += [
            {"on": "dend", "cm": {"each": [1, 2]}, "insert": {"pas": leak, "hh": {}}, "ions": {"ek": "-2*distance"}}
        ]
        self.assertEqual(self.warnings(model), "")
        for vary, message in (
            ("ball.dend.pas.e", r"ball.dend.pas.e: .* gradient from -85 to -35 of cells.ball.paint\[1\].insert.pas.e;"),
            ("ball.all.cm", r"gradient from 1 to 2 of cells.ball.paint\[1\].cm"),
            ("ball.dend.ek", "gradient from -170 to -70"),
            *((f"ball.{path}", "^$") for path in ("soma.cm", "dend.pas.g", "dend.hh.gl", "dend.Ra", "step.amp")),
        ):
            with self.subTest(vary):
                self.assertRegex(self.warnings(model, vary), message)


if __name__ == "__main__":
    unittest.main()

"""Generators and drives through the command."""

import os
import unittest

from harness import CommandTest, soma_model

EMULATED_GPU = os.environ.get("AXIL_EMULATED_GPU")


def driven_model(timing="steps"):
    model = soma_model(amp=0, tstop=10)
    model["run"]["timing"] = timing
    model["cells"]["ball"]["place"]["syn"]["at"] = {"spread": "soma", "count": 40}
    model["populations"] = {"cell": {"cell": "ball", "count": 3}, "noise": {"poisson": {"rate": 200}, "count": 6}}
    model["projections"] = [
        {"from": "noise", "to": "cell", "target": "syn", "rule": {"in_degree": 3}, "weight": 0.01, "delay": 0.5}
    ]
    rate = {"time": [2, 8], "value": [0, 500]}
    model["drives"] = [{"to": "cell", "target": "syn", "weight": 0.002, "poisson": {"rate": rate}}]
    return model


class GeneratorTest(CommandTest):
    def results(self, model, *words):
        self.run_model(model, *words)
        self.assertGreater(len(self.table("spikes.csv")), 1)
        return self.contents()

    def test_exported_trains_give_the_same_bytes(self):
        model = driven_model("exact")
        expected = self.results(model)
        self.axil("export", self.save(model), "--out", "tables")
        model["populations"]["noise"] = {"spikes": "tables/spikes-1.csv", "count": 6}
        del model["drives"][0]["poisson"]
        model["drives"][0]["spikes"] = "tables/drive-0.csv"
        self.assertEqual(self.results(model), expected)

    def test_the_command_has_no_generator_for_an_external_population(self):
        model = driven_model()
        model["populations"]["noise"] = {"external": True, "count": 6}
        self.assertIn('"noise" is external, and has no generator', self.run_model(model, status=2).stderr)

    @unittest.skipUnless(EMULATED_GPU, "needs the emulated GPU")
    def test_the_gpu_gives_the_same_bytes(self):
        self.set_environment(AXIL_GPU_PLUGIN=EMULATED_GPU)
        model = driven_model()
        self.assertEqual(self.results(model, "--backend", "gpu"), self.results(model, "--backend", "multicore"))


if __name__ == "__main__":
    unittest.main()

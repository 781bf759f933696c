"""Monitors and membrane currents through the command, against traces, Kirchhoff's law and plain sums."""

import math
import os
import subprocess
import unittest

import instrument_models as models
from harness import AXIL, HAS_MPI, PATIENCE_SECONDS, CommandTest, launcher, soma_model

EMULATED_GPU = os.environ.get("AXIL_EMULATED_GPU")
METHODS = ({}, {"method": "crank-nicolson"}, {"method": "crank-nicolson", "timing": "exact"})


class MonitorTest(CommandTest):
    backend = "multicore"

    def tables(self, model):
        names = ["spikes", "traces", *(f"monitor-{name}" for name in model.get("monitors", ()))]
        return {name.removeprefix("monitor-"): self.table(f"{name}.csv") for name in names}

    def results(self, model, *words, **options):
        self.run_model(model, "--backend", self.backend, *words, **options)
        return self.tables(model)

    def numbers(self, table):
        return [[float(text) for text in row] for row in table[1:]]


class Values(MonitorTest):
    def test_they_are_those_of_records_on_their_own_schedule(self):
        for run in METHODS[::2]:
            model = models.network(4, **run)
            schedule = {"start": 0.5, "sample": 0.075, "stop": 4}
            model["monitors"] = {
                "gate": {"population": "cells", "cell": [1, 3], "on": "axon", "variable": "hh.m", **schedule},
                "synapse": {"population": "cells", "cell": 2, "of": "syn", "variable": "i"},
                "current": {"population": "cells", "at": "dend[0](0.3)", "variable": "i_membrane", "sample": 1},
            }
            model["record"] = {
                "gate": {"population": "cells", "cell": 3, "at": "axon(0.7)", "variable": "hh.m"},
                "synapse": {"population": "cells", "cell": 2, "of": "syn", "site": 1, "variable": "i"},
                "current": {"population": "cells", "cell": 1, "at": "dend[0](0.3)", "variable": "i_membrane"},
            }
            tables = self.results(model)
            for name, column, steps in (
                ("gate", "3:axon[0](0.7)", range(20, 161, 3)),
                ("synapse", "2:syn[1]", range(241)),
                ("current", "1:dend[0](0.3)", range(0, 241, 40)),
            ):
                traces, own = tables["traces"], tables[name]
                expected = [(traces[1 + step][0], traces[1 + step][traces[0].index(name)]) for step in steps]
                self.assertEqual([(row[0], row[own[0].index(column)]) for row in own[1:]], expected)
                self.assertGreater(len({value for _, value in expected}), 5)
            self.assertEqual(len(tables["gate"][0]), 1 + 2 * 5)

    def test_membrane_currents_sum_to_the_injected_current(self):
        for run in METHODS:
            model = models.instrumented(1, **run)
            # It is as large as the currents that must cancel, and lies at a node without membrane.
            second = {"at": "axon(1)", "mechanism": "IClamp", "set": {"del": 1, "dur": 1, "amp": -0.05}}
            model["cells"]["fork"]["place"]["second"] = second
            model["monitors"] = {
                "all": {"population": "cells", "on": "all", "variable": "i_membrane"},
                "ends": {"population": "cells", "at": ["dend[1](1)", "axon(1)"], "variable": "i_membrane"},
                "total": {"population": "cells", "weights": [[1] * 16]},
            }
            tables = self.results(model)
            rows = zip(*(self.numbers(tables[name]) for name in ("all", "ends", "total")), strict=True)
            for step, (segments, ends, total) in enumerate(rows):
                injected_nA = 0.4 * (step <= 160) - 0.05 * (40 < step <= 80)
                # Terms of 40 nA are rounded, which leaves a few 1e-14.
                self.assertAlmostEqual(math.fsum(segments[1:] + ends[1:]), injected_nA, delta=1e-12)
                self.assertAlmostEqual(total[1], injected_nA, delta=1e-12)
                self.assertAlmostEqual(ends[2], 0, delta=1e-13)
            self.assertGreater(max(abs(value) for row in self.numbers(tables["all"]) for value in row[1:]), 0.5)
            self.assertGreater(max(-row[1] for row in self.numbers(tables["ends"])), 0.01)

    def test_weights_of_any_size_give_their_plain_sum(self):
        model = models.network(3)
        rows = [[math.sin(1 + channel * segment) for segment in range(45)] for channel in range(9)]
        lines = [f"{c},{s},{1e-30 * w!r}" for c, row in enumerate(rows) for s, w in enumerate(row) if c != 1]
        self.write("weights.csv", "\n".join(["channel,segment,weight", *reversed(lines)]))
        model["drives"][0]["target"] = model["projections"][0]["target"] = "middle"
        for cell in model["cells"].values():
            cell["place"]["middle"] = {"at": "dend[0](0.5)", "mechanism": "ExpSyn"}
        model["monitors"] = {
            "all": {"population": "cells", "on": "all", "variable": "i_membrane", "sample": 0.1},
            "listed": {"population": "cells", "weights": rows, "sample": 0.1},
            "tiny": {"population": "cells", "weights": {"file": "weights.csv"}, "sample": 0.1},
        }
        tables = self.results(model)
        for currents, listed, tiny in zip(*(self.numbers(tables[name]) for name in model["monitors"]), strict=True):
            for channel, row in enumerate(rows):
                expected = math.fsum(w * i for w, i in zip(row, currents[1:], strict=True))
                self.assertAlmostEqual(listed[1 + channel], expected, delta=1e-12)
                self.assertAlmostEqual(tiny[1 + channel] * 1e30, expected * (channel != 1), delta=1e-12)

    def test_measuring_membrane_currents_changes_no_bit_of_the_run(self):
        for run in METHODS[::2]:
            model = models.instrumented(5, **run)
            del model["monitors"]["synapses"]
            measured, plain = self.results(model), self.results({**model, "monitors": {}})
            self.assertEqual({name: measured[name] for name in plain}, plain)
            self.assertGreater(len(plain["spikes"]), 5)

    def test_each_copy_has_the_columns_of_its_model_run_alone(self):
        model, scales = models.instrumented(2), [2.0**k for k in range(-9, 8)]
        scales[3] = 1e9
        together = self.results({**model, "ensemble": {"copies": 17, "vary": {"stimuli[0].scale": scales}}})
        model["run"]["trial"] = 8
        model["stimuli"][0]["play"] = {"pulses": {**models.PULSES["pulses"], "amplitude": -3 * scales[8]}}
        alone = self.results(model)
        for name in model["monitors"]:
            self.assertEqual([[row[0], *row[9::17]] for row in together[name][1:]], alone[name][1:])
            for row in self.numbers(together[name]):
                self.assertEqual(
                    {math.isnan(value) for value in row[4::17]}, {row[0] > models.PULSES["pulses"]["start"]}
                )


class Splits(MonitorTest):
    def test_threads_groups_and_resumes(self):
        state = self.folder / "state"
        for run in METHODS[::2]:
            model = models.instrumented(**run)
            expected = self.results(model, "--threads", 1)
            self.assertEqual(self.results(model, "--threads", 3, "--group-size", 2), expected)
            self.results(model, "--tstop", 0.275, "--checkpoint", state)
            self.results(model, "--tstop", 2.5, "--threads", 4, "--resume", state, "--checkpoint", state)
            self.assertEqual(self.results(model, "--resume", state), expected)

    def test_coupled_cells_in_several_tiles(self):
        model = models.instrumented(90, tstop=1)
        model["junctions"][0].update({"from": "cells", "to": "cells"})
        model["monitors"]["all"] = {"population": "cells", "on": "all", "variable": "i_membrane", "sample": 0.1}
        model["monitors"]["total"] = {"population": "cells", "weights": [[1] * 1350], "sample": 0.1}
        tables = self.results(model, "--threads", 3)
        for row in self.numbers(tables["total"]):
            self.assertAlmostEqual(row[1], 60 * 0.4 + 30 * 0.25, delta=1e-10)
        self.assertEqual(self.results(model, "--threads", 1), tables)

    @unittest.skipUnless(HAS_MPI, "needs MPI")
    def test_ranks(self):
        model = models.instrumented()
        for variant in (model, {**models.instrumented(2), "ensemble": {"copies": 6}}):
            expected = self.results(variant)
            words = [*launcher(3), AXIL, "run", self.save(variant), "--out", self.out, "--backend", self.backend]
            done = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=PATIENCE_SECONDS)
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertEqual(self.tables(variant), expected)

    def test_a_failure_keeps_the_rows_before_it(self):
        model = models.instrumented(3)
        sound = self.results(model)
        blow = {"at": "soma(0.5)", "mechanism": "IClamp", "set": {"del": 1.1, "dur": 1, "amp": 1e6}}
        model["cells"]["stub"]["place"]["blow"] = blow
        failed = self.results(model, status=1)
        self.assertEqual(failed["lfp"], sound["lfp"][: 1 + 23])
        self.assertEqual(failed["currents"], sound["currents"][: 1 + 3])


@unittest.skipUnless(EMULATED_GPU, "needs the CUDA Toolkit")
class OnTheGpu(MonitorTest):
    def test_it_agrees_with_the_cpu_and_copies_once_a_period(self):
        self.set_environment(AXIL_GPU_PLUGIN=EMULATED_GPU)
        coupled = models.instrumented(70, tstop=0.6)
        coupled["junctions"][0].update({"from": "cells", "to": "cells"})
        varied = {**models.instrumented(1, tstop=1), "ensemble": {"copies": 2, "vary": {"stimuli[0].scale": [1, 2]}}}
        for model in (coupled, varied, *(models.instrumented(4, tstop=2, **run) for run in METHODS)):
            self.backend = "multicore"
            expected = self.results(model)
            self.backend = "gpu"
            for name, table in self.results(model, "--threads", 1).items():
                self.assertEqual((table[0], len(table)), (expected[name][0], len(expected[name])))
                if name != "spikes":
                    for ours, theirs in zip(self.numbers(table), self.numbers(expected[name]), strict=True):
                        # A processor without fused multiply-adds rounds in another way.
                        self.assertLess(max(abs(a - b) for a, b in zip(ours, theirs, strict=True)), 1e-8)
            self.assertLessEqual(self.report()["gpu"]["copies"], 4 * self.report()["periods"])


class Refusals(MonitorTest):
    def test_bad_monitors(self):
        self.write("far.csv", "channel,segment,weight\n0,0,1\n\n0,45,1\n")
        self.write("twice.csv", "channel,segment,weight\n0,3,1\n0,3,2\n0,44,0\n")
        for keys, message in (
            ({}, ': needs one of "at", "on", "of"'),
            ({"on": "all", "at": "soma(0.5)"}, ': has both "at" and "on"'),
            ({"on": "dendrite"}, '.on: there is no region "dendrite"'),
            ({"on": "apic"}, ": has no columns"),
            ({"on": "all", "variable": "hh.m"}, '.variable: there is no "hh.m" in dend[0]'),
            ({"on": "soma", "variable": "i_membran"}, 'the nearest there is "i_membrane"'),
            ({"on": "soma", "variable": "ena"}, '.variable: "ena" stays at 50 at soma[0](0.5)'),
            ({"at": "axon(1)", "variable": "i_membrane"}, '.variable: "i_membrane" stays at 0 at axon[0](1)'),
            ({"of": "sin", "variable": "g"}, '.of: there is no label "sin"'),
            ({"on": "all", "cell": [2, 1]}, ".cell: has 1 after 2"),
            ({"on": "all", "cell": 3}, ".cell: there is no cell 3"),
            ({"on": "all", "population": ["cells", "pair"]}, ".population: only a sum can have several"),
            ({"on": "all", "start": 2, "stop": 1}, ".stop: is 1 ms; expected no less than"),
            ({"dipole": True, "population": ["pair", "pair"]}, '.population: "pair" is listed twice'),
            ({"dipole": False}, ".dipole: is false; expected true"),
            ({"dipole": True, "conductivity": 1}, '.conductivity: has no meaning without "electrodes"'),
            ({"electrodes": [1, 2, 3]}, "expected a list of positions"),
            ({"electrodes": [[1, 2, 3]], "sources": "disc"}, '.sources: is "disc"'),
            ({"weights": [[1, 2], [1]]}, ".weights[1]: is not a list of 2 weights"),
            ({"weights": [[1] * 16]}, ".weights: has numbers for 16 segments, but the cells have together 45"),
            ({"weights": {"file": "far.csv"}}, ".weights: has numbers for 46 segments"),
            ({"weights": {"file": "twice.csv"}}, "twice.csv:3: channel 0 has a weight for segment 3 already"),
        ):
            with self.subTest(keys=keys):
                model = {**models.network(3), "monitors": {"m": {"population": "cells", **keys}}}
                refusal = self.run_model(model, status=2).stderr
                self.assertIn("model.json: monitors.m", refusal)
                self.assertIn(message, refusal)

    def test_names_that_make_no_file(self):
        monitor = {"population": "cell", "at": "soma(0.5)"}
        for monitors, message in (
            ({"../v": monitor}, "a monitor's name is part of its file's"),
            ({"v": monitor, "V": monitor}, 'differs from "v" only in case'),
        ):
            self.assertIn(message, self.run_model({**soma_model(), "monitors": monitors}, status=2).stderr)


if __name__ == "__main__":
    unittest.main()

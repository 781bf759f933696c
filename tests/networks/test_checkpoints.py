"""Checkpoints that pass between back ends, instruction sets and ranks, and their documented frame."""

import json
import os
import shutil
import struct
import subprocess
import unittest
import zlib
from pathlib import Path

from harness import AXIL, EXAMPLES, HAS_MPI, PATIENCE_SECONDS, CommandTest, launcher, soma_model

EMULATED_GPU = os.environ.get("AXIL_EMULATED_GPU")


def network(count, degree):
    """Plastic cable cells and point neurons, under noise of every kind."""
    wiring = {"rule": {"in_degree": degree, "repeats": True}, "delay": {"uniform": [0.3, 1.2]}}
    return {
        "format": 1,
        "run": {"tstop": 4, "sample": 0.1},
        "cells": {
            "stick": {
                "morphology": {
                    "sections": [
                        {"name": "soma", "length": 12, "diameter": 12},
                        {"name": "dend", "parent": "soma(1)", "length": 90, "diameter": 1},
                    ]
                },
                "paint": [{"on": "all", "insert": {"hh": {}}}],
                "place": {
                    "syn": {"at": ["soma(0.5)", "dend(0.5)"], "mechanism": "ExpSyn", "set": {"tau": 1}},
                    "learn": {"at": "soma(0.5)", "mechanism": "ExpSynSTDP"},
                    "spike": {"at": "soma(0.5)", "threshold": -10},
                },
            },
            "point": {"point": {"capacitance": 0.1}, "place": {"syn": {"mechanism": "ExpSyn", "set": {"tau": 2}}}},
            "noise": {"place": {"out": {"mechanism": "NetStim", "set": {"start": 0, "interval": 0.5, "noise": 1}}}},
        },
        "populations": {
            "sticks": {"cell": "stick", "count": count},
            "points": {"cell": "point", "count": count},
            "noise": {"cell": "noise", "count": 5},
        },
        "projections": [
            {"from": "noise", "to": "sticks", "target": "learn", "weight": 0.008 / degree, **wiring},
            {"from": "points", "to": "sticks", "target": "syn", "weight": 0.008 / degree, **wiring},
            {"from": "sticks", "to": "points", "target": "syn", "weight": 0.1 / degree, **wiring},
        ],
        "drives": [{"to": "points", "target": "syn", "weight": 0.05, "poisson": {"rate": 2000}}],
        "record": {
            "v": {"population": "sticks", "cell": count - 1, "at": "dend(0.9)"},
            "ina": {"population": "sticks", "at": "soma(0.5)", "variable": "ina"},
            "i": {"population": "points", "cell": 1, "of": "syn", "variable": "i"},
        },
    }


class CheckpointTest(CommandTest):
    def plain(self, model):
        self.run_model(model, "--backend", "multicore")
        contents, self.processor = self.contents(), self.report()["processor"]
        self.assertEqual({row[1] for row in self.table("spikes.csv")[1:]}, set(model["populations"]))
        shutil.rmtree(self.out)
        return contents

    def stage(self, tstop, *words, n_ranks=1, **variables):
        state = self.folder / "state"
        command = launcher(n_ranks) if n_ranks > 1 else []
        command += [AXIL, "run", self.folder / "model.json", "--out", self.out, "--tstop", tstop]
        command += ["--checkpoint", state, *(["--resume", state] if state.exists() else []), *words]
        done = subprocess.run(
            list(map(str, command)),
            env={**os.environ, **variables},
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE_SECONDS,
        )
        self.assertEqual(done.returncode, 0, done.stderr)

    def tags(self):
        """The sections' tags, read as the manual says."""
        file = (self.folder / "state").read_bytes()
        self.assertEqual(file[:12], b"AXILCKPT\1\0\0\0")
        self.assertEqual(struct.unpack("<I", file[-4:])[0], zlib.crc32(file[:-4]))
        tags, offset = [], 12
        while offset < len(file):
            tag, length = struct.unpack_from("<4sq", file, offset)
            tags.append(tag.decode())
            offset += 12 + length
        self.assertEqual((offset, tags[-1]), (len(file), "DONE"))
        return tags

    @unittest.skipUnless(EMULATED_GPU, "needs the emulated GPU")
    def test_back_ends_take_turns(self):
        expected = self.plain(network(3, 4))
        if self.processor == "baseline":
            self.skipTest("the GPU fuses multiply-adds, and this processor does not")
        for tstop, backend in [(1.025, "gpu"), (2.3, "multicore"), (2.9, "gpu"), (4, "multicore")]:
            self.stage(tstop, "--backend", backend, AXIL_GPU_PLUGIN=EMULATED_GPU)
        self.assertEqual(self.contents(), expected)

    def test_instruction_sets_take_turns(self):
        expected = self.plain(network(9, 4))[0]
        for tstop, isa in [(1.025, "baseline"), (2.3, "avx512"), (2.9, "avx2"), (4, "baseline")]:
            self.stage(tstop, "--backend", "multicore", AXIL_ISA=isa)
        # Last bits differ, but too little to move a crossing to another step.
        crossings = [
            [line for line in text.splitlines() if b"sticks" in line] for text in (self.contents()[0], expected)
        ]
        self.assertEqual(*crossings)

    @unittest.skipUnless(HAS_MPI, "needs MPI")
    def test_ranks_take_turns_with_a_file_of_many_pieces(self):
        expected = self.plain(network(60, 2000))
        for tstop, n_ranks in [(1.025, 1), (2.3, 3), (2.9, 2), (4, 1)]:
            self.stage(tstop, "--backend", "multicore", "--threads", 1, n_ranks=n_ranks)
            self.assertGreater(self.tags().count("CELL"), 3)
        self.assertEqual(self.contents(), expected)

    def test_diffusion_goes_on(self):
        path = Path(__file__).parents[1] / "mechanisms/models/diffusion.json"
        model = json.loads(path.read_text())
        model["mechanisms"] = [str(path.parent / name) for name in model["mechanisms"]]
        self.run_model(model, "--tstop", 2, "--backend", "multicore")
        expected = self.contents()
        shutil.rmtree(self.out)
        for tstop in 0.7, 2:
            self.stage(tstop, "--backend", "multicore")
        self.assertEqual(self.contents(), expected)

    def test_ion_currents_go_on_in_half_steps(self):
        model = json.loads((EXAMPLES / "adaptation.json").read_text())
        model["mechanisms"] = [str(EXAMPLES / "mod")]
        model["run"] |= {"timing": "exact", "method": "crank-nicolson"}
        self.run_model(model, "--tstop", 20, "--backend", "multicore")
        expected = self.contents()
        shutil.rmtree(self.out)
        for tstop in 12, 20:
            self.stage(tstop, "--backend", "multicore")
        self.assertEqual(self.contents(), expected)

    def test_another_seed_is_named_before_its_effects(self):
        model = network(2, 2)
        model["populations"]["input"] = {"poisson": {"rate": 10}}
        self.save(model)
        self.stage(1)
        model["run"]["seed"] = 5
        self.assertIn("run.seed differs", self.run_model(model, "--resume", self.folder / "state", status=2).stderr)

    def test_states_are_found_by_name(self):
        model = soma_model(tstop=2)
        model["cells"]["ball"]["place"] = {}
        self.save(model)
        self.stage(1)
        state = self.folder / "state"
        file = state.read_bytes()[:-4]
        shutil.rmtree(self.out)
        self.stage(2)
        expected = self.contents()

        def resume(edited, status=0):
            shutil.rmtree(self.out)
            state.write_bytes(edited + struct.pack("<I", zlib.crc32(edited)))
            return self.run_model(model, "--resume", state, status=status)

        # The one cell's three gates come last, before the head of DONE.
        self.assertEqual(file.count(b"m\0h\0n\0"), 1)
        m, h, n = struct.unpack("<3d", file[-36:-12])
        resume(file[:-36].replace(b"m\0h\0n\0", b"n\0m\0h\0") + struct.pack("<3d", n, m, h) + file[-12:])
        self.assertEqual(self.contents(), expected)
        self.assertIn('lacks "h" of hh', resume(file.replace(b"m\0h\0n\0", b"m\0x\0n\0"), status=2).stderr)

    def test_file_has_its_documented_frame(self):
        self.save(network(3, 4))
        self.stage(2)
        self.assertLessEqual({"TIME", "MODL", "MECH", "TYPE", "CELL", "EVNT"}, set(self.tags()))


if __name__ == "__main__":
    unittest.main()

"""Runs with users' .mod files, and the cache of their machine code."""

import json
import subprocess
import unittest

from harness import AXIL, EXAMPLES, LEAK, PATIENCE_SECONDS, CommandTest, soma_model

MULTICORE = ("--backend", "multicore")


def leaky_model(*mechanisms):
    return {**soma_model("leak", amp=0, tstop=1), "mechanisms": list(mechanisms)}


class LeakTest(CommandTest):
    def check_trace(self, reversal_mV=-50):
        # Backward Euler with tau = 0.5 ms. The tolerance covers NEURON's conductance by differences.
        rows = self.table("traces.csv")[1:]
        self.assertEqual(len(rows), 41)
        for step, (_, v) in enumerate(rows):
            self.assertAlmostEqual(float(v), reversal_mV + (-65 - reversal_mV) / 1.05**step, delta=1e-9)


class Files(LeakTest):
    def test_example_adapts_as_in_neuron(self):
        done = self.axil("run", EXAMPLES / "adaptation.json", "--out", self.out)
        self.assertEqual(done.stderr, "")
        neuron_9_ms = [11.55, 25.525, 40.2, 55.825, 72.55]
        self.assertEqual([float(row[0]) for row in self.table("spikes.csv")[1:]], neuron_9_ms)

    def test_option_starts_from_the_working_directory_and_the_model_from_its_own(self):
        self.write("models/own/leak.mod", LEAK)
        self.write("more/a.mod", "NEURON { SUFFIX a }")
        self.write("b.mod", "NEURON { SUFFIX b }")
        model = leaky_model("own")
        model["cells"]["ball"]["paint"][0]["insert"].update(a={}, b={})
        words = (self.save(model, "models/model.json"), "--mechanisms", "more", "--mechanisms=b.mod")
        self.axil("run", *words, "--out", self.out)
        self.check_trace()
        described = json.loads(self.axil("inspect", *words, "--json").stdout)
        self.assertLessEqual({"leak", "a", "b"}, set(described["cell_types"][0]["mechanisms"]))

    def test_bench_takes_a_replacement_for_a_builtin(self):
        self.write("pas.mod", "NEURON { SUFFIX pas }")
        self.assertIn("pas", self.axil("bench", "--cells", 1, "--mechanisms", "pas.mod", status=2).stderr)

    def test_awkward_paths_stay_text(self):
        name = 'Zoë\'s "best" $HOME `x`; a\\b */ %s'
        self.set_environment(AXIL_CACHE=str(self.folder / name / "cache"), TMPDIR=str(self.folder / name))
        path = self.write(f'{name}/-fuite à "x"\n.mod', "\ufeff" + LEAK.replace("\n", "\r\n"))
        self.run_model(leaky_model(name))
        self.check_trace()
        self.assertTrue(any((path.parent / "cache").iterdir()))
        self.assertEqual(json.loads(self.axil("mod", path.parent, "--json").stdout)["mechanisms"][0]["path"], str(path))

    def test_faulty_file_stops_only_a_model_that_uses_it(self):
        self.write("mod/leak.mod", LEAK + "INITIAL {")
        model = {**soma_model(tstop=1), "mechanisms": ["mod"]}
        self.assertRegex(self.run_model(model).stderr, r"warning: .*skipped .*leak\.mod:8")
        self.assertRegex(self.run_model(leaky_model("mod"), status=2).stderr, r"(?s)leak\.mod:8:.*\^")

    def test_included_file_is_not_overwritten(self):
        self.write("out/leak.mod", 'INCLUDE "traces.csv"\n')
        included = self.write("out/traces.csv", LEAK)
        self.assertIn("an input of this run", self.run_model(leaky_model("out"), status=2).stderr)
        self.assertEqual(included.read_text(), LEAK)

    def test_terminal_is_told_of_compiling(self):
        self.write("leak.mod", LEAK)
        shown = self.run_on_terminal(leaky_model("leak.mod"))
        self.assertIn(b"compiling", shown)
        self.assertTrue(shown.endswith(b"\r\033[K"))
        self.assertEqual(self.run_on_terminal(leaky_model("leak.mod"), "--quiet"), b"")
        self.assertNotIn(b"compiling", self.run_on_terminal(soma_model(tstop=1)))


class Cache(LeakTest):
    starts_with_empty_cache = True

    def run_leak(self, text=LEAK, **options):
        self.write("leak.mod", text)
        return self.run_model(leaky_model("leak.mod"), *MULTICORE, **options)

    def entries(self):
        return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in self.cache.iterdir()}

    def test_builtins_need_no_compiler(self):
        self.set_environment(AXIL_CC="/nonexistent")
        model = soma_model(tstop=1)
        model["cells"]["ball"]["paint"][0]["insert"]["pas"] = {}
        model["cells"]["ball"]["place"]["slow"] = {"at": "soma(0.5)", "mechanism": "Exp2Syn"}
        model["record"]["ina"] = {"population": "cell", "at": "soma(0.5)", "variable": "ina"}
        for method in ("backward-euler", "crank-nicolson"):
            for tables in (True, False):
                model["run"].update(method=method, tables=tables)
                self.run_model(model, *MULTICORE)
        self.assertFalse(self.cache.exists())
        self.assertIn("/nonexistent", self.run_leak(status=1).stderr)

    def test_only_new_code_is_compiled(self):
        self.run_leak()
        entries = self.entries()
        self.run_model({**leaky_model("leak.mod"), "globals": {"leak": {"e": -40}}}, *MULTICORE)
        self.check_trace(-40)
        self.assertEqual(self.entries(), entries)
        self.run_leak(LEAK.replace("(v - e)", "(v + e)"))
        self.check_trace(50)

    def test_damage_is_repaired(self):
        self.run_leak()
        damages = [
            lambda data: b"",
            lambda data: data[: len(data) // 2],
            lambda data: data[:1000] + bytes([data[1000] ^ 1]) + data[1001:],
        ]
        for damage in damages:
            for path in self.cache.iterdir():
                path.write_bytes(damage(path.read_bytes()))
            damaged = self.entries()
            self.run_leak()
            self.check_trace()
            self.assertNotEqual(self.entries(), damaged)
        repaired = self.entries()
        self.run_leak()
        self.assertEqual(self.entries(), repaired)

    def test_run_goes_on_without_a_usable_cache(self):
        self.cache.write_text("notes")
        self.run_leak()
        self.check_trace()
        self.assertEqual(self.cache.read_text(), "notes")

    def test_concurrent_first_runs(self):
        self.write("leak.mod", LEAK)
        model = self.save(leaky_model("leak.mod"))
        outs = [self.folder / f"out{i}" for i in range(4)]
        runs = [subprocess.Popen([AXIL, "run", model, "--out", out, "--quiet", *MULTICORE]) for out in outs]
        self.assertEqual([run.wait(PATIENCE_SECONDS) for run in runs], [0] * 4)
        for out in outs:
            self.out = out
            self.check_trace()
        entries = self.entries()
        self.assertEqual(len(entries), 1)
        self.run_leak()
        self.assertEqual(self.entries(), entries)


if __name__ == "__main__":
    unittest.main()

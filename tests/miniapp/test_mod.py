"""The listings and messages of `axil mod`."""

import json
import unittest

from harness import EXAMPLES, LEAK, CommandTest, soma_model

RELAY = """NEURON { POINT_PROCESS Relay USEION cl READ ecl POINTER level RANGE gain, seen }
PARAMETER { gain = 1.5 }
ASSIGNED { ecl (mV) level seen (mV) }
STATE { count }
FUNCTION_TABLE shape(x)
INITIAL { count = 0 }
NET_RECEIVE(weight) {
    count = count + gain*shape(level)
    seen = ecl
    net_event(t)
}
"""


class Listing(CommandTest):
    starts_with_empty_cache = True

    def test_example_folder(self):
        done = self.axil("mod", "mod", cwd=EXAMPLES)
        self.assertEqual(done.stderr, "")
        channel, pool, potassium, count = done.stdout.split("\n\n")
        self.assertTrue(channel.startswith("mod/cahigh.mod: cahigh, a density mechanism\n"))
        self.assertRegex(channel, r"Parameters +gbar = 0.001 \(S/cm2\)\n")
        self.assertRegex(channel, r"Globals +vhalf = -15 \(mV\), slope = 5 \(mV\), tau = 1 \(ms\)\n")
        self.assertRegex(channel, r"States +m\n")
        self.assertRegex(pool, r"Ions +ca \(valence 2; reads ica; writes cai\)")
        self.assertNotIn("States", potassium)
        self.assertEqual(count, "3 of 3 files loaded\n")
        self.assertEqual(self.axil("mod", "mod", "--threads", 1, cwd=EXAMPLES).stdout, done.stdout)

    def test_json(self):
        self.write("relay.mod", RELAY)
        report = json.loads(self.axil("mod", "--json", "relay.mod", "absent.mod", status=2).stdout)
        expected = {
            "path": "relay.mod",
            "name": "Relay",
            "kind": "point_process",
            "parameters": [{"name": "gain", "default": 1.5, "unit": None}],
            "globals": [],
            "states": [{"name": "count", "unit": None}],
            "variables": [{"name": "seen", "unit": "mV"}],
            "ions": [{"name": "cl", "valence": None, "reads": ["ecl"], "writes": []}],
            "pointers": ["level"],
            "function_tables": ["shape"],
            "receives_events": True,
            "emits_spikes": True,
            "warnings": [],
        }
        self.assertEqual(report["mechanisms"], [expected])
        (failure,) = report["failures"]
        self.assertEqual(failure["path"], "absent.mod")
        self.assertIn("cannot open", failure["error"])
        self.assertIn("a point process that receives events and emits spikes", self.axil("mod", "relay.mod").stdout)

    def test_failures_are_placed_and_stop_nothing(self):
        self.write("mod/a.mod", "NEURON { SUFFIX a }\r\nSTATE { x }\r\nINITIAL { x = * 2 }\r\n")
        self.write("mod/b.MOD", LEAK)
        self.write("mod/c.mod", LEAK.replace("0.002", "0.003"))
        self.write("mod/d.mod", "NEURON { SUFFIX d USEION k READ ek VALENCE 2 }\nASSIGNED { ek }\n")
        self.write("mod/._b.mod", "\0")
        self.write("mod/old.mod/e.mod", "?")
        (self.folder / "empty").mkdir()
        done = self.axil("mod", "empty", "mod/", status=2)
        self.assertRegex(done.stderr, r"mod/a\.mod:3:15: .*\n( *)INITIAL { x = \* 2 }\n\1 {14}\^")
        self.assertIn("the VALENCE of k is 2; expected 1", done.stderr)
        self.assertIn("empty: this folder holds no .mod files", done.stderr)
        self.assertRegex(done.stdout, r"(?s)^mod/b\.MOD: leak.*mod/c\.mod: leak.*\n2 of 5 files loaded\n$")

    def test_empty_file_is_no_mechanism(self):
        self.assertIn("this file is empty", self.axil("mod", self.write("kdr.mod", "\r\n"), status=2).stderr)

    def test_json_is_utf8_whatever_the_file_is(self):
        (self.folder / "old.mod").write_bytes("PARAMETER { depth = 1 (µm) }".encode("latin-1"))
        (mechanism,) = json.loads(self.axil("mod", "old.mod", "--json").stdout)["mechanisms"]
        self.assertEqual(mechanism["globals"], [{"name": "depth", "default": 1, "unit": "?m"}])

    def test_it_fills_the_cache_for_a_run(self):
        self.write("leak.mod", LEAK)
        self.axil("mod", "leak.mod")
        self.set_environment(AXIL_CC="/nonexistent")
        self.run_model(soma_model("leak"), "--mechanisms", "leak.mod", "--backend", "multicore")

    def test_missing_compiler_is_a_failure_and_no_bad_file(self):
        self.set_environment(AXIL_CC="/nonexistent")
        done = self.axil("mod", self.write("leak.mod", LEAK), "absent.mod", status=1)
        self.assertIn("/nonexistent", done.stderr)
        self.assertEqual(done.stdout, "0 of 2 files loaded\n")


if __name__ == "__main__":
    unittest.main()

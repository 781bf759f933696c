"""`axil run --format npy`."""

import resource
import unittest

from harness import NETWORK, CommandTest, read_npy, soma_model

NPY = ("--format", "npy")


class Arrays(CommandTest):
    def names(self):
        return sorted(path.name for path in self.out.iterdir())

    def test_arrays_hold_what_the_tables_do(self):
        self.axil("run", NETWORK, "--out", self.out, "--tstop", 60)
        spike_table, trace_table = self.table("spikes.csv"), self.table("traces.csv")
        self.axil("run", NETWORK, "--out", self.out, "--tstop", 60, *NPY)
        names = self.report()["spike_names"]

        # A table's times hide the rounding of step * dt.
        fields, rows = read_npy(self.out / "spikes.npy")
        self.assertEqual([name for name, _ in fields], spike_table[0])
        self.assertGreater(len(rows), 10)
        spikes = [[f"{t:.14g}", names["population"][p], str(c), names["detector"][d]] for t, p, c, d in rows]
        self.assertEqual(spikes, spike_table[1:])
        fields, rows = read_npy(self.out / "traces.npy")
        self.assertEqual([name for name, _ in fields], trace_table[0])
        samples = [[float(f"{time:.14g}"), *values] for time, *values in rows]
        self.assertEqual(samples, [list(map(float, row)) for row in trace_table[1:]])

    def test_names_stay_text(self):
        for names in (["a'), ('b", 'back\\slash"', "=1+1", "values"], ["µ", "\U0001f9e0\u2028'"]):
            model = soma_model(tstop=1)
            model["record"] = dict.fromkeys(names, model["record"]["v"])
            self.run_model(model, *NPY)
            self.assertEqual(read_npy(self.out / "traces.npy")[0], [(name, "<f8") for name in ["time", *names]])

    def test_many_traces_become_one_field(self):
        model = soma_model(tstop=0.5)
        model["record"] = {f"v{i}": model["record"]["v"] for i in range(9000)}
        self.run_model(model, *NPY)
        fields, rows = read_npy(self.out / "traces.npy")
        self.assertEqual(fields, [("time", "<f8"), ("values", "<f8", (9000,))])
        self.assertEqual([len(set(row[1:])) for row in rows], [1] * 21)
        self.assertEqual([trace["name"] for trace in self.report()["traces"]], list(model["record"]))

    def test_empty_results_are_arrays(self):
        silent = soma_model(amp=0, tstop=1)
        del silent["record"]
        self.run_model(silent, *NPY)
        self.assertEqual(read_npy(self.out / "traces.npy"), ([("time", "<f8")], []))
        self.assertEqual(read_npy(self.out / "spikes.npy")[1], [])

    def test_write_cut_short_leaves_a_sound_array(self):
        self.run_model(soma_model(tstop=500), *NPY)
        whole = read_npy(self.out / "traces.npy")[1]
        limit = (100_001, 100_001)
        self.run_model(
            soma_model(tstop=500), *NPY, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
        )
        rows = read_npy(self.out / "traces.npy")[1]
        self.assertGreater(len(rows), 1000)
        self.assertEqual(rows, whole[: len(rows)])

    def test_results_of_the_other_format_are_removed(self):
        self.run_model(soma_model(), "--checkpoint", "state")
        self.run_model(soma_model(), *NPY)
        self.assertEqual(self.names(), ["report.json", "spikes.npy", "traces.npy"])
        self.run_model(soma_model())
        self.assertEqual(self.names(), ["report.json", "spikes.csv", "traces.csv"])

    def test_own_file_with_such_a_name_is_kept(self):
        own = self.write("out/spikes.npy", "mine")
        for _ in range(2):
            self.assertIn("spikes.npy is no result of this run", self.run_model(soma_model()).stderr)
        self.assertEqual(own.read_text(), "mine")


if __name__ == "__main__":
    unittest.main()

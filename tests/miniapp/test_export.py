"""`axil export`."""

import json
import resource
import unittest

from harness import EXAMPLES, NETWORK, CommandTest, read_npy, soma_model

ODD = "=a/b, 'c'"


def random_model():
    model = soma_model(amp=0, tstop=40)
    model["cells"]["ball"]["place"]["syn"] |= {"at": ["soma(0.3)", "soma(0.7)"], "set": {"tau": 2}}
    model["populations"] = {
        "cell": {"cell": "ball", "count": 12, "positions": {"box": [[0, 0, 0], [100, 100, 100]]}},
        ODD: {"poisson": {"rate": 100}, "count": 5},
        "clock": {"regular": {"interval": 15, "start": 1}, "count": 2},
        "given": {"spikes": [[3, 50], [], []]},
    }
    wiring = {"to": "cell", "target": "syn", "weight": {"uniform": [0.001, 0.004]}, "site": "random"}
    near = {"probability": 0.8, "distance": {"gaussian": 60}}
    model["projections"] = [
        {"from": ODD, "rule": {"in_degree": 2}, "delay": {"uniform": [0.5, 2]}, **wiring},
        {"from": "cell", "rule": near, "delay": {"velocity": 50, "min": 1}, **wiring},
        {"from": "clock", "to": "cell", "target": "syn", "rule": "all", "weight": 0.001, "delay": 1},
        {"from": "given", "rule": "all", "delay": 1, **wiring},
    ]
    model["drives"] = [{"to": "cell", "target": "syn", "weight": 0.001, "poisson": {"rate": 50}}]
    model["junctions"] = [
        {"from": "cell", "to": "cell", "at": "soma(0.5)", "rule": {"shift": 1}, "conductance": 0.0005}
    ]
    return model


class Export(CommandTest):
    def export(self, model, *words, **options):
        return self.axil("export", self.save(model), "--out", self.out, *words, **options)

    def index(self):
        return json.loads((self.out / "index.json").read_text())

    def results_of(self, *words):
        self.axil("run", *words, "--out", self.folder / "run", cwd="/")
        return [(self.folder / "run" / name).read_bytes() for name in ("spikes.csv", "traces.csv")]

    def test_waveforms_keep_their_files(self):
        self.write("wave.csv", "time,value\n0,0\n1,1\n")
        model, wave = soma_model(amp={"play": {"file": "wave.csv"}}), {"play": [0.1, {"file": "wave.csv"}]}
        model["cells"]["ball"]["paint"][0]["insert"]["hh"]["gl"] = wave
        model["cells"]["lif"] = {"point": {"capacitance": 0.2, "v_threshold": -50, "bias": wave}}
        self.axil("export", self.save(model).name, "--out", self.out)
        self.assertEqual((self.out / "exported.json").read_text().count(f'"{self.folder.resolve()}/wave.csv"'), 3)

    def test_spikes_name_their_file_in_either_way(self):
        self.write("spikes.csv", "time,cell\n1,0\n5,0\n")

        def results(spikes):
            model = soma_model(amp=0, tstop=10)
            model["populations"]["given"] = {"spikes": spikes}
            model["projections"] = [{"from": "given", "to": "cell", "target": "syn", "rule": "all"}]
            model["projections"][0] |= {"weight": 0.01, "delay": 1}
            model["drives"] = [{"to": "cell", "target": "syn", "weight": 0.02, "spikes": spikes}]
            self.export(model)
            self.assertEqual(self.results_of(self.out / "exported.json"), self.results_of(self.folder / "model.json"))
            return self.results_of(self.folder / "model.json")

        self.assertEqual(results("spikes.csv"), results([[1, 5]]))
        self.assertEqual(results({"file": "spikes.csv"}), results([[1, 5]]))

    def test_seed_and_trial_options_are_those_settings(self):
        plain, written = self.save(random_model(), "plain.json"), random_model()
        outcomes = [self.results_of(plain)]
        for key, value in ("trial", 3), ("seed", 2**63 - 1):
            written["run"] = {"tstop": 40, key: value}
            outcomes.append(self.results_of(self.save(written)))
            self.assertEqual(self.results_of(plain, f"--{key}", value), outcomes[-1])
            self.assertEqual(json.loads((self.folder / "run/report.json").read_text())[key], value)
            self.export(random_model(), f"--{key}", value)
            self.assertEqual(self.results_of(self.out / "exported.json"), outcomes[-1])
        self.assertEqual(len({traces for _, traces in outcomes}), 3)
        self.assertIn("--seed is", self.export(random_model(), "--seed", 2**63, status=2).stderr)
        self.assertIn("run.trial: is 2000000", self.export(random_model(), "--trial", 2_000_000, status=2).stderr)

    def test_tables_and_index(self):
        self.assertIn("clock -> cell.syn", self.export(random_model(), "--tstop", 35).stdout)
        tables = {table["file"]: table for table in self.index()["tables"]}
        self.assertEqual({path.name for path in self.out.iterdir()}, {*tables, "index.json", "exported.json"})
        kinds = {table["kind"] for table in tables.values()}
        self.assertEqual(kinds, {"projection", "spikes", "drive", "positions", "junction"})
        for name, table in tables.items():
            self.assertEqual(table["rows"], len(self.table(name)) - 1)
        self.assertEqual((tables["projection-0.csv"]["from"], tables["spikes-1.csv"]["population"]), (ODD, ODD))
        edges = [[str(source), str(cell), str(source), "0.001", "1"] for cell in range(12) for source in range(2)]
        self.assertEqual(self.table("projection-2.csv"), [["source", "cell", "site", "weight", "delay"], *edges])
        ticks = [[time, cell] for time in ("1", "16", "31") for cell in "01"]
        self.assertCountEqual(self.table("spikes-2.csv"), [["time", "cell"], *ticks])

    def test_arrays_hold_the_same_numbers_and_replace_the_tables(self):
        self.export(random_model())
        expected = [self.table(table["file"]) for table in self.index()["tables"]]
        self.assertEqual(self.export(random_model(), "--format", "npy", "--quiet").stdout, "")
        self.assertEqual(list(self.out.glob("*.csv")), [])
        for table, (header, *rows) in zip(self.index()["tables"], expected, strict=True):
            fields, numbers = read_npy(self.out / table["file"])
            self.assertEqual([name for name, _ in fields], header)
            self.assertEqual(numbers, [tuple(map(float, row)) for row in rows])

    def test_exported_model_gives_the_same_bytes(self):
        expected = self.results_of(self.save(random_model()), "--tstop", 60)
        self.assertGreater(expected[0].count(b"\n"), 20)
        for form in ("csv", "npy"):
            with self.subTest(form):
                self.export(random_model(), "--format", form, "--tstop", 60)
                self.assertEqual(self.results_of(self.out / "exported.json"), expected)

    def test_exported_model_finds_its_morphologies_and_mechanisms(self):
        self.axil("export", NETWORK.name, "--out", self.out, "--tstop", 20, "--mechanisms", "mod", cwd=EXAMPLES)
        self.assertEqual(json.loads((self.out / "exported.json").read_text())["mechanisms"], [str(EXAMPLES / "mod")])
        self.assertEqual(self.results_of(self.out / "exported.json"), self.results_of(NETWORK, "--tstop", 20))

    def test_inputs_and_other_files_are_kept(self):
        self.export(random_model())
        before = {path: path.read_bytes() for path in self.out.iterdir()}
        for form in ("csv", "npy"):
            done = self.axil("export", self.out / "exported.json", "--out", self.out, "--format", form, status=2)
            self.assertIn("an input of this run", done.stderr)
        self.assertEqual({path: path.read_bytes() for path in self.out.iterdir()}, before)
        notes = self.write("notes.csv", "mine")
        self.write("out/index.json", json.dumps({"tables": [{"file": "../notes.csv"}]}))
        self.export(random_model())
        self.assertEqual(notes.read_text(), "mine")

    def test_failed_export_leaves_no_index_and_no_part_of_a_table(self):
        self.export(random_model())
        done = self.export(
            random_model(), status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
        )
        self.assertIn("projection-0.csv: cannot write", done.stderr)
        self.assertEqual(list(self.out.iterdir()), [])


if __name__ == "__main__":
    unittest.main()

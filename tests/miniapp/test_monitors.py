"""Monitors' files. Their values are checked against traces of the same sites."""

import json
import os
import resource
import unittest

from harness import AXIL, CommandTest, read_npy, soma_model

NPY, SAVE, RESUME = ("--format", "npy"), ("--checkpoint", "state"), ("--resume", "state")


def monitored(tstop=10):
    """Two cells with a dendrite of two segments, along x and 100 um apart."""
    model = soma_model(tstop=tstop)
    model["cells"]["ball"]["morphology"]["sections"] = [
        {"name": "soma", "points": [[0, 0, 0, 20], [20, 0, 0, 20]], "segments": 1},
        {"name": "dend", "parent": "soma(1)", "points": [[20, 0, 0, 1], [220, 0, 0, 1]], "segments": 2},
    ]
    model["populations"]["cell"] |= {"count": 2, "positions": {"grid": [1, 2, 1], "spacing": 100}}
    sites = {"near": "dend(0.25)", "far": "dend(0.75)"}
    model["record"] = {name: {"population": "cell", "cell": 1, "at": site} for name, site in sites.items()}
    model["monitors"] = {
        "dend": {"population": "cell", "cell": 1, "on": "dend"},
        "late-somas": {"population": "cell", "at": "soma(0.5)", "sample": 1.5, "start": 6},
    }
    return model


class MonitorTest(CommandTest):
    def names(self):
        return sorted(path.name for path in self.out.glob("monitor-*"))

    def tables(self, folder):
        return {path.name: path.read_bytes() for form in ("csv", "npy") for path in folder.glob(f"*.{form}")}


class Files(MonitorTest):
    def test_text(self):
        self.assertIn("monitor-dend.csv, monitor-late-somas.csv", self.run_model(monitored()).stdout)
        rows = self.table("monitor-dend.csv")
        self.assertEqual(rows[0], ["time", "1:dend[0](0.25)", "1:dend[0](0.75)"])
        self.assertEqual(rows[1:], self.table("traces.csv")[1:])
        self.assertEqual([row[0] for row in self.table("monitor-late-somas.csv")], ["time", "6", "7.5", "9"])

    def test_array(self):
        self.run_model(monitored(), *NPY)
        fields, rows = read_npy(self.out / "monitor-dend.npy")
        self.assertEqual(fields, [("time", "<f8"), ("values", "<f8", (2,))])
        self.assertEqual(rows, read_npy(self.out / "traces.npy")[1])
        self.assertEqual(self.report()["monitor_columns"]["late-somas"], ["0:soma[0](0.5)", "1:soma[0](0.5)"])

    def test_ensemble(self):
        model = monitored(tstop=1) | {"ensemble": {"copies": 3, "vary": {"ball.step.amp": [0, 0.1, 0.2]}}}
        self.run_model(model)
        rows = self.table("monitor-dend.csv")
        self.assertEqual(rows[0][1:], [f"1:dend[0]({x})[{copy}]" for x in (0.25, 0.75) for copy in range(3)])
        self.assertEqual(rows[1:], self.table("traces.csv")[1:])
        self.run_model(model, *NPY)
        fields, rows = read_npy(self.out / "monitor-dend.npy")
        self.assertEqual(fields[1], ("values", "<f8", (2, 3)))
        self.assertEqual(rows, read_npy(self.out / "traces.npy")[1])

    def test_rows_wider_than_a_batch(self):
        model = monitored(tstop=0.05)
        model["populations"]["cell"] = {"cell": "ball", "count": 4200}
        del model["monitors"]["dend"]["cell"]
        self.run_model(model, *NPY)
        expected = [(time, *values * 4200) for time, *values in read_npy(self.out / "traces.npy")[1]]
        self.assertEqual(read_npy(self.out / "monitor-dend.npy")[1], expected)

    def test_a_label_stays_one_field(self):
        model = monitored(tstop=1)
        model["cells"]["ball"]["place"]['=a,"b"'] = {"at": "soma(0.5)", "mechanism": "ExpSyn"}
        model["monitors"] = {"g": {"population": "cell", "cell": 0, "of": '=a,"b"', "variable": "g"}}
        self.run_model(model)
        self.assertEqual(self.table("monitor-g.csv")[0], ["time", '0:=a,"b"[0]'])

    def test_rows_come_during_the_run(self):
        process = self.start(AXIL, "run", self.save(monitored(tstop=1e7)), "--out", self.out)
        path = self.out / "monitor-late-somas.csv"
        self.wait_until(process, lambda: path.exists() and b"\n9," in path.read_bytes())

    def test_full_disk(self):
        model = monitored(tstop=1e7)
        del model["record"]
        limit = (100_001, 100_001)
        done = self.run_model(model, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
        self.assertIn("monitor-dend.csv: cannot write", done.stderr)
        self.assertGreater(len(self.table("monitor-dend.csv")), 100)


class OtherFiles(MonitorTest):
    def test_only_an_earlier_run_loses_its_files(self):
        self.write("out/monitor-mine.csv", "mine")
        model = monitored(tstop=1)
        self.run_model(model)
        self.run_model(model, *NPY)
        self.assertEqual(self.names(), ["monitor-dend.npy", "monitor-late-somas.npy", "monitor-mine.csv"])
        del model["monitors"]["dend"]
        self.run_model(model, *NPY)
        self.assertEqual(self.names(), ["monitor-late-somas.npy", "monitor-mine.csv"])

    def test_an_edited_report_is_not_believed(self):
        self.run_model(soma_model(tstop=1))
        mine = self.write("out/monitor-notes/mine.csv", "mine")
        self.write("out/report.json", json.dumps(self.report() | {"monitors": [{"name": "notes/mine"}, 3]}))
        self.run_model(soma_model(tstop=1))
        self.assertTrue(mine.exists())

    def test_refusals_change_nothing(self):
        model = monitored()
        self.write("out/monitor-dend.csv", "time,cell\n1,0\n")
        reading = model | {"populations": model["populations"] | {"in": {"spikes": "out/monitor-dend.csv", "count": 1}}}
        self.assertIn("an input of this run", self.run_model(reading, status=2).stderr)
        self.assertIn("is for results", self.run_model(model, "--checkpoint", "out/monitor-dend.csv", status=2).stderr)
        self.assertEqual(os.listdir(self.out), ["monitor-dend.csv"])


class Resumed(MonitorTest):
    def test_same_bytes(self):
        for form in ("--format", "csv"), NPY:
            with self.subTest(form):
                self.run_model(monitored(tstop=5), *form, *SAVE)
                self.run_model(monitored(tstop=7.5), *form, *SAVE, *RESUME, "--checkpoint-seconds", 1e-9)
                self.run_model(monitored(tstop=30), *form, *RESUME)
                self.assertIn("replaces those after 7.5 ms", self.run_model(monitored(12), *form, *RESUME).stderr)
                self.axil("run", "model.json", "--out", "whole", *form)
                self.assertEqual(self.tables(self.out), self.tables(self.folder / "whole"))

    def test_other_monitors_start_anew(self):
        self.run_model(monitored(tstop=7), *SAVE)
        earlier, model = self.tables(self.out), monitored()
        del model["monitors"]["dend"]
        self.assertIn("what is recorded has changed", self.run_model(model, *RESUME).stderr)
        self.assertEqual(self.tables(self.out / "earlier-1"), earlier)
        self.assertEqual(self.names(), ["monitor-late-somas.csv"])
        self.assertEqual([row[0] for row in self.table("monitor-late-somas.csv")[1:]], ["7.5", "9"])

    def test_a_table_with_more_channels_starts_anew(self):
        model = monitored(tstop=1) | {"monitors": {"sum": {"population": "cell", "weights": {"file": "weights.csv"}}}}
        self.write("weights.csv", "channel,segment,weight\n0,5,1\n")
        self.run_model(model, *SAVE)
        self.write("weights.csv", "channel,segment,weight\n1,5,1\n")
        self.assertIn("what is recorded has changed", self.run_model(model, *RESUME, "--tstop", 2).stderr)

    def test_changed_file(self):
        self.run_model(monitored(tstop=7), *SAVE)
        os.truncate(self.out / "monitor-late-somas.csv", 20)
        self.assertIn("changed or removed", self.run_model(monitored(), *RESUME).stderr)


class OtherCommands(MonitorTest):
    def stimulated(self):
        """Its tables are named relative to the model's folder."""
        self.write("weights.csv", "channel,segment,weight\n0,0,1\n1,5,2\n")
        self.write("transfer.csv", "value\n0\n1\n3\n")
        self.write("wave.csv", "time,value\n0,0\n1,5\n")
        model = monitored(tstop=1)
        model["monitors"]["sum"] = {"population": "cell", "weights": {"file": "weights.csv"}}
        model["stimuli"] = [
            {"to": "cell", "transfer": {"file": "transfer.csv"}, "play": {"file": "wave.csv"}},
            {"to": "cell", "field": [1, 0, 0], "play": [1, {"file": "wave.csv"}]},
        ]
        return self.save(model)

    def test_inspect(self):
        text = self.axil("inspect", self.stimulated()).stdout
        self.assertIn("Stimuli\n  transfer: 2 cells of cell\n  field: 2 cells of cell\n", text)
        self.assertIn("Monitors\n  dend: 2 columns of v (mV), from 1 cell of cell\n", text)

    def test_an_exported_model_finds_its_tables(self):
        self.axil("export", self.stimulated().name, "--out", "tables")
        self.axil("run", "model.json", "--out", self.out)
        self.axil("run", "tables/exported.json", "--out", "again")
        self.assertEqual(self.tables(self.folder / "again"), self.tables(self.out))

    def test_segments_on_request(self):
        model = monitored()
        model["cells"]["bare"] = {"point": {"capacitance": 0.2}}
        model["populations"]["others"] = {"cell": "bare"}
        words = ("export", self.save(model), "--out", self.out)
        self.axil(*words, "--segments", "cell")
        for name, message in ("others", "--segments others: needs coordinates"), ("cel", "--segments cel: there is no"):
            self.assertIn(message, self.axil(*words, "--segments", name, status=2).stderr)
        header, *rows = self.table("segments-0.csv")
        self.assertEqual(header, ["cell", "x0", "y0", "z0", "x1", "y1", "z1", "diameter"])
        spans = (0, 20, 20), (20, 120, 1), (120, 220, 1)
        expected = [[cell, x0, 100 * cell, 0, x1, 100 * cell, 0, width] for cell in (0, 1) for x0, x1, width in spans]
        self.assertEqual([[round(float(field), 9) for field in row] for row in rows], expected)
        self.axil(*words)
        self.assertEqual(list(self.out.glob("segments-*")), [])


if __name__ == "__main__":
    unittest.main()

"""Models that pass a limit, or cannot fit in memory, are refused by the key at fault. No others are."""

import re
import resource
import subprocess
import unittest

from harness import AXIL, CommandTest

CAP_BYTES = 2 << 30


def capped(n_bytes):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (n_bytes, n_bytes))


def cable(count=1, *, sections=1, segments=1, sites=1, synapse="ExpSyn", insert=(), run=(), trains=(), **keys):
    """A population of trees, with `keys` at the top level."""
    tree = [{"name": f"dend[{i}]", "points": [[0, 0, 0, 1], [100, 0, 0, 1]]} for i in range(sections)]
    for i, section in enumerate(tree):
        section |= {"parent": f"dend[{(i - 1) // 2}](1)"} if i else {}
        section |= {"segments": segments} if isinstance(segments, int) else {}
    cell = {
        "morphology": {"sections": tree} | ({} if isinstance(segments, int) else {"segments": segments}),
        "paint": [{"on": "all", "insert": {name: {} for name in insert}}],
        "place": {"spike": {"at": "dend(0.5)", "threshold": 0}},
    }
    if sites:
        cell["place"]["syn"] = {"at": {"spread": "all", "count": sites}, "mechanism": synapse}
    populations = {"p": {"cell": "c", "count": count}} | ({"g": trains} if trains else {})
    return {"format": 1, "run": {"tstop": 0.1, **dict(run)}, "cells": {"c": cell}, "populations": populations, **keys}


def placed(model):
    model["populations"]["p"]["positions"] = {"box": [[0, 0, 0], [1000, 1000, 1000]]}
    return model


def wired(rule, source="p", **keys):
    return [{"from": source, "to": "p", "target": "syn", "rule": rule, "weight": 0, "delay": 1, **keys}]


def coupled(rule):
    return [{"from": "p", "to": "p", "rule": rule, "conductance": 0}]


def driven(**generator):
    return [{"to": "p", "target": "syn", "weight": 0, **generator}]


def monitored(**keys):
    return {"m": {"population": "p", **keys}}


def recorded(count):
    return {f"v{i}": {"population": "p", "at": "dend(0.5)"} for i in range(count)}


def of_many_types(model, count):
    model["cells"] = {f"c{i}": model["cells"]["c"] for i in range(count)}
    model["populations"]["p"]["cell"] = "c0"
    return model


def of_unlike_types(count, **keys):
    cells = {f"c{i}": cable(**keys)["cells"]["c"] for i in range(count)}
    for i, cell in enumerate(cells.values()):
        cell["morphology"]["sections"][0]["points"][1][0] += i
    return {**cable(), "cells": cells, "populations": {"p": {"cell": list(cells), "count": count}}}


def star(count, segments):
    """Its branches fill every lane of a tile."""
    model = cable(sections=count + 1, segments=segments, sites=0, run={"tstop": 0})
    root, *branches = model["cells"]["c"]["morphology"]["sections"]
    root["segments"] = 1
    for branch in branches:
        branch["parent"] = "dend[0](1)"
    return model


def twice_wired(count):
    return cable(count, projections=wired("all") + wired("all", weight=1, delay=2))


def with_varied_leak(copies, **keys):
    return cable(insert=["pas"], ensemble={"copies": copies, "vary": {"c.all.pas.g": [1e-4] * copies}}, **keys)


POINTS = {**cable(100_000), "cells": {"c": {"point": {"capacitance": 0.2}}}}
FIELD = {"to": "p", "field": [1, 0, 0], "play": 1}
LATE_PULSE = {"time": [5e5, 5e5, 5.1e5, 5.1e5], "value": [0, 1e8, 1e8, 0]}
UNMERGED = {"merge_synapses": False}

PAST_A_LIMIT = [
    ("cells.c.morphology.sections[0].segments", cable(segments=32768)),
    ("cells.c.morphology.segments.max_length", cable(segments={"max_length": 1e-9})),
    ("cells.c.morphology.segments.chunk", cable(sections=4000, segments={"chunk": 0.007})),
    ("run.subdivide", cable(segments=3, run={"subdivide": 32767})),
    ("run.subdivide", cable(sections=4000, run={"subdivide": 32767})),
    ("cells.c.place.syn.at.count", cable(sites=10**8 + 1)),
    ("populations.p.count", cable(2**31)),
    ("ensemble.copies", cable(ensemble={"copies": 10**6 + 1})),
    ("ensemble.copies", cable(10**4, ensemble={"copies": 10**6})),
    ("junctions[0].rule", cable(10**5, junctions=coupled("all"))),
    ("drives[0].poisson.rate", cable(drives=driven(poisson={"rate": 1e9}))),
    ("run.self_event_room", cable(run={"self_event_room": 65537})),
    ("run.tstop", cable(run={"tstop": 1e15})),
    ("run.dt", cable(run={"tstop": 100, "dt": 1e-15})),
]

TOO_LARGE = [
    ("populations.p.count", cable(10**9)),
    ("populations.p.count", placed(cable(10**8, monitors=monitored(at="dend(0.5)")))),
    ("populations.p.count", cable(10**5, segments=1000, insert=["hh"])),
    ("cells.c.morphology.sections[0].segments", cable(1000, sections=100, segments=30000)),
    ("cells.c.morphology.segments.max_length", cable(sections=2000, segments={"max_length": 0.004})),
    ("run.subdivide", cable(sections=2000, run={"subdivide": 30001})),
    ("run.subdivide", of_many_types(cable(sections=30, run={"subdivide": 30001}), 300)),
    ("cells.c.place.syn.at.count", cable(sites=10**8 - 1)),
    ("cells.c.place.syn.at.count", cable(10**4, sites=10**5, run=UNMERGED)),
    ("ensemble.copies", cable(1000, ensemble={"copies": 10**6})),
    ("ensemble.copies", cable(record=recorded(100), ensemble={"copies": 10**6})),
    (
        "ensemble.copies",
        cable(0, sections=10, segments=10**4, ensemble={"copies": 9000, "vary": {"c.all.cm": [2] * 9000}}),
    ),
    ("projections[0].rule", cable(10**5, projections=wired("all"))),
    ("projections[0].rule", cable(10**4, synapse="ExpSynSTDP", projections=wired("all"))),
    ("projections[0].rule.in_degree", cable(2, projections=wired({"in_degree": 2 * 10**9, "repeats": True}))),
    ("projections[0].rule.probability", cable(10**5, projections=wired({"probability": 0.5}))),
    ("projections[0].rule", placed(cable(10**6, projections=wired({"probability": 1, "distance": {"within": 500}})))),
    ("projections[0].from", cable(trains={"poisson": {"rate": 1}, "count": 10**8}, projections=wired("all", "g"))),
    ("junctions[0].rule", cable(30000, junctions=coupled("all"))),
    ("junctions[0].rule.in_degree", cable(10**5, junctions=coupled({"in_degree": 1000}))),
    ("run.self_event_room", cable(100, synapse="IntFire1", run={"self_event_room": 65536})),
    ("monitors.m.population", cable(10**5, segments=1000, monitors=monitored(on="all"))),
    ("monitors.m.electrodes", cable(1000, segments=1000, monitors=monitored(electrodes=[[0, 9, 0]] * 1000))),
    ("stimuli[0].to", cable(10**5, segments=1000, stimuli=[FIELD] * 2)),
    ("drives[0].poisson.rate", cable(10, sites=10**4, drives=driven(poisson={"rate": 1e8}))),
    ("drives[0].poisson.rate", cable(sites=10**4, run={"tstop": 1e6}, drives=driven(poisson={"rate": LATE_PULSE}))),
    ("drives[0].regular.interval", cable(10**4, sites=10**4, drives=driven(regular={"interval": 10}))),
    ("drives[0].spikes", cable(10**4, sites=10**4, drives=driven(spikes=[0.05]))),
    (
        "populations.g.poisson.rate",
        cable(100, trains={"poisson": {"rate": 1e8}, "count": 1000}, projections=wired("all", "g")),
    ),
]

# In each, one of the estimate's terms is most of the memory.
FITTING = [
    cable(500_000, sites=0, run={"tstop": 0}),
    cable(8000, segments=500, sites=0, run={"tstop": 0}),
    cable(sections=10, segments=20000, sites=0, run={"tstop": 0}),
    cable(sites=400_000),
    cable(3000, projections=wired("all")),
    cable(trains={"poisson": {"rate": 1}, "count": 400_000}, projections=wired("all", "g")),
    cable(250, sites=2000, drives=driven(regular={"interval": 0.04})),
    cable(100, segments=100, monitors=monitored(electrodes=[[0, 9, 0]] * 400, start=0.1)),
    star(32, 8000),
    twice_wired(1000),
    POINTS,
    cable(600, junctions=coupled("all")),
    cable(700, synapse="ExpSynSTP", projections=wired("all")),
]

# Each with a cap in MB, which is over half of what a run takes.
JUST_TOO_LARGE = [
    ("populations.p.count", cable(2_000_000, insert=["pas"]), 150),
    ("cells.c.morphology.sections[0].segments", cable(sections=15, segments=20000, insert=["hh"]), 85),
    ("cells.c0.morphology.sections[0].segments", of_unlike_types(200, sections=15, segments=200, insert=["hh"]), 62),
    ("ensemble.copies", with_varied_leak(8000, sections=3, segments=100), 95),
    ("projections[0].rule", twice_wired(3000), 300),
    ("projections[0].rule.file", cable(projections=wired({"file": "edges.npy"})), 140),
    ("junctions[0].rule", cable(900, junctions=coupled("all")), 65),
]


class LimitsTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.can_cap = not subprocess.run(
            [AXIL, "--version"], preexec_fn=capped(CAP_BYTES), capture_output=True
        ).returncode

    def need_cap(self):
        if not self.can_cap:
            self.skipTest("a sanitizer needs more addresses than the cap")

    def words(self, model):
        return "run", self.save(model), "--out", self.out, "--threads", "1", "--backend", "multicore"

    def assert_refused(self, key, model, cap_bytes=CAP_BYTES):
        done = self.axil(*self.words(model), status=2, preexec_fn=capped(cap_bytes) if self.can_cap else None)
        message = done.stderr.splitlines()[-1]
        self.assertIn(f"model.json: {key}: ", message)
        self.assertFalse(self.out.exists())
        return message

    def test_model_past_a_limit_is_refused(self):
        for index, (key, model) in enumerate(PAST_A_LIMIT):
            with self.subTest(index=index, key=key):
                self.assertNotIn("memory", self.assert_refused(key, model))

    def test_model_too_large_is_refused_before_memory_runs_out(self):
        self.need_cap()
        for index, (key, model) in enumerate(TOO_LARGE):
            with self.subTest(index=index, key=key):
                self.assertRegex(self.assert_refused(key, model), "at least .* GB of memory, .* can have 2.15 GB")

    def test_model_just_too_large_is_refused_by_the_estimate(self):
        self.need_cap()
        n_rows = 12_000_000
        header = f"{{'descr': [('source', '<i4'), ('cell', '<i4')], 'fortran_order': False, 'shape': ({n_rows},)}}"
        with open(self.folder / "edges.npy", "wb") as table:
            table.write(b"\x93NUMPY\1\0\x76\0" + header.ljust(117).encode() + b"\n")
            table.truncate(128 + 8 * n_rows)
        for index, (key, model, cap_mb) in enumerate(JUST_TOO_LARGE):
            with self.subTest(index=index, key=key):
                self.assertIn("at least", self.assert_refused(key, model, cap_mb * 10**6))

    def test_model_that_passes_the_estimate_and_runs_out_is_refused_too(self):
        self.need_cap()
        self.assertIn("ran out of memory", self.assert_refused("populations.p.count", cable(1_000_000), 90_000_000))
        model = of_unlike_types(50, sections=2, segments=20000)
        self.assertIn("ran out", self.assert_refused("cells.c0.morphology.sections[0].segments", model, 70_000_000))

    def test_files_too_large_to_read_are_refused(self):
        self.need_cap()
        self.write("long.swc", "".join(f"{i + 1} 3 {i} 0 0 1 {i or -1}\n" for i in range(500_000)))
        self.write("edges.csv", "source,cell\n" + "0,0\n" * 6_000_000)
        traced, listed = cable(), cable(trains={"spikes": [[1]] * 400_000})
        traced["cells"]["c"]["morphology"] = {"file": "long.swc"}
        tabled = cable(projections=wired({"file": "edges.csv"}))
        for place, model in ("cells.c.morphology.file: ", traced), ("projections[0].rule.file: ", tabled), ("", listed):
            done = self.axil(*self.words(model), status=2, preexec_fn=capped(60_000_000))
            self.assertRegex(done.stderr, re.escape(f"model.json: {place}") + ".*out of memory; this process can have")

    def test_no_estimate_exceeds_what_a_run_takes(self):
        self.need_cap()
        for index, model in enumerate(FITTING):
            with self.subTest(index=index):
                self.axil(*self.words(model))
                # Addresses outnumber the bytes in use, so this run may still fail, but not by an estimate.
                cap = capped(self.report()["peak_resident_bytes"])
                done = subprocess.run([AXIL, *self.words(model)], preexec_fn=cap, capture_output=True, text=True)
                self.assertNotIn("at least", done.stderr)

    def test_ranks_share_the_cells(self):
        self.need_cap()
        model = cable(10**4, segments=10**4, run={"tstop": 0})
        self.assert_refused("populations.p.count", model, 500_000_000)
        self.axil(*self.words(model), "--dry-run", 1000, preexec_fn=capped(500_000_000))

    def test_flood_after_the_end_does_not_matter(self):
        self.axil(*self.words(cable(sites=10**4, drives=driven(poisson={"rate": LATE_PULSE}))))

    def test_model_too_large_to_run_can_be_inspected(self):
        self.assertIn("1000000000", self.axil("inspect", self.save(cable(10**9)), "--json").stdout)


if __name__ == "__main__":
    unittest.main()

"""Tables in NumPy's format, written here as its specification describes."""

import json
import math
import pickle
import random
import struct
import unittest
import zipfile

from harness import CommandTest, soma_model

CODES = {"i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "u4": "I", "i8": "q", "u8": "Q"}
CODES |= {"f2": "e", "f4": "f", "f8": "d"}
PAIRS = [("source", "<i4"), ("cell", "<i4")]


def npy(descr, shape, data=b"", version=1):
    header = repr({"descr": descr, "fortran_order": False, "shape": shape}).encode() + b"  \n"
    return b"\x93NUMPY" + bytes([version, 0]) + len(header).to_bytes(2 if version == 1 else 4, "little") + header + data


def pack(fields, row):
    values = iter(row)
    return b"".join(
        struct.pack(kind[0].replace("|", "=") + CODES[kind[1:]], next(values)) if name else b"\xff" * int(kind[2:])
        for name, kind in fields
    )


def structured(fields, rows, version=1):
    """A field without a name is padding."""
    return npy(fields, (len(rows),), b"".join(pack(fields, row) for row in rows), version)


def model_with(*edge_files, count=100):
    model = soma_model(tstop=0)
    model["populations"]["cell"]["count"] = count
    model["projections"] = [
        {"from": "cell", "to": "cell", "target": "syn", "rule": {"file": name}, "weight": 1, "delay": 1}
        for name in edge_files
    ]
    return model


class NumpyTableTest(CommandTest):
    def exported(self, model, *names):
        self.axil("export", self.save(model), "--out", self.out)
        return [[tuple(map(float, row)) for row in self.table(name)[1:]] for name in names]

    def edges(self, *contents):
        """The sources, cells and weights that are read from each."""
        for i, content in enumerate(contents):
            (self.folder / f"{i}.npy").write_bytes(content)
        model = model_with(*(f"{i}.npy" for i in range(len(contents))))
        tables = self.exported(model, *(f"projection-{i}.csv" for i in range(len(contents))))
        return [[(source, cell, weight) for source, cell, _, weight, _ in rows] for rows in tables]

    def refusal(self, content, name="edges.npy"):
        (self.folder / name).write_bytes(content)
        return self.run_model(model_with(name), status=2).stderr

    def test_every_type_in_both_byte_orders(self):
        extremes = {"f2": [-0.375, 2**-24, 65504], "f4": [-0.375, 2**-149, 2**127], "f8": [0.1, 5e-324, -1e308]}
        for n_bytes in [1, 2, 4, 8]:
            top = 2 ** (8 * n_bytes - 1)
            extremes |= {f"i{n_bytes}": [-top, -1, top // 2], f"u{n_bytes}": [0, 1, top + top // 2]}
        kinds = [("|" if kind.endswith("1") else order) + kind for kind in CODES for order in "<>"]
        tables = [[(99, i, weight) for i, weight in enumerate(extremes[kind[1:]])] for kind in kinds]
        files = (
            structured([(name, kind) for name in ["source", "cell", "weight"]], rows)
            for kind, rows in zip(kinds, tables, strict=True)
        )
        self.assertEqual(self.edges(*files), tables)

    def test_layouts_and_versions(self):
        packed = [("Weight", "<f8"), ("CELL", "|u1"), ("source", "<i8")]
        aligned = [("source", "|u1"), ("", "|V1"), ("cell", "<i2"), ("", "|V4"), ("weight", "<f8"), ("", "|V8")]
        row = struct.pack("<ii", 3, 4)
        found = self.edges(
            structured(packed, [(1, 4, 3)] * 2),
            *(structured(aligned, [(3, 4, 1)] * 2, version) for version in [1, 2, 3]),
            npy([(("it's \"from\"", "source"), "<i4"), ("cell", "<i4")], (2,), row * 2),
            npy(PAIRS, (), row),
            npy(PAIRS, (0,)),
        )
        self.assertEqual(found, [[(3, 4, 1)] * count for count in [2, 2, 2, 2, 2, 1, 0]])

    def test_long_table_keeps_its_order_and_names_a_late_row(self):
        draw = random.Random(1)
        fields = [("source", "|u1"), ("cell", "<i2"), ("weight", "<f4")]
        rows = [(draw.randrange(100), draw.randrange(100), i) for i in range(20_000)]
        self.assertTrue(self.edges(structured(fields, rows)) == [rows])
        message = self.refusal(structured(fields, [*rows, (0, 0, math.inf)]))
        self.assertIn("projections[0].rule.file: ", message)
        self.assertIn("edges.npy, row 20000: weight is inf; expected a finite number", message)

    def test_every_kind_of_table_is_read_and_counts_as_the_models_file(self):
        model = model_with(count=2)
        model["run"]["tstop"] = 5
        model["populations"]["cell"]["positions"] = {"file": "positions-0.npy"}
        model["populations"]["given"] = {"spikes": "spikes-1.npy", "count": 2}
        model["drives"] = [{"to": "cell", "target": "syn", "weight": 1, "spikes": "drive-0.npy"}]
        model["junctions"] = [{"from": "cell", "to": "cell", "rule": {"file": "junction-0.npy"}}]
        tables = {
            "positions-0": (["x", "y", "z"], [(1, 2, -3), (4.5, 5, 6)]),
            "spikes-1": (["time", "cell"], [(0.1, 1), (2, 0)]),
            "drive-0": (["time", "cell", "site"], [(0.3, 1, 0)]),
            "junction-0": (["source", "cell", "conductance"], [(1, 0, 0.001)]),
        }
        for name, (columns, rows) in tables.items():
            (self.folder / f"{name}.npy").write_bytes(structured([(column, "<f8") for column in columns], rows))
        self.assertEqual(self.exported(model, *(f"{name}.csv" for name in tables)), [t[1] for t in tables.values()])
        # An export never replaces one of the model's own files.
        for name in tables:
            (self.folder / name).mkdir()
            (self.folder / name / f"{name}.npy").write_bytes((self.folder / f"{name}.npy").read_bytes())
            moved = self.write("moved.json", json.dumps(model).replace(f"{name}.npy", f"{name}/{name}.npy"))
            self.assertIn(name, self.axil("export", moved, "--out", name, "--format", "npy", status=2).stderr)

    def test_other_formats_are_told_how_to_save(self):
        with zipfile.ZipFile(self.folder / "archive", "w") as archive:
            archive.writestr("source.npy", npy("<i4", (0,)))
        archive = (self.folder / "archive").read_bytes()
        for name, content, cause in [
            ("edges.npy", npy("<f8", (1, 2), bytes(16)), "holds a plain array, whose columns have no names"),
            ("edges.npy", npy("|O", (), pickle.dumps({})), "holds pickled Python objects"),
            ("edges.npy", archive, "is a .npz archive"),
            ("edges.npz", archive, "is a .npz archive"),
            ("edges.pkl", pickle.dumps([]), "is a pickle"),
            ("edges.npy", b"source,cell\n0,1\n", "is not in NumPy's format"),
            ("edges.npy", b"", "is not in NumPy's format"),
        ]:
            message = self.refusal(content, name)
            self.assertIn(f"{name}: {cause}; expected a .npy file", message)
            self.assertIn('numpy.rec.fromarrays([source, cell], names="source, cell")', message)

    def test_faults(self):
        sound = structured(PAIRS, [(0, 1), (1, 0)])
        for content, message in [
            (structured(PAIRS, [(0, 1), (0, -1)]), ", row 1: cell is -1; expected a whole number from 0"),
            (structured(PAIRS, [(100, 1)]), ', row 0: source is 100, but "cell" has 100'),
            (structured([("source", "<f4"), PAIRS[1]], [(0.5, 1)]), ", row 0: source is 0.5; expected a whole"),
            (structured([("source", "<u8"), PAIRS[1]], [(2**32, 1)]), ", row 0: source is 4294967296; expected"),
            (structured([*PAIRS, ("delay", "<f2")], [(0, 1, -2)]), ", row 0: delay is -2; expected zero or more"),
            (structured([*PAIRS, ("delay", "<f2")], [(0, 1, math.nan)]), ", row 0: delay is nan; expected a finite"),
            (npy(PAIRS[:1], (0,)), ': the column "cell" is missing'),
            (npy([*PAIRS, ("wieght", "<f8")], (0,)), ': unknown column "wieght"; did you mean "weight"?'),
            (sound.replace(b"source", b"sourc\xe9"), ': unknown column "sourc?"'),
            (npy([*PAIRS, ("Cell", "<f8")], (0,)), ': the column "cell" appears twice'),
            (npy([*PAIRS, ("weight", "<U4")], (0,)), ": the column \"weight\" has the type '<U4'; expected integers"),
            (npy([*PAIRS, ("weight", "|O")], (0,)), ": the column \"weight\" has the type '|O' of pickled objects"),
            (npy([*PAIRS, ("weight", "<f8", (2,))], (0,)), ': the column "weight" has several values in each row'),
            (npy([*PAIRS, ("weight", PAIRS)], (0,)), ': the column "weight" has several values in each row'),
            (npy([*PAIRS, ("", "|V70000")], (0,)), ": a row has 70008 bytes; expected at most 65536"),
            (npy(PAIRS, (1, 1), bytes(8)), ": the array has 2 dimensions"),
            (npy(PAIRS, (2**31,)), ": has 2147483648 rows; expected at most 2147483647"),
            (npy(PAIRS, (2**31 - 1,)), ": is shorter than the 2147483647 rows that its header states"),
            (npy(PAIRS, (0,), version=4), ": has version 4.0 of NumPy's format; expected 1 to 3"),
            (sound[:-1], ": is shorter than the 2 rows"),
            (sound * 2, ": is longer than the 2 rows"),
            (sound[:30], ": ends within its header"),
            (sound.replace(b"(2,)", b"[2,]"), ': its header is damaged at "[2,]}'),
        ]:
            self.assertIn(f"edges.npy{message}", self.refusal(content))


if __name__ == "__main__":
    unittest.main()

"""Every kind of input file: as Windows saves it, too large, endless, and nested too deeply."""

import json
import os
import subprocess
import unittest

from harness import CommandTest, soma_model

MODEL = soma_model(tstop=3)
MODEL["cells"]["ball"]["morphology"] = {"file": "my cells/é.swc"}
MODEL["populations"]["kick"] = {"spikes": "my cells/é.csv"}
MODEL["projections"] = [{"from": "kick", "to": "cell", "target": "syn", "rule": "all", "weight": 0.01, "delay": 1}]
FILES = {
    "modèle 1.json": json.dumps(MODEL, indent=1, ensure_ascii=False),
    "my cells/é.swc": "1 1 0 0 0 10 -1\n2 3 10 0 0 1 1\n3 3 90 0 0 1 2\n",
    "my cells/é.csv": "time,cell\n0.5,0\n",
    "é.asc": "; a tree\n((Dendrite)\n(0 0 0 1)\n(9 0 0 1))\n",
    "é.mod": ": a leak\nNEURON { SUFFIX leak }\n",
}
JSON, SWC, CSV, ASC, MOD = FILES
RUN = ("run", JSON, "--out", "out")
COMMANDS = {JSON: RUN, SWC: RUN, CSV: RUN, ASC: ("inspect", ASC), MOD: ("mod", MOD)}
LIMITS_MIB = {JSON: 1024, SWC: 1024, CSV: 16384, ASC: 1024, MOD: 16}


class Inputs(CommandTest):
    def each_file(self):
        for name in FILES:
            for other, text in FILES.items():
                (self.folder / other).unlink(missing_ok=True)
                self.write(other, text)
            yield name, self.folder / name

    def outcome(self, name):
        shown = self.axil(*COMMANDS[name]).stdout
        return self.contents() if COMMANDS[name] is RUN else shown

    def assert_refused(self, name, message, **options):
        self.assertIn(f"{name}{message}", self.axil(*COMMANDS[name], status=2, **options).stderr)

    def test_byte_order_mark_and_line_ends_change_nothing(self):
        for name, _ in self.each_file():
            clean = self.outcome(name)
            for line_end in ("\r\n", "\r"):
                self.write(name, "\ufeff" + FILES[name].replace("\n", line_end))
                self.assertEqual(self.outcome(name), clean, name)

    def test_utf_16_is_named(self):
        for name, path in self.each_file():
            path.write_text("\ufeff" + FILES[name], encoding="utf-16-le")
            self.assert_refused(name, ": byte 4 is NUL, as in UTF-16")

    def test_large_file_is_refused_unread(self):
        # The file is a hole, so reading it would give the error for a NUL.
        for name, path in self.each_file():
            size = (LIMITS_MIB[name] << 20) + 1
            os.truncate(path, size)
            self.assert_refused(name, f": is too large: it has {size} bytes, and the limit is {LIMITS_MIB[name]} MiB")

    def test_endless_zeros_are_refused(self):
        for name, path in self.each_file():
            path.unlink()
            path.symlink_to("/dev/zero")
            self.assert_refused(name, ": byte 1 is NUL")

    def test_endless_text_is_refused(self):
        # The command reads a piped model itself, and the library all else.
        limits_mib = {JSON: 128, CSV: 128, MOD: 16}
        for name, path in self.each_file():
            if name in limits_mib:
                path.unlink()
                path.symlink_to("/dev/stdin")
                with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
                    message = f": is too large: it goes on past the limit of {limits_mib[name]} MiB"
                    self.assert_refused(name, message, stdin=endless.stdout)

    def test_morphology_may_not_be_a_pipe(self):
        for name, path in self.each_file():
            if name in (SWC, ASC):
                path.unlink()
                os.mkfifo(path)
                self.assert_refused(name, ": is a pipe; expected a file")

    def test_deep_nesting_is_refused(self):
        too_deep = 250002
        for name, text, message in [
            (JSON, '{"a":' * too_deep, ":1:161: lists and objects are nested too deeply"),
            (ASC, "(Color " * too_deep, ":1: brackets are nested more than 250000 deep"),
            (ASC, '(Set "a" ' * too_deep, ":1: sets are nested more than 250000 deep"),
            (ASC, "((Dendrite)(0 0 0 1)" + "(" * too_deep * 2, ":1: forks are nested more than 250000 deep"),
            (MOD, "INITIAL { x = " + "(" * too_deep, ":1:415: this expression is more than 400 operations deep"),
        ]:
            self.write(name, text)
            self.assert_refused(name, message)


if __name__ == "__main__":
    unittest.main()

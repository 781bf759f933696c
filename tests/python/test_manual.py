"""Runs every example of the README and of docs/, and follows their links.

A page's blocks run in order, in a folder that holds the examples. What happens depends on a block's language:

python  runs in one namespace for the page, where a warning is an error
sh      runs `axil` and `mpirun`. Of the project's scripts, which take minutes, it checks the names and options
json    is added to examples/network.json unless it is a whole model, saved as model.json, and simulated
csv     is saved under the last file name that the page has mentioned
c       is compiled into a program that has `model`, `sim` and `error`, and must leave no error
text    is output
"""

import contextlib
import importlib.util
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path

from support import EXAMPLES, NETWORK

import axil

ROOT = EXAMPLES.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```\n", re.S | re.M)
AXIL = os.environ["AXIL"]
LAUNCHER = shlex.split(os.environ.get("AXIL_LAUNCHER", ""))
LIBRARY = Path(os.environ["AXIL_LIBRARY"]).parent
EMULATED_GPU = os.environ.get("AXIL_EMULATED_GPU")
# The checks `release`, `install` and `wheel` of tools/test do what these do.
BUILDING = re.compile(r"(sudo apt|python3 -m venv|source|pip|meson|cc) |build/tests/")

PROGRAM = """#include <axil/axil.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
%s
int main(void)
{
    axil_model *model = NULL;
    axil_sim *sim = NULL;
    axil_error *error = NULL;
    axil_model_load("model.json", NULL, &model, NULL);
    axil_sim_create(model, NULL, &sim, NULL);
    {
%s
    }
    if (error)
        fputs(axil_error_message(error), stderr);
}
"""


def merged(base, addition):
    if isinstance(base, dict) and isinstance(addition, dict):
        return base | {key: merged(base.get(key), value) for key, value in addition.items()}
    return base + addition if isinstance(base, list) else addition


class Examples(unittest.TestCase):
    def execute(self, *words, **variables):
        # Not the process's own variables, to which mpi4py adds those of a rank.
        done = subprocess.run(words, capture_output=True, text=True, env=os.environ | variables, timeout=300)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def run_python(self, text):
        self.python_so_far += text
        for module in re.findall(r"^(?:import|from) (\w+)", self.python_so_far, re.M):
            if not importlib.util.find_spec(module) or (module == "mpi4py" and not LAUNCHER):
                self.skipTest(f"needs {module}")
        exec(text, self.names)

    def run_sh(self, text):
        for line in text.splitlines():
            words = shlex.split(line, comments=True)
            while "=" in words[0]:
                words.pop(0)
            words[0] = words[0].removeprefix("build/miniapp/")
            if words[0] == "axil" and "gpu" in words:
                if EMULATED_GPU:
                    self.execute(AXIL, *words[1:], "--tstop", "1", AXIL_GPU_PLUGIN=EMULATED_GPU)
            elif words[0] == "axil":
                self.execute(AXIL, *words[1:])
            elif words[0] == "mpirun":
                if LAUNCHER:
                    self.execute(*LAUNCHER, *[AXIL if word == "axil" else word for word in words[1:]])
            elif words[0] == "python3" and len(words) == 2:
                self.run_python(Path(words[1]).read_text())
            elif not BUILDING.match(" ".join(words)):
                self.assertTrue(os.access(ROOT / words[0], os.X_OK), line)
                options = [word for word in words if word.startswith("--")]
                usage = self.execute(sys.executable, ROOT / words[0], "--help").stdout if options else ""
                self.assertEqual([option for option in options if option not in usage], [])

    def run_json(self, text):
        whole = json.loads(text if text.startswith("{") else "{" + text + "}")
        model = whole if "format" in whole else merged(json.loads(NETWORK.read_text()), whole)
        Path("model.json").write_text(json.dumps(model))
        # What these lack, the page's next block supplies.
        if not re.search(r'"external"|"file": "\w+"', text):
            self.assertEqual(self.execute(AXIL, "run", "model.json", "--out", "run").stderr, "")

    def run_csv(self, text):
        Path(re.findall(r"`(\w+\.csv)`", self.text_so_far)[-1]).write_text(text)

    def run_c(self, text):
        functions, _, statements = text.rpartition("\n}\n\n") if "static " in text else ("", "", text)
        Path("example.c").write_text(PROGRAM % (functions and functions + "\n}", statements))
        flags = "-Wall", "-Werror", "-Wno-unused-variable", f"-I{ROOT}/include", f"-L{LIBRARY}", "-laxil", "-lm"
        self.execute("cc", "example.c", "-o", "example", *flags)
        self.assertEqual(self.execute("./example", LD_LIBRARY_PATH=str(LIBRARY)).stderr, "")

    def run_text(self, text):
        pass

    def run_page(self, page):
        shutil.copytree(EXAMPLES, "examples")
        shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)
        shutil.copy(NETWORK, "model.json")
        text, self.names, self.python_so_far = page.read_text(), {}, ""
        for block in BLOCK.finditer(text):
            self.text_so_far = text[: block.start()]
            with self.subTest(page=page.name, line=self.text_so_far.count("\n") + 1):
                getattr(self, f"run_{block[1]}")(block[2])

    def test_every_block_runs(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.environ.update(MPLBACKEND="agg", AXIL_PYTHON=sys.executable)
        for page in PAGES:
            with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
                os.chdir(folder)
                with warnings.catch_warnings():
                    warnings.simplefilter("error", axil.ModelWarning)
                    self.run_page(page)


class Pages(unittest.TestCase):
    def test_no_example_hides_outside_a_fence(self):
        for page in PAGES:
            self.assertEqual(re.findall(r"\n\n {4,}\S.*", BLOCK.sub("", page.read_text())), [], page.name)

    def test_links_lead_somewhere(self):
        broken = []
        for page in PAGES:
            prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", page.read_text()))
            for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
                target = page.parent / name if name else page
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor and target.exists() else []
                anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                if not target.exists() or (anchor and anchor not in anchors):
                    broken.append(f"{page.name}: {name}#{anchor}")
        self.assertEqual(broken, [])

    def test_the_readme_lists_every_page(self):
        self.assertEqual([page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()], [])


if __name__ == "__main__":
    unittest.main()

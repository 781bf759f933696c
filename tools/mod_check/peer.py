"""Asks NEURON for a mechanism's variables and for a model's results.

NEURON cannot unload a mechanism and a bad one can crash it, so each question gets a process of its own.
"""

import ctypes
import hashlib
import json
import multiprocessing
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import modelfile
import run_neuron
from neuron import h

from .build import NeuronError, library, neuron_home
from .source import Source

PATIENCE_SECONDS = 300
GLOBAL, PARAMETER, ASSIGNED, STATE = -1, 1, 2, 3  # MechanismStandard's kinds of variable.


@dataclass(frozen=True)
class Variables:
    """Default values by name. Each element of an array is named like rate[2]."""

    globals: dict[str, float]
    parameters: dict[str, float]
    assigned: dict[str, float]
    states: dict[str, float]


def describe(subject: Source, helpers: list[Source], work: Path) -> Variables:
    def answer(out: Path) -> None:
        kinds = [_defaults(subject, kind) for kind in (GLOBAL, PARAMETER, ASSIGNED, STATE)]
        (out / "variables.json").write_text(json.dumps(kinds))

    folder = _ask("variables", answer, [*helpers, subject], work)
    return Variables(*json.loads((folder / "variables.json").read_text()))


def simulate(path: Path, work: Path) -> Path:
    """The folder of NEURON's results for a model file."""
    model = modelfile.Model(path)
    question = json.dumps(json.loads(path.read_text()) | {"mechanisms": None})
    sources = [Source(file) for file in modelfile.mod_files(model.mechanisms)]
    return _ask(question, lambda out: run_neuron.simulate(model, out), sources, work)


def _defaults(subject: Source, kind: int) -> dict[str, float]:
    standard, text, found = h.MechanismStandard(subject.mechanism, kind), h.ref(""), {}
    for i in range(int(standard.count())):
        size = int(standard.name(text, i))
        is_suffixed = kind == GLOBAL or not subject.is_point
        name = text[0].removesuffix(f"_{subject.mechanism}") if is_suffixed else text[0]
        is_array = size > 1 or subject.has(rf"\b{name}\s*\[")
        for k in range(size):
            if kind == GLOBAL:
                value = getattr(h, text[0])[k] if is_array else getattr(h, text[0])
            else:
                value = standard.get(text[0], k) if kind == PARAMETER else 0.0
            found[f"{name}[{k}]" if is_array else name] = value
    return found


def _ask(question: str, answer: Callable[[Path], None], sources: list[Source], work: Path) -> Path:
    """The folder that `answer` filled, now or in an earlier run."""
    libraries = [library(source, work) for source in sources]
    programs = [Path(file).read_text() for file in (__file__, run_neuron.__file__, modelfile.__file__)]
    key = repr((question, [source.digest for source in sources], programs, h.nrnversion()))
    folder = work / "answers" / hashlib.sha256(key.encode()).hexdigest()[:16]
    if folder.exists():
        return folder
    folder.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        out, log = Path(scratch, "out"), Path(scratch, "log")
        out.mkdir()
        child = multiprocessing.get_context("fork").Process(target=_serve, args=(answer, libraries, out, log))
        child.start()
        child.join(PATIENCE_SECONDS)
        if child.is_alive():
            child.kill()
            child.join()
            raise NeuronError("it does not finish")
        if child.exitcode != 0:
            lines = log.read_text("latin-1").strip().splitlines() or [f"it ends with status {child.exitcode}"]
            raise NeuronError(next((line for line in lines if line.startswith("NEURON: ")), lines[-1])[:160])
        if not folder.exists():
            shutil.move(out, folder)
    return folder


def _serve(answer: Callable[[Path], None], libraries: list[Path], out: Path, log: Path) -> None:
    with open(log, "w") as file:
        os.dup2(file.fileno(), sys.stdout.fileno())
        os.dup2(file.fileno(), sys.stderr.fileno())
    # The libraries are not linked with NEURON, and find its functions this way.
    ctypes.CDLL(str(neuron_home() / "lib/libnrniv.so"), ctypes.RTLD_GLOBAL)
    for path in libraries:
        if not h.nrn_load_dll(str(path.resolve())):
            sys.exit("its library does not load")
    answer(out)

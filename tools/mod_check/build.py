"""Builds .mod files for NEURON, each into a library of its own, so that a bad file spoils no other.

This is what nrnivmodl does, less optimisation and with NEURON's headers precompiled, which is several times quicker.
"""

import hashlib
import importlib.util
import os
import re
import resource
import subprocess
import tempfile
from pathlib import Path

from .source import Source

FLAGS = ["-std=c++17", "-O0", "-ffp-contract=off", "-fPIC", "-w", "-DNRN_ENABLE_THREADS", "-DHAVE_CONFIG_H"]
HEADERS = re.compile(r'#include <stdio.h>\n.*?#include "neuron/cache/mechanism_range.hpp"\n', re.S)
TRANSLATOR_SECONDS = 30
TRANSLATOR_BYTES = 2 << 30


class NeuronError(Exception):
    """NEURON cannot build or run a file."""


def neuron_home() -> Path:
    spec = importlib.util.find_spec("neuron")
    if spec is None or spec.origin is None:
        raise SystemExit("this Python has no NEURON; `pip install neuron` adds it")
    return Path(spec.origin).parent / ".data"


def library(source: Source, work: Path) -> Path:
    """The file's library, built unless `work` has it. A refusal is remembered too."""
    built = work / "libraries" / f"{source.digest}.so"
    refusal = built.with_suffix(".refused")
    if refusal.exists():
        raise NeuronError(refusal.read_text())
    if built.exists():
        return built
    built.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        try:
            code = _translate(source, Path(scratch))
            built.with_suffix(".cpp").write_text(code, "latin-1")
            _compile(code, source, Path(scratch), work).replace(built)
        except NeuronError as error:
            refusal.write_text(str(error))
            raise
    return built


def _translate(source: Source, scratch: Path) -> str:
    # The translator can loop, allocating, on a malformed file.
    def limit_memory() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (TRANSLATOR_BYTES, TRANSLATOR_BYTES))

    home = neuron_home()
    file = scratch / f"{source.mechanism}.mod"
    file.write_bytes(source.path.read_bytes())
    places = {"MODLUNIT": str(home / "share/nrn/lib/nrnunits.lib"), "MODL_INCLUDE": str(source.path.resolve().parent)}
    try:
        done = subprocess.run(
            [home / "bin/nocmodl", file.name],
            cwd=scratch,
            env=os.environ | places,
            capture_output=True,
            timeout=TRANSLATOR_SECONDS,
            preexec_fn=limit_memory,
        )
    except subprocess.TimeoutExpired:
        raise NeuronError("its translator does not finish") from None
    if done.returncode != 0:
        said = [line for line in done.stderr.decode("latin-1").splitlines() if not line.startswith("Translating")]
        raise NeuronError("its translator says: " + " ".join(" ".join(said).split())[-160:])
    return file.with_suffix(".cpp").read_text("latin-1")


def _compile(code: str, source: Source, scratch: Path, work: Path) -> Path:
    command = [os.environ.get("CXX", "c++"), *FLAGS, f"-I{neuron_home() / 'include'}"]
    if headers := HEADERS.search(code):
        command += ["-include", str(_precompiled(headers[0], command, work))]
        code = code.replace(headers[0], "")
    (scratch / "file.cpp").write_text(
        f'{code}\nextern "C" void modl_reg() {{ _{source.mechanism}_reg(); }}\n', "latin-1"
    )
    command += [f"-I{source.path.resolve().parent}", "-shared", "file.cpp", "-o", "file.so"]
    done = subprocess.run(
        command, cwd=scratch, env=os.environ | {"LC_ALL": "C"}, capture_output=True, encoding="latin-1"
    )
    if done.returncode != 0:
        first = re.search(r"error: (.*)", done.stderr)
        raise NeuronError("its C++ does not compile: " + (first[1] if first else done.stderr)[:160])
    return scratch / "file.so"


def _precompiled(headers: str, command: list[str], work: Path) -> Path:
    key = hashlib.sha256(repr((headers, command)).encode()).hexdigest()[:16]
    header = work.resolve() / f"headers-{key}.hpp"
    if not header.with_suffix(".hpp.gch").exists():
        header.write_text(headers)
        partial = header.with_suffix(f".{os.getpid()}")
        subprocess.run([*command, "-x", "c++-header", header, "-o", partial], check=True)
        partial.replace(header.with_suffix(".hpp.gch"))
    return header

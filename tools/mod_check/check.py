"""Reaches a verdict on one file."""

import itertools
import json
import math
import os
import shutil
import subprocess
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from . import drive, peer, protocol, results
from .build import NeuronError
from .source import Source

TOLERANCE = 1e-4
PATIENCE_SECONDS = 600


class Outcome(Enum):
    AGREES = "agrees"
    AGREES_QUIET = "agrees without noise"
    BUILT_IN = "VecStim"
    NOTHING = "no mechanism"
    REAL_C = "real C"
    NO_NEURON = "NEURON fails"
    DIFFERS = "differs"
    FAILS = "Axil fails"


class Verdict(NamedTuple):
    outcome: Outcome
    detail: str = ""


@dataclass(frozen=True)
class Checker:
    axil: list[str]
    backend: str
    settings: protocol.Settings
    work: Path

    def check(self, subject: Source) -> Verdict:
        if subject.is_vecstim or subject.mechanism == "nothing":
            refusal = self._call("mod", subject.path)
            loaded = Verdict(Outcome.BUILT_IN if subject.is_vecstim else Outcome.NOTHING)
            return self._refused(subject, refusal) if refusal else loaded
        if subject.has_real_c and (refusal := self._call("mod", subject.path)):
            return self._refused(subject, refusal)
        try:
            model, expected = self.prepare(subject)
        except NeuronError as error:
            refusal = self._call("mod", subject.path)
            return Verdict(Outcome.NO_NEURON, f"{error}; " + (f"Axil says: {refusal}" if refusal else "Axil loads it"))
        got = model.with_name("axil")
        shutil.rmtree(got, ignore_errors=True)
        if refusal := self._call("run", model, "--out", got, "--backend", self.backend, "--threads", 1, "--quiet"):
            return self._refused(subject, refusal, model)
        if found := results.differences(got, expected, TOLERANCE):
            more = f", and {len(found) - 1} more" if len(found) > 1 else ""
            return Verdict(Outcome.DIFFERS, f"{found[0]}{more}; see {model}")
        return Verdict(Outcome.AGREES_QUIET if subject.uses_old_random else Outcome.AGREES, _summary(expected))

    def prepare(self, subject: Source) -> tuple[Path, Path]:
        """Returns the model file and the folder of NEURON's results."""
        variant = "-".join(map(str, [self.backend, *vars(self.settings).values()]))
        folder = self.work / "runs" / variant / f"{subject.path.stem}-{subject.digest[:8]}"
        folder.mkdir(parents=True, exist_ok=True)
        helpers = []
        if text := drive.text(subject):
            (folder / "drive.mod").write_text(text)
            helpers.append(Source(folder / "drive.mod"))
        variables = peer.describe(subject, helpers, self.work)
        files = {"mechanisms": [str(source.path.resolve()) for source in (*helpers, subject)]}
        model = folder / "model.json"
        for celsius, leak in itertools.product(protocol.TEMPERATURES, protocol.LEAKS):
            contents = protocol.model(subject, variables, self.settings, celsius, leak) | files
            model.write_text(json.dumps(contents, indent=1))
            expected = peer.simulate(model, self.work)
            voltages_mv = results.read_traces(expected)["v"]
            if protocol.is_swept(voltages_mv):
                break
        shutil.copytree(expected, folder / "neuron", dirs_exist_ok=True)
        if not all(abs(v) < 1000 for v in voltages_mv):
            raise NeuronError("its voltage diverges" if all(map(math.isfinite, voltages_mv)) else "its voltage is NaN")
        return model, expected

    def _call(self, *words: object) -> str | None:
        """Axil's complaint, if it fails."""
        variables = {"AXIL_CACHE": str(self.work / "axil-cache")} | dict(os.environ)
        command = [*self.axil, *map(str, words)]
        try:
            done = subprocess.run(
                command, env=variables, capture_output=True, text=True, errors="replace", timeout=PATIENCE_SECONDS
            )
        except subprocess.TimeoutExpired:
            return f"no answer in {PATIENCE_SECONDS} s"
        except OSError as error:
            raise SystemExit(f"cannot run {command[0]}: {error.strerror}") from None
        if done.returncode == 0:
            return None
        lines = [line for line in done.stderr.splitlines() if line.strip() and "warning:" not in line]
        return lines[0] if lines and done.returncode > 0 else f"it ends with status {done.returncode}"

    @staticmethod
    def _refused(subject: Source, refusal: str, model: Path | None = None) -> Verdict:
        if subject.has_real_c and not subject.is_vecstim and "VERBATIM" in refusal:
            return Verdict(Outcome.REAL_C, refusal)
        return Verdict(Outcome.FAILS, refusal + (f"; see {model}" if model else ""))


def _summary(expected: Path) -> str:
    """Shows how much the agreement is worth."""
    traces = results.read_traces(expected)
    del traces["time"]
    varying = sum(max(values) > min(values) for values in traces.values())
    spikes = sum(map(len, results.read_spikes(expected).values()))
    return f"{varying} of {len(traces)} traces vary" + (f", {spikes} spikes" if spikes else "")

"""What the steps share: folders, the device, and commands run under a deadline into a log."""

import os
import shlex
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


class CheckError(Exception):
    """Something failed."""


class NotRunError(Exception):
    """A step cannot be done on this machine."""


class Check:
    def __init__(
        self, work: Path, out: Path, morphologies: Path, mechanisms: Path, architectures: list[int], emulated: bool
    ) -> None:
        self.out, self.morphologies, self.architectures, self.emulated = out, morphologies, architectures, emulated
        self.build = work / "build"
        self.mechanisms = mechanisms
        self.scratch = work / "scratch"
        self.scratch.mkdir(parents=True, exist_ok=True)
        self.axil = self.build / "miniapp/axil"
        self.plugin = self.build / ("tests/emulator" if emulated else "src") / "libaxil-gpu.so"
        self.gpu: dict[str, Any] = {}
        self.benchmarks: dict[str, Any] = {}

    def begin(self, step: str, deadline: float) -> None:
        self.log, self.deadline = self.out / f"{step}.log", deadline
        self.log.write_text("")

    def run(self, *words: object, **variables: object) -> tuple[int, str]:
        """Returns the exit status and the output, which the step's log gains too."""
        command = [str(word) for word in words]
        variables = {"AXIL_GPU_PLUGIN": self.plugin, "AXIL_CACHE": self.build / "cache", **variables}
        settings = {name: str(value) for name, value in variables.items()}
        with open(self.log, "a") as log:
            print("$", shlex.join([*map("=".join, settings.items()), *command]), file=log, flush=True)
            first_byte = log.tell()
            process = subprocess.Popen(
                command, env=os.environ | settings, cwd=ROOT, stdout=log, stderr=log, start_new_session=True
            )
        try:
            status = process.wait(self.deadline - time.monotonic())
        except subprocess.TimeoutExpired:
            raise CheckError(f"the time ran out during {Path(command[0]).name}; run this step alone") from None
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        return status, self.log.read_bytes()[first_byte:].decode(errors="replace")

    def require(self, *words: object, **variables: object) -> str:
        status, output = self.run(*words, **variables)
        if status != 0:
            raise CheckError(f"{Path(str(words[0])).name} ended with status {status}")
        return output

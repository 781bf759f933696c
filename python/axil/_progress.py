"""A progress bar."""

import shutil
import sys
import threading
import time
from typing import TextIO

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.2
_BAR_WIDTH = 30


def _display() -> TextIO | None:
    """Where a bar can be redrawn. Workers show none, since theirs would overwrite each other."""
    processes = sys.modules.get("multiprocessing")
    if threading.current_thread() is not threading.main_thread() or (processes and processes.parent_process()):
        return None
    # Notebooks paint standard error red.
    if type(sys.stdout).__module__.partition(".")[0] == "ipykernel":
        return sys.stdout
    return sys.stderr if hasattr(sys.stderr, "isatty") and sys.stderr.isatty() else None


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


class Bar:
    """A line of text that appears once a run has lasted a while."""

    def __init__(self, start_ms: float) -> None:
        self._start_ms = start_ms
        self._start_seconds = time.monotonic()
        self._next_seconds = self._start_seconds + _QUIET_SECONDS
        self._drawn = 0

    def __call__(self, time_ms: float, until_ms: float) -> None:
        now_seconds = time.monotonic()
        if now_seconds < self._next_seconds or time_ms <= self._start_ms:
            return
        self._next_seconds = now_seconds + _REDRAW_SECONDS
        done = (time_ms - self._start_ms) / (until_ms - self._start_ms)
        left = _duration((now_seconds - self._start_seconds) * (1 - done) / done)
        bar = "#" * int(done * _BAR_WIDTH)
        line = f"[{bar:<{_BAR_WIDTH}}] {done:4.0%}  {time_ms:.1f} of {until_ms:g} ms, {left} left"
        line = line[: shutil.get_terminal_size().columns - 1].ljust(self._drawn)
        self._drawn = len(line)
        self._write("\r" + line)

    def erase(self) -> None:
        if self._drawn:
            self._write("\r" + " " * self._drawn + "\r")

    def _write(self, text: str) -> None:
        try:
            stream = _display()
            if stream:
                stream.write(text)
                stream.flush()
        except (BrokenPipeError, ValueError):
            # A display that has been closed is no reason to stop a run.
            self._next_seconds = float("inf")

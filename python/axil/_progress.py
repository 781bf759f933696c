"""What happens during a run: the library's calls back into Python, and a progress bar."""

import ctypes
import shutil
import sys
import threading
import time
from collections.abc import Callable, Generator
from typing import Any, TextIO

from ._library import ProgressFunction

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.2
_BAR_WIDTH = 30

# It ignores the library's three arguments, as C's calling conventions allow.
_Resume = ctypes.CFUNCTYPE(ctypes.c_int32)


def _ticks(actions: list[Callable[[], None]], raised: list[BaseException]) -> Generator[int, None, None]:
    """Yields the progress function's results.

    Python runs a pending signal handler on entering a function, before any `try` in it, and ctypes would print and
    drop the exception. A generator is resumed inside its `try`, so Ctrl-C and its like are always caught here.
    The outer `try` is for a second signal, whose handler runs just after the first's.
    """
    while True:
        try:
            while True:
                try:
                    while True:
                        yield 1 if raised else 0
                        # A local name for it would keep the simulation alive, in a cycle.
                        actions[0]()
                except BaseException as exception:
                    if not actions:
                        return  # No run is on, so the generator is being closed.
                    raised.append(exception)
        except BaseException as exception:
            raised.append(exception)


class Watcher:
    """A progress function that calls `actions[0]`, which is there only during a run.

    It cancels the run once an exception is in `raised`.
    """

    def __init__(self) -> None:
        self.actions: list[Callable[[], None]] = []
        self.raised: list[BaseException] = []
        ticks = _ticks(self.actions, self.raised)
        next(ticks)
        self._resume = _Resume(ticks.__next__)
        # By address, since ctypes.cast would make a reference cycle.
        self.function: Any = ProgressFunction(ctypes.c_void_p.from_address(ctypes.addressof(self._resume)).value or 0)

    def take_exception(self) -> BaseException:
        """The latest, without the generator's frame: clearing a traceback's frames would close the generator."""
        exception = self.raised.pop()
        return exception.with_traceback(exception.__traceback__ and exception.__traceback__.tb_next)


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

"""The library's calls back into Python, made so that no exception is lost, not even Ctrl-C's."""

import ctypes
from collections.abc import Callable, Generator
from typing import Any


class Span(ctypes.Structure):
    """The arguments of axil_generator_fn that matter."""

    _fields_ = [("start_ms", ctypes.c_double), ("stop_ms", ctypes.c_double)]


class Rows(ctypes.Structure):
    """The arguments of axil_rows_fn that matter."""

    _fields_ = [("values", ctypes.c_void_p), ("count", ctypes.c_int64)]


def _answers(actions: list[Callable[[Any], None]], raised: list[BaseException]) -> Generator[int, Any, None]:
    """Yields the callback's results.

    Python runs a pending signal handler on entering a function, before any `try` in it, and ctypes would print and
    drop the exception. A generator is resumed inside its `try`, so Ctrl-C and its like are always caught here.
    The outer `try` is for a second signal, whose handler runs just after the first's.
    """
    while True:
        try:
            while True:
                try:
                    while True:
                        argument = yield 1 if raised else 0
                        # A local name for the action would keep its simulation alive, in a cycle.
                        actions[0](argument)
                except BaseException as exception:
                    if not actions:
                        return  # No call is on, so the generator is being closed.
                    raised.append(exception)
        except BaseException as exception:
            raised.append(exception)


class Callback:
    """A C function at `address` that calls `actions[0]`, which is there only while the library may call.

    It asks the library to stop once an exception is in `raised`, which several callbacks may share.

    A generator takes one value, of the type `argument`. On x86-64 and 64-bit Arm, a struct of two doubles or two
    words travels in the registers of the first two such arguments, and the other arguments can be ignored.
    """

    def __init__(self, argument: Any, raised: list[BaseException]) -> None:
        self.actions: list[Callable[[Any], None]] = []
        answers = _answers(self.actions, raised)
        next(answers)
        self._function = ctypes.CFUNCTYPE(ctypes.c_int32, argument)(answers.send)
        # Not by ctypes.cast, which would make a reference cycle.
        self.address = ctypes.c_void_p.from_address(ctypes.addressof(self._function)).value


def take_exception(raised: list[BaseException]) -> BaseException:
    """The latest, without the generator's frame: clearing a traceback's frames would close the generator."""
    exception = raised.pop()
    raised.clear()
    return exception.with_traceback(exception.__traceback__ and exception.__traceback__.tb_next)

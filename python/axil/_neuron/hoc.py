"""Access to NEURON, which is imported only when it is needed."""

import contextlib
import io
import os
import pickle
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from .._errors import InputError

Reply = Callable[[Any], NoReturn]


def interpreter() -> Any:
    """NEURON's `h`."""
    try:
        import neuron
    except ImportError as error:
        raise ImportError("importing a NEURON model needs NEURON 9 or later: pip install neuron") from error
    if int(neuron.__version__.split(".")[0]) < 9:
        raise ImportError(f"NEURON is version {neuron.__version__}; importing a model needs 9 or later")
    return neuron.h


def suffixed(name: str, mechanism: str) -> str:
    """rate[2] of hh is rate_hh[2]."""
    stem, bracket, rest = name.partition("[")
    return f"{stem}_{mechanism}{bracket}{rest}"


def read(owner: Any, name: str) -> Any:
    """An attribute, or one element of it, such as rate[2]."""
    stem, _, index = name.partition("[")
    found = getattr(owner, stem)
    return found[int(index[:-1])] if index else found


def write(owner: Any, name: str, value: float) -> None:
    stem, _, index = name.partition("[")
    if index:
        getattr(owner, stem)[int(index[:-1])] = value
    else:
        setattr(owner, stem, value)


def reference(owner: Any, name: str) -> Any:
    return read(owner, f"_ref_{name}")


def class_of(thing: Any) -> str:
    return str(thing.hname().partition("[")[0])


def printed(action: Callable[[], object]) -> str:
    """Some things NEURON tells only by printing them."""
    with contextlib.redirect_stdout(io.StringIO()) as text:
        action()
    return text.getvalue()


def in_copy(h: Any, purpose: str, work: Callable[[Reply], Any]) -> Any:
    """Runs `work` in a forked copy of this process, so that the user's model stays as it is.

    The result is what `work` returns, or what it passes to its argument, which ends the copy at once.
    """
    sys.stdout.flush()
    sys.stderr.flush()
    reading, writing = os.pipe()
    with open(reading, "rb") as answers:
        with open(writing, "wb") as pipe, _without_workers(h), warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # Of other threads, which the copy does not use.
            child = os.fork()
            if child == 0:
                _serve(work, pipe)
        try:
            answer = answers.read()
        except BaseException:
            os.kill(child, signal.SIGKILL)
            raise
        finally:
            with contextlib.suppress(ChildProcessError):
                os.waitpid(child, 0)
    succeeded, result = pickle.loads(answer) if answer else (False, "it ended its process")
    if not succeeded:
        raise InputError(f"NEURON failed to {purpose}: {result}")
    return result


@contextlib.contextmanager
def _without_workers(h: Any) -> Iterator[None]:
    """A copy has no worker threads, and would wait for them forever."""
    context = h.ParallelContext()
    if not context.nworker():
        yield
        return
    threads = context.nthread()
    context.nthread(threads, 0)
    try:
        yield
    finally:
        context.nthread(threads, 1)


def _serve(work: Callable[[Reply], Any], pipe: io.BufferedWriter) -> NoReturn:
    def send(succeeded: bool, result: Any) -> NoReturn:
        pipe.write(pickle.dumps((succeeded, result)))
        pipe.flush()
        os._exit(0)

    try:
        quiet = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(quiet, descriptor)
        sys.stdout, sys.stderr = io.StringIO(), io.StringIO()
        complaints = sys.stderr
        try:
            send(True, work(lambda result: send(True, result)))
        except Exception as error:
            send(False, f"{complaints.getvalue()[-1000:]}{error}")
    finally:
        os._exit(1)

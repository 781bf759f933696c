"""The processes that share a simulation, kept in step whatever Python raises on one of them."""

import functools
import operator
import sys
from ctypes import byref, c_void_p
from types import TracebackType
from typing import Any

from . import _library
from ._errors import Error, InputError
from ._library import Handle, RanksOptions, function


class Alone:
    """A process that shares its simulation with none. Calls are made within `with`, as for `Ranks`."""

    handle: Handle | None = None
    index, count = 0, 1

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, exception: BaseException | None, traceback: TracebackType | None) -> None:
        pass

    def status_of(self, name: str, *arguments: Any) -> int:
        return _library.status_of(name, *arguments)


class Ranks(Alone):
    """Before each call of the library, and at the end of a `with` block, the ranks agree that none has raised.

    A rank that raises therefore meets the others at their next agreement, wherever that is, and they raise too.
    """

    def __init__(self, communicator: Any) -> None:
        options = RanksOptions(communicator=_address_of(communicator))
        self.handle = Handle("axil_ranks_create", "axil_ranks_destroy", options)
        self.index = function("axil_ranks_index")(self.handle.pointer)
        self.count = function("axil_ranks_count")(self.handle.pointer)
        self._agree = functools.partial(function("axil_ranks_agree"), self.handle.pointer)
        # The library stores this itself, so that no interrupt can hide that an agreement has failed.
        self._failure = c_void_p()

    def __exit__(self, kind: object, exception: BaseException | None, traceback: TracebackType | None) -> None:
        try:
            if exception is None:
                self._check(0 if self._failure else self._agree(0, None, byref(self._failure)))
            elif not self._failure:
                self._agree(_library.status_for(exception), self._account(exception), byref(self._failure))
        finally:
            failure, self._failure = self._failure, c_void_p()
            function("axil_error_destroy")(failure)

    def status_of(self, name: str, *arguments: Any) -> int:
        status = 0
        if not self._failure:
            steps = (
                functools.partial(self._agree, 0, None, byref(self._failure)),
                functools.partial(function(name), *arguments),
            )
            # No Python code runs between the two, so no signal handler can keep one rank from the call.
            status = next(filter(None, map(operator.methodcaller("__call__"), steps)), 0)
        self._check(status)
        return status

    def _check(self, status: int) -> None:
        if self._failure:
            raise _library.exception_for(status or _library.CANCELLED, self._failure)

    def _account(self, exception: BaseException) -> bytes:
        try:
            text = str(exception)
        except Exception:
            text = ""
        if not isinstance(exception, Error):
            text = type(exception).__name__ + (f": {text}" if text else "")
        return f"rank {self.index}: {text}".replace("\0", " ").encode(errors="replace")


def _address_of(communicator: Any) -> int:
    # Whoever has a communicator has imported this, and importing it here would start MPI.
    mpi = sys.modules.get("mpi4py.MPI")
    if mpi is None or not isinstance(communicator, mpi.Intracomm) or communicator == mpi.COMM_NULL:
        kind = "MPI.COMM_NULL" if mpi and communicator == mpi.COMM_NULL else f"a {type(communicator).__name__}"
        raise InputError(f"communicator: is {kind}; expected one of mpi4py, such as MPI.COMM_WORLD")
    return int(mpi._addressof(communicator))

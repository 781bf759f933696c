"""The C interface of include/axil/axil.h. ctypes releases the GIL during every call."""

import ctypes
import functools
import json
import os
import weakref
from collections.abc import Callable
from ctypes import POINTER, byref, c_char_p, c_double, c_int32, c_int64, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from ._errors import Error, InputError, NumericalError, OutOfMemoryError, PlatformError
from ._messages import reworded

POPULATIONS, DETECTORS, TRACES, WARNINGS, FILES, MONITORS = 1, 2, 3, 4, 5, 6

CANCELLED = 4


class Cancelled(Error):
    """A callback, or another rank, raised an exception."""


_EXCEPTIONS = {1: InputError, 2: OutOfMemoryError, 3: NumericalError, CANCELLED: Cancelled, 5: PlatformError}


class _Sized(ctypes.Structure):
    def __init__(self, **fields: Any) -> None:
        super().__init__(size=ctypes.sizeof(self), **fields)


class ModelOptions(_Sized):
    _fields_ = [
        ("size", c_uint64),
        ("threads", c_int64),
        ("mechanisms", POINTER(c_char_p)),
        ("n_mechanisms", c_int64),
        ("tables", c_void_p),
        ("unvaried", c_int64),
        ("run", c_char_p),
        ("n_ranks", c_int64),
    ]


class SimOptions(_Sized):
    _fields_ = [
        ("size", c_uint64),
        ("threads", c_int64),
        ("group_size", c_int64),
        ("backend", c_char_p),
        ("progress", c_void_p),
        ("progress_context", c_void_p),
        ("ranks", c_void_p),
    ]


class RanksOptions(_Sized):
    _fields_ = [("size", c_uint64), ("communicator", c_void_p), ("dry_run_ranks", c_int64)]


class SpikeArrays(_Sized):
    _fields_ = [
        ("size", c_uint64),
        ("capacity", c_int64),
        ("time_ms", c_void_p),
        ("population", c_void_p),
        ("cell", c_void_p),
        ("detector", c_void_p),
        ("copy", c_void_p),
    ]


_OUT = POINTER(c_void_p)

# The result's type, then the arguments'.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "axil_version": (c_char_p,),
    "axil_error_message": (c_char_p, c_void_p),
    "axil_error_destroy": (None, c_void_p),
    "axil_text_destroy": (None, c_void_p),
    "axil_devices_inspect": (c_int32, _OUT, _OUT),
    "axil_mechanism_inspect": (c_int32, c_char_p, _OUT, _OUT),
    "axil_tables_create": (c_int32, _OUT, _OUT),
    "axil_tables_destroy": (None, c_void_p),
    "axil_tables_add": (c_int32, c_void_p, c_char_p, c_char_p, c_void_p, c_int64, _OUT),
    "axil_model_load": (c_int32, c_char_p, POINTER(ModelOptions), _OUT, _OUT),
    "axil_model_parse": (c_int32, c_char_p, c_char_p, POINTER(ModelOptions), _OUT, _OUT),
    "axil_model_destroy": (None, c_void_p),
    "axil_model_tstop_ms": (c_double, c_void_p),
    "axil_model_copies": (c_int64, c_void_p),
    "axil_model_count": (c_int64, c_void_p, c_int32),
    "axil_model_text": (c_char_p, c_void_p, c_int32, c_int64),
    "axil_model_inspect": (c_int32, c_void_p, _OUT, _OUT),
    "axil_model_monitor_inspect": (c_int32, c_void_p, c_int64, _OUT, _OUT),
    "axil_model_export": (c_int32, c_void_p, c_char_p, c_void_p, c_void_p, _OUT),
    "axil_ranks_create": (c_int32, POINTER(RanksOptions), _OUT, _OUT),
    "axil_ranks_destroy": (None, c_void_p),
    "axil_ranks_count": (c_int64, c_void_p),
    "axil_ranks_index": (c_int64, c_void_p),
    "axil_ranks_agree": (c_int32, c_void_p, c_int32, c_char_p, _OUT),
    "axil_sim_create": (c_int32, c_void_p, POINTER(SimOptions), _OUT, _OUT),
    "axil_sim_destroy": (None, c_void_p),
    "axil_sim_run": (c_int32, c_void_p, c_double, _OUT),
    "axil_sim_reset": (c_int32, c_void_p, _OUT),
    "axil_sim_time_ms": (c_double, c_void_p),
    "axil_sim_spike_count": (c_int64, c_void_p),
    "axil_sim_trace_sample_count": (c_int64, c_void_p),
    "axil_sim_take_spikes": (c_int64, c_void_p, POINTER(SpikeArrays)),
    "axil_sim_take_traces": (c_int64, c_void_p, c_int64, c_void_p, c_void_p),
    "axil_sim_monitor_sample_count": (c_int64, c_void_p, c_int64),
    "axil_sim_take_monitor": (c_int64, c_void_p, c_int64, c_int64, c_void_p, c_void_p),
    "axil_sim_get": (c_int32, c_void_p, c_char_p, c_void_p, c_int64, POINTER(c_int64), _OUT),
    "axil_sim_set": (c_int32, c_void_p, c_char_p, c_void_p, c_int64, _OUT),
    "axil_sim_inject": (c_int32, c_void_p, c_char_p, c_void_p, c_void_p, c_int64, _OUT),
    "axil_sim_set_generator": (c_int32, c_void_p, c_char_p, c_void_p, c_void_p, _OUT),
    "axil_sim_emit": (c_int32, c_void_p, c_void_p, c_void_p, c_void_p, c_int64, _OUT),
    "axil_sim_checkpoint": (c_int32, c_void_p, c_char_p, _OUT),
    "axil_sim_resume": (c_int32, c_void_p, c_char_p, _OUT),
    "axil_sim_report": (c_int32, c_void_p, _OUT, _OUT),
}


@functools.cache
def _load() -> ctypes.CDLL:
    own = Path(__file__).absolute().parent / "lib" / "libaxil.so.0"
    path = str(own) if own.exists() else os.environ.get("AXIL_LIBRARY")
    if not path:
        raise PlatformError(f"{own} is missing; install the package with pip, or set AXIL_LIBRARY to a libaxil.so")
    try:
        return ctypes.CDLL(path)
    except OSError as error:
        raise PlatformError(f"cannot load Axil's library: {error}") from None


@functools.cache
def function(name: str) -> Any:
    """One of the library's functions, bound when it is first needed."""
    library = _load()
    try:
        bound = library[name]
    except AttributeError:
        raise PlatformError(f"{library._name} has no {name}; expected the library of this package's version") from None
    bound.restype, *argument_types = _SIGNATURES[name]
    bound.argtypes = argument_types
    return bound


def exception_for(status: int, error: c_void_p) -> Error:
    message = function("axil_error_message")(error).decode(errors="replace")
    return _EXCEPTIONS.get(status, Error)(reworded(message))


def status_for(exception: BaseException) -> int:
    return next((status for status, kind in _EXCEPTIONS.items() if isinstance(exception, kind)), CANCELLED)


def status_of(name: str, *arguments: Any) -> int:
    status: int = function(name)(*arguments)
    return status


def call(name: str, *arguments: Any, through: Callable[..., int] = status_of) -> None:
    """Calls a function that returns a status, and raises its error. Ranks call `through` their own function."""
    error = c_void_p()
    try:
        status = through(name, *arguments, byref(error))
        if status:
            raise exception_for(status, error)
    finally:
        if error:
            function("axil_error_destroy")(error)


def call_for_json(name: str, *arguments: Any, through: Callable[..., int] = status_of) -> Any:
    """Calls a function that returns JSON text, and parses that."""
    text = c_void_p()
    try:
        call(name, *arguments, byref(text), through=through)
        return json.loads(ctypes.string_at(text).decode(errors="replace"))
    finally:
        function("axil_text_destroy")(text)


class Handle:
    """Owns one of the library's objects, until `close` or until it is collected. The one it `needs` outlives it."""

    def __init__(
        self,
        create: str,
        destroy: str,
        *arguments: Any,
        needs: "Handle | None" = None,
        through: Callable[..., int] = status_of,
    ) -> None:
        self.pointer = c_void_p()
        # Registered first, so that an interrupt just after the call leaks nothing.
        self.close = weakref.finalize(self, _destroy, function(destroy), self.pointer, needs)
        # At exit, a daemon thread may still be using the object.
        self.close.atexit = False
        call(create, *arguments, byref(self.pointer), through=through)


def _destroy(destroy: Callable[[c_void_p], None], pointer: c_void_p, needed: Handle | None) -> None:
    destroy(pointer)

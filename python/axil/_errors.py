"""Exceptions and warnings. Those that come from the library carry its message."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._result import Result


class Error(Exception):
    """The base of Axil's exceptions. If a run failed, `result` holds its results so far."""

    result: Result | None = None


class InputError(Error, ValueError):
    """A file, model, option or argument is wrong."""


class OutOfMemoryError(Error, MemoryError):
    """There is not enough memory."""


class NumericalError(Error, ArithmeticError):
    """A voltage was not plausible, or a mechanism could not go on."""


class PlatformError(Error):
    """The operating system, the C compiler or a device failed."""


class ModelWarning(UserWarning):
    """Something in a model was repaired or has no effect."""

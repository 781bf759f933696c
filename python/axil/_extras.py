"""Packages that only some features need."""

import importlib
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Imports a module, or says which of Axil's extras brings it."""
    package = module.partition(".")[0]
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != package:
            raise
        message = f"this needs {package}, which Axil's extra '{extra}' brings; or: pip install {package}"
        raise ModuleNotFoundError(message, name=package) from None

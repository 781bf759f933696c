"""Axil simulates multi-compartment neurons, with NEURON's names, units and numbers.

    model = axil.Model(tstop=50)
    cell = model.cell("ball")
    cell.section("soma", length=20, diameter=20)
    cell.paint("soma", insert={"hh": {}})
    cell.place("step", at="soma(0.5)", mechanism="IClamp", set={"delay": 5, "dur": 40, "amp": 0.2})
    model.population("cells", cell="ball")
    model.record("v", at="soma(0.5)")
    result = axil.Simulation(model).run()

`Model.load` reads a model file, and `from_neuron` imports what NEURON holds in this process.
"""

import importlib
from typing import TYPE_CHECKING, Any

from . import _library
from ._cell import Cell
from ._convergence import Convergence, converge
from ._errors import Error, InputError, ModelWarning, NumericalError, OutOfMemoryError, PlatformError
from ._model import Model
from ._monitors import Monitor
from ._result import Result
from ._simulation import Simulation

__all__ = [
    "Cell",
    "Convergence",
    "Error",
    "InputError",
    "Model",
    "ModelWarning",
    "Monitor",
    "NumericalError",
    "OutOfMemoryError",
    "PlatformError",
    "Result",
    "Simulation",
    "__version__",
    "compare_with_neuron",
    "converge",
    "from_neuron",
    "plots",
]

# Tracebacks and pickles then name the package, and not a private module.
for _class in filter(lambda member: isinstance(member, type), [*globals().values()]):
    if _class.__name__ in __all__:
        _class.__module__ = __name__

if TYPE_CHECKING:
    from . import plots as plots
    from ._neuron import compare_with_neuron, from_neuron

    __version__: str
else:

    def __getattr__(name: str) -> Any:
        if name in ("from_neuron", "compare_with_neuron"):
            return getattr(importlib.import_module("._neuron", __name__), name)
        if name == "plots":
            return importlib.import_module(".plots", __name__)
        if name == "__version__":
            return _library.function("axil_version")().decode()
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__

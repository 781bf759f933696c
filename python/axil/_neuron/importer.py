"""axil.from_neuron."""

import math
import numbers
import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, cast

from .._errors import InputError, ModelWarning
from .._model import Model
from .hoc import interpreter
from .locations import Locations
from .mechanisms import Catalogue
from .problems import Problems
from .translation import Translation

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class ImportedModel(Model):
    """A model that knows where NEURON's objects went."""

    _locations: Locations
    _trains_end_ms: float

    def locate(self, thing: Any) -> dict[str, Any]:
        """The keywords that name a NEURON section, segment, point process or NetCon in this model."""
        return self._locations.find(thing)


def from_neuron(
    mechanisms: Paths = (),
    *,
    record: Mapping[str, Any] | None = None,
    tstop: float | None = None,
    dt: float | None = None,
    v_init: float | None = None,
    celsius: float | None = None,
    threshold: float | None = -10.0,
    ignore: str | Iterable[str] = (),
) -> ImportedModel:
    """Makes a model of everything that is instantiated in NEURON, and leaves NEURON as it is.

    `mechanisms` are .mod files or folders to use in place of those that NEURON compiled. `record` maps
    names to segments, to pairs of a segment or point process and a variable, or to references such as
    soma(0.5)._ref_v. Run settings default to NEURON's. A cell that is the source of no NetCon gets a
    detector with `threshold` at its soma.
    One InputError lists all that cannot be carried over; `ignore` names the kinds to go without.
    """
    settings = {"tstop": tstop, "dt": dt, "v_init": v_init, "celsius": celsius}
    return translate(mechanisms, record, settings, threshold, ignore)[0]


def translate(
    mechanisms: Paths,
    record: Mapping[str, Any] | None,
    settings: dict[str, float | None],
    threshold: float | None,
    ignore: str | Iterable[str],
) -> tuple[ImportedModel, Translation]:
    h = interpreter()
    if record is not None and not isinstance(record, Mapping):
        raise InputError(f'record: is {record!r}; expected a dict such as {{"v": soma(0.5)}}')
    problems = Problems(ignore)
    paths = [mechanisms] if isinstance(mechanisms, str | os.PathLike) else mechanisms
    translation = Translation(h, _run_settings(h, settings), Catalogue(h, paths, problems), problems)
    translation.translate(record, threshold)
    for message in translation.warnings:
        warnings.warn(message, ModelWarning, stacklevel=3)
    model = cast(ImportedModel, ImportedModel.from_dict(translation.data, tables=translation.tables))
    model._locations = translation.locations
    model._trains_end_ms = translation.data["run"]["tstop"] if translation.trains_go_on else math.inf
    return model, translation


def _run_settings(h: Any, given: dict[str, float | None]) -> dict[str, Any]:
    run: dict[str, Any] = {"v_init": -65.0}
    for name, value in given.items():
        if value is None and h.name_declared(name):
            value = getattr(h, name)
        if value is None:
            continue
        if not isinstance(value, numbers.Real) or not math.isfinite(value):
            raise InputError(f"{name}: is {value!r}; expected a finite number")
        run[name] = float(value)
    if "tstop" not in run:
        raise InputError("tstop: NEURON has none without stdrun.hoc; expected it as an argument")
    if run["tstop"] < 0 or run["dt"] <= 0:
        raise InputError(f"tstop is {run['tstop']:g} and dt {run['dt']:g}; expected zero or more, and more than zero")
    return run | {"method": "crank-nicolson" if h.secondorder else "backward-euler"}

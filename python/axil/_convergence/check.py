"""Runs a model as given and refined."""

import contextlib
import copy
import warnings
from collections.abc import Iterator

import numpy as np

from .._errors import InputError, ModelWarning, NumericalError, OutOfMemoryError
from .._model import Model
from .._result import Result
from .._simulation import Simulation
from .._values import Index, listed
from . import caveats
from .distances import compare_spikes, compare_traces
from .outcome import Convergence, Refinement

# What each divides the step by, and multiplies the segments by.
_REFINEMENTS = {"step": (2, 1), "segments": (1, 3), "both": (2, 3)}


@contextlib.contextmanager
def _without_warnings() -> Iterator[None]:
    """The model as given has issued them."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ModelWarning)
        yield


def _variant(model: Model, dt_ms: float, step_divisor: int, subdivide: int) -> Model:
    """Without monitors, and with times that are whole steps of `dt_ms`, so that half that step rounds them alike."""
    variant = copy.copy(model)
    variant._data = {key: part for key, part in model._data.items() if key != "monitors"}
    variant._data["run"] = {
        **model.run,
        "tstop": round(model.run["tstop"] / dt_ms) * dt_ms,
        "sample": max(1, round(model.run.get("sample", 0) / dt_ms)) * dt_ms,
        "dt": dt_ms / step_divisor,
        "subdivide": subdivide,
    }
    return variant


def converge(model: Model, *, threads: Index = 0, backend: str = "auto", progress: bool = True) -> Convergence:
    """Runs a model as given, with half the step, with three times the segments, and with both.

    The result says how far spikes and traces moved, and prints as a table. The model is not changed.
    `threads` and `backend` are those of Simulation, and `progress` that of its `run`.
    """
    if not isinstance(model, Model):
        raise InputError(f"model: is a {type(model).__name__}; expected an axil.Model, as from axil.Model.load")
    described = model.inspect()
    if external := model._compile().external:
        raise InputError(
            f"convergence: {listed(external)} would need a generator of your own for each run; expected spikes that"
            " are given, poisson or regular"
        )
    dt_ms, subdivide = float(model.run.get("dt", described["run"]["dt"])), described["run"]["subdivide"]
    variants = {key: _variant(model, dt_ms, key[0], subdivide * key[1]) for key in [(1, 1), *_REFINEMENTS.values()]}

    def run(step_divisor: int, segment_factor: int) -> Result:
        with _without_warnings():
            simulation = Simulation(variants[step_divisor, segment_factor], threads=threads, backend=backend)
        with simulation, contextlib.nullcontext() if step_divisor == segment_factor == 1 else _without_warnings():
            return simulation.run(progress=progress)

    given = run(1, 1)
    notes = [*caveats.of_noise(described), *caveats.of_stopped_copies("as given", given)]
    refinements, skipped = {}, {}
    why_segments_stay = caveats.why_segments_stay(model._data, described)
    per_segment = caveats.per_segment(model._data, given)
    for name, (step_divisor, segment_factor) in _REFINEMENTS.items():
        if segment_factor > 1 and why_segments_stay:
            skipped[name] = why_segments_stay
            continue
        try:
            refined = run(step_divisor, segment_factor)
        except (InputError, NumericalError, OutOfMemoryError) as error:
            skipped[name] = str(error)
            continue
        spikes, shifts_ms = compare_spikes(given, refined)
        traces = compare_traces(given, refined, left_out=per_segment if segment_factor > 1 else ())
        refinements[name] = Refinement(refined, spikes, traces, shifts_ms)
        notes += caveats.of_stopped_copies(name, refined)

    if per_segment and refinements.keys() - {"step"}:
        notes.append(f"A total over one segment shrinks with it, so finer segments leave out {listed(per_segment)}.")
    if described["junctions"] and refinements.keys() - {"step"}:
        notes += caveats.of_junctions(described, variants[_REFINEMENTS["segments"]].inspect())
    if any(np.isfinite(refinement.spikes["diverges"]).any() for refinement in refinements.values()):
        notes += caveats.of_divergence(described)
    if model._data.get("monitors"):
        notes.append("Monitors are left out; only the entries of record are compared.")
    return Convergence(given, refinements, skipped, notes)

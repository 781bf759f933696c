"""axil.compare_with_neuron."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

import numpy as np

from .._errors import InputError
from .._result import Result
from .._simulation import Simulation
from .hoc import class_of, in_copy, interpreter, reference
from .importer import Paths, translate
from .network import Source
from .translation import Translation
from .trials import has_own_init, use_fixed_steps

# A trace that stays flat has no range to take a share of.
_ROUNDING = 1e-9
_SAME_TIME_MS = 1e-6


@dataclass(frozen=True)
class Difference:
    """Two values of a trace, or two times of a spike, of which one is None if that spike is missing."""

    time: float
    name: str
    is_spike: bool
    neuron: float | None
    axil: float | None

    def __str__(self) -> str:
        if not self.is_spike:
            return f"trace {self.name!r} is {self.neuron:.9g} in NEURON and {self.axil:.9g} in Axil"
        neuron, axil = ("never" if time is None else f"at {time:.10g} ms" for time in (self.neuron, self.axil))
        return f"{self.name} next fires {neuron} in NEURON and {axil} in Axil"


@dataclass(frozen=True, repr=False)
class Comparison:
    """True if the simulators agree. `differences` has the first of each trace and source, earliest first."""

    differences: list[Difference]
    largest_error: float
    result: Result
    neuron_traces: dict[str, Any] = field(compare=False)
    _half_step_ms: float | None = None

    def __bool__(self) -> bool:
        return not self.differences

    def __repr__(self) -> str:
        traces = f"traces differ by at most {self.largest_error:.2g} of their range"
        if self:
            counts = f"spikes: {len(self.result.spikes)}, traces: {len(self.neuron_traces)}"
            return f"NEURON and Axil agree ({counts}); {traces}."
        first = self.differences[0]
        lines = [f"NEURON and Axil first differ at {first.time:.10g} ms: {first}."]
        if not first.is_spike:
            spike = next((difference for difference in self.differences if difference.is_spike), None)
            lines.append(f"Of the spikes, {spike}." if spike else f"The spikes agree, and {traces}.")
        if self._half_step_ms is not None:
            lines.append(
                f"An event at {self._half_step_ms:.10g} ms lies half-way between two steps. Axil delivers it in the"
                ' later one, and NEURON in either; see "Events" in numerics.md.'
            )
        return "\n".join(lines)


def compare_with_neuron(
    mechanisms: Paths = (),
    *,
    record: Mapping[str, Any] | None = None,
    tstop: float | None = None,
    dt: float | None = None,
    v_init: float | None = None,
    celsius: float | None = None,
    threshold: float | None = -10.0,
    ignore: str | Iterable[str] = (),
    tolerance: float = 1e-4,
    threads: int = 0,
    backend: str = "auto",
) -> Comparison:
    """Runs NEURON's model in both simulators, and says where they first differ. NEURON stays as it is.

    They agree if all spikes are the same, and each trace is within `tolerance` of its range.
    `threads` and `backend` are those of Simulation, and the other arguments those of from_neuron.
    """
    if not tolerance >= 0:
        raise InputError(f"tolerance: is {tolerance!r}; expected zero or more")
    settings = {"tstop": tstop, "dt": dt, "v_init": v_init, "celsius": celsius}
    ignored = [ignore] if isinstance(ignore, str) else list(ignore)
    model, translation = translate(mechanisms, record, settings, threshold, ignored)
    result = Simulation(model, threads=threads, backend=backend).run()
    h, run = interpreter(), translation.data["run"]
    traces, trains = in_copy(h, "run the model", lambda _: _run_neuron(h, translation, "init" in ignored))
    differences = list(_spike_differences(result, list(translation.sources.values()), trains, run))
    largest = 0.0
    for name, theirs in traces.items():
        ours = result.traces[name]
        scale = max(np.ptp(theirs), _ROUNDING * np.abs(theirs).max() / (tolerance or 1), np.finfo(float).tiny)
        errors = np.abs(ours - theirs) / scale
        largest = max(largest, float(errors.max()))
        for i in np.flatnonzero(~(errors <= tolerance))[:1]:
            differences.append(Difference(float(result.time[i]), name, False, float(theirs[i]), float(ours[i])))
    differences.sort(key=lambda difference: difference.time)
    half_step = _last_half_step(translation, trains, differences[0].time) if differences else None
    return Comparison(differences, largest, result, traces, half_step)


def _last_half_step(translation: Translation, trains: list[Any], until_ms: float) -> float | None:
    """The last event up to then that NEURON's rounding may have put in another step."""
    dt = translation.data["run"]["dt"]
    spikes = translation.trains | dict(zip(translation.sources.values(), trains, strict=True))
    found: list[float] = []
    for source, delays in translation.delays.items():
        for delay in delays:
            times = np.asarray(spikes.get(source, [])) + delay
            found.extend(times[(np.abs(times % dt - dt / 2) < _SAME_TIME_MS) & (times < until_ms + dt)])
    return max(found, default=None)


def _run_neuron(h: Any, translation: Translation, uses_own_init: bool) -> tuple[dict[str, Any], list[Any]]:
    run = translation.data["run"]
    use_fixed_steps(h)
    h.dt, h.celsius = run["dt"], run["celsius"]
    traces = {name: _recorder(h, *probe) for name, probe in translation.probes.items()}
    listeners = [_listener(h, source) for source in translation.sources.values()]
    trains = [h.Vector() for _ in listeners]
    for listener, train in zip(listeners, trains, strict=True):
        listener.record(train)
    if uses_own_init and has_own_init(h):
        h.v_init = run["v_init"]
        h.init()
        h.frecord_init()
    else:
        h.finitialize(run["v_init"])
    steps = round(run["tstop"] / run["dt"])
    advance = h.fadvance
    for _ in range(steps + 1):  # NEURON reports a step's crossings as the next begins.
        advance()
    samples = {name: trace.as_numpy()[: steps + 1].copy() for name, trace in traces.items()}
    return samples, [train.to_python() for train in trains]


def _recorder(h: Any, owner: Any, variable: str) -> Any:
    if hasattr(owner, "hname"):
        return h.Vector().record(owner, reference(owner, variable))
    return h.Vector().record(reference(owner, variable), sec=owner.sec)


def _listener(h: Any, source: Source) -> Any:
    if hasattr(source.origin, "hname"):
        return source.origin if class_of(source.origin) == "APCount" else h.NetCon(source.origin, None)
    listener = h.NetCon(source.origin._ref_v, None, sec=source.origin.sec)
    listener.threshold = source.threshold
    return listener


def _spike_differences(
    result: Result, sources: list[Source], trains: list[list[float]], run: dict[str, Any]
) -> Iterator[Difference]:
    dt = run["dt"]
    end = round(run["tstop"] / dt) * dt
    found = defaultdict(list)
    for time, *key in result.spikes[["time", "population", "cell", "detector"]].tolist():
        found[tuple(key)].append(time)
    for source, train in zip(sources, trains, strict=True):
        cell = source.cell
        ours = found[cell.population, cell.index, source.label]
        if source.threshold is None:
            # An event in the last half step belongs to the step after the run.
            theirs, ours = (sorted(t for t in times if t < end - dt / 2 - _SAME_TIME_MS) for times in (train, ours))
        else:
            theirs = [round(time / dt) * dt for time in train if time < end + dt / 2]
        for pair in zip_longest(theirs, ours):
            if None in pair or abs(pair[0] - pair[1]) > _SAME_TIME_MS:
                name = f"{source.origin} ({source.label} of cell {cell.index} in {cell.population})"
                yield Difference(min(time for time in pair if time is not None), name, True, *pair)
                break

"""What shows only when NEURON runs. Each trial is made in a copy of the process."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import repeat
from typing import Any

from .driven import Watch
from .hoc import Reply, in_copy, printed, read, suffixed, write
from .mechanisms import Catalogue
from .problems import Problems

_STEPS_COMPARED = 4


def check_objects(h: Any, problems: Problems) -> None:
    """Lists what takes part in a run besides sections, mechanisms and NetCons."""
    solver = h.CVode()
    if solver.active():
        problems.add("CVode is active, and Axil takes fixed steps", kind="cvode")
    if int(solver.queue_mode()) & 1:
        problems.add("CVode.queue_mode, which moves events to steps", kind="cvode")
    if h.secondorder == 1:
        problems.add("secondorder = 1; Axil has 0 and 2", kind="secondorder")
    if h.ParallelContext().nhost() > 1:
        problems.add("a model that is spread over several MPI ranks")
    for template, cause, kind in [
        ("LinearMechanism", "a LinearMechanism", "linear_mechanisms"),
        ("FInitializeHandler", "an FInitializeHandler, whose code Axil cannot run", "handlers"),
        ("StateTransitionEvent", "a StateTransitionEvent, whose code Axil cannot run", "handlers"),
    ]:
        for thing in h.List(template):
            problems.add(cause, thing, kind)
    if "fstim" in printed(h.prstim):
        problems.add("a stimulus made with fstim; use IClamp")


def check_start(h: Any, v_init: float, points: list[Any], catalogue: Catalogue, problems: Problems) -> None:
    """Lists what acts on the model as a run starts."""
    queued, vectors, randoms, changed = in_copy(
        h, "initialise the model", lambda _: _watch_start(h, v_init, points, catalogue)
    )
    for vector in vectors:
        problems.add("Vector.play", vector, "play")
    for random in randoms:
        problems.add("Random.play", random, "play")
    if queued:
        problems.add("events that were queued by hand after finitialize", kind="events")
    for place in changed:
        cause = "a parameter that changes during a run, as by target_var (for gap junctions, use model.junction)"
        problems.add(f"{cause} or a callback", place, "transfers")
    if has_own_init(h) and not problems.ignores("init"):
        plain, own = (in_copy(h, "run init()", partial(_first_steps, h, v_init, own)) for own in (False, True))
        if plain != own:
            cause = "hoc's init() or advance() does more than the standard one; if it sets parameters, call it first"
            problems.add(cause, kind="init")


def has_own_init(h: Any) -> bool:
    return h.name_declared("init") == 1 and bool(h.name_declared("v_init"))


def use_fixed_steps(h: Any) -> None:
    if h.CVode().active():
        dt = h.dt
        h.CVode().active(0)
        h.dt = dt


def _watch_start(h: Any, v_init: float, points: list[Any], catalogue: Catalogue) -> list[Any]:
    def queued_events() -> set[str]:
        return {line for line in printed(solver.print_event_queue).splitlines() if re.search("NetCon|HocEvent", line)}

    solver = h.CVode()
    before = queued_events() if h.t == 0 else set()
    use_fixed_steps(h)
    watch = Watch(h, points, catalogue)
    solver.debug_event(1)
    log = printed(lambda: h.finitialize(v_init)) + printed(solver.print_event_queue)
    solver.debug_event(0)
    queued = bool(before - queued_events())
    vectors = re.findall(r"VecPlay\w+ (\w+\[\d+\])", log)
    return [queued, vectors, *watch.find_driven(v_init, _STEPS_COMPARED, bool(vectors))]


def _first_steps(h: Any, v_init: float, uses_own: bool, _reply: Reply) -> list[str]:
    use_fixed_steps(h)
    h.v_init = v_init
    if uses_own:
        h.init()
    else:
        h.finitialize(v_init)
        h.fcurrent()
    for _ in range(_STEPS_COMPARED):
        (h.advance if uses_own and h.name_declared("advance") == 1 else h.fadvance)()
    return [f"{value:.9g}" for value in [h.t, *(segment.v for section in h.allsec() for segment in section)]]


def lasting_values(h: Any, v_init: float, catalogue: Catalogue) -> list[str]:
    """Variables that a mechanism assigns, and whose present values still matter once a run is under way."""
    held = [(owner, name) for owner, name in _assigned(h, catalogue) if read(owner, name) != 0]

    def trial(clears: bool, _reply: Reply) -> list[str]:
        use_fixed_steps(h)
        for owner, name in held if clears else []:
            write(owner, name, 0)
        h.finitialize(v_init)
        for _ in range(_STEPS_COMPARED):
            h.fadvance()
        return [f"{read(owner, name):.9g}" for owner, name in held]

    if not held:
        return []
    kept, cleared = (in_copy(h, "initialise the model", partial(trial, clears)) for clears in (False, True))
    lasting = [place for place, a, b in zip(held, kept, cleared, strict=True) if a != b]
    return [name if owner is h else f"{owner}.{name}" for owner, name in lasting]


def _assigned(h: Any, catalogue: Catalogue) -> Iterator[tuple[Any, str]]:
    """Those of the mechanisms' variables that hoc can reach, but for parameters, whose values are carried over."""
    for name, mechanism in catalogue.used.items():
        if not mechanism.variables:
            continue
        is_point = catalogue.loaded[name].is_point
        if is_point:
            owners = [point for point in h.List(name) if catalogue.loaded[name].is_artificial or point.has_loc()]
        else:
            owners = [segment for section in h.allsec() if section.has_membrane(name) for segment in section]
        own = set(dir(owners[0] if is_point else getattr(owners[0], name)))
        for variable in mechanism.variables:
            if variable in mechanism.parameters or variable in mechanism.globals:
                continue
            stem = variable.partition("[")[0]
            if stem in own:
                yield from zip(owners, repeat(variable if is_point else suffixed(variable, name)))
            elif h.name_declared(suffixed(stem, name)):
                yield h, suffixed(variable, name)


def lasting_weights(h: Any, v_init: float, netcons: list[Any]) -> list[Any]:
    """Those NetCons whose weights after the first still matter once the model is initialised."""

    def initial_weights() -> list[list[float]]:
        h.finitialize(v_init)
        return [[netcon.weight[i] for i in range(int(netcon.wcnt()))] for netcon in netcons]

    def trial(_: Reply) -> list[bool]:
        given = initial_weights()
        for netcon in netcons:
            for i in range(1, int(netcon.wcnt())):
                netcon.weight[i] = 0
        return [a != b for a, b in zip(given, initial_weights(), strict=True)]

    lasts = in_copy(h, "initialise the model", trial) if netcons else []
    return [netcon for netcon, does_last in zip(netcons, lasts, strict=True) if does_last]


def play_trains(h: Any, generators: list[Any], run: dict[str, Any]) -> tuple[list[Any], bool]:
    """The spike times up to tstop of artificial cells that have no inputs, and whether any would go on."""

    def goes_on() -> bool:
        waiting = re.findall(r"SelfEvent target=(\w+\[\d+\])", printed(h.CVode().print_event_queue))
        return not {generator.hname() for generator in generators}.isdisjoint(waiting)

    def trial(reply: Reply) -> None:
        use_fixed_steps(h)
        h.ParallelContext().nthread(1)
        h.CVode().queue_mode(0, 0)
        for netcon in h.List("NetCon"):
            netcon.active(False)
        trains = [h.Vector() for _ in generators]
        listeners = [h.NetCon(generator, None) for generator in generators]
        for listener, train in zip(listeners, trains, strict=True):
            listener.record(train)
        # One huge step begins by delivering all events in order, and this spike answers before any cell moves.
        # CVode.event would wait until the step is over.
        last = h.NetStim()
        last.start = end = run["tstop"] + run["dt"]
        alarm = h.NetCon(last, None)
        alarm.record(lambda: reply(([train.as_numpy().copy() for train in trains], goes_on())))
        h.dt = run["dt"]
        h.finitialize(run["v_init"])
        h.dt = 4 * end
        h.fadvance()
        raise RuntimeError("it did not deliver their events")

    return tuple(in_copy(h, "play the spike generators", trial)) if generators else ([], False)

"""Finds what changes by itself during a run. All of it runs in a copy of the process, which it spoils."""

import math
from collections.abc import Iterator
from typing import Any

from .hoc import class_of, read, suffixed
from .mechanisms import Catalogue

# What every Random is made to give, so that its targets can be told from others.
_MARK = 0.4321
# So short that no generator has an event, for which it might draw.
_EVENTLESS_STEP_MS = 1e-9

Place = tuple[Any, str]


class Watch:
    """Notes the parameters' values, before NEURON is first initialised."""

    def __init__(self, h: Any, points: list[Any], catalogue: Catalogue) -> None:
        self._h = h
        self._places = list(_constants(h, points, catalogue))
        self._given = self._values()

    def find_driven(self, v_init: float, steps: int, has_played: bool) -> tuple[list[str], list[str]]:
        """The Randoms that play, and the parameters that change although no Vector or Random plays into them."""
        h = self._h
        for vector in h.List("Vector") if has_played else []:
            vector.play_remove()
        # Played vectors and handlers have set parameters by now, and are listed already.
        before = self._values() if has_played else self._given
        h.finitialize(v_init + 0.125)  # What follows a voltage may hold v_init already.
        if h.List("FInitializeHandler").count():
            before = self._values()
        for _ in range(steps):
            h.fadvance()
        playing = _playing_randoms(h)
        return playing, [
            name if owner is h else f"{owner}.{name}"
            for (owner, name), old, new in zip(self._places, before, self._values(), strict=True)
            if old != new and not (math.isnan(old) or (playing and new == _MARK))
        ]

    def _values(self) -> list[float]:
        return [read(*place) for place in self._places]


def _playing_randoms(h: Any) -> list[str]:
    """NEURON has no list of them, but each draws in every step, whatever it plays into."""
    randoms = list(h.List("Random"))
    for random in randoms:
        random.Random123(1, 2, 3)
        random.uniform(_MARK, _MARK)
    positions = [random.seq() for random in randoms]
    if randoms:
        h.dt = _EVENTLESS_STEP_MS
        h.fadvance()
    return [random.hname() for random, position in zip(randoms, positions, strict=True) if random.seq() != position]


def _constants(h: Any, points: list[Any], catalogue: Catalogue) -> Iterator[Place]:
    """The parameters that no mechanism assigns."""
    names = {}
    for name in sorted({class_of(point) for point in points}.union(catalogue.used).intersection(catalogue.loaded)):
        mechanism = catalogue.describe(name)
        names[name] = [key for key in mechanism.parameters if not mechanism.assigns(key)]
        for key in mechanism.globals:
            if not mechanism.assigns(key) and h.name_declared(suffixed(key, name).partition("[")[0]):
                yield h, suffixed(key, name)
    yield h, "celsius"
    yield from ((point, key) for point in points for key in names[class_of(point)])
    for section in h.allsec():
        inserted = [mechanism.name() for mechanism in section(0.5)]
        keys = ["cm", "diam", *(suffixed(key, name) for name in inserted for key in names.get(name, []))]
        yield from ((segment, key) for segment in section for key in keys)

"""Running a model, and reading and changing it between runs."""

from __future__ import annotations

import ctypes
import math
import threading
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._cell import Region
from ._collector import Collector
from ._library import Handle, SimOptions, call, call_for_json, function
from ._progress import Bar, Watcher
from ._values import Floats, Index, Number, c_text, counted, floats, given, number, only, to_json, whole
from .errors import Error, InputError, ModelWarning
from .model import Model
from .result import Result

# Few values are read with one call; more need a first call to count them.
_FEW_VALUES = 256
_FIXED_SETTINGS = ("celsius", "dt", "tstop", "v_init")


class Simulation:
    """The state of a model in time. Later changes to the model do not reach it.

    Its memory and threads are freed by `close`, at the end of a `with` block, or when it is collected. While it
    runs, any other use raises an error.
    """

    def __init__(
        self,
        model: Model,
        *,
        threads: Index = 0,
        backend: str = "auto",
        dt: Number | None = None,
        group_size: Index = 0,
    ) -> None:
        """Checks the model and sets it up at time 0.

        `threads` is a count, 0 for all cores, or -n for all but n. `backend` is "auto", "multicore" or "gpu". `dt`
        overrides the model's step. `group_size` is the number of cells in a group; 0 lets Axil choose.
        """
        if not isinstance(model, Model):
            raise InputError(f"model: is a {type(model).__name__}; expected an axil.Model, as from axil.Model.load")
        self._watcher = Watcher()
        options = SimOptions(
            dt_ms=0 if dt is None else number(dt, "dt"),
            threads=whole(threads, "threads"),
            group_size=whole(group_size, "group_size"),
            backend=c_text(backend, "backend"),
            progress=self._watcher.function,
        )
        if dt is not None and options.dt_ms <= 0:
            raise InputError(f"dt: is {dt}; expected a positive time in ms, or None for the model's")
        self._model = model._compile(options.threads)
        self._handle = Handle("axil_sim_create", "axil_sim_destroy", self._model.handle.pointer, options)
        self._collector = Collector(self._handle, self._model)
        self._facts = call_for_json("axil_sim_report", self._handle.pointer)
        self._lock = threading.RLock()
        self._trains_end_ms: float = getattr(model, "_trains_end_ms", math.inf)
        self._running = False
        self._time_ms = 0.0

    @property
    def time(self) -> float:
        """The present time in ms. It can be read during a run, from any thread."""
        return self._time_ms

    def run(self, until: Number | None = None, *, progress: bool | Callable[[float, float], object] = True) -> Result:
        """Runs to the time `until` in ms, by default the model's tstop, and returns the new samples and spikes.

        Ctrl-C raises KeyboardInterrupt and loses nothing: the next `run` goes on and returns those results too, and
        `run(simulation.time)` returns only them. If the run fails, the exception's `result` holds them.

        A run that lasts shows a bar on a terminal or in a notebook, unless `progress` is False. A function is called
        instead, as `progress(time, until)`, about twenty times a second; its exceptions stop the run as Ctrl-C does.
        """
        until_ms = self._model.tstop_ms if until is None else number(until, "until")
        if not callable(progress) and not isinstance(progress, bool | np.bool_):
            raise InputError(f"progress: is {progress!r}; expected True, False or a function of (time, until)")
        with self._turn():
            self._check_usable()
            start_ms = self._time_ms
            self._warn_of_ended_trains(until_ms)
            bar = Bar(start_ms)
            try:
                self._running = True
                result = self._run(until_ms, progress if callable(progress) else bar if progress else None)
            finally:
                self._running = False
                bar.erase()
            if until is None and 0 < start_ms == self._time_ms and not (len(result.time) or len(result.spikes)):
                message = f"run() did nothing, as the simulation is at its tstop, {until_ms:g} ms; reset() starts again"
                warnings.warn(message, ModelWarning, stacklevel=2)
            return result

    def reset(self) -> None:
        """Returns to time 0. Parameters and weights that were set remain; states, events and results do not."""
        with self._turn():
            self._check_usable()
            self._collector.clear()
            self._time_ms = 0.0
            call("axil_sim_reset", self._handle.pointer)

    def get(
        self,
        variable: str = "v",
        *,
        population: str | None = None,
        cell: ArrayLike | None = None,
        at: str | None = None,
        on: Region | None = None,
        of: str | None = None,
        site: Index | None = None,
        projection: Index | None = None,
        connection: ArrayLike | None = None,
        mechanism: str | None = None,
    ) -> Floats:
        """Returns the present values of a variable or parameter, as a flat array.

            get("v", at="soma(0.5)")             one for each cell, or for those that `cell` lists
            get("hh.gnabar", on="dend", cell=3)  by cell, then section and segment
            get("g", of="syn")                   by cell, then site; `site` chooses one
            get("weight", projection=0)          in the order given; also "delay", "source", "cell" and "site"
            get("q10", mechanism="kdr")          a GLOBAL

        `connection` chooses some of a projection's connections, by one index or several.
        `population` may be left out if the model simulates only one.
        """
        _check_connection(connection, projection)
        selector = self._selector("get", variable, population, cell, at, on, of, site, projection, mechanism)
        values = self._get(selector)
        return values if connection is None else values[_indices(connection, len(values))]

    def set(
        self,
        variable: str,
        values: ArrayLike,
        *,
        population: str | None = None,
        cell: ArrayLike | None = None,
        at: str | None = None,
        on: Region | None = None,
        of: str | None = None,
        site: Index | None = None,
        projection: Index | None = None,
        connection: ArrayLike | None = None,
        mechanism: str | None = None,
    ) -> None:
        """Changes parameters, states or weights, chosen as for `get`: to one value, or to an array in `get`'s order.

        The model is not changed. After an InputError, neither is the simulation.
        """
        _check_connection(connection, projection)
        selector = self._selector("set", variable, population, cell, at, on, of, site, projection, mechanism)
        array = floats(values, "values")
        with self._turn():
            if connection is not None:
                array = _replaced(self._get(selector), connection, array)
            self._call("axil_sim_set", selector, array.ctypes.data, array.size)

    def inject(
        self,
        times: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        population: str | None = None,
        cell: Index | None = None,
        of: str | None = None,
        site: Index | None = None,
    ) -> None:
        """Adds events at `times` in ms, from the present on.

            inject([10, 12], 0.01, cell=3, of="syn")      to one synapse, with one weight or one for each
            inject([10, 12], population="input", cell=3)  as spikes of a given train, through its connections

        `population` may be left out if the model has only one of that kind.
        """
        if population is None and of is None and weights is None:
            population = only(self._model.given, "given spike trains", "inject")
        selector = self._selector("inject", None, population, cell, None, None, of, site, None, None)
        time_ms = floats(times, "times")
        array = None if weights is None else floats(weights, "weights")
        if array is not None and array.shape != time_ms.shape:
            if array.size != 1:
                raise InputError(
                    f"weights: has the shape {array.shape}; expected one, or that of times, {time_ms.shape}"
                )
            array = np.full(time_ms.shape, array.item())
        address = None if array is None else array.ctypes.data
        self._call("axil_sim_inject", selector, time_ms.ctypes.data, address, time_ms.size)

    def close(self) -> None:
        """Frees the simulation's memory and threads. Results already returned stay valid."""
        with self._turn():
            self._check_idle()
            self._handle.close()
            self._collector.clear()

    def __enter__(self) -> Simulation:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        if not self._handle.close.alive:
            return "<axil.Simulation, closed>"
        facts = self._facts
        size = ", ".join(counted(facts[f"{noun}s"], noun) for noun in ("cell", "compartment", "connection"))
        machine = f"{facts['backend']}, {counted(facts['threads'], 'thread')}"
        return f"<axil.Simulation at {self._time_ms:g} of {self._model.tstop_ms:g} ms: {size}; {machine}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Simulation cannot be pickled or copied; pass its Model, and make a Simulation of that")

    def _warn_of_ended_trains(self, until_ms: float) -> None:
        end_ms = self._trains_end_ms + self._facts["dt_ms"] / 2
        if self._time_ms <= end_ms < until_ms:
            message = (
                f"the spike trains from NEURON were imported only up to {self._trains_end_ms:g} ms, and this run goes"
                f" to {until_ms:g} ms; import with from_neuron(tstop={until_ms:g})"
            )
            warnings.warn(message, ModelWarning, stacklevel=3)

    def _check_idle(self) -> None:
        if self._running:
            raise Error("the simulation is running; one thread at a time may use it, and a progress function may not")

    def _check_usable(self) -> None:
        self._check_idle()
        if not self._handle.close.alive:
            raise Error("the simulation is closed")

    def _turn(self) -> threading.RLock:
        """The lock. Short calls wait for each other, but none waits for a run, which may last hours."""
        self._check_idle()
        return self._lock

    def _call(self, name: str, *arguments: Any) -> None:
        with self._turn():
            self._check_usable()
            call(name, self._handle.pointer, *arguments)

    def _selector(self, action: str, *values: Any) -> bytes:
        keys = ("variable", "population", "cell", "at", "on", "of", "site", "projection", "mechanism")
        selector = given(action, **dict(zip(keys, values, strict=True)))
        variable = selector.get("variable")
        if variable in _FIXED_SETTINGS and not selector.keys() & {"of", "mechanism"}:
            raise InputError(
                f'{action}: "{variable}" is a run setting, which a simulation keeps for life; '
                f'change model.run["{variable}"], and make a new Simulation'
            )
        if not selector.keys() & {"population", "projection", "mechanism"}:
            selector["population"] = only(self._model.simulated, "simulated cells", action)
        cells = selector.get("cell")
        if isinstance(cells, list) and cells and all(isinstance(item, bool) for item in cells):
            selector["cell"] = self._cells_of_mask(cells, selector.get("population"))
        return to_json(selector)

    def _cells_of_mask(self, mask: list[bool], population: object) -> list[int]:
        for entry in self._facts["populations"]:
            if entry["name"] == population and entry["count"] != len(mask):
                raise InputError(
                    f"cell: is a mask of {len(mask)}; expected one for each cell of {population!r}, {entry['count']}"
                )
        return [index for index, is_chosen in enumerate(mask) if is_chosen]

    def _get(self, selector: bytes) -> Floats:
        count = ctypes.c_int64()
        values: Floats = np.empty(_FEW_VALUES)
        self._call("axil_sim_get", selector, values.ctypes.data, len(values), ctypes.byref(count))
        if count.value <= len(values):
            return np.array(values[: count.value])
        values = np.empty(count.value)
        self._call("axil_sim_get", selector, values.ctypes.data, len(values), ctypes.byref(count))
        return values

    def _read_time(self) -> None:
        self._time_ms = function("axil_sim_time_ms")(self._handle.pointer)

    def _run(self, until_ms: float, progress: Callable[[float, float], object] | None) -> Result:
        def on_progress() -> None:
            self._read_time()
            self._collector.take_samples()
            if progress is not None:
                progress(self._time_ms, until_ms)

        watcher = self._watcher
        self._collector.expect(until_ms - self._time_ms, self._facts["dt_ms"])
        watcher.raised.clear()
        try:
            watcher.actions[:] = [on_progress]
            call("axil_sim_run", self._handle.pointer, until_ms)
        except InputError:
            raise
        except Error as error:
            if not watcher.raised:
                error.result = self._take_result(status="failed", error=str(error))
                raise
        finally:
            watcher.actions.clear()
            self._read_time()
        if watcher.raised:
            raise watcher.take_exception()
        return self._take_result(status="completed")

    def _take_result(self, **outcome: str) -> Result:
        self._read_time()
        report = call_for_json("axil_sim_report", self._handle.pointer)
        result = self._collector.result({**report, "time_ms": float(f"{self._time_ms:.15g}"), **outcome})
        self._collector.clear()
        return result


def _check_connection(connection: ArrayLike | None, projection: Index | None) -> None:
    if connection is not None and projection is None:
        raise InputError("connection: is an index within a projection; expected projection= with it")


def _indices(connection: ArrayLike, count: int) -> NDArray[np.intp]:
    indices = floats(connection, "connection").ravel()
    for wrong in indices[(indices < 0) | (indices >= count) | (indices % 1 != 0)][:1]:
        raise InputError(f"connection: holds {wrong:.15g}; expected an index among {counted(count, 'connection')}")
    return indices.astype(np.intp)


def _replaced(present: Floats, connection: ArrayLike, values: Floats) -> Floats:
    indices = _indices(connection, len(present))
    if values.size not in (1, indices.size):
        raise InputError(f"values: has {values.size}; expected one, or one for each of {indices.size} in connection")
    present[indices] = values.ravel()
    return present

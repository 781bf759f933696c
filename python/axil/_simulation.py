"""Running a model, and reading and changing it between runs."""

from __future__ import annotations

import contextlib
import ctypes
import math
import os
import tempfile
import threading
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from ._callback import Callback, take_exception
from ._cell import Region
from ._collector import Collector
from ._errors import Error, InputError, ModelWarning, OutOfMemoryError
from ._files import one_of
from ._generators import Generator
from ._library import Cancelled, Handle, SimOptions, call, call_for_json, function
from ._model import Model
from ._progress import Bar
from ._ranks import Alone, Ranks
from ._result import Result
from ._sealed import Sealed
from ._selectors import count_listed, selector
from ._values import Floats, Index, Number, PathLike, absolute, brief, c_text, counted, floats, number, only, whole

# Few values are read with one call; more need a first call to count them.
_FEW_VALUES = 256


class Simulation(Sealed):
    """The state of a model in time. Later changes to the model do not reach it.

    Its memory and threads are freed by `close`, at the end of a `with` block, or when it is collected. While it
    runs, any other use raises an error.
    """

    _how_to_change = "use set(), or change model.run and make a new simulation"

    def __init__(
        self,
        model: Model,
        *,
        threads: Index = 0,
        backend: str = "auto",
        group_size: Index = 0,
        communicator: Any = None,
        unvaried: bool = False,
    ) -> None:
        """Checks the model and sets it up at time 0.

        `threads` is a count, 0 for all cores, or -n for all but n. `backend` is "auto", "multicore" or "gpu".
        `group_size` is the number of cells in a group; 0 lets Axil choose.

        The ranks of an mpi4py `communicator` share the cells. Each must then make the same calls in the same order,
        and rank 0 alone gets spikes and samples. If a call raises on one rank, it raises on all.

        With `unvaried`, a model's ensemble is left out. Its copies can `resume` from such a simulation.
        """
        self._ranks = Alone() if communicator is None else Ranks(communicator)
        self._raised: list[BaseException] = []
        self._progress = Callback(ctypes.c_double, self._raised)
        self._generators: dict[str, Generator] = {}
        with self._ranks:
            if not isinstance(model, Model):
                raise InputError(f"model: is a {type(model).__name__}; expected an axil.Model, as from axil.Model.load")
            options = SimOptions(
                threads=whole(threads, "threads"),
                group_size=whole(group_size, "group_size"),
                backend=c_text(backend, "backend"),
                progress=self._progress.address,
                ranks=self._ranks.handle and self._ranks.handle.pointer,
            )
            self._model = model._compile(options.threads, bool(unvaried), self._ranks.count)
            arguments = "axil_sim_create", "axil_sim_destroy", self._model.handle.pointer, options
            self._handle = Handle(*arguments, needs=self._ranks.handle, through=self._ranks.status_of)
            self._collector = Collector(self._handle, self._model, self._ranks.index)
            self._facts = self._report()
        self._lock = threading.RLock()
        self._trains_end_ms: float = getattr(model, "_trains_end_ms", math.inf)
        self._running = False
        self._time_ms = 0.0
        self._n_stopped = 0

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
        with self._turn():
            with self._together():
                until_ms = self._model.tstop_ms if until is None else number(until, "until")
                if not callable(progress) and not isinstance(progress, bool | np.bool_):
                    raise InputError(f"progress: is {progress!r}; expected True, False or a function of (time, until)")
                start_ms = self._time_ms
                self._warn_of_ended_trains(until_ms)
                bar = Bar(start_ms)
                shows_bar = progress and self._ranks.index == 0
                try:
                    self._running = True
                    result = self._run(until_ms, progress if callable(progress) else bar if shows_bar else None)
                finally:
                    self._running = False
                    bar.erase()
                self._warn_of_stopped_copies(result)
                rows = [result.time, result.spikes, *[monitor.time for monitor in result.monitors.values()]]
                is_empty = not (self._ranks.index or any(map(len, rows)))
                if until is None and 0 < start_ms == self._time_ms and is_empty:
                    message = f"run() did nothing, as the simulation is at its tstop, {until_ms:g} ms"
                    warnings.warn(f"{message}; reset() starts again", ModelWarning, stacklevel=2)
            self._collector.clear()
            return result

    def reset(self) -> None:
        """Returns to time 0. Parameters and weights that were set remain; states, events and results do not."""
        with self._turn(), self._together():
            self._forget_results()
            self._time_ms = 0.0
            self._call("axil_sim_reset")

    def checkpoint(self, path: PathLike) -> None:
        """Writes all that `resume` needs to go on from the present time. An older file is replaced only by a whole one.

        The file holds no results, and nothing of a function given to `set_generator`.
        """
        with self._turn(), self._together():
            target = absolute(path, "path")
            if one_of(self._model.files)(target):
                raise InputError(f"{target}: is an input of this simulation; expected another path for the checkpoint")
            with contextlib.suppress(OSError):  # The library then names the cause, on all ranks.
                os.makedirs(os.path.dirname(target), exist_ok=True)
            self._call("axil_sim_checkpoint", os.fsencode(target))

    def resume(self, path: PathLike | Simulation) -> None:
        """Goes to the time and state of a checkpoint, or of another simulation. The next `run` returns what follows.

        The model and dt must be the same, but for tstop and what is recorded. An ensemble also takes the state of its
        unvaried model, for every copy. After an InputError nothing has changed.
        """
        if isinstance(path, Simulation):
            if self._ranks.handle or path._ranks.handle:
                raise InputError("resume: ranks need a file that all can read; expected the path of a checkpoint")
            with tempfile.TemporaryDirectory() as folder:
                path.checkpoint(os.path.join(folder, "simulation"))
                self.resume(os.path.join(folder, "simulation"))
            return
        with self._turn(), self._together():
            source, is_refused = os.fsencode(absolute(path, "path")), False
            try:
                self._call("axil_sim_resume", source)
            except (InputError, Cancelled):
                is_refused = True
                raise
            finally:
                if not is_refused:
                    self._forget_results()
                    self._read_time()

    def set_generator(self, function: Callable[[float, float], Any], *, population: str | None = None) -> None:
        """Makes `function(start, stop)` give an external population's spikes, from `start` up to but not at `stop`.

        It is asked about once a period, and returns (times, cells), {"time": times, "cell": cells} or None. Its
        exceptions stop the run as Ctrl-C does, and it is then asked for the same span again.
        In an ensemble, spikes reach all copies unless there is a third array, "copy".
        `population` may be left out if the model has only one that is external.
        """
        with self._turn(), self._together():
            if not callable(function):
                raise InputError(f"function: is {brief(function)}; expected a function of (start, stop)")
            if population is None:
                population = only(self._model.external, "external generators", "set_generator")
            name = c_text(population, "population")
            # Kept before the library learns of it, so that the library never holds a callback that is gone.
            generator = self._generators.setdefault(population, Generator(population, self._handle, self._raised))
            generator.use(function)
            self._call("axil_sim_set_generator", name, generator.callback.address, None)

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
        copy: ArrayLike | None = None,
    ) -> Floats:
        """Returns the present values of a variable or parameter, as a flat array.

            get("v", at="soma(0.5)")             one for each cell, or for those that `cell` lists
            get("hh.gnabar", on="dend", cell=3)  by cell, then section and segment
            get("g", of="syn")                   by cell, then site; `site` chooses one
            get("weight", projection=0)          in the order given; also "delay", "source", "cell" and "site"
            get("q10", mechanism="kdr")          a GLOBAL

        `connection` chooses some of a projection's connections, by one index or several.
        `population` may be left out if the model simulates only one.

        An ensemble's values have a second axis, for all copies or those that `copy` chooses; one index drops it.
        """
        with self._turn(), self._together():
            keys = variable, population, cell, at, on, of, site, projection, connection, mechanism, copy
            values = self._get(selector(self._model, self._facts, "get", *keys))
            width = self._count_copies(variable, projection, mechanism, copy)
            return values if width is None else values.reshape(-1 if width else 0, width)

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
        copy: ArrayLike | None = None,
    ) -> None:
        """Changes parameters, states or weights, chosen as for `get`: to one value, or to an array in `get`'s order.

        In an ensemble, the array is broadcast to the shape that `get` gives, so a flat one has a value for each copy.

        The model is not changed. After an InputError, neither is the simulation.
        """
        with self._turn(), self._together():
            keys = variable, population, cell, at, on, of, site, projection, connection, mechanism, copy
            chosen, array = selector(self._model, self._facts, "set", *keys), floats(values, "values")
            width = self._count_copies(variable, projection, mechanism, copy)
            if width and array.size != 1:
                array = _for_each_copy(array, (self._count(chosen) // width, width))
            self._call("axil_sim_set", chosen, array.ctypes.data, array.size)

    def inject(
        self,
        times: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        population: str | None = None,
        cell: Index | None = None,
        of: str | None = None,
        site: Index | None = None,
        copy: ArrayLike | None = None,
    ) -> None:
        """Adds events at `times` in ms, from the present on.

            inject([10, 12], 0.01, cell=3, of="syn")      to one synapse, with one weight or one for each
            inject([10, 12], population="input", cell=3)  as spikes of a given train, through its connections

        `population` may be left out if the model has only one of that kind. `copy` chooses some of an ensemble's.
        """
        with self._turn(), self._together():
            if population is None and of is None and weights is None:
                population = only(self._model.given, "given spike trains", "inject")
            keys = None, population, cell, None, None, of, site, None, None, None, copy
            chosen, time_ms = selector(self._model, self._facts, "inject", *keys), floats(times, "times")
            array = None if weights is None else _one_for_each(floats(weights, "weights"), time_ms)
            address = None if array is None else array.ctypes.data
            self._call("axil_sim_inject", chosen, time_ms.ctypes.data, address, time_ms.size)

    def close(self) -> None:
        """Frees the simulation's memory and threads. Results already returned stay valid."""
        with self._turn():
            self._check_idle()
            self._handle.close()
            self._generators.clear()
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
        if "copies" in facts:
            size += f", in {counted(facts['copies'], 'copy')}"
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

    def _warn_of_stopped_copies(self, result: Result) -> None:
        stopped = result.report.get("stopped", [])
        if len(stopped) > self._n_stopped:
            self._n_stopped, latest = len(stopped), max(stopped, key=lambda stop: stop["time_ms"])
            message = (
                f'{counted(len(stopped), "copy")} stopped, as the report\'s "stopped" lists; copy {latest["copy"]}'
            )
            warnings.warn(f"{message}: {latest['error']}", ModelWarning, stacklevel=3)

    def _count_copies(self, variable: str, projection: object, mechanism: object, copy: Any) -> int | None:
        """The length of the values' second axis, if they have one."""
        is_common = mechanism is not None or (projection is not None and variable != "weight")
        if not self._model.copies or is_common or (copy is not None and np.ndim(copy) == 0):
            return None
        return self._model.copies if copy is None else count_listed(copy)

    def _count(self, chosen: bytes) -> int:
        count = ctypes.c_int64()
        self._call("axil_sim_get", chosen, None, 0, ctypes.byref(count))
        return count.value

    def _check_idle(self) -> None:
        if self._running:
            raise Error(
                "the simulation is running; one thread at a time may use it, and a function that it calls may not"
            )

    def _turn(self) -> threading.RLock:
        """The lock. Short calls wait for each other, but none waits for a run, which may last hours."""
        self._check_idle()
        return self._lock

    def _together(self) -> Alone:
        """The block in which the library is called, and in which an exception on one rank reaches the others."""
        self._check_idle()
        if not self._handle.close.alive:
            raise Error("the simulation is closed")
        return self._ranks

    def _call(self, name: str, *arguments: Any) -> None:
        call(name, self._handle.pointer, *arguments, through=self._ranks.status_of)

    def _report(self) -> dict[str, Any]:
        return dict(call_for_json("axil_sim_report", self._handle.pointer, through=self._ranks.status_of))

    def _get(self, chosen: bytes) -> Floats:
        count = ctypes.c_int64()
        values: Floats = np.empty(_FEW_VALUES)
        self._call("axil_sim_get", chosen, values.ctypes.data, len(values), ctypes.byref(count))
        if count.value <= len(values):
            return np.array(values[: count.value])
        values = np.empty(count.value)
        self._call("axil_sim_get", chosen, values.ctypes.data, len(values), ctypes.byref(count))
        return values

    def _read_time(self) -> None:
        self._time_ms = function("axil_sim_time_ms")(self._handle.pointer)

    def _forget_results(self) -> None:
        self._n_stopped = 0
        self._collector.clear()
        for generator in self._generators.values():
            generator.forget()

    def _run(self, until_ms: float, progress: Callable[[float, float], object] | None) -> Result:
        def on_progress(time_ms: float) -> None:
            self._time_ms = time_ms
            self._collector.take_samples()
            if progress is not None:
                progress(time_ms, until_ms)

        actions: dict[Callback, Callable[[Any], None]] = {each.callback: each.ask for each in self._generators.values()}
        actions[self._progress] = on_progress
        self._collector.expect(self._time_ms, until_ms, self._facts["dt_ms"])
        self._raised.clear()
        try:
            for callback, action in actions.items():
                callback.actions[:] = [action]
            self._call("axil_sim_run", until_ms)
        except Cancelled:
            pass  # The cause is in _raised; or it is another rank's, and arrives with the next call.
        except Error as error:
            if not self._raised:
                if not isinstance(error, InputError):
                    self._attach_result(error)
                raise
        finally:
            for callback in actions:
                callback.actions.clear()
            self._read_time()
        try:
            if self._raised:
                raise take_exception(self._raised)
            self._collector.take_all()
        except OutOfMemoryError as error:
            self._attach_result(error)
            raise
        return self._result(status="completed")

    def _attach_result(self, error: Error) -> None:
        with contextlib.suppress(OutOfMemoryError):
            self._collector.take_all()
        error.result = self._result(status="failed", error=str(error))
        self._collector.clear()

    def _result(self, **outcome: str) -> Result:
        self._read_time()
        return self._collector.result({**self._report(), "time_ms": float(f"{self._time_ms:.15g}"), **outcome})


def _for_each_copy(values: Floats, shape: tuple[int, int]) -> Floats:
    try:
        return np.ascontiguousarray(np.broadcast_to(values, shape))
    except ValueError:
        raise InputError(
            f"values: has the shape {values.shape}; expected {shape}, which has a column for each copy, or one that "
            f"broadcasts to it: ({shape[1]},) by copy, or ({shape[0]}, 1) for all copies"
        ) from None


def _one_for_each(weights: Floats, time_ms: Floats) -> Floats:
    if weights.shape == time_ms.shape:
        return weights
    if weights.size != 1:
        raise InputError(f"weights: has the shape {weights.shape}; expected one, or that of times, {time_ms.shape}")
    return np.full(time_ms.shape, weights.item())

"""The `axil` command: `plot` and `converge` are done here, and everything else by the C program."""

from __future__ import annotations

import argparse
import io
import json
import os
import signal
import sys
import warnings
from pathlib import Path

from ._convergence import converge
from ._errors import Error, InputError
from ._model import Model
from ._result import Result

_FAILED, _BAD_INPUT = 1, 2
_DOTS_PER_INCH = 150


def main(words: list[str]) -> int:
    """Runs a command, and returns its exit status unless the C program takes the process over."""
    try:
        if words[:1] == ["plot"]:
            return _plot_command(words[1:])
        if words[:1] == ["converge"]:
            return _converge_command(words[1:])
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return _become_program(words)


def _plot_command(words: list[str]) -> int:
    parser = argparse.ArgumentParser("axil plot", description="Draw a finished run's traces and spikes.")
    parser.add_argument("folder", metavar="DIR", type=Path, help="the folder of results")
    parser.add_argument(
        "--out", metavar="FILE", type=Path, help="the picture, such as a .png, .pdf or .svg (DIR/plot.png)"
    )
    arguments = parser.parse_args(words)
    return _plot(arguments.folder, arguments.out or arguments.folder / "plot.png")


def _converge_command(words: list[str]) -> int:
    purpose = "Say how far results move with half the step and finer segments."
    parser = argparse.ArgumentParser("axil converge", description=purpose)
    add = parser.add_argument
    add("model", metavar="MODEL", help="the model file")
    add("--tstop", metavar="MS", type=float, help="time to simulate (the model's)")
    add("--dt", metavar="MS", type=float, help="time step (the model's)")
    add("--subdivide", metavar="N", type=int, help="cut each segment into N, an odd number (the model's)")
    add("--seed", metavar="N", type=int, help="selects wiring, positions and noise (the model's)")
    add("--trial", metavar="N", type=int, help="selects only the noise (the model's)")
    add("--mechanisms", metavar="PATH", action="append", default=[], help="one more .mod file or folder of them")
    add("--threads", metavar="N", type=int, default=0, help="N threads; 0 is all cores, -N all but N (0)")
    add("--backend", metavar="NAME", default="auto", help="auto, multicore or gpu (auto)")
    add("--json", action="store_true", help="print JSON")
    arguments = parser.parse_args(words)
    # A reader such as `head` may stop early, which ends the C program without a word too.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    warnings.formatwarning = lambda message, *_, **__: f"axil: warning: {message}\n"
    settings = {key: getattr(arguments, key) for key in ("tstop", "dt", "subdivide", "seed", "trial")}
    try:
        model = _load(arguments, {key: value for key, value in settings.items() if value is not None})
        check = converge(model, threads=arguments.threads, backend=arguments.backend)
    except Error as error:
        return _complain(str(error), _BAD_INPUT if isinstance(error, InputError) else _FAILED)
    print(json.dumps(check.to_dict(), indent=2) if arguments.json else check)
    return 0


def _load(arguments: argparse.Namespace, settings: dict[str, float]) -> Model:
    if not settings:
        return Model.load(arguments.model, arguments.mechanisms)
    # Warnings come from the model with these settings, once that is checked.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        data = Model.load(arguments.model, arguments.mechanisms).to_dict()
    return Model.from_dict(data | {"run": data["run"] | settings})


def _complain(message: str, status: int) -> int:
    print(f"axil: {message}", file=sys.stderr)
    return status


def _become_program(words: list[str]) -> int:
    program = Path(__file__).parent / "lib" / "axil"
    # Python ignores these two, and the program would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execv(program, ["axil", *words])
    except OSError as error:
        return _complain(f"cannot start {program}: {error.strerror}; pip installs it with the package", _FAILED)


def _plot(folder: Path, picture: Path) -> int:
    try:
        import matplotlib
        from matplotlib.backend_bases import FigureCanvasBase
    except ImportError:
        return _complain(f"plot needs matplotlib; install it with: {sys.executable} -m pip install matplotlib", _FAILED)
    matplotlib.use("agg")
    from . import plots

    kinds = FigureCanvasBase.get_supported_filetypes()
    kind = picture.suffix[1:].lower()
    if kind not in kinds:
        return _complain(f"--out is '{picture}'; expected a name that ends in .{', .'.join(kinds)}", _BAD_INPUT)
    try:
        result = Result.load(folder, monitors=False)
    except (Error, OSError) as error:
        return _complain(str(error), _BAD_INPUT)
    status = result.report.get("status", "completed")
    if status != "completed":
        print(f"axil: warning: the run's status is '{status}', so the picture shows only part of it", file=sys.stderr)
    if result.report.get("monitors"):
        print("axil: monitors are left out; in Python, axil.plots.traces draws them by name", file=sys.stderr)

    # Drawn in memory first, so that a failure to draw leaves an earlier picture whole.
    drawing = io.BytesIO()
    try:
        plots.summary(result).savefig(drawing, format=kind, dpi=_DOTS_PER_INCH)
    except RuntimeError as error:
        return _complain(f"cannot draw {picture}: {error}", _FAILED)
    try:
        picture.write_bytes(drawing.getvalue())
    except OSError as error:
        return _complain(f"cannot write {picture}: {error.strerror}", _FAILED)
    print(f"Wrote {picture}")
    return 0

"""The `axil` command: `plot` is done here, and everything else by the C program."""

from __future__ import annotations

import argparse
import io
import os
import signal
import sys
from pathlib import Path

from .errors import Error
from .result import Result

_FAILED, _BAD_INPUT = 1, 2
_DOTS_PER_INCH = 150


def main(words: list[str]) -> int:
    """Runs a command, and returns its exit status unless the C program takes the process over."""
    if words[:1] != ["plot"]:
        return _become_program(words)
    parser = argparse.ArgumentParser("axil plot", description="Draw a finished run's traces and spikes.")
    parser.add_argument("folder", metavar="DIR", type=Path, help="the folder of results")
    parser.add_argument(
        "--out", metavar="FILE", type=Path, help="the picture, such as a .png, .pdf or .svg (DIR/plot.png)"
    )
    arguments = parser.parse_args(words[1:])
    try:
        return _plot(arguments.folder, arguments.out or arguments.folder / "plot.png")
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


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
        result = Result.load(folder)
    except (Error, OSError) as error:
        return _complain(str(error), _BAD_INPUT)
    status = result.report.get("status", "completed")
    if status != "completed":
        print(f"axil: warning: the run's status is '{status}', so the picture shows only part of it", file=sys.stderr)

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

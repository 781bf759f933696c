"""Times the command on models, for benchmarks that print a Markdown table for each of their parts."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]


class Run(NamedTuple):
    model: Json
    words: Sequence[object] = ("--threads", 1)
    launcher: Sequence[object] = ()


def run_once(axil: Path, run: Run) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.json")
        model.write_text(json.dumps(run.model))
        words = [*run.launcher, axil, "run", model, "--out", folder, "--backend", "multicore", "--quiet", *run.words]
        command = [str(word) for word in words]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            sys.exit(f"{shlex.join(command)} failed with status {process.returncode}")
        report: Json = json.loads(Path(folder, "report.json").read_text())
    return report | {"peak_bytes": usage.ru_maxrss * 1024, "cpu_seconds": usage.ru_utime + usage.ru_stime}


def measure(args: argparse.Namespace, runs: Sequence[Run], key: str = "run_seconds") -> list[Json]:
    rounds = [[run_once(args.axil, run) for run in runs] for _ in range(args.repeats)]
    return [min(reports, key=lambda report: report[key]) for reports in zip(*rounds, strict=True)]


def print_table(reports: Sequence[Json], rows: dict[str, Callable[[Json], str]]) -> None:
    def print_row(cells: Iterable[str]) -> None:
        print("| " + " | ".join(cells) + " |")

    for number, (name, show) in enumerate(rows.items()):
        print_row([name, *map(show, reports)])
        if number == 0:
            print("|---|" + "---:|" * len(reports))
    print(flush=True)


def main(description: str | None, *functions: Callable[[argparse.Namespace], None], repeats: int = 3) -> None:
    parts = {part.__name__: part for part in functions}
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--axil", type=Path, required=True, help="the command to time, from a release build")
    parser.add_argument("--repeats", type=int, default=repeats)
    args = parser.parse_args()
    if args.repeats < 1 or set(args.parts) - parts.keys():
        parser.error(f"--repeats must be at least 1, and each part one of {', '.join(parts)}")
    for name in args.parts or parts:
        parts[name](args)

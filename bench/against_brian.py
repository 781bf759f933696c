"""What the checks against Brian 2 share."""

import argparse
from collections.abc import Callable
from pathlib import Path

import brian2 as b2
import numpy as np

import axil

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


def load_example(name: str, **run: float) -> axil.Model:
    model = axil.Model.load(EXAMPLES / name)
    model.run.update(run)
    return model


def print_statistics(subject: str, columns: dict[str, list[dict[str, float]]], decimals: int) -> None:
    """Each column has the figures of its runs, by name."""
    first = next(iter(columns.values()))
    print(f"| Mean and deviation of {len(first)} {subject} |", *(f"{title} |" for title in columns))
    print("|---" * (len(columns) + 1) + "|")
    for name in first[0]:
        values = ([figures[name] for figures in runs] for runs in columns.values())
        print(f"| {name} |", *(f"{np.mean(v):.{decimals}f} ± {np.std(v, ddof=1):.{decimals}f} |" for v in values))


def main(
    description: str | None,
    compare_same: Callable[[float], bool],
    compare_statistics: Callable[[range, float], None],
    *,
    dt_ms: float,
    tstop_ms: float,
    n_seeds: int,
) -> int:
    """The last two are the defaults of the command line. Gives the exit status."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tstop", type=float, default=tstop_ms, metavar="MS")
    parser.add_argument(
        "--seeds", type=int, default=n_seeds, metavar="N", help="for the statistics; under 2 skips them"
    )
    args = parser.parse_args()
    b2.defaultclock.dt = dt_ms * b2.ms
    agrees = compare_same(args.tstop)
    if args.seeds > 1:
        compare_statistics(range(1, args.seeds + 1), args.tstop)
    return 0 if agrees else 1

"""Draws the JSON that bench/compare makes, from standard input, into the file named."""

import json
import sys

from matplotlib.figure import Figure

SIMULATORS = {"axil": ("Axil", "#1f6fb2"), "arbor": ("Arbor", "#e08a1e"), "neuron": ("NEURON", "#8a8a8a")}
BAR_HEIGHT = 0.27


def main() -> None:
    results = json.load(sys.stdin)
    workloads = results["workloads"]
    figure = Figure(figsize=(7, 0.9 + 0.72 * len(workloads)), layout="constrained")
    axes = figure.subplots()
    for offset, (key, (label, colour)) in enumerate(SIMULATORS.items()):
        if not all(key in runs for runs in workloads.values()):
            continue
        speeds = [runs["arbor"]["run_seconds"] / runs[key]["run_seconds"] for runs in workloads.values()]
        rows = [row + (offset - 1) * BAR_HEIGHT for row in range(len(workloads))]
        bars = axes.barh(rows, speeds, BAR_HEIGHT, color=colour, label=label)
        axes.bar_label(bars, [f"{speed:.1f}" if speed >= 1 else f"{speed:.2f}" for speed in speeds], padding=3, size=8)
    axes.set_yticks(range(len(workloads)), list(workloads))
    axes.invert_yaxis()
    axes.set_xlabel(f"Speed over Arbor's, on one thread of {results['hardware']['cpu']}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(sys.argv[1], dpi=110)


if __name__ == "__main__":
    main()

"""What in a model cannot be refined, or makes its runs hard to compare. `described` is from Model.inspect."""

import re
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from .._result import Result
from .._values import counted, listed

# These draw once for a cell or for a spike, so their numbers do not depend on the step.
_SAME_DRAWS = {"NetStim", "StartingVoltage"}
# Of a current, conductance, capacitance, area or volume.
_EXTENSIVE_UNIT = re.compile(r"([munpf]|milli|micro|nano|pico)?(A|amp|S|siemens|mho|F|farad)|(um|micron|cm)\^?[23]")


def _simulated_types(described: Mapping[str, Any]) -> list[dict[str, Any]]:
    names = {name for population in described["populations"] for name in population["cell_types"]}
    return [cell_type for cell_type in described["cell_types"] if cell_type["name"] in names]


def why_segments_stay(data: Mapping[str, Any], described: Mapping[str, Any]) -> str | None:
    if not any(cell_type["sections"] and not cell_type["point"] for cell_type in _simulated_types(described)):
        return "no cell has a morphology"
    for index, stimulus in enumerate(data.get("stimuli", ())):
        if "transfer" in stimulus:
            return f"stimuli[{index}].transfer has a value for each segment as given"
    return None


def per_segment(data: Mapping[str, Any], result: Result) -> list[str]:
    """The traces that are totals over a segment, and so shrink with it."""
    return [
        name
        for name, unit in {trace["name"]: trace["unit"] for trace in result.report["traces"]}.items()
        if "at" in data["record"][name] and _EXTENSIVE_UNIT.fullmatch(unit or "")
    ]


def of_noise(described: Mapping[str, Any]) -> Iterator[str]:
    names = {name for cell_type in _simulated_types(described) for name in cell_type["random_mechanisms"]}
    if noisy := sorted(names - _SAME_DRAWS):
        yield (
            f"The model has noise, from {listed(noisy)}. Where that is drawn for each step or segment, a refined run"
            " gets other noise: single spikes and traces then differ by chance, so compare counts."
            " Painted noise is drawn for each segment, so its effect shrinks with finer segments."
        )


def of_divergence(described: Mapping[str, Any]) -> Iterator[str]:
    """For a model whose spikes have diverged."""
    populations: TopologicalSorter[str] = TopologicalSorter()
    for projection in described["projections"]:
        if projection["connections"]:
            populations.add(projection["to"], projection["from"])
    try:
        populations.prepare()
    except CycleError:
        yield (
            "Spikes diverge, and the network is recurrent. If it is chaotic, they will at any step: compare single"
            " spikes and traces only before that time, and after it counts."
        )


def of_junctions(described: Mapping[str, Any], refined: Mapping[str, Any]) -> Iterator[str]:
    for index, (before, after) in enumerate(zip(described["junctions"], refined["junctions"], strict=True)):
        if before["count"] != after["count"]:
            yield (
                f"junctions[{index}] makes {counted(after['count'], 'junction')} with finer segments and"
                f" {before['count']} as given, where some have both ends in one compartment."
            )


def of_stopped_copies(run_name: str, result: Result) -> Iterator[str]:
    if stopped := result.report.get("stopped"):
        yield f"{counted(len(stopped), 'copy')} stopped ({run_name}). A copy's traces are compared until it stops."

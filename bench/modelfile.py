"""The parts of a model file that every peer runner reads the same way."""

import csv
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

RUN_DEFAULTS = {"dt": 0.025, "celsius": 6.3, "v_init": -65, "method": "backward-euler", "tables": True}


class Edge(NamedTuple):
    source: int
    target: int
    site: int
    wraps: bool
    weight: float
    delay: float

    def site_among(self, count: int) -> int:
        if not self.wraps and not 0 <= self.site < count:
            raise ValueError(f"site {self.site} of {count}")
        return self.site % count


class Model:
    def __init__(self, path: Path) -> None:
        spec = json.loads(path.read_text())
        if "drives" in spec:
            raise ValueError("the peer runners take no drives; run the model that `axil export` writes")
        if spec["run"].get("subdivide", 1) != 1:
            raise ValueError("the peer runners do not subdivide; give the sections more segments")
        self.folder = path.resolve().parent
        self.run: dict[str, Any] = RUN_DEFAULTS | spec["run"]
        self.steps = round(self.run["tstop"] / self.run["dt"])
        self.stride = max(1, round(self.run.get("sample", 0) / self.run["dt"]))
        self.mechanisms = [self.folder / name for name in spec.get("mechanisms", [])]
        self.globals: dict[str, dict[str, Any]] = spec.get("globals", {})
        self.cells: dict[str, Any] = spec["cells"]
        self.populations: dict[str, Any] = spec["populations"]
        self.projections: list[Any] = spec.get("projections", [])
        self.junction_sets: list[Any] = spec.get("junctions", [])
        self.record: dict[str, Any] = spec.get("record", {})

    def size(self, population: str) -> int:
        spec = self.populations[population]
        return len(spec["spikes"]) if isinstance(spec.get("spikes"), list) else spec.get("count", 1)

    def cell_type(self, population: str, index: int) -> str:
        types = listed(self.populations[population]["cell"])
        return str(types[index % len(types)])

    def spike_trains(self, population: str) -> list[list[float]]:
        spikes = self.populations[population]["spikes"]
        if isinstance(spikes, list):
            return spikes
        trains: list[list[float]] = [[] for _ in range(self.size(population))]
        for row in self._rows(spikes):
            trains[int(row["cell"])].append(float(row["time"]))
        return [sorted(train) for train in trains]

    def edges(self, projection: dict[str, Any]) -> Iterator[Edge]:
        seen: Counter[int] = Counter()
        for row in self._pairs(projection):
            row = projection | row
            target = int(row["cell"])
            site = int(row.get("site", seen[target]))
            seen[target] += 1
            yield Edge(int(row["source"]), target, site, "site" not in row, float(row["weight"]), float(row["delay"]))

    def junctions(self, junction_set: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Rows with the set's keys beside a table's columns. A table must give each junction once."""
        at = (listed(junction_set.get("at", "soma(0.5)")) * 2)[:2]
        is_symmetric = junction_set["from"] == junction_set["to"] and at[0] == at[1]
        seen = set()
        for row in self._pairs(junction_set):
            pair = frozenset([row["source"], row["cell"]])
            if "file" in junction_set["rule"] or not is_symmetric or (len(pair) == 2 and pair not in seen):
                yield junction_set | {"source_at": at[0], "at": at[1]} | row
            seen.add(pair)

    def _pairs(self, projection: dict[str, Any]) -> Iterable[dict[str, Any]]:
        sources, cells = range(self.size(projection["from"])), range(self.size(projection["to"]))
        match projection["rule"]:
            case "all":
                return ({"source": s, "cell": c} for c in cells for s in sources)
            case "one_to_one":
                return ({"source": c, "cell": c} for c in cells)
            case {"shift": shift}:
                return ({"source": s, "cell": (s + shift) % len(cells)} for s in sources)
            case {"file": name}:
                return self._rows(name)
        raise ValueError(f"peers cannot reproduce the rule {projection['rule']}: export its edges")

    def _rows(self, name: str) -> Iterator[dict[str, str]]:
        with open(self.folder / name, newline="") as file:
            yield from csv.DictReader(file)


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def mod_files(paths: list[Path]) -> list[Path]:
    return [file for path in paths for file in (sorted(path.glob("*.mod")) if path.is_dir() else [path])]


def write_table(path: Path, header: list[str], rows: Iterable[Iterable[Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows([f"{x:.11g}" if isinstance(x, float) else x for x in row] for row in rows)


def write_results(out: Path, spikes: list[tuple[float, str, int, str]], report: dict[str, Any]) -> None:
    write_table(out / "spikes.csv", ["time", "population", "cell", "detector"], sorted(spikes))
    report["spikes"] = len(spikes)
    (out / "report.json").write_text(json.dumps(report, indent=1) + "\n")
    print(json.dumps(report))

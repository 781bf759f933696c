"""Each case is a file in models/ with some run settings changed. NEURON's results for it are in expected/."""

import json
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CRANK_NICOLSON = {"method": "crank-nicolson"}
CASES = {
    "solvers": ("solvers", {}),
    "solvers-crank-nicolson": ("solvers", CRANK_NICOLSON),
    "tables": ("tables", {}),
    "tables-long-step": ("tables", {"dt": 0.1, "celsius": 18}),
    "tables-off": ("tables", {"tables": False}),
    "ions": ("ions", {}),
    "ions-crank-nicolson": ("ions", CRANK_NICOLSON),
    "pointers": ("pointers", {}),
    "events": ("events", {}),
    "diffusion": ("diffusion", {}),
    "segments": ("segments", {}),
    "builtins": ("builtins", {}),
}


def write_model(case, folder):
    name, settings = CASES[case]
    model = json.loads((HERE / "models" / f"{name}.json").read_text())
    model["run"] |= settings
    model["mechanisms"] = [str(HERE / "models" / path) for path in model.get("mechanisms", [])]
    path = Path(folder, "model.json")
    path.write_text(json.dumps(model))
    return path

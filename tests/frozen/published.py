"""Lists what is public. As a script, prints the list that its argument names, for a new release's folder."""

import inspect
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

RELEASES = sorted(Path(__file__).resolve().parent.glob("[0-9]*"))


def output_of(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def symbols():
    lines = output_of("nm", "--dynamic", "--defined-only", os.environ["AXIL_LIBRARY"]).splitlines()
    return {line.split()[-1] for line in lines}


def commands():
    names = re.findall(r"^  axil ([a-z]+)", output_of(os.environ["AXIL"], "--help"), re.M)
    usages = {name: output_of(os.environ["AXIL"], name, "--help") for name in names}
    return {f"{name} {option}" for name in names for option in re.findall(r"^  (--\S+)", usages[name], re.M)}


def keys_within(path, value):
    yield path
    if isinstance(value, dict):
        for key, member in value.items():
            yield from keys_within(f"{path}.{key}", member)
    elif isinstance(value, list):
        for element in value:
            yield from keys_within(path, element)


def outputs():
    """The keys of the JSON that the command writes for the releases' models."""
    axil, texts = os.environ["AXIL"], []
    for model in [path for release in RELEASES for path in release.glob("model/*.json")]:
        with tempfile.TemporaryDirectory() as out:
            state = Path(out, "state")
            output_of(axil, "export", model, "--out", out)
            for words in ("--checkpoint", state), ("--checkpoint", state, "--resume", state):
                output_of(axil, "run", model, "--out", out, "--backend", "multicore", "--format", "npy", *words)
            texts += [(name, Path(out, f"{name}.json").read_text()) for name in ("index", "report")]
        texts.append(("inspect", output_of(axil, "inspect", model, "--json")))
    texts.append(("mod", output_of(axil, "mod", RELEASES[0] / "model/mod", "--json")))
    texts.append(("bench", output_of(axil, "bench", "--cells=4", "--tstop=1", "--dry-run=2", "--json")))
    texts.append(("devices", output_of(axil, "devices", "--json")))
    return {key for name, text in texts for key in keys_within(name, json.loads(text))}


def parameters(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name != "self":
            position = f"{place}: " if parameter.kind == parameter.POSITIONAL_OR_KEYWORD else ""
            default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
            yield f"{name}({position}{parameter.name}{default})"


def names_within(name, thing):
    yield name
    if inspect.isroutine(thing):
        yield from parameters(name, thing)
    elif inspect.ismodule(thing):
        for member in thing.__all__:
            yield from names_within(f"{name}.{member}", getattr(thing, member))
    elif inspect.isclass(thing):
        if thing.__name__ in ("Model", "Simulation"):
            yield from parameters(name, thing)
        for member in {*vars(thing), *inspect.get_annotations(thing)}:
            if not member.startswith("_"):
                yield from names_within(f"{name}.{member}", getattr(thing, member, None))


def python():
    import axil
    from axil._convergence.outcome import Refinement
    from axil._neuron.compare import Comparison, Difference
    from axil._neuron.importer import ImportedModel

    returned = Refinement, Comparison, Difference, ImportedModel
    return {*names_within("axil", axil), *(name for kind in returned for name in names_within(kind.__name__, kind))}


def released(kind):
    return {line for release in RELEASES for line in (release / f"{kind}.txt").read_text().splitlines()}


if __name__ == "__main__":
    print(*sorted({kind.__name__: kind for kind in (symbols, commands, outputs, python)}[sys.argv[1]]()), sep="\n")

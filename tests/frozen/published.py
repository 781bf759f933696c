"""Lists what is public. As a script, prints the list that its argument names, for a new release's folder."""

import inspect
import os
import re
import subprocess
import sys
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

    return set(names_within("axil", axil))


def released(kind):
    return {line for release in RELEASES for line in (release / f"{kind}.txt").read_text().splitlines()}


if __name__ == "__main__":
    print(*sorted({"symbols": symbols, "commands": commands, "python": python}[sys.argv[1]]()), sep="\n")

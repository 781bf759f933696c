"""Writes a second mechanism that supplies what the one under test reads: ions and the targets of POINTERs."""

from .source import Ion, Source

NAME = "check_drive"
BUILT_IN_IONS = {"na", "k", "ca"}
# At rest and when depolarised, in mM. Other ions are treated like calcium.
LEVELS = {"nai": (10, 18), "nao": (140, 125), "ki": (54.4, 48), "ko": (2.5, 6)}
INSIDE_LEVELS, OUTSIDE_LEVELS = (5e-5, 4e-3), (2, 1.6)
# A presynaptic voltage, a transmitter's concentration, and somewhere to write. Each has a start and a rate.
TARGETS = {
    "wave": (-65.0, "(-65 + 95*burst() - wave)/0.2"),
    "transmitter": (0.0, "(burst() - transmitter)/0.2"),
    "total": (0.0, "-total/2"),
}
TEMPLATE = """NEURON {{
    SUFFIX {name}
    {uses}
}}
ASSIGNED {{ v {assigned} }}
STATE {{ clock {states} }}
INITIAL {{
    clock = 0
    {starts}
}}
BREAKPOINT {{
    SOLVE advance METHOD cnexp
    {currents}
}}
DERIVATIVE advance {{
    clock' = 1
    {rates}
}}
FUNCTION opening() {{ opening = 1/(1 + exp(-(v + 15)/7)) }}
FUNCTION burst() {{ burst = exp(40*(sin(clock/2.9) - 1)) }}
"""


def pointer_target(subject: Source, pointer: str) -> str:
    if subject.assigns(pointer):
        return f"{NAME}.total"
    return f"{NAME}.transmitter" if subject.has(rf"\b{pointer}\s*\(mM\)") else f"{NAME}.wave"


def text(subject: Source) -> str | None:
    """None if the subject needs nothing."""
    states = dict(TARGETS) if subject.pointers else {}
    uses, currents = [], []
    for ion in subject.ions:
        levels = _levels(ion)
        current = [f"i{ion.name}"] if f"i{ion.name}" in ion.reads else []
        states |= {c: (low, f"({low} + ({high - low:g})*opening() - {c})/6") for c, (low, high) in levels.items()}
        currents += current
        written = f" WRITE {', '.join([*levels, *current])}" if levels or current else ""
        valence = "" if ion.name in BUILT_IN_IONS else f" VALENCE {ion.valence or 2}"
        if written or (valence and not ion.valence):
            uses.append(f"USEION {ion.name}{written or f' READ e{ion.name}'}{valence}")
    if not uses and not states:
        return None
    return TEMPLATE.format(
        name=NAME,
        uses="\n    ".join(uses),
        assigned=" ".join([*currents, *(f"e{use.split()[1]}" for use in uses if " READ " in use)]),
        states=" ".join(states),
        starts="\n    ".join(f"{name} = {start}" for name, (start, _) in states.items()),
        currents="\n    ".join(f"{name} = -0.01*opening()" for name in currents),
        rates="\n    ".join(f"{name}' = {rate}" for name, (_, rate) in states.items()),
    )


def _levels(ion: Ion) -> dict[str, tuple[float, float]]:
    usual = {f"{ion.name}i": INSIDE_LEVELS, f"{ion.name}o": OUTSIDE_LEVELS}
    # NEURON allows an ion one writer of concentrations at a place.
    if usual.keys() & set(ion.writes):
        return {}
    return {name: LEVELS.get(name, levels) for name, levels in usual.items() if name in ion.reads}

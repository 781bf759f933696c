"""Text in pictures. Users' names are shown as they are, never read as mathtext or TeX."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}

_LONGEST_NAME = 32
_UNIT_SPELLINGS = {
    "millivolt": "mV",
    "milliamp": "mA",
    "nanoamp": "nA",
    "milli/liter": "mM",
    "micromho": "µS",
    "umho": "µS",
    "mho": "S",
    "uS": "µS",
    "uF": "µF",
    "uM": "µM",
    "um": "µm",
    "cm2": "cm²",
    "m2": "m²",
}


def shortened(name: str) -> str:
    """Keeps both ends of a name that would crowd out the picture, as either may tell it from others."""
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"


def printed_unit(unit: str | None) -> str:
    """One spelling for the several that NMODL files use; empty for a pure number."""
    unit = "" if unit in (None, "1") else str(unit)
    for written, printed in _UNIT_SPELLINGS.items():
        unit = unit.replace(written, printed)
    return unit


def with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit})".strip() if name and unit else name or unit


def legend(ax: Axes, handles: Sequence[Artist], names: Sequence[str]) -> None:
    # matplotlib would leave out a name that starts with an underscore, so the names come afterwards.
    box = ax.legend(
        handles, ["name"] * len(names), loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small"
    )
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set(text=shortened(name), **PLAIN)


def say_empty(ax: Axes, message: str) -> None:
    ax.text(0.5, 0.5, message, transform=ax.transAxes, ha="center", va="center", color="0.4")

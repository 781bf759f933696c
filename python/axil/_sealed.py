"""A base for objects on which NEURON's habit of assigning, as in `sec.Ra = 100`, would silently do nothing."""

from typing import ClassVar


class Sealed:
    _how_to_change: ClassVar[str]

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise AttributeError(f"{type(self).__name__}.{name} cannot be assigned; {self._how_to_change}")
        super().__setattr__(name, value)

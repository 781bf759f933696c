"""A base for objects on which NEURON's habit of assigning, as in `sec.Ra = 100`, would silently do nothing."""

from typing import ClassVar


class Sealed:
    _how_to_change: ClassVar[str]

    def __setattr__(self, name: str, value: object) -> None:
        is_users_class = type(self).__module__.partition(".")[0] != __package__
        if name.startswith("_") or is_users_class:
            super().__setattr__(name, value)
        # `model.projections += [...]` has made its change already, and assigns the same list.
        elif not (isinstance(value, dict | list) and getattr(self, name, None) is value):
            raise AttributeError(f"{type(self).__name__}.{name} cannot be assigned; {self._how_to_change}")

"""Turns what is instantiated in NEURON into a model, and checks the two against each other."""

from .compare import compare_with_neuron
from .importer import from_neuron

__all__ = ["compare_with_neuron", "from_neuron"]

"""axil.converge: how far a model's results move with half the step and with finer segments."""

from .check import converge
from .outcome import Convergence

__all__ = ["Convergence", "converge"]

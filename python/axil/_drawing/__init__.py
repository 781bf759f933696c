"""The parts of axil.plots. They import matplotlib only when they draw, as it is optional."""

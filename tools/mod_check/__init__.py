"""Compares Axil with NEURON on any .mod file. tools/mod-check is the command."""

"""Kernels that read a map, or derive a table from it."""

"""Integers of any size, floats, complex numbers and `math`."""

from brushfire.compiler.library.numbers import complexes, floats, functions, integers, mathematics

__all__ = ["complexes", "floats", "functions", "integers", "mathematics"]

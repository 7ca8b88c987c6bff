"""NumPy's scalars, and its arrays as constants."""

from brushfire.compiler.library.numpy import arrays, scalars

__all__ = ["arrays", "scalars"]

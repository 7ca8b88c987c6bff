"""What makes iterators, and what makes one value of many."""

from brushfire.compiler.library.iteration import adapters, combinatorics, reductions, tools

__all__ = ["adapters", "combinatorics", "reductions", "tools"]

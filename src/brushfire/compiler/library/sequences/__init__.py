"""Tuples, lists, deques and ranges, and what sorts and searches them."""

from brushfire.compiler.library.sequences import (
    bisection,
    deques,
    heaps,
    lists,
    ranges,
    sorting,
    tuples,
)

__all__ = ["bisection", "deques", "heaps", "lists", "ranges", "sorting", "tuples"]

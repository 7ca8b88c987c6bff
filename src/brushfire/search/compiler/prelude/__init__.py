"""Python's built-in functions and methods, in the Python that compiles.

These are never called. The translator reads them in place of the built-ins, which are written in C.
They are written over each other and over `primitives`, which stand for the translator's own rows.
"""

from brushfire.search.compiler.prelude import (
    copying,
    dicts,
    digests,
    iterators,
    numbers,
    reductions,
    sequences,
    sets,
    text,
)

__all__ = [
    "copying",
    "dicts",
    "digests",
    "iterators",
    "numbers",
    "reductions",
    "sequences",
    "sets",
    "text",
]

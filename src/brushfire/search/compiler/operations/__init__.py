"""The rows of the table of operations that write instructions, in a file for each kind of value."""

from brushfire.search.compiler.operations import (
    arrays,
    dicts,
    iterators,
    lists,
    numbers,
    objects,
    sequences,
    sets,
    text,
)

__all__ = [
    "arrays",
    "dicts",
    "iterators",
    "lists",
    "numbers",
    "objects",
    "sequences",
    "sets",
    "text",
]

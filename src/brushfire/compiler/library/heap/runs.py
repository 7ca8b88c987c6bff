"""The free runs of a heap, in lists by size.

A run has a header, so that its chunk can be walked, and then the address of the next in its list.
"""

from brushfire.compiler.ir.context import CLASSES, RUNS
from brushfire.compiler.library.primitives import instruction, peek, poke, prefetch
from brushfire.compiler.library.table import machine

# The other flags of a header
MARKED, FREE = 2, 4
SIZE = -8

_EXACT_BYTES = 256  # each smaller size has a list, and then each power of two


@machine
def _class_of(size: int) -> int:
    return size >> 3 if size < _EXACT_BYTES else 87 - instruction("leading_zeros", size)


@machine
def add_run(heap: int, start: int, end: int) -> None:
    """Make some memory free, if there is any. A single word waits until a neighbour dies."""
    size = end - start
    if size:
        poke(start, size | FREE)
    if size > 8:
        number = _class_of(size)
        first = heap + RUNS + 8 * number
        poke(start + 8, peek(first))
        poke(first, start)
        poke(heap + CLASSES, peek(heap + CLASSES) | 1 << number)


@machine
def take_run(heap: int, size: int) -> int:
    """Return one of the smallest runs that have so many bytes, or 0."""
    number = _class_of(size)
    run = peek(heap + RUNS + 8 * number)
    if run == 0 or peek(run) & SIZE < size:
        larger = peek(heap + CLASSES) & -2 << number
        if larger == 0:
            return 0
        number = instruction("trailing_zeros", larger)
        run = peek(heap + RUNS + 8 * number)
    prefetch(following := peek(run + 8))
    poke(heap + RUNS + 8 * number, following)
    if following == 0:
        poke(heap + CLASSES, peek(heap + CLASSES) ^ 1 << number)
    return run

"""Gives back memory without waiting for the collector: a piece of work's, or an outgrown table."""

from typing import Any

from brushfire.compiler.ir.context import ADVISE, CHECKPOINT, CURSOR, HEAP, LEDGER, UNSETTLED
from brushfire.compiler.library.primitives import (
    address_of,
    call_address,
    context,
    is_region,
    peek,
    poke,
    select,
)
from brushfire.compiler.library.table import cold, inline, machine
from brushfire.compiler.types.representations import Array

_LEAST_DISCARDED, _LARGEST_PAGE = 1 << 20, 1 << 16
_MADV_DONTNEED = 4


@inline
@machine
def checkpoint() -> int:
    """Return a mark for `rewind`. Take a new one for each piece of work: only the last counts."""
    mark = peek(context() + 8 * CURSOR)
    poke(context() + 8 * CHECKPOINT, mark)
    return mark


@inline
@machine
def rewind(mark: int) -> None:
    """Give back what was allocated since a mark. None of that may be used again.

    After a `keep`, or if the cursor has moved to another run, it is left to the collector.
    """
    cursor = context() + 8 * CURSOR
    poke(context() + 8 * LEDGER, 0)  # a loop that was left early may not have closed its own
    poke(cursor, select(peek(context() + 8 * CHECKPOINT) == mark, mark, peek(cursor)))


@inline
def discard(items: Array[Any], count: int) -> None:
    """Say that some items, which nothing else shares, will never be read again."""
    if is_region():
        discard_bytes(address_of(items), address_of(items + count))


@cold
@machine
def discard_bytes(start: int, end: int) -> None:
    """Do the same for bytes. If they are many, the system has their pages back at once."""
    if end - start >= _LEAST_DISCARDED:
        first, advise = start + _LARGEST_PAGE & -_LARGEST_PAGE, peek(context() + 8 * HEAP) + ADVISE
        if peek(advise):
            call_address(peek(advise), first, (end & -_LARGEST_PAGE) - first, _MADV_DONTNEED)


@inline
@machine
def unsettle(change: int) -> None:
    """Say that a container is in pieces (1), or whole again (-1). Ctrl-C waits meanwhile."""
    if is_region():
        poke(context() + 8 * UNSETTLED, peek(context() + 8 * UNSETTLED) + change)


@inline
@machine
def keep() -> None:
    """Say that something allocated in this piece of work will outlast it, as in a memo."""
    poke(context() + 8 * CHECKPOINT, -1)

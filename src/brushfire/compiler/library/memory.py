"""Gives back all that a piece of work allocated, at once, without waiting for the collector."""

from brushfire.compiler.ir.context import CHECKPOINT, CURSOR, LEDGER, UNSETTLED
from brushfire.compiler.library.primitives import context, is_region, peek, poke, select
from brushfire.compiler.library.table import inline, machine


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

"""Checks at run time that the order of a loop over a set did not show in what it wrote.

A list that the loop does not read ends the same in any order if each cell is written only `ONCE`.
One that it reads too is the same for every round if each round puts `BACK` what it found. Each run
of such a loop has a ledger of the cells that it has written, and the context has the innermost.
"""

from typing import Any

from brushfire.compiler.ir.context import LEDGER
from brushfire.compiler.library.order import Role, is_same, role
from brushfire.compiler.library.primitives import (
    address_of,
    advance,
    allocate,
    allocate_like,
    context,
    copy_bytes,
    deoptimise,
    fill_bytes,
    knows,
    peek,
    poke,
)
from brushfire.compiler.library.table import Items, Varying, machine
from brushfire.compiler.program.refusals import ORDER_SHOWS
from brushfire.compiler.types.representations import Array, Value

ONCE, BACK = 1, 2  # the checks: bits of a ledger, and facts about what is written
WATCHED = "has either check"

# A ledger. Its buckets, which are made when it needs them, are chains of the cells written once.
_OUTER, _CHECKS, _BUCKETS, _BORROWED, _LEDGER_BYTES = range(0, 40, 8)
# An entry in a chain. That of a borrowed cell has the address of a copy of what it held.
_NEXT, _CELL, _IS_CHANGED, _HELD, _ENTRY_BYTES = range(0, 40, 8)
_BUCKET_BYTES = 512

_TWICE = f"{ORDER_SHOWS} chose between two writes to one cell"
_TWO_VALUES = f"{ORDER_SHOWS} chose a key's value"
_NOT_PUT_BACK = f"{ORDER_SHOWS} might show in a list that a round did not put back"


class Checked(Value):
    """The iterator of a loop that has begun, with its ledger."""

    source: Any
    ledger: int

    def __step__(self) -> Any:
        """Only `step` advances it."""


@role(Role.WRAPS)
@machine
def step(source: Items, checks: int) -> Any:
    """Advance the iterator of a loop that needs some checks."""
    if isinstance(source, Checked):
        ledger, source = source.ledger, source.source
        if peek(ledger + _BORROWED):
            _require_put_back(ledger)
    else:
        ledger = _open(checks)
    taken = advance(source)
    if taken is None:
        poke(context() + 8 * LEDGER, peek(ledger + _OUTER))
        return None
    return taken[0], Checked(taken[1], ledger)


class _Word(Value):
    """The collector takes what the library's values hold for addresses."""

    word: int


@machine
def _zeros(size: int) -> int:
    words = allocate(size >> 3)
    words[0] = _Word(0)
    fill_bytes(address_of(words), 0, size)
    return address_of(words)


@machine
def _open(checks: int) -> int:
    ledger = _zeros(_LEDGER_BYTES)
    poke(ledger + _OUTER, peek(context() + 8 * LEDGER))
    poke(ledger + _CHECKS, checks)
    poke(context() + 8 * LEDGER, ledger)
    return ledger


@machine
@role(Role.WATCHES)
def note_store(cell: Array[Any], item: Varying) -> None:
    """Tell the open ledgers that an array's first item is about to be replaced."""
    ledger = peek(context() + 8 * LEDGER)
    while ledger:
        if knows(cell, ONCE) and peek(ledger + _CHECKS) & ONCE:
            _write_once(ledger, address_of(cell))
        if knows(cell, BACK) and peek(ledger + _CHECKS) & BACK:
            _borrow(ledger, cell, item)
        ledger = peek(ledger + _OUTER)


@machine
@role(Role.WATCHES)
def note_byte(owner: Any, cell: int, byte: int) -> None:
    """Tell the open ledgers that a byte is about to be replaced."""
    ledger = peek(context() + 8 * LEDGER)
    while ledger:
        if knows(owner, ONCE) and peek(ledger + _CHECKS) & ONCE:
            _write_once(ledger, cell)
        if knows(owner, BACK) and peek(ledger + _CHECKS) & BACK:
            entry = _entry_for(ledger + _BORROWED, cell)
            held = peek(entry + _HELD) or ~peek(cell, 1)
            poke(entry + _HELD, held)
            poke(entry + _IS_CHANGED, ~held ^ byte)
        ledger = peek(ledger + _OUTER)


def require_no_change(old: Any, new: Any) -> None:
    """A dict is given another value for a key. Within a loop over a set, the last would win."""
    if peek(context() + 8 * LEDGER) and not is_same(old, new):
        deoptimise(_TWO_VALUES)


@machine
def _entry_for(chain: int, cell: int) -> int:
    """Return a cell's entry in a chain, which is added if there is none."""
    entry = peek(chain)
    while entry and peek(entry + _CELL) != cell:
        entry = peek(entry + _NEXT)
    if not entry:
        entry = _zeros(_ENTRY_BYTES)
        poke(entry + _NEXT, peek(chain))
        poke(entry + _CELL, cell)
        poke(chain, entry)
    return entry


@machine
def _write_once(ledger: int, cell: int) -> None:
    if not peek(ledger + _BUCKETS):
        poke(ledger + _BUCKETS, _zeros(_BUCKET_BYTES))
    entry = _entry_for(peek(ledger + _BUCKETS) + ((cell ^ cell >> 6) & _BUCKET_BYTES - 8), cell)
    if peek(entry + _IS_CHANGED):
        deoptimise(_TWICE)
    poke(entry + _IS_CHANGED, 1)


@machine
def _borrow(ledger: int, cell: Array[Any], item: Any) -> None:
    entry, old = _entry_for(ledger + _BORROWED, address_of(cell)), allocate_like(cell, 1)
    if held := peek(entry + _HELD):
        copy_bytes(address_of(old), held, address_of(old + 1) - address_of(old))
    else:
        old[0] = cell[0]
        poke(entry + _HELD, address_of(old))
    poke(entry + _IS_CHANGED, 0 if is_same(old[0], item) else 1)


@machine
def _require_put_back(ledger: int) -> None:
    entry = peek(ledger + _BORROWED)
    while entry:
        if peek(entry + _IS_CHANGED):
            deoptimise(_NOT_PUT_BACK)
        entry = peek(entry + _NEXT)
    poke(ledger + _BORROWED, 0)

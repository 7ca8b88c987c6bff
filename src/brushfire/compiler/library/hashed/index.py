"""The parts of a hash table that are the same for every type of key, and so are compiled once.

An *index* has a power of two of words, probed one after another. A word in use has a *tag* in its
high half, which is 31 bits of a mixed digest, and one more than its entry's place in its low half.
The word shifted right is the slot where its search begins, so an index grows without any key.

A large constant's index is followed by a *filter*: a byte for each slot, with a bit for each tag
whose search begins there. So most absent keys are turned away by a branch that is easy to predict.

*Holes* are a byte for each entry, set once it is removed. The word before them is the place of
the first entry that is left.
"""

from brushfire.compiler.library.hashing import mixed
from brushfire.compiler.library.memory import discard_bytes
from brushfire.compiler.library.primitives import (
    allocate_bytes,
    copy_bytes,
    deoptimise,
    fill_bytes,
    instruction,
    is_region,
    peek,
    poke,
)
from brushfire.compiler.library.table import cold, inline, machine

PLACE, TAG = (1 << 32) - 1, ((1 << 31) - 1) << 32
_LEAST_BITS, _MOST_BITS = 4, 31


@inline
@machine
def tag_of(code: int) -> int:
    """Return the high half of the word for a digest."""
    return (mixed(code) >> 1) & TAG


@inline
@machine
def after(slot: int, shift: int) -> int:
    """Return the next slot to try."""
    return (slot + 1) & (TAG >> shift)


@machine
def shift_for(slots: int) -> int:
    """Return the shift of the smallest index that has more than so many slots."""
    bits: int = 64 - instruction("leading_zeros", slots | (1 << (_LEAST_BITS - 1)))
    if bits > _MOST_BITS:
        raise MemoryError
    return 63 - bits


@inline
@machine
def size_of(shift: int) -> int:
    """Return how many bytes an index takes."""
    return 8 << (63 - shift)


@inline
@machine
def room_in(shift: int) -> int:
    """Return how many entries an index may have: two for three slots."""
    return size_of(shift) // 12


@machine
def _blank(size: int) -> int:
    """Return the address of some zero bytes."""
    address = allocate_bytes(size)
    fill_bytes(address, 0, size)
    return address


@machine
def enter(index: int, shift: int, word: int) -> None:
    """Put a word in the first slot that is free for it."""
    slot = word >> shift
    while peek(index + 8 * slot):
        slot = after(slot, shift)
    poke(index + 8 * slot, word)


@cold
@machine
def add_filter(index: int, shift: int) -> None:
    """Fill in the filter, whose bytes are zero."""
    at, end = index, index + size_of(shift)
    while at < end:
        if word := peek(at):
            cell = end + (word >> shift)
            poke(cell, peek(cell, 1) | 1 << (word >> 32 & 7), 1)
        at += 8


@inline
@machine
def may_have(index: int, shift: int, tag: int) -> bool:
    """Ask the filter."""
    return peek(index + size_of(shift) + (tag >> shift), 1) >> (tag >> 32 & 7) & 1 != 0


@machine
def withdraw(index: int, shift: int, word: int) -> None:
    """Take a word out, and close the gap with later words whose search passes it."""
    gap = word >> shift
    while (held := peek(index + 8 * gap)) != word:
        if not held:
            deoptimise("a key changed while a set or a dict held it")
        gap = after(gap, shift)
    slot, last = after(gap, shift), TAG >> shift
    while held := peek(index + 8 * slot):
        if (slot - (held >> shift)) & last >= (slot - gap) & last:
            poke(index + 8 * gap, held)
            gap = slot
        slot = after(slot, shift)
    poke(index + 8 * gap, 0)


@cold
@machine
def resized(index: int, shift: int, new_shift: int) -> int:
    """Return an index of another size. Both are passed from end to end, which suits the cache."""
    fresh, at, end = _blank(size_of(new_shift)), index, index + size_of(shift)
    while at < end:
        if word := peek(at):
            enter(fresh, new_shift, word)
        at += 8
    if is_region():
        discard_bytes(index, end)
    return fresh


@cold
@machine
def renumber(index: int, shift: int, holes: int, used: int) -> None:
    """Give each word the place that its entry has once the holes are closed."""
    skipped, place, count = allocate_bytes(4 * used), 0, 0
    while place < used:
        count += peek(holes + place, 1)
        poke(skipped + 4 * place, count, 4)
        place += 1
    end = index + size_of(shift)
    while index < end:
        if word := peek(index):
            poke(index, word - peek(skipped + 4 * ((word & PLACE) - 1), 4))
        index += 8


@machine
def punch(holes: int, place: int, used: int) -> int:
    """Remove an entry that is not the only one. Return how many are used: the last is no hole."""
    poke(holes + place, 1, 1)
    while peek(holes + used - 1, 1):
        used -= 1
        poke(holes + used, 0, 1)
    first = peek(holes - 8)
    while peek(holes + first, 1):
        first += 1
    poke(holes - 8, first)
    return used


@machine
def holes_like(holes: int, used: int, room: int) -> int:
    """Return holes for so much room. They are a copy of some, unless their address is 0."""
    fresh = _blank(8 + room)
    if holes:
        copy_bytes(fresh, holes - 8, 8 + used)
    return fresh + 8

"""Rows of bits at an address. A chunk's maps have one for each of its words."""

from brushfire.compiler.library.primitives import instruction, peek, poke
from brushfire.compiler.library.table import inline, machine


@inline
@machine
def has(bits: int, at: int) -> bool:
    """Tell whether a bit is set."""
    return peek(bits + 8 * (at >> 6)) >> (at & 63) & 1 != 0


@inline
@machine
def put(bits: int, at: int) -> None:
    """Set a bit."""
    poke(word := bits + 8 * (at >> 6), peek(word) | 1 << (at & 63))


@inline
@machine
def fill(bits: int, at: int, end: int) -> None:
    """Set the bits from one place up to a later one."""
    word, last, mask = bits + 8 * (at >> 6), bits + 8 * (end - 1 >> 6), -1 << (at & 63)
    while word < last:
        poke(word, peek(word) | mask)
        word, mask = word + 8, -1
    poke(word, peek(word) | mask & (2 << (end - 1 & 63)) - 1)


@machine
def find(bits: int, at: int, count: int, is_set: bool) -> int:
    """Return the first place from `at` on whose bit is so, or else the count, a multiple of 64."""
    flip, mask = 0 if is_set else -1, -1 << (at & 63)
    at &= -64
    while at < count:
        if found := (peek(bits + (at >> 3)) ^ flip) & mask:
            lowest: int = instruction("trailing_zeros", found)
            return at + lowest
        at, mask = at + 64, -1
    return count


@inline
@machine
def last_up_to(bits: int, at: int) -> int:
    """Return the last place, up to `at` itself, whose bit is set. There must be one."""
    place = at >> 6
    found = peek(bits + 8 * place) & (2 << (at & 63)) - 1
    while found == 0:
        place -= 1
        found = peek(bits + 8 * place)
    highest: int = 63 - instruction("leading_zeros", found)
    return (place << 6) + highest

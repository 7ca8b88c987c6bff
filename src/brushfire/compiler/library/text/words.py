"""How a string lies in two words, `low` and `high`. Each string has one of these forms.

- *Packed*: up to 15 characters below 256, a byte each and then zeros. The top byte is the length.
- A single character of any kind: `low` is its code point, and `high` is `LETTER`.
- *Long*: `low` is an address, and `high` has `LONG`, the length, and `WIDE` if and only if some
  character needs four bytes. `PADDING` bytes after the last character may be read.

These functions take plain words, so that one copy of each serves all types of strings.
"""

from typing import Any

from brushfire.compiler.library.primitives import (
    allocate_bytes,
    copy_bytes,
    deoptimise,
    instruction,
    is_known,
    peek,
    poke,
    select,
)
from brushfire.compiler.library.table import cold, inline, machine

Pair = tuple[int, int]

MOST_PACKED, MOST_LETTERS, PADDING = 15, 1 << 30, 16
LETTER, LONG, WIDE, LENGTH = 1 << 56, -1 << 63, 1 << 32, (1 << 32) - 1
# Before the characters lie two 32-bit counts: how many are written, and how many there is room for.
GROWS = 1 << 33

ONES, _LOW_SEVENS = 0x0101010101010101, 0x7F7F7F7F7F7F7F7F


@inline
@machine
def length_of(high: Any) -> Any:
    return high & LENGTH if high < 0 else high >> 56


@inline
@machine
def is_packed(low: int, high: Any) -> bool:
    return bool(high >= 0 and (high != LETTER or low < 256))


@inline
@machine
def is_wide(low: int, high: Any) -> Any:
    return high & WIDE != 0 if high < 0 else high == LETTER and low > 255


@inline
@machine
def code_at(low: int, high: Any, at: int) -> int:
    if high < 0:
        return peek(low + 4 * at, 4) if high & WIDE else peek(low + at, 1)
    if high == LETTER:
        return low
    return select(at < 8, low, high) >> (at << 3 & 63) & 255


@inline
@machine
def packed(low: int, high: int, count: int) -> Pair:
    """Return the string of the first bytes of two words."""
    mask, is_far = (1 << (count << 3 & 63)) - 1, count > 7
    return low & select(is_far, -1, mask), select(is_far, high & mask, 0) | count << 56


@inline
@machine
def equal_bytes(word: int, code: int) -> int:
    """Return a word with the top bit set in each byte that is a code, which is below 256."""
    word ^= code * ONES
    return ~((word & _LOW_SEVENS) + _LOW_SEVENS | word | _LOW_SEVENS)


@machine
def narrow_at(address: int, count: int) -> Pair:
    """Return the string of some bytes, which must be padded and must never change."""
    if count > MOST_PACKED:
        return address, LONG | count
    return packed(peek(address), peek(address + 8), count)


@cold
@machine
def cut(low: int, high: int, start: int, count: int) -> Pair:
    """Return part of a string that is not packed."""
    if high >= 0:
        return (low, high) if count else (0, 0)
    if high & WIDE:
        source, at = low + 4 * start, 0
        while at < count and peek(source + 4 * at, 4) < 256:
            at += 1
        if at < count:
            return (peek(source, 4), LETTER) if count == 1 else (source, LONG | WIDE | count)
        low, start = allocate_bytes(count + PADDING), 0
        while at:
            at -= 1
            poke(low + at, peek(source + 4 * at, 4), 1)
    return narrow_at(low + start, count)


@inline
@machine
def lay(target: int, low: int, high: Any) -> Any:
    """Write a narrow string at a padded address, and return where it ends."""
    if high < 0:
        copy_bytes(target, low, high & LENGTH)
    elif is_known(high) and high == LETTER:
        poke(target, low, 1)
    else:
        poke(target, low)
        poke(target + 8, high)
    return target + length_of(high)


@cold
@machine
def _lay_wide(target: int, low: int, high: int) -> None:
    count = length_of(high)
    while count:
        count -= 1
        poke(target + 4 * count, code_at(low, high, count), 4)


@cold
@machine
def joined(low: int, high: int, next_low: int, next_high: int) -> Pair:
    """Return two strings as one that cannot be packed.

    The second is written after the first where there is room that no other string has taken. So a
    string that is built piece by piece takes linear time, and the library needs no other builder.
    """
    if high == 0 or next_high == 0:
        return low | next_low, high | next_high
    count = length_of(high)
    total = count + length_of(next_high)
    was_wide = is_wide(low, high)
    width = 4 if was_wide or is_wide(next_low, next_high) else 1
    is_last = high < 0 and high & GROWS != 0 and peek(low - 8, 4) == count
    if not (is_last and total <= peek(low - 4, 4) and was_wide == (width == 4)):
        if total > MOST_LETTERS:
            deoptimise("a string was very long")
        room = 2 * total if is_last else total + 8
        address = allocate_bytes(8 + room * width + PADDING) + 8
        poke(address - 4, room, 4)
        if width == 1:
            lay(address, low, high)
        else:
            _lay_wide(address, low, high)
        low = address
    poke(low - 8, total, 4)
    if width == 1:
        lay(low + count, next_low, next_high)
    else:
        _lay_wide(low + 4 * count, next_low, next_high)
    return low, LONG | GROWS | select(width == 4, WIDE, 0) | total


@cold
@machine
def compared(low: int, high: int, other_low: int, other_high: int) -> Any:
    """Return a number that is below zero if one string comes first, and zero if they are equal."""
    count, other_count = length_of(high), length_of(other_high)
    common, at = count if count < other_count else other_count, 0
    if high & other_high < 0 and not (high | other_high) & WIDE:
        while at < common:
            if differing := peek(low + at) ^ peek(other_low + at):
                at += instruction("trailing_zeros", differing) >> 3
                break
            at += 8
    while at < common:
        if difference := code_at(low, high, at) - code_at(other_low, other_high, at):
            return difference
        at += 1
    return count - other_count


@inline
@machine
def scrambled(word: int) -> int:
    high_half: int = instruction("umul_high", word, 0x2545F4914F6CDD1D)
    return word * 0x2545F4914F6CDD1D ^ high_half


@cold
@machine
def long_digest(low: int, high: int) -> int:
    size = (high & LENGTH) * (4 if high & WIDE else 1)
    digest, last = scrambled(size), low + size - 8  # the last word may overlap the one before
    while low < last:
        digest = scrambled(digest ^ peek(low))
        low += 8
    return digest ^ peek(last)

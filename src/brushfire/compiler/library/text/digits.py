"""Integers written as text."""

import operator
from typing import Any

from brushfire.compiler.library.primitives import allocate_bytes, deoptimise, instruction, poke
from brushfire.compiler.library.sequences.slices import word
from brushfire.compiler.library.table import cold, inline, machine, stands_for
from brushfire.compiler.library.text.editing import padded
from brushfire.compiler.library.text.parsing import MOST_DIGITS
from brushfire.compiler.library.text.strings import Text, empty, text_at
from brushfire.compiler.library.text.words import LETTER, MOST_PACKED, ONES, PADDING
from brushfire.compiler.types.representations import Representation

_SPREADING = 0x8040201008040201 - (1 << 64)  # a byte times this has its bits atop the eight bytes


@cold
@machine
def _word_digits(number: int, base: Any) -> Text:
    rest = -number if number < 0 else number  # which is read as unsigned
    if base == 2:
        count = 64 - instruction("leading_zeros", rest | 1)
        end = at = allocate_bytes(count + 8 + PADDING) + count + 8
        while end - at < count:
            at -= 8
            poke(at, (rest & 255) * _SPREADING >> 7 & ONES | 48 * ONES)
            rest >>= 8
        return text_at(end - count, count)
    low = high = count = 0
    while count == 0 or (rest and count < MOST_PACKED):
        digit, rest = instruction("urem", rest, base), instruction("udiv", rest, base)
        low, high = low << 8 | digit + (48 if digit < 10 else 87), high << 8 | low >> 56
        count += 1
    last = Text(low, high | count << 56)
    return _word_digits(rest, base) + last if rest else last


@cold
def _big_digits(number: Any, base: Any) -> Any:
    result, rest = empty(), abs(number)
    while isinstance(rest, Representation):
        rest, chunk = divmod(rest, base**MOST_PACKED)
        result = padded(_word_digits(word(chunk), base), MOST_PACKED, "0", ">") + result
        if base == 10 and len(result) > MOST_DIGITS - 20:
            deoptimise("an integer had very many digits")
    return _word_digits(rest, base) + result


def magnitude(number: Any, base: Any) -> Any:
    """Return the digits of an integer, without its sign."""
    if isinstance(number, Representation):
        return _big_digits(number, base)
    return _word_digits(number, base)


@inline
def decimal(number: Any) -> Any:
    if not isinstance(number, Representation) and instruction("ult", number, 10):
        return Text(48 + number, LETTER)
    return _signed(number, 10, "")


@cold
def _signed(number: Any, base: Any, prefix: Any) -> Any:
    digits = magnitude(number, base)
    if number < 0:
        return "-" + prefix + digits
    return prefix + digits if prefix else digits


stands_for(bin)(lambda number, /: _signed(operator.index(number), 2, "0b"))
stands_for(oct)(lambda number, /: _signed(operator.index(number), 8, "0o"))
stands_for(hex)(lambda number, /: _signed(operator.index(number), 16, "0x"))

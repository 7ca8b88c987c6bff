"""Arithmetic on long integers in memory.

A *number* here is the address of a count, which is followed by that many words, or limbs: at least
two, lowest first, in two's complement. Each routine makes a new number, and counts as work.
"""

from collections.abc import Callable
from typing import Any

from brushfire.compiler.library.primitives import (
    allocate_bytes,
    deoptimise,
    fill_bytes,
    instruction,
    peek,
    poke,
)
from brushfire.compiler.library.table import cold, machine

_MOST_LIMBS = 1 << 13  # beyond this, Python's own way to multiply is far quicker
_LOW_HALF = (1 << 32) - 1


@cold
@machine
def created(count: int) -> int:
    """Return a zero with so many limbs."""
    if count > _MOST_LIMBS:
        deoptimise("an integer had over half a million bits")
    number = allocate_bytes(8 + 8 * count)
    poke(number, count)
    fill_bytes(number + 8, 0, 8 * count)
    return number


@machine
def holding(low: int, high: int, count: int) -> int:
    """Return a number with two limbs, or with a third that is zero."""
    number = allocate_bytes(32)
    poke(number, count)
    poke(number + 8, low)
    poke(number + 16, high)
    poke(number + 24, 0)
    return number


@machine
def limb(number: int, place: int) -> int:
    """Return a limb. Those above the last repeat the sign."""
    count = peek(number)
    return peek(number + 8 + 8 * place) if place < count else peek(number + 8 * count) >> 63


@machine
def funnel(high: int, low: int, bits: int) -> Any:
    """Return the high word of a pair, after a shift to the left by 0 to 63 bits."""
    return high << bits | instruction("ushr", instruction("ushr", low, 1), 63 - bits)


@machine
def _half_quotient(high: int, half: int, divisor: int) -> int:
    """Divide a word and a half by a word whose top bit is set, for a quotient of half a word."""
    guess: int = instruction("udiv", high, instruction("ushr", divisor, 32))
    top, bottom = instruction("ushr", high, 32), high << 32 | half
    while instruction("umul_high", guess, divisor) > top - instruction(
        "ult", bottom, guess * divisor
    ):
        guess -= 1
    return guess


@machine
def wide_quotient(high: int, low: int, divisor: int) -> int:
    """Divide two words by one that is greater than the high one. All are unsigned."""
    bits = instruction("leading_zeros", divisor)
    high, low, divisor = funnel(high, low, bits), low << bits, divisor << bits
    upper = _half_quotient(high, instruction("ushr", low, 32), divisor)
    rest = funnel(high, low, 32) - upper * divisor
    return upper << 32 | _half_quotient(rest, low & _LOW_HALF, divisor)


@machine
def wide_remainder(high: int, low: int, divisor: Any) -> Any:
    """Return what `wide_quotient` leaves. For a small constant that takes no division."""
    if not high:
        return low % divisor
    if instruction("ule", divisor, _LOW_HALF):
        return (high * instruction("urem", -divisor, divisor) + low % divisor) % divisor
    return low - wide_quotient(high, low, divisor) * divisor


@machine
def _multiply_add(at: int, word: int, factor: int, carry: int) -> Any:
    """Add a product and a carry to the word at an address, and return the next carry."""
    low = word * factor + carry
    total = low + peek(at)
    poke(at, total)
    carries = instruction("ult", low, carry) + instruction("ult", total, low)
    return instruction("umul_high", word, factor) + carries


@cold
def _accumulate(target: int, count: int, number: int, factor: int, flip: int) -> None:
    """Add an unsigned multiple of a number to some words, or subtract it if `flip` is -1."""
    carry = factor & flip
    for place in range(count):
        carry = _multiply_add(target + 8 * place, limb(number, place) ^ flip, factor, carry)


@cold
def total(a: int, b: int, flip: int) -> int:
    """Return a sum, or a difference if `flip` is -1."""
    count = instruction("max", peek(a), peek(b)) + 1
    result = created(count)
    _accumulate(result + 8, count, a, 1, 0)
    _accumulate(result + 8, count, b, 1, flip)
    return result


@cold
def product(a: int, b: int) -> int:
    """Multiply. Only the last limb of a factor has a sign."""
    a, b = (a, b) if peek(a) < peek(b) else (b, a)
    result = created(count := peek(a) + peek(b))
    for place in range(peek(a)):
        flip = limb(a, place + 1) if place + 1 == peek(a) else 0
        if factor := instruction("sub", limb(a, place) ^ flip, flip):
            _accumulate(result + 8 + 8 * place, count - place, b, factor, flip)
    return result


@cold
def combined(a: int, b: int, combine: Callable[[int, int], int]) -> int:
    """Apply an operation on bits."""
    result = created(instruction("max", peek(a), peek(b)))
    for place in range(peek(result)):
        poke(result + 8 + 8 * place, combine(limb(a, place), limb(b, place)))
    return result


@cold
@machine
def shifted(number: int, bits: int) -> int:
    """Shift to the left, or by a negative count to the right."""
    words = bits >> 6
    result = created(instruction("max", peek(number) + words + 1, 2))
    for place in range(instruction("max", words, 0), peek(result)):
        below = limb(number, place - words - 1) if place > words else 0
        poke(result + 8 + 8 * place, funnel(limb(number, place - words), below, bits & 63))
    return result


@cold
def quotient(a: int, b: int, bits: int) -> int:
    """Divide a number that is not negative by a positive one of so many bits.

    This is long division as in Knuth's Algorithm D: a guess at a limb is at most 2 too great.
    """
    rest, divisor = shifted(a, -bits & 63), shifted(b, -bits & 63)
    count = instruction("shr", bits + 63, 6)
    result, top = created(peek(a) + 1), limb(divisor, count - 1)
    for place in range(peek(a) - count, -1, -1):
        window = rest + 8 + 8 * place
        head, guess = window + 8 * count, -1
        if instruction("ult", peek(head), top):
            guess = wide_quotient(peek(head), peek(head - 8), top)
        _accumulate(window, count + 1, divisor, guess, -1)
        while peek(head):
            _accumulate(window, count + 1, divisor, 1, 0)
            guess = instruction("sub", guess, 1)
        poke(result + 8 + 8 * place, guess)
    return result

"""Integers that need more than 64 bits. Up to 128 bits they stay in registers.

The functions here take and give `Big`s of any value. Elsewhere, an int that fits a word is never
a `Big`: see `widened` and `narrowed`.
"""

import ctypes
import operator
from collections.abc import Callable, Sequence
from typing import Any

from brushfire.compiler.library.numbers import limbs
from brushfire.compiler.library.primitives import deoptimise, instruction, peek, poke
from brushfire.compiler.library.table import BIG, Column, Words, cold, exports, imports, machine
from brushfire.compiler.program.watches import Watches
from brushfire.compiler.types.representations import Value

_WORD = (1 << 64) - 1
_SCATTER = 0x2545F4914F6CDD1D


class Big(Value, represents=int):
    """The two lowest limbs of an integer. If it needs `more`, that is the address of them all."""

    low: int
    high: int
    more: int

    def __bool__(self) -> bool:
        return True

    @machine
    def __digest__(self) -> int:
        digest = self.low + self.high * _SCATTER
        for place in range(2, peek(self.more) if self.more else 0):
            digest = instruction("rotl", digest, 29) * _SCATTER + limbs.limb(self.more, place)
        return digest


def _integer_in(low: int, high: int, more: int) -> int:
    if not more:
        return high << 64 | low & _WORD
    count = ctypes.c_int64.from_address(more).value
    return int.from_bytes(ctypes.string_at(more + 8, 8 * count), "little", signed=True)


exports(Big)(lambda fields: map(_integer_in, *map(fields.column, Big.__fields__)))


def _limbs_of(n: int) -> int | bytes:
    count = max(n, ~n).bit_length() // 64 + 1
    return (n << 64 | count).to_bytes(8 + 8 * count, "little", signed=True) if count > 2 else 0


@imports(BIG)
def _imported(integers: Sequence[int], watches: Watches) -> tuple[type, dict[str, Column]]:
    low, high = ([ctypes.c_int64(n >> bits).value for n in integers] for bits in (0, 64))
    return Big, {"low": low, "high": high, "more": Words([_limbs_of(n) for n in integers])}


def widened(n: Any) -> Big:
    """Return any int as a `Big`."""
    if isinstance(n, Big):
        return Big(n.low, n.high, n.more)  # a constant is forgotten, so that routines are shared
    return Big(n, instruction("shr", n, 63), 0)


@machine
def narrowed(n: Big) -> Any:
    """Return a `Big` as a plain int if it fits."""
    return n if n.more | n.high ^ n.low >> 63 else n.low


@cold
def _stored(n: Big) -> int:
    return n.more or limbs.holding(n.low, n.high, 2)


@cold
@machine
def _loaded(number: int) -> Big:
    """Take a number that has just been made, and drop the limbs that only repeat its sign."""
    count = peek(number)
    while count > 2 and peek(number + 8 * count) == peek(number + 8 * count - 8) >> 63:
        count -= 1
    poke(number, count)
    return Big(peek(number + 8), peek(number + 16), number if count > 2 else 0)


@machine
def sign(n: Big) -> int:
    """Return -1 for a negative number, and otherwise 0."""
    return (peek(n.more + 8 * peek(n.more)) if n.more else n.high) >> 63


@machine
def size(n: Big) -> Any:
    """Return how many bits a number needs, beside its sign."""
    count, top, flip = 2, n.high, sign(n)
    if n.more:
        count = peek(n.more)
        top = peek(n.more + 8 * count)
    elif top == flip:
        count, top = 1, n.low
    return 64 * count - instruction("leading_zeros", top ^ flip)


@machine
def count_ones(n: Big) -> int:
    """Count the bits that are set in a number that is not negative."""
    count: int = instruction("count_ones", n.low) + instruction("count_ones", n.high)
    for place in range(2, peek(n.more) if n.more else 0):
        count += instruction("count_ones", limbs.limb(n.more, place))
    return count


@machine
def add(a: Big, b: Big) -> Big:
    """Return a sum."""
    low = a.low + b.low
    high = a.high + b.high + instruction("ult", low, a.low)
    if a.more | b.more or (high ^ a.high) & (high ^ b.high) < 0:
        return _loaded(limbs.total(_stored(a), _stored(b), 0))
    return Big(low, high, 0)


@machine
def subtract(a: Big, b: Big) -> Big:
    """Return a difference."""
    high = a.high - b.high - instruction("ult", a.low, b.low)
    if a.more | b.more or (high ^ a.high) & (a.high ^ b.high) < 0:
        return _loaded(limbs.total(_stored(a), _stored(b), -1))
    return Big(a.low - b.low, high, 0)


def magnitude(n: Big) -> Big:
    """Return a number without its sign."""
    return subtract(Big(0, 0, 0), n) if sign(n) else n


def order(a: Big, b: Big) -> Any:
    """Return a word that compares with 0 as the one number does with the other."""
    if a.more | b.more:
        gap = _loaded(limbs.total(_stored(a), _stored(b), -1))
        return sign(gap) or (gap.low | gap.high | gap.more != 0) + 0
    if a.high != b.high:
        return (a.high > b.high) - (a.high < b.high)
    return instruction("ult", b.low, a.low) - instruction("ult", a.low, b.low)


@machine
def low_product(a: Big, b: Big) -> Big:
    """Return a product that is known to fit 128 bits."""
    high = instruction("umul_high", a.low, b.low) + a.low * b.high + a.high * b.low
    return Big(a.low * b.low, high, 0)


def multiply(a: Big, b: Big) -> Big:
    """Return a product."""
    if not a.more | b.more | a.high | b.high:  # as in many a generator of random numbers
        n = low_product(a, b)
        return n if n.high >= 0 else Big(n.low, n.high, limbs.holding(n.low, n.high, 3))
    if size(a) + size(b) + (a.high & b.high < 0) < 128:
        return low_product(a, b)
    return _loaded(limbs.product(_stored(a), _stored(b)))


def combine(a: Big, b: Big, operation: Callable[[int, int], int]) -> Big:
    """Apply `and_`, `or_` or `xor`."""
    is_masked = operation is operator.and_ and not b.more and b.high >= 0
    if a.more | b.more and not is_masked:
        return _loaded(limbs.combined(_stored(a), _stored(b), operation))
    return Big(operation(a.low, b.low), operation(a.high, b.high), 0)


@machine
def shift_left(n: Big, bits: int) -> Big:
    """Shift by a count that is not negative."""
    if bits >= 128 - size(n):
        return _loaded(limbs.shifted(_stored(n), bits))
    if bits < 64:
        return Big(n.low << bits, limbs.funnel(n.high, n.low, bits), 0)
    return Big(0, n.low << bits - 64, 0)


@machine
def shift_right(n: Big, bits: int) -> Big:
    """Shift by a count that is not negative."""
    if n.more:
        return _loaded(limbs.shifted(n.more, -bits))
    if bits < 64:
        return Big(instruction("ushr", n.low, bits) | n.high << 1 << 63 - bits, n.high >> bits, 0)
    return Big(n.high >> instruction("min", bits - 64, 63), n.high >> 63, 0)


@machine
def short_quotient(n: Big, divisor: int) -> Big:
    """Divide by a positive word, rounding down."""
    if n.more:
        return quotient(n, Big(divisor, 0, 0))
    flip = n.high >> 63
    high = n.high ^ flip
    low = limbs.wide_quotient(high % divisor, n.low ^ flip, divisor)
    return Big(low ^ flip, high // divisor ^ flip, 0)


@machine
def short_remainder(n: Big, divisor: Any) -> Any:
    """Return what is left after dividing by an unsigned word."""
    flip, rest = sign(n), 0
    for place in range(peek(n.more) - 1 if n.more else 1, 1, -1):
        rest = limbs.wide_remainder(rest, limbs.limb(n.more, place) ^ flip, divisor)
    rest = limbs.wide_remainder(rest, n.high ^ flip, divisor)
    return (limbs.wide_remainder(rest, n.low ^ flip, divisor) ^ flip) + (divisor & flip)


@cold
def quotient(a: Big, b: Big) -> Big:
    """Divide by a number that is not zero, rounding down. For a negative `a` it is `~(~a // b)`."""
    if sign(b):
        a, b = subtract(Big(0, 0, 0), a), magnitude(b)
    flip = widened(sign(a))
    number = limbs.quotient(_stored(combine(a, flip, operator.xor)), _stored(b), size(b))
    return combine(_loaded(number), flip, operator.xor)


@machine
def _scaled(word: int, bits: int) -> Any:
    """Return `word * 2**bits`. The word's lowest bit must stand for all that lay below it."""
    if not -1000 < bits < 960:
        deoptimise("an integer was nearly too large for a float")
    return instruction("int_to_float", word) * instruction("bits_float", bits + 1023 << 52)


@cold
def to_float(n: Big) -> Any:
    """Return the nearest float."""
    bits = instruction("max", size(n) - 62, 0)
    top = shift_right(n, bits)
    return _scaled(top.low | (order(shift_left(top, bits), n) != 0), bits)


@cold
def ratio(a: Big, b: Big) -> Any:
    """Return the float that is nearest to the quotient of `a` and a number that is not zero."""
    bits = size(a) - size(b) - 60
    top = shift_left(magnitude(a), instruction("max", -bits, 0))
    bottom = shift_left(magnitude(b), instruction("max", bits, 0))
    share = quotient(top, bottom)
    result = _scaled(share.low | (order(multiply(share, bottom), top) != 0), bits)
    return result if sign(a) == sign(b) else -result


@cold
@machine
def of_float(x: float) -> Big:
    """Return the value of a finite float that is too large to have a fraction."""
    bits = instruction("float_bits", x)
    digits = bits & (1 << 52) - 1 | 1 << 52
    return shift_left(widened(-digits if bits < 0 else digits), (bits >> 52 & 2047) - 1075)

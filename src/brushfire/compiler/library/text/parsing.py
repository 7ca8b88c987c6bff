"""Integers read from text."""

import operator
from typing import Any

from brushfire.compiler.library.primitives import deoptimise, instruction
from brushfire.compiler.library.table import cold

# Python may be set to refuse a number of more digits than this, unless its base is a power of two.
MOST_DIGITS = 640

_BEYOND_ASCII = "int() was given text beyond ASCII"


def digit_in(code: int) -> int:
    """Return the value of a decimal digit."""
    if not 48 <= code <= 57:
        if code > 127:
            deoptimise(_BEYOND_ASCII)
        raise ValueError
    return code - 48


@cold
def _peeked(text: Any, at: int) -> Any:
    """Return the code point at a place, or -1 beyond the end."""
    code = text.code(at) if at < len(text) else -1
    if code > 127:
        deoptimise(_BEYOND_ASCII)
    return code


def _after_spaces(text: Any, at: int) -> int:
    while (code := _peeked(text, at)) == 32 or 9 <= code <= 13:
        at += 1
    return at


@cold
def integer_in(text: Any, base: int) -> Any:
    if not 2 <= base <= 36 or (len(text) > MOST_DIGITS and instruction("count_ones", base) > 1):
        deoptimise("int() was given an unusual base, or very many digits")
    at = _after_spaces(text, 0)
    sign = _peeked(text, at)
    at += sign == 43 or sign == 45
    mark = 98 if base == 2 else 111 if base == 8 else 120 if base == 16 else 0
    if mark and _peeked(text, at) == 48 and _peeked(text, at + 1) | 32 == mark:
        at += 2 + (_peeked(text, at + 2) == 95)
    number, needs_digit = 0, True
    while True:
        code = _peeked(text, at)
        digit = code - 48 if 48 <= code <= 57 else (code | 32) - 87 if code | 32 >= 97 else base
        if digit < base:
            number = operator.add(operator.mul(number, base), -digit if sign == 45 else digit)
        elif code != 95 or needs_digit:
            break
        at, needs_digit = at + 1, code == 95
    if needs_digit or _after_spaces(text, at) < len(text):
        raise ValueError
    return number

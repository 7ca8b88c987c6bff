"""The built-in functions of numbers, most of which only call a special method."""

import operator
from typing import Any

from brushfire.compiler.library.numbers import floats, limbs
from brushfire.compiler.library.numbers.big import Big
from brushfire.compiler.library.numbers.integers import index
from brushfire.compiler.library.primitives import MISSING, deoptimise, instruction, refuse
from brushfire.compiler.library.table import cold, stands_for

_TEXTS = (str, bytes, bytearray)


@stands_for(int)
def _int(value: Any = 0, /, base: Any = MISSING) -> Any:
    if isinstance(value, _TEXTS):
        return value.__parse_int__(10 if base is MISSING else index(base))  # type: ignore[union-attr]
    if base is not MISSING:
        raise TypeError
    if hasattr(value, "__int__"):
        return index(value.__int__())
    if hasattr(value, "__trunc__"):
        deoptimise("int() was given an object that has only __trunc__")
    return index(value)


@stands_for(float)
def _float(value: Any = 0.0, /) -> Any:
    if isinstance(value, _TEXTS):
        refuse("calls float() on what is not a number", "keep numbers as numbers")
    return floats.real(value)


@stands_for(abs, operator.abs)
def _absolute(value: Any, /) -> Any:
    if not hasattr(value, "__abs__"):
        raise TypeError
    return value.__abs__()


@stands_for(round)
def _round(number: Any, ndigits: Any = None) -> Any:
    if not hasattr(number, "__round__"):
        raise TypeError
    return number.__round__() if ndigits is None else number.__round__(ndigits)


@stands_for(divmod)
def _divmod(a: Any, b: Any, /) -> Any:
    if isinstance(a, (int, float)):
        if isinstance(b, (int, float)):
            return a // b, a % b
    elif hasattr(a, "__divmod__") and (found := a.__divmod__(b)) is not NotImplemented:
        return found
    if not isinstance(b, (int, float)) and hasattr(b, "__rdivmod__"):
        found = b.__rdivmod__(a)
        if found is not NotImplemented:
            return found
    raise TypeError


def product_modulo(a: Any, b: Any, modulus: Any) -> Any:
    """Multiply two remainders. If they are words, no wider int is needed."""
    if isinstance(a, Big) or isinstance(b, Big) or isinstance(modulus, Big):
        return operator.mul(a, b) % modulus
    return limbs.wide_remainder(instruction("umul_high", a, b), instruction("mul", a, b), modulus)


@cold
def _inverse(n: Any, modulus: Any) -> Any:
    """Run Euclid's algorithm, and keep the multiple of `n` that each remainder is."""
    a, b, x, y = modulus, n, 0, 1
    while b:
        a, b, x, y = b, a % b, y, operator.sub(x, operator.mul(a // b, y))
    if a != 1:
        raise ValueError
    return x % modulus


@stands_for(pow)
def _power(base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is None:
        return base**exp
    if not (isinstance(base, int) and isinstance(exp, int) and isinstance(mod, int)):
        deoptimise("pow() was given a modulus, and a number that is not an int")
    if not mod:
        raise ValueError
    modulus, rest = abs(mod), abs(exp)
    result, square = 1, base % modulus
    if exp < 0:
        square = _inverse(square, modulus)
    while rest:
        if rest & 1:
            result = product_modulo(result, square, modulus)
        square, rest = product_modulo(square, square, modulus), rest >> 1
    return result % mod

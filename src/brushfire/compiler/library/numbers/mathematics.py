"""The module `math`."""

import math
import operator
from typing import Any

from brushfire.compiler.library.numbers.floats import finite, is_finite, real
from brushfire.compiler.library.numbers.integers import index
from brushfire.compiler.library.primitives import (
    MISSING,
    c_function,
    deoptimise,
    instruction,
    is_fixed,
    learn,
    places,
)
from brushfire.compiler.library.table import Items, stands_for
from brushfire.compiler.types.heap import SIGNS

_OF_ONE = "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp expm1 exp2 cbrt erf erfc"
_OF_TWO = "pow fmod"
_LOGARITHMS = "log2 log10 log1p"


def _of_one(name: str) -> Any:
    """Python calls the same function of C's, and raises only where that is not finite."""
    return lambda x, /: finite(c_function(name, real(x)))


def _of_two(name: str) -> Any:
    return lambda x, y, /: finite(c_function(name, real(x), real(y)))


for _name in f"{_OF_ONE} {_LOGARITHMS}".split():
    stands_for(getattr(math, _name))(_of_one(_name))
for _name in _OF_TWO.split():
    stands_for(getattr(math, _name))(_of_two(_name))

stands_for(math.fabs)(lambda x, /: instruction("fabs", real(x)))
stands_for(math.isfinite)(lambda x, /: is_finite(real(x)))
stands_for(math.isinf)(lambda x, /: abs(real(x)) == math.inf)
stands_for(math.isnan)(lambda x, /: not abs(real(x)) <= math.inf)
stands_for(math.degrees)(lambda x, /: real(x) * (180.0 / math.pi))
stands_for(math.radians)(lambda x, /: real(x) * (math.pi / 180.0))
stands_for(math.floor)(lambda x, /: (x if hasattr(x, "__floor__") else real(x)).__floor__())
stands_for(math.ceil)(lambda x, /: (x if hasattr(x, "__ceil__") else real(x)).__ceil__())


@stands_for(math.copysign)
def _with_sign(x: Any, y: Any, /) -> Any:
    learn(None, SIGNS)
    return instruction("copysign", real(x), real(y))


@stands_for(math.atan2)
def _angle(y: Any, x: Any, /) -> Any:
    learn(None, SIGNS)
    return finite(c_function("atan2", real(y), real(x)))


@stands_for(math.trunc)
def _truncated(x: Any, /) -> Any:
    if not hasattr(x, "__trunc__"):
        raise TypeError
    return x.__trunc__()


@stands_for(math.log)
def _logarithm(x: Any, base: Any = MISSING, /) -> float:
    natural = finite(c_function("log", real(x)))
    return natural if base is MISSING else natural / finite(c_function("log", real(base)))


@stands_for(math.sqrt)
def _square_root(x: Any, /) -> Any:
    x = real(x)
    if x < 0.0:
        raise ValueError
    return instruction("sqrt", x)


@stands_for(math.isclose)
def _is_close(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
    a, b, share, least = real(a), real(b), real(rel_tol), real(abs_tol)
    if share < 0.0 or least < 0.0:
        raise ValueError
    if not (is_finite(a) and is_finite(b)):
        return a == b
    gap = abs(b - a)
    return a == b or gap <= abs(share * b) or gap <= abs(share * a) or gap <= least


@stands_for(math.hypot)
def _length(*sides: Any) -> Any:
    """Sum the squares with what rounding drops, so that the root is the nearest float."""
    total = dropped = 0.0
    for side in sides:
        x = abs(real(side))
        if not x <= 1e100 or 0.0 < x < 1e-100:
            deoptimise("a length was too large or too small")
        square = x * x
        both = total + square
        share = both - total
        dropped += (total - (both - share)) + (square - share) + instruction("fma", x, x, -square)
        total = both
    if not (root := instruction("sqrt", total)):
        return 0.0
    error = (instruction("fma", -root, root, total) + dropped) / (2.0 * root)
    if root + error * 0.999999 != root + error * 1.000001:
        deoptimise("a length was too near a tie to round")
    return root + error


@stands_for(math.dist)
def _distance(p: Any, q: Any, /) -> Any:
    p, q = tuple(p), tuple(q)
    if len(p) != len(q):
        raise ValueError
    if not (is_fixed(p) and is_fixed(q)):
        return _length(*[real(a) - real(b) for a, b in zip(p, q, strict=False)])
    sides: tuple[float, ...] = ()
    for place in places(p):
        sides += (real(p[place]) - real(q[place]),)
    return _length(*sides)


@stands_for(math.gcd)
def _greatest_divisor(*integers: Any) -> Any:
    a = 0
    for each in integers:
        b = abs(index(each))
        while b:
            a, b = b, a % b
    return a


@stands_for(math.lcm)
def _least_multiple(*integers: Any) -> Any:
    a = 1
    for each in integers:
        b = abs(index(each))
        a = a and b and operator.mul(a // _greatest_divisor(a, b), b)
    return a


@stands_for(math.isqrt)
def _whole_root(number: Any, /) -> Any:
    number = index(number)
    if number < 1 << 52:  # then no root is rounded up to a whole number
        return instruction("float_to_int", _square_root(number))
    root = 1 << (number.bit_length() + 1 >> 1)
    while (lower := operator.add(root, number // root) >> 1) < root:
        root = lower
    return root


@stands_for(math.prod)
def _product(factors: Items, /, *, start: Any = 1) -> Any:
    for factor in factors:
        start = operator.mul(start, factor)
    return start


@stands_for(math.perm)
def _arrangements(n: Any, k: Any = None, /) -> Any:
    n = index(n)
    k = n if k is None else index(k)
    if n < 0 or k < 0:
        raise ValueError
    ways = int(k <= n)
    while ways and k:
        ways, n, k = operator.mul(ways, n), n - 1, k - 1
    return ways


stands_for(math.factorial)(lambda n, /: _arrangements(n))


@stands_for(math.comb)
def _selections(n: Any, k: Any, /) -> Any:
    n, k = index(n), index(k)
    if n < 0 or k < 0:
        raise ValueError
    ways, taken = int(k <= n), 0
    while taken < k and taken < n - k:
        ways, taken = operator.mul(ways, n - taken) // (taken + 1), taken + 1
    return ways

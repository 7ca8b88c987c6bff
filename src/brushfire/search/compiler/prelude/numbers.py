"""Powers, greatest divisors, lengths and complex numbers."""

import enum
import math
import operator
import sys
from typing import Any

from brushfire.search.compiler.prelude.primitives import floored, fused, give_up, hypotenuse
from brushfire.search.compiler.table import methods, stands_for

_NUMBERS = (int, float, complex)
_MIXES_AS_COMPLEX = sys.version_info < (3, 14)  # later, a real number has no imaginary part


def integer_power(base: int, exponent: int) -> int:
    result = 1
    while exponent:
        result *= base if exponent & 1 else 1
        exponent >>= 1
        base *= base if exponent else 1
    return result


def modular_power(base: Any, exponent: Any, modulus: Any) -> int:
    is_plain = isinstance(base, int) and isinstance(exponent, int) and isinstance(modulus, int)
    if not is_plain or exponent < 0 or not modulus:
        give_up("pow() was given a negative power, or a number that is not an int")
    result: int = 1 % modulus
    base %= modulus
    while exponent:
        if exponent & 1:
            result = result * base % modulus
        exponent >>= 1
        base = base * base % modulus
    return result


def float_modulo(x: float, y: float) -> float:
    rest = math.fmod(x, y)
    if not rest:
        return math.copysign(0.0, y)
    return rest + y if (y < 0) != (rest < 0) else rest


def float_quotient(x: float, y: float) -> float:
    rest = math.fmod(x, y)
    share = (x - rest) / y - (1.0 if rest and (y < 0) != (rest < 0) else 0.0)
    if not share:
        return math.copysign(0.0, x / y)
    whole: float = floored(share)  # the share is whole but for rounding
    return whole + 1.0 if share - whole > 0.5 else whole


def rounded(x: Any, places: int) -> Any:
    """Python rounds the exact value. What the product drops shows which way that lies."""
    if not 0 <= places <= 15:
        give_up("a number was rounded to an unusual place")
    if isinstance(x, int):
        return x
    scale = float(10**places)
    whole = float(round(x * scale))
    rest = fused(x, scale, -whole)
    if abs(whole) > 1e15 or (abs(rest) == 0.5 and fused(x, scale, -(whole + rest))):
        give_up("a number was too large, or too near a tie, to round")
    return math.copysign((whole + (rest > 0.5) - (rest < -0.5)) / scale, x)


@stands_for(math.gcd)
def greatest_divisor(*integers: Any) -> int:
    a = 0
    for each in integers:
        b = abs(operator.index(each))
        while b:
            a, b = b, a % b
    return a


@stands_for(math.lcm)
def least_multiple(*integers: Any) -> int:
    a = 1
    for each in integers:
        b = abs(operator.index(each))
        a = a and b and a // math.gcd(a, b) * b
    return a


@stands_for(math.isqrt)
def whole_root(number: Any, /) -> int:
    number = operator.index(number)
    if number < 0:
        raise ValueError
    root: int = 1 << (number.bit_length() + 1 >> 1)
    while number and (lower := root + number // root >> 1) < root:
        root = lower
    return root if number else 0


@stands_for(math.perm)
def arrangements(n: Any, k: Any = None, /) -> int:
    n = operator.index(n)
    k = n if k is None else operator.index(k)
    if n < 0 or k < 0:
        raise ValueError
    return math.prod(range(n - k + 1, n + 1)) if k <= n else 0


@stands_for(math.factorial)
def factorial(n: Any, /) -> int:
    return arrangements(n)


@stands_for(math.comb)
def selections(n: Any, k: Any, /) -> int:
    n, k = operator.index(n), operator.index(k)
    if n < 0 or k < 0:
        raise ValueError
    ways = int(k <= n)
    for taken in range(min(k, n - k)):
        ways = ways * (n - taken) // (taken + 1)
    return ways


@stands_for(math.isinf)
def is_infinite(x: Any, /) -> bool:
    return math.fabs(x) == math.inf if isinstance(x, int) else bool(abs(x + 0.0) == math.inf)


@stands_for(math.isfinite)
def is_finite(x: Any, /) -> bool:
    return not math.isinf(x)


@stands_for(math.hypot)
def length(*sides: Any) -> float:
    """Sum the squares with what rounding drops, so that the root is the nearest float."""
    total = dropped = 0.0
    for side in sides:
        x = math.fabs(side)
        if x > 1e100 or 0 < x < 1e-100:
            give_up("a length was too large or too small")
        square = x * x
        both = total + square
        share = both - total
        dropped += (total - (both - share)) + (square - share) + fused(x, x, -square)
        total = both
    root = math.sqrt(total)
    return root and float(root + (fused(-root, root, total) + dropped) / (2.0 * root))


@stands_for(math.dist)
def distance(p: Any, q: Any, /) -> float:
    return length(*(math.fabs(a * 1.0 - b * 1.0) for a, b in zip(p, q, strict=True)))


def _imaginary(number: Any, nothing: float) -> Any:
    """Where a real number has no imaginary part, the zero that changes nothing stands for it."""
    return number.imag if _MIXES_AS_COMPLEX or isinstance(number, complex) else nothing


@stands_for(methods(complex, "__add__ __radd__"))
def complex_sum(z: Any, w: Any) -> Any:
    if not isinstance(w, _NUMBERS):
        return NotImplemented
    return complex(z.real + w.real, z.imag + _imaginary(w, -0.0))


@stands_for(methods(complex, "__sub__"))
def complex_difference(z: Any, w: Any) -> Any:
    return complex(z.real - w.real, z.imag - w.imag) if isinstance(w, _NUMBERS) else NotImplemented


@stands_for(methods(complex, "__rsub__"))
def complex_difference_from(z: Any, w: Any) -> Any:
    if not isinstance(w, _NUMBERS):
        return NotImplemented
    return complex(w.real - z.real, _imaginary(w, -0.0) - z.imag)


@stands_for(methods(complex, "__mul__ __rmul__"))
def complex_product(z: Any, w: Any) -> Any:
    if not isinstance(w, _NUMBERS):
        return NotImplemented
    if not (_MIXES_AS_COMPLEX or isinstance(w, complex)):
        return complex(z.real * w, z.imag * w)
    return complex(z.real * w.real - z.imag * w.imag, z.real * w.imag + z.imag * w.real)


@stands_for(methods(complex, "__truediv__"))
def complex_quotient(z: Any, w: Any) -> Any:
    if not isinstance(w, _NUMBERS):
        return NotImplemented
    if not (_MIXES_AS_COMPLEX or isinstance(w, complex)):
        return complex(z.real / w, z.imag / w)
    x, y = float(w.real), float(w.imag)
    if x and y:
        give_up("a complex number was divided by one that lies on neither axis")
    zero = x / y if y else y / x  # it has a sign, which Python lets reach the result's zeros
    if y:
        return complex((z.real * zero + z.imag) / y, (z.imag * zero - z.real) / y)
    return complex((z.real + z.imag * zero) / x, (z.imag - z.real * zero) / x)


@stands_for(methods(complex, "__pow__"))
def complex_power(z: Any, n: Any) -> Any:
    if not (isinstance(n, int) and -100 <= n <= 100):
        give_up("a complex number had a power that is not a small integer")
    result, rest = 1 + 0j, abs(n)
    while rest:
        result = result * z if rest & 1 else result
        z, rest = z * z, rest >> 1
    if math.isinf(result.real) or math.isinf(result.imag):
        give_up("a float was not finite")
    return result if n >= 0 else complex_quotient(1 + 0j, result)


@stands_for(methods(complex, "__eq__"))
def complex_equality(z: Any, w: Any) -> Any:
    if not isinstance(w, _NUMBERS):
        if hasattr(w, "real"):
            give_up("a complex number was compared with one of NumPy's")
        return NotImplemented
    return (z.real == w.real) & (z.imag == w.imag)


@stands_for(methods(complex, "__ne__"))
def complex_inequality(z: Any, w: Any) -> Any:
    return not complex_equality(z, w) if isinstance(w, _NUMBERS) else complex_equality(z, w)


@stands_for(methods(complex, "__lt__ __le__ __gt__ __ge__"))
def complex_ordering(z: Any, w: Any) -> Any:
    return NotImplemented


stands_for(methods(complex, "__neg__"))(lambda z: complex(-z.real, -z.imag))
stands_for(methods(complex, "__pos__"))(lambda z: z)
stands_for(methods(complex, "conjugate"))(lambda z: complex(z.real, -z.imag))
stands_for(methods(complex, "__abs__"))(lambda z: hypotenuse(z.real, z.imag))
stands_for(methods(complex, "__bool__"))(lambda z: bool(z.real or z.imag))


def _for_flags(name: str, combine: Any) -> None:
    @stands_for(methods(enum.Flag, f"__{name}__ __r{name}__"))
    def combined(a: Any, b: Any) -> Any:
        if isinstance(b, type(a)):
            return type(a)(combine(a._value_, b._value_))
        is_number = isinstance(a, int) and isinstance(b, int)
        return type(a)(combine(a._value_, b)) if is_number else NotImplemented


for _name, _combine in (("or", operator.or_), ("and", operator.and_), ("xor", operator.xor)):
    _for_flags(_name, _combine)


@stands_for(methods(enum.Flag, "__contains__"))
def has_flags(flags: Any, wanted: Any) -> Any:
    if not isinstance(wanted, type(flags)):
        raise TypeError
    return wanted._value_ & flags._value_ == wanted._value_


stands_for(methods(enum.Flag, "__iter__"))(lambda flags: (f for f in type(flags) if f in flags))

stands_for(operator.add, operator.concat)(lambda a, b, /: a + b)
stands_for(operator.sub)(lambda a, b, /: a - b)
stands_for(operator.mul)(lambda a, b, /: a * b)
stands_for(operator.truediv)(lambda a, b, /: a / b)
stands_for(operator.floordiv)(lambda a, b, /: a // b)
stands_for(operator.mod)(lambda a, b, /: a % b)
stands_for(operator.pow)(lambda a, b, /: a**b)
stands_for(operator.lshift)(lambda a, b, /: a << b)
stands_for(operator.rshift)(lambda a, b, /: a >> b)
stands_for(operator.and_)(lambda a, b, /: a & b)
stands_for(operator.or_)(lambda a, b, /: a | b)
stands_for(operator.xor)(lambda a, b, /: a ^ b)
stands_for(operator.eq)(lambda a, b, /: a == b)
stands_for(operator.ne)(lambda a, b, /: a != b)
stands_for(operator.lt)(lambda a, b, /: a < b)
stands_for(operator.le)(lambda a, b, /: a <= b)
stands_for(operator.gt)(lambda a, b, /: a > b)
stands_for(operator.ge)(lambda a, b, /: a >= b)
stands_for(operator.is_)(lambda a, b, /: a is b)
stands_for(operator.is_not)(lambda a, b, /: a is not b)
stands_for(operator.getitem)(lambda a, b, /: a[b])
stands_for(operator.contains)(lambda a, b, /: b in a)
stands_for(operator.neg)(lambda a, /: -a)
stands_for(operator.pos)(lambda a, /: +a)
stands_for(operator.invert, operator.inv)(lambda a, /: ~a)
stands_for(operator.not_)(lambda a, /: not a)
stands_for(operator.truth)(lambda a, /: bool(a))
stands_for(operator.abs)(lambda a, /: abs(a))

"""The operators and the methods of floats, which are Python's to the last bit."""

import math
import operator
from typing import Any

from brushfire.compiler.library.numbers import big
from brushfire.compiler.library.numbers.big import Big
from brushfire.compiler.library.numbers.integers import (
    COMPARISONS,
    EXACT_FLOATS,
    Operation,
    as_float,
    index,
    value_of,
    whole,
)
from brushfire.compiler.library.primitives import (
    c_function,
    deoptimise,
    instruction,
    is_unbounded,
    overflow,
)
from brushfire.compiler.library.table import cold, machine, method, methods, stands_for

_BEYOND_WORDS = 2.0**63


@stands_for(methods(float, "__float__ __pos__ real conjugate"))
def _plain(x: Any) -> Any:
    return x if type(x) is float else float(value_of(x))


def real(value: Any) -> Any:
    """Return any real number as a float, as the functions of `math` take it."""
    if not hasattr(value, "__float__"):
        return as_float(index(value))
    found = value.__float__()
    if type(found) is not float:
        deoptimise("__float__ gave something other than a float")
    return found


def is_finite(x: float) -> Any:
    """Tell whether a float is neither infinite nor NaN."""
    return instruction("fabs", x) < math.inf


def finite(x: float) -> float:
    """Return a result, unless it is one for which Python might raise."""
    if not is_finite(x):
        deoptimise("a float was not finite")
    return x


@stands_for(method(float, "as_integer_ratio"))
def _as_ratio(x: Any) -> Any:
    top, bottom = _plain(x), 1
    while is_finite(top) and not top.is_integer():  # `int` raises for the rest, as Python does
        top, bottom = 2.0 * top, operator.mul(bottom, 2)
    return int(top), bottom


def _is_operand(value: Any) -> bool:
    """NumPy's float64 is a float too, but has the last word."""
    return isinstance(value, int) or (isinstance(value, float) and not hasattr(value, "dtype"))


def _ratio(x: float, y: float) -> Any:
    if not y:
        raise ZeroDivisionError
    return instruction("fdiv", x, y)


@machine
def _fmod(x: float, y: float) -> Any:
    """But for the sign of a zero, this is C's. That is slow, and most operands are whole."""
    a, b = instruction("float_to_int", x), instruction("float_to_int", y)
    are_whole = instruction("int_to_float", a) == x and instruction("int_to_float", b) == y
    if are_whole and b > 0 and instruction("fabs", x) + y < EXACT_FLOATS:
        return instruction("int_to_float", instruction("rem", a, b))
    return c_function("fmod", x, y)


def _remainder(x: float, y: float) -> Any:
    if not y:
        raise ZeroDivisionError
    rest = _fmod(x, y)
    if not rest:
        return instruction("copysign", 0.0, y)
    return rest + y if (y < 0.0) != (rest < 0.0) else rest


def _quotient(x: float, y: float) -> Any:
    rest = c_function("fmod", x, y)
    share = _ratio(x - rest, y) - (1.0 if rest and (y < 0.0) != (rest < 0.0) else 0.0)
    if not share:
        return instruction("copysign", 0.0, instruction("fdiv", x, y))
    floor = instruction("floor", share)  # the share is whole but for rounding
    return floor + 1.0 if share - floor > 0.5 else floor


def _operator(name: str, operation: Operation) -> None:
    @stands_for(method(float, f"__{name}__"))
    def forward(x: Any, y: Any, /) -> Any:
        return operation(_plain(x), y.__float__()) if _is_operand(y) else NotImplemented

    @stands_for(method(float, f"__r{name}__"))
    def reflected(x: Any, y: Any, /) -> Any:
        return operation(y.__float__(), _plain(x)) if _is_operand(y) else NotImplemented


def _gap(x: float, n: Any) -> Any:
    """Return a float with the sign of `x - n`. To round the int could only turn that to zero."""
    gap = x - as_float(n)
    if gap or -EXACT_FLOATS <= n <= EXACT_FLOATS:
        return gap
    if isinstance(n, Big):
        return as_float(big.order(big.of_float(x), big.widened(n)))
    return 1.0 if x == _BEYOND_WORDS else as_float(instruction("float_to_int", x) - n)


def _comparison(name: str, compare: Operation) -> None:
    @stands_for(method(float, f"__{name}__"))
    def compared(x: Any, y: Any, /) -> Any:
        if isinstance(y, int):
            return compare(_gap(_plain(x), whole(y)), 0.0)
        return compare(_plain(x), _plain(y)) if _is_operand(y) else NotImplemented


for _name in ("add", "sub", "mul"):
    _operator(_name, getattr(operator, _name))
_operator("truediv", _ratio)
_operator("floordiv", _quotient)
_operator("mod", _remainder)
_operator("pow", lambda x, y: finite(c_function("pow", x, y)))
for _name in COMPARISONS:
    _comparison(_name, getattr(operator, _name))


@cold
def _vast_integer(x: float) -> Any:
    if not is_finite(x):
        if x != x:
            raise ValueError
        raise OverflowError
    return big.of_float(x) if is_unbounded() else overflow()


@stands_for(methods(float, "__int__ __trunc__"))
def _truncated(x: Any) -> Any:
    x = _plain(x)
    if -_BEYOND_WORDS <= x < _BEYOND_WORDS:
        return instruction("float_to_int", x)
    return _vast_integer(x)


stands_for(method(float, "__floor__"))(lambda x: _truncated(instruction("floor", _plain(x))))
stands_for(method(float, "__ceil__"))(lambda x: _truncated(instruction("ceil", _plain(x))))
stands_for(method(float, "__abs__"))(lambda x: instruction("fabs", _plain(x)))
stands_for(method(float, "__neg__"))(lambda x: -_plain(x))
stands_for(method(float, "__bool__"))(lambda x: _plain(x) != 0.0)
stands_for(method(float, "imag"))(lambda x: 0.0)
stands_for(method(float, "is_integer"))(lambda x: real(x) - instruction("floor", real(x)) == 0.0)


@stands_for(method(float, "__round__"))
def _rounded(x: Any, places: Any = None, /) -> Any:
    """Python rounds the exact value. What the product drops shows which way that lies."""
    x = _plain(x)
    if places is None:
        return _truncated(instruction("round_even", x))
    if not 0 <= index(places) <= 15:
        deoptimise("a number was rounded to an unusual place")
    scale = as_float(10 ** index(places))
    near = instruction("round_even", x * scale)
    rest = instruction("fma", x, scale, -near)
    if not abs(near) <= 1e15 or (abs(rest) == 0.5 and instruction("fma", x, scale, -(near + rest))):
        deoptimise("a number was too large, or too near a tie, to round")
    return instruction("copysign", (near + (rest > 0.5) - (rest < -0.5)) / scale, x)


@cold
def _vast_digest(x: float) -> Any:
    if x != x:
        deoptimise("a NaN was hashed")  # Python goes by its identity
    return big.of_float(x).__digest__() if is_finite(x) else instruction("float_bits", x)


def digest(x: float) -> Any:
    """Return a word that is the same for equal numbers of any class."""
    if not -_BEYOND_WORDS <= x < _BEYOND_WORDS:
        return _vast_digest(x)
    return (
        instruction("float_to_int", x)
        if instruction("trunc", x) == x
        else instruction("float_bits", x)
    )

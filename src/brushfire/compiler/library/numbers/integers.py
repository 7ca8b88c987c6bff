"""The operators and the methods of ints and bools. An operand is a word or a `Big`."""

import operator
from collections.abc import Callable
from enum import Enum
from typing import Any

from brushfire.compiler.library.numbers import big
from brushfire.compiler.library.numbers.big import Big, narrowed, widened
from brushfire.compiler.library.primitives import (
    deoptimise,
    get_field,
    instruction,
    is_known,
    is_unbounded,
    overflow,
    refuse,
    representation,
)
from brushfire.compiler.library.table import cold, folded, machine, method, methods, stands_for
from brushfire.compiler.types.representations import Value

Operation = Callable[[Any, Any], Any]

COMPARISONS = ("eq", "lt", "le", "gt", "ge")  # `!=` is left to be `not ==`
EXACT_FLOATS = 2**53  # up to here a float holds every integer
_LEAST = -(2**63)


@folded
def _holds_its_value(kind: Any) -> bool:
    plain: Any = int.__int__ if issubclass(kind, int) else float.__float__
    return issubclass(kind, Enum) and all(
        isinstance(member._value_, int | float) and plain(member) == member._value_
        for member in kind.__members__.values()
    )


def value_of(member: Any) -> Any:
    """Return the number that a member of an enum of numbers is."""
    if not _holds_its_value(type(member)):
        refuse("computes with a subclass of int or float", "use a plain number")
    return get_field(member, "_value_")


@stands_for(methods(int, "__index__ __int__ __pos__ __trunc__ __floor__ __ceil__"))
@stands_for(methods(int, "real numerator conjugate"))
def whole(n: Any) -> Any:
    """Return an int, a bool or a member of an `IntEnum` as a plain int."""
    if type(n) is int:
        return n
    return (n if type(n) is bool else value_of(n)) + 0


@stands_for(operator.index)
def index(value: Any, /) -> Any:
    if not hasattr(value, "__index__"):
        raise TypeError
    found = value.__index__()
    if type(found) is not int:
        deoptimise("__index__ gave something other than an int")
    return found


def is_int(value: Any) -> bool:
    """Tell whether a value is an int that can be read, which the result of `hash` cannot."""
    return isinstance(value, Big) or (isinstance(value, int) and not isinstance(value, Value))


def _operator(name: str) -> Callable[[Operation], Operation]:
    """Register a function of two plain ints as an operator, and as its reflection."""

    def register(operation: Operation) -> Operation:
        @stands_for(methods((int, bool), f"__{name}__"))
        def forward(a: Any, b: Any, /) -> Any:
            if representation(a) is representation(b) is int:  # there is less to compile
                return operation(a, b)
            return operation(whole(a), whole(b)) if is_int(b) else NotImplemented

        @stands_for(methods((int, bool), f"__r{name}__"))
        def reflected(a: Any, b: Any, /) -> Any:
            return operation(whole(b), whole(a)) if is_int(b) else NotImplemented

        return operation

    return register


@_operator("add")
def _add(a: Any, b: Any) -> Any:
    is_big = isinstance(a, Big) or isinstance(b, Big)
    if is_big or (is_unbounded() and instruction("add_overflows", a, b)):
        return narrowed(big.add(widened(a), widened(b)))
    return a + b


@_operator("sub")
def _subtract(a: Any, b: Any) -> Any:
    is_big = isinstance(a, Big) or isinstance(b, Big)
    if is_big or (is_unbounded() and instruction("sub_overflows", a, b)):
        return narrowed(big.subtract(widened(a), widened(b)))
    return a - b


@_operator("mul")
def _multiply(a: Any, b: Any) -> Any:
    if isinstance(a, Big) or isinstance(b, Big):
        return narrowed(big.multiply(widened(a), widened(b)))
    if is_unbounded() and instruction("mul_overflows", a, b):
        return big.low_product(widened(a), widened(b))
    return a * b


@cold
@machine
def _unusual_quotient(a: int, b: int) -> Any:
    """Divide by a word that is not positive."""
    if not b:
        raise ZeroDivisionError
    if a == _LEAST and b == -1:
        deoptimise("the least word was divided by -1")
    share = instruction("div", a, b)
    return share - (a > 0 and share * b != a)


@machine
def _word_quotient(a: int, b: Any) -> Any:
    if b > 0:
        return a >> 63 ^ (a >> 63 ^ a) // b
    return _unusual_quotient(a, b)


@machine
def _word_remainder(a: int, b: Any) -> Any:
    rest = a - _word_quotient(a, b) * b
    return instruction("bounded", rest, 0, b - 1) if b > 0 else rest


@_operator("floordiv")
def _quotient(a: Any, b: Any) -> Any:
    if is_known(b) and b > 0 and not b & b - 1:
        return _shift_right(a, b.bit_length() - 1)
    if not isinstance(b, Big):
        if not isinstance(a, Big):
            return _word_quotient(a, b)
        if b > 0:
            return narrowed(big.short_quotient(widened(a), b))
        if not b:
            raise ZeroDivisionError
    return narrowed(big.quotient(widened(a), widened(b)))


@_operator("mod")
def _remainder(a: Any, b: Any) -> Any:
    if is_known(b) and b > 0 and not b & b - 1:
        return a & b - 1
    if isinstance(b, Big):
        x, y = widened(a), widened(b)
        if not y.high | y.more:
            return narrowed(Big(big.short_remainder(x, y.low), 0, 0))
        return narrowed(big.subtract(x, big.multiply(big.quotient(x, y), y)))
    if isinstance(a, Big):
        if not b:
            raise ZeroDivisionError
        rest = big.short_remainder(widened(a), b if b > 0 else instruction("sub", 0, b))
        return rest + b if b < 0 and rest else rest
    return _word_remainder(a, b)


@_operator("truediv")
def _ratio(a: Any, b: Any) -> Any:
    if not b:
        raise ZeroDivisionError
    if not (isinstance(a, Big) or isinstance(b, Big)):
        if -EXACT_FLOATS <= a <= EXACT_FLOATS and -EXACT_FLOATS <= b <= EXACT_FLOATS:
            return instruction("fdiv", as_float(a), as_float(b))
        if not is_unbounded():
            overflow()
    return big.ratio(widened(a), widened(b))


@_operator("lshift")
def _shift_left(a: Any, b: Any) -> Any:
    if isinstance(b, Big):
        deoptimise("a shift was by a vast count")
    if not isinstance(a, Big) and instruction("ult", b, 64):
        moved = instruction("shl", a, b & 63)
        if instruction("shr", moved, b & 63) == a:
            return moved
    if b < 0:
        raise ValueError
    if isinstance(a, Big) or is_unbounded():
        return narrowed(big.shift_left(widened(a), b))
    return overflow() if a else 0


@_operator("rshift")
def _shift_right(a: Any, b: Any) -> Any:
    if isinstance(b, Big):
        deoptimise("a shift was by a vast count")
    if b < 0:
        raise ValueError
    if isinstance(a, Big):
        return narrowed(big.shift_right(widened(a), b))
    return instruction("shr", a, instruction("min", b, 63))


@_operator("pow")
def _power(base: Any, exponent: Any) -> Any:
    if exponent < 0:
        if is_known(exponent):
            return as_float(base) ** exponent
        deoptimise("an integer had a negative power")  # or every power might be a float
    if is_known(base) and base == 2:
        return 1 << exponent
    if is_known(exponent) and exponent == 2:
        return _multiply(base, base)
    result = 1
    while exponent:
        if exponent & 1:
            result = operator.mul(result, base)
        if exponent := exponent >> 1:
            base = operator.mul(base, base)
    return result


def _on_bits(name: str, combine: Operation) -> None:
    @_operator(name)
    def combined(a: Any, b: Any) -> Any:
        if not (isinstance(a, Big) or isinstance(b, Big)):
            return combine(a, b)
        if combine is operator.and_ and is_known(b) and 0 <= b <= ~_LEAST:
            return a.low & b
        return narrowed(big.combine(widened(a), widened(b), combine))


def _comparison(name: str, compare: Operation) -> None:
    @stands_for(method(int, f"__{name}__"))
    def compared(a: Any, b: Any, /) -> Any:
        if not is_int(b):
            return NotImplemented
        a, b = whole(a), whole(b)
        if isinstance(a, Big):
            is_big = isinstance(b, Big)
            return compare(big.order(widened(a), widened(b)) if is_big else big.sign(a) | 1, 0)
        return compare(0, big.sign(b) | 1) if isinstance(b, Big) else compare(a, b)


for _name in ("and", "or", "xor"):
    _on_bits(_name, getattr(operator, f"__{_name}__"))
for _name in COMPARISONS:
    _comparison(_name, getattr(operator, _name))

stands_for(method(int, "__neg__"))(lambda n: operator.sub(0, whole(n)))
stands_for(methods((int, bool), "__invert__"))(lambda n: whole(n) ^ -1)
stands_for(method(int, "__bool__"))(lambda n: whole(n) != 0)
stands_for(method(int, "imag"))(lambda n: 0)
stands_for(method(int, "denominator"))(lambda n: 1)
stands_for(method(int, "is_integer"))(lambda n: True)


@stands_for(method(int, "__abs__"))
def _absolute(n: Any) -> Any:
    n = whole(n)
    if isinstance(n, Big) or is_unbounded():
        return operator.sub(0, n) if n < 0 else n
    return instruction("max", n, -n)


@stands_for(method(int, "__float__"))
def as_float(n: Any) -> Any:
    """Return the float that is nearest to an int."""
    return big.to_float(n) if isinstance(n, Big) else instruction("int_to_float", whole(n))


@stands_for(method(int, "__round__"))
def _rounded(n: Any, places: Any = None, /) -> Any:
    n = whole(n)
    if places is None or index(places) >= 0:
        return n
    unit = 10 ** -index(places)
    share, rest = divmod(n, unit)
    return operator.mul(operator.add(share, operator.add(rest, share & 1) > unit >> 1), unit)


@machine
def _unsigned_size(n: int) -> int:
    return (n ^ n >> 63) - (n >> 63)


@stands_for(method(int, "bit_length"))
def _bit_length(n: Any) -> Any:
    if isinstance(n, Big):
        return big.size(big.magnitude(n))
    return 64 - instruction("leading_zeros", _unsigned_size(whole(n)))


@stands_for(method(int, "bit_count"))
def _bit_count(n: Any) -> Any:
    if isinstance(n, Big):
        return big.count_ones(big.magnitude(n))
    return instruction("count_ones", _unsigned_size(whole(n)))

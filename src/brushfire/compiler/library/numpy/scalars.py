"""NumPy's numbers, which compute as Python's do. Where NumPy would wrap round or warn, it runs."""

import math
import operator
from collections.abc import Sequence
from enum import EnumType
from typing import Any

import numpy as np

from brushfire.compiler.library.numbers import floats
from brushfire.compiler.library.numbers.big import Big
from brushfire.compiler.library.numbers.integers import COMPARISONS, Operation, whole
from brushfire.compiler.library.primitives import (
    deoptimise,
    instruction,
    is_unbounded,
    overflow,
    refuse,
)
from brushfire.compiler.library.table import Column, exports, folded, imports, stands_for
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.program.watches import Watches
from brushfire.compiler.types.representations import Value

_OPERATORS = "add sub mul truediv floordiv mod pow lshift rshift and or xor"
NUMBERS = int, float, np.number, np.bool_
_REMEDY = "convert it with int() or float() first"


class Scalar(Value):
    """What all of NumPy's numbers share. Its `item` is Python's own number of the same value."""

    held: Any

    def item(self) -> Any:
        return self.held

    def __bool__(self) -> bool:
        return bool(self.held)

    def __int__(self) -> Any:
        return int(self.item())

    def __float__(self) -> Any:
        return float(self.item())

    def __abs__(self) -> Any:
        return scalar(type(self), abs(self.item()))

    def __digest__(self) -> Any:
        return self.item().__digest__()

    def __divmod__(self, other: Any) -> Any:
        return operator.floordiv(self, other), operator.mod(self, other)

    def __rdivmod__(self, other: Any) -> Any:
        return other // self, other % self

    @property
    def real(self) -> Any:
        return self

    @property
    def imag(self) -> Any:
        return scalar(type(self), 0)


class Truth(Scalar):
    """NumPy's bool."""

    held: bool

    def __invert__(self) -> Any:
        return scalar(np.bool_, not self.held)


class Number(Scalar):
    """An integer or a float."""

    def __pos__(self) -> Any:
        return self

    def __neg__(self) -> Any:
        return scalar(type(self), operator.neg(self.item()))

    def __round__(self, places: Any = None) -> Any:
        if places is not None:
            refuse("rounds a NumPy number to some places", _REMEDY)
        return round(self.item())

    def is_integer(self) -> Any:
        return float(self.item()).is_integer()


class Floating(Number):
    """A float of 64 bits, or one of 32 that is held in 64."""

    held: float

    def __floor__(self) -> int:
        return math.floor(self.held)

    def __ceil__(self) -> int:
        return math.ceil(self.held)

    __trunc__ = Scalar.__int__


class Integer(Number):
    """A signed integer, or an unsigned one of fewer than 64 bits."""

    held: int

    def __index__(self) -> Any:
        return self.item()

    def __invert__(self) -> Any:
        low, high = limits(type(self))
        return scalar(type(self), self.item() ^ (-1 if low else high))

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec)

    def __str__(self) -> str:
        return str(self.item())

    @property
    def numerator(self) -> Any:
        return self


class Unsigned(Integer):
    """An unsigned integer of 64 bits, which are held as a signed word."""

    def item(self) -> Any:
        if self.held >= 0:
            return self.held
        return Big(self.held, 0, 0) if is_unbounded() else overflow()


def _represented(letter: str) -> tuple[type, type]:
    dtype = np.dtype(letter)
    is_unsigned_word = dtype.kind == "u" and dtype.itemsize == 8
    base = Unsigned if is_unsigned_word else {"b": Truth, "f": Floating}.get(dtype.kind, Integer)
    name = f"Scalar_{dtype.type.__name__}"
    kind = globals()[name] = type(name, (base,), {"__module__": __name__}, represents=dtype.type)
    exports(kind)(
        lambda fields: (
            dtype.type(each % 2**64 if is_unsigned_word else each) for each in fields.column("held")
        )
    )
    return dtype.type, kind


SCALARS = dict(map(_represented, "?bBhHiIlLqQfd"))


@folded
def class_for(kind: type) -> Any:
    """Return the representation of one of NumPy's classes."""
    return SCALARS[kind]


@folded
def limits(kind: Any) -> tuple[int, int]:
    """Return the least and the greatest integer of a class."""
    return int(np.iinfo(kind).min), int(np.iinfo(kind).max)


def scalar(kind: Any, number: Any) -> Any:
    """Return one of Python's numbers, or one of NumPy's, as one of a class of NumPy's."""
    if isinstance(number, Scalar):
        number = number.item()
    if kind is np.bool_:
        return class_for(kind)(bool(number))
    if kind is np.float64:
        return class_for(kind)(float(number))
    if kind is np.float32:
        if (2.0**53 if isinstance(number, int) else 3e38) < abs(number) < math.inf:
            deoptimise("a number was too large for a float32")
        return class_for(kind)(instruction("to_single", float(number)))
    number, (low, high) = int(number), limits(kind)
    if not low <= number <= high:
        deoptimise("a NumPy integer overflowed")
    return class_for(kind)(number.low if isinstance(number, Big) else number)


@folded
def _class_of_result(operation: Operation, *kinds: Any) -> Any:
    """Ask NumPy, whose answer depends only on the classes."""
    samples = [next(iter(kind)) if isinstance(kind, EnumType) else kind(1) for kind in kinds]
    try:
        with np.errstate(all="ignore"):
            kind = type(operation(*samples))
    except TypeError:
        return None
    is_simple = operation in (operator.add, operator.sub, operator.mul, operator.truediv)
    if kind not in SCALARS or (kind is np.float32 and not is_simple):
        raise Refusal.of(f"computes with NumPy's {kind.__name__}", _REMEDY)
    return kind


def _computed(operation: Operation, a: Any, b: Any) -> Any:
    kind = _class_of_result(operation, type(a), type(b))
    if kind is None:
        raise TypeError
    x, y = scalar(kind, a).item(), scalar(kind, b).item()
    try:
        result = operation(x, y)
    except (ArithmeticError, ValueError):
        deoptimise("NumPy would warn, or would not raise")
    is_unusual = isinstance(result, float) and not math.isfinite(result)
    if is_unusual and (result != result or (math.isfinite(x) and math.isfinite(y))):
        deoptimise("NumPy would warn")
    return scalar(kind, result)


def _compared(compare: Operation, a: Any, b: Any) -> Any:
    """Integers are compared exactly. With a float, both are first rounded to one class."""
    kind = _class_of_result(operator.add, type(a), type(b))
    if isinstance(a, Truth) or isinstance(a.item(), float) or isinstance(_item(b), float):
        a, b = scalar(kind, a), scalar(kind, b)
    return scalar(np.bool_, compare(a.item(), _item(b)))


def _item(number: Any) -> Any:
    if isinstance(number, Scalar):
        return number.item()
    return whole(number) if isinstance(number, int) else floats.real(number)


def _method(apply: Any, operation: Operation, is_reflected: bool = False) -> Any:
    def applied(self: Any, other: Any, /) -> Any:
        if not isinstance(other, NUMBERS):
            if other is not None:
                refuse("mixes a NumPy number with something else", _REMEDY)
            return NotImplemented
        return apply(operation, other, self) if is_reflected else apply(operation, self, other)

    return applied


def _constructor(kind: type) -> Any:
    def construct(number: Any = 0, /) -> Any:
        if not isinstance(number, NUMBERS):
            refuse("makes a NumPy number of something else", _REMEDY)
        return scalar(kind, number)

    return construct


def _function(ufunc: Any, compute: Any) -> None:
    @stands_for(ufunc)
    def applied(number: Any, /, *others: Any, **named: Any) -> Any:
        if others or len(named) or not isinstance(number, NUMBERS):
            refuse("gives a NumPy function more than one number", "write the loop")
        kind = _class_of_result(ufunc, type(number))
        if kind is None or not -(2**63) < (item := _item(number)) < 2**63:
            deoptimise("NumPy was given an unusual number")
        return scalar(kind, compute(item))


_function(np.absolute, abs)
_function(np.sign, lambda x: (x > 0) - (x < 0))
_function(np.sqrt, lambda x: deoptimise("NumPy would warn") if x < 0 else math.sqrt(x))

for _name in _OPERATORS.split():
    _operation = getattr(operator, f"__{_name}__")
    setattr(Scalar, f"__{_name}__", _method(_computed, _operation))
    setattr(Scalar, f"__r{_name}__", _method(_computed, _operation, is_reflected=True))
for _name in ("ne", *COMPARISONS):
    setattr(Scalar, f"__{_name}__", _method(_compared, getattr(operator, _name)))
for _kind in SCALARS:
    stands_for(_kind)(_constructor(_kind))


@imports(*SCALARS)
def _imported(numbers: Sequence[Any], watches: Watches) -> tuple[type, dict[str, Column]]:
    kind, column = SCALARS[type(numbers[0])], np.array(numbers)
    return kind, {
        "held": (column.view(np.int64) if issubclass(kind, Unsigned) else column).tolist()
    }

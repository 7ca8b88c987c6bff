"""Bools, integers and floats, and members of enums that are integers too."""

import math
import operator
from functools import partial
from typing import Any

import numpy as np

from brushfire.search.compiler import (
    arithmetic,
    attributes,
    constants,
    flow,
    memory,
    operators,
    registers,
    signs,
)
from brushfire.search.compiler.arithmetic import as_float, of_class
from brushfire.search.compiler.classes import class_of
from brushfire.search.compiler.context import OVERFLOW, PRELUDE, SIGNS, Context
from brushfire.search.compiler.operators import NOT_IMPLEMENTED, is_number
from brushfire.search.compiler.prelude import numbers as prelude
from brushfire.search.compiler.prelude import primitives, text
from brushfire.search.compiler.registers import is_float, operand
from brushfire.search.compiler.table import methods, operation
from brushfire.search.compiler.values import NONE, ZERO, Choice, Const, Number, Value
from brushfire.search.states import symbols
from brushfire.search.states.numbers import BOOLS, FLOATS, INTEGERS, NUMBERS

_OWNERS = [*NUMBERS]


def number(cx: Context, value: Value) -> Value | None:
    """Return a value as a number, if it is one or is a member of an `IntEnum`."""
    if is_number(value):
        return value
    if not (isinstance(value, Const | Choice) and issubclass(class_of(value), int | float)):
        return None
    options = value.options if isinstance(value, Choice) else (value.value,)
    plain = constants.mapped(cx, options, "plain", symbols.plain)
    found = constants.choice(cx, getattr(value, "index", ZERO), plain)
    return found if is_number(found) else None


@operation(operator.index)
def integer(cx: Context, value: Value, /) -> Value:
    """Return a value as an int, as an index needs it."""

    def of_one(each: Value) -> Value:
        found = number(cx, each)
        if found is None and (own := attributes.special(cx, class_of(each), "__index__")):
            return integer(cx, cx.call(own, each))
        if found is None or is_float(found) or class_of(found) is np.bool_:
            cx.throw(TypeError)
        return found if class_of(found) is int else of_class(found, int)

    return of_one(value) if is_number(value) else flow.by_class(cx, value, of_one)


def real(cx: Context, value: Value) -> Value:
    """Return a value as a number, or raise."""
    return number(cx, value) or cx.throw(TypeError)


def _operator(
    apply: Any, symbol: str, is_reflected: bool, cx: Context, a: Value, b: Value, /
) -> Value:
    x, y = number(cx, a), number(cx, b)
    if x is None or y is None:
        if class_of(a).__module__ == "numpy" and class_of(b) is not type(None):
            cx.refuse("mixes a NumPy number with something else", "convert it with int() first")
        return NOT_IMPLEMENTED
    result: Value = apply(cx, symbol, *((y, x) if is_reflected else (x, y)))
    return result


for _symbol, _name in operators.BINARY.items():
    for _prefix in ("", "r") if _symbol != "@" else ():
        operation(methods(_OWNERS, f"__{_prefix}{_name}__"))(
            partial(_operator, arithmetic.binary, _symbol, bool(_prefix))
        )
for _symbol, _name in operators.COMPARISONS.items():
    operation(methods(_OWNERS, f"__{_name}__"))(
        partial(_operator, arithmetic.compare, _symbol, False)
    )


@operation(methods(_OWNERS, "__neg__"))
def _negative(cx: Context, value: Value, /) -> Value:
    value = real(cx, value)
    if class_of(value) is np.bool_:
        cx.throw(TypeError)
    if is_float(value):
        return Number(cx.code.get(f"fneg double {operand(cx, value)}"), class_of(value))
    return arithmetic.binary(cx, "-", ZERO, value)


@operation(methods(_OWNERS, "__pos__ real"), methods(INTEGERS | {bool}, "numerator"))
def _positive(cx: Context, value: Value, /) -> Value:
    value = real(cx, value)
    return of_class(value, int) if class_of(value) is bool else value


@operation(methods(_OWNERS, "imag"))
def _imaginary(cx: Context, value: Value, /) -> Value:
    kind = class_of(real(cx, value))
    return Const(0 if kind is bool else kind(0))


@operation(methods(INTEGERS | BOOLS, "__invert__"))
def _inverted(cx: Context, value: Value, /) -> Value:
    kind = class_of(value := real(cx, value))
    ones = kind(True) if kind is np.bool_ else -1 if kind in (int, bool) else ~kind(0)
    return arithmetic.binary(cx, "^", value, Const(ones))


@operation(methods(_OWNERS, "__abs__"))
def _absolute(cx: Context, value: Value, /) -> Value:
    value = _positive(cx, value)
    if is_float(value):
        size = cx.intrinsic("double", "fabs.f64", f"double {operand(cx, value)}")
        return Number(size, class_of(value))
    low, high = registers.span_of(cx, value)
    if low >= 0:
        return value
    either = registers.select(cx, registers.test(cx, "<", value, ZERO), _negative(cx, value), value)
    return of_class(
        registers.within(either, 0, min(max(-low, high), cx.limits[1])), class_of(value)
    )


@operation(abs)
def _abs(cx: Context, value: Value, /) -> Value:
    return operators.invoke(cx, value, "__abs__")


@operation(methods(_OWNERS, "__bool__"))
def _is_not_zero(cx: Context, value: Value, /) -> Value:
    return registers.from_test(cx, arithmetic.truth(cx, real(cx, value)))


@operation(bool, carries=(0,))
def _bool(cx: Context, value: Value = ZERO, /) -> Value:
    return operators.unary(cx, "bool", value)


def _whole(cx: Context, value: Value, rounding: str) -> Value:
    value = real(cx, value)
    if not is_float(value):
        return of_class(value, int)
    rounded = cx.intrinsic("double", f"{rounding}.f64", f"double {operand(cx, value)}")
    size = cx.intrinsic("double", "fabs.f64", f"double {rounded}")
    cx.guard(cx.code.get(f"fcmp uge double {size}, {registers.float_literal(2.0**62)}"), OVERFLOW)
    return registers.from_word(
        cx, cx.code.get(f"fptosi double {rounded} to i64"), (-(2**62), 2**62)
    )


@operation(int)
def _int(cx: Context, value: Value, /, base: Value | None = None) -> Value:
    if issubclass(class_of(value), str):
        return cx.call(text.integer_in, value, Const(10) if base is None else integer(cx, base))
    if (
        base is None
        and number(cx, value) is None
        and attributes.special(cx, class_of(value), "__int__")
    ):
        return operators.invoke(cx, value, "__int__")
    return _whole(cx, value, "trunc") if base is None else cx.fail("int() was given a base")


for _function, _rounding in ((math.floor, "floor"), (math.ceil, "ceil"), (math.trunc, "trunc")):
    operation(_function)(lambda cx, value, /, *, _how=_rounding: _whole(cx, value, _how))


@operation(round)
def _round(cx: Context, number: Value, ndigits: Value = NONE) -> Value:
    if ndigits == NONE:
        return _whole(cx, number, "roundeven")
    if class_of(number) not in (int, float):
        cx.refuse("rounds what is not an int or a float to some places", "convert it first")
    return cx.call(prelude.rounded, number, integer(cx, ndigits))


@operation(float)
def _float(cx: Context, value: Value, /) -> Value:
    if number(cx, value) is None:
        cx.refuse("calls float() on what is not a number", "keep numbers as numbers")
    return Number(as_float(cx, real(cx, value)), float)


@operation(methods(NUMBERS - {int, bool, float}, "item"))
def _item(cx: Context, value: Value, /) -> Value:
    kind = class_of(value)
    return _float(cx, value) if kind in FLOATS else of_class(value, bool if kind in BOOLS else int)


@operation(methods(FLOATS, "is_integer"))
def _is_integer(cx: Context, value: Value, /) -> Value:
    rounded = cx.intrinsic(
        "double", "floor.f64", f"double {arithmetic.finite(cx, operand(cx, value))}"
    )
    return registers.from_test(cx, cx.code.get(f"fcmp oeq double {rounded}, {operand(cx, value)}"))


@operation(math.sqrt)
def _square_root(cx: Context, value: Value, /) -> Value:
    x = as_float(cx, real(cx, value))
    flow.raise_if(cx, cx.code.get(f"fcmp olt double {x}, 0.0"), ValueError)
    return Number(cx.intrinsic("double", "sqrt.f64", f"double {x}"), float)


def _from_library(name: str, count: int, cx: Context, *values: Value) -> Value:
    if len(values) != count:
        cx.refuse(f"calls {name}() in a form that does not compile", "use a simpler one")
    if name in ("atan2", "copysign") and not cx.activation.filename.startswith(PRELUDE):
        cx.plans.facts.add(SIGNS)
    operands = [arithmetic.finite(cx, as_float(cx, real(cx, value))) for value in values]
    return Number(arithmetic.finite(cx, arithmetic.library(cx, name, *operands)), float)


for _name in ("sin", "cos", "tan", "asin", "acos", "atan", "exp", "log", "log2", "log10", "fabs"):
    operation(getattr(math, _name))(partial(_from_library, _name, 1))
for _name in ("atan2", "pow", "fmod", "copysign"):
    operation(getattr(math, _name))(partial(_from_library, _name, 2))
operation(primitives.hypotenuse)(partial(_from_library, "hypot", 2))
operation(primitives.floored)(partial(_from_library, "floor", 1))


@operation(primitives.guard_order, carries=(0,))
def _guard_order(cx: Context, value: Value, /) -> Value:
    signs.guard_order(cx, value)
    return NONE


@operation(primitives.fused)
def _fused(cx: Context, a: Value, b: Value, c: Value, /) -> Value:
    operands = (f"double {operand(cx, each)}" for each in (a, b, c))
    return Number(cx.intrinsic("double", "fma.f64", *operands), float)


def _counted(cx: Context, value: Value, name: str, *flags: str) -> Number:
    size = operand(cx, _absolute(cx, integer(cx, value)))
    return Number(
        cx.intrinsic(cx.int, f"{name}.{cx.int}", f"{cx.int} {size}", *flags), int, (0, cx.bits)
    )


@operation(methods(int, "bit_count"))
def _bit_count(cx: Context, value: Value, /) -> Value:
    return _counted(cx, value, "ctpop")


@operation(methods(int, "bit_length"))
def _bit_length(cx: Context, value: Value, /) -> Value:
    return registers.unchecked(cx, "-", Const(cx.bits), _counted(cx, value, "ctlz", "i1 false"))


@operation(divmod)
def _divmod(cx: Context, a: Value, b: Value, /) -> Value:
    x, y = real(cx, a), real(cx, b)
    return cx.record(tuple, [arithmetic.binary(cx, symbol, x, y) for symbol in ("//", "%")])


@operation(pow, carries=(-1,))
def _pow(cx: Context, base: Value, exp: Value, mod: Value = NONE) -> Value:
    if mod == NONE:
        return operators.binary(cx, "**", base, exp)
    return cx.call(prelude.modular_power, base, exp, mod)


@operation(complex)
def _complex(cx: Context, real: Value = ZERO, imag: Value | None = None) -> Value:
    if imag is None and class_of(real) is complex:
        return real
    return cx.record(complex, [cx.call(float, part) for part in (real, imag or ZERO)])


for _place, _name in enumerate(("real", "imag")):
    operation(methods(complex, _name))(
        lambda cx, z, /, *, _at=_place: memory.separate(cx, z, 2)[_at]
    )


@operation(primitives.is_small)
def _is_small(cx: Context, value: Value, limit: Const, /) -> Value:
    low, high = registers.span_of(cx, value)
    return Const(low >= 0 and high < limit.value)


@operation(primitives.select, carries=(0,))
def _select(cx: Context, condition: Value, a: Value, b: Value, /) -> Value:
    test = operators.truth(cx, condition)
    if is_number(a) and is_number(b) and class_of(a) is class_of(b) and not is_float(a):
        return registers.select(cx, test, a, b)
    return flow.either(cx, test, lambda: a, lambda: b)


def _extreme(greatest: bool, cx: Context, /, *arguments: Value, **named: Value) -> Value:
    from brushfire.search.compiler.prelude import reductions

    if (
        len(arguments) > 1
        and not named
        and all(is_number(a) and class_of(a) is int for a in arguments)
    ):
        result, *others = arguments
        for other in others:
            result = (registers.greatest if greatest else registers.least)(cx, result, other)
        return result
    if not arguments or (len(arguments) > 1 and "default" in named):
        cx.throw(TypeError)
    items = arguments[0] if len(arguments) == 1 else cx.record(tuple, arguments)
    return cx.call(reductions.extreme, items, Const(greatest), **named)


operation(min, carries=(-1,))(partial(_extreme, False))
operation(max, carries=(-1,))(partial(_extreme, True))

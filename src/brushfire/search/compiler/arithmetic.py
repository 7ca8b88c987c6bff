"""Arithmetic that gives Python's result or none: whatever would differ is handed to Python."""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from brushfire.search.compiler import flow, registers, wide
from brushfire.search.compiler.context import NARROW_BITS, OVERFLOW, Context
from brushfire.search.compiler.registers import class_of_number, is_float, operand, span_of
from brushfire.search.compiler.values import ONE, ZERO, Const, Number, Value
from brushfire.search.states.codecs import Span
from brushfire.search.states.numbers import BOOLS, EXACT_FLOATS, FLOATS

_INEXACT = "a number grew too large for exact float arithmetic"
_MOST_FOLDED_BITS = 4096
_FUNCTIONS: dict[str, Callable[[Any, Any], Any]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv},
    **{"//": operator.floordiv, "%": operator.mod, "**": operator.pow, "<<": operator.lshift},
    **{">>": operator.rshift, "&": operator.and_, "|": operator.or_, "^": operator.xor},
    **{"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le},
    **{">": operator.gt, ">=": operator.ge},
}
_FLOAT_TESTS = {"==": "oeq", "!=": "une", "<": "olt", "<=": "ole", ">": "ogt", ">=": "oge"}
_FLOATING = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv"}


@cache
def _class_of_result(symbol: str, a: type, b: type) -> type | None:
    try:
        return type(_FUNCTIONS[symbol](a(1), b(1)))
    except TypeError:
        return None


def as_float(cx: Context, value: Value, is_exact: bool = False) -> str:
    """Return the operand for a number as a float. An integer is rounded, unless it `is_exact`."""
    if is_float(value):
        return operand(cx, value)
    if isinstance(value, Const) and abs(int(value.value)) <= EXACT_FLOATS:
        return registers.float_literal(value.value)
    limit = EXACT_FLOATS if is_exact else (1 << 63) - 1
    cx.guard(registers.outside(cx, value, -limit, limit), _INEXACT)
    return cx.code.get(f"sitofp i64 {registers.word(cx, value)} to double")


def checked_float(cx: Context, register: str, kind: type = float) -> Number:
    """Return the result of float arithmetic, which may not be NaN."""
    cx.guard(cx.code.get(f"fcmp uno double {register}, 0.0"), "a result was not a number")
    return Number(register, kind)


def finite(cx: Context, register: str) -> str:
    """Return a float that may be neither infinite nor NaN."""
    size = cx.intrinsic("double", "fabs.f64", f"double {register}")
    cx.guard(cx.code.get(f"fcmp ueq double {size}, 0x7FF0000000000000"), "a float was not finite")
    return register


def library(cx: Context, name: str, *operands: str) -> str:
    """Call the function of C's library that Python calls, and keep LLVM from rewriting it."""
    kinds = ", ".join(["double"] * len(operands))
    cx.use(f"declare double @{name}({kinds}) nobuiltin nounwind memory(none)")
    return cx.code.get(f"call double @{name}({', '.join(f'double {each}' for each in operands)})")


def truth(cx: Context, value: Value) -> str:
    """Return the condition that a number is not zero."""
    if isinstance(value, Const):
        return "true" if value.value else "false"
    if is_float(value):
        return cx.code.get(f"fcmp une double {operand(cx, value)}, 0.0")
    return registers.test_of(cx, value)


def _folded(cx: Context, symbol: str, a: Any, b: Any) -> Value:
    if (
        symbol in ("**", "<<")
        and type(b) is int
        and b > _MOST_FOLDED_BITS
        and type(a) is int
        and abs(a) > (symbol == "**")
    ):
        cx.fail(OVERFLOW)
    try:
        with np.errstate(all="raise"):
            result = _FUNCTIONS[symbol](a, b)
    except (ArithmeticError, TypeError, ValueError) as error:
        return cx.fail(OVERFLOW) if type(error) is FloatingPointError else cx.throw(type(error))
    return cx.fail("a result was not a number") if result != result else Const(result)


def _result_class(cx: Context, symbol: str, a: Value, b: Value) -> type:
    kinds = class_of_number(a), class_of_number(b)
    if (kind := _class_of_result(symbol, *kinds)) is None:
        cx.throw(TypeError)
    is_logic = kind is np.bool_ and symbol in ("+", "*")
    if (
        np.float32 in kinds
        or is_logic
        or (kind.__module__ == "numpy" and kind.__name__[:7] in ("float16", "float32"))
    ):
        cx.refuse("computes with NumPy's float32 or bool", "convert with float() or int() first")
    return kind


def compare(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    """Compare two numbers."""
    if isinstance(a, Const) and isinstance(b, Const):
        return _folded(cx, symbol, a.value, b.value)
    kind = _result_class(cx, symbol, a, b)
    if not (is_float(a) or is_float(b)):
        return registers.from_test(cx, registers.test(cx, symbol, a, b), kind)
    operands = f"{as_float(cx, a, True)}, {as_float(cx, b, True)}"
    return registers.from_test(
        cx, cx.code.get(f"fcmp {_FLOAT_TESTS[symbol]} double {operands}"), kind
    )


def binary(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    """Apply a binary operator to two numbers."""
    if isinstance(a, Const) and isinstance(b, Const):
        return _folded(cx, symbol, a.value, b.value)
    kind = _result_class(cx, symbol, a, b)
    if kind in FLOATS:
        return _floating(cx, symbol, a, b, kind)
    if kind in (int, bool):
        result = _INTEGRAL[symbol](cx, symbol, a, b)
    else:  # NumPy wraps round, or raises, where Python would not
        low, high = (0, 1) if kind in BOOLS else (int(np.iinfo(kind).min), int(np.iinfo(kind).max))
        for value in (a, b):
            cx.guard(
                registers.outside(cx, value, low, min(high, cx.limits[1])),
                "a NumPy integer overflowed",
            )
        if symbol in ("//", "%", "<<", ">>"):
            cx.guard(
                registers.test(cx, "==" if symbol in "//%" else "<", b, ZERO), "NumPy would warn"
            )
        result = _INTEGRAL[symbol](cx, symbol, a, b)
        cx.guard(
            registers.outside(cx, result, low, min(high, cx.limits[1])),
            "a NumPy integer overflowed",
        )
        result = registers.within(result, low, high)
    return of_class(result, kind)


def of_class(value: Value, kind: type) -> Value:
    """Return an integer as one of another class, which holds it."""
    if isinstance(value, Const):
        return Const(kind(value.value))
    assert isinstance(value, Number)
    return Number(value.register, kind, value.span, value.test)


def _floating(cx: Context, symbol: str, a: Value, b: Value, kind: type) -> Value:
    code, is_exact = cx.code, not (is_float(a) or is_float(b))
    x, y = as_float(cx, a, is_exact), as_float(cx, b, is_exact)
    if symbol in ("/", "//", "%") and not (isinstance(b, Const) and b.value):
        is_zero = code.get(f"fcmp oeq double {y}, 0.0")
        flow.raise_if(cx, is_zero, ZeroDivisionError) if kind is float else cx.guard(
            is_zero, "NumPy would warn"
        )
    if symbol in _FLOATING:
        return checked_float(cx, code.get(f"{_FLOATING[symbol]} double {x}, {y}"), kind)
    if symbol == "**":
        return Number(finite(cx, library(cx, "pow", finite(cx, x), finite(cx, y))), kind)
    from brushfire.search.compiler.prelude import numbers

    function = numbers.float_modulo if symbol == "%" else numbers.float_quotient
    result = cx.call(function, Number(finite(cx, x), float), Number(finite(cx, y), float))
    return Number(operand(cx, result), kind)


def _fits(cx: Context, span: Span) -> bool:
    return cx.limits[0] <= span[0] and span[1] <= cx.limits[1]


def _checked(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    low, high = span = registers.bounds(symbol, span_of(cx, a), span_of(cx, b))
    if _fits(cx, span):
        return registers.unchecked(cx, symbol, a, b)
    x, y, get = operand(cx, a), operand(cx, b), cx.code.get
    if symbol == "*" and cx.bits > NARROW_BITS:
        result = wide.product(cx, x, y)
    else:
        pair, name = f"{{{cx.int}, i1}}", {"+": "sadd", "-": "ssub", "*": "smul"}[symbol]
        both = cx.intrinsic(
            pair, f"{name}.with.overflow.{cx.int}", f"{cx.int} {x}", f"{cx.int} {y}"
        )
        cx.guard(get(f"extractvalue {pair} {both}, 1"), OVERFLOW)
        result = get(f"extractvalue {pair} {both}, 0")
    return Number(
        result,
        int,
        (max(low, cx.limits[0]), min(high, cx.limits[1]))
        if low <= cx.limits[1] and high >= cx.limits[0]
        else None,
    )


def _bitwise(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    spans = span_of(cx, a), span_of(cx, b)
    size = max(max(high, ~low).bit_length() for low, high in spans)
    positive = [high for low, high in spans if low >= 0]
    span = (0 if len(positive) == 2 else -1 << size), (1 << size) - 1
    span = (0, min(positive)) if symbol == "&" and positive else span
    name = {"&": "and", "|": "or", "^": "xor"}[symbol]
    return Number(cx.code.get(f"{name} {cx.int} {operand(cx, a)}, {operand(cx, b)}"), int, span)


def _shift(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    get, kind, top = cx.code.get, cx.int, cx.bits - 1
    flow.raise_if(cx, registers.test(cx, "<", b, ZERO), ValueError)
    b, x, (low, high) = registers.within(b, 0, cx.limits[1]), operand(cx, a), span_of(cx, a)
    if symbol == ">>":
        count = registers.least(cx, b, Const(top))
        least = span_of(cx, count)[0]
        span = min(low >> least, 0), max(high >> least, 0)
        return Number(get(f"ashr {kind} {x}, {operand(cx, count)}"), int, span)
    if (is_far := registers.test(cx, ">", b, Const(top))) == "true":
        cx.fail(OVERFLOW)
    cx.guard(is_far, OVERFLOW)
    most, y = min(span_of(cx, b)[1], top), operand(cx, b)
    shifted, span = get(f"shl {kind} {x}, {y}"), (min(low << most, low), max(high << most, high))
    if not _fits(cx, span):
        cx.guard(get(f"icmp ne {kind} {get(f'ashr {kind} {shifted}, {y}')}, {x}"), OVERFLOW)
    return Number(shifted, int, (max(span[0], cx.limits[0]), min(span[1], cx.limits[1])))


def _divide(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    """Divide as Python does, rounding down, where the machine rounds towards zero."""
    get, kind = cx.code.get, cx.int
    flow.raise_if(cx, registers.test(cx, "==", b, ZERO), ZeroDivisionError)
    (low, high), (least, most), x, y = (
        span_of(cx, a),
        span_of(cx, b),
        operand(cx, a),
        operand(cx, b),
    )
    if low == cx.limits[0] and least < 0:
        cx.guard(registers.test(cx, "==", a, Const(low)), OVERFLOW)
    size = min(max(-low, high), cx.limits[1])
    span = (
        (min(least + 1, 0), max(most - 1, 0))
        if symbol == "%"
        else (-size - (low == cx.limits[0]), size)
    )
    if least >= 0:
        smallest = max(least, 1)
        span = span if symbol == "%" else (min(low // smallest, 0), max(high // smallest, 0))
    if least == most > 0 and most.bit_count() == 1:
        text = (
            f"ashr {kind} {x}, {most.bit_length() - 1}"
            if symbol == "//"
            else f"and {kind} {x}, {most - 1}"
        )
        return Number(get(text), int, span)
    if cx.bits > NARROW_BITS:
        quotient, rest = wide.divided(cx, x, y, max(size, -least, most) < 1 << 62)
    else:
        letter = "u" if low >= 0 and least >= 0 else "s"
        quotient, rest = (get(f"{letter}{name} {kind} {x}, {y}") for name in ("div", "rem"))
    if low >= 0 and least >= 0:
        return Number(rest if symbol == "%" else quotient, int, span)
    is_over = get(f"icmp slt {kind} {rest if least >= 0 else get(f'xor {kind} {rest}, {y}')}, 0")
    is_over = (
        is_over if least >= 0 else get(f"and i1 {is_over}, {get(f'icmp ne {kind} {rest}, 0')}")
    )
    if symbol == "%":
        return Number(
            get(f"add {kind} {rest}, {get(f'select i1 {is_over}, {kind} {y}, {kind} 0')}"),
            int,
            span,
        )
    return Number(get(f"sub {kind} {quotient}, {get(f'zext i1 {is_over} to {kind}')}"), int, span)


def _power(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    from brushfire.search.compiler.prelude import numbers

    if (is_negative := registers.test(cx, "<", b, ZERO)) == "true":
        cx.fail("an integer had a negative power")
    cx.guard(is_negative, "an integer had a negative power")
    if a == Const(2):
        return _shift(cx, "<<", ONE, b)
    if isinstance(b, Const) and b.value <= 8:
        result: Value = ONE
        for _ in range(b.value):
            result = _checked(cx, "*", result, a)
        return result if b.value % 2 else registers.within(result, 0, cx.limits[1])
    return cx.call(numbers.integer_power, of_class(a, int), of_class(b, int))


_INTEGRAL: dict[str, Callable[[Context, str, Value, Value], Value]] = {
    **dict.fromkeys("+-*", _checked),
    **dict.fromkeys("&|^", _bitwise),
    **dict.fromkeys(("<<", ">>"), _shift),
    **dict.fromkeys(("//", "%"), _divide),
    "**": _power,
}

"""Numbers as operands of instructions, and the arithmetic of positions, which cannot overflow."""

import struct
from typing import Any

from brushfire.search.compiler.context import WIDE_BITS, Context
from brushfire.search.compiler.refusals import TooNarrow
from brushfire.search.compiler.values import Const, Number, Value
from brushfire.search.states.codecs import Span
from brushfire.search.states.numbers import FLOATS

MOST_ITEMS = 1 << 40
_PREDICATES = {"==": "eq", "!=": "ne", "<": "slt", "<=": "sle", ">": "sgt", ">=": "sge"}
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def class_of_number(value: Value) -> type:
    """Return the class of a number."""
    assert isinstance(value, Const | Number)
    return value.kind if isinstance(value, Number) else type(value.value)


def is_float(value: Value) -> bool:
    """Tell whether a number is a float."""
    return class_of_number(value) in FLOATS


def require_fit(cx: Context, low: int, high: int) -> None:
    """Translate again with wider integers, or refuse, unless a span fits a register."""
    if low < cx.limits[0] or high > cx.limits[1]:
        if cx.bits < WIDE_BITS:
            raise TooNarrow
        size = max(high, -low).bit_length()
        cx.refuse(f"uses a number of {size:,} bits", "keep numbers below 2**255")


def float_literal(value: Any) -> str:
    """Return a float as LLVM writes it."""
    return "0x" + struct.pack(">d", value).hex()


def operand(cx: Context, value: Value) -> str:
    """Return the operand for a number."""
    if isinstance(value, Number):
        return value.register
    assert isinstance(value, Const)
    if type(value.value) in FLOATS:
        if value.value != value.value:
            cx.refuse("uses a NaN, which equals nothing", "use None or a number")
        return float_literal(value.value)
    require_fit(cx, known := int(value.value), known)
    return str(known)


def word(cx: Context, value: Value) -> str:
    """Return an integer that is known to fit as a 64-bit operand."""
    number = operand(cx, value)
    return number if isinstance(value, Const) else cx.code.resized(number, cx.bits, 64)


def from_word(cx: Context, register: str, span: Span | None = None, kind: type = int) -> Number:
    """Return the integer in a 64-bit register."""
    return Number(cx.code.resized(register, 64, cx.bits), kind, span)


def span_of(cx: Context, value: Value) -> Span:
    """Return the least and the greatest that an integer can be."""
    if isinstance(value, Number):
        return value.span or cx.limits
    assert isinstance(value, Const)
    return int(value.value), int(value.value)


def within(value: Value, low: int, high: int) -> Value:
    """Return an integer that has been shown to lie in a span."""
    if not isinstance(value, Number):
        return value
    least, most = value.span or (low, high)
    least, most = max(low, least), min(high, most)
    return Number(value.register, int, (least, most) if least <= most else (low, high))


def from_test(cx: Context, test: str, kind: type = bool) -> Value:
    """Return a condition as a bool."""
    if test in ("true", "false"):
        return Const(kind(test == "true"))
    return Number(cx.code.get(f"zext i1 {test} to {cx.int}"), kind, (0, 1), test)


def test_of(cx: Context, value: Value) -> str:
    """Return the condition that an integer is not zero."""
    if isinstance(value, Number) and value.test:
        return value.test
    return test(cx, "!=", value, Const(0))


def _always(symbol: str, a: Span, b: Span) -> bool:
    if symbol in ("==", "!="):
        return a[0] == a[1] == b[0] == b[1] if symbol == "==" else a[1] < b[0] or b[1] < a[0]
    first, second = (a, b) if symbol[0] == "<" else (b, a)
    return first[1] < second[0] + symbol.endswith("=")


def test(cx: Context, symbol: str, a: Value, b: Value) -> str:
    """Return the condition that two integers compare so."""
    spans = span_of(cx, a), span_of(cx, b)
    if _always(symbol, *spans):
        return "true"
    if _always(_OPPOSITES[symbol], *spans):
        return "false"
    return cx.code.get(f"icmp {_PREDICATES[symbol]} {cx.int} {operand(cx, a)}, {operand(cx, b)}")


def outside(cx: Context, value: Value, low: int, high: int) -> str:
    """Return the condition that an integer is not in a span."""
    least, most = span_of(cx, value)
    if least >= low or most <= high:
        return test(cx, *((">", value, Const(high)) if least >= low else ("<", value, Const(low))))
    offset = cx.code.get(f"sub {cx.int} {operand(cx, value)}, {low}") if low else operand(cx, value)
    return cx.code.get(f"icmp ugt {cx.int} {offset}, {high - low}")


def negated(cx: Context, condition: str) -> str:
    """Return the opposite of a condition."""
    known = {"true": "false", "false": "true"}
    opposite = known.get(condition) or cx.code.get(f"xor i1 {condition}, true")
    if found := cx.narrowings.get(condition):
        cx.narrowings[opposite] = found[0], found[2], found[1]
    return opposite


def every(cx: Context, conditions: list[str]) -> str:
    """Return the condition that some others all hold."""
    if "false" in conditions:
        return "false"
    return cx.code.fold("and i1", [each for each in conditions if each != "true"], "true")


def some(cx: Context, conditions: list[str]) -> str:
    """Return the condition that any of some others holds."""
    if "true" in conditions:
        return "true"
    return cx.code.fold("or i1", [each for each in conditions if each != "false"], "false")


def bounds(symbol: str, a: Span, b: Span) -> Span:
    """Return the span of a sum, a difference or a product."""
    if symbol == "*":
        corners = [x * y for x in a for y in b]
        return min(corners), max(corners)
    return (a[0] + b[0], a[1] + b[1]) if symbol == "+" else (a[0] - b[1], a[1] - b[0])


def unchecked(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    """Add, subtract or multiply integers whose result is known to fit."""
    low, high = bounds(symbol, span_of(cx, a), span_of(cx, b))
    if low == high:
        return Const(low)
    neutral = Const(int(symbol == "*"))
    for this, other in ((a, b), (b, a))[: 1 + (symbol != "-")]:
        if other == neutral and isinstance(this, Number):
            return Number(this.register, int, this.span)
    name = {"+": "add", "-": "sub", "*": "mul"}[symbol]
    result = cx.code.get(f"{name} nsw {cx.int} {operand(cx, a)}, {operand(cx, b)}")
    return Number(result, int, (max(low, cx.limits[0]), min(high, cx.limits[1])))


def select(cx: Context, condition: str, a: Value, b: Value) -> Value:
    """Return one integer or the other, without a branch."""
    if condition in ("true", "false"):
        return a if condition == "true" else b
    (low, high), (least, most) = span_of(cx, a), span_of(cx, b)
    both = f"{cx.int} {operand(cx, a)}, {cx.int} {operand(cx, b)}"
    span = min(low, least), max(high, most)
    return Number(cx.code.get(f"select i1 {condition}, {both}"), class_of_number(a), span)


def least(cx: Context, a: Value, b: Value) -> Value:
    """Return the smaller of two integers."""
    span = map(min, span_of(cx, a), span_of(cx, b))
    return within(select(cx, test(cx, "<=", a, b), a, b), *span)


def greatest(cx: Context, a: Value, b: Value) -> Value:
    """Return the larger of two integers."""
    span = map(max, span_of(cx, a), span_of(cx, b))
    return within(select(cx, test(cx, ">=", a, b), a, b), *span)

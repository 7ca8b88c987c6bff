"""Arithmetic that gives Python's result or none: whatever would differ is handed to Python."""

import math
import operator
import struct
from collections.abc import Callable
from typing import Any

from brushfire.search.compiler.context import OVERFLOW, Context, TooNarrow, explain
from brushfire.search.compiler.values import Const, Maybe, Number, Value, known_int

# Up to here floats hold every integer, so it does not matter which of the two a number is.
EXACT_FLOATS = 2**53

_ZERO_DIVISION = "a number was divided by zero"
_INEXACT = "a number grew too large for exact float arithmetic"
_MOST_FOLDED_BITS = 4096

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
COMPARISONS: dict[str, tuple[Callable[[Any, Any], Any], str, str]] = {
    "==": (operator.eq, "eq", "oeq"),
    "!=": (operator.ne, "ne", "one"),
    "<": (operator.lt, "slt", "olt"),
    "<=": (operator.le, "sle", "ole"),
    ">": (operator.gt, "sgt", "ogt"),
    ">=": (operator.ge, "sge", "oge"),
}
_CHECKED = {"+": "sadd", "-": "ssub", "*": "smul"}
_BITWISE = {"&": "and", "|": "or", "^": "xor"}
_FLOATING = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv"}


def declarations(bits: int) -> list[str]:
    """Return the declarations of the instructions that arithmetic uses."""
    kind = f"i{bits}"
    return [
        *(
            f"declare {{{kind}, i1}} @llvm.{name}.with.overflow.{kind}({kind}, {kind})"
            for name in _CHECKED.values()
        ),
        *(f"declare {each} @llvm.ctpop.{each}({each})" for each in sorted({kind, "i64"})),
        f"declare {kind} @llvm.ctlz.{kind}({kind}, i1)",
        "declare double @llvm.fabs.f64(double)",
        "declare double @llvm.sqrt.f64(double)",
    ]


def is_number(value: Value) -> bool:
    """Tell whether a value is an int, a bool or a float."""
    return isinstance(value, Number) or (
        isinstance(value, Const) and type(value.value) in (int, bool, float)
    )


def is_float(value: Value) -> bool:
    """Tell whether a value is a float, or sometimes one."""
    return (
        value.is_float
        if isinstance(value, Number)
        else isinstance(value, Const) and type(value.value) is float
    )


def present(cx: Context, value: Value) -> Value:
    """Return a value that is about to be used in a way that `None` cannot be."""
    if not isinstance(value, Maybe):
        return value
    cx.guard(cx.code.get(f"icmp eq {cx.int} {value.present.register}, 0"), "a value was None")
    return value.value


def as_int(cx: Context, value: Value) -> str:
    """Return the operand for an integer."""
    value = present(cx, value)
    if isinstance(value, Number) and not value.is_float:
        return value.register
    if (known := known_int(value)) is None:
        cx.reject("needs an integer, but has", value)
    if not -(1 << cx.module.bits - 1) <= known < 1 << cx.module.bits - 1:
        reason = f"uses a number of {known.bit_length()} bits: split it over the slots of a tuple"
        raise TooNarrow(explain(cx.place(), reason))
    return str(known)


def to_i64(cx: Context, operand: str) -> str:
    """Narrow an integer that is known to fit."""
    return operand if cx.int == "i64" else cx.code.get(f"trunc {cx.int} {operand} to i64")


def from_i64(cx: Context, operand: str) -> str:
    """Widen a machine word to an integer."""
    return operand if cx.int == "i64" else cx.code.get(f"sext i64 {operand} to {cx.int}")


def as_float(cx: Context, value: Value) -> str:
    """Return the operand for a number as a float, which must hold it exactly."""
    value = present(cx, value)
    if not is_number(value):
        cx.reject("needs a number, but has", value)
    if isinstance(value, Const):
        if EXACT_FLOATS <= abs(value.value) < math.inf:
            cx.refuse(f"uses {value.value} with floats: only numbers below 2**53 compile")
        return "0x" + struct.pack(">d", value.value).hex()
    assert isinstance(value, Number)
    if value.is_float:
        return value.register
    shifted = cx.code.get(f"add {cx.int} {value.register}, {EXACT_FLOATS}")
    cx.guard(cx.code.get(f"icmp ugt {cx.int} {shifted}, {2 * EXACT_FLOATS}"), _INEXACT)
    return cx.code.get(f"sitofp i64 {to_i64(cx, value.register)} to double")


def checked_float(cx: Context, register: str) -> Number:
    """Return the result of float arithmetic, which may not be huge, infinite or NaN."""
    size = cx.code.get(f"call double @llvm.fabs.f64(double {register})")
    cx.guard(cx.code.get(f"fcmp uge double {size}, {EXACT_FLOATS}.0"), _INEXACT)
    return Number(register, is_float=True)


def from_condition(cx: Context, condition: str) -> Number:
    """Return a condition as 0 or 1."""
    return Number(cx.code.get(f"zext i1 {condition} to {cx.int}"))


def compare(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    """Compare two numbers."""
    function, of_ints, of_floats = COMPARISONS[symbol]
    if isinstance(a, Const) and isinstance(b, Const):
        return Const(function(a.value, b.value))
    if is_float(a) or is_float(b):
        test = f"fcmp {of_floats} double {as_float(cx, a)}, {as_float(cx, b)}"
    else:
        test = f"icmp {of_ints} {cx.int} {as_int(cx, a)}, {as_int(cx, b)}"
    return from_condition(cx, cx.code.get(test))


def folded(cx: Context, function: Callable[..., Any], *arguments: Any) -> Value:
    """Compute now what is wholly known. If Python raises, so it will when this line is reached."""
    try:
        result = function(*arguments)
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        cx.fail(f"{type(error).__name__} was raised")
    return cx.wrap(result)


def arithmetic(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    """Apply a binary operator to two numbers. A power must be known."""
    if isinstance(a, Const) and isinstance(b, Const):
        if symbol in ("**", "<<") and b.value > _MOST_FOLDED_BITS:
            cx.fail(OVERFLOW)
        return folded(cx, OPERATORS[symbol], a.value, b.value)
    if symbol == "/" or is_float(a) or is_float(b):
        if symbol not in _FLOATING:
            cx.refuse(f"uses {symbol} on a float: only + - * / compile for floats")
        operands = f"{as_float(cx, a)}, {as_float(cx, b)}"
        return checked_float(cx, cx.code.get(f"{_FLOATING[symbol]} double {operands}"))
    x, y = as_int(cx, a), as_int(cx, b)
    if symbol in _BITWISE:
        return Number(cx.code.get(f"{_BITWISE[symbol]} {cx.int} {x}, {y}"))
    if symbol in _CHECKED:
        return Number(_checked(cx, symbol, x, y))
    if symbol in ("<<", ">>"):
        return Number(_shift(cx, symbol, x, y))
    return Number(_divide(cx, symbol, x, y, known_int(b)))


def unchecked(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    """Add, subtract or multiply positions in a sequence, which cannot overflow."""
    if isinstance(a, Const) and isinstance(b, Const):
        return Const(OPERATORS[symbol](a.value, b.value))
    return Number(cx.code.get(f"{_CHECKED[symbol][1:]} {cx.int} {as_int(cx, a)}, {as_int(cx, b)}"))


def choose(cx: Context, condition: Value, a: Value, b: Value) -> Value:
    """Return one integer or the other, without a branch."""
    if isinstance(condition, Const):
        return a if condition.value else b
    test = cx.code.get(f"icmp ne {cx.int} {as_int(cx, condition)}, 0")
    return Number(
        cx.code.get(f"select i1 {test}, {cx.int} {as_int(cx, a)}, {cx.int} {as_int(cx, b)}")
    )


def least(cx: Context, a: Value, b: Value) -> Value:
    """Return the smaller of two integers."""
    return choose(cx, compare(cx, "<", a, b), a, b)


def greatest(cx: Context, a: Value, b: Value) -> Value:
    """Return the larger of two integers."""
    return choose(cx, compare(cx, ">", a, b), a, b)


def _checked(cx: Context, symbol: str, x: str, y: str) -> str:
    kind, get = cx.int, cx.code.get
    if symbol != "*" and y == "0":
        return x
    pair = f"{{{kind}, i1}}"
    both = get(f"call {pair} @llvm.{_CHECKED[symbol]}.with.overflow.{kind}({kind} {x}, {kind} {y})")
    cx.guard(get(f"extractvalue {pair} {both}, 1"), OVERFLOW)
    return get(f"extractvalue {pair} {both}, 0")


def _shift(cx: Context, symbol: str, x: str, y: str) -> str:
    kind, get, top = cx.int, cx.code.get, cx.module.bits - 1
    cx.guard(get(f"icmp slt {kind} {y}, 0"), "a shift count was negative")
    is_far = get(f"icmp ugt {kind} {y}, {top}")
    if symbol == ">>":
        return get(f"ashr {kind} {x}, {get(f'select i1 {is_far}, {kind} {top}, {kind} {y}')}")
    cx.guard(is_far, OVERFLOW)
    shifted = get(f"shl {kind} {x}, {y}")
    cx.guard(get(f"icmp ne {kind} {get(f'ashr {kind} {shifted}, {y}')}, {x}"), OVERFLOW)
    return shifted


def _divide(cx: Context, symbol: str, x: str, y: str, known: int | None) -> str:
    """Divide as Python does, rounding down, where the machine rounds towards zero."""
    kind, get = cx.int, cx.code.get
    if known is not None and known > 0 and known.bit_count() == 1:
        shift = f"ashr {kind} {x}, {known.bit_length() - 1}"
        return get(shift if symbol == "//" else f"and {kind} {x}, {known - 1}")
    if known is None or known <= 0:
        cx.guard(get(f"icmp eq {kind} {y}, 0"), _ZERO_DIVISION)
        cx.guard(get(f"icmp eq {kind} {x}, {-(1 << cx.module.bits - 1)}"), OVERFLOW)
    rest = get(f"srem {kind} {x}, {y}")
    signs_differ = get(f"icmp slt {kind} {get(f'xor {kind} {rest}, {y}')}, 0")
    is_over = get(f"and i1 {signs_differ}, {get(f'icmp ne {kind} {rest}, 0')}")
    if symbol == "%":
        return get(f"add {kind} {rest}, {get(f'select i1 {is_over}, {kind} {y}, {kind} 0')}")
    return get(f"sub {kind} {get(f'sdiv {kind} {x}, {y}')}, {get(f'zext i1 {is_over} to {kind}')}")

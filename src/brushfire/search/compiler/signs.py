"""Zeros that are equal and yet differ: 0.0 and -0.0.

A set holds one of them, the first that it met. So -0.0 is kept out of whatever would stand one for
the other: a set's bits, and any choice that a set's order would make.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

from brushfire.search.compiler import constants, memory, registers, shapes
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.values import Array, Choice, Const, Number, Record, Value, Variant
from brushfire.search.states import classes, numbers
from brushfire.search.states.codecs import LEAST
from brushfire.search.states.sets import Bits
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.tree import Type, within

_HAVE_NONE = (int, str, bool)


def zeros_in(thing: Any) -> Iterator[Any]:
    """Yield the floats in a constant that are zero."""
    kind = type(thing)
    if kind in numbers.FLOATS:
        yield from [thing] * (not thing)
    elif kind is complex:
        yield from (part for part in (thing.real, thing.imag) if not part)
    elif isinstance(thing, tuple | frozenset | set):
        for part in thing:
            yield from () if type(part) in _HAVE_NONE else zeros_in(part)
    elif classes.is_frozen(kind) and not classes.has_identity(kind):
        yield from zeros_in(tuple(getattr(thing, name) for name in classes.fields_of(thing)))


def has_zero(thing: Any) -> bool:
    """Tell whether there is a 0.0 or a -0.0 in a constant."""
    return bool([*zeros_in(thing)])


def has_minus_zero(thing: Any) -> bool:
    """Tell whether there is a -0.0 in a constant."""
    return any(math.copysign(1, zero) < 0 for zero in zeros_in(thing))


def is_minus_zero(cx: Context, number: Value) -> str:
    """Return the condition that a float is -0.0."""
    if isinstance(number, Const):
        return "true" if has_minus_zero(number.value) else "false"
    bits = cx.code.get(f"bitcast double {registers.operand(cx, number)} to i64")
    return cx.code.get(f"icmp eq i64 {bits}, {LEAST}")


def may_have_zeros(kind: Type) -> bool:
    """Tell whether a value of a type may have a float in it that is zero."""
    return any(
        [*zeros_in(part.members)]
        if isinstance(part, Symbol)
        else may_have_zeros(part.item)
        if isinstance(part, Bits)
        else isinstance(part, numbers.Number) and part.kind in numbers.FLOATS
        for part in within(kind)
    )


def _leave_at_constant(
    cx: Context, value: Const | Choice, test: Callable[[Any], bool], label: str
) -> None:
    options = value.options if isinstance(value, Choice) else (value.value,)
    if any(flags := constants.mapped(cx, options, test, test)):
        flag = constants.choice(cx, getattr(value, "index", Const(0)), flags)
        cx.code.branch_if(registers.test_of(cx, flag), label)


def leave_at_minus_zero(cx: Context, value: Value, label: str) -> None:
    """Go to a label if there is a -0.0 in a value that cannot change. Bits never have one."""
    if isinstance(value, Const | Choice):
        _leave_at_constant(cx, value, has_minus_zero, label)
    elif not may_have_zeros(shapes.type_of(cx, value)):
        return
    elif isinstance(value, Number):
        cx.code.branch_if(is_minus_zero(cx, value), label)
    elif isinstance(value, Variant):
        for option in memory.each_option(cx, value):
            leave_at_minus_zero(cx, option, label)
    elif isinstance(value, Record | Array):
        for part in memory.each_item(cx, value):
            leave_at_minus_zero(cx, part, label)


def leave_at_zero(cx: Context, value: Value, label: str) -> None:
    """Go to a label if there is a float that is zero, of either sign, in a value."""
    if isinstance(value, Const | Choice):
        _leave_at_constant(cx, value, has_zero, label)
    elif not may_have_zeros(shapes.type_of(cx, value)):
        return
    elif isinstance(value, Number):
        cx.code.branch_if(cx.code.get(f"fcmp oeq double {value.register}, 0.0"), label)
    elif isinstance(value, Variant):
        for option in memory.each_option(cx, value):
            leave_at_zero(cx, option, label)
    else:
        for part in memory.each_item(cx, value):
            leave_at_zero(cx, part, label)


def guard_order(cx: Context, value: Value) -> None:
    """Hand over to Python if a value has a -0.0, and a set's order may choose it or its equal."""
    if may_have_zeros(shapes.type_of(cx, value)):
        reason = "the order of a set might have chosen between 0.0 and -0.0"
        leave_at_minus_zero(cx, value, cx.code.exit(cx.fault(reason)))

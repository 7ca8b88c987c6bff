"""Going on past what does not compile: in case it is only a label, or to find every obstacle."""

from brushfire.search.compiler import flow, iteration, operators, registers
from brushfire.search.compiler.bytecode import Op
from brushfire.search.compiler.context import Context, Mode
from brushfire.search.compiler.instructions import Machine, arity
from brushfire.search.compiler.refusals import Needed, Refusal
from brushfire.search.compiler.values import (
    ONE,
    ZERO,
    Body,
    Const,
    Number,
    Ref,
    Stream,
    Unknown,
    Value,
    View,
    holds,
)

_TEXT = ("format", "build_string", "convert")
_COMPUTING = ("call", "call_spread", "binary", "unary", "compare", "attribute", "contains", *_TEXT)


def explains(cx: Context) -> bool:
    """Tell whether obstacles are being listed."""
    return cx.unit.settings.mode is Mode.EXPLAIN


def note(cx: Context, error: Exception) -> None:
    """Record an obstacle, if they are being listed, and otherwise raise it."""
    if not (explains(cx) and isinstance(error, Refusal)):
        raise error
    cx.unit.obstacles[error.obstacle] = None


def _put_off(machine: Machine, op: Op, operands: list[Value]) -> Value | None:
    """Return a stand-in for text, unless the rules have been seen to use this very text."""
    cx, frame = machine.cx, machine.frame
    errors = [each.error for each in operands if isinstance(each, Unknown)]
    is_text = op.name in _TEXT or (
        op.name == "call" and any(Const(f) in operands[:2] for f in (str, repr))
    )
    is_joining = op.name == "binary" and op.argument in ("+", "%") and bool(errors)
    if not (is_text or is_joining) or all(isinstance(each, Const) for each in operands):
        return None
    if refusals := [error for error in errors if not isinstance(error, Needed)]:
        return Unknown(refusals[0])
    place = "text", frame.callee.code, frame.activation.at
    if place in cx.plans.facts or not cx.unit.has_labels:
        return None
    return Unknown(Needed(frozenset([place]).union(*(error.args[0] for error in errors))))


def execute(machine: Machine, op: Op, stack: list[Value]) -> None:
    """Translate an instruction that does not jump, or leave stand-ins for its results."""
    cx, (takes, gives) = machine.cx, arity(op)
    operands = stack[len(stack) - takes :]
    if (
        op.name == "pop"
        and isinstance(top := stack[-1], Unknown)
        and isinstance(top.error, Refusal)
    ):
        note(cx, top.error)  # it was done for its effect
    if op.name not in _COMPUTING and not (explains(cx) and op.name not in ("give", "give_all")):
        machine.execute(op, stack)
        return
    if (text := _put_off(machine, op, operands)) is not None:
        stack[len(stack) - takes :] = [text]
        return
    mark, before = flow.Mark(cx), stack.copy()
    try:
        machine.execute(op, stack)
    except Refusal as refusal:
        may_change = any(holds(each, lambda v: isinstance(v, Ref | Stream)) for each in operands)
        if (
            refusal.is_effect
            or (may_change and op.name not in _TEXT)
            or not cx.unit.has_labels
            or op.name not in _COMPUTING
        ):
            note(cx, refusal)
        mark.go_back()
        stack[:] = before[: len(before) - takes] + [Unknown(refusal)] * gives


def _anything(cx: Context) -> Value:
    return registers.from_word(cx, cx.code.load("i64", "%run"), (0, registers.MOST_ITEMS))


def truth(cx: Context, value: Value) -> str:
    """Do `operators.truth`, taking either way where that does not compile."""
    mark = flow.Mark(cx) if explains(cx) and not isinstance(value, Const | Number) else None
    try:
        return operators.truth(cx, value)
    except Refusal as refusal:
        note(cx, refusal)
        assert mark is not None
        mark.go_back()
        return registers.test(cx, "<", _anything(cx), ONE)


def for_each(cx: Context, iterable: Value, body: Body) -> None:
    """Do `iteration.for_each`, with stand-ins for items where that does not compile."""
    if not explains(cx):
        iteration.for_each(cx, iterable, body)
        return
    mark = flow.Mark(cx)
    try:
        iteration.for_each(cx, iterable, body)
    except Refusal as refusal:
        note(cx, refusal)
        mark.go_back()
        item, counter = Unknown(refusal), object()
        cx.variables[counter] = ZERO
        iteration.counted(cx, View(lambda: _anything(cx), lambda _: item), body, counter, {})

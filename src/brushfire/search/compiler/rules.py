"""A problem's rules as native functions, which read and write states as rows of slots.

- `@moves(run, state)` calls `@emit(run, state, next)`, which the engine defines, for each move.
- `@key(run, state, out)` writes the key's slots.
- `@goal(run, state, out)` writes 1 or 0.
- `@cost(run, before, after, out)` writes a float.
"""

import sys
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import NotCompilable
from brushfire.search.compiler import bytecode, calls, flow, ir, iteration, numbers, operators
from brushfire.search.compiler.context import (
    OVERFLOW,
    Activation,
    Again,
    Context,
    DeadEnd,
    Module,
    Plan,
    Split,
    TooLong,
    TooNarrow,
    explain,
)
from brushfire.search.compiler.form import MOST_SLOTS, Form
from brushfire.search.compiler.values import Const, Record, Value
from brushfire.search.problem import Problem

# Machine integers come first. Rules that outgrow them get integers of four words.
WIDE_LIMBS = 4
NARROW_BITS, WIDE_BITS = 64, 64 * WIDE_LIMBS

# How many copies of an instruction unrolling may make, tried in turn until the result is short.
# Only the first try may split.
_UNROLLINGS = (1024, 1000, 96, 16, 1)
_MOST_INSTRUCTIONS = 5000
_MOST_TRIES = 200


@dataclass(frozen=True)
class Rules:
    """Translated rules. `text` holds every constant that they read, and so identifies them."""

    text: str
    state_form: Form
    key_form: Form | None
    has_goal: bool
    has_cost: bool
    has_float_cost: bool
    is_wide: bool
    _faults: list[tuple[str, bool]]
    _reads: list[tuple[Callable[[], object], object]]

    def fault(self, status: int) -> NotCompilable:
        """Return the error that explains a status."""
        note, is_overflow = self._faults[status - ir.FIRST_FAULT]
        return TooNarrow(note) if is_overflow else NotCompilable(note)

    def are_current(self) -> bool:
        """Tell whether the rules, and all that they read, are as they were when translated."""
        with suppress(AttributeError, ValueError):  # it is gone
            return all(_snapshot(look()) == seen for look, seen in self._reads)
        return False


_translated: WeakKeyDictionary[Problem, dict[tuple[bool, bool, bool], Rules]] = WeakKeyDictionary()


def translate(problem: Problem, *, goal: bool, cost: bool, wide: bool = False) -> Rules:
    """Translate `moves`, `key`, and the goal and the cost if asked, or raise `NotCompilable`."""
    if bytecode.VERSION > bytecode.NEWEST_VERSION or sys.implementation.name != "cpython":
        raise NotCompilable("this Python is newer than the compiler knows: update brushfire")
    earlier = _translated.setdefault(problem, {})
    if (rules := earlier.get((goal, cost, wide))) and rules.are_current():
        return rules
    try:
        rules = _Translation(problem, WIDE_BITS if wide else NARROW_BITS).rules(goal, cost)
    except TooNarrow:
        if wide:
            raise
        return translate(problem, goal=goal, cost=cost, wide=True)
    earlier[goal, cost, wide] = rules
    return rules


class _Translation:
    def __init__(self, problem: Problem, bits: int) -> None:
        self.problem, self.module = problem, Module(bits)
        self.state_form = self._form("the start", problem.start, problem.moves)
        self.key_form = None
        if problem.key is not None:
            self.key_form = self._form("its key", problem._key_of(problem.start), problem.key)
        self.has_float_cost = False
        self._sought: Value | None = None

    def _form(self, what: str, state: object, rule: object) -> Form:
        form = Form.of(state, self.module.bits // NARROW_BITS)
        root = _root(rule)
        if form is None or form.row(state) is None:
            raise (NotCompilable if form is None else TooNarrow)(
                explain(
                    (root.filename, root.line),
                    f"{what} is {brief(state)}: only an integer below 2**249, or a flat tuple of 1"
                    f" to {MOST_SLOTS} integers, compiles",
                )
            )
        return form

    def rules(self, with_goal: bool, with_cost: bool) -> Rules:
        problem, module = self.problem, self.module
        with_cost = with_cost and problem.cost is not None
        functions = [self._function("moves", ["%state"], problem.moves, self._moves)]
        if problem.key is not None:
            functions.append(self._function("key", ["%state", "%out"], problem.key, self._key))
        if with_goal:
            rule = problem.goal if callable(problem.goal) else problem.moves
            functions.append(self._function("goal", ["%state", "%out"], rule, self._goal))
        if with_cost:
            parameters = ["%state", "%next", "%out"]
            functions.append(self._function("cost", parameters, problem.cost, self._cost))
        declarations = [
            *numbers.declarations(module.bits),
            "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)",
        ]
        return Rules(
            "\n".join([*declarations, *module.tables, *functions]),
            self.state_form,
            self.key_form,
            with_goal,
            with_cost,
            self.has_float_cost,
            module.bits == WIDE_BITS,
            [(explain(place, reason), reason == OVERFLOW) for place, reason in module.faults],
            [(look, _snapshot(value)) for look, value in module.reads.values()],
        )

    def _function(
        self, name: str, parameters: list[str], rule: object, write: Callable[[Context], None]
    ) -> str:
        plans: dict[Hashable, Plan] = {}
        unrollings = list(_UNROLLINGS)
        for _ in range(_MOST_TRIES):
            cx = Context(self.module, ir.Function(name, *parameters), plans, _root(rule))
            cx.call = partial(calls.call, cx)
            cx.unrolling = unrollings[0]
            cx.most_instructions = _MOST_INSTRUCTIONS * (1 if len(unrollings) > 1 else 20)
            try:
                with suppress(DeadEnd):
                    write(cx)
                    cx.code.do(f"ret i32 {ir.DONE}")
                return str(cx.code)
            except Again:
                continue
            except Split as split:
                (self._sought,) = split.args
            except RecursionError:
                break
            except TooLong:
                if len(unrollings) == 1:
                    break
                del unrollings[0]
                plans.clear()
        root = _root(rule)
        raise NotCompilable(
            explain(
                (root.filename, root.line),
                f"{name} is too long or too tangled to compile: simplify it",
            )
        )

    def _state(self, cx: Context, address: str = "%state") -> Value:
        return self.state_form.load(cx, address)

    def _moves(self, cx: Context) -> None:
        row = cx.code.local(f"[{self.state_form.slots} x i64]")

        def emit(state: Value) -> None:
            self.state_form.store(cx, state, row)
            cx.code.call("emit", "%state", row)

        def translate(state: Value) -> None:
            following = cx.call(self.problem.moves, state)
            iteration.for_each(cx, iteration.source_of(cx, following), emit)

        state = self._state(cx)
        if self._sought is None:
            cx.may_split = state if cx.unrolling == _UNROLLINGS[0] else None
        elif cx.unrolling == _UNROLLINGS[0]:
            assert isinstance(state, Record)
            for place, item in enumerate(state.items):
                here, elsewhere = flow.fork(cx, numbers.compare(cx, "==", item, self._sought))
                flow.resume(cx, here)
                cx.places = {(state, self._sought): Const(place)}
                with suppress(DeadEnd):
                    translate(state)
                    cx.code.do(f"ret i32 {ir.DONE}")
                flow.resume(cx, elsewhere)
            cx.places = {}
        translate(state)

    def _key(self, cx: Context) -> None:
        assert self.key_form is not None
        self.key_form.store(cx, cx.call(self.problem.key, self._state(cx)), "%out")

    def _goal(self, cx: Context) -> None:
        problem, state = self.problem, self._state(cx)
        if callable(problem.goal):
            test = operators.truth(cx, cx.call(problem.goal, state))
        else:
            rule, goal = problem.key or (lambda state: state), problem.goal
            wanted = cx.read("goal", lambda: rule(goal))
            key = state if problem.key is None else cx.call(problem.key, state)
            test = operators.equal(cx, key, wanted)
        cx.code.store_words([numbers.to_i64(cx, numbers.as_int(cx, test))], "%out")

    def _cost(self, cx: Context) -> None:
        cost = cx.call(self.problem.cost, self._state(cx), self._state(cx, "%next"))
        self.has_float_cost = numbers.is_float(cost := numbers.present(cx, cost))
        amount = numbers.as_float(cx, cost)
        cx.guard(cx.code.get(f"fcmp olt double {amount}, 0.0"), "a cost was negative")
        cx.guard(cx.code.get(f"fcmp oge double {amount}, 1.0e300"), "a cost was infinite")
        cx.code.store("double", amount, "%out")


def _root(rule: Any) -> Activation:
    """Return the place where a rule is defined, for notes that concern all of it."""
    while not hasattr(rule, "__code__"):
        inner = getattr(rule, "__wrapped__", None) or getattr(rule, "func", None)
        if inner is None:
            return Activation(brief(rule), 0)
        rule = inner
    return Activation(rule.__code__.co_filename, rule.__code__.co_firstlineno)


def _snapshot(value: Any) -> object:
    """Return what stays equal for as long as a value does not change."""
    kind = type(value)
    if kind in (tuple, list, set, frozenset, dict):
        return kind, [_snapshot(item) for item in (value.items() if kind is dict else value)]
    return (kind, value) if kind in (int, float, str) else _Itself(value)


class _Itself:
    """Stands for an object by identity, whatever its own `==` does."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Itself) and other.value is self.value

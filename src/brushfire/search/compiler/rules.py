"""A problem's rules as native functions, which read and write states as rows of slots.

- `@moves(run, state)` calls `@emit(run, state, next)`, which the engine defines, for each move.
- `@key(run, state, out)` writes the key's slots.
- `@goal(run, state, out)` writes 1 or 0.
- `@cost(run, before, after, out)` writes a float.
"""

import sys
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import NotCompilable
from brushfire.search.compiler import (
    bytecode,
    calls,
    flow,
    ir,
    iteration,
    numbers,
    operators,
    sequences,
)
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
    tests: tuple[str, ...]
    measures: tuple[str, ...]
    has_cost: bool
    floats: set[str]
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


Named = Mapping[str, Callable[..., Any]]


def translate(
    problem: Problem, goal: bool, cost: bool, tests: Named, measures: Named, limbs: int, wide: bool
) -> Rules:
    """Translate the rules, or raise `NotCompilable`."""
    if bytecode.VERSION > bytecode.NEWEST_VERSION or sys.implementation.name != "cpython":
        raise NotCompilable("this Python is newer than the compiler knows: update brushfire")
    try:
        bits = WIDE_BITS if wide or limbs > 1 else NARROW_BITS
        return _Translation(problem, bits, limbs).rules(goal, cost, tests, measures)
    except TooNarrow:
        if wide:
            raise
        return translate(problem, goal, cost, tests, measures, limbs, wide=True)


class _Translation:
    def __init__(self, problem: Problem, bits: int, limbs: int) -> None:
        self.limbs = limbs
        self.problem, self.module = problem, Module(bits)
        self.state_form = self._form("the start", problem.starts[0], problem.moves)
        self.key_form = None
        if problem.key is not None:
            self.key_form = self._form("its key", problem._key_of(problem.starts[0]), problem.key)
        self.floats: set[str] = set()
        self.weighed = False
        self._sought: Value | None = None

    def _form(self, what: str, state: object, rule: object) -> Form:
        form = Form.of(state, self.limbs)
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

    def rules(self, with_goal: bool, with_cost: bool, tests: Named, measures: Named) -> Rules:
        problem, module = self.problem, self.module
        self.weighed = with_cost
        functions = [self._function("moves", ["%state"], problem.moves, self._moves)]
        if problem.key is not None:
            functions.append(self._function("key", ["%state", "%out"], problem.key, self._key))
        if with_goal:
            rule = problem.goal if callable(problem.goal) else problem.moves
            functions.append(self._function("goal", ["%state", "%out"], rule, self._goal))
        for name, test in tests.items():
            functions.append(
                self._function(name, ["%state", "%out"], test, partial(self._test, test))
            )
        for name, rule in measures.items():
            write = partial(self._measure, name, rule)
            functions.append(self._function(name, ["%state", "%out"], rule, write))
        if with_cost and problem.cost:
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
            ("goal",) * with_goal + tuple(tests),
            tuple(measures),
            with_cost,
            self.floats,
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
        price = cx.code.local("double")

        def emit(state: Value) -> None:
            parts = self.problem.parts
            cx.code.store("double", "1.0", price)
            if len(parts) > 1:
                if not isinstance(item := numbers.present(cx, state), sequences.Sequence):
                    cx.refuse("gives something other than a tuple of parts")
                items = sequences.exactly(cx, item, len(parts), "a move had other parts")
                state = items[parts.index("state")]
                if self.weighed and "cost" in parts:
                    self._store_cost(cx, items[parts.index("cost")], price)
            self.state_form.store(cx, state, row)
            cx.code.call("emit", "%state", row, price)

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
            rule, goals = problem.key or (lambda state: state), problem.goals
            wanted = cx.read(
                "goal", lambda: rule(goals[0]) if len(goals) == 1 else frozenset(map(rule, goals))
            )
            key = state if problem.key is None else cx.call(problem.key, state)
            test = (
                operators.equal(cx, key, wanted)
                if len(goals) == 1
                else operators.truth(cx, cx.call(_is_among, key, wanted))
            )
        cx.code.store_words([numbers.to_i64(cx, numbers.as_int(cx, test))], "%out")

    def _cost(self, cx: Context) -> None:
        cost = cx.call(self.problem.cost, self._state(cx), self._state(cx, "%next"))
        self._store_cost(cx, cost, "%out")

    def _test(self, rule: object, cx: Context) -> None:
        test = operators.truth(cx, cx.call(rule, self._state(cx)))
        cx.code.store_words([numbers.to_i64(cx, numbers.as_int(cx, test))], "%out")

    def _measure(self, name: str, rule: object, cx: Context) -> None:
        amount = numbers.as_float(cx, numbers.present(cx, cx.call(rule, self._state(cx))))
        cx.guard(cx.code.get(f"fcmp uno double {amount}, 0.0"), f"{name} was no number")
        cx.code.store("double", amount, "%out")

    def _store_cost(self, cx: Context, cost: Value, address: str) -> None:
        if numbers.is_float(cost := numbers.present(cx, cost)):
            self.floats.add("cost")
        amount = numbers.as_float(cx, cost)
        cx.guard(cx.code.get(f"fcmp olt double {amount}, 0.0"), "a cost was negative")
        cx.guard(cx.code.get(f"fcmp oge double {amount}, 1.0e300"), "a cost was infinite")
        cx.code.store("double", amount, address)


def _is_among(key: Any, keys: Any) -> bool:
    return key in keys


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

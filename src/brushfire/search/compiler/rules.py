"""The rules as functions of slots: what is written around the user's own code."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from types import FunctionType, MethodType
from typing import Any, NamedTuple

from brushfire.runtime.checks import brief
from brushfire.search.compiler import (
    arithmetic,
    calls,
    flow,
    heap,
    ir,
    iteration,
    leniency,
    loading,
    operators,
    order,
    packing,
    registers,
    status,
    storing,
)
from brushfire.search.compiler.classes import class_of
from brushfire.search.compiler.context import (
    CHANGED_STATE,
    INSPECTS,
    SIGNS,
    Activation,
    Context,
    Unit,
)
from brushfire.search.compiler.operations.numbers import number
from brushfire.search.compiler.refusals import DeadEnd, Refusal
from brushfire.search.compiler.values import NONE, Const, Number, Record, Value
from brushfire.search.states import Layout
from brushfire.search.states.classes import is_library_code
from brushfire.search.states.codecs import Codec
from brushfire.search.states.tree import Type

Rule = Callable[..., Any]

_INLINED_FOR_UNROLLED = 3  # `@emit` may be copied into so many times what one loop is unrolled into


class Moves(NamedTuple):
    """The rules that make successors. `cost` is there only if moves are `weighed`."""

    moves: Rule
    key: Rule | None
    cost: Rule | None
    parts: tuple[str, ...]
    weighed: bool


class Probe(NamedTuple):
    """A rule that gives a truth, or else a number, for a state."""

    rule: Rule
    is_test: bool


def root_of(rule: Any) -> Activation:
    """Return the place where a rule is defined, for notes that concern all of it."""
    while not hasattr(rule, "__code__"):
        inner = getattr(rule, "__wrapped__", None) or getattr(rule, "func", None)
        if inner is None:
            return Activation(brief(rule), 0)
        rule = inner
    return Activation(rule.__code__.co_filename, rule.__code__.co_firstlineno)


def _begin(unit: Unit, rule: Any, name: str, *parameters: str) -> Context:
    root = root_of(rule)
    root.site, unit.functions[name] = name, ir.Function(name, *parameters)
    return Context(unit, unit.functions[name], root)


def _slots(cx: Context, kind: Type) -> str:
    return cx.code.local(f"[{kind.slots + 1} x i64]")


def _unpacked(cx: Context, layout: Layout) -> str:
    for kind in filter(None, (layout.state_type, layout.key_type)):
        cx.world.once("met", kind, partial(cx.world.meet_type, kind))
    slots = _slots(cx, layout.state_type)
    packing.unpack(cx, layout.state, cx.code.at("%row", 8 * layout.state_at), slots)
    return slots


def _attempt(cx: Context, write: Callable[[], object]) -> None:
    """Translate something whose obstacle, if they are being listed, need not hide the next."""
    mark = flow.Mark(cx) if leniency.explains(cx) else None
    try:
        write()
    except Refusal as refusal:
        leniency.note(cx, refusal)
        assert mark is not None
        mark.go_back()


def _amount(cx: Context, value: Value) -> str:
    """Return a cost or a measure as a float."""

    def of_one(each: Value) -> Value:
        if (found := number(cx, each)) is None:
            if class_of(each).__module__ in ("fractions", "decimal"):
                cx.refuse(f"gives a {class_of(each).__name__}", "use ints or floats")
            cx.fail("a cost or an estimate was not a number")
        if registers.is_float(found) and not (isinstance(found, Const) and math.isinf(found.value)):
            cx.unit.has_floats = True
        return Number(arithmetic.as_float(cx, found, is_exact=True), float)

    return registers.operand(cx, flow.by_class(cx, value, of_one))


def write_probe(unit: Unit, probe: Probe, layout: Layout) -> None:
    """Write `@row`, which returns FOUND if a test holds, or leaves a measure at `%out`."""
    cx = _begin(unit, probe.rule, "row", "%row", "%out")

    def write() -> None:
        result = cx.call(probe.rule, loading.load(cx, layout.state_type, _unpacked(cx, layout)))
        if probe.is_test:
            cx.code.exit_if(operators.truth(cx, result), status.FOUND)
        else:
            cx.code.store("double", _amount(cx, result), "%out")

    with suppress(DeadEnd):
        _attempt(cx, write)
        cx.code.do(f"ret i32 {status.DONE}")


def write_membership(key_words: int) -> ir.Function:
    """Write a `@row` that returns FOUND for the keys in a hash table, which follows its shift."""
    code = ir.Function("row", "%row", "%out")
    shift, table = code.load("i64", code.table(0)), code.table(8)
    payload = packing.probe(code, table, shift, code.load_words("%row", key_words))
    code.exit_if(code.get(f"icmp sge i64 {payload}, 0"), status.FOUND)
    code.do(f"ret i32 {status.DONE}")
    return code


def write_moves(unit: Unit, rules: Moves, layout: Layout) -> None:
    """Write `@row`, which appends a state's successors at the run's OUT."""
    unit.has_labels, unit.may_borrow = "label" in rules.parts, not layout.constants
    writer = _MovesWriter(_begin(unit, rules.moves, "row", "%row", "%out"), rules, layout)
    with suppress(DeadEnd):
        writer.write()
    unit.has_labels = unit.may_borrow = False
    merges_unlike = layout.key is not None and not layout.is_keyed
    if unit.iterates_sets and merges_unlike and unit.plans.facts & {SIGNS, INSPECTS}:
        writer.cx.activation = root_of(rules.moves)
        _attempt(writer.cx, lambda: order.refuse(writer.cx))  # it decides which equal state is kept
    emit = _begin(unit, rules.key or rules.cost or rules.moves, "emit", "%state", "%next", "%cost")
    emit.universes = writer.cx.universes
    with suppress(DeadEnd):
        _write_emit(emit, rules, layout)
    if (
        writer.sites > 1
        and writer.sites * emit.code.size > _INLINED_FOR_UNROLLED * unit.settings.unrolling
    ):
        emit.code.inlining = "noinline"


class _MovesWriter:
    def __init__(self, cx: Context, rules: Moves, layout: Layout) -> None:
        self.cx, self.rules, self.kind = cx, rules, layout.state_type
        self.state, self.next = _unpacked(cx, layout), _slots(cx, self.kind)
        self.cost, self.sites = cx.code.local("double"), 0

    def write(self) -> None:
        cx = self.cx
        cx.code.store("ptr", "%row", "%run", 8 * ir.ROW)
        state = loading.load(cx, self.kind, self.state)
        if cx.plans.sought is None:
            cx.may_split = state if cx.unit.settings.may_split else None
        else:
            assert isinstance(state, Record)
            for place, item in enumerate(state.items):
                here, elsewhere = flow.fork(cx, operators.equal(cx, item, cx.plans.sought))
                flow.resume(cx, here)
                cx.places = {(id(state.items), cx.plans.sought): Const(place)}
                with suppress(DeadEnd):
                    self._translate(state)
                flow.resume(cx, elsewhere)
            cx.places = {(id(state.items), cx.plans.sought): Const(-1)}
        self._translate(state)

    def _translate(self, state: Value) -> None:
        cx, rule, given = self.cx, self.rules.moves, [state]
        cx.world.meet([rule])
        if type(rule) is MethodType:
            given, rule = [Const(rule.__self__), state], rule.__func__
        if type(rule) is FunctionType and not is_library_code(rule.__code__):
            calls.enter(cx, Const(rule), given, {}, consumer=self._take_all)
        else:
            _attempt(cx, lambda: self._take_all(cx.call(rule, *given)))
        if heap.BORROWS in cx.plans.facts:
            self._require_unchanged(state)
        cx.code.do(f"ret i32 {status.DONE}")

    def _require_unchanged(self, state: Value) -> None:
        cx, code = self.cx, self.cx.code
        changed = code.exit(cx.fault(CHANGED_STATE))
        storing.store_state(cx, self.kind, state, self.next, changed)
        with code.repeat("i64", str(self.kind.slots)) as at:
            places = (
                code.get(f"getelementptr i64, ptr {each}, i64 {at}")
                for each in (self.state, self.next)
            )
            old, new = (code.load("i64", place) for place in places)
            code.branch_if(code.get(f"icmp ne i64 {old}, {new}"), changed)

    def _take_all(self, result: Value) -> None:
        def of_one(each: Value) -> Value:
            if len(self.rules.parts) == 2 and issubclass(class_of(each), Mapping):
                each = operators.invoke(self.cx, each, "items")
            leniency.for_each(
                self.cx, each, lambda item: _attempt(self.cx, partial(self._take, item))
            )
            return NONE

        _attempt(self.cx, lambda: flow.by_class(self.cx, result, of_one))

    def _take(self, item: Value) -> None:
        cx, names = self.cx, self.rules.parts
        if len(names) > 1:
            flow.by_class(cx, item, self._require_sized)
        parts = dict(
            zip(
                names,
                iteration.unpacked(cx, item, len(names), None) if len(names) > 1 else [item],
                strict=True,
            )
        )
        if "cost" in parts and self.rules.weighed:
            cx.code.store("double", _amount(cx, parts["cost"]), self.cost)
        order.note(cx, order.MOVES, order.APPEND)
        storing.store_state(cx, self.kind, parts["state"], self.next, cx.code.exit(status.MISFIT))
        cx.code.call("emit", self.state, self.next, self.cost)
        self.sites += 1

    def _require_sized(self, item: Value) -> Value:
        if not issubclass(class_of(item), tuple | list):
            self.cx.fail("a move was not a tuple")
        return NONE


def _write_emit(cx: Context, rules: Moves, layout: Layout) -> None:
    code, misfit = cx.code, cx.code.exit(status.MISFIT)
    arena, room = code.load("ptr", "%run"), code.load("i64", "%run", 8 * ir.ROOM)
    code.exit_if(code.get(f"icmp eq i64 {room}, 0"), status.FULL)
    out, indexes = code.load("ptr", "%run", 8 * ir.OUT), code.load("ptr", "%run", 8 * ir.INDEXES)

    def pack(kind: Type, codec: Codec, slots: str, first: int) -> None:
        packing.pack(cx, codec, kind.spans, slots, code.at(out, 8 * first), misfit)

    def write_key(kind: Type, codec: Codec) -> None:
        key = loading.load(cx, layout.state_type, "%next", ("next",))
        if rules.key is not None:
            operators.require_hashable(cx, key := cx.call(rules.key, key))
        storing.store_equal(cx, kind, key, slots := _slots(cx, kind), misfit, gives_hints=True)
        pack(kind, codec, slots, 0)

    pack(layout.state_type, layout.state, "%next", layout.state_at)
    if layout.key and layout.key_type:
        _attempt(cx, partial(write_key, layout.key_type, layout.key))

    def append() -> None:
        code.store("ptr", code.at(out, 8 * (layout.width + rules.weighed)), "%run", 8 * ir.OUT)
        code.store("i64", code.get(f"sub i64 {room}, 1"), "%run", 8 * ir.ROOM)
        code.store("ptr", arena, "%run")
        code.store("ptr", indexes, "%run", 8 * ir.INDEXES)
        code.do(f"ret i32 {status.DONE}")

    if rules.weighed:
        # A move that keeps the key is never taken, but the search must see what a key merges.
        code.exit_if(_begins_as_parent(code, out, layout.width), status.DONE)
        with code.when(_begins_as_parent(code, out, layout.key_words), rejoin=False):
            code.store("double", registers.float_literal(math.inf), out, 8 * layout.width)
            append()
        _attempt(cx, partial(_write_cost, cx, rules, layout, out))
    append()


def _begins_as_parent(code: ir.Function, out: str, words: int) -> str:
    parent = code.load_words(code.load("ptr", "%run", 8 * ir.ROW), words)
    pairs = zip(parent, code.load_words(out, words), strict=True)
    return code.fold("and i1", [code.get(f"icmp eq i64 {a}, {b}") for a, b in pairs], "true")


def _write_cost(cx: Context, rules: Moves, layout: Layout, out: str) -> None:
    """A move of infinite cost is ignored."""
    code = cx.code
    amount = code.load("double", "%cost") if "cost" in rules.parts else "1.0"
    if rules.cost is not None:
        cx.activation = root_of(rules.cost)
        both = [loading.load(cx, layout.state_type, at, ("cost", at)) for at in ("%state", "%next")]
        amount = _amount(cx, cx.call(rules.cost, *both))
    cx.guard(code.get(f"fcmp olt double {amount}, 0.0"), "a cost was negative")
    code.exit_if(
        code.get(f"fcmp oeq double {amount}, {registers.float_literal(math.inf)}"), status.DONE
    )
    code.store("double", amount, out, 8 * layout.width)

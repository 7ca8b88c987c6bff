"""Dicts and their kin: a tuple of keys and one of values. The prelude has their methods."""

import gc
from collections import Counter, OrderedDict, defaultdict
from functools import partial
from typing import Any

import numpy as np

from brushfire.search.compiler import (
    constants,
    flow,
    heap,
    indexes,
    iteration,
    lookups,
    memory,
    operators,
    order,
    registers,
    shapes,
    signs,
)
from brushfire.search.compiler.classes import class_of, in_words, is_mixed
from brushfire.search.compiler.context import NEW_KEY, Context
from brushfire.search.compiler.operations import lists, sequences
from brushfire.search.compiler.prelude import dicts as prelude
from brushfire.search.compiler.prelude import primitives
from brushfire.search.compiler.table import methods, operation
from brushfire.search.compiler.values import (
    EMPTY,
    NONE,
    ZERO,
    Body,
    Choice,
    Const,
    Number,
    Record,
    Value,
    View,
)
from brushfire.search.results import Distances
from brushfire.search.states import Packing, tree
from brushfire.search.states.dicts import DICTS

VIEWS = {name: type(getattr({}, name)()) for name in ("keys", "values", "items")}
_ORDERED_VIEWS = {name: type(getattr(OrderedDict(), name)()) for name in VIEWS}
_KEYS, _VALUES, _FACTORY = range(3)
_SEARCHED = "a defaultdict from outside is searched"  # so that a new key in it would show


def _part(cx: Context, mapping: Value, which: int, is_quiet: bool = False) -> Value:
    held = heap.peek(cx, mapping) if is_quiet else heap.contents(cx, mapping)  # type: ignore[arg-type]
    if isinstance(held, Choice):
        column = constants.mapped(cx, held.options, ("of dicts", which), lambda parts: parts[which])
        return (
            Choice(held.index, column)
            if which != _FACTORY
            else constants.choice(cx, held.index, column)
        )
    return memory.separate(cx, held, 3)[which]


def _searching(cx: Context, mapping: Value) -> None:
    if isinstance(mapping, Const | Choice) and class_of(mapping) is defaultdict:
        for each in mapping.options if isinstance(mapping, Choice) else [mapping.value]:
            cx.unit.learn((_SEARCHED, id(each)))
            cx.world.read(_SEARCHED, each, partial(len, each))


def _place(cx: Context, keys: Value, key: Value, is_wanted: bool = True) -> Value:
    operators.require_hashable(cx, key)
    return sequences.key_position(cx, keys, key, is_wanted)


@operation(primitives.look_up, carries=(1,))
def _look_up(cx: Context, mapping: Value, key: Value, is_search: Const, /) -> Value:
    if is_search.value:
        _searching(cx, mapping)
    return _place(cx, _part(cx, mapping, _KEYS), key)


@operation(methods(dict, "__contains__"), carries=(1,))
def _contains(cx: Context, mapping: Value, key: Value, /) -> Value:
    _searching(cx, mapping)
    place = _place(cx, _part(cx, mapping, _KEYS), key, is_wanted=False)
    return registers.from_test(cx, registers.test(cx, ">=", place, ZERO))


@operation(methods(dict, "__len__"))
def _length(cx: Context, mapping: Value, /) -> Value:
    _searching(cx, mapping)
    return memory.length_of(cx, _part(cx, mapping, _KEYS))


@operation(primitives.value_at)
def _value_at(cx: Context, mapping: Value, place: Value, /) -> Value:
    values = _part(cx, mapping, _VALUES)
    if (count := registers.span_of(cx, memory.length_of(cx, values))[1]) == 0:
        cx.fail("an empty dict had a key")
    return memory.item_at(cx, values, registers.within(place, 0, count - 1))


@operation(methods(defaultdict, "default_factory"))
def _factory(cx: Context, mapping: Value, /) -> Value:
    return _part(cx, mapping, _FACTORY)


@operation(primitives.keep_default, carries=(1, 2))
def _keep_default(cx: Context, mapping: Value, key: Value, value: Value, /) -> Value:
    """A defaultdict from outside keeps nothing, which cannot show unless it is searched too."""
    if not isinstance(mapping, Const | Choice):
        return _set(cx, mapping, key, value)
    things = mapping.options if isinstance(mapping, Choice) else [mapping.value]
    if any((_SEARCHED, id(each)) in cx.plans.facts for each in things):
        cx.fail(NEW_KEY)
    heap.seal_all(cx, value)
    return NONE


def _put(cx: Context, ref: Any, keys: Value, values: Value, how: str = order.WRITE) -> Value:
    heap.put(cx, ref, cx.record(tuple, [keys, values, _part(cx, ref, _FACTORY, True)]), how)
    return NONE


@operation(methods(DICTS, "__setitem__"), carries=(1, 2))
def _set(cx: Context, mapping: Value, key: Value, value: Value, /) -> Value:
    ref = heap.changing(cx, mapping)
    keys, values = (_part(cx, ref, which, True) for which in (_KEYS, _VALUES))
    place, is_unordered = _place(cx, keys, key), heap.is_older(cx, ref)
    if is_unordered:
        signs.guard_order(cx, key)

    def add() -> Value:
        pairs = ((keys, key), (values, value))
        more_keys, more_values = (lists.extended(cx, a, cx.record(tuple, [b])) for a, b in pairs)
        more_keys = sequences.shuffled(cx, more_keys) if is_unordered else more_keys
        return _put(cx, ref, more_keys, more_values, order.INSERT)

    def change() -> Value:
        at = registers.within(place, 0, registers.MOST_ITEMS)
        if is_unordered and not cx.is_updating:  # the last of a set's items would win
            old = memory.item_at(cx, values, at)
            signs.guard_order(cx, cx.record(tuple, [old, value]))
            may_differ = shapes.mixes_equals(shapes.type_of(cx, old), shapes.type_of(cx, value))
            is_same = "false" if may_differ else operators.equal(cx, old, value)
            cx.guard(registers.negated(cx, is_same), f"{order.ORDER_SHOWS} chose a key's value")
        return _put(cx, ref, keys, lists.replaced(cx, values, at, value), order.INSERT)

    return flow.either(cx, registers.test(cx, "<", place, ZERO), add, change)


@operation(primitives.delete_at)
def _delete_at(cx: Context, mapping: Value, place: Value, /) -> Value:
    ref, at = heap.changing(cx, mapping), registers.within(place, 0, registers.MOST_ITEMS)
    indexes.drop(cx)
    keys, values = (lists.without(cx, _part(cx, ref, each, True), at) for each in (_KEYS, _VALUES))
    return _put(cx, ref, keys, values)


@operation(methods(DICTS, "clear"))
def _clear(cx: Context, mapping: Value, /) -> Value:
    return _put(cx, heap.changing(cx, mapping), EMPTY, EMPTY)


def _made(cx: Context, kind: type, source: Value | None, factory: Value) -> Value:
    parts: list[Value] = [EMPTY, EMPTY]
    if source is not None:
        _searching(cx, source)
        parts = [heap.snapshot(cx, _part(cx, source, which)) for which in (_KEYS, _VALUES)]
    return heap.new(cx, kind, cx.record(tuple, [*parts, factory]))


@operation(methods(DICTS, "copy __copy__"))
def _copy(cx: Context, mapping: Value, /) -> Value:
    return _made(cx, class_of(mapping), mapping, _part(cx, mapping, _FACTORY))


def _construct(kind: type, cx: Context, /, *arguments: Value, **named: Value) -> Value:
    factory, *sources = (arguments or [NONE]) if kind is defaultdict else (NONE, *arguments)
    if len(sources) > 1:
        cx.throw(TypeError)
    is_copy = bool(sources) and class_of(sources[0]) in DICTS
    made = _made(cx, kind, sources[0] if is_copy else None, factory)
    if named or (sources and not is_copy):
        cx.call(
            prelude.count_up if kind is Counter else prelude.update,
            made,
            *sources[is_copy:],
            **named,
        )
    return made


for _kind in DICTS:
    operation(_kind)(partial(_construct, _kind))


@operation(primitives.take_all)
def _take_all(cx: Context, target: Value, source: Value, /) -> Value:
    """Fill a dict that is known to be empty with a copy of another, and say whether it was."""
    ref = heap.changing(cx, target)
    if class_of(source) not in DICTS or memory.length_of(cx, _part(cx, ref, _KEYS)) != ZERO:
        return Const(False)
    _searching(cx, source)
    keys, values = (heap.snapshot(cx, _part(cx, source, which)) for which in (_KEYS, _VALUES))
    _put(cx, ref, keys, values)
    return Const(True)


def _view(cx: Context, name: str, mapping: Value) -> View:
    _searching(cx, mapping)
    count = _length(cx, mapping)
    first = _part(cx, mapping, _KEYS)

    def length() -> Value:
        if (
            not isinstance(mapping, Const | Choice)
            and (keys := _part(cx, mapping, _KEYS)) is not first
        ):
            flow.raise_if(
                cx, registers.test(cx, "!=", memory.length_of(cx, keys), count), RuntimeError
            )
        return count

    def item(index: Value) -> Value:
        wanted = [_KEYS] * (name != "values") + [_VALUES] * (name != "keys")
        parts = [memory.item_at(cx, _part(cx, mapping, which), index) for which in wanted]
        return cx.record(tuple, parts) if name == "items" else parts[0]

    return View(length, item, getattr(first, "is_shuffled", False))


@operation(methods((dict, OrderedDict), "__iter__"))
def _iterator(cx: Context, mapping: Value, /) -> Value:
    return iteration.stream(cx, _view(cx, "keys", mapping))


@operation(primitives.viewed)
def _viewed(cx: Context, view: Value, /) -> Value:
    def behind(thing: Any) -> Any:
        (mapping,) = gc.get_referents(thing)  # `.mapping` would give only a proxy
        is_ordered = type(thing) in _ORDERED_VIEWS.values()
        if type(mapping) not in DICTS or is_ordered != (type(mapping) is OrderedDict):
            cx.refuse(f"reads a view of {in_words(type(mapping))}", "make a tuple of it beforehand")
        return mapping

    if isinstance(view, Choice):
        return Choice(view.index, constants.mapped(cx, view.options, "viewed", behind))
    return view.items[0] if isinstance(view, Record) else Const(behind(view.value))  # type: ignore[attr-defined]


def _of_view(name: str, cx: Context, view: Value, /) -> Value:
    if not is_mixed(cx, mapping := _viewed(cx, view)):
        return iteration.stream(cx, _view(cx, name, mapping))

    def feed(body: Body) -> None:
        def of_one(each: Value) -> Value:
            iteration.feed(cx, _view(cx, name, each), body)
            return NONE

        flow.by_class(cx, mapping, of_one)

    return iteration.stream(cx, feed)


for _name, _kind in VIEWS.items():
    operation(methods((dict, OrderedDict), _name))(lambda cx, d, /, *, _k=_kind: cx.record(_k, [d]))
    operation(methods((_kind, _ORDERED_VIEWS[_name]), "__iter__"))(partial(_of_view, _name))


def _distance_table(cx: Context, distances: Any) -> tuple[Any, Any]:
    key, *table = distances._table()
    if len(table) == 1:
        return key, table[0]
    layout, rows, values = table
    kind, codec = layout.key_type or layout.state_type, layout.key or layout.state
    keys, erased = rows[:, : codec.words], kind.erased()
    if erased != kind:
        slots = tree.adapted(erased, kind, codec.unpack(keys))
        keys = (codec := Packing.of(erased.spans)).pack(slots)
    is_float = values.dtype.kind == "f"
    payloads = (
        (values.astype(np.float64) + 0.0).view(np.int64) if is_float else values.astype(np.int64)
    )
    return key, (lookups.Table(erased, codec, keys, payloads), is_float)


@operation(primitives.distance_in, carries=(1,))
def _distance_in(cx: Context, distances: Value, state: Value, /) -> Value:
    """Return a state's distance in what `distances` returned, or -1."""
    if isinstance(distances, Choice):
        return flow.by_option(cx, distances, lambda each: _distance_in(cx, each, state))
    assert isinstance(distances, Const)
    key, table = cx.world.once(
        "distances", distances.value, lambda: _distance_table(cx, distances.value)
    )
    state = state if key is None else cx.call(key, state)
    if isinstance(table, dict):
        return operators.invoke(cx, Const(table), "get", state, Const(-1))
    operators.require_hashable(cx, state)
    found: Value = table[0].find(cx, state)
    if not table[1]:
        return found
    is_absent = registers.test(cx, "<", found, ZERO)
    amount = cx.code.get(f"bitcast i64 {registers.word(cx, found)} to double")
    return Number(cx.code.get(f"select i1 {is_absent}, double -1.0, double {amount}"), float)


@operation(methods(Distances, "__len__"))
def _state_count(cx: Context, table: Value, /) -> Value:
    if isinstance(table, Choice):
        return flow.by_option(cx, table, partial(_state_count, cx))
    assert isinstance(table, Const)
    return Const(len(table.value))

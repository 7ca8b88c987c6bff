"""A state's slots as a value that rules can use."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

from brushfire.search.compiler import constants, heap, ir, memory, registers, shapes
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.values import (
    EMPTY,
    Array,
    Choice,
    Const,
    Mask,
    Number,
    Value,
    Variant,
    width_for,
)
from brushfire.search.states import numbers
from brushfire.search.states.dicts import Dict
from brushfire.search.states.records import Record
from brushfire.search.states.sequences import Sequence
from brushfire.search.states.sets import Bits, SortedSet
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.text import Letter, codes_of
from brushfire.search.states.tree import NOTHING, Type, Union

Route = tuple[Hashable, ...]  # the way from the state to a part, which names the lists there


def load(cx: Context, kind: Type, address: str, route: Route = ()) -> Value:
    """Return the value in some slots, which do not change while it is in use."""
    value = _LOADERS[type(kind)](cx, kind, address, route)
    is_steady = not heap.is_thing(value) and heap.BORROWS not in cx.plans.facts
    if "*" not in route and not isinstance(value, Const) and is_steady:
        cx.loaded[id(value)] = value, kind, address
    return value


def _slot(cx: Context, address: str, low: int, high: int, kind: type = int) -> Value:
    if low == high:
        return Const(kind(low))
    return registers.from_word(cx, cx.code.load("i64", address), (low, high), kind)


def _number(cx: Context, kind: numbers.Number, address: str, route: Route) -> Value:
    code = cx.code
    if kind.span is None:
        return Number(code.load("double", address), kind.kind)
    if kind.kind in numbers.FLOATS:
        whole = code.get(f"sitofp i64 {code.load('i64', address)} to double")
        if kind.is_signed:
            is_minus_zero = code.get(f"trunc i64 {code.load('i64', address, 8)} to i1")
            whole = code.get(f"select i1 {is_minus_zero}, double -0.0, double {whole}")
        return Number(whole, kind.kind)
    if kind.limbs == 1:
        return _slot(cx, address, *kind.span, kind.kind)
    registers.require_fit(cx, 0, 1 << 64)
    value, *lower = (
        code.resized(word, 64, cx.bits) for word in code.load_words(address, kind.limbs)
    )
    for limb in lower:
        value = code.get(
            f"or {cx.int} {code.get(f'shl {cx.int} {value}, {numbers.LIMB_BITS}')}, {limb}"
        )
    return Number(value, kind.kind, kind.span)


def _symbol(cx: Context, kind: Symbol, address: str, route: Route) -> Value:
    place = _slot(cx, address, 0, len(kind.members) - 1)
    return Choice(place, kind.members) if isinstance(place, Number) else Const(kind.members[0])


def _letter(cx: Context, kind: Letter, address: str, route: Route) -> Value:
    codes = cx.world.once("letters", kind.alphabet, lambda: codes_of(kind.alphabet).astype(int))
    return constants.integer(cx, _slot(cx, address, *kind.spans[0]), codes)


def _made(cx: Context, kind: Any, items: Value, route: Route) -> Value:
    """Return a value of some class, given its items as a tuple."""
    if kind in heap.LISTS:
        return heap.new(cx, kind, items, route, is_state=True)
    if kind in (set, frozenset):
        frozen = items if isinstance(items, Mask) else memory.relabelled(cx, items, frozenset)
        return frozen if kind is frozenset else heap.new(cx, set, frozen, route, is_state=True)
    return memory.relabelled(cx, items, kind)


def _parts(cx: Context, kind: Record, address: str, route: Route) -> list[Value]:
    items, offset = [], 0
    for place, item in enumerate(kind.items):
        items.append(load(cx, item, cx.code.at(address, offset), (*route, place)))
        offset += 8 * item.slots
    return items


def _record(cx: Context, kind: Record, address: str, route: Route) -> Value:
    items = _parts(cx, kind, address, route)
    if kind.kind in heap.LISTS:
        return _made(cx, kind.kind, cx.record(tuple, items), route)
    value = cx.record(kind.kind, items, kind.names)
    if kind.names is None or heap.is_value_class(kind.kind):
        return value
    return heap.new(cx, kind.kind, value, route, is_state=True)


def _items(cx: Context, kind: Type, address: str, route: Route) -> Value:
    if isinstance(kind, Record):
        return cx.record(tuple, _parts(cx, kind, address, route))
    assert isinstance(kind, Sequence)
    if not kind.capacity or kind.item == NOTHING:
        return EMPTY
    length = _slot(cx, address, kind.capacity * kind.is_fixed, kind.capacity)
    first, item = cx.code.at(address, 8 * (not kind.is_fixed)), kind.item
    is_integer = isinstance(item, numbers.Number) and item.kind not in numbers.FLOATS
    is_symbol = isinstance(item, Symbol) and len(item.members) > 1
    if cx.bits == 64 and item.slots == 1 and (is_integer or is_symbol):
        return Array(tuple, shapes.general(item), first, length)
    cx.code.lines.append(before := ir.Lines())
    with memory.counting(cx, length) as index:
        at = registers.word(cx, index)
        place = cx.code.get(f"getelementptr [{item.slots} x i64], ptr {first}, i64 {at}")
        value = load(cx, item, place, (*route, "*"))
        with cx.code.into(before):
            array = memory.allocate(cx, shapes.item_type(cx, (value,)), Const(kind.capacity))
        memory.store(cx, value, array.item, memory.item_address(cx, array, index))
    return replace(array, length=length)


def _sequence(cx: Context, kind: Sequence, address: str, route: Route) -> Value:
    return _made(cx, kind.kind, _items(cx, kind, address, route), route)


def _bits(cx: Context, kind: Bits, address: str, route: Route) -> Value:
    cx.universes.append(kind.universe)
    register = cx.code.load(f"i{width_for(kind.universe)}", address) if kind.universe else "0"
    return _made(cx, kind.kind, Mask(kind.universe, register), route)


def _dict(cx: Context, kind: Dict, address: str, route: Route) -> Value:
    keys = _items(cx, kind.keys, address, (*route, "keys"))
    values = _items(cx, kind.values, cx.code.at(address, 8 * kind.keys.slots), (*route, "values"))
    last = cx.code.at(address, 8 * (kind.keys.slots + kind.values.slots))
    parts = cx.record(tuple, [keys, values, load(cx, kind.factory, last, route)])
    return heap.new(cx, kind.kind, parts, route, is_state=True)


def _union(cx: Context, kind: Union, address: str, route: Route) -> Value:
    tag = _slot(cx, address, 0, len(kind.options) - 1)
    assert isinstance(tag, Number)
    options = [
        load(cx, option, cx.code.at(address, 8 * place.start), (*route, place.start))
        for option, place in zip(kind.options, kind.places, strict=True)
    ]
    return Variant(tag, tuple(options))


_LOADERS: dict[type, Callable[[Context, Any, str, Route], Value]] = {
    numbers.Number: _number,
    Symbol: _symbol,
    Letter: _letter,
    Record: _record,
    Sequence: _sequence,
    SortedSet: _sequence,
    Bits: _bits,
    Dict: _dict,
    Union: _union,
}

"""What tuples, strings, bytes, lists and deques have in common: reading them."""

from collections import deque
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from brushfire.search.compiler import (
    attributes,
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
)
from brushfire.search.compiler.classes import class_of
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.iteration import MOST_SEPARATE
from brushfire.search.compiler.operations.numbers import integer, number
from brushfire.search.compiler.operators import NOT_IMPLEMENTED
from brushfire.search.compiler.prelude import primitives
from brushfire.search.compiler.prelude import sequences as prelude
from brushfire.search.compiler.refusals import Again
from brushfire.search.compiler.registers import MOST_ITEMS, unchecked
from brushfire.search.compiler.table import methods, operation
from brushfire.search.compiler.values import (
    EMPTY,
    NONE,
    ONE,
    ZERO,
    Array,
    Choice,
    Const,
    Record,
    Ref,
    Value,
    View,
    known_int,
)
from brushfire.search.states.classes import has_written_equality
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.tree import within

SEQUENCES = (tuple, str, bytes, *heap.LISTS)
_MOST_SCANNED = 6  # more constants than this are looked up
_MOST_SPLIT = 16


def base_of(value: Value) -> type | None:
    """Return the built-in sequence that a value is, or derives from."""
    kind = class_of(value)
    return (
        kind if kind in SEQUENCES else next((b for b in (tuple, str) if issubclass(kind, b)), None)
    )


def items_of(cx: Context, value: Value, is_order_free: bool = False) -> Value:
    """Return the items of a sequence as a tuple, which a list may yet change."""
    items = (
        heap.contents(cx, value) if class_of(value) in heap.LISTS else memory.as_tuple(cx, value)
    )
    if not is_order_free and isinstance(items, Array) and items.is_shuffled:
        order.refuse(cx)
    return items


def made(cx: Context, kind: type | None, items: Value) -> Value:
    """Return a new sequence of some class."""
    assert kind is not None
    return heap.new(cx, kind, items) if kind in heap.LISTS else memory.relabelled(cx, items, kind)


def _element(cx: Context, sequence: Value, items: Value, index: Value) -> Value:
    item = memory.item_at(cx, items, index)
    return cx.record(str, [item]) if base_of(sequence) is str else item


def separately(cx: Context, items: Value) -> tuple[Value, ...] | None:
    """Return the items of a tuple one by one, if they are few and their number is known."""
    count = known_int(memory.length_of(cx, items))
    if count is None or count > MOST_SEPARATE or getattr(items, "is_shuffled", False):
        return None
    return memory.separate(cx, items, count)


def _octets(cx: Context, sequence: Value) -> Any:
    """Return constant bytes as an array, which may be far too long to take apart."""
    if not (isinstance(sequence, Const) and type(thing := sequence.value) in (bytes, bytearray)):
        return None
    seen = cx.world.once("bytes", thing, lambda: bytes(thing))
    cx.world.watch("bytes", thing, lambda: seen is thing or seen == thing)
    return cx.world.once("octets", seen, lambda: np.frombuffer(seen, np.uint8))


@operation(len)
def _len(cx: Context, value: Value, /) -> Value:
    length = integer(cx, operators.invoke(cx, value, "__len__"))
    flow.raise_if(cx, registers.test(cx, "<", length, ZERO), ValueError)
    return length


@operation(methods(SEQUENCES, "__len__"))
def _length(cx: Context, sequence: Value, /) -> Value:
    if (table := _octets(cx, sequence)) is not None:
        return Const(len(table))
    if isinstance(sequence, Ref):
        order.note(cx, heap.name_of(cx, sequence), order.LENGTH)
        return memory.length_of(cx, heap.peek(cx, sequence))
    return memory.length_of(cx, items_of(cx, sequence, is_order_free=True))


def checked_index(cx: Context, index: Value, length: Value) -> Value:
    """Return an index as one from the front, or raise IndexError."""
    index = integer(cx, index)
    is_negative = registers.test(cx, "<", index, ZERO)
    if is_negative != "false":
        from_end = unchecked(cx, "+", registers.within(index, cx.limits[0], -1), length)
        index = registers.select(cx, is_negative, from_end, index)
    if isinstance(length, Const):
        is_outside = registers.outside(cx, index, 0, length.value - 1) if length.value else "true"
    else:
        operands = f"{registers.operand(cx, index)}, {registers.operand(cx, length)}"
        is_outside = cx.code.get(f"icmp uge {cx.int} {operands}")
    flow.raise_if(cx, is_outside, IndexError)
    return registers.within(index, 0, registers.span_of(cx, length)[1] - 1)


def _clamped(cx: Context, bound: Value, length: Value, default: Value, floor: int) -> Value:
    def of_one(each: Value) -> Value:
        if each == NONE:
            return default
        return _from_either_end(cx, integer(cx, each), length, floor)

    return flow.by_class(cx, bound, of_one)


def _from_either_end(cx: Context, index: Value, length: Value, floor: int) -> Value:
    is_negative, top = (
        registers.test(cx, "<", index, ZERO),
        unchecked(cx, "+", length, Const(floor)),
    )
    if isinstance(index, Const):
        index = Const(max(min(index.value, MOST_ITEMS), -MOST_ITEMS - 1))
    forwards = (
        index
        if is_negative == "true"
        else registers.least(cx, registers.within(index, 0, cx.limits[1]), top)
    )
    if is_negative == "false":
        return forwards
    back = unchecked(cx, "+", registers.within(index, cx.limits[0], -1), length)
    return registers.select(cx, is_negative, registers.greatest(cx, back, Const(floor)), forwards)


def slice_bounds(cx: Context, part: Value, length: Value) -> tuple[Value, Value, int]:
    """Return the first index of a slice, the number of its items, and its step."""
    if isinstance(part, Choice):
        cx.refuse("takes a slice from a table of slices", "keep its start and stop in the table")
    thing: Any = getattr(part, "value", None)
    start, stop, step = (
        part.items
        if isinstance(part, Record)
        else map(Const, (thing.start, thing.stop, thing.step))
    )
    if (stride := 1 if step == NONE else known_int(integer(cx, step))) is None:
        cx.refuse("takes a slice whose step varies", "use a comprehension over a range")
    if stride == 0:
        cx.throw(ValueError)
    if stride > 0:
        first, end = _clamped(cx, start, length, ZERO, 0), _clamped(cx, stop, length, length, 0)
        span = unchecked(cx, "-", end, first)
    else:
        first = _clamped(cx, start, length, unchecked(cx, "-", length, ONE), -1)
        span = unchecked(cx, "-", first, _clamped(cx, stop, length, Const(-1), -1))
    count = registers.within(
        registers.greatest(cx, span, ZERO), 0, registers.span_of(cx, length)[1]
    )
    if abs(stride) > 1:
        count = operators.binary(
            cx, "//", unchecked(cx, "+", count, Const(abs(stride) - 1)), Const(abs(stride))
        )
    return first, count, stride


def part_of(cx: Context, items: Value, first: Value, count: Value, stride: int = 1) -> Value:
    """Return some items of a tuple, which are known to be there, apart from any list."""
    start, size = known_int(first), known_int(count)
    if size == 0:
        return EMPTY
    if (
        start is not None
        and size is not None
        and (
            isinstance(items, Const)
            or (size <= MOST_SEPARATE and not isinstance(items, Array))
            or size <= 2
        )
    ):
        places = range(start, start + size * stride, stride)
        return cx.record(tuple, [memory.item_at(cx, items, Const(place)) for place in places])
    array = memory.as_array(cx, items)
    if stride == 1:
        address = memory.item_address(cx, array, first)
        return heap.snapshot(cx, replace(array, address=address, length=count))
    result = memory.allocate(cx, array.item, count)
    with memory.counting(cx, count) as index:
        source = unchecked(cx, "+", first, unchecked(cx, "*", index, Const(stride)))
        target = memory.item_address(cx, result, index)
        cx.code.copy(target, memory.item_address(cx, array, source), memory.size_of(cx, array.item))
    return result


@operation(methods(SEQUENCES, "__getitem__"))
def _get(cx: Context, sequence: Value, index: Value, /) -> Value:
    if class_of(index) is not slice and (table := _octets(cx, sequence)) is not None:
        return constants.integer(cx, checked_index(cx, index, Const(len(table))), table)
    items = items_of(cx, sequence)
    length = memory.length_of(cx, items)
    if class_of(index) is not slice:
        return _element(cx, sequence, items, checked_index(cx, index, length))
    if class_of(sequence) is deque:
        cx.throw(TypeError)
    return made(cx, base_of(sequence), part_of(cx, items, *slice_bounds(cx, index, length)))


def joined(cx: Context, parts: list[Value]) -> Value:
    """Return the items of several tuples as one, apart from any list."""
    lengths = [memory.length_of(cx, part) for part in parts]
    parts = [part for part, length in zip(parts, lengths, strict=True) if length != ZERO]
    if len(parts) < 2:
        return heap.snapshot(cx, parts[0]) if parts else EMPTY
    if all(isinstance(part, Const) for part in parts):
        return Const(tuple(item for part in parts for item in part.value))  # type: ignore[attr-defined]
    starts: list[Value] = [ZERO]
    for length in lengths:
        starts += [unchecked(cx, "+", starts[-1], length)] * (length != ZERO)
    is_shuffled = any(getattr(part, "is_shuffled", False) for part in parts)
    if isinstance(total := starts[-1], Const) and total.value <= MOST_SEPARATE and not is_shuffled:
        return cx.record(tuple, [item for part in parts for item in separately(cx, part) or ()])
    result = memory.allocate(
        cx, shapes.join(*(memory.item_type(cx, part) for part in parts)), total
    )
    for part, start in zip(parts, starts, strict=False):
        memory.copy_into(cx, result, start, part)
    return replace(result, is_shuffled=is_shuffled)


@operation(methods(SEQUENCES, "__add__"))
def _add(cx: Context, a: Value, b: Value, /) -> Value:
    if base_of(a) is not base_of(b):
        if {base_of(a), base_of(b)} == {bytes, bytearray}:
            cx.refuse("adds bytes and a bytearray", "convert one to the other")
        return NOT_IMPLEMENTED
    return made(cx, base_of(a), joined(cx, [items_of(cx, each, True) for each in (a, b)]))


def repeated(cx: Context, items: Value, times: Value) -> Value:
    """Return the items of a tuple several times over."""
    times, length = registers.greatest(cx, integer(cx, times), ZERO), memory.length_of(cx, items)
    if (
        isinstance(times, Const)
        and isinstance(length, Const)
        and times.value * length.value <= MOST_SEPARATE
    ):
        return joined(cx, [items] * min(times.value, MOST_SEPARATE))
    cx.guard(registers.test(cx, ">", times, Const(1 << 23)), memory.TOO_MANY_ITEMS)
    times = registers.within(times, 0, 1 << 23)
    cx.guard(registers.test(cx, ">", length, Const(1 << 23)), memory.TOO_MANY_ITEMS)
    result = memory.allocate(cx, memory.item_type(cx, items), unchecked(cx, "*", length, times))
    with memory.counting(cx, times) as index:
        memory.copy_into(cx, result, unchecked(cx, "*", index, length), items)
    return result


@operation(methods(SEQUENCES, "__mul__ __rmul__"))
def _multiply(cx: Context, sequence: Value, times: Value, /) -> Value:
    if number(cx, times) is None:
        return NOT_IMPLEMENTED
    return made(cx, base_of(sequence), repeated(cx, items_of(cx, sequence), times))


def are_equal(cx: Context, a: Value, b: Value) -> str:
    """Return the condition that two tuples are equal."""
    lengths = [memory.length_of(cx, each) for each in (a, b)]
    count = next((n for n in map(known_int, lengths) if n is not None), None)

    def itemwise() -> Value:
        if count is None or count > 2 * _MOST_SPLIT:
            return cx.call(prelude.are_equal, a, b, lengths[0])
        pairs = zip(memory.separate(cx, a, count), memory.separate(cx, b, count), strict=True)
        tests = []
        for pair in pairs:
            tests.append(operators.equal(cx, *pair))
            if tests[-1] == "false":
                break
        return registers.from_test(cx, registers.every(cx, tests))

    is_as_long = registers.test(cx, "==", *lengths)
    return operators.truth(cx, flow.either(cx, is_as_long, itemwise, lambda: Const(False)))


def _compare(symbol: str, cx: Context, a: Value, b: Value, /) -> Value:
    if base_of(a) is not base_of(b) and {base_of(a), base_of(b)} != {bytes, bytearray}:
        return NOT_IMPLEMENTED
    x, y = items_of(cx, a), items_of(cx, b)
    if symbol not in ("==", "!="):
        return cx.call(prelude.in_order, x, y, Const(prelude.ORDERINGS[symbol]))
    test = are_equal(cx, x, y)
    return registers.from_test(cx, test if symbol == "==" else registers.negated(cx, test))


for _symbol, _name in operators.COMPARISONS.items():
    operation(methods(SEQUENCES, f"__{_name}__"))(partial(_compare, _symbol))


def view_of(cx: Context, sequence: Value) -> View:
    """Return a way to read a sequence by position, which follows a list as it changes."""
    first = items_of(cx, sequence, is_order_free=True)
    kind, count = class_of(sequence), memory.length_of(cx, first)
    is_shuffled = isinstance(first, Array) and first.is_shuffled

    def items() -> Value:
        return items_of(cx, sequence, is_shuffled) if kind in heap.LISTS else first

    def length() -> Value:
        now = memory.length_of(cx, items())
        if kind is deque:
            flow.raise_if(cx, registers.test(cx, "!=", now, count), RuntimeError)
        return now

    return View(
        length,
        lambda at: _element(cx, sequence, items(), at),
        is_shuffled,
        iteration.is_varied(first),
    )


@operation(methods(SEQUENCES, "__iter__"))
def _iterator(cx: Context, sequence: Value, /) -> Value:
    return iteration.stream(cx, view_of(cx, sequence))


def position(cx: Context, items: Value, item: Value, is_wanted: bool = True) -> Value:
    """Return the first place of a value in a tuple, or -1. Unless it `is_wanted`, any will do."""
    count, is_constant = known_int(memory.length_of(cx, items)), isinstance(item, Const | Choice)
    is_long = count is None or count > _MOST_SCANNED or is_constant
    may_hash = is_long and lookups.is_searchable(cx, items) and operators.is_hashable(cx, item)
    if may_hash and not (is_constant and _is_compared_by_hand(cx, items, item)):
        return lookups.position(cx, items, item, is_wanted)
    if (parts := separately(cx, items)) is None or not all(map(_is_simple, (*parts, item))):
        return cx.call(prelude.position, _as_ordered(items), item)
    result: Value = Const(-1)
    for place in reversed(range(len(parts))):
        result = registers.select(cx, operators.equal(cx, parts[place], item), Const(place), result)
    return result


def _is_compared_by_hand(cx: Context, *values: Value) -> bool:
    """Tell whether some constants have an `__eq__` of the user's, which a hash may not follow."""
    things = [value.options if isinstance(value, Choice) else value.value for value in values]  # type: ignore[attr-defined]
    return any(cx.world.once("by hand", each, partial(_has_own_equality, each)) for each in things)


def _has_own_equality(thing: Any) -> bool:
    level = [thing]
    while level and not any(map(has_written_equality, set(map(type, level)))):
        level = [part for each in level if isinstance(each, tuple) for part in each]
    return bool(level)


def key_position(cx: Context, keys: Value, key: Value, is_wanted: bool = True) -> Value:
    """Do `position` among the distinct items of a set, or the keys of a dict."""
    if lookups.is_searchable(cx, keys):
        return lookups.position(cx, keys, key, is_wanted)
    return flow.either(
        cx,
        indexes.may_serve(cx, keys, key),
        lambda: indexes.position(cx, keys, key),
        lambda: position(cx, keys, key, is_wanted),
    )


def _is_simple(value: Value) -> bool:
    if isinstance(value, Record):
        return (
            value.kind in (tuple, str)
            and len(value.items) <= 4
            and all(map(_is_simple, value.items))
        )
    return operators.is_number(value) or isinstance(value, Const | Choice)


def _as_ordered(items: Value) -> Value:
    return replace(items, is_shuffled=False) if isinstance(items, Array) else items


@operation(methods((tuple, list, deque), "__contains__"), carries=(1,))
def _contains(cx: Context, sequence: Value, item: Value, /) -> Value:
    place = position(cx, items_of(cx, sequence, is_order_free=True), item, is_wanted=False)
    return registers.from_test(cx, registers.test(cx, ">=", place, ZERO))


def consider_splitting(cx: Context, sequence: Value, item: Value) -> None:
    """Notice a search for a constant in the state: a blank among tiles, say.

    What follows usually depends on its place, and is far quicker if translated once for each.
    """
    is_state = isinstance(sequence, Record) and sequence.items is getattr(
        cx.may_split, "items", None
    )
    if is_state and isinstance(item, Const) and len(sequence.items) <= _MOST_SPLIT:  # type: ignore[attr-defined]
        cx.plans.sought = item
        raise Again


@operation(primitives.place_in, carries=(1,))
def _place_in(cx: Context, sequence: Value, item: Value, /) -> Value:
    items = items_of(cx, sequence)
    if isinstance(items, Record) and (known := cx.places.get((id(items.items), item))) is not None:
        return known
    consider_splitting(cx, items, item)
    return position(cx, items, item)


@operation(primitives.at)
def _at(cx: Context, sequence: Value, index: Value, /) -> Value:
    items = items_of(cx, sequence)
    count = registers.span_of(cx, memory.length_of(cx, items))[1]
    if registers.span_of(cx, index)[0] >= count or registers.span_of(cx, index)[1] < 0 or not count:
        cx.fail("an item was read that is not there")
    return memory.item_at(cx, items, registers.within(index, 0, count - 1))


@operation(primitives.is_orderly)
def _is_orderly(cx: Context, sequence: Value, /) -> Value:
    item = memory.item_type(cx, items_of(cx, sequence))
    kinds = {getattr(part, "kind", None) for part in within(item)}
    for part in within(item):
        kinds.update(constants.classes_of(cx, part.members) if isinstance(part, Symbol) else ())
    if kinds & {set, frozenset}:
        cx.refuse("sorts sets, of which neither need be less", "sort by key=sorted")
    return Const(kinds <= {None, int, str, bytes, tuple})


@operation(primitives.items_in)
def _items_in(cx: Context, sequence: Value, /) -> Value:
    return _as_ordered(items_of(cx, sequence, is_order_free=True))


@operation(primitives.is_shuffled)
def _is_shuffled(cx: Context, value: Value, /) -> Value:
    is_sequence = base_of(value) is not None
    return Const(is_sequence and getattr(items_of(cx, value, True), "is_shuffled", False))


def shuffled(cx: Context, items: Value) -> Value:
    """Return a tuple that is marked as having the order of a set."""
    if known_int(memory.length_of(cx, items)) in (0, 1):
        return items
    return replace(memory.as_array(cx, items), is_shuffled=True)


operation(primitives.shuffled)(lambda cx, items, /: shuffled(cx, items))


def collected(cx: Context, iterable: Value) -> Value:
    """Return what iterating over a value gives, as a tuple that no list changes."""
    kind = base_of(iterable)
    is_usual = kind is not None and (
        class_of(iterable) in SEQUENCES or not _has_own_iterator(cx, iterable)
    )
    if is_usual and kind is not str:
        return heap.snapshot(cx, items_of(cx, iterable, is_order_free=True))
    if is_usual and isinstance(iterable, Const):
        return Const(constants.interned(cx, tuple(iterable.value)))
    return heap.snapshot(
        cx, heap.contents(cx, cx.call(prelude.collect, iterable)), is_last_use=True
    )


def _has_own_iterator(cx: Context, value: Value) -> bool:
    found = attributes.special(cx, class_of(value), "__iter__")
    return not hasattr(getattr(found, "value", None), "owner")


@operation(tuple)
def _tuple(cx: Context, iterable: Value = EMPTY, /) -> Value:
    return collected(cx, iterable)


@operation(methods(tuple, "__new__"))
def _new_tuple(cx: Context, kind: Value, iterable: Value, /) -> Value:
    items = separately(cx, collected(cx, iterable))
    if items is None or not isinstance(kind, Const):
        cx.refuse("makes a named tuple from items whose number varies", "name each field")
    if all(isinstance(item, Const) for item in items):
        return Const(tuple.__new__(kind.value, [item.value for item in items]))  # type: ignore[attr-defined]
    return cx.record(kind.value, items)


@operation(bytes)
def _bytes(cx: Context, source: Value = EMPTY, /) -> Value:
    if class_of(source) is str:
        cx.throw(TypeError)
    return made(cx, bytes, items_of(cx, cx.call(prelude.octets, source)))


@operation(slice, carries=(-1,))
def _slice(cx: Context, *parts: Value) -> Value:
    if not 0 < len(parts) < 4:
        cx.throw(TypeError)
    return cx.record(slice, [NONE, *parts, NONE] if len(parts) == 1 else [*parts, NONE][:3])

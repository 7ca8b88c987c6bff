"""Tuples and lists: reading them, cutting and joining them, and changing lists."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial, reduce

from brushfire.search.compiler import memory, numbers, shapes
from brushfire.search.compiler.context import Context, Plan
from brushfire.search.compiler.numbers import unchecked
from brushfire.search.compiler.values import (
    NONE,
    Array,
    ArrayShape,
    Const,
    Freedom,
    Number,
    Record,
    Shape,
    Slice,
    Value,
    kind_of,
    known_int,
)

Sequence = Record | Array

ZERO, ONE = Const(0), Const(1)
OUT_OF_RANGE = "an index was out of range"
MOST_SEPARATE_ITEMS = 256
_MOST_SELECTED = 16
_SPARE_ROOM = Const(8)


@dataclass(frozen=True)
class Part:
    """`count` items of a sequence, from `start` in steps of `step`, all known to be in range."""

    sequence: Sequence
    start: Value
    count: Value
    step: int = 1

    def item(self, cx: Context, index: Value) -> Value:
        """Read one of the part's items."""
        offset = index if self.step == 1 else unchecked(cx, "*", index, Const(self.step))
        return item_at(cx, self.sequence, unchecked(cx, "+", self.start, offset))


def whole(cx: Context, sequence: Sequence) -> Part:
    """Return all of a sequence as a part."""
    return Part(sequence, ZERO, length(cx, sequence))


def _header(cx: Context, field: int) -> int:
    """Return where a resized list keeps its length (0), its room (1) and its items' address (2)."""
    return field * cx.module.bits // 8


def length(cx: Context, sequence: Sequence) -> Value:
    """Return the number of items."""
    if isinstance(sequence, Record):
        return Const(len(sequence.items))
    return sequence.length or Number(cx.code.load(cx.int, sequence.address))


def _items_address(cx: Context, array: Array) -> str:
    return array.address if array.length else cx.code.load("ptr", array.address, _header(cx, 2))


def item_at(cx: Context, sequence: Sequence, index: Value) -> Value:
    """Read an item whose index is known to be in range."""
    if isinstance(sequence, Record):
        if (known := known_int(index)) is not None:
            return sequence.items[known]
        sequence = memory.in_memory(cx, sequence, shapes.item_shape(cx, sequence))
    if sequence.shape.item is None:
        cx.fail(OUT_OF_RANGE)
    if places := _places_to_select(sequence, index):
        item = item_at(cx, sequence, places[0])
        for at in places[1:]:
            item = numbers.choose(
                cx, numbers.compare(cx, "==", index, at), item_at(cx, sequence, at), item
            )
        return item
    return memory.load(cx, sequence.shape.item, _items_address(cx, sequence), index)


def _places_to_select(array: Array, index: Value) -> list[Const]:
    """Return all the places of a short list of integers, if one that varies is to be used.

    Selecting among them keeps the list in registers. In memory, the processor would keep guessing
    wrong about which reads depend on the write.
    """
    shape = array.shape
    is_short = shape.freedom and shape.item == shapes.INT and (shape.length or 0) <= _MOST_SELECTED
    return (
        [Const(at) for at in range(shape.length or 0)]
        if is_short and not isinstance(index, Const)
        else []
    )


def checked_index(cx: Context, index: Value, count: Value, reason: str = OUT_OF_RANGE) -> Value:
    """Return the position that an index, perhaps negative, means among so many items."""
    index = numbers.present(cx, index)
    numbers.as_int(cx, index)
    position = numbers.choose(
        cx, numbers.compare(cx, "<", index, ZERO), unchecked(cx, "+", index, count), index
    )
    if isinstance(position, Const) and isinstance(count, Const):
        if not 0 <= position.value < count.value:
            cx.fail(reason)
    else:
        operands = f"{numbers.as_int(cx, position)}, {numbers.as_int(cx, count)}"
        cx.guard(cx.code.get(f"icmp uge {cx.int} {operands}"), reason)
    return position


def exactly(cx: Context, sequence: Sequence, count: int, reason: str) -> list[Value]:
    """Return the items of a sequence that must have so many."""
    actual = length(cx, sequence)
    if isinstance(actual, Number):
        cx.guard(cx.code.get(f"icmp ne {cx.int} {actual.register}, {count}"), reason)
    elif known_int(actual) != count:
        cx.fail(reason)
    return [item_at(cx, sequence, Const(index)) for index in range(count)]


def cut(cx: Context, sequence: Sequence, bounds: Slice) -> Part:
    """Return the part that a slice selects."""
    step = 1 if bounds.step == NONE else known_int(bounds.step)
    if not step:
        cx.refuse("slices with a step that varies or is zero: make the step a constant")
    count = length(cx, sequence)
    low, high = (ZERO, count) if step > 0 else (Const(-1), unchecked(cx, "-", count, ONE))

    def clamped(bound: Value, default: Value) -> Value:
        if bound == NONE:
            return default
        numbers.as_int(cx, bound := numbers.present(cx, bound))
        from_end = numbers.greatest(cx, unchecked(cx, "+", bound, count), low)
        is_negative = numbers.compare(cx, "<", bound, ZERO)
        return numbers.choose(cx, is_negative, from_end, numbers.least(cx, bound, high))

    start = clamped(bounds.start, low if step > 0 else high)
    stop = clamped(bounds.stop, high if step > 0 else low)
    span = numbers.greatest(
        cx, unchecked(cx, "-", *((stop, start) if step > 0 else (start, stop))), ZERO
    )
    if abs(step) > 1:
        rounded_up = numbers.arithmetic(cx, "+", span, Const(abs(step) - 1))
        span = numbers.arithmetic(cx, "//", rounded_up, Const(abs(step)))
    return Part(sequence, start, span, step)


def assemble(cx: Context, kind: type, parts: list[Part], site: Hashable = None) -> Sequence:
    """Make a new tuple or list of some parts, end to end."""
    parts = [part for part in parts if known_int(part.count) != 0]
    total = reduce(partial(unchecked, cx, "+"), [ZERO, *(part.count for part in parts)])
    known = known_int(total)
    sites = frozenset([site or cx.site()] if kind is list else [])
    plan = next((cx.plans.get(site, Plan()) for site in sites), Plan())
    is_short = known is not None and known <= MOST_SEPARATE_ITEMS
    items = (
        [part.item(cx, Const(at)) for part in parts for at in range(known_int(part.count) or 0)]
        if is_short
        else None
    )
    if items is not None and not plan.freedom:
        return cx.record(kind, items, sites)
    found = [shapes.item_shape(cx, part.sequence) for part in parts]
    item = shapes.join_all(cx, [shape for shape in (plan.item, *found) if shape is not None])
    shape = ArrayShape(kind, item, known, sites, plan.freedom)
    if len(parts) == 1 and not plan.freedom and (shared := _shared(cx, parts[0], shape)):
        return shared
    is_resized = plan.freedom == Freedom.RESIZED
    room = unchecked(cx, "+", total, _SPARE_ROOM) if is_resized else total
    address, storage = memory.allocate(cx, item, room)
    if items is None:
        _copy(cx, parts, item, address)
    for at, value in enumerate(items or ()):
        memory.store(cx, value, item, address, Const(at))
    if not is_resized:
        return Array(shape, address, total, storage)
    if storage:
        storage.escapes = True
    header, storage = cx.code.storage(_header(cx, 3), cx.fault(memory.TOO_MANY_ITEMS))
    cx.code.store(cx.int, numbers.as_int(cx, total), header)
    cx.code.store(cx.int, numbers.as_int(cx, room), header, _header(cx, 1))
    cx.code.store("ptr", address, header, _header(cx, 2))
    return Array(replace(shape, length=None), header, None, storage)


def _shared(cx: Context, part: Part, shape: ArrayShape) -> Array | None:
    """Return a slice that points into its sequence, if neither can change."""
    source = part.sequence
    if part.step != 1 or (isinstance(source, Array) and source.shape.freedom):
        return None
    if isinstance(source, Record):
        source = memory.in_memory(cx, source, shape.item)
    address = memory.item_address(cx, shape.item, source.address, part.start)
    return Array(shape, address, part.count, source.storage)


def _copy(cx: Context, parts: list[Part], item: Shape | None, address: str) -> None:
    for part in parts:
        if known_int(part.count) == 1:
            memory.store(cx, part.item(cx, ZERO), item, address, ZERO)
        elif shapes.item_shape(cx, part.sequence) is not None:
            with cx.code.repeat(cx.int, numbers.as_int(cx, part.count)) as index:
                memory.store(cx, part.item(cx, Number(index)), item, address, Number(index))
        address = memory.item_address(cx, item, address, part.count)


def listing(cx: Context, items: list[Value]) -> Sequence:
    """Make a new list of these items."""
    return assemble(cx, list, [whole(cx, cx.record(tuple, items))])


def extended(cx: Context, draft: Sequence, more: Sequence) -> Sequence | None:
    """Add to a list that a display or a comprehension is making, if its length stays known."""
    sites = draft.sites if isinstance(draft, Record) else draft.shape.sites
    counts = [known_int(length(cx, sequence)) for sequence in (draft, more)]
    most = MOST_SEPARATE_ITEMS if isinstance(draft, Record) else 32
    if len(sites) > 1 or sum(most + 1 if count is None else count for count in counts) > most:
        return None
    return assemble(cx, list, [whole(cx, draft), whole(cx, more)], *sites)


def _changeable(cx: Context, sequence: Value, freedom: Freedom, item: Value | None = None) -> Array:
    if not isinstance(sequence, Sequence) or kind_of(sequence) is not list:
        cx.reject("changes", sequence)
    return shapes.require(cx, sequence, freedom, item)


def set_item(cx: Context, sequence: Value, index: Value, value: Value) -> None:
    """Replace a list's item."""
    array = _changeable(cx, sequence, Freedom.WRITTEN, value)
    position = checked_index(cx, index, length(cx, array))
    for at in _places_to_select(array, position):
        is_it = numbers.compare(cx, "==", position, at)
        chosen = numbers.choose(cx, is_it, value, item_at(cx, array, at))
        memory.store(cx, chosen, shapes.INT, array.address, at)
    if not _places_to_select(array, position):
        memory.store(cx, value, array.shape.item, _items_address(cx, array), position)


def append(cx: Context, sequence: Value, value: Value) -> Value:
    """Add an item to a list, moving its items to twice the room when it is full."""
    array = _changeable(cx, sequence, Freedom.RESIZED, value)
    code, item, count = cx.code, array.shape.item, length(cx, array)
    held, room = numbers.as_int(cx, count), code.load(cx.int, array.address, _header(cx, 1))
    with code.when(code.get(f"icmp eq {cx.int} {held}, {room}")):
        doubled = code.get(f"shl {cx.int} {room}, 1")
        larger, _ = memory.allocate(cx, item, Number(doubled))
        size = code.get(f"mul i64 {numbers.to_i64(cx, held)}, {memory.size_of(cx, item)}")
        old = _items_address(cx, array)
        code.do(f"call void @llvm.memcpy.p0.p0.i64(ptr {larger}, ptr {old}, i64 {size}, i1 false)")
        code.store(cx.int, doubled, array.address, _header(cx, 1))
        code.store("ptr", larger, array.address, _header(cx, 2))
    memory.store(cx, value, item, _items_address(cx, array), count)
    code.store(cx.int, code.get(f"add {cx.int} {held}, 1"), array.address)
    return NONE


def truncate(cx: Context, sequence: Value, count: Value) -> Value:
    """Keep only the first items of a list, which has at least so many."""
    array = _changeable(cx, sequence, Freedom.RESIZED)
    cx.code.store(cx.int, numbers.as_int(cx, count), array.address)
    return NONE

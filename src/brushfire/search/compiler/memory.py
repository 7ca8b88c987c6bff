"""Values as machine words, in variables and in arrays. Nothing here parts the translator's path."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from brushfire.search.compiler import constants, registers, shapes
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.registers import MOST_ITEMS, operand
from brushfire.search.compiler.shapes import Box, Exactly, Lost
from brushfire.search.compiler.values import (
    Array,
    Choice,
    Const,
    Mask,
    Number,
    Record,
    Ref,
    Unknown,
    Value,
    Variant,
    known_int,
    width_for,
)
from brushfire.search.states import numbers, records
from brushfire.search.states.sequences import Sequence
from brushfire.search.states.sets import Bits
from brushfire.search.states.symbols import Symbol, identity
from brushfire.search.states.tree import NOTHING, Type, Union, options_of

TOO_MANY_ITEMS = "one state needed too much memory"
_FIRST_ROOM = 12
_ZEROS = {"ptr": "null", "double": "0.0"}


def word_types(cx: Context, kind: Type) -> list[str]:
    """Return the machine types of the words that hold a value."""
    if isinstance(kind, numbers.Number):
        return ["double" if kind.kind in numbers.FLOATS else cx.int]
    if isinstance(kind, Symbol):
        return [cx.int] * (len(kind.members) > 1)
    if isinstance(kind, Sequence):
        return ["ptr", *[cx.int] * (0 if kind.is_fixed else 1 + kind.is_owned)]
    if isinstance(kind, Bits | Box):
        return ["ptr" if isinstance(kind, Box) else f"i{width_for(kind.universe)}"]
    tag = [cx.int] * (isinstance(kind, Union) and kind != NOTHING)
    return tag + [word for part in kind.parts for word in word_types(cx, part)]


def _bytes(word_type: str) -> int:
    return int(word_type[1:]) // 8 if word_type[0] == "i" else 8


def size_of(cx: Context, kind: Type) -> int:
    """Return the bytes that a value takes in memory."""
    return sum(map(_bytes, word_types(cx, kind)))


def from_words(cx: Context, kind: Type, words: Iterator[str]) -> Value:
    """Return the value that some words hold."""
    if isinstance(kind, numbers.Number):
        span = (0, 1) if kind.kind in numbers.BOOLS else kind.span
        return Number(next(words), kind.kind, span)
    if isinstance(kind, Symbol):
        if len(kind.members) == 1:
            return Const(kind.members[0])
        place = Number(next(words), int, (0, len(kind.members) - 1))
        is_number = type(kind.members[0]) in numbers.NUMBERS
        return (
            constants.choice(cx, place, kind.members) if is_number else Choice(place, kind.members)
        )
    if isinstance(kind, records.Record):
        return cx.record(
            kind.kind, [from_words(cx, item, words) for item in kind.items], kind.names
        )
    if isinstance(kind, Sequence):
        address = next(words)
        length = (
            Const(kind.capacity) if kind.is_fixed else Number(next(words), int, (0, MOST_ITEMS))
        )
        room = (length if kind.is_fixed else Number(next(words))) if kind.is_owned else None
        length = Const(0) if kind.item == NOTHING else length
        return Array(kind.kind, kind.item, address, length, None, room, kind.is_shuffled)
    if isinstance(kind, Bits):
        return Mask(kind.universe, next(words))
    if isinstance(kind, Box):
        return Ref(kind.kind, kind.sites, next(words))
    if isinstance(kind, Union):
        if kind == NOTHING:
            cx.fail("a value was read that was never made")
        tag = Number(next(words), int, (0, len(kind.options) - 1))
        return Variant(tag, tuple(from_words(cx, option, words) for option in kind.options))
    assert isinstance(kind, Exactly | Lost)
    return kind.value if isinstance(kind, Exactly) else Unknown(kind.error)


def to_words(cx: Context, value: Value, kind: Type) -> list[str]:
    """Return the words of a value in a type that holds it."""
    if isinstance(kind, Exactly | Lost):
        return []
    if isinstance(value, Choice) and not isinstance(kind, Symbol):
        families = {option.family for option in options_of(kind)}
        is_whole = Symbol in families and isinstance(shapes.type_of(cx, value), Symbol)
        if not (is_whole and families.isdisjoint(constants.classes_of(cx, value.options))):
            value = constants.by_class(cx, value)
    if isinstance(value, Variant):
        return _from_variant(cx, value, kind)
    if isinstance(kind, Union):
        return _into_union(cx, value, kind)
    if isinstance(kind, numbers.Number):
        return [operand(cx, constants.opened(cx, value) if isinstance(value, Choice) else value)]
    if isinstance(kind, Symbol):
        return [operand(cx, place_among(cx, value, kind))] * (len(kind.members) > 1)
    if isinstance(kind, records.Record):
        pairs = zip(separate(cx, value, len(kind.items)), kind.items, strict=True)
        return [word for item, part in pairs for word in to_words(cx, item, part)]
    if isinstance(kind, Sequence):
        return _sequence_words(cx, value, kind)
    if isinstance(kind, Bits):
        return [mask_in(cx, value, kind.universe)]
    assert isinstance(kind, Box)
    assert isinstance(value, Ref)
    from brushfire.search.compiler import heap

    return [heap.address_of(cx, value, kind.sites)]


def place_among(cx: Context, value: Value, kind: Symbol) -> Value:
    """Return the place of a constant among a type's members, or -1."""
    if isinstance(value, Choice):
        if value.options is kind.members:
            return value.index
        return constants.integer(cx, value.index, constants.places_in(cx, value.options, kind))
    assert isinstance(value, Const)
    return Const(kind.places.get(identity(constants.interned(cx, value.value)), -1))


@contextmanager
def _gathered(cx: Context, kind: Type) -> Iterator[tuple[list[tuple[str, str]], list[str]]]:
    """Yield variables for the words of a value, and a list that gets those words afterwards."""
    homes = [(word_type, cx.code.local(word_type)) for word_type in word_types(cx, kind)]
    words: list[str] = []
    yield homes, words
    words += [cx.code.load(word_type, home) for word_type, home in homes]


def each_option(cx: Context, value: Variant) -> Iterator[Value]:
    """Yield each option of a variant, within instructions that run only if it is the one."""
    for tag, option in enumerate(value.options):
        with cx.code.when(registers.test(cx, "==", value.tag, Const(tag))):
            yield option


def _from_variant(cx: Context, value: Variant, kind: Type) -> list[str]:
    if isinstance(kind, Union) and len(kind.options) == len(value.options):
        own = [shapes.general(shapes.type_of(cx, option)) for option in value.options]
        is_simple = not any(isinstance(each, Array) for each in value.options)
        if is_simple and own == [shapes.general(option) for option in kind.options]:
            pairs = zip(value.options, kind.options, strict=True)
            if all(isinstance(option, Const | Number | Ref | Mask) for option in value.options):
                return [value.tag.register, *(w for pair in pairs for w in to_words(cx, *pair))]
    with _gathered(cx, kind) as (homes, words):
        for option in each_option(cx, value):
            for (word_type, home), word in zip(homes, to_words(cx, option, kind), strict=True):
                cx.code.store(word_type, word, home)
    return words


def _into_union(cx: Context, value: Value, kind: Union) -> list[str]:
    families: list[Any] = [option.family for option in kind.options]
    family: Any = shapes.type_of(cx, value).family
    if isinstance(value, Const | Choice):
        sample = value.value if isinstance(value, Const) else value.options[0]
        family = type(sample) if type(sample) in families else family
    chosen = families.index(family if family in families else Symbol)
    words = [str(chosen)]
    for tag, option in enumerate(kind.options):
        zeros = [_ZEROS.get(word_type, "0") for word_type in word_types(cx, option)]
        words += to_words(cx, value, option) if tag == chosen else zeros
    return words


def _listing(cx: Context, thing: Any) -> tuple[Any, ...]:
    if isinstance(thing, str):
        return cx.world.once("codes", thing, lambda: tuple(map(ord, thing)))
    return cx.world.items(thing)


def as_tuple(cx: Context, value: Value) -> Value:
    """Return the items of a sequence or of a set that cannot change. A string's are code points."""
    if isinstance(value, Const):
        return value if type(value.value) is tuple else Const(_listing(cx, value.value))
    if isinstance(value, Choice):
        rows = constants.mapped(cx, value.options, "listings", lambda each: _listing(cx, each))
        return Choice(value.index, rows)
    if isinstance(value, Mask):
        return _members(cx, value)
    assert isinstance(value, Record | Array)
    return value if value.kind is tuple else replace(value, kind=tuple)


def length_of(cx: Context, items: Value) -> Value:
    """Return the length of a tuple."""
    if isinstance(items, Array):
        return Const(0) if items.item == NOTHING else items.length
    if isinstance(items, Choice):
        return constants.extent(cx, items)[1]
    assert isinstance(items, Const | Record)
    return Const(len(items.value if isinstance(items, Const) else items.items))


def item_at(cx: Context, items: Value, index: Value) -> Value:
    """Return the item of a tuple at an index that is known to be in range."""
    if isinstance(items, Const):
        return constants.choice(cx, index, items.value)
    if isinstance(items, Choice):
        if isinstance(index, Const) and (record := constants.as_record(cx, items)):
            return item_at(cx, record, index)
        return constants.item_of(cx, items, index)
    if isinstance(items, Record):
        if isinstance(index, Const) or len(items.items) == 1:
            return items.items[getattr(index, "value", 0)]
        whole = shapes.join(*dict.fromkeys(shapes.type_of(cx, item) for item in items.items))
        item = item_at(cx, as_array(cx, items), index)
        if isinstance(item, Number) and isinstance(whole, numbers.Number):
            item.span = item.span or whole.span
        return item
    assert isinstance(items, Array)
    return load(cx, items.item, item_address(cx, items, index))


def separate(cx: Context, value: Value, count: int) -> tuple[Value, ...]:
    """Return the parts of a value that is known to have so many."""
    if record := constants.as_record(cx, value):
        return record.items
    items = as_tuple(cx, value)
    return tuple(item_at(cx, items, Const(index)) for index in range(count))


def item_address(cx: Context, array: Array, index: Value) -> str:
    """Return the address of an array's item."""
    size = size_of(cx, array.item)
    if (known := known_int(index)) is not None:
        return cx.code.at(array.address, known * size)
    at = registers.word(cx, index)
    return cx.code.get(f"getelementptr [{size} x i8], ptr {array.address}, i64 {at}")


def _places(cx: Context, kind: Type) -> Iterator[tuple[str, int]]:
    offset = 0
    for word_type in word_types(cx, kind):
        yield word_type, offset
        offset += _bytes(word_type)


def load(cx: Context, kind: Type, address: str) -> Value:
    """Read a value from memory."""
    words = [cx.code.load(word_type, address, offset) for word_type, offset in _places(cx, kind)]
    return from_words(cx, kind, iter(words))


def store(cx: Context, value: Value, kind: Type, address: str) -> None:
    """Write a value to memory."""
    for word, (word_type, offset) in zip(to_words(cx, value, kind), _places(cx, kind), strict=True):
        cx.code.store(word_type, word, address, offset)


def allocate(cx: Context, item: Type, count: Value) -> Array:
    """Return an array of so many items, a number that is not negative. They are not yet written."""
    fault, size = cx.fault(TOO_MANY_ITEMS), size_of(cx, item)
    if (known := known_int(count)) is not None and known <= MOST_ITEMS:
        address, storage = cx.code.storage(known * size, fault)
        return Array(tuple, item, address, count, storage)
    cx.guard(registers.test(cx, ">", count, Const(MOST_ITEMS << 4)), TOO_MANY_ITEMS)
    total = cx.code.get(f"mul i64 {registers.word(cx, count)}, {size}")
    return Array(tuple, item, cx.code.take(total, fault), registers.within(count, 0, MOST_ITEMS))


@contextmanager
def counting(cx: Context, count: Value) -> Iterator[Value]:
    """Run the instructions added within for each index below a count."""
    with cx.code.repeat(cx.int, operand(cx, count)) as index:
        yield Number(index, int, (0, max(registers.span_of(cx, count)[1] - 1, 0)))


def copy_into(cx: Context, target: Array, first: Value, items: Value) -> None:
    """Write the items of a tuple to an array, from an index on."""
    count = length_of(cx, items)
    if count == Const(0):
        return
    place = replace(target, address=item_address(cx, target, first))
    if isinstance(items, Record) or (isinstance(items, Const) and len(items.value) <= 4):
        for at, item in enumerate(separate(cx, items, 0)):
            store(cx, item, target.item, item_address(cx, place, Const(at)))
        return
    source = as_array(cx, items)
    if source.item == target.item:
        size = registers.unchecked(cx, "*", count, Const(size_of(cx, target.item)))
        cx.code.copy(place.address, source.address, registers.word(cx, size))
        return
    with counting(cx, count) as index:
        store(cx, item_at(cx, source, index), target.item, item_address(cx, place, index))


def item_type(cx: Context, items: Value) -> Type:
    """Return the type in memory of the items of a tuple."""
    return (
        shapes.item_type(cx, items.items) if isinstance(items, Record) else as_array(cx, items).item
    )


def as_array(cx: Context, items: Value, item: Type | None = None) -> Array:
    """Return a tuple in memory, with items of its own type or of a wider one."""
    if isinstance(items, Const | Choice):
        items = constants.as_array(cx, items)
    if isinstance(items, Array):
        return items if item is None or item == items.item else copied(cx, items, item)
    assert isinstance(items, Record)
    item = item or item_type(cx, items)
    if item not in items.copies:
        with cx.code.into(items.anchor):
            items.copies[item] = copied(cx, items, item)
    return items.copies[item]


def copied(cx: Context, items: Value, item: Type, room: Value | None = None) -> Array:
    """Return a new array with the items of a tuple. With `room` it is owned."""
    length = length_of(cx, items)
    array = allocate(cx, item, room or length)
    copy_into(cx, array, Const(0), items)
    is_shuffled = isinstance(items, Array) and items.is_shuffled
    return replace(array, length=length, room=room, is_shuffled=is_shuffled)


def owned(cx: Context, items: Value, item: Type, will_grow: bool = False) -> Array:
    """Return a tuple's items in an array that one list may change: the same one, if it has one."""
    if isinstance(items, Array) and items.room is not None and items.item == item:
        return items
    length = length_of(cx, items)
    room = registers.unchecked(cx, "+", length, Const(_FIRST_ROOM * will_grow))
    return copied(cx, items, item, room)


def _sequence_words(cx: Context, value: Value, kind: Sequence) -> list[str]:
    items = as_tuple(cx, value)
    if kind.is_owned:
        array = owned(cx, items, kind.item, will_grow=not kind.is_fixed)
    elif length_of(cx, items) == Const(0):
        array = Array(tuple, kind.item, "null", Const(0))
    else:
        array = as_array(cx, items, kind.item)
    if array.storage:
        array.storage.escapes = True
    sizes = [array.length, array.room or array.length][: len(word_types(cx, kind)) - 1]
    return [array.address, *(operand(cx, size) for size in sizes)]


def bit_count(cx: Context, mask: Mask) -> Value:
    """Return the size of a set."""
    kind = f"i{mask.width}"
    count = cx.intrinsic(kind, f"ctpop.{kind}", f"{kind} {mask.register}")
    count = cx.code.resized(count, mask.width, cx.bits, "zext")
    return Number(count, int, (0, len(mask.universe)))


def lowest(cx: Context, mask: Mask) -> tuple[Value, Mask]:
    """Return the first item of a set that is not empty, and the set of the others."""
    code, kind = cx.code, f"i{mask.width}"
    zeros = cx.intrinsic(kind, f"cttz.{kind}", f"{kind} {mask.register}", "i1 true")
    place = Number(
        code.resized(zeros, mask.width, cx.bits, "zext"), int, (0, len(mask.universe) - 1)
    )
    rest = code.get(f"and {kind} {mask.register}, {code.get(f'sub {kind} {mask.register}, 1')}")
    return constants.choice(cx, place, mask.universe), Mask(mask.universe, rest)


def each_member(cx: Context, mask: Mask) -> Iterator[tuple[Value, Value]]:
    """Yield an index and an item, within instructions that run for each item of a set."""
    if mask.universe:
        kind = f"i{mask.width}"
        cx.code.store(kind, mask.register, left := cx.code.local(kind))
        with counting(cx, bit_count(cx, mask)) as index:
            item, rest = lowest(cx, Mask(mask.universe, cx.code.load(kind, left)))
            cx.code.store(kind, rest.register, left)
            yield index, item


def _members(cx: Context, mask: Mask) -> Value:
    if not mask.universe:
        return Const(())
    item = shapes.general(constants.type_of(cx, mask.universe))
    if isinstance(item, records.Record) and len(mask.universe) > 1:  # an index is less to move
        item = cx.world.once("symbol", mask.universe, lambda: Symbol(mask.universe))
    array = allocate(cx, item, bit_count(cx, mask))
    for index, member in each_member(cx, mask):
        store(cx, member, item, item_address(cx, array, index))
    return array


def bit_for(cx: Context, place: Value, width: int) -> str:
    """Return the operand with one bit set, or with none for a place of -1."""
    if isinstance(place, Const):
        return str(1 << place.value if place.value >= 0 else 0)
    code, kind = cx.code, f"i{width}"
    bit = code.get(f"shl {kind} 1, {code.resized(operand(cx, place), cx.bits, width)}")
    is_absent = registers.test(cx, "<", place, Const(0))
    return (
        bit if is_absent == "false" else code.get(f"select i1 {is_absent}, {kind} 0, {kind} {bit}")
    )


def mask_in(cx: Context, value: Value, universe: tuple[Any, ...], stray: str | None = None) -> str:
    """Return the bits of a set in a universe. For an item outside it, go to the label `stray`."""
    from brushfire.search.compiler import lookups

    code, width = cx.code, width_for(universe)
    bits = shapes.type_of(cx, Mask(universe, "0"))
    assert isinstance(bits, Bits)
    if isinstance(value, Const | Choice):
        options = (value.value,) if isinstance(value, Const) else value.options
        sets = [cx.world.items(each) for each in options]
        masks = cx.world.once(("masks", bits), options, lambda: tuple(map(bits.mask_of, sets)))
        strays = tuple(mask.bit_count() < len(each) for mask, each in zip(masks, sets, strict=True))
        if stray and any(strays):
            is_stray = constants.choice(cx, getattr(value, "index", Const(0)), strays)
            code.branch_if(registers.test_of(cx, is_stray), stray)
        is_known = isinstance(value, Const)
        return str(masks[0]) if is_known else constants.wide_integer(cx, value.index, masks, width)  # type: ignore[union-attr]
    if isinstance(value, Mask):
        shared = min(len(value.universe), len(universe))
        if value.universe is universe or value.universe[:shared] == universe[:shared]:
            kind, register = f"i{value.width}", value.register
            if shared < len(value.universe):
                if stray:
                    code.branch_if(code.get(f"icmp uge {kind} {register}, {1 << shared}"), stray)
                register = code.get(f"and {kind} {register}, {(1 << shared) - 1}")
            return code.resized(register, value.width, width, "zext")
    kind = f"i{width}"
    code.store(kind, 0, total := code.local(kind))
    for item in each_item(cx, value):
        place = lookups.position(cx, Const(universe), item)
        if stray:
            code.branch_if(registers.test(cx, "<", place, Const(0)), stray)
        bit = bit_for(cx, place, width)
        code.store(kind, code.get(f"or {kind} {code.load(kind, total)}, {bit}"), total)
    return code.load(kind, total)


def each_item(cx: Context, value: Value) -> Iterator[Value]:
    """Yield the items of a tuple or a set, or one within instructions that run for each."""
    if isinstance(value, Mask):
        yield from (item for _, item in each_member(cx, value))
    elif isinstance(value, Record):
        yield from value.items
    elif (count := length_of(cx, items := as_tuple(cx, value))) != Const(0):
        with counting(cx, count) as index:
            yield item_at(cx, items, index)


def relabelled(cx: Context, items: Value, kind: type) -> Value:
    """Undo `as_tuple`: return a tuple's items as a string, a frozenset or the like."""
    if kind is tuple:
        return items
    if isinstance(items, Const):
        if kind is frozenset:
            return Const(constants.interned(cx, cx.world.mark_made(frozenset(items.value))))
        return cx.record(kind, list(map(Const, items.value)))
    items = as_array(cx, items) if isinstance(items, Choice) else items
    if isinstance(items, Array):
        return replace(items, kind=kind, is_shuffled=items.is_shuffled and kind is not frozenset)
    assert isinstance(items, Record)
    return replace(items, kind=kind)

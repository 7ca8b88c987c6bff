"""Constants that are chosen at run time, and the tables that give their parts.

A `Choice` stays an index for as long as it can. Whatever is then asked of it, Python answers for
every option now, and the answers become a table.
"""

from collections.abc import Callable, Hashable, Iterator
from itertools import chain
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brushfire.search.compiler import registers
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.values import Array, Choice, Const, Number, Record, Value, Variant
from brushfire.search.states import numbers, records, tree
from brushfire.search.states.symbols import Symbol, identity
from brushfire.search.states.tree import Sight, Type, Union, Unpackable

Options = tuple[Any, ...]

_TABLE = Sight(is_table=True)
_FEW = 32
_MOST_INTERNED = 4096
_INTEGER_TYPES = (np.uint8, np.int8, np.uint16, np.int16, np.int32, np.int64)


def classes_of(cx: Context, options: Options) -> list[type]:
    """Return the classes of some constants."""
    return cx.world.once("classes", options, lambda: list(dict.fromkeys(map(type, options))))


def type_of(cx: Context, options: Options) -> Type:
    """Return the type of some constants, in which all but numbers and records are symbols."""
    try:
        return cx.world.once("type", options, lambda: tree.infer(options, _TABLE))
    except Unpackable as error:
        reason, _, remedy = str(error).partition(": ")
        cx.refuse(f"reads a table that cannot be used, as {reason}", remedy)


def interned(cx: Context, thing: Any) -> Any:
    """Return one object for all equal ones that the translator makes, so that its passes agree."""
    is_made = type(thing) in (tuple, bytes, range, slice) or cx.world.was_made(thing)
    if not is_made or (type(thing) in (tuple, frozenset) and len(thing) > _MOST_INTERNED):
        return thing
    known: dict[Hashable, Any] = cx.world.once("interned", None, dict)
    return cx.world.once("twin", thing, lambda: known.setdefault(exactly(thing), thing))


def exactly(thing: Any) -> Any:
    """Return what is equal for two constants only if no rule could tell them apart."""
    if isinstance(thing, tuple | frozenset):
        return type(thing), (tuple if isinstance(thing, tuple) else frozenset)(map(exactly, thing))
    is_scalar = type(thing) in numbers.NUMBERS or type(thing) in (str, bytes, range, slice, complex)
    return (type(thing), repr(thing)) if is_scalar else id(thing)


def mapped(cx: Context, options: Options, what: Hashable, change: Callable[[Any], Any]) -> Options:
    """Return a function of each of some constants. The same question gets the same tuple."""
    return cx.world.once(what, options, lambda: tuple(map(change, options)))


def choice(cx: Context, index: Value, options: Options) -> Value:
    """Return the constant at an index that is known to be in range."""
    if isinstance(index, Const):
        return Const(options[index.value])
    assert isinstance(index, Number)
    if len(options) <= _FEW and all(Const(each) == Const(options[0]) for each in options):
        return Const(options[0])
    lazy = Choice(index, options)
    if numbers.NUMBERS.issuperset(classes_of(cx, options)):
        return opened(cx, lazy)
    if len(options) > _FEW and isinstance(kind := type_of(cx, options), Symbol):
        return opened(cx, lazy) if len(kind.members) < len(options) else lazy
    return lazy


def narrowed(column: NDArray[Any]) -> NDArray[Any]:
    """Return integers in the smallest type that holds them."""
    low, high = int(column.min(initial=0)), int(column.max(initial=0))
    fits = (
        kind for kind in _INTEGER_TYPES if np.iinfo(kind).min <= low <= high <= np.iinfo(kind).max
    )
    return column.astype(next(fits), copy=False)


def read(cx: Context, table: NDArray[Any], index: str, bits: int = 64) -> str:
    """Return the register for an element of a flat array. An integer gets so many bits."""
    code, size = cx.code, 8 * table.itemsize
    kind = {32: "float", 64: "double"}[size] if table.dtype.kind == "f" else f"i{size}"
    address = code.get(f"getelementptr {kind}, ptr {code.table(cx.world.place(table))}, {index}")
    element = code.get(f"load {kind}, ptr {address}, !invariant.load !{{}}")
    if table.dtype.kind == "f":
        return element if size == 64 else code.get(f"fpext float {element} to double")
    return code.resized(element, size, bits, "sext" if table.dtype.kind == "i" else "zext")


def integer(cx: Context, index: Value, column: NDArray[Any], kind: type = int) -> Value:
    """Return the integer at an index of an array that is kept for as long as the translation."""

    def survey() -> tuple[int, int, bool, NDArray[Any]]:
        low, high = int(column.min()), int(column.max())
        is_counting = high - low == len(column) - 1 and bool(
            (np.diff(column.astype(int)) == 1).all()
        )
        return low, high, is_counting, column if column.itemsize == 1 else narrowed(column)

    low, high, is_counting, table = cx.world.once("survey", column, survey)
    if low == high or isinstance(index, Const):
        return Const(kind(column[getattr(index, "value", 0)]))
    if is_counting and kind is int:
        return registers.unchecked(cx, "+", registers.within(index, 0, high - low), Const(low))
    register = read(cx, table, f"{cx.int} {registers.operand(cx, index)}", cx.bits)
    return Number(register, kind, (low, high))


def wide_integer(cx: Context, index: Number, options: Options, bits: int) -> str:
    """Return the register for one of some integers, which may be wider than a word."""
    table = cx.world.once(("limbs", bits), options, lambda: _limbs(options, bits))
    base = cx.code.table(cx.world.place(table))
    address = cx.code.get(
        f"getelementptr [{bits // 8} x i8], ptr {base}, {cx.int} {index.register}"
    )
    return cx.code.get(f"load i{bits}, ptr {address}, align 8, !invariant.load !{{}}")


def _limbs(integers: Options, bits: int) -> NDArray[np.int64]:
    octets = b"".join((int(n) % (1 << bits)).to_bytes(bits // 8, "little") for n in integers)
    return np.frombuffer(octets, "<i8").reshape(len(integers), bits // 64)


def _array(cx: Context, options: Options, dtype: type) -> NDArray[Any]:
    return cx.world.once(dtype, options, lambda: np.fromiter(options, dtype, len(options)))


def places_in(cx: Context, options: Options, kind: Symbol) -> NDArray[np.int64]:
    """Return the place of each of some constants among a type's members, or -1."""

    def find() -> NDArray[np.int64]:
        places = [kind.places.get(identity(option), -1) for option in options]
        return np.array(places, np.int64)

    return cx.world.once(("places", kind), options, find)


def _parts(cx: Context, options: Options, kind: records.Record) -> Iterator[Options]:
    names = ("real", "imag") if kind.kind is complex else kind.names
    for place in range(len(kind.items)):
        get = attrgetter(names[place]) if names else itemgetter(place)
        yield mapped(cx, options, ("part", place), get)


def groups(cx: Context, options: Options, tags: NDArray[np.int64], tag: int) -> Options:
    """Return some constants, with one that has a certain tag in place of all that have another."""

    def fill() -> Options:
        filler = options[int(np.argmax(tags == tag))]
        pairs = zip(options, tags.tolist(), strict=True)
        return tuple(option if own == tag else filler for option, own in pairs)

    return cx.world.once(("group", id(tags), tag), options, fill)


def by_class(cx: Context, value: Choice) -> Value:
    """Return a choice among several classes as a variant, with an option for each class."""
    classes, options = classes_of(cx, value.options), value.options
    if len(classes) == 1:
        return value
    tag_of = {kind: tag for tag, kind in enumerate(classes)}
    tags = cx.world.once("tags", options, lambda: np.array([tag_of[type(o)] for o in options]))
    cases = [choice(cx, value.index, groups(cx, options, tags, tag)) for tag in tag_of.values()]
    tag = integer(cx, value.index, tags)
    assert isinstance(tag, Number)
    return Variant(tag, tuple(cases))


def opened(cx: Context, value: Choice) -> Value:
    """Return a choice as a number, as a record, or as a choice among distinct symbols."""
    index, options = value.index, value.options
    kind = type_of(cx, options)
    if isinstance(kind, Union):
        return by_class(cx, value)
    if isinstance(kind, records.Record):
        items = [choice(cx, index, part) for part in _parts(cx, options, kind)]
        return cx.record(kind.kind, items, kind.names)
    if isinstance(kind, Symbol):
        place = integer(cx, index, places_in(cx, options, kind))
        return Choice(place, kind.members) if isinstance(place, Number) else Const(options[0])
    assert isinstance(kind, numbers.Number)
    if kind.kind in numbers.FLOATS:
        table = _array(cx, options, np.float64)
        return Number(read(cx, table, f"{cx.int} {index.register}"), kind.kind)
    registers.require_fit(cx, *kind.span or (0, 0))
    if kind.limbs > 1:
        return Number(wide_integer(cx, index, options, cx.bits), kind.kind, kind.span)
    return integer(cx, index, _array(cx, options, np.int64), kind.kind)


def _image(cx: Context, options: Options, kind: Type) -> NDArray[np.int64]:
    """Return the words that constants have in memory, a row for each."""
    if isinstance(kind, records.Record):
        pairs = zip(_parts(cx, options, kind), kind.items, strict=True)
        columns = [_image(cx, part, item) for part, item in pairs]
    elif isinstance(kind, Union):
        tag_of = {option.family: tag for tag, option in enumerate(kind.options)}
        families = [type_of(cx, (each,)).family for each in options]
        tags = np.array([tag_of.get(family, tag_of.get(Symbol, 0)) for family in families])
        columns = [_integers(cx, tags)] + [
            _image(cx, groups(cx, options, tags, tag), option)
            for tag, option in enumerate(kind.options)
        ]
        cx.world.once("kept", tags, lambda: None)
    elif isinstance(kind, Symbol):
        columns = [_integers(cx, places_in(cx, options, kind))] * (len(kind.members) > 1)
    else:
        assert isinstance(kind, numbers.Number)
        if kind.kind in numbers.FLOATS:
            return _array(cx, options, np.float64).view(np.int64)[:, None]
        registers.require_fit(cx, *kind.span or (0, 0))
        is_wide = kind.limbs > 1
        return _limbs(options, cx.bits) if is_wide else _integers(cx, _array(cx, options, np.int64))
    return np.hstack([np.empty((len(options), 0), np.int64), *columns])


def _integers(cx: Context, column: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.stack([column, *[column >> 63] * (cx.bits // 64 - 1)], axis=1)


def _stored(cx: Context, items: Options) -> tuple[Type, str, int]:
    """Put constants in memory. Return their type, their address and the bytes in each."""
    kind = type_of(cx, items)
    image = cx.world.once("image", items, lambda: _image(cx, items, kind))
    from brushfire.search.compiler.shapes import general

    return general(kind), cx.code.table(cx.world.place(image)), 8 * image.shape[1]


def as_array(cx: Context, value: Const | Choice) -> Array:
    """Return a constant tuple, or a choice among them, as a sequence in memory."""
    rows = (value.value,) if isinstance(value, Const) else value.options
    subject = rows[0] if isinstance(value, Const) else rows
    flat = rows[0] if len(rows) == 1 else cx.world.once("flat", rows, lambda: (*chain(*rows),))
    if not flat:
        return Array(tuple, tree.NOTHING, "null", Const(0))
    item, address, size = _stored(cx, flat)
    if isinstance(value, Const):
        return Array(tuple, item, address, Const(len(flat)))
    start, length = extent(cx, Choice(value.index, subject))
    address = cx.code.get(
        f"getelementptr [{size} x i8], ptr {address}, {cx.int} {registers.operand(cx, start)}"
    )
    return Array(tuple, item, address, length)


def extent(cx: Context, rows: Choice) -> tuple[Value, Value]:
    """Return where a chosen tuple begins, were they all laid end to end, and its length."""
    options = rows.options
    lengths = cx.world.once("lengths", options, lambda: np.array(list(map(len, options))))
    length = integer(cx, rows.index, lengths)
    if isinstance(length, Const):
        index = registers.within(rows.index, 0, len(options) - 1)
        return registers.unchecked(cx, "*", index, length), length
    starts = cx.world.once("starts", options, lambda: np.cumsum(lengths) - lengths)
    return integer(cx, rows.index, starts), length


def item_of(cx: Context, rows: Choice, index: Value) -> Value:
    """Return an item, known to be in range, of a chosen tuple."""
    flat = cx.world.once("flat", rows.options, lambda: (*chain(*rows.options),))
    return choice(cx, registers.unchecked(cx, "+", extent(cx, rows)[0], index), flat)


def as_record(cx: Context, value: Value) -> Record | None:
    """Return a value as a record, if it has a known, small number of parts."""
    if isinstance(value, Choice) and isinstance(type_of(cx, value.options), records.Record):
        value = opened(cx, value)
    if isinstance(value, Const):
        thing = value.value
        if type(thing) is tuple and len(thing) <= 64:
            return Record(tuple, tuple(map(Const, thing)), cx.code.lines, {})
        if isinstance(kind := _type_of_one(cx, thing), records.Record):
            items = tuple(Const(part[0]) for part in _parts(cx, (thing,), kind))
            return Record(kind.kind, items, cx.code.lines, {}, kind.names)
    return value if isinstance(value, Record) else None


def _type_of_one(cx: Context, thing: Any) -> Type | None:
    is_record = isinstance(thing, tuple | complex) or hasattr(type(thing), "__dataclass_fields__")
    return cx.world.once("own type", thing, lambda: type_of(cx, (thing,))) if is_record else None

"""Values as machine words: in variables where paths meet, and in arrays."""

from collections.abc import Iterator

from brushfire.search.compiler import numbers
from brushfire.search.compiler.context import Again, Context
from brushfire.search.compiler.ir import Storage
from brushfire.search.compiler.values import (
    NONE,
    Array,
    ArrayShape,
    Const,
    Freedom,
    Maybe,
    MaybeShape,
    Number,
    NumberShape,
    Record,
    RecordShape,
    Same,
    Shape,
    Text,
    TextShape,
    Value,
    known_int,
    plain,
)

TOO_MANY_ITEMS = "the lists made for one state grew too large"
_MOST_ITEMS = 1 << 24


def word_types(cx: Context, shape: Shape | None) -> list[str]:
    """Return the types of the words that hold a shape."""
    if isinstance(shape, NumberShape):
        return ["double" if shape.is_float else cx.int]
    if isinstance(shape, TextShape):
        return [cx.int]
    if isinstance(shape, RecordShape):
        return [kind for item in shape.items for kind in word_types(cx, item)]
    if isinstance(shape, ArrayShape):
        return ["ptr", cx.int] if _carries_length(shape) else ["ptr"]
    return [cx.int, *word_types(cx, shape.value)] if isinstance(shape, MaybeShape) else []


def _carries_length(shape: ArrayShape) -> bool:
    return shape.length is None and shape.freedom != Freedom.RESIZED


def _bytes(cx: Context, kind: str) -> int:
    return cx.module.bits // 8 if kind == cx.int else 8


def size_of(cx: Context, shape: Shape | None) -> int:
    """Return the bytes of one item."""
    return sum(_bytes(cx, kind) for kind in word_types(cx, shape))


def to_words(cx: Context, value: Value, shape: Shape | None) -> list[str]:
    """Return the words of a value, in a shape that fits it."""
    if isinstance(shape, NumberShape):
        return [numbers.as_float(cx, value) if shape.is_float else numbers.as_int(cx, value)]
    if isinstance(shape, TextShape):
        return [
            value.number.register if isinstance(value, Text) else str(cx.number_of(plain(value)))
        ]
    if isinstance(shape, MaybeShape):
        if value == NONE:
            return ["zeroinitializer"] * len(word_types(cx, shape))
        if isinstance(value, Maybe):
            return [value.present.register, *to_words(cx, value.value, shape.value)]
        return ["1", *to_words(cx, value, shape.value)]
    if isinstance(shape, RecordShape):
        assert isinstance(value, Record)
        parts = zip(value.items, shape.items, strict=True)
        return [word for item, inner in parts for word in to_words(cx, item, inner)]
    if not isinstance(shape, ArrayShape):
        return []
    assert isinstance(value, Record | Array)
    array = _laid_out(cx, value, shape)
    if array.storage:
        array.storage.escapes = True
    if _carries_length(shape):
        assert array.length is not None
        return [array.address, numbers.as_int(cx, array.length)]
    return [array.address]


def _laid_out(cx: Context, value: Record | Array, shape: ArrayShape) -> Array:
    freedom = value.shape.freedom if isinstance(value, Array) else Freedom.FROZEN
    if freedom != shape.freedom:
        raise Again  # the list was made before its plan was raised
    if isinstance(value, Record):
        return in_memory(cx, value, shape.item)
    if value.shape.item == shape.item:
        return value
    if freedom:
        raise Again
    assert value.length is not None
    address, storage = allocate(cx, shape.item, value.length)
    if value.shape.item is not None:
        with cx.code.repeat(cx.int, numbers.as_int(cx, value.length)) as index:
            item = load(cx, value.shape.item, value.address, Number(index))
            store(cx, item, shape.item, address, Number(index))
    return Array(shape, address, value.length, storage)


def from_words(cx: Context, shape: Shape, words: Iterator[str]) -> Value:
    """Return the value that some words hold."""
    if isinstance(shape, NumberShape):
        return Number(next(words), shape.is_float)
    if isinstance(shape, TextShape):
        return Text(shape.strings, Number(next(words)))
    if isinstance(shape, MaybeShape):
        return Maybe(Number(next(words)), from_words(cx, shape.value, words))
    if isinstance(shape, RecordShape):
        return cx.record(shape.kind, [from_words(cx, s, words) for s in shape.items], shape.sites)
    if isinstance(shape, ArrayShape):
        address = next(words)
        if _carries_length(shape):
            return Array(shape, address, Number(next(words)))
        return Array(shape, address, None if shape.length is None else Const(shape.length))
    assert isinstance(shape, Same)
    return shape.value


def item_address(cx: Context, shape: Shape | None, address: str, index: Value) -> str:
    """Return the address of an array's item."""
    if (known := known_int(index)) is not None:
        return cx.code.at(address, known * size_of(cx, shape))
    item, at = f"[{size_of(cx, shape)} x i8]", numbers.as_int(cx, index)
    return cx.code.get(f"getelementptr {item}, ptr {address}, {cx.int} {at}")


def _places(cx: Context, shape: Shape | None) -> Iterator[tuple[str, int]]:
    offset = 0
    for kind in word_types(cx, shape):
        yield kind, offset
        offset += _bytes(cx, kind)


def load(cx: Context, shape: Shape, address: str, index: Value) -> Value:
    """Read an array's item, whose index is known to be in range."""
    item = item_address(cx, shape, address, index)
    words = [cx.code.load(kind, item, offset) for kind, offset in _places(cx, shape)]
    return from_words(cx, shape, iter(words))


def store(cx: Context, value: Value, shape: Shape | None, address: str, index: Value) -> None:
    """Write an array's item, whose index is known to be in range."""
    words = to_words(cx, value, shape)
    item = item_address(cx, shape, address, index)
    for word, (kind, offset) in zip(words, _places(cx, shape), strict=True):
        cx.code.store(kind, word, item, offset)


def allocate(cx: Context, shape: Shape | None, count: Value) -> tuple[str, Storage | None]:
    """Return room for so many items, a number that is not negative."""
    fault = cx.fault(TOO_MANY_ITEMS)
    if (known := known_int(count)) is not None and known <= _MOST_ITEMS:
        return cx.code.storage(known * size_of(cx, shape), fault)
    items = numbers.as_int(cx, count)
    cx.code.exit_if(cx.code.get(f"icmp ugt {cx.int} {items}, {_MOST_ITEMS}"), fault)
    size = cx.code.get(f"mul i64 {numbers.to_i64(cx, items)}, {size_of(cx, shape)}")
    return cx.code.take(size, fault), None


def in_memory(cx: Context, record: Record, item: Shape | None) -> Array:
    """Return a copy of a record that can be indexed at run time."""
    for copy in record.copies:
        if copy.shape.item == item:
            return copy
    length, storage = Const(len(record.items)), None
    if record.anchor is None:
        kinds = word_types(cx, item) * len(record.items)
        words = [word for value in record.items for word in to_words(cx, value, item)]
        listed = ", ".join(f"{kind} {word}" for kind, word in zip(kinds, words, strict=True))
        address = f"@table{len(cx.module.tables)}"
        layout = f"<{{{', '.join(kinds)}}}>"
        cx.module.tables.append(f"{address} = private constant {layout} <{{{listed}}}>, align 8")
    else:
        with cx.code.into(record.anchor):
            address, storage = allocate(cx, item, length)
            for index, value in enumerate(record.items):
                store(cx, value, item, address, Const(index))
    shape = ArrayShape(record.kind, item, len(record.items), record.sites)
    record.copies.append(Array(shape, address, length, storage))
    return record.copies[-1]

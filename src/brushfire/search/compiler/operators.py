"""Python's operators, by the types of their operands."""

import operator

from brushfire.search.compiler import (
    flow,
    iteration,
    lookups,
    numbers,
    prelude,
    sequences,
    sets,
    texts,
)
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.numbers import is_number, present
from brushfire.search.compiler.sequences import ONE, ZERO, Sequence, whole
from brushfire.search.compiler.values import (
    NONE,
    Bag,
    Const,
    Maybe,
    Range,
    Record,
    Slice,
    Stream,
    Text,
    Unusable,
    Value,
    is_static,
    kind_of,
    known_int,
    plain,
)

TRUE, FALSE = Const(True), Const(False)


def _is_text(value: Value) -> bool:
    return isinstance(value, Const) and type(value.value) is str


def _is_container(value: Value) -> bool:
    return isinstance(value, Const) and type(value.value) in lookups.CONTAINERS


def _are_plain(*values: Value) -> bool:
    return all(is_static(value) and lookups.is_plain(plain(value)) for value in values)


def length(cx: Context, value: Value, /) -> Value:
    """Translate `len`."""
    value = present(cx, value)
    if isinstance(value, Text):
        return texts.mapped(cx, value, len)
    if isinstance(value, Bag):
        value = value.items
    if _is_text(value) or _is_container(value):
        return Const(len(plain(value)))
    if isinstance(value, Range):
        return value.length
    if not isinstance(value, Sequence):
        cx.reject("takes the length of", value)
    return sequences.length(cx, value)


def truth(cx: Context, value: Value = FALSE, /) -> Value:
    """Translate `bool`."""
    if isinstance(value, Maybe):
        inner = value.value
        return flow.either(cx, value.present, lambda: truth(cx, inner), lambda: FALSE)
    if value == NONE:
        return FALSE
    if not (
        is_number(value)
        or isinstance(value, Sequence | Bag | Range | Text)
        or _is_text(value)
        or _is_container(value)
    ):
        cx.reject("tests", value)
    return numbers.compare(cx, "!=", value if is_number(value) else length(cx, value), ZERO)


def negation(cx: Context, value: Value) -> Value:
    """Translate `not`."""
    return numbers.compare(cx, "==", truth(cx, value), ZERO)


def unary(cx: Context, symbol: str, value: Value) -> Value:
    """Translate `not`, `-`, `+` or `~`."""
    if symbol == "not":
        return negation(cx, value)
    if not is_number(value := present(cx, value)):
        cx.reject(f"uses {symbol} on", value)
    return numbers.arithmetic(cx, *(("^", Const(-1)) if symbol == "~" else (symbol, ZERO)), value)


def binary(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    """Translate a binary operator, which may be one that assigns, such as `+=`."""
    if symbol == "[]":
        return get_item(cx, a, b)
    a, b = present(cx, a), present(cx, b)
    if symbol == "+=" and kind_of(a) is list:
        extend(cx, a, b)
        return a
    if symbol.removesuffix("=") in sets.OPERATORS and sets.is_set(a) and sets.is_set(b):
        return sets.combine(cx, symbol, a, b)
    if symbol.endswith("=") and kind_of(a) is not list:
        symbol = symbol[:-1]
    if is_number(a) and is_number(b) and symbol in numbers.OPERATORS:
        if symbol == "**" and not _are_plain(a, b):
            numbers.as_int(cx, a)
            return cx.call(prelude.power, a, b)
        return numbers.arithmetic(cx, symbol, a, b)
    if symbol == "*" and is_number(a):
        a, b = b, a
    if isinstance(a, Sequence) and (kind := kind_of(a)):
        if symbol == "+" and isinstance(b, Sequence) and kind_of(b) is kind:
            return sequences.assemble(cx, kind, [whole(cx, a), whole(cx, b)])
        if symbol == "*" and is_number(b):
            times = known_int(b)
            if times is not None and times <= sequences.MOST_SEPARATE_ITEMS:
                return sequences.assemble(cx, kind, [whole(cx, a)] * times)
            return convert(cx, kind, cx.call(prelude.repeated, a, b))
    return cx.reject(f"uses {symbol} on", a, b)


def as_sequence(cx: Context, value: Value) -> Sequence:
    """Return a value's items as a tuple or a list, which may be the value itself."""
    if isinstance(value := present(cx, value), Range) and is_static(value.length):
        view = iteration.view_of(cx, value)
        if (count := plain(value.length)) <= sequences.MOST_SEPARATE_ITEMS:
            return cx.record(tuple, [view.item(Const(at)) for at in range(count)])
    collected = value if isinstance(value, Sequence) else cx.call(prelude.collect, value)
    assert isinstance(collected, Sequence)
    return collected


def convert(cx: Context, kind: type, value: Value) -> Sequence:
    """Translate `tuple(value)` or `list(value)`."""
    sequence = as_sequence(cx, value)
    if kind is tuple and kind_of(sequence) is tuple:
        return sequence
    return sequences.assemble(cx, kind, [whole(cx, sequence)])


def separate(cx: Context, value: Value) -> tuple[Value, ...]:
    """Return the items of something whose length must be known while translating."""
    allowed, cx.unrolling = cx.unrolling, max(cx.unrolling, sequences.MOST_SEPARATE_ITEMS)
    sequence = as_sequence(cx, value)
    cx.unrolling = allowed
    if isinstance(sequence, Record):
        return sequence.items
    count = known_int(sequences.length(cx, sequence))
    if count is None or count > sequences.MOST_SEPARATE_ITEMS:
        cx.refuse("needs a short sequence whose length is always the same: use a loop")
    return tuple(sequences.exactly(cx, sequence, count, ""))


def extend(cx: Context, items: Value, more: Value, /) -> Value:
    """Translate `list.extend`. A list is copied first, as it may be the one that grows."""
    return cx.call(prelude.extend, items, convert(cx, tuple, more) if kind_of(more) else more)


def unpack(cx: Context, value: Value, before: int, after: int | None) -> list[Value]:
    """Translate unpacking. With `after`, a starred name comes between."""
    sequence = as_sequence(cx, value)
    if after is None:
        return sequences.exactly(cx, sequence, before, "the wrong number of values was unpacked")
    if before + after:
        sequences.checked_index(cx, Const(before + after - 1), length(cx, sequence))
    middle = sequences.cut(cx, sequence, Slice(Const(before), Const(-after or None), NONE))
    ends = [get_item(cx, sequence, Const(at)) for at in (*range(before), *range(-after, 0))]
    return [*ends[:before], sequences.assemble(cx, list, [middle]), *ends[before:]]


def get_item(cx: Context, container: Value, index: Value) -> Value:
    """Translate `container[index]`."""
    container = iteration.opened(cx, present(cx, container))
    if isinstance(container, Const) and type(container.value) is dict:
        return lookups.value_of(cx, container.value, index)
    if _is_text(container) and _are_plain(index):
        return numbers.folded(cx, operator.getitem, plain(container), plain(index))
    if not isinstance(index, Slice):
        container = texts.characters(cx, container)
    if isinstance(container, Sequence) and isinstance(index, Slice):
        return sequences.assemble(
            cx, kind_of(container) or tuple, [sequences.cut(cx, container, index)]
        )
    if isinstance(container, Sequence):
        return sequences.item_at(
            cx, container, sequences.checked_index(cx, index, length(cx, container))
        )
    if not isinstance(container, Range) or isinstance(index, Slice):
        cx.reject("indexes", container)
    return iteration.view_of(cx, container).item(
        sequences.checked_index(cx, index, container.length)
    )


def set_item(cx: Context, container: Value, index: Value, value: Value | None) -> None:
    """Translate `container[index] = value` or, with no value, `del container[index]`."""
    container = present(cx, container)
    if not isinstance(container, Sequence) or kind_of(container) is not list:
        cx.reject("changes", container)
    if isinstance(index, Slice):
        part = sequences.cut(cx, container, index)
        if part.step != 1:
            cx.refuse("changes a slice that has a step: use a loop")
        new = convert(cx, tuple, value or cx.wrap(()))
        cx.call(prelude.replace_run, container, part.start, part.count, new)
    elif value is None:
        cx.call(prelude.pop, container, index)
    else:
        sequences.set_item(cx, container, index, value)


def identical(cx: Context, a: Value, b: Value) -> Value:
    """Translate `is`, where one side is a unique object such as `None`."""
    if a == NONE or (isinstance(a, Const) and not isinstance(b, Const)):
        a, b = b, a
    is_unique = isinstance(b, Const) and type(b.value) not in (int, float, str, bytes)
    is_bool = isinstance(b, Const) and type(b.value) is bool
    if not is_unique or isinstance(a, Unusable) or (is_bool and not isinstance(a, Const)):
        cx.refuse("compares with `is`, which compiles only against None: use ==")
    if isinstance(a, Maybe):
        inner = a.value
        return flow.either(cx, a.present, lambda: identical(cx, inner, b), lambda: Const(b == NONE))
    return Const(a == b)


def equal(cx: Context, a: Value, b: Value) -> Value:
    """Translate `==`."""
    if isinstance(b, Maybe):
        a, b = b, a
    if isinstance(a, Maybe):
        inner = a.value
        return flow.either(cx, a.present, lambda: equal(cx, inner, b), lambda: equal(cx, NONE, b))
    if is_number(a) and is_number(b):
        return numbers.compare(cx, "==", a, b)
    if _are_plain(a, b):
        return Const(plain(a) == plain(b))
    if sets.is_set(a) and sets.is_set(b):
        return sets.compare(cx, "==", a, b)
    if isinstance(b, Text):
        a, b = b, a
    if isinstance(a, Text) and (isinstance(b, Text) or _is_text(b)):
        other = b.number if isinstance(b, Text) else Const(cx.number_of(plain(b)))
        return numbers.compare(cx, "==", a.number, other)
    if not all(is_number(side) or kind_of(side) or _are_plain(side) for side in (a, b)):
        cx.reject("compares", a, b)
    if kind_of(a) is not kind_of(b) or not kind_of(a):
        return FALSE
    if not (isinstance(a, Record) and isinstance(b, Record)):
        return cx.call(prelude.equal, a, b)
    if len(a.items) != len(b.items):
        return FALSE
    result: Value = ONE
    for x, y in zip(a.items, b.items, strict=True):
        result = numbers.arithmetic(cx, "&", result, equal(cx, x, y))
    return truth(cx, result)


def compare(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    """Translate a comparison."""
    if symbol in ("==", "!="):
        return equal(cx, a, b) if symbol == "==" else negation(cx, equal(cx, a, b))
    a, b = present(cx, a), present(cx, b)
    if is_number(a) and is_number(b):
        return numbers.compare(cx, symbol, a, b)
    if _are_plain(a, b):
        return numbers.folded(cx, numbers.COMPARISONS[symbol][0], plain(a), plain(b))
    if sets.is_set(a) and sets.is_set(b):
        return sets.compare(cx, symbol, a, b)
    if NONE in (a, b):
        cx.fail("a value was None")
    if kind_of(a) is not kind_of(b) or not kind_of(a):
        cx.reject("orders", a, b)
    return cx.call(prelude.before, *((a, b) if "<" in symbol else (b, a)), Const("=" in symbol))


def contains(cx: Context, container: Value, value: Value) -> Value:
    """Translate `value in container`."""
    container = present(cx, container)
    if _is_container(container):
        return numbers.compare(cx, ">=", lookups.place_of(cx, plain(container), value), ZERO)
    if _is_text(container) and _is_text(value):
        return Const(plain(value) in plain(container))
    if _is_text(container) and isinstance(value, Text):
        return texts.mapped(cx, value, plain(container).__contains__)
    if isinstance(container, Range):
        numbers.as_int(cx, value)
        return cx.call(prelude.in_range, value, container.start, container.stop, container.step)
    if not isinstance(container, Sequence | Bag | Stream):
        cx.reject("looks in", container)
    return cx.call(prelude.holds, sets.members(container), value)

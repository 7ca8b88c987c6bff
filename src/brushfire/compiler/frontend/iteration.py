"""Iterators. Each is a value, and to advance it gives an item and the iterator for the rest."""

from collections.abc import Hashable

from brushfire.compiler.frontend import attributes, operators, values
from brushfire.compiler.frontend.builder import Builder
from brushfire.compiler.frontend.constants import FEW_PARTS, MOST_PARTS
from brushfire.compiler.frontend.values import class_of, fixed_length
from brushfire.compiler.ir.form import Value, constant
from brushfire.compiler.library import protocols
from brushfire.compiler.library.hashed import members
from brushfire.compiler.types.heap import Heap
from brushfire.compiler.types.records import Generator, Record
from brushfire.compiler.types.representations import FixedIterator
from brushfire.compiler.types.scalars import Const, Type

_FEW_TO_PICK = 4  # from more parts than this, to pick each in turn is slower than to store them


def _steps(value: Value) -> bool:
    is_shared = type(value.type) is Heap and hasattr(value.type.kind, "__step__")
    return is_shared or values.is_iterator(value.type)


def iterator(b: Builder, value: Value, unrolls: bool = False) -> Value:
    """Apply `iter`, but leave the iterator a value.

    A loop over a fixed tuple is unrolled if it `unrolls`, or if the items are few and unlike.
    """

    def of_one(each: Value) -> Value:
        if _steps(each):
            return each
        is_short = each.type.kind is tuple and type(each.type) is Const and unrolls
        if fixed_length(each) is not None or (is_short and len(each.type.value) <= MOST_PARTS):
            first = constant(0)
            is_unrolled = unrolls or _are_unlike(each.type)
            if (
                not is_unrolled
                and type(each.type) is Record
                and len(each.type.parts) > _FEW_TO_PICK
            ):
                return of_one(values.in_memory(b, each))
            place = first if is_unrolled else values.forget(b, first)
            return values.record(b, FixedIterator, (each, place))
        if found := attributes.special(b, each, "__iter__"):
            return attributes.call_method(b, found, each)
        if attributes.special(b, each, "__getitem__"):
            return b.call(protocols.by_position, each)
        b.throw(TypeError)

    return b.by_option(value, of_one)


def _are_unlike(items: Type) -> bool:
    parts = map(Const, items.value) if isinstance(items, Const) else items.parts  # type: ignore[attr-defined]
    sorts = [_sort_of(each) for each in parts]
    return len(sorts) <= 1 or (len(sorts) <= FEW_PARTS and len(set(sorts)) > 1)


def _sort_of(kind: Type) -> Hashable:
    if isinstance(kind, Const):
        return kind if callable(kind.value) else kind.kind
    return getattr(kind.kind, "__represents__", kind.kind or kind)


def progress(kind: Type) -> tuple[int, ...]:
    """Return how far the unrolled loops within an iterator have come."""
    if type(kind) is not Record or not values.is_iterator(kind):
        return ()
    if kind.kind is FixedIterator:
        return (place.value,) if isinstance(place := kind.parts[1], Const) else ()
    return sum(map(_within, kind.parts), ())


def _within(kind: Type) -> tuple[int, ...]:
    is_tuple = type(kind) is Record and kind.kind is tuple
    return sum(map(progress, kind.parts), ()) if is_tuple else progress(kind)  # type: ignore[attr-defined]


def advance(b: Builder, source: Value) -> Value:
    """Return an item and the iterator for the rest, or `None`."""

    def of_one(each: Value) -> Value:
        kind = each.type
        if type(kind) is Generator:
            return b.invoke(kind.function, (each,))
        if kind.kind is FixedIterator:
            return _advance_fixed(b, *values.parts(b, each))
        if _steps(each):
            return b.call(kind.kind.__step__, each)
        if attributes.special(b, each, "__next__"):
            return b.call(protocols.step_by_next, each)
        b.throw(TypeError)

    return b.by_option(source, of_one)


def _advance_fixed(b: Builder, items: Value, place: Value) -> Value:
    def take(items: Value) -> Value:
        def step() -> Value:
            is_known = type(place.type) is Const
            after = (
                constant(place.type.value + 1) if is_known else b.compute("add", place, constant(1))
            )
            is_fixed = type(items.type) is Const or fixed_length(items) is not None
            item = (
                values.pick(b, items, place) if is_fixed else operators.subscript(b, items, place)
            )
            return values.record(b, tuple, (item, values.record(b, FixedIterator, (items, after))))

        is_left = operators.compare(b, "<", place, operators.length(b, items))
        return b.either(is_left, step, lambda: constant(None))

    return b.by_option(items, take)


def as_tuple(b: Builder, items: Value) -> Value:
    """Apply `tuple`."""

    def of_one(each: Value) -> Value:
        if class_of(each) is tuple:
            return each
        is_fixed = fixed_length(each) is not None
        return values.record(b, tuple, values.parts(b, each)) if is_fixed else b.call(tuple, each)

    return b.by_option(items, of_one)


def spread(b: Builder, items: Value) -> list[Value]:
    """Return the arguments that `*` makes of a tuple."""
    if fixed_length(items) is not None:
        return values.parts(b, items)
    count = operators.length(b, items).type
    if type(count) is Const and count.value <= 2 * FEW_PARTS:
        return unpack(b, items, count.value, None)
    return [values.record(b, protocols.Starred, (items,))]


def unpack(b: Builder, value: Value, before: int, after: int | None) -> list[Value]:
    """Return the items of a value for so many names before and after a starred one."""
    if after is None and fixed_length(value) == before:
        return values.parts(b, value)

    def of_one(each: Value) -> Value:
        if (before, after) == (1, None) and class_of(each) in (set, frozenset):
            return b.call(members.only_item, each)
        items = each if class_of(each) in (list, str) else as_tuple(b, each)
        count, least = operators.length(b, items), constant(before + (after or 0))
        b.throw_if(operators.compare(b, "!=" if after is None else "<", count, least), ValueError)
        keys: list[int | slice] = [*range(before)]
        if after is not None:
            keys += [slice(before, -after or None), *range(-after, 0)]
        found = [operators.subscript(b, items, constant(key)) for key in keys]
        if after is not None:
            found[before] = b.call(list, found[before])
        return b.emit("record", found, Record(tuple, tuple(each.type for each in found)))

    return values.parts(b, b.by_option(value, of_one))

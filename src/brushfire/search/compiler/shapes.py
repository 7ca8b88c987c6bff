"""The types of values during translation, and the type that fits several values.

They are the types of `states`, and three more that no state has.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import lru_cache

from brushfire.search.compiler import constants, registers
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.refusals import Needed, Refusal
from brushfire.search.compiler.values import (
    Array,
    Choice,
    Const,
    Mask,
    Number,
    Record,
    Ref,
    Stream,
    Unknown,
    Value,
    Variant,
    known_int,
)
from brushfire.search.states import numbers, records, tree
from brushfire.search.states.codecs import GREATEST, LEAST
from brushfire.search.states.sequences import Sequence
from brushfire.search.states.sets import MOST_BITS, Bits
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.text import Letter
from brushfire.search.states.tree import Type

INT = numbers.Number(int)


@dataclass(frozen=True)
class Exactly(Type):
    """Always this value, which needs no word."""

    value: Value


@dataclass(frozen=True)
class Box(Type):
    """The address of something that can change. The plans say what its contents are."""

    kind: type
    sites: frozenset[Hashable]

    @property
    def family(self) -> Hashable:
        return Box, self.kind

    def joined(self, other: "Box", grow: bool) -> Type:
        return Box(self.kind, self.sites | other.sites)


class Lost(Type):
    """The type of values that cannot be used."""

    def __init__(self, error: Exception) -> None:
        self.error = error
        self._cause = error.args[0]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lost) and self._cause == other._cause

    def __hash__(self) -> int:
        return hash(Lost)

    @property
    def family(self) -> Hashable:
        return Lost

    def joined(self, other: "Lost", grow: bool) -> Type:
        if isinstance(self.error, Needed) and isinstance(other.error, Needed):
            return Lost(Needed(self._cause | other._cause))
        return other if isinstance(self.error, Needed) else self


def type_of(cx: Context, value: Value) -> Type:
    """Return the type of a value, which refers to no register."""
    if isinstance(value, Number) or (type(value) is Const and type(value.value) in numbers.NUMBERS):
        if registers.is_float(value):
            return numbers.Number(registers.class_of_number(value))
        low, high = span = registers.span_of(cx, value)
        is_small = low > LEAST and high < GREATEST
        return numbers.Number(registers.class_of_number(value), span if is_small else None)
    if isinstance(value, Choice):
        return general(constants.type_of(cx, value.options))
    if isinstance(value, Const) and not constants.as_record(cx, value):
        return Symbol([constants.interned(cx, value.value)])
    if isinstance(value, Array):
        length, is_owned = known_int(value.length), value.room is not None
        is_fixed = length is not None
        return Sequence(value.kind, value.item, length or 0, is_fixed, value.is_shuffled, is_owned)
    if isinstance(value, Mask):
        return cx.world.once("bits", value.universe, lambda: Bits(frozenset, value.universe))
    if isinstance(value, Variant):
        return join(*(type_of(cx, option) for option in value.options))
    if isinstance(value, Ref):
        return Box(value.kind, value.sites)
    if isinstance(value, Stream):
        reason = "keeps an iterator where it may be one of several", "make a list of it first"
        return Lost(Refusal(cx.obstacle(*reason)))
    if isinstance(value, Unknown):
        return Lost(value.error)
    record = constants.as_record(cx, value)
    assert record is not None
    return records.Record(record.kind, tuple(type_of(cx, i) for i in record.items), record.names)


@lru_cache(maxsize=4096)
def _normal(kind: Type, keeps_spans: bool) -> Type:
    if isinstance(kind, Letter):
        return INT
    if isinstance(kind, numbers.Number):
        has_span = keeps_spans and kind.kind not in numbers.FLOATS and kind.limbs == 1
        return kind if has_span else numbers.Number(kind.kind)
    if isinstance(kind, Sequence):
        length = kind.capacity * kind.is_fixed
        item = _normal(kind.item, False)
        return Sequence(kind.kind, item, length, kind.is_fixed, kind.is_shuffled, kind.is_owned)
    if isinstance(kind, Bits):
        return Bits(frozenset, kind.universe)
    return kind.rebuilt(lambda part: _normal(part, keeps_spans))


def forget() -> None:
    """Let go of the types of a translation that has ended."""
    _normal.cache_clear()


def general(kind: Type) -> Type:
    """Return a type without the spans of its numbers, as it is in memory."""
    return _normal(kind, False)


def join(*kinds: Type) -> Type:
    """Return the type that holds the values of several."""
    return _normal(tree.join_all(kinds), True)


def item_type(cx: Context, items: tuple[Value, ...]) -> Type:
    """Return the type in memory that holds each of some values."""
    options = items[0].options if items and isinstance(items[0], Choice) else ()
    is_one_table = all(isinstance(item, Choice) and item.options is options for item in items)
    if is_one_table and 0 < len(options) <= MOST_BITS and type(options[0]) is tuple:
        return cx.world.once("symbol", options, lambda: Symbol(options))  # an index is less to move
    return join(*dict.fromkeys(general(type_of(cx, item)) for item in items))


def mixes_equals(a: Type, b: Type) -> bool:
    """Tell whether a value of one type may equal one of another that has a different class."""
    try:
        return tree.join(general(a), general(b)).is_ambiguous
    except tree.Unpackable:
        return True


def _loosened(cx: Context, kind: Type) -> Type:
    if isinstance(kind, Exactly):
        return type_of(cx, kind.value)
    return kind.rebuilt(lambda part: _loosened(cx, part)) if type(kind) is records.Record else kind


def _is_same(a: Value, b: Value) -> bool:
    if type(a) is Number and type(b) is Number:
        return a.register == b.register and a.kind is b.kind and a.span == b.span
    return a is b or (type(a) is Const and a == b)


def widened(cx: Context, kind: Type, value: Value) -> Type:
    """Return a type that holds another value too. Parts that are always the same stay known."""
    if isinstance(kind, Exactly):
        if _is_same(kind.value, value):
            return kind
        if isinstance(kind.value, Const | Record) and (old := constants.as_record(cx, kind.value)):
            kind = records.Record(old.kind, tuple(map(Exactly, old.items)), old.names)
    if isinstance(kind, records.Record) and isinstance(value, Const | Record):
        new = constants.as_record(cx, value)
        if new and (new.kind, new.names, len(new.items)) == (
            kind.kind,
            kind.names,
            len(kind.items),
        ):
            pairs = zip(kind.items, new.items, strict=True)
            return replace(kind, items=tuple(widened(cx, *pair) for pair in pairs))
    return join(_loosened(cx, kind), type_of(cx, value))

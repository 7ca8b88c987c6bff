"""Sets: a bit for each item that may be met, or a sorted sequence where those are many."""

from collections import abc
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from brushfire.search.states.codecs import GREATEST, LEAST, Slots, Span
from brushfire.search.states.numbers import Number
from brushfire.search.states.sequences import Sequence, capacity_for
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.tree import (
    NOTHING,
    Misfit,
    Sight,
    Type,
    Unpackable,
    are_all,
    infer,
    join,
    recognises,
)

MOST_BITS = 512
_ALWAYS_BITS = 128  # up to here a set may hold any number of its universe's items
_FEW_SCATTERED = 16  # where so few miss an item, many more would come, each with a widening
_ITEMS = Sight(spells=False)


@dataclass(frozen=True)
class SortedSet(Sequence):
    """A set as a sequence of its items, in the order of their slots."""

    def joined(self, other: Type, grow: bool) -> Type:
        return super().joined(other.listed() if isinstance(other, Bits) else other, grow)

    def _items_of(self, value: Any) -> list[list[int]]:
        if not isinstance(value, set | frozenset):
            raise Misfit
        return sorted(super()._items_of(self.kind(value)))

    def pack(self, values: abc.Sequence[Any]) -> Slots:
        return Type.pack(self, values)

    def adapt(self, old: Sequence, slots: Slots) -> Slots | None:
        lengths, items = old._gathered(slots)
        moved = super().adapt(old, slots)
        is_same = moved is not None and np.array_equal(self._gathered(moved)[1], items)
        return moved if is_same or lengths.max(initial=0) < 2 else None


class Bits(Type):
    """A set of up to `capacity` items of a `universe`, each of which has a bit."""

    def __init__(self, kind: type, universe: Iterable[Any], capacity: int | None = None) -> None:
        given = tuple(universe)
        distinct = tuple(dict.fromkeys(given))
        self.kind, self.universe = kind, given if len(given) == len(distinct) else distinct
        is_free = capacity is None or len(self.universe) <= _ALWAYS_BITS
        self.capacity = len(self.universe) if is_free else min(capacity or 0, len(self.universe))

    @cached_property
    def places(self) -> dict[Any, int]:
        """Each item's bit."""
        return {item: place for place, item in enumerate(self.universe)}

    @cached_property
    def item(self) -> Type:
        """The type of the items."""
        return infer(self.universe, _ITEMS)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Bits)
            and (self.kind, self.capacity) == (other.kind, other.capacity)
            and self.universe == other.universe
            and self.item == other.item
        )

    def __hash__(self) -> int:
        return hash((self.kind, len(self.universe)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Bits, (self.kind, self.universe, self.capacity)

    @property
    def family(self) -> Hashable:
        return self.kind

    def listed(self) -> SortedSet:
        """Return the type that holds the same sets as sequences."""
        return SortedSet(self.kind, self.item, self.capacity)

    def joined(self, other: Type, grow: bool) -> Type:
        if not isinstance(other, Bits):
            other = Sequence.of(other)
            is_listable = grow or other.item == NOTHING or isinstance(other.item, Symbol)
            items = other.item.everything(MOST_BITS) if is_listable else None
            if items is None:
                return self.listed().joined(other, grow)
            other = Bits(self.kind, items, other.capacity if grow else None)
        item = join(self.item, other.item)
        if item.is_ambiguous:
            return self.listed().joined(other, grow)
        universe = Bits(self.kind, self.universe + other.universe).universe
        if grow and len(universe) > len(self.universe):
            more = _completed(universe, join(self.item, other.item, grow))
            if not more and len(self.universe) < _FEW_SCATTERED:
                return self.listed().joined(other.listed(), grow)
            universe += more
        capacity = max(self.capacity, other.capacity)
        wider = Bits(self.kind, universe, capacity << (grow and capacity > self.capacity))
        return wider if len(wider.universe) <= MOST_BITS else wider.listed()

    @cached_property
    def spans(self) -> list[Span]:
        words, rest = divmod(len(self.universe), 64)
        return [(LEAST, GREATEST)] * words + [(0, (1 << rest) - 1)] * (rest > 0)

    def mask_of(self, items: Iterable[Any]) -> int:
        """Return the bits of those items that are in the universe."""
        places = self.places
        return sum(1 << places[item] for item in items if item in places)

    def holds(self, values: abc.Sequence[Any]) -> bool:
        if not are_all(values, self.kind) or max(map(len, values), default=0) > self.capacity:
            return False
        items = [item for value in values for item in value]
        return self.places.keys() >= set(items) and self.item.holds(items)

    def put(self, value: Any, out: list[int]) -> None:
        if not isinstance(value, set | frozenset) or len(value) > self.capacity:
            raise Misfit
        if (mask := self.mask_of(value)).bit_count() < len(value):
            raise Misfit
        out += [((mask >> 64 * word) - LEAST) % 2**64 + LEAST for word in range(self.slots)]

    def unpack(self, slots: Slots) -> list[Any]:
        octets = np.ascontiguousarray(slots, "<i8").view(np.uint8)
        rows, places = np.nonzero(np.unpackbits(octets, axis=1, bitorder="little"))
        items = list(map(self.universe.__getitem__, places.tolist()))
        ends = np.cumsum(np.bincount(rows, minlength=len(slots))).tolist()
        return list(map(self.kind, map(items.__getitem__, map(slice, [0, *ends], ends))))

    def adapt(self, old: "Bits", slots: Slots) -> Slots | None:
        if self.universe[: len(old.universe)] != old.universe:
            return None
        return np.pad(slots, ((0, 0), (0, self.slots - old.slots)))

    def __str__(self) -> str:
        return f"{self.kind.__name__}[{self.item}]"


def _completed(met: abc.Sequence[Any], item: Type) -> tuple[Any, ...]:
    """Return more items like those met, such as all the cells of their box, if they are few."""
    near = item.everything(min(8 * len(met) + 64, MOST_BITS)) or []
    roomy = item.stretched(0).everything(-(-max(len(near), len(met)) // 64) * 64)
    return tuple(roomy or near)


def _unsigned(kind: Type) -> Type:
    return replace(kind, is_signed=False) if isinstance(kind, Number) else kind.rebuilt(_unsigned)


@recognises(lambda kind: kind in (frozenset, set))
def _infer(kind: type, values: abc.Sequence[Any], sight: Sight) -> Type:
    if sight.shares and kind is set:
        return Symbol(values)
    items = [item for value in values for item in value]
    sight = sight._replace(copies=False)
    item, capacity = infer(items, sight._replace(spells=False)), capacity_for([*map(len, values)])
    if _unsigned(item).is_ambiguous:
        raise Unpackable("it has a set of things that are equal across types, as 1 and True are")
    met = list(set(items))
    if len(met) <= MOST_BITS and not item.is_ambiguous:  # one bit cannot be both 0.0 and -0.0
        met = [met[place] for place in np.lexsort(item.pack(met).T[::-1])] if item.slots else met
        bits = Bits(kind, [*_completed(met, item), *met], 2 * capacity + 2)
        if len(bits.universe) <= max(_ALWAYS_BITS, min(16 * capacity, MOST_BITS)):
            return bits
    return SortedSet(kind, infer(items, sight), capacity)

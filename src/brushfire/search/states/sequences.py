"""Tuples, lists and their kin whose length may change: a length, then items padded with zeros."""

import itertools
from collections import abc, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brushfire.search.states.codecs import Slots, Span
from brushfire.search.states.records import Record, record_of
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.tree import (
    Misfit,
    Sight,
    Type,
    Union,
    Unpackable,
    adapted,
    are_all,
    infer,
    join,
    join_all,
    padded,
    recognises,
)

MOST_SLOTS = 4096
MOST_SEPARATE = 64  # longer sequences have one type for all their items


@dataclass(frozen=True)
class Sequence(Type):
    """Up to `capacity` items, or exactly so many if `is_fixed`."""

    kind: type
    item: Type
    capacity: int = 0
    is_fixed: bool = False

    @staticmethod
    def of(kind: Type) -> "Sequence":
        """Return a sequence that holds what a record does."""
        if isinstance(kind, Sequence):
            return kind
        assert isinstance(kind, Record)
        return Sequence(kind.kind, join_all(list(dict.fromkeys(kind.items))), len(kind.items), True)

    @property
    def family(self) -> Hashable:
        return self.kind

    @property
    def parts(self) -> tuple[Type, ...]:
        return (self.item,)

    @property
    def outline(self) -> Hashable:
        return self.kind, self.is_fixed, self.item.outline

    def rebuilt(self, change: Callable[[Type], Type]) -> Type:
        return replace(self, item=change(self.item))

    def joined(self, other: Type, grow: bool) -> Type:
        if not isinstance(other, Sequence | Record):
            return other.joined(self, grow)
        other = Sequence.of(other)
        is_fixed = self.is_fixed and other.is_fixed and self.capacity == other.capacity
        capacity = max(self.capacity, other.capacity)
        if grow and capacity > self.capacity:
            capacity += capacity // 2 + 1
        return type(self)(self.kind, join(self.item, other.item, grow), capacity, is_fixed)

    @cached_property
    def spans(self) -> list[Span]:
        if self.capacity * self.item.slots > MOST_SLOTS:
            raise Unpackable(
                f"it has a {self.kind.__name__} of {self.capacity:,} items, too many to pack:"
                " keep out of the state what does not change, and the way that led to it"
            )
        if self.is_fixed:
            return self.item.spans * self.capacity
        return [(0, self.capacity), *padded(self.item.spans) * self.capacity]

    def _items_of(self, value: Any) -> list[list[int]]:
        if not isinstance(value, self.kind):
            raise Misfit
        rows: list[list[int]] = [[] for _ in range(len(value))]  # type: ignore[arg-type]
        for part, row in zip(value, rows, strict=True):  # type: ignore[call-overload]
            self.item.put(part, row)
        return rows

    def holds(self, values: abc.Sequence[Any]) -> bool:
        least = self.capacity * self.is_fixed
        return (
            are_all(values, self.kind)
            and all(least <= length <= self.capacity for length in set(map(len, values)))
            and self.item.holds([*itertools.chain.from_iterable(values)])
        )

    def put(self, value: Any, out: list[int]) -> None:
        rows = self._items_of(value)
        spare = self.capacity - len(rows)
        if spare < 0 or (spare and self.is_fixed):
            raise Misfit
        out += [len(rows)] * (not self.is_fixed)
        out += [*itertools.chain.from_iterable(rows), *[0] * (spare * self.item.slots)]

    def _in_use(self, lengths: Slots) -> NDArray[np.bool_]:
        return np.arange(self.capacity) < lengths[:, None]

    def _scattered(self, lengths: Slots, items: Slots) -> Slots:
        body = np.zeros((len(lengths), self.capacity, self.item.slots), np.int64)
        body[self._in_use(lengths)] = items
        flat = body.reshape(len(lengths), self.capacity * self.item.slots)
        return flat if self.is_fixed else np.hstack([lengths[:, None], flat])

    def _gathered(self, slots: Slots) -> tuple[Slots, Slots]:
        lengths = np.full(len(slots), self.capacity) if self.is_fixed else slots[:, 0]
        body = slots[:, not self.is_fixed :].reshape(len(slots), self.capacity, self.item.slots)
        return lengths, body[self._in_use(lengths)]

    def pack(self, values: abc.Sequence[Any]) -> Slots:
        lengths = np.fromiter(map(len, values), np.int64, len(values))
        flat = "".join(values) if self.kind is str else [*itertools.chain.from_iterable(values)]
        return self._scattered(lengths, self.item.pack(flat))

    def unpack(self, slots: Slots) -> list[Any]:
        lengths, items = self._gathered(slots)
        flat, ends = self.item.unpack(items), np.cumsum(lengths).tolist()
        parts = map(flat.__getitem__, map(slice, [0, *ends], ends))
        return list(map("".join if self.kind is str else self.kind, parts))

    def adapt(self, old: "Sequence", slots: Slots) -> Slots | None:
        lengths, items = old._gathered(slots)
        return self._scattered(lengths, adapted(self.item, old.item, items))

    def __str__(self) -> str:
        count = f"{'' if self.is_fixed else 'up to '}{self.capacity}"
        if self.kind in (str, bytes):
            return f"{self.kind.__name__} of {count}"
        item = str(self.item)
        return f"{self.kind.__name__}[{count} × {f'({item})' if ' | ' in item else item}]"


def capacity_for(lengths: list[int]) -> int:
    """Return room for the longest of some sequences, and for more if few were so long."""
    longest = max(lengths)
    is_bound = lengths[0] == longest or lengths.count(longest) * 16 > len(lengths)
    return longest if is_bound else longest + longest // 4 + 1


def _alike(record: Record) -> Record:
    """Give the items of a record one type, where they seem to be things of one sort."""
    items = list(dict.fromkeys(record.items))
    if len(items) < 2 or not any(item.parts or isinstance(item, Symbol) for item in items):
        return record
    whole, outlines = join_all(items), [item.outline for item in record.items]
    matches = outlines.count(whole.outline)
    is_one_family = len({item.family for item in items} - {Union}) == 1
    is_one_sort = matches == len(outlines) or (
        len(outlines) > 2 and matches > (0 if is_one_family else len(outlines) // 2)
    )
    return replace(record, items=(whole,) * len(outlines)) if is_one_sort else record


@recognises(lambda kind: kind in (tuple, list, bytes, bytearray, deque))
def sequence_of(kind: type, values: abc.Sequence[Any], sight: Sight) -> Type:
    """Infer a record where the values have one short length, and otherwise a sequence."""
    lengths = set(map(len, values))
    is_fixed, longest = len(lengths) == 1, max(lengths)
    if sight.shares and kind not in (tuple, bytes):
        return Symbol(values)
    if kind is deque and any(value.maxlen is not None for value in values):
        raise Unpackable("it has a deque with a maxlen: use a tuple")
    if is_fixed and longest <= MOST_SEPARATE:
        return _alike(record_of(kind, values, longest, sight))
    item = infer([*itertools.chain.from_iterable(values)], sight)
    return Sequence(
        kind, item, longest if is_fixed else capacity_for([*map(len, values)]), is_fixed
    )

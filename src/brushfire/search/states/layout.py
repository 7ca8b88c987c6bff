"""Python's states as rows of words, and back."""

import heapq
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from brushfire.runtime.checks import brief
from brushfire.search.problem import State
from brushfire.search.results import FARTHEST_SAMPLE
from brushfire.search.states import saving
from brushfire.search.states.codecs import Codec, Packing, Slots, Span, Words, hull, spans_of
from brushfire.search.states.numbers import LIMB_BITS, Number
from brushfire.search.states.records import Record
from brushfire.search.states.sequences import MOST_SLOTS
from brushfire.search.states.sequences import Sequence as SequenceType
from brushfire.search.states.tree import (
    Misfit,
    Sight,
    Type,
    Unpackable,
    adapted,
    infer,
    join,
    options_of,
)

Key = Callable[[State], Hashable] | None

_SLOTS_AT_ONCE = 1 << 17  # unpacked, a row may be 64 times as large
_SECONDS_FOR_A_ROW, _SECONDS_FOR_A_SLOT = 50e-9, 30e-9
_SPARE_BITS = (24, 12, 6, 3, 2, 1)


@dataclass(frozen=True)
class Layout:
    """What a row holds: the words of a state's key, if it has one, and then those of the state.

    A state has a key if the problem has `key=`, or if unlike states can be equal, as 1 and True
    or 0.0 and -0.0.
    """

    state_type: Type
    state: Codec
    key_type: Type | None = None
    key: Codec | None = None
    is_keyed: bool = False
    constants: frozenset[type] = frozenset()

    @staticmethod
    def of(
        states: Sequence[State], key: Key = None, constants: frozenset[type] = frozenset()
    ) -> "Layout":
        """Choose a layout for these states and others like them, or raise `NotCompilable`.

        With a key, objects are copied into rows, unless their classes are among `constants`.
        """
        with _blaming(states, key):
            state_type = infer(states, Sight(key is not None, constants))
            keys = list(map(key, states)) if key else states
            key_type = infer(keys).erased() if key or state_type.is_ambiguous else None
            orders = Packing.of_orders(state_type.pack(states)) if _is_flat(state_type) else None
            if orders:
                state_type = _with_spans(state_type, orders.spans)
            state_type = state_type if orders else _roomy(state_type, _SPARE_BITS)
            key_type = key_type and _roomy(key_type, _SPARE_BITS)
            return _layout(state_type, key_type, key is not None, constants)

    def widened(self, states: Sequence[State], key: Key = None) -> "Layout":
        """Return a layout for all that this one holds and for more states: this one, if it can."""
        if self.holds(states, key):
            return self
        with _blaming(states, key):
            state_type, key_type, spare = self.state_type, self.key_type, (64, *_SPARE_BITS)
            if not state_type.holds(states):
                state_type = _roomy(join(state_type, infer(states, self.sight), grow=True), spare)
            if key_type is None and state_type.is_ambiguous:
                key_type = state_type.erased()
            elif key_type and not self._holds_keys(states, key):
                new = infer(list(map(key, states)) if key else states).erased()
                try:
                    key_type = _roomy(join(key_type, new, grow=True).erased(), spare)
                except Unpackable:  # whole floats were given more room than fractions can share
                    if key:
                        raise
                    key_type = state_type.erased()
            return self.retyped(state_type, key_type)

    def holds(self, states: Sequence[State], key: Key = None) -> bool:
        """Tell whether some states fit."""
        if not states:
            return True
        if not (self.state_type.holds(states) and self._holds_keys(states, key)):
            return False
        codecs = [self.state, self.key]
        is_tight = codecs == [
            kind and Packing.of(kind.spans) for kind in (self.state_type, self.key_type)
        ]
        return is_tight or self._codecs_hold(states, key)

    def _holds_keys(self, states: Sequence[State], key: Key) -> bool:
        if self.key_type is None:
            return True
        keys = list(map(key, states)) if key else states
        try:
            for each in () if self.key_type.holds(keys) else keys:
                self.key_type.put(each, [])
        except Misfit:
            return False
        return True

    def retyped(self, state_type: Type, key_type: Type | None) -> "Layout":
        """Return the layout of wider types."""
        if key_type is None and state_type.is_ambiguous:
            key_type = state_type.erased()
        return _layout(state_type, key_type, self.is_keyed, self.constants)

    def _codecs_hold(self, states: Sequence[State], key: Key) -> bool:
        pairs = zip(self._slots(states, key), (self.state, self.key), strict=False)
        return all(
            low <= least and most <= high
            for slots, codec in pairs
            if codec
            for (least, most), (low, high) in zip(spans_of(slots), codec.spans, strict=True)
        )

    def with_codec(self, codec: Codec) -> "Layout":
        """Return a layout in which flat states are packed in another way."""
        return replace(self, state_type=_with_spans(self.state_type, codec.spans), state=codec)

    @property
    def sight(self) -> Sight:
        """How the types of states are inferred."""
        return Sight(self.is_keyed, self.constants)

    @cached_property
    def is_flat(self) -> bool:
        """Whether a state is its own key, and is an integer or a fixed tuple, a slot for each."""
        return self.key is None and _is_flat(self.state_type)

    @property
    def key_words(self) -> int:
        """The words at the head of a row that tell states apart."""
        return (self.key or self.state).words

    @property
    def state_at(self) -> int:
        """Where the state begins in a row."""
        return self.key.words if self.key else 0

    @property
    def width(self) -> int:
        """The words in a row."""
        return self.state_at + self.state.words

    def slots(self, states: Sequence[State]) -> Slots:
        """Return the slots of states that fit but for the sizes of their numbers."""
        return self.state_type.pack(states)

    def _slots(self, states: Sequence[State], key: Key) -> list[Slots]:
        both = [self.state_type.pack(states)]
        if self.key_type is not None:
            both.append(self.key_type.pack(list(map(key, states)) if key else states))
        return both

    def encode(self, states: Sequence[State], key: Key = None) -> Words:
        """Return the rows of states that fit."""
        slots, *keys = self._slots(states, key)
        words = self.state.pack(slots)
        return np.hstack([self.key.pack(*keys), words]) if self.key else words

    def encode_keys(self, keys: Sequence[Hashable]) -> Words:
        """Return the heads of the rows of states with these keys, which fit."""
        return (self.key or self.state).pack((self.key_type or self.state_type).pack(keys))

    def key_row(self, key: Hashable) -> list[int] | None:
        """Return the head of the row whose key equals this one, or `None` if there can be none."""
        hash(key)
        slots: list[int] = []
        try:
            (self.key_type or self.state_type).put(key, slots)
        except Misfit:
            return None
        codec = self.key or self.state
        assert isinstance(codec, Packing)
        return codec.pack_one(slots)

    def _chunks(self, rows: Words) -> Iterator[slice]:
        step = _SLOTS_AT_ONCE // max(self.state_type.slots, 1) + 1
        return (slice(first, first + step) for first in range(0, len(rows), step))

    def _unpacked(self, rows: Words) -> Iterator[Slots]:
        for chunk in self._chunks(rows):
            yield self.state.unpack(rows[chunk, self.state_at : self.width])

    def decode(self, rows: Words) -> list[State]:
        """Return the states in rows."""
        states: list[State] = []
        for slots in self._unpacked(rows):
            states += self.state_type.unpack(slots)
        return states

    def decode_keys(self, rows: Words) -> list[Any]:
        """Return the keys in rows."""
        if self.key and self.key_type and (self.is_keyed or rows.shape[1] < self.width):
            return self.key_type.unpack(self.key.unpack(rows))
        return self.decode(rows)

    @property
    def recoding_effort(self) -> float:
        """About how many seconds `recoded` takes for a row."""
        slots = self.state_type.slots + (self.key_type.slots if self.key_type else 0)
        return _SECONDS_FOR_A_ROW + _SECONDS_FOR_A_SLOT * slots

    def recoded(self, rows: Words, old: "Layout") -> Words:
        """Return the rows of a narrower layout in this one."""
        result = np.empty((len(rows), self.width), np.uint64)
        for chunk in self._chunks(rows):
            slots = old.state.unpack(rows[chunk, old.state_at : old.width])
            moved = adapted(self.state_type, old.state_type, slots)
            result[chunk, self.state_at :] = self.state.pack(moved)
            if self.key and self.key_type:
                slots = old.key.unpack(rows[chunk]) if old.key else slots
                moved = adapted(self.key_type, old.key_type or old.state_type, slots)
                result[chunk, : self.state_at] = self.key.pack(moved)
        return result

    def least_rows(self, chunks: Iterable[Words], pulse: Callable[[], object]) -> Words:
        """Choose the rows of `Exploration.farthest` from a layer, calling `pulse` now and then."""
        least = np.empty((0, self.width), np.uint64)
        for rows in (each[part, : self.width] for each in chunks for part in self._chunks(each)):
            pulse()
            both = np.vstack([least, rows])
            least = both[self._least_first(both)[:FARTHEST_SAMPLE]]
        return least

    def _least_first(self, rows: Words) -> Any:
        """Order integers, and tuples of them, as Python does, and other states by their words."""
        if _is_flat(self.state_type):
            slots = self.state.unpack(rows[:, self.state_at :])
            bound = np.partition(slots[:, 0], min(FARTHEST_SAMPLE, len(rows) - 1))[
                : FARTHEST_SAMPLE + 1
            ].max()
            near = np.flatnonzero(slots[:, 0] <= bound)
            return near[np.lexsort(slots[near].T[::-1])]
        if _has_only_integers(self.state_type):
            states = self.decode(rows)
            return heapq.nsmallest(FARTHEST_SAMPLE, range(len(rows)), key=states.__getitem__)
        return np.lexsort(rows.T[::-1])

    def least_states(self, chunks: Iterable[Words], pulse: Callable[[], object]) -> list[State]:
        """Do `least_rows`, and return their states."""
        return self.decode(self.least_rows(chunks, pulse))

    def saved(self) -> dict[str, Any]:
        """Return this layout as data for JSON, or raise `NotCompilable`."""
        parts = {"state": (self.state_type, self.state), "key": (self.key_type, self.key)}
        return {
            name: {"type": saving.saved(kind), "lows": list(codec.lows), "bits": list(codec.bits)}
            for name, (kind, codec) in parts.items()
            if kind and isinstance(codec, Packing)
        }

    @staticmethod
    def restored(data: dict[str, Any], like: "Layout", classes: Iterable[type] = ()) -> "Layout":
        """Undo `saved`, with the classes of a layout inferred now, or raise `LookupError`."""
        known = {kind.__qualname__: kind for kind in classes}
        known |= saving.classes_in([like.state_type, like.key_type or like.state_type])
        parts: list[Any] = []
        for part in (data[name] for name in ("state", "key") if name in data):
            packing = Packing(tuple(part["lows"]), tuple(part["bits"]))
            parts += [saving.restored(part["type"], known), packing]
        return replace(Layout(*parts), is_keyed=like.is_keyed, constants=like.constants)

    @staticmethod
    def of_integers(
        length: int | None,
        limbs: int,
        packing: Packing,
        key: tuple[int | None, Packing] | None = None,
        like: "Layout | None" = None,
    ) -> "Layout":
        """Return the layout of integers, or of tuples of them. They are bools where `like` has."""
        items = _integers(limbs, packing)
        if like and _is_flat(like.state_type) and like.state_type.slots == len(items):
            pairs = zip(items, _numbers(like.state_type), strict=True)
            items = [twin if twin.kind is bool and limbs == 1 else item for item, twin in pairs]
        state_type = Record(tuple, tuple(items)) if length else items[0]
        if key is None:
            return Layout(state_type, packing)
        keys = _integers(limbs, key[1])
        key_type = Record(tuple, tuple(keys)) if key[0] else keys[0]
        return Layout(state_type, packing, key_type, key[1], is_keyed=True)


def _layout(
    state_type: Type, key_type: Type | None, is_keyed: bool, constants: frozenset[type]
) -> Layout:
    if state_type.slots > MOST_SLOTS:
        raise Unpackable(
            f"a state has over {MOST_SLOTS:,} parts: keep out of it what does not change"
        )
    key = Packing.of(key_type.spans) if key_type else None
    return Layout(state_type, Packing.of(state_type.spans), key_type, key, is_keyed, constants)


@contextmanager
def _blaming(states: Sequence[State], key: Key) -> Iterator[None]:
    """Name a state that cannot be packed."""
    try:
        yield
    except Unpackable as error:
        odd = states[-1]
        for state in states[:1000]:
            try:
                infer([state], Sight(key is not None))
            except Unpackable:
                odd = state
                break
        raise Unpackable(
            f"the state {' '.join(brief(odd).split())} cannot be packed: {error}"
        ) from None


def _numbers(kind: Type) -> list[Number]:
    """Return the items of a flat type, and nothing for any other."""
    items: Sequence[Type] = [kind]
    if isinstance(kind, Record) and kind.kind is tuple:
        items = kind.items
    elif isinstance(kind, SequenceType) and kind.kind is tuple and kind.is_fixed:
        items = [kind.item] * kind.capacity
    numbers = [n for n in items if isinstance(n, Number) and n.kind in (int, bool) and n.limbs == 1]
    return numbers if len(numbers) == len(items) else []


def _is_flat(kind: Type) -> bool:
    return bool(_numbers(kind))


def _has_only_integers(kind: Type) -> bool:
    items = kind.parts if kind.parts and getattr(kind, "kind", None) is tuple else [kind]
    options = [option for item in items for option in options_of(item)]
    return all(isinstance(option, Number) and option.kind in (int, bool) for option in options)


def _with_spans(kind: Type, spans: Sequence[Span]) -> Type:
    if isinstance(kind, SequenceType):
        return replace(kind, item=_with_spans(kind.item, [hull(spans)]))
    pairs = zip(_numbers(kind), spans, strict=True)
    items = [item if item.kind is bool else Number(int, span) for item, span in pairs]
    return Record(tuple, tuple(items)) if isinstance(kind, Record) else items[0]


def _integers(limbs: int, packing: Packing) -> list[Number]:
    spans = packing.spans
    groups = [spans[first : first + limbs][::-1] for first in range(0, len(spans), limbs)]
    ends = [
        [sum(span[end] << LIMB_BITS * at for at, span in enumerate(group)) for end in (0, 1)]
        for group in groups
    ]
    return [Number(int, (low, high), limbs) for low, high in ends]


def _roomy(kind: Type, spare: Sequence[int]) -> Type:
    """Spend the bits that a type leaves over in its last word on room for its numbers to grow."""
    words = Packing.of(kind.spans).words
    alike = _pooled(kind)
    kind = alike if Packing.of(alike.spans).words == words else kind
    wider = (kind.stretched(bits) for bits in (*spare, 0))
    return next((each for each in wider if Packing.of(each.spans).words <= words), kind)


def _pooled(kind: Type) -> Type:
    """Give the integers of each tuple one span: those that have hardly moved yet do not show it."""
    kind = kind.rebuilt(_pooled)
    if not (isinstance(kind, Record) and kind.kind in (tuple, list, complex)):
        return kind
    pooled: dict[Hashable, Type] = {}
    for item in kind.items:
        if isinstance(item, Number) and item.span and item.limbs == 1:
            pooled[item.kind] = join(pooled.get(item.kind, item), item)
    return kind.rebuilt(
        lambda item: join(item, pooled.get(item.family, item)) if isinstance(item, Number) else item
    )

"""Python's states as packed rows, and back."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import NotCompilable
from brushfire.search.compiler import TooNarrow
from brushfire.search.compiler.form import Form
from brushfire.search.engines.compiled.codecs import Packing, Slots, Words, spans_of, stretched
from brushfire.search.engines.compiled.expander import Layout
from brushfire.search.problem import State
from brushfire.search.results import FARTHEST_SAMPLE

CHUNK = 1 << 16  # rows handled in NumPy at once
_SLOTS_AT_ONCE = 1 << 17  # unpacked, a row may be 64 times as large
_GROWTH = 4

KeyOf = Callable[[State], Hashable]


def slots_of(form: Form, states: Sequence[State]) -> Slots:
    """Return the slots of states, or of keys, or raise `NotCompilable`."""
    rows = [form.row(state) for state in states]
    if None in rows:
        odd = states[rows.index(None)]
        is_alike = Form.of(odd, form.limbs) == form
        raise (TooNarrow if is_alike else NotCompilable)(
            f"{brief(odd)} is {'too large' if is_alike else 'not shaped like the start'}: keep"
            " every state an integer below 2**249, or a tuple of them of one length"
        )
    return np.array(rows, np.int64).reshape(len(rows), form.slots)


@dataclass(frozen=True)
class Coding:
    """The form of states, the form of keys if they differ, and how both lie in a row."""

    state_form: Form
    key_form: Form | None
    layout: Layout

    @staticmethod
    def covering(
        state_form: Form, key_form: Form | None, states: Sequence[State], key_of: KeyOf
    ) -> "Coding":
        """Choose a packing for these states and others like them."""
        both = _slots_and_keys(state_form, key_form, states, key_of)
        packings = (Packing.of_orders(each) or Packing.covering(spans_of(each)) for each in both)
        return Coding(state_form, key_form, Layout(*packings))

    @property
    def packings(self) -> list[Packing]:
        """The state's packing, and the key's if there is one."""
        return [
            codec for codec in (self.layout.state, self.layout.key) if isinstance(codec, Packing)
        ]

    def widened(self, states: Sequence[State], key_of: KeyOf) -> "Coding":
        """Return a coding for all that this one holds and for more states: this one, if it can."""
        if not states:
            return self
        wider = []
        both = _slots_and_keys(self.state_form, self.key_form, states, key_of)
        for packing, slots in zip(self.packings, both, strict=True):
            pairs = zip(packing.spans, spans_of(slots), strict=True)
            spans = [stretched(span, need, _GROWTH) for span, need in pairs]
            wider.append(packing if spans == packing.spans else Packing.covering(spans))
        return self if wider == self.packings else replace(self, layout=Layout(*wider))

    def encode(self, states: Sequence[State], key_of: KeyOf) -> Words:
        """Return the rows of states that fit."""
        slots, *keys = _slots_and_keys(self.state_form, self.key_form, states, key_of)
        packed = [self.layout.state.pack(slots)]
        return np.hstack([self.layout.key.pack(*keys), *packed] if self.layout.key else packed)

    def encode_keys(self, keys: Sequence[Hashable]) -> Words:
        """Return the heads of the rows of states with these keys, which fit."""
        codec = self.layout.key or self.layout.state
        return codec.pack(slots_of(self.key_form or self.state_form, keys))

    def unpacked(self, rows: Words) -> Iterator[Slots]:
        """Yield the states' slots, a chunk at a time."""
        layout, step = self.layout, _SLOTS_AT_ONCE // max(self.state_form.slots, 1)
        for first in range(0, len(rows), step):
            yield layout.state.unpack(rows[first : first + step, layout.state_at : layout.width])

    def decode(self, rows: Words) -> list[State]:
        """Return the states in rows."""
        return [
            s for slots in self.unpacked(rows) for s in self.state_form.states(slots.T.tolist())
        ]

    def decode_keys(self, rows: Words) -> list[Any]:
        """Return the keys in rows."""
        slots = (self.layout.key or self.layout.state).unpack(rows)
        return (self.key_form or self.state_form).states(slots.T.tolist())

    def least_states(self, chunks: Iterable[Words], pulse: Callable[[], object]) -> list[State]:
        """Choose `Exploration.farthest` from a layer, calling `pulse` now and then."""
        least = np.empty((0, self.state_form.slots), np.int64)
        for slots in (slots for rows in chunks for slots in self.unpacked(rows)):
            pulse()
            if len(least) == FARTHEST_SAMPLE:
                slots = slots[slots[:, 0] <= least[-1, 0]]
            both = np.vstack([least, slots])
            least = both[np.lexsort(both.T[::-1])[:FARTHEST_SAMPLE]]
        return self.state_form.states(least.T.tolist())


def _slots_and_keys(
    state_form: Form, key_form: Form | None, states: Sequence[State], key_of: KeyOf
) -> list[Slots]:
    both = [slots_of(state_form, states)]
    return [*both, slots_of(key_form, [key_of(state) for state in states])] if key_form else both


def recoded(rows: Words, old: Layout, new: Layout) -> Words:
    """Return rows in another layout."""
    result = np.empty((len(rows), new.width), np.uint64)
    step = _SLOTS_AT_ONCE // max(old.state.unpack(rows[:0, old.state_at :]).shape[1], 1)
    for first in range(0, len(rows), step):
        source, target = rows[first : first + step], result[first : first + step]
        target[:, new.state_at :] = new.state.pack(old.state.unpack(source[:, old.state_at :]))
        if old.key and new.key:
            target[:, : new.state_at] = new.key.pack(old.key.unpack(source))
    return result

"""Python's states as packed rows, and back."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import NotCompilable
from brushfire.search.compiler.form import Form
from brushfire.search.problem import State
from brushfire.search.results import FARTHEST_SAMPLE
from brushfire.search.states.codecs import Codec, Packing, Slots, Words, spans_of, stretched

_SLOTS_AT_ONCE = 1 << 17  # unpacked, a row may be 64 times as large
_GROWTH = _WIDE_LIMBS = 4

Key = Callable[[State], Hashable] | None


def _slots(form: Form, states: Sequence[State]) -> Slots:
    rows = [form.row(state) for state in states]
    if None in rows:
        odd = states[rows.index(None)]
        is_alike = Form.of(odd, form.limbs) == form
        raise NotCompilable(
            f"{brief(odd)} is {'too large' if is_alike else 'not shaped like the start'}: keep"
            " every state an integer below 2**249, or a tuple of them of one length"
        )
    return np.array(rows, np.int64).reshape(len(rows), form.slots)


def _parts(states: Sequence[State], key: Key) -> list[Sequence[Any]]:
    return [states] if key is None else [states, [key(state) for state in states]]


def _forms(parts: list[Sequence[Any]], limbs: int) -> list[Form]:
    forms = [Form.of(part[0], limbs) or Form(None, limbs) for part in parts]
    fits = all(form.row(each) for form, part in zip(forms, parts, strict=True) for each in part)
    return forms if fits or limbs > 1 else _forms(parts, _WIDE_LIMBS)


@dataclass(frozen=True)
class Layout:
    """What a row holds: key words, then the state if there is a key."""

    forms: tuple[Form, ...]
    state: Codec
    key: Codec | None = None

    @staticmethod
    def of(states: Sequence[State], key: Key = None) -> "Layout":
        """Choose a packing for these states and others like them."""
        parts = _parts(states, key)
        forms = _forms(parts, 1)
        both = map(_slots, forms, parts)
        packings = (Packing.of_orders(each) or Packing.covering(spans_of(each)) for each in both)
        return Layout(tuple(forms), *packings)

    @property
    def key_words(self) -> int:
        return (self.key or self.state).words

    @property
    def state_at(self) -> int:
        return self.key.words if self.key else 0

    @property
    def width(self) -> int:
        return self.state_at + self.state.words

    @property
    def _packings(self) -> list[Packing]:
        return [codec for codec in (self.state, self.key) if isinstance(codec, Packing)]

    def widened(self, states: Sequence[State], key: Key = None) -> "Layout":
        if not states:
            return self
        wider, parts = [], _parts(states, key)
        limbs = _forms(parts, self.forms[0].limbs)[0].limbs
        forms = tuple(replace(form, limbs=limbs) for form in self.forms)
        for packing, form, old, part in zip(self._packings, forms, self.forms, parts, strict=True):
            held = packing.spans
            if form != old:
                held = [span for _ in held for span in [(-(2**63), 2**63 - 1)] * _WIDE_LIMBS]
            pairs = zip(held, spans_of(_slots(form, part)), strict=True)
            spans = [stretched(span, need, _GROWTH) for span, need in pairs]
            wider.append(packing if spans == packing.spans else Packing.covering(spans))
        return self if wider == self._packings else Layout(forms, *wider)

    def slots(self, states: Sequence[State]) -> Slots:
        return _slots(self.forms[0], states)

    def with_codec(self, codec: Codec) -> "Layout":
        return replace(self, state=codec)

    def encode(self, states: Sequence[State], key: Key = None) -> Words:
        packed = self.state.pack(self.slots(states))
        return np.hstack([self.encode_keys(list(map(key, states))), packed]) if key else packed

    def encode_keys(self, keys: Sequence[Hashable]) -> Words:
        return (self.key or self.state).pack(_slots(self.forms[-1], keys))

    def key_row(self, key: Any) -> list[int] | None:
        slots = self.forms[-1].row(key) or self.forms[-1].row(_as_integers(key))
        return self._packings[-1].pack_one(slots) if slots else None

    def _unpacked(self, rows: Words) -> Iterator[Slots]:
        step = _SLOTS_AT_ONCE // self.forms[0].slots
        for first in range(0, len(rows), step):
            yield self.state.unpack(rows[first : first + step, self.state_at : self.width])

    def decode(self, rows: Words) -> list[State]:
        return [s for slots in self._unpacked(rows) for s in self.forms[0].states(slots.T.tolist())]

    def decode_keys(self, rows: Words) -> list[Any]:
        return self.forms[-1].states((self.key or self.state).unpack(rows).T.tolist())

    def least_rows(self, chunks: Iterable[Words], pulse: Callable[[], object]) -> Words:
        least = np.empty((0, self.width), np.uint64)
        for rows in chunks:
            pulse()
            both = np.vstack([least, rows])
            least = both[np.lexsort(self.state.unpack(both[:, self.state_at :]).T[::-1])]
            least = least[:FARTHEST_SAMPLE]
        return least

    def least_states(self, chunks: Iterable[Words], pulse: Callable[[], object]) -> list[State]:
        least = np.empty((0, self.forms[0].slots), np.int64)
        for slots in (slots for rows in chunks for slots in self._unpacked(rows)):
            pulse()
            if len(least) == FARTHEST_SAMPLE:
                slots = slots[slots[:, 0] <= least[-1, 0]]
            both = np.vstack([least, slots])
            least = both[np.lexsort(both.T[::-1])[:FARTHEST_SAMPLE]]
        return self.forms[0].states(least.T.tolist())

    def recoded(self, rows: Words, old: "Layout") -> Words:
        result = np.empty((len(rows), self.width), np.uint64)
        step = _SLOTS_AT_ONCE // old.forms[0].slots
        for first in range(0, len(rows), step):
            source, target = rows[first : first + step], result[first : first + step]
            slots = old.state.unpack(source[:, old.state_at :])
            slots = slots if old.forms == self.forms else self.slots(old.decode(source))
            target[:, self.state_at :] = self.state.pack(slots)
            if old.key and self.key:
                target[:, : self.state_at] = self.encode_keys(old.decode_keys(source))
        return result

    def saved(self) -> dict[str, Any]:
        return {
            name: {"length": form.length, "limbs": form.limbs, "lows": p.lows, "bits": p.bits}
            for name, form, p in zip(("state", "key"), self.forms, self._packings, strict=False)
        }

    @staticmethod
    def restored(data: dict[str, Any], like: "Layout | None" = None) -> "Layout":
        parts = [data[name] for name in ("state", "key") if name in data]
        forms = tuple(Form(part["length"], part["limbs"]) for part in parts)
        return Layout(forms, *(Packing(tuple(part["lows"]), tuple(part["bits"])) for part in parts))

    @staticmethod
    def of_integers(
        length: int | None,
        limbs: int,
        packing: Packing,
        key: tuple[int | None, Packing] | None,
        like: "Layout",
    ) -> "Layout":
        if key is None:
            return Layout((Form(length, limbs),), packing)
        return Layout((Form(length, limbs), Form(key[0], limbs)), packing, key[1])


def _as_integers(key: Any) -> Any:
    hash(key)
    try:
        twin = tuple(map(int, key)) if isinstance(key, tuple) else int(key)
    except (TypeError, ValueError, OverflowError):
        return None
    return twin if twin == key else None

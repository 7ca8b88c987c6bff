"""Ways to hold rows of slots in machine words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Slots = NDArray[np.int64]  # a row for each state
Words = NDArray[np.uint64]  # a row for each state
Span = tuple[int, int]  # the least and the greatest value of a slot

WORD = 64
LEAST, GREATEST = -(1 << 63), (1 << 63) - 1
_MOST_PERMUTED = 14  # the weight of every pair of slots must fit 32 bits


def spans_of(slots: Slots) -> list[Span]:
    """Return the span of each column."""
    return list(zip(slots.min(axis=0).tolist(), slots.max(axis=0).tolist(), strict=True))


def hull(spans: Sequence[Span]) -> Span:
    """Return the span that covers several."""
    return min(low for low, _ in spans), max(high for _, high in spans)


def stretched(span: Span, to: Span, factor: int, limits: Span = (LEAST, GREATEST)) -> Span:
    """Cover another span, growing by a factor at least if at all, so that growth soon ends."""
    (low, high), extra = span, (span[1] - span[0] + 1) * (factor - 1)
    return (
        low if to[0] >= low else max(min(to[0], low - extra), limits[0]),
        high if to[1] <= high else min(max(to[1], high + extra), limits[1]),
    )


class Field(NamedTuple):
    """Where a slot lies in a row of words, and what is taken from it first."""

    word: int
    shift: int
    low: int
    mask: int


@dataclass(frozen=True)
class Packing:
    """Each slot, less its `low`, in so many `bits`. No slot lies across two words."""

    lows: tuple[int, ...]
    bits: tuple[int, ...]

    @staticmethod
    def of(spans: Sequence[Span]) -> "Packing":
        """Use as few bits as the spans need."""
        bits = tuple((high - low).bit_length() for low, high in spans)
        pairs = zip(spans, bits, strict=True)
        return Packing(tuple(min(low, GREATEST + 1 - (1 << n)) for (low, _), n in pairs), bits)

    @staticmethod
    def of_orders(slots: Slots) -> "Packing | None":
        """Use four bits a slot if all states are orders of the same few consecutive values.

        The dense search can rank states that are packed so.
        """
        if not 1 < (size := slots.shape[1]) <= _MOST_PERMUTED:
            return None
        low = int(slots[0].min())
        is_ordering = (np.sort(slots) - low == np.arange(size)).all()
        return Packing((low,) * size, (4,) * size) if is_ordering and low < GREATEST - 16 else None

    @property
    def spans(self) -> list[Span]:
        """The values that each slot can hold."""
        return [(low, low + mask) for _, _, low, mask in self.fields]

    @cached_property
    def fields(self) -> list[Field]:
        """Each slot's place."""
        fields, word, shift = [], 0, 0
        for low, bits in zip(self.lows, self.bits, strict=True):
            if shift + bits > WORD:
                word, shift = word + 1, 0
            fields.append(Field(word, shift if bits else 0, low, (1 << bits) - 1))
            shift += bits
        return fields

    @property
    def words(self) -> int:
        """The words in a row."""
        return self.fields[-1].word + 1 if self.fields else 1

    def pack_one(self, slots: Sequence[int]) -> list[int] | None:
        """Pack a state, or return `None` if it does not fit."""
        words = [0] * self.words
        for value, (word, shift, low, mask) in zip(slots, self.fields, strict=True):
            if not 0 <= value - low <= mask:
                return None
            words[word] |= value - low << shift
        return words

    def pack(self, slots: Slots) -> Words:
        """Pack states that fit."""
        words = np.zeros((len(slots), self.words), np.uint64)
        for column, (word, shift, low, _) in zip(slots.T, self.fields, strict=True):
            words[:, word] |= (column - low).view(np.uint64) << shift
        return words

    def unpack(self, words: Words) -> Slots:
        """Undo `pack`."""
        columns = np.empty((len(self.lows), len(words)), np.int64)
        for column, (word, shift, low, mask) in zip(columns, self.fields, strict=True):
            np.add((words[:, word] >> shift & mask).view(np.int64), low, out=column)
        return columns.T


@dataclass(frozen=True)
class MixedRadix:
    """Numbers states from 0 to `count - 1`. Each slot is a digit, and the first changes fastest."""

    spans: Sequence[Span]
    words = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "spans", tuple(self.spans))

    @cached_property
    def lows(self) -> list[int]:
        """What is taken from each slot to make its digit."""
        return [low for low, _ in self.spans]

    @cached_property
    def radices(self) -> list[int]:
        """How many values each digit has."""
        return [high - low + 1 for low, high in self.spans]

    @cached_property
    def weights(self) -> list[int]:
        """What each digit counts for."""
        return [math.prod(self.radices[:place]) for place in range(len(self.spans))]

    @property
    def count(self) -> int:
        """The number of ranks."""
        return math.prod(self.radices)

    def pack(self, slots: Slots) -> Words:
        """Pack states that fit."""
        ranks: Slots = (slots - np.array(self.lows, np.int64)) @ np.array(self.weights, np.int64)
        return ranks.view(np.uint64)[:, None]

    def unpack(self, words: Words) -> Slots:
        """Undo `pack`."""
        digits = words.view(np.int64) // np.array(self.weights) % np.array(self.radices)
        slots: Slots = digits + np.array(self.lows)
        return slots


Codec = Packing | MixedRadix

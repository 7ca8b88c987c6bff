"""Ways to hold a state's slots in machine words. Each has a native form and a NumPy form."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from brushfire.search.compiler.ir import MISFIT, Function

Slots = NDArray[np.int64]  # a row for each state
Words = NDArray[np.uint64]  # a row for each state
Span = tuple[int, int]  # the least and the greatest value of a slot

_WORD = 64
_LEAST, _GREATEST = -(1 << 63), (1 << 63) - 1
_MOST_PERMUTED = 14  # the weight of every pair of slots must fit 32 bits


class Codec(Protocol):
    """Packs rows of slots into rows of words."""

    @property
    def words(self) -> int:
        """The words in a row."""

    def pack(self, slots: Slots) -> Words:
        """Pack states that fit."""

    def unpack(self, words: Words) -> Slots:
        """Undo `pack`."""

    def write_pack(self, code: Function, slots: list[str]) -> list[str]:
        """Write the instructions that pack one state, or return MISFIT."""

    def write_unpack(self, code: Function, words: list[str]) -> list[str]:
        """Write the instructions that unpack one state."""


def spans_of(slots: Slots) -> list[Span]:
    """Return the span of each column."""
    return list(zip(slots.min(axis=0).tolist(), slots.max(axis=0).tolist(), strict=True))


def hull(spans: Sequence[Span]) -> Span:
    """Return the span that covers several."""
    return min(low for low, _ in spans), max(high for _, high in spans)


def stretched(span: Span, to: Span, factor: int) -> Span:
    """Cover another span, growing by a factor at least if at all, so that growth soon ends."""
    (low, high), extra = span, (span[1] - span[0] + 1) * (factor - 1)
    return (
        low if to[0] >= low else max(min(to[0], low - extra), _LEAST),
        high if to[1] <= high else min(max(to[1], high + extra), _GREATEST),
    )


@dataclass(frozen=True)
class Packing:
    """Each slot, less its `low`, in so many `bits`. No slot lies across two words."""

    lows: tuple[int, ...]
    bits: tuple[int, ...]

    @staticmethod
    def of_orders(slots: Slots) -> "Packing | None":
        """Use four bits a slot if all states are orders of the same few consecutive values.

        The dense search can rank states that are packed so.
        """
        size, low = slots.shape[1], int(slots[0].min())
        is_ordering = 1 < size <= _MOST_PERMUTED and (np.sort(slots) - low == np.arange(size)).all()
        return Packing((low,) * size, (4,) * size) if is_ordering and low < _GREATEST - 16 else None

    @staticmethod
    def covering(spans: Sequence[Span]) -> "Packing":
        """Use as few words as the spans need, and spend their spare bits on room to grow."""
        tight = Packing._exactly(spans, 0)
        alike = [hull(spans)] * len(spans)
        if Packing._exactly(alike, 0).words == tight.words:
            spans = alike
        roomy = (Packing._exactly(spans, extra) for extra in (64, 24, 12, 6, 3, 2, 1))
        return next(
            (each for each in roomy if each.words == tight.words), Packing._exactly(spans, 0)
        )

    @staticmethod
    def _exactly(spans: Sequence[Span], extra: int) -> "Packing":
        lows, widths = [], []
        for low, high in spans:
            bits = min((high - low).bit_length() + extra, _WORD)
            slack = (1 << bits) - 1 - (high - low)
            low = 0 if 0 <= low <= slack and bits < _WORD else low - slack // 2
            lows.append(min(max(low, _LEAST), _GREATEST + 1 - (1 << bits)))
            widths.append(bits)
        return Packing(tuple(lows), tuple(widths))

    @property
    def spans(self) -> list[Span]:
        """The values that each slot can hold."""
        return [(low, low + mask) for _, _, low, mask in self._fields]

    @cached_property
    def _fields(self) -> list[tuple[int, int, int, int]]:
        """Each slot's word, shift, low and mask."""
        fields, word, shift = [], 0, 0
        for low, bits in zip(self.lows, self.bits, strict=True):
            if shift + bits > _WORD:
                word, shift = word + 1, 0
            fields.append((word, shift if bits else 0, low, (1 << bits) - 1))
            shift += bits
        return fields

    @property
    def words(self) -> int:
        """The words in a row."""
        return self._fields[-1][0] + 1

    def pack_one(self, slots: Sequence[int]) -> list[int] | None:
        """Pack a state, or return `None` if it does not fit."""
        words = [0] * self.words
        for value, (word, shift, low, mask) in zip(slots, self._fields, strict=True):
            if not 0 <= value - low <= mask:
                return None
            words[word] |= value - low << shift
        return words

    def pack(self, slots: Slots) -> Words:
        """Pack states that fit."""
        words = np.zeros((len(slots), self.words), np.uint64)
        for column, (word, shift, low, _) in zip(slots.T, self._fields, strict=True):
            words[:, word] |= (column - low).view(np.uint64) << shift
        return words

    def unpack(self, words: Words) -> Slots:
        """Undo `pack`."""
        columns = np.empty((len(self.lows), len(words)), np.int64)
        for column, (word, shift, low, mask) in zip(columns, self._fields, strict=True):
            np.add((words[:, word] >> shift & mask).view(np.int64), low, out=column)
        return columns.T

    def write_pack(self, code: Function, slots: list[str]) -> list[str]:
        """Write the instructions that pack one state, or return MISFIT."""
        parts: list[list[str]] = [[] for _ in range(self.words)]
        excess = []
        for slot, (word, shift, low, mask) in zip(slots, self._fields, strict=True):
            value = code.get(f"sub i64 {slot}, {low}")
            excess.append(code.get(f"and i64 {value}, {_signed(~mask)}"))
            parts[word].append(code.get(f"shl i64 {value}, {shift}"))
        code.exit_if(code.get(f"icmp ne i64 {code.fold('or i64', excess, '0')}, 0"), MISFIT)
        return [code.fold("or i64", word, "0") for word in parts]

    def write_unpack(self, code: Function, words: list[str]) -> list[str]:
        """Write the instructions that unpack one state."""
        slots = []
        for word, shift, low, mask in self._fields:
            value = code.get(
                f"and i64 {code.get(f'lshr i64 {words[word]}, {shift}')}, {_signed(mask)}"
            )
            slots.append(code.get(f"add i64 {value}, {low}"))
        return slots


def _signed(word: int) -> int:
    return (word - _LEAST) % (1 << _WORD) + _LEAST


class MixedRadix:
    """Numbers states from 0 to `count - 1`. Each slot is a digit, and the first changes fastest."""

    words = 1

    def __init__(self, spans: Sequence[Span]) -> None:
        self.spans = list(spans)
        self._lows = [low for low, _ in spans]
        self._radices = [high - low + 1 for low, high in spans]
        self._weights = [math.prod(self._radices[:place]) for place in range(len(spans))]
        self.count = math.prod(self._radices)

    def pack(self, slots: Slots) -> Words:
        """Pack states that fit."""
        ranks: Slots = (slots - np.array(self._lows)) @ np.array(self._weights)
        return ranks.view(np.uint64)[:, None]

    def unpack(self, words: Words) -> Slots:
        """Undo `pack`."""
        digits = words.view(np.int64) // np.array(self._weights) % np.array(self._radices)
        slots: Slots = digits + np.array(self._lows)
        return slots

    def write_pack(self, code: Function, slots: list[str]) -> list[str]:
        """Write the instructions that rank one state, or return MISFIT."""
        over, terms = [], []
        for slot, low, radix, weight in zip(
            slots, self._lows, self._radices, self._weights, strict=True
        ):
            digit = code.get(f"sub i64 {slot}, {low}")
            over.append(code.get(f"icmp uge i64 {digit}, {radix}"))
            terms.append(code.get(f"mul i64 {digit}, {weight}"))
        code.exit_if(code.fold("or i1", over, "false"), MISFIT)
        return [code.fold("add i64", terms, "0")]

    def write_unpack(self, code: Function, words: list[str]) -> list[str]:
        """Write the instructions that give the state of a rank."""
        # Saying that the rank is small lets a division become one short multiplication.
        rest, slots = code.get(f"and i64 {words[0]}, {(1 << self.count.bit_length()) - 1}"), []
        for low, radix in zip(self._lows, self._radices, strict=True):
            slots.append(code.get(f"add i64 {code.get(f'urem i64 {rest}, {radix}')}, {low}"))
            rest = code.get(f"udiv i64 {rest}, {radix}")
        return slots

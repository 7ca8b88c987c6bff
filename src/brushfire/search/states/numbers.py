"""Bools, integers and floats, Python's own and NumPy's."""

import math
import numbers
import struct
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from brushfire.search.states.codecs import GREATEST, LEAST, Slots, Span, stretched
from brushfire.search.states.tree import Misfit, Sight, Type, Unpackable, are_all, recognises

LIMB_BITS, MOST_LIMBS = 62, 4
LIMB_MASK = (1 << LIMB_BITS) - 1
EXACT_FLOATS = 2**53  # up to here a float holds every integer
_WIDEST = (1 << LIMB_BITS * (MOST_LIMBS - 1) + 63) - 1
_GROWTH = 4

BOOLS = frozenset((bool, np.bool_))
FLOATS = frozenset((float, np.float64, np.float32))
INTEGERS = frozenset((int, *(np.dtype(letter).type for letter in "bBhHiIlLqQ")))
NUMBERS = BOOLS | FLOATS | INTEGERS


@dataclass(frozen=True)
class Number(Type):
    """A number of one class, within a span. A float has a span only while all its values are whole.

    An integer that one slot cannot hold has several `limbs`, from high to low.
    """

    kind: type = int
    span: Span | None = None
    limbs: int = 1

    @staticmethod
    def of(kind: type, low: int, high: int) -> "Number":
        """Return the type of the whole numbers in a span."""
        size = max(high, ~low).bit_length()
        if kind in FLOATS:
            return Number(kind, (low, high) if size <= 53 else None)
        if size > _WIDEST.bit_length():
            raise Unpackable(
                f"it has an integer of {size} bits: keep each below 2**249, or split it in a tuple"
            )
        return Number(kind, (low, high), max(-(-(size - 63) // LIMB_BITS), 0) + 1)

    @property
    def family(self) -> Hashable:
        return self.kind

    def _limits(self) -> Span:
        """Return how far the span may be stretched without a reason."""
        if self.kind in FLOATS:
            return 1 - EXACT_FLOATS, EXACT_FLOATS - 1
        shift = LIMB_BITS * (self.limbs - 1)
        return LEAST << shift, (GREATEST + 1 << shift) - 1

    def joined(self, other: "Number", grow: bool) -> Type:
        if self.span is None or other.span is None:
            return Number(self.kind)
        if self.span[0] <= other.span[0] and other.span[1] <= self.span[1]:
            return self
        least = Number.of(self.kind, *stretched(self.span, other.span, 1, (-_WIDEST - 1, _WIDEST)))
        span = stretched(self.span, other.span, _GROWTH if grow else 1, least._limits())
        return replace(least, span=span)

    def stretched(self, bits: int) -> Type:
        if self.span is None or self.kind in BOOLS:
            return self
        (low, high), (least, most) = self.span, self._limits()
        size = min(1 << (high - low).bit_length() + bits, most - least + 1)
        slack = size - 1 - (high - low)
        low = 0 if 0 <= low <= slack and size <= most + 1 else low - slack // 2
        low = min(max(low, least), most + 1 - size)
        return replace(self, span=(low, low + size - 1))

    def erased(self) -> Type:
        return replace(self, kind=int if self.span or self.kind not in FLOATS else float)

    def as_a(self, family: Hashable) -> Type:
        if family is complex:
            from brushfire.search.states.records import Record

            return Record(complex, (self.as_a(float), Number(float, (0, 0))))
        if family is not float or self.span is None:
            return Number(float) if family is float else self
        if (whole := Number.of(float, *self.span)).span is None:
            raise Unpackable("it has floats in one place with integers beyond 2**53: keep to one")
        return whole

    def everything(self, most: int) -> list[Any] | None:
        if self.span is None or self.span[1] - self.span[0] >= most:
            return None
        if self.kind not in (int, bool, float):
            return None
        return list(map(self.kind, range(self.span[0], self.span[1] + 1)))

    @cached_property
    def spans(self) -> list[Span]:
        low, high = self.span or (LEAST, GREATEST)
        shift = LIMB_BITS * (self.limbs - 1)
        return [(low >> shift, high >> shift), *[(0, LIMB_MASK)] * (self.limbs - 1)]

    def holds(self, values: Sequence[Any]) -> bool:
        if not values or not are_all(values, self.kind):
            return not values
        try:
            return self.joined(_infer(self.kind, values, Sight()), grow=False) == self  # type: ignore[arg-type]
        except Unpackable:
            return False

    def put(self, value: Any, out: list[int]) -> None:
        if type(value) is not int or self.span is None:
            value = self._equal_number(value)
        if self.span is None:
            out += struct.unpack("q", struct.pack("d", value + 0.0))  # the sum drops a zero's sign
        elif not self.span[0] <= value <= self.span[1]:
            raise Misfit
        elif self.limbs == 1:
            out.append(value)
        else:
            top, *lower = range(LIMB_BITS * (self.limbs - 1), -1, -LIMB_BITS)
            out += [value >> top, *(value >> shift & LIMB_MASK for shift in lower)]

    def _equal_number(self, value: Any) -> Any:
        if not isinstance(value, numbers.Number | np.bool_):
            raise Misfit
        real: Any = getattr(value, "real", value)
        try:
            twin = (int if self.span else float)(real)
        except (ValueError, OverflowError):
            raise Misfit from None
        if twin != value:
            raise Misfit
        return twin

    def pack(self, values: Sequence[Any]) -> Slots:
        if self.limbs > 1:
            return super().pack(values)
        if self.span is None:
            return (np.fromiter(values, np.float64, len(values)) + 0.0).view(np.int64)[:, None]
        return np.fromiter(values, np.int64, len(values))[:, None]

    def unpack(self, slots: Slots) -> list[Any]:
        column = slots[:, 0] if self.span else slots[:, 0].copy().view(np.float64)
        values: list[Any] = column.tolist()
        for limb in range(1, self.limbs):
            lower = slots[:, limb].tolist()
            values = [high << LIMB_BITS | low for high, low in zip(values, lower, strict=True)]
        return values if self.kind is int else list(map(self.kind, values))

    def adapt(self, old: "Number", slots: Slots) -> Slots | None:
        return slots if old.limbs == self.limbs and bool(old.span) == bool(self.span) else None

    def __str__(self) -> str:
        return self.kind.__name__ if self.kind in (bool, int, float) else f"np.{self.kind.__name__}"


@recognises(NUMBERS.__contains__)
def _infer(kind: type, values: Sequence[Any], sight: Sight) -> Type:
    if kind in BOOLS:
        return Number(kind, (0, 1))
    if kind in FLOATS:
        array = np.fromiter(values, np.float64, len(values))
        if np.isnan(array).any():
            raise Unpackable("it has a NaN, which equals nothing: use None or a number")
        if np.abs(array).max() == math.inf or (array != np.floor(array)).any():
            return Number(kind)
    return Number.of(kind, int(min(values)), int(max(values)))

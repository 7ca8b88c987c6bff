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

    An integer that one slot cannot hold has several `limbs`, from high to low. A float type
    `is_signed` once it holds -0.0, for which one with a span has a second slot.
    """

    kind: type = int
    span: Span | None = None
    limbs: int = 1
    is_signed: bool = False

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
        is_signed = self.is_signed or other.is_signed
        if self.span is None or other.span is None:
            return Number(self.kind, is_signed=is_signed)
        if self.span[0] <= other.span[0] and other.span[1] <= self.span[1]:
            return self if is_signed == self.is_signed else replace(self, is_signed=True)
        least = Number.of(self.kind, *stretched(self.span, other.span, 1, (-_WIDEST - 1, _WIDEST)))
        span = stretched(self.span, other.span, _GROWTH if grow else 1, least._limits())
        return replace(least, span=span, is_signed=is_signed)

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
        return Number(int if self.span or self.kind not in FLOATS else float, self.span, self.limbs)

    @property
    def is_ambiguous(self) -> bool:
        return self.is_signed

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
        if self.kind not in (int, bool, float) or self.is_signed:
            return None
        return list(map(self.kind, range(self.span[0], self.span[1] + 1)))

    @cached_property
    def spans(self) -> list[Span]:
        low, high = self.span or (LEAST, GREATEST)
        shift = LIMB_BITS * (self.limbs - 1)
        rest = [(0, 1)] if self.is_signed and self.span else [(0, LIMB_MASK)] * (self.limbs - 1)
        return [(low >> shift, high >> shift), *rest]

    def holds(self, values: Sequence[Any]) -> bool:
        if not values or not are_all(values, self.kind):
            return not values
        if self.kind is int and self.span:
            return bool(self.span[0] <= min(values) and max(values) <= self.span[1])
        try:
            return self.joined(_infer(self.kind, values, Sight()), grow=False) == self  # type: ignore[arg-type]
        except Unpackable:
            return False

    def put(self, value: Any, out: list[int]) -> None:
        is_minus_zero = self.is_signed and type(value) in FLOATS and bool(_minus_zeros(value))
        if type(value) is not int or self.span is None:
            value = self._equal_number(value)
        if self.span is None:
            out += struct.unpack("q", struct.pack("d", -0.0 if is_minus_zero else value or 0.0))
        elif not self.span[0] <= value <= self.span[1]:
            raise Misfit
        elif self.limbs == 1:
            out += (value, int(is_minus_zero)) if self.is_signed else (value,)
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
        if self.span and not self.is_signed:
            return np.fromiter(values, np.int64, len(values))[:, None]
        floats = np.fromiter(values, np.float64, len(values))
        if self.span:
            return np.column_stack([floats.astype(np.int64), _minus_zeros(floats)])
        return (floats if self.is_signed else floats + 0.0).view(np.int64)[:, None]  # -0 + 0 is 0

    def unpack(self, slots: Slots) -> list[Any]:
        column = slots[:, 0] if self.span else slots[:, 0].copy().view(np.float64)
        if self.span and self.is_signed:
            column = np.where(slots[:, 1], -0.0, column)
        values: list[Any] = column.tolist()
        for limb in range(1, self.limbs):
            lower = slots[:, limb].tolist()
            values = [high << LIMB_BITS | low for high, low in zip(values, lower, strict=True)]
        return values if self.kind is int else list(map(self.kind, values))

    def adapt(self, old: "Number", slots: Slots) -> Slots | None:
        if old.limbs != self.limbs or bool(old.span) != bool(self.span):
            return None
        if old.is_signed and not self.is_signed:
            return None
        return slots if old.slots == self.slots else np.pad(slots, ((0, 0), (0, 1)))

    def __str__(self) -> str:
        return self.kind.__name__ if self.kind in (bool, int, float) else f"np.{self.kind.__name__}"


def _minus_zeros(floats: Any) -> Any:
    return np.signbit(floats) & (floats == 0)


@recognises(NUMBERS.__contains__)
def _infer(kind: type, values: Sequence[Any], sight: Sight) -> Type:
    if kind in BOOLS:
        return Number(kind, (0, 1))
    if kind not in FLOATS:
        return Number.of(kind, int(min(values)), int(max(values)))
    array = np.fromiter(values, np.float64, len(values))
    if np.isnan(array).any():
        raise Unpackable("it has a NaN, which equals nothing: use None or a number")
    is_whole = np.abs(array).max() < math.inf and (array == np.floor(array)).all()
    plain = Number.of(kind, int(array.min()), int(array.max())) if is_whole else Number(kind)
    return replace(plain, is_signed=bool(_minus_zeros(array).any()))

"""Strings. A few that recur are symbols; others are sequences of letters from an alphabet."""

import string
from collections import abc
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from brushfire.search.states.codecs import Slots, Span
from brushfire.search.states.records import Record
from brushfire.search.states.sequences import MOST_SEPARATE, Sequence, capacity_for
from brushfire.search.states.symbols import Symbol
from brushfire.search.states.tree import Misfit, Sight, Type, recognises

_FEW_NAMES = 48
_RANGES = (string.digits, string.ascii_lowercase, string.ascii_uppercase)


@dataclass(frozen=True)
class Letter(Type):
    """A character of a string. Its slot is its place in the alphabet."""

    alphabet: str

    @property
    def family(self) -> Hashable:
        return Letter

    def joined(self, other: "Letter", grow: bool) -> Type:
        new = set(other.alphabet) - set(self.alphabet)
        if grow:  # one more digit or letter is seldom the last
            new |= {c for kin in _RANGES if new & set(kin) for c in kin} - set(self.alphabet)
        return Letter(self.alphabet + "".join(sorted(new)))

    def everything(self, most: int) -> list[Any] | None:
        return list(self.alphabet)

    @cached_property
    def spans(self) -> list[Span]:
        return [(0, max(len(self.alphabet) - 1, 0))]

    def holds(self, values: abc.Sequence[Any]) -> bool:
        return set(values) <= set(self.alphabet)

    def put(self, value: Any, out: list[int]) -> None:
        if (place := self.alphabet.find(value)) < 0:
            raise Misfit
        out.append(place)

    def pack(self, values: abc.Sequence[Any]) -> Slots:
        places = np.zeros(max(map(ord, self.alphabet), default=0) + 1, np.int64)
        places[codes_of(self.alphabet)] = np.arange(len(self.alphabet))
        found: Slots = places[codes_of(values if isinstance(values, str) else "".join(values))]
        return found[:, None]

    def unpack(self, slots: Slots) -> list[Any]:
        return list(map(self.alphabet.__getitem__, slots[:, 0].tolist()))

    def adapt(self, old: "Letter", slots: Slots) -> Slots | None:
        moved: Slots = self.pack(old.alphabet)[slots[:, 0]]
        return moved

    def __str__(self) -> str:
        return "letter"


def codes_of(text: str) -> Any:
    """Return a string's code points as an array."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


@recognises(lambda kind: kind is str)
def _infer(kind: type, values: abc.Sequence[Any], sight: Sight) -> Type:
    if not sight.spells:
        names = set(values)
        are_few = len(names) <= max(_FEW_NAMES, len(values) // 16)
        if are_few or sight.spells is False or max(map(len, names)) == 1:
            return Symbol(sorted(names))
    letters = set("".join(values))
    if len(letters & set(string.digits)) > 4:
        letters |= set(string.digits)
    letter, lengths = Letter("".join(sorted(letters))), list(map(len, values))
    is_fixed = min(lengths) == max(lengths)
    if is_fixed and lengths[0] <= MOST_SEPARATE:
        return Record(str, (letter,) * lengths[0])
    return Sequence(str, letter, lengths[0] if is_fixed else capacity_for(lengths), is_fixed)

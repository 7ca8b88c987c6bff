"""Constants that are told apart by a number: `None`, names, members of enums and other objects."""

from collections.abc import Hashable, Iterable, Sequence
from enum import Enum, Flag
from functools import cached_property
from types import BuiltinFunctionType, FunctionType, NoneType
from typing import Any

import numpy as np

from brushfire.compiler.program import classes
from brushfire.search.states.codecs import Slots, Span
from brushfire.search.states.tree import (
    Misfit,
    Sight,
    Type,
    Unpackable,
    infer,
    join,
    join_all,
    recognises,
)

_SINGULAR = (NoneType, type, FunctionType, BuiltinFunctionType, type(...))
_MOST_FLAGS = 10
_MOST_SHOWN = 4


def identity(value: Any) -> Hashable:
    """Return what is equal for two constants only if either can stand for the other."""
    return value if type(value) is str else id(value)


def plain(value: Any) -> Any:
    """Return the number or the string that a member of an `IntEnum` or its like equals."""
    if isinstance(value, Enum | np.str_):
        for kind in (int, float, str):
            if isinstance(value, kind):
                return str.__str__(value) if isinstance(value, str) else kind(value)
    return value


class Symbol(Type):
    """One of some constants. Its slot is the constant's place among the `members`."""

    def __init__(self, members: Iterable[Any]) -> None:
        given = tuple(members)
        distinct = tuple(dict(zip(map(identity, given), given, strict=True)).values())
        self.members = given if len(given) == len(distinct) else distinct

    @cached_property
    def places(self) -> dict[Hashable, int]:
        """Each member's place, by its `identity`."""
        return {identity(member): place for place, member in enumerate(self.members)}

    @cached_property
    def _identities(self) -> tuple[Hashable, ...]:
        return tuple(self.places)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Symbol) and self._identities == other._identities
        )

    def __hash__(self) -> int:
        return hash(self._identities[:8])

    def __reduce__(self) -> tuple[Any, ...]:
        return Symbol, (self.members,)

    @property
    def family(self) -> Hashable:
        return Symbol

    def joined(self, other: "Symbol", grow: bool) -> Type:
        is_within = other.places.keys() <= self.places.keys()
        return self if is_within else Symbol(self.members + other.members)

    def beside(self, others: dict[Any, Type]) -> list[Type] | None:
        """A constant goes to the option for its class, if there is one."""
        moving = [member for member in self.members if type(member) in others]
        if not moving:
            return None
        staying = [member for member in self.members if type(member) not in others]
        shares = all(isinstance(member, Hashable) for member in moving)
        by_class = infer(moving, Sight(shares=shares, spells=True))
        return [by_class, *([Symbol(staying)] if staying else [])]

    def erased(self) -> Type:
        values = list(map(plain, self.members))
        numbers = [value for value in values if type(value) in (int, float)]
        others = [value for value in values if type(value) not in (int, float)]
        return join(Symbol(others), infer(numbers).erased()) if others else infer(numbers).erased()

    @property
    def is_ambiguous(self) -> bool:
        values = [plain(member) for member in self.members]
        mixed = [value for value in values if type(value) in (int, float, str)]
        return len(set(mixed)) < len(mixed)

    def everything(self, most: int) -> list[Any] | None:
        return list(self.members)

    @cached_property
    def spans(self) -> list[Span]:
        return [(0, len(self.members) - 1)]

    def holds(self, values: Sequence[Any]) -> bool:
        return self.places.keys() >= set(map(identity, values))

    def put(self, value: Any, out: list[int]) -> None:
        place = self.places.get(identity(value))
        if place is None and isinstance(value, int | float | str):
            place = self._by_value.get(plain(value))
        if place is None:
            raise Misfit
        out.append(place)

    @cached_property
    def _by_value(self) -> dict[Any, int]:
        pairs = ((plain(member), place) for place, member in enumerate(self.members))
        return {value: place for value, place in pairs if type(value) in (int, float, str)}

    def pack(self, values: Sequence[Any]) -> Slots:
        try:
            places = map(self.places.__getitem__, map(identity, values))
            return np.fromiter(places, np.int64, len(values))[:, None]
        except KeyError:
            return super().pack(values)

    def unpack(self, slots: Slots) -> list[Any]:
        return list(map(self.members.__getitem__, slots[:, 0].tolist()))

    def adapt(self, old: "Symbol", slots: Slots) -> Slots | None:
        moved: Slots = self.pack(old.members)[slots[:, 0]]
        return moved

    def __str__(self) -> str:
        enums = {type(member): None for member in self.members if isinstance(member, Enum)}
        shown = [kind.__name__ for kind in enums] + [
            repr(member) if member is None or type(member) is str else f"a {type(member).__name__}"
            for member in self.members
            if type(member) not in enums
        ]
        shown = list(dict.fromkeys(shown))
        return " | ".join(shown[:_MOST_SHOWN] + ["…"] * (len(shown) > _MOST_SHOWN))


@recognises(lambda kind: issubclass(kind, (*_SINGULAR, Enum)), rank=-1)
def _infer(kind: type, values: Sequence[Any], sight: Sight) -> Type:
    if not issubclass(kind, Enum):
        return Symbol(values)
    if classes.has_written_equality(kind) and not (sight.copies or sight.shares):
        raise Unpackable(f"{kind.__name__} has an __eq__ of its own: say the same with key=")
    return join_all([Symbol(members_of(kind)), Symbol(values)])


def members_of(kind: type[Enum]) -> tuple[Any, ...]:
    """Return the members of an enum, and the unions of flags if those are few."""
    members: list[Any] = list(kind)
    if issubclass(kind, Flag) and len(members) <= _MOST_FLAGS:
        unions = [kind(0)]
        for member in members:
            unions += [union | member for union in unions]
        members = unions
    return tuple(members)

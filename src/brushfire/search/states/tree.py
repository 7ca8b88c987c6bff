"""The tree of types: what every kind of value must do, and how types are inferred and joined.

A value of a type is a fixed number of signed 64-bit *slots*, and equal values have equal slots.
Each kind of value has a file of its own, which registers how it is recognised.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from brushfire.compiler.program.classes import Unpackable as Unpackable
from brushfire.search.states.codecs import Slots, Span, hull

MOST_DEPTH = 12

Family = Any  # a class, or anything else that is hashable


class Misfit(Exception):
    """No value of a type equals the one given."""


class Type:
    """A set of Python values. Subclasses are frozen dataclasses."""

    @property
    def family(self) -> Family:
        """Types of one family join into one type. Those of several make a `Union`."""
        raise NotImplementedError

    @property
    def parts(self) -> tuple["Type", ...]:
        """The types directly within this one."""
        return ()

    def rebuilt(self, change: Callable[["Type"], "Type"]) -> "Type":
        """Return this type with each of its parts changed."""
        return self

    def joined(self, other: Any, grow: bool) -> "Type":
        """Join a type of the same family. With `grow`, whatever must widen gets room to spare."""
        raise NotImplementedError

    def beside(self, others: dict[Family, "Type"]) -> "list[Type] | None":
        """Return types to replace this one, where it overlaps other options of a union."""
        return None

    def stretched(self, bits: int) -> "Type":
        """Return this type with so many more bits for each number."""
        return self.rebuilt(lambda part: part.stretched(bits))

    def erased(self) -> "Type":
        """Return a type in which values that Python holds equal, as 1 and True, are one value."""
        return self.rebuilt(lambda part: part.erased())

    def as_a(self, family: Family) -> "Type":
        """Return the type of this one's numbers as ints, floats or complex numbers."""
        return self

    @property
    def is_ambiguous(self) -> bool:
        """Whether two values may be equal though their slots differ."""
        return any(part.is_ambiguous for part in self.parts)

    @property
    def outline(self) -> Family:
        """The type without its ranges, capacities and members."""
        return self.family, tuple(part.outline for part in self.parts)

    def everything(self, most: int) -> list[Any] | None:
        """List all values of this type, if it is easy and there are not too many."""
        return None

    @cached_property
    def spans(self) -> list[Span]:
        """The least and the greatest value of each slot."""
        return [span for part in self.parts for span in part.spans]

    @property
    def slots(self) -> int:
        """The number of slots."""
        return len(self.spans)

    def holds(self, values: Sequence[Any]) -> bool:
        """Tell whether this type has these very values, and not just ones that equal them."""
        raise NotImplementedError

    def put(self, value: Any, out: list[int]) -> None:
        """Append the slots of the value that equals this one, or raise `Misfit`."""
        raise NotImplementedError

    def pack(self, values: Sequence[Any]) -> Slots:
        """Return a row of slots for each of some values that fit."""
        out: list[int] = []
        for value in values:
            self.put(value, out)
        return np.array(out, np.int64).reshape(len(values), self.slots)

    def unpack(self, slots: Slots) -> list[Any]:
        """Undo `pack`."""
        raise NotImplementedError

    def adapt(self, old: Any, slots: Slots) -> Slots | None:
        """Return the slots of a narrower type of this class in this type, if that is quick."""
        return None


def adapted(new: Type, old: Type, slots: Slots) -> Slots:
    """Return the slots that some values of a narrower type have in a wider one."""
    if new == old:
        return slots
    quick = new.adapt(old, slots) if type(new) is type(old) or isinstance(new, Union) else None
    if quick is not None:
        return quick
    distinct, places = np.unique(slots, axis=0, return_inverse=True)  # a part has few values
    return new.pack(old.unpack(distinct))[places.ravel()]


def within(kind: Type) -> Iterator[Type]:
    """Yield a type and every type in it."""
    yield kind
    for part in dict.fromkeys(kind.parts):
        yield from within(part)


def padded(spans: list[Span]) -> list[Span]:
    """Return the spans of slots that are zero when not in use."""
    return [hull([span, (0, 0)]) for span in spans]


@dataclass(frozen=True)
class Union(Type):
    """A value of one of several families: a tag, then the slots of every option."""

    options: tuple[Type, ...]

    @property
    def family(self) -> Family:
        return Union

    @property
    def parts(self) -> tuple[Type, ...]:
        return self.options

    def rebuilt(self, change: Callable[[Type], Type]) -> Type:
        return join_all([change(option) for option in self.options])

    @property
    def is_ambiguous(self) -> bool:
        apart = [each.family for option in self.options for each in options_of(option.erased())]
        return len(apart) > len(options_of(self.erased())) or super().is_ambiguous

    @property
    def outline(self) -> Family:
        return frozenset(option.outline for option in self.options)

    def erased(self) -> Type:
        options = options_of(super().erased())
        families = [option.family for option in options]
        widest = next((each for each in (complex, float) if each in families), int)
        return join_all([option.as_a(widest) for option in options])

    def everything(self, most: int) -> list[Any] | None:
        found = [option.everything(most) for option in self.options]
        return None if None in found else [value for each in found for value in each or ()]

    @cached_property
    def spans(self) -> list[Span]:
        inner = padded([span for option in self.options for span in option.spans])
        return [(0, len(self.options) - 1), *inner] if self.options else []

    @cached_property
    def places(self) -> list[slice]:
        """Where each option's slots lie."""
        ends = np.cumsum([1, *(option.slots for option in self.options)]).tolist()
        return list(map(slice, ends, ends[1:]))

    def holds(self, values: Sequence[Any]) -> bool:
        return all(
            any(option.holds(some) for option in self.options)
            or all(any(option.holds([value]) for option in self.options) for value in some)
            for some in by_class(values).values()
        )

    def put(self, value: Any, out: list[int]) -> None:
        family = type(value)
        for tag in sorted(range(len(self.options)), key=lambda n: self.options[n].family != family):
            own: list[int] = []
            try:
                self.options[tag].put(value, own)
            except Misfit:
                continue
            row = [tag] + [0] * (self.slots - 1)
            row[self.places[tag]] = own
            out += row
            return
        raise Misfit

    def unpack(self, slots: Slots) -> list[Any]:
        streams = [
            iter(option.unpack(slots[slots[:, 0] == tag, place]))
            for tag, (option, place) in enumerate(zip(self.options, self.places, strict=True))
        ]
        return [next(streams[tag]) for tag in slots[:, 0].tolist()] if streams else []

    def adapt(self, old: Type, slots: Slots) -> Slots | None:
        """Move the rows of each old option at once, as `put` would one by one."""
        moved = np.zeros((len(slots), self.slots), np.int64)
        parts = [(old, np.arange(len(slots)), slots)]
        if isinstance(old, Union):
            chosen = (np.flatnonzero(slots[:, 0] == tag) for tag in range(len(old.options)))
            triples = zip(old.options, chosen, old.places, strict=True)
            parts = [(option, rows, slots[rows, place]) for option, rows, place in triples]
        tags = {option.family: tag for tag, option in enumerate(self.options)}
        for option, rows, own in parts:
            if not len(rows):
                continue
            tag = tags.get(option.family)
            if tag is not None and type(option.unpack(own[:1])[0]) is option.family:
                moved[rows, 0] = tag
                moved[rows, self.places[tag]] = adapted(self.options[tag], option, own)
            else:  # only `put` knows which option takes a value, but each need go there just once
                distinct, places = np.unique(own, axis=0, return_inverse=True)
                moved[rows] = self.pack(option.unpack(distinct))[places.ravel()]
        return moved

    def __str__(self) -> str:
        return " | ".join(map(str, self.options)) or "nothing"


NOTHING = Union(())


def options_of(kind: Type) -> tuple[Type, ...]:
    """Return a union's options, or any other type alone."""
    return kind.options if isinstance(kind, Union) else (kind,)


def join(a: Type, b: Type, grow: bool = False) -> Type:
    """Return the narrowest type that holds the values of both. What `a` has keeps its place."""
    if a is b or b is NOTHING or a == b:
        return a
    options = {option.family: option for option in options_of(a)}
    waiting = list(options_of(b))
    while waiting:
        for new in waiting:
            old = options.get(new.family)
            options[new.family] = new if old is None or old == new else old.joined(new, grow)
        waiting = []
        for family, option in list(options.items()) if len(options) > 1 else ():
            if (replacements := option.beside(options)) is not None:
                del options[family]
                waiting += [each for kind in replacements for each in options_of(kind)]
    return Union(tuple(options.values())) if len(options) != 1 else options.popitem()[1]


def join_all(kinds: Sequence[Type]) -> Type:
    """Join any number of types."""
    return reduce(join, kinds[1:], kinds[0]) if kinds else NOTHING


class Sight(NamedTuple):
    """How to see values when inferring their type.

    Attributes:
        copies: Whether objects that are equal only to themselves are taken for their contents.
        constants: Classes whose objects are symbols even so.
        shares: Whether all that can change is a symbol, so that it keeps its identity.
        spells: Whether strings are always text, or never, or (`None`) only where they are many.
    """

    copies: bool = False
    constants: frozenset[type] = frozenset()
    shares: bool = False
    spells: bool | None = None
    depth: int = 0


Recogniser = Callable[[type, Sequence[Any], Sight], Type]
_RECOGNISERS: list[tuple[int, Callable[[type], bool], Recogniser]] = []


def recognises(test: Callable[[type], bool], rank: int = 0) -> Callable[[Recogniser], Recogniser]:
    """Register what infers the type of values of some classes. The lowest rank is asked first."""

    def register(recogniser: Recogniser) -> Recogniser:
        _RECOGNISERS.append((rank, test, recogniser))
        _RECOGNISERS.sort(key=lambda row: row[0])
        return recogniser

    return register


def infer(values: Sequence[Any], sight: Sight = Sight()) -> Type:  # noqa: B008
    """Return the narrowest type of some values, or raise `Unpackable`."""
    if sight.depth > MOST_DEPTH:
        raise Unpackable(
            f"it is nested over {MOST_DEPTH} deep, as with a link to its parent: leave the link"
            " out, since a solution lists its states"
        )
    found = []
    for kind, some in by_class(values).items():
        recogniser = next(row[2] for row in _RECOGNISERS if row[1](kind))
        found.append(recogniser(kind, some, sight._replace(depth=sight.depth + 1)))
    return join_all(found)


def by_class(values: Sequence[Any]) -> dict[type, Sequence[Any]]:
    """Sort values by their classes, in the order of those classes' names."""
    classes = sorted(set(map(type, values)), key=lambda kind: kind.__qualname__)
    if len(classes) == 1:
        return {classes[0]: values}
    return {kind: [each for each in values if type(each) is kind] for kind in classes}


def are_all(values: Sequence[Any], kind: type) -> bool:
    """Tell whether values are all of one class, and not of its subclasses."""
    return set(map(type, values)) <= {kind}

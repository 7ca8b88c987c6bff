"""What the translator knows about a Python value.

Whatever is known while translating stays a `Const`, and a tuple of known length is a `Record` of
separate values, so that most of a rule's slicing and copying leaves no instruction behind.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from types import CodeType
from typing import Any, NamedTuple

from brushfire.search.compiler.ir import Lines, Storage
from brushfire.search.states.tree import Type

_COMPARED_BY_VALUE = (int, str, bytes)


class Value:
    """A Python value during translation."""

    __slots__ = ()


class Const(Value):
    """A value that is known."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Const) or (kind := type(self.value)) is not type(other.value):
            return False
        return self.value is other.value or (
            self.value == other.value
            if kind in _COMPARED_BY_VALUE
            else kind is float and self.value.hex() == other.value.hex()
        )

    def __hash__(self) -> int:
        return hash(type(self.value))


NONE, TRUE, FALSE, ZERO, ONE = map(Const, (None, True, False, 0, 1))
EMPTY = Const(())
UNBOUND = Const(type("Unbound", (), {})())  # in a variable that has no value yet


@dataclass(eq=False, slots=True)
class Number(Value):
    """A number in a register. An integer may be known to lie in a span, a bool to be a test."""

    register: str
    kind: type = int
    span: tuple[int, int] | None = None
    test: str | None = None


@dataclass(eq=False, slots=True)
class Choice(Value):
    """One of some constants: the one at a place that is known only at run time."""

    index: Number
    options: tuple[Any, ...]


@dataclass(eq=False, slots=True)
class Record(Value):
    """Anything that cannot change and has a known number of parts. An object's have `names`.

    If it has to be in memory too, the instructions that put it there go into `anchor`, where it was
    made. The items of a string are code points.
    """

    kind: Any
    items: tuple[Value, ...]
    anchor: Lines
    copies: "dict[Type, Array]"
    names: tuple[str, ...] | None = None


@dataclass(eq=False, slots=True)
class Array(Value):
    """A sequence in memory. With `room` it belongs to one list, which changes it in place."""

    kind: type
    item: Type
    address: str
    length: Value
    storage: Storage | None = None
    room: Value | None = None
    is_shuffled: bool = False


@dataclass(eq=False, slots=True)
class Mask(Value):
    """A frozenset as one wide integer, with a bit for each item of a universe."""

    universe: tuple[Any, ...]
    register: str

    @property
    def width(self) -> int:
        """The bits in the register."""
        return width_for(self.universe)


def width_for(universe: tuple[Any, ...]) -> int:
    """Return the bits in the register of a `Mask`."""
    return max(-(-len(universe) // 64), 1) * 64


@dataclass(eq=False, slots=True)
class Variant(Value):
    """The option that `tag` names. The registers of the others mean nothing."""

    tag: Number
    options: tuple[Value, ...]


@dataclass(eq=False, slots=True)
class Ref(Value):
    """A list, a set, a dict, an object or a cell: anything that can change.

    Its contents are a value. They are a variable of the translator's, unless the rules lose track
    of which is which: then they lie in a box at `address`. `sites` are the places that may make it.
    """

    kind: type
    sites: frozenset[Hashable]
    address: str | None = None
    born: int = 0
    written: int = 0
    visited: int = 0
    is_sealed: bool = False


Body = Callable[[Value], None]


class View(NamedTuple):
    """Anything that can be read by position. `is_varied` items differ too much to share a loop."""

    length: Callable[[], Value]
    item: Callable[[Value], Value]
    is_shuffled: bool = False
    is_varied: bool = False


Source = View | Callable[[Body], None]


@dataclass(eq=False, slots=True)
class Stream(Value):
    """An iterator. `source` is a view, or feeds each item to a function, which it can do once."""

    source: Source
    is_private: bool = False


@dataclass(eq=False, slots=True)
class Unknown(Value):
    """A value that may be carried along, but not used: that raises `error`."""

    error: Exception


class Function(NamedTuple):
    """The kind of a record that is a function. Its items are its cells and its defaults."""

    code: CodeType
    namespace: int


def known_int(value: Value | None) -> int | None:
    """Return the integer that a value is known to be."""
    if isinstance(value, Const) and type(value.value) in (int, bool):
        return int(value.value)
    return None


def holds(value: Value, test: Callable[[Value], bool]) -> bool:
    """Tell whether a value passes a test, or any that lies directly in its registers does."""
    if isinstance(value, Record | Variant):
        inner = value.items if isinstance(value, Record) else value.options
        return test(value) or any(holds(each, test) for each in inner)
    return test(value)

"""What the translator knows about a Python value, and the shapes that values take in memory.

Whatever is known while translating stays a `Const`, and a tuple of known length is a `Record` of
separate values, so that most of a rule's slicing and copying leaves no instruction behind.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import IntEnum
from types import CodeType
from typing import Any

from brushfire.search.compiler.ir import Lines, Storage

# A site is the place in the rules that makes a list. Lists from outside the rules are FOREIGN.
Sites = frozenset[Hashable]
FOREIGN = "foreign"


class Freedom(IntEnum):
    """What the rules do to a list. Each list is taken to be FROZEN until it is seen to change."""

    FROZEN = 0
    WRITTEN = 1
    RESIZED = 2


class Value:
    """A Python value during translation."""


@dataclass(frozen=True, eq=False)
class Const(Value):
    """A value that is known, other than a tuple, a list or a range."""

    value: Any

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Const) or type(self.value) is not type(other.value):
            return False
        return self.value is other.value or (
            type(self.value) in (int, float, str) and self.value == other.value
        )

    def __hash__(self) -> int:
        return hash(type(self.value))


NONE = Const(None)


@dataclass(frozen=True)
class Number(Value):
    """An integer (or a bool) in a register, or a float, which is below 2**53 or infinite."""

    register: str
    is_float: bool = False


@dataclass(eq=False)
class Record(Value):
    """A tuple, or a frozen list, whose items are separate values.

    If it has to be in memory too, the instructions that put it there go into `anchor`, where it was
    made. A record of constants has no anchor.
    """

    kind: type
    items: tuple[Value, ...]
    sites: Sites
    anchor: Lines | None
    item_shape: "Shape | None" = None
    copies: "list[Array]" = field(default_factory=list)


@dataclass(eq=False)
class Array(Value):
    """A tuple or a list in memory.

    A RESIZED list has no `length` here: `address` leads to its length, its room and its items.
    """

    shape: "ArrayShape"
    address: str
    length: Value | None
    storage: Storage | None = None


@dataclass(frozen=True)
class Maybe(Value):
    """`None`, unless `present` is true."""

    present: Number
    value: Value


@dataclass(frozen=True)
class Text(Value):
    """One of some constant strings."""

    strings: frozenset[str]
    number: Number


@dataclass(frozen=True)
class Digits(Value):
    """The result of `bin`, which is good only for counting its ones."""

    number: Value


@dataclass(frozen=True)
class Unusable(Value):
    """A value that may be carried along, but not used."""

    reason: str


@dataclass(frozen=True)
class Range(Value):
    """A `range`."""

    start: Value
    stop: Value
    step: Value
    length: Value


@dataclass(frozen=True)
class Slice(Value):
    """A `slice`."""

    start: Value
    stop: Value
    step: Value


@dataclass(frozen=True)
class Bag(Value):
    """A set that the rules made, kept as a list without repeats. It has no order to iterate in."""

    items: Value
    is_frozen: bool = False


@dataclass(frozen=True)
class View:
    """Anything that can be read by position. `varied` items differ too much to share a loop."""

    length: Callable[[], Value]
    item: Callable[[Value], Value]
    varied: bool = False


@dataclass(eq=False)
class Stream(Value):
    """An iterator, which can be used once. `source` is a view, or feeds each item to a function."""

    source: View | Callable[[Callable[[Value], None]], None]


@dataclass(eq=False)
class Cell(Value):
    """A variable that nested functions share."""


@dataclass(frozen=True, eq=False)
class Closure(Value):
    """A Python function."""

    code: CodeType
    namespace: dict[str, Any]
    cells: tuple[Value, ...] = ()
    defaults: tuple[Value, ...] = ()
    keyword_defaults: dict[str, Value] = field(default_factory=dict)


@dataclass(eq=False)
class Bound(Value):
    """A function with some of its arguments: a method, or a `partial`."""

    function: Value
    arguments: tuple[Value, ...]
    keywords: dict[str, Value] = field(default_factory=dict)


class Shape:
    """How values that meet in one variable, or lie in one array, are held in machine words."""


@dataclass(frozen=True)
class Same(Shape):
    """Always this value, which needs no word."""

    value: Value


@dataclass(frozen=True)
class NumberShape(Shape):
    """One word."""

    is_float: bool


@dataclass(frozen=True)
class TextShape(Shape):
    """One word: the number of one of these strings."""

    strings: frozenset[str]


@dataclass(frozen=True)
class RecordShape(Shape):
    """The words of each item in turn."""

    kind: type
    items: tuple[Shape, ...]
    sites: Sites


@dataclass(frozen=True)
class ArrayShape(Shape):
    """An address, and a length unless that is known or lies at the address.

    `item` is `None` while no item has been seen.
    """

    kind: type
    item: Shape | None
    length: int | None
    sites: Sites
    freedom: Freedom = Freedom.FROZEN


@dataclass(frozen=True)
class MaybeShape(Shape):
    """A flag, and then the words of the value."""

    value: Shape


def is_static(value: Value) -> bool:
    """Tell whether a value is wholly known."""
    return isinstance(value, Const) or (isinstance(value, Record) and value.anchor is None)


def known_int(value: Value | None) -> int | None:
    """Return the integer that a value is known to be."""
    if isinstance(value, Const) and type(value.value) in (int, bool):
        return int(value.value)
    return None


def plain(value: Value) -> Any:
    """Return the Python object for a static value."""
    if isinstance(value, Record):
        return value.kind(map(plain, value.items))
    assert isinstance(value, Const)
    return value.value


def kind_of(value: Value) -> type | None:
    """Return `tuple` or `list` for those, and `None` for anything else."""
    if isinstance(value, Array):
        return value.shape.kind
    return value.kind if isinstance(value, Record) else None


def in_words(value: Value) -> str:
    """Name a value's type for a message."""
    if isinstance(value, Unusable):
        return value.reason
    if isinstance(value, Const):
        kind = type(value.value)
        if kind.__module__ == "numpy":
            return "a NumPy value (convert it beforehand with .tolist())"
        name = getattr(value.value, "__name__", None) if callable(value.value) else None
        return (
            f"{name}()" if name else "None" if value == NONE else f"a value of type {kind.__name__}"
        )
    if isinstance(value, Number):
        return "a float" if value.is_float else "an integer"
    names = {
        Text: "text",
        Digits: "text",
        Stream: "an iterator",
        Bag: "a set",
        Maybe: "what may be None",
        Range: "a range",
    }
    return (
        f"a {sequence.__name__}"
        if (sequence := kind_of(value))
        else names.get(type(value), "a function")
    )

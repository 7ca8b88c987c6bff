"""How the library declares what it stands for, and how it is to be compiled."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from types import CodeType, FunctionType
from typing import Annotated, Any, NamedTuple, Protocol, TypeVar

from brushfire.compiler.program.watches import Watches

F = TypeVar("F", bound=Callable[..., Any])
R = TypeVar("R")

# A parameter of this type is looped over at most once. An iterator is passed to it in registers;
# for any other parameter it is first moved to the heap, where all who hold it see it advance.
Items = Iterable[Any]

# A parameter of this type forgets any constant argument, so that one specialisation serves many.
Varying = Annotated[Any, "varying"]


class Method:
    """A built-in class's method, or one of its attributes. `method` makes them."""

    def __init__(self, owner: type, name: str) -> None:
        self.owner, self.__name__ = owner, name


_METHODS: dict[tuple[type, str], Method] = {}


def method(owner: type, name: str) -> Method:
    """Return the one object that stands for a method."""
    return _METHODS.get((owner, name)) or _METHODS.setdefault((owner, name), Method(owner, name))


def methods(owners: type | Iterable[type], names: str) -> list[Method]:
    """Return the methods of some classes that have some names, which spaces separate."""
    classes = [owners] if isinstance(owners, type) else list(owners)
    return [method(owner, name) for owner in classes for name in names.split()]


def key_of(function: Any) -> Hashable:
    """Return what a function is found by. Each named tuple has copies of the same methods."""
    return function.__code__ if isinstance(function, FunctionType) else function


STAND_INS: dict[Hashable, Callable[..., Any]] = {}
REGION_STAND_INS: dict[Hashable, Callable[..., Any]] = {}
REGION_FILES: set[str] = set()  # those of Python's own that regions compile as they are
SPREAD: dict[Any, Callable[..., Any]] = {}  # for a built-in's `*arguments` of unknown number
MACHINE: set[CodeType] = set()
INLINING: dict[CodeType, bool] = {}
FOLDED: set[CodeType] = set()
ON_CONSTANTS: set[Callable[..., Any]] = set()


def stands_for(*keys: Any, table: dict[Hashable, Any] = STAND_INS) -> Callable[[F], F]:
    """Register a function in place of some built-in functions, classes, or lists of `methods`.

    For an attribute that is no method, such as `int.real`, it is the getter. For a class method,
    such as `dict.fromkeys`, it is given the class first.
    """

    def register(function: F) -> F:
        for key in keys:
            for each in key if isinstance(key, list) else [key]:
                table[key_of(each)] = function
        return function

    return register


def in_regions(*keys: Any) -> Callable[[F], F]:
    """Do `stands_for` for regions alone, in place of anything that rules have."""
    return stands_for(*keys, table=REGION_STAND_INS)


def machine(thing: F) -> F:
    """Compile a function, or a class's own methods, with the machine's arithmetic on integers.

    `+`, `-`, `*` and `<<` then wrap round, and shifts are by less than 64. `//` and `%` are for
    operands that are not negative. Its loops must be bounded, as they do not count as work.
    """
    functions = vars(thing).values() if isinstance(thing, type) else [thing]
    MACHINE.update(each.__code__ for each in functions if isinstance(each, FunctionType))
    return thing


def inline(function: F) -> F:
    """Always copy a function into its callers. Small ones are copied anyway."""
    INLINING[function.__code__] = True
    return function


def cold(function: F) -> F:
    """Never copy a function into its callers, because it is seldom called."""
    INLINING[function.__code__] = False
    return function


def folded(function: Callable[..., R]) -> Callable[..., R]:
    """Run a function in Python while compiling. Its arguments must be constants, as its result is.

    If its first parameter is `watches`, the compiler supplies that.
    """
    FOLDED.add(function.__code__)
    return function


def on_constants(function: F) -> F:
    """Give a method its `self` as a constant where it is one, and not as the library's value."""
    ON_CONSTANTS.add(function)
    return function


class Rows(NamedTuple):
    """A column of arrays, each with the items of one row."""

    rows: Sequence[Sequence[Any]]


class Words(NamedTuple):
    """A column of signed words. A `bytes` among them stands for the address of a copy of it.

    If they are `only_for` objects of which some fact is learnt, those of other objects are zeros.
    """

    words: Sequence[int | bytes]
    only_for: str | None = None


class Known(NamedTuple):
    """A column that holds one constant throughout, which compiled code will know.

    In a region's data it does so only if the constant `is_usual`, and so will be there next time.
    """

    value: Any
    is_usual: bool = False


Column = Sequence[Any] | Rows | Words | Known
Importer = Callable[[Sequence[Any], Watches], tuple[type, dict[str, Column]]]

IMPORTERS: dict[Hashable, Importer] = {}
REGION_IMPORTERS: dict[Hashable, Importer] = {}
BIG = "an int that needs more than 64 bits"


def imports(*classes: Hashable, table: dict[Hashable, Any] = IMPORTERS) -> Callable[[F], F]:
    """Register what turns Python's values of some classes, or `BIG` ones, into the library's.

    It is given many values of one class, and returns their representation and a column for each
    field. It must read whatever can change through the watches, and may raise `Refusal`.

    If the representation has a method `__loaded__`, compiled code calls that on each imported
    object before any other use.
    """
    return stands_for(*classes, table=table)


class Fields(Protocol):
    """The fields of many values or objects of one representation, as they lie in memory."""

    def column(self, name: str) -> list[Any]:
        """Return a field of each, as Python's values."""

    def rows(
        self, name: str, counts: Sequence[int], chosen: Sequence[Sequence[int]] | None = None
    ) -> list[list[Any]]:
        """Return so many items of an array of each, or only those at some places among them."""

    def may_hold_objects(self, name: str) -> bool:
        """Tell whether a field may lead to objects of the user's classes."""

    def once_whole(self, finish: Callable[[], object], /) -> None:
        """Put off what hashes any value until all have their parts. Later calls come first."""


class Exporter(NamedTuple):
    """Turns the library's values back into Python's.

    `make` gives them all. For objects, which may hold each other, it gives blanks for `fill`.
    That is also given the very objects that were imported, if compiled code has changed them.
    """

    make: Callable[[Fields, int], list[Any]] | None
    fill: Callable[[Fields, list[Any]], None] | None


EXPORTERS: dict[type, Exporter] = {}
Making = Callable[[Fields], Iterable[Any]]


def exports(*kinds: type) -> Callable[[Making], Making]:
    """Register what gives Python's values for the fields of some `Value`s."""

    def register(make: Making) -> Making:
        EXPORTERS.update(dict.fromkeys(kinds, Exporter(lambda each, _: list(make(each)), None)))
        return make

    return register


def fills(
    *kinds: type, make: Callable[[Fields, int], list[Any]] | None = None
) -> Callable[[Callable[[Fields, list[Any]], None]], object]:
    """Register what gives Python's objects the contents of some `Mutable`s.

    Unless something else is to `make` the blanks, their class is called without arguments.
    """

    def register(fill: Callable[[Fields, list[Any]], None]) -> object:
        EXPORTERS.update(dict.fromkeys(kinds, Exporter(make, fill)))
        return fill

    return register

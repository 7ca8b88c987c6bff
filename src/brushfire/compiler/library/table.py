"""How the library declares what it stands for, and how it is to be compiled."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from types import CodeType, FunctionType
from typing import Annotated, Any, NamedTuple, TypeVar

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
SPREAD: dict[Any, Callable[..., Any]] = {}  # for a built-in's `*arguments` of unknown number
MACHINE: set[CodeType] = set()
INLINING: dict[CodeType, bool] = {}
FOLDED: set[CodeType] = set()
ON_CONSTANTS: set[Callable[..., Any]] = set()


def stands_for(*keys: Any) -> Callable[[F], F]:
    """Register a function in place of some built-in functions, classes, or lists of `methods`.

    For an attribute that is no method, such as `int.real`, it is the getter. For a class method,
    such as `dict.fromkeys`, it is given the class first.
    """

    def register(function: F) -> F:
        for key in keys:
            for each in key if isinstance(key, list) else [key]:
                STAND_INS[key_of(each)] = function
        return function

    return register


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
    """A column that holds one constant throughout, which compiled code will know."""

    value: Any


Column = Sequence[Any] | Rows | Words | Known
Importer = Callable[[Sequence[Any], Watches], tuple[type, dict[str, Column]]]

IMPORTERS: dict[Hashable, Importer] = {}
BIG = "an int that needs more than 64 bits"


def imports(*classes: Hashable) -> Callable[[Importer], Importer]:
    """Register what turns Python's values of some classes, or `BIG` ones, into the library's.

    It is given many values of one class, and returns their representation and a column for each
    field. It must read whatever can change through the watches, and may raise `Refusal`.

    A representation may also have two methods. Compiled code calls `__loaded__` on each imported
    object before any other use. Python calls `__export__` to get its own value back.
    """

    def register(importer: Importer) -> Importer:
        IMPORTERS.update(dict.fromkeys(classes, importer))
        return importer

    return register

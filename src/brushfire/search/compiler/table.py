"""The table of operations: what stands for each of Python's built-in functions and methods.

A row is found by a function, or by a class and a name. It is either a function of the
translator's, which takes the context and values and writes instructions, or plain Python from the
`prelude`, which is translated in the built-in's place. Either fails by raising, or by a guard.
"""

from collections.abc import Callable, Hashable, Iterable
from functools import cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


class Method:
    """A built-in class's method, or one of its attributes. `method` makes them."""

    def __init__(self, owner: type, name: str) -> None:
        self.owner, self.__name__ = owner, name


@cache
def method(owner: type, name: str) -> Method:
    """Return the one object that stands for a method."""
    return Method(owner, name)


class Row(NamedTuple):
    """An operation. It is translated for each class of each argument that it does not carry."""

    function: Callable[..., Any]
    is_prelude: bool
    carries: tuple[int, ...] = ()


ROWS: dict[Hashable, Row] = {}
SPREAD: dict[Any, Any] = {}  # prelude functions for built-ins whose `*arguments` vary in number
ORDER_FREE: set[CodeType] = set()  # prelude functions that are known not to depend on a set's order


def key_of(function: Any) -> Hashable:
    """Return what a function's row is found by. Each named tuple has copies of the same methods."""
    return function.__code__ if isinstance(function, FunctionType) else function


def methods(owners: type | Iterable[type], names: str) -> list[Method]:
    """Return the methods of some classes that have some names, which spaces separate."""
    classes = [owners] if isinstance(owners, type) else list(owners)
    return [method(owner, name) for owner in classes for name in names.split()]


def _registrar(keys: Iterable[Any], is_prelude: bool, carries: tuple[int, ...]) -> Callable[[F], F]:
    def register(function: F) -> F:
        for key in keys:
            for each in key if isinstance(key, list) else [key]:
                ROWS[key_of(each)] = Row(function, is_prelude, carries)
        return function

    return register


def operation(*keys: Any, carries: tuple[int, ...] = ()) -> Callable[[F], F]:
    """Register a function of the translator's for some built-ins, or for lists of them."""
    return _registrar(keys, False, carries)


def stands_for(*keys: Any) -> Callable[[F], F]:
    """Register plain Python for some built-ins, or for lists of them."""
    return _registrar(keys, True, ())


def order_free(function: F) -> F:
    """Vouch that the variables of a prelude function end the same in any order of a set."""
    ORDER_FREE.add(function.__code__)
    return function

"""The methods of sets, and their algebra where they are not bits."""

from collections.abc import Iterable
from typing import Any

from brushfire.search.compiler.prelude.primitives import members_in, refuse
from brushfire.search.compiler.table import methods, stands_for

_SETS = (set, frozenset)
_VIEWS: tuple[type, ...] = (type({}.keys()), type({}.items()))


def gather(items: Iterable[Any]) -> set[Any]:
    found = set()
    for item in items:
        found.add(item)
    return found


def common(a: Any, b: Any) -> list[Any]:
    return [item for item in members_in(a) if item in b]


def common_of_the_smaller(a: Any, b: Any) -> list[Any]:
    """Of two items that are equal, as 1 and True are, Python keeps the smaller set's."""
    return common(a, b) if len(a) < len(b) else common(b, a)


def left_over(a: Any, b: Any) -> list[Any]:
    return [item for item in members_in(a) if item not in b]


def united(a: Any, b: Any) -> list[Any]:
    return [*members_in(a), *left_over(b, a)]


def unshared(a: Any, b: Any) -> list[Any]:
    return left_over(a, b) + left_over(b, a)


COMBINATIONS = {"&": common, "-": left_over, "|": united, "^": unshared}


def is_subset(a: Any, b: Any) -> bool:
    return all(item in b for item in members_in(a))


def _as_set(items: Any) -> Any:
    return items if isinstance(items, _SETS) else set(items)


stands_for(methods(_SETS, "issubset"))(lambda a, b, /: a <= _as_set(b))
stands_for(methods(_SETS, "issuperset"))(lambda a, b, /: a >= _as_set(b))
stands_for(methods((*_SETS, *_VIEWS), "isdisjoint"))(lambda a, b, /: not _as_set(a) & _as_set(b))
stands_for(methods(set, "clear"))(lambda a, /: a.intersection_update(frozenset()))

stands_for(methods(_VIEWS, "__or__"))(lambda a, b: set(a) | _as_set(b))
stands_for(methods(_VIEWS, "__sub__"))(lambda a, b: set(a) - _as_set(b))
stands_for(methods(_VIEWS, "__xor__"))(lambda a, b: set(a) ^ _as_set(b))
stands_for(methods(_VIEWS, "__ror__"))(lambda a, b: set(b) | set(a))
stands_for(methods(_VIEWS, "__rsub__"))(lambda a, b: set(b) - set(a))
stands_for(methods(_VIEWS, "__rxor__"))(lambda a, b: set(b) ^ set(a))
stands_for(methods(_VIEWS, "__lt__"))(lambda a, b: set(a) < b)
stands_for(methods(_VIEWS, "__gt__"))(lambda a, b: set(a) > b)
stands_for(methods(_VIEWS, "__eq__"))(lambda a, b: set(a) == b)
stands_for(methods(_VIEWS, "__ne__"))(lambda a, b: set(a) != b)
stands_for(methods(_VIEWS, "__le__"))(lambda a, b: set(a) <= b)
stands_for(methods(_VIEWS, "__ge__"))(lambda a, b: set(a) >= b)


@stands_for(methods(_VIEWS, "__and__ __rand__"))
def common_with_view(view: Any, other: Any) -> set[Any]:
    """Of two items that are equal, Python keeps that of the side which it loops over."""
    is_set, is_view = type(other) is set, isinstance(other, _VIEWS)
    if (is_set and len(view) <= len(other)) or (is_view and len(view) < len(other)):
        return {item for item in view if item in other}
    return {item for item in other if item in view}


@stands_for(methods(set, "remove"))
def remove(members: Any, item: Any, /) -> None:
    if item not in members:
        raise KeyError
    members.discard(item)


@stands_for(methods(set, "pop"))
def pop(members: Any, /) -> Any:
    refuse("takes any item of a set")

"""The algebra of sets. Each result is made in the steps that Python takes, and so has its order."""

import sys
from typing import Any

from brushfire.compiler.library.primitives import changing, deoptimise, is_fixed, representation
from brushfire.compiler.library.regions.hashes import hash_of
from brushfire.compiler.library.regions.sets import (
    FrozenSet,
    Hashed,
    Set,
    Slots,
    copied,
    empty,
    exclude,
    expect,
    have_same_cells,
    include,
    merge,
    seek,
    tidy,
)
from brushfire.compiler.library.table import Items, in_regions, method, methods

SETS = (set, frozenset)
_SUBSET_STOPS_EARLY = sys.version_info >= (3, 12)  # before, it makes a set of all that it is given


def _hashed(items: Items) -> Any:
    """Return an iterator over some items, each with its hash."""
    if isinstance(items, Slots):
        return Hashed(items, 0, items.used)
    return ((item, hash_of(item)) for item in items)


def _add_all(members: Any, items: Items) -> Any:
    if isinstance(items, Slots):
        merge(members, items)
        return members
    if type(items) is dict:
        expect(members, len(items))
    for item in items:
        include(members, item, hash_of(item))
    return members


def _made(kind: type[Slots], items: Items) -> Any:
    return copied(kind, items) if isinstance(items, Slots) else _add_all(empty(kind), items)


@in_regions(set, methods(set, "copy __copy__"))
def _set(items: Items = (), /) -> Any:
    return _made(Set, items)


@in_regions(frozenset, methods(frozenset, "copy __copy__"))
def _frozenset(items: Items = (), /) -> Any:
    return items if type(items) is frozenset else _made(FrozenSet, items)


def _copy(members: Any) -> Any:
    return copied(representation(members), members)


def _is_itself(a: Any, b: Any) -> bool:
    return isinstance(b, Slots) and a is b


def _united(a: Any, b: Items) -> Any:
    return _copy(a) if _is_itself(a, b) else _add_all(_copy(a), b)


def _add_common(result: Any, items: Any, sieve: Any) -> None:
    for key, code in Hashed(items, 0, items.used):  # type: ignore[attr-defined]
        if seek(sieve, key, code) > 0:
            include(result, key, code)


def _common(a: Any, b: Items) -> Any:
    if _is_itself(a, b):
        return _copy(a)
    result = empty(representation(a))
    if not isinstance(b, Slots):
        for key in b:
            if seek(a, key, code := hash_of(key)) > 0:
                include(result, key, code)
                if result.used >= a.used:
                    break
    elif b.used > a.used:
        _add_common(result, a, b)
    else:
        _add_common(result, b, a)
    return result


def _become(members: Any, other: Any) -> Any:
    members.key_at, members.slots, members.mask = other.key_at, other.slots, other.mask
    members.fill, members.used = other.fill, other.used
    return members


def _keep_only(members: Any, items: Items) -> Any:
    return _become(members, _common(members, items))


def _drop_all(members: Any, items: Items) -> Any:
    if _is_itself(members, items):
        return _become(members, empty(representation(members)))
    for key, code in _hashed(items):
        exclude(members, key, code)
    if members.fill - members.used > members.mask >> 2:
        tidy(members)
    return members


def _left_over(a: Any, b: Any) -> Any:
    if not (isinstance(b, Slots) or type(b) is dict) or a.used >> 2 > len(b):
        return _drop_all(_copy(a), b)
    result = empty(representation(a))
    for key, code in _hashed(a):
        if not (seek(b, key, code) > 0 if isinstance(b, Slots) else key in b):
            include(result, key, code)
    return result


def _toggle_all(members: Any, items: Items) -> Any:
    if _is_itself(members, items):
        return _become(members, empty(representation(members)))
    is_distinct = isinstance(items, Slots) or type(items) is dict
    for key, code in _hashed(items if is_distinct else _set(items)):
        if not exclude(members, key, code):
            include(members, key, code)
    return members


def _unshared(a: Any, b: Items) -> Any:
    return _toggle_all(_made(representation(a), b), a)


def _add_algebra(symbol: str, name: str, updater: str, combined: Any, change: Any) -> None:
    in_regions(methods(SETS, f"__{symbol}__"))(
        lambda a, b, /: combined(a, b) if isinstance(b, SETS) else NotImplemented
    )

    @in_regions(method(set, f"__i{symbol}__"))
    def in_place(a: Any, b: Any, /) -> Any:
        if not isinstance(b, SETS):
            return NotImplemented
        changing(a)
        return change(a, b)

    @in_regions(methods(SETS, name))
    def with_all(a: Any, /, *others: Any) -> Any:
        if symbol == "xor" and len(others) != 1:
            raise TypeError
        if not others:
            return _copy(a)
        result = combined(a, others[0])
        for other in others[1:]:
            if symbol == "and":
                result = combined(result, other)
            elif symbol == "sub" or not _is_itself(a, other):
                change(result, other)
        return result

    @in_regions(method(set, updater))
    def update(a: Any, /, *others: Any) -> None:
        changing(a)
        if symbol == "and":
            _become(a, with_all(a, *others))
        elif symbol == "xor" and not (is_fixed(others) and len(others) == 1):
            deoptimise("a symmetric difference was not of one other set")
        else:
            for other in others:
                change(a, other)


_add_algebra("or", "union", "update", _united, _add_all)
_add_algebra("and", "intersection", "intersection_update", _common, _keep_only)
_add_algebra("sub", "difference", "difference_update", _left_over, _drop_all)
_add_algebra("xor", "symmetric_difference", "symmetric_difference_update", _unshared, _toggle_all)


def _is_within(a: Any, b: Any) -> bool:
    if a.used > b.used:
        return False
    for key, code in _hashed(a):  # noqa: SIM110 (a generator would take longer to compile)
        if seek(b, key, code) < 0:
            return False
    return True


def _add_comparison(name: str, holds: Any) -> None:
    in_regions(methods(SETS, name))(
        lambda a, b, /: holds(a, b) if isinstance(b, SETS) else NotImplemented
    )


def _are_equal(a: Any, b: Any) -> bool:
    return a is b or (a.used == b.used and (have_same_cells(a, b) or _is_within(a, b)))


_add_comparison("__eq__", _are_equal)
_add_comparison("__le__", _is_within)
_add_comparison("__ge__", lambda a, b: _is_within(b, a))
_add_comparison("__lt__", lambda a, b: a.used < b.used and _is_within(a, b))
_add_comparison("__gt__", lambda a, b: a.used > b.used and _is_within(b, a))


@in_regions(methods(SETS, "issubset"))
def _is_subset(a: Any, b: Items, /) -> Any:
    if isinstance(b, SETS):
        return _is_within(a, b)
    return _common(a, b).used == a.used if _SUBSET_STOPS_EARLY else _is_within(a, set(b))

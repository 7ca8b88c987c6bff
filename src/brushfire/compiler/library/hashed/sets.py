"""The algebra of sets, however each is held. A `BitSet` on the left gives a `BitSet`."""

from typing import Any

from brushfire.compiler.library.hashed import bitsets, entries
from brushfire.compiler.library.hashed.bitsets import BitSet
from brushfire.compiler.library.hashed.members import (
    Display,
    FrozenSet,
    Set,
    exclude,
    gathered,
    include,
)
from brushfire.compiler.library.hashed.members import members_of as members_of
from brushfire.compiler.library.order import Role, role
from brushfire.compiler.library.primitives import changing, is_fixed, representation
from brushfire.compiler.library.table import Items, method, methods, stands_for

SETS = (set, frozenset)
KEYS: type = type({}.keys())
ITEMS: type = type({}.items())


@stands_for(set, methods(set, "copy __copy__"))
def _set(items: Items = (), /) -> Any:
    return gathered(Set, items)


@stands_for(frozenset, methods(frozenset, "copy __copy__"))
def _frozenset(items: Items = (), /) -> Any:
    return items if type(items) is frozenset else gathered(FrozenSet, items)


def _add_all(members: Any, items: Items) -> Any:
    for item in members_of(items):
        include(members, item)
    return members


@role(Role.REMOVES)
def _drop_all(members: Any, items: Any) -> Any:
    if isinstance(items, SETS) and len(items) >= len(members):
        return _become(members, _sifted(members, members, items, False))
    for item in members_of(items):
        exclude(members, item)
    return members


@role(Role.TOGGLES)
def _toggle_all(members: Any, items: Items) -> Any:
    for item in members_of(_frozenset(items)):
        if not exclude(members, item):
            include(members, item)
    return members


def _keep_only(members: Any, items: Items) -> Any:
    return _become(members, _common(members, items))


def _become(members: Any, other: Any) -> Any:
    entries.copy_into(members, other)
    return members


def _sifted(model: Any, items: Items, sieve: Any, is_kept: Any) -> Any:
    """Make a set of a model's class, with the items that are, or are not, in another."""
    members = gathered(representation(model), ())
    for item in members_of(items):
        if sieve.__holds__(item) == is_kept:
            include(members, item)
    return members


def _copy(members: Any) -> Any:
    return gathered(representation(members), members)


def _united(a: Any, b: Items) -> Any:
    return bitsets.united(a, b) if isinstance(a, BitSet) else _add_all(_copy(a), b)


def _unshared(a: Any, b: Items) -> Any:
    return bitsets.unshared(a, b) if isinstance(a, BitSet) else _toggle_all(_copy(a), b)


def _common(a: Any, b: Items) -> Any:
    """Of two items that are equal, as 1 and True are, Python keeps the smaller set's."""
    if isinstance(a, BitSet):
        return bitsets.common(a, b)
    if isinstance(b, SETS) and len(a) < len(b):
        return _sifted(a, a, b, True)
    return _sifted(a, b, a, True)


def _left_over(a: Any, b: Items) -> Any:
    if isinstance(a, BitSet):
        return bitsets.left_over(a, b)
    if isinstance(b, SETS) and len(a) <= 4 * len(b) + entries.FEW:
        return _sifted(a, a, b, False)
    members = _copy(a)
    for item in members_of(b):
        exclude(members, item)
    return members


def _add_algebra(symbol: str, name: str, updater: str, combined: Any, change: Any) -> None:
    @stands_for(methods(SETS, f"__{symbol}__"))
    def operator(a: Any, b: Any, /) -> Any:
        if isinstance(b, BitSet) and isinstance(a, FrozenSet) and combined is not _left_over:
            return combined(b, a)
        if not isinstance(b, SETS):
            return NotImplemented
        return combined(a, b.items if isinstance(b, Display) else b)

    @stands_for(method(set, f"__i{symbol}__"))
    def in_place(a: Any, b: Any, /) -> Any:
        if not isinstance(b, SETS):
            return NotImplemented
        changing(a)
        return change(a, b.items if isinstance(b, Display) else b)

    @stands_for(methods(SETS, name))
    def with_all(a: Any, /, *others: Any) -> Any:
        if not (is_fixed(others) or isinstance(a, BitSet)):  # their order may be a set's
            result = _copy(a)
            for other in others:
                change(result, other)
            return result
        if not others:
            return a.copy()
        result = combined(a, others[0])
        for other in others[1:]:
            result = combined(result, other) if isinstance(a, BitSet) else change(result, other)
        return result

    @stands_for(method(set, updater))
    def update(a: Any, /, *others: Any) -> None:
        changing(a)
        for other in others:
            change(a, other)

    stands_for(methods(SETS, f"__r{symbol}__"))(lambda a, b, /: NotImplemented)


_add_algebra("or", "union", "update", _united, _add_all)
_add_algebra("and", "intersection", "intersection_update", _common, _keep_only)
_add_algebra("sub", "difference", "difference_update", _left_over, _drop_all)
_add_algebra("xor", "symmetric_difference", "symmetric_difference_update", _unshared, _toggle_all)


def _is_within(a: Any, b: Any) -> bool:
    if isinstance(b, BitSet):
        return bitsets.covers(b, a)
    if isinstance(a, BitSet) and bitsets.is_foreseen(b):
        return not bitsets.left_over(a, b)
    if len(a) > len(b):
        return False
    for item in members_of(a):  # noqa: SIM110 (a generator would take longer to compile)
        if item not in b:
            return False
    return True


def add_comparisons(owners: tuple[type, ...], operands: tuple[type, ...]) -> None:
    """Let some classes be compared with some others as sets."""

    def add(name: str, holds: Any) -> None:
        stands_for(methods(owners, name))(
            lambda a, b, /: holds(a, b) if isinstance(b, operands) else NotImplemented
        )

    add("__eq__", lambda a, b: len(a) == len(b) and _is_within(a, b))
    add("__le__", _is_within)
    add("__ge__", lambda a, b: _is_within(b, a))
    add("__lt__", lambda a, b: len(a) < len(b) and _is_within(a, b))
    add("__gt__", lambda a, b: len(a) > len(b) and _is_within(b, a))


add_comparisons(SETS, SETS)


@stands_for(methods(SETS, "issubset"))
def _is_subset(a: Any, b: Items, /) -> bool:
    return _is_within(a, b if isinstance(b, SETS) else _set(b))


@stands_for(methods(SETS, "issuperset"))
def _is_superset(a: Any, b: Items, /) -> bool:
    return _is_within(b, a) if isinstance(b, SETS) else not _has_any(a, b, False)


@stands_for(methods((*SETS, KEYS, ITEMS), "isdisjoint"))
def _is_disjoint(a: Any, b: Items, /) -> bool:
    if isinstance(b, SETS):
        if isinstance(a, BitSet):
            return not bitsets.meets(a, b)
        if isinstance(b, BitSet) and isinstance(a, SETS):
            return not bitsets.meets(b, a)
        if len(a) < len(b):
            return not _has_any(b, a, True)
    return not _has_any(a, b, True)


def _has_any(a: Any, items: Items, is_inside: Any) -> bool:
    holds = a.__holds__ if hasattr(a, "__holds__") else a.__contains__
    return any(holds(item) == is_inside for item in members_of(items))

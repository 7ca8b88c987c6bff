"""The views of a dict. Those of its keys and of its items are sets too."""

from collections.abc import Iterator
from typing import Any

from brushfire.compiler.library.hashed.entries import (
    ItemWalk,
    ValueWalk,
    Walk,
    seek,
    walk,
    walk_back,
)
from brushfire.compiler.library.hashed.sets import ITEMS, KEYS, add_comparisons, members_of
from brushfire.compiler.library.primitives import is_region, refuse
from brushfire.compiler.library.sequences.tuples import matches
from brushfire.compiler.types.representations import Value

VALUES: type = type({}.values())


class View(Value):
    """A dict, seen as it is now."""

    table: Any

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Any:
        return walk(self.table.observed(), self._walk())

    def __reversed__(self) -> Iterator[Any]:
        return walk_back(self.table.observed(), self._walk(), self.table.version)

    def _walk(self) -> type[Walk]:
        return (
            Walk if isinstance(self, Keys) else ValueWalk if isinstance(self, Values) else ItemWalk
        )


class Values(View, represents=VALUES):
    """What `dict.values` returns."""


class SetView(View):
    """A view with the operators of sets."""

    def __and__(self: Any, other: Any) -> set[Any]:
        """Of two items that are equal, Python keeps that of the side which it loops over."""
        if (type(other) is set and len(self) <= len(other)) or (
            isinstance(other, SetView) and len(self) < len(other)
        ):  # the set's own `intersection` would add the same items in the same order
            return {item for item in self if item in other}
        return {item for item in members_of(other) if item in self}

    __rand__ = __and__

    def __or__(self: Any, other: Any) -> set[Any]:
        return _changed(self, set.update, other)

    def __ror__(self: Any, other: Any) -> set[Any]:
        return _changed(other, set.update, self)

    def __sub__(self: Any, other: Any) -> set[Any]:
        return _changed(self, set.difference_update, other)

    def __rsub__(self: Any, other: Any) -> set[Any]:
        return _changed(other, set.difference_update, self)

    def __xor__(self: Any, other: Any) -> set[Any]:
        if is_region() and isinstance(self, Entries) and isinstance(other, Entries):
            refuse("uses ^ on the items of two dicts", "make sets of them first")
        return _changed(self, set.symmetric_difference_update, other)

    def __rxor__(self: Any, other: Any) -> set[Any]:
        return _changed(other, set.symmetric_difference_update, self)


def _changed(first: Any, change: Any, other: Any) -> set[Any]:
    is_whole = isinstance(first, Keys) and type(first.table) is dict
    change(result := set(first.table if is_whole else first), other)
    return result


class Keys(SetView, represents=KEYS):
    """What `dict.keys` returns."""

    def __contains__(self, key: Any) -> bool:
        return key in self.table


class Entries(SetView, represents=ITEMS):
    """What `dict.items` returns."""

    def __contains__(self, pair: Any) -> bool:
        if not isinstance(pair, tuple) or len(pair) != 2:
            return False
        place = seek(self.table.observed(), pair[0])
        return place >= 0 and matches(self.table.value_at[place], pair[1])


add_comparisons((KEYS, ITEMS), (set, frozenset, KEYS, ITEMS))

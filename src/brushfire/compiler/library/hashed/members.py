"""Sets and frozensets as hash tables. `sets.py` has their algebra."""

from typing import Any

from brushfire.compiler.library.hashed import entries
from brushfire.compiler.library.hashed.entries import (
    Table,
    Walk,
    append,
    are_few,
    empty,
    remove_at,
    room_for,
    seek,
    walk,
)
from brushfire.compiler.library.hashing import hash_of, mixed
from brushfire.compiler.library.order import SHUFFLED, TIES, Role, require_alike, role
from brushfire.compiler.library.primitives import changing, knows, learn
from brushfire.compiler.library.table import Items, Varying, inline, machine
from brushfire.compiler.types.representations import Value


class UnorderedWalk(Walk):
    """An iterator over a set, which the user's code may draw on."""

    is_unordered = True


class Members(Table):
    """What sets and frozensets share."""

    def __contains__(self, item: Any, /) -> bool:
        return seek(self, as_key(item)) >= 0

    def __holds__(self, key: Any) -> bool:
        return seek(self, key) >= 0

    def __iter__(self) -> Any:
        learn(None, SHUFFLED)
        return walk(self, UnorderedWalk)

    def __members__(self) -> Any:
        """Return an iterator for the library's own loops, whose order cannot show."""
        return walk(self)


class FrozenSet(Members, represents=frozenset):
    """A frozenset."""

    def __digest__(self) -> int:
        return digest_of(self)


class Set(Members, represents=set):
    """A set."""

    def add(self, item: Any, /) -> None:
        changing(self)
        include(self, item)

    def discard(self, item: Any, /) -> None:
        changing(self)
        exclude(self, as_key(item))

    def remove(self, item: Any, /) -> None:
        changing(self)
        if not exclude(self, as_key(item)):
            raise KeyError

    def pop(self) -> Any:
        for item in self:
            self.discard(item)
            return item
        raise KeyError

    def clear(self) -> None:
        changing(self)
        entries.clear(self)


class Display(Value, represents=set):
    """The items of `{…}` to the right of a set's `|`, `-` or `^`, for which no table is made."""

    items: Any


@inline
def members_of(items: Items) -> Any:
    """Return any iterable, for a loop that cannot tell in which order a set's items come."""
    return items.__members__() if isinstance(items, (set, frozenset)) else items  # type: ignore[union-attr]


def only_item(members: Any) -> Any:
    """Unpack a set into one name, which no order can affect."""
    if len(members) == 1:
        for item in members.__members__():
            return (item,)
    raise ValueError


@inline
def as_key(item: Any) -> Any:
    """Return what is sought for an item: a set is found by the frozenset that equals it."""
    return frozenset(item) if isinstance(item, set) else item


@machine
def digest_of(members: Any) -> int:
    """Return the digest of any frozenset."""
    code = 0
    for item in members.__members__():
        word = mixed(hash_of(item) + 1)
        code += word ^ (word >> 29)
    return code


@inline
@role(Role.ADDS)
def include(members: Members, item: Varying, is_one_of_few: Any = False) -> None:
    """Add an item, unless an equal one is there."""
    if (miss := seek(members, item)) < 0:
        append(members, item, miss, is_one_of_few)
    elif knows(members, TIES):
        require_alike(members.key_at[miss], item)


@role(Role.REMOVES)
def exclude(members: Members, item: Varying) -> bool:
    """Remove an item, and tell whether it was there."""
    if (place := seek(members, item)) >= 0:
        if knows(members, TIES):
            require_alike(members.key_at[place], item)
        remove_at(members, place)
    return place >= 0


def gathered(kind: type[Members], items: Items) -> Any:
    """Make a set or a frozenset."""
    if isinstance(items, Members):
        entries.copy_into(members := empty(kind, 0), items)
        return members
    members, has_room = empty(kind, room_for(items)), are_few(items)
    for item in members_of(items):
        include(members, item, has_room)
    return members

"""The one hash table: entries in the order of their insertion, and an index once they are many.

Nothing here calls `changing`, so that it can fill what was just made. Facts about a table's type
keep out of its code what it never needs: `{x}` has no index, no holes and no way to grow.
"""

import ctypes
from collections.abc import Iterator
from typing import Any, TypeVar

from brushfire.compiler.library.hashed import direct, index
from brushfire.compiler.library.hashed.index import PLACE, TAG
from brushfire.compiler.library.hashing import hash_of, is_plain
from brushfire.compiler.library.memory import discard, unsettle
from brushfire.compiler.library.order import SHUFFLED, Role, asks_in_its_own_order, role
from brushfire.compiler.library.primitives import (
    allocate,
    allocate_bytes,
    allocate_like,
    copy_bytes,
    copy_items,
    deoptimise,
    fill_bytes,
    instruction,
    is_fixed,
    is_region,
    knows,
    learn,
    peek,
    representation,
    separately,
)
from brushfire.compiler.library.sequences.tuples import matches
from brushfire.compiler.library.table import Fields, Items, Varying, cold, folded, inline, machine
from brushfire.compiler.types.heap import CHANGED
from brushfire.compiler.types.representations import Array, Mutable, Value

T = TypeVar("T", bound="Table")

FEW = 8  # so many plain keys are searched one by one
_SPARE = 3  # a copy is usually made to be given another entry or two
SEARCHED, _INDEXED, _HOLED = "is searched", "may have an index", "may have holes"
_UNSTEADY = "a set or a dict gained or lost a key during a loop over it"


class Table(Mutable):
    """Of the `room` for entries some is `used`, by `length` entries and by holes."""

    key_at: Array[Any]
    length: int
    used: int
    room: int
    index: int  # or 0
    shift: int
    holes: int  # or 0
    version: int  # counts changes. A constant's is the address of room for an index, or 0.
    origin: Any  # None, or for a constant a function that gives its `Batch`
    number: int  # its place in that

    def __len__(self) -> int:
        return self.length

    def __loaded__(self) -> None:
        if is_region():
            if knows(self, SEARCHED) and self.shift:
                _make_index(self)
            return
        # Until now it was searched one by one, as the `__hash__` of another's keys may have done.
        if knows(self, SEARCHED) and _has_indexes(self.origin) and self.version:
            _enter_all(self, self.version)
            if _has_filters(self.origin):
                index.add_filter(self.version, self.shift)


class Pairs(Table):
    """A table whose entries have values."""

    value_at: Array[Any]


@folded
def _has_indexes(origin: Any) -> bool:
    return origin is None or origin().has_indexes


@folded
def _has_filters(origin: Any) -> bool:
    return origin is not None and origin().has_filters


@inline
def empty(kind: type[T], room: int, *more: Any) -> T:
    """Make a table, given the fields that its class adds."""
    return kind(allocate(room), 0, 0, room, 0, 0, 0, 0, None, 0, *more)


@inline
def are_few(items: Items) -> bool:
    """Tell whether some items are known to fit a table without an index."""
    return is_fixed(items) and len(items) <= FEW  # type: ignore[arg-type]


@inline
def room_for(items: Items) -> int:
    """Return the room with which to begin a table of some items."""
    return len(items) or FEW // 2 if are_few(items) else FEW  # type: ignore[arg-type]


@inline
@machine
def is_hole(table: Table, place: int) -> bool:
    """Tell whether an entry was removed."""
    return knows(table, _HOLED) and table.holes != 0 and peek(table.holes + place, 1) != 0


@inline
@machine
def first_place(table: Table) -> int:
    """Return the place of the oldest entry."""
    return peek(table.holes - 8) if knows(table, _HOLED) and table.holes else 0


@machine
@asks_in_its_own_order
def seek(table: Table, key: Varying) -> int:
    """Return a key's place. If it has none, return a negative *miss*, which `append` takes."""
    origin = table.origin
    if origin is not None:
        found: int | None = separately(direct.place_of, key, origin, table.number)
        if found is not None:
            return found
    learn(table, SEARCHED)
    keys = table.key_at
    if knows(table, _INDEXED) and table.index:
        tag, shift = index.tag_of(hash_of(key)), table.shift
        if _has_filters(origin) and not index.may_have(table.index, shift, tag):
            return ~tag
        slot = tag >> shift
        while word := peek(table.index + 8 * slot):
            if word & TAG == tag and matches(keys[(word & PLACE) - 1], key):
                return (word & PLACE) - 1
            slot = index.after(slot, shift)
        return ~tag
    if not is_plain(key):
        return _seek_by_digest(table, key)
    place = 0
    while place < table.used:
        if not is_hole(table, place) and keys[place] == key:
            return place
        place += 1
    return -1


@machine
def _seek_by_digest(table: Table, key: Any) -> int:
    """Python calls an `__eq__` only where the hashes agree."""
    code, place = hash_of(key), 0
    while place < table.used:
        held = table.key_at[place]
        if not is_hole(table, place) and hash_of(held) == code and matches(held, key):
            return place
        place += 1
    return -1


@machine
def append(table: Table, key: Varying, miss: int, is_one_of_few: Any = False) -> int:
    """Add an entry for a key that `seek` has just missed, and return its place."""
    if not is_one_of_few and table.used == table.room:
        _make_room(table)
    place = table.used
    table.key_at[place] = key
    table.used, table.length, table.version = place + 1, table.length + 1, table.version + 1
    if knows(table, _INDEXED) and table.index:
        index.enter(table.index, table.shift, ~miss + place + 1)
    elif (not is_one_of_few and place >= FEW) or not is_plain(key):
        _make_index(table)
    return place


@machine
def remove_at(table: Table, place: int) -> None:
    """Remove an entry."""
    learn(table, _HOLED)
    if knows(table, _INDEXED) and table.index:
        tag = index.tag_of(hash_of(table.key_at[place]))
        index.withdraw(table.index, table.shift, tag + place + 1)
    table.length, table.version = table.length - 1, table.version + 1
    if not table.length:
        table.used = table.holes = 0
    elif not table.holes and place == table.length:
        table.used = place
    else:
        table.holes = table.holes or index.holes_like(0, 0, table.room)
        table.used = index.punch(table.holes, place, table.used)


@machine
def clear(table: Table) -> None:
    """Remove all entries, and let go of their memory."""
    table.length = table.used = table.index = table.holes = 0
    table.version += 1
    _give_room(table, FEW)


@machine
def copy_into(target: Table, source: Table) -> None:
    """Give a table the entries of another in place of its own, without hashing any."""
    learn(source, SEARCHED)
    if knows(source, SHUFFLED):
        learn(target, SHUFFLED)
    used, address, holes = source.used, 0, 0
    room = used + _SPARE
    if knows(source, _INDEXED) and source.index:
        learn(target, _INDEXED)
        size, room = index.size_of(source.shift), instruction("min", room, source.room)
        copy_bytes(address := allocate_bytes(size), source.index, size)
    if knows(source, _HOLED) and source.holes:
        learn(target, _HOLED)
        holes = index.holes_like(source.holes, used, room)
    _give_room(target, room)
    copy_items(target.key_at, source.key_at, used)
    if isinstance(target, Pairs) and isinstance(source, Pairs):
        copy_items(target.value_at, source.value_at, used)
    target.length, target.used, target.version = source.length, used, target.version + used + 1
    target.index, target.shift, target.holes = address, source.shift, holes
    if knows(source, _HOLED) and used > 2 * source.length + FEW:
        _make_room(target)


@inline
def _give_room(table: Table, room: int) -> None:
    table.key_at, table.room = allocate_like(table.key_at, room), room
    if isinstance(table, Pairs):
        table.value_at = allocate_like(table.value_at, room)


@cold
@machine
def _make_room(table: Table) -> None:
    """Move the entries together, into room for about twice as many."""
    shift = index.shift_for(table.length * 5 >> 1)
    table.room = index.room_in(shift)
    table.key_at = _moved(table, table.key_at)
    if isinstance(table, Pairs):
        table.value_at = _moved(table, table.value_at)
    if knows(table, _INDEXED) and table.index:
        if knows(table, _HOLED) and table.holes:
            index.renumber(table.index, table.shift, table.holes, table.used)
        table.index = index.resized(table.index, table.shift, shift)
    table.used, table.shift, table.holes = table.length, shift, 0


@machine
def _moved(table: Table, items: Array[Any]) -> Array[Any]:
    fresh = allocate_like(items, table.room)
    if not knows(table, _HOLED):
        copy_items(fresh, items, table.used)
    else:
        place = count = 0
        while place < table.used:
            if not is_hole(table, place):
                fresh[count] = items[place]
                count += 1
            place += 1
    discard(items, table.used)
    return fresh


@cold
@machine
def _make_index(table: Table) -> None:
    table.shift = index.shift_for(table.room * 3 >> 1)
    unsettle(1)  # the newest entry may have no value yet
    _enter_all(table, allocate_bytes(index.size_of(table.shift)))
    unsettle(-1)


@machine
def _enter_all(table: Table, address: int) -> None:
    learn(table, _INDEXED)
    fill_bytes(address, 0, index.size_of(table.shift))
    place = 0
    while place < table.used:
        if not is_hole(table, place):
            tag = index.tag_of(hash_of(table.key_at[place]))
            index.enter(address, table.shift, tag + place + 1)
        place += 1
    table.index = address


@machine
class Walk(Value):
    """An iterator over a table's keys."""

    table: Any
    place: int
    version: int

    @inline
    @role(Role.WALKS)
    def __step__(self) -> Any:
        table, place, kind = self.table, self.place, representation(self)
        if knows(table, CHANGED) and table.version != self.version:
            deoptimise(_UNSTEADY)
        if place >= table.used:
            return None
        while is_hole(table, place):
            place += 1
        return _part(kind, table, place), kind(table, place + 1, self.version)


class ValueWalk(Walk):
    """An iterator over a table's values."""


class ItemWalk(Walk):
    """An iterator over a table's keys and values."""


@inline
def _part(kind: type[Walk], table: Any, place: int) -> Any:
    if kind is ItemWalk:
        return table.key_at[place], table.value_at[place]
    return table.value_at[place] if kind is ValueWalk else table.key_at[place]


@inline
def walk(table: Table, kind: type[Walk] = Walk) -> Any:
    """Return an iterator over a table's entries."""
    return kind(table, first_place(table), table.version)


@role(Role.WALKS)
def walk_back(table: Table, kind: type[Walk], version: int) -> Iterator[Any]:
    """Yield a table's entries, last first."""
    place = table.used
    while table.version == version:
        if (place := place - 1) < 0:
            return
        if not is_hole(table, place):
            yield _part(kind, table, place)
    deoptimise(_UNSTEADY)


def exported(fields: Fields, name: str) -> list[list[Any]]:
    """Return the keys or the values of some tables, to Python."""
    used, holes = fields.column("used"), fields.column("holes")
    if not any(holes):
        return fields.rows(name, used)
    gone = (ctypes.string_at(at, n) if at else bytes(n) for at, n in zip(holes, used, strict=True))
    return fields.rows(name, used, [[at for at, e in enumerate(row) if not e] for row in gone])

"""Sets whose tables are slot for slot what Python's would be, so that they have its order.

A slot has the number of a *cell*, counted from 1, and a hash. An empty slot has no cell. That of a
removed key is negated, and is used again with the slot. So `fill` cells are in use.
"""

from array import array
from collections.abc import Sequence
from itertools import compress, repeat
from operator import lt
from typing import Any, TypeVar

from brushfire.compiler.library.hashing import is_hashed_by_address, is_plain
from brushfire.compiler.library.memory import discard, discard_bytes
from brushfire.compiler.library.primitives import (
    allocate,
    allocate_bytes,
    allocate_like,
    changing,
    copy_bytes,
    copy_items,
    deoptimise,
    fill_bytes,
    instruction,
    knows,
    learn,
    may_hold,
    peek,
    poke,
    representation,
)
from brushfire.compiler.library.regions.hashes import hash_of
from brushfire.compiler.library.sequences.tuples import matches
from brushfire.compiler.library.table import (
    REGION_IMPORTERS,
    Column,
    Fields,
    Rows,
    Varying,
    Words,
    cold,
    fills,
    imports,
    inline,
    machine,
)
from brushfire.compiler.program import insides
from brushfire.compiler.program.insides import LEAST_SLOTS, SLOT_BYTES
from brushfire.compiler.program.moments import Moment
from brushfire.compiler.types.heap import CHANGED, UNSTEADY
from brushfire.compiler.types.representations import Array, Mutable, Representation, Value

S = TypeVar("S", bound="Slots")

_NEIGHBOURS = 9  # are tried after a slot, before a jump to another
_LARGE = 50_000  # a set of more keys grows twofold, and a smaller one fourfold


@machine
class Slots(Mutable):
    """What sets and frozensets share. `code` is a frozenset's hash, once that is known."""

    key_at: Array[Any]
    slots: int
    mask: int
    fill: int
    used: int
    finger: int
    code: int

    is_loaded_first = True  # as the hash of a dict's key may be a set's

    def __len__(self) -> int:
        return self.used

    def __contains__(self, item: Any, /) -> bool:
        return self.__holds__(as_key(item))

    def __holds__(self, key: Any) -> bool:
        return seek(self, key, hash_of(key)) > 0

    def __iter__(self) -> Any:
        _show_order(self)
        return Walk(self, 0, self.used)

    __members__ = __iter__

    def __repr__(self) -> Any:
        listed = "{" + repr(list(self))[1:-1] + "}" if self.used else ""
        return listed if listed and isinstance(self, Set) else f"{type(self).__name__}({listed})"

    def __loaded__(self) -> None:
        """Python's table has the addresses of its keys."""
        _number_cells(self.slots, self.mask, self.used)
        if knows(self, CHANGED):
            keys, self.key_at = self.key_at, allocate_like(self.key_at, _room(self.mask))
            copy_items(self.key_at, keys, self.used)


class FrozenSet(Slots, represents=frozenset):
    """A frozenset."""

    @inline
    def __digest__(self) -> int:
        if self.code == -1:
            self.code = _hash_of_slots(self.slots, self.mask, self.used)
        return self.code


@machine
class Set(Slots, represents=set):
    """A set."""

    def add(self, item: Any, /) -> None:
        changing(self)
        include(self, item, hash_of(item))

    def discard(self, item: Any, /) -> None:
        changing(self)
        exclude(self, key := as_key(item), hash_of(key))

    def remove(self, item: Any, /) -> None:
        changing(self)
        if not exclude(self, key := as_key(item), hash_of(key)):
            raise KeyError

    def pop(self) -> Any:
        _show_order(self)
        if not self.used:
            raise KeyError
        changing(self)
        at = self.finger & self.mask
        while (cell := peek(self.slots + SLOT_BYTES * at)) <= 0:
            at = at + 1 & self.mask
        _vacate(self, self.slots + SLOT_BYTES * at)
        self.finger = at + 1
        return self.key_at[cell - 1]

    def clear(self) -> None:
        changing(self)
        self.key_at = allocate_like(self.key_at, _room(LEAST_SLOTS - 1))
        self.slots, self.mask = _blank(LEAST_SLOTS), LEAST_SLOTS - 1
        self.fill = self.used = 0


@machine
class Walk(Value):
    """An iterator over a set's keys."""

    members: Any
    at: int
    used: int

    @inline
    def __step__(self) -> Any:
        members, at = self.members, self.at
        if knows(members, CHANGED) and members.used != self.used:
            deoptimise("a set gained or lost a key during a loop over it")
        while at <= members.mask:
            if (cell := peek(slot := members.slots + SLOT_BYTES * at)) > 0:
                key, kind = members.key_at[cell - 1], representation(self)
                item = key if kind is Walk else (key, peek(slot + 8))
                return item, kind(members, at + 1, self.used)
            at += 1
        return None


class Hashed(Walk):
    """An iterator over a set's keys, each with its hash."""


def _has_no_steady_hash(kind: type) -> bool:
    return is_hashed_by_address(kind) and not issubclass(kind, Array | Representation)


def _show_order(members: Slots) -> None:
    if may_hold(members, _has_no_steady_hash):
        learn(None, UNSTEADY)


@inline
def as_key(item: Any) -> Any:
    """Return what is sought for an item: a set is found by the frozenset that equals it."""
    return frozenset(item) if isinstance(item, set) else item


@inline
@machine
def _room(mask: int) -> int:
    return 3 * mask // 5 + 1


@inline
@machine
def _size_for(least: int) -> int:
    size: int = 1 << 64 - instruction("leading_zeros", least | LEAST_SLOTS - 1)
    return size


@inline
@machine
def _blank(size: int) -> int:
    slots = allocate_bytes(SLOT_BYTES * size)
    fill_bytes(slots, 0, SLOT_BYTES * size)
    return slots


@inline
@machine
def empty(kind: type[S], size: int = LEAST_SLOTS) -> S:
    """Make a set with so many slots."""
    return kind(allocate(_room(size - 1)), _blank(size), size - 1, 0, 0, 0, -1)


@machine
def copied(kind: type[S], other: Slots) -> S:
    """Make a set with the keys of another."""
    is_small = 5 * other.used < 3 * (LEAST_SLOTS - 1)
    members = empty(kind, LEAST_SLOTS if is_small else _size_for(2 * other.used))
    _take_keys(members, other)
    return members


@machine
def _take_keys(members: Slots, other: Slots) -> None:
    """Fill a set that has never had a key, and has room."""
    if other.fill == other.used:
        copy_items(members.key_at, other.key_at, other.used)
        if members.mask == other.mask:
            copy_bytes(members.slots, other.slots, SLOT_BYTES * (other.mask + 1))
        else:
            _spread(members.slots, members.mask, other.slots, other.mask, False)
    else:
        _gather(members.key_at, other)
        _spread(members.slots, members.mask, other.slots, other.mask, True)
    members.fill = members.used = other.used


@machine
def seek(members: Slots, key: Varying, code: int) -> int:
    """Return the address of a key's slot, or else the negated one of the slot that it would get."""
    mask, slots, spare = members.mask, members.slots, 0
    at, rest = code & mask, code
    while True:
        slot = slots + SLOT_BYTES * at
        last = slot + SLOT_BYTES * _NEIGHBOURS if at + _NEIGHBOURS <= mask else slot
        while slot <= last:
            if not (cell := peek(slot)):
                return -(spare or slot)
            if peek(slot + 8) == code and matches(members.key_at[cell - 1], key):
                return slot
            spare = slot if cell < 0 else spare
            slot += SLOT_BYTES
        rest = instruction("ushr", rest, 5)
        at = 5 * at + 1 + rest & mask


@machine
def have_same_cells(a: Slots, b: Slots) -> bool:
    """Tell whether two sets of one size got the same plain keys in one order. It reads no slot."""
    at = 0
    if not a.fill == b.fill == a.used:
        return False
    while at < a.used and is_plain(mine := a.key_at[at]) and is_plain(theirs := b.key_at[at]):
        if mine != theirs:
            break
        at += 1
    return at == a.used


@machine
def include(members: Slots, key: Varying, code: int) -> None:
    """Add a key, unless an equal one is there."""
    if (slot := -seek(members, key, code)) < 0:
        return
    cell = -peek(slot) or members.fill + 1
    members.key_at[cell - 1] = key
    poke(slot, cell)
    poke(slot + 8, code)
    members.used += 1
    if cell > members.fill:
        members.fill = cell
        if 5 * cell >= 3 * members.mask:
            tidy(members)


@machine
def exclude(members: Slots, key: Varying, code: int) -> bool:
    """Remove a key, and tell whether it was there."""
    if (slot := seek(members, key, code)) > 0:
        _vacate(members, slot)
    return slot > 0


@inline
@machine
def _vacate(members: Slots, slot: int) -> None:
    poke(slot, -peek(slot))
    poke(slot + 8, -1)
    members.used -= 1


@machine
def expect(members: Slots, count: int) -> None:
    """Make room for so many more keys."""
    if 5 * (members.fill + count) >= 3 * members.mask:
        _resize(members, 2 * (members.used + count))


@machine
def merge(members: Slots, other: Slots) -> None:
    """Add the keys of another set."""
    if other.used and other is not members:
        expect(members, other.used)
        if not members.fill:
            _take_keys(members, other)
            return
        for key, code in Hashed(other, 0, other.used):  # type: ignore[attr-defined]
            include(members, key, code)


@machine
def tidy(members: Slots) -> None:
    """Forget the removed keys, and leave room to grow."""
    _resize(members, members.used * (2 if members.used > _LARGE else 4))


@cold
@machine
def _resize(members: Slots, least: int) -> None:
    size, has_gaps = _size_for(least), members.fill != members.used
    if size == LEAST_SLOTS == members.mask + 1 and not has_gaps:
        return
    keys = allocate_like(members.key_at, _room(size - 1))
    if has_gaps:
        _gather(keys, members)
    else:
        copy_items(keys, members.key_at, members.used)
    discard(members.key_at, members.fill)
    _spread(slots := _blank(size), size - 1, members.slots, members.mask, has_gaps)
    discard_bytes(members.slots, members.slots + SLOT_BYTES * members.mask)
    members.key_at, members.slots, members.mask, members.fill = keys, slots, size - 1, members.used


@cold
@machine
def _gather(keys: Array[Any], members: Slots) -> None:
    """Copy a set's keys in their order."""
    at = count = 0
    while at <= members.mask:
        if (cell := peek(members.slots + SLOT_BYTES * at)) > 0:
            keys[count] = members.key_at[cell - 1]
            count += 1
        at += 1


@cold
@machine
def _spread(slots: int, mask: int, old: int, old_mask: int, is_gathered: bool) -> None:
    """Enter the slots of one table in another, which is empty."""
    end, count = old + SLOT_BYTES * old_mask, 0
    while old <= end:
        if (cell := peek(old)) > 0:
            rest = code = peek(old + 8)
            at = first = code & mask
            while peek(slots + SLOT_BYTES * at):
                if at < first + _NEIGHBOURS <= mask:
                    at += 1
                else:
                    rest = instruction("ushr", rest, 5)
                    at = first = 5 * first + 1 + rest & mask
            count += 1
            poke(slots + SLOT_BYTES * at, count if is_gathered else cell)
            poke(slots + SLOT_BYTES * at + 8, code)
        old += SLOT_BYTES


@cold
@machine
def _number_cells(slots: int, mask: int, used: int) -> None:
    end, kept, removed = slots + SLOT_BYTES * mask, 0, -used
    while slots <= end:
        if peek(slots + 8) == -1:
            poke(slots, removed := removed - 1)
        elif peek(slots):
            poke(slots, kept := kept + 1)
        slots += SLOT_BYTES


@cold
@machine
def _hash_of_slots(slots: int, mask: int, used: int) -> int:
    end, code = slots + SLOT_BYTES * mask, (used + 1) * 1927868237
    while slots <= end:
        if peek(slots) > 0:
            code ^= (peek(slots + 8) ^ 89869747 ^ peek(slots + 8) << 16) * 3644798167
        slots += SLOT_BYTES
    code ^= instruction("ushr", code, 11) ^ instruction("ushr", code, 25)
    code = code * 69069 + 907133923
    return 590923713 if code == -1 else code


@imports(set, frozenset, table=REGION_IMPORTERS)
def _import(sets: Sequence[Any], moment: Moment) -> tuple[type, dict[str, Column]]:
    keys, tables, filled, fingers = zip(*map(moment.state, sets), strict=True)
    return Set if type(sets[0]) is set else FrozenSet, {
        "key_at": Rows(keys),
        "slots": Words(tables),
        "mask": Words([len(each) // SLOT_BYTES - 1 for each in tables]),
        "fill": Words(filled),
        "used": Words(list(map(len, keys))),
        "finger": Words(fingers),
        "code": Words([-1] * len(sets)),
    }


@fills(Set, FrozenSet)
def _fill(fields: Fields, sets: list[Any]) -> None:
    places = zip(fields.column("slots"), fields.column("mask"), strict=True)
    tables = [array("q", insides.words_at(at, 2 * mask + 2).tobytes()) for at, mask in places]
    cells = [[cell - 1 for cell in table[::2] if cell > 0] for table in tables]
    rows = fields.rows("key_at", filled := fields.column("fill"), cells)
    for each in zip(sets, rows, tables, filled, fields.column("finger"), strict=True):
        insides.fill_set(*each)
    if fields.may_hold_objects("key_at"):
        fields.once_whole(lambda: list(map(_rehash, sets, rows, tables)))


def _rehash(members: Any, keys: list[Any], table: "array[int]") -> None:
    """A new object that is hashed by its address has another hash in Python."""
    held = (code for code in compress(table[1::2], map(lt, repeat(0), table[::2])) if code != -1)
    if list(map(hash, keys)) != list(held):
        insides.exchange_sets(members, set(keys))

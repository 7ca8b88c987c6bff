"""Items that lie side by side in memory: all that tuples, lists and deques have in common."""

from typing import Any

from brushfire.compiler.library.order import Role, asks_in_its_own_order, role
from brushfire.compiler.library.primitives import (
    allocate,
    allocate_like,
    changing,
    copy_items,
    deoptimise,
    instruction,
    is_fixed,
    places,
)
from brushfire.compiler.library.protocols import has_written
from brushfire.compiler.library.sequences.slices import word
from brushfire.compiler.library.table import Items, cold, inline, machine
from brushfire.compiler.types.representations import Array, Mutable, Size, VarTuple

FIRST_ROOM = 8
_ROOM_TO_COLLECT = 16


@machine
class Buffer(Mutable):
    """A list or a deque. Its `room` counts from `items`, which moves on when the first is taken."""

    items: Array[Any]
    length: Size
    room: int

    def view(self) -> Any:
        """Return the items as a tuple, which holds good only until the next change."""
        return VarTuple(self.items, self.length)

    def __len__(self) -> int:
        return self.length

    def __contains__(self, wanted: Any) -> bool:
        return wanted in self.view()

    def index(self, wanted: Any, /, *limits: Any) -> Any:
        return self.view().index(wanted, *limits)

    def count(self, wanted: Any, /) -> Any:
        return self.view().count(wanted)

    def __eq__(self, other: Any) -> Any:
        return self.view() == view(other) if type(other) is type(self) else NotImplemented

    def __lt__(self, other: Any) -> Any:
        return self.view() < view(other) if type(other) is type(self) else NotImplemented

    def __le__(self, other: Any) -> Any:
        return self.view() <= view(other) if type(other) is type(self) else NotImplemented

    def __gt__(self, other: Any) -> Any:
        return self.view() > view(other) if type(other) is type(self) else NotImplemented

    def __ge__(self, other: Any) -> Any:
        return self.view() >= view(other) if type(other) is type(self) else NotImplemented

    def reverse(self) -> None:
        changing(self)
        turn_round(self.items, self.length)

    def close_gap(self, start: int, count: int) -> None:
        """Take out some items. At the front, that takes no time."""
        self.length -= count
        if start == 0:
            self.items += count
            self.room -= count
        else:
            copy_items(self.items + start, self.items + (start + count), self.length - start)


def view(sequence: Any) -> Any:
    """Return a list, a deque or a tuple as a tuple, without copying it."""
    return VarTuple(sequence.items, sequence.length) if isinstance(sequence, Buffer) else sequence


@inline
def write(target: Array[Any], items: Any) -> None:
    """Store all the items of a tuple."""
    if is_fixed(items):
        for place in places(items):
            target[place] = items[place]
    else:
        copy_items(target, items.items, items.length)


@cold
def moved(items: Array[Any], length: int, room: int) -> Array[Any]:
    """Return a copy of some items, with more room."""
    larger = allocate_like(items, room)
    copy_items(larger, items, length)
    return larger


@inline
def copied(source: Any) -> VarTuple:
    """Return a tuple's items in memory of their own."""
    items = allocate(len(source))
    write(items, source)
    return VarTuple(items, len(source))


@asks_in_its_own_order
def ask_for_length(iterable: Any) -> None:
    """Python calls a `__len__` before it collects items. How often depends on its version."""
    if has_written(type(iterable), "__len__"):
        try:
            len(iterable)
        except Exception:
            deoptimise("a __len__ raised an exception")


@role(Role.COLLECTS)
def collected(iterable: Items) -> VarTuple:
    """Return all that a loop gives, in memory of its own."""
    if type(iterable) is tuple or isinstance(iterable, Buffer):
        return copied(view(iterable))
    ask_for_length(iterable)
    room = len(iterable) if isinstance(iterable, (range, str, set, dict)) else _ROOM_TO_COLLECT
    items, length = allocate(room), 0
    for item in iterable:
        if length == room:
            room = 2 * room + FIRST_ROOM
            items = moved(items, length, room)
        items[length] = item
        length = instruction("add", length, 1)
    return VarTuple(items, length)


@inline
@machine
@role(Role.COLLECTS)
def joined(first: Any, second: Any) -> VarTuple:
    """Return the items of two tuples."""
    length = len(first) + len(second)
    items = allocate(length)
    write(items, first)
    write(items + len(first), second)
    return VarTuple(items, length)


@machine
@role(Role.COLLECTS)
def repeated(source: VarTuple, times: Any) -> Any:
    """Return some items, so many times over."""
    times = word(times)
    times = times if times > 0 else 0
    length = source.length * times
    if instruction("mul_overflows", source.length, times):
        deoptimise("a sequence would not fit in memory")
    items, done = allocate(length), 0
    if source.length == 1:
        item = source.items[0]
        while done < length:
            items[done] = item
            done += 1
    while done < length:
        copy_items(items + done, source.items, source.length)
        done += source.length
    return VarTuple(items, length)


@machine
def strided(source: Array[Any], start: int, count: Any, step: Any) -> VarTuple:
    """Return a copy of the items that a slice picks."""
    items, done = allocate(count), 0
    while done < count:
        items[done] = source[start + done * step]
        done += 1
    return VarTuple(items, count)


@machine
def turn_round(items: Array[Any], count: int) -> None:
    """Reverse some items where they lie."""
    low, high = 0, count - 1
    while low < high:
        items[low], items[high] = items[high], items[low]
        low, high = low + 1, high - 1

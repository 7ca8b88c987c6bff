"""Lists."""

from collections.abc import Sequence
from typing import Any

from brushfire.compiler.library.ledgers import WATCHED, note_store
from brushfire.compiler.library.order import Role, role
from brushfire.compiler.library.primitives import (
    allocate,
    changing,
    copy_items,
    instruction,
    is_fixed,
    is_known,
    knows,
)
from brushfire.compiler.library.sequences.buffers import (
    FIRST_ROOM,
    Buffer,
    ask_for_length,
    collected,
    copied,
    joined,
    moved,
    repeated,
    strided,
    view,
    write,
)
from brushfire.compiler.library.sequences.slices import bounds, clamped, place
from brushfire.compiler.library.table import (
    Column,
    Fields,
    Items,
    Rows,
    Words,
    fills,
    imports,
    inline,
    machine,
    stands_for,
)
from brushfire.compiler.program.watches import Watches
from brushfire.compiler.types.representations import Value, VarTuple


@machine
class List(Buffer, represents=list):
    """A list."""

    def __iter__(self) -> Any:
        return ListIterator(self, 0)

    def __reversed__(self) -> Any:
        return ReversedList(self, self.length - 1)

    @inline
    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self.items[place(index, self.length)]
        start, count, step = bounds(index, self.length)
        if is_known(step) and step == 1:
            return list_of(copied(VarTuple(self.items + start, count)))
        return list_of(strided(self.items, start, count, step))

    @inline
    @role(Role.STORES)
    def __setitem__(self, index: Any, item: Any) -> None:
        changing(self)
        if isinstance(index, slice):
            self._replace(index, tuple(item))
        else:
            index = place(index, self.length)
            if knows(self.items, WATCHED):
                note_store(self.items + index, item)
            self.items[index] = item

    def _replace(self, part: slice, more: Any) -> None:
        start, count, step = bounds(part, self.length)
        if step == 1:
            if len(more) != count:
                self._resize_part(start, count, len(more))
            write(self.items + start, more)
            return
        if len(more) != count:
            raise ValueError
        for item in more:
            self.items[start] = item
            start += step

    def _resize_part(self, start: int, old: int, new: int) -> None:
        after = self.length - start - old
        if start + new + after > self.room:
            self._grow(new - old)
        copy_items(self.items + (start + new), self.items + (start + old), after)
        self.length = start + new + after

    @inline
    def _grow(self, extra: int) -> None:
        """The list itself is handed to nothing, so that its fields can stay in registers."""
        self.room = room = 2 * self.length + instruction("max", extra, FIRST_ROOM)
        self.items = moved(self.items, self.length, room)

    def __delitem__(self, index: Any) -> None:
        changing(self)
        if not isinstance(index, slice):
            self.close_gap(place(index, self.length), 1)
            return
        start, count, step = bounds(index, self.length)
        if step == 1:
            self.close_gap(start, count)
        elif count:
            self._thin_out(start if step > 0 else start + (count - 1) * step, count, abs(step))

    def _thin_out(self, start: int, count: int, step: int) -> None:
        for gone in range(count):
            first = start + gone * step + 1
            kept = step - 1 if gone + 1 < count else self.length - first
            copy_items(self.items + (first - gone - 1), self.items + first, kept)
        self.length -= count

    @inline
    @role(Role.APPENDS)
    def append(self, item: Any, /) -> None:
        changing(self)
        length = self.length
        if length == self.room:
            self._grow(1)
        self.items[length] = item
        self.length = length + 1

    @inline
    @role(Role.APPENDS)
    def extend(self, iterable: Items, /) -> None:
        changing(self)
        if type(iterable) is not tuple and not isinstance(iterable, Buffer):
            ask_for_length(iterable)
            append_each(self, iterable)
            return
        more = view(iterable)
        if self.length + len(more) > self.room:
            self._grow(len(more))
        write(self.items + self.length, more)
        self.length += len(more)

    def insert(self, index: Any, item: Any, /) -> None:
        changing(self)
        start = clamped(index, self.length)
        self._resize_part(start, 0, 1)
        self.items[start] = item

    def pop(self, index: Any = -1, /) -> Any:
        changing(self)
        start = place(index, self.length)
        item = self.items[start]
        if is_known(index) and index == -1:
            self.length = start
        else:
            self.close_gap(start, 1)
        return item

    def remove(self, wanted: Any, /) -> None:
        del self[self.index(wanted)]

    def clear(self) -> None:
        changing(self)
        self.length = 0

    @role(Role.COLLECTS)
    def copy(self) -> Any:
        return list_of(copied(self.view()))

    def __add__(self, more: Any) -> Any:
        return list_of(joined(self.view(), view(more))) if type(more) is list else NotImplemented

    @role(Role.APPENDS)
    def __iadd__(self, iterable: Items) -> Any:
        self.extend(iterable)
        return self

    def __mul__(self, times: Any) -> Any:
        if not hasattr(times, "__index__"):
            return NotImplemented
        return list_of(repeated(self.view(), times))

    __rmul__ = __mul__

    def __imul__(self, times: Any) -> Any:
        self[:] = repeated(self.view(), times)
        return self


@machine
class ListIterator(Value):
    """The rest of a list, which may grow or shrink meanwhile."""

    source: List
    place: int

    @role(Role.WALKS)
    def __step__(self) -> Any:
        if self.place >= self.source.length:
            return None
        return self.source.items[self.place], ListIterator(self.source, self.place + 1)


@machine
class ReversedList(Value):
    """The rest of a list, from a place down."""

    source: List
    place: int

    @role(Role.WALKS)
    def __step__(self) -> Any:
        if not 0 <= self.place < self.source.length:
            return None
        return self.source.items[self.place], ReversedList(self.source, self.place - 1)


def append_each(target: Any, iterable: Items) -> None:
    """Append items one by one. Outside a class, the loop, which may be endless, counts as work."""
    for item in iterable:
        target.append(item)


@role(Role.COLLECTS)
def list_of(fresh: VarTuple) -> List:
    """Make a list of items that nothing else holds."""
    return List(fresh.items, fresh.length, fresh.length)


@stands_for(list)
def make(iterable: Items = (), /) -> Any:
    if is_fixed(iterable) and not iterable:
        return List(allocate(FIRST_ROOM), 0, FIRST_ROOM)
    return list_of(collected(iterable))


def buffer_columns(buffers: Sequence[Any], watches: Watches) -> dict[str, Column]:
    """Return the fields of a `Buffer` for each of some lists or deques."""
    rows = list(map(watches.items, buffers))
    lengths = Words(list(map(len, rows)))
    return {"items": Rows(rows), "length": lengths, "room": lengths}


@imports(list)
def _import(lists: Sequence[Any], watches: Watches) -> tuple[type, dict[str, Column]]:
    return List, buffer_columns(lists, watches)


@fills(List)
def _fill(fields: Fields, lists: list[Any]) -> None:
    for each, items in zip(lists, fields.rows("items", fields.column("length")), strict=True):
        each[:] = items

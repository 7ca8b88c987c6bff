"""Deques."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from brushfire.compiler.library.ledgers import WATCHED, note_store
from brushfire.compiler.library.order import Role, role
from brushfire.compiler.library.primitives import (
    allocate,
    allocate_like,
    changing,
    copy_items,
    deoptimise,
    knows,
)
from brushfire.compiler.library.sequences.buffers import (
    FIRST_ROOM,
    Buffer,
    repeated,
    turn_round,
    view,
)
from brushfire.compiler.library.sequences.lists import buffer_columns
from brushfire.compiler.library.sequences.slices import clamped, place, word
from brushfire.compiler.library.table import (
    Column,
    Fields,
    Items,
    Words,
    cold,
    fills,
    imports,
    inline,
    machine,
    stands_for,
)
from brushfire.compiler.program.watches import Watches
from brushfire.compiler.types.representations import Value


@machine
class Deque(Buffer, represents=deque):
    """A deque, whose items slide back to the middle of their array when they reach an end.

    The array has one place to spare, so that `items` always points into it and keeps it alive.
    """

    before: int  # the room in front of the items
    changes: int  # by which a loop sees that Python would raise
    maxlen: Any

    def __iter__(self) -> Any:
        return DequeIterator(self, 0, 1, self.length, self.changes)

    def __reversed__(self) -> Any:
        return DequeIterator(self, self.length - 1, -1, -1, self.changes)

    def __getitem__(self, index: Any) -> Any:
        return self.items[place(index, self.length)]

    @role(Role.STORES)
    def __setitem__(self, index: Any, item: Any) -> None:
        changing(self)
        index = place(index, self.length)
        if knows(self.items, WATCHED):
            note_store(self.items + index, item)
        self.items[index] = item

    def __delitem__(self, index: Any) -> None:
        changing(self)
        start = place(index, self.length)
        self.close_gap(start, 1)
        self.before += start == 0
        self.changes += 1

    @cold
    def _slide(self, quarters_before: int) -> None:
        """Make room at both ends, and most of it where it is wanted."""
        whole, size = self.items + -self.before, self.before + self.room
        if size < 2 * self.length + 4:
            size = 3 * self.length + FIRST_ROOM
            whole = allocate_like(self.items, size + 1)
        self.before = (size - self.length) * quarters_before >> 2
        copy_items(whole + self.before, self.items, self.length)
        self.items, self.room = whole + self.before, size - self.before

    @inline
    @role(Role.APPENDS)
    def append(self, item: Any, /) -> None:
        changing(self)
        if self.length == self.room:
            self._slide(1)
        self.items[self.length] = item
        self.length += 1
        self.changes += 1
        if self.maxlen is not None and self.length > self.maxlen:
            self.popleft()

    @role(Role.APPENDS)
    def appendleft(self, item: Any, /) -> None:
        changing(self)
        if self.before == 0:
            self._slide(3)
        self._move_front(-1)
        self.items[0] = item
        if self.maxlen is not None and self.length > self.maxlen:
            self.length -= 1

    def _move_front(self, count: int) -> None:
        self.items += count
        self.before += count
        self.length -= count
        self.room -= count
        self.changes += 1

    def pop(self) -> Any:
        changing(self)
        if self.length == 0:
            raise IndexError
        self.length -= 1
        self.changes += 1
        return self.items[self.length]

    @inline
    def popleft(self) -> Any:
        changing(self)
        if self.length == 0:
            raise IndexError
        item = self.items[0]
        self._move_front(1)
        return item

    def extend(self, iterable: Items, /) -> None:
        _add_each(self, iterable, False)

    def extendleft(self, iterable: Items, /) -> None:
        _add_each(self, iterable, True)

    def insert(self, index: Any, item: Any, /) -> None:
        start = clamped(index, self.length)
        if self.maxlen is not None and self.length == self.maxlen:
            raise IndexError
        self.append(item)
        copy_items(self.items + (start + 1), self.items + start, self.length - 1 - start)
        self.items[start] = item

    def remove(self, wanted: Any, /) -> None:
        del self[self.index(wanted)]

    def clear(self) -> None:
        changing(self)
        self.changes += self.length
        self.length = 0

    def reverse(self) -> None:
        changing(self)
        turn_round(self.items, self.length)
        self.changes += 1

    def rotate(self, steps: Any = 1, /) -> None:
        steps, length = word(steps), self.length
        if length > 1:
            right = steps % length if steps >= 0 else length - 1 - ~steps % length
            for _ in range(right if 2 * right <= length else 0):
                self.appendleft(self.pop())
            for _ in range(length - right if 2 * right > length else 0):
                self.append(self.popleft())
            self.changes += 1

    def copy(self) -> Any:
        return make(self.view(), self.maxlen)

    __copy__ = copy

    def __add__(self, more: Any) -> Any:
        return self.copy().__iadd__(view(more)) if type(more) is deque else NotImplemented

    def __iadd__(self, iterable: Items) -> Any:  # type: ignore[misc]
        self.extend(iterable)
        return self

    def __mul__(self, times: Any) -> Any:
        if not hasattr(times, "__index__"):
            return NotImplemented
        return make(repeated(self.view(), times), self.maxlen)

    __rmul__ = __mul__

    def __imul__(self, times: Any) -> Any:
        if word(times) != 1:
            items = repeated(self.view(), times)
            self.clear()
            self.extend(items)
        return self


@machine
class DequeIterator(Value):
    """The rest of a deque, in either direction."""

    source: Deque
    place: int
    step: Any
    end: int
    changes: int

    @role(Role.WALKS)
    def __step__(self) -> Any:
        source, at = self.source, self.place
        if source.changes != self.changes:
            deoptimise("a deque changed during a loop over it")
        if at == self.end:
            return None
        rest = DequeIterator(source, at + self.step, self.step, self.end, self.changes)
        return source.items[at], rest


def _add_each(target: Deque, iterable: Items, is_at_left: Any) -> None:
    for item in tuple(iterable) if type(iterable) is deque else iterable:  # it may be the target
        if is_at_left:
            target.appendleft(item)
        else:
            target.append(item)


@stands_for(deque)
def make(iterable: Items = (), maxlen: Any = None) -> Deque:
    if maxlen is not None:
        if not isinstance(maxlen, int):
            raise TypeError
        if (maxlen := word(maxlen)) < 0:
            raise ValueError
    made = Deque(allocate(FIRST_ROOM + 1), 0, FIRST_ROOM, 0, 0, maxlen)
    _add_each(made, iterable, False)
    return made


@imports(deque)
def _import(deques: Sequence[Any], watches: Watches) -> tuple[type, dict[str, Column]]:
    zeros, limits = Words([0] * len(deques)), [each.maxlen for each in deques]
    columns = buffer_columns(deques, watches)
    return Deque, columns | {"before": zeros, "changes": zeros, "maxlen": limits}


@fills(Deque, make=lambda fields, _: [deque(maxlen=most) for most in fields.column("maxlen")])
def _fill(fields: Fields, deques: list[Any]) -> None:
    rows = fields.rows("items", fields.column("length"))
    for each, items, changes in zip(deques, rows, fields.column("changes"), strict=True):
        if changes or len(each) != len(items):
            each.clear()
            each.extend(items)
        else:  # which a loop over it allows
            deque(map(each.__setitem__, range(len(items)), items), 0)

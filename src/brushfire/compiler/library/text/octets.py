"""`bytes` and `bytearray`. Either can be seen as a string, with a character for each byte."""

import ctypes
import operator
from collections.abc import Sequence
from functools import partial
from typing import Any

from brushfire.compiler.library.ledgers import WATCHED, note_byte
from brushfire.compiler.library.order import Role, role
from brushfire.compiler.library.primitives import (
    allocate_bytes,
    changing,
    copy_bytes,
    deoptimise,
    fill_bytes,
    knows,
    peek,
    poke,
)
from brushfire.compiler.library.sequences.buffers import ask_for_length
from brushfire.compiler.library.sequences.slices import bounds, clamped, place, word
from brushfire.compiler.library.table import (
    Column,
    Fields,
    Items,
    Words,
    cold,
    exports,
    fills,
    imports,
    inline,
    machine,
)
from brushfire.compiler.library.text import searching, words
from brushfire.compiler.library.text.strings import (
    Text,
    codes,
    empty,
    export_strings,
    import_strings,
    plain,
    spelt,
    text_at,
)
from brushfire.compiler.library.text.words import LETTER, PADDING
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.program.watches import Watches
from brushfire.compiler.types.representations import Mutable, Value

BOTH = bytes, bytearray


class Bytes(Value, represents=bytes):
    """Has the two words of the string that decoding it as Latin-1 would give."""

    low: int
    high: Any

    def __len__(self) -> Any:
        return words.length_of(self.high)

    def __iter__(self) -> Any:
        return codes(Text(self.low, self.high))

    @inline
    def __getitem__(self, index: Any) -> Any:
        text = Text(self.low, self.high)[index]
        return Bytes(text.low, text.high) if isinstance(index, slice) else text.low

    def __digest__(self) -> int:
        return Text(self.low, self.high).__digest__()


@machine
class ByteArray(Mutable, represents=bytearray):
    """Its `room` does not count the padding, which lets it be read as a string."""

    address: int
    length: int
    room: int

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Any:
        return Octets(self, 0)

    @inline
    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return like(self, view(self)[index])
        return peek(self.address + place(index, self.length), 1)

    @inline
    @role(Role.STORES)
    def __setitem__(self, index: Any, item: Any) -> None:
        changing(self)
        if isinstance(index, slice):
            self._replace(index, octets_in(item))
        else:
            octet, cell = as_octet(item), self.address + place(index, self.length)
            if knows(self, WATCHED):
                note_byte(self, cell, octet)
            poke(cell, octet, 1)

    def _replace(self, part: slice, more: Text) -> None:
        start, count, step = bounds(part, self.length)
        if step == 1:
            self._splice(start, count, more)
        elif not more:  # Python takes this for a deletion
            del self[part]
        elif len(more) != count:
            raise ValueError
        else:
            for octet in codes(more):
                poke(self.address + start, octet, 1)
                start += step

    def __delitem__(self, index: Any) -> None:
        changing(self)
        if not isinstance(index, slice):
            self._splice(place(index, self.length), 1, empty())
            return
        start, count, step = bounds(index, self.length)
        if step == 1:
            self._splice(start, count, empty())
        elif count:
            deoptimise("bytes were deleted with a step")

    @cold
    def _splice(self, start: int, count: int, more: Text) -> None:
        """Put a string in place of some bytes."""
        after, end = self.length - start - count, start + len(more)
        if end + after > self.room:
            old, self.room = self.address, _allowed(end + after) + self.length
            self.address = allocate_bytes(self.room + PADDING)
            copy_bytes(self.address, old, self.length)
        copy_bytes(self.address + end, self.address + start + count, after)
        self.length = end + after
        if more.high < 0:
            copy_bytes(self.address + start, more.low, len(more))
        else:
            for octet in codes(more):
                poke(self.address + start, octet, 1)
                start += 1

    def append(self, item: Any, /) -> None:
        changing(self)
        octet = as_octet(item)
        if self.length < self.room:
            poke(self.address + self.length, octet, 1)
            self.length += 1
        else:
            self._splice(self.length, 0, plain(Text(octet, LETTER)))

    def insert(self, index: Any, item: Any, /) -> None:
        changing(self)
        self._splice(clamped(index, self.length), 0, plain(Text(as_octet(item), LETTER)))

    def extend(self, items: Items, /) -> None:
        changing(self)
        more = octets_in(items)
        self._splice(self.length, 0, more)

    def __iadd__(self, other: Any) -> Any:
        self.extend(like(b"", copied(other)))
        return self

    def __imul__(self, times: Any) -> Any:
        self[:] = bytes(self) * word(times)
        return self

    def pop(self, index: Any = -1, /) -> Any:
        octet = self[word(index)]
        del self[word(index)]
        return octet

    def remove(self, item: Any, /) -> None:
        del self[searching.index(view(self), Text(as_octet(item), LETTER))]

    def clear(self) -> None:
        del self[:]

    def reverse(self) -> None:
        self[:] = bytes(self)[::-1]

    def copy(self) -> Any:
        return like(self, view(self))


@machine
class Octets(Value):
    """An iterator over a `bytearray`, which may change meanwhile."""

    array: ByteArray
    at: int

    @inline
    def __step__(self) -> Any:
        if self.at >= self.array.length:
            return None
        return peek(self.array.address + self.at, 1), Octets(self.array, self.at + 1)


def _allowed(count: int) -> int:
    if count > words.MOST_LETTERS:
        deoptimise("there were very many bytes")
    return count


def as_octet(item: Any) -> Any:
    number = word(item)
    if not 0 <= number < 256:
        raise ValueError
    return number


def view(octets: Any) -> Text:
    """Return bytes as a string, which is good only until they change."""
    if isinstance(octets, Bytes):
        return Text(octets.low, octets.high)
    if not isinstance(octets, ByteArray):
        deoptimise("something else was given for bytes")  # any buffer might do
    return text_at(octets.address, octets.length)


def copied(octets: Any) -> Text:
    return plain(view(octets if isinstance(octets, bytes) else like(octets, view(octets))))


def like(model: Any, text: Text) -> Any:
    """Return a string as bytes of the same class as some others."""
    if isinstance(model, bytes):
        return Bytes(text.low, text.high)
    count = len(text)
    address = allocate_bytes(count + PADDING)
    words.lay(address, text.low, text.high)
    return ByteArray(address, count, count)


def octets_in(items: Items) -> Text:
    if isinstance(items, BOTH):
        return copied(items)
    if isinstance(items, str) or hasattr(items, "__bytes__") or hasattr(items, "itemsize"):
        deoptimise("bytes were made from something unusual")
    ask_for_length(items)
    return spelt(as_octet(item) for item in items)


def zeros(count: int) -> ByteArray:
    if count < 0:
        raise ValueError
    address = allocate_bytes(_allowed(count) + PADDING)
    fill_bytes(address, 0, count)
    return ByteArray(address, count, count)


@imports(bytes)
def import_bytes(values: Sequence[bytes], watches: Watches) -> tuple[type, dict[str, Column]]:
    return Bytes, import_strings([each.decode("latin-1") for each in values], watches)[1]


@imports(bytearray)
def import_arrays(arrays: Sequence[bytearray], watches: Watches) -> tuple[type, dict[str, Column]]:
    arrays = list(map(watches.as_it_was, arrays))
    lengths = Words(sizes := list(map(len, arrays)))
    if max(sizes, default=0) > words.MOST_LETTERS:
        raise Refusal.of("reads a very long bytearray")
    for each in arrays:
        watches.watch("octets", each, partial(operator.eq, each, bytes(each)))
    contents = Words([bytes(each) + bytes(PADDING) for each in arrays])
    return ByteArray, {"address": contents, "length": lengths, "room": lengths}


exports(Bytes)(lambda fields: (each.encode("latin-1") for each in export_strings(fields)))


@fills(ByteArray)
def _fill(fields: Fields, arrays: list[Any]) -> None:
    contents = map(ctypes.string_at, fields.column("address"), fields.column("length"))
    for each, octets in zip(arrays, contents, strict=True):
        each[:] = octets

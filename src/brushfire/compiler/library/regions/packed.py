"""`array.array`: numbers that lie side by side, as they do in Python's."""

import ctypes
from array import array
from collections.abc import Sequence
from typing import Any

from brushfire.compiler.library.numbers.floats import real
from brushfire.compiler.library.primitives import (
    allocate_bytes,
    changing,
    copy_bytes,
    deoptimise,
    instruction,
    is_known,
    peek,
    poke,
    refuse,
    representation,
)
from brushfire.compiler.library.sequences.buffers import FIRST_ROOM
from brushfire.compiler.library.sequences.lists import append_each
from brushfire.compiler.library.sequences.slices import bounds, place, word
from brushfire.compiler.library.table import (
    REGION_IMPORTERS,
    Column,
    Fields,
    Items,
    Words,
    cold,
    fills,
    folded,
    imports,
    in_regions,
    inline,
    machine,
)
from brushfire.compiler.program.moments import Moment
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.types.representations import Mutable, Value

_MOST_ITEMS = 1 << 31


@machine
class Packed(Mutable, represents=array):
    """Each `typecode` has a subclass, which holds that and the `itemsize` as constants."""

    address: int
    length: int
    room: int

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Any:
        return Numbers(self, 0)

    def __contains__(self, wanted: Any) -> bool:
        return any(number == wanted for number in self)

    @inline
    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return _read(self, place(index, self.length))
        start, count, step = bounds(index, self.length)
        part = _made(representation(self), count)
        if step == 1:
            _copy(part, 0, self, start, count)
        else:
            for at in range(count):
                _copy(part, at, self, start + at * step, 1)
        return part

    @inline
    def __setitem__(self, index: Any, item: Any) -> None:
        changing(self)
        if not isinstance(index, slice):
            at = place(index, self.length)
            _write(self, at, _bits(self, item))
            return
        start, count, step = bounds(index, self.length)
        if step != 1 or len(_alike(self, item)) != count:
            deoptimise("an array's slice had a step, or was given another length")
        _copy(self, start, item, 0, count)

    @inline
    def append(self, item: Any, /) -> None:
        changing(self)
        bits = _bits(self, item)
        _lengthen(self, 1)
        _write(self, self.length - 1, bits)

    def extend(self, items: Items, /) -> None:
        if not isinstance(items, Packed):
            append_each(self, items)
            return
        changing(self)
        _lengthen(self, count := len(_alike(self, items)))
        _copy(self, self.length - count, items, 0, count)

    def pop(self, index: Any = -1, /) -> Any:
        changing(self)
        number = _read(self, at := place(index, self.length))
        self.length -= 1
        _copy(self, at, self, at + 1, self.length - at)
        return number

    def tolist(self) -> Any:
        return list(self)

    def count(self, wanted: Any, /) -> Any:
        return list(self).count(wanted)

    def index(self, wanted: Any, /, *limits: Any) -> Any:
        return list(self).index(wanted, *limits)

    def __add__(self, more: Any) -> Any:
        (both := self[:]).extend(_alike(self, more))
        return both

    def __mul__(self, times: Any) -> Any:
        if not hasattr(times, "__index__"):
            return NotImplemented
        count = self.length * _allowed(max(word(times), 0))
        made, done = _made(representation(self), count), min(self.length, count)
        _copy(made, 0, self, 0, done)
        while done < count:
            _copy(made, done, made, 0, min(done, count - done))
            done *= 2
        return made

    __rmul__ = __mul__

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, bytearray):
            deoptimise("an array was compared with a bytearray")
        if not isinstance(other, Packed):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=False))


_KINDS: dict[str, Any] = {
    code: type(f"Packed_{code}", (Packed,), {"typecode": code, "itemsize": array(code).itemsize})
    for code in "bBhHiIlLqQfd"
}
globals().update({kind.__name__: kind for kind in _KINDS.values()})  # for stored programs


@machine
class Numbers(Value):
    """An iterator over an array, which may grow meanwhile."""

    source: Packed
    at: int

    @inline
    def __step__(self) -> Any:
        if self.at >= self.source.length:
            return None
        return _read(self.source, self.at), Numbers(self.source, self.at + 1)


@inline
@machine
def _read(source: Any, at: int) -> Any:
    code, size = source.typecode, source.itemsize
    bits, spare = peek(source.address + at * size, size), 64 - 8 * size
    if code in "fd":
        return instruction("bits_float" if code == "d" else "single_bits_float", bits)
    if code.isupper() and bits < 0:
        deoptimise("an array held a number that needs more than 64 bits")
    return bits if code.isupper() else bits << spare >> spare


@inline
@machine
def _bits(target: Any, item: Any) -> Any:
    code, spare = target.typecode, 64 - 8 * target.itemsize
    if code in "fd":
        return instruction("float_bits" if code == "d" else "float_single_bits", real(item))
    number = word(item)
    kept = (
        instruction("ushr", number << spare, spare) if code.isupper() else number << spare >> spare
    )
    if kept != number or (code.isupper() and number < 0):
        raise OverflowError
    return number


@inline
@machine
def _write(target: Any, at: int, bits: int) -> None:
    poke(target.address + at * target.itemsize, bits, target.itemsize)


@machine
def _copy(target: Any, to: int, source: Any, start: int, count: int) -> None:
    size = target.itemsize
    copy_bytes(target.address + to * size, source.address + start * size, count * size)


def _alike(model: Any, other: Any) -> Any:
    if representation(other) is not representation(model):
        raise TypeError
    return other


def _allowed(count: int) -> int:
    if count > _MOST_ITEMS:
        deoptimise("an array was to be very long")
    return count


def _made(kind: Any, count: int) -> Any:
    return kind(allocate_bytes((_allowed(count) + 1) * kind.itemsize), count, count)


@inline
@machine
def _lengthen(target: Packed, count: int) -> None:
    if target.length + count > target.room:
        _grow(target, count)
    target.length += count


@cold
def _grow(target: Packed, count: int) -> None:
    larger = _made(representation(target), 2 * target.length + count + FIRST_ROOM)
    _copy(larger, 0, target, 0, target.length)
    target.address, target.room = larger.address, larger.room


@folded
def _kind_of(code: str) -> Any:
    if code not in _KINDS:
        raise Refusal.of("uses an array of something other than numbers", "use a list")
    return _KINDS[code]


@in_regions(array)
def _array(typecode: Any, items: Items = (), /) -> Any:
    if not is_known(typecode):
        refuse("makes an array whose type may vary", "write out its code")
    if isinstance(items, str):
        raise TypeError
    kind = _kind_of(typecode)
    if not isinstance(items, (bytes, bytearray)):
        append_each(made := _made(kind, 0), items)
        return made
    if len(items) % kind.itemsize:
        raise ValueError
    made = _made(kind, len(items) // kind.itemsize)
    for at, octet in enumerate(items):
        poke(made.address + at, octet, 1)
    return made


@imports(array, table=REGION_IMPORTERS)
def _import(arrays: Sequence[Any], moment: Moment) -> tuple[type, dict[str, Column]]:
    if len({each.typecode for each in arrays}) > 1:
        raise Refusal.of("uses a table of unlike arrays", "give them one type")
    try:
        for each in arrays:
            del each[:0]  # which fails just if its memory is shared
    except BufferError:
        raise Refusal.of("uses an array that has a view", "release the view first") from None
    arrays = list(map(moment.as_it_was, arrays))
    lengths, contents = Words(list(map(len, arrays))), Words(list(map(bytes, arrays)))
    return _kind_of(arrays[0].typecode), {"address": contents, "length": lengths, "room": lengths}


def _fill(fields: Fields, arrays: list[Any]) -> None:
    places = zip(arrays, fields.column("address"), fields.column("length"), strict=True)
    for each, address, length in places:
        items = array(each.typecode)
        items.frombytes((ctypes.c_char * (length * each.itemsize)).from_address(address))
        each[:] = items


def _blanks(code: str) -> Any:
    return lambda _, count: [array(code) for _ in range(count)]


for _code, _kind in _KINDS.items():
    fills(_kind, make=_blanks(_code))(_fill)

"""Strings and their operators. `words.py` says how they lie in memory."""

import ctypes
import operator
from array import array
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import Any

from brushfire.compiler.library.objects import enums
from brushfire.compiler.library.primitives import (
    allocate_bytes,
    deoptimise,
    forget,
    instruction,
    is_known,
    poke,
    select,
)
from brushfire.compiler.library.sequences.slices import bounds, place, word
from brushfire.compiler.library.table import (
    Column,
    Fields,
    Items,
    Known,
    Words,
    cold,
    exports,
    imports,
    inline,
    machine,
    stands_for,
)
from brushfire.compiler.library.text import words
from brushfire.compiler.library.text.parsing import digit_in, integer_in
from brushfire.compiler.library.text.words import LENGTH, LETTER, LONG, MOST_PACKED, WIDE
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.program.watches import Watches
from brushfire.compiler.types.representations import Value

_LETTERS_OF_HIGH = LETTER - 1
_LAST_CODE = 0x10FFFF


@machine
class Text(Value, represents=str):
    """A string. Where `high` is known so is its length, and the tests of its form fold away."""

    low: int
    high: Any

    @inline
    def __len__(self) -> Any:
        return self.high & words.LENGTH if self.high < 0 else self.high >> 56

    def __bool__(self) -> Any:
        return self.high != 0

    def __iter__(self) -> Any:
        return Letters(self, 0)

    @inline
    def code(self, at: int) -> int:
        """Return the code point at a place, which is not checked."""
        return words.code_at(self.low, self.high, at)

    @inline
    def __getitem__(self, index: Any) -> "Text":
        if not isinstance(index, slice):
            return Text(words.code_at(self.low, self.high, place(index, len(self))), LETTER)
        start, count, step = bounds(index, len(self))
        if is_known(step) and step == 1:
            return self.part(start, count)
        return _strided(self.low, self.high, start, count, step)

    def part(self, start: int, count: int) -> "Text":
        """Return so many characters from a place on, which is not checked."""
        low, high = self.low, self.high
        if is_known(high) and LETTER < high < 8 * LETTER:
            low, high = low >> (start << 3) & (1 << (count << 3)) - 1, count << 56
        elif words.is_packed(low, high):
            high, bits = forget(high), start << 3 & 63
            near = instruction("ushr", low, bits) | high << 1 << (63 - bits)
            low, high = words.packed(select(start > 7, high >> bits, near), high >> bits, count)
        else:
            low, high = words.cut(low, high, start, count)
        return Text(low, high)

    @inline
    def __add__(self, other: Any) -> Any:
        if not isinstance(other, Text):
            return self + checked(other) if isinstance(other, str) else NotImplemented
        low, high, next_low, next_high = self.low, forget(self.high), other.low, forget(other.high)
        fits_a_word = instruction("ult", high | next_high | high + next_high, 8 * LETTER)
        if fits_a_word and not low >> (high >> 53) | next_low >> (next_high >> 53):  # none is wide
            return Text(low | next_low << (high >> 53), high + next_high)
        return Text(low, high)._sum(next_low, next_high)

    def _sum(self, next_low: int, next_high: int) -> Any:
        low, high = self.low, self.high
        if words.is_packed(low, high) and words.is_packed(next_low, next_high):
            count = high >> 56
            if (total := count + (next_high >> 56)) <= MOST_PACKED:
                bits, is_far = count << 3 & 63, count > 7
                moved = next_low << bits
                spilt = instruction("ushr", next_low, 1) >> (63 - bits)
                spilt |= (next_high & _LETTERS_OF_HIGH) << bits
                high = high & _LETTERS_OF_HIGH | select(is_far, moved, spilt) | total << 56
                return Text(low | select(is_far, 0, moved), high)
        low, high = words.joined(low, high, next_low, next_high)
        return Text(low, high)

    def __mul__(self, times: Any) -> Any:
        if not hasattr(times, "__index__"):
            return NotImplemented
        times = forget(word(times))
        if self.high == LETTER and self.low < 256 and instruction("ule", times, MOST_PACKED):
            low, high = words.packed(self.low * words.ONES, self.low * words.ONES, times)
            return Text(low, high)
        return _repeated(self.low, self.high, times)

    __rmul__ = __mul__

    @inline
    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, Text):
            return _not_for(other)
        if self.high >= 0 or other.high >= 0:
            return (self.low == other.low) & (self.high == other.high)
        return words.compared(self.low, self.high, other.low, other.high) == 0

    def __lt__(self, other: Any) -> Any:
        return _precedes(self, other) if isinstance(other, Text) else _not_for(other)

    def __gt__(self, other: Any) -> Any:
        return _precedes(other, self) if isinstance(other, Text) else _not_for(other)

    def __le__(self, other: Any) -> Any:
        return not _precedes(other, self) if isinstance(other, Text) else _not_for(other)

    def __ge__(self, other: Any) -> Any:
        return not _precedes(self, other) if isinstance(other, Text) else _not_for(other)

    @inline
    def __digest__(self) -> int:
        if self.high < 0:
            return words.long_digest(self.low, self.high)
        return self.low + words.scrambled(self.high)

    def __parse_int__(self, base: Any) -> Any:
        if is_known(self.high) and self.high == LETTER and base == 10:
            return digit_in(self.low)
        return integer_in(plain(self), word(base))


@machine
class Letters(Value):
    """An iterator over a string."""

    text: Text
    at: int

    @inline
    def __step__(self) -> Any:
        text, at = self.text, self.at
        if at >= len(text):
            return None
        return Text(words.code_at(text.low, text.high, at), LETTER), Letters(text, at + 1)


@machine
class Codes(Letters):
    """An iterator over the code points of a string."""

    @inline
    def __step__(self) -> Any:
        text, at = self.text, self.at
        if at >= len(text):
            return None
        return words.code_at(text.low, text.high, at), Codes(text, at + 1)


def _not_for(other: Any) -> Any:
    if isinstance(other, str):
        deoptimise("a string met an object of a subclass of str")
    return NotImplemented


@machine
def _precedes(first: Text, second: Text) -> Any:
    """With their bytes swapped, packed strings compare as numbers, and the length breaks a tie."""
    if first.high == LETTER and second.high == LETTER:
        return first.low < second.low
    if not (words.is_packed(first.low, first.high) and words.is_packed(second.low, second.high)):
        return words.compared(first.low, first.high, second.low, second.high) < 0
    is_tied = first.low == second.low
    return instruction(
        "ult",
        instruction("swap_bytes", select(is_tied, first.high, first.low)),
        instruction("swap_bytes", select(is_tied, second.high, second.low)),
    )


@cold
@machine
def _strided(low: int, high: int, start: int, count: int, step: int) -> Text:
    return spelt((words.code_at(low, high, start + at * step) for at in range(count)), count)


@cold
@machine
def _repeated(low: int, high: int, times: int) -> Text:
    result, piece = empty(), Text(low, high)
    if instruction("mul_overflows", times, len(piece)) or times * len(piece) > words.MOST_LETTERS:
        deoptimise("a string was very long")
    while times > 0:
        if times & 1:
            result += piece
        if times := times >> 1:
            piece += piece
    return result


def empty() -> Text:
    """Return a string to add to. Its length is not known, so its type will not widen."""
    return Text(0, forget(0))


def checked(value: Any) -> Text:
    """Return an argument that must be a string."""
    if isinstance(value, Enum):
        value = enums.plain(value)
    if not isinstance(value, Text):
        _not_for(value)
        raise TypeError
    return Text(value.low, value.high)


def plain(value: Any) -> Text:
    """Return an argument that must be a string, as the one type that holds any string."""
    text = checked(value)
    return Text(text.low, forget(text.high))


def text_at(address: int, count: int) -> Text:
    """Return the string of some bytes, which must be padded and must never change."""
    low, high = words.narrow_at(address, count)
    return Text(low, high)


def codes(text: Text) -> Any:
    """Return an iterator over the code points of a string."""
    return Codes(text, 0)


@machine
def spelt(points: Items, room: int = 64) -> Text:
    """Return the string of some code points, which are not checked. `room` is about how many."""
    result, address, at = empty(), allocate_bytes(room + words.PADDING), 0
    for point in points:
        if point < 256 and at < room:
            poke(address + at, point, 1)
            at += 1
        else:
            result, at = result + text_at(address, at) + Text(point, forget(LETTER)), 0
    return result + text_at(address, at) if result else text_at(address, at)


@stands_for(chr)
def letter(code: Any, /) -> Text:
    code = word(code)
    if not instruction("ule", code, _LAST_CODE):
        if not -(1 << 31) <= code < 1 << 31:
            deoptimise("chr() was far out of range")  # the exception depends on the version
        raise ValueError
    return Text(code, LETTER)


@stands_for(ord)
def code_of(text: Any, /) -> Any:
    if isinstance(text, (bytes, bytearray)) and len(text) == 1:
        return text[0]
    text = checked(text)
    if text.high != LETTER:
        raise TypeError
    return text.low


def words_of(text: str) -> tuple[int | bytes, int]:
    """Return the two words of a string, to Python."""
    count, is_wide = len(text), not text.isascii() and max(text) > "\xff"
    if count > words.MOST_LETTERS:
        raise Refusal.of("reads a very long string")
    if count == 1:
        return ord(text), LETTER
    content = text.encode("utf-32-le" if is_wide else "latin-1", "surrogatepass")
    if is_wide or count > MOST_PACKED:
        return content + bytes(words.PADDING), LONG | WIDE * is_wide | count
    low, high = array("q", content.ljust(MOST_PACKED, b"\0") + bytes([count]))
    return low, high


@imports(str)
def import_strings(texts: Sequence[str], _: Watches) -> tuple[type, dict[str, Column]]:
    lows: Sequence[Any]
    highs: Sequence[int]
    lengths = list(map(len, texts))
    if max(lengths, default=0) <= MOST_PACKED and all(map(str.isascii, texts)):
        tails = [chr(count).rjust(16 - count, "\0") for count in range(16)]
        both = array(
            "q", "".join(map(operator.add, texts, map(tails.__getitem__, lengths))).encode()
        )
        lows, highs = both[::2], both[1::2]
    else:
        lows, highs = zip(*map(words_of, texts), strict=True)
    is_known_alike = highs and highs[0] >= 0 and highs.count(highs[0]) == len(highs)
    high = Known(highs[0], highs[0] == LETTER) if is_known_alike else Words(highs)
    return Text, {"low": Words(lows), "high": high}


def text_in(low: int, high: int) -> str:
    """Return the string of two words, to Python."""
    if high == LETTER:
        return chr(low)
    if high >= 0:
        return array("q", (low, high)).tobytes()[: high >> 56].decode("latin-1")
    if high & WIDE:
        return ctypes.string_at(low, 4 * (high & LENGTH)).decode("utf-32-le", "surrogatepass")
    return ctypes.string_at(low, high & LENGTH).decode("latin-1")


@exports(Text)
def export_strings(fields: Fields) -> Iterable[str]:
    lows, highs = fields.column("low"), fields.column("high")
    if highs.count(LETTER) == len(highs):
        return map(chr, lows)
    if min(highs) < 0 or LETTER in highs:
        return map(text_in, lows, highs)
    both = array("q", [0]) * (2 * len(lows))
    both[::2], both[1::2] = array("q", lows), array("q", highs)
    letters, starts = (packed := both.tobytes()).decode("latin-1"), range(0, 16 * len(lows), 16)
    return map(letters.__getitem__, map(slice, starts, map(operator.add, starts, packed[15::16])))

"""Looking for one string in another."""

from typing import Any

from brushfire.compiler.library.primitives import instruction, is_known, peek
from brushfire.compiler.library.sequences.slices import word
from brushfire.compiler.library.table import cold, inline, machine, method, stands_for
from brushfire.compiler.library.text.strings import Text, checked, plain
from brushfire.compiler.library.text.words import LETTER, WIDE, equal_bytes, is_packed

_GATHERING = 0x0002040810204081  # a product with this has the top bits of all bytes in its top byte


@inline
@machine
def _places_of_code(text: Text, code: int) -> Any:
    found = instruction("ushr", equal_bytes(text.low, code) * _GATHERING, 56)
    return found | instruction("ushr", equal_bytes(text.high, code) * _GATHERING, 56) << 8


@machine
def _places(text: Text, sub: Text, start: int, end: int) -> int:
    """Return a bit for each place at which something lies within part of a packed string."""
    count = len(sub)
    if end - count < start or not is_packed(sub.low, sub.high):
        return 0
    found: int = (2 << (end - count)) - (1 << start)
    if is_known(sub.high) and sub.high == LETTER:
        found &= _places_of_code(text, sub.low)
    else:
        while count:
            count -= 1
            found &= _places_of_code(text, sub.code(count)) >> count
    return found


@cold
@machine
def _next_code(text: Text, code: int, at: int, last: int) -> int:
    """Return the first place of a code point, or a place beyond the last that is of interest."""
    if text.high < 0 and not text.high & WIDE and code < 256:
        while at <= last:
            if hits := equal_bytes(peek(text.low + at), code):
                at += instruction("trailing_zeros", hits) >> 3
                break
            at += 8
    else:
        while at <= last and text.code(at) != code:
            at += 1
    return at


def _lies_at(text: Text, sub: Text, at: int) -> bool:
    done = 0
    while done < len(sub) and text.code(at + done) == sub.code(done):
        done += 1
    return done == len(sub)


@cold
def _sought(text: Text, sub: Text, at: int, end: int) -> int:
    count = len(sub)
    while True:
        if count:
            at = _next_code(text, sub.code(0), at, end - count)
        if at > end - count:
            return -1
        if count < 2 or _lies_at(text, sub, at):
            return at
        at += 1


@machine
def search(text: Text, sub: Text, start: int, end: int) -> Any:
    """Return the first place at which something lies within part of a string, or -1."""
    if not is_packed(text.low, text.high):
        return _sought(plain(text), plain(sub), start, end)
    found = _places(text, sub, start, end)
    return instruction("trailing_zeros", found) if found else -1


@inline
@machine
def _window(text: Text, start: Any, end: Any) -> tuple[Any, Any]:
    """Unlike a slice's start, this one may lie beyond the end, where not even nothing is found."""
    count = len(text)
    if start is None:
        start = 0
    elif (start := word(start)) < 0:
        start = instruction("max", start + count, 0)
    if end is None:
        return start, count
    end = word(end)
    return start, instruction("max", end + count, 0) if end < 0 else instruction("min", end, count)


@stands_for(method(str, "__contains__"))
def contains(text: Any, sub: Any, /) -> Any:
    return search(checked(text), checked(sub), 0, len(text)) >= 0


@stands_for(method(str, "find"))
def find(text: Any, sub: Any, start: Any = None, end: Any = None, /) -> Any:
    start, end = _window(text, start, end)
    return search(checked(text), checked(sub), start, end)


@stands_for(method(str, "rfind"))
def find_last(text: Any, sub: Any, start: Any = None, end: Any = None, /) -> Any:
    text, sub = plain(text), checked(sub)
    start, end = _window(text, start, end)
    if is_packed(text.low, text.high):
        found = _places(text, sub, start, end)
        return 63 - instruction("leading_zeros", found) if found else -1
    at = end - len(sub)
    while at >= start:
        if _lies_at(text, plain(sub), at):
            return at
        at -= 1
    return -1


@stands_for(method(str, "index"))
def index(text: Any, sub: Any, start: Any = None, end: Any = None, /) -> Any:
    if (at := find(text, sub, start, end)) < 0:
        raise ValueError
    return at


@stands_for(method(str, "rindex"))
def index_last(text: Any, sub: Any, start: Any = None, end: Any = None, /) -> Any:
    if (at := find_last(text, sub, start, end)) < 0:
        raise ValueError
    return at


@stands_for(method(str, "count"))
def count_of(text: Any, sub: Any, start: Any = None, end: Any = None, /) -> Any:
    text, sub = checked(text), checked(sub)
    start, end = _window(text, start, end)
    if sub.high != LETTER:
        return _apart(plain(text), plain(sub), start, end)
    if is_packed(text.low, text.high):
        return instruction("count_ones", _places(text, Text(sub.low, LETTER), start, end))
    return _codes_counted(plain(text), sub.low, start, end)


@cold
def _apart(text: Text, sub: Text, at: int, end: int) -> int:
    found = 0
    while (at := search(text, sub, at, end)) >= 0:
        found, at = found + 1, at + (len(sub) or 1)
    return found


@cold
@machine
def _codes_counted(text: Text, code: int, at: int, end: int) -> int:
    found = 0
    while at < end and (text.high > 0 or text.high & WIDE or code > 255):
        found, at = found + (text.code(at) == code), at + 1
    while at < end:
        hits = equal_bytes(peek(text.low + at), code)
        found += instruction("count_ones", hits << 8 * instruction("max", at + 8 - end, 0))
        at += 8
    return found


def _has_affix(text: Any, affix: Any, start: Any, end: Any, is_suffix: Any) -> Any:
    start, end = _window(text, start, end)
    for each in affix if isinstance(affix, tuple) else (affix,):
        count = len(checked(each))
        if start <= end - count and text.part(end - count if is_suffix else start, count) == each:
            return True
    return False


@stands_for(method(str, "startswith"))
def starts_with(text: Any, prefix: Any, start: Any = None, end: Any = None, /) -> Any:
    return _has_affix(plain(text), prefix, start, end, False)


@stands_for(method(str, "endswith"))
def ends_with(text: Any, suffix: Any, start: Any = None, end: Any = None, /) -> Any:
    return _has_affix(plain(text), suffix, start, end, True)

"""The methods that join, split, trim, pad and rewrite strings."""

from typing import Any

from brushfire.compiler.library.primitives import (
    MISSING,
    allocate_bytes,
    deoptimise,
    is_fixed,
    is_known,
    refuse,
    select,
)
from brushfire.compiler.library.sequences.slices import word
from brushfire.compiler.library.table import Items, cold, inline, machine, method, stands_for
from brushfire.compiler.library.text.letters import passes
from brushfire.compiler.library.text.searching import find, find_last, search
from brushfire.compiler.library.text.strings import (
    Text,
    checked,
    code_of,
    codes,
    empty,
    plain,
    spelt,
    text_at,
)
from brushfire.compiler.library.text.words import (
    LETTER,
    MOST_LETTERS,
    MOST_PACKED,
    PADDING,
    is_wide,
    lay,
)


@stands_for(method(str, "join"))
def join(separator: Any, items: Items, /) -> Any:
    separator = checked(separator)
    if is_fixed(items):
        return _join_fixed(separator, items)
    if isinstance(items, (list, tuple)):
        if is_known(separator.high) and not separator and 0 < len(items) <= MOST_PACKED:
            first = items[0]
            if isinstance(first, Text) and is_known(first.high) and first.high == LETTER:
                return _join_letters(items)
        return _join_listed(separator, items)
    return _join_any(separator, items)


def _join_fixed(separator: Text, items: Any) -> Any:
    result = None
    for item in items:
        if result is None:
            result = checked(item)
        else:
            result = (result + separator if separator else result) + checked(item)
    return "" if result is None else result


def _join_any(separator: Text, items: Items) -> Text:
    result, is_later = empty(), False
    for item in items:
        if not isinstance(item, str):
            deoptimise("what was joined was not a string")  # Python first takes all the items
        if separator and is_later:
            result += separator
        result, is_later = result + checked(item), True
    return result


@inline
@machine
def _join_letters(items: Any) -> Text:
    """Pack a few strings, which are most likely narrow letters, without going through memory."""
    low = high = seen = bits = 0
    for item in items:
        code = item.low if isinstance(item, Text) and item.high == LETTER else -1
        low |= select(bits < 64, code << (bits & 63), 0)
        high |= select(bits < 64, 0, code << (bits & 63))
        seen, bits = seen | code, bits + 8
    return Text(low, high | bits << 53) if seen >> 8 == 0 else _join_unusual(tuple(items))


@cold
def _join_unusual(items: Any) -> Text:
    return _join_any(empty(), items)


@machine
def _join_listed(separator: Text, items: Any) -> Text:
    """Narrow strings are measured, and then laid side by side."""
    size, is_usual = 0, not is_wide(separator.low, separator.high)
    for item in items:
        if not isinstance(item, Text):
            return _join_any(separator, items)
        size += len(item) + len(separator)
        is_usual &= not is_wide(item.low, item.high)
    if not is_usual or size > MOST_LETTERS:
        return _join_any(separator, items)
    address = at = allocate_bytes(size + PADDING)
    for item in items:
        at = lay(at, item.low, item.high)
        if separator:
            at = lay(at, separator.low, separator.high)
    return text_at(address, size - len(separator) if size else 0)


@stands_for(method(str, "replace"))
def replace(text: Any, old: Any, new: Any, count: Any = -1, /) -> Any:
    text, old, new = plain(text), checked(old), checked(new)
    if is_known(old.high) and old.high == new.high == LETTER and is_known(count) and count == -1:
        return _exchanged(text, old.low, new.low)
    return _replaced(text, plain(old), plain(new), word(count))


def _exchanged(text: Text, old: int, new: int) -> Text:
    return spelt((new if code == old else code for code in codes(text)), len(text))


def _replaced(text: Text, old: Text, new: Text, limit: int) -> Any:
    result, done, start, end = empty(), 0, 0, len(text)
    while limit and (at := search(text, old, start, end)) >= 0:
        result = result + text.part(done, at - done) + new
        done, limit = at + len(old), limit - 1
        start = done if old else done + 1
    return result + text.part(done, end - done)


@stands_for(method(str, "translate"))
def translated(text: Any, table: Any, /) -> Text:
    if type(table) is not dict:
        refuse("translates by what is not a dict", "use str.maketrans beforehand")
    result = empty()
    for code in codes(plain(text)):
        found = table.get(code, code)
        if found is not None:
            result += found if isinstance(found, str) else chr(found)
    return result


@stands_for(str.maketrans)
def table_of(old: Any, new: Any = MISSING, dropped: Any = "", /) -> Any:
    if new is MISSING:
        refuse("calls maketrans() on a dict", "give it two strings, or call it beforehand")
    pairs = zip(codes(plain(old)), codes(plain(new)), strict=True)
    return dict(pairs) | dict.fromkeys(codes(plain(dropped)))


@stands_for(method(str, "split"))
def split(text: Any, /, sep: Any = None, maxsplit: Any = -1) -> list[Text]:
    text, limit = plain(text), word(maxsplit)
    parts, done, end = [], 0, len(text)
    if sep is None:
        while (done := _run_end(text, done, True)) < end:
            at = _run_end(text, done, False) if limit else end
            parts.append(text.part(done, at - done))
            done, limit = at, limit - 1
        return parts
    if not (sep := checked(sep)):
        raise ValueError
    while True:
        at = search(text, sep, done, end) if limit else -1
        parts.append(text.part(done, (end if at < 0 else at) - done))
        if at < 0:
            return parts
        done, limit = at + len(sep), limit - 1


@stands_for(method(str, "rsplit"))
def split_from_end(text: Any, /, sep: Any = None, maxsplit: Any = -1) -> Any:
    parts = split(text[::-1], None if sep is None else checked(sep)[::-1], maxsplit)
    return [part[::-1] for part in reversed(parts)]


def _run_end(text: Text, at: int, is_space: bool) -> int:
    while at < len(text) and passes("isspace", text.code(at)) == is_space:
        at += 1
    return at


@stands_for(method(str, "splitlines"))
def split_lines(text: Any, /, keepends: Any = False) -> list[Text]:
    text, keepends = plain(text), word(keepends)
    lines, done, at = [], 0, 0
    while at < len(text):
        code, after = text.code(at), at + 1
        if 10 <= code <= 13 or 28 <= code <= 30 or code == 0x85 or code | 1 == 0x2029:
            after += code == 13 and after < len(text) and text.code(after) == 10
            lines.append(text.part(done, (after if keepends else at) - done))
            done = after
        at = after
    if done < at:
        lines.append(text.part(done, at - done))
    return lines


def _parted(text: Text, sep: Text, at: int, otherwise: Any) -> Any:
    if not sep:
        raise ValueError
    return otherwise if at < 0 else (text.part(0, at), sep, text[at + len(sep) :])


@stands_for(method(str, "partition"))
def partition(text: Any, sep: Any, /) -> Any:
    return _parted(plain(text), plain(sep), find(text, sep), (plain(text), empty(), empty()))


@stands_for(method(str, "rpartition"))
def partition_last(text: Any, sep: Any, /) -> Any:
    return _parted(plain(text), plain(sep), find_last(text, sep), (empty(), empty(), plain(text)))


@stands_for(method(str, "removeprefix"))
def without_prefix(text: Any, prefix: Any, /) -> Any:
    return text[len(prefix) if text.startswith(checked(prefix)) else 0 :]


@stands_for(method(str, "removesuffix"))
def without_suffix(text: Any, suffix: Any, /) -> Any:
    return text[: len(text) - (len(suffix) if text.endswith(checked(suffix)) else 0)]


def _is_among(code: int, letters: Any) -> Any:
    if letters is None:
        return passes("isspace", code)
    if is_known(letters.high) and letters.high == LETTER:
        return code == letters.low
    return Text(code, LETTER) in letters


@machine
def _stripped(text: Any, letters: Any, from_front: Any, from_back: Any) -> Any:
    text, letters = plain(text), None if letters is None else checked(letters)
    start, end = 0, len(text)
    while from_front and start < end and _is_among(text.code(start), letters):
        start += 1
    while from_back and start < end and _is_among(text.code(end - 1), letters):
        end -= 1
    return text.part(start, end - start)


stands_for(method(str, "strip"))(lambda text, chars=None, /: _stripped(text, chars, True, True))
stands_for(method(str, "lstrip"))(lambda text, chars=None, /: _stripped(text, chars, True, False))
stands_for(method(str, "rstrip"))(lambda text, chars=None, /: _stripped(text, chars, False, True))


def padded(text: Any, width: Any, fill: Any, side: Any) -> Any:
    """Widen a string. The side is as in a format, or `center` for that method's way of rounding."""
    text, width, fill = plain(text), word(width), Text(code_of(checked(fill)), LETTER)
    if width <= len(text):
        return text
    spare = width - len(text)
    if side == "<":
        return text + fill * spare
    if side == ">":
        return fill * spare + text
    before = (spare >> 1) + (spare & width & 1 if side == "center" else 0)
    return fill * before + text + fill * (spare - before)


stands_for(method(str, "ljust"))(lambda text, width, fill=" ", /: padded(text, width, fill, "<"))
stands_for(method(str, "rjust"))(lambda text, width, fill=" ", /: padded(text, width, fill, ">"))
stands_for(method(str, "center"))(lambda t, width, fill=" ", /: padded(t, width, fill, "center"))


@stands_for(method(str, "zfill"))
def zero_filled(text: Any, width: Any, /) -> Any:
    sign = 1 if text.startswith(("+", "-")) else 0
    return text[:sign] + padded(text[sign:], word(width) - sign, "0", ">")

"""The methods of strings, over their code points, and values written as text."""

import operator
from typing import Any

from brushfire.search.compiler.prelude.primitives import (
    at,
    classified,
    codes,
    give_up,
    is_letter,
    is_small,
    place_in,
    refuse,
    spelt,
)
from brushfire.search.compiler.table import methods, stands_for

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_ODD_NUMBER = "int() was given text that is more than a sign and digits"


def join(separator: str, items: Any) -> Any:
    points: list[int] = []
    for place, item in enumerate(items):
        if place and separator:
            points += codes(separator)
        points += codes(item)
    return spelt(points)


def _window(count: int, start: Any, end: Any) -> tuple[int, int]:
    start = 0 if start is None else operator.index(start)
    end = count if end is None else operator.index(end)
    return max(start + count, 0) if start < 0 else start, max(end + count, 0) if end < 0 else min(
        end, count
    )


def _lies_at(points: Any, sought: Any, place: int) -> bool:
    for offset in range(len(sought)):  # noqa: SIM110 (one call less to translate)
        if at(points, place + offset) != at(sought, offset):
            return False
    return True


def _search(points: Any, sought: Any, place: int, end: int) -> int:
    while place + len(sought) <= end:
        if _lies_at(points, sought, place):
            return place
        place += 1
    return -1


@stands_for(methods(str, "find"))
def find(text: str, sub: str, start: Any = None, end: Any = None, /) -> Any:
    if start is None and end is None and is_letter(sub):
        return place_in(text, ord(sub))
    first, last = _window(len(text), start, end)
    return _search(codes(text), codes(sub), first, last)


@stands_for(methods(str, "rfind"))
def find_last(text: str, sub: str, start: Any = None, end: Any = None, /) -> int:
    first, last = _window(len(text), start, end)
    points, sought, place = codes(text), codes(sub), last - len(sub)
    while place >= first:
        if _lies_at(points, sought, place):
            return place
        place -= 1
    return -1


def _found(place: int) -> int:
    if place < 0:
        raise ValueError
    return place


stands_for(methods(str, "index"))(lambda text, *sought: _found(find(text, *sought)))
stands_for(methods(str, "rindex"))(lambda text, *sought: _found(find_last(text, *sought)))


@stands_for(methods(str, "__contains__"))
def contains(text: str, sub: str) -> Any:
    return ord(sub) in codes(text) if is_letter(sub) else find(text, sub) >= 0


@stands_for(methods(str, "count"))
def count(text: str, sub: str, start: Any = None, end: Any = None, /) -> Any:
    if start is None and end is None and is_letter(sub):
        return codes(text).count(ord(sub))
    place, last = _window(len(text), start, end)
    found, points, sought = 0, codes(text), codes(sub)
    while (place := _search(points, sought, place, last)) >= 0:
        found, place = found + 1, place + max(len(sought), 1)
    return found


def _has_affix(text: str, affix: Any, start: Any, end: Any, is_suffix: bool) -> bool:
    if isinstance(affix, tuple):
        return any(_has_one(text, each, start, end, is_suffix) for each in affix)
    return _has_one(text, affix, start, end, is_suffix)


def _has_one(text: str, affix: str, start: Any, end: Any, is_suffix: bool) -> bool:
    (first, last), sought = _window(len(text), start, end), codes(affix)
    place = last - len(sought) if is_suffix else first
    return first + len(sought) <= last and _lies_at(codes(text), sought, place)


@stands_for(methods(str, "startswith"))
def starts_with(text: str, prefix: Any, start: Any = None, end: Any = None, /) -> bool:
    return _has_affix(text, prefix, start, end, False)


@stands_for(methods(str, "endswith"))
def ends_with(text: str, suffix: Any, start: Any = None, end: Any = None, /) -> bool:
    return _has_affix(text, suffix, start, end, True)


@stands_for(methods(str, "removeprefix"))
def without_prefix(text: str, prefix: str, /) -> str:
    return text[len(prefix) if _has_one(text, prefix, None, None, False) else 0 :]


@stands_for(methods(str, "removesuffix"))
def without_suffix(text: str, suffix: str, /) -> str:
    return text[: len(text) - (len(suffix) if _has_one(text, suffix, None, None, True) else 0)]


@stands_for(methods(str, "replace"))
def replace(text: str, old: str, new: str, limit: Any = -1, /) -> Any:
    points, sought, limit = codes(text), codes(old), operator.index(limit)
    if is_letter(old) and is_letter(new) and limit < 0:
        return spelt([ord(new) if point == ord(old) else point for point in points])
    if limit == 1:
        place = _search(points, sought, 0, len(points))
        return spelt(
            points if place < 0 else (*points[:place], *codes(new), *points[place + len(sought) :])
        )
    result: list[int] = []
    done = start = 0
    while limit and (place := _search(points, sought, start, len(points))) >= 0:
        result += points[done:place]
        result += codes(new)
        done, limit = place + len(sought), limit - 1
        start = max(done, place + 1)
    result += points[done:]
    return spelt(result)


@stands_for(methods(str, "split"))
def split(text: str, sep: Any = None, maxsplit: Any = -1) -> list[str]:
    parts, done, limit = [], 0, operator.index(maxsplit)
    if sep is None:
        while rest := text[done:].lstrip():
            size = 0
            while size < len(rest) and not (limit and classified("isspace", at(codes(rest), size))):
                size += 1
            parts.append(rest[:size])
            done, limit = len(text) - len(rest) + size, limit - 1
        return parts
    points, sought = codes(text), codes(sep)
    if not sought:
        raise ValueError
    while limit and (place := _search(points, sought, done, len(points))) >= 0:
        parts.append(text[done:place])
        done, limit = place + len(sought), limit - 1
    parts.append(text[done:])
    return parts


@stands_for(methods(str, "splitlines"))
def split_lines(text: str, /) -> list[str]:
    if any(
        point != 10
        and not 32 <= point < 0x85
        and point != 9
        and (point < 0x86 or point in (0x2028, 0x2029))
        for point in codes(text)
    ):
        give_up("text had a control character")
    lines = text.split("\n")
    return lines if lines[-1] else lines[:-1]


def _parted(text: str, sep: str, place: int, otherwise: Any) -> Any:
    if not sep:
        raise ValueError
    return otherwise if place < 0 else (text[:place], sep, text[place + len(sep) :])


stands_for(methods(str, "partition"))(lambda t, sep, /: _parted(t, sep, t.find(sep), (t, "", "")))
stands_for(methods(str, "rpartition"))(lambda t, sep, /: _parted(t, sep, t.rfind(sep), ("", "", t)))


def _stripped(text: str, letters: Any, from_front: bool, from_back: bool) -> str:
    points, unwanted = codes(text), None if letters is None else codes(letters)

    def is_unwanted(place: int) -> Any:
        point = at(points, place)
        return classified("isspace", point) if unwanted is None else point in unwanted

    first, end = 0, len(points)
    while from_front and first < end and is_unwanted(first):
        first += 1
    while from_back and first < end and is_unwanted(end - 1):
        end -= 1
    return text[first:end]


stands_for(methods(str, "strip"))(lambda text, chars=None, /: _stripped(text, chars, True, True))
stands_for(methods(str, "lstrip"))(lambda text, chars=None, /: _stripped(text, chars, True, False))
stands_for(methods(str, "rstrip"))(lambda text, chars=None, /: _stripped(text, chars, False, True))


def _for_each_letter(name: str) -> None:
    if name.startswith("is"):
        test = lambda text, /: bool(text) and all(classified(name, p) for p in codes(text))  # noqa: E731
        stands_for(methods(str, name))(test)
    else:
        stands_for(methods(str, name))(lambda t, /: spelt([classified(name, p) for p in codes(t)]))


for _name in ("isalnum", "isalpha", "isdecimal", "isdigit", "isnumeric", "isspace"):
    _for_each_letter(_name)
for _name in ("lower", "upper", "swapcase", "casefold"):
    _for_each_letter(_name)


def _has_case(text: str, own: str, other: str) -> bool:
    found = False
    for point in codes(text):
        if classified(own, point):
            found = True
        elif classified(other, point) or classified("istitle", point):
            return False
    return found


stands_for(methods(str, "isupper"))(lambda text, /: _has_case(text, "isupper", "islower"))
stands_for(methods(str, "islower"))(lambda text, /: _has_case(text, "islower", "isupper"))


@stands_for(methods(str, "translate"))
def translated(text: str, table: Any, /) -> str:
    if type(table) is not dict:
        refuse("translates by what is not a dict", "use str.maketrans beforehand")
    found = (table.get(point, point) for point in codes(text))
    return "".join(
        "" if each is None else each if isinstance(each, str) else chr(each) for each in found
    )


@stands_for(methods(str, "encode"))
def encoded(text: str, encoding: str = "utf-8") -> bytes:
    return bytes(_in_ascii(codes(text), encoding))


@stands_for(methods((bytes, bytearray), "decode"))
def decoded(octets: Any, encoding: str = "utf-8") -> Any:
    return spelt(_in_ascii(tuple(octets), encoding))


def _in_ascii(points: Any, encoding: str) -> Any:
    if encoding not in ("utf-8", "utf8", "ascii", "latin-1") or any(p > 127 for p in points):
        give_up("text beyond ASCII was encoded or decoded")
    return points


@stands_for(methods(bytes, "replace"))
def replace_octets(octets: Any, old: Any, new: Any, limit: Any = -1, /) -> bytes:
    if not (isinstance(old, bytes) and isinstance(new, bytes)):
        give_up("bytes were replaced by something else")
    return bytes(codes(replace(spelt(octets), spelt(old), spelt(new), limit)))


def padded(text: str, width: Any, fill: str, side: str) -> str:
    spare, fill = max(operator.index(width) - len(text), 0), chr(ord(fill))
    if side == "=":
        sign = int(text.startswith(("+", "-")))
        return text[:sign] + fill * spare + text[sign:]
    before = spare if side == ">" else spare // 2 if side == "^" else 0
    return fill * before + text + fill * (spare - before)


@stands_for(methods(str, "center"))
def centred(text: str, width: Any, fill: str = " ", /) -> str:
    spare = max(width - len(text), 0)
    return padded(
        padded(text, len(text) + spare // 2 + (spare & width & 1), fill, ">"), width, fill, "<"
    )


stands_for(methods(str, "zfill"))(lambda text, width, /: padded(text, width, "0", "="))
stands_for(methods(str, "ljust"))(lambda text, width, fill=" ", /: padded(text, width, fill, "<"))
stands_for(methods(str, "rjust"))(lambda text, width, fill=" ", /: padded(text, width, fill, ">"))


def digits(number: int, base: int = 10, sign: str = "", prefix: str = "") -> str:
    if is_small(number, min(base, 10)):
        return sign + prefix + chr(48 + number)
    rest, points = abs(number), []
    while True:
        digit, rest = rest % base, rest // base
        points.append(48 + digit if base <= 10 else ord(_DIGITS[digit]))
        if not rest:
            break
    points += codes(prefix)[::-1]
    if number < 0:
        points.append(45)
    else:
        points += codes(sign)
    return str(spelt(points[::-1]))


stands_for(bin)(lambda number, /: digits(operator.index(number), 2, "", "0b"))
stands_for(oct)(lambda number, /: digits(operator.index(number), 8, "", "0o"))
stands_for(hex)(lambda number, /: digits(operator.index(number), 16, "", "0x"))


def whole(number: Any) -> int:
    if isinstance(number, str):
        raise TypeError
    return int(number)


def _digit(point: int, base: int) -> int:
    digit = point - 48
    if not 0 <= digit < min(base, 10):
        digit = (point | 32) - 87
        if not (10 <= digit < base and point < 128):
            if base != 10 or point <= 32 or point >= 127 or point in (43, 45, 95):
                give_up(_ODD_NUMBER)
            raise ValueError
    return digit


def integer_in(text: str, base: int) -> int:
    points = codes(text)
    if not 2 <= base <= 36:
        give_up(_ODD_NUMBER)
    if is_letter(text):
        return _digit(at(points, 0), base)
    is_negative = len(points) > 1 and at(points, 0) == 45
    if not points:
        raise ValueError
    number = 0
    for place in range(is_negative, len(points)):
        number = number * base + _digit(at(points, place), base)
    return -number if is_negative else number


def _quoted(text: str) -> str:
    if not all(32 <= point < 127 and point not in (39, 92) for point in codes(text)):
        give_up("text that needs escaping was quoted")
    return f"'{text}'"


def _listed(items: Any) -> str:
    return ", ".join([repr(item) for item in items])


def with_fields(instance: Any, name: str, fields: Any) -> str:
    return f"{name}({', '.join([f'{each}={getattr(instance, each)!r}' for each in fields])})"


REPRESENTATIONS: dict[type, Any] = {
    int: digits,
    bool: lambda flag: "True" if flag else "False",
    str: _quoted,
    dict: lambda items: f"{{{', '.join([f'{k!r}: {v!r}' for k, v in items.items()])}}}",
    list: lambda items: f"[{_listed(items)}]",
    tuple: lambda items: f"({_listed(items)}{',' * (len(items) == 1)})",
}

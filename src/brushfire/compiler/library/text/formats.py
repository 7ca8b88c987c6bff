"""Values written as text: `repr`, `ascii`, `str` and `format`."""

import operator
from typing import Any

from brushfire.compiler.library.primitives import deoptimise, is_known, refuse
from brushfire.compiler.library.sequences.slices import word
from brushfire.compiler.library.table import cold, folded, method, methods, stands_for
from brushfire.compiler.library.text.digits import decimal, magnitude
from brushfire.compiler.library.text.editing import padded
from brushfire.compiler.library.text.letters import passes
from brushfire.compiler.library.text.strings import Text, checked, codes, empty, plain

_DEEPEST = 30


def _escaped(code: int) -> Any:
    mark, width = ("\\x", 2) if code < 256 else ("\\u", 4) if code < 65536 else ("\\U", 8)
    return mark + padded(magnitude(code, 16), width, "0", ">")


@cold
def quoted(text: Text, last_shown: int) -> Any:
    """Return a string as a literal, in which characters beyond a code point are escaped."""
    quote = '"' if "'" in text and '"' not in text else "'"
    result = empty() + quote
    for code in codes(text):
        if code == ord(quote) or code == 92:
            result += "\\" + chr(code)
        elif code == 9 or code == 10 or code == 13:
            result += "\\t" if code == 9 else "\\n" if code == 10 else "\\r"
        elif 32 <= code < 127 or (127 < code <= last_shown and passes("isprintable", code)):
            result += chr(code)
        else:
            result += _escaped(code)
    return result + quote


def _written(value: Any, depth: int) -> Any:
    if type(value) is not tuple and type(value) is not list and type(value) is not dict:
        return checked(value.__repr__())
    if depth > _DEEPEST:
        deoptimise("a container may have held itself")
    result: Any = empty()
    between = empty()
    if isinstance(value, dict):
        for key, item in value.items():
            result += between + _written(key, depth + 1) + ": " + _written(item, depth + 1)
            between = plain(", ")
        return "{" + result + "}"
    for item in value:
        result += between + _written(item, depth + 1)
        between = plain(", ")
    if isinstance(value, list):
        return "[" + result + "]"
    return "(" + result + (",)" if len(value) == 1 else ")")


stands_for(repr)(lambda value, /: _written(value, 0))
stands_for(method(type(None), "__repr__"))(lambda _, /: "None")
stands_for(method(bool, "__repr__"))(lambda flag, /: "True" if flag else "False")
stands_for(method(int, "__repr__"))(lambda number, /: decimal(operator.index(number)))
stands_for(method(str, "__repr__"))(lambda text, /: quoted(plain(text), 0x10FFFF))
stands_for(method(str, "__str__"))(lambda text, /: checked(text))
stands_for(method(object, "__str__"))(lambda value, /: repr(value))


@stands_for(methods((float, complex), "__repr__ __format__"))
def _float_as_text(number: Any, spec: Any = "", /) -> Any:
    refuse("writes a float as text", "keep numbers as numbers")


@stands_for(ascii)
def in_ascii(value: Any, /) -> Any:
    result = empty()
    for code in codes(plain(repr(value))):
        result += chr(code) if code < 128 else _escaped(code)
    return result


@stands_for(str)
def as_text(object: Any = "", encoding: Any = None) -> Any:
    if encoding is not None:
        if not isinstance(object, (bytes, bytearray)):
            deoptimise("str() was given an encoding for what is not bytes")
        return object.decode(encoding)
    if is_known(type(object)) and type(object) is int:  # which saves several calls
        return decimal(object)
    return checked(object.__str__())


@stands_for(format)
def formatted(value: Any, spec: Any = "", /) -> Any:
    if is_known(spec) and spec == "" and is_known(type(value)) and type(value) in (str, int):
        return as_text(value)
    if not isinstance(spec, str):
        raise TypeError
    return checked(value.__format__(spec))


@stands_for(method(object, "__format__"))
def format_any(value: Any, spec: Any, /) -> Any:
    if spec != "":
        deoptimise("a format was given for a value that takes none")
    return str(value)


def _parsed(spec: str) -> tuple[str, str, str, bool, bool, int, str]:
    """Return a format's fill, side and sign, whether it has `#` and `0`, its width, and the rest.

    Python runs this for a format that is constant, and it is compiled for any other.
    """
    at = 2 if len(spec) > 1 and spec[1] in "<>=^" else 1 if spec and spec[0] in "<>=^" else 0
    fill, side, rest = spec[: at >> 1], spec[at >> 1 : at], spec[at:]
    sign = rest[:1] if rest[:1] in "+- " else ""
    at = len(sign)
    has_prefix = rest[at : at + 1] == "#"
    at += has_prefix
    has_zero = not fill and rest[at : at + 1] == "0"
    width = 0
    while at < len(rest) and "0" <= rest[at] <= "9":
        width, at = 10 * width + ord(rest[at]) - 48, at + 1
    return fill or ("0" if has_zero else " "), side, sign, has_prefix, has_zero, width, rest[at:]


@folded
def _parsed_now(spec: str) -> Any:
    return _parsed(spec)


@stands_for(method(str, "__format__"))
def format_text(text: Any, spec: Any, /) -> Any:
    parts = _parsed_now(spec) if is_known(spec) else _parsed(spec)
    fill, side, sign, has_prefix, _, width, rest = parts
    if sign or has_prefix or side == "=":
        raise ValueError
    if rest != "" and rest != "s":
        if rest[0] != "." or not (precision := rest[1:].removesuffix("s")).isdecimal():
            raise ValueError
        text = text[: word(int(precision))]
    return padded(text, width, fill, side or "<") if width else text


def _grouped(digits: Any, mark: Any, size: int) -> Any:
    first = (len(digits) - 1) % size + 1
    result = digits[:first]
    for at in range(first, len(digits), size):
        result += mark + digits[at : at + size]
    return result


@stands_for(method(int, "__format__"))
def format_integer(number: Any, spec: Any, /) -> Any:
    if spec == "":
        return str(number)
    number = operator.index(number)
    if is_known(spec) and spec[-1] in "eEfFgG%":
        return format(float(number), spec)
    parts = _parsed_now(spec) if is_known(spec) else _parsed(spec)
    fill, side, sign, has_prefix, has_zero, width, kind = parts
    side, mark = side or ("=" if has_zero else ">"), ""
    if kind[:1] == "_" or kind == "," or kind == ",d":
        mark, kind = kind[:1], kind[1:]
    if len(kind) > 1 or kind not in "bdoxX" or (mark and side == "=" and fill == "0"):
        if is_known(spec):
            refuse("formats an integer in a way that does not compile", "use a plain width")
        deoptimise("an integer had an unusual format")
    base = 10 if kind in "d" else 2 if kind == "b" else 8 if kind == "o" else 16
    digits = magnitude(number, base)
    if kind == "X":
        digits = digits.upper()
    if mark:
        digits = _grouped(digits, mark, 3 if base == 10 else 4)
    head = plain("-" if number < 0 else "" if sign == "-" else sign)
    if has_prefix and base != 10:
        head += "0" + kind
    if side == "=":
        return head + padded(digits, width - len(head), fill, ">")
    return padded(head + digits, width, fill, side) if width else head + digits

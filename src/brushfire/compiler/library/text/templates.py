"""Constant templates, filled in by `%` and by `str.format`."""

import operator
import re
import string
from collections.abc import Iterator
from typing import Any

from brushfire.compiler.library.numbers.floats import real
from brushfire.compiler.library.primitives import deoptimise, is_known, refuse
from brushfire.compiler.library.table import folded, method, on_constants, stands_for
from brushfire.compiler.program.refusals import Refusal

_PERCENT = r"%([-+ #0]*)([0-9]*)([sradiuxXoc]|(?:\.[0-9]+)?[eEfFgG])|(%%)|%"
_CONVERSIONS: dict[str | None, Any] = {"s": str, "r": repr, "a": ascii, None: None}
_REMEDY = "use an f-string"
_UNUSUAL = "fills in a template in a way that does not compile"

# A field is the text before it, which argument it shows, what converts that, and its format. The
# fields are linked as `(field, later fields)`, since a long tuple would not be unrolled.
Field = tuple[str, int | str | None, Any, str]


def _linked(fields: list[Field]) -> Any:
    return (fields[0], _linked(fields[1:])) if fields else None


def _filled(fields: Any, arguments: Any, named: Any) -> Any:
    (result, key, convert, spec), later = fields
    if key is not None:
        value = _named(named, key) if isinstance(key, str) else arguments[key]
        shown = format(value if convert is None else convert(value), spec)
        result = result + shown if result else shown
    return result if later is None else result + _filled(later, arguments, named)


def _named(named: Any, key: Any) -> Any:
    for name, value in named:
        if name == key:
            return value
    raise KeyError


def _brace_fields(template: str) -> Iterator[Field]:
    parts = list(string.Formatter().parse(template))
    names = [name for _, name, _, _ in parts if name is not None]
    if "" in names and any(map(str.isdecimal, names)):
        raise ValueError
    unnamed = iter(range(len(names)))
    for before, name, spec, conversion in parts:
        if {*"[."} & {*(name or "")} or "{" in (spec or "") or conversion not in _CONVERSIONS:
            raise ValueError
        key = next(unnamed) if name == "" else int(name) if name and name.isdecimal() else name
        yield before, key, _CONVERSIONS[conversion], spec or ""


@folded
def _braces(template: str) -> Any:
    try:
        return _linked([*_brace_fields(template)] or [("", None, None, "")])
    except ValueError:
        raise Refusal.of(_UNUSUAL, _REMEDY) from None


@stands_for(method(str, "format"))
@on_constants
def fill_braces(template: Any, /, *arguments: Any, **named: Any) -> Any:
    if not is_known(template):
        refuse("fills in a template that varies", _REMEDY)
    return _filled(_braces(template), arguments, named.items())


def _whole(number: Any) -> Any:
    if not isinstance(number, float) and not hasattr(number, "__index__"):
        deoptimise("%d was given what is not a plain number")
    return int(number)


def _character(value: Any) -> Any:
    if isinstance(value, str):
        return chr(ord(value))
    if not 0 <= operator.index(value) <= 0x10FFFF:
        raise OverflowError
    return chr(value)


@folded
def _percents(template: str) -> tuple[int, Any]:
    """Return how many values a template takes, and its fields."""
    fields: list[Field] = []
    before, *pieces = re.split(_PERCENT, template)
    for flags, width, kind, escape, after in zip(*[iter(pieces)] * 5, strict=True):
        if escape:
            before += "%" + after
            continue
        if kind is None:
            raise Refusal.of(_UNUSUAL, _REMEDY)
        if kind in "srac":
            convert, spec = _CONVERSIONS.get(kind, _character), "<>"["-" not in flags] + width
        else:
            convert = _whole if kind in "diu" else operator.index if kind in "xXo" else real
            kind = "d" if kind in "diu" else kind
            side, zero = ("<", "") if "-" in flags else ("", "0" * ("0" in flags))
            sign = "+" if "+" in flags else " " * (" " in flags)
            spec = side + sign + "#" * ("#" in flags) + zero + width + kind
        fields.append((before, len(fields), convert, "" if spec in ("d", ">") else spec))
        before = after
    return len(fields), _linked(
        [*fields, (before, None, None, "")] if before or not fields else fields
    )


@stands_for(method(str, "__mod__"))
@on_constants
def fill_percents(template: Any, values: Any, /) -> Any:
    if not is_known(template):
        refuse("fills in a template that varies", _REMEDY)
    count, fields = _percents(template)
    values = values if isinstance(values, tuple) else (values,)
    if len(values) != count:
        deoptimise("a template did not take all that it was given")  # a mapping may go unused
    return _filled(fields, values, ())

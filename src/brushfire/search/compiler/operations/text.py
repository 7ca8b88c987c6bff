"""Strings: their code points, and their formats. The prelude has their methods."""

import dataclasses
import enum
import operator
import re
import string
from collections.abc import Iterator
from typing import Any

import numpy as np

from brushfire.search.compiler import attributes, constants, flow, memory, registers
from brushfire.search.compiler.classes import class_of, in_words
from brushfire.search.compiler.context import Context
from brushfire.search.compiler.operations import sequences
from brushfire.search.compiler.operations.numbers import integer
from brushfire.search.compiler.prelude import primitives
from brushfire.search.compiler.prelude import text as prelude
from brushfire.search.compiler.table import Method, methods, operation
from brushfire.search.compiler.values import ONE, ZERO, Const, Value

_LAST_CLASSIFIED = 0x27FF  # letters, box drawing and chessmen
_SPECIFICATION = re.compile(r"(?:(.)?([<>^]))?(\+?)(0?)(\d*)([bdosx]?)")
_PERCENT = re.compile(r"%(-?)(0?)(\d*)([sdrx%])")
_BASES = {"b": 2, "o": 8, "x": 16}
_NOTHING = Const("")


def _text(cx: Context, value: Value) -> Value:
    if not issubclass(class_of(value), str):
        cx.throw(TypeError)
    return memory.as_tuple(cx, value)


operation(primitives.codes)(lambda cx, value, /: _text(cx, value))


@operation(primitives.spelt)
def _spelt(cx: Context, codes: Value, /) -> Value:
    return memory.relabelled(cx, sequences.collected(cx, codes), str)


@operation(ord)
def _ord(cx: Context, letter: Value, /) -> Value:
    codes = memory.as_tuple(cx, letter) if class_of(letter) is bytes else _text(cx, letter)
    flow.raise_if(cx, registers.test(cx, "!=", memory.length_of(cx, codes), ONE), TypeError)
    return memory.item_at(cx, codes, ZERO)


@operation(chr)
def _chr(cx: Context, code: Value, /) -> Value:
    code = integer(cx, code)
    if (is_outside := registers.outside(cx, code, 0, 0x10FFFF)) == "true":
        cx.fail("chr() was out of range")
    cx.guard(is_outside, "chr() was out of range")
    return cx.record(str, [registers.within(code, 0, 0x10FFFF)])


@operation(primitives.classified)
def _classified(cx: Context, name: Const, code: Value, /) -> Value:
    """Return what a method of strings gives for one character: a bool, or a code point."""

    def answer(point: int) -> int:
        result = getattr(chr(point), name.value)()
        is_simple = isinstance(result, bool) or (len(result) == 1 and chr(point) != "Σ")
        return -1 if not is_simple else result if isinstance(result, bool) else ord(result)

    last = min(registers.span_of(cx, code)[1], _LAST_CLASSIFIED) | 127
    table = cx.world.once(
        (name.value, last), None, lambda: np.array(list(map(answer, range(last + 1))), int)
    )
    if isinstance(code, Const):
        result: Value = Const(int(answer(code.value)))
    else:
        cx.guard(registers.test(cx, ">", code, Const(last)), "a character was unusual")
        result = constants.integer(cx, registers.within(code, 0, last), table)
    if (is_odd := registers.test(cx, "<", result, ZERO)) == "true":
        cx.fail("a character was unusual")
    cx.guard(is_odd, "a character was unusual")
    return registers.within(result, 0, 0x10FFFF)


def _joined(cx: Context, parts: list[Value]) -> Value:
    codes = [flow.by_class(cx, part, lambda each: _text(cx, each)) for part in parts]
    return memory.relabelled(cx, sequences.joined(cx, codes), str)


@operation(methods(str, "join"))
def _join(cx: Context, separator: Value, iterable: Value, /) -> Value:
    items = sequences.collected(cx, iterable)
    if (parts := sequences.separately(cx, items)) is None:
        return cx.call(prelude.join, separator, items)
    return _joined(cx, [each for part in parts for each in (separator, part)][1:])


def _own(cx: Context, value: Value, name: str) -> Value | None:
    found = attributes.special(cx, class_of(value), name)
    return None if isinstance(getattr(found, "value", None), Method) else found


@operation(repr)
def _repr(cx: Context, value: Value, /) -> Value:
    kind: Any = class_of(value)
    if kind in prelude.REPRESENTATIONS:
        return cx.call(prelude.REPRESENTATIONS[kind], value)
    own = _own(cx, value, "__repr__") if attributes.is_object(kind) else None
    function = getattr(own, "value", None)
    if getattr(function, "__code__", None) is attributes.ANY_NAMED_TUPLE.__repr__.__code__:
        return cx.call(prelude.with_fields, value, Const(kind.__name__), Const(kind._fields))
    if "__dataclass_fields__" in vars(kind) and hasattr(function, "__wrapped__"):
        names = tuple(field.name for field in dataclasses.fields(kind) if field.repr)
        return cx.call(prelude.with_fields, value, Const(kind.__qualname__), Const(names))
    if own is None:
        cx.refuse(f"writes {in_words(kind)} as text", "write its parts, or keep it as it is")
    return cx.call(own, value)


@operation(str)
def _str(cx: Context, value: Value = _NOTHING, /) -> Value:
    kind = class_of(value)
    if attributes.is_object(kind) and (own := _own(cx, value, "__str__")):
        return cx.call(own, value)
    if kind.__module__ == "numpy" and issubclass(kind, np.integer):
        return _repr(cx, integer(cx, value))
    return value if kind is str else _repr(cx, value)


@operation(format)
def _format(cx: Context, value: Value, specification: Value = _NOTHING, /) -> Value:
    kind = class_of(value)
    if (
        specification == _NOTHING
        and not issubclass(kind, enum.Enum)
        and not _own(cx, value, "__format__")
    ):
        return _str(cx, value)
    found = isinstance(specification, Const) and _SPECIFICATION.fullmatch(specification.value)
    if not found or kind not in (int, str):
        cx.refuse(f"formats {in_words(kind)} in a way that does not compile", "use a plain width")
    fill, side, sign, zero, width, letter = found.groups()
    if (kind is str and (sign or letter not in "s")) or (kind is int and letter == "s"):
        cx.throw(ValueError)
    if kind is int:
        value = cx.call(prelude.digits, value, Const(_BASES.get(letter, 10)), Const(sign))
    side = side or ("<" if kind is str else "=" if zero else ">")
    how = Const(int(width or 0)), Const(fill or zero or " "), Const(side)
    return cx.call(prelude.padded, value, *how) if width else value


def _template(cx: Context, template: Value) -> str:
    if not isinstance(template, Const):
        cx.refuse("fills in a template that varies", "use an f-string")
    return str(template.value)


@operation(methods(str, "format"), carries=(-1,))
def _fill(cx: Context, template: Value, /, *arguments: Value, **named: Value) -> Value:
    def parts() -> Iterator[Value]:
        unnamed = iter(range(len(arguments) + 1))
        for literal, field, specification, conversion in string.Formatter().parse(
            _template(cx, template)
        ):
            yield Const(literal)
            if field is None:
                continue
            given: dict[Any, Value] = {
                **{str(at): each for at, each in enumerate(arguments)},
                **named,
            }
            value = given.get(field or str(next(unnamed)))
            if value is None or "{" in (specification or "") or conversion == "a":
                cx.refuse("fills in a template in a way that does not compile", "use an f-string")
            value = cx.call({"r": repr, "s": str}[conversion], value) if conversion else value
            yield cx.call(format, value, Const(specification))

    return _joined(cx, list(parts()))


@operation(methods(str, "__mod__"))
def _percent(cx: Context, template: Value, values: Value, /) -> Value:
    pieces = _PERCENT.split(_template(cx, template))
    is_tuple = issubclass(class_of(values), tuple)
    given = sequences.separately(cx, memory.as_tuple(cx, values)) if is_tuple else (values,)
    letters = [letter for letter in pieces[4::5] if letter != "%"]
    if given is None or len(given) != len(letters) or any("%" in piece for piece in pieces[::5]):
        cx.refuse("fills in a template in a way that does not compile", "use an f-string")
    parts: list[Value] = [Const(pieces[0])]
    rest = iter(given)
    for left, zero, width, letter, literal in zip(*[iter(pieces[1:])] * 5, strict=True):
        value = Const("%") if letter == "%" else next(rest)
        value = cx.call(
            {"d": prelude.whole, "x": operator.index, "r": repr}.get(letter, str), value
        )
        side = "<" if left else "0" if zero and letter in "dx" else ">"
        parts += [
            cx.call(format, value, Const(f"{side}{width}{letter * (letter == 'x')}")),
            Const(literal),
        ]
    return _joined(cx, list(parts))


@operation(primitives.is_letter)
def _is_letter(cx: Context, value: Value, /) -> Value:
    return Const(memory.length_of(cx, _text(cx, value)) == ONE)

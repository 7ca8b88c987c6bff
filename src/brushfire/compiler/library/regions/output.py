"""`print`, and floats as text. Text gathers in a buffer, which Python empties every few moments."""

import io
import sys
from typing import Any

from brushfire.compiler.ir.context import (
    ANSWER,
    ANSWER_SIZE,
    FLUSH,
    FORMAT,
    OUTPUT,
    OUTPUT_END,
    STREAM,
    SWITCH,
    WRITE,
)
from brushfire.compiler.library.primitives import (
    allocate_bytes,
    copy_bytes,
    instruction,
    learn,
    separately,
)
from brushfire.compiler.library.regions.running import ask, own, set_own
from brushfire.compiler.library.table import cold, folded, in_regions, machine, method, methods
from brushfire.compiler.library.text import words
from brushfire.compiler.library.text.strings import Text, plain, text_at
from brushfire.compiler.program.refusals import Refusal
from brushfire.compiler.types.heap import PRINTS


@folded
def _number_of(stream: Any) -> int:
    if stream is None or stream is sys.stdout or stream is sys.stderr:
        return 2 if stream is not None and stream is not sys.stdout else 1
    raise Refusal.of("writes to a file", "gather the lines in a list, and write them afterwards")


@cold
@machine
def _emit(stream: int, low: int, high: int) -> None:
    if own(STREAM) != stream:
        ask(SWITCH, stream)
    if words.is_wide(low, high) or own(OUTPUT) + words.length_of(high) > own(OUTPUT_END):
        ask(WRITE, low, high)
    else:
        set_own(OUTPUT, words.lay(own(OUTPUT), low, high))


def _write(text: Any, stream: Any) -> None:
    learn(None, PRINTS)
    text = plain(text)
    _emit(stream, text.low, text.high)


@in_regions(print)
def _print(
    *values: Any, sep: Any = None, end: Any = None, file: Any = None, flush: Any = False
) -> None:
    stream, is_later = _number_of(file), False
    sep, end = plain(" " if sep is None else sep), plain("\n" if end is None else end)
    for value in values:
        if is_later:
            _write(sep, stream)
        _write(separately(str, value), stream)
        is_later = True
    _write(end, stream)
    if flush:
        ask(FLUSH, stream)


@in_regions(method(io.TextIOWrapper, "write"), method(io.StringIO, "write"))
def _write_to(stream: Any, text: Any, /) -> int:
    _write(text, _number_of(stream))
    return len(text)


@in_regions(methods((io.TextIOWrapper, io.StringIO), "flush"))
def _flush(stream: Any, /) -> None:
    learn(None, PRINTS)
    ask(FLUSH, _number_of(stream))


@cold
def _formatted(real: float, imag: float, is_complex: int, spec: Text) -> Text:
    set_own(ANSWER, instruction("float_bits", imag))
    set_own(ANSWER_SIZE, is_complex)
    ask(FORMAT, instruction("float_bits", real), spec.low, spec.high)
    address = allocate_bytes(own(ANSWER_SIZE) + words.PADDING)
    copy_bytes(address, own(ANSWER), own(ANSWER_SIZE))
    return text_at(address, own(ANSWER_SIZE))


@in_regions(methods(float, "__repr__ __format__"))
def _float_as_text(number: Any, spec: Any = "", /) -> Text:
    return _formatted(number, 0.0, 0, plain(spec))


@in_regions(methods(complex, "__repr__ __format__"))
def _complex_as_text(number: Any, spec: Any = "", /) -> Text:
    return _formatted(number.real, number.imag, 1, plain(spec))

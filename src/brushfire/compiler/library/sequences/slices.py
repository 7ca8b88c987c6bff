"""From the indices and slices that a program writes to places in a sequence."""

import operator
from typing import Any

from brushfire.compiler.library.primitives import deoptimise, instruction, is_known
from brushfire.compiler.library.table import inline, machine, methods, stands_for
from brushfire.compiler.types.representations import Representation


def word(number: Any) -> Any:
    """Return what Python accepts as an index, in 64 bits. A constant stays known."""
    if type(number) is not int:
        number = operator.index(number)
    if isinstance(number, Representation):
        deoptimise("an index or a count needs more than 64 bits")
    return number


@inline
@machine
def place(index: Any, length: int) -> int:
    """Return the place that an index means, which counts from the end if it is negative."""
    found: int = word(index)
    if not instruction("ult", found, length) and (found >= 0 or (found := found + length) < 0):
        raise IndexError
    return found


@machine
def clamped(index: Any, length: Any, low: Any = 0) -> Any:
    """Return the place that a slice's bound means. Going backwards, the `low` end is -1."""
    index = word(index)
    if index < 0:
        return low if index + length < low else index + length
    return length + low if index > length + low else index


@inline
@machine
def bounds(part: slice, length: Any) -> tuple[Any, Any, Any]:
    """Return a slice's first place, its number of items and its step, as constants if possible."""
    if part.step is None:
        start = 0 if part.start is None else clamped(part.start, length)
        stop = length if part.stop is None else clamped(part.stop, length)
        return start, stop - start if stop > start else 0, 1
    start, stop, step = indices(part, length)
    return start, count_between(start, stop, step), step


@stands_for(methods(slice, "indices"))
def indices(part: slice, length: Any, /) -> tuple[Any, Any, Any]:
    length, step = word(length), 1 if part.step is None else word(part.step)
    if step == 0 or length < 0:
        raise ValueError
    low, first, end = (0, 0, length) if step > 0 else (-1, length - 1, -1)
    start = first if part.start is None else clamped(part.start, length, low)
    return start, end if part.stop is None else clamped(part.stop, length, low), step


def count_between(start: Any, stop: Any, step: Any) -> Any:
    """Return the length of a range."""
    if stop <= start if step > 0 else stop >= start:
        return 0
    span, stride = (stop - start, step) if step > 0 else (start - stop, -step)
    return span if is_known(stride) and stride == 1 else _rounded_up(span, stride)


@machine
def _rounded_up(span: Any, stride: Any) -> Any:
    return (span - 1) // stride + 1

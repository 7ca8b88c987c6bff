"""Checks of plain arguments, with messages that name the argument and the value."""

import math
import numbers
import operator
import reprlib
from collections.abc import Collection
from typing import Any, TypeVar

from brushfire.runtime.errors import InvalidInput

T = TypeVar("T")


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        """Python refuses to write an int of several thousand digits."""
        size = x.bit_length()
        return f"<an int of {size:,} bits>" if size > 2000 else super().repr_int(x, level)


_BRIEF = _Brief()
_BRIEF.maxtuple = _BRIEF.maxlist = 40
_BRIEF.maxstring = _BRIEF.maxother = 120


def brief(value: object) -> str:
    """Return a `repr` that is short enough for a message."""
    return _BRIEF.repr(value)


def whole(name: str, value: Any, least: int | None = None, most: int | None = None) -> int:
    """Return `value` as an int, provided that it is a whole number within the bounds."""
    try:
        number = None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        number = None
    if number is None or not _within(number, least, most):
        raise InvalidInput(f"{name} must be a whole number{_span(least, most)}, not {brief(value)}")
    return number


def real(name: str, value: Any, least: float | None = None, most: float | None = None) -> float:
    """Return `value` as a float, provided that it is a finite number within the bounds."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (is_number and abs(value) < 2**1023 and _within(value, least, most)):
        raise InvalidInput(f"{name} must be a number{_span(least, most)}, not {brief(value)}")
    return float(value)


def one_of(name: str, value: T, choices: Collection[T]) -> T:
    """Return `value`, provided that it is among `choices`."""
    if not any(isinstance(value, type(choice)) and value == choice for choice in choices):
        raise InvalidInput(
            f"{name} must be one of {', '.join(map(repr, choices))}, not {brief(value)}"
        )
    return value


def _within(value: float, least: float | None, most: float | None) -> bool:
    return (-math.inf if least is None else least) <= value <= (math.inf if most is None else most)


def _span(least: float | None, most: float | None) -> str:
    if least is None:
        return "" if most is None else f" of at most {most:,}"
    return f" of at least {least:,}" if most is None else f" from {least:,} to {most:,}"

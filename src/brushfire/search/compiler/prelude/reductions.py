"""Built-ins that make one value of many."""

import functools
import math
import sys
from collections.abc import Callable, Iterable
from typing import Any

from brushfire.search.compiler.prelude.primitives import (
    MISSING,
    at,
    give_up,
    guard_order,
    is_shuffled,
    present,
    set_loops,
)
from brushfire.search.compiler.table import order_free, stands_for

Items = Iterable[Any]
Key = Callable[[Any], Any] | None

TIE = "the order of a set had to break a tie"
_COMPENSATES_ALL = sys.version_info >= (3, 14)  # complex numbers too, and integers among floats
_COMPENSATED = (float, complex)[: (sys.version_info >= (3, 12)) + _COMPENSATES_ALL]


@stands_for(sum)
def total(items: Items, /, start: Any = 0) -> Any:
    """Newer Pythons keep what rounding drops from a sum of floats, and add it at the end."""
    if isinstance(start, str | bytes):
        raise TypeError
    real = imag = 0.0
    # Flags, since a loop over a set may add to `start` but not look at it.
    is_whole, compensates = type(start) is int, type(start) in _COMPENSATED
    for item in items:
        before = start if compensates else 0.0
        start = start + item
        if not compensates:
            if _COMPENSATED and is_whole and not isinstance(item, int):
                is_whole, compensates = False, type(start) in _COMPENSATED
        elif type(start) is not type(before) or not isinstance(item, int | float | complex):
            if real or imag:
                give_up("a sum mixed floats with other numbers")
            compensates = _COMPENSATES_ALL and type(before) is float and type(start) is complex
        elif type(start) is complex:
            real += _dropped(complex(before).real, complex(item).real)
            imag += _dropped(complex(before).imag, complex(item).imag)
        elif _COMPENSATES_ALL or type(item) is float:
            real += _dropped(before, item)
    if compensates and type(start) is complex:
        return complex(_restored(start.real, real), _restored(start.imag, imag))
    return _restored(start, real) if compensates else start


def _dropped(a: Any, b: Any) -> Any:
    """Return what rounding drops from `a + b`."""
    both = a + b
    if math.isinf(both):
        return 0.0
    return (a - both) + b if abs(a) >= abs(b) else (b - both) + a


def _restored(rounded: Any, dropped: float) -> Any:
    return rounded + dropped if dropped else rounded  # adding 0.0 would change -0.0


@stands_for(math.prod)
def product(items: Items, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


@stands_for(any)
def any_of(items: Items, /) -> bool:
    for item in items:  # noqa: SIM110 (this is `any`)
        if item:
            return True
    return False


@stands_for(all)
def all_of(items: Items, /) -> bool:
    for item in items:  # noqa: SIM110 (this is `all`)
        if not item:
            return False
    return True


@order_free
def extreme(items: Any, is_greatest: bool, /, *, key: Key = None, default: Any = MISSING) -> Any:
    if isinstance(items, tuple) and not is_shuffled(items) and items:
        best = at(items, 0)
        rank = best if key is None else key(best)
        for item in items[1:]:
            own = item if key is None else key(item)
            if own > rank if is_greatest else own < rank:
                best, rank = item, own
        return best
    best = rank = MISSING
    loops, is_tied = set_loops(), False
    for item in items:
        own = item if key is None else key(item)
        if best is MISSING or (own > rank if is_greatest else own < rank):
            best, rank, is_tied = item, own, False
        elif set_loops() > loops and not (own < rank if is_greatest else own > rank):
            if isinstance(own, set | frozenset):
                give_up(TIE)
            guard_order((item, best))
            is_whole = key is None and type(item) in (int, str)
            is_tied = is_tied or type(item) is not type(best) or (not is_whole and item != best)
    if is_tied:
        give_up(TIE)
    if best is MISSING:
        if default is MISSING:
            raise ValueError
        return default
    return present(best)


@stands_for(functools.reduce)
def reduce(function: Any, items: Any, value: Any = MISSING, /) -> Any:
    for item in items:
        value = item if value is MISSING else function(present(value), item)
    if value is MISSING:
        raise TypeError
    return present(value)

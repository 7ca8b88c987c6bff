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
    set_loops,
)
from brushfire.search.compiler.table import order_free, stands_for

Items = Iterable[Any]
Key = Callable[[Any], Any] | None

TIE = "the order of a set had to break a tie"
_IS_COMPENSATED, _COMPENSATES_INTEGERS = sys.version_info >= (3, 12), sys.version_info >= (3, 14)


@stands_for(sum)
def total(items: Items, /, start: Any = 0) -> Any:
    """Newer Pythons keep what rounding drops from a sum of floats, and add it at the end."""
    if isinstance(start, str | bytes):
        raise TypeError
    dropped = 0.0
    for item in items:
        is_float = type(item) is float or (_COMPENSATES_INTEGERS and isinstance(item, int))
        if _IS_COMPENSATED and is_float and type(start) is float:
            both = start + item
            if not math.isinf(both):
                larger, smaller = (start, item) if abs(start) >= abs(item) else (item, start)
                dropped += (larger - both) + smaller
            start = both
        else:
            if _IS_COMPENSATED and not isinstance(item, int) and dropped:
                give_up("a sum mixed floats with other numbers")
            start = start + item
    return start + dropped if _IS_COMPENSATED and dropped else start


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
            is_tied = is_tied or type(item) is not type(best) or item != best
    if is_tied:
        give_up(TIE)
    if best is MISSING:
        if default is MISSING:
            raise ValueError
        return default
    return best


@stands_for(functools.reduce)
def reduce(function: Any, items: Any, value: Any = MISSING, /) -> Any:
    for item in items:
        value = item if value is MISSING else function(value, item)
    if value is MISSING:
        raise TypeError
    return value

"""Built-ins that make one value of many."""

import functools
import math
import operator
import sys
from typing import Any

from brushfire.compiler.library.order import TIE, TIES, Role, is_same, is_tie_harmless, role
from brushfire.compiler.library.primitives import (
    MISSING,
    advance,
    deoptimise,
    is_drawing,
    iterator,
    knows,
)
from brushfire.compiler.library.sequences.sorting import Key
from brushfire.compiler.library.table import SPREAD, Items, inline, stands_for
from brushfire.compiler.types.representations import Representation

_COMPENSATES_ALL = sys.version_info >= (3, 14)  # complex numbers too, and integers among floats
_COMPENSATED = (float, complex)[: (sys.version_info >= (3, 12)) + _COMPENSATES_ALL]


@stands_for(sum)
def total(items: Items, /, start: Any = 0) -> Any:
    if isinstance(start, (str, bytes, bytearray)):
        raise TypeError
    if _COMPENSATED:
        return compensated_total(items, start)
    for item in items:
        start = operator.add(start, item)
    return start


def compensated_total(items: Items, start: Any) -> Any:
    """Newer Pythons keep what rounding drops from a sum of floats, and add it at the end."""
    if is_drawing():  # which compiles only for integers
        for item in items:
            start = operator.add(start, item)
        return start
    real = imag = 0.0
    is_whole = type(start) is int and not isinstance(start, Representation)
    compensates = type(start) in _COMPENSATED
    for item in items:
        before, start = start, operator.add(start, item)
        if not isinstance(before, (float, complex)) or not compensates:
            if is_whole and (not isinstance(item, int) or isinstance(start, Representation)):
                is_whole, compensates = False, type(start) in _COMPENSATED
        elif type(start) is not type(before) or not isinstance(item, (int, float, complex)):
            if real or imag:
                deoptimise("a sum mixed floats with other numbers")
            compensates = _COMPENSATES_ALL and type(before) is float and type(start) is complex
        elif isinstance(item, int) and isinstance(item, Representation):
            deoptimise("a sum mixed floats with a huge integer")
        elif isinstance(before, complex):
            real += _dropped(before.real, complex(item).real)
            imag += _dropped(before.imag, complex(item).imag)
        elif not isinstance(item, complex) and (_COMPENSATES_ALL or type(item) is float):
            real += _dropped(before, float(item))
    if isinstance(start, complex) and compensates:
        return complex(_restored(start.real, real), _restored(start.imag, imag))
    return _restored(start, real) if isinstance(start, float) and compensates else start


def _dropped(a: float, b: float) -> float:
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
        start = operator.mul(start, item)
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


@role(Role.REDUCES)
def _extreme(items: Items, is_greatest: Any, key: Key, default: Any) -> Any:
    step = advance(iterator(items))
    if step is None:
        if default is MISSING:
            raise ValueError
        return default
    best, is_tied = step[0], False
    rank = best if key is None else key(best)
    for item in step[1]:
        own = item if key is None else key(item)
        if own > rank if is_greatest else own < rank:
            best, rank, is_tied = item, own, False
        elif not is_drawing() or (key is None and is_tie_harmless(item) and is_tie_harmless(best)):
            continue
        elif not (own < rank if is_greatest else own > rank):
            if isinstance(own, (float, tuple, list, set, frozenset)) and own != rank:
                deoptimise(TIE)  # their order is only partial, so no later item settles it
            is_tied = is_tied or not is_same(item, best)
    if is_tied:
        deoptimise(TIE)
    return best


def _require_no_tie(a: Any, b: Any) -> None:
    """A loop over a set keeps the least or the greatest of numbers whose classes differ."""
    if isinstance(a, (int, float)) and not (a < b or b < a or is_same(a, b)):
        deoptimise(TIE)


def _among(arguments: Any, is_greatest: Any, key: Key, default: Any) -> Any:
    if default is not MISSING:
        raise TypeError
    return _extreme(arguments, is_greatest, key, MISSING)


@stands_for(min)
@inline
def least(first: Items, /, *others: Any, key: Key = None, default: Any = MISSING) -> Any:
    if not others:
        return _extreme(first, False, key, default)
    if len(others) == 1 and key is None and default is MISSING:
        if knows(None, TIES):
            _require_no_tie(first, others[0])
        return others[0] if others[0] < first else first
    return _among((first, *others), False, key, default)


@stands_for(max)
@inline
def greatest(first: Items, /, *others: Any, key: Key = None, default: Any = MISSING) -> Any:
    if not others:
        return _extreme(first, True, key, default)
    if len(others) == 1 and key is None and default is MISSING:
        if knows(None, TIES):
            _require_no_tie(first, others[0])
        return others[0] if others[0] > first else first
    return _among((first, *others), True, key, default)


def _several(arguments: Any) -> Any:
    if len(arguments) < 2:
        deoptimise("min() or max() had one argument, or none")
    return arguments


SPREAD[min] = lambda arguments, key=None: _extreme(_several(arguments), False, key, MISSING)
SPREAD[max] = lambda arguments, key=None: _extreme(_several(arguments), True, key, MISSING)


@stands_for(functools.reduce)
def reduce(function: Any, items: Items, initial: Any = MISSING, /) -> Any:
    step = advance(iterator(items)) if initial is MISSING else (initial, iterator(items))
    if step is None:
        raise TypeError
    value = step[0]
    for item in step[1]:
        value = function(value, item)
    return value

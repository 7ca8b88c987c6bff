"""`bisect`."""

import bisect
from typing import Any

from brushfire.compiler.library.sequences.slices import word
from brushfire.compiler.library.sequences.sorting import Key
from brushfire.compiler.library.table import machine, stands_for


@machine
def _bisected(items: Any, wanted: Any, lo: Any, hi: Any, key: Key, is_right: Any) -> int:
    low: int = word(lo)
    high = -1 if hi is None else word(hi)
    if low < 0:
        raise ValueError
    high = len(items) if high == -1 else high
    while low < high:
        middle = low + (high - low >> 1)
        rank = items[middle] if key is None else key(items[middle])
        if wanted < rank if is_right else not rank < wanted:
            high = middle
        else:
            low = middle + 1
    return low


@stands_for(bisect.bisect_left)
def first_place(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Key = None) -> int:
    return _bisected(a, x, lo, hi, key, False)


@stands_for(bisect.bisect_right)
def last_place(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Key = None) -> int:
    return _bisected(a, x, lo, hi, key, True)


@stands_for(bisect.insort_left)
def insert_first(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Key = None) -> None:
    place = _bisected(a, x if key is None else key(x), lo, hi, key, False)
    a.insert(place, x)


@stands_for(bisect.insort_right)
def insert_last(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Key = None) -> None:
    place = _bisected(a, x if key is None else key(x), lo, hi, key, True)
    a.insert(place, x)

"""Reads a table of tuples of integers, the commonest large table, in one pass over its memory."""

import struct
from array import array
from collections.abc import Sequence
from functools import reduce
from operator import countOf, iconcat
from typing import Any

Axes = list["array[int]"]

_AT_ONCE = 256  # so many stay in the cache while they are tested, however they are scattered


def axes_of(points: Sequence[Any]) -> Axes:
    """Return each coordinate of some tuples, or nothing unless all are of as many 64-bit ints."""
    if not points or type(points[0]) is not tuple:
        return []
    count, words = len(points[0]), array("q")
    for first in range(0, len(points), _AT_ONCE):
        some = points[first : first + _AT_ONCE]
        if countOf(map(type, some), tuple) < len(some) or set(map(len, some)) != {count}:
            return []
        parts: list[Any] = reduce(iconcat, some, [])
        if countOf(map(type, parts), int) < len(parts):
            return []
        try:
            words.frombytes(struct.pack(f"{len(parts)}q", *parts))
        except struct.error:
            return []
    return [words[axis::count] for axis in range(count)]

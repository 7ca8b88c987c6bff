"""What converting a table will cost, told from a glance at it, and with no compiler loaded."""

from collections.abc import Iterable
from itertools import islice
from types import NoneType
from typing import Any

# What it takes to put an item of a table in native form. An object needs a watch of its own.
_SECONDS_FOR_A_SCALAR, _SECONDS_FOR_A_TUPLE, _SECONDS_FOR_AN_OBJECT = 0.15e-6, 0.3e-6, 6e-6
_SECONDS_FOR_A_WORD, _SECONDS_FOR_A_LONG_WORD = 0.5e-6, 3e-6
_MOST_LETTERS = 15  # of a string that lies in registers
_ITEMS_SAMPLED, _DEPTH_SAMPLED = 4, 2

TABLES = (tuple, list, set, frozenset, dict)
FEW_ITEMS = 16  # a table of no more is not priced by itself


def effort_for(count: int, items: Iterable[Any], is_whole: bool, depth: int = 0) -> float:
    """Return about how many seconds it takes to convert so many items, from the first few.

    Unless it `is_whole`, that leaves out the inner tables that are priced when they are read.
    """

    def of_one(item: Any) -> float:
        kind = type(item)
        if kind in (int, bool, float, NoneType) or (kind is str and len(item) == 1):
            return _SECONDS_FOR_A_SCALAR
        if kind is str:
            is_short = len(item) <= _MOST_LETTERS and item.isascii()
            return _SECONDS_FOR_A_WORD if is_short else _SECONDS_FOR_A_LONG_WORD
        own = _SECONDS_FOR_A_TUPLE if kind is tuple else _SECONDS_FOR_AN_OBJECT
        is_table = kind in TABLES and depth < _DEPTH_SAMPLED
        if is_table and (is_whole or len(item) <= FEW_ITEMS):
            return own + effort_for(len(item), item, is_whole, depth + 1)
        return own

    sample = list(map(of_one, islice(items, _ITEMS_SAMPLED)))
    return count * sum(sample) / max(len(sample), 1)


def whole_effort(table: Any) -> float:
    """Return `effort_for` all that is in a table, the values of a dict included."""
    parts = (table, dict.values(table)) if isinstance(table, dict) else (table,)
    return sum(effort_for(len(table), part, True) for part in parts)

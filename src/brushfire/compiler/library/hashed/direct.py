"""Finds keys without a search, in constant tables of points, short names or members of an enum.

Each possible key has a *rank*. For each table and rank, a cell holds one more than the place of
the entry, or else 0.
"""

import random
from array import array
from collections.abc import Callable, Sequence
from itertools import repeat
from math import prod
from typing import Any, NamedTuple

from brushfire.compiler.library.hashing import compares_as_tuple
from brushfire.compiler.library.objects.enums import has_ordinals, ordinal_of
from brushfire.compiler.library.primitives import (
    forget,
    instruction,
    is_fixed,
    peek,
    places,
    representation,
)
from brushfire.compiler.library.table import (
    Column,
    Words,
    folded,
    imports,
    inline,
    machine,
)
from brushfire.compiler.library.text.strings import Text, words_of
from brushfire.compiler.program.watches import Watches
from brushfire.compiler.types.representations import Value

_CELLS_FOR_A_KEY, _CELLS_ANYWAY, _MOST_CELLS = 64, 1 << 14, 1 << 25
_FARTHEST = 1 << 50
_MOST_NAMES, _MOST_TRIES = 255, 200


class Cells(bytes):
    """Bytes for compiled code to look in."""


class Address(Value, represents=Cells):
    """Where some cells lie."""

    at: int


@imports(Cells)
def _cells(cells: Sequence[Cells], watches: Watches) -> tuple[type, dict[str, Column]]:
    return Address, {"at": Words(list(map(bytes, cells)))}


class Ranking(NamedTuple):
    """The `ranks` of some keys, all below a `span`. Compiled, `rank_of` gives any key's, or -1."""

    ranks: Any
    span: int
    rank_of: Callable[[Any], int]


@inline
def place_of(key: Any, origin: Any, number: int) -> int | None:
    """Return a key's place in an imported table or -1, or `None` if the table must be searched."""
    point: Any
    if representation(key) is int:
        find, point = _finder(origin, int, 1), (key,)
    elif representation(key) is Text:
        find, point = _finder(origin, str, 2), (forget(key.low), forget(key.high))
    elif has_ordinals(type(key)):
        find, point = _finder(origin, type(key), 1), (ordinal_of(key),)
    elif type(key) is complex:
        find, point = _finder(origin, complex, 2), (_whole(key.real), _whole(key.imag))
    elif is_fixed(key) and compares_as_tuple(type(key)):
        for part in key:
            if representation(part) is not int:
                return None
        find, point = _finder(origin, tuple, len(key)), key
    else:
        return None
    return None if find is None else find(point, number)


@inline
def _whole(x: float) -> int:
    """Return a float as an integer. One that is not whole becomes one that is in no box."""
    whole: int = instruction("float_to_int", x)
    return whole if instruction("int_to_float", whole) == x else 2 * _FARTHEST


@folded
def _finder(watches: Watches, origin: Any, sort: type, parts: int) -> Any:
    """Return a function from a key and a table's number to a place, if the tables suit one."""
    import numpy as np

    tables = origin().tables
    keys = watches.flattened(rows := list(map(watches.items, tables)))
    room = min(_CELLS_FOR_A_KEY * len(keys) + _CELLS_ANYWAY, _MOST_CELLS) // len(tables)
    if sort is str:
        ranking = _names(keys) if set(map(type, keys)) == {str} else None
    else:
        ranking = _box(list(map(np.asarray, _axes(watches, keys, sort))), parts, room)
    if ranking is None or ranking.span > room:
        return None
    ranks, span, rank_of = ranking
    lengths, is_alone = np.array(list(map(len, rows))), len(tables) == 1
    owners = np.repeat(np.arange(len(tables)), lengths)
    most = lengths.max() if isinstance(tables[0], dict) else 1  # a set only says whether it has one
    numbers = np.zeros((len(tables), span), np.min_scalar_type(most))
    firsts = lengths.cumsum() - lengths
    numbers[owners, ranks] = np.arange(1, len(keys) + 1) - firsts[owners] if most > 1 else 1
    cells: Any = Cells(numbers)
    size = numbers.itemsize

    @inline
    @machine
    def find(key: Any, number: int) -> int:
        if (rank := rank_of(key)) < 0:
            return -1
        return peek(cells.at + size * (rank if is_alone else rank + span * number), size) - 1

    return find


def _axes(watches: Watches, keys: Sequence[Any], sort: type) -> Sequence[Any]:
    """Return each coordinate of all the keys, or nothing unless they are all points of one sort."""
    if sort is tuple and (axes := watches.axes(keys)):
        return axes
    kinds = set(map(type, keys))
    if sort is tuple and all(map(compares_as_tuple, kinds)):
        return watches.axes(list(map(tuple.__getitem__, keys, repeat(slice(None)))))
    if kinds != {sort}:
        return []
    if sort is complex:
        return [[key.real for key in keys], [key.imag for key in keys]]
    return [keys if sort is int else [key._sort_order_ for key in keys]]


def _box(axes: list[Any], parts: int, room: int) -> Ranking | None:
    """Rank the points of the smallest box that holds some."""
    ends = [(axis.min(), axis.max()) for axis in axes]
    is_near = all(low >= -_FARTHEST and high <= _FARTHEST for low, high in ends)
    if not (axes and len(axes) == parts and is_near):
        return None
    lows = tuple(int(low) for low, _ in ends)
    spans = tuple(int(high - low) + 1 for low, high in ends)
    if prod(spans) > room:
        return None
    ranks = 0
    for axis, low, span in zip(axes, lows, spans, strict=True):
        if ((whole := axis.astype("q", copy=False)) != axis).any():
            return None
        ranks = ranks * span + whole - low

    @inline
    @machine
    def rank_of(point: Any) -> int:
        rank = 0
        for at in places(lows):
            if not instruction("ult", point[at] - lows[at], spans[at]):
                return -1
            rank = rank * spans[at] + point[at] - lows[at]
        return rank

    return Ranking(ranks, prod(spans), rank_of)


@inline
@machine
def _mixed(low: int, high: int, first: int, second: int) -> int:
    return low * first + (high ^ high >> 32) * second


def _names(keys: Sequence[str]) -> Ranking | None:
    """Rank strings that lie in two words, by a hash under which no two of them collide."""
    is_many = len(set(keys[: 2 * _MOST_NAMES])) > _MOST_NAMES  # which spares a look at them all
    if is_many or len(names := sorted(set(keys))) > _MOST_NAMES:
        return None
    pairs: list[Any] = list(map(words_of, names))
    if any(high < 0 for _, high in pairs):
        return None
    bits, dice = (len(names) ** 2 // 4 + 4).bit_length(), random.Random(0)
    for _ in range(_MOST_TRIES):
        first, second = dice.getrandbits(63), dice.getrandbits(63)
        homes = [_mixed(low, high, first, second) % 2**64 >> 64 - bits for low, high in pairs]
        if len(set(homes)) == len(homes):
            break
    else:
        return None
    words = array("q", bytes(16 << bits))
    for home, pair in zip(homes, pairs, strict=True):
        words[2 * home], words[2 * home + 1] = pair
    held: Any = Cells(words)

    @inline
    @machine
    def rank_of(pair: Any) -> int:
        low, high = pair
        home = instruction("ushr", _mixed(low, high, first, second), 64 - bits)
        at = held.at + 16 * home
        return home if (peek(at) == low) & (peek(at + 8) == high) else -1

    ranks = list(map(dict(zip(names, homes, strict=True)).get, keys))
    return Ranking(ranks, 1 << bits, rank_of)

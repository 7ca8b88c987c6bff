"""The loops of a hash table that finds rows by their keys.

A place holds a row's number plus one. The bits that this leaves free hold more of the hash, so a
probe seldom has to look at a row that is not the one sought.
"""

from typing import Any, NamedTuple

import numpy as np

from brushfire.runtime.intrinsics import prefetch
from brushfire.runtime.kernels import Vector, kernel
from brushfire.search.engines.memory.table_kernels import AHEAD, copy_words, hash_of, same_key
from brushfire.search.engines.rule_calls import Rows

OPEN, TWIN = 1, 2  # the flags of a node
NODES, STATES = 0, 1  # its counts
_PLACE_BITS = 0xFFFFFFFF


class Index(NamedTuple):
    """Finds rows by their first `words`. A home is a hash shifted right by `shift`."""

    places: Vector[np.uint32]
    shift: np.uint64
    words: int


class Nodes(NamedTuple):
    """States in the order met, each with its parent and the moves that led to it.

    A root is its own parent. A `TWIN` is another way to a state, and is not in the index.
    """

    index: Index  # type: ignore[assignment]
    rows: Rows
    parents: Vector[np.uint32]
    moves: Vector[np.uint32]
    flags: Vector[np.uint8]
    counts: Vector[np.int64]


def foresee(index: Index, keys: Rows, key: Any) -> None:
    """Start to fetch the place where a key would be."""
    prefetch(index.places, np.int64(hash_of(keys, key, index.words) >> index.shift))


def locate(index: Index, rows: Rows, keys: Rows, key: Any) -> tuple[Any, Any, Any]:
    """Return a key's row or -1, and the place and the tag that it has or would have."""
    places, shift, words = index
    hashed, mask = hash_of(keys, key, words), len(places) - 1
    place, tag = np.int64(hashed >> shift), np.int64(hashed & np.uint64(_PLACE_BITS)) & ~mask
    while places[np.uint64(place)]:
        row = (np.int64(places[np.uint64(place)]) ^ tag) - 1
        if row < mask and same_key(rows, np.uint64(row), keys, key, words):
            return row, place, tag
        place = (place + 1) & mask
    return -1, place, tag


def write(nodes: Nodes, node: Any, keys: Rows, key: Any, parent: Any, moves: Any) -> None:
    """Give a node its state and the way to it. A negative parent makes it a root."""
    copy_words(keys, key, nodes.rows, node, nodes.rows.shape[1])
    nodes.parents[node], nodes.moves[node] = node if parent < 0 else parent, moves


def add(nodes: Nodes, place: Any, tag: Any) -> Any:
    """Return a new node for a state that `locate` did not find."""
    node = nodes.counts[NODES]
    nodes.index.places[place] = tag | node + 1
    nodes.counts[NODES] += 1
    nodes.counts[STATES] += 1
    return node


@kernel
def rows_of(index: Index, rows: Rows, keys: Rows, found: Vector[np.int64]) -> None:
    """Find the row that has each of some keys, or -1."""
    for key in range(len(keys)):
        foresee(index, keys, min(key + AHEAD, len(keys) - 1))
        found[key] = locate(index, rows, keys, key)[0]


@kernel
def add_rows(index: Index, rows: Rows, flags: Vector[np.uint8], first: int, end: int) -> None:
    """Index some rows, whose keys all differ. If there are `flags`, twins are left out."""
    for row in range(first, end):
        foresee(index, rows, min(row + AHEAD, end - 1))
        if not (len(flags) and flags[row] & TWIN):
            _, place, tag = locate(index, rows, rows, row)
            index.places[place] = tag | row + 1

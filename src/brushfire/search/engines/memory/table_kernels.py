"""The loops of a set of keys.

A table is open-addressed with linear probing, and holds the keys themselves, so a look-up is one
cache miss, which is prefetched. An empty place holds the root's key: the root is always in the
table, so no key has to be reserved.
"""

from typing import Any, NamedTuple

import numpy as np

from brushfire.runtime.intrinsics import prefetch
from brushfire.runtime.kernels import Matrix, Vector, kernel, subroutine
from brushfire.search.engines.rule_calls import Rows

AHEAD = 24
_MIX_A, _MIX_B = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_ZERO, _ONE, _HALF = np.uint64(0), np.uint64(1), np.uint64(32)

# A plain True would make Numba compile its callee again, for that literal.
INSERT, LOOK = np.bool_(True), np.bool_(False)

# The fate of a row. One that is deferred ran into another thread's part of the table.
KNOWN, NEW, DEFERRED = range(3)


class Table(NamedTuple):
    """A set of keys. A home is the top bits of a hash, so a larger table keeps the order.

    A place that is wider than the `root` holds the rest of its key's first row too.
    """

    keys: Rows
    root: Vector[np.uint64]
    shift: np.uint64


class Scratch(NamedTuple):
    """Room for a batch: each row's home and fate, and lists of rows by number."""

    order: Vector[np.uint32]
    homes: Vector[np.uint64]
    fates: Vector[np.uint8]


def _finish(mixed: np.uint64) -> np.uint64:
    return (mixed ^ mixed >> _HALF) * _MIX_B


def hash_of(rows: Rows, row: Any, words: int) -> np.uint64:
    """Mix the first words of a row."""
    mixed = rows[row, 0] * _MIX_A
    for word in range(1, words):
        mixed = (mixed ^ mixed >> _HALF ^ rows[row, word]) * _MIX_A
    return _finish(mixed)


def same_key(a: Rows, i: Any, b: Rows, j: Any, words: int) -> bool:
    """Compare the first words of two rows."""
    word = 0
    while word < words and a[i, word] == b[j, word]:
        word += 1
    return word == words


def copy_words(source: Rows, row: Any, target: Rows, place: Any, words: int) -> None:
    """Copy the first words of a row. There is mostly one, and a loop takes long to set up."""
    target[place, 0] = source[row, 0]
    for word in range(1, words):
        target[place, word] = source[row, word]


def _is_empty(keys: Rows, place: Any, root: Vector[np.uint64]) -> bool:
    word = 0
    while word < len(root) and keys[place, word] == root[word]:
        word += 1
    return word == len(root)


def _try_word(
    words: Any, empty: Any, width: Any, place: Any, rows: Rows, row: Any, insert: Any
) -> Any:
    """Return whether a row's key is new at a place, and whether another key is in its way."""
    first, key = place * width, rows[row, 0]
    held = words[first]
    now = key if held == empty else held
    if insert:
        words[first] = now
        for word in range(_ONE, width):
            old, new = words[first + word], rows[row, word]
            words[first + word] = old if now == held else new
    return now != held, now != key


def _probe_words(
    table: Table, width: Any, rows: Rows, scratch: Scratch, count: int, end: Any, insert: Any
) -> None:
    """Do `_probe` for keys of one word, the usual case, with no branch that depends on them.

    All rows try their homes, then those that collided try the next place, and so on. Equal keys
    stay in step, so the first of them is the new one.
    """
    words, empty, (order, homes, fates) = table.keys.reshape(-1), table.root[0], scratch
    mask, waiting = np.uint64(len(table.keys) - 1), _ZERO
    for at in range(np.uint64(count)):
        prefetch(table.keys, np.int64(homes[order[at + np.uint64(AHEAD)]] * width))
        row = order[at]
        fates[row], is_blocked = _try_word(words, empty, width, homes[row], rows, row, insert)
        order[waiting] = row
        waiting += np.uint64(is_blocked)
    while waiting:
        blocked, waiting = waiting, _ZERO
        for at in range(blocked):
            row = order[at]
            place = homes[row] = homes[row] + _ONE & mask
            if place == end:
                fates[row] = DEFERRED
                continue
            fates[row], is_blocked = _try_word(words, empty, width, place, rows, row, insert)
            order[waiting] = row
            waiting += np.uint64(is_blocked)


@subroutine
def _probe(
    table: Table, rows: Rows, scratch: Scratch, count: int, end: np.uint64, insert: np.bool_
) -> None:
    """Give a fate to the first rows that `order` lists. None may pass the place `end`.

    Each one's home becomes the place at which it stopped.
    """
    (keys, root, _), (order, homes, fates) = table, scratch
    words, width, mask = len(root), keys.shape[1], np.uint64(len(keys) - 1)
    order[count : count + AHEAD] = 0
    for at in range(min(count, AHEAD)):
        prefetch(keys, np.int64(homes[order[at]]) * width)
    if width == 1:  # a copy of its own, in which that is a constant
        _probe_words(table, _ONE, rows, scratch, count, end, insert)
        return
    if words == 1:
        _probe_words(table, np.uint64(width), rows, scratch, count, end, insert)
        return
    for at in range(count):
        prefetch(keys, np.int64(homes[order[at + AHEAD]]) * width)
        row = order[at]
        place, fates[row] = homes[row], KNOWN
        while not same_key(keys, place, rows, row, words):
            if _is_empty(keys, place, root):
                for word in range(width if insert else 0):
                    keys[place, word] = rows[row, word]
                fates[row] = NEW
                break
            place = place + _ONE & mask
            if place == end:
                fates[row] = DEFERRED
                break
        homes[row] = place


@subroutine
def _find_homes(table: Table, rows: Rows, homes: Vector[np.uint64]) -> None:
    is_plain, words = rows.shape[1] == 1, len(table.root)
    flat = rows.reshape(-1)
    for row in range(len(flat) if is_plain else 0):  # this one becomes vector code
        homes[row] = _finish(flat[row] * _MIX_A) >> table.shift
    for row in range(0 if is_plain else len(rows)):
        homes[row] = hash_of(rows, row, words) >> table.shift


@kernel
def claim(table: Table, rows: Rows, scratch: Scratch, insert: np.bool_) -> int:
    """Find the rows whose keys are not in the table, and perhaps insert them.

    Return how many are new. Their numbers are at the head of `order`.
    """
    order, homes, fates = scratch
    _find_homes(table, rows, homes)
    for row in range(len(rows)):
        order[row] = row
    _probe(table, rows, scratch, len(rows), np.uint64(len(table.keys)), insert)
    fresh = _ZERO
    for row in range(len(rows)):
        order[fresh] = row
        fresh += np.uint64(fates[row])
    return int(np.int64(fresh))


@kernel
def claim_part(
    table: Table, rows: Rows, scratch: Scratch, part: int, parts: int, fates: Vector[np.uint8]
) -> None:
    """Insert the rows whose homes lie in one part of the table, and call the others `KNOWN`.

    Nothing outside that part is read or written, so threads can share a table.
    """
    order, homes, _ = scratch
    size, step = len(table.keys), len(homes)
    low, high = np.uint64(size * part // parts), np.uint64(size * (part + 1) // parts)
    fates[:] = KNOWN
    for first in range(0, len(rows), step):
        batch, count = rows[first : first + step], _ZERO
        _find_homes(table, batch, homes)
        for row in range(len(batch)):
            order[count] = row
            count += np.uint64(homes[row] - low < high - low)
        room = Scratch(order, homes, fates[first : first + step])
        _probe(table, batch, room, int(np.int64(count)), high & np.uint64(size - 1), INSERT)


@kernel
def claim_all(
    table: Table, rows: Rows, scratch: Scratch, insert: np.bool_, found: Vector[np.uint32]
) -> int:
    """Do `claim` for any number of rows, and list the new ones in `found`."""
    count, step = 0, len(scratch.homes)
    for first in range(0, len(rows), step):
        fresh = claim(table, rows[first : first + step], scratch, insert)
        listed = found[count : count + fresh]
        for at in range(fresh):
            listed[at] = first + scratch.order[at]
        count += fresh
    return count


@kernel
def list_new(
    table: Table, rows: Rows, scratch: Scratch, fates: Matrix[np.uint8], found: Vector[np.uint32]
) -> int:
    """List the new rows, given a line of `fates` from each `claim_part`. Insert the deferred."""
    merged, count = fates[0], _ZERO
    for part in range(1, len(fates)):
        line = fates[part]
        for row in range(len(rows)):
            merged[row] |= line[row]
    for row in range(len(rows)):
        if merged[row] == DEFERRED:
            merged[row] = claim(table, rows[row : row + 1], scratch, INSERT)
        found[count] = row
        count += np.uint64(merged[row])
    return int(np.int64(count))


@kernel
def clear(keys: Rows, root: Vector[np.uint64]) -> None:
    """Make places empty. NumPy is slow to repeat a short row."""
    words, width = keys.reshape(-1), len(root)
    for at in range(len(words) if width == 1 else 0):  # this one becomes vector code
        words[at] = root[0]
    word = 0
    for at in range(0 if width == 1 else len(words)):
        words[at] = root[word]
        word = word + 1 if word + 1 < width else 0


@kernel
def next_gap(table: Table, place: int) -> int:
    """Return the first empty place from a given one on, or else the size of the table."""
    while place < len(table.keys) and not _is_empty(table.keys, place, table.root):
        place += 1
    return place


@kernel
def list_members(table: Table, first: int, members: Rows) -> int:
    """Copy out what so many places hold, with no branch on it, and return how many are taken."""
    keys, root, count = table.keys[first:], table.root, _ZERO
    for place in range(len(members)):
        copy_words(keys, place, members, count, keys.shape[1])
        unlike = keys[place, 0] ^ root[0]
        for word in range(1, len(root)):
            unlike |= keys[place, word] ^ root[word]
        count += np.uint64(unlike != _ZERO)
    return int(np.int64(count))

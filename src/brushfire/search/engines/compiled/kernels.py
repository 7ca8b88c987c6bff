"""The loops of the hashed searches.

A table is open-addressed with linear probing, and holds the keys themselves, so a look-up is one
cache miss, which is prefetched. An empty place holds the root's key: the root is always in the
table, so no key has to be reserved.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.intrinsics import call_native, prefetch
from brushfire.runtime.jit import inline, kernel
from brushfire.search.engines.compiled.codecs import Words
from brushfire.search.engines.compiled.expander import EXPAND, FIND_GOAL, SPENT, STATUS, Lane

_AHEAD = 24
_MIX_A, _MIX_B = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_ZERO, _ONE, _HALF = np.uint64(0), np.uint64(1), np.uint64(32)

# A plain True would make Numba compile its callee again, for that literal.
_INSERT = np.bool_(True)

# Why a search's kernel returned.
PAUSED, EXHAUSTED, NEEDS_ROOM, IS_WIDE, STOPPED_IN_MOVES, STOPPED_IN_GOAL = range(6)

# The marks of a breadth-first queue.
HEAD, TAIL, LAYER_END, TESTED, LAYERS = range(5)


class Table(NamedTuple):
    """A set of keys. A home is the top bits of a hash, so a larger table keeps the order."""

    keys: Words
    root: NDArray[np.uint64]
    shift: np.uint64


class Scratch(NamedTuple):
    """A row's number and its home, for each row of a batch."""

    order: NDArray[np.uint32]
    homes: NDArray[np.uint64]


class Queue(NamedTuple):
    """States in the order met. `back[i]` is how far before `i` its parent lies, if it is kept."""

    rows: Words
    back: NDArray[np.uint32]
    marks: NDArray[np.int64]
    layer_ends: NDArray[np.int64]


class Bounds(NamedTuple):
    """When `advance` returns: after so much work or so many layers, at such a tail or width."""

    work: int
    layers: int
    tail: int
    width: int


@inline
def hash_of(rows: Words, row: Any, words: int) -> np.uint64:
    """Mix the first words of a row."""
    mixed = rows[row, 0] * _MIX_A
    for word in range(1, words):
        mixed = (mixed ^ mixed >> _HALF ^ rows[row, word]) * _MIX_A
    result: np.uint64 = (mixed ^ mixed >> _HALF) * _MIX_B
    return result


@inline
def same_key(a: Words, i: Any, b: Words, j: Any, words: int) -> bool:
    """Compare the first words of two rows."""
    word = 0
    while word < words and a[i, word] == b[j, word]:
        word += 1
    return word == words


@inline
def _is_empty(keys: Words, place: Any, root: NDArray[np.uint64]) -> bool:
    word = 0
    while word < len(root) and keys[place, word] == root[word]:
        word += 1
    return word == len(root)


@kernel
def _claim_words(table: Table, rows: Words, found: NDArray[np.uint32]) -> int:
    """Do `claim`, inserting into the whole table, for keys of one word: the usual case."""
    keys, empty, shift = table.keys.reshape(-1), table.root[0], table.shift
    mask, last, fresh = np.uint64(len(keys) - 1), np.uint64(max(len(rows) - 1, 0)), _ZERO
    for row in range(np.uint64(min(len(rows), _AHEAD))):
        prefetch(keys, np.int64(hash_of(rows, row, 1) >> shift))
    for row in range(np.uint64(len(rows))):
        prefetch(keys, np.int64(hash_of(rows, min(row + np.uint64(_AHEAD), last), 1) >> shift))
        key, place = rows[row, 0], hash_of(rows, row, 1) >> shift
        # New or not is a toss-up, so only a collision gets a branch.
        while min(keys[place] ^ key, keys[place] ^ empty):
            place = place + _ONE & mask
        found[fresh] = row
        fresh += np.uint64(keys[place] != key)
        keys[place] = key
    return int(np.int64(fresh))


@kernel
def claim(
    table: Table,
    rows: Words,
    scratch: Scratch,
    low: np.uint64,
    high: np.uint64,
    insert: bool | np.bool_,
) -> tuple[int, int]:
    """Find the rows whose keys are not in the table, and perhaps insert them.

    Only rows whose homes lie from `low` to `high` are tried, so threads can share a table. Return
    how many are new (their numbers are at the head of `order`) and how many ran into `high` (their
    numbers are at the head of `homes`). With the whole table, none does.
    """
    keys, root, shift = table
    order, homes = scratch
    words, count, is_whole = len(root), 0, high - low == len(keys)
    if words == 1 and is_whole and insert:
        return _claim_words(table, rows, order), 0
    for row in range(len(rows)):
        home = hash_of(rows, row, words) >> shift
        order[np.uint64(count)], homes[np.uint64(count)] = row, home
        count += int(home - low < high - low)
    for at in range(min(count, _AHEAD)):
        prefetch(keys, np.int64(homes[at]) * words)
    fresh = deferred = 0
    for at in range(count):
        prefetch(keys, np.int64(homes[np.uint64(min(at + _AHEAD, count - 1))]) * words)
        number, place = order[at], homes[at]
        while not same_key(keys, place, rows, number, words):
            if _is_empty(keys, place, root):
                for word in range(words if insert else 0):
                    keys[place, word] = rows[number, word]
                order[np.uint64(fresh)] = number
                fresh += 1
                break
            place += _ONE
            if place == high:
                if not is_whole:
                    homes[deferred] = number
                    deferred += 1
                    break
                place = low
    return fresh, deferred


@kernel
def claim_all(
    table: Table, rows: Words, scratch: Scratch, insert: bool | np.bool_, found: NDArray[np.uint32]
) -> int:
    """Do `claim` on the whole table for any number of rows, and list the new ones in `found`."""
    count, size = 0, np.uint64(len(table.keys))
    for first in range(0, len(rows), len(scratch.order)):
        batch = rows[first : first + len(scratch.order)]
        fresh, _ = claim(table, batch, scratch, np.uint64(0), size, insert)
        for at in range(fresh):
            found[np.uint64(count + at)] = first + scratch.order[at]
        count += fresh
    return count


@kernel
def sift(
    table: Table,
    scratch: Scratch,
    rows: Words,
    bounds: NDArray[np.int64],
    known: int,
    found: NDArray[np.uint32],
    out: Words,
    starts: NDArray[np.int64],
    first: int,
) -> None:
    """Copy out the rows that are new in their bucket, from bucket `first` to the end of `starts`.

    `bounds[run]` divides a run of rows among the buckets. The first runs are `known` already.
    """
    keys, root, _ = table
    flat = keys.reshape(-1)
    for bucket in range(first, len(starts) - 1):
        flat[:] = root[0]
        for word in range(1, len(root)):
            keys[:, word] = root[word]
        count = starts[bucket]
        for run in range(len(bounds)):
            some = rows[bounds[run, bucket] : bounds[run, bucket + 1]]
            fresh = claim_all(table, some, scratch, _INSERT, found)
            for word in range(rows.shape[1] if run >= known else 0):
                for at in range(fresh):
                    out[np.uint64(count + at), word] = some[found[at], word]
            count += fresh if run >= known else 0
        starts[bucket + 1] = count


@kernel
def enqueue(queue: Queue, out: Words, ends: NDArray[np.int64], fresh: NDArray[np.uint32]) -> None:
    """Append some successors, given by rising numbers, and pass over the states that gave them."""
    rows, back, marks, _ = queue
    head, tail, parent = marks[HEAD], marks[TAIL], 0
    for at, number in enumerate(fresh):
        for word in range(rows.shape[1]):
            rows[tail + at, word] = out[number, word]
    for at, number in enumerate(fresh[: len(back)]):
        while ends[parent] <= number:
            parent += 1
        back[tail + at] = tail + at - head - parent
    marks[HEAD], marks[TAIL] = head + len(ends), tail + len(fresh)


@inline
def run(lane: Lane, function: int, rows: Words, first: int, count: int) -> int:
    """Call EXPAND or FIND_GOAL on some rows, and return how many it finished."""
    job, out, ends, _ = lane
    source = np.int64(rows.ctypes.data) + first * rows.strides[0]
    return call_native(
        job[function], job.ctypes.data, source, count, out.ctypes.data, len(out), ends.ctypes.data
    )


@kernel
def advance(queue: Queue, table: Table, lane: Lane, scratch: Scratch, bounds: Bounds) -> int:
    """Search breadth first, in batches that stay in the cache, and return why it stopped."""
    rows, _, marks, layer_ends = queue
    job, out, ends, _ = lane
    work, size = 0, np.uint64(len(table.keys))
    while work < bounds.work:
        if job[FIND_GOAL] and marks[TESTED] < marks[TAIL]:
            marks[TESTED] += run(lane, FIND_GOAL, rows, marks[TESTED], marks[TAIL] - marks[TESTED])
            if job[STATUS]:
                return STOPPED_IN_GOAL
        elif marks[HEAD] == marks[LAYER_END]:
            if marks[HEAD] == marks[TAIL]:
                return EXHAUSTED
            marks[LAYER_END] = layer_ends[marks[LAYERS]] = marks[TAIL]
            marks[LAYERS] += 1
            if marks[LAYERS] == bounds.layers:
                break
        elif marks[TAIL] > bounds.tail:
            return NEEDS_ROOM
        elif marks[LAYER_END] - marks[HEAD] >= bounds.width:
            return IS_WIDE
        else:
            done = run(
                lane, EXPAND, rows, marks[HEAD], min(marks[LAYER_END] - marks[HEAD], len(ends))
            )
            if done == 0:
                return STOPPED_IN_MOVES
            made = out[: ends[done - 1]]
            fresh, _ = claim(table, made, scratch, np.uint64(0), size, _INSERT)
            enqueue(queue, made, ends[:done], scratch.order[:fresh])
            work += 16 * (len(made) + done)
        work += job[SPENT] + 16
    return PAUSED

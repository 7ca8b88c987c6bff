"""The loops of the searches that take one state at a time: cheapest first, or deepest first.

A label is `(high, low, moves)`. The cost is exactly `high + low`, with `high` the nearest float, so
labels compare as exact sums do. A heap entry is a label and a state's number.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.intrinsics import prefetch
from brushfire.runtime.jit import inline, kernel
from brushfire.search.engines.compiled.codecs import Words
from brushfire.search.engines.compiled.expander import EXPAND, FIND_GOAL, SPENT, STATUS, Lane
from brushfire.search.engines.compiled.kernels import (
    EXHAUSTED,
    NEEDS_ROOM,
    PAUSED,
    STOPPED_IN_GOAL,
    STOPPED_IN_MOVES,
    hash_of,
    run,
    same_key,
)

INEXACT = 6
STATES, WAITING, SETTLED, LINKS = range(4)  # the counts of a frontier

Floats = NDArray[np.float64]
Numbers = NDArray[np.int64]


class Index(NamedTuple):
    """A hash table of row numbers, each plus one, by the first `words` of the rows."""

    places: NDArray[np.uint32]
    shift: np.uint64
    words: int


class Frontier(NamedTuple):
    """All the states met, and those that wait.

    `links[i]` is `(parent, next link)`. `first_link` starts the list of a state's best parents,
    which is the earliest alone unless ties are kept. `settled` lists states as they leave the heap.
    """

    rows: Words
    labels: Floats
    first_link: Numbers
    settled: Numbers
    heap: Floats
    links: Numbers
    counts: Numbers


@kernel
def place_of(index: Index, rows: Words, keys: Words, key: int) -> int:
    """Return where a key is in the index, or the empty place where it belongs."""
    places, shift, words = index
    place = np.int64(hash_of(keys, key, words) >> shift)
    while places[place] and not same_key(rows, np.int64(places[place]) - 1, keys, key, words):
        place = (place + 1) & (len(places) - 1)
    return int(place)


@kernel
def add_rows(index: Index, rows: Words, first: int, end: int) -> None:
    """Index some rows, whose keys all differ."""
    places, shift, words = index
    for row in range(first, end):
        prefetch(places, np.int64(hash_of(rows, min(row + 16, end - 1), words) >> shift))
        place = np.int64(hash_of(rows, row, words) >> shift)
        while places[place]:
            place = (place + 1) & (len(places) - 1)
        places[place] = row + 1


@inline
def _two_sum(a: float, b: float) -> tuple[float, float]:
    """Return a rounded sum and exactly what the rounding lost (Knuth)."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


@inline
def _entry(heap: Floats, at: int) -> Any:
    return heap[at, 0], heap[at, 1], heap[at, 2], heap[at, 3]


@kernel
def _rise(heap: Floats, at: int, entry: Any) -> None:
    while at and entry < _entry(heap, (at - 1) >> 1):
        heap[at, 0], heap[at, 1], heap[at, 2], heap[at, 3] = _entry(heap, (at - 1) >> 1)
        at = (at - 1) >> 1
    heap[at, 0], heap[at, 1], heap[at, 2], heap[at, 3] = entry


@kernel
def pop(heap: Floats, counts: Numbers) -> None:
    """Drop the least entry: sink its hole to the bottom, and let the last entry rise from there."""
    counts[WAITING] -= 1
    size, at = counts[WAITING], 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size and _entry(heap, child + 1) < _entry(heap, child):
            child += 1
        heap[at, 0], heap[at, 1], heap[at, 2], heap[at, 3] = _entry(heap, child)
        at = child
    _rise(heap, at, _entry(heap, size))


@kernel
def _relax(
    frontier: Frontier, index: Index, out: Words, made: int, here: int, deepest: bool, ties: bool
) -> bool:
    """Offer a state's successors their labels. Return whether every sum was exact."""
    rows, labels, first_link, _, heap, links, counts = frontier
    high, low, moves = labels[here, 0], labels[here, 1], labels[here, 2]
    costs = out.view(np.float64)
    for move in range(made):
        prefetch(index.places, np.int64(hash_of(out, move, index.words) >> index.shift))
    for move in range(made):
        total, lost = _two_sum(high, -1.0 if deepest else costs[move, rows.shape[1]])
        rest, error = _two_sum(low, lost)
        total, rest = _two_sum(total, rest)
        if error or total >= 2.0**53:
            return False
        place = place_of(index, rows, out, move)
        there, link = np.int64(index.places[place]) - 1, -1
        if there < 0:
            there = counts[STATES]
            counts[STATES] = index.places[place] = there + 1
        else:
            offered, held = (
                (total, rest, moves + 1),
                (labels[there, 0], labels[there, 1], labels[there, 2]),
            )
            if deepest or offered > held or (offered == held and not ties):
                continue
            link = first_link[there] if offered == held else -1
        links[counts[LINKS], 0], links[counts[LINKS], 1] = here, link
        first_link[there] = counts[LINKS]
        counts[LINKS] += 1
        if link < 0:
            for word in range(rows.shape[1]):
                rows[there, word] = out[move, word]
            labels[there, 0], labels[there, 1], labels[there, 2] = total, rest, moves + 1
            _rise(heap, counts[WAITING], (total, rest, moves + 1, np.float64(there)))
            counts[WAITING] += 1
    return True


@kernel
def settle(
    frontier: Frontier,
    index: Index,
    lane: Lane,
    deepest: bool,
    ties: bool,
    most_states: int,
    last: Any,
) -> int:
    """Settle states up to the label `last`. The state that stops this stays at the heap's top."""
    rows, labels, _, settled, heap, links, counts = frontier
    job, out, ends, _ = lane
    work = 0
    while work < 1 << 22:
        if counts[WAITING] == 0 or _entry(heap, 0)[:3] > last:
            return EXHAUSTED
        here = int(heap[0, 3])
        if _entry(heap, 0)[:3] != (labels[here, 0], labels[here, 1], labels[here, 2]):
            pop(heap, counts)
            continue
        if counts[STATES] > most_states or max(
            counts[WAITING] - len(heap), counts[LINKS] - len(links)
        ) > -len(out):
            return NEEDS_ROOM
        if job[FIND_GOAL] and run(lane, FIND_GOAL, rows, here, 1) == 0:
            return STOPPED_IN_GOAL
        work += job[SPENT]
        if run(lane, EXPAND, rows, here, 1) == 0 or job[STATUS]:
            return STOPPED_IN_MOVES
        pop(heap, counts)
        settled[counts[SETTLED]] = here
        counts[SETTLED] += 1
        if not _relax(frontier, index, out, ends[0], here, deepest, ties):
            return INEXACT
        work += 32 * (ends[0] + 1) + job[SPENT]
    return PAUSED

"""A priority queue for kernels: buckets for small whole numbers, and a heap for all else.

An entry is `(high, low, tie, order)`, compared in that order, and its rank is exactly `high + low`.
One whose rank is whole and lies a little beyond the current one waits unsorted in that rank's
bucket, as one word: the tie above the order. When its turn comes, a bucket is sorted into the run.
The least entry is then at the end of the run or at the top of the heap.
"""

from typing import Any, NamedTuple

import numpy as np

from brushfire.runtime.intrinsics import at, on_stack
from brushfire.runtime.kernels import Matrix, Vector, subroutine

BUCKETS = 1024
HALF = 1 << 32

# The counts of a queue. `FREE` heads the list of cells that have been used and given back.
IN_HEAP, IN_BUCKETS, IN_RUN, CURRENT, CELLS, FREE = range(6)

_RADIX, _FEW = 256, 40


class Queue(NamedTuple):
    """A bucket is a list of cells: `heads` and `links` number them from 1, and 0 ends a list."""

    heap: Matrix[np.float64]
    heads: Vector[np.uint32]
    words: Vector[np.int64]
    links: Vector[np.uint32]
    run: Vector[np.int64]
    spare: Vector[np.int64]
    counts: Vector[np.int64]


def _entry(heap: Any, place: Any) -> Any:
    return heap[at(place), 0], heap[at(place), 1], heap[at(place), 2], heap[at(place), 3]


def _put(heap: Any, place: Any, entry: Any) -> None:
    heap[at(place), 0], heap[at(place), 1], heap[at(place), 2], heap[at(place), 3] = entry


def _rise(heap: Any, place: Any, entry: Any) -> None:
    while place and entry < _entry(heap, (place - 1) >> 1):
        _put(heap, place, _entry(heap, (place - 1) >> 1))
        place = (place - 1) >> 1
    _put(heap, place, entry)


def _drop_top(heap: Any, size: Any) -> None:
    """Sink the top's hole to the bottom, and let the last entry rise from there."""
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and _entry(heap, child + 1) < _entry(heap, child):
            child += 1
        _put(heap, place, _entry(heap, child))
        place = child
    _rise(heap, place, _entry(heap, size))


def push(queue: Queue, entry: Any) -> None:
    """Add an entry, for which there must be room."""
    high, low, tie, order = entry
    counts = queue.counts
    is_near = counts[CURRENT] < high < counts[CURRENT] + BUCKETS and 0 <= tie < HALF // 2
    if not (is_near and low == 0 and high == np.int64(high) and tie == np.int64(tie)):
        _rise(queue.heap, counts[IN_HEAP], entry)
        counts[IN_HEAP] += 1
        return
    cell = counts[FREE]
    if cell:
        counts[FREE] = queue.links[at(cell)]
    else:
        cell = counts[CELLS] = counts[CELLS] + 1
    bucket = at(np.int64(high) & BUCKETS - 1)
    queue.words[at(cell)] = np.int64(tie) * HALF + np.int64(order)
    queue.links[at(cell)], queue.heads[bucket] = queue.heads[bucket], cell
    counts[IN_BUCKETS] += 1


@subroutine
def _sort_falling(words: Any, spare: Any, count: int) -> None:
    """Sort by insertion if they are few, and otherwise by each byte in which they differ."""
    if count < _FEW:
        for end in range(1, count):
            word, place = words[end], end
            while place and words[at(place - 1)] < word:
                words[at(place)] = words[at(place - 1)]
                place -= 1
            words[at(place)] = word
        return
    differing, starts = 0, on_stack(_RADIX, np.int64)
    for place in range(count):
        differing |= words[place] ^ words[0]
    source, target, is_swapped = words, spare, False
    for shift in range(0, 64, 8):
        if differing >> shift & _RADIX - 1:
            for digit in range(_RADIX):
                starts[digit] = 0
            for place in range(count):
                starts[at(~source[place] >> shift & _RADIX - 1)] += 1
            total = 0
            for digit in range(_RADIX):
                starts[digit], total = total, total + starts[digit]
            for place in range(count):
                slot = at(~source[place] >> shift & _RADIX - 1)
                target[at(starts[slot])] = source[place]
                starts[slot] += 1
            source, target, is_swapped = target, source, not is_swapped
    for place in range(count if is_swapped else 0):
        words[place] = spare[place]


@subroutine
def _open_next_bucket(queue: Queue) -> None:
    counts, count = queue.counts, 0
    counts[CURRENT] += 1
    bucket = counts[CURRENT] & BUCKETS - 1
    cell, queue.heads[bucket] = queue.heads[bucket], 0
    while cell:
        queue.run[count] = queue.words[cell]
        following, queue.links[cell] = queue.links[cell], counts[FREE]
        counts[FREE], cell = cell, following
        count += 1
    _sort_falling(queue.run, queue.spare, count)
    counts[IN_BUCKETS] -= count
    counts[IN_RUN] = count


def is_empty(queue: Queue) -> Any:
    """Tell whether no entry waits."""
    return queue.counts[IN_HEAP] + queue.counts[IN_BUCKETS] + queue.counts[IN_RUN] == 0


def pop(queue: Queue) -> tuple[Any, bool]:
    """Remove the least entry. Return it, and whether it came from the run."""
    heap, counts = queue.heap, queue.counts
    while not counts[IN_RUN] and counts[IN_BUCKETS]:
        if counts[IN_HEAP] and heap[0, 0] < counts[CURRENT] + 1:
            break
        _open_next_bucket(queue)
    if counts[IN_RUN]:
        word = queue.run[at(counts[IN_RUN] - 1)]
        entry = float(counts[CURRENT]), 0.0, float(word >> 32), float(word & HALF - 1)
        if not counts[IN_HEAP] or entry < _entry(heap, 0):
            counts[IN_RUN] -= 1
            return entry, True
    entry = _entry(heap, 0)
    counts[IN_HEAP] -= 1
    _drop_top(heap, counts[IN_HEAP])
    if counts[IN_RUN] + counts[IN_BUCKETS] == 0 and 0 <= entry[0] < 2.0**53:
        counts[CURRENT] = np.int64(entry[0])
    return entry, False

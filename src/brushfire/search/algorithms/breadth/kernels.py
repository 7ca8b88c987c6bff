"""The loops of breadth-first search, and the queue that they fill."""

from typing import NamedTuple

import numpy as np

from brushfire.runtime.kernels import Vector, kernel
from brushfire.search.engines.memory.promise_kernels import Log, list_unlike, note_claimed
from brushfire.search.engines.memory.table_kernels import (
    INSERT,
    LOOK,
    Scratch,
    Table,
    claim,
    copy_words,
)
from brushfire.search.engines.rule_calls import GOAL, Buffers, Rows, expand, find
from brushfire.search.rules.status import SPENT, STATUS

# Why `advance` returned.
PAUSED, EXHAUSTED, NEEDS_ROOM, IS_WIDE, STOPPED_IN_MOVES, STOPPED_IN_GOAL = range(6)

# The marks of a queue.
HEAD, TAIL, LAYER_END, TESTED, LAYERS = range(5)


class Queue(NamedTuple):
    """States in the order met. `back[i]` is how far before `i` its parent lies, if it is kept."""

    rows: Rows
    back: Vector[np.uint32]
    marks: Vector[np.int64]
    layer_ends: Vector[np.int64]


class Bounds(NamedTuple):
    """When `advance` returns: after so much work or so many layers, at such a tail or width."""

    work: int
    layers: int
    tail: int
    width: int


@kernel
def append(
    queue: Queue, out: Rows, ends: Vector[np.int64], fresh: Vector[np.uint32], head: int, tail: int
) -> None:
    """Copy some successors, given by rising numbers, to `tail`. Their parents begin at `head`."""
    rows, back, _, _ = queue
    parent = 0
    for at, number in enumerate(fresh):
        copy_words(out, number, rows, np.uint64(tail + at), rows.shape[1])
    for at, number in enumerate(fresh[: len(back)]):
        while ends[parent] <= number:
            parent += 1
        back[tail + at] = tail + at - head - parent


@kernel
def trace(back: Vector[np.uint32], number: int, numbers: Vector[np.int64]) -> int:
    """List a state and those before it, back to a root. Return how many they are."""
    count, numbers[0] = 1, number
    while back[number]:
        number -= np.int64(back[number])  # type: ignore[assignment]
        numbers[count] = number
        count += 1
    return count


@kernel
def find_candidates(
    rows: Rows,
    table: Table,
    buffers: Buffers,
    scratch: Scratch,
    kept: Rows,
    kept_ends: Vector[np.int64],
    most_work: int,
) -> tuple[int, int]:
    """Expand rows, and keep the successors that are not in the table, which is only read.

    Return how many rows were finished, and how many successors kept. If `kept_ends` has any room,
    it gets the number kept after each row. Against a table of whole rows, those that are merged
    with an unequal one are kept too, to be noted in their order.
    """
    out, ends, fresh = buffers.out, buffers.ends, scratch.order
    first = count = work = 0
    while first < len(rows) and count + len(out) <= len(kept) and work < most_work:
        done = expand(buffers, rows, first, min(len(rows) - first, len(ends)), len(out))
        if done == 0:
            break
        made, passed = out[: ends[done - 1]], 0
        absent = claim(table, made, scratch, LOOK)
        if table.keys.shape[1] > len(table.root):
            absent = list_unlike(table, made, scratch)
        for at in range(absent):
            copy_words(out, fresh[at], kept, np.uint64(count + at), out.shape[1])
        for row in range(done if len(kept_ends) else 0):
            while passed < absent and fresh[passed] < ends[row]:
                passed += 1
            kept_ends[first + row] = count + passed
        first, count = first + done, count + absent
        work += 16 * (ends[done - 1] + done) + buffers.job[SPENT]
    return first, count


@kernel
def advance(
    queue: Queue,
    table: Table,
    log: Log,
    buffers: Buffers,
    scratch: Scratch,
    bounds: Bounds,
    seeks_goal: bool,
) -> int:
    """Search breadth first, in batches that stay in the cache, and return why it stopped."""
    rows, _, marks, layer_ends = queue
    job, out, ends = buffers.job, buffers.out, buffers.ends
    work = 0
    while work < bounds.work:
        if seeks_goal and marks[TESTED] < marks[TAIL]:
            marks[TESTED] += find(buffers, GOAL, rows, marks[TESTED], marks[TAIL] - marks[TESTED])
            if job[STATUS]:
                return STOPPED_IN_GOAL
        elif marks[LAYERS] == bounds.layers:
            break
        elif marks[HEAD] == marks[LAYER_END]:
            if marks[HEAD] == marks[TAIL]:
                return EXHAUSTED
            marks[LAYER_END] = layer_ends[marks[LAYERS]] = marks[TAIL]
            marks[LAYERS] += 1
        elif marks[TAIL] > bounds.tail:
            return NEEDS_ROOM
        elif marks[LAYER_END] - marks[HEAD] >= bounds.width:
            return IS_WIDE
        else:
            count = min(marks[LAYER_END] - marks[HEAD], len(ends))
            done = expand(buffers, rows, marks[HEAD], count, len(out))
            if done == 0:
                return STOPPED_IN_MOVES
            made = out[: ends[done - 1]]
            fresh = claim(table, made, scratch, INSERT)
            note_claimed(log, table, made, scratch)
            append(queue, made, ends, scratch.order[:fresh], marks[HEAD], marks[TAIL])
            marks[HEAD] += done
            marks[TAIL] += fresh
            work += 16 * (len(made) + done)
        work += job[SPENT] + 16
    return PAUSED

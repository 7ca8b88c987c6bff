"""The loop of one pass of IDA*, which any number of threads can share.

Every thread walks the whole top of the tree, in the same order. Each node at the depth `split`
begins a task, and a thread goes down only those whose numbers it draws. So a solution's place in
the order of the search is known, and the earliest is the one that a single thread would find.

The threads share the table without locks. An entry ends in a checksum, which a half-written one
fails.
"""

from typing import Any, NamedTuple

import numpy as np

from brushfire.runtime.intrinsics import at, atomic_add, on_stack, prefetch
from brushfire.runtime.kernels import Matrix, Vector, kernel
from brushfire.search.engines.memory.sums import plus
from brushfire.search.engines.memory.table_kernels import copy_words, hash_of, same_key
from brushfire.search.engines.rule_calls import GOAL, Buffers, Rows, expand, find, measure_all
from brushfire.search.rules.status import DONE, FOUND, SPENT, STATUS

# Why `walk` returned.
PAUSED, EXHAUSTED, NEEDS_ROOM, STOPPED, AT_GOAL, INEXACT = range(6)

# The marks of a walker. `TASKS` have been passed or begun, and `TICKET` is the one last drawn.
HEIGHT, TASKS, TICKET, PLACE, HAS_BEGUN, EXPANDED = range(6)

# What the threads share: the next ticket, and the earliest place at which the search has ended.
NEXT_TICKET, ENDED_AT = 0, 8

# After the key, an entry of the table holds a cost in two parts, a task and moves, and a checksum.
ENTRY_WORDS = 4
_MOVE_BITS = 24
_MIX = np.uint64(0x9E3779B97F4A7C15)
_WORK_FOR_A_CALL = 1 << 20


class Plan(NamedTuple):
    """One pass. Its tasks are numbered from `first_task` in the table, which outlasts it."""

    bound: tuple[float, float]
    heuristic: int  # or 0
    max_moves: int  # or -1
    max_cost: float
    split: int
    first_task: int
    key_words: int
    table: Rows
    shift: np.uint64
    shared: Vector[np.int64]


class Walker(NamedTuple):
    """One thread's stack of waiting nodes, and its path. A way is a cost in two parts, and moves.

    `beyond` is the least bound exceeded. `values` has room for the estimates of `out`.
    """

    rows: Rows
    ways: Matrix[np.float64]
    path: Rows
    path_costs: Matrix[np.float64]
    values: Vector[np.float64]
    beyond: Vector[np.float64]
    marks: Vector[np.int64]


def _copy(source: Rows, row: Any, target: Rows, place: Any) -> None:
    copy_words(source, at(row), target, at(place), target.shape[1])


def _checksum(hashed: Any, entry: Any) -> Any:
    mixed = (hashed ^ entry[0]) * _MIX
    mixed = (mixed ^ mixed >> np.uint64(32) ^ entry[1]) * _MIX
    return ~((mixed ^ mixed >> np.uint64(32) ^ entry[2]) * _MIX)


def _is_needless(plan: Plan, rows: Rows, top: Any, way: Any, task: Any, entry: Any) -> Any:
    """Tell whether the table knows a cheaper way to a state, or an earlier one as cheap."""
    words, (high, low, moves) = plan.key_words, way
    hashed = hash_of(rows, top, words)
    place = hashed >> plan.shift
    if not same_key(plan.table, place, rows, top, words):
        return False
    for word in range(ENTRY_WORDS):
        entry[word] = plan.table[place, words + word]
    if entry[3] != _checksum(hashed, entry):
        return False
    costs, stamp = entry.view(np.float64), np.int64(entry[2])
    if plan.max_moves >= 0 and stamp & (1 << _MOVE_BITS) - 1 > moves:
        return False
    if (costs[0], costs[1]) == (high, low):
        return plan.first_task <= stamp >> _MOVE_BITS <= task
    return (costs[0], costs[1]) < (high, low)


def _remember(plan: Plan, rows: Rows, top: Any, way: Any, task: Any, entry: Any) -> None:
    words, (high, low, moves) = plan.key_words, way
    hashed, costs = hash_of(rows, top, words), entry.view(np.float64)
    costs[0], costs[1], entry[2] = high, low, task << _MOVE_BITS | moves
    entry[3] = _checksum(hashed, entry)
    copy_words(rows, top, plan.table, hashed >> plan.shift, words)
    for word in range(ENTRY_WORDS):
        plan.table[hashed >> plan.shift, words + word] = entry[word]


def _turns_back(walker: Walker, plan: Plan, out: Rows, move: Any, depth: Any, cost: Any) -> bool:
    """Tell whether a move returns to the parent, or closes a cycle that costs nothing."""
    costs, before = walker.path_costs, depth - 1
    while before >= 0:
        if same_key(walker.path, at(before), out, move, plan.key_words):
            return True
        before -= 1
        if cost or costs[before, 0] != costs[depth, 0]:
            break
    return False


def _is_mine(walker: Walker, plan: Plan) -> Any:
    """Count a task, and tell whether this thread is to do it."""
    marks = walker.marks
    if marks[TICKET] < marks[TASKS]:
        marks[TICKET] = atomic_add(plan.shared, NEXT_TICKET, 1)
    marks[TASKS] += 1
    return marks[TICKET] == marks[TASKS] - 1


@kernel
def walk(walker: Walker, plan: Plan, buffers: Buffers) -> int:
    """Search for a while. The node at which it stops stays on top, and ends the path."""
    rows, ways, path, path_costs, values, beyond, marks = walker
    out, costs, width = buffers.out, buffers.out.view(np.float64), rows.shape[1]
    entry, work = on_stack(ENTRY_WORDS, np.uint64), 0
    while work < _WORK_FOR_A_CALL:
        if not marks[HEIGHT]:
            return EXHAUSTED
        top = at(marks[HEIGHT] - 1)
        high, low, depth = ways[top, 0], ways[top, 1], np.int64(ways[top, 2])
        if marks[HEIGHT] + len(out) > len(rows) or depth >= len(path):
            return NEEDS_ROOM
        work += 16
        if depth <= plan.split:
            if depth == plan.split and not marks[HAS_BEGUN] and not _is_mine(walker, plan):
                marks[HEIGHT] -= 1
                continue
            marks[HAS_BEGUN] = 1
            marks[PLACE] = 2 * marks[TASKS] - (depth == plan.split)
        if marks[PLACE] > plan.shared[ENDED_AT]:
            return EXHAUSTED
        way, task = (high, low, depth), plan.first_task + marks[TASKS] - 1
        is_tabled = plan.split <= depth < 1 << _MOVE_BITS
        if is_tabled and _is_needless(plan, rows, top, way, task, entry):
            marks[HEIGHT] -= 1
            marks[HAS_BEGUN] = 0
            continue
        _copy(rows, top, path, depth)
        path_costs[at(depth), 0] = high
        find(buffers, GOAL, rows, np.int64(top), 1)
        if buffers.job[STATUS] != DONE:
            return AT_GOAL if buffers.job[STATUS] == FOUND else STOPPED
        count = 0
        if depth != plan.max_moves:
            if not expand(buffers, rows, np.int64(top), 1, len(out)):
                return STOPPED
            work += buffers.job[SPENT]
            for move in range(at(buffers.ends[0])):
                cost = costs[move, width]
                if cost < np.inf and not _turns_back(walker, plan, out, move, depth, cost):
                    home = hash_of(out, move, plan.key_words) >> plan.shift
                    prefetch(plan.table, np.int64(home) * plan.table.shape[1])
                    prefetch(plan.table, np.int64(home + np.uint64(1)) * plan.table.shape[1] - 1)
                    copy_words(out, move, out, at(count), width)
                    costs[at(count), width] = cost
                    count += 1
            if plan.heuristic and count:
                if not measure_all(buffers, plan.heuristic, out, count, values):
                    return STOPPED
                work += buffers.job[SPENT]
            marks[EXPANDED] += 1
        if is_tabled:
            _remember(plan, rows, top, way, task, entry)
        height = np.int64(top)
        while count:
            count -= 1
            total, rest, is_exact = plus(high, low, costs[at(count), width])
            if not is_exact:
                return INEXACT
            if values[at(count)] == np.inf or total > plan.max_cost:
                continue
            rank = plus(total, rest, values[at(count)])[:2]
            if rank <= plan.bound:
                _copy(out, count, rows, height)
                ways[at(height), 0], ways[at(height), 1] = total, rest
                ways[at(height), 2] = depth + 1
                height += 1
            elif rank < (beyond[0], beyond[1]):
                beyond[0], beyond[1] = rank
            work += 16
        marks[HEIGHT], marks[HAS_BEGUN] = height, 0
    return PAUSED

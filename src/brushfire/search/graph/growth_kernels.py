"""The loops that build a graph. Threads `gather` the moves of states, and one `absorb`s them."""

from typing import Any, NamedTuple

import numpy as np

from brushfire.runtime.intrinsics import at, leading_zeros, prefetch, wide
from brushfire.runtime.kernels import Vector, kernel, subroutine
from brushfire.search.engines.memory.index_kernels import Index, foresee, locate
from brushfire.search.engines.memory.promise_kernels import Log, note
from brushfire.search.engines.memory.table_kernels import AHEAD, copy_words, hash_of, same_key
from brushfire.search.engines.rule_calls import GOAL, Buffers, Rows, expand, mark_passing
from brushfire.search.graph.structure import BEYOND
from brushfire.search.rules.status import SPENT

PAUSED, EXHAUSTED, NEEDS_ROOM, IS_WIDE, STOPPED = range(5)  # why `advance` returned
HEAD, TAIL, LAYER_END, LAYERS = range(4)  # the marks of a graph
MOVES, STRANGERS, CLOCK = range(3)  # the counts of a harvest

# In place of a target: the next of the strangers, which is a move or only a merge to be noted.
_STRANGER, _ONLY_MERGED = BEYOND, BEYOND - 1
_WORK_FOR_A_CALL = 1 << 24


class Growing(NamedTuple):
    """The arrays of a `Graph`, with room to spare. There is no room for costs that are not kept."""

    index: Index  # type: ignore[assignment]
    rows: Rows
    first: Vector[np.int64]
    targets: Vector[np.uint32]
    costs: Vector[np.float64]
    is_goal: Vector[np.bool_]
    marks: Vector[np.int64]
    layer_ends: Vector[np.int64]


class Plan(NamedTuple):
    """What a graph has. One that `is_closed` takes no more states."""

    keeps_equal_loops: bool
    keeps_unequal_loops: bool
    ends_at_goals: bool
    watches_merges: bool
    is_closed: bool


class Harvest(NamedTuple):
    """One thread's distinct moves for some states. A *stranger* is a row that the graph lacks.

    The last four arrays are for one batch: its rows and their numbers, a small table of one state's
    moves by the `CLOCK`, and where each move went among the `targets`.
    """

    degrees: Vector[np.uint32]
    targets: Vector[np.uint32]
    costs: Vector[np.float64]
    strangers: Rows
    counts: Vector[np.int64]
    batch: Rows
    numbers: Vector[np.int64]
    seen: Vector[np.int64]
    places: Vector[np.int64]


class Bounds(NamedTuple):
    """When `advance` returns: after so many layers, at such a tail or width, or so many moves."""

    layers: int
    tail: int
    width: int
    moves: int


def _fetch(graph: Growing, out: Rows, move: int, last: int) -> None:
    """Start to fetch a later move's place in the index, and a nearer one's row."""
    index, rows = graph.index, graph.rows
    foresee(index, out, at(min(move + AHEAD, last)))
    home = hash_of(out, at(min(move + AHEAD // 2, last)), index.words) >> index.shift
    prefetch(rows, ((wide(index.places[home]) & len(index.places) - 1) - 1) * rows.shape[1])


def _earlier(harvest: Harvest, out: Rows, begin: int, end: int, move: int, words: int) -> Any:
    """Return the first of a state's moves that has the key of one of them."""
    seen, clock, shift = harvest.seen, harvest.counts[CLOCK], leading_zeros(end - begin) - 2
    place = wide(hash_of(out, at(move), words) >> np.uint64(shift))
    other = seen[at(place)] - clock
    while other >= begin and not same_key(out, at(other), out, at(move), words):
        place += 1
        other = seen[at(place)] - clock
    other = other if other >= begin else move
    seen[at(place)] = clock + other
    return other


@subroutine
def _look_up(
    graph: Growing, plan: Plan, buffers: Buffers, harvest: Harvest, done: int, start: int
) -> None:
    """Add the moves of the first rows of the batch to a harvest."""
    index, rows, out, ends = graph.index, graph.rows, buffers.out, buffers.ends
    words, width, batch, is_weighed = index.words, rows.shape[1], harvest.batch, len(graph.costs)
    count, strangers, begin = harvest.counts[MOVES], harvest.counts[STRANGERS], 0
    prices, last = out.view(np.float64), ends[done - 1] - 1
    harvest.counts[CLOCK] += len(out)
    for state in range(done):
        before, end = count, ends[state]
        for move in range(begin, end):
            _fetch(graph, out, move, last)
            target, here = _ONLY_MERGED, at(move)
            if same_key(out, here, batch, at(state), words):
                is_equal = same_key(out, here, batch, at(state), width)
                if not (plan.keeps_equal_loops if is_equal else plan.keeps_unequal_loops):
                    if is_equal or not plan.watches_merges:
                        continue
                    other = -1
                else:
                    other = _earlier(harvest, out, begin, end, move, words)
            else:
                other = _earlier(harvest, out, begin, end, move, words)
            if other == move:
                harvest.places[here] = count
                target = locate(index, rows, out, here)[0]
                if target < 0 or (
                    plan.watches_merges and not same_key(rows, at(target), out, here, width)
                ):
                    target = _STRANGER
            elif other >= 0:
                if is_weighed:
                    kept = harvest.places[other]
                    harvest.costs[kept] = min(harvest.costs[kept], prices[here, width])
                if not plan.watches_merges or same_key(out, at(other), out, here, width):
                    continue
            if is_weighed:
                harvest.costs[count] = prices[here, width]
            copy_words(out, here, harvest.strangers, at(strangers), width)
            harvest.targets[at(count)] = target
            count, strangers = count + 1, strangers + (target >= _ONLY_MERGED)
        harvest.degrees[harvest.numbers[state] - start], begin = count - before, end
    harvest.counts[MOVES], harvest.counts[STRANGERS] = count, strangers


@kernel
def gather(
    graph: Growing, plan: Plan, buffers: Buffers, harvest: Harvest, start: int, end: int
) -> int:
    """Fill a harvest with the moves of some states, and return of how many. 0 is a stop.

    Of the graph it writes only which of them are goals, so threads can share that.
    """
    rows, batch, numbers, room = graph.rows, harvest.batch, harvest.numbers, len(buffers.out)
    harvest.counts[MOVES] = harvest.counts[STRANGERS] = work = 0
    here, size, end = start, len(batch), min(end, start + len(harvest.degrees))
    while here < end and harvest.counts[MOVES] + room <= len(harvest.targets):
        tested, taken = min(here + size, end), 0
        if plan.ends_at_goals:
            tested = mark_passing(buffers, GOAL, rows[:tested], here, graph.is_goal)
            work += buffers.job[SPENT]
        for row in range(here, tested):
            copy_words(rows, at(row), batch, at(taken), rows.shape[1])
            numbers[taken], harvest.degrees[row - start] = row, 0
            taken += not graph.is_goal[row]
        done = expand(buffers, batch, 0, taken, room) if taken else 0
        if done:
            _look_up(graph, plan, buffers, harvest, done, start)
        reached = tested if done == taken else numbers[done]
        size = min(len(batch), (reached - here) * 5 // 4 + 8)
        work += buffers.job[SPENT] + 16 * size
        is_stuck, here = reached == here, reached
        if is_stuck or work > _WORK_FOR_A_CALL:
            break
    return here - start


@kernel
def absorb(graph: Growing, plan: Plan, log: Log, harvest: Harvest, done: int) -> None:
    """Give the next so many states their moves, and number the strangers that are new."""
    index, rows, marks, strangers = graph.index, graph.rows, graph.marks, harvest.strangers
    head, tail, last = marks[HEAD], marks[TAIL], harvest.counts[STRANGERS] - 1
    count, move, stranger = graph.first[head], 0, 0
    for state in range(done):
        for _ in range(harvest.degrees[state]):
            target = kind = wide(harvest.targets[at(move)])
            if kind >= _ONLY_MERGED:
                foresee(index, strangers, at(min(stranger + AHEAD, last)))
                target, place, tag = locate(index, rows, strangers, at(stranger))
                if target >= 0:
                    note(log, rows, at(target), strangers, at(stranger))
                elif plan.is_closed:
                    target = BEYOND
                else:
                    copy_words(strangers, at(stranger), rows, at(tail), rows.shape[1])
                    index.places[at(place)], target, tail = tag | tail + 1, tail, tail + 1
                stranger += 1
            graph.targets[at(count)] = target
            if len(graph.costs):
                graph.costs[count] = harvest.costs[move]
            count, move = count + (kind != _ONLY_MERGED), move + 1
        graph.first[head + state + 1] = count
    marks[HEAD], marks[TAIL] = head + done, tail


@kernel
def advance(
    graph: Growing, plan: Plan, log: Log, buffers: Buffers, harvest: Harvest, bounds: Bounds
) -> int:
    """Go on alone, through layers however narrow, and return why it stopped."""
    marks, work = graph.marks, 0
    while work < _WORK_FOR_A_CALL and marks[LAYERS] < bounds.layers:
        if marks[HEAD] == marks[LAYER_END]:
            if marks[HEAD] == marks[TAIL]:
                return EXHAUSTED
            marks[LAYER_END] = graph.layer_ends[marks[LAYERS]] = marks[TAIL]
            marks[LAYERS] += 1
        elif marks[TAIL] > bounds.tail or graph.first[marks[HEAD]] > bounds.moves:
            return NEEDS_ROOM
        elif marks[LAYER_END] - marks[HEAD] >= bounds.width:
            return IS_WIDE
        else:
            done = gather(graph, plan, buffers, harvest, marks[HEAD], marks[LAYER_END])
            if done == 0:
                return STOPPED
            absorb(graph, plan, log, harvest, done)
            work += 16 * (harvest.counts[MOVES] + done) + buffers.job[SPENT]
    return PAUSED

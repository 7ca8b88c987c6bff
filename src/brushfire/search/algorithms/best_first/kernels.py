"""The loop of best-first search. A kernel that stops can be called again with nothing lost."""

from typing import Any, NamedTuple

import numpy as np

from brushfire.runtime.intrinsics import at, on_stack
from brushfire.runtime.kernels import Vector, kernel
from brushfire.search.algorithms.best_first.queue import (
    CELLS,
    HALF,
    IN_HEAP,
    IN_RUN,
    Queue,
    is_empty,
    pop,
    push,
)
from brushfire.search.engines.memory.index_kernels import (
    NODES,
    OPEN,
    STATES,
    TWIN,
    Nodes,
    add,
    foresee,
    locate,
    write,
)
from brushfire.search.engines.memory.promise_kernels import Log, note
from brushfire.search.engines.memory.sums import plus
from brushfire.search.engines.memory.table_kernels import copy_words
from brushfire.search.engines.rule_calls import GOAL, Buffers, Rows, expand, find, measure
from brushfire.search.rules.status import DONE, FOUND, SPENT, STATUS

# Why a kernel returned.
PAUSED, EXHAUSTED, NEEDS_ROOM, STOPPED, AT_GOAL, INEXACT = range(6)

# The marks of a search: the node in hand and the best scoring one, or -1; and two counts.
IN_HAND, BEST, SETTLED, EXPANDED = range(4)

BATCH = 64
_WORK_FOR_A_CALL = 1 << 22


class Plan(NamedTuple):
    """A `Priority`, with functions by their numbers or 0; and the limits.

    With `keeps_ties`, each equally good way to a state is kept as a twin. No way is kept whose
    cost exceeds `max_cost`, or whose cost and estimate exceed `max_rank`.
    """

    estimate: int
    weight: float
    adds_cost: bool
    score: int
    seeks_goal: bool
    keeps_ties: bool
    max_moves: int  # or -1
    most_states: int
    max_cost: float
    max_rank: float


class Frontier(NamedTuple):
    """A node's cost is `highs + lows`, and `twins` chains the other ways to its state.

    `settled` lists nodes as they are taken, if it has any room. No entry after `cutoff` is taken.
    `lows` and `twins` are written only where they matter, and so seldom occupy any memory.
    """

    nodes: Nodes
    queue: Queue
    highs: Vector[np.float64]
    lows: Vector[np.float64]
    twins: Vector[np.uint32]
    settled: Vector[np.uint32]
    cutoff: Vector[np.float64]
    marks: Vector[np.int64]
    batch: Rows
    log: Log


def _flip(plan: Plan) -> int:
    """Return what turns a node's number into its order, and back."""
    return HALF - 1 if plan.estimate and plan.adds_cost else 0


def _cost(frontier: Frontier, node: Any) -> tuple[float, float]:
    return frontier.highs[at(node)], frontier.lows[at(node)]


def _is_matched(frontier: Frontier, plan: Plan, node: Any, cost: Any, moves: Any) -> bool:
    """Tell whether some way to a state is as cheap and as short as a new one."""
    while True:
        is_as_cheap = not plan.adds_cost or _cost(frontier, node) <= cost
        if is_as_cheap and frontier.nodes.moves[node] <= moves:
            return True
        node = np.int64(frontier.twins[node])
        if not node:
            return False


def _close_matched(frontier: Frontier, plan: Plan, node: Any, cost: Any, moves: Any) -> None:
    while True:
        is_as_dear = not plan.adds_cost or _cost(frontier, node) >= cost
        if is_as_dear and frontier.nodes.moves[node] >= moves:
            frontier.nodes.flags[node] &= TWIN
        node = np.int64(frontier.twins[node])
        if not node:
            return


def _add_twin(frontier: Frontier, node: Any) -> Any:
    twin = frontier.nodes.counts[NODES]
    frontier.nodes.counts[NODES] += 1
    frontier.twins[twin], frontier.twins[node] = frontier.twins[node], twin
    frontier.nodes.flags[twin] = TWIN
    return twin


@kernel
def offer(
    frontier: Frontier, plan: Plan, buffers: Buffers, out: Rows, first: int, end: int, here: int
) -> int:
    """Open nodes for some successors of `here`, or with -1 for roots. PAUSED means done."""
    nodes, costs, value = frontier.nodes, out.view(np.float64), on_stack(1, np.float64)
    high, low = (0.0, 0.0) if here < 0 else _cost(frontier, here)
    moves = 0 if here < 0 else np.int64(nodes.moves[at(here)]) + 1
    for move in range(at(first), at(end)):
        if costs[move, nodes.rows.shape[1]] == np.inf:  # the move keeps the key
            note(frontier.log, nodes.rows, here, out, move)
            continue
        total, rest, is_exact = plus(high, low, costs[move, nodes.rows.shape[1]])
        if plan.adds_cost and not is_exact:
            return INEXACT
        if total > plan.max_cost:
            continue
        node, place, tag = locate(nodes.index, nodes.rows, out, move)
        if node >= 0:
            note(frontier.log, nodes.rows, node, out, move)
        if node >= 0 and plan.max_moves >= 0:
            if _is_matched(frontier, plan, node, (total, rest), moves):
                continue
        elif node >= 0:
            if not plan.adds_cost or (total, rest) > _cost(frontier, node):
                continue
            if (total, rest) == _cost(frontier, node):
                if plan.keeps_ties and moves == nodes.moves[node] and here >= 0:
                    write(nodes, _add_twin(frontier, node), out, move, here, moves)
                if plan.estimate or moves >= nodes.moves[node]:
                    continue
        rank, residue, tie = total, rest, float(moves)
        if plan.estimate:
            least = -np.inf if plan.score else 0.0
            if not measure(buffers, plan.estimate, out, move, value, least):
                return STOPPED
            rank, residue, tie = plan.weight * value[0], 0.0, plan.weight * moves
            if rank >= frontier.cutoff[0] or total + value[0] > plan.max_rank:
                continue
            if plan.adds_cost:
                rank, residue, _ = plus(total, rest, rank)
                tie = value[0]
        if node < 0:
            node = add(nodes, place, tag)
        elif plan.max_moves >= 0:
            _close_matched(frontier, plan, node, (total, rest), moves)
            node = _add_twin(frontier, node)
        elif plan.keeps_ties:
            frontier.twins[node] = 0
        write(nodes, at(node), out, move, here, moves)
        nodes.flags[at(node)] |= OPEN
        frontier.highs[at(node)] = total
        if rest != frontier.lows[at(node)]:
            frontier.lows[at(node)] = rest
        push(frontier.queue, (rank, residue, tie, float(node ^ _flip(plan))))
    return PAUSED


def _lacks_room(frontier: Frontier, plan: Plan, incoming: int) -> Any:
    nodes, queue = frontier.nodes, frontier.queue
    return (
        nodes.counts[STATES] > plan.most_states
        or nodes.counts[NODES] + incoming > len(nodes.rows)
        or queue.counts[IN_HEAP] + incoming > len(queue.heap)
        or queue.counts[CELLS] + incoming >= len(queue.words)
    )


def _gather(frontier: Frontier, plan: Plan, here: Any, numbers: Any, most: int) -> int:
    """Fill the batch with the node in hand, and with those that are likely to be taken next."""
    nodes, queue = frontier.nodes, frontier.queue
    numbers[0], count = here, 1
    left = 0 if queue.counts[IN_HEAP] else queue.counts[IN_RUN]
    while count < most and left:
        left -= 1
        numbers[count] = queue.run[at(left)] & HALF - 1 ^ _flip(plan)
        count += nodes.flags[at(numbers[count])] & OPEN
    for row in range(count):
        copy_words(nodes.rows, at(numbers[row]), frontier.batch, row, nodes.rows.shape[1])
    return count


def _judge(frontier: Frontier, plan: Plan, buffers: Buffers, here: Any, value: Any) -> int:
    """Test a node for the goal, and score it. PAUSED means that it is to be expanded."""
    if plan.seeks_goal:
        find(buffers, GOAL, frontier.nodes.rows, here, 1)
        if buffers.job[STATUS] != FOUND:
            return PAUSED if buffers.job[STATUS] == DONE else STOPPED
        if not plan.score:
            return AT_GOAL
    if plan.score:
        if not measure(buffers, plan.score, frontier.nodes.rows, here, value, -np.inf):
            return STOPPED
        if frontier.marks[BEST] < 0 or -value[0] < frontier.cutoff[0]:
            frontier.marks[BEST], frontier.cutoff[0] = here, -value[0]
    return PAUSED


@kernel
def search(frontier: Frontier, plan: Plan, buffers: Buffers) -> int:
    """Take nodes in order for a while. The one at which it stops stays in hand.

    Nodes are expanded ahead, in batches, for as long as they then come in the order foreseen, so
    that the index can be fetched before it is needed.
    """
    nodes, queue, marks, cutoff = frontier.nodes, frontier.queue, frontier.marks, frontier.cutoff
    out, ends = buffers.out, buffers.ends
    numbers, value = on_stack(BATCH, np.int64), on_stack(1, np.float64)
    work = used = done = 0
    while work < _WORK_FOR_A_CALL:
        if _lacks_room(frontier, plan, len(out)):
            return NEEDS_ROOM
        here, is_foreseen = marks[IN_HAND], False
        if here < 0:
            if is_empty(queue):
                return EXHAUSTED
            entry, is_foreseen = pop(queue)
            here = np.int64(entry[3]) ^ _flip(plan)
            if not nodes.flags[at(here)] & OPEN:
                continue
            if plan.keeps_ties and entry[:3] > (cutoff[0], cutoff[1], cutoff[2]):
                return EXHAUSTED
            if plan.estimate and entry[0] >= cutoff[0]:
                return EXHAUSTED
            nodes.flags[at(here)] &= TWIN
            marks[IN_HAND] = here
            if len(frontier.settled):
                frontier.settled[marks[SETTLED]] = here
                marks[SETTLED] += 1
        outcome = _judge(frontier, plan, buffers, here, value)
        if outcome != PAUSED:
            return outcome
        if nodes.moves[at(here)] != plan.max_moves:
            if not (is_foreseen and used < done and numbers[used] == here):
                most = min(2 * done + 1, BATCH) if used == done else max(used - 1, 1)
                count = _gather(frontier, plan, here, numbers, most)
                used, done = 0, expand(buffers, frontier.batch, 0, count, len(out))
                if not done:
                    return STOPPED
                for move in range(ends[done - 1]):
                    foresee(nodes.index, out, move)
                work += buffers.job[SPENT]
            first = ends[used - 1] if used else 0
            outcome = offer(frontier, plan, buffers, out, first, ends[used], here)
            if outcome != PAUSED:
                return outcome
            work += (32 + buffers.job[SPENT] * (plan.estimate > 0)) * (ends[used] - first)
            used += 1
            marks[EXPANDED] += 1
        work += 32
        marks[IN_HAND] = -1
    return PAUSED

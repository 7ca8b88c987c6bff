"""A graph's moves as its analyses take them, and the means to stop one of their kernels."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.intrinsics import at, prefetch, wide
from brushfire.runtime.kernels import Vector, kernel
from brushfire.runtime.limits import Budget
from brushfire.runtime.threads import watched
from brushfire.search.graph.structure import Graph

R = TypeVar("R")

Flags = NDArray[np.bool_]
Halt = Vector[np.bool_]  # one flag, which a kernel reads for each state

_QUICK_SIZE, _SECONDS_BETWEEN_CHECKS = 1 << 18, 0.05
_AHEAD = 16


class Arcs(NamedTuple):
    """State `n` has moves to `targets[first[n] : first[n + 1]]`."""

    first: Vector[np.int64]
    targets: Vector[np.uint32]


def arcs_of(graph: Graph) -> Arcs:
    """Return a graph's own arrays, not copies."""
    return Arcs(np.asarray(graph.first, np.int64), np.asarray(graph.targets, np.uint32))


def flags_of(answers: Any) -> Flags:
    """Return a graph's bytes as truths."""
    return np.frombuffer(answers, np.bool_)


def size_of(arcs: Arcs) -> int:
    """Return the number of states."""
    return len(arcs.first) - 1


def within_limits(budget: Budget, analysis: Callable[..., R], arcs: Arcs, *more: Any) -> R:
    """Call a kernel of a `Halt`, the arcs and more, with limits, progress and Ctrl-C meanwhile."""
    halt = np.zeros(1, np.bool_)
    budget.check()
    if len(arcs.first) + len(arcs.targets) < _QUICK_SIZE:
        return analysis(halt, arcs, *more)
    try:
        return watched(partial(analysis, halt, arcs, *more), _SECONDS_BETWEEN_CHECKS, budget.check)
    finally:
        halt[0] = True


@kernel
def _turn_round(
    halt: Halt, arcs: Arcs, costs: Vector[np.float64], back: Arcs, back_costs: Vector[np.float64]
) -> None:
    """Sort the moves by their targets. `back.first` begins as zeros."""
    first, targets, ends, last = arcs.first, arcs.targets, back.first, len(arcs.targets) - 1
    for move in range(len(targets)):
        prefetch(ends, wide(targets[min(move + _AHEAD, last)]))
        ends[targets[move]] += 1
        if halt[0]:
            return
    for state in range(1, len(ends)):
        ends[state] += ends[state - 1]
    for state in range(len(first) - 2, -1, -1):
        if halt[0]:
            return
        for move in range(first[state + 1] - 1, first[state] - 1, -1):
            prefetch(ends, wide(targets[at(max(move - 2 * _AHEAD, 0))]))
            prefetch(back.targets, ends[targets[at(max(move - _AHEAD, 0))]] - 1)
            ends[targets[at(move)]] = place = ends[targets[at(move)]] - 1
            back.targets[at(place)] = state
            if len(costs):
                back_costs[place] = costs[move]


def reversed_arcs(
    arcs: Arcs, budget: Budget, costs: NDArray[np.float64] | None = None
) -> tuple[Arcs, NDArray[np.float64]]:
    """Return the moves into each state, and their costs if there are any."""
    costs = np.empty(0) if costs is None else costs
    budget.reserve(arcs.first.nbytes + arcs.targets.nbytes + costs.nbytes)
    back = Arcs(np.zeros(len(arcs.first), np.int64), np.empty_like(arcs.targets))
    within_limits(budget, _turn_round, arcs, costs, back, back_costs := np.empty_like(costs))
    return back, back_costs


@kernel
def _spread(
    halt: Halt,
    arcs: Arcs,
    is_open: Vector[np.bool_],
    moves: Vector[np.int32],
    queue: Vector[np.uint32],
) -> None:
    head = tail = 0
    for state in range(len(moves)):
        queue[tail] = state
        tail += moves[state] == 0
    while head < tail and not halt[0]:
        here = wide(queue[head])
        prefetch(arcs.first, wide(queue[min(head + 2 * _AHEAD, tail - 1)]))
        prefetch(arcs.targets, arcs.first[queue[min(head + _AHEAD, tail - 1)]])
        for move in range(arcs.first[here], arcs.first[here + 1]):
            there = arcs.targets[at(move)]
            if moves[there] < 0 and (len(is_open) == 0 or is_open[move]):
                moves[there], queue[tail] = moves[here] + 1, there
                tail += 1
        head += 1


def fewest_moves(
    arcs: Arcs, sources: Flags, budget: Budget, is_open: Flags | None = None
) -> NDArray[np.int32]:
    """Return the fewest moves from any source to each state, or -1. Only some may be open."""
    budget.reserve(8 * len(sources))
    moves, queue = np.subtract(sources, 1, dtype=np.int32), np.empty(len(sources) + 1, np.uint32)
    is_open = np.empty(0, np.bool_) if is_open is None else is_open
    within_limits(budget, _spread, arcs, is_open, moves, queue)
    return moves

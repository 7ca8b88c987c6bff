"""Who wins each position of a game, found by working back from its ends.

A position is won once one move leads to a lost one, and lost once all lead to won ones. Positions
are settled in the order of their lengths, so a win is the quickest and a loss the slowest. What is
never settled is a draw.
"""

from typing import NamedTuple

import numpy as np

from brushfire.runtime.intrinsics import at, prefetch, wide
from brushfire.runtime.kernels import Vector, kernel
from brushfire.runtime.limits import Budget
from brushfire.search.graph.arcs import Arcs, Halt, arcs_of, flags_of, reversed_arcs, within_limits
from brushfire.search.graph.structure import Graph

_AHEAD = 8


class Values(NamedTuple):
    """Each position's value for the player to move. Its length means nothing in a draw."""

    values: Vector[np.int8]
    lengths: Vector[np.int32]


@kernel
def _work_back(halt: Halt, back: Arcs, found: Values, queue: Vector[np.uint32]) -> None:
    """Until a position is settled, its length is less than 0 by the moves that may not lose."""
    (first, sources), (values, lengths) = back, found
    head = tail = 0
    for position in range(len(values)):
        queue[tail] = position
        tail += values[position] != 0
    while head < tail and not halt[0]:
        prefetch(first, wide(queue[min(head + 3 * _AHEAD, tail - 1)]))
        prefetch(sources, first[queue[min(head + 2 * _AHEAD, tail - 1)]])
        later = wide(queue[min(head + _AHEAD, tail - 1)])
        for move in range(first[at(later)], min(first[at(later + 1)], first[at(later)] + _AHEAD)):
            prefetch(lengths, wide(sources[at(move)]))
        here = wide(queue[head])
        value, length = values[at(here)], lengths[at(here)] + 1
        for move in range(first[at(here)], first[at(here + 1)]):
            before = sources[at(move)]
            if lengths[before] < 0:
                lengths[before] += 1
                if value < 0 or lengths[before] == 0:
                    values[before], lengths[before], queue[tail] = -value, length, before
                    tail += 1
        head += 1


def values_in(graph: Graph, outcome: str, budget: Budget) -> Values:
    """Solve a game whose goals are its ends, measured by `outcome`. The graph loses its moves."""
    arcs, size = arcs_of(graph), len(graph)
    budget.reserve(9 * size)
    lengths = np.empty(size, np.int32)
    np.subtract(arcs.first[:-1], arcs.first[1:], lengths, casting="unsafe")
    values = np.negative((lengths == 0).view(np.int8))
    values[flags_of(graph.is_goal)] = graph.answers.pop(outcome)
    back, _ = reversed_arcs(arcs, budget)
    graph.first = graph.targets = graph.costs = None
    del arcs
    found = Values(values, lengths)
    within_limits(budget, _work_back, back, found, np.empty(size + 1, np.uint32))
    return found

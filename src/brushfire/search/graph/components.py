"""Strongly connected components, by Tarjan's method with a stack of its own."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.intrinsics import at, prefetch, wide
from brushfire.runtime.kernels import Vector, kernel
from brushfire.runtime.limits import Budget
from brushfire.search.graph.arcs import Arcs, Flags, Halt, size_of, within_limits

_LEFT_OUT = (1 << 31) - 1


class Components(NamedTuple):
    """The components among some of a graph's states.

    Attributes:
        numbers: Each state's, or -1 if it is left out. No move leads to a lower one.
        order: The states, component by component, from the highest number down.
        is_cyclic: Whether each state can come back to itself.
    """

    numbers: Vector[np.int32]
    order: Vector[np.uint32]
    is_cyclic: Vector[np.bool_]


class _Stacks(NamedTuple):
    """The states whose components are still open; and the path, with each one's rank and move."""

    unclosed: Vector[np.uint32]
    ranks: Vector[np.int32]
    moves: Vector[np.int64]


@kernel
def _search(halt: Halt, arcs: Arcs, found: Components, stacks: _Stacks) -> tuple[int, int]:
    """Return how many components there are, and how many states in them.

    A state's rank is its place among the unclosed, from 1. Its number is 0 until it is met, then
    the lowest rank that it reaches, and then counts down from `_LEFT_OUT`, above every rank.
    """
    (first, targets), (low, order, is_cyclic), (unclosed, ranks, moves) = arcs, found, stacks
    count = closed = 0
    for root in range(len(low)):
        if low[root]:
            continue
        here, move, depth, top = root, first[root], 0, 1
        low[here] = ranks[0] = 1
        unclosed[0] = here
        while depth >= 0:
            if move < first[at(here + 1)]:
                there, move = wide(targets[at(move)]), move + 1
                if low[at(there)]:
                    low[at(here)] = min(low[at(here)], low[at(there)])
                    is_cyclic[at(here)] |= there == here
                    continue
                if halt[0]:
                    return 0, 0
                moves[depth], unclosed[top] = move, there
                here, move, depth, top = there, first[at(there)], depth + 1, top + 1
                low[at(here)] = ranks[depth] = top
                for later in range(move, min(first[at(here + 1)], move + 16)):
                    prefetch(low, wide(targets[at(later)]))
                continue
            reach, rank = low[at(here)], wide(ranks[depth])
            if reach == rank:
                count += 1
                for place in range(rank - 1, top):
                    member = order[closed] = unclosed[place]
                    low[member], closed = _LEFT_OUT - count, closed + 1
                    is_cyclic[member] |= top > rank
                top = rank - 1
            depth -= 1
            if depth >= 0:
                here, move = wide(unclosed[ranks[depth] - 1]), moves[depth]
                low[at(here)] = min(low[at(here)], reach)
    return count, closed


def components_of(arcs: Arcs, budget: Budget, among: Flags | None = None) -> Components:
    """Return the components of a graph, or of the part that lies among some states."""
    size = size_of(arcs)
    budget.reserve(9 * size)
    low: NDArray[np.int32] = np.zeros(size, np.int32)
    if among is not None:
        low[~among] = _LEFT_OUT
    found = Components(low, np.empty(size, np.uint32), np.zeros(size, np.bool_))
    stacks = _Stacks(np.empty(size, np.uint32), np.empty(size, np.int32), np.empty(size, np.int64))
    count, closed = within_limits(budget, _search, arcs, found, stacks)
    low -= _LEFT_OUT - count
    low[low == count] = -1
    return found._replace(order=found.order[:closed])

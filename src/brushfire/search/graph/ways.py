"""Counts the solutions of a large graph, once all that cannot reach a goal is left out."""

import numpy as np

from brushfire.runtime.intrinsics import wide
from brushfire.runtime.kernels import Matrix, Vector, kernel
from brushfire.runtime.limits import Budget
from brushfire.search.graph.arcs import (
    Arcs,
    Flags,
    Halt,
    arcs_of,
    fewest_moves,
    flags_of,
    reversed_arcs,
    within_limits,
)
from brushfire.search.graph.components import components_of
from brushfire.search.graph.structure import Graph

_LIMB_BITS, _MOST_LIMBS = 62, 64
_LIMB = (1 << _LIMB_BITS) - 1


@kernel
def _longest(halt: Halt, arcs: Arcs, order: Vector[np.uint32], moves: Vector[np.int32]) -> None:
    """Find the most moves from each state to a goal. States that reach none have -1."""
    for here in order:
        moves[here] = 0
        for move in range(arcs.first[here], arcs.first[wide(here) + 1]):
            moves[here] = max(moves[here], moves[arcs.targets[move]] + 1)
        if halt[0]:
            return


@kernel
def _add_up(halt: Halt, arcs: Arcs, order: Vector[np.uint32], ways: Matrix[np.int64]) -> bool:
    """Add to each state's ways those of its next states, which come before it in the `order`.

    A count is a row of limbs. Tell whether there were enough of those.
    """
    for here in order:
        for move in range(arcs.first[here], arcs.first[wide(here) + 1]):
            carry = 0
            for limb in range(ways.shape[1]):
                total = ways[here, limb] + ways[arcs.targets[move], limb] + carry
                ways[here, limb], carry = total & _LIMB, total >> _LIMB_BITS
            if carry or halt[0]:
                return False
    return True


def useful_states(graph: Graph, budget: Budget) -> Flags:
    """Return those that can reach a goal."""
    back, _ = reversed_arcs(arcs_of(graph), budget)
    return fewest_moves(back, flags_of(graph.is_goal), budget) >= 0


def count_without_cycles(
    graph: Graph, useful: Flags, max_moves: int | None, budget: Budget
) -> int | None:
    """Count the ways to goals, which have no moves, unless there is a cycle or one is too long."""
    arcs, limbs = arcs_of(graph), 1
    found = components_of(arcs, budget, useful)
    if found.is_cyclic.any():
        return None
    if max_moves is not None:
        within_limits(
            budget, _longest, arcs, found.order, moves := np.full(len(graph), -1, np.int32)
        )
        if moves.max() > max_moves:
            return None
    while limbs <= _MOST_LIMBS:
        budget.reserve(8 * limbs * len(graph))
        ways = np.zeros((len(graph), limbs), np.int64)
        ways[:, 0] = flags_of(graph.is_goal)
        if within_limits(budget, _add_up, arcs, found.order, ways):
            columns = ways[: graph.layer_sizes[0]].T.tolist()
            return sum(sum(column) << _LIMB_BITS * limb for limb, column in enumerate(columns))
        del ways
        limbs *= 4
    return None


def among(graph: Graph, kept: Flags, budget: Budget) -> tuple[list[list[int]], list[bool]]:
    """Return the next states and the goals as lists, for the starts and some more states alone."""
    kept = kept.copy()
    kept[: graph.layer_sizes[0]] = True
    (first, targets), numbers = arcs_of(graph), np.where(kept, kept.cumsum() - 1, -1)
    successors: list[list[int]] = []
    for here in np.flatnonzero(kept).tolist():
        if not len(successors) % 1024:
            budget.check()
        onward = numbers[targets[first[here] : first[here + 1]]].tolist()
        successors.append([there for there in onward if there >= 0])
    return successors, flags_of(graph.is_goal)[kept].tolist()

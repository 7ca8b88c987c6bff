"""Which cycles a fair run can stay in for ever, and a loop that shows it.

A component *starves* a process that it has no move for. If that one can move in all its states,
and is treated fairly, no run stays there. If it can move in some, and is treated strongly so, a run
that stays must avoid those, and the components of the rest are judged anew.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.intrinsics import at, wide
from brushfire.runtime.kernels import Matrix, Vector, kernel
from brushfire.runtime.limits import Budget
from brushfire.search.graph.arcs import Arcs, Flags, Halt, size_of, within_limits
from brushfire.search.graph.components import Components, components_of

WEAK, STRONG = range(2)
HOMELESS = -1
_COMPONENT, _LAST_STATE, _STATES, _IS_TAKEN = range(4)  # what is tallied for a process


class Owned(NamedTuple):
    """The kind of each move; and for each kind its weak and its strong process, or -1."""

    kinds: Vector[np.int32]
    owners: Matrix[np.int32]


def _tally(
    arcs: Arcs, owned: Owned, numbers: Vector[np.int32], here: int, tally: Matrix[np.int32]
) -> None:
    for move in range(arcs.first[here], arcs.first[here + 1]):
        for way in range(2):
            process = owned.owners[owned.kinds[at(move)], way]
            if process >= 0:
                if tally[process, _COMPONENT] != numbers[here]:
                    tally[process, _COMPONENT] = numbers[here]
                    tally[process, _STATES] = tally[process, _IS_TAKEN] = 0
                tally[process, _STATES] += tally[process, _LAST_STATE] != here
                tally[process, _LAST_STATE] = here
                tally[process, _IS_TAKEN] |= numbers[arcs.targets[at(move)]] == numbers[here]


def _starves(
    arcs: Arcs, owned: Owned, here: int, way: int, states: int, tally: Matrix[np.int32]
) -> bool:
    """Tell whether a state has a move for a starved process that can move in so many states."""
    for move in range(arcs.first[here], arcs.first[here + 1]):
        process = owned.owners[owned.kinds[at(move)], way]
        if process >= 0 and not tally[process, _IS_TAKEN] and tally[process, _STATES] >= states:
            return True
    return False


@kernel
def _judge(
    halt: Halt,
    arcs: Arcs,
    owned: Owned,
    found: Components,
    tally: Matrix[np.int32],
    homes: Vector[np.int32],
) -> None:
    """Give the states of each fair component a home. Leave cyclic only those still in doubt."""
    numbers, order, in_doubt = found
    begin = 0
    while begin < len(order) and not halt[0]:
        root, end = wide(order[begin]), begin
        while end < len(order) and numbers[order[end]] == numbers[root] and not halt[0]:
            _tally(arcs, owned, numbers, wide(order[end]), tally)
            end += 1
        is_fair = is_possible = in_doubt[root] and not _starves(
            arcs, owned, root, WEAK, end - begin, tally
        )
        for here in order[begin:end]:
            in_doubt[here] = is_possible and not _starves(arcs, owned, wide(here), STRONG, 1, tally)
            is_fair &= in_doubt[here]
        for here in order[begin : end if is_fair else begin]:
            in_doubt[here], homes[here] = False, root
        begin = end


def fair_homes(arcs: Arcs, owned: Owned, among: Flags, budget: Budget) -> NDArray[np.int32]:
    """Return for each state a name for the fair component that it is in, or `HOMELESS`."""
    homes = np.full(size_of(arcs), HOMELESS, np.int32)
    while among.any():
        found = components_of(arcs, budget, among)
        tally = np.full((owned.owners.max() + 1, 4), -1, np.int32)
        within_limits(budget, _judge, arcs, owned, found, tally, homes)
        among = found.is_cyclic
    return homes


class _Walk(NamedTuple):
    """Room for a search: how each state was reached, or -1; a queue; and the moves found."""

    moves: Vector[np.int64]
    parents: Vector[np.uint32]
    queue: Vector[np.uint32]
    way: Vector[np.int64]


@kernel
def _seek(
    halt: Halt,
    arcs: Arcs,
    inside: Vector[np.bool_],
    wanted: Vector[np.bool_],
    root: int,
    walk: _Walk,
) -> int:
    """List, last first, the fewest moves that stay inside and end with a wanted one. Count them."""
    moves, parents, queue, way = walk
    head, tail, queue[0], moves[root] = 0, 1, root, 0
    while head < tail and not halt[0]:
        here = wide(queue[head])
        for move in range(arcs.first[here], arcs.first[here + 1]):
            there = arcs.targets[move]
            if inside[there] and wanted[move]:
                count, way[0] = 1, move
                while here != root:
                    way[count], here, count = moves[here], wide(parents[here]), count + 1
                return count
            if inside[there] and moves[there] < 0:
                moves[there], parents[there], queue[tail] = move, here, there
                tail += 1
        head += 1
    return 0


def fair_loop(
    arcs: Arcs, owned: Owned | None, inside: Flags, root: int, budget: Budget
) -> NDArray[np.int64]:
    """Return the moves of a short fair loop from a state, within its fair component."""
    size, loop, here = size_of(arcs), np.empty(0, np.int64), root
    budget.reserve(24 * size + 16 * len(arcs.targets))
    while True:
        wanted = None if owned is None else _owed(arcs, owned, root, loop)
        if wanted is None and len(loop) and here == root:
            return loop
        wanted = arcs.targets == root if wanted is None else wanted
        parents, queue = np.empty((2, size), np.uint32)
        walk = _Walk(np.full(size, -1, np.int64), parents, queue, np.empty(size, np.int64))
        count = within_limits(budget, _seek, arcs, inside, wanted, here, walk)
        assert count, "a fair component has a move for all that it owes"
        loop = np.concatenate([loop, walk.way[:count][::-1]])
        here = arcs.targets.item(loop[-1])


def _owed(arcs: Arcs, owned: Owned, root: int, loop: NDArray[np.int64]) -> Flags | None:
    """Return the moves that would do right by one process that some moves starve, if any does."""
    (first, targets), (kinds, owners) = arcs, owned
    visited, degrees = np.zeros(size_of(arcs), np.bool_), np.diff(first)
    visited[root] = visited[targets[loop]] = True
    done = {-1, *np.unique(owners[kinds[loop]]).tolist()}
    for process in owners[kinds[first[root] : first[root + 1]], WEAK].tolist():
        if process not in done:
            done.add(process)
            is_own, can_move = (owners[:, WEAK] == process)[kinds], np.zeros_like(visited)
            can_move[first.searchsorted(np.flatnonzero(is_own), "right") - 1] = True
            if can_move[visited].all():
                return is_own | ~can_move[targets]  # type: ignore[no-any-return]
    possible = np.flatnonzero(np.bincount(kinds[visited.repeat(degrees)]))
    owed = sorted(set(owners[possible, STRONG].tolist()) - done)
    return np.isin(owners[:, STRONG], owed)[kinds] if owed else None

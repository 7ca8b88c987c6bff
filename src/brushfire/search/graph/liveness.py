"""Finds a run that waits for something and never gets it: one that ends, or a fair one for ever.

A run is *waiting* from a state that asks until one that answers. So the states are searched twice
over, as waiting and as not, and the first waiting one that has no move or lies on a fair cycle of
unanswered states is the nearest fault.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.intrinsics import at, wide
from brushfire.runtime.kernels import Vector, kernel
from brushfire.search.engines.choice import Run
from brushfire.search.graph.arcs import Arcs, Halt, arcs_of, flags_of, size_of, within_limits
from brushfire.search.graph.components import components_of
from brushfire.search.graph.fairness import HOMELESS, Owned, fair_homes, fair_loop
from brushfire.search.graph.processes import Processes, owned_moves
from brushfire.search.graph.structure import BEYOND, Graph
from brushfire.search.space import Way

_UNMET = (1 << 32) - 1


class Fault(NamedTuple):
    """A run, replayed. It has waited since one place, and may go round again from another."""

    way: Way
    asked_at: int
    loop: int | None


class _Tree(NamedTuple):
    """Node `2n` is state `n`, and `2n + 1` the same while waiting. A root is its own parent."""

    parents: Vector[np.uint32]
    queue: Vector[np.uint32]


@kernel
def _approach(
    halt: Halt,
    arcs: Arcs,
    starts: int,
    asks: Vector[np.bool_],
    answers: Vector[np.bool_],
    tree: _Tree,
) -> int:
    """Search breadth first, and count the nodes met. If nothing `asks`, the starts alone do."""
    (parents, queue), head, tail = tree, 0, 0
    for start in range(starts):
        node = 2 * start + ((len(asks) == 0 or asks[start]) and not answers[start])
        parents[node] = queue[tail] = node
        tail += 1
    while head < tail and not halt[0]:
        node, head = wide(queue[head]), head + 1
        if len(asks) or node & 1:
            for move in range(arcs.first[node >> 1], arcs.first[(node >> 1) + 1]):
                there = wide(arcs.targets[at(move)])
                onward = 2 * there + ((node & 1 == 1 or asks[there]) and not answers[there])
                if parents[at(onward)] == _UNMET:
                    parents[at(onward)], queue[tail], tail = node, onward, tail + 1
    return tail


@kernel
def _trace(parents: Vector[np.uint32], node: int, nodes: Vector[np.uint32]) -> int:
    """List a node and those before it, and return how many they are."""
    count, nodes[0] = 1, node
    while parents[node] != node:
        node = wide(parents[node])
        nodes[count], count = node, count + 1
    return count


class Runs:
    """The runs of a graph. One more state, which answers everything, stands for all beyond it."""

    def __init__(self, run: Run, graph: Graph, processes: Processes | None) -> None:
        self._run, self._graph, self._processes = run, graph, processes
        first, targets = arcs_of(graph)
        self.is_whole = run.max_moves is None or not (targets == BEYOND).any()
        targets = targets if self.is_whole else np.minimum(targets, np.uint32(len(graph)))
        self._arcs = Arcs(np.append(first, first[-1]), targets)

    def fault(self, asks: str | None, answers: str) -> Fault | None:
        """Return the nearest run that waits in vain for one test after another, or the start."""
        arcs, budget, tests = self._arcs, self._run.budget, self._graph.answers
        answered = np.append(flags_of(tests[answers]), True)
        found = components_of(arcs, budget, ~answered)
        is_stuck = (arcs.first[1:] == arcs.first[:-1]) & ~answered
        if not (is_stuck.any() or found.is_cyclic.any()):
            return None
        asking = np.append(flags_of(tests[asks]), False) if asks else np.empty(0, np.bool_)
        budget.reserve(24 * size_of(arcs))
        tree = _Tree(*(np.full(2 * size_of(arcs), _UNMET, np.uint32) for _ in range(2)))
        starts = self._graph.layer_sizes[0]
        met = tree.queue[: within_limits(budget, _approach, arcs, starts, asking, answered, tree)]
        waiting = met[met & 1 == 1] >> 1
        owned, homes = None, np.where(found.is_cyclic, found.numbers, HOMELESS)
        doubtful = found.is_cyclic & (tree.parents[1::2] != _UNMET)
        if self._processes is not None and doubtful.any():
            arcs, kinds = owned_moves(self._run, self._graph, doubtful, self._processes)
            owned = Owned(kinds, np.array(self._processes.kinds, np.int32))
            homes = fair_homes(arcs, owned, doubtful, budget)
        is_fault = (is_stuck | (homes != HOMELESS))[waiting]
        if not is_fault.any():
            return None
        last = waiting.item(is_fault.argmax())
        nodes = tree.queue[: _trace(tree.parents, 2 * last + 1, tree.queue)][::-1]
        way = self._run.space.replay(self._graph.states.keys_at(nodes >> 1))
        asked_at = int(np.flatnonzero(nodes & 1 == 0).max(initial=-1)) + 1
        if is_stuck[last]:
            return Fault(way, asked_at, None)
        loop = fair_loop(arcs, owned, homes == homes[last], last, budget)
        self._go_round(way, arcs.targets[loop], None if owned is None else owned.kinds[loop])
        return Fault(way, asked_at, len(nodes) - 1)

    def _go_round(
        self, way: Way, numbers: NDArray[np.uint32], kinds: NDArray[np.int32] | None
    ) -> None:
        """Walk on through the rules, by moves whose labels are of the right kinds."""
        space, processes = self._run.space, self._processes
        for place, key in enumerate(self._graph.states.keys_at(numbers)):
            moves = [each for each in space.moves(way.states[-1]) if each.key == key]
            if processes is not None and kinds is not None:
                moves = [each for each in moves if processes.kind_of(each.label) == kinds[place]]
            if not moves:
                raise space.broken(way.states, key)
            way.add(min(moves, key=lambda each: each.cost))


def has_any(graph: Graph, test: str) -> bool:
    """Tell whether any state passes a test."""
    return bool(flags_of(graph.answers[test]).any())

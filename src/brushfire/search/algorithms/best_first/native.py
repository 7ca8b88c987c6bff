"""Best-first search on packed states, in the order that Python takes them."""

import math
import sys
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.errors import NotCompilable
from brushfire.search.algorithms.best_first import Priority, kernels, queue
from brushfire.search.algorithms.best_first.kernels import BEST, EXPANDED, IN_HAND, SETTLED
from brushfire.search.algorithms.ceiling import float_ceiling, rank_ceiling
from brushfire.search.engines.memory.nodes import Tree
from brushfire.search.engines.memory.session import Session
from brushfire.search.engines.memory.sums import INEXACT_NOTE
from brushfire.search.states import Words

_FIRST_MOVES = 512


class BestFirst:
    """A search from the starts, by a priority whose `needs` the session has compiled."""

    def __init__(
        self,
        session: Session,
        priority: Priority,
        *,
        keeps_ties: bool = False,
        keeps_order: bool = False,
    ) -> None:
        space, names = session.space, session.names
        self.session, self.tree = session, Tree(session)
        self.is_exhausted = False
        self._plan = kernels.Plan(
            names.index(priority.estimate_name) if priority.estimate else 0,
            float(priority.weight),
            priority.adds_cost,
            names.index("score") if priority.score else 0,
            session.needs.goal,
            keeps_ties,
            -1 if space.max_moves >= queue.HALF else int(space.max_moves),
            int(min(space.most_states, sys.maxsize)),
            float_ceiling(space.max_cost),
            rank_ceiling(space.max_cost),
        )
        self._keeps_order = keeps_order
        self._lane = session.lane(_FIRST_MOVES, kernels.BATCH)
        counts = np.zeros(6, np.int64)
        counts[queue.CURRENT] = -1
        words, numbers = np.empty(0, np.int64), np.empty(0, np.uint32)
        heads = np.zeros(queue.BUCKETS, np.uint32)
        self._queue = queue.Queue(np.empty((0, 4)), heads, words, numbers, words, words, counts)
        self._highs = self._lows = np.empty(0)
        self._twins = self._settled = numbers
        self._cutoff, self._marks = np.full(3, math.inf), np.array([-1, -1, 0, 0], np.int64)
        self._open_starts()

    def step(self) -> int | None:
        """Do a bounded amount of work. Return the goal at which it ended, if any.

        Where ties are kept, only goals as good as the first come after it.
        """
        marks = self._marks
        outcome = kernels.search(self._frontier(self._lane.moves), self._plan, self._lane.buffers)
        self.session.space.expanded += marks.item(EXPANDED)
        marks[EXPANDED] = 0
        self._heed(outcome)
        self.is_exhausted = outcome == kernels.EXHAUSTED
        if outcome != kernels.AT_GOAL:
            return None
        goal: int = marks.item(IN_HAND)
        marks[IN_HAND] = -1
        self._cutoff[:] = self._highs[goal], self._lows[goal], self.tree.nodes.moves[goal]
        return goal

    def next_goal(self) -> int | None:
        """Return the next goal's node, or `None` once the search has ended."""
        while (goal := self.step()) is None and not self.is_exhausted:
            pass
        return goal

    def cost(self, node: int) -> tuple[float, float]:
        """Return a node's cost, as an exact sum."""
        return self._highs.item(node), self._lows.item(node)

    @property
    def best(self) -> int | None:
        """The node of the highest score so far."""
        return None if self._marks[BEST] < 0 else int(self._marks[BEST])

    def settled(self) -> tuple[Words, NDArray[np.float64]]:
        """Return the rows and the costs of the nodes taken, if their order was kept."""
        order = self._settled[: self._marks[SETTLED]]
        return self.tree.nodes.rows[order], self._highs[order]

    def ancestors(self, nodes: list[int]) -> set[Hashable]:
        """Return the keys on all best ways to some nodes, if ties were kept."""
        found, waiting, parents = set(nodes), nodes.copy(), self.tree.nodes.parents
        while waiting:
            self.session.pulse()
            ways = [waiting.pop()]
            while twin := self._twins.item(ways[-1]):
                ways.append(twin)
            new = {parents.item(way) for way in ways} - found
            found |= new
            waiting += new
        return set(self.tree.keys(sorted(found)))

    def _open_starts(self) -> None:
        starts, outcome = list(self.session.space.starts.values()), kernels.STOPPED
        while outcome != kernels.PAUSED:
            rows = self.session.encode(starts)
            out = np.column_stack([rows, np.zeros(len(rows), np.uint64)])
            frontier, buffers = self._frontier(len(out)), self._lane.buffers
            outcome = kernels.offer(frontier, self._plan, buffers, out, 0, len(out), -1)
            del frontier
            self._heed(outcome)

    def _heed(self, outcome: int) -> None:
        self.tree.report()
        if outcome == kernels.INEXACT:
            raise NotCompilable(INEXACT_NOTE)
        if outcome == kernels.STOPPED:
            self.session.resolve(self._lane)

    def _frontier(self, incoming: int) -> kernels.Frontier:
        """Return the search's arrays, with room for so many more nodes."""
        tree, grown, used = self.tree, self.tree.grown, self.tree.count
        tree.make_room(incoming)
        size = len(tree.nodes.rows)
        if size > len(self._highs):
            self._highs = grown(self._highs, used, size)
            self._lows = self._seldom_used(self._lows, used, size)
            self._twins = self._seldom_used(self._twins, used, size)
            self._settled = grown(self._settled, used, size * self._keeps_order)
        heap, heads, words, links, run, spare, counts = self._queue
        in_heap, _, in_run, _, cells, _ = counts.tolist()
        if in_heap + incoming > len(heap):
            heap = grown(heap, in_heap, 2 * (in_heap + incoming))
        if cells + incoming >= len(words):
            size, cells = 2 * (cells + incoming) + 1, min(cells + 1, len(words))
            words, links = grown(words, cells, size), grown(links, cells, size)
            run, spare = grown(run, in_run, size), grown(spare, 0, size)
        self._queue = queue.Queue(heap, heads, words, links, run, spare, counts)
        batch = np.empty((kernels.BATCH, self.session.layout.width), np.uint64)
        arrays = self._highs, self._lows, self._twins, self._settled, self._cutoff, self._marks
        return kernels.Frontier(tree.nodes, self._queue, *arrays, batch, self.session.merges.log)

    def _seldom_used(self, array: NDArray[Any], used: int, size: int) -> NDArray[Any]:
        return self.tree.grown(array, used if array[:used].any() else 0, size)

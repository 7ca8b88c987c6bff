"""Beam search on packed states. Threads share each layer's moves and estimates."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from brushfire.search.algorithms.ceiling import rank_ceiling
from brushfire.search.engines.contract import Path
from brushfire.search.engines.memory.promise_kernels import note_all
from brushfire.search.engines.memory.session import Session
from brushfire.search.engines.memory.table import KeySet, firsts, places_for
from brushfire.search.engines.rule_calls import FIRST_EXTRA, GOAL
from brushfire.search.states import Words

_SMALL_RANKS = 1 << 16  # NumPy sorts such integers by their digits
_BYTES_TO_CHOOSE = 48  # for each candidate: its rank, its place in the order, and NumPy's own room


class Candidates(NamedTuple):
    """The states that may enter a layer, their parents' numbers in the one before, and costs."""

    rows: Words
    parents: NDArray[np.intp]
    costs: NDArray[np.float64]


class Search:
    """Each layer is its rows, and the number of each one's parent in the layer before.

    Every array that grows with the width is reserved from the budget before it is made.
    """

    def __init__(self, session: Session, width: int) -> None:
        self.session, self.width, self.has_dropped = session, width, False
        self._layers: list[tuple[Words, NDArray[np.intp]]] = []
        self._layout, self._count = session.layout, 0
        self._kept: KeySet | None = None
        self._most = rank_ceiling(session.space.max_cost)

    def run(self) -> Path:
        """Return the keys of a solution, if the beam finds one."""
        session, space = self.session, self.session.space
        rows = session.encode(list(space.starts.values()))
        found = Candidates(rows, np.zeros(len(rows), np.intp), np.zeros(len(rows)))
        sizes: list[int] = []
        while len(found.rows):
            session.budget.reserve(_BYTES_TO_CHOOSE * len(found.rows))
            if len(goals := session.all_passing(GOAL, found.rows)):
                goal = goals[found.costs[goals].argmin()]
                return self._path(found.rows[goal], int(found.parents[goal]))
            if len(sizes) == space.max_moves or not len(chosen := self._most_promising(found)):
                break
            costs = self._keep(found, chosen)
            sizes.append(len(chosen))
            del found, chosen
            session.budget.reach(sizes, self._count)
            space.expanded += len(costs)
            found = self._candidates(costs)
        return None

    def _most_promising(self, found: Candidates) -> NDArray[np.intp]:
        session, words = self.session, self.session.layout.key_words
        ranks = found.costs + session.measures_together(FIRST_EXTRA, found.rows)
        numbers = np.flatnonzero(ranks <= self._most if self._most < np.inf else ranks < np.inf)
        if not len(numbers):
            return numbers
        keys: Any = ranks[numbers]
        if keys.max() < _SMALL_RANKS and (keys == (small := keys.astype(np.uint16))).all():
            keys = small
        order = numbers[keys.argsort(kind="stable")]
        del ranks, numbers, keys
        for head in (order[: 2 * self.width], order):
            table_bytes = 8 * words * places_for(len(head))
            session.budget.reserve(table_bytes + 8 * len(head) * (found.rows.shape[1] + 3))
            distinct: NDArray[np.intp] = head[firsts(found.rows.take(head, axis=0), words)]
            if len(distinct) > self.width:
                self.has_dropped = True
                break
        return distinct[: self.width]

    def _keep(self, found: Candidates, chosen: NDArray[np.intp]) -> NDArray[np.float64]:
        """Make a layer of the chosen candidates, and return their costs."""
        session = self.session
        session.budget.reserve(8 * len(chosen) * (found.rows.shape[1] + 4))
        rows = found.rows.take(chosen, axis=0)
        self._layers.append((rows, found.parents[chosen]))
        self._count += len(rows)
        self._layout = session.layout
        if self._kept is None or self._count > self._kept.capacity:
            self._rebuild()
        else:
            self._kept.insert_together(rows, session.workers)
        assert self._kept is not None
        note_all(session.merges.log, self._kept.table, found.rows)
        return found.costs[chosen]

    def _rebuild(self) -> None:
        self._kept = None  # the layers hold all that it did
        self._kept = self.session.key_set(self._layers[0][0][0], places_for(2 * self._count))
        for rows, _ in self._layers:
            self._kept.insert_together(rows, self.session.workers)

    def _candidates(self, costs: NDArray[np.float64]) -> Candidates:
        """Return the newest layer's moves to states that are not yet kept."""
        session, pieces = self.session, list[Candidates]()
        for out, parents in session.successors_together(self._layers[-1][0]):
            pieces = self._in_new_layout(pieces) if session.layout is not self._layout else pieces
            assert self._kept is not None
            note_all(session.merges.log, self._kept.table, out)
            new = self._kept.absent_together(out, session.workers)
            session.budget.reserve(8 * len(new) * (out.shape[1] + 1))
            if self._most < np.inf:
                new = new[costs[parents[new]] + out.view(np.float64)[new, -1] <= self._most]
            parents, prices = parents[new], out.view(np.float64)[new, -1]
            pieces.append(Candidates(out[new, :-1], parents, costs[parents] + prices))
        session.budget.reserve(sum(array.nbytes for piece in pieces for array in piece))
        return Candidates(*map(np.concatenate, zip(*pieces, strict=True)))

    def _in_new_layout(self, pieces: list[Candidates]) -> list[Candidates]:
        old, layout = self._layout, self.session.layout
        count = self._count + sum(len(piece.rows) for piece in pieces)
        self.session.budget.reserve(8 * layout.width * count)
        self._layers = [(layout.recoded(rows, old), parents) for rows, parents in self._layers]
        self._layout = layout
        self._rebuild()
        return [piece._replace(rows=layout.recoded(piece.rows, old)) for piece in pieces]

    def _path(self, row: Words, parent: int) -> Path:
        found = [row]
        for rows, parents in reversed(self._layers):
            found.append(rows[parent])
            parent = parents.item(parent)
        return self.session.layout.decode_keys(np.array(found[::-1]))

"""Beam search on packed states. Threads share each layer's moves and estimates."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from brushfire.search.engines.contract import Path
from brushfire.search.engines.memory.session import Session
from brushfire.search.engines.memory.table import KeySet, firsts, places_for
from brushfire.search.engines.rule_calls import FIRST_EXTRA, GOAL
from brushfire.search.states import Words

_SMALL_RANKS = 1 << 16  # NumPy sorts such integers by their digits


class Search:
    """Each layer is its rows, and the number of each one's parent in the layer before."""

    def __init__(self, session: Session, width: int) -> None:
        self.session, self.width, self.has_dropped = session, width, False
        self._layers: list[tuple[Words, NDArray[np.intp]]] = []
        self._layout, self._count = session.layout, 0
        self._kept: KeySet | None = None

    def run(self) -> Path:
        """Return the keys of a solution, if the beam finds one."""
        session, space = self.session, self.session.space
        rows = session.encode(list(space.starts.values()))
        costs, parents = np.zeros(len(rows)), np.zeros(len(rows), np.intp)
        sizes: list[int] = []
        while len(rows):
            if len(goals := session.all_passing(GOAL, rows)):
                goal = goals[costs[goals].argmin()]
                return self._path(rows[goal], int(parents[goal]))
            if len(sizes) == space.max_moves:
                break
            chosen = self._most_promising(
                rows, costs + session.measures_together(FIRST_EXTRA, rows)
            )
            if not len(chosen):
                break
            self._keep(rows[chosen], parents[chosen])
            sizes.append(len(chosen))
            session.budget.reach(sizes, self._count)
            space.expanded += len(chosen)
            rows, parents, prices = self._candidates()
            costs = costs[chosen][parents] + prices
        return None

    def _most_promising(self, rows: Words, ranks: NDArray[np.float64]) -> NDArray[np.intp]:
        numbers = np.flatnonzero(ranks < np.inf)
        if not len(numbers):
            return numbers
        keys: Any = ranks[numbers]
        if keys.max() < _SMALL_RANKS and (keys == (small := keys.astype(np.uint16))).all():
            keys = small
        order = numbers[keys.argsort(kind="stable")]
        for head in (order[: 2 * self.width], order):
            distinct: NDArray[np.intp] = head[
                firsts(rows.take(head, axis=0), self.session.layout.key_words)
            ]
            if len(distinct) > self.width:
                self.has_dropped = True
                break
        return distinct[: self.width]

    def _keep(self, rows: Words, parents: NDArray[np.intp]) -> None:
        self._layers.append((rows, parents))
        self._count += len(rows)
        self._layout = self.session.layout
        if self._kept is None or self._count > self._kept.capacity:
            self._rebuild()
        else:
            self._kept.insert_together(rows, self.session.workers)

    def _rebuild(self) -> None:
        session, words, places = self.session, self._layout.key_words, places_for(2 * self._count)
        session.budget.reserve(8 * words * places)
        self._kept = KeySet(self._layers[0][0][0, :words], places)
        for rows, _ in self._layers:
            self._kept.insert_together(rows, session.workers)

    def _candidates(self) -> tuple[Words, NDArray[np.intp], NDArray[np.float64]]:
        """Return the newest layer's moves to states not yet kept: rows, parents and costs."""
        out, parents = self.session.successors_together(self._layers[-1][0])
        if (layout := self.session.layout) is not self._layout:
            self._layers = [(layout.recoded(rows, self._layout), up) for rows, up in self._layers]
            self._layout = layout
            self._rebuild()
        assert self._kept is not None
        prices = out.view(np.float64)[:, -1]
        new = self._kept.absent_together(out, self.session.workers)
        new = new[prices[new] < np.inf]
        return np.ascontiguousarray(out.take(new, axis=0)[:, :-1]), parents[new], prices[new]

    def _path(self, row: Words, parent: int) -> Path:
        found = [row]
        for rows, parents in reversed(self._layers):
            found.append(rows[parent])
            parent = parents.item(parent)
        return self.session.layout.decode_keys(np.array(found[::-1]))

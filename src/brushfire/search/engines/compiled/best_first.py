"""Searches that take one state at a time, in Python's order: cheapest first, or deepest first."""

import math
from collections.abc import Hashable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.errors import NotCompilable
from brushfire.runtime.limits import Budget
from brushfire.search.compiler import ir
from brushfire.search.engines.compiled import best_first_kernels as kernels
from brushfire.search.engines.compiled import expander as native
from brushfire.search.engines.compiled import kernels as outcomes
from brushfire.search.engines.compiled.best_first_kernels import STATES
from brushfire.search.engines.compiled.codecs import Words
from brushfire.search.engines.compiled.coding import CHUNK, recoded
from brushfire.search.engines.compiled.program import Program
from brushfire.search.engines.compiled.table import places_for

A = TypeVar("A", bound=NDArray[Any])

_FIRST_MOVES = 256


def index_of(rows: Words, words: int, capacity: int, budget: Budget | None = None) -> kernels.Index:
    """Index rows by their keys, in a table with room for `capacity`."""
    places = places_for(capacity)
    index = kernels.Index(np.zeros(places, np.uint32), np.uint64(65 - places.bit_length()), words)
    for first in range(0, len(rows), 16 * CHUNK):
        if budget:
            budget.check()
        kernels.add_rows(index, rows, first, min(first + 16 * CHUNK, len(rows)))
    return index


class BestFirst:
    """A search from the start. With `ties` it keeps every best parent of a state."""

    def __init__(self, program: Program, deepest: bool = False, ties: bool = False) -> None:
        self.program, self._deepest, self._ties = program, deepest, ties
        self.frontier = kernels.Frontier(
            rows=program.encode([program.space.problem.start]),
            labels=np.zeros((1, 3)),
            first_link=np.array([-1], np.int64),
            settled=np.zeros(1, np.int64),
            heap=np.zeros((1, 4)),
            links=np.zeros((1, 2), np.int64),
            counts=np.array([1, 1, 0, 0], np.int64),
        )
        self._last = (math.inf, 0.0, 0.0)
        self._equip(_FIRST_MOVES)

    def next_goal(self) -> int | None:
        """Return the next goal's number, or `None` once no other is as good as the first."""
        program = self.program
        while True:
            frontier, lane = self.frontier, self._lane
            most = int(min(len(frontier.rows) - len(lane.out), program.space.most_states))
            outcome = kernels.settle(
                frontier, self.index, lane, self._deepest, self._ties, most, self._last
            )
            program.budget.reach([], int(frontier.counts[STATES]))
            status, top = int(lane.job[native.STATUS]), int(frontier.heap[0, 3])
            if outcome == outcomes.EXHAUSTED:
                return None
            if outcome == outcomes.STOPPED_IN_GOAL and status == native.FOUND:
                self._last = tuple(frontier.labels[top].tolist())
                kernels.pop(frontier.heap, frontier.counts)
                return top
            if outcome == kernels.INEXACT:
                raise NotCompilable(
                    "a sum of costs passes 2**53, or needs over 106 bits: use costs of like size"
                )
            if outcome == outcomes.NEEDS_ROOM:
                self._make_room()
            elif outcome != outcomes.PAUSED:
                self._settle(status, top, outcome == outcomes.STOPPED_IN_GOAL)

    def _settle(self, status: int, number: int, in_goal: bool) -> None:
        program, moves = self.program, len(self._lane.out)
        if status == ir.FULL:
            self._equip(4 * moves)
            return
        rows, layout = self.frontier.rows[: self.frontier.counts[STATES]], program.layout
        program.settle(status, program.decode(rows[[number]])[0], in_goal)
        self.frontier = self.frontier._replace(rows=recoded(rows, layout, program.layout))
        self._equip(moves)

    def _equip(self, moves: int) -> None:
        self._expander = self.program.expander  # the lane holds only its addresses
        self._lane = self._expander.lane(moves, 1)
        self._make_room()

    def _make_room(self) -> None:
        old, budget = self.frontier, self.program.budget
        states, waiting, _, links = old.counts.tolist()
        moves = len(self._lane.out)

        def grown(array: A, used: int, least: int = 0) -> A:
            if len(array) >= max(used + moves, least):
                return array
            size = least or 2 * (used + moves)
            budget.reserve(size * array[:1].nbytes)
            larger: A = np.empty_like(array, shape=(size, *array.shape[1:]))
            larger[:used] = array[:used]
            return larger

        rows = grown(old.rows, states)
        self.frontier = old._replace(
            rows=rows,
            labels=grown(old.labels, states, len(rows)),
            first_link=grown(old.first_link, states, len(rows)),
            settled=grown(old.settled, states, len(rows)),
            heap=grown(old.heap, waiting),
            links=grown(old.links, links),
        )
        if rows is not old.rows:
            budget.reserve(4 * places_for(len(rows)))
            self.index = index_of(rows[:states], self.program.layout.key_words, len(rows), budget)

    def _parents(self, number: int) -> list[int]:
        parents, link = [], self.frontier.first_link[number]
        while link >= 0:
            parent, link = self.frontier.links[link].tolist()
            parents.append(parent)
        return parents

    def path_to(self, number: int) -> list[Hashable]:
        """Return the keys from the start to a state."""
        numbers = [number]
        while numbers[-1]:
            numbers.append(self._parents(numbers[-1])[-1])
        return self.program.coding.decode_keys(self.frontier.rows[numbers[::-1]])

    def ancestors(self, numbers: list[int]) -> set[Hashable]:
        """Return the keys on all best ways to some states."""
        found, waiting = set(numbers), numbers.copy()
        while waiting:
            self.program.budget.check()
            new = set(self._parents(waiting.pop())) - found
            found |= new
            waiting += new
        return set(self.program.coding.decode_keys(self.frontier.rows[sorted(found)]))

"""The states near the start, met only as far as a listing needs: the space may be infinite."""

import heapq
import math
from collections.abc import Callable, Container, Hashable
from typing import Any

from brushfire.search.costs import Weight
from brushfire.search.problem import State
from brushfire.search.space import Space

_ORIGIN: Hashable = object()


class Neighbourhood:
    """Grows outwards from the start, which is state 0, nearest states first.

    Several starts are the first states. In a `rooted` graph they follow state 0 instead, which is
    then no real state, and has a free move to each: so every solution begins there.

    Attributes:
        states: One real state for each key, in the order met.
        successors: Each state's distinct next states, in the order of `moves`.
        weights: The weight of each of those moves.
        labels: The least weight found from the start to each state; final once it is expanded.
        depths: The moves on that lightest way.
        frontier: The states that are not yet expanded.
    """

    def __init__(
        self,
        space: Space,
        *,
        weighed: bool = False,
        max_moves: int | None = None,
        within: Container[Hashable] | None = None,
        rooted: bool = True,
        real_key: Callable[[Any], Hashable] | None = None,
    ) -> None:
        """With `max_moves`, nearness is counted in moves even if they are `weighed`.

        Where several keys stand for one of the user's states, `real_key` says for which.
        """
        self._real_key, self._real_keys = real_key, set[Hashable]()
        self.space, self.weighed = space, weighed
        self.lead = int(rooted and len(space.starts) > 1)  # the moves that only choose a start
        self.max_moves = None if max_moves is None else max_moves + self.lead
        self._within = within
        self.states: list[State] = []
        self.keys: list[Hashable] = []
        self.successors: list[list[int]] = []
        self.weights: list[list[Weight]] = []
        self.labels: list[Weight] = []
        self.depths: list[int] = []
        self.is_goal: list[bool] = []
        self.frontier: set[int] = set()
        self._numbers: dict[Hashable, int] = {}
        self._heap: list[tuple[Weight, int]] = []
        for key, state in {_ORIGIN: None}.items() if self.lead else space.starts.items():
            self._heap.append((0, self._add(state, key)))
            self.labels[-1] = 0

    def nearest(self) -> int | None:
        """Return the state that `expand` would take, or `None` if the graph is whole."""
        while self._heap and self._heap[0][1] not in self.frontier:
            heapq.heappop(self._heap)
        return self._heap[0][1] if self._heap else None

    def expand(self) -> bool:
        """Add the moves of the nearest state that lacks them. Return whether there was one."""
        here = self.nearest()
        if here is None:
            return False
        self.frontier.remove(here)
        if self.is_goal[here] or self.depths[here] == self.max_moves:
            return True
        self.space.expanded += 1
        if self.lead and here == 0:
            choices = {key: (start, 1) for key, start in self.space.starts.items()}
        else:
            choices = self.space.choices(self.states[here], self.weighed)
        for key, (after, weight) in choices.items():
            if self._within is not None and key not in self._within:
                continue
            there = self._numbers.get(key) or self._add(after, key)
            self.successors[here].append(there)
            self.weights[here].append(weight)
            label = self.labels[here] + (weight if self.max_moves is None else 1)
            if label < self.labels[there]:
                self.labels[there], self.depths[there] = label, self.depths[here] + 1
                self.states[there] = after
                heapq.heappush(self._heap, (label, there))
        return True

    def complete(self) -> "Neighbourhood":
        """Expand every state."""
        while self.expand():
            pass
        return self

    def _add(self, state: State, key: Hashable) -> int:
        number = self._numbers.setdefault(key, len(self.states))
        if number == len(self.states):
            budget = self.space.budget
            if self._real_key and key is not _ORIGIN:
                self._real_keys.add(self._real_key(key))
            budget.state_count = len(self._real_keys) if self._real_key else number + 1 - self.lead
            if budget.state_count > self.space.most_states:
                budget.check()
            self.is_goal.append(key is not _ORIGIN and self.space.is_goal(state, key))
            self.states.append(state)
            self.keys.append(key)
            self.successors.append([])
            self.weights.append([])
            self.labels.append(math.inf)
            self.depths.append(0)
            self.frontier.add(number)
        return number

"""Best-first search in Python, as quick as a dict and `heapq`."""

import math
from collections.abc import Callable, Hashable, Iterator
from heapq import heappop, heappush
from typing import Any

from brushfire.search.algorithms.best_first import Priority
from brushfire.search.costs import Units
from brushfire.search.problem import State
from brushfire.search.space import Space

# A node is its own entry in the heap. The first three items order it, and no two nodes share them.
Node = tuple[Any, Any, int, Any, int, State, Hashable, Any]
RANK, TIE, ORDER, COST, MOVES, STATE, KEY, PARENT = range(8)

_MOVES_FOR_A_STATE = 4  # a guess, which spares counting them
_STATES_BETWEEN_CHECKS = 1 << 14


class BestFirst:
    """A search from the starts. A node's `COST` is in `units`."""

    def __init__(self, space: Space, priority: Priority) -> None:
        self.space, self.priority, self.units = space, priority, Units()
        self.cutoff: Any = math.inf  # no node of this rank or more is taken
        self._known: dict[Hashable, Any] = {}  # each state's node, or with max_moves a list of them
        self._is_limited = space.max_moves < math.inf

    @property
    def count(self) -> int:
        """The number of states met."""
        return len(self._known)

    def path_to(self, node: Any) -> list[Hashable]:
        """Return the keys from a start to a node, by the best ways now known."""
        keys = [node[KEY]]
        while (node := node[PARENT]) is not None:
            node = node if self._is_limited else self._known[node[KEY]]
            keys.append(node[KEY])
        return keys[::-1]

    def taken(self, goals_only: bool) -> Iterator[Any]:
        """Yield nodes as they leave the heap, each before it is expanded."""
        space, known, units, is_limited = self.space, self._known, self.units, self._is_limited
        key_of, cost_of, max_moves = space.problem.key, space.problem.cost, space.max_moves
        is_sought: Callable[[Any], object] | None = space.problem.goal if goals_only else None
        if goals_only and space.goal_keys is not None:
            is_sought = space.goal_keys.__contains__
        tested = STATE if space.goal_keys is None else KEY
        ranked = self._ranking()
        is_plain = ranked is None and not is_limited
        heap: list[Any] = []
        self._created = 0
        for key, state in space.starts.items():
            try:
                self._offer(heap, ranked, 0, 0, state, key, None)
            except Exception as error:
                space.diagnose(error, state, lambda: self._estimate(state))  # noqa: B023
                raise
        stride = left = expanded = 0
        most = self._next_check()
        try:
            while heap:
                node = heappop(heap)
                rank, _, _, spent, moves, state, here, _ = node
                if known[here] is not node and not (
                    is_limited and any(way is node for way in known[here])
                ):
                    continue
                if left <= 0:
                    space.budget.state_count = len(known)
                    stride = left = space.pause(state, stride - left)
                left -= _MOVES_FOR_A_STATE
                try:
                    if not is_plain and rank >= self.cutoff:
                        return
                    if is_sought is None or is_sought(node[tested]):
                        yield node
                    if is_limited and moves == max_moves:
                        continue
                    expanded += 1
                    moves += 1
                    for after, cost in space.priced(state):
                        key = after if key_of is None else key_of(after)
                        if cost_of is not None:
                            if key == here:
                                continue
                            cost = cost_of(state, after)
                        if (further := units[cost]) is None:
                            continue
                        further += spent
                        old = known.get(key)
                        if old is not None and not is_limited and further > old[COST]:
                            continue
                        if not is_plain:
                            self._offer(heap, ranked, further, moves, after, key, node)
                        elif old is None or further < old[COST] or moves < old[MOVES]:
                            order = len(known) if old is None else old[ORDER]
                            new = further, moves, order, further, moves, after, key, node
                            known[key] = new
                            heappush(heap, new)
                        if old is None and len(known) > most:
                            most = self._next_check()
                except Exception as error:
                    space.diagnose(error, state, lambda: self._examine(state, goals_only))  # noqa: B023
                    raise
        finally:
            space.expanded += expanded

    def _next_check(self) -> float:
        self.space.budget.reach([], len(self._known))
        return min(self.space.most_states, len(self._known) + _STATES_BETWEEN_CHECKS)

    def _offer(
        self,
        heap: list[Any],
        ranked: Callable[[State, Any, int], Any] | None,
        cost: Any,
        moves: int,
        state: State,
        key: Hashable,
        parent: Any,
    ) -> None:
        """Open a node for a way to a state, unless that way is of no use."""
        old: Any = self._known.get(key)
        adds_cost = self.priority.adds_cost
        if self._is_limited:
            old = old or []
            if any(way[MOVES] <= moves and (not adds_cost or way[COST] <= cost) for way in old):
                return
        elif old is not None and (not adds_cost or old[COST] <= cost):
            return
        place = (cost, moves) if ranked is None else ranked(state, cost, moves)
        if place is None:
            return
        if old is None or self._is_limited:
            self._created += 1
            order = -self._created if ranked and adds_cost else self._created
        else:
            order = old[ORDER]
        node = (*place, order, cost, moves, state, key, parent)
        heappush(heap, node)
        if self._is_limited:
            rivals = [way for way in old if way[MOVES] < moves or (adds_cost and way[COST] < cost)]
            self._known[key] = [*rivals, node]
        else:
            self._known[key] = node

    def _ranking(self) -> Callable[[State, Any, int], Any] | None:
        """Return what gives a node's rank and tie, or `None` for a state that is not worth one."""
        estimate, weight, adds_cost, _ = self.priority
        if estimate is None:
            return None
        units = Units()

        def with_cost(state: State, cost: Any, _: int) -> Any:
            value = estimate(state)
            rest = units[value if weight == 1 or units[value] is None else weight * float(value)]
            return None if rest is None else (cost + rest, value)

        def alone(state: State, _: Any, moves: int) -> Any:
            rank = weight * self._estimate(state)
            return (rank, weight * moves) if rank < self.cutoff else None

        return with_cost if adds_cost else alone

    def _estimate(self, state: State) -> Any:
        estimate, name = self.priority.estimate, self.priority.estimate_name
        return estimate and self.space.measure(name, estimate, state)

    def _examine(self, state: State, goals_only: bool) -> None:
        if goals_only:
            self.space.is_goal(state, self.space.key_of(state))
        for move in self.space.best_moves(state).values():
            self._estimate(move.state)

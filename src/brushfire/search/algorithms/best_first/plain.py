"""Best-first search in Python, as quick as a dict and `heapq`."""

import math
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from heapq import heappop, heappush
from itertools import islice, repeat
from typing import Any

from brushfire.search.algorithms.best_first import Priority
from brushfire.search.algorithms.ceiling import ceiling_of
from brushfire.search.costs import Units
from brushfire.search.problem import State
from brushfire.search.space import Space

# A node ends in these items. The general search puts three before them, which order it in the heap.
MOVES, COST, STATE, KEY, PARENT = range(-5, 0)
_ORDER = 2

# Dijkstra's search orders plain ints: a cost, then the moves, then the state's number.
_NUMBER_BITS, _COST_SHIFT = 30, 60
_NUMBER = (1 << _NUMBER_BITS) - 1


class _TooFine(BaseException):
    """A cost is no whole number of units."""


class _Steps(dict[Any, Any]):
    """Maps a move's cost to what it adds to an entry of Dijkstra's search, as `Units` does."""

    def __init__(self, units: Units) -> None:
        self._units = units

    def __missing__(self, cost: Any) -> int | None:
        units = self._units[cost]
        if not isinstance(units, int | None):
            raise _TooFine
        if len(self) > len(self._units):
            self.clear()
        step = self[cost] = None if units is None else units << _COST_SHIFT | 1 << _NUMBER_BITS
        return step


class BestFirst:
    """A search from the starts. A node's `COST` is in `units`."""

    def __init__(self, space: Space, priority: Priority) -> None:
        self.space, self.priority, self._ceiling = space, priority, ceiling_of(space.max_cost)
        self.units = Units() if self._ceiling is None else self._ceiling
        self.cutoff: Any = math.inf  # no node of this rank or more is taken
        self._known: dict[Hashable, Any] = {}  # each state's entry, or with max_moves a list
        self._is_limited = space.max_moves < math.inf
        self._created = 0

    @property
    def count(self) -> int:
        """The number of states met."""
        return len(self._known)

    def path_to(self, node: Any) -> list[Hashable]:
        """Return the keys from a start to a node, by the best ways now known."""
        keys, may_improve = [node[KEY]], self.priority.estimate and not self._is_limited
        while (node := node[PARENT]) is not None:
            node = self._known[node[KEY]] if may_improve else node
            keys.append(node[KEY])
        return keys[::-1]

    def taken(self, goals_only: bool) -> Iterator[Any]:
        """Yield nodes as they leave the heap, each before it is expanded."""
        self.space.budget.layer_sizes, given = [], 0
        if self.priority.estimate is None and not self._is_limited:
            try:
                for node in self._by_cost(goals_only):
                    given += 1
                    yield node
                return
            except _TooFine:
                self._known.clear()
        yield from islice(self._by_rank(goals_only), given, None)

    def _by_cost(self, goals_only: bool) -> Iterator[Any]:
        """Do `_by_rank` for Dijkstra's search. Every operation in its loops shows in the time."""
        space, known, steps = self.space, self._known, _Steps(self.units)
        key_of, cost_of = space.successor_key, space.problem.cost
        is_sought, tests_key = space.goal_test if goals_only else (None, False)
        nodes: list[Any] = [(state, key, None) for key, state in space.starts.items()]
        heap = list(range(len(nodes)))
        known.update(zip(space.starts, heap, strict=True))
        state, get, ceiling = nodes[0][0], known.get, self._ceiling
        try:
            while heap:
                room = space.room(len(nodes))
                stride, priced = space.pause_for_states(state), space.priced
                try:
                    for _ in repeat(None, min(stride, len(heap))):
                        entry = heappop(heap)
                        if (node := nodes[number := entry & _NUMBER]) is None:
                            continue
                        nodes[number] = None  # any other entry of this state is stale
                        state, here, _ = node
                        if is_sought is None or is_sought(here if tests_key else state):
                            yield entry >> _NUMBER_BITS & _NUMBER, entry >> _COST_SHIFT, *node
                        entry |= _NUMBER  # so only a better cost or fewer moves make a lesser one
                        for after, cost in priced(state):
                            key = after if key_of is None else key_of(after)
                            if cost_of is not None:
                                if key == here:
                                    continue
                                cost = cost_of(state, after)
                            if (further := steps[cost]) is None:
                                continue
                            further += entry
                            if (old := get(key)) is None:
                                if ceiling is not None and ceiling.excludes(further >> _COST_SHIFT):
                                    continue
                                further = known[key] = further - (_NUMBER - len(nodes))
                                nodes.append((after, key, node))
                                heappush(heap, further)
                                if len(nodes) > room:
                                    room = space.room(len(nodes))
                            elif further < old:
                                further = known[key] = further - _NUMBER + (old & _NUMBER)
                                nodes[old & _NUMBER] = after, key, node
                                heappush(heap, further)
                except Exception as error:
                    space.diagnose(error, state, partial(self._examine, state, goals_only))
                    raise
        finally:
            space.expanded += nodes.count(None)

    def _by_rank(self, goals_only: bool) -> Iterator[Any]:
        space, known, units, is_limited = self.space, self._known, self.units, self._is_limited
        key_of, cost_of, max_moves = space.successor_key, space.problem.cost, space.max_moves
        is_sought, tests_key = space.goal_test if goals_only else (None, False)
        ranked, heap = self._ranking(), list[Any]()
        for key, state in space.starts.items():
            self._estimate(state)
            self._offer(heap, ranked, 0, 0, state, key, None)
        left, room = 0, space.room(len(known))
        while heap:
            node = heappop(heap)
            rank, _, _, moves, spent, state, here, _ = node
            if known[here] is not node and not (
                is_limited and any(way is node for way in known[here])
            ):
                continue
            if rank >= self.cutoff:
                return
            if not left:
                space.budget.state_count, left = len(known), space.pause_for_states(state)
            left -= 1
            try:
                if is_sought is None or is_sought(here if tests_key else state):
                    yield node
                if moves == max_moves:
                    continue
                space.expanded += 1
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
                    if old is None or is_limited or further <= old[COST]:
                        self._offer(heap, ranked, further, moves + 1, after, key, node)
                        if len(known) > room:
                            room = space.room(len(known))
            except Exception as error:
                space.diagnose(error, state, partial(self._examine, state, goals_only))
                raise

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
        if self._ceiling is not None and self._ceiling.excludes(cost):
            return
        old: Any = self._known.get(key)
        adds_cost = self.priority.adds_cost
        if self._is_limited:
            old = old or []
            if any(way[MOVES] <= moves and (not adds_cost or way[COST] <= cost) for way in old):
                return
        elif old is not None:
            is_shorter = ranked is None and moves < old[MOVES]
            if not (adds_cost and (cost < old[COST] or is_shorter)):
                return
        place = (cost, moves) if ranked is None else ranked(state, cost, moves)
        if place is None:
            return
        if old is None or self._is_limited:
            self._created += 1
            order = -self._created if ranked and adds_cost else self._created
        else:
            order = old[_ORDER]
        node = (*place, order, moves, cost, state, key, parent)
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
        units, ceiling = Units(), self._ceiling

        def with_cost(state: State, cost: Any, _: int) -> Any:
            value = estimate(state)
            rest = units[value if weight == 1 or units[value] is None else weight * float(value)]
            if rest is None or (ceiling is not None and ceiling.rules_out(cost + units[value])):
                return None
            return cost + rest, value

        def alone(state: State, cost: Any, moves: int) -> Any:
            if (rank := weight * (value := self._estimate(state))) >= self.cutoff:
                return None
            if ceiling is not None and ceiling.rules_out(cost + units[value]):
                return None
            return rank, weight * moves

        return with_cost if adds_cost else alone

    def _estimate(self, state: State) -> Any:
        estimate, name = self.priority.estimate, self.priority.estimate_name
        return estimate and self.space.measure(name, estimate, state)

    def _examine(self, state: State, goals_only: bool) -> None:
        if goals_only:
            self.space.is_goal(state, self.space.key_of(state))
        for move in self.space.best_moves(state).values():
            self._estimate(move.state)

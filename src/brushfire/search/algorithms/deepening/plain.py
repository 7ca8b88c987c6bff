"""IDA* in Python."""

import math
from collections.abc import Hashable, Iterator
from typing import Any

from brushfire.search.algorithms.best_first import Priority
from brushfire.search.algorithms.best_first.plain import COST, KEY, STATE, BestFirst
from brushfire.search.algorithms.ceiling import ceiling_of
from brushfire.search.algorithms.deepening.passes import MOST_REMEMBERED
from brushfire.search.costs import Units
from brushfire.search.engines.contract import Path
from brushfire.search.problem import State
from brushfire.search.space import Space

_BYTES_FOR_A_STATE = 2000  # several times what one takes, so that both tables leave room
_LEAST_REMEMBERED = 1 << 10


class Passes:
    """Costs and bounds are in `Units`."""

    def __init__(self, space: Space) -> None:
        self._space, self._units, self._ceiling = space, Units(), ceiling_of(space.max_cost)
        self._table: dict[Hashable, tuple[Any, int, Any]] = {}  # a way's cost, moves and pass
        self._capacity = _LEAST_REMEMBERED
        self._has_measured = False
        heuristic = space.problem.heuristic
        self._starts = []
        for key, state in space.starts.items():
            rest = self._units[space.measure("heuristic", heuristic, state) if heuristic else 0]
            if rest is not None:
                self._starts.append((rest, state, key))

    def first_bound(self) -> Any:
        return self._bound(min((rest for rest, _, _ in self._starts), default=math.inf))

    def run(self, bound: Any) -> tuple[Path, Any]:
        space, units, table, ceiling = self._space, self._units, self._table, self._ceiling
        prices = units if ceiling is None else ceiling  # a ceiling must see no estimates
        problem, max_moves = space.problem, space.max_moves
        key_of, cost_of, heuristic = problem.key, problem.cost, problem.heuristic
        beyond = min((rest for rest, _, _ in self._starts if rest > bound), default=math.inf)
        stack = [(state, key, 0, 0) for rest, state, key in reversed(self._starts) if rest <= bound]
        path: dict[Hashable, None] = {}
        left = 0
        while stack:
            state, here, spent, moves = stack.pop()
            met = table.get(here)
            if met and (met[0] < spent or (met[0] == spent and met[2] is bound)):  # noqa: SIM102
                if met[1] <= moves or max_moves == math.inf:
                    continue
            if met or len(table) < self._capacity or self._can_grow():
                table[here] = spent, moves, bound
            while len(path) > moves:
                path.popitem()
            path[here] = None
            if space.is_goal(state, here):
                return list(path), None
            if moves == max_moves:
                continue
            space.expanded += 1
            if left <= 0 or space.expanded > space.most_states:
                space.budget.reach([], space.expanded)
                left = space.pause_for_states(state)
            left -= 1
            onward = []
            try:
                for after, cost in space.priced(state):
                    key = after if key_of is None else key_of(after)
                    if key in path:
                        continue
                    if (further := prices[cost_of(state, after) if cost_of else cost]) is None:
                        continue
                    if (rest := units[heuristic(after)] if heuristic else 0) is None:
                        continue
                    further += spent
                    if ceiling is not None and ceiling.excludes(further):
                        continue
                    if further + rest <= bound:
                        onward.append((after, key, further, moves + 1))
                    elif further + rest < beyond:
                        beyond = further + rest
            except Exception as error:
                space.diagnose(error, state, lambda: self._examine(state))  # noqa: B023
                raise
            stack += reversed(onward)
        return None, self._bound(beyond)

    def scout(self) -> Iterator[Any]:
        space = self._space
        search = BestFirst(space, Priority(space.problem.heuristic))
        for node in search.taken(goals_only=False):
            if search.count > self._capacity and (not self._can_grow()):
                raise space.budget.stop("memory", "its table")
            space.expanded += 1
            yield node[COST] if space.is_goal(node[STATE], node[KEY]) else None

    def _bound(self, rank: Any) -> Any:
        is_beyond = rank == math.inf or (
            self._ceiling is not None and self._ceiling.rules_out(rank)
        )
        return None if is_beyond else rank

    def _can_grow(self) -> bool:
        """Size the tables by the memory, once a search is large enough for that to matter."""
        if self._has_measured:
            return False
        self._has_measured = True
        fitting = min(self._space.budget.room() // _BYTES_FOR_A_STATE, MOST_REMEMBERED)
        self._capacity = max(fitting, _LEAST_REMEMBERED)
        return True

    def _examine(self, state: State) -> None:
        heuristic = self._space.problem.heuristic
        for move in self._space.best_moves(state).values():
            if heuristic:
                self._space.measure("heuristic", heuristic, move.state)

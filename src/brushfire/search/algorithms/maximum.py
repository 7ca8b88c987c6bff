"""The way to the reachable state of highest score, or with a goal to the highest scoring goal.

The search goes on past goals. Without a bound it meets every state, and the way is a best one to
the nearest of the highest. With one it takes the highest bound first, and ends when none that waits
exceeds the best score; the way is then any.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from brushfire.search.algorithms.best_first import Priority
from brushfire.search.algorithms.best_first.plain import STATE, BestFirst
from brushfire.search.algorithms.breadth import Keep, plain
from brushfire.search.engines.contract import Algorithm, Path
from brushfire.search.needs import Needs
from brushfire.search.problem import Problem, State
from brushfire.search.space import Space

if TYPE_CHECKING:
    from brushfire.search.engines.memory.session import Session

_ROWS_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class MaximumByLayers(Algorithm[Path]):
    """For moves without costs, and no bound."""

    score: Callable[[State], Any]

    def needs(self, problem: Problem) -> Needs:
        return Needs(goal=problem.goal is not None, measures={"score": self.score})

    def plain(self, space: Space) -> Path:
        search, best, has_goal = plain.Breadth(space, Keep.PARENTS), None, _has_goal(space)
        while True:
            for state, key in zip(search.layer, search.keys, strict=True):
                if not has_goal or space.is_goal(state, key):
                    score = space.measure("score", self.score, state)
                    if best is None or score > best[0]:
                        best = score, key
            if not search.advance():
                return best and search.path(best[1])

    def native(self, session: "Session") -> Path:
        import numpy as np

        from brushfire.search.algorithms.breadth.native import Breadth
        from brushfire.search.engines.rule_calls import FIRST_EXTRA, GOAL

        search, best = Breadth(session, Keep.PARENTS), None
        search.finish()
        for first in range(0, search.count, _ROWS_AT_ONCE):
            rows = search.rows(first, min(first + _ROWS_AT_ONCE, search.count))
            numbers = (
                session.all_passing(GOAL, rows) if session.needs.goal else np.arange(len(rows))
            )
            if len(numbers):
                scores = session.measures(FIRST_EXTRA, rows[numbers])
                if best is None or scores.max() > best[0]:
                    best = scores.max(), first + int(numbers[scores.argmax()])
        return best and search.path_to(best[1])


@dataclass(frozen=True)
class MaximumByPriority(Algorithm[Path]):
    """Highest bound first, or with none cheapest first."""

    score: Callable[[State], Any]
    bound: Callable[[State], Any] | None

    @property
    def _priority(self) -> Priority:
        return Priority(self.bound, -1, self.bound is None, self.score)

    def needs(self, problem: Problem) -> Needs:
        return self._priority.needs(goal=problem.goal is not None)

    def plain(self, space: Space) -> Path:
        search, best = BestFirst(space, self._priority), None
        for node in search.taken(goals_only=_has_goal(space)):
            score = space.measure("score", self.score, node[STATE])
            if best is None or score > best[0]:
                best = score, node
                search.cutoff = -score if self.bound else search.cutoff
        return best and search.path_to(best[1])

    def native(self, session: "Session") -> Path:
        from brushfire.search.algorithms.best_first import native

        search = native.BestFirst(session, self._priority)
        search.next_goal()
        return None if search.best is None else search.tree.path_to(search.best)


def _has_goal(space: Space) -> bool:
    return space.problem.goal is not None

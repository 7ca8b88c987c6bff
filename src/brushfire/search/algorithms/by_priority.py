"""A solution by priority: Dijkstra's algorithm, A*, weighted A* or greedy search.

With no estimate it is a cheapest solution of fewest moves. With a heuristic that never
overestimates it is a cheapest one, or at most `weight` times as dear. States are tested for the
goal as they are taken. `Priority` says how ties are broken.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from brushfire.search.algorithms.best_first import CHEAPEST, Priority, plain
from brushfire.search.engines.contract import Algorithm, Path
from brushfire.search.needs import Needs
from brushfire.search.problem import Problem
from brushfire.search.space import Space

if TYPE_CHECKING:
    from brushfire.search.engines.memory.session import Session


@dataclass(frozen=True)
class ByPriority(Algorithm[Path]):
    priority: Priority = CHEAPEST

    def needs(self, problem: Problem) -> Needs:
        return self.priority.needs(goal=True)

    def plain(self, space: Space) -> Path:
        search = plain.BestFirst(space, self.priority)
        goal = next(search.taken(goals_only=True), None)
        return goal and search.path_to(goal)

    def native(self, session: "Session") -> Path:
        from brushfire.search.algorithms.best_first.native import BestFirst

        search = BestFirst(session, self.priority)
        goal = search.next_goal()
        return None if goal is None else search.tree.path_to(goal)

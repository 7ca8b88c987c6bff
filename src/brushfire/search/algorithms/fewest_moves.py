"""A solution of fewest moves, by breadth-first search: of those, the first in the order of moves.

States are tested for the goal as they are met.
"""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from brushfire.search.algorithms.breadth import Keep, plain
from brushfire.search.engines.contract import Algorithm, Path
from brushfire.search.needs import Needs
from brushfire.search.problem import Problem
from brushfire.search.space import Space

if TYPE_CHECKING:
    from brushfire.search.engines.memory.session import Session


class FewestMoves(Algorithm[Path]):
    def needs(self, problem: Problem) -> Needs:
        return Needs(goal=True)

    def plain(self, space: Space) -> Path:
        search = plain.Breadth(space, Keep.PARENTS, seeks_goal=True)
        search.finish()
        return _within_horizon(space, search.path(search.found[0])) if search.found else None

    def native(self, session: "Session") -> Path:
        from brushfire.search.algorithms.breadth.native import Breadth

        search = Breadth(session, Keep.PARENTS, seeks_goal=True)
        search.finish()
        if search.found is None:
            return None
        return _within_horizon(session.space, search.path_to(search.found))


def _within_horizon(space: Space, path: list[Hashable]) -> Path:
    """Return a solution. Merged states cannot hide a shorter one by parting later than it ends."""
    space.horizon = len(path)
    return path

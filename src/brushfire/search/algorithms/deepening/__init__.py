"""A cheapest solution in bounded memory, by IDA*: of those, the first in the order of `moves`.

Each pass goes depth first, as far as cost and heuristic together stay within a bound, and the next
bound is the least that was exceeded. A table of states met cuts off ways that are dearer than a
known one, or as dear and later. It may forget anything, and the result is the same.
The passes end when the bound is beyond `max_cost`.

Passes that hardly grow suggest a small space, which deepening alone would circle for very long.
Then A* runs beside it, for as long as it fits its own table. That either proves that there is no
solution, or gives the last bound at once.

Every state expanded counts towards `max_states`, however often it has been met.
"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from brushfire.search.algorithms.best_first import Priority
from brushfire.search.algorithms.deepening import plain
from brushfire.search.algorithms.deepening.passes import Passes, deepen
from brushfire.search.engines.contract import Algorithm, Path
from brushfire.search.merges import FIRST_PAIRS
from brushfire.search.needs import Needs
from brushfire.search.problem import Problem
from brushfire.search.promises.pairs import follow_from
from brushfire.search.space import Space

if TYPE_CHECKING:
    from brushfire.search.engines.memory.session import Session


@dataclass(frozen=True)
class Deepening(Algorithm[Path]):
    """Raises `OutOfPatience` before a pass that would take it beyond so many states."""

    patience: float = math.inf

    def needs(self, problem: Problem) -> Needs:
        return Priority(problem.heuristic).needs(goal=True)

    def plain(self, space: Space) -> Path:
        return self._deepen(space, plain.Passes(space))

    def native(self, session: "Session") -> Path:
        from brushfire.search.algorithms.deepening import native

        return self._deepen(session.space, native.Passes(session))

    def _deepen(self, space: Space, passes: Passes) -> Path:
        """The table holds no states, so merges are sought apart: near the starts and the path."""
        path = deepen(space, passes, self.patience)
        if space.problem.key is not None:
            near = [*space.problem.starts, *(space.replay(path).states if path else ())]
            follow_from(space, self.needs(space.problem), near, min(space.expanded, FIRST_PAIRS))
        return path

"""The frontier that takes one state at a time, by a `Priority`.

Costs are added exactly. With `max_moves`, a state is kept once for each way to it that no other
matches in both cost and moves, since the cheapest way may have too few moves left. With
`max_cost`, a way is dropped before its state is counted if it is too dear, or if the unweighted
heuristic says that it will be.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from brushfire.search.needs import Needs
from brushfire.search.problem import State


class Priority(NamedTuple):
    """Which state is next: the one of least `cost + weight * estimate(state)`.

    | Search | Takes the least of | Then | Then | A state is opened again |
    |---|---|---|---|---|
    | Dijkstra | cost | fewest moves | first met | never |
    | A* | cost and estimate | least estimate | last met | by any cheaper way |
    | greedy | estimate | fewest moves | first met | never |
    | by bound, with a weight of -1 | estimate | most moves | first met | never |

    With a `score`, the search remembers the best scoring goal, and ends when no bound exceeds that.
    """

    estimate: Callable[[State], Any] | None = None
    weight: float = 1
    adds_cost: bool = True
    score: Callable[[State], Any] | None = None

    @property
    def estimate_name(self) -> str:
        """What the user calls the estimate."""
        return "heuristic" if self.score is None else "bound"

    def needs(self, goal: bool) -> Needs:
        """Return what the native search calls."""
        rules = {self.estimate_name: self.estimate, "score": self.score}
        return Needs(True, goal, measures={name: rule for name, rule in rules.items() if rule})


CHEAPEST = Priority()

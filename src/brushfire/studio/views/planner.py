"""The ways to the goal that one method of search has found."""

import dataclasses
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple

from brushfire import search
from brushfire.runtime.limits import Budget
from brushfire.search.space import Space
from brushfire.studio.protocol import Message


@dataclass(frozen=True)
class Method:
    """Keywords of `solve`, and whether the heuristic is `"needed"`, `"used"` or `"ignored"`."""

    label: str
    heuristic: str
    options: Message = field(default_factory=dict)


def methods_for(problem: search.Problem) -> dict[str, Method]:
    """Return every method, the usual one for this problem first."""
    is_informed, has_costs = problem.heuristic is not None, Space(problem, Budget()).has_costs
    methods = {
        "astar": Method("A*", "needed"),
        "breadth": Method("Dijkstra" if has_costs else "Breadth-first", "ignored"),
        "deepening": Method("IDA*" if is_informed else "Deepening", "used", {"order": "deepening"}),
        "depth": Method("Depth-first", "ignored", {"order": "depth"}),
        "weighted": Method("Weighted A*, ×2", "needed", {"weight": 2}),
        "greedy": Method("Greedy", "needed", {"order": "greedy"}),
        "beam": Method("Beam of 100", "needed", {"order": "beam", "width": 100}),
    }
    return methods if is_informed else {"breadth": methods["breadth"], **methods}


class Onward(NamedTuple):
    """What remains from a state along one way, and what the search that `found` it reported.

    `keys[at:]` are those of the states that follow.
    """

    keys: list[Hashable]
    at: int
    moves: int
    cost: float
    found: Message

    @property
    def next(self) -> list[Hashable]:
        """The key of the next state, unless this is a goal."""
        return self.keys[self.at : self.at + 1]


class Planner:
    """`plan` has every state on a way that was found. Of two ways, the later stands."""

    def __init__(self, method: Method) -> None:
        self.method = method
        self.plan: dict[Hashable, Onward] = {}

    def solve(self, problem: search.Problem, here: Hashable, **limits: Any) -> None:
        """Search, and add the way that is found. `here` stands for the start, or for them all."""
        if self.method.heuristic == "ignored":
            problem = dataclasses.replace(problem, heuristic=None)
        if not (solution := search.solve(problem, **self.method.options, **limits)):
            return
        space = Space(problem, Budget())
        keys = list(map(space.key_of, solution.states))
        costs = space.replay(keys, weighed=False).costs
        found = {
            "method": solution.method,
            "expanded": solution.expanded,
            "length": solution.length,
            "isBest": solution.optimal,
        }
        rests = list(accumulate(map(float, reversed(costs)), initial=0.0))
        way = {
            key: Onward(keys, len(keys) - moves, moves, rests[moves], found)
            for moves, key in enumerate(reversed(keys))
        }
        way.setdefault(here, way[keys[0]]._replace(at=0))
        self.plan.update(way)

    def keys_after(self, key: Hashable) -> list[Hashable]:
        """Return the keys of the states from one to the goal."""
        onward = self.plan.get(key)
        return onward.keys[onward.at :] if onward else []

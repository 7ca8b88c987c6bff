"""The ways to the goal that one method of search has found."""

import dataclasses
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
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
    """What remains from a state. `next` holds the key of the next state, unless this is a goal."""

    next: tuple[Hashable, ...]
    moves: int
    cost: float
    is_best: bool


class Planner:
    """`plan` has every state on a way that was found, and `found` the last search's figures."""

    def __init__(self, method: Method) -> None:
        self.method = method
        self.plan: dict[Hashable, Onward] = {}
        self.found: Message | None = None

    def solve(self, problem: search.Problem, here: Hashable, **limits: Any) -> None:
        """Search, and add the way that is found. `here` stands for the start, or for them all."""
        if self.method.heuristic == "ignored":
            problem = dataclasses.replace(problem, heuristic=None)
        if not (solution := search.solve(problem, **self.method.options, **limits)):
            return
        space, plan = Space(problem, Budget()), self.plan
        keys = list(map(space.key_of, solution.states))
        costs = space.replay(keys, weighed=False).costs
        self.found = {"expanded": solution.expanded}
        plan.setdefault(keys[-1], Onward((), 0, 0, solution.optimal))
        for before, after, price in zip(keys[-2::-1], keys[:0:-1], costs[::-1], strict=True):
            rest = plan[after]
            cost = rest.cost + float(price)
            plan.setdefault(before, Onward((after,), rest.moves + 1, cost, solution.optimal))
        plan.setdefault(here, plan[keys[0]]._replace(next=(keys[0],)))

    def keys_after(self, key: Hashable) -> Iterator[Hashable]:
        """Yield the keys of the states from one to the goal."""
        while key in self.plan and self.plan[key].next:
            (key,) = self.plan[key].next
            yield key

"""How far the goal is from every state of a puzzle, where the whole graph can be had."""

import math
from collections.abc import Iterator
from typing import Any

from brushfire.search import Problem, calls
from brushfire.studio import limits
from brushfire.studio.background import Limits

UNASKED = {"max_states": limits.MOST_MEASURED_STATES, "max_seconds": limits.MOST_MEASURING_SECONDS}


class GoalDistances:
    """The least cost from each state to a goal."""

    def __init__(self, problem: Problem, keywords: Limits) -> None:
        self._graph = calls.graph(problem, **keywords)
        self._to_goal = self._graph.to_goal
        self.state_count = len(self._graph)

    def of(self, state: Any) -> float | None:
        """Return infinity at a dead end, and `None` for a state that the search never met."""
        return float(self._to_goal.get(state, math.inf)) if state in self._graph else None


def measured(problem: Problem, overrides: Limits, keywords: Limits) -> Iterator[GoalDistances]:
    """Yield the distances, as the work of a background search."""
    yield GoalDistances(problem, keywords | overrides)

"""Search over states that rules generate."""

from brushfire.search.calls import (
    check,
    count_solutions,
    distances,
    explore,
    layers,
    maximize,
    solutions,
    solve,
)
from brushfire.search.problem import Problem, any_of
from brushfire.search.results import Exploration, Solution, Verdict

__all__ = [
    "Exploration",
    "Problem",
    "Solution",
    "Verdict",
    "any_of",
    "check",
    "count_solutions",
    "distances",
    "explore",
    "layers",
    "maximize",
    "solutions",
    "solve",
]

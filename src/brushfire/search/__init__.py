"""Search over states that rules generate."""

from brushfire.search.calls import count_solutions, distances, explore, layers, solutions, solve
from brushfire.search.problem import Problem
from brushfire.search.results import Exploration, Solution

__all__ = [
    "Exploration",
    "Problem",
    "Solution",
    "count_solutions",
    "distances",
    "explore",
    "layers",
    "solutions",
    "solve",
]

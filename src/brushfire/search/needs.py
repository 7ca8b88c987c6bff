"""The rules that a search calls, besides its moves."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from brushfire.search.problem import State


class Needs(NamedTuple):
    """What must be compiled besides `moves` and `key`.

    Attributes:
        weighed: The moves' costs.
        goal: The goal.
        tests: Predicates on states, by name.
        measures: Functions from states to numbers, by name.
    """

    weighed: bool = False
    goal: bool = False
    tests: Mapping[str, Callable[[State], object]] = {}
    measures: Mapping[str, Callable[[State], Any]] = {}

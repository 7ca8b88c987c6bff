"""What can be told of rules without compiling them."""

from collections.abc import Sequence

from brushfire.search.problem import Problem, State


def may_iterate_sets(problem: Problem, met: Sequence[State]) -> bool:
    """Tell whether compiled rules may give moves in another order than Python does."""
    return False

"""Counts every simple path to a goal, exactly and without listing any.

`split` cuts the graph into blocks that can be counted apart. In each block, `race` runs two
dynamic programmes side by side: `frontier`, which suits narrow graphs, and one of `walks`, which
suit dense graphs and short paths.
"""

from brushfire.runtime.limits import Budget
from brushfire.runtime.threads import thread_count
from brushfire.search.counting.network import SOURCE, Job, Network, paced
from brushfire.search.counting.split import count_paths

__all__ = ["count_simple_paths"]


def count_simple_paths(
    successors: list[list[int]],
    is_goal: list[bool],
    max_moves: int | None,
    budget: Budget,
    *,
    native: bool | None = None,
    threads: int | None = None,
) -> int:
    """Count the paths from vertex 0 that repeat no vertex and end at the first goal they meet.

    The graph is directed, with no loops or repeated arcs. `native` demands or forbids compiled
    kernels; by default they join in once the work is large.

    >>> square = [[1, 2], [0, 2, 3], [0, 1, 3], []]
    >>> is_goal = [False, False, False, True]
    >>> count_simple_paths(square, is_goal, None, Budget())
    4
    >>> count_simple_paths(square, is_goal, 2, Budget())
    2
    """
    job = Job(budget, native, thread_count(threads))
    if is_goal[0]:
        return 1
    sink = len(successors)
    arcs = [
        [] if is_goal[vertex] else [sink if is_goal[v] else v for v in afters if v != SOURCE]
        for vertex, afters in paced(enumerate(successors), budget)
    ]
    earlier_advice = budget.advice
    budget.advice = (
        "Counting every solution is hard in general: count only the best (shortest=True or "
        f"--shortest), {'set' if max_moves is None else 'lower'} max_moves, list the first few "
        "(solutions() or --limit), or raise the limit."
    )
    tally = count_paths(Network([*arcs, []], {}, max_moves), job)
    budget.advice = earlier_advice
    return sum(tally.values())

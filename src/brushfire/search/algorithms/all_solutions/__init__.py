"""Listing and counting the solutions that repeat no state: which method serves which question.

Solutions come cheapest first, then by fewest moves, then in the order of the starts and of `moves`.
"""

import math
from collections.abc import Iterator
from contextlib import suppress

from brushfire.search.algorithms import both_ends
from brushfire.search.algorithms.all_solutions import corridors
from brushfire.search.algorithms.all_solutions.best import (
    Corridor,
    cheapest_moves,
    with_move_counter,
)
from brushfire.search.algorithms.all_solutions.listing import Listing
from brushfire.search.algorithms.all_solutions.neighbourhood import Neighbourhood
from brushfire.search.costs import MOST_MOVES
from brushfire.search.engines.choice import Run
from brushfire.search.graph.building import Build
from brushfire.search.needs import Needs
from brushfire.search.promises.pairs import follow_merges
from brushfire.search.results import Solution
from brushfire.search.space import BrokenPath, Space, Way

_LARGE_GRAPH = 20_000  # states


def listed(run: Run, shortest: bool, max_moves: int | None) -> Iterator[Solution]:
    """Yield solutions in order: the very best by the fastest engine, the rest by `Listing`."""
    weighed = run.space.has_costs
    given = -1  # the weight up to which all solutions have been given
    least = math.inf  # the most that a best solution weighs
    listing = Listing(Neighbourhood(run.space, weighed=weighed, max_moves=max_moves))
    if not weighed or max_moves is None:
        corridor = _corridor(run)
        if corridor is None:
            return
        for path in corridor.paths():
            given = corridor.graph.labels[path[-1]]
            yield _along(run, corridor.graph, path, optimal=True)
        least = _dearest_tie(given, len(path) - 1) if weighed else given
        if shortest and not weighed:
            return
        if shortest:
            listing.heaviest = _dearest_tie(given, len(path) - 1)
    if run.engine == "compiled":
        run.engine, run.note = "python", "only the very best solutions are sought natively"
    for path, weight in listing.paths():
        least = min(least, _dearest_tie(weight, len(path) - 1) if weighed else weight)
        if shortest:
            listing.heaviest = _dearest_tie(weight, len(path) - 1)
        if weight > given:
            follow_merges(run.space, Needs(weighed))
            yield _along(run, listing.graph, path, optimal=weight <= least)
    follow_merges(run.space, Needs(weighed))


def _dearest_tie(weight: int, moves: int) -> int:
    """Return the most that a path of the same cost can weigh."""
    return weight - moves + MOST_MOVES


def _along(run: Run, graph: Neighbourhood, path: list[int], optimal: bool) -> Solution:
    path, problem = path[graph.lead :], run.problem
    if problem.key is None and problem.cost is None and len(problem.parts) == 1:
        return run.solution(Way.of([graph.states[here] for here in path]), optimal)
    return run.solution(run.space.replay(graph.keys[here] for here in path), optimal)


def _corridor(run: Run) -> Corridor | None:
    """Return the cheapest solutions of fewest moves, unless there is none within `max_moves`."""
    if both_ends.applies(run.space):
        with suppress(BrokenPath):
            if not (keys := run.perform(corridors.FromBothEnds())):
                return None
            corridor = Corridor(run.space, keys)
            if len(corridor.graph.states) - corridor.graph.lead == len(keys):
                return corridor
    keys = run.perform(corridors.Cheapest() if run.space.has_costs else corridors.Shortest())
    return Corridor(run.space, keys) if keys else None


def counted(run: Run, shortest: bool, max_moves: int | None) -> int:
    """Count solutions without listing them."""
    if shortest and not run.space.has_costs:
        corridor = _corridor(run)
        return 0 if corridor is None else corridor.count()
    if not shortest:
        run.budget.advice = "Count only the shortest solutions, or set max_moves."
        return _all_within(run, max_moves)
    if run.wanted == "compiled":
        run.compile(Needs(run.space.has_costs, goal=True))
    if max_moves is None:
        graph, successors = cheapest_moves(run.space)
        return _simple_paths(run, successors, graph.is_goal, None)
    return _cheapest_within(run, max_moves)


def _all_within(run: Run, max_moves: int | None) -> int:
    """Count in the whole graph. A small one is not worth loading the kernels for."""
    graph = run.perform(Build(goal=True))
    starts = graph.layer_sizes[0]
    if len(graph) < _LARGE_GRAPH and run.engine == "python":
        successors, is_goal = graph.successors(), list(map(bool, graph.is_goal))
    else:
        from brushfire.search.graph import ways

        useful = ways.useful_states(graph, run.budget)
        count = ways.count_without_cycles(graph, useful, max_moves, run.budget)
        if count is not None:
            return count
        successors, is_goal = ways.among(graph, useful, run.budget)
    del graph
    if starts > 1:  # one more state, from which every solution begins
        successors = [[1 + there for there in each] for each in (range(starts), *successors)]
        is_goal, max_moves = [False, *is_goal], None if max_moves is None else max_moves + 1
    return _simple_paths(run, successors, is_goal, max_moves)


def _cheapest_within(run: Run, max_moves: int) -> int:
    """Count the cheapest of the solutions that have at most `max_moves` moves."""
    first = next(listed(run, True, max_moves), None)
    if first is None:
        return 0
    counting = Space(with_move_counter(run.space, max_moves), run.budget)
    graph, successors = cheapest_moves(counting, counts_moves=True)
    if not any(1 in weights for weights in graph.weights[graph.lead :]):
        return _simple_paths(run, successors, graph.is_goal, None)
    # With free moves, a cheapest walk may repeat a state. Where the limit does not raise the least
    # cost, the plain graph serves; otherwise nothing short of listing tells walks from paths.
    run.space.max_moves = math.inf
    if next(listed(run, True, None)).cost < first.cost:
        return sum(1 for _ in listed(run, True, max_moves))
    graph, successors = cheapest_moves(run.space)
    return _simple_paths(run, successors, graph.is_goal, max_moves + graph.lead)


def _simple_paths(
    run: Run, successors: list[list[int]], is_goal: list[bool], max_moves: int | None
) -> int:
    from brushfire.search.counting import count_simple_paths

    follow_merges(run.space, Needs(run.space.has_costs))
    native = {"auto": None, "python": False, "compiled": True}[run.wanted]
    return count_simple_paths(
        successors, is_goal, max_moves, run.budget, native=native, threads=run.threads
    )

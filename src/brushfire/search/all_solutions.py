"""Listing and counting: which method serves which question."""

import math
from collections.abc import Iterator

from brushfire.search.best import Corridor, cheapest_moves, with_move_counter
from brushfire.search.engines.choice import Run
from brushfire.search.graph import StateGraph
from brushfire.search.listing import Listing
from brushfire.search.problem import State
from brushfire.search.results import Solution
from brushfire.search.space import MOST_MOVES, Space


def solution(run: Run, states: list[State]) -> Solution:
    """Return the solution that passes through these states."""
    space = run.space
    return Solution(states, space.steps(states), space.total_cost(states), run.engine, run.note)


def has_two_ends(run: Run) -> bool:
    """Tell whether a shortest solution can be sought from the goal as well."""
    if not (run.problem.reversible and run.space.has_goal_state and run.problem.cost is None):
        return False
    run.space.check_reversible()
    return True


def listed(run: Run, shortest: bool, max_moves: int | None) -> Iterator[Solution]:
    """Yield solutions in order: the very best by the fastest engine, the rest by `Listing`."""
    weighed = run.problem.cost is not None
    given = -1  # the weight up to which all solutions have been given
    listing = Listing(StateGraph(run.space, weighed=weighed, max_moves=max_moves))
    if not weighed or max_moves is None:
        corridor = _corridor(run, max_moves)
        if corridor is None:
            return
        for path in corridor.paths():
            given = corridor.graph.labels[path[-1]]
            yield _along(run, corridor.graph, path)
        if shortest and not weighed:
            return
        if shortest:
            listing.heaviest = _dearest_tie(given, len(path) - 1)
    if run.engine == "compiled":
        run.engine, run.note = "python", "only the very best solutions are sought natively"
    for path, weight in listing.paths():
        if shortest:
            listing.heaviest = _dearest_tie(weight, len(path) - 1)
        if weight > given:
            yield _along(run, listing.graph, path)


def _dearest_tie(weight: int, moves: int) -> int:
    """Return the most that a path of the same cost can weigh."""
    return weight - moves + MOST_MOVES


def _along(run: Run, graph: StateGraph, path: list[int]) -> Solution:
    if run.problem.key is None:
        return solution(run, [graph.states[here] for here in path])
    return solution(run, run.space.replay(graph.keys[here] for here in path))


def _corridor(run: Run, max_moves: int | None) -> Corridor | None:
    """Return the cheapest solutions of fewest moves, unless there is none within `max_moves`."""
    run.space.max_moves = math.inf if max_moves is None else max_moves
    if has_two_ends(run):
        if not (keys := run.perform("corridor_from_both_ends")):
            return None
        # Moves out of a goal that cannot be reached need not be reversible.
        if len((corridor := Corridor(run.space, keys)).graph.states) == len(keys):
            return corridor
    keys = run.perform("corridor" if run.problem.cost is None else "cheapest_corridor")
    return Corridor(run.space, keys) if keys else None


def counted(run: Run, shortest: bool, max_moves: int | None) -> int:
    """Count solutions without listing them."""
    if shortest and run.problem.cost is None:
        corridor = _corridor(run, max_moves)
        return 0 if corridor is None else corridor.count()
    if run.wanted == "compiled":
        run.compile("everything")
    if not shortest:
        run.budget.advice = "Count only the shortest solutions, or set max_moves."
        graph = StateGraph(run.space, weighed=run.problem.cost is not None, max_moves=max_moves)
        return _simple_paths(run, graph.complete().successors, graph.is_goal, max_moves)
    if max_moves is None:
        graph, successors = cheapest_moves(run.space)
        return _simple_paths(run, successors, graph.is_goal, None)
    return _cheapest_within(run, max_moves)


def _cheapest_within(run: Run, max_moves: int) -> int:
    """Count the cheapest of the solutions that have at most `max_moves` moves."""
    first = next(listed(run, True, max_moves), None)
    if first is None:
        return 0
    graph, successors = cheapest_moves(Space(with_move_counter(run.space, max_moves), run.budget))
    if not any(1 in weights for weights in graph.weights):
        return _simple_paths(run, successors, graph.is_goal, None)
    # With free moves, a cheapest walk may repeat a state. Where the limit does not raise the least
    # cost, the plain graph serves; otherwise nothing short of listing tells walks from paths.
    if next(listed(run, True, None)).cost < first.cost:
        return sum(1 for _ in listed(run, True, max_moves))
    graph, successors = cheapest_moves(run.space)
    return _simple_paths(run, successors, graph.is_goal, max_moves)


def _simple_paths(
    run: Run, successors: list[list[int]], is_goal: list[bool], max_moves: int | None
) -> int:
    from brushfire.search.counting import count_simple_paths

    native = {"auto": None, "python": False, "compiled": True}[run.wanted]
    return count_simple_paths(
        successors, is_goal, max_moves, run.budget, native=native, threads=run.threads
    )

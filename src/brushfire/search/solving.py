"""Which algorithm `solve` uses, and what it may claim of the path that comes back."""

import dataclasses
import gc
import math
from contextlib import suppress
from typing import Any

from brushfire.runtime.checks import brief, one_of, real, whole
from brushfire.runtime.errors import InvalidInput, LimitReached
from brushfire.search import mistakes
from brushfire.search.algorithms import both_ends
from brushfire.search.algorithms.beam import Beam
from brushfire.search.algorithms.best_first import Priority
from brushfire.search.algorithms.by_priority import ByPriority
from brushfire.search.algorithms.deepening import Deepening
from brushfire.search.algorithms.deepening.passes import OutOfPatience
from brushfire.search.algorithms.depth_first import DepthFirst
from brushfire.search.algorithms.fewest_moves import FewestMoves
from brushfire.search.engines.choice import Run
from brushfire.search.engines.contract import Algorithm, Path
from brushfire.search.problem import Problem, Sharpener
from brushfire.search.results import Solution
from brushfire.search.space import BrokenPath, Space, Way

ORDERS = ("breadth", "depth", "deepening", "greedy", "beam")

_MEMORY_FOR_A_STAR = 0.85  # the rest is IDA*'s, as a process may not get back what it frees
_ROUNDING = 1e-9  # by so much of itself, a heuristic made of floats may overestimate


def chosen(problem: Problem, order: str, weight: Any, width: Any) -> Algorithm[Path]:
    """Check the arguments that choose a search, and return it."""
    one_of("order", order, ORDERS)
    heuristic = problem.heuristic
    if real("weight", weight, 1) != 1 and order != "breadth":
        raise InvalidInput(f'weight is for A*: leave out either it or order="{order}"')
    if (width is None) == (order == "beam"):
        raise InvalidInput('order="beam" and width, the states kept in each layer, go together')
    if heuristic is None and (weight != 1 or order in ("greedy", "beam")):
        asked = "weight" if weight != 1 else f'order="{order}"'
        raise InvalidInput(f"{asked} needs a heuristic: give the problem heuristic=")
    match order:
        case "depth":
            return DepthFirst()
        case "deepening":
            return Deepening()
        case "greedy":
            return ByPriority(Priority(heuristic, adds_cost=False))
        case "beam":
            return Beam(whole("width", width, 1))
    if heuristic is None and not problem._has_costs:
        return FewestMoves()
    return ByPriority(Priority(heuristic, float(weight)))


def solve(run: Run, algorithm: Algorithm[Path], order: str, weight: float) -> Solution | None:
    """Search in memory, and walk the path through the rules.

    Under `max_cost`, a search for a best solution takes over where another can settle nothing. A
    stack knows no costs. Greedy and beam search keep the first way to a state, and so may miss the
    only one that is cheap enough.
    """
    if not run.space.has_costs or run.max_cost == math.inf:
        return _search(run, algorithm, order, weight)
    if order != "depth":
        found = _search(run, algorithm, order, weight)
        if found and found.cost <= run.max_cost:
            return found
        if order in ("breadth", "deepening") and (found is None or weight == 1):
            return None
    best = _search(run, chosen(run.problem, "breadth", 1, None), "breadth", 1)
    return best if best and best.cost <= run.max_cost else None


def _search(run: Run, algorithm: Algorithm[Path], order: str, weight: float) -> Solution | None:
    space, is_best = run.space, order in ("breadth", "deepening") and weight == 1
    is_informed = run.problem.heuristic is not None and order != "depth"
    if isinstance(algorithm, FewestMoves) and both_ends.applies(space):
        with suppress(BrokenPath):
            keys = run.perform(both_ends.BothEnds())
            if keys is None:
                return None
            return run.solution(space.replay(keys), optimal=True, method="two-way breadth-first")
    if is_best and (sharpener := run.problem._sharpener):
        keys = _sharpening(run, sharpener)
    elif is_informed and order == "breadth":
        keys = _within_memory(run, algorithm)
    else:
        keys = run.perform(algorithm)
    if keys is None:
        return None
    way = run.space.replay(
        keys, is_own=isinstance(algorithm, FewestMoves) and run.engine == "python"
    )
    if is_informed and order in ("breadth", "deepening"):
        is_best &= not _overestimates(run.space, way)
    return run.solution(way, is_best, method=_method(run, order, weight, space.problem))


def _method(run: Run, order: str, weight: float, asked: Problem) -> str:
    """Name the search that found the path, which need not be the one that `chosen` gave."""
    if run.performed[-1] is Deepening:
        if asked.heuristic is None:
            return "iterative deepening"
        if run.problem is not asked:
            return "IDA* with pattern databases"
        return "A*, then IDA*" if run.performed[-2:] == [ByPriority, Deepening] else "IDA*"
    if order != "breadth":
        return {"depth": "depth-first"}.get(order, order)
    if asked.heuristic is None:
        return "Dijkstra" if asked._has_costs else "breadth-first"
    return "A*" if weight == 1 else "weighted A*"


def _within_memory(run: Run, a_star: Algorithm[Path]) -> Path:
    try:
        with run.budget.share_of_memory(_MEMORY_FOR_A_STAR):
            return run.perform(a_star)
    except LimitReached as stop:
        if stop.limit != "memory":
            raise
    gc.collect()  # the error's traceback holds the search
    return run.perform(Deepening())


def _sharpening(run: Run, sharpener: Sharpener) -> Path:
    """Deepen with the problem's heuristic and, if that takes long, with a better one.

    IDA* finds the same solution with either, so it does not matter what has been built before.
    """
    budget, problem, patience = run.budget, run.problem, sharpener.patience
    if patience >= (budget.max_states or math.inf):
        return run.perform(Deepening())
    if patience:
        with suppress(OutOfPatience):
            return run.perform(Deepening(patience))
    try:
        heuristic = sharpener.heuristic(threads=run.threads, progress=lambda _: budget.check())
    except LimitReached as stop:
        if stop.limit != "memory":
            raise
    else:
        run.take_up(dataclasses.replace(problem, heuristic=heuristic))
    if run.problem is problem:  # the tables did not fit
        gc.collect()
    return run.perform(Deepening())


def _overestimates(space: Space, way: Way) -> bool:
    """Warn if the heuristic exceeds the cost of the rest of the path anywhere on it."""
    heuristic, rest = space.problem.heuristic, 0
    assert heuristic is not None
    for state, cost in zip(way.states[::-1], [*way.costs[::-1], 0], strict=True):
        estimate = space.measure("heuristic", heuristic, state)
        is_inexact = isinstance(estimate, float) or isinstance(rest, float)
        if estimate > rest and not (is_inexact and estimate - float(rest) <= _ROUNDING * estimate):
            mistakes.warn(
                f"the heuristic gives {brief(estimate)} for the state {brief(state)}, from"
                f" which a goal costs only {brief(rest)}: it overestimates, so this solution may"
                " not be a best one"
            )
            return True
        rest += cost
    return False

"""The public searches. Each checks its arguments at the call, and then hands over to an algorithm.

All take the keywords `engine`, `threads`, `max_states`, `max_seconds`, `memory` and `progress`.
With `max_moves`, nothing that needs more moves is part of the question.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Unpack

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.memory import loading_code
from brushfire.search import mistakes, solving
from brushfire.search.algorithms import all_solutions
from brushfire.search.algorithms import layers as layering
from brushfire.search.algorithms.distances import CostDistances, MoveDistances
from brushfire.search.algorithms.explore import Explore
from brushfire.search.algorithms.invariants import Invariants, Predicate
from brushfire.search.algorithms.maximum import MaximumByLayers, MaximumByPriority
from brushfire.search.engines.choice import Lazily, Options, Run
from brushfire.search.needs import Needs
from brushfire.search.problem import Problem, State
from brushfire.search.promises.keys import refined
from brushfire.search.promises.reversals import Reversals
from brushfire.search.results import Distances, Exploration, Solution, Verdict

Folder = str | os.PathLike[str] | None


def solve(
    problem: Problem,
    order: str = "breadth",
    *,
    weight: float = 1,
    width: int | None = None,
    max_moves: int | None = None,
    workdir: Folder = None,
    client: Any = None,
    **options: Unpack[Options],
) -> Solution | None:
    """Return a best solution, or `None` once it is proved that there is none.

    With a heuristic it uses A*, and goes on by IDA* if memory would run out.

    Args:
        order: `"deepening"` gives a best solution by IDA*, in bounded memory. Any solution comes
            from `"depth"`, by a stack; from `"greedy"`, by the heuristic alone; and from `"beam"`,
            which keeps the `width` most promising states of each layer.
        weight: Multiplies the heuristic. The solution costs at most so many times the best.
        workdir: Keeps the search on disk, where it can be resumed. The heuristic is ignored.
        client: Runs the search on a Dask cluster. The heuristic is ignored.

    >>> import brushfire as bf
    >>> bf.solve(bf.Problem(0, lambda n: [n + 3, n - 5], goal=1)).states
    [0, 3, 6, 1]
    """
    is_partitioned = workdir is not None or client is not None
    run = _run_to_goal(problem, options, max_moves, refines=not is_partitioned)
    algorithm = solving.chosen(problem, order, weight, width)
    if is_partitioned and (order != "breadth" or run.space.has_costs):
        raise InvalidInput(
            "on disk or on a cluster, solve goes breadth first and counts moves:"
            " leave out costs and order, or workdir and client"
        )
    if _is_hopeless(run):
        return None
    with run.space.hashing():
        if not is_partitioned:
            return solving.solve(run, algorithm, order, weight)
        with loading_code:
            from brushfire.search.engines import scale
        keys = scale.solve(run, workdir, client)
        return None if keys is None else run.solution(run.space.replay(keys), optimal=True)


def solutions(
    problem: Problem,
    shortest: bool = False,
    max_moves: int | None = None,
    **options: Unpack[Options],
) -> Iterator[Solution]:
    """Lazily yield every solution that repeats no state.

    They come cheapest first, then by fewest moves, then in the order of `moves`. `shortest=True`
    keeps only the best of those that have at most `max_moves` moves.

    >>> import brushfire as bf
    >>> stairs = bf.Problem(0, lambda n: [n + 1, n + 2] if n < 3 else [], goal=3)
    >>> [solution.states for solution in bf.solutions(stairs)]
    [[0, 1, 3], [0, 2, 3], [0, 1, 2, 3]]
    """
    run = _run_to_goal(problem, options, max_moves)
    if _is_hopeless(run):
        return iter(())
    if run.wanted == "compiled":
        run.compile(Needs(run.space.has_costs, goal=True))
    return Lazily(run, all_solutions.listed(run, shortest, run.max_moves))


def count_solutions(
    problem: Problem,
    shortest: bool = False,
    max_moves: int | None = None,
    **options: Unpack[Options],
) -> int:
    """Return exactly how many results `solutions` would give, without listing them.

    >>> import brushfire as bf
    >>> stairs = bf.Problem(0, lambda n: [n + 1, n + 2] if n < 100 else [], goal=100)
    >>> bf.count_solutions(stairs)
    573147844013817084101
    """
    run = _run_to_goal(problem, options, max_moves)
    if _is_hopeless(run):
        return 0
    with run.space.hashing():
        return all_solutions.counted(run, shortest, run.max_moves)


def explore(
    problem: Problem,
    *,
    max_moves: int | None = None,
    workdir: Folder = None,
    client: Any = None,
    **options: Unpack[Options],
) -> Exploration:
    """Count all that can be reached, layer by layer, ignoring the goal.

    With `workdir` the search is kept on disk and can be resumed; with `client` it runs on a Dask
    cluster.

    >>> import brushfire as bf
    >>> bf.explore(bf.Problem(0, lambda n: [(n + 1) % 10, 2 * n % 10])).layer_sizes
    [1, 1, 1, 2, 3, 2]
    """
    run = _run_by_layers(problem, options, max_moves)
    with run.space.hashing():
        if workdir is None and client is None:
            layer_sizes, farthest = run.perform(Explore())
        else:
            with loading_code:
                from brushfire.search.engines import scale
            layer_sizes, farthest = scale.explore(run, workdir, client)
    return Exploration(layer_sizes, farthest, run.engine, run.note)


def layers(
    problem: Problem, *, max_moves: int | None = None, **options: Unpack[Options]
) -> Lazily[list[State]]:
    """Lazily yield the states at 0, 1, 2… moves. The space may be infinite.

    >>> import brushfire as bf
    >>> list(bf.layers(bf.Problem(1, lambda n: [2 * n, 3 * n]), max_moves=2))
    [[1], [2, 3], [4, 6, 9]]
    """
    run = _run_by_layers(problem, options, max_moves)
    return Lazily(run, layering.layers(run))


def distances(
    problem: Problem, *, max_moves: int | None = None, **options: Unpack[Options]
) -> Distances:
    """Return a read-only mapping from each reachable state to its distance from the start.

    A distance is the fewest moves or, where moves have a cost, the least cost. Compiled rules can
    read the mapping, which makes it a pattern database.

    >>> import brushfire as bf
    >>> dict(bf.distances(bf.Problem(1, lambda n: [2 * n % 7])))
    {1: 0, 2: 1, 4: 2}
    """
    run = Run(problem, options, max_moves)
    with run.space.hashing():
        store = run.perform(CostDistances() if run.space.has_costs else MoveDistances())
    return Distances(problem.key, store, run.engine, run.note)


def maximize(
    problem: Problem,
    score: Callable[[State], Any],
    *,
    bound: Callable[[State], Any] | None = None,
    max_moves: int | None = None,
    **options: Unpack[Options],
) -> Solution | None:
    """Return the solution that ends in the reachable state of highest `score(state)`.

    With a goal, only goal states count, and the result is `None` if none can be reached.
    `bound(state)` is at least any score that can be reached from there, and prunes the search.

    >>> import brushfire as bf
    >>> best = bf.maximize(bf.Problem(1, lambda n: [3 * n % 20]), score=lambda n: n)
    >>> best.score, best.states
    (9, [1, 3, 9])
    """
    run = Run(problem, options, max_moves)
    run.take_up(refined(problem))
    space = run.space
    _require_function("score", score)
    if bound is not None:
        _require_function("bound", bound)
    if problem.goal is not None and _is_hopeless(run):
        return None
    is_plain = bound is None and not space.has_costs
    with space.hashing():
        keys = run.perform(MaximumByLayers(score) if is_plain else MaximumByPriority(score, bound))
        if keys is None:
            return None
        way = space.replay(keys)
    best = space.measure("score", score, way.states[-1])
    for state in way.states if bound else ():
        if bound and (most := space.measure("bound", bound, state)) < best:
            if isinstance(most, float) and best - most <= 1e-9 * abs(most):  # rounding
                continue
            mistakes.warn(
                f"bound gives {brief(most)} for the state {brief(state)}, from which a score"
                f" of {brief(best)} can be reached: it is too low, so a higher one may be missed"
            )
            return run.solution(way, False, best)
    return run.solution(way, True, best)


def check(
    problem: Problem,
    always: Predicate | Mapping[str, Predicate] | None = None,
    *,
    deadlock: bool = False,
    max_moves: int | None = None,
    **options: Unpack[Options],
) -> Verdict:
    """Look at every reachable state, and return a verdict with a shortest way to any fault.

    `always` is a predicate that must hold, or a mapping from names to several. A failed `assert` in
    the rules is a fault too, and with `deadlock` so is a state that has no move and is no goal.

    >>> import brushfire as bf
    >>> verdict = bf.check(bf.Problem(0, lambda n: [(n + 4) % 10]), {"small": lambda n: n < 8})
    >>> bool(verdict), verdict.broken, verdict.trace.states
    (False, 'small', [0, 4, 8])
    """
    run = Run(problem, options, max_moves, heeds_costs=False)
    if isinstance(always, Mapping):
        properties = dict(always)
    else:
        properties = {} if always is None else {"always": always}
    for name, predicate in properties.items():
        _require_function(name if name == "always" else f"the property {brief(name)}", predicate)
    run.take_up(refined(problem, properties, goal=bool(deadlock)))
    with run.space.hashing():
        found = run.perform(Invariants(properties, bool(deadlock)))
        trace = None
        if found.path is not None:
            trace = run.solution(run.space.replay(found.path, weighed=False), optimal=True)
    return Verdict(
        found.broken, trace, found.state_count, found.complete, found.message, run.engine, run.note
    )


def _run_to_goal(
    problem: Problem, options: Options, max_moves: int | None, refines: bool = True
) -> Run:
    run = Run(problem, options, max_moves)
    if problem.goal is None:
        raise InvalidInput("this problem has no goal: give it goal=, or explore it instead")
    if refines:
        run.take_up(refined(problem))
    run.space.ends_at_goals = True
    return run


def _run_by_layers(problem: Problem, options: Options, max_moves: int | None) -> Run:
    run = Run(problem, options, max_moves, heeds_costs=False)
    if problem.reversible and not problem._is_built_in:
        Reversals(run.space).try_near_starts()
    return run


def _is_hopeless(run: Run) -> bool:
    return bool(run.problem.impossible) or run.space.goal_keys == frozenset()


def _require_function(name: str, rule: object) -> None:
    if not callable(rule):
        raise InvalidInput(f"{name} must be a function of a state, not {brief(rule)}")

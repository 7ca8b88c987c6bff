"""The public searches. Each checks its arguments at the call, and then hands over to an engine.

All take the keywords `engine`, `threads`, `max_states`, `max_seconds`, `memory` and `progress`.
"""

import os
import time
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeVar, Unpack

from brushfire.runtime.checks import one_of, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.memory import loading_code
from brushfire.search import all_solutions
from brushfire.search.engines.choice import Options, Run
from brushfire.search.problem import Problem, State
from brushfire.search.results import Exploration, Solution
from brushfire.search.space import BrokenPath

T = TypeVar("T")
Folder = str | os.PathLike[str] | None


def solve(
    problem: Problem,
    order: str = "breadth",
    *,
    workdir: Folder = None,
    client: Any = None,
    **options: Unpack[Options],
) -> Solution | None:
    """Return a best solution, or `None` once it is proved that there is none.

    `order="depth"` uses a stack and returns any solution. With `workdir` the search is kept on disk
    and can be resumed; with `client` it runs on a Dask cluster.

    >>> import brushfire as bf
    >>> bf.solve(bf.Problem(0, lambda n: [n + 3, n - 5], goal=1)).states
    [0, 3, 6, 1]
    """
    run = _run_to_goal(problem, options)
    one_of("order", order, ("breadth", "depth"))
    is_partitioned = workdir is not None or client is not None
    if is_partitioned and (order == "depth" or problem.cost is not None):
        raise InvalidInput(
            "on disk or on a cluster, solve goes breadth first and counts moves:"
            ' leave out cost and order="depth", or workdir and client'
        )
    if problem.impossible:
        return None
    with run.space.hashing():
        if is_partitioned:
            with loading_code:
                from brushfire.search.engines import partitioned
            states = _replayed(run, partitioned.solve(run, workdir, client))
        else:
            states = _solve_in_memory(run, order)
        return None if states is None else all_solutions.solution(run, states)


def _solve_in_memory(run: Run, order: str) -> list[State] | None:
    if order == "depth":
        return _replayed(run, run.perform("depth_first"))
    if run.problem.cost is not None:
        return _replayed(run, run.perform("cheapest"))
    if all_solutions.has_two_ends(run):
        # Moves out of a goal that cannot be reached need not be reversible.
        with suppress(BrokenPath):
            return _replayed(run, run.perform("both_ends"))
    return _replayed(run, run.perform("fewest_moves"))


def _replayed(run: Run, keys: list[Hashable] | None) -> list[State] | None:
    return None if keys is None else run.space.replay(keys)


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
    run = _run_to_goal(problem, options)
    max_moves = _checked_moves(max_moves)
    if problem.impossible:
        return iter(())
    return _lazily(run, all_solutions.listed(run, shortest, max_moves), "everything")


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
    run = _run_to_goal(problem, options)
    max_moves = _checked_moves(max_moves)
    if problem.impossible:
        return 0
    with run.space.hashing():
        return all_solutions.counted(run, shortest, max_moves)


def explore(
    problem: Problem, *, workdir: Folder = None, client: Any = None, **options: Unpack[Options]
) -> Exploration:
    """Count all that can be reached, layer by layer, ignoring the goal.

    With `workdir` the search is kept on disk and can be resumed; with `client` it runs on a Dask
    cluster.

    >>> import brushfire as bf
    >>> bf.explore(bf.Problem(0, lambda n: [(n + 1) % 10, 2 * n % 10])).layer_sizes
    [1, 1, 1, 2, 3, 2]
    """
    run = Run(problem, options)
    with run.space.hashing():
        if problem.reversible:
            run.space.check_reversible()
        if workdir is None and client is None:
            layer_sizes, farthest = run.perform("explore")
        else:
            with loading_code:
                from brushfire.search.engines import partitioned
            layer_sizes, farthest = partitioned.explore(run, workdir, client)
    return Exploration(layer_sizes, farthest, run.engine, run.note)


def layers(problem: Problem, **options: Unpack[Options]) -> Iterator[list[State]]:
    """Lazily yield the states at 0, 1, 2… moves. The space may be infinite.

    >>> import brushfire as bf
    >>> from itertools import islice
    >>> list(islice(bf.layers(bf.Problem(1, lambda n: [2 * n, 3 * n])), 3))
    [[1], [2, 3], [4, 6, 9]]
    """
    run = Run(problem, options)
    if problem.reversible:
        with run.space.hashing():
            run.space.check_reversible()
    return _lazily(run, run.layers(), "layers")


def distances(problem: Problem, **options: Unpack[Options]) -> Mapping[State, Any]:
    """Return a read-only mapping from each reachable state to its distance from the start.

    A distance is the fewest moves or, where moves have a cost, the least cost.

    >>> import brushfire as bf
    >>> dict(bf.distances(bf.Problem(1, lambda n: [2 * n % 7])))
    {1: 0, 2: 1, 4: 2}
    """
    run = Run(problem, options)
    with run.space.hashing():
        found: Mapping[State, Any] = run.perform("distances")
    return found


def _run_to_goal(problem: Problem, options: Options) -> Run:
    run = Run(problem, options)
    if problem.goal is None:
        raise InvalidInput("this problem has no goal: give it goal=, or explore it instead")
    return run


def _checked_moves(max_moves: int | None) -> int | None:
    return None if max_moves is None else whole("max_moves", max_moves, 0)


def _lazily(run: Run, results: Iterator[T], task: str) -> Iterator[T]:
    """Refuse uncompilable rules now, and keep the caller's time out of `max_seconds`."""
    if run.wanted == "compiled":
        run.compile(task)

    def timed(paused: float) -> Iterator[T]:
        with run.space.hashing():
            run.budget.excuse(time.monotonic() - paused)
            for result in results:
                run.budget.check()
                paused = time.monotonic()
                yield result
                run.budget.excuse(time.monotonic() - paused)

    return timed(time.monotonic())

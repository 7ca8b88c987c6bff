"""The public searches. Each checks its arguments at the call, and then hands over to an algorithm.

All take the keywords `engine`, `threads`, `max_states`, `max_seconds`, `memory` and `progress`.
With `max_moves`, nothing that needs more moves is part of the question.
"""

import os
from collections.abc import Callable, Iterator
from typing import Any, Unpack, cast

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.memory import loading_code
from brushfire.search import mistakes, solving
from brushfire.search.algorithms import all_solutions
from brushfire.search.algorithms import layers as layering
from brushfire.search.algorithms.distances import CostDistances, MoveDistances
from brushfire.search.algorithms.explore import Explore
from brushfire.search.algorithms.invariants import Predicate
from brushfire.search.algorithms.maximum import MaximumByLayers, MaximumByPriority
from brushfire.search.checking import (
    Naming,
    Pair,
    Properties,
    Several,
    pairs,
    predicates,
    require_function,
    verdict_on,
)
from brushfire.search.engines.choice import Lazily, Options, Run
from brushfire.search.graph.game import Game, Outcome
from brushfire.search.graph.state_graph import StateGraph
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
    max_cost: Any = None,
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
        max_cost: Nothing dearer is part of the question. Without costs, each move costs 1.
        workdir: Keeps the search on disk, where it can be resumed. The heuristic is ignored.
        client: Runs the search on a Dask cluster. The heuristic is ignored.

    >>> import brushfire as bf
    >>> bf.solve(bf.Problem(0, lambda n: [n + 3, n - 5], goal=1)).states
    [0, 3, 6, 1]
    """
    is_partitioned = workdir is not None or client is not None
    run = _run_to_goal(problem, options, max_moves, refines=not is_partitioned)
    run.limit_cost(max_cost)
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
        if keys is None:
            return None
        return run.solution(run.space.replay(keys), optimal=True, method="breadth-first")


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
    problem: Problem,
    *,
    max_moves: int | None = None,
    max_cost: Any = None,
    **options: Unpack[Options],
) -> Distances:
    """Return a read-only mapping from each reachable state to its distance from the start.

    A distance is the fewest moves or, where moves have a cost, the least cost. Compiled rules can
    read the mapping, which makes it a pattern database. With `max_cost` it holds only the states
    that are no farther than that, so the space may be infinite.

    >>> import brushfire as bf
    >>> dict(bf.distances(bf.Problem(1, lambda n: [2 * n % 7])))
    {1: 0, 2: 1, 4: 2}
    >>> dict(bf.distances(bf.Problem(0, lambda n: [n + 1], cost=lambda _, n: n), max_cost=6))
    {0: 0, 1: 1, 2: 3, 3: 6}
    """
    run = Run(problem, options, max_moves)
    run.limit_cost(max_cost)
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
    require_function("score", score)
    if bound is not None:
        require_function("bound", bound)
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
    always: Several[Predicate] = None,
    *,
    deadlock: bool = False,
    sometimes: Several[Predicate] = None,
    eventually: Several[Predicate] = None,
    leads_to: Several[Pair] = None,
    fair: Naming = None,
    strongly_fair: Naming = None,
    max_moves: int | None = None,
    **options: Unpack[Options],
) -> Verdict:
    """Look at every reachable state, and return a verdict with a short way to any fault.

    A property may be given bare, or as several in a list or in a mapping from their names. A failed
    `assert` in the rules is a fault too. A run goes on for ever, or ends where it has no move.

    Args:
        always: Every state has it.
        deadlock: Whether a state that has no move and is no goal is a fault.
        sometimes: Some state has it.
        eventually: Every run meets a state that has it.
        leads_to: `(p, q)`: in every run, a state with `p` has `q`, or a later one has.
        fair: `fair(label)` names the process that makes a move, or is `None`. A run is left out if
            some process can always move from some point on, and never does.
        strongly_fair: The same, if it can move again and again.

    >>> import brushfire as bf
    >>> verdict = bf.check(bf.Problem(0, lambda n: [(n + 4) % 10]), {"small": lambda n: n < 8})
    >>> bool(verdict), verdict.broken, verdict.trace.states
    (False, 'small', [0, 4, 8])
    >>> verdict = bf.check(bf.Problem(1, lambda n: [2 * n % 12]), eventually=lambda n: n == 0)
    >>> verdict.trace.states, verdict.loop
    ([1, 2, 4, 8, 4], 2)
    """
    properties = Properties(
        predicates("always", always),
        bool(deadlock),
        predicates("sometimes", sometimes),
        predicates("eventually", eventually),
        pairs(leads_to),
        fair,
        strongly_fair,
    )
    options = _in_memory("check", options)
    return verdict_on(Run(problem, options, max_moves, heeds_costs=False), properties)


def graph(problem: Problem, **options: Unpack[Options]) -> StateGraph:
    """Return the graph of all that can be reached, going on past goals.

    >>> import brushfire as bf
    >>> g = bf.graph(bf.Problem(1, lambda n: [2 * n, n + 3] if n < 5 else [], goal=8))
    >>> list(g.states), list(g.dead_ends), g.to_goal[1]
    ([1, 2, 4, 5, 8, 7], [5, 7], 2)
    """
    return StateGraph(Run(problem, _whole("graph", options)))


def solve_game(
    problem: Problem, outcome: Outcome | None = None, **options: Unpack[Options]
) -> Game:
    """Return who wins each position of a game in which two players move in turn.

    `outcome(state)` is 1, -1 or 0 for the player to move once the game is over, and `None` before.
    To have no move is to lose, and play for ever is a draw. A move to the same state is a pass.
    A built-in game brings its own `outcome`.

    >>> import brushfire as bf
    >>> game = bf.solve_game(bf.Problem(7, lambda n: [n - k for k in (1, 2) if k <= n]))
    >>> game.value, game.length, game.best_moves(7)
    (1, 5, [6])
    """
    run = Run(problem, _whole("solve_game", options), heeds_costs=False)
    if outcome is not None:
        require_function("outcome", outcome)
    return Game(run, outcome or getattr(problem, "outcome", None))


def _whole(call: str, options: Any) -> Options:
    if options.pop("max_moves", None) is not None:
        raise InvalidInput(
            f"{call} takes no max_moves, as the edge of a search that was cut short would pass for"
            " dead ends: set max_states to bound its work"
        )
    return _in_memory(call, options)


def _in_memory(call: str, options: Any) -> Options:
    for name in "workdir", "client":
        if options.pop(name, None) is not None:
            raise InvalidInput(f"{call} takes no {name}, as it works in this process's memory")
    return cast(Options, options)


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

"""Each algorithm against a naive oracle on random graphs. Both engines must give one result."""

import dataclasses
import math
import multiprocessing
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

import pytest

import brushfire as bf
from brushfire.search.algorithms.deepening import native as deepening
from brushfire.search.engines.memory import session
from tests.search.problems import PROBLEMS, lattice, sliding
from tests.search.worlds import World

PRICES = {
    "unit": None,
    "whole": [0, 0, 1, 2, 5, 2000],
    "float": [0.0, 0.25, 1.5, 2.0, 3.75, math.inf],
}
LIMITS = (None, 2)
ENGINES = ["python", "compiled"]


@cache
def _world(kind):
    return World(kind, PRICES[kind], graphs=20)


@pytest.fixture(params=PRICES)
def world(request):
    return _world(request.param)


def both(call, *arguments, **options):
    """Return what a call gives, or the limit that it meets, in each engine alike."""
    found = []
    for engine in ENGINES:
        try:
            found.append(call(*arguments, **options, engine=engine))
        except bf.LimitReached as stop:
            found.append(stop.limit)
        assert getattr(found[-1], "engine", engine) == engine
    assert found[0] == found[1]
    return found[0]


def cases(world):
    return [(graph, most) for graph in range(world.graphs) for most in LIMITS]


@pytest.mark.parametrize("informed", [False, True])
@pytest.mark.parametrize("order", ["breadth", "deepening"])
def test_best_solutions_are_best(world, order, informed):
    for graph, most in cases(world):
        found = both(bf.solve, world.problem(graph, informed), order, max_moves=most)
        assert (found and found.cost) == world.best_cost(world.starts[graph], most)
        if found:
            world.verify(found, graph, most)
            assert found.optimal


@pytest.mark.parametrize(
    "how",
    [{"order": "depth"}, {"order": "greedy"}, {"weight": 2.5}, {"order": "beam", "width": 99}],
)
def test_other_orders_find_a_solution_if_there_is_one(world, how):
    for graph, most in cases(world):
        found = both(bf.solve, world.problem(graph, True), **how, max_moves=most)
        best = world.best_cost(world.starts[graph], most)
        assert (found is None) == (best is None)
        if found:
            world.verify(found, graph, most)
            assert world.ends[found.states[-1]]
            assert not found.optimal
            assert "weight" not in how or found.cost <= 2.5 * best


def test_a_beam_that_has_dropped_states_never_claims_that_there_is_no_solution(world):
    outcomes = set()
    for graph in range(world.graphs):
        found = both(bf.solve, world.problem(graph, True), "beam", width=1)
        outcomes.add(type(found))
        assert found or world.best_cost(world.starts[graph]) is None
    assert bf.Solution in outcomes


def test_a_beam_keeps_the_most_promising():
    table, guesses = [[1, 2, 3], [], [4], [5], [], []], [0, 0, 1, 2, 0, 0]
    problem = bf.Problem(0, lambda n: table[n], 5, heuristic=lambda n: guesses[n])
    found = [both(bf.solve, problem, "beam", width=width) for width in (1, 2, 3)]
    assert (found[:2], found[2].states) == (["width"] * 2, [0, 3, 5])


def test_layers_and_distances_begin_at_every_start_and_end_at_max_moves(world):
    for graph, most in cases(world):
        problem, starts = world.problem(graph), world.starts[graph]
        layers = world.layers(starts)[: most and most + 1]
        assert both(lambda **how: list(bf.layers(problem, max_moves=most, **how))) == layers  # noqa: B023
        assert both(bf.explore, problem, max_moves=most).layer_sizes == list(map(len, layers))
        pairs = both(lambda **how: list(bf.distances(problem, max_moves=most, **how).items()))  # noqa: B023
        assert (dict(pairs), len(pairs)) == (world.costs(starts, most), len(dict(pairs)))


@pytest.mark.parametrize("shortest", [False, True])
def test_solutions_are_listed_and_counted_from_every_start(world, shortest):
    for graph, most in cases(world):
        problem = world.problem(graph)
        paths = [
            each for each in world.paths(world.starts[graph]) if len(each[0]) <= (most or 99) + 1
        ]
        paths.sort(key=lambda each: (each[1], len(each[0])))
        wanted = [(path, cost == paths[0][1]) for path, cost in paths]
        wanted = [each for each in wanted if each[1] or not shortest]
        listed = both(lambda **how: list(bf.solutions(problem, shortest, most, **how)))  # noqa: B023
        assert [(solution.states, solution.optimal) for solution in listed] == wanted
        assert both(bf.count_solutions, problem, shortest, most) == len(wanted)


@pytest.mark.parametrize("has_goal", [False, True])
@pytest.mark.parametrize("is_bounded", [False, True])
def test_the_highest_score_is_found(world, has_goal, is_bounded):
    bound = world.bound if is_bounded else None
    for graph, most in cases(world):
        problem, costs = world.problem(graph, goal=has_goal), world.costs(world.starts[graph], most)
        scores = [world.scores[state] for state in costs if world.ends[state] or not has_goal]
        found = both(bf.maximize, problem, world.score, bound=bound, max_moves=most)
        assert (found and found.score) == max(scores, default=None)
        if found:
            world.verify(found, graph, most)
            assert (found.optimal, world.scores[found.states[-1]]) == (True, found.score)
            assert is_bounded or found.cost == costs[found.states[-1]]


@pytest.mark.parametrize("deadlock", [False, True])
def test_a_check_finds_a_nearest_fault(deadlock):
    world = _world("unit")
    scores, table = world.scores, world.table

    def moves(here):
        assert scores[here] != 3, "three"
        return [to for to, _, _ in table[here]]

    def faults(here):
        is_stuck = deadlock and not world.ends[here] and {to for to, *_ in table[here]} <= {here}
        found = {"low": scores[here] < -7, "high": scores[here] > 8, "assert": scores[here] == 3}
        return {name for name, is_so in (found | {"deadlock": is_stuck}).items() if is_so}

    always, met = {"low": lambda n: scores[n] >= -7, "high": lambda n: scores[n] <= 8}, set()
    for graph, most in cases(world):
        problem = dataclasses.replace(world.problem(graph), moves=moves, yields="state")
        verdict = both(bf.check, problem, always, deadlock=deadlock, max_moves=most)
        every = world.layers(world.starts[graph])
        layers = every[: most and most + 1]
        depths = [depth for depth, layer in enumerate(layers) if any(map(faults, layer))]
        met.add(verdict.broken)
        assert bool(verdict) == verdict.holds == (not depths)
        if depths:
            assert verdict.trace.length == depths[0]
            assert verdict.broken in faults(verdict.trace.states[-1])
            assert (verdict.broken == "assert") == ("three" in (verdict.message or ""))
        else:
            assert (verdict.trace, verdict.complete) == (None, layers == every)
            assert verdict.state_count == sum(map(len, layers))
    assert {"low", "assert"} <= met
    assert ("deadlock" in met) == deadlock


def manhattan(board, width=3):
    return sum(
        abs(cell // width - tile // width) + abs(cell % width - tile % width)
        for cell, tile in enumerate(board)
        if tile
    )


EIGHT = dataclasses.replace(
    sliding(3, 3), start=(8, 7, 6, 0, 4, 1, 2, 5, 3), goal=tuple(range(9)), heuristic=manhattan
)


@pytest.mark.native
@pytest.mark.parametrize("how", [{"order": "deepening"}, {"order": "beam", "width": 300}, {}])
def test_the_hardest_eight_puzzle_has_one_solution_on_any_threads(how, monkeypatch):
    monkeypatch.setattr(deepening, "_SHARED_WORK", 1)
    monkeypatch.setattr(deepening, "_TASKS_FOR_A_THREAD", 8)
    monkeypatch.setattr(session, "_LEAST_SHARE", 16)
    expected = bf.solve(EIGHT, **how, engine="python")
    assert expected.length == 31  # Reinefeld, IJCAI 1993
    for threads in (1, 2, 5):
        assert bf.solve(EIGHT, **how, engine="compiled", threads=threads) == expected


@pytest.mark.native
@pytest.mark.parametrize("engine", ENGINES)
def test_deepening_ends_on_a_finite_space_with_no_solution(engine):
    assert bf.solve(sliding(2, 3, goal=(0, 2, 1, 3, 4, 5)), "deepening", engine=engine) is None
    assert bf.solve(lattice(40, goal=(-1, -1)), "deepening", engine=engine) is None
    free = lattice(20, goal=(-1, -1), cost=lambda *_: 0)
    assert bf.solve(free, "deepening", engine=engine) is None


@pytest.mark.native
@pytest.mark.parametrize("name", ["late jump with costs", "many moves", "symmetry", "overflow"])
def test_every_order_copes_with_wider_states_and_many_moves(name, monkeypatch):
    monkeypatch.setattr(deepening, "_SHARED_WORK", 1)
    problem = dataclasses.replace(PROBLEMS[name], heuristic=lambda state: 0)
    for how in ({}, {"order": "deepening"}, {"order": "greedy"}, {"order": "beam", "width": 2000}):
        assert both(bf.solve, problem, **how, threads=2).length > 0


def test_long_queues_keep_the_order_of_python():
    def price(before, after):
        return (after[0] * 7 + after[1] * after[1]) % 5

    plain = lattice(70, goal=(69, 60), cost=price)
    least = dict(both(lambda **how: list(bf.distances(plain, **how).items())))
    for cell, cost in least.items():  # Bellman's equation
        assert cell == (0, 0) or cost == min(least[b] + price(b, cell) for b in plain.moves(cell))
    informed = dataclasses.replace(plain, heuristic=lambda cell: (abs(69 - cell[0])) // 9)
    assert both(bf.solve, informed).cost == least[69, 60]


@pytest.mark.native
@pytest.mark.parametrize("engine", ENGINES)
def test_a_star_goes_on_by_deepening_when_memory_runs_out(engine):
    """In a new process: this one may hold enough freed memory to search without gaining any."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(run_out_of_memory, engine).result()


def run_out_of_memory(engine):
    depth = {"python": 17, "compiled": 21}[engine]
    tree = bf.Problem(1, lambda n: [2 * n, 2 * n + 1], 2**depth, heuristic=lambda n: 0)
    with pytest.raises(bf.LimitReached, match="memory"):
        bf.solve(tree, "greedy", memory="16MB", engine=engine)
    found = bf.solve(tree, memory="16MB", engine=engine)
    assert found.method == "A*, then IDA*"
    assert (found.length, found.optimal) == (depth, True)


@pytest.mark.native
def test_a_few_states_that_need_python_do_not_end_any_native_search():
    def odd(n):
        return (1 << 900 + n) % 7 * 0 if n % 97 == 50 else 0

    def moves(n):
        return [(n * 3 + odd(n)) % 1009, (n + 1) % 1009]

    problem = bf.Problem(0, moves, lambda n: n + odd(n) == 923, heuristic=odd)
    for how in ({}, {"order": "deepening"}, {"order": "depth"}, {"order": "beam", "width": 999}):
        assert both(bf.solve, problem, **how).states[-1] == 923
    assert both(bf.explore, problem).state_count == 1009
    assert both(partial(bf.maximize, score=lambda n: n + odd(n)), problem).score == 923
    assert both(bf.check, problem, lambda n: odd(n) == 0, deadlock=True).state_count == 1009


def test_states_of_any_kind_go_through_every_search():
    def swaps(row):
        for at in range(len(row) - 1):
            yield f"swap {at}", [*row[:at], row[at + 1], row[at], *row[at + 2 :]], 1 + at % 2

    def misplaced(row):
        return sum(letter != "abcde"[at] for at, letter in enumerate(row)) // 2

    problem = bf.Problem(
        bf.any_of([list("edcba"), list("decab")]),
        swaps,
        bf.any_of([list("abcde")]),
        yields="label, state, cost",
        heuristic=misplaced,
        key=tuple,
    )
    least = both(bf.solve, dataclasses.replace(problem, heuristic=None)).cost
    assert [both(bf.solve, problem, order).cost for order in ("breadth", "deepening")] == [
        least
    ] * 2
    for how in ({"order": "depth"}, {"order": "greedy"}, {"order": "beam", "width": 9}):
        assert both(bf.solve, problem, **how).states[-1] == list("abcde")
    assert both(bf.check, problem, lambda row: row[0] != "a").trace.length == 3


def test_compiled_rules_read_distances_from_either_engine():
    def blurred(board):
        return tuple(min(tile, 4) for tile in board)

    puzzle = sliding(2, 3, goal=(5, 4, 0, 2, 1, 3))
    for engine in ENGINES:
        table = bf.distances(bf.Problem(blurred(puzzle.goal), puzzle.moves), engine=engine)
        guided = dataclasses.replace(puzzle, heuristic=lambda s, table=table: table[blurred(s)])
        assert both(bf.solve, guided).length == bf.solve(puzzle).length


def test_both_ends_begin_at_every_start_and_every_goal():
    starts, goals = bf.any_of([(0, 0), (9, 0), (0, 0)]), bf.any_of([(0, 20), (12, 12), (11, 13)])
    problem = dataclasses.replace(lattice(25, reversible=True), start=starts, goal=goals)
    found = both(bf.solve, problem)
    assert (found.states[0], found.length) == ((9, 0), 15)
    assert [both(bf.solve, problem, max_moves=most) for most in (14, 15)] == [None, found]
    assert both(bf.count_solutions, problem, True) == math.comb(15, 3) + math.comb(15, 2)


@pytest.mark.native
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("limit", [{"max_states": 500}, {"max_seconds": 0.05}])
def test_every_search_of_an_endless_space_meets_its_limits(engine, limit):
    endless = dataclasses.replace(lattice(10**9), goal=(-1, -1), heuristic=min)
    calls = [
        partial(bf.solve, order=order) for order in ("breadth", "depth", "deepening", "greedy")
    ]
    calls += [partial(bf.solve, order="beam", width=50), partial(bf.maximize, score=sum), bf.check]
    for call in calls:
        with pytest.raises(bf.LimitReached) as caught:
            call(endless, **limit, engine=engine)
        assert caught.value.limit in limit


_WIDE_BEAM = """
import brushfire as bf
def flips(stack): return [stack[:top][::-1] + stack[top:] for top in range(2, 15)]
start, goal = (3, 9, 1, 12, 5, 0, 7, 13, 2, 10, 6, 11, 4, 8), tuple(range(14))
problem = bf.Problem(start, flips, goal, heuristic=lambda stack: int(stack[0] != 0))
try: bf.solve(problem, "beam", width=50, engine="compiled", max_moves=3)
except bf.LimitReached: pass
def held(name): return int(open("/proc/self/status").read().split(name + ":")[1].split()[0])
before = held("VmRSS")
try: bf.solve(problem, "beam", width=3_000_000, memory="{}MB", engine="compiled")
except bf.LimitReached as stop: print(stop.limit, (held("VmHWM") - before) * 1024)
"""


@pytest.mark.native
@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak from /proc")
@pytest.mark.parametrize("megabytes", [60, 200])
def test_a_beam_stays_within_its_memory(megabytes):
    program = _WIDE_BEAM.format(megabytes)
    limit, peak = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert limit == "memory"
    assert int(peak) <= megabytes * 10**6

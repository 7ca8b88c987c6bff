"""`max_cost` against a naive oracle, in every order and in both engines."""

import dataclasses
import math
import random
from decimal import Decimal
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

import brushfire as bf
from brushfire.search import solving
from brushfire.search.algorithms.by_priority import ByPriority
from brushfire.search.engines.choice import Run
from tests.search.worlds import World

ENGINES = ["python", "compiled"]
PRICES = {
    "unit": None,
    "whole": [0, 1, 1, 2, 5, 9],
    "float": [0.0, 0.1, 0.2, 0.3, 0.7, 1, math.inf],
    "fraction": [0, Fraction(1, 10), Fraction(1, 3), Fraction(1, 5), 1],
    "decimal": [Decimal(0), Decimal("0.1"), Decimal("0.2"), Decimal("0.7"), Decimal(1)],
}
COMPILED = ("unit", "whole", "float")
ORDERS = {
    "breadth": {},
    "deepening": {"order": "deepening"},
    "weighted": {"weight": 3},
    "depth": {"order": "depth"},
    "greedy": {"order": "greedy"},
    "beam": {"order": "beam", "width": 99},
}
every_order = pytest.mark.parametrize("how", ORDERS.values(), ids=ORDERS)
every_engine = pytest.mark.parametrize("engine", ENGINES)


@cache
def _world(kind):
    return World(f"max_cost {kind}", PRICES[kind], graphs=20)


def least_costs(world, graph, max_moves):
    """Walk every way that repeats no state, and add its costs as a solution reports them."""
    least = {}

    def extend(path, costs):
        cost = math.fsum(costs) if any(isinstance(c, float) for c in costs) else sum(costs)
        least[path[-1]] = min(cost, least.get(path[-1], cost))
        for there, price, _ in world.table[path[-1]] if len(costs) != max_moves else ():
            if there not in path and price < math.inf:
                extend([*path, there], [*costs, price])

    for start in world.starts[graph]:
        extend([start], [])
    return least


def bounds_near(cost):
    """A cost itself, the floats about it, and bounds that leave room for other ways."""
    near = float(cost)
    return [cost, near, math.nextafter(near, 0), Fraction(cost) + Fraction(1, 3), cost + 2]


def alike(kind, call, *arguments, **options):
    found = call(*arguments, **options, engine="python")
    if kind in COMPILED:
        assert call(*arguments, **options, engine="compiled") == found
    return found


@pytest.mark.parametrize("kind", PRICES)
def test_distances_hold_exactly_the_states_within_the_bound(kind):
    world, dice = _world(kind), random.Random(kind)
    for graph in range(world.graphs):
        for most in None, 2:
            least = least_costs(world, graph, most)
            for bound in bounds_near(dice.choice(list(least.values()))):
                found = alike(
                    kind, bf.distances, world.problem(graph), max_moves=most, max_cost=bound
                )
                assert dict(found) == {s: cost for s, cost in least.items() if cost <= bound}


@pytest.mark.parametrize("kind", PRICES)
@every_order
def test_a_solution_is_found_just_if_one_is_within_the_bound(kind, how):
    world = _world(kind)
    needs_heuristic = "weight" in how or how.get("order") in ("greedy", "beam")
    for graph in range(world.graphs):
        problem = world.problem(graph, informed=needs_heuristic or graph % 2)
        for most in None, 2:
            least = least_costs(world, graph, most)
            best = min((cost for s, cost in least.items() if world.ends[s]), default=math.inf)
            for bound in bounds_near(best) if best < math.inf else [3]:
                found = alike(kind, bf.solve, problem, **how, max_moves=most, max_cost=bound)
                assert (found is not None) == (best <= bound)
                if found:
                    assert found.cost <= bound
                    assert found.length <= (most or math.inf)
                    assert found.cost == best or not found.optimal
                    assert found.optimal or how not in ({}, {"order": "deepening"})


def steps(n):
    return [(n + 1, 2), (n - 1, 3), (n + 1000, 50)]


def no_idea(n):
    return 0


LINE = bf.Problem(0, steps, 5, yields="state, cost", heuristic=no_idea)


@every_engine
def test_distances_end_on_an_infinite_space_and_count_no_state_beyond(engine):
    found = bf.distances(LINE, max_cost=6, max_states=6, engine=engine)
    assert list(found.items()) == [(0, 0), (1, 2), (-1, 3), (2, 4), (-2, 6), (3, 6)]
    with pytest.raises(bf.LimitReached):
        bf.distances(LINE, max_cost=6, max_states=5, engine=engine)


@every_engine
@every_order
def test_solve_ends_on_an_infinite_space_and_counts_no_state_beyond(engine, how):
    most_states = None if how.get("order") == "deepening" else 8
    assert bf.solve(LINE, **how, max_cost=9.99, max_states=most_states, engine=engine) is None
    assert bf.solve(LINE, **how, max_cost=10, engine=engine).cost == 10


@every_engine
@pytest.mark.parametrize("name", [name for name in ORDERS if name != "depth"])
def test_the_heuristic_rules_states_out(engine, name):
    far = bf.Problem(0, lambda n: [n + 1, n - 1], 500, heuristic=lambda n: abs(500 - n))
    assert bf.solve(far, **ORDERS[name], max_cost=499, max_states=1, engine=engine) is None


@every_engine
@every_order
def test_a_cheap_way_that_is_met_late_is_not_lost(engine, how):
    roads = [[(2, 5), (1, 1)], [(2, 1)], [(3, 1)], [(4, 3)], []]
    guesses = [0, 4, 0, 0, 0]
    problem = bf.Problem(
        0, lambda n: roads[n], 4, yields="state, cost", heuristic=lambda n: guesses[n]
    )
    assert bf.solve(problem, **how, max_cost=6, engine=engine).states == [0, 1, 2, 3, 4]


@every_engine
@every_order
def test_a_heuristic_that_is_rounded_up_loses_no_solution(engine, how):
    problem = bf.Problem(
        0, lambda n: [n + 1], 9, cost=lambda *_: 0.1, heuristic=lambda n: (9 - n) * 0.10000000001
    )
    assert bf.solve(problem, **how, max_cost=0.9, engine=engine).cost == 0.9


@every_order
@pytest.mark.parametrize(
    ("costs", "within", "beyond"),
    [
        ([0.1, 0.2], 0.1 + 0.2, 0.3),
        ([0.1, 0.2, 0.3], 0.6, Fraction(599, 1000)),
        ([0.1], 0.1, Decimal("0.1")),
        ([Fraction(1, 10)] * 3, Decimal("0.3"), 0.3),
        ([Decimal(2) / 3] * 3, 2, Decimal(2) - Decimal("1e-27")),
        ([Fraction(1, 10), 0.7], 0.1 + 0.7, math.nextafter(0.1 + 0.7, 0)),
        ([10**30, 1], 10**30 + 1, 10**30),
        ([5e-324] * 2, 1e-323, 5e-324),
    ],
)
def test_the_reported_cost_decides(how, costs, within, beyond):
    def moves(n):
        return [(n + 1, cost) for cost in costs[n : n + 1]]

    problem = bf.Problem(0, moves, len(costs), yields="state, cost", heuristic=no_idea)
    assert bf.solve(problem, **how, max_cost=within).length == len(costs)
    assert bf.solve(problem, **how, max_cost=beyond) is None
    assert max(bf.distances(problem, max_cost=beyond).values()) <= beyond


def test_small_steps_beyond_a_huge_bound_are_not_taken():
    problem = bf.Problem(0, lambda n: [n + 1], -1, cost=lambda n, _: 1 if n else 10**400)
    assert list(bf.distances(problem, max_cost=10**400 + 1)) == [0, 1, 2]
    assert bf.solve(problem, "deepening", max_cost=10**400 + 1) is None


@every_engine
def test_a_beam_that_has_dropped_states_proves_nothing(engine):
    with pytest.raises(bf.LimitReached, match="width"):
        bf.solve(LINE, "beam", width=1, max_cost=9, engine=engine)


@every_engine
def test_deepening_keeps_the_bound_when_a_star_runs_out_of_memory(engine, monkeypatch):
    def run_out(self, where):
        raise where.budget.stop("memory", "a test")

    monkeypatch.setattr(ByPriority, "plain", run_out)
    monkeypatch.setattr(ByPriority, "native", run_out)
    assert bf.solve(LINE, max_cost=9, engine=engine) is None
    assert bf.solve(LINE, max_cost=10, engine=engine).cost == 10


@every_engine
def test_a_sharpened_search_keeps_the_bound(engine):
    class Sharpener:
        patience = 0

        def heuristic(self, **options):
            return lambda n: 2 * max(5 - n, 0)

    for bound, cost in (9, None), (10, 10):
        run = Run(LINE, {"engine": engine})
        run.limit_cost(bound)
        keys = solving._sharpening(run, Sharpener())
        assert (keys and sum(run.space.replay(keys).costs)) == cost


@every_engine
@pytest.mark.parametrize("reversible", [False, True])
def test_without_costs_each_move_costs_one(engine, reversible):
    problem = bf.Problem(0, lambda n: [n + 1, n - 1], 7, reversible=reversible)
    assert bf.solve(problem, max_cost=6.9, engine=engine) is None
    assert bf.solve(problem, max_cost=7, max_moves=6, engine=engine) is None
    for bound in 7, np.float32(7), 10**400, math.inf, Decimal("inf"):
        assert bf.solve(problem, max_cost=bound, engine=engine).length == 7
    assert list(bf.distances(problem, max_cost=Decimal("1.5"), engine=engine)) == [0, 1, -1]


def test_a_search_on_disk_keeps_the_bound(tmp_path):
    problem = bf.Problem(0, lambda n: [n + 1, n - 1], 4)
    assert bf.solve(problem, max_cost=3.5, workdir=tmp_path) is None
    assert bf.solve(problem, max_cost=4, workdir=tmp_path).length == 4
    assert bf.solve(problem, max_cost=3, workdir=tmp_path) is None


def test_searches_with_different_bounds_are_shelved_apart(monkeypatch):
    monkeypatch.setattr("brushfire.runtime.code_cache.is_on", lambda: True)

    def name(bound):
        run, algorithm = Run(LINE, {}), ByPriority()
        run.limit_cost(bound)
        return run._shelf(algorithm.needs(LINE), algorithm)._call_name

    names = [name(bound) for bound in (None, 0, 3, 3.5, Fraction(1, 3))]
    assert None not in names
    assert len(set(names)) == len(names)
    assert name(math.inf) == name(None)


@pytest.mark.parametrize("call", [bf.solve, bf.distances])
@pytest.mark.parametrize(
    "bad", [-1, -math.inf, math.nan, Decimal("nan"), Decimal("snan"), "3", 1j, [3], True, np.True_]
)
def test_a_bad_bound_is_refused_at_the_call(call, bad):
    with pytest.raises(bf.InvalidInput, match="max_cost must be a number of at least 0"):
        call(dataclasses.replace(LINE, impossible="it is"), max_cost=bad)

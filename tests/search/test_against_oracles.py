import random
from fractions import Fraction
from itertools import pairwise

import pytest

import brushfire as bf
from brushfire.search.algorithms.all_solutions import listing
from tests import naive
from tests.search.problems import goal_test, random_graph

KINDS = {
    "plain": {},
    "reversible": {"reversible": True},
    "whole costs": {"costs": [1, 2, 3]},
    "free moves": {"costs": [0, 0, 1], "reversible": True},
    "float costs": {"costs": [0.1, 0.2, 0.3, 1, 0.0]},
}


def check_everything(problem, dice, engine):
    start, moves, cost = problem.start, problem.moves, problem.cost
    layers = naive.breadth_layers(start, moves)
    assert list(bf.layers(problem, engine=engine)) == layers
    exploration = bf.explore(problem, engine=engine)
    assert exploration.layer_sizes == [len(layer) for layer in layers]
    assert (exploration.farthest, exploration.engine) == (sorted(layers[-1]), engine)
    least = naive.least_costs(start, moves, cost or (lambda *_: 1))
    found = bf.distances(problem, engine=engine)
    assert {s: float(d) for s, d in found.items()} == {s: float(d) for s, d in least.items()}

    every = naive.ordered_solutions(start, moves, goal_test(problem), cost)
    best, deep = (bf.solve(problem, order, engine=engine) for order in ("breadth", "depth"))
    assert (best is None, deep is None) == (not every, not every)
    if every:
        assert best.states in every
        assert deep.states in every
        assert best.length == len(every[0]) - 1
        assert float(best.cost) == float(naive.path_cost(every[0], cost))
    for shortest in (False, True):
        for most in (None, dice.randint(0, 4)):
            expected = naive.ordered_solutions(
                start, moves, goal_test(problem), cost, shortest, most
            )
            listed = bf.solutions(problem, shortest, most, engine=engine)
            assert [solution.states for solution in listed] == expected
            assert bf.count_solutions(problem, shortest, most, engine=engine) == len(expected)
    return best, deep, list(found)


@pytest.mark.parametrize("kind", [*KINDS, "fractions"])
@pytest.mark.parametrize("growth", [1, 256])
def test_python_agrees_with_naive_searches(kind, growth, monkeypatch):
    monkeypatch.setattr(listing, "_LEAST_GROWTH", growth)
    dice = random.Random(f"{kind}{growth}")
    for _ in range(120):
        options = KINDS.get(kind, {"costs": [Fraction(1, 3), Fraction(2, 3), 1]})
        check_everything(random_graph(dice, **options), dice, "python")


@pytest.mark.parametrize("kind", KINDS)
def test_the_compiled_engine_gives_the_very_results_that_python_does(kind):
    dice = random.Random(kind)
    for _ in range(8):
        problem = random_graph(dice, **KINDS[kind])
        assert check_everything(problem, dice, "compiled") == check_everything(
            problem, dice, "python"
        )


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_with_a_symmetry_key_solutions_still_hold_legal_moves(engine):
    def step(state):
        a, b = state
        return [(x, y) for x, y in ((b + 1, a), (a, b + 2), (b, a + 2), (a + 1, b)) if x + y <= 9]

    def key(state):
        return tuple(sorted(state))

    problem = bf.Problem((0, 0), step, goal=(5, 2), key=key)
    layers = naive.breadth_layers((0, 0), step, key)
    assert list(bf.layers(problem, engine=engine)) == layers
    found = bf.distances(problem, engine=engine)
    assert found[2, 5] == found[5, 2] == bf.solve(problem, engine=engine).length == 4
    by_keys = naive.ordered_solutions((0, 0), lambda s: map(key, step(s)), lambda s: s == (2, 5))
    listed = list(bf.solutions(problem, engine=engine))
    assert len(listed) == len(by_keys) == bf.count_solutions(problem, engine=engine)
    for solution in listed:
        assert all(after in step(before) for before, after in pairwise(solution.states))

import math

import pytest

import brushfire as bf
from brushfire.search.algorithms import all_solutions
from tests.search.graph import naive
from tests.search.graph.atlas import Atlas


@pytest.fixture
def by_kernels(monkeypatch):
    monkeypatch.setattr(all_solutions, "_LARGE_GRAPH", 0)


@pytest.mark.parametrize(
    ("costs", "keyed"), [(None, False), (None, True), ("ints and infinity", False)]
)
@pytest.mark.parametrize(
    ("engine", "count", "large"), [("python", 200, 100), ("python", 200, 0), ("compiled", 20, 0)]
)
def test_solutions_are_counted_as_brute_force_does(monkeypatch, engine, count, large, costs, keyed):
    monkeypatch.setattr(all_solutions, "_LARGE_GRAPH", large)
    atlas, most = Atlas(count, costs, keyed, most_nodes=10, seed=7), 0
    for number, (starts, problem) in enumerate(atlas.problems()):
        paths = naive.solutions(starts, atlas.arcs(), atlas.at_nodes(atlas.is_goal))
        assert bf.count_solutions(problem, engine=engine) == len(paths)
        short = sum(len(path) - 1 <= number % 5 for path in paths)
        assert bf.count_solutions(problem, max_moves=number % 5, engine=engine) == short
        most = max(most, len(paths))
    assert most > 3


@pytest.mark.usefixtures("by_kernels")
@pytest.mark.parametrize("doublings", [61, 62, 63, 64, 247, 248, 1000, 3967, 3968])
def test_a_count_may_have_any_number_of_digits(doublings):
    def moves(n):
        return [n + 1, n + 2] if n % 2 == 0 else [n + 1]

    problem = bf.Problem(bf.any_of([0, 1]), moves, lambda n: n >= 2 * doublings)
    assert bf.count_solutions(problem, engine="python") == 3 * 2 ** (doublings - 1)


@pytest.mark.usefixtures("by_kernels")
@pytest.mark.parametrize("max_moves", [14, 15, 22, 29, 30])
def test_max_moves_leaves_out_the_long_ways_among_near_states(max_moves):
    stairs = bf.Problem(0, lambda n: [n + 1, n + 2] if n < 30 else [], goal=30)
    expected = sum(math.comb(moves, 30 - moves) for moves in range(max_moves + 1))
    assert bf.count_solutions(stairs, max_moves=max_moves, engine="python") == expected

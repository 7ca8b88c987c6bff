import math
import random
import subprocess
import sys
from itertools import islice

import pytest

import brushfire as bf
from brushfire.runtime import limits
from brushfire.runtime.errors import LimitReached
from brushfire.runtime.limits import Budget
from brushfire.search import space
from brushfire.search.counting import count_simple_paths, frontier, order, race, split
from tests import naive
from tests.conftest import ROOT
from tests.search.counting import graphs

# OEIS A007764, from 1×1 vertices.
LATTICE_PATHS = [
    1,
    2,
    12,
    184,
    8512,
    1262816,
    575780564,
    789360053252,
    3266598486981642,
    41044208702632496804,
    1568758030464750013214100,
]


def count(graph, max_moves=None, budget=None, **options):
    return count_simple_paths(*graph, max_moves, budget or Budget(), **options)


def agree_with_listing(seeds, **options):
    for seed in seeds:
        chance = random.Random(seed)
        graph = graphs.random_graph(chance)
        lengths = naive.simple_path_lengths(*graph)
        assert count(graph, **options) == len(lengths), seed
        for most in chance.choices(range(len(graph[0]) + 1), k=3):
            assert count(graph, most, **options) == sum(n <= most for n in lengths), (seed, most)


@pytest.fixture
def frontier_alone(monkeypatch):
    def line_up(block, job):
        return [race._Runner(frontier.count_by_frontier(block, job), 1)]

    monkeypatch.setattr(race, "_line_up", line_up)


@pytest.fixture
def walks_alone(monkeypatch):
    monkeypatch.setattr(race, "_TINY", math.inf)


def test_counts_agree_with_listing():
    agree_with_listing(range(1000))


def test_the_frontier_alone_agrees_with_listing(frontier_alone):
    agree_with_listing(range(1000, 2000), native=False)


@pytest.mark.parametrize("skipped", [1, 2, 3, 4, 5, 10])
def test_every_way_to_order_the_edges_gives_the_same_count(frontier_alone, monkeypatch, skipped):
    searches = order._searches
    monkeypatch.setattr(order, "_searches", lambda *a: islice(searches(*a), skipped, None))
    monkeypatch.setattr(split, "_DEEPEST", 0)
    agree_with_listing(range(60), native=False)


def test_walks_alone_agree_with_listing(walks_alone):
    agree_with_listing(range(2000, 2600))


def test_blocks_too_deep_to_split_again_agree_with_listing(frontier_alone, monkeypatch):
    monkeypatch.setattr(split, "_DEEPEST", 0)
    agree_with_listing(range(3000, 3400))


def test_kernels_agree_with_listing(frontier_alone):
    agree_with_listing(range(4000, 4200), native=True)


@pytest.mark.parametrize("spare_room", [3, 0.5])
def test_shards_agree_with_listing_even_when_they_overflow(frontier_alone, monkeypatch, spare_room):
    monkeypatch.setattr("brushfire.search.counting.native._LEAST_SHARD", 2)
    monkeypatch.setattr("brushfire.search.counting.native._BATCH_WORDS", 40)
    monkeypatch.setattr("brushfire.search.counting.native._SPARE_ROOM", spare_room)
    agree_with_listing(range(5000, 5040), native=True, threads=3)


def test_kernels_take_over_in_the_middle_of_a_count(frontier_alone, monkeypatch):
    monkeypatch.setattr(frontier, "_NATIVE_STATES", 6)
    monkeypatch.setattr(frontier, "_NATIVE_EFFORT", 1)
    agree_with_listing(range(6000, 6100))


def test_kernels_carry_counts_of_many_words(frontier_alone):
    strip = graphs.lattice(3, 160)
    assert count(strip, native=True) == count(strip, native=False) > 2**248


@pytest.mark.parametrize("side", range(1, 9))
def test_small_lattices_have_the_published_counts(side):
    assert count(graphs.lattice(side, side), native=False) == LATTICE_PATHS[side - 1]


@pytest.mark.native
@pytest.mark.parametrize(("side", "threads"), [(9, 1), (10, 1), (11, 1), (11, 2)])
def test_large_lattices_have_the_published_counts(side, threads):
    assert count(graphs.lattice(side, side), threads=threads) == LATTICE_PATHS[side - 1]


def test_hanoi_has_the_published_counts():
    # OEIS A125295, where each term is n²(n + 1) of the one before.
    counts = [1, 2, 12, 1872, 6563711232]
    for _ in range(2):
        counts.append(counts[-1] ** 2 * (counts[-1] + 1))
    assert [count(graphs.hanoi(discs), native=False) for discs in range(7)] == counts


@pytest.mark.parametrize(
    ("puzzle", "solutions"),
    [
        (((8, 5, 3), (8, 0, 0), (4, 4, 0)), 16),
        (((10, 7, 3), (10, 0, 0), (5, 5, 0)), 20),
        (((12, 7, 5), (12, 0, 0), (6, 6, 0)), 24),
        (((5, 3), (0, 0), (4, None), True), 14),
        (((8, 6, 2), (8, 0, 0), (5, 3, 0)), 0),
    ],
)
def test_jugs_have_the_known_counts(puzzle, solutions):
    assert count(graphs.jugs(*puzzle)) == solutions


def test_a_start_that_is_a_goal_counts_once():
    assert count(([[]], [True])) == count(([[]], [True]), 0) == 1
    assert count(([[]], [False])) == 0


def test_a_complete_graph_is_counted_though_it_has_no_narrow_order():
    assert count(graphs.complete(14)) == sum(math.perm(12, used) for used in range(13))


def test_short_paths_are_counted_in_a_graph_that_is_too_wide():
    assert count(graphs.complete(80), 3) == 1 + 78 + 78 * 77
    assert count(graphs.lattice(70, 70), 138) == math.comb(138, 69)


def test_long_chains_need_no_recursion():
    assert count(graphs.lattice(1, 100_000)) == 1
    assert count(graphs.lattice(1, 20_000), 19_998) == 0


def test_a_ladder_doubles_its_paths_with_each_rung():
    assert count(graphs.lattice(2, 2000)) == 2**1999


def test_acyclic_graphs_are_counted_however_wide():
    assert count(graphs.lattice(120, 120, [(0, 1), (1, 0)])) == math.comb(238, 119)


def test_a_graph_that_is_acyclic_but_for_restarts_is_counted_however_wide():
    successors, is_goal = graphs.lattice(80, 80, [(0, 1), (1, 0)])
    restarting = [[1, *(v + 1 for v in afters)] if afters else [] for afters in successors]
    restarting[0].remove(1)
    assert count(([[1], *restarting], [False, *is_goal])) == math.comb(158, 79)


def test_components_with_many_ways_in_and_out_are_joined():
    assert count(graphs.lattice(12, 30, [(0, 1), (1, 0), (-1, 0)])) == 12**29


def test_the_public_call_counts_a_problem():
    successors, is_goal = graphs.lattice(6, 6)
    problem = bf.Problem(0, successors.__getitem__, is_goal.__getitem__)
    assert bf.count_solutions(problem) == LATTICE_PATHS[5]
    assert bf.count_solutions(problem, max_moves=10) == math.comb(10, 5)


@pytest.mark.parametrize("native", [False, pytest.param(True, marks=pytest.mark.native)])
@pytest.mark.parametrize("limit", [{"max_seconds": 0.2}, {"memory": "8MB"}])
def test_a_hopeless_count_stops_at_a_limit_and_says_what_to_try(monkeypatch, limit, native):
    monkeypatch.setattr(order, "_MOST_TRIES", 0)
    with pytest.raises(LimitReached, match=r"shortest=True.*max_moves.*solutions\(\)") as stop:
        count(graphs.lattice(30, 30), budget=Budget(**limit), native=native)
    assert stop.value.limit in limit


def test_a_method_that_is_refused_memory_leaves_the_count_to_its_rival(monkeypatch):
    def greedy(block, job):
        job.budget.reserve(2**60)
        yield 1

    monkeypatch.setattr(race, "count_by_frontier", greedy)
    assert count(graphs.lattice(5, 5)) == 8512


def test_small_counts_import_neither_numpy_nor_numba():
    program = """
import sys
from brushfire.runtime.limits import Budget
from brushfire.search.counting import count_simple_paths
from tests.search.counting import graphs
for graph in graphs.lattice(8, 8), graphs.hanoi(4), graphs.complete(11):
    count_simple_paths(*graph, None, Budget())
print({"numpy", "numba"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT).strip() == b"set()"


@pytest.mark.parametrize(
    ("cost", "how"),
    [(None, {}), (None, {"shortest": True}), (1, {"shortest": True, "max_moves": 60})],
)
def test_progress_counts_real_states_and_never_runs_backwards(monkeypatch, cost, how):
    def moves(cell):
        steps = (cell - 1, cell + 1, cell - 1j, cell + 1j)
        return [each for each in steps if 0 <= each.real < 7 and 0 <= each.imag < 7]

    monkeypatch.setattr(limits, "REPORT_SECONDS", 0)
    monkeypatch.setattr(space, "_CHECK_SECONDS", 0)
    problem, reports = bf.Problem(0j, moves, 6 + 6j, cost=cost and (lambda *_: cost)), []
    bf.count_solutions(problem, progress=reports.append, max_states=49, **how)
    for series in ([e.depth for e in reports], [e.state_count for e in reports]):
        assert series == sorted(series)
    assert reports[-1].state_count == 49


def test_a_limit_reports_the_most_states_that_were_found():
    budget = Budget(max_seconds=0.05)
    budget.check(500)
    budget.excuse(-1)
    with pytest.raises(LimitReached, match="500 states were found") as stop:
        budget.check(20)
    assert stop.value.state_count == 500

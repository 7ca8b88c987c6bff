import dataclasses
import itertools
import math
import pickle
import subprocess
import sys
import time
from decimal import Decimal

import pytest

import brushfire as bf
from tests.search.problems import WINE, lattice, sliding

ENGINES = ["python", "compiled"]
CALLS = [bf.solve, bf.count_solutions, bf.explore, bf.distances]
ENDLESS = bf.Problem((0, 0), lambda s: [(s[0] + 1, s[1]), (s[0], s[1] + 1)], goal=(-1, -1))


def test_the_wine_puzzle_takes_seven_pours_and_has_sixteen_solutions():
    solution = bf.solve(WINE)
    assert (solution.length, solution.cost, bf.count_solutions(WINE)) == (7, 7, 16)
    assert solution.steps[0] == "(8, 0, 0) → (3, 5, 0)"
    assert (solution.engine, "small" in solution.engine_note) == ("python", True)


def test_a_small_search_imports_neither_numba_nor_numpy():
    program = (
        "import sys, brushfire as bf\n"
        "p = bf.Problem(0, lambda n: [(n + 1) % 50, 2 * n % 50], 9)\n"
        "bf.solve(p), bf.explore(p), bf.count_solutions(p, True), next(bf.solutions(p))\n"
        "print({'numba', 'numpy', 'llvmlite'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


@pytest.mark.parametrize("engine", ENGINES)
def test_a_start_that_is_a_goal_is_a_truthy_solution_of_no_moves(engine):
    problem = dataclasses.replace(WINE, goal=WINE.start)
    solution = bf.solve(problem, engine=engine)
    assert solution
    assert (solution.states, solution.steps, solution.cost) == ([(8, 0, 0)], [], 0)
    assert list(bf.solutions(problem, engine=engine)) == [solution]


@pytest.mark.parametrize("engine", ["auto", "compiled"])
@pytest.mark.parametrize("order", ["breadth", "depth"])
def test_no_recursion_limit_bites_on_a_hundred_thousand_moves(engine, order):
    line = bf.Problem(0, lambda n: [n + 1, n - 1] if n else [1], goal=100_000)
    assert bf.solve(line, order, engine=engine).length == 100_000


def test_a_very_long_solution_is_listed_and_counted():
    line = bf.Problem(0, lambda n: [n + 1, n - 1] if n else [1], goal=30_000)
    assert [solution.length for solution in bf.solutions(line)] == [30_000]
    assert bf.count_solutions(line) == bf.count_solutions(line, shortest=True) == 1


def test_any_hashable_state_works_and_others_do_through_a_key():
    words = bf.Problem("", lambda word: [word + "a", word + "b"], goal="abba")
    assert bf.solve(words).states == ["", "a", "ab", "abb", "abba"]
    assert bf.solve(bf.Problem(None, lambda state: [frozenset()], goal=frozenset())).length == 1
    lists = bf.Problem([2, 0, 1], lambda s: [s[1:] + s[:1]], goal=[0, 1, 2], key=tuple)
    assert bf.solve(lists).states == [[2, 0, 1], [0, 1, 2]]
    assert bf.distances(lists)[[1, 2, 0]] == 2


@pytest.mark.parametrize("engine", ENGINES)
def test_distances_are_a_read_only_mapping(engine):
    found = bf.distances(WINE, engine=engine)
    assert (len(found), found[4, 4, 0], found[4.0, 4, False]) == (16, 7, 7)
    assert list(found.values()) == [found[state] for state in found]
    for stranger in [(4, 4, 1), (4, 4), 8, "x", (4.5, 4, 0), (2**80, 0, 0), (-1, 0, 0)]:
        assert stranger not in found
    with pytest.raises(TypeError):
        found[1, 1, 1] = 0


def test_a_known_impossibility_is_not_searched():
    problem = bf.Problem(0, lambda n: 1 / 0, goal=1, impossible="parity")
    assert (bf.solve(problem), list(bf.solutions(problem)), bf.count_solutions(problem)) == (
        None,
        [],
        0,
    )


@pytest.mark.parametrize("engine", ENGINES)
def test_infinite_spaces_are_listed_lazily(engine):
    plane = dataclasses.replace(lattice(10**9), goal=(1, 1))
    assert [len(layer) for layer in itertools.islice(bf.layers(plane, engine=engine), 4)] == [
        1,
        2,
        3,
        4,
    ]
    lengths = [
        solution.length for solution in itertools.islice(bf.solutions(plane, engine=engine), 5)
    ]
    assert lengths == [2, 2, 4, 4, 6]
    assert bf.count_solutions(plane, max_moves=4, engine=engine) == 4
    assert bf.count_solutions(ENDLESS, shortest=True, max_moves=30, engine=engine) == 0


def test_listing_never_wanders_in_a_region_that_leads_to_no_goal():
    # Forty states that all lead to each other, and whose only way out is back through the start.
    def moves(state):
        return [*range(1, 41), -1] if state == 0 else range(41)

    for cost in (None, lambda *_: 0):
        problem = bf.Problem(0, moves, goal=-1, cost=cost)
        assert [s.states for s in bf.solutions(problem, max_seconds=60)] == [[0, -1]]


def test_the_first_solution_costs_about_one_solve():
    calls = []
    puzzle = sliding(2, 3, goal=(5, 4, 0, 2, 1, 3))
    counted = dataclasses.replace(puzzle, moves=lambda s: calls.append(s) or puzzle.moves(s))
    length = bf.solve(counted).length
    by_solve = len(calls)
    assert next(bf.solutions(counted)).length == length
    assert len(calls) - by_solve < 1.5 * by_solve


def test_shortest_solutions_are_counted_with_exact_integers():
    assert bf.count_solutions(lattice(41, goal=(40, 40)), shortest=True) == math.comb(80, 40)


def test_costs_may_be_decimals_or_infinite():
    prices = {(0, 1): Decimal("0.1"), (1, 2): Decimal("0.2"), (0, 2): math.inf}
    problem = bf.Problem(0, lambda n: range(n + 1, 3), goal=2, cost=lambda *move: prices[move])
    assert [(s.states, s.cost) for s in bf.solutions(problem)] == [([0, 1, 2], Decimal("0.3"))]
    assert bf.count_solutions(problem) == 1


@pytest.mark.parametrize("engine", ENGINES)
def test_a_goal_inside_a_wall_is_not_reached_from_its_own_end(engine):
    def step(n):
        return [m for m in (n - 1, n + 1) if 0 <= m < 200 and m != 150]

    problem = bf.Problem(0, step, goal=150, reversible=True)
    assert bf.solve(problem, engine=engine) is None
    assert bf.count_solutions(problem, shortest=True, engine=engine) == 0


class TestLimits:
    @pytest.mark.parametrize("engine", ENGINES)
    @pytest.mark.parametrize("call", [bf.solve, bf.explore, bf.distances])
    def test_max_states_ends_an_infinite_search_with_what_was_learnt(self, call, engine):
        with pytest.raises(bf.LimitReached, match="limit of 100 states") as caught:
            call(ENDLESS, max_states=100, engine=engine)
        error = pickle.loads(pickle.dumps(caught.value))
        assert (error.limit, error.state_count, error.depth) == ("max_states", 101, 12)
        assert error.layer_sizes == list(range(1, 14))

    @pytest.mark.parametrize("engine", ENGINES)
    def test_a_space_of_exactly_max_states_is_finished(self, engine):
        assert bf.explore(WINE, max_states=16, engine=engine).state_count == 16
        assert len(list(bf.solutions(WINE, max_states=16, engine=engine))) == 16

    @pytest.mark.parametrize("engine", ENGINES)
    @pytest.mark.parametrize("call", CALLS)
    def test_time_runs_out(self, call, engine):
        with pytest.raises(bf.LimitReached, match=r"0\.05 seconds"):
            call(ENDLESS, max_seconds=0.05, engine=engine)

    @pytest.mark.native
    @pytest.mark.parametrize("engine", ENGINES)
    def test_memory_runs_out(self, engine):
        tree = bf.Problem(1, lambda n: [2 * n, 2 * n + 1], goal=0)
        with pytest.raises(bf.LimitReached, match="20 MB of memory"):
            bf.solve(tree, memory="20MB", engine=engine)

    def test_endless_moves_from_one_state_meet_the_limit(self):
        with pytest.raises(bf.LimitReached):
            bf.explore(bf.Problem(0, itertools.count), max_states=1000)

    def test_the_callers_time_between_results_is_not_the_searchs(self, monkeypatch):
        listed = bf.solutions(WINE, max_seconds=100)
        next(listed)
        now = time.monotonic
        monkeypatch.setattr(time, "monotonic", lambda: now() + 1000)
        assert len(list(listed)) == 15

    @pytest.mark.parametrize("engine", ENGINES)
    def test_progress_is_reported_and_can_cancel(self, engine):
        def watch(progress):
            if progress.state_count > 1000 and progress.depth > 10:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            bf.explore(ENDLESS, progress=watch, engine=engine)


class TestErrors:
    @pytest.mark.parametrize(
        ("arguments", "message"),
        [
            ({"start": [1]}, r"the start, \[1\], is not hashable.*key=tuple"),
            ({"goal": {1}}, "the goal"),
            ({"key": lambda n: [n]}, "key returned"),
            ({"moves": None}, "moves must be a function"),
            ({"cost": 3}, "cost must be a function"),
            ({"impossible": True}, "reason in words"),
        ],
    )
    def test_a_bad_problem_is_refused(self, arguments, message):
        with pytest.raises(bf.InvalidInput, match=message):
            bf.Problem(**{"start": 0, "moves": lambda n: [], **arguments})

    @pytest.mark.parametrize("call", [*CALLS, bf.layers, bf.solutions])
    @pytest.mark.parametrize(
        "option",
        [
            {"engine": "fast"},
            {"threads": 0},
            {"max_states": 1.5},
            {"max_seconds": -1},
            {"memory": "lots"},
            {"progress": "yes"},
        ],
    )
    def test_a_bad_option_is_refused_at_the_call(self, call, option):
        with pytest.raises(bf.InvalidInput, match=next(iter(option))):
            call(WINE, **option)

    @pytest.mark.parametrize("call", [bf.solve, bf.solutions, bf.count_solutions])
    def test_a_goal_is_needed(self, call):
        with pytest.raises(bf.InvalidInput, match="no goal"):
            call(lattice(2))

    @pytest.mark.parametrize(
        ("rules", "message"),
        [
            ({"moves": lambda n: [[n]]}, r"a state that moves gave, \[0\], is not hashable"),
            ({"moves": lambda n: None}, "moves returned None for the state 0"),
            ({"cost": lambda a, b: -1}, "cost returned -1 for the move from 0 to 1"),
            ({"cost": lambda a, b: math.nan}, "cost returned nan"),
            ({"reversible": True}, "no move leads back from 1 to 0"),
        ],
    )
    def test_bad_rules_are_named(self, rules, message):
        with pytest.raises(bf.InvalidInput, match=message):
            bf.solve(bf.Problem(**{"start": 0, "moves": lambda n: [n + 1], "goal": 5, **rules}))

    def test_rules_that_differ_on_a_second_call_are_named(self):
        once = iter(range(1, 99))
        with pytest.raises(bf.InvalidInput, match="same moves every time"):
            bf.solve(bf.Problem(0, lambda n: [next(once)], goal=3))

    @pytest.mark.parametrize("engine", ENGINES)
    @pytest.mark.parametrize(
        "rules",
        [
            {"moves": lambda n: [n + 1 + 0 // (n - 900)]},
            {"goal": lambda n: 1 // (n - 900) > 5},
            {"key": lambda n: n + 0 // (n - 900)},
            {"cost": lambda n, _: 1 + 0 // (n - 900)},
        ],
    )
    def test_an_exception_in_the_rules_arrives_as_itself_with_its_state(self, rules, engine):
        problem = bf.Problem(**{"start": 0, "moves": lambda n: [n + 1], "goal": -1, **rules})
        with pytest.raises(
            ZeroDivisionError, match=f"raised by {next(iter(rules))} for the states? 900"
        ):
            bf.solve(problem, engine=engine)

    @pytest.mark.parametrize("engine", ENGINES)
    def test_an_exception_beyond_the_goal_is_never_met(self, engine):
        problem = bf.Problem(0, lambda n: [n + 1 + 0 // (n - 50)], goal=50)
        assert bf.solve(problem, engine=engine).length == 50


def test_states_may_have_more_digits_than_python_writes():
    huge = 1 << 20_000
    assert bf.solve(bf.Problem(1, lambda _: [huge], huge)).steps == ["1 → <an int of 20,001 bits>"]
    with pytest.raises(ZeroDivisionError, match="for the state <an int of 20,001 bits>"):
        bf.explore(bf.Problem(huge, lambda n: [n // 0]))

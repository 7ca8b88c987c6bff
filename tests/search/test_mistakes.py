"""Slips that would give a wrong answer in silence, and the programs that only look like them."""

import dataclasses
import math
import warnings
from fractions import Fraction

import pytest

import brushfire as bf

ENGINES = ["python", "compiled"]
ROADS = {"a": {"b": 9, "c": 1}, "b": {}, "c": {"b": 1}}


def line(n):
    return [n + 1] if n < 9 else []


@pytest.mark.parametrize(
    ("start", "goal", "key"),
    [
        (0, frozenset({3, 4}), None),
        (0, range(3, 5), None),
        ((0, 0), ((1, 1), (2, 2)), None),
        (frozenset({1}), frozenset({frozenset({2}), frozenset({3})}), None),
        ([0, 0], {(1, 1)}, None),
        ("a", ["b", "c"], tuple),
    ],
)
def test_several_states_as_one_goal_are_told_of_any_of(start, goal, key):
    with pytest.raises(bf.InvalidInput, match="any_of"):
        bf.Problem(start, line, goal, key=key)


@pytest.mark.parametrize(
    ("start", "moves", "remedy"),
    [
        ("a", ROADS.get, "state, cost"),
        (0, lambda n: {"up": n + 1}, "label, state"),
        ("a", lambda town: ROADS[town].items(), "state, cost"),
        ((0, 0), lambda cell: [((cell[0] + 1, 1), 5)], "state, cost"),
        (0, lambda n: [("up", n + 1, 2.5)], "label, state, cost"),
    ],
)
@pytest.mark.parametrize("engine", ENGINES)
def test_moves_with_parts_are_refused_until_yields_says_what_they_are(start, moves, remedy, engine):
    with pytest.raises(bf.InvalidInput, match=f'yields="{remedy}"'):
        bf.distances(bf.Problem(start, moves), max_moves=1, engine=engine)
    for said in (remedy, "state"):
        assert len(bf.distances(bf.Problem(start, moves, yields=said), max_moves=1)) > 1


@pytest.mark.parametrize(
    "problem",
    [
        bf.Problem(frozenset(), lambda s: [s | {len(s)}], frozenset({0, 1})),
        bf.Problem(frozenset({0}), lambda s: [s | {len(s)}], frozenset({0, 1})),
        bf.Problem((0, 0), lambda s: [(s[0] + 1, s[1])], (2, 0)),
        bf.Problem((), lambda s: [(*s, "a")], ("a", "a", "a")),
        bf.Problem(((0, 0), 0), lambda s: [(s[0], s[1] + 1)], ((0, 0), 2)),
        bf.Problem("a", ROADS.get, "b", cost=lambda a, b: ROADS[a][b]),
        bf.Problem(0, lambda n: dict.fromkeys([n + 1, n + 1]), 3),
        bf.Problem(0, lambda n: {n + 1: "up"}, 3),
        bf.Problem(0, lambda n: [(n, "won")], bf.any_of([(0, "won")])),
        bf.Problem(0, lambda s: [(s, 1)] if s == 0 else [sum(s)], 1),
    ],
)
def test_programs_that_mean_it_are_not_refused(problem):
    with warnings.catch_warnings(action="error"):
        assert bf.solve(problem)


def test_weights_are_no_slip_where_costs_are_ignored():
    assert bf.explore(bf.Problem("a", ROADS.get)).layer_sizes == [1, 2]


def test_a_mapping_gives_its_items():
    found = bf.solve(bf.Problem("a", ROADS.get, "b", yields="state, cost"))
    assert (found.states, found.cost, found.labels) == (["a", "c", "b"], 2, None)
    stairs = bf.Problem(0, lambda n: {"step": n + 1, "leap": n + 9}, 91, yields="label, state")
    assert bf.solve(stairs).steps == ["step", *["leap"] * 10]


def test_a_state_class_with_no_equality_is_told_to_add_a_key():
    class Jar:
        def __init__(self, amount):
            self.amount = amount

    problem = bf.Problem(Jar(0), lambda jar: [Jar(jar.amount + 1)], lambda jar: jar.amount == 2)
    advice = "Jar has no __eq__: give the problem key="
    with pytest.raises(bf.InvalidInput, match=advice):
        bf.solve(problem)
    jars = [Jar(amount) for amount in range(3)]
    with warnings.catch_warnings(action="error"):
        assert bf.solve(bf.Problem(jars[0], lambda jar: [jars[jar.amount + 1]], jars[2]))
        assert bf.solve(dataclasses.replace(problem, key=lambda jar: jar.amount))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"yields": "cost"}, 'yields names "state"'),
        ({"yields": "state, weight"}, 'yields names "state"'),
        ({"yields": "state, state"}, 'yields names "state"'),
        ({"yields": "state, cost", "cost": max}, "leave one out"),
        ({"heuristic": 0}, "heuristic must be a function"),
        ({"start": bf.any_of([])}, "at least one"),
    ],
)
def test_a_bad_problem_is_refused(arguments, message):
    with pytest.raises(bf.InvalidInput, match=message):
        bf.Problem(**{"start": 0, "moves": line, **arguments})


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"order": "greedy"}, "needs a heuristic"),
        ({"weight": 2}, "needs a heuristic"),
        ({"weight": 0.5}, "weight must be"),
        ({"weight": 2, "order": "depth"}, "weight is for A"),
        ({"order": "beam"}, "width"),
        ({"width": 3}, "width"),
        ({"max_moves": -1}, "max_moves must be"),
    ],
)
def test_a_bad_choice_of_search_is_refused(how, message):
    with pytest.raises(bf.InvalidInput, match=message):
        bf.solve(bf.Problem(0, line, 3), **how)


@pytest.mark.parametrize("late", [0, 500])
def test_items_of_the_wrong_size_and_bad_costs_are_named(late):
    def solve(odd):
        moves = lambda n: [(n + 1, 1) if n < late else odd]  # noqa: E731
        bf.solve(bf.Problem(0, moves, -1, yields="state, cost"), engine="python")

    with pytest.raises(bf.InvalidInput, match=rf"gave 7 for the state {late}.*\(state, cost\)"):
        solve(7)
    with pytest.raises(bf.InvalidInput, match=f"cost -2 for the move from {late} to 999"):
        solve((999, -2))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("value", "guess"),
    [(-1, lambda n: -(n == 40)), (math.nan, lambda n: min(math.inf * abs(n - 40), 0.0))],
)
def test_a_heuristic_that_is_no_distance_is_named_in_every_order(engine, value, guess):
    problem = bf.Problem(0, lambda n: [n + 1], 99, heuristic=guess)
    for how in ({}, {"order": "deepening"}, {"order": "greedy"}, {"order": "beam", "width": 2}):
        with pytest.raises(bf.InvalidInput, match=f"heuristic returned {value} for the state 40"):
            bf.solve(problem, **how, engine=engine)


@pytest.mark.parametrize("order", ["breadth", "deepening"])
def test_a_heuristic_that_overestimates_on_the_path_is_named(order):
    with pytest.warns(UserWarning, match="gives 7 for the state 2, from which a goal costs only 1"):
        found = bf.solve(bf.Problem(0, line, 3, heuristic=lambda n: 7 * (n == 2)), order)
    assert (found.length, found.optimal) == (3, False)


def test_a_bound_that_is_too_low_on_the_path_is_named():
    with pytest.warns(UserWarning, match="bound gives 5 for the state 0"):
        found = bf.maximize(bf.Problem(0, line), abs, bound=lambda n: 9 if n else 5)
    assert (found.score, found.optimal) == (9, False)


def test_no_goals_at_all_have_no_solution():
    assert bf.solve(bf.Problem(0, lambda n: [n + 1], bf.any_of([]))) is None


@pytest.mark.parametrize("fine", [Fraction(1, 3), 1e-200])
def test_costs_that_turn_fine_late_are_still_exact(fine):
    ladder = bf.Problem(
        0, lambda n: [(n + 1, fine if n == 50 else 1)][n > 98 :], yields="state, cost"
    )
    found = bf.distances(ladder, engine="python")
    assert (list(found), found[51], found[99]) == (list(range(100)), 50 + fine, 98 + fine)

import random
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import product

import pytest

import brushfire as bf
from brushfire.puzzles import jugs
from brushfire.puzzles.jugs import Jugs
from tests import naive

# Capacities, start, goal, tap; then states, fewest moves, shortest solutions and all solutions,
# as a plain search finds them. The fewest moves for wine, oil, Tartaglia, Dudeney, Loyd and
# Die Hard are the published answers.
CASES = {
    "wine": ((8, 5, 3), (8, 0, 0), (4, 4, 0), False, 16, 7, 1, 16),
    "oil": ((10, 7, 3), (10, 0, 0), (5, 5, 0), False, 20, 9, 1, 20),
    "twelve": ((12, 7, 5), (12, 0, 0), (6, 6, 0), False, 24, 11, 1, 24),
    "Tartaglia": ((24, 13, 11, 5), (24, 0, 0, 0), (8, 8, 8, 0), False, 503, 6, 3, None),
    "Dudeney": ((10, 10, 5, 4), (10, 10, 0, 0), (None, None, 3, 3), False, 119, 11, 22, None),
    "Loyd": ((40, 40, 5, 4), (40, 40, 0, 0), (None, None, 2, 2), False, 119, 9, 4, None),
    "Die Hard": ((5, 3), (0, 0), (4, None), True, 16, 6, 1, 14),
    "impossible": ((8, 6, 2), (8, 0, 0), (5, 3, 0), False, 8, None, 0, 0),
}

# In the order published by meelo, cnblogs.com/meelo/p/4169562.html.
WINE_SOLUTIONS = """
    800 350 323 620 602 152 143 440
    800 503 530 233 251 701 710 413 440
    800 503 053 350 323 620 602 152 143 440
    800 503 530 350 323 620 602 152 143 440
    800 350 053 503 530 233 251 701 710 413 440
    800 350 323 503 530 233 251 701 710 413 440
    800 350 323 053 503 530 233 251 701 710 413 440
    800 503 530 233 053 350 323 620 602 152 143 440
    800 503 530 233 251 350 323 620 602 152 143 440
    800 350 323 620 602 503 530 233 251 701 710 413 440
    800 503 530 233 251 053 350 323 620 602 152 143 440
    800 503 530 233 251 701 710 350 323 620 602 152 143 440
    800 350 323 620 602 152 053 503 530 233 251 701 710 413 440
    800 350 323 620 602 152 143 503 530 233 251 701 710 413 440
    800 350 323 620 602 152 143 053 503 530 233 251 701 710 413 440
    800 503 530 233 251 701 710 413 053 350 323 620 602 152 143 440
"""


@pytest.mark.parametrize("name", CASES)
def test_the_classic_puzzles_have_their_known_answers(name):
    capacities, start, goal, tap, states, fewest, shortest, every = CASES[name]
    problem = jugs(capacities, goal, start=start, tap=tap)
    best = bf.solve(problem)
    assert bf.explore(problem).state_count == states
    assert (best and best.length) == fewest
    assert bf.count_solutions(problem, shortest=True) == shortest
    assert len(list(bf.solutions(problem, shortest=True))) == shortest
    if every is not None:
        assert bf.count_solutions(problem) == len(list(bf.solutions(problem))) == every


def test_the_wine_solutions_come_in_the_published_order():
    lines = WINE_SOLUTIONS.strip().splitlines()
    published = [[tuple(map(int, state)) for state in line.split()] for line in lines]
    assert [list(found.states) for found in bf.solutions(jugs((8, 5, 3)))] == published


def test_the_least_poured_is_that_of_the_sample_of_uva_10603():
    puzzle = Jugs.read((96, 97, 199), start=(0, 0, 199), amount=62)
    assert bf.solve(puzzle.problem(least_poured=True)).cost == 9859


def test_the_default_goal_is_an_even_split_between_the_two_largest():
    assert jugs((3, 8, 5), start=(0, 8, 0)).goal == (0, 4, 4)
    assert jugs((10, 10, 10, 4), start=(10, 0, 0, 4)).goal == (7, 7, 0, 0)


def test_with_a_tap_the_jugs_start_empty_and_have_no_default_goal():
    problem = jugs((5, 3), tap=True)
    assert (problem.start, problem.goal) == ((0, 0), None)


@pytest.mark.parametrize("number", [float, Decimal, Fraction, str])
def test_decimal_amounts_are_exact(number):
    problem = jugs([number(text) for text in ("0.8", "0.5", "0.3")])
    best = bf.solve(problem)
    assert bf.explore(problem).state_count == 16
    assert best.states[-1] == (Fraction(2, 5), Fraction(2, 5), 0)
    assert best.steps[1] == "pour 0.3 from the 0.5-jug into the 0.3-jug"


def test_random_jugs_agree_with_pouring_a_unit_at_a_time():
    rng = random.Random(1)
    for _ in range(60):
        scale, tap = rng.choice((1, 1, 2)), rng.random() < 0.4
        capacities = [scale * rng.randint(1, 5) for _ in range(rng.randint(1, 3))]
        start = tuple(scale * rng.randint(0, size // scale) for size in capacities)
        depths = naive.puzzle_depths(
            start, partial(naive.jug_moves, capacities=capacities, tap=tap)
        )
        assert dict(bf.distances(jugs(capacities, start=start, tap=tap))) == depths
        goals = list(product(*([None, *range(size + 1)] for size in capacities)))
        for goal in rng.choices(goals, k=8):
            fits = [
                depth
                for state, depth in depths.items()
                if all(wanted in (None, level) for wanted, level in zip(goal, state, strict=True))
            ]
            best = bf.solve(jugs(capacities, goal, start=start, tap=tap))
            assert (best and best.length) == min(fits, default=None)


@pytest.mark.parametrize(
    ("capacities", "goal", "reason"),
    [
        ((8, 6, 2), (5, 3, 0), "common divisor 2"),
        ((3, 1.5), (2, None), "common divisor 1.5"),
        ((7, 5, 2), None, "3.5 is not"),
        ((8, 5, 3), (5, 5, None), "total of 10, and there is only 8"),
        ((8, 5, 3), (1, 1, None), "room for a total of 5, but there is 8"),
        ((8, 3, 2), None, "too much for the 3-jug"),
    ],
)
def test_arithmetic_says_why_a_goal_is_impossible(capacities, goal, reason):
    assert reason in jugs(capacities, goal).impossible


def test_jugs_of_one_size_are_told_apart():
    problem = jugs((4, 4, 3), start=(0, 4, 0), tap=True)
    assert problem.describe((0, 4, 0), (4, 0, 0)) == "pour 4 from 4-jug #2 into 4-jug #1"
    assert problem.describe((0, 4, 0), (0, 0, 0)) == "drain 4-jug #2"


def test_only_a_full_jug_looks_full_and_only_an_empty_one_empty():
    assert jugs((8, 5, 3)).draw((3, 5, 0)) == "[███·····] 3  [█████] 5  [···] 0"
    assert jugs((900, 9, 9)).draw((899, 1, 0)) == "[███████████·] 899  [█···] 1  [····] 0"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"capacities": (8, 0, 3)}, "more than 0, not 0"),
        ({"capacities": (8, -5)}, "more than 0, not -5"),
        ({"capacities": ()}, "number of jugs"),
        ({"capacities": 8}, "must be a sequence"),
        ({"capacities": (8, float("nan"))}, "not nan"),
        ({"capacities": (8, True)}, "not True"),
        ({"capacities": "1e999999999 3"}, "must be a number"),
        ({"capacities": "2,5 1,5"}, "write decimals with a point"),
        ({"goal": (4, 4)}, "2 amounts for 3 jugs"),
        ({"goal": (1, 7, 0)}, "7 in jug 2, which holds from 0 to 5"),
        ({"goal": "4,,4"}, "comma with nothing before it"),
        ({"start": (8, None, 0)}, "not None"),
        ({"start": (-1, 0, 0)}, "-1 in jug 1"),
        ({"tap": "no"}, "tap must be"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(bf.InvalidInput, match=message):
        jugs(**{"capacities": (8, 5, 3)} | arguments)

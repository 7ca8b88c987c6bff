"""Floats are Python's to the last bit, and a zero keeps its sign."""

import itertools
import json
import math
import random
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest

import brushfire as bf
from brushfire.search.states import Layout
from tests.exactness import exact
from tests.search.compiler.differential import compare

SIZES = [0.0, 5e-324, 0.1, 0.5, 1.0, 1.5, 2.5, 3.0, 2.675, 1e15 + 0.5, 1e16, 1e22, 1e308, math.inf]
SIZES += [0.49999999999999994, 2.0**52 - 0.5, 2.0**52 + 1, 2.0**53 - 1, 2.0**53, 2.0**63]
FLOATS = [sign * size for size in SIZES for sign in (1, -1)]
INTEGERS = [0, 1, -1, 2, -3, 2**53 - 1, 2**53, 2**53 + 1, -(2**53) - 1, 2**62 + 1, 2**63 - 1]
SMALL = [0.0, -0.0, 1.0, -1.0, 2.5]
COMPLEX = [complex(*parts) for parts in itertools.product(SMALL, repeat=2)]

OF_TWO = [
    *("a + b, a - b, a * b", "a / b", "a // b, a % b", "divmod(a, b)", "a ** b"),
    "a < b, a <= b, a == b, a != b, b < a",
    "min(a, b), max(a, b), min([b, a]), max([b, a]), sorted([a, b]), sorted([a, b], reverse=True)",
    "sum([a, b]), sum([a], b), sum([a, b, -a]), math.prod([a, b])",
    *("math.fmod(a, b)", "math.copysign(a, b), math.atan2(a, b)", "math.pow(a, b)"),
    *("math.hypot(a, b)", "complex(a, b)", "a or b, a and b", "len({a, b}), a in (b, 7)"),
]
OF_ONE = [
    *("-a, +a, abs(a), a.real, a.imag, float(a), bool(a)", "int(a), round(a)", "round(a, 0)"),
    *("round(a, 2)", "math.floor(a), math.ceil(a), math.trunc(a)", "math.sqrt(a)", "a ** 2"),
    *("math.fabs(a), math.isinf(a)", "math.sin(a), math.tan(a), math.atan(a)", "math.log(a)"),
    *("a * 0, a + 0, 0 - a, a * False", "a // 1, a % 1, a // -1, a % -1"),
]
OF_COMPLEX = [
    *("a + b, b + a, a - b, b - a", "a * b, b * a", "a / b", "a == b, -a, a.conjugate(), abs(a)"),
    *("a ** 0, a ** 1, a ** 2, a ** 3", "a ** -1, a ** -2", "sum([a, b])"),
]


def require_pythons(expression, pairs):
    """The operands are the state, and the results follow them in its successor."""
    lambdas = f"lambda s: [(s[0], s[1], (lambda a, b: ({expression},))(s[0], s[1]))]"
    moves = eval(lambdas.replace("sorted", "*sorted"))
    states, counts = [(a, b, None) for a, b in pairs], Counter()

    def is_packable(state):
        try:
            return "nan" not in repr(moves(state))
        except (ArithmeticError, ValueError, TypeError):
            return True

    handed = compare(moves, list(filter(is_packable, states)), widens=False, counts=counts)
    assert counts["native"] > len(handed) / 2


@pytest.mark.parametrize("expression", OF_TWO)
def test_an_operation_on_two_floats_is_pythons(expression):
    require_pythons(expression, itertools.product(FLOATS, repeat=2))


@pytest.mark.parametrize("expression", [each for each in OF_TWO if "min" not in each][:-2])
def test_an_operation_on_an_integer_and_a_float_is_pythons(expression):
    require_pythons(expression.replace("sum([a], b), ", ""), itertools.product(INTEGERS, FLOATS))


@pytest.mark.parametrize("expression", OF_ONE)
def test_an_operation_on_one_float_is_pythons(expression):
    modest = "int" in expression or "floor" in expression  # whose results must fit a state
    require_pythons(
        expression, [(a, 0) for a in FLOATS if not (modest and 1e30 < abs(a) < math.inf)]
    )


@pytest.mark.parametrize("others", [COMPLEX, SMALL, [0, 1, -2]], ids=["complex", "float", "int"])
@pytest.mark.parametrize("expression", OF_COMPLEX)
def test_an_operation_on_a_complex_number_is_pythons(expression, others):
    require_pythons(expression, itertools.product(COMPLEX, others))


def test_integers_are_divided_as_python_does():
    require_pythons("a / b", itertools.product(INTEGERS, repeat=2))


@pytest.mark.parametrize("kind", [float, np.float64])
def test_floor_division_is_pythons_where_a_float_has_few_bits_after_the_point(kind):
    dice = random.Random(0)
    divisors = [dice.choice((1.5, -1.5, 0.1, 3.0, dice.uniform(-9, 9))) for _ in range(3000)]
    pairs = [(kind(b * dice.uniform(-1, 1) * 2 ** dice.randint(49, 66)), b) for b in divisors]
    assert compare(lambda s: [(s[0] // s[1], s[0] % s[1] or 1.0)], pairs, widens=False) == []


@dataclass(frozen=True)
class Cart:
    speed: float


HOLDERS = {
    "a float": (lambda x: x, lambda held: held),
    "a fraction's place": (lambda x: x + 0.5 if x else x, lambda held: held),
    "a complex number": (lambda x: complex(1, x), lambda held: held.imag),
    "a tuple that varies": (lambda x: (x,) * (1 + (x > 0)), lambda held: held[0]),
    "a dataclass": (lambda x: Cart(x), lambda held: held.speed),
    "an option": (lambda x: None if x > 0 else x, lambda held: 1.0 if held is None else held),
    "a frozenset": (lambda x: frozenset({x}) | {9.0}, min),
    "a set of pairs": (lambda x: frozenset({(x, 1)}), lambda held: min(held)[0]),
    "a NumPy float": (lambda x: np.float64(1) * x, lambda held: held),
}


@pytest.mark.parametrize("late", [0, 700])
@pytest.mark.parametrize(("hold", "held_in"), HOLDERS.values(), ids=HOLDERS)
def test_a_zero_in_a_state_keeps_its_sign_and_the_first_met_is_kept(hold, held_in, late):
    def moves(state):
        n, x = state[0], float(held_in(state[1]))
        if n < late:
            return [(n + 1, hold(float(n % 2)))]
        zero = math.copysign(0.0, n % 3 - 0.5)
        return [
            (n + 1 + (math.copysign(1, x) < 0), hold(z)) for z in (zero, -zero) if n < late + 30
        ]

    problem = bf.Problem((0, hold(1.0)), moves)
    ours, pythons = (list(bf.layers(problem, engine=engine)) for engine in ("compiled", "python"))
    assert exact(ours) == exact(pythons)
    assert bf.explore(problem, engine="compiled").state_count == sum(map(len, pythons))


@pytest.mark.parametrize("disk", [False, True])
def test_either_zero_is_the_goal(disk, tmp_path):
    for met, goal in ((-0.0, 0.0), (0.0, -0.0)):
        problem = bf.Problem(5.0, lambda x, met=met: [x - 1 or met] if x else [], goal)
        options = {"workdir": tmp_path / str(goal)} if disk else {}
        assert exact(bf.solve(problem, engine="compiled", **options).states[-1]) == exact(met)


@pytest.mark.parametrize(
    "moves",
    [
        lambda s: [frozenset({-x for x in s})],
        lambda s: [frozenset({x * 0 for x in s})],
        lambda s: [s | {-0.0}, s - {-0.0}, s ^ {-0.0}, s & {-0.0}, frozenset({-0.0, 1.0, 5.0}) & s],
        lambda s: [s | {-min(s)}, s & {-min(s)}, frozenset({-min(s)}) | s],
        lambda s: [frozenset({min(x * 0 for x in s)})],
        lambda s: [frozenset({sorted(x * 0 for x in s)[0]})],
        lambda s: [frozenset({x * 0: 1 for x in s})],
        lambda s: [frozenset({1: x * 0 for x in s}.values())],  # noqa: B035
    ],
)
def test_a_set_keeps_the_zero_that_pythons_does(moves):
    sets = [
        frozenset(s) for n in (1, 2, 3) for s in itertools.combinations((0.0, 1.0, -1.0, -2.0), n)
    ]
    counts = Counter()
    compare(moves, sets, counts=counts)
    assert counts.total() == len(sets)


def test_a_layout_that_was_saved_without_signs_is_read_and_widened():
    saved = {"state": {"type": {"number": [{"named": "builtins:float"}, [0, 3], 1]}}}
    saved["state"] |= {"lows": [0], "bits": [2]}
    old = Layout.restored(json.loads(json.dumps(saved)), Layout.of([0.0]))
    rows = np.array([[0], [3]], np.uint64)
    assert old.key_row(-0.0) == [0]
    new = old.widened([-0.0])
    both = np.vstack([new.recoded(rows, old), new.encode([-0.0])])
    assert exact(new.decode(both)) == exact([0.0, 3.0, -0.0])
    assert both[0, : new.key_words] == both[2, : new.key_words]

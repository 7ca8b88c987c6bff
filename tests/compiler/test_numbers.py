"""Integers of any size, floats and complex numbers are Python's, down to the class of an error."""

import enum
import itertools
import math
import operator
import random

import pytest

from tests.compiler.harness import agree

DICE = random.Random(0)
WORDS = [0, 1, -1, 2, -3, 7, 63, 64, 2**31, 2**32 + 1, 2**53 + 1, 2**62, 2**63 - 1, -(2**63)]
EDGES = [
    s * (1 << bits) + d for bits in (63, 64, 127, 128, 192) for s in (1, -1) for d in (-1, 0, 1)
]
SIZES = [0.0, 5e-324, 0.1, 0.5, 1.0, 2.5, 3.0, 2.675, 1e15 + 0.5, 2.0**53, 2.0**63, 2.0**64, 1e308]
FLOATS = [sign * size for size in (*SIZES, math.inf) for sign in (1, -1)] + [math.nan]
COMPLEX = [complex(*parts) for parts in itertools.product([0.0, -0.0, 1.0, -0.3, 2.5], repeat=2)]


class Level(enum.IntEnum):
    LOW = 0
    HIGH = 5


def random_integer():
    """Runs of ones and of zeros are what make a carry, or a wrong guess in long division."""
    number = 0
    for _ in range(DICE.choice((1, 2, 2, 3, 4, 5, 9, 14))):
        half = DICE.choice((0, 1, 2**31, 2**32 - 1, DICE.getrandbits(32), DICE.getrandbits(32)))
        number = number << 32 | half
    return DICE.choice((1, -1)) * (number >> DICE.choice((0, 0, 1, DICE.randrange(32))))


def pairs(first, second=None):
    return list(itertools.product(first, second or first))


INTEGERS = (
    pairs(WORDS[:5] + EDGES)
    + pairs(EDGES, WORDS[5:])
    + [(random_integer(), random_integer()) for _ in range(1000)]
)


def function_of(expression):
    """Return a function of `a` and `b` that gives a value, or a number for each class of error."""
    errors = enumerate(("ZeroDivisionError", "OverflowError", "ValueError", "TypeError"))
    handlers = "".join(f"\n except {name}: return {number}" for number, name in errors)
    space = {"math": math, "operator": operator, "Level": Level}
    exec(f"def function(a, b):\n try: return ({expression},){handlers}", space)
    return space["function"]


def require_most(expression, cases, share=0.9):
    stopped = agree(function_of(expression), cases, may_stop=True)
    assert len(stopped) <= (1 - share) * len(cases)


ON_INTEGERS = [
    "a + b, a - b, a * b, -a, ~a, +a, abs(a), not a",
    "a & b, a | b, a ^ b, a & 255, a & 2**64 - 1, a | 2**100, a ^ -(2**200)",
    "a < b, a <= b, a == b, a != b, a > 2**64, 5 >= a",
    "a // 1, a % 1, a // 8, a % 8, a // 7, a % 7, a // -4, a % -4, a % (2**61 - 1)",
    "a // 2**64, a % 2**64, a % 10**30, a // 10**30, a % (2**64 - 59)",
    "a << b % 200, a >> b % 200, 1 << b % 130, 2 ** (b % 70), a >> 1000",
    "a << b % 5 - 1, a >> b % 5 - 2",
    "a ** (b % 6), a ** 2, a ** 3",
    "a.bit_length(), a.bit_count(), a.real, a.imag, a.numerator, int(a), operator.index(a)",
    "float(a), a * 0.5, a < b * 1.0, a == float(a), float(a) > a",
    "a / b",
    "round(a), round(a, 1), round(a, b % 4 - 3), math.floor(a), math.trunc(a)",
    "math.gcd(a, b), math.lcm(a, b), math.gcd(), math.gcd(a, b, 6)",
    "math.isqrt(a)",
    "pow(a, 65537, b)",
    "pow(a, b % 5 - 3, b)",
    "math.comb(a % 90, b % 50), math.perm(a % 30, b % 35)",
    "math.factorial(b % 30), math.prod((a, b))",
]


@pytest.mark.parametrize("expression", ON_INTEGERS)
def test_an_operation_on_integers_of_any_size_is_pythons(expression):
    agree(function_of(expression), INTEGERS, unbounded=True)


@pytest.mark.parametrize("expression", ON_INTEGERS)
def test_an_operation_on_words_is_pythons_or_asks_for_wider_integers(expression):
    agree(function_of(expression), pairs(WORDS))


@pytest.mark.parametrize("cases", [pairs(WORDS), pairs(WORDS) + INTEGERS], ids=["words", "any"])
def test_integers_are_divided_as_in_python(cases):
    stopped = agree(function_of("a // b, a % b, divmod(a, b)"), cases, may_stop=True)
    assert set(stopped) == {(-(2**63), -1)}


def test_integers_of_thousands_of_limbs_are_pythons():
    agree(lambda n: (3**n // 7 ** (n // 3), math.factorial(n // 10)), [(1000,), (50_000,)])


def test_each_option_of_a_union_gets_its_own_method():
    mixed = [3, -2.5, True, None, 2**70]
    agree(function_of("abs(a), int(a), round(a), math.ceil(b), divmod(a, b)"), pairs(mixed))


def test_bools_and_members_of_enums_are_ints():
    expression = "a + b, a & b, a < b, -a, abs(a), int(a), a * 1.5, a << b, a.bit_length(), a // b"
    agree(function_of(expression), pairs([False, True, 3, *Level]))


@pytest.mark.parametrize(
    "expression",
    ["a + 'x'", "a << 1.0", "math.gcd(a, 1.0)", "abs(None if a else b)", "int(a, 2)", "1j < a"],
)
def test_an_operand_of_the_wrong_class_raises(expression):
    agree(function_of(expression), pairs([0, 1]))


ON_FLOATS = [
    "a + b, a - b, a * b, a < b, a <= b, a == b, a != b, b < a, b + a, b - a",
    "a / b",
    "a // b, a % b, divmod(a, b)",
    "b / a, b // a, b % a",
    "math.copysign(a, b), math.isclose(a, b), math.isnan(a), math.isinf(a), math.isfinite(a)",
    "-a, abs(a), a.real, a.imag, float(a), a.is_integer(), math.fabs(a), math.degrees(a)",
    "a.as_integer_ratio()",
    "int(a), round(a), math.floor(a), math.ceil(a), math.trunc(a)",
    "math.sqrt(a)",
]


@pytest.mark.parametrize("others", [FLOATS, WORDS + EDGES], ids=["float", "int"])
@pytest.mark.parametrize("expression", ON_FLOATS)
def test_an_operation_on_a_float_is_pythons(expression, others):
    agree(function_of(expression), pairs(FLOATS, others))


@pytest.mark.parametrize(
    "expression",
    [
        "a ** b",
        "a ** 2, math.pow(abs(a), b), 3 ** -2 * a",
        "math.sin(a), math.tan(a), math.atan2(a, b), math.exp(b), math.tanh(a), math.erf(a)",
        "math.log(abs(a)), math.log(abs(a), 3), math.log2(abs(a)), math.fmod(a, b), math.cbrt(a)",
        "math.hypot(a, b), math.hypot(a, b, 3), math.dist((a, b), (1, 2)), math.dist([a], [b])",
        "round(a, 0), round(a, 2), round(b, 5)",
    ],
)
def test_a_function_of_floats_is_pythons_to_the_last_bit(expression):
    dice = random.Random(1)
    usual = [(dice.randint(-999, 9999) / 8, dice.uniform(-9, 9)) for _ in range(500)]
    require_most(expression, usual, 0.85)
    require_most(expression, pairs(FLOATS), 0.1)


@pytest.mark.parametrize("others", [COMPLEX, [0.0, -0.0, 2.5], [0, 1, -2]], ids=["z", "x", "n"])
@pytest.mark.parametrize(
    "expression",
    [
        "a + b, b + a, a - b, b - a, a * b, b * a, a == b, b != a, -a, a.conjugate(), abs(a)",
        "a / b",
        "b / a",
        "a ** 0, a ** 2, a ** 3, complex(a), complex(a.imag, b.real), complex(b.real), not a",
        "a ** -2",
    ],
)
def test_an_operation_on_a_complex_number_is_pythons(expression, others):
    agree(function_of(expression), pairs(COMPLEX, others))


def test_equal_numbers_of_any_class_are_one_key():
    numbers = [0, -0.0, 0j, 1, 1.0, True, 1 + 0j, 0.5, 0.5 + 0j, 1j, math.inf]
    numbers += [kind(n) for n in (-(2**63), 2**63, -(2**100), 2**300) for kind in (int, float)]
    filler = tuple(range(10, 40))
    agree(lambda a, b: b in {*filler, a}, pairs(numbers))

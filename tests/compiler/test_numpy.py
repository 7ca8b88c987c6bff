"""NumPy's scalars keep NumPy's classes, and its arrays are read in their own types."""

import itertools

import numpy as np
import pytest

from brushfire import NotCompilable
from tests.compiler.harness import agree

KINDS = [np.bool_, np.int8, np.uint8, np.int32, np.int64, np.uint64, np.float32, np.float64]
PAIRS = [(np.int8, int), (np.uint8, np.int8), (np.uint64, np.int64), (np.float32, float)]
PAIRS += [(int, np.float64), (np.bool_, np.bool_), (float, np.int64), (np.bool_, int)]


def samples(kind):
    if kind in (float, np.float32, np.float64):
        return [kind(x) for x in (0.0, -0.0, 0.1, -2.5, 2.0**62, np.inf)]
    if kind is np.bool_:
        return [np.False_, np.True_]
    limits = np.iinfo(np.int64 if kind is int else kind)
    return [kind(n) for n in (0, 1, 2, 7, 100, limits.min, limits.max)]


@pytest.mark.parametrize(("first", "second"), PAIRS)
@pytest.mark.parametrize("expression", ["a + b, a * b", "a / b", "a < b, a == b, b != a"])
def test_an_operation_on_scalars_is_numpys_and_stops_where_that_warns(expression, first, second):
    cases = list(itertools.product(samples(first), samples(second)))
    with np.errstate(all="raise", under="ignore"):
        stopped = agree(eval(f"lambda a, b: ({expression})"), cases, may_stop=True)
    assert len(stopped) < len(cases) / 4


@pytest.mark.parametrize("kind", [np.int8, np.uint8, np.int64, np.uint64])
@pytest.mark.parametrize(
    "expression",
    ["a - b, ~a, a & b, a ^ 5", "divmod(a, b), abs(a)", "a >> b % 9, a << b % 3, a**2"],
)
def test_an_operation_on_integers_is_numpys(expression, kind):
    cases = list(itertools.product(samples(kind), repeat=2))
    with np.errstate(all="raise"):
        stopped = agree(eval(f"lambda a, b: ({expression})"), cases, may_stop=True)
    assert len(stopped) < len(cases) / 2


@pytest.mark.parametrize("kind", KINDS)
def test_a_scalar_is_made_and_taken_apart(kind):
    def function(a):
        return a.item(), float(a), not a, kind(a.item()), a.real, a.imag, a in {0, 1, 0.1}, int(a)

    agree(function, [(a,) for a in samples(kind)])


@pytest.mark.parametrize("dtype", [*KINDS, ">i2", "U2"])
def test_an_array_is_read_by_elements_and_by_rows(dtype):
    array = np.asfortranarray((np.arange(24).reshape(2, 3, 4) % 11 - 3).astype(dtype))

    def function(i, j):
        row = array[i][j]
        return array[i, j, -1], row[i], list(row), row.shape, array.size, len(array), row.item(j)

    agree(function, itertools.product(range(-3, 4), range(-4, 5)))


def test_arrays_of_many_shapes_share_a_table():
    table = [np.arange(n * 2).reshape(n, 2) for n in range(12)]
    agree(lambda n: (table[n].shape, table[n][n // 2, 1] + n), [(n,) for n in range(12)])


def test_an_array_is_indexed_by_its_own_elements_and_by_any_tuple():
    links, letters = np.array([1, 2, 0], np.uint8), np.array([list("..#"), list("#..")])

    def function(*cell):
        letter = letters[tuple(n % 2 for n in cell)]
        return (
            links[links[cell[0]]],
            "abc"[links[cell[1]]],
            letter == "#",
            letter + "!",
            str(letter),
            letter.partition("#"),
            letter.rpartition("#"),
        )

    agree(function, itertools.product(range(3), repeat=2))


def test_the_truth_of_a_row_is_not_taken_from_its_length():
    array = np.zeros((2, 1))
    with pytest.raises(NotCompilable, match="truth of an array"):
        agree(lambda n: not array[n], [(0,), (1,)])


def test_an_index_that_may_be_a_bool_stops_only_where_it_is():
    array = np.arange(3)
    assert agree(lambda n: array[n], [(2,), (True,)], may_stop=True) == [(True,)]


@pytest.mark.parametrize("kind", [int, float, np.int32, np.float64])
def test_functions_of_one_number_are_numpys(kind):
    cases = [(kind(n),) for n in (-2.5, -0.0, 0, 2, 9)]
    agree(lambda x: (np.abs(x), np.sign(x), np.sqrt(abs(x))), cases)

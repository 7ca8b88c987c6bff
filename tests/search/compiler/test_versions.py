"""Rules whose bytecode or whose answers differ from one version of Python to the next."""

import itertools

import pytest

from tests.search.compiler.differential import compare

STATES = list(itertools.product((-3, 0, 1, 7), repeat=3))


def generators_over_a_set(s):
    cells = {s[0], s[1], s[2], 2}
    yield all(n > 0 for n in cells), any(n % 2 for n in cells), sum(n * n for n in cells)
    yield sum(cells), sum((n > 0 for n in cells), s[0]), len(set(n // 2 for n in cells))  # noqa: C401


def comprehensions_in_a_loop_over_a_set(s):
    for cell in {s[0], s[1], 2}:
        yield tuple([n + cell for n in s]), len({a * b for a in s for b in s})
        yield sum([any(a < b for b in s) for a in s]), len({k: cell for k in s})  # noqa: C420


def comprehensions_leave_a_variable_of_the_same_name_alone(s):
    n = m = k = s[0]
    n = [n + 1 for n in s]
    grid = [[m * 2 for m in (m, 1)] for m in s]
    yield n[1], m, grid[2][0]
    try:
        yield sum([6 // k for k in s[1:]]), 0, 0
    except ZeroDivisionError:
        yield k, 1, 1


def generators_in_order(s):
    if all(any(a < b for b in s) or a > 0 for a in s):
        yield tuple(n + 1 for n in s)
    yield tuple(list(n for n in s if n))  # noqa: C400, C414


def a_built_in_with_another_meaning(s, all=sum, tuple=max):
    yield all(n for n in s), tuple(n for n in s)


def an_inner_function_with_annotations(s):
    def scaled(n: int, by: int = 2) -> tuple:
        return (n * by, *s[1:])

    yield scaled(s[0])


def patterns_that_look_like_a_shortcut(s):
    match s[0] > 0 or None:
        case True:
            yield 1
        case None:
            yield 2


class Shelf:
    def __init__(self, items):
        self.items = items

    def __iter__(self):
        return iter(self.items)


def a_generator_takes_its_iterator_at_once(s):
    shelf = Shelf(s)
    doubled = (2 * n for n in shelf)
    shelf.items = s[::-1]
    yield tuple(doubled)


def sums_of_floats(s):
    tenths = [n / 10 for n in s] * 3
    yield sum(tenths), sum(tenths, 1e16), sum(tenths, True)
    yield sum([0.1, s[0], 1e16, s[1], -1e16]), sum([s[0], 0.1, 0.2, s[1], 0.3]), sum(s, 0.1)


def sums_of_complex_numbers(s):
    total = sum([complex(s[0], s[1]), 1j, s[2], 0.5])
    yield total.real, total.imag
    total = sum([complex(n / 10, 0.1) for n in s] * 3)
    yield total.real, total.imag


@pytest.mark.parametrize(
    "moves",
    [
        generators_over_a_set,
        comprehensions_in_a_loop_over_a_set,
        comprehensions_leave_a_variable_of_the_same_name_alone,
        generators_in_order,
        a_built_in_with_another_meaning,
        an_inner_function_with_annotations,
        patterns_that_look_like_a_shortcut,
        a_generator_takes_its_iterator_at_once,
        sums_of_floats,
        sums_of_complex_numbers,
    ],
)
def test_the_rules_compile_and_mean_what_this_python_means(moves):
    assert compare(moves, STATES, widens=False) == []

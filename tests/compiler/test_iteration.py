"""Iterators and reductions, compiled and compared with Python."""

import functools
import itertools as it
import math
import operator
from collections.abc import Iterable, Sequence

import pytest

from brushfire import NotCompilable
from tests.compiler.harness import agree
from tests.compiler.test_sequences import CASES, line

SHORT = [(s, i % 5, j % 4) for s, i, j in CASES if len(s) < 6]


def shared_iterator(s, i, j):
    feed = iter(s)
    first = list(zip(feed, range(j)))  # noqa: B905
    second = list(it.islice(feed, i, j))
    return first, second, list(zip(*[feed] * 2)), list(feed)  # noqa: B905


def iterators_that_are_taken_up_again(s, i, j):
    pairs, doubles = enumerate(s), map(abs, s)
    return next(pairs, None), next(doubles, None), list(pairs), list(doubles), list(pairs)


def linked(n):
    yield n
    for rest in linked(n - 1) if n else ():
        yield n, rest


def list_iterator_that_stays_ended(s, i, j):
    items = list(s)
    feed = iter(items)
    first = list(feed)
    items.append(i)
    return first, list(feed)


def branches(s, i, j):
    a, b = it.tee(x + 1 for x in s)
    return next(b, None), list(zip(a, b, strict=False)), list(a)


def bad_bounds(s, i, j):
    try:
        return list(it.islice(s, i - 1, j - 1, len(s)))
    except ValueError:
        return None


def end_of_a_map(s, i, j):
    try:
        return list(map(next, [iter(s), iter(s[i:])]))
    except StopIteration:
        return None


FUNCTIONS = [
    bad_bounds,
    lambda s, i, j: (isinstance(zip(s), Iterable), isinstance(iter(s), list | Sequence)),
    lambda s, i, j: (sum([0.1] * 10 + [i]), sum([1e100, 1.0, -1e100, j]), sum([0.1, 1j, 0.2] * i)),
    lambda s, i, j: (sum([x << 62 for x in s] + [0.1] * 10), math.prod(x << 30 for x in s)),
    lambda s, i, j: (list(enumerate(s)), list(enumerate((i, None, j), start=j))),
    lambda s, i, j: (list(zip(s, s[i:], range(9), strict=False)), list(zip())),
    lambda s, i, j: list(zip(s, range(i), strict=True)),
    lambda s, i, j: list(zip(*[s[x:] for x in range(j)], strict=i > 2)),
    lambda s, i, j: (list(map(abs, s)), tuple(map(operator.add, s, (i, j)))),
    lambda s, i, j: (list(filter(None, s)), list(it.filterfalse(lambda x: x > i, s))),
    lambda s, i, j: (list(reversed(s)), list(reversed((i, j))), list(reversed([i, j]))),
    lambda s, i, j: reversed(i),
    lambda s, i, j: list(zip(s, it.count(i, j), it.repeat(j), it.cycle((i, j)))),
    lambda s, i, j: (list(it.repeat(s, i)), list(it.compress(range(9), s))),
    lambda s, i, j: list(it.starmap(operator.sub, enumerate(s))),
    lambda s, i, j: (list(it.chain(s, [i], range(j))), list(it.chain.from_iterable([s, s]))),
    lambda s, i, j: list(it.chain(*[s] * j)),
    lambda s, i, j: (list(it.islice(s, i)), list(it.islice(s, j, None, i + 1))),
    lambda s, i, j: list(it.islice(it.count(), i, 7, j + 1)),
    lambda s, i, j: (list(it.takewhile(bool, s)), list(it.dropwhile(lambda x: x > i, s))),
    lambda s, i, j: (list(it.pairwise(s)), list(it.accumulate(s))),
    lambda s, i, j: list(it.accumulate(s, max, initial=i)),
    lambda s, i, j: list(it.zip_longest(s, range(i), (x for x in s[j:]))),
    lambda s, i, j: list(it.zip_longest(*[s[x:] for x in range(j)], fillvalue=-1)),
    lambda s, i, j: [(key, list(run)) for key, run in it.groupby(s, lambda x: x > i)],
    lambda s, i, j: [(key, list(run)) for key, run in list(it.groupby(s))],
    lambda s, i, j: (list(it.combinations(s, 2)), list(it.combinations(s, i))),
    lambda s, i, j: list(it.combinations_with_replacement(s, j)),
    lambda s, i, j: (list(it.permutations(s)), list(it.permutations(s, j))),
    lambda s, i, j: [s[a:b] for a, b in it.permutations(range(3), 2)],
    lambda s, i, j: (list(it.product(s, (None, i))), list(it.product((i, j), repeat=2))),
    lambda s, i, j: (list(it.product(s, repeat=j)), list(it.product(*[range(x) for x in s]))),
    lambda s, i, j: (sum(s), sum(x > i for x in s), sum((i, j), 0.5), sum([s, s], ())),
    lambda s, i, j: (sum(x / 10 for x in s), math.prod(s), math.prod((i, 0.5), start=j)),
    lambda s, i, j: (any(s), all(s), any(x > i for x in s), all((i, j))),
    lambda s, i, j: (min(s), max(s), min(i, j), max(i, j, 2), min(1.0, i), max(True, j)),
    lambda s, i, j: (min(s, key=lambda x: x % 2, default=None), max(enumerate(s), default=i)),
    lambda s, i, j: (min(*s, 3, 4), max(i, j, *s, key=lambda x: -x)),
    lambda s, i, j: (functools.reduce(operator.sub, s), functools.reduce(max, s, i)),
    lambda s, i, j: next(((x, y) for x in range(2) for y in s if x + y == i), None),
    lambda s, i, j: next((x, y) for x, row in enumerate([s, s[i:]]) for y in row if y == j),
    lambda s, i, j: list(linked(i)),
    *(shared_iterator, iterators_that_are_taken_up_again, list_iterator_that_stays_ended, branches),
]
if hasattr(it, "batched"):
    FUNCTIONS.append(lambda s, i, j: list(it.batched(s, i)))


@pytest.mark.parametrize("function", FUNCTIONS, ids=line)
def test_iterators_and_reductions_behave_as_in_python(function):
    agree(function, SHORT)


def test_python_takes_over_when_a_function_ends_a_map():
    assert agree(end_of_a_map, SHORT, may_stop=True) == [c for c in SHORT if len(c[0]) <= c[1]]


@pytest.mark.parametrize("ask", [type, lambda items: isinstance(items, enumerate)])
def test_the_class_of_an_iterator_is_not_guessed(ask):
    with pytest.raises(NotCompilable, match="class of an iterator"):
        agree(lambda s, i, j: ask(enumerate(s)), SHORT)

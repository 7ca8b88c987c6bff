"""Tuples, lists, deques, ranges, sorting and heaps, compiled and compared with Python."""

import bisect
import heapq
import math
import random
from collections import deque, namedtuple

import pytest

from brushfire import NotCompilable
from tests.compiler.harness import agree

_random = random.Random(19)
CASES = [
    (tuple(_random.choices(range(6), k=size)), _random.randint(-9, 9), _random.randint(-9, 9))
    for size in [*range(8), 12, 40] * 12
]
Point = namedtuple("Point", "x y")
TABLE = [3, 1, 4, 1, 5, 9, 2, 6]
RAGGED = [[1], [], [2, 3], [4, 5, 6]]
SPANS = [range(3), range(9, 0, -2), range(0)]
QUEUE = deque([1, 2, 3], 5)


class Never:
    def __eq__(self, other):
        return False


class Ranked:
    def __init__(self, rank, name):
        self.rank, self.name = rank, name

    def __lt__(self, other):
        return self.rank < other.rank


class Lax(Ranked):
    def __lt__(self, other):
        return self.rank <= other.rank


class Rough(Ranked):
    def __lt__(self, other):
        return self.rank + 1 < other.rank


def line(function):
    return f"{function.__name__.strip('<>')}-{function.__code__.co_firstlineno}"


def edited_list(s, i, j):
    a = list(s)
    a.append(i)
    a.insert(i, j)
    a.extend(a)
    a += (x + 1 for x in s)
    a.reverse()
    a[0], a[-1] = a[-1], a[0]
    taken = a.pop(), a.pop(0), a.pop(j)
    a.remove(1)
    del a[i]
    return a, taken


def assigned_slices(s, i, j):
    a, b, c = list(s), list(s), list(s)
    a[i:j] = (7, 8)
    b[i:j] = b
    c[i::j] = [x + 10 for x in c[i::j]]
    return a, b, c


def deleted_slices(s, i, j):
    a, b, c = list(s), list(s), list(s)
    del a[i:j]
    del b[i::j]
    c *= j
    del c[:i]
    c.append(0)
    return a, b, c


def list_as_queue(s, i, j):
    waiting, seen = list(s), []
    while waiting:
        seen.append(waiting.pop(0))
        if seen[-1] > 0:
            waiting.append(seen[-1] - 1)
    return seen


def list_that_changes_in_a_loop(s, i, j):
    a, b = list(s), list(s)
    for x in a:
        if x > 0:
            a.append(x - 2)
    return a, [(x, b.pop(), b and b.pop(0)) for x in reversed(b)]


def list_of_mixed_kinds(s, i, j):
    a = [None] * 3
    a[i % 3] = s
    b = a + [j, 0.5]  # noqa: RUF005
    b.append(True)
    a.clear()
    return a, b, b[::-1], b.copy()


def identity_comes_first(s, i, j):
    a, b = Never(), Never()
    return a in [a], a in (b,), [a, b].index(b), (a, i) == (a, j), [a] == [b], [a, b].count(a)


def used_deque(s, i, j):
    d, taken = deque(s, None if i < 0 else i), []
    for x in s * 3:
        if x < 2:
            d.append(x + j)
        elif x < 4:
            d.appendleft(x)
        elif d:
            taken.append(d.pop() if x == 4 else d.popleft())
    d.rotate(j)
    d.extendleft(s[:2])
    d.extend(d)
    return d, taken, d.maxlen, list(reversed(d)), len(d), 3 in d


def edited_deque(s, i, j):
    d = deque(s)
    d.insert(i, 9)
    d[j] = 8
    del d[0]
    d.appendleft(1)
    d.remove(1)
    d.reverse()
    return d, d + d, d * 2, d.copy() == d, d < deque(s), d.count(2), d[-1]


def deque_that_changes_in_a_loop(s, i, j):
    d = deque(s)
    for x in d:
        if x == i:
            d.append(d.pop())
    return d


def sorted_in_place(s, i, j):
    a, b = list(s), list(enumerate(s))
    a.sort(reverse=i > 0)
    b.sort(key=lambda pair: pair[1] + len(b), reverse=j > 0)
    a.append(1)
    return a, b


def used_heap(s, i, j):
    heap = [Ranked(x, place) for place, x in enumerate(s)]
    heapq.heapify(heap)
    heapq.heappush(heap, Ranked(i, -1))
    taken = [heapq.heappushpop(heap, Ranked(j, -2)), heapq.heapreplace(heap, Ranked(3, -3))]
    taken += heap
    while heap:
        taken.append(heapq.heappop(heap))
    return [each.name for each in taken]


def heap_of_tuples(s, i, j):
    heap = []
    for place, x in enumerate(s):
        heapq.heappush(heap, (x, place * j, (i, x)))
    return heap[:], [heapq.heappop(heap) for _ in s]


def bisected(s, i, j):
    a = sorted(s)
    bisect.insort(a, i)
    bisect.insort_left(a, j, key=lambda x: x // 2)
    return a, bisect.bisect(a, j), bisect.bisect_left(s, 3, i, j)


EXACT = [
    lambda s, i, j: (s[i:j], s[:i], s[j:], s[::-1], s[1:-1], s[i::2]),
    lambda s, i, j: (s[i:j:j], s[:i:j], s[i::j], slice(i, None, j).indices(len(s))),
    lambda s, i, j: (s[i], s[j > 0], s.__getitem__(j)),
    lambda s, i, j: s[i / 1],
    lambda s, i, j: (s[:i] + (j,) + s[i + 1 :], s[:i][::-1] + s[i:], s * i, j * (i, j)),  # noqa: RUF005
    lambda s, i, j: ((i, j, 3)[i:], (i, j, 3)[::j], (i, None, 0.5).__getitem__(j)),
    lambda s, i, j: (i in s, i in (j, 2), s.count(i), (i, j, True).count(1), None in s),
    lambda s, i, j: (s.index(1), s.index(2, i), s.index(2, i, j), (j, 1, i).index(i)),
    lambda s, i, j: (s == s[::-1], s != s[i:], s == (i, j), (i, j) == (j, i), s == list(s)),
    lambda s, i, j: (s < s[i:], s <= s[:i], s > (i, j), (i, 1) >= s, (i, j) < (i, j, 0)),
    lambda s, i, j: ((i, None) < (j, None), (i, None) < (j, 1)),
    lambda s, i, j: (tuple(Point(i, j)), Point(i, j) == (j, i), Point(i, j) + s, [*Point(i, j)]),
    lambda s, i, j: (tuple(x + i for x in s), tuple(range(i)), tuple([i, j]), tuple(TABLE)),  # noqa: C409
    lambda s, i, j: (list(s)[i:j], list(s)[i::j], [i] * j, [i, j] * 2, [] + list(s)),  # noqa: RUF005
    lambda s, i, j: (list(s) < [i], list(s) == list(s[::-1]), [[i]] >= [[j]], [i] != [j]),
    lambda s, i, j: [i] < s,
    lambda s, i, j: (TABLE[i], TABLE[i:j], i in TABLE, TABLE + list(s), RAGGED[j], RAGGED[i:]),
    lambda s, i, j: (QUEUE[i], list(QUEUE), QUEUE.maxlen, list(SPANS[j]), SPANS[j]),
    lambda s, i, j: (list(range(i, j)), list(range(i, 5, j)), list(reversed(range(i, -4, j)))),
    lambda s, i, j: (len(range(i, 5, j)), bool(range(i, j)), range(i, 30, 3)[j], range(9)[i::j]),
    lambda s, i, j: (3 in range(i, 9, j), i in range(j), 2.0 in range(i), range(i) == range(j)),
    lambda s, i, j: (range(i, 9, 2).index(j), range(i).count(j), range(i, j).stop),
    lambda s, i, j: range(i / 2),
    lambda s, i, j: (sorted(s), sorted(s, reverse=True), sorted((i, j, 0)), sorted(TABLE)),
    lambda s, i, j: sorted(enumerate(s), key=lambda pair: pair[1], reverse=i > 0),
    lambda s, i, j: sorted([s[:x] for x in s]),
    lambda s, i, j: sorted([x / 2 if x % 2 else x // 2 for x in s] + [1.0, True]),
    lambda s, i, j: [x.name for x in sorted(Ranked(x, place) for place, x in enumerate(s))],
    lambda s, i, j: (heapq.nsmallest(3, s), heapq.nlargest(2, s, key=lambda x: x % 3)),
    lambda s, i, j: list(heapq.merge(s, sorted(s), [i, j])),
    *(edited_list, assigned_slices, deleted_slices, list_as_queue, list_that_changes_in_a_loop),
    *(list_of_mixed_kinds, identity_comes_first, used_deque, edited_deque, sorted_in_place),
    *(used_heap, heap_of_tuples, bisected),
]
DOUBTFUL = [
    lambda s, i, j: [x.name for x in sorted(Lax(x, place) for place, x in enumerate(s))],
    lambda s, i, j: sorted(range(len(s)), key=lambda at: math.nan if s[at] == i else s[at]),
    lambda s, i, j: (x := math.nan if i > 0 else 1.0) in [x],
    lambda s, i, j: (x := math.nan if i > 0 else 1.0) in {j: x}.values(),
    lambda s, i, j: (z := complex(math.nan if i > 0 else 1.0, j)) in iter([z]),
    deque_that_changes_in_a_loop,
]


@pytest.mark.parametrize("function", EXACT, ids=line)
def test_sequences_behave_as_in_python(function):
    agree(function, CASES)


@pytest.mark.parametrize("function", DOUBTFUL, ids=line)
def test_python_takes_over_where_its_own_workings_would_show(function):
    agree(function, CASES, may_stop=True)


def test_a_search_for_a_closure_is_refused_as_it_has_no_identity():
    with pytest.raises(NotCompilable, match="is another"):
        agree(lambda s, i, j: (function := lambda: i) in [function], CASES)


@pytest.mark.parametrize("kind", [Ranked, Rough])
def test_a_long_sort_stops_only_if_its_order_is_partial(kind):
    def names(ranks):
        return [each.name for each in sorted(map(kind, ranks, range(len(ranks))))]

    ranks = [10 * (n * 37 % 100) for n in range(100)]
    cases = [([*ranks, 500 + a, 500 + b, 500],) for a in range(4) for b in range(4)]
    assert bool(agree(names, cases, may_stop=True)) == (kind is Rough)

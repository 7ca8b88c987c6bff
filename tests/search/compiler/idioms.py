"""Rules in the many ways in which people write them. Each takes a tuple of four integers."""

import copy
import itertools
import math
import operator
from collections import namedtuple
from dataclasses import dataclass
from enum import Enum
from functools import partial, reduce
from typing import TypedDict

IDIOMS = []
ORDERS = [(1, 0, 2, 3), (3, 2, 1, 0), [2, 3, 0, 1]]
RAGGED = ((1,), (), (0, 2, 3), (1, 2))
STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1)}
LINKS = {0: [1, 2], 1: [], 3: [0], -2: [3, 3, 1]}
WALLS = {(0, 0), (1, 2), (-3, 4), (2, 2)}
FAR_APART = frozenset({-4, 2, 3, 10**12, 77_000})
SQUARES = [n * n for n in range(400)]
Size = namedtuple("Size", "rows columns")
SIZE = Size(3, 5)


def idiom(function):
    IDIOMS.append(function)
    return function


def swapped(state, i, j=0, *, negate=False):
    after = list(state)
    after[i], after[j] = after[j], -after[i] if negate else after[i]
    return tuple(after)


@idiom
def helpers_with_defaults_and_keywords(s):
    return [swapped(s, 1), swapped(s, j=2, i=s[0] % 4), swapped(s, -1, negate=s[1] > 0)]


@idiom
def splicing(s):
    for i in (0, 3, s[0] % 4):
        yield s[:i] + (9,) + s[i + 1 :]  # noqa: RUF005
        yield (*s[:i], 7, *s[i + 1 :])


@idiom
def reversing_prefixes(s):
    return (s[:k][::-1] + s[k:] for k in range(s[0], 6))


@idiom
def slices_with_any_bounds(s):
    a, b = s[:2]
    for part in (s[a:b], s[a:b:2], s[a:b:-1], s[a::-3], s[:b:-2], list(s)[a:]):
        yield (len(part), sum(part), part[0] if part else 0, part[-1] if part else 0)


@idiom
def permuting(s):
    for order in ORDERS:
        yield tuple(s[i] for i in order)
    yield tuple([s[i] for i in ORDERS[1]])


@idiom
def unpacking(s):
    a, *middle, d = s
    (x, y), z = (a, d), middle[0]
    first, *rest = s[abs(a) % 3 :]
    yield (x, y, z, first + len(rest))


@idiom
def searching(s):
    yield (s.index(s[2]), s.count(s[0]), 0 in s, s[1] not in s[2:])
    yield (s.index(1, s[0]), list(s).index(1, -3, 4), 0, 0)


@idiom
def finding_a_blank(s):
    if s[0] < 4:
        blank = s.index(0)
        yield from (swapped(s, blank, other) for other in RAGGED[blank])
    yield s[::-1]


@idiom
def ragged_tables(s):
    for i in RAGGED[s[0]]:
        yield (i, SQUARES[s[1]], *s[2:])


@idiom
def dicts_and_sets(s):
    for name, (down, right) in STEPS.items():
        if name != "left" and (s[0] + down, s[1] + right) not in WALLS:
            yield (down, right, s[2] in FAR_APART, s[3] in {1, 2, -5})
    for link in LINKS.get(s[0], [4]):
        yield (link, len(LINKS), {0: 5, 1: 6}.get(s[1], -1), STEPS["up"][0])
    yield (len(LINKS[s[3]]), max(LINKS), sum(len(v) for v in LINKS.values()), 0)


MAZE = ["#.#", "..", "o#x.", ""]


@idiom
def text_maps(s):
    row = MAZE[s[0] % 4]
    yield (len(row), bool(row), sum(c == "#" for c in row), bin(s[1]).count("1"))
    cell, way = row[s[1] % 3], ("up", "down", "nowhere")[s[2] % 3]
    yield (cell != "#", cell in "ox", cell == "x.#"[s[3] % 3], STEPS.get(way, (7, 7))[0])
    yield sum((s[:2], s[2:]), ())


@idiom
def local_sets(s):
    seen = set(s[:2])
    seen.add(s[2])
    seen.discard(1)
    yield (len(seen), s[3] in seen, len({n % 2 for n in s}), (1, 1) in {s[:2], s[2:]})


@idiom
def building_a_list(s):
    found = []
    for i, value in enumerate(s):
        if value > 0:
            found.append(swapped(s, i))
    found += [s] * (s[0] % 3)
    found.extend(swapped(s, 1, k) for k in range(4) if s[k] % 2)
    found.extend(found)
    return found


@idiom
def changing_a_list(s):
    items = list(s)
    items.insert(s[0], 8)
    last = items.pop()
    items.reverse()
    items.append(items.pop(s[1]))
    items.remove(items[2])
    del items[0]
    items[s[2] : s[3]] = [last, 1]
    yield (len(items), items[0], items[-1], sum(items))


@idiom
def lists_are_shared_and_copies_are_not(s):
    a, other = list(s), [0] * 4
    alias = a if s[0] > 0 else other
    copy = a.copy()
    alias[1] = 50
    yield tuple(a)
    yield tuple(other)
    yield tuple(copy)


@idiom
def a_list_outlives_its_round_of_a_loop(s):
    previous = current = list(s)
    for n in range(s[0] + 2):
        previous, current = current, [n, *current[:3]]
        current[1] += 1
    yield tuple(previous)
    yield tuple(current)


@idiom
def lists_of_lists(s):
    grid = [list(s[r : r + 2]) for r in (0, 2)]
    grid[s[0] % 2][s[1] % 2] = 30
    yield tuple(cell for row in grid for cell in row)
    yield tuple(cell for column in zip(*grid, strict=True) for cell in column)
    twice = [[0, 0]] * 2
    twice[0][1] = s[0]
    yield (*twice[0], *twice[1])


@idiom
def a_queue_grows_while_it_is_read(s):
    queue = [abs(s[0])]
    for n in queue:
        queue += [m for m in (n + 3, 2 * n) if m < 40 and m not in queue]
    yield (len(queue), queue[-1], max(queue), 0)


@idiom
def sorting(s):
    yield tuple(sorted(s))
    yield tuple(sorted(s, key=abs, reverse=True))
    pairs = sorted(zip(s, range(4), strict=True))
    yield tuple(i for _, i in pairs)
    yield min(s, s[::-1], s[1:] + s[:1])


@idiom
def comparing_sequences(s):
    yield (s[:2] < s[2:], s[: s[0]] >= s[:2], list(s) == s, s[: s[1]] == s[:2])
    yield (s != s[::-1], -2 < s[0] <= s[1] < 4, [s[0]] > [s[1], 0], s[0] == "a")


@idiom
def reducing(s):
    yield (min(s), max(s, key=lambda n: n % 3), any(n > 3 for n in s), all(s))
    yield (max((n for n in s if n < 0), default=9), math.prod(s), math.gcd(s[0], s[1]), sum(s, 4))
    yield (next((i for i, n in enumerate(s) if n == 0), -1), min(n for n in s if n), 0, 0)


@idiom
def arithmetic(s):
    a, b, c, d = s
    yield (a // 3, a % -3, -a // 4, a % 8)
    yield (a & b, a | ~c, a ^ d, (a * 99).bit_count() + b.bit_length())
    yield (a**2, 2 ** (b % 9), +c, abs(d))
    yield (*divmod(a, b), a >> c, a << min(d, 9))


@idiom
def floats_on_the_way(s):
    yield (int(s[0] / 2), int(s[1] * 1.5 - 0.25), s[2] / 4 > 0.3, int(math.sqrt(s[3] + 4) * 100))


@idiom
def logic(s):
    a, b, c, d = s
    yield (a or b, a and b, not c, (a or b) and (c or d))
    yield (a if b else c, bool(s[:a]), (n := a + 1) * n, int(a > b))


@idiom
def while_loops(s):
    a, b, count = abs(s[0]), abs(s[1]), 0
    while a > 0 or b > 2:
        count += 1
        if a > 3:
            a -= 2
            continue
        if count == 4:
            break
        a, b = a - 1, b - 1
    else:
        count += 100
    while True:
        b += 1
        if b % 3 == 0:
            break
    yield (a, b, count, 0)


@idiom
def for_with_else_and_early_returns(s):
    def first_above(limit):
        for i in range(len(s)):
            for j in range(i):
                if s[i] + s[j] > limit:
                    return i, j
        return -1, -1

    for n in range(s[0], s[1], -1 if s[0] > s[1] else 2):
        if n == 0:
            break
    else:
        n = 77
    yield (*first_above(s[2]), n, s[3] in range(s[0], 9, 2))


@idiom
def a_helper_that_may_return_none(s):
    def moved(i):
        return swapped(s, i) if s[i] > 0 else None

    for i in range(4):
        if (after := moved(i)) is not None:
            yield after
    yield moved(s[0] % 4) or s
    yield from filter(None, map(moved, reversed(range(4))))


@idiom
def generators_within_generators(s):
    def around(n):
        yield n - 1
        if n % 2:
            return
        yield from range(n, n + abs(s[1]))

    total = 0
    for i, a in enumerate(around(s[0]), 5):
        for b in around(a):
            total += b
            if b == 2:
                break
            yield (i, a, b, total)


@idiom
def closures_see_later_values(s):
    count = 0

    def bump(by):
        nonlocal count
        count += by
        return count

    for n in range(s[0]):
        bump(n)
    late = [lambda: i for i in range(2)]  # noqa: B023
    yield (count, bump(2), late[0](), (lambda *rest, k=3: len(rest) * k)(*s))


@idiom
def a_tuple_of_functions(s):
    return [
        rule(s) for rule in (lambda t: t[::-1], partial(swapped, i=2), partial(swapped, i=1, j=3))
    ]


@idiom
def itertools_and_operator(s):
    for i, j in itertools.permutations(range(3), 2):
        yield swapped(s, i, j)
    for (a, b), c in itertools.product(itertools.combinations(s[:3], 2), (0, 1)):
        yield (a, b, c, sum(x < y for x, y in itertools.pairwise(s)))
    yield tuple(map(operator.add, s, s[::-1]))
    yield tuple(itertools.chain(s[2:], s[:2]))


TURNS = [operator.itemgetter(*order) for order in ORDERS]


@idiom
def item_getters(s):
    yield from (turn(s) for turn in TURNS)
    yield operator.itemgetter(s[0] % 4, 1, -1, 0)(s)
    yield tuple(map(s.__getitem__, (3, 0, s[1] % 4, 1)))
    yield (*min(itertools.pairwise(s), key=operator.itemgetter(1)), 0, 0)


@idiom
def folding_and_flattening(s):
    odd = [n for n in s if n % 2]
    yield (reduce(operator.xor, s), reduce(lambda a, b: 3 * a - b, odd, 7), 0, reduce(max, odd))
    yield tuple(itertools.accumulate(s))
    yield (*itertools.accumulate(odd, operator.mul, initial=2), 0, 0, 0)[:4]
    yield tuple(itertools.chain.from_iterable((n, -n) for n in s[:2]))
    yield (sum(map(operator.lt, s, s[1:])), *map(operator.neg, s[1:]))
    for pair in itertools.combinations_with_replacement(s[:2], 2):
        yield pair * 2


@idiom
def whole_number_functions(s):
    a, b, c, d = s
    yield (math.floor(a / 4), math.ceil(b / 4), round(c / 2), round(d * 0.7))
    yield (math.isqrt(abs(a * b * c)), math.factorial(abs(d)), math.lcm(a, b), round(c))
    yield (pow(a, abs(b), c), math.floor(d), math.ceil(d), math.isqrt(a))


@idiom
def infinity_as_a_bound(s):
    tops = [n if n > 0 else math.inf for n in s]
    least = min([*(n for n in s if n % 2), float("inf")])
    yield (tops[0] < tops[1], tops[2] == math.inf, least > -math.inf, int(min(least, 9)))


@idiom
def copies(s):
    first = list(s)
    second, third = copy.copy(first), copy.deepcopy(first)
    first[0], second[1], third[s[0] % 4] = 7, 8, 9
    return [tuple(first), tuple(second), tuple(third), copy.copy(s)]


@idiom
def set_algebra(s):
    left, right = set(s[:2]), frozenset(s[1:])
    yield (len(left | right), len(left & right), len(right - left), sum(left ^ right))
    yield (left <= right, left < right, right >= left, {1, 2, -3} > left)
    yield (left == right, left != {1}, bool(FAR_APART & left), len(FAR_APART - right))
    yield (min(set(range(5)) - right), max(left), *sorted(left | {9, -9})[:2])
    alias, before = left, right
    left -= {s[0]}
    left |= {0, s[3]}
    right &= left
    yield (sum(alias), len(alias), sum(right), sum(before))


class Way(Enum):
    UP = (-1, 0)
    RIGHT = (0, 1)
    EAST = (0, 1)


@idiom
def enums_and_named_tuples(s):
    for way in Way:
        down, right = way.value
        yield (s[0] + down, s[1] + right, way is Way.EAST, Way.UP.value[0])
    for rows, columns in (SIZE, (1, 2)):
        yield (rows, columns, SIZE[s[0] % 2], sum(SIZE))


@idiom
def matching_and_asserting(s):
    assert s[0] != 5, f"bad state {s}"
    match s[1]:
        case 0 | 1:
            yield s
        case -1:
            raise ValueError(f"no way on from {s!r}")
        case _:
            yield s[::-1]


@dataclass(frozen=True)
class Board:
    width: int
    steps: tuple = (1, -1)

    @property
    def last(self):
        return self.width - 1

    @staticmethod
    def wrap(n):
        return n % SIZE.columns

    def a_method(self, s):
        return [(min(s[0] + step, self.last), self.wrap(s[1]), *s[2:]) for step in self.steps]


IDIOMS.append(Board(4).a_method)


@idiom
def sets_spread_into_a_method(s):
    common = set.intersection(*[{n % 2, n % 3, 1} for n in s[s[0] % 2 :]])
    near = set().union(*((n, n + 1) for n in set(s)))
    (only,) = {s[0], s[1]} & {s[1]}
    return [(sum(common), sum(near), only, 0)]


class Pair(TypedDict):
    low: int
    high: int


@idiom
def typed_dicts(s):
    return [(*Pair(low=min(s), high=max(s)).values(), 0, 0)]

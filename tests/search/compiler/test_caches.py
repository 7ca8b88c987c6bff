"""Cached functions give what Python's cache gives, or else the rules stay in Python."""

import math
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

import pytest

import brushfire as bf
from tests.search.compiler.differential import compare

CACHES = {
    "cache": cache,
    "bounded": lru_cache(maxsize=4),
    "typed": lru_cache(maxsize=None, typed=True),
    "bounded and typed": lru_cache(maxsize=4, typed=True),
}
each_cache = pytest.mark.parametrize("cached", CACHES.values(), ids=CACHES)


class Pair(NamedTuple):
    a: int
    b: int


@dataclass(frozen=True)
class Noted:
    at: int
    note: int = field(compare=False)


def explored(moves, **rules):
    return bf.explore(bf.Problem(0, moves, **rules), engine="compiled")


@each_cache
@pytest.mark.parametrize(
    ("first", "second", "tell"),
    [
        (lambda n: (n % 2,), lambda n: (n % 2 == 1,), lambda t: t[0] is True),
        (lambda n: (1,), lambda n: (1.0,), lambda t: isinstance(t[0], int)),
        (lambda n: ((n, 1),), lambda n: (Pair(n, 1),), lambda t: isinstance(t[0], Pair)),
        (lambda n: frozenset({1}), lambda n: frozenset({True}), lambda t: max(t) is True),
        (lambda n: 0.0, lambda n: -0.0, lambda t: math.copysign(1, t) > 0),
        (lambda n: n * 0.0, lambda n: n * -0.0, lambda t: t),
        (lambda n: Noted(n, 0), lambda n: Noted(n, 1), lambda t: t.note),
    ],
)
def test_arguments_that_are_equal_and_unlike_stay_in_python(cached, first, second, tell):
    told = cached(tell)
    with pytest.raises(bf.NotCompilable, match="cache"):
        explored(lambda n: [(n + 1 + int(told(first(n)) + 2 * told(second(n)))) % 9])


@each_cache
def test_arguments_are_compared_with_the_caches_and_with_those_of_other_rules(cached):
    is_bool = cached(lambda t: t[0] is True)

    def moves(n):
        return [(n + 1 + is_bool((True,))) % 8]

    is_bool((1,))
    with pytest.raises(bf.NotCompilable, match="1 and True"):
        explored(moves)
    is_bool.cache_clear()
    assert explored(moves).state_count == 4
    with pytest.raises(bf.NotCompilable, match="1 and True"):
        bf.solve(bf.Problem(0, moves, lambda n: n == 6 and is_bool((1,))), engine="compiled")


def test_a_typed_cache_tells_1_from_true():
    is_bool = lru_cache(typed=True)(lambda x: x is True)
    assert compare(lambda n: [is_bool(1) + 2 * is_bool(n > 0)], [0, 1, 2]) == []


def test_floats_may_be_cached_where_a_zeros_sign_cannot_show():
    size = cache(lambda z: int(abs(z)))
    scaled = cache(lambda n, factor: n * factor)
    assert compare(lambda n: [size(n * -1j) + int(scaled(n, 0.5))], list(range(9))) == []


@pytest.mark.parametrize(
    ("function", "argument"),
    [
        (lambda z: [z + step for step in (1, -1, 1j, -1j)], lambda z: z),
        (lambda pair: [complex(pair[1], -pair[0])], lambda z: (z.real, z.imag)),
        (lambda xs: [max(xs) * 1j], lambda z: frozenset({z.real, z.imag})),
    ],
)
def test_python_answers_every_cached_call_that_is_given_a_zero(function, argument):
    cached = cache(function)
    points = [complex(x, y) for x in (0.0, -0.0, 1.0, 2.0) for y in (3.0, 0.0, -1.0)]
    left = compare(lambda z: cached(argument(z)), points, widens=False)
    assert left == [z for z in points if not (z.real and z.imag)]


def test_the_first_zero_that_a_search_gives_decides_as_it_does_in_python():
    def layers(engine):
        same = cache(lambda x: x)

        def moves(state):
            n, _ = state
            zero = 0.0 if n < 40 else -0.0
            after = (2 * n + 1, 2 * n + 2) if n < 300 else ()
            return [(m, same(zero if n in (39, 77) or n > 200 else 1.0)) for m in after]

        return repr(list(bf.layers(bf.Problem((0, 1.0), moves), engine=engine)))

    assert layers("compiled") == layers("python")


def test_a_bounded_cache_that_is_given_floats_and_gives_them_stays_in_python():
    half = lru_cache(maxsize=4)(lambda x: x / 2)
    with pytest.raises(bf.NotCompilable, match=r"0\.0 and -0\.0"):
        explored(lambda n: [int(half(n + 0.5))])


@each_cache
@pytest.mark.parametrize(
    "call",
    [lambda f, n: f(n), lambda f, n: f(n, 2), lambda f, n: f(n, b=2), lambda f, n: f(b=2, a=n)],
)
def test_a_cache_that_is_out_of_date_keeps_the_rules_in_python_until_it_is_cleared(cached, call):
    step = 1
    after = cached(lambda a, b=2: (a + step) % 12)

    def moves(n):
        return [call(after, n)]

    assert explored(moves).state_count == 12
    step = 4
    with pytest.raises(bf.NotCompilable, match="cache_clear"):
        explored(moves)
    after.cache_clear()
    assert explored(moves).state_count == 3


def test_by_default_a_large_search_answers_from_a_cache_filled_before_a_change():
    size = limit = 150_000
    allows = cache(lambda n: n < limit)

    def moves(n):
        return [m for m in (2 * n + 1, 2 * n + 2) if m < size] if allows(n) else []

    bf.explore(bf.Problem(0, moves), engine="python")
    limit = 50_000
    assert bf.explore(bf.Problem(0, moves)).state_count == size


@each_cache
def test_a_cache_that_is_right_compiles_however_it_was_filled(cached):
    rich = cached(lambda n, name="": ([n, 0.5], {n: {name}}, Pair(n, 1), Noted(n, 2), None))
    rich(3), rich(4, "a"), rich(5, name="b")
    assert explored(lambda n: [(rich(n)[2].a + 1) % 7]).state_count == 7


def test_objects_that_a_cache_keeps_are_not_told_apart_natively():
    row = cache(lambda n: [n])
    with pytest.raises(bf.NotCompilable, match="that a cache keeps"):
        explored(lambda n: [(n + (row(n) is row(n))) % 7])


def test_an_object_that_changes_between_two_cached_calls_is_left_to_python():
    class Box:
        def __init__(self, held):
            self.held = held

    held_in = cache(lambda box: box.held)

    def moves(n):
        first = held_in(box := Box(n))
        box.held += 1
        return [(first + held_in(box)) % 7]

    with pytest.raises(bf.NotCompilable):
        explored(moves)


@pytest.mark.parametrize(
    ("start", "grown"),
    [
        ((), lambda s, n: (*s, n)),
        ((0,) * 12, lambda s, n: (*s[1:], n)),
        ("", lambda s, n: s + "xyz"[n] * 5),
        (frozenset(), lambda s, n: s | {(len(s), n)}),
    ],
)
def test_a_cache_may_keep_the_states_that_it_is_given(start, grown):
    after = cache(lambda s: (s, [grown(s, n) for n in range(3)]))

    def layers(engine):
        problem = bf.Problem(start, lambda s: [after(t)[0] for t in after(s)[1]])
        return [*map(set, islice(bf.layers(problem, engine=engine), 9))]

    assert layers("compiled") == layers("python")

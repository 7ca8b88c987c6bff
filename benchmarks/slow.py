"""Searches where compiling can cost more than it saves. The default must not lose to Python.

Each case builds its tables and returns its search, which is then timed once in a new process. So
loading the compiler is part of its time.
"""

import hashlib
import random
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import brushfire as bf
from benchmarks.harness import Measurement, Work, agree, measure
from benchmarks.table import Row, seconds, speedup

Search = Callable[[str], Any]  # takes the engine, and returns an answer to compare

_RUNS = 2
_MOST_TIMES, _MOST_MORE, _MOST_DELAY = 1.1, 0.3, 0.5
_LOOP = "loop"


def _counting(problem: bf.Problem) -> Search:
    return lambda engine: bf.explore(problem, engine=engine).state_count


def _parents(start: Any, moves: Callable[[Any], Any]) -> dict[Any, Any]:
    parents, queue = {start: None}, deque([start])
    while queue:
        state = queue.popleft()
        for after in moves(state):
            if after not in parents:
                parents[after] = state
                queue.append(after)
    return parents


def late_new_type() -> Search:
    """The states are ints, until small frozensets appear late in the search."""

    def moves(state):
        if type(state) is not int:
            return []
        if state > 100_000:
            return [frozenset([state % 5, state % 1000 - 500])]
        return [n for n in (2 * state + 1, 2 * state + 2) if n < 120_000]

    return _counting(bf.Problem(0, moves))


def large_dict() -> Search:
    """A graph of 400,000 names."""
    size = 400_000
    graph = {f"n{i}": [f"n{i * 2 % size}", f"n{(i + 1) % size}"] for i in range(size)}
    return _counting(bf.Problem("n0", lambda name: graph[name]))


def large_table_of_sets() -> Search:
    """Three million pairs in a dict of sets, of which the search reads few."""
    rain = {
        hour: {(x, y) for x in range(60) for y in range(50) if (x * 7 + y * 3 + hour) % 2}
        for hour in range(2000)
    }

    def moves(state):
        x, y, hour = state
        if hour < 150:
            wet = rain[hour]
            for cell in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1), (x, y)):
                if 0 <= cell[0] < 60 and 0 <= cell[1] < 50 and cell not in wet:
                    yield *cell, hour + 1

    return _counting(bf.Problem((30, 24, 0), moves))


def long_translation() -> Search:
    """Few states, and nested loops whose every arm joins digits into text."""

    def written(digits):
        return "".join(map(str, digits[:7])), "".join(map(str, digits[7:]))

    def moves(state):
        digits = list(map(int, state[0] + state[1]))
        for a, one in enumerate(digits):
            for b, other in enumerate(digits[a + 1 :], a + 1):
                if one == other:
                    if one < 5:
                        digits[a] += 1
                        digits[b] += 1
                        yield written(digits)
                        digits[a] -= 1
                        digits[b] -= 1
                    if one > 0:
                        digits[a] -= 1
                        digits[b] -= 1
                        yield written(digits)
                        digits[a] += 1
                        digits[b] += 1

    def tally(state):
        return ",".join(str((state[0] + state[1]).count(str(d))) for d in range(6))

    return _counting(bf.Problem(("0" * 7, "0011223"), moves, key=tally))


def growing_states() -> Search:
    """Each state holds the path that led to it."""

    def moves(state):
        x, y, path = state
        for a, b, step in (x + 1, y, "R"), (x, y + 1, "D"), (x - 1, y, "L"), (x, y - 1, "U"):
            if 0 <= a < 350 and 0 <= b < 350:
                yield a, b, path + step

    problem = bf.Problem((0, 0, ""), moves, lambda s: s[:2] == (349, 349), key=lambda s: s[:2])
    return lambda engine: bf.solve(problem, engine=engine).length


def cost_of_a_refusal() -> Search:
    """A short search, whose rules need Python."""

    def moves(n):
        if n < 30_000:
            yield n + 1 + hashlib.sha1(b"%d" % n).digest()[0] % 2
            yield n + 1

    def search(engine: str) -> Any:
        if engine == _LOOP:
            return max(_parents(0, moves))
        return bf.maximize(bf.Problem(0, moves), lambda n: n, engine=engine).score

    return search


def long_solution() -> Search:
    """A solution of a million moves."""
    end = 1_000_000

    def moves(n):
        return [after for after in (n - 1, n + 1) if 0 <= after <= end]

    def search(engine: str) -> Any:
        if engine != _LOOP:
            return bf.solve(bf.Problem(0, moves, end), engine=engine).length
        parents, path = _parents(0, moves), [end]
        while parents[path[-1]] is not None:
            path.append(parents[path[-1]])
        return len(path) - 1

    return search


def late_switch() -> Search:
    """Slow rules that loop over a set, so that the clock may not choose the engine."""

    def moves(n):
        for step in {n % 5 + 1, n % 3 + 1}:
            if n + step < 30_000 and sum(n * k % 7 for k in range(600)) >= 0:
                yield n + step

    problem = bf.Problem(bf.any_of(range(0, 30_000, 300)), moves)
    return lambda engine: bf.maximize(problem, lambda n: n, engine=engine).score


def many_levels() -> Search:
    """300 short searches, each with its own closure of one function."""

    def level(seed):
        dice = random.Random(seed)
        floor = {(r, c) for r in range(12) for c in range(12) if dice.random() < 0.85}
        floor |= {(0, 0), (0, 1)}

        def moves(state):
            me, box = state
            for dr, dc in (0, 1), (1, 0), (0, -1), (-1, 0):
                ahead, beyond = (me[0] + dr, me[1] + dc), (me[0] + 2 * dr, me[1] + 2 * dc)
                if ahead in floor and (ahead != box or beyond in floor):
                    yield ahead, beyond if ahead == box else box

        return bf.Problem(((0, 0), (5, 5)), moves)

    return lambda engine: sum(_counting(level(seed))(engine) for seed in range(300))


def once(case: Callable[[], Search], engine: str) -> Work:
    return Work(partial(case(), engine), repeats=0)


def _pair(case: Callable[[], Search], peer: str, runs: int = _RUNS) -> list[Measurement]:
    """Return the best run of the default, and of its peer."""
    both = [[measure(once, case, engine) for _ in range(runs)] for engine in ("auto", peer)]
    agree(case.__name__, *(run.answer for runs in both for run in runs))
    return [min(runs, key=lambda run: run.cold) for runs in both]


def _name(peer: str) -> str:
    return "a dict and a `deque`" if peer == _LOOP else f'`engine="{peer}"`'


def _row(case: Callable[[], Search], peer: str, pair: list[Measurement]) -> Row:
    ours, theirs = pair
    times, more = (1, _MOST_DELAY) if peer == "compiled" else (_MOST_TIMES, _MOST_MORE)
    delay, most = ours.cold - theirs.cold, times * theirs.cold + more
    result = f"{seconds(abs(delay))} {'slower' if delay > 0 else 'faster'}"
    target = f"at most {times:g} × its time + {more:g} s"
    return Row(f"`{case.__name__}`", ours, result, target, ours.cold <= most, _name(peer), theirs)


def rows() -> Iterator[Row]:
    for case, peer in (
        (late_new_type, "python"),
        (large_dict, "python"),
        (large_table_of_sets, "python"),
        (long_translation, "python"),
        (growing_states, "python"),
        (cost_of_a_refusal, _LOOP),
        (long_solution, _LOOP),
        (late_switch, "compiled"),
    ):
        yield _row(case, peer, _pair(case, peer))
    ours, theirs = pair = _pair(many_levels, "python", runs=1)
    yield _row(many_levels, "python", pair)
    yield speedup("`many_levels`", ours, _name("python"), theirs, 5)

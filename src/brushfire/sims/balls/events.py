"""The kernel that takes a tick's events in order of time.

Each disc is filed under the square that its centre is in, and has one event on the agenda: the
first of its reaching a wall, leaving its square, and meeting a disc of the nine squares around.
Only the discs of an event look ahead again, so a fast disc costs the others nothing. A meeting that
is foiled by an earlier bounce stays on the agenda, and is found to be stale when its turn comes.

An event is a time and a word. The word's high half is a disc, and its low half is a later disc, or
`_WALL` or `_EDGE` plus an axis. Events at one time go by their words, whatever the squares are.
"""

from typing import NamedTuple

import numpy as np

from brushfire.runtime.kernels import Matrix, Vector, kernel
from brushfire.sims.balls.motion import (
    NEVER,
    VELOCITY,
    Discs,
    arrival,
    bounce_apart,
    bounce_off_wall,
    meeting,
    place,
)

NOBODY = -1

_HALF, _LOW_HALF = 32, 2**32 - 1
_WALL, _EDGE = 2**31, 2**31 + 2
_TESTS_A_LOOK = 16  # what looking ahead costs, beyond its pair tests


class Squares(NamedTuple):
    """The discs by square. As in `buckets`, distant squares may share a bucket."""

    heads: Vector[np.int32]  # a power of two of buckets: the first disc of each, or NOBODY
    links: Vector[np.int32]  # each disc's follower in its bucket, or NOBODY
    homes: Matrix[np.int64]  # (n, 2): each disc's row and column
    side: float  # more than a diameter
    last: tuple[int, int]  # the last row and column, which reach to the walls
    stride: int


class Agenda(NamedTuple):
    """A tournament: node `n + i` is disc i's event, and node `k` the first of `2k` and `2k + 1`."""

    times: Vector[np.float64]
    words: Vector[np.int64]


@kernel
def work(
    discs: Discs, squares: Squares, agenda: Agenda, now: float, filed: int, effort: int
) -> tuple[float, int, int, int, int]:
    """File the discs from `filed` on, and then take events, until `effort` pair tests are spent.

    Return the new `now` and `filed`, and the numbers of bounces, looks ahead and pair tests.
    """
    bounces = looks = tests = 0
    while tests + _TESTS_A_LOOK * looks < effort:
        if filed < len(discs.paths):
            # A disc sees only those filed before it, so each pair is tested once.
            i, j = filed, NOBODY
            _file_at(discs, squares, i, now)
            filed += 1
        elif agenda.times[1] <= 1:
            time, word = float(agenda.times[1]), int(agenda.words[1])
            now, i, other, j = max(now, time), word >> _HALF, word & _LOW_HALF, NOBODY
            if other >= _EDGE:
                _cross(discs, squares, i, other - _EDGE)
            elif other >= _WALL:
                bounce_off_wall(discs, i, other - _WALL, time)
            else:
                j = other
                if meeting(discs, i, j) == time and bounce_apart(discs, i, j, time):
                    bounces += 1
        else:
            break
        for disc in (i, j):
            if disc != NOBODY:
                tests += _look_ahead(discs, squares, agenda, disc)
                looks += 1
    return now, filed, bounces, looks, tests


def _look_ahead(discs: Discs, squares: Squares, agenda: Agenda, i: int) -> int:
    """Put a disc's next event on the agenda, and return the number of pair tests."""
    first, tests = _alone(discs, squares, i), 0
    row, col = int(squares.homes[i, 0]), int(squares.homes[i, 1])
    for near_row in range(max(row - 1, 0), min(row + 1, squares.last[0]) + 1):
        for near_col in range(max(col - 1, 0), min(col + 1, squares.last[1]) + 1):
            j = int(squares.heads[_bucket(squares, near_row, near_col)])
            while j != NOBODY:
                time = NEVER if j == i else meeting(discs, i, j)
                if time <= 1:
                    first = _earlier(first, (time, min(i, j) << _HALF | max(i, j)))
                tests += 1
                j = int(squares.links[j])
    _enter(agenda, i, first)
    return tests


def _alone(discs: Discs, squares: Squares, i: int) -> tuple[float, int]:
    """Return the event that a disc would have next in this tick if there were no others."""
    first = NEVER, 0
    for axis in range(2):
        wall = arrival(discs.paths, i, axis, discs.radius, discs.box[axis] - discs.radius)
        home = int(squares.homes[i, axis])
        low = home * squares.side if home > 0 else -NEVER
        high = (home + 1) * squares.side if home < squares.last[axis] else NEVER
        edge = arrival(discs.paths, i, axis, low, high)
        first = _earlier(first, (wall, i << _HALF | _WALL + axis))
        first = _earlier(first, (edge, i << _HALF | _EDGE + axis))
    return first if first[0] <= 1 else (NEVER, 0)


def _earlier(one: tuple[float, int], other: tuple[float, int]) -> tuple[float, int]:
    return one if one < other else other


def _enter(agenda: Agenda, i: int, event: tuple[float, int]) -> None:
    """Replace a disc's event, and replay its matches until one ends as it did before."""
    times, words = agenda
    node = len(times) // 2 + i
    while node and event != (times[node], words[node]):
        times[node], words[node] = event
        event = _earlier(event, (times[node ^ 1], words[node ^ 1]))
        node >>= 1


def _bucket(squares: Squares, row: int, col: int) -> int:
    mask = len(squares.heads) - 1
    return ((row & mask) * squares.stride + col) & mask


def _file_at(discs: Discs, squares: Squares, i: int, time: float) -> None:
    for axis in range(2):
        square = place(discs.paths, i, axis, time) / squares.side
        squares.homes[i, axis] = int(min(max(square, 0.0), float(squares.last[axis])))
    _link(squares, i)


def _cross(discs: Discs, squares: Squares, i: int, axis: int) -> None:
    _unlink(squares, i)
    squares.homes[i, axis] += 1 if discs.paths[i, VELOCITY + axis] > 0 else -1
    _link(squares, i)


def _link(squares: Squares, i: int) -> None:
    bucket = _bucket(squares, squares.homes[i, 0], squares.homes[i, 1])
    squares.links[i], squares.heads[bucket] = squares.heads[bucket], i


def _unlink(squares: Squares, i: int) -> None:
    bucket = _bucket(squares, squares.homes[i, 0], squares.homes[i, 1])
    before = squares.heads[bucket]
    if before == i:
        squares.heads[bucket] = squares.links[i]
        return
    while squares.links[before] != i:
        before = squares.links[before]
    squares.links[before] = squares.links[i]

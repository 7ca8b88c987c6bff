"""Straight legs between the centres of cells, and pulling a chain of them tight.

A point is a (row, col) that goes on counting where the grid wraps.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from brushfire.grid.kernels.shared import ROUNDING, Array, Bytes, Floats, Indices, fold
from brushfire.runtime.intrinsics import at, wide
from brushfire.runtime.kernels import Matrix, kernel, subroutine

Point = tuple[int, int]

ROW, COL, IS_LOOSE = range(3)
"""The columns of a chain. A point is loose until it has been tried where its neighbours now are."""

ALL_THE_WAY = 1 << 62

_REACH = 2  # how far a point is moved in any direction at once
_LOOK_AHEAD = 3
_GLANCE = 6
_LEAST_GAIN = 1e-3  # of the cost of a turn's two legs
_LEAST_BEND = 1e-4  # the same, where a leg is bent to follow the globe
_PATIENCE = 3  # how many ever wider cuts of a corner may fail in a row


class Ground(NamedTuple):
    """A flat grid.

    Attributes:
        masks, home, cost: As in the `Edges` of its eight moves.
        least: The least cost of a cell.
        sizes: A cell's height and width or, where cells differ, the least that they can be.
        zones, metrics: Where cells differ, each one's zone, and each zone's `Surface.metric`.
        footing: For a round unit, the cells on whose centres it can stand. Otherwise empty.
    """

    masks: Bytes
    home: Indices
    cost: Floats
    least: float
    origin: int
    stride: int
    shape: tuple[int, int]
    wraps: tuple[bool, bool]
    sizes: tuple[float, float]
    zones: Indices
    metrics: Matrix[np.float64]
    footing: Bytes


def _index(ground: Ground, point: Point) -> int:
    row, col = point
    if len(ground.home):
        row, col = row % ground.shape[0], col % ground.shape[1]
    return ground.origin + row * ground.stride + col


def _fits(ground: Ground, a: Point, b: Point, axis: int) -> bool:
    """Where the grid wraps, a leg must go the short way, so that its two ends describe it."""
    side = ground.shape[axis]
    if ground.wraps[axis]:
        return abs(a[axis] - b[axis]) <= max((side - 1) // 2, 1)
    return 0 <= a[axis] < side and 0 <= b[axis] < side


def _span(ground: Ground, a: Point, b: Point) -> float:
    height, width = (b[0] - a[0]) * ground.sizes[0], (b[1] - a[1]) * ground.sizes[1]
    return math.sqrt(height * height + width * width)


@subroutine
def is_clear(
    masks: Array, home: Array, stride: int, cell: int, rows: int, cols: int, steps: int
) -> bool:
    """Say whether a leg's first steps are legal. It takes a diagonal where it meets a corner.

    `lead` is how much later the leg meets the next row than the next column, in whole numbers.
    """
    down, right = wide(rows > 0), wide(cols > 0)
    rows, cols = abs(rows), abs(cols)
    row_step, col_step = (2 * down - 1) * stride, 2 * right - 1
    row_bit, col_bit, corner_bit = 1 << down, 4 << right, 16 << (2 * down + right)
    lead, left = cols - rows, min(rows + cols, steps)
    while left > 0:
        if lead == 0:
            bit, step, gain = corner_bit, row_step + col_step, cols - rows
            left -= 1
        else:
            bit = row_bit if lead < 0 else col_bit
            step = row_step if lead < 0 else col_step
            gain = cols if lead < 0 else -rows
        if not wide(masks[at(cell)]) & bit:
            return False
        cell, lead, left = fold(home, cell + step), lead + 2 * gain, left - 1
    return True


def _cost_of(ground: Ground, cell: int, rows: int, cols: int) -> float:
    return float(ground.cost[at(cell)])


def _price_in(ground: Ground, cell: int, rows: int, cols: int) -> float:
    """Return what a leg would cost, were all of the ground like one cell."""
    metric = ground.metrics[at(ground.zones[at(cell)])]
    square = metric[0] * rows * rows + 2.0 * metric[1] * rows * cols + metric[2] * cols * cols
    cost = _cost_of(ground, cell, rows, cols) if len(ground.cost) else 1.0
    return math.sqrt(max(square, 0.0)) * cost


def _mean(ground: Ground, value_of: Callable[..., float], cell: int, rows: int, cols: int) -> float:
    """Average a value of the cells along a clear leg, on a clock of whole ticks."""
    row_step, col_step = (ground.stride if rows > 0 else -ground.stride), (1 if cols > 0 else -1)
    row_ticks, col_ticks = max(abs(cols), 1), max(abs(rows), 1)  # for half a cell
    end = 2 * row_ticks * col_ticks
    next_row, next_col = (row_ticks if rows else end), (col_ticks if cols else end)
    now, total = 0, 0.0
    while True:
        then = min(min(next_row, next_col), end)
        total += value_of(ground, cell, rows, cols) * (then - now)
        if then == end:
            return total / end
        now, step = then, row_step * (next_row == then) + col_step * (next_col == then)
        next_row += 2 * row_ticks * (next_row == then)
        next_col += 2 * col_ticks * (next_col == then)
        cell = fold(ground.home, cell + step)


@subroutine
def _price(ground: Ground, a: Point, b: Point) -> float:
    """Return the cost of a leg that is known to be clear."""
    rows, cols = b[0] - a[0], b[1] - a[1]
    if len(ground.zones):
        return _mean(ground, _price_in, _index(ground, a), rows, cols)
    if not len(ground.cost):
        return _span(ground, a, b)
    return _span(ground, a, b) * _mean(ground, _cost_of, _index(ground, a), rows, cols)


@subroutine
def _has_footing(ground: Ground, a: Point, rows: int, cols: int, steps: int) -> bool:
    """Say whether a leg's first steps keep among centres on which a round unit can stand.

    Between four such centres it is no nearer to a wall than at one of them.
    """
    length, side = max(abs(rows), abs(cols)), min(abs(rows), abs(cols))
    down, right = (1 if rows > 0 else -1), (1 if cols > 0 else -1)
    for along in range(min(length, steps) + 1 if length else 0):
        before, after = max(along - 1, 0) * side, min(along + 1, length) * side
        for aside in range(before // length, (after + length - 1) // length + 1):
            row, col = (along, aside) if abs(rows) == length else (aside, along)
            if not ground.footing[at(_index(ground, (a[0] + down * row, a[1] + right * col)))]:
                return False
    return True


def _is_open(ground: Ground, a: Point, b: Point, steps: int) -> bool:
    if not (_fits(ground, a, b, 0) and _fits(ground, a, b, 1)):
        return False
    rows, cols = b[0] - a[0], b[1] - a[1]
    if len(ground.footing):
        return _has_footing(ground, a, rows, cols, steps)
    return is_clear(ground.masks, ground.home, ground.stride, _index(ground, a), rows, cols, steps)


@subroutine
def _leg(ground: Ground, a: Point, b: Point) -> float:
    """Return the cost of a leg, or infinity if it cannot be walked."""
    return _price(ground, a, b) if _is_open(ground, a, b, ALL_THE_WAY) else math.inf


@subroutine
def _detour(ground: Ground, a: Point, p: Point, q: Point, b: Point, to_beat: float) -> float:
    """Return the cost from `a` through `p` and `q` to `b`, or infinity unless it beats another.

    A wall that spoils it is mostly near the turn, so the legs are glanced at from there first.
    """
    if not (_is_open(ground, p, a, _GLANCE) and _is_open(ground, q, b, _GLANCE)):
        return math.inf
    total = _leg(ground, p, q) if p != q else 0.0
    total += _leg(ground, p, a) if total < to_beat else 0.0
    total += _leg(ground, q, b) if total < to_beat else 0.0
    return total if total < to_beat else math.inf


def _towards(point: Point, other: Point, steps: int) -> Point:
    """Return the point nearest to a leg, so many rows or columns along it."""
    rows, cols = other[0] - point[0], other[1] - point[1]
    length = max(max(abs(rows), abs(cols)), 1)
    share = min(steps, length) / length
    return point[0] + math.floor(rows * share + 0.5), point[1] + math.floor(cols * share + 0.5)


@subroutine
def _moved(ground: Ground, a: Point, turn: Point, b: Point, cost: float) -> tuple[Point, float]:
    """Return the best place for a turn near where it is, and what that saves."""
    best, gain, to_beat = turn, 0.0, cost * (1 - _LEAST_GAIN)
    for row in range(turn[0] - _REACH, turn[0] + _REACH + 1):
        for col in range(turn[1] - _REACH, turn[1] + _REACH + 1):
            p = row, col
            if (_span(ground, a, p) + _span(ground, p, b)) * ground.least < to_beat:
                offer = _detour(ground, a, p, p, b, to_beat)
                if offer < to_beat:
                    to_beat, best, gain = offer, p, cost - offer
    return best, gain


def _best_turn(ground: Ground, a: Point, turn: Point, b: Point, cost: float) -> tuple[Point, Point]:
    """Move a turn nearby or along a leg, or cut its corner with two. Return the best found."""
    moved, gain = _moved(ground, a, turn, b, cost)
    best, to_beat = (moved, moved), (cost - gain) * (1 - _LEAST_GAIN)
    steps, longest, patience = 1, _cells_between(a, turn, b), _PATIENCE
    while steps < longest and patience:
        back, on = _towards(turn, a, steps), _towards(turn, b, steps)
        patience -= 1
        for p, q in ((back, on), (back, back), (on, on)):
            length = _span(ground, a, p) + _span(ground, p, q) + _span(ground, q, b)
            if length * ground.least < to_beat:
                offer = _detour(ground, a, p, q, b, to_beat)
                if offer < to_beat:
                    to_beat, best, patience = offer, (p, q), _PATIENCE
        steps *= 2
    return best


def _cells_between(a: Point, turn: Point, b: Point) -> int:
    before = max(abs(a[0] - turn[0]), abs(a[1] - turn[1]))
    return max(before, max(abs(b[0] - turn[0]), abs(b[1] - turn[1])))


def _point(chain: Array, index: int) -> Point:
    return wide(chain[at(index), ROW]), wide(chain[at(index), COL])


def _append(chain: Array, count: int, point: Point, is_loose: int) -> int:
    chain[at(count), ROW], chain[at(count), COL] = point
    chain[at(count), IS_LOOSE] = is_loose
    return count + 1


def _unwrapped(ground: Ground, step: int, axis: int) -> int:
    """Where the grid wraps, a route is one of single steps."""
    if not ground.wraps[axis]:
        return step
    step %= ground.shape[axis]
    return step if step <= 1 else -1


@kernel
def turns(ground: Ground, cells: Indices, chain: Matrix[np.int64]) -> int:
    """Make a chain of the cells where a route turns. Return its length."""
    count, point, heading = 0, (0, 0), (0, 0)
    for index in range(len(cells)):
        place = wide(cells[index]) - ground.origin
        rows, cols = place // ground.stride - point[0], place % ground.stride - point[1]
        if index:
            rows, cols = _unwrapped(ground, rows, 0), _unwrapped(ground, cols, 1)
        point = point[0] + rows, point[1] + cols
        if count > 1 and (rows, cols) == heading:
            before = _point(chain, count - 2)
            count -= wide(_fits(ground, before, point, 0) and _fits(ground, before, point, 1))
        count, heading = _append(chain, count, point, 1), (rows, cols)
    return count


@kernel
def tighten(
    ground: Ground,
    chain: Matrix[np.int64],
    tighter: Matrix[np.int64],
    state: tuple[int, int, int],
    budget: int,
) -> tuple[int, int, int]:
    """Copy a chain, and drop or move each loose turn where that costs less.

    `tighter` has room for twice the points. `state` is (points read, points written, changes).
    """
    index, count, changes = state
    while index < len(chain) and budget > 0:
        turn = _point(chain, index)
        index += 1
        if index == 1 or index == len(chain) or not chain[index - 1, IS_LOOSE]:
            count = _append(tighter, count, turn, 0)
            continue
        a, b = _point(tighter, count - 1), _point(chain, index)
        budget -= 16 * _cells_between(a, turn, b)
        cost = further = _price(ground, a, turn) + _price(ground, turn, b)
        onward = index
        while _leg(ground, _point(chain, onward), a) > further * (1 + ROUNDING):
            onward += 1
            if onward == min(index + _LOOK_AHEAD, len(chain)):
                onward = 0
                break
            further += _price(ground, _point(chain, onward - 1), _point(chain, onward))
        last = count - 1
        if onward:
            index = onward
        else:
            p, q = _best_turn(ground, a, turn, b, cost)
            is_moved = p != turn or q != turn
            if not is_moved and index + 1 < len(chain) and _cells_between(turn, turn, b) <= _REACH:
                after = _point(chain, index + 1)  # one turn may do for two that lie close
                merged, gain = _moved(ground, a, turn, after, cost + _price(ground, b, after))
                if gain:
                    p, q, b, index, is_moved = merged, merged, after, index + 1, True
            count = _append(tighter, count, p, is_moved) if p != a and p != q else count
            count = _append(tighter, count, q, is_moved) if q != a and q != b else count
            if not is_moved:
                continue
        tighter[last, IS_LOOSE] = chain[index, IS_LOOSE] = 1
        changes += 1
    return index, count, changes


@subroutine
def _pushed(ground: Ground, a: Point, turn: Point, b: Point, cost: float) -> tuple[Point, float]:
    """Push a turn ever farther along each axis. Return its best place, and what that saves."""
    best, to_beat, longest = turn, cost * (1 - _LEAST_BEND), _cells_between(a, turn, b)
    for down, right in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        steps, before = 1, math.inf
        while steps <= longest:
            p = turn[0] + steps * down, turn[1] + steps * right
            offer = _detour(ground, a, p, p, b, before)
            if offer == math.inf:
                break
            if offer < to_beat and p != a and p != b:
                best, to_beat = p, offer
            steps, before = 2 * steps, offer * (1 + _LEAST_GAIN)
    return best, (cost - to_beat if best != turn else 0.0)


@kernel
def bend(
    ground: Ground,
    chain: Matrix[np.int64],
    bent: Matrix[np.int64],
    state: tuple[int, int, int],
    budget: int,
) -> tuple[int, int, int]:
    """Copy a chain, as `tighten` does. Push its turns, and the middles of its legs, aside.

    On a globe the shortest way is a curve on the map, which may lie far from a straight leg.
    """
    index, count, changes = state
    while index < len(chain) and budget > 0:
        turn, gain = _point(chain, index), 0.0
        if index:
            a = _point(bent, count - 1)
            budget -= 256 * _cells_between(a, turn, turn)
            if index + 1 < len(chain):
                b = _point(chain, index + 1)
                cost = _price(ground, a, turn) + _price(ground, turn, b)
                turn, gain = _pushed(ground, a, turn, b, cost)
            middle = (a[0] + turn[0]) // 2, (a[1] + turn[1]) // 2
            middle, saving = _pushed(ground, a, middle, turn, _price(ground, a, turn))
            count = _append(bent, count, middle, 1) if saving else count
            gain += saving
        count = _append(bent, count, turn, wide(gain > 0))
        index, changes = index + 1, changes + wide(gain > 0)
    return index, count, changes


@kernel
def total(ground: Ground, chain: Matrix[np.int64], cells: Indices) -> float:
    """Write a chain's cells, and return its cost."""
    cost = 0.0
    for index in range(len(chain)):
        cells[index] = _index(ground, _point(chain, index))
        cost += _price(ground, _point(chain, max(index - 1, 0)), _point(chain, index))
    return cost

"""A* for any moves and costs."""

import math
from typing import NamedTuple

from brushfire.grid.kernels.flooding.descent import STAY, trace
from brushfire.grid.kernels.shared import (
    FOUND,
    GAVE_UP,
    Edges,
    Frontier,
    begin,
    beyond,
    finish,
    follow,
    pop,
    push,
    slack,
)
from brushfire.runtime.intrinsics import at, trailing_zeros, wide
from brushfire.runtime.kernels import kernel

BOX, HEX, EUCLID = range(3)


class Compass(NamedTuple):
    """How to estimate the rest of a path without ever overestimating it.

    Attributes:
        metric: `BOX` weighs the sorted distances along the axes by `weights`.
        units: What the distance along each axis is multiplied by first.
        shape: The grid's three sides where they wrap, and otherwise sides too long to matter.
        plane: The length of a padded plane.
        least: The least cost of a cell.
        bias: A share of the estimate too small to change the answer. It breaks ties.
    """

    metric: int
    weights: tuple[float, float, float]
    units: tuple[float, float, float]
    shape: tuple[int, int, int]
    plane: int
    least: float
    bias: float


class Guide(NamedTuple):
    """The tables of one grid.

    Attributes:
        steady: As for `descent.trace`.
        most_entries: How many cells can follow one.
        trial, allowance: A search gives up when it has touched `trial` cells, and as much more of
            `allowance` as the share of the way that it has come.
    """

    out: Edges
    back: Edges
    compass: Compass
    steady: int
    most_entries: int
    trial: int
    allowance: int


def _place(compass: Compass, stride: int, cell: int) -> tuple[int, int, int]:
    level = cell // compass.plane if cell >= compass.plane else 0
    within = cell - level * compass.plane
    row = within // stride
    return level, row, within - row * stride


def _gap(difference: int, side: int) -> int:
    return min(abs(difference), side - abs(difference))


def _estimate(compass: Compass, stride: int, cell: int, goal: tuple[int, int, int]) -> float:
    level, row, col = _place(compass, stride, cell)
    levels = _gap(level - goal[0], compass.shape[0]) * compass.units[0]
    rows = _gap(row - goal[1], compass.shape[1]) * compass.units[1]
    cols = _gap(col - goal[2], compass.shape[2]) * compass.units[2]
    if compass.metric == BOX:
        most, fewest = max(levels, max(rows, cols)), min(levels, min(rows, cols))
        middle = levels + rows + cols - most - fewest
        length = (
            compass.weights[0] * most + compass.weights[1] * middle + compass.weights[2] * fewest
        )
    elif compass.metric == HEX:  # the rows that are shifted right are the even padded ones
        halves = _gap(2 * (col - goal[2]) - (row & 1) + (goal[1] & 1), 2 * compass.shape[2])
        length = rows + 0.5 * max(halves * compass.units[2] - rows, 0.0)
    else:
        length = math.sqrt(levels * levels + rows * rows + cols * cols)
    return length * compass.least * (1.0 + compass.bias)


def _unwind(guide: Guide, frontier: Frontier, goal: int, count: int) -> tuple[int, int, float]:
    """Walk back from the goal among the expanded cells."""
    best, expanded, touched, _, _ = frontier
    cost, touched[at(count)] = best[at(goal)], goal
    end, _ = trace(guide.back, best, expanded, touched[:0], guide.steady, touched, count + 1, STAY)
    return FOUND, finish(frontier, count, end), cost


@kernel
def search(
    guide: Guide, frontier: Frontier, start: int, goal: int, size: int, count: int, budget: int
) -> tuple[int, int, float]:
    """Begin a search or go on with it, as `jumps.search` does. It may end in `GAVE_UP`.

    Ties go to the cell nearer the goal, then to the lower heading, so open ground is crossed in
    straight lines.
    """
    best, expanded, touched, keys, cells = frontier
    edges, compass = guide.out, guide.compass
    if not count:
        size, count = begin(frontier, start, start)
    target = _place(compass, edges.stride, goal)
    whole_way = rest = _estimate(compass, edges.stride, start, target)
    most_nudge = 0.25 * compass.bias * compass.least * compass.weights[0] * min(compass.units)
    nudge = most_nudge / len(edges.offsets)
    while size and budget > 0 and size + guide.most_entries <= len(keys):
        budget -= 1
        key, cell = keys[0], wide(cells[0])
        expanded[at(cell)] = 1
        if cell == goal:
            return _unwind(guide, frontier, goal, count)
        size = pop(keys, cells, size)
        here, estimate = best[at(cell)], _estimate(compass, edges.stride, cell, target)
        if key > here + estimate + most_nudge:
            continue
        rest = min(rest, estimate)
        if (count - guide.trial) * whole_way > guide.allowance * (whole_way - rest):
            return GAVE_UP, finish(frontier, count, count), 0.0
        headings = edges.headings[(cell // edges.stride) & 1]
        for plane in range(len(edges.masks)):
            bits = wide(edges.masks[plane, at(cell)])
            while bits:
                move = 8 * plane + trailing_zeros(bits)
                bits &= bits - 1
                other, step = follow(edges, cell, move)
                there = beyond(best, here, step)
                if there + slack(best, there, step) < best[at(other)]:
                    if best[at(other)] == math.inf:
                        touched[at(count)], expanded[at(other)] = other, 0
                        count += 1
                    best[at(other)] = there
                    total = there + _estimate(compass, edges.stride, other, target)
                    size = push(keys, cells, size, total + nudge * headings[at(move)], other)
    return size, (count if size else finish(frontier, count, count)), 0.0

"""Jump point search (Harabor and Grastien) on uniform ground, with four moves or eight.

Of all the equal paths, only one kind is followed: a *sweep* (a diagonal, or with four moves a
vertical line) and then a *ray* to one side. Only the cells where a wall forces another turn enter
the heap. Rays are looked up, not walked.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from brushfire.grid.kernels.shared import (
    ANYWHERE,
    FOUND,
    ROUNDING,
    Bytes,
    Frontier,
    Longs,
    begin,
    finish,
    pop,
    push,
)
from brushfire.runtime.intrinsics import at, trailing_zeros, wide
from brushfire.runtime.kernels import Matrix, kernel

_FORCED = 1
_LONGEST = 0xFFFE
_BIAS = 1.0 + 1e-10  # breaks ties towards the goal


class Jumps(NamedTuple):
    """The tables of one grid.

    Attributes:
        masks: Each cell's legal moves, of eight.
        onward: By the move that led to a cell and its mask, the moves worth making next.
        rays: By cell and straight move, twice the steps to the ray's end, plus one if that is a
            forced turn and not a dead end.
        moves: For each move: its offset, rows, columns, and for a sweep the moves of its two rays.
        stride: The length of a padded row.
        diagonal: The cost of getting one row and one column further.
        most_entries: How many jump points can follow one.
    """

    masks: Bytes
    onward: Matrix[np.uint8]
    rays: Matrix[np.uint16]
    moves: Matrix[np.int64]
    stride: int
    diagonal: float
    most_entries: int


def _ray(jumps: Jumps, cell: int, move: int) -> int:
    ray = 0
    if (wide(jumps.masks[at(cell)]) >> move) & 1:
        other = cell + wide(jumps.moves[move, 0])
        ray = wide(jumps.rays[at(other), move]) + 2
        if wide(jumps.onward[move, at(jumps.masks[at(other)])]) & ~(1 << move) or ray >= _LONGEST:
            ray = 2 | _FORCED
    return ray


@kernel
def cast_rays(jumps: Jumps, start: int, stop: int) -> None:
    """Fill in a range of cells: from the front for rays up and left, from the back for the rest."""
    for cell in range(start, stop):
        opposite = len(jumps.masks) - 1 - cell
        jumps.rays[at(cell), 0] = _ray(jumps, cell, 0)
        jumps.rays[at(cell), 2] = _ray(jumps, cell, 2)
        jumps.rays[at(opposite), 1] = _ray(jumps, opposite, 1)
        jumps.rays[at(opposite), 3] = _ray(jumps, opposite, 3)


@kernel
def recast_rays(jumps: Jumps, changed: Longs) -> None:
    """Correct the rays that pass through cells whose masks have changed."""
    for index in range(len(changed)):
        for move in range(4):
            first = cell = wide(changed[index])
            while 0 <= cell < len(jumps.masks):
                ray = _ray(jumps, cell, move)
                if ray == jumps.rays[at(cell), move] and cell != first:
                    break
                jumps.rays[at(cell), move] = ray
                cell -= wide(jumps.moves[move, 0])


def _estimate(diagonal: float, left: tuple[int, int]) -> float:
    rows, cols = abs(left[0]), abs(left[1])
    return _BIAS * (max(rows, cols) + (diagonal - 1.0) * min(rows, cols))


def expand(
    jumps: Jumps,
    frontier: Frontier,
    state: tuple[int, int],
    entry: int,
    to_goal: tuple[int, int],
    offer: Any,
    context: Any,
) -> tuple[tuple[int, int], int]:
    """Call `offer` on each jump point that follows an entry. Return its last result, and the work.

    `offer` gets the frontier, the state, `context`, the new entry, the cost of the way there and
    the rows and columns that are then left to the goal, and returns the new state.
    """
    moves, origin, work = jumps.moves, entry >> 4, 0
    bits = wide(jumps.onward[at(entry & 15), at(jumps.masks[at(origin)])])
    # `casts` are the rays still to cast from `cell`, which travels along one sweep at a time.
    sweeps = bits & (0x03 if moves[0, 3] >= 0 else 0xF0)
    casts, sweep = bits ^ sweeps, -1
    cell, (rows, cols), here = origin, to_goal, 0.0
    while casts or sweeps or sweep >= 0:
        work += 1
        if casts:
            move = trailing_zeros(casts)
            casts &= casts - 1
            down, right = wide(moves[at(move), 1]), wide(moves[at(move), 2])
            ray = wide(jumps.rays[at(cell), at(move)])
            steps, ahead = ray >> 1, rows * down + cols * right
            if rows * right == cols * down and 0 < ahead <= steps:
                steps = ahead
            elif not ray & _FORCED:
                continue
            end, there = cell + steps * wide(moves[at(move), 0]), here + steps
            left = rows - steps * down, cols - steps * right
        else:
            if sweep < 0:
                sweep = trailing_zeros(sweeps)
                sweeps &= sweeps - 1
                cell, (rows, cols), here = origin, to_goal, 0.0
            move = sweep
            cell += wide(moves[at(move), 0])
            rows -= wide(moves[at(move), 1])
            cols -= wide(moves[at(move), 2])
            here += jumps.diagonal if move >= 4 else 1.0
            ahead = wide(jumps.onward[at(move), at(jumps.masks[at(cell)])])
            sides = 1 << wide(moves[at(move), 3]) | 1 << wide(moves[at(move), 4])
            if rows | cols and not ahead & ~(sides | 1 << move):
                casts = ahead & sides
                sweep = move if ahead >> move & 1 else -1
                continue
            end, there, left, sweep = cell, here, (rows, cols), -1
        state = offer(frontier, state, context, end << 4 | move, there, left)
    return state, work


def _offer(
    frontier: Frontier,
    state: tuple[int, int],
    context: tuple[float, int, float],
    entry: int,
    way: float,
    left: tuple[int, int],
) -> tuple[int, int]:
    best, parents, touched, keys, entries = frontier
    (size, count), (diagonal, origin, here) = state, context
    end, there = entry >> 4, here + way
    if there * (1.0 + ROUNDING) < best[at(end)]:
        touched[at(count)] = end
        count += wide(best[at(end)] == math.inf)
        best[at(end)], parents[at(end)] = there, origin
        size = push(keys, entries, size, there + _estimate(diagonal, left), entry)
    return size, count


def between(stride: int, cell: int, other: int) -> tuple[int, int]:
    """Return the rows and columns from one cell to another."""
    rows = wide(at(other) // at(stride)) - wide(at(cell) // at(stride))
    return rows, other - cell - rows * stride


def runs(jumps: Jumps, rows: int, cols: int) -> tuple[int, int, int, int]:
    """Return the move and the steps of the sweep that covers an offset, and then of its ray."""
    down, right = wide(rows > 0), wide(cols > 0)
    if jumps.moves[0, 3] >= 0:
        return down, abs(rows), 2 + right, abs(cols)
    ray = down if abs(rows) > abs(cols) else 2 + right
    return 4 + 2 * down + right, min(abs(rows), abs(cols)), ray, abs(abs(rows) - abs(cols))


def _is_direct(jumps: Jumps, start: int, goal: int) -> bool:
    """Say whether one sweep and one ray lead to the goal, which nothing can better."""
    rows, cols = between(jumps.stride, start, goal)
    sweep, sweep_steps, ray, ray_steps = runs(jumps, rows, cols)
    for step in range(sweep_steps + ray_steps):
        move = sweep if step < sweep_steps else ray
        if not wide(jumps.masks[at(start)]) >> move & 1:
            return False
        start += wide(jumps.moves[at(move), 0])
    return True


def _unwind(
    jumps: Jumps, frontier: Frontier, start: int, goal: int, count: int
) -> tuple[int, int, float]:
    cell, end, diagonals = goal, count + 1, 0
    frontier.touched[at(count)] = goal
    while cell != start:
        rows, cols = between(jumps.stride, wide(frontier.notes[at(cell)]), cell)
        sweep, sweep_steps, ray, ray_steps = runs(jumps, rows, cols)
        diagonals += sweep_steps if sweep >= 4 else 0
        for step in range(ray_steps + sweep_steps):
            cell -= wide(jumps.moves[at(ray if step < ray_steps else sweep), 0])
            frontier.touched[at(end)] = cell
            end += 1
    length = finish(frontier, count, end)
    return FOUND, length, length - 1 - diagonals + diagonals * jumps.diagonal


@kernel
def search(
    jumps: Jumps, frontier: Frontier, start: int, goal: int, size: int, count: int, budget: int
) -> tuple[int, int, float]:
    """Begin a search (`count` is 0) or go on with it. Return its `size`, `count` and cost.

    `size` is the heap's, whose entries are index << 4 | the move that led there, and `count` is of
    the cells touched. At the end `size` is `FOUND` or 0, and `count` is the path's length.
    """
    best, parents, _, keys, entries = frontier
    if not count:
        if _is_direct(jumps, start, goal):
            parents[at(goal)] = start
            return _unwind(jumps, frontier, start, goal, 0)
        size, count = begin(frontier, start, start << 4 | ANYWHERE)
    while size and budget > 0 and size + jumps.most_entries <= len(keys):
        key, entry = keys[0], wide(entries[0])
        origin = entry >> 4
        if origin == goal:
            return _unwind(jumps, frontier, start, goal, count)
        size = pop(keys, entries, size)
        left, here = between(jumps.stride, origin, goal), best[at(origin)]
        if key <= here + _estimate(jumps.diagonal, left):
            context = jumps.diagonal, origin, here
            (size, count), work = expand(
                jumps, frontier, (size, count), entry, left, _offer, context
            )
            budget -= work
    return size, (count if size else finish(frontier, count, count)), 0.0

"""Jump point search (Harabor and Grastien) on uniform ground, with four moves or eight.

Of all the equal paths, only one kind is followed: a *sweep* (a diagonal, or with four moves a
vertical line) and then a *ray* to one side. Only the cells where a wall forces another turn enter
the heap. Rays are looked up, not walked.
"""

import math
from typing import NamedTuple

import numpy as np

from brushfire.grid.kernels.shared import (
    FOUND,
    ROUNDING,
    Bytes,
    Frontier,
    Indices,
    Longs,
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
    """

    masks: Bytes
    onward: Matrix[np.uint8]
    rays: Matrix[np.uint16]
    moves: Matrix[np.int64]
    stride: int
    diagonal: float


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


def _estimate(jumps: Jumps, rows: int, cols: int) -> float:
    return _BIAS * (max(abs(rows), abs(cols)) + (jumps.diagonal - 1.0) * min(abs(rows), abs(cols)))


@kernel
def search(
    jumps: Jumps, goal: int, frontier: Frontier, state: tuple[int, int], spare: int, budget: int
) -> tuple[int, int]:
    """Search from the heap's entries, each of them index << 4 | the move that led there.

    `state` is (heap size or `FOUND`, cells touched). One expansion adds at most `spare` entries.
    `rows` and `cols` are always what is left to the goal.
    """
    best, parents, touched, keys, entries = frontier
    moves, stride = jumps.moves, jumps.stride
    size, count = state
    goal_row, goal_col = goal // stride, goal % stride
    while size and budget > 0 and size + spare <= len(keys):
        key, entry = keys[0], wide(entries[0])
        origin = entry >> 4
        if origin == goal:
            return FOUND, count
        size = pop(keys, entries, size)
        origin_row = wide(at(origin) // at(stride))
        origin_rows, origin_cols = goal_row - origin_row, goal_col - origin + origin_row * stride
        if key > best[at(origin)] + _estimate(jumps, origin_rows, origin_cols):
            continue
        bits = wide(jumps.onward[at(entry & 15), at(jumps.masks[at(origin)])])
        # `casts` are the rays still to cast from `cell`, which travels along one sweep at a time.
        sweeps = bits & (0x03 if moves[0, 3] >= 0 else 0xF0)
        casts, sweep = bits ^ sweeps, -1
        cell, rows, cols, here = origin, origin_rows, origin_cols, best[at(origin)]
        while casts or sweeps or sweep >= 0:
            budget -= 1
            if casts:
                move = trailing_zeros(casts)
                casts &= casts - 1
                down, right = wide(moves[at(move), 1]), wide(moves[at(move), 2])
                ray = wide(jumps.rays[at(cell), at(move)])
                steps, to_goal = ray >> 1, rows * down + cols * right
                if rows * right == cols * down and 0 < to_goal <= steps:
                    steps = to_goal
                elif not ray & _FORCED:
                    continue
                end, there = cell + steps * wide(moves[at(move), 0]), here + steps
                rest = _estimate(jumps, rows - steps * down, cols - steps * right)
            else:
                if sweep < 0:
                    sweep = trailing_zeros(sweeps)
                    sweeps &= sweeps - 1
                    cell, rows, cols, here = origin, origin_rows, origin_cols, best[at(origin)]
                move = sweep
                cell += wide(moves[at(move), 0])
                rows -= wide(moves[at(move), 1])
                cols -= wide(moves[at(move), 2])
                here += jumps.diagonal if move >= 4 else 1.0
                ahead = wide(jumps.onward[at(move), at(jumps.masks[at(cell)])])
                sides = 1 << wide(moves[at(move), 3]) | 1 << wide(moves[at(move), 4])
                if cell != goal and not ahead & ~(sides | 1 << move):
                    casts = ahead & sides
                    sweep = move if ahead >> move & 1 else -1
                    continue
                end, there, rest, sweep = cell, here, _estimate(jumps, rows, cols), -1
            if there * (1.0 + ROUNDING) < best[at(end)]:
                touched[at(count)] = end
                count += wide(best[at(end)] == math.inf)
                best[at(end)], parents[at(end)] = there, origin
                size = push(keys, entries, size, there + rest, end << 4 | move)
    return size, count


@kernel
def unwind(
    jumps: Jumps, parents: Indices, start: int, goal: int, cells: Indices
) -> tuple[int, int]:
    """Write every cell from the goal back to the start. Return their count, and the diagonals'."""
    stride, has_diagonals = jumps.stride, jumps.moves[0, 3] < 0
    cell, count, diagonals = goal, 1, 0
    cells[0] = goal
    while cell != start:
        parent = wide(parents[at(cell)])
        rows, cols = parent // stride - cell // stride, parent % stride - cell % stride
        down, right = (stride if rows > 0 else -stride), (1 if cols > 0 else -1)
        if has_diagonals:
            ray, ray_steps = (down if abs(rows) > abs(cols) else right), abs(abs(rows) - abs(cols))
            sweep, sweep_steps = down + right, min(abs(rows), abs(cols))
            diagonals += sweep_steps
        else:
            ray, ray_steps, sweep, sweep_steps = right, abs(cols), down, abs(rows)
        for step in range(ray_steps + sweep_steps):
            cell += ray if step < ray_steps else sweep
            cells[at(count)] = cell
            count += 1
    return count, diagonals

"""One step for every cell, or for every unit of a crowd."""

import math

import numpy as np

from brushfire.grid.kernels.flooding.descent import STAY, way_down
from brushfire.grid.kernels.shared import (
    ROUNDING,
    Array,
    Bytes,
    Distance,
    Distances,
    Edges,
    Floats,
    Indices,
    Longs,
    fold,
    follow,
)
from brushfire.runtime.intrinsics import at, trailing_zeros, wide
from brushfire.runtime.kernels import Vector, kernel


@kernel
def downhill(out: Edges, values: Floats, moves: Vector[np.int16], start: int, stop: int) -> None:
    """Write the move to the lowest neighbour of each cell in a range, the first in a tie."""
    for cell in range(start, stop):
        lowest, chosen = values[at(cell)], STAY
        for plane in range(len(out.masks)):
            bits = wide(out.masks[plane, at(cell)])
            while bits:
                move = 8 * plane + trailing_zeros(bits)
                bits &= bits - 1
                value = values[at(fold(out.home, cell + wide(out.offsets[at(move)])))]
                chosen = move if value < lowest else chosen
                lowest = min(lowest, value)
        moves[at(cell)] = chosen


def _has_way_on(back: Edges, distances: Array, hops: Array, taken: Array, cell: int) -> bool:
    found = False
    for plane in range(len(back.masks)):
        bits = wide(back.masks[plane, at(cell)])
        while bits and not found:
            other, _ = follow(back, cell, 8 * plane + trailing_zeros(bits))
            bits &= bits - 1
            found = not taken[at(other)] and _rise(distances, hops, cell, other) < 0
    return found


def _rise(distances: Array, hops: Array, cell: int, other: int) -> int:
    """Return the sign of the change in distance from one cell to another."""
    here, there = distances[at(cell)], distances[at(other)]
    noise = distances.dtype.type(min(ROUNDING * abs(here), 0.5))
    if there > here + noise or there < here - noise:
        return 1 if there > here else -1
    gain = wide(hops[at(other)]) - wide(hops[at(cell)]) if len(hops) else 0
    return min(max(gain, -1), 1)


def _way_round(back: Edges, distances: Array, hops: Array, taken: Array, cell: int) -> int:
    """Return the best free neighbour that is lower, or level with a free way on; else the cell."""
    chosen, least, chosen_rise = cell, math.inf, 0
    for plane in range(len(back.masks)):
        bits = wide(back.masks[plane, at(cell)])
        while bits:
            other, step = follow(back, cell, 8 * plane + trailing_zeros(bits))
            bits &= bits - 1
            rise, total = _rise(distances, hops, cell, other), distances[at(other)] + step
            is_better = rise < chosen_rise or (rise == chosen_rise and total < least)
            if taken[at(other)] or not is_better:
                continue
            if rise < 0 or _has_way_on(back, distances, hops, taken, other):
                chosen, least, chosen_rise = other, total, rise
    return chosen


@kernel
def advance(
    back: Edges,
    distances: Distances,
    unreached: Distance,
    labels: Indices,
    hops: Indices,
    taken: Bytes,
    units: Indices,
    order: Longs,
) -> None:
    """Move units in the order given, each to a cell that is not `taken` at the time.

    A unit holds its cell until it leaves, so no two can swap.
    """
    for unit in order:
        cell = wide(units[at(unit)])
        if distances[at(cell)] == unreached:
            continue
        move, _ = way_down(back, distances, labels, hops, cell, STAY)
        if move == STAY:
            continue
        other, _ = follow(back, cell, move)
        if taken[at(other)]:
            other = _way_round(back, distances, hops, taken, cell)
        taken[at(cell)] = 0
        taken[at(other)], units[at(unit)] = 1, other

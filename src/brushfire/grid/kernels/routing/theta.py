"""Lazy Theta* (Nash, Koenig and Tovey) over jump points, on uniform ground with eight moves.

The best grid path may pass an obstacle on the side that is longer for straight legs, which no
tightening mends. This search compares the sides by their straight lengths. It follows only one
heading out of each jump point, so it may miss a route: its caller has a grid path to fall back on.
Among scattered obstacles good legs also turn away from jump points, so it can go `by_cell`.

An entry is cell << 32 | origin << 1 | whether the origin's own parent is known to be out of sight.
"""

import math
from typing import Any

from brushfire.grid.kernels.routing.jumps import Jumps, between, expand, runs
from brushfire.grid.kernels.routing.legs import ALL_THE_WAY, is_clear
from brushfire.grid.kernels.shared import ANYWHERE, FOUND, Frontier, begin, finish, pop, push
from brushfire.runtime.intrinsics import at, wide
from brushfire.runtime.kernels import kernel

_ORIGIN = (1 << 31) - 1


def _length(rows: int, cols: int) -> float:
    return math.sqrt(rows * rows + cols * cols)


def _sees(jumps: Jumps, frontier: Frontier, cell: int, other: int) -> bool:
    rows, cols = between(jumps.stride, cell, other)
    return is_clear(jumps.masks, frontier.notes[:0], jumps.stride, cell, rows, cols, ALL_THE_WAY)


def _offer(
    frontier: Frontier,
    state: tuple[int, int],
    context: tuple[int, tuple[int, int], float, float],
    entry: int,
    way: float,
    left: tuple[int, int],
) -> tuple[int, int]:
    """Suppose that a jump point can see the parent of its origin."""
    (size, count), (origin, parent_left, parent_cost, to_beat) = state, context
    if frontier.best[at(entry >> 4)] == math.inf:
        leg = _length(parent_left[0] - left[0], parent_left[1] - left[1])
        key = parent_cost + leg + _length(left[0], left[1])
        if key < to_beat:
            size = push(frontier.keys, frontier.entries, size, key, entry >> 4 << 32 | origin << 1)
    return size, count


def _offer_neighbours(
    jumps: Jumps,
    frontier: Frontier,
    state: tuple[int, int],
    cell: int,
    left: tuple[int, int],
    context: Any,
) -> tuple[int, int]:
    """Offer the ends of the eight moves, and of the knight's, which slip past corners."""
    masks, moves = jumps.masks, jumps.moves
    for move in range(8):
        if not wide(masks[at(cell)]) >> move & 1:
            continue
        other, beyond = cell + moves[move, 0], (left[0] - moves[move, 1], left[1] - moves[move, 2])
        state = _offer(frontier, state, context, other << 4, 0.0, beyond)
        for side in range(2 - (move & 2), 4 - (move & 2) if move < 4 else 0):
            if (
                wide(masks[at(other)]) >> side & 1
                and wide(masks[at(other + moves[side, 0])]) >> move & 1
            ):
                end = other + moves[side, 0] + moves[move, 0]
                rows, cols = moves[move, 1] + moves[side, 1], moves[move, 2] + moves[side, 2]
                state = _offer(
                    frontier, state, context, end << 4, 0.0, (beyond[0] - rows, beyond[1] - cols)
                )
    return state


def _unwind(jumps: Jumps, frontier: Frontier, start: int, goal: int, count: int) -> int:
    cell, end = goal, count + 1
    frontier.touched[at(count)] = goal
    while cell != start:
        parent = wide(frontier.notes[at(cell)])
        if not _sees(jumps, frontier, cell, parent):
            rows, cols = between(jumps.stride, parent, cell)
            sweep, steps, _, _ = runs(jumps, rows, cols)
            frontier.touched[at(end)] = parent + steps * wide(jumps.moves[at(sweep), 0])
            end += 1
        frontier.touched[at(end)] = cell = parent
        end += 1
    return finish(frontier, count, end)


@kernel
def search(
    to_beat: float,
    by_cell: bool,
    jumps: Jumps,
    frontier: Frontier,
    start: int,
    goal: int,
    size: int,
    count: int,
    budget: int,
) -> tuple[int, int, float]:
    """Look for turning points that beat a length. It is called, and ends, as `jumps.search`."""
    best, parents, touched, keys, entries = frontier
    if not count:
        size, count = begin(frontier, start, start << 32 | start << 1)
        parents[at(start)] = start
    while size and budget > 0 and size + jumps.most_entries <= len(keys):
        entry = wide(entries[0])
        size = pop(keys, entries, size)
        cell, origin = entry >> 32, entry >> 1 & _ORIGIN
        left, move = between(jumps.stride, cell, goal), ANYWHERE
        if cell != origin:
            if best[at(cell)] < math.inf:
                continue
            parent, (rows, cols) = wide(parents[at(origin)]), between(jumps.stride, origin, cell)
            sweep, sweep_steps, ray, ray_steps = runs(jumps, rows, cols)
            move = ray if ray_steps else sweep
            if not entry & 1 and _sees(jumps, frontier, cell, parent):
                rows, cols = between(jumps.stride, parent, cell)
                leg = _length(rows, cols)
            else:
                parent, leg = origin, _length(rows, cols)
                key = best[at(origin)] + leg + _length(left[0], left[1])
                if size and key > keys[0] and not entry & 1:
                    size = push(keys, entries, size, key, entry | 1) if key < to_beat else size
                    continue
                if sweep_steps and ray_steps and not _sees(jumps, frontier, cell, origin):
                    leg = sweep_steps * jumps.diagonal + ray_steps
            budget -= wide(leg)
            best[at(cell)], parents[at(cell)] = best[at(parent)] + leg, parent
            touched[at(count)] = cell
            count += 1
            if cell == goal:
                cost = best[at(goal)]
                return FOUND, _unwind(jumps, frontier, start, goal, count), cost
        parent = wide(parents[at(cell)])
        context = cell, between(jumps.stride, parent, goal), best[at(parent)], to_beat
        if by_cell:
            size, count = _offer_neighbours(jumps, frontier, (size, count), cell, left, context)
            continue
        (size, count), work = expand(
            jumps, frontier, (size, count), cell << 4 | move, left, _offer, context
        )
        budget -= work
    return size, (count if size else finish(frontier, count, count)), 0.0

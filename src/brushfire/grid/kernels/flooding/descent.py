"""Walks down finished distances, along the steps that account for them.

`labels` holds 1 + the index of each cell's nearest source. Until that is known it holds zero, or
the negative of that where the cell's own start value accounts for its distance. It is empty where
there is only one source.

Distances do not fall across free ground. There, `hops` holds each cell's number of steps from its
source, which does. It is empty where no ground is free.
"""

import numpy as np

from brushfire.grid.kernels.shared import (
    Array,
    Distance,
    Distances,
    Edges,
    Indices,
    follow,
    is_level,
    leads_to,
)
from brushfire.runtime.intrinsics import at, trailing_zeros, wide
from brushfire.runtime.kernels import Vector, kernel

STAY = -1
_NO_LABEL = 1 << 62


@kernel
def label(
    back: Edges,
    distances: Distances,
    unreached: Distance,
    labels: Indices,
    wanted: Indices,
    stack: Indices,
    state: tuple[int, int],
    stop: int,
    budget: int,
) -> tuple[int, int]:
    """Label the first `stop` of `wanted` (of all cells, if it is empty), and what they depend on.

    `state` is (cells done, stack size).

    A cell takes the least label of the cells that lead to it. Going depth first needs no sorting,
    and labels one cell without touching the rest of the grid.
    """
    cursor, size = state
    while (size or cursor < stop) and budget > 0 and size < len(stack):
        budget -= 1
        if not size:
            cell = wide(wanted[at(cursor)]) if len(wanted) else cursor
            if labels[at(cell)] <= 0 and distances[at(cell)] != unreached:
                stack[0] = cell
                size = 1
            cursor += 1
            continue
        cell = wide(stack[at(size - 1)])
        least, unknown = abs(wide(labels[at(cell)])) or _NO_LABEL, STAY
        for plane in range(len(back.masks)):
            bits = wide(back.masks[plane, at(cell)])
            while bits:
                other, step = follow(back, cell, 8 * plane + trailing_zeros(bits))
                bits &= bits - 1
                if leads_to(distances, distances[at(other)], step, distances[at(cell)]):
                    if labels[at(other)] > 0:
                        least = min(least, wide(labels[at(other)]))
                    else:
                        unknown = other
        if unknown == STAY:
            labels[at(cell)] = least
            size -= 1
        else:
            stack[at(size)] = unknown
            size += 1
    return cursor, size


@kernel
def label_outwards(
    out: Edges,
    distances: Distances,
    unreached: Distance,
    labels: Indices,
    hops: Indices,
    owners: Indices,
    queue: Indices,
    state: tuple[int, int, int],
    budget: int,
) -> tuple[int, int, int]:
    """Fill in `labels` and `hops`, breadth first from each of `owners` in turn.

    `owners` are the cells with negative labels, lowest source first. `state` is (owners taken,
    the queue's head, its tail).
    """
    taken, head, tail = state
    while (head < tail or taken < len(owners)) and budget > 0:
        budget -= 1
        if head == tail:
            cell = wide(owners[at(taken)])
            taken += 1
            if labels[at(cell)] < 0:
                labels[at(cell)] = -labels[at(cell)]
                queue[0], head, tail = cell, 0, 1
            continue
        cell = wide(queue[at(head)])
        head += 1
        for plane in range(len(out.masks)):
            bits = wide(out.masks[plane, at(cell)])
            while bits:
                other, step = follow(out, cell, 8 * plane + trailing_zeros(bits))
                bits &= bits - 1
                here, there = distances[at(cell)], distances[at(other)]
                if labels[at(other)] > 0 or there == unreached:
                    continue
                if leads_to(distances, here, step, there) or is_level(here, step, there):
                    labels[at(other)], hops[at(other)] = labels[at(cell)], hops[at(cell)] + 1
                    queue[at(tail)] = other
                    tail += 1
    return taken, head, tail


def way_down(
    back: Edges, distances: Array, labels: Array, hops: Array, cell: int, heading: int
) -> tuple[int, int]:
    """Return the best move and its heading: the one given if possible, or else the lowest."""
    headings = back.headings[(cell // back.stride) & 1]
    chosen, chosen_rank = STAY, len(headings)
    for plane in range(len(back.masks)):
        bits = wide(back.masks[plane, at(cell)])
        while bits:
            move = 8 * plane + trailing_zeros(bits)
            bits &= bits - 1
            rank = -1 if headings[at(move)] == heading else wide(headings[at(move)])
            if rank < chosen_rank:
                other, step = follow(back, cell, move)
                there, here = distances[at(other)], distances[at(cell)]
                is_down = leads_to(distances, there, step, here)
                if len(hops) and is_level(there, step, here):
                    is_down = hops[at(other)] < hops[at(cell)]
                if is_down and (not len(labels) or labels[at(other)] == labels[at(cell)]):
                    chosen, chosen_rank = move, rank
    return chosen, (heading if chosen_rank < 0 else chosen_rank)


@kernel
def trace(
    back: Edges,
    distances: Distances,
    labels: Indices,
    hops: Indices,
    steady: int,
    cells: Indices,
    count: int,
    heading: int,
) -> tuple[int, int]:
    """Extend the path in `cells` until it ends or fills them. Return its length and heading.

    It keeps its heading where it can, if that is one of the first `steady`.
    """
    while count < len(cells):
        cell = wide(cells[at(count - 1)])
        move, heading = way_down(back, distances, labels, hops, cell, heading)
        if move == STAY:
            break
        if heading >= steady:
            heading = STAY
        cells[at(count)] = follow(back, cell, move)[0]
        count += 1
    return count, heading


@kernel
def point(
    back: Edges,
    distances: Distances,
    unreached: Distance,
    labels: Indices,
    hops: Indices,
    moves: Vector[np.int16],
    start: int,
    stop: int,
) -> None:
    """Write the first move of the way down from each reached cell in a range."""
    for cell in range(start, stop):
        if distances[at(cell)] != unreached:
            moves[at(cell)] = way_down(back, distances, labels, hops, cell, STAY)[0]

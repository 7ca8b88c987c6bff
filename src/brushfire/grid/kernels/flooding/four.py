"""Four-way fields with whole costs up to 255, where the first visit to a cell is final.

`fresh` is a private copy of the grid's bytes: a cell's cost until it is visited, and zero for
walls, padding and visited cells. So one byte decides each neighbour, and `distances` is only
ever written.
"""

import numpy as np

from brushfire.grid.kernels.shared import (
    Array,
    Bytes,
    Longs,
)
from brushfire.runtime.intrinsics import at, prefetch, wide
from brushfire.runtime.kernels import Matrix, Vector, kernel

_AHEAD = 64


def _visit(fresh: Array, queue: Array, tail: int, cell: int) -> int:
    if fresh[at(cell)]:
        fresh[at(cell)] = 0
        queue[at(tail)] = cell
        tail += 1
    return tail


def _visit_blindly(fresh: Array, queue: Array, tail: int, cell: int) -> int:
    is_new = wide(fresh[at(cell)])
    fresh[at(cell)] = 0
    queue[at(tail)] = cell
    return tail + is_new


@kernel
def flood(
    fresh: Bytes,
    stride: int,
    distances: Vector[np.int32],
    layers: Matrix[np.int32],
    count: int,
    depth: int,
    last: int,
    rough: bool,
    budget: int,
) -> tuple[int, int]:
    """Spread with unit costs, a layer at a time. Return the next layer's size and depth.

    The two rows of `layers` take turns as the queue, and so stay in the cache. On `rough` ground
    branches cannot be predicted, and it is cheaper to write every neighbour and keep the new ones.
    """
    while count and depth <= last and budget > 0 and 4 * count < layers.shape[1]:
        layer, following = layers[depth & 1], layers[1 - (depth & 1)]
        tail = 0
        if rough:
            for index in range(count):
                cell = wide(layer[at(index)])
                distances[at(cell)] = depth
                tail = _visit_blindly(fresh, following, tail, cell - stride)
                tail = _visit_blindly(fresh, following, tail, cell - 1)
                tail = _visit_blindly(fresh, following, tail, cell + 1)
                tail = _visit_blindly(fresh, following, tail, cell + stride)
        else:
            for index in range(count):
                cell = wide(layer[at(index)])
                distances[at(cell)] = depth
                tail = _visit(fresh, following, tail, cell - stride)
                tail = _visit(fresh, following, tail, cell - 1)
                tail = _visit(fresh, following, tail, cell + 1)
                tail = _visit(fresh, following, tail, cell + stride)
        budget -= count
        count = tail
        depth += 1
    return count, depth


def _lower(distances: Array, queue: Array, tail: int, cell: int, depth: int) -> int:
    if distances[at(cell)] > depth:
        distances[at(cell)] = depth
        queue[at(tail)] = cell
        tail += 1
    return tail


def _lower_blindly(distances: Array, queue: Array, tail: int, cell: int, depth: int) -> int:
    held = wide(distances[at(cell)])
    distances[at(cell)] = min(held, depth)
    queue[at(tail)] = cell
    return tail + wide(held > depth)


@kernel
def flood_in_place(
    distances: Vector[np.int32],
    stride: int,
    layers: Matrix[np.int32],
    count: int,
    depth: int,
    last: int,
    rough: bool,
    budget: int,
) -> tuple[int, int]:
    """Do `flood` with no `fresh`: walls hold -1 in `distances`, and the first layer its depth.

    On a huge grid each row of each array lies on a page of its own, and finding those pages is most
    of the work. This touches half as many.
    """
    while count and depth < last and budget > 0 and 4 * count < layers.shape[1]:
        layer, following = layers[depth & 1], layers[1 - (depth & 1)]
        tail, depth = 0, depth + 1
        for index in range(count):
            coming, cell = wide(layer[at(min(index + _AHEAD, count - 1))]), wide(layer[at(index)])
            prefetch(distances, coming - stride)
            prefetch(distances, coming + stride)
            if rough:
                tail = _lower_blindly(distances, following, tail, cell - stride, depth)
                tail = _lower_blindly(distances, following, tail, cell - 1, depth)
                tail = _lower_blindly(distances, following, tail, cell + 1, depth)
                tail = _lower_blindly(distances, following, tail, cell + stride, depth)
            else:
                tail = _lower(distances, following, tail, cell - stride, depth)
                tail = _lower(distances, following, tail, cell - 1, depth)
                tail = _lower(distances, following, tail, cell + 1, depth)
                tail = _lower(distances, following, tail, cell + stride, depth)
        budget -= count
        count = tail
    return count, depth


def _collect(fresh: Array, found: Array, count: int, cell: int) -> int:
    cost = wide(fresh[at(cell)])
    fresh[at(cell)] = 0
    found[at(count)] = cell << 8 | cost
    return count + wide(cost != 0)


@kernel
def flood_costs(
    fresh: Bytes,
    stride: int,
    distances: Vector[np.int32 | np.int64],
    buckets: Matrix[np.int32],
    sizes: Longs,
    found: Longs,
    state: tuple[int, int, int],
    last: int,
    outwards: bool,
    goal: int,
    budget: int,
) -> tuple[int, int, int]:
    """Spread through a ring of buckets. `state` is (cells found, cells in buckets, depth).

    Each round deals the cells in `found` (index << 8 | cost) into buckets, then collects the
    neighbours of the next bucket without branching. A cell's bucket counts its own cost in either
    direction; its distance does so only `outwards`. It ends when `goal` has a distance.
    """
    count, waiting, depth = state
    ring = len(sizes) - 1
    while count + waiting and budget > 0 and count + waiting <= buckets.shape[1]:
        for index in range(count):
            entry = wide(found[at(index)])
            cell, due = entry >> 8, depth + (entry & 255)
            distance = due if outwards else depth
            if distance <= last:
                distances[at(cell)] = distance
                buckets[at(due & ring), at(sizes[at(due & ring)])] = cell
                sizes[at(due & ring)] += 1
                waiting += 1
        if distances[at(goal)] <= last:
            return 0, 0, depth
        while waiting and not sizes[at(depth & ring)]:
            depth += 1
        bucket, size = buckets[at(depth & ring)], wide(sizes[at(depth & ring)])
        sizes[at(depth & ring)] = count = 0
        for index in range(size):
            cell = wide(bucket[at(index)])
            count = _collect(fresh, found, count, cell - stride)
            count = _collect(fresh, found, count, cell - 1)
            count = _collect(fresh, found, count, cell + 1)
            count = _collect(fresh, found, count, cell + stride)
        waiting -= size
        budget -= size
    return count, waiting, depth

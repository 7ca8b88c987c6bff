"""Dijkstra's algorithm: for repairs, small patches, and steps that are too unequal for buckets."""

from brushfire.grid.kernels.shared import (
    Distance,
    Distances,
    Edges,
    Indices,
    beyond,
    follow,
    pop,
    push,
    slack,
)
from brushfire.runtime.intrinsics import at, trailing_zeros, wide
from brushfire.runtime.kernels import kernel


@kernel
def flood(
    edges: Edges,
    distances: Distances,
    keys: Distances,
    cells: Indices,
    settled: Indices,
    state: tuple[int, int],
    last: Distance,
    budget: int,
) -> tuple[int, int]:
    """Run Dijkstra's algorithm from the cells in a heap. `state` is (heap size, cells settled).

    The cells are listed in `settled`, as far as it has room.
    """
    size, count = state
    while size and budget > 0 and size + len(edges.offsets) <= len(keys):
        budget -= 1
        here, cell = keys[0], wide(cells[0])
        size = pop(keys, cells, size)
        if here != distances[at(cell)]:
            continue
        if count < len(settled):
            settled[at(count)] = cell
            count += 1
        for plane in range(len(edges.masks)):
            bits = wide(edges.masks[plane, at(cell)])
            while bits:
                other, step = follow(edges, cell, 8 * plane + trailing_zeros(bits))
                bits &= bits - 1
                there = beyond(distances, here, step)
                if there + slack(distances, there, step) < distances[at(other)] and there <= last:
                    distances[at(other)] = there
                    size = push(keys, cells, size, there, other)
    return size, count

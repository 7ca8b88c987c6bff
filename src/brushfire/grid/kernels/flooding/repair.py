"""The first half of repairing a field, after Ramalingam and Reps. A heap does the second."""

from typing import Any, NamedTuple

from brushfire.grid.kernels.shared import (
    Array,
    Bytes,
    Distance,
    Distances,
    Edges,
    Indices,
    Longs,
    beyond,
    fold,
    follow,
    is_level,
    leads_to,
    push,
    slack,
)
from brushfire.runtime.intrinsics import at, trailing_zeros, wide
from brushfire.runtime.kernels import kernel

TOO_MUCH = -1


class Workspace(NamedTuple):
    """A field's sources, sorted by cell and then by start value, and buffers of one length."""

    sources: Indices
    starts: Distances
    suspects: Indices
    keys: Distances
    cells: Indices


def _own_start(space: Workspace, passable: Array, cell: int, unreached: Any) -> Any:
    low, high = 0, len(space.sources)
    while low < high:
        middle = (low + high) >> 1
        if space.sources[at(middle)] < cell:
            low = middle + 1
        else:
            high = middle
    is_source = low < len(space.sources) and space.sources[at(low)] == cell
    return space.starts[at(low)] if is_source and passable[at(cell)] else unreached


def _is_supported(back: Edges, distances: Array, cell: int) -> bool:
    supported = False
    for plane in range(len(back.masks)):
        bits = wide(back.masks[plane, at(cell)])
        while bits and not supported:
            other, step = follow(back, cell, 8 * plane + trailing_zeros(bits))
            bits &= bits - 1
            supported = leads_to(distances, distances[at(other)], step, distances[at(cell)])
    return supported


@kernel
def reopen(
    out: Edges,
    back: Edges,
    passable: Bytes,
    distances: Distances,
    edited: Indices,
    around: Longs,
    space: Workspace,
    last: Distance,
    unreached: Distance,
) -> int:
    """Erase the distances that edits have undermined, and put each cell that can improve in a heap.

    A distance stands while its own start value or a lower neighbour accounts for it, so free
    ground is erased and filled again. Return the size of the heap, or
    `TOO_MUCH` if the damage outgrows the workspace.
    """
    suspects, count = space.suspects, 0
    if len(edited) * len(around) > len(suspects):
        return TOO_MUCH
    for index in range(len(edited)):
        for near in range(len(around)):
            suspects[at(count)] = fold(out.home, wide(edited[index]) + wide(around[near]))
            count += 1

    checked = 0
    while checked < count:
        cell = wide(suspects[at(checked)])
        checked += 1
        here = distances[at(cell)]
        if here == unreached or _is_supported(back, distances, cell):
            continue
        if _own_start(space, passable, cell, unreached) <= here:
            continue
        if count + len(out.offsets) > len(suspects):
            return TOO_MUCH
        distances[at(cell)] = unreached
        for plane in range(len(out.masks)):
            bits = wide(out.masks[plane, at(cell)])
            while bits:
                other, step = follow(out, cell, 8 * plane + trailing_zeros(bits))
                bits &= bits - 1
                there = distances[at(other)]
                is_up = leads_to(distances, here, step, there) or is_level(here, step, there)
                if there != unreached and is_up:
                    suspects[at(count)] = other
                    count += 1

    size = 0
    for index in range(count):
        cell = wide(suspects[at(index)])
        best = min(distances[at(cell)], _own_start(space, passable, cell, unreached))
        for plane in range(len(back.masks)):
            bits = wide(back.masks[plane, at(cell)])
            while bits:
                other, step = follow(back, cell, 8 * plane + trailing_zeros(bits))
                bits &= bits - 1
                if distances[at(other)] != unreached:
                    offer = beyond(distances, distances[at(other)], step)
                    if offer + slack(distances, offer, step) < best:
                        best = offer
        if best < distances[at(cell)] and best <= last:
            distances[at(cell)] = best
            size = push(space.keys, space.cells, size, best, cell)
    return size

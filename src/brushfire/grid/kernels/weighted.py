"""Fields for any moves, costs and start values: buckets where they fit, and otherwise a heap."""

from typing import Any, NamedTuple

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

END = -1


class Buckets(NamedTuple):
    """A ring of linked lists, whose entries come from one pool and go back to it.

    `heads` has each bucket's first entry. `keys`, `cells` and `links` have each entry's distance,
    cell and next entry. `span` holds where the current bucket begins, and a bucket's width.
    """

    heads: Indices
    keys: Distances
    cells: Indices
    links: Indices
    span: Distances


def _file(buckets: Buckets, slot: int, key: Any, cell: int, free: int, waiting: int) -> int:
    # With no entry free, all that were ever used are waiting, so the next one is unused.
    entry = waiting if free == END else free
    still_free = END if free == END else wide(buckets.links[at(entry)])
    buckets.keys[at(entry)], buckets.cells[at(entry)] = key, cell
    buckets.links[at(entry)] = buckets.heads[at(slot)]
    buckets.heads[at(slot)] = entry
    return still_free


@kernel
def flood_buckets(
    edges: Edges,
    distances: Distances,
    sources: Indices,
    starts: Distances,
    buckets: Buckets,
    state: tuple[int, int, int, int],
    last: Distance,
    budget: int,
) -> tuple[int, int, int, int]:
    """Spread through buckets as wide as the least step, so that a bucket needs no order.

    With one step cost this is a plain queue. `sources` are sorted by `starts`, to within a bucket,
    and join in when theirs comes up. A cell that is expanded too early is improved and expanded
    again. `state` is (sources taken, entries waiting, free entry, current bucket).
    """
    taken, waiting, free, slot = state
    ring, room = len(buckets.heads) - 1, len(buckets.keys) - len(edges.offsets)
    floor, width = buckets.span[0], buckets.span[1]
    scale = 1.0 / width
    while (waiting or taken < len(sources)) and budget > 0 and waiting < room:
        budget -= 1
        entry = wide(buckets.heads[at(slot)])
        if entry != END:
            cell, here = wide(buckets.cells[at(entry)]), buckets.keys[at(entry)]
            buckets.heads[at(slot)] = buckets.links[at(entry)]
            buckets.links[at(entry)] = free
            free = entry
            waiting -= 1
            if here != distances[at(cell)]:
                continue
        elif taken < len(sources) and (not waiting or starts[at(taken)] < floor + width):
            cell, here = wide(sources[at(taken)]), starts[at(taken)]
            taken += 1
            if here >= distances[at(cell)]:
                continue
            distances[at(cell)] = here
            if not waiting:
                floor = here
        else:
            floor += width
            slot = (slot + 1) & ring
            continue
        for plane in range(len(edges.masks)):
            bits = wide(edges.masks[plane, at(cell)])
            while bits:
                other, step = follow(edges, cell, 8 * plane + trailing_zeros(bits))
                bits &= bits - 1
                there = here + distances.dtype.type(step)
                if there < distances[at(other)] and there <= last:
                    distances[at(other)] = there
                    ahead = max(wide((there - floor) * scale + 1e-9), 1)
                    free = _file(buckets, (slot + ahead) & ring, there, other, free, waiting)
                    waiting += 1
    buckets.span[0] = floor
    return taken, waiting, free, slot


@kernel
def flood_heap(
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

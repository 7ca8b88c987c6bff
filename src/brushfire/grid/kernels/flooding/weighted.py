"""Fields for any moves, costs and start values, by delta-stepping (Meyer and Sanders).

A bucket is about as wide as a cheap step, so it needs no order: a cell that is expanded too early
is improved and expanded again. Cells go through in batches, in loops that have no branch which
depends on the costs.
"""

from typing import Any, NamedTuple

import numpy as np

from brushfire.grid.kernels.shared import (
    Array,
    Distance,
    Distances,
    Edges,
    Indices,
    fold,
    pop,
    push,
)
from brushfire.runtime.intrinsics import at, on_stack, prefetch, trailing_zeros, wide
from brushfire.runtime.kernels import kernel

END = -1

OFFERS = 2048
"""The most entries that one batch adds."""

_SPARE_OFFERS = OFFERS + 1
_AHEAD = 6


class Buckets(NamedTuple):
    """A ring of linked lists, whose entries come from one pool and go back to it.

    `heads` has each bucket's first entry. `keys`, `cells` and `links` have each entry's distance,
    cell and next entry. What lies beyond the ring waits in the heap of `far_keys` and `far_cells`.
    """

    heads: Indices
    keys: Distances
    cells: Indices
    links: Indices
    far_keys: Distances
    far_cells: Indices
    width: float


class State(NamedTuple):
    """How far a flood has come.

    Attributes:
        taken, waiting, far: How many sources are taken, and entries in the ring and in the heap.
        free, current: The first unused entry, and the next of the list that is being expanded.
        slot, floor: The current bucket, and the distance at which it begins.
    """

    taken: int
    waiting: int
    far: int
    free: int
    current: int
    slot: int
    floor: float


def _still_best(distances: Array, keys: Array, cells: Array, entries: int) -> int:
    """Keep the cells that have not been lowered since they were filed. Return how many."""
    count = 0
    for index in range(entries):
        cells[at(count)] = cell = cells[at(index)]
        count += wide(keys[at(index)] == distances[at(cell)])
    return count


def _offer(
    edges: Edges, distances: Array, batch: Array, ceiling: Any, keys: Array, cells: Array
) -> int:
    """List the neighbours that some cells can lower, and return how many."""
    masks, offsets, lengths, _, stride, home, cost, forwards, is_mean, _, _, _ = edges
    share = 0.5 if is_mean else 1.0 if forwards else 0.0  # of a step, that the far cell prices
    count = 0
    for plane in range(len(masks)):
        mask, offset, length = masks[plane], offsets[8 * plane :], lengths[8 * plane :]
        for index in range(len(batch)):
            cell, coming = (
                wide(batch[at(index)]),
                wide(batch[at(min(index + _AHEAD, len(batch) - 1))]),
            )
            prefetch(mask, coming)
            for row in (coming - stride, coming, coming + stride):
                prefetch(distances, row)
                prefetch(cost, row)
            here, bits = distances[at(cell)], wide(mask[at(cell)])
            own = (1.0 - share) * cost[at(cell)] if len(cost) else 1.0
            while bits:
                move = trailing_zeros(bits)
                bits &= bits - 1
                other = fold(home, cell + wide(offset[at(move)]))
                price = own + share * cost[at(other)] if len(cost) else own
                there = here + distances.dtype.type(length[at(move)] * price)
                keys[at(count)], cells[at(count)] = there, other
                count += wide(there < min(distances[at(other)], ceiling))
    return count


def _accept(distances: Array, keys: Array, cells: Array, offers: int) -> int:
    """Lower the cells on the list. Keep the offers that did so, and return how many."""
    count = 0
    for index in range(offers):
        key, cell = keys[at(index)], cells[at(index)]
        held = distances[at(cell)]
        distances[at(cell)], keys[at(count)], cells[at(count)] = min(held, key), key, cell
        count += wide(key < held)
    return count


def spread(
    offer: Any,
    edges: Edges,
    distances: Distances,
    sources: Indices,
    starts: Distances,
    buckets: Buckets,
    state: State,
    ceiling: Distance,
    goal: int,
    budget: int,
) -> tuple[int, int, int, int, int, int, float]:
    """Spread below `ceiling` and the distance of `goal`, and return the next state.

    `sources` are sorted by `starts`, to within a bucket, and join when theirs comes up. `offer` is
    `_offer`, or does its work.
    """
    heads, keys, cells, links, far_keys, far_cells, width = buckets
    taken, waiting, far, free, current, slot, floor = state
    ring, scale, most = len(heads) - 1, 1.0 / width, OFFERS // len(edges.offsets)
    batch, offered = on_stack(OFFERS, np.int32), on_stack(_SPARE_OFFERS, np.int32)
    offers = on_stack(_SPARE_OFFERS, distances.dtype.type)
    while budget > 0 and waiting + OFFERS <= len(keys) and far + OFFERS <= len(far_keys):
        budget -= 1
        count = 0
        while current != END and count < most:
            entry, cell = current, wide(cells[at(current)])
            prefetch(distances, cell)
            batch[at(count)], offers[at(count)] = cell, keys[at(entry)]
            count, current = count + 1, wide(links[at(entry)])
            links[at(entry)], free, waiting = free, entry, waiting - 1
        count = _still_best(distances, offers, batch, count)
        if current == END:
            end = floor + width
            while far and far_keys[0] < end and count < most:
                batch[at(count)] = far_cells[0]
                count += wide(far_keys[0] == distances[at(far_cells[0])])
                far = pop(far_keys, far_cells, far)
            while taken < len(sources) and starts[at(taken)] < end and count < most:
                cell, start = wide(sources[at(taken)]), starts[at(taken)]
                batch[at(count)] = cell
                count += wide(start < distances[at(cell)])
                distances[at(cell)] = min(start, distances[at(cell)])
                taken, budget = taken + 1, budget - 1

        if count:
            budget, ceiling = budget - count, min(ceiling, distances[at(goal)])
            count = offer(edges, distances, batch[:count], ceiling, offers, offered)
            for index in range(_accept(distances, offers, offered, count)):
                key, cell = offers[at(index)], offered[at(index)]
                ahead = max((key - floor) * scale + 1e-9, 0.0)
                if ahead >= ring:
                    far = push(far_keys, far_cells, far, key, cell)
                    continue
                entry, bucket = free, (slot + wide(ahead)) & ring
                free, waiting = wide(links[at(entry)]), waiting + 1
                keys[at(entry)], cells[at(entry)] = key, cell
                links[at(entry)], heads[at(bucket)] = heads[at(bucket)], entry
        elif current != END:
            continue
        elif waiting:
            if heads[at(slot)] == END:
                slot, floor = (slot + 1) & ring, floor + width
            current, heads[at(slot)] = wide(heads[at(slot)]), END
        elif far and (taken == len(sources) or far_keys[0] < starts[at(taken)]):
            floor = float(far_keys[0])
        elif taken < len(sources):
            floor = float(starts[at(taken)])
        else:
            break
    return taken, waiting, far, free, current, slot, floor


@kernel
def flood(
    edges: Edges,
    distances: Distances,
    sources: Indices,
    starts: Distances,
    buckets: Buckets,
    state: State,
    ceiling: Distance,
    goal: int,
    budget: int,
) -> tuple[int, int, int, int, int, int, float]:
    """`spread`, where steps have no factors."""
    return spread(_offer, edges, distances, sources, starts, buckets, state, ceiling, goal, budget)

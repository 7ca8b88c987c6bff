"""Delta-stepping where steps have factors. Other grids do not pay for looking them up."""

from typing import Any

import numpy as np

from brushfire.grid.kernels.flooding.weighted import Buckets, State, spread
from brushfire.grid.kernels.shared import Array, Distance, Distances, Edges, Indices, fold, scaling
from brushfire.runtime.intrinsics import at, on_stack, prefetch, trailing_zeros, wide
from brushfire.runtime.kernels import kernel

_BYTE, _GROUP = 8, 7  # the moves in a plane of masks, and the cells whose planes fit in a word
_WORD = _BYTE * _GROUP
_AHEAD = 6


def _fetch(edges: Edges, distances: Array, cell: int) -> None:
    """Start to load what expanding a cell will read. Backwards, that is its neighbours' factors."""
    table, zones, _ = edges.steps if len(edges.steps.table) else edges.stretch
    prefetch(edges.masks, cell)
    for row in (cell - edges.stride, cell, cell + edges.stride):
        if row != cell:
            prefetch(distances, row)
        if len(edges.cost):
            prefetch(edges.cost, row)
        if len(edges.home):
            prefetch(edges.home, row)
        if len(zones):
            prefetch(zones, row)
        elif len(table) > 1 and (row == cell or not edges.forwards):
            prefetch(table, row * table.shape[1] - wide(not edges.forwards))
            prefetch(table, (row + 1) * table.shape[1] - wide(edges.forwards))


def _try_moves(
    edges: Edges,
    distances: Array,
    batch: Array,
    ceiling: Any,
    offers: tuple[Array, Array],
    width: int,
) -> int:
    """List the neighbours that some cells can lower, and return how many.

    Every move of a few cells is tried, with no branch, and the useful ones are marked in a word.
    A `width` of 4 or 8 is the number of moves where `_is_direct` holds, and otherwise it is 0. It
    is a constant at each call, so that the loop is unrolled.
    """
    masks, offsets, lengths, _, _, home, cost, forwards, is_mean, _, _, steps = edges
    share = 0.5 if is_mean else 1.0 if forwards else 0.0
    (keys, cells), count = offers, 0
    tried, places = on_stack(_WORD, distances.dtype.type), on_stack(_BYTE, np.int64)
    factors = steps.table.reshape(steps.table.size)
    pitch = steps.table.shape[1] if len(steps.table) > 1 else 0
    for move in range(width):
        column = wide(steps.columns[move])
        places[move] = column if column >= 0 else ~column + wide(offsets[move]) * pitch
    for plane in range(1 if width else len(masks)):
        first = _BYTE * plane
        for start in range(0, len(batch), _GROUP):
            useful = 0
            for index in range(min(_GROUP, len(batch) - start)):
                coming = wide(batch[at(min(start + index + _AHEAD, len(batch) - 1))])
                _fetch(edges, distances, coming)
                cell, lower = wide(batch[at(start + index)]), 0
                here, legal = distances[at(cell)], wide(masks[plane, at(cell)])
                own = (1.0 - share) * cost[at(cell)] if len(cost) else 1.0
                for bit in range(width or min(_BYTE, len(offsets) - first)):
                    other = cell + wide(offsets[at(first + bit)])
                    if width:
                        step = factors[at(cell * pitch + wide(places[bit]))]
                    else:
                        other = fold(home, other)
                        step = scaling(edges, cell, other, first + bit)
                    # An illegal move's price might fit no integer.
                    step = step * lengths[at(first + bit)] if legal >> bit & 1 else 0.0
                    if len(cost):
                        step *= own + share * cost[at(other)]
                    tried[at(_BYTE * index + bit)] = there = here + distances.dtype.type(step)
                    lower |= wide(there < distances[at(other)]) << bit
                useful |= (lower & legal) << _BYTE * index
            while useful:
                place = trailing_zeros(useful)
                useful &= useful - 1
                cell = wide(batch[at(start + (place >> 3))])
                keys[at(count)] = there = tried[at(place)]
                cells[at(count)] = fold(home, cell + wide(offsets[at(first + (place & 7))]))
                count += wide(there < ceiling)
    return count


def _is_direct(edges: Edges) -> bool:
    """Say whether each step's one factor lies at a fixed place from its cell's row of them."""
    return not (len(edges.home) or len(edges.stretch.table) or len(edges.steps.zones))


def _offer(
    edges: Edges, distances: Array, batch: Array, ceiling: Any, keys: Array, cells: Array
) -> int:
    if _is_direct(edges) and len(edges.offsets) == 4:
        return _try_moves(edges, distances, batch, ceiling, (keys, cells), 4)
    if _is_direct(edges) and len(edges.offsets) == 8:
        return _try_moves(edges, distances, batch, ceiling, (keys, cells), 8)
    return _try_moves(edges, distances, batch, ceiling, (keys, cells), 0)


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
    """`weighted.spread`, where steps have factors."""
    return spread(_offer, edges, distances, sources, starts, buckets, state, ceiling, goal, budget)

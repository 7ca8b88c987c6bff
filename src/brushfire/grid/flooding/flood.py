"""Chooses the kernel that suits a field."""

from functools import partial
from typing import Any

import numpy as np

from brushfire.grid.cells.pacing import batches, fill, unsplit
from brushfire.grid.flooding.drivers import (
    by_buckets,
    by_byte_buckets,
    by_heap,
    by_queue,
    by_queue_in_place,
    by_tiles,
    by_two_queues,
)
from brushfire.grid.flooding.query import UNREACHED, Query
from brushfire.grid.kernels.shared import Array
from brushfire.grid.network.network import Network
from brushfire.grid.network.terrain import Terrain

MAZY, CELLS_PER_SOURCE = 1.3, 64
"""Wavefronts are too short for tiles in a rougher maze, or among closer sources."""

HUGE = 1 << 23
"""From this many cells, a four-way field that may cover them does better in a single array."""

_WORTH_SORTING = 256
_RADIX = 0xFFFF
_MOST_BUCKET_CELLS = 1 << 24


def flood(network: Network, query: Query, distances: Array) -> None:
    """Fill a flat array with a field's distances."""
    terrain, moves = network.terrain, network.moves
    last = query.last(distances.dtype)
    is_plain = query.starts is None and last >= 0
    is_huge = is_plain and len(distances) > HUGE and last * last > len(distances)
    is_simple = is_plain and moves.is_plain_four and not len(terrain.cost)
    is_tiled = is_simple and _suits_tiles(network, len(query.sources))
    in_place = is_huge and is_simple and not is_tiled
    if not in_place:
        fill(distances, UNREACHED[distances.dtype])
    if is_plain:
        sources = query.sources
        if terrain.version:  # a source may have become a wall
            sources = sources[terrain.passable.take(sources).view(bool)]
        if len(sources) >= _WORTH_SORTING:  # neighbours in the queue then share cache lines
            sources = unsplit(partial(np.sort, sources), len(sources))
        if not len(terrain.cost):
            if is_tiled:
                return by_tiles(network, sources, distances, last)
            if moves.is_plain_four:
                run = by_queue_in_place if in_place else by_queue
                return run(network, sources, distances, last)
            if moves.is_plain_eight:
                return by_two_queues(network, sources, distances, last)
        elif moves.is_plain_four and _suits_bytes(network, len(sources)):
            return by_byte_buckets(network, sources, distances, last, query)

    # Buckets need every step to show in the sum, which it does below `safe`. Most fields are sure
    # to stay there. Others probably do, and are flooded again by a heap if not.
    dearest, safe = terrain.most * moves.longest, terrain.least_paid * moves.shortest * 2**48
    if max(query.largest_start + 2 * dearest, 1e-200) < safe:
        width = min(max(network.low_cost.get(), terrain.least_paid), terrain.most) * moves.short
        seeds = unsplit(partial(_seeds, terrain, query, distances.dtype, width), len(query.sources))
        if min(last, query.largest_start + dearest * network.layout.count) < safe:
            return by_buckets(network, *seeds, distances, last, query, width)
        by_buckets(network, *seeds, distances, distances.dtype.type(safe).item(), query, width)
        if _highest(distances) + 2 * dearest < safe:
            return None
        fill(distances, UNREACHED[distances.dtype])
    seeds = unsplit(partial(_seeds, terrain, query, distances.dtype, 0), len(query.sources))
    by_heap(network, *seeds, distances, last, query)
    return None


def _highest(distances: Array) -> float:
    parts = (distances[start:stop] for start, stop in batches(len(distances)))
    return float(max(part.max(where=part != UNREACHED[part.dtype], initial=0) for part in parts))


def flood_near(network: Network, query: Query, distances: Array, reach: int) -> Array:
    """Write a field of at most `reach` cells into an array where none is reached. List them."""
    sources, starts = _seeds(network.terrain, query, distances.dtype, 0)
    settled = np.empty(reach + len(sources), np.int32)  # a source that is given twice may recur
    last = query.last(distances.dtype)
    count = by_heap(network, sources, starts, distances, last, query, settled)
    return settled[:count]


def _seeds(
    terrain: Terrain, query: Query, dtype: np.dtype[Any], width: float
) -> tuple[Array, Array]:
    """Return the sources that count, and their start values, sorted to within `width`."""
    starts = query.start_values(dtype)
    if query.starts is None and not terrain.version and query.limit >= 0:
        return query.sources, starts
    is_open = terrain.passable.take(query.sources).view(bool)
    order = np.flatnonzero(is_open & (starts <= query.last(dtype)))
    if query.starts is not None:
        order = order[_rank(starts[order], width)]
    return query.sources[order], starts[order]


def _suits_bytes(network: Network, sources: int) -> bool:
    terrain = network.terrain
    # Every bucket has room for all the sources.
    is_small = terrain.most <= 255 and sources * terrain.most <= _MOST_BUCKET_CELLS
    return is_small and terrain.least > 0 and network.is_whole


def _rank(starts: Array, width: float) -> Array:
    """Return an order in which no start value lies more than `width` below an earlier one."""
    if len(starts) >= _WORTH_SORTING:
        low = starts.min()
        if 0 < (span := float(starts.max()) - float(low)) <= width * _RADIX:
            bins = np.subtract(starts, low, dtype=float) / span * _RADIX
            return np.argsort(bins.astype(np.uint16), kind="stable")  # a radix sort
    return np.argsort(starts)


def _suits_tiles(network: Network, sources: int) -> bool:
    """Laying the tiles costs as much as a field, so a grid's first goes without."""
    tiling = network.tiling
    tiling.requests += 1
    is_broad = sources * CELLS_PER_SOURCE <= network.layout.count
    return is_broad and tiling.requests > 1 and tiling.is_compact and network.roughness.get() < MAZY

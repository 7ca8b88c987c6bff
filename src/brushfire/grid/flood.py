"""Chooses the kernel that suits a field, and runs it to the end."""

import math
from functools import partial
from typing import Any

import numpy as np

from brushfire.grid import kernels
from brushfire.grid.kernels import eight, four, grown, heap, scaled, tiles, weighted
from brushfire.grid.kernels.shared import NO_CELLS, Array
from brushfire.grid.moves import ANYWHERE, onward_moves
from brushfire.grid.network import Network
from brushfire.grid.pacing import batches, fill, stoppable, unsplit
from brushfire.grid.query import UNREACHED, Query
from brushfire.grid.terrain import Terrain

ROUGH = 0.12
"""From this many wall sides for each open cell, a four-way field does better without branches."""

MAZY, CELLS_PER_SOURCE = 1.3, 64
"""Wavefronts are too short for tiles in a rougher maze, or among closer sources."""

LARGE = 1 << 19
"""From this many cells, a wavefront outgrows the cache, and tiles do better with a log."""

HUGE = 1 << 23
"""From this many cells, a four-way field that may cover them does better in a single array."""

_SIDES_PER_SOURCE = 50  # where wavefronts meet, branches are as hard to predict as at walls
_WORTH_SORTING = 256
_IN_CACHE = 1 << 16
_LOG_LENGTH = 8  # for each row and column: dozens of layers
_RADIX = 0xFFFF
_MOST_BUCKETS = 1024
_MOST_BUCKET_CELLS = 1 << 24
_ODD_LINES = 17 * 16  # keeps the rows of a buffer out of each other's cache sets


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
                return _tiled(network, sources, distances, last)
            if moves.is_plain_four:
                return (_queue_in_place if in_place else _queue)(network, sources, distances, last)
            if moves.is_plain_eight:
                return _two_queues(network, sources, distances, last)
        elif moves.is_plain_four and _suits_bytes(network, len(sources)):
            return _byte_buckets(network, sources, distances, last, query)

    # Buckets need every step to show in the sum, which it does below `safe`. Most fields are sure
    # to stay there. Others probably do, and are flooded again by a heap if not.
    dearest, safe = terrain.most * moves.longest, terrain.least_paid * moves.shortest * 2**48
    if max(query.largest_start + 2 * dearest, 1e-200) < safe:
        width = min(max(network.low_cost.get(), terrain.least_paid), terrain.most) * moves.short
        seeds = unsplit(partial(_seeds, terrain, query, distances.dtype, width), len(query.sources))
        if min(last, query.largest_start + dearest * network.layout.count) < safe:
            return _buckets(network, *seeds, distances, last, query, width)
        _buckets(network, *seeds, distances, distances.dtype.type(safe).item(), query, width)
        if _highest(distances) + 2 * dearest < safe:
            return None
        fill(distances, UNREACHED[distances.dtype])
    seeds = unsplit(partial(_seeds, terrain, query, distances.dtype, 0), len(query.sources))
    _heap(network, *seeds, distances, last, query)
    return None


def _highest(distances: Array) -> float:
    parts = (distances[start:stop] for start, stop in batches(len(distances)))
    return float(max(part.max(where=part != UNREACHED[part.dtype], initial=0) for part in parts))


def flood_near(network: Network, query: Query, distances: Array, reach: int) -> Array:
    """Write a field of at most `reach` cells into an array where none is reached. List them."""
    sources, starts = _seeds(network.terrain, query, distances.dtype, 0)
    settled = np.empty(reach + len(sources), np.int32)  # a source that is given twice may recur
    count = _heap(network, sources, starts, distances, query.last(distances.dtype), query, settled)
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


def _capacity(entries: int) -> int:
    return kernels.FIRST_CAPACITY + entries + _ODD_LINES


def _is_rough(network: Network, sources: int) -> bool:
    return network.roughness.get() + _SIDES_PER_SOURCE * sources / network.layout.count > ROUGH


def _suits_tiles(network: Network, sources: int) -> bool:
    """Laying the tiles costs as much as a field, so a grid's first goes without."""
    tiling = network.tiling
    tiling.requests += 1
    is_broad = sources * CELLS_PER_SOURCE <= network.layout.count
    return is_broad and tiling.requests > 1 and tiling.is_compact and network.roughness.get() < MAZY


def _tiled(network: Network, sources: Array, distances: Array, last: int) -> None:
    tables = network.tiling.get()
    fresh, offered = tables.floor.copy(), np.zeros(len(tables.floor), np.uint64)
    queues, fronts = np.empty((2, len(fresh) + 1), np.int32), np.empty(len(fresh) + 1, np.uint64)
    state, run = (tiles.seed(tables, sources, offered, queues[0]), 0), stoppable(tiles.flood)
    entries = _LOG_LENGTH * sum(network.layout.shape) * (len(distances) > LARGE)
    log = tiles.Log(
        np.empty(entries, np.uint64),
        np.empty((entries, 2), np.uint32),
        np.zeros(entries and len(fresh) // 2, np.int32),
        np.empty(entries, np.int32),
    )
    while state[0] and state[1] <= last:
        state = run(
            tables, fresh, offered, distances, queues, fronts, state, last, log, kernels.BATCH
        )


def _queue(network: Network, sources: Array, distances: Array, last: int) -> None:
    layout, count, depth = network.layout, len(sources), 0
    fresh = network.borrow(network.terrain.passable)
    fresh.put(sources, 0)
    layers = np.empty((2, _capacity(8 * count)), np.int32)
    layers[0, :count] = sources
    run, rough = stoppable(four.flood), _is_rough(network, count)
    while count and depth <= last:
        if 4 * count >= layers.shape[1]:
            layers = grown(layers)
        count, depth = run(
            fresh, layout.stride, distances, layers, count, depth, last, rough, 8 * kernels.BATCH
        )
    network.give_back(fresh)


def _queue_in_place(network: Network, sources: Array, distances: Array, last: int) -> None:
    layout, count, depth = network.layout, len(sources), 0
    unreached, passable = UNREACHED[distances.dtype], network.terrain.passable
    for start, stop in batches(len(distances), _IN_CACHE):  # `unreached` with the sign bit is -1
        part = np.subtract(
            passable[start:stop], 1, out=distances[start:stop], dtype=distances.dtype
        )
        part |= unreached
    distances.put(sources, 0)
    layers = np.empty((2, _capacity(8 * count)), np.int32)
    layers[0, :count] = sources
    run, rough = stoppable(four.flood_in_place), _is_rough(network, count)
    while count and depth < last:
        if 4 * count >= layers.shape[1]:
            layers = grown(layers)
        count, depth = run(
            distances, layout.stride, layers, count, depth, last, rough, 8 * kernels.BATCH
        )
    for start, stop in batches(len(distances)):
        distances[start:stop] &= unreached


def _byte_buckets(
    network: Network, sources: Array, distances: Array, last: int, query: Query
) -> None:
    layout, toward = network.layout, query.toward
    fresh = network.borrow(network.cost_bytes.get())
    sizes = np.zeros(1 << int(network.terrain.most).bit_length(), np.int64)
    buckets = np.empty((len(sizes), _capacity(len(sources))), np.int32)
    found = np.empty(4 * buckets.shape[1] + 1, np.int64)
    found[: len(sources)] = sources.astype(np.int64) << 8 | (fresh[sources] if toward else 0)
    fresh.put(sources, 0)
    state, budget = (len(sources), 0, 0), network.batch
    run = stoppable(four.flood_costs)
    while pending := state[0] + state[1]:
        if pending > buckets.shape[1]:
            buckets, found = grown(buckets), grown(found)
        state = run(
            fresh,
            layout.stride,
            distances,
            buckets,
            sizes,
            found,
            state,
            last,
            not toward,
            query.goal,
            budget,
        )
    network.give_back(fresh)


def _two_queues(network: Network, sources: Array, distances: Array, last: float) -> None:
    edges, onward = network.edges(True), onward_moves(network.moves.corners)
    distances.put(sources, 0)
    queues = np.empty((3, _capacity(8 * len(sources))), np.int64)
    queues[0, : len(sources)] = sources.astype(np.int64) << 4 | ANYWHERE
    state = (len(sources), 0, 0)
    run = stoppable(eight.flood)
    while state[0] + state[1]:
        if state[1] + 8 * state[0] > queues.shape[1]:
            queues = grown(queues)
        state = run(edges, onward, distances, queues, state, float(last), kernels.BATCH)


def _buckets(
    network: Network,
    sources: Array,
    starts: Array,
    distances: Array,
    last: Any,
    query: Query,
    width: float,
) -> None:
    edges, dearest = network.edges(not query.toward), network.terrain.most * network.moves.longest
    ring = min(1 << int(dearest / width + 2).bit_length(), _MOST_BUCKETS)
    capacity = kernels.FIRST_CAPACITY + weighted.OFFERS
    buckets = weighted.Buckets(
        np.full(ring, weighted.END, np.int32),
        np.empty(capacity, distances.dtype),
        np.empty(capacity, np.int32),
        np.arange(-1, capacity - 1, dtype=np.int32),
        np.empty(capacity, distances.dtype),
        np.empty(capacity, np.int32),
        width,
    )
    state = weighted.State(0, 0, 0, capacity - 1, weighted.END, 0, -math.inf)
    run, budget = stoppable(scaled.flood if edges.is_scaled else weighted.flood), network.batch
    while state.taken < len(sources) or state.waiting or state.far:
        if state.waiting + weighted.OFFERS > (size := len(buckets.keys)):
            links = np.concatenate(
                [buckets.links, np.arange(size - 1, 2 * size - 1, dtype=np.int32)]
            )
            links[size], state = state.free, state._replace(free=2 * size - 1)
            buckets = buckets._replace(
                keys=grown(buckets.keys), cells=grown(buckets.cells), links=links
            )
        if state.far + weighted.OFFERS > len(buckets.far_keys):
            buckets = buckets._replace(
                far_keys=grown(buckets.far_keys), far_cells=grown(buckets.far_cells)
            )
        ceiling = last + 1 if distances.dtype.kind == "i" else math.nextafter(last, math.inf)
        state = weighted.State(
            *run(edges, distances, sources, starts, buckets, state, ceiling, query.goal, budget)
        )


def _heap(
    network: Network,
    sources: Array,
    starts: Array,
    distances: Array,
    last: Any,
    query: Query,
    settled: Array = NO_CELLS,
) -> int:
    """Return how many cells were listed in `settled`."""
    edges, size = network.edges(not query.toward), len(sources)
    np.minimum.at(distances, sources, starts)
    keys, cells = np.empty(_capacity(size), distances.dtype), np.empty(_capacity(size), np.int32)
    keys[:size], cells[:size] = starts, sources  # a sorted array is a heap
    run, budget, count = stoppable(heap.flood), network.batch, 0
    while size:
        if size + len(edges.offsets) > len(keys):
            keys, cells = grown(keys), grown(cells)
        size, count = run(edges, distances, keys, cells, settled, (size, count), last, budget)
        last = min(last, distances.item(query.goal))
    return count

"""Runs each kernel of fields to the end: a batch at a time, growing its buffers in between."""

import math
from typing import Any

import numpy as np

from brushfire.grid import kernels
from brushfire.grid.cells.pacing import batches, stoppable
from brushfire.grid.flooding.query import UNREACHED, Query
from brushfire.grid.kernels import grown
from brushfire.grid.kernels.flooding import eight, four, heap, scaled, tiles, weighted
from brushfire.grid.kernels.shared import ANYWHERE, NO_CELLS, Array
from brushfire.grid.movement.pruning import onward_moves
from brushfire.grid.network.network import Network

ROUGH = 0.12
"""From this many wall sides for each open cell, a four-way field does better without branches."""

LARGE = 1 << 19
"""From this many cells, a wavefront outgrows the cache, and tiles do better with a log."""

_SIDES_PER_SOURCE = 50  # where wavefronts meet, branches are as hard to predict as at walls
_IN_CACHE = 1 << 16
_LOG_LENGTH = 8  # for each row and column: dozens of layers
_MOST_BUCKETS = 1024
_ODD_LINES = 17 * 16  # keeps the rows of a buffer out of each other's cache sets


def _capacity(entries: int) -> int:
    return kernels.FIRST_CAPACITY + entries + _ODD_LINES


def _is_rough(network: Network, sources: int) -> bool:
    return network.roughness.get() + _SIDES_PER_SOURCE * sources / network.layout.count > ROUGH


def by_tiles(network: Network, sources: Array, distances: Array, last: int) -> None:
    """Flood four ways on open, uniform ground, 64 cells at a time."""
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


def by_queue(network: Network, sources: Array, distances: Array, last: int) -> None:
    """Flood four ways on uniform ground, a layer at a time."""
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


def by_queue_in_place(network: Network, sources: Array, distances: Array, last: int) -> None:
    """Do as `by_queue`, marking walls in the distances to spare a second array."""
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


def by_byte_buckets(
    network: Network, sources: Array, distances: Array, last: int, query: Query
) -> None:
    """Flood four ways over whole costs up to 255."""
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


def by_two_queues(network: Network, sources: Array, distances: Array, last: float) -> None:
    """Flood eight ways on uniform ground."""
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


def by_buckets(
    network: Network,
    sources: Array,
    starts: Array,
    distances: Array,
    last: Any,
    query: Query,
    width: float,
) -> None:
    """Flood by any moves and costs, in buckets of distances that are `width` wide."""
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


def by_heap(
    network: Network,
    sources: Array,
    starts: Array,
    distances: Array,
    last: Any,
    query: Query,
    settled: Array = NO_CELLS,
) -> int:
    """Flood by Dijkstra's algorithm. Return how many cells were listed in `settled`."""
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

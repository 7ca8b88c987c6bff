"""The ways down a finished field: nearest sources, next steps and whole paths."""

from functools import cached_property

import numpy as np

from brushfire.grid import kernels
from brushfire.grid.cells.pacing import batches, unsplit
from brushfire.grid.flooding.query import UNREACHED, Query
from brushfire.grid.kernels import grown
from brushfire.grid.kernels.flooding import descent
from brushfire.grid.kernels.shared import NO_CELLS, ROUNDING, Array
from brushfire.grid.network.network import Network


def trace(
    network: Network,
    forwards: bool,
    distances: Array,
    labels: Array,
    cell: int,
    hops: Array = NO_CELLS,
) -> Array:
    """Return the indices from a reached cell down to its source, keeping to the cell's label."""
    back, steady = network.edges(forwards), network.moves.steady
    cells = np.empty(kernels.FIRST_CAPACITY, np.int32)
    cells[0] = cell
    count, heading = 1, descent.STAY
    while True:
        stop = min(count + network.batch, len(cells))
        count, heading = descent.trace(
            back, distances, labels, hops, steady, cells[:stop], count, heading
        )
        if count < stop:
            return cells[:count]
        if count == len(cells):
            cells = grown(cells)


def offsets_of(network: Network, moves: Array, sign: int) -> Array:
    """Turn a flat array of moves into an offset for each cell, with zeros for `STAY`."""
    layout = network.layout
    offsets = sign * np.array([*network.moves.offsets, [0] * len(layout.shape)], np.int32)
    directions = np.empty((*layout.shape, len(layout.shape)), np.int32)
    chosen = layout.inside(moves)
    for start, stop in batches(len(chosen), 8 * kernels.BATCH // chosen[0].size):
        offsets.take(chosen[start:stop], axis=0, out=directions[start:stop], mode="wrap")
    return directions


class Descent:
    """Walks down one state of a field, and remembers the nearest sources that it works out."""

    def __init__(self, network: Network, query: Query, distances: Array) -> None:
        self._network, self.query, self.distances = network, query, distances
        self.unreached, self._hops = UNREACHED[distances.dtype], NO_CELLS

    def path(self, cell: int) -> Array:
        """Return the indices from a reached cell to its nearest source."""
        labels = self._labelled(np.array([cell], np.int32))
        return trace(self._network, self.query.toward, self.distances, labels, cell, self._hops)

    def nearest(self) -> Array:
        """Return the index of each cell's nearest source, or -1."""
        layout = self._network.layout
        labels = self._labelled(None)
        labels = layout.inside(labels if len(labels) else self.distances != self.unreached)
        return unsplit(lambda: np.subtract(labels, 1, dtype=np.int32), layout.size)

    def directions(self) -> Array:
        """Return the offset of each cell's next step."""
        network, layout = self._network, self._network.layout
        back, labels = network.edges(self.query.toward), self._labelled(None)
        moves = np.full(layout.size, descent.STAY, np.int16)
        for start, stop in batches(layout.size, network.batch):
            descent.point(
                back, self.distances, self.unreached, labels, self._hops, moves, start, stop
            )
        return offsets_of(
            network, moves, 1 if self.query.toward or network.moves.are_two_way else -1
        )

    def guides(self, cells: Array) -> tuple[Array, Array]:
        """Return the `labels` and `hops` of the kernels, as far as some cells need them."""
        return self._labelled(cells), self._hops

    @cached_property
    def _labels(self) -> Array:
        network, sources = self._network, self.query.sources
        has_free_ground = network.terrain.least == 0
        if len(sources) <= 1 and not has_free_ground:
            return NO_CELLS
        starts = self.query.start_values(self.distances.dtype)
        distances = self.distances[sources]
        is_reached = distances != self.unreached
        if distances.dtype.kind == "f":
            step = (network.terrain.least or network.terrain.most) * network.moves.shortest
            distances += np.minimum(ROUNDING * (np.abs(starts) + 100 * step), 1e-6 * step)
        owners = np.flatnonzero(is_reached & (starts <= distances)).astype(np.int32)
        labels = np.zeros(network.layout.size, np.int32)
        labels[sources[owners]] = -len(sources)
        np.maximum.at(labels, sources[owners], -1 - owners)
        if has_free_ground:
            self._hops = self._label_outwards(labels, sources[owners])
        return labels

    def _label_outwards(self, labels: Array, owners: Array) -> Array:
        network, out = self._network, self._network.edges(not self.query.toward)
        hops, queue, state = np.zeros(len(labels), np.int32), np.empty_like(labels), (0, 0, 0)
        known = self.distances, self.unreached
        while state[0] < len(owners) or state[1] < state[2]:
            state = descent.label_outwards(
                out, *known, labels, hops, owners, queue, state, network.batch
            )
        return hops

    def _labelled(self, cells: Array | None) -> Array:
        """Label some cells, or all."""
        labels, network = self._labels, self._network
        if len(labels) and not len(self._hops):
            back = network.edges(self.query.toward)
            stack, state = np.empty(kernels.FIRST_CAPACITY, np.int32), (0, 0)
            wanted, stop = (NO_CELLS, len(labels)) if cells is None else (cells, len(cells))
            while state != (stop, 0):
                if state[1] == len(stack):
                    stack = grown(stack)
                state = descent.label(
                    back,
                    self.distances,
                    self.unreached,
                    labels,
                    wanted,
                    stack,
                    state,
                    stop,
                    network.batch,
                )
        return labels

"""Next steps: of every cell down any values, and of a crowd down a field."""

from typing import Any

import numpy as np

from brushfire.grid.cells.arrays import numbers
from brushfire.grid.cells.pacing import batches, unsplit
from brushfire.grid.flooding.descent import Descent, offsets_of
from brushfire.grid.kernels.flooding import walking
from brushfire.grid.kernels.shared import Array
from brushfire.grid.network.network import Network
from brushfire.runtime.errors import InvalidInput


def downhill(network: Network, values: Any) -> Array:
    """Return the offset of each cell's step to its lowest neighbour, if that is lower."""
    layout, array = network.layout, numbers("values", values)
    if array.shape != layout.shape:
        raise InvalidInput(f"values must have the grid's shape {layout.shape}, not {array.shape}")
    flat, moves = np.empty(layout.size), np.empty(layout.size, np.int16)
    unsplit(lambda: np.fmin(array, np.inf, out=layout.inside(flat), dtype=float), layout.size)
    for start, stop in batches(layout.size, network.batch):
        walking.downhill(network.edges(True), flat, moves, start, stop)
    return offsets_of(network, moves, 1)


def advance(network: Network, descent: Descent, units: Any) -> Array:
    """Return the next cell of each unit. Those nearest to a source go first, and make room."""
    layout, toward = network.layout, descent.query.toward
    moves = network.moves
    if not (toward or (moves.are_two_way and (not moves.steps or moves.steps.are_two_way))):
        raise InvalidInput(
            "the grid's moves are one-way, so units cannot walk back along a field that spreads "
            "out from its sources: make it with toward=True"
        )
    cells, taken = layout.indices(units, "unit"), np.zeros(layout.size, np.uint8)
    ranked = np.sort(cells)
    if len(shared := ranked[1:][ranked[1:] == ranked[:-1]]):
        raise InvalidInput(
            f"two units stand on {layout.cell(shared.item(0))}: give each its own cell"
        )
    taken[cells] = 1
    labels, hops = descent.guides(cells)
    distances = descent.distances
    order = np.lexsort([hops[cells], distances[cells]] if len(hops) else [distances[cells]])
    known = network.edges(toward), distances, descent.unreached, labels, hops
    for start, stop in batches(len(order), network.batch):
        walking.advance(*known, taken, cells, order[start:stop].astype(np.int64, copy=False))
    return layout.cells(cells)

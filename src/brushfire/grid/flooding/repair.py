"""Updates the part of a field that edits affect."""

import numpy as np

from brushfire.grid import kernels
from brushfire.grid.cells.pacing import unsplit
from brushfire.grid.flooding.query import UNREACHED, Query
from brushfire.grid.kernels.flooding import heap, repair
from brushfire.grid.kernels.shared import NO_CELLS, Array
from brushfire.grid.network.network import Network

_AFRESH_SHARE = 32
"""Mending a cell costs about as much as flooding this many, so larger repairs start afresh."""


class Mender:
    """Repairs one field's array of distances, with buffers that it keeps between repairs."""

    def __init__(self, network: Network, query: Query, distances: Array) -> None:
        self._network, self._distances, self._outwards = network, distances, not query.toward
        self._last, self._unreached = query.last(distances.dtype), UNREACHED[distances.dtype]
        starts = query.start_values(distances.dtype)
        order = unsplit(lambda: np.lexsort((starts, query.sources)), len(starts))
        share = min(network.layout.count // _AFRESH_SHARE, network.batch)
        self._budget = max(share, kernels.FIRST_CAPACITY)
        self._space = repair.Workspace(
            query.sources[order],
            starts[order],
            np.empty(self._budget, np.int32),
            np.empty(self._budget, distances.dtype),
            np.empty(self._budget, np.int32),
        )

    def mend(self, edited: Array) -> bool:
        """Account for edited cells. `False` means too much changed: the distances are spoilt."""
        network, distances, space, last = self._network, self._distances, self._space, self._last
        out, back = network.edges(self._outwards), network.edges(not self._outwards)
        passable, around = network.terrain.passable, network.forwards.around
        size = repair.reopen(
            out, back, passable, distances, edited, around, space, last, self._unreached
        )
        if size > 0:
            size, _ = heap.flood(
                out, distances, space.keys, space.cells, NO_CELLS, (size, 0), last, self._budget
            )
        return size == 0

"""A field that covers little of its grid, kept as a list of cells until more is asked of it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from brushfire.grid.cells.pacing import fill
from brushfire.grid.flooding.flood import flood_near
from brushfire.grid.flooding.query import UNREACHED, Query
from brushfire.grid.kernels.shared import Array
from brushfire.grid.network.network import Network

SHARE = 100
"""Listing a cell costs about as much as filling this many of an array."""


class Patch:
    """The reached cells and their distances. It works in arrays that the grid's fields share."""

    def __init__(self, network: Network, query: Query, reach: float) -> None:
        self._network, self._dtype = network, query.dtype(network)
        blank = self._blank()
        self._cells = flood_near(network, query, blank, math.ceil(reach))
        self._distances = blank.take(self._cells)
        self._give_back(blank)

    @cached_property
    def by_index(self) -> dict[int, Any]:
        """The distance of each reached cell."""
        return dict(zip(self._cells.tolist(), self._distances.tolist(), strict=True))

    def whole(self) -> Array:
        """Return the flat array of all distances."""
        distances = self._blank()
        distances.put(self._cells, self._distances)
        return distances

    @contextmanager
    def lent(self) -> Iterator[Array]:
        """Lend `whole`, which then costs only as much as the patch."""
        yield (distances := self.whole())
        self._give_back(distances)

    def _blank(self) -> Array:
        try:
            return self._network.spare_distances[self._dtype].pop()
        except IndexError:
            return fill(np.empty(self._network.layout.size, self._dtype), UNREACHED[self._dtype])

    def _give_back(self, distances: Array) -> None:
        distances.put(self._cells, UNREACHED[self._dtype])
        self._network.spare_distances[self._dtype].append(distances)

"""Everything that searches derive from a grid. Nothing is built until it is needed."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from brushfire.grid import kernels
from brushfire.grid.kernels.shared import Array, Edges, Frontier
from brushfire.grid.movement.moves import Moves
from brushfire.grid.network.links import Links, Mirror
from brushfire.grid.network.regions import Regions
from brushfire.grid.network.tables import CostBytes, LowCost, Rays, Roughness, Tiling
from brushfire.grid.network.terrain import Terrain

T = TypeVar("T")

_MOST_SPARE_BYTES = 1 << 24


class Network:
    """A terrain and its moves, with the tables and spare buffers of the searches on it."""

    def __init__(self, terrain: Terrain, moves: Moves) -> None:
        self.terrain, self.moves, self.layout = terrain, moves, terrain.layout
        self.spare_frontiers: list[Frontier] = []
        self.spare_overlays: list[Any] = []
        self.spare_distances: dict[np.dtype[Any], list[Array]] = defaultdict(list)
        self._tables: dict[Any, tuple[int, Any]] = {}
        self.eight_way: Network | None = None
        self._spare_bytes: list[Array] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self.terrain, self.moves)

    def tables(self, gather: Callable[["Network"], T]) -> T:
        """Return `gather(self)`, which is called again only after an edit."""
        known = self._tables.get(gather)
        if known is None or known[0] != self.terrain.version:
            known = self._tables[gather] = self.terrain.version, gather(self)
        tables: T = known[1]
        return tables

    def borrow(self, values: Array) -> Array:
        """Return a copy of a byte for each cell, if possible in memory that is already paged in."""
        try:
            spare = self._spare_bytes.pop()
        except IndexError:
            return values.copy()
        spare[:] = values
        return spare

    def give_back(self, spare: Array) -> None:
        """Keep a borrowed array for the next search, unless it is large."""
        if spare.size <= _MOST_SPARE_BYTES:
            self._spare_bytes.append(spare)

    @cached_property
    def forwards(self) -> Links:
        return Links(self.terrain, self.moves)

    @cached_property
    def backwards(self) -> Links | Mirror:
        if self.moves.are_two_way and not self.moves.steps:
            return Mirror(self.forwards)
        return Links(self.terrain, self.moves, forwards=False)

    def edges(self, forwards: bool) -> Edges:
        """Return the steps out of each cell, or else the steps into it."""
        return (self.forwards if forwards else self.backwards).get()

    @property
    def is_whole(self) -> bool:
        """Whether every step costs a whole number."""
        is_halved = self.moves.step_cost == "mean" and len(self.terrain.cost)
        return self.moves.are_whole and not (self.terrain.fractional or is_halved)

    @property
    def batch(self) -> int:
        """The cells that a kernel may expand in one call, given how many moves each has."""
        return max(kernels.BATCH * 8 // max(len(self.moves.offsets), 8), 1)

    @cached_property
    def regions(self) -> Regions:
        return Regions(self.forwards, self.moves)

    @cached_property
    def cost_bytes(self) -> CostBytes:
        return CostBytes(self.terrain)

    @cached_property
    def tiling(self) -> Tiling:
        return Tiling(self.terrain)

    @cached_property
    def low_cost(self) -> LowCost:
        return LowCost(self.terrain)

    @cached_property
    def roughness(self) -> Roughness:
        return Roughness(self.terrain)

    @cached_property
    def rays(self) -> Rays:
        if self.moves.name == 8:
            return Rays(self.forwards, self.moves)
        eight = Moves(self.layout.shape, 8, 2.0)
        return Rays(Links(self.terrain, eight), self.moves)

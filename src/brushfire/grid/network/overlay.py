"""A private copy of a grid's walls, on which one query closes some more cells."""

import numpy as np

from brushfire.grid.kernels.maps.overlay import reblock
from brushfire.grid.kernels.shared import NO_CELLS, Array
from brushfire.grid.network.network import Network


class Overlay:
    """Its tables are patched only where a query differs from the last: usually, little."""

    def __init__(self, ground: Network) -> None:
        self._ground, self._version, self._blocked = (
            ground.terrain,
            ground.terrain.version,
            NO_CELLS,
        )
        self.network = Network(ground.terrain.shadow(), ground.moves)
        self.network.spare_frontiers = ground.spare_frontiers

    def block(self, cells: Array, start: int, goal: int) -> None:
        """Be the grid as it is now, with these cells closed, except for two."""
        ground, terrain = self._ground, self.network.terrain
        if self._version != ground.version:
            terrain.catch_up(ground, ground.edits_since(self._version))
            self._version = ground.version
        changed = np.empty(len(self._blocked) + len(cells), np.int32)
        count = reblock(
            ground.passable, terrain.passable, self._blocked, cells, (start, goal), changed
        )
        self._blocked = cells
        terrain.log(changed[:count])

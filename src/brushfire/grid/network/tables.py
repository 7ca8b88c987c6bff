"""Tables that particular searches derive from a grid, and keep up with its edits."""

import numpy as np

from brushfire.grid import kernels
from brushfire.grid.cells.pacing import batches, low_sample
from brushfire.grid.kernels.flooding import tiles
from brushfire.grid.kernels.routing import jumps
from brushfire.grid.kernels.shared import Array
from brushfire.grid.movement.moves import EIGHT, Moves
from brushfire.grid.movement.pruning import onward_moves
from brushfire.grid.network.links import Links
from brushfire.grid.network.terrain import Derived, Terrain

_SAMPLE_ROWS = 32


class CostBytes(Derived[Array]):
    """Each open cell's cost as a byte, and zero elsewhere. Larger costs come out as 255."""

    def _build(self) -> Array:
        value = np.empty_like(self.terrain.passable)
        for start, stop in batches(len(value)):
            value[start:stop] = self._bytes(slice(start, stop))
        return value

    def _patch(self, value: Array, edited: Array) -> Array:
        value[edited] = self._bytes(edited)
        return value

    def _bytes(self, cells: slice | Array) -> Array:
        passable, cost = self.terrain.passable[cells], self.terrain.cost
        return np.asarray(np.minimum(cost[cells], 255).astype(np.uint8) * passable)


class Tiling(Derived[tiles.Tiles]):
    """A flat grid's walls as bits. `is_compact` says that they take less room than its bytes."""

    def __init__(self, terrain: Terrain) -> None:
        super().__init__(terrain)
        self._pitch = sum(terrain.layout.padded) // 16 + 4
        self.is_compact = 16 * self._pitch**2 <= terrain.layout.size
        self.requests = 0

    def _build(self) -> tiles.Tiles:
        layout, count = self.terrain.layout, 2 * self._pitch**2
        u, v = divmod(np.arange(64, dtype=np.int64), 8)
        value = tiles.Tiles(
            np.zeros(count, np.uint64),
            np.zeros(count, np.int64),
            (u + v) * layout.stride + u - v,
            layout.stride,
            layout.stride + layout.stride % 2,
            self._pitch,
        )
        rows, width = layout.row_starts, layout.shape[1]
        for start, stop in batches(len(rows), 8 * kernels.BATCH // width):
            tiles.lay(value, self.terrain.passable, rows[start:stop], width)
        return value

    def _patch(self, value: tiles.Tiles, edited: Array) -> tiles.Tiles:
        tiles.lay(value, self.terrain.passable, edited, 1)
        return value


class LowCost(Derived[float]):
    """A cost that few cells lie below, free ones aside, by a sample. Only speed depends on it."""

    def _build(self) -> float:
        terrain = self.terrain
        if not len(terrain.cost):
            return 1.0
        low = low_sample(terrain.layout.size, lambda at: terrain.cost[at] * terrain.passable[at])
        return low or terrain.least_paid

    def _patch(self, value: float, edited: Array) -> float:
        return self._build()


class Roughness(Derived[float]):
    """How many sides of walls there are for each open cell, in a sample of a flat grid's rows."""

    def _build(self) -> float:
        layout = self.terrain.layout
        rows = self.terrain.passable.reshape(layout.padded)
        every = layout.shape[0] // _SAMPLE_ROWS | 1
        sample, below = rows[1:-1:every], rows[2::every]
        sides = np.count_nonzero(sample[:, 1:] != sample[:, :-1]) + np.count_nonzero(
            sample != below
        )
        return int(sides) / max(int(np.count_nonzero(sample)), 1)

    def _patch(self, value: float, edited: Array) -> float:
        return self._build()


class Rays(Derived[jumps.Jumps]):
    """The tables of jump point search."""

    def __init__(self, eight: Links, moves: Moves) -> None:
        super().__init__(eight.terrain)
        self._eight, self._moves = eight, moves

    def _build(self) -> jumps.Jumps:
        layout, has_diagonals = self.terrain.layout, self._moves.name == 8
        table = []
        for down, right in EIGHT:
            sides = [-1, -1]
            if down and right:
                sides = [EIGHT.index((down, 0)), EIGHT.index((0, right))]
            elif down and not has_diagonals:
                sides = [EIGHT.index((0, -1)), EIGHT.index((0, 1))]
            table.append([down * layout.stride + right, down, right, *sides])
        tables = jumps.Jumps(
            self._eight.get().masks[0],
            onward_moves(self._moves.corners if has_diagonals else "strict", has_diagonals),
            np.zeros((layout.size, 4), np.uint16),
            np.array(table, np.int64),
            layout.stride,
            self._moves.diagonal if has_diagonals else 2.0,
            8 * layout.shape[0] + 8,  # four sweeps, with two rays from each cell
        )
        for start, stop in batches(layout.size):
            jumps.cast_rays(tables, start, stop)
        return tables

    def _patch(self, value: jumps.Jumps, edited: Array) -> jumps.Jumps:
        value = value._replace(masks=self._eight.get().masks[0])
        changed = (edited[:, None] + self._eight.around).ravel()
        for start, stop in batches(len(changed), kernels.BATCH >> 9):
            jumps.recast_rays(value, changed[start:stop])
        return value

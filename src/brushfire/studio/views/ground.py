"""A map under the brush, and the cells that the page points at."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from brushfire.formats.scene import Cells, Scene
from brushfire.runtime.checks import brief, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.sims.ground import line
from brushfire.studio import limits
from brushfire.studio.protocol import Message

Cell = tuple[int, int]

MOST_BRUSH = 64
LONGEST_STROKE = 4 * limits.MOST_SIDE
FARTHEST = 10**15


def as_cell(value: Any, shape: tuple[int, ...] | None = None) -> Cell:
    """Check a cell from the page."""
    if not isinstance(value, list) or len(value) != 2:
        raise InvalidInput(f"a cell is [row, col], not {brief(value)}")
    least, (rows, cols) = (0, shape) if shape else (-FARTHEST, (FARTHEST, FARTHEST))
    return whole("row", value[0], least, rows - 1), whole("col", value[1], least, cols - 1)


def stroke(start: Cell, end: Cell, brush: int = 1, shape: tuple[int, ...] | None = None) -> Cells:
    """Return the cells under a round brush along a line that nothing can cross diagonally.

    >>> stroke((0, 0), (1, 2)).tolist()
    [[0, 0], [0, 1], [1, 1], [1, 2]]
    """
    whole("the length of a stroke", abs(np.subtract(end, start)).sum(), 0, LONGEST_STROKE)
    spine = line(start, end)
    tip = np.argwhere(np.hypot(*np.indices((brush, brush)) - (brush - 1) / 2) <= brush / 2)
    stamps = np.concatenate([spine[: -1 : brush // 4 + 1], spine[-1:]])
    cells: Cells = (stamps[:, None] + tip - brush // 2).reshape(-1, 2)
    if shape:
        cells = cells[((cells >= 0) & (cells < shape)).all(axis=1)]
        flat = np.unique(np.ravel_multi_index(tuple(cells.T), shape))
        return np.stack(np.unravel_index(flat, shape), axis=1)
    return cells


def among(cells: Cells, others: Cells) -> NDArray[np.bool_]:
    """Say of each of `cells`, on a map, whether it is one of `others`."""
    weights = (limits.MOST_SIDE, 1)
    return np.isin(cells @ weights, others @ weights)


class Ground:
    """A scene's `grid`, with its `cost` as it is saved and its `terrain` as it is drawn."""

    def __init__(self, scene: Scene) -> None:
        assert scene.cost is not None
        limits.check_shape("the map", scene.cost.shape)
        self.grid = scene.grid()
        self.grid_options = dict(scene.grid_options)
        self.cost = scene.cost.copy()
        self.shape = self.cost.shape
        dearest = float(self.cost.max())
        steps = self.cost if dearest <= 9 else 1 + (self.cost - 1.0) * (8 / (dearest - 1))
        self.terrain = np.where(self.cost > 0, np.ceil(steps).clip(1, 9), 0).astype(np.uint8)

    def parts(self) -> Message:
        """Return what a frame says of the map."""
        return {"box": [0, 0, *self.shape], "terrain": self.terrain}

    def paint(self, cells: Cells, cost: int) -> None:
        """Give cells a cost from 1 to 9, or with 0 make them walls."""
        at = cells[:, 0], cells[:, 1]
        if (self.cost[at] == cost).all():
            return
        if cost > 1 or self.grid.cost is not None:
            self.grid.set_cost(cells, cost)
        else:  # a map of one cost is spared an array of them
            self.grid.set_passable(cells, cost == 1)
        self.terrain = self.terrain.copy()
        self.cost[at] = self.terrain[at] = cost

    def floor(self, cells: Cells) -> Cells:
        """Return those of the cells that are not walls."""
        return cells[self.cost[cells[:, 0], cells[:, 1]] > 0]

    def nearest_floor(self, cell: Cell) -> Cells:
        """Return the floor cell nearest to `cell` as a 1×2 array, or none if all is wall."""
        return _nearest(self.cost, cell)

    def off_walls(self, cells: Cells) -> Cells:
        """Return the cells, each that is a wall moved to the nearest floor. There must be some."""
        moved = cells.copy()
        for index in np.flatnonzero(self.cost[cells[:, 0], cells[:, 1]] == 0):
            (moved[index],) = self.nearest_floor(tuple(cells[index]))
        return moved

    def mainland(self, down: float, across: float) -> Cells:
        """Return the cell of the largest region that is nearest to some share of each side."""
        regions = self.grid.regions()
        largest = np.bincount(regions[regions >= 0], minlength=1).argmax()
        return _nearest(
            regions == largest, (int(self.shape[0] * down), int(self.shape[1] * across))
        )


def _nearest(allowed: NDArray[Any], cell: Cell) -> Cells:
    for reach in (0, 8, 64, max(allowed.shape)):
        top, left = (max(at - reach, 0) for at in cell)
        near = np.argwhere(allowed[top : cell[0] + reach + 1, left : cell[1] + reach + 1])
        if len(near):
            near += (top, left)
            return near[[np.square(near - cell).sum(axis=1).argmin()]]
    return near

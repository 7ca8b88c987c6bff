"""Offsets from one cell to another."""

from collections.abc import Sequence

import numpy as np

from brushfire.grid.cells.layout import Cell
from brushfire.grid.kernels.shared import Array


def opposite(offset: Cell) -> Cell:
    """Return the offset that leads back."""
    return tuple(-d for d in offset)


def ahead(mask: Array, offset: Cell, wraps: Sequence[bool]) -> Array:
    """Return, for each cell, a mask's value at an offset from it. Off the grid it is false."""
    moved = np.roll(mask, opposite(offset), tuple(range(mask.ndim)))
    for axis, step in enumerate(offset):
        if step and not wraps[axis]:
            np.moveaxis(moved, axis, 0)[slice(-step, None) if step > 0 else slice(-step)] = False
    return moved

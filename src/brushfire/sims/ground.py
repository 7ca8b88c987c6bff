"""What the models on a grid share: checks of the map, and of the cells that are put on it."""

from collections.abc import Iterator, Sequence, Set
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import ArrayLike, NDArray

from brushfire.grid import Grid
from brushfire.runtime.cells import zipped
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

Cells = NDArray[np.int64]
Mask = NDArray[np.bool_]
Wraps = tuple[bool, bool]  # whether rows wrap, and whether columns do


def flat_grid(grid: Grid, model: str) -> Grid:
    """Return `grid`, provided that it is a grid of two dimensions, with no `steps`."""
    if not isinstance(grid, Grid):
        raise InvalidInput(f"{model} needs a Grid, such as Grid(walls=array), not {brief(grid)}")
    if len(grid.shape) != 2:
        raise InvalidInput(f"{model} needs a map of two dimensions, not one of shape {grid.shape}")
    if grid.steps:
        raise InvalidInput(
            f"{model} moves by rules of its own, and cannot obey the grid's steps: "
            "give it a grid without them"
        )
    return grid


def wraps_of(grid: Grid) -> Wraps:
    """Return whether each axis of a flat grid wraps."""
    rows, cols = np.broadcast_to(grid.wrap, 2).tolist()
    return rows, cols


def cells_on_map(what: str, value: ArrayLike, shape: tuple[int, ...]) -> Cells:
    """Return a cell, cells or a boolean mask as a new n×2 array. `what` names one in messages."""
    value = zipped(value, 2, what)
    try:
        array = np.asarray(list(value) if isinstance(value, Iterator | Set) else value)
    except ValueError:
        array = np.asarray(None)
    if array.dtype == bool and array.shape == shape:
        return np.ascontiguousarray(np.argwhere(array), np.int64)
    if array.shape in ((0,), (0, 2)):
        return np.empty((0, 2), np.int64)
    is_whole = array.dtype.kind in "iu" or (
        array.dtype.kind == "f" and (array == array.round()).all()
    )
    if not is_whole or array.ndim not in (1, 2) or array.shape[-1] != 2:
        raise InvalidInput(
            f"each {what} must be a (row, col) of whole numbers, or give a boolean mask of shape "
            f"{shape}, not {brief(value)}"
        )
    array = array.reshape(-1, 2)
    if (outside := (array < 0) | (array >= shape)).any():
        cell = tuple(array[outside.any(axis=1).argmax()].tolist())
        raise InvalidInput(
            f"the {what} at {cell} is off the map: rows run from 0 to {shape[0] - 1} "
            f"and columns from 0 to {shape[1] - 1}"
        )
    return np.array(array, np.int64, order="C")


def cells_on_floor(what: str, value: ArrayLike, grid: Grid) -> Cells:
    """Return what `cells_on_map` does, provided that none of the cells is a wall."""
    cells = cells_on_map(what, value, grid.shape)
    if not (is_open := at(grid.passable, cells)).all():
        cell = tuple(cells[is_open.argmin()].tolist())
        raise InvalidInput(f"the {what} at {cell} is on a wall: choose a floor cell, as (row, col)")
    return cells


def line(start: Sequence[int], end: Sequence[int]) -> Cells:
    """Return a line whose cells share sides, so that nothing slips through it diagonally.

    >>> line((0, 0), (1, 2)).tolist()
    [[0, 0], [0, 1], [1, 1], [1, 2]]
    """
    span = np.subtract(end, start)
    down, length = abs(span[0]), abs(span).sum()
    steps = np.arange(length + 1)
    rows = (2 * steps * down + max(length - 1, 0)) // max(2 * length, 1)
    return np.asarray(np.stack([rows, steps - rows], axis=1) * np.sign(span) + start, np.int64)


def at(array: NDArray[Any], cells: Cells) -> NDArray[Any]:
    """Return the value of a map-shaped array at each cell."""
    return np.asarray(array[cells[:, 0], cells[:, 1]])


def mask_of(cells: Cells, shape: tuple[int, ...]) -> Mask:
    """Return a map-shaped array that is true at the cells."""
    mask = np.zeros(shape, bool)
    mask[cells[:, 0], cells[:, 1]] = True
    return mask


def flattened(array: NDArray[Any]) -> tuple[NDArray[Any], int]:
    """Return a read-only, flat view of a map-shaped array, and the distance between its rows.

    Grids and fields pad their rows, and this lets a kernel read them in place.
    """
    size, (height, width) = array.itemsize, array.shape
    if array.strides[1] != size or array.strides[0] < 0:
        array = array.copy()
    pitch = array.strides[0] // size
    return as_strided(array, ((height - 1) * pitch + width,), (size,), writeable=False), pitch


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """Return a contiguous, read-only view."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view

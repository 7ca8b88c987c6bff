"""Grids as shapes: straight-line distances to walls, and cells on a screen."""

import math

import numpy as np

from brushfire.grid import kernels
from brushfire.grid.kernels.clearance import spread
from brushfire.grid.kernels.shared import Array
from brushfire.grid.moves import Moves
from brushfire.grid.pacing import batches, unsplit

# Hexagons stand on a point, and their centres are one unit apart.
_HEX_ROW = math.sqrt(3) / 2
_HEX_RADIUS = 1 / math.sqrt(3)


def clearance(passable: Array, moves: Moves, border: bool) -> Array:
    """Return the distance from the centre of each cell to the centre of the nearest wall."""
    margin = int(border and not moves.wrap)
    floor = np.pad(passable, margin)
    squares = unsplit(lambda: np.where(floor, np.inf, 0.0), floor.size)
    weights = [1.0] * floor.ndim
    odd, even = slice(1 - margin, None, 2), slice(margin, None, 2)
    if moves.is_hex:  # the centres lie on every other point of a rectangular lattice
        lattice = np.full((len(floor), 2 * floor.shape[1]), np.inf)
        lattice[even, ::2], lattice[odd, 1::2] = squares[even], squares[odd]
        squares, weights = lattice, [0.75, 0.25]
    for axis, weight in enumerate(weights):
        _spread_along(np.moveaxis(squares, axis, -1), weight, moves.wrap, passable.size)
    if moves.is_hex:
        squares[odd, ::2] = squares[odd, 1::2]
        squares = squares[:, ::2]
    inside = squares[tuple(slice(margin, margin + side) for side in passable.shape)]
    return unsplit(lambda: np.asarray(np.sqrt(inside)), inside.size)


def _spread_along(squares: Array, weight: float, wrap: bool, cells: int) -> None:
    length = squares.shape[-1]
    extra = length // 2 if wrap else 0
    scratch = [np.empty(length + 2 * extra, dtype) for dtype in (np.int64, float, float)]
    run = kernels.runner(spread, cells)
    for plane in squares if squares.ndim == 3 else [squares]:
        for start, stop in batches(len(plane), kernels.BATCH // 8 // length):
            lines = plane[start:stop]
            work = np.pad(lines, ((0, 0), (extra, extra)), "wrap") if extra else lines
            work = np.ascontiguousarray(work)
            run(work, weight, *scratch)
            lines[...] = work[:, extra : extra + length]


def centre(row: int, col: int, is_hex: bool) -> tuple[float, float]:
    """Return the `(x, y)` of a cell's centre, where cells are one unit wide."""
    if is_hex:
        return col + 0.5 + 0.5 * (row % 2), _HEX_RADIUS + row * _HEX_ROW
    return col + 0.5, row + 0.5


def cell_under(x: float, y: float, is_hex: bool) -> tuple[int, int]:
    """Return the cell that covers a point, on an endless grid of cells one unit wide."""
    if not is_hex:
        return math.floor(y), math.floor(x)
    above = math.floor((y - _HEX_RADIUS) / _HEX_ROW)
    candidates = [(row, math.floor(x - 0.5 * (row % 2))) for row in (above, above + 1)]
    return min(candidates, key=lambda cell: math.dist((x, y), centre(cell[0], cell[1], is_hex)))

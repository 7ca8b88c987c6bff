"""Grids as shapes: straight-line distances, and cells on a screen."""

import math
from collections.abc import Sequence

import numpy as np

from brushfire.grid.kernels.shared import ROUNDING, Array
from brushfire.grid.layout import Cell
from brushfire.grid.moves import HEX_ROW, Moves

# Hexagons stand on a point, and their centres are one unit apart.
_HEX_RADIUS = 1 / math.sqrt(3)
_FIRST_RADIUS = 3


def walked(cells: Array, shape: Cell, moves: Moves, sizes: Sequence[float]) -> float:
    """Return the length of the straight lines that join cells, the short way where edges wrap."""
    steps = np.diff(cells, axis=0).astype(float)
    if moves.is_hex:
        steps[:, 1] += 0.5 * np.diff(cells[:, 0] % 2)
    squares = (
        _gaps(steps[:, axis], shape, moves, axis, size) ** 2 for axis, size in enumerate(sizes)
    )
    return float(np.sqrt(sum(squares)).sum())


def _gaps(apart: Array, shape: Cell, moves: Moves, axis: int, size: float) -> Array:
    """Turn differences along an axis into lengths."""
    gaps = np.abs(apart)
    if moves.wraps[axis]:
        gaps = np.minimum(gaps, np.abs(shape[axis] - gaps))
    return np.asarray(gaps * (size * HEX_ROW if moves.is_hex and axis == 0 else size))


def nearest(wanted: Array, moves: Moves, cell: Cell) -> list[Cell]:
    """Return the cells of a mask that are nearest to a cell in a straight line, row by row."""
    shape, sizes = wanted.shape, moves.spacing or (1.0,) * wanted.ndim
    radius = _FIRST_RADIUS * min(sizes)
    while True:
        lines = []  # of a box that holds every cell within the radius
        for place, side, size, wraps in zip(cell, shape, sizes, moves.wraps, strict=True):
            span = min(int(radius / size / HEX_ROW) + 1, side)
            line = np.arange(place - span, place + span + 1)
            if wraps:
                line = np.sort(line[:side] % side)
            lines.append(line[(line >= 0) & (line < side)])
        box = np.ix_(*lines)
        apart = [line - place for line, place in zip(box, cell, strict=True)]
        if moves.is_hex:
            apart[1] = apart[1] + 0.5 * (box[0] % 2 - cell[0] % 2)
        squares = sum(_gaps(apart[a], shape, moves, a, size) ** 2 for a, size in enumerate(sizes))
        squares = np.where(wanted[box], squares, np.inf)
        least = squares.min()
        if least <= radius**2 or squares.shape == shape:
            ties = np.nonzero((squares <= least * (1 + ROUNDING)) & (squares < np.inf))
            places = (line[tie].tolist() for line, tie in zip(lines, ties, strict=True))
            return list(zip(*places, strict=True))
        radius = min(4 * radius, math.sqrt(least) * (1 + ROUNDING))


def centre(row: int, col: int, is_hex: bool) -> tuple[float, float]:
    """Return the `(x, y)` of a cell's centre, where cells are one unit wide."""
    if is_hex:
        return col + 0.5 + 0.5 * (row % 2), _HEX_RADIUS + row * HEX_ROW
    return col + 0.5, row + 0.5


def cell_under(x: float, y: float, is_hex: bool) -> tuple[int, int]:
    """Return the cell that covers a point, on an endless grid of cells one unit wide."""
    if not is_hex:
        return math.floor(y), math.floor(x)
    above = math.floor((y - _HEX_RADIUS) / HEX_ROW)
    candidates = [(row, math.floor(x - 0.5 * (row % 2))) for row in (above, above + 1)]
    return min(candidates, key=lambda cell: math.dist((x, y), centre(cell[0], cell[1], is_hex)))

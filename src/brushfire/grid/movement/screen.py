"""Squares and hexagons on a screen."""

import math

from brushfire.grid.movement.moves import HEX_ROW

# Hexagons stand on a point, and their centres are one unit apart.
_HEX_RADIUS = 1 / math.sqrt(3)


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

"""The moves that an eight-way search on uniform ground need not try."""

from functools import cache
from typing import Any

import numpy as np

from brushfire.grid.kernels.shared import ANYWHERE, Array
from brushfire.grid.movement.moves import EIGHT, Corners


@cache
def onward_moves(corners: Corners, diagonals: bool = True) -> Array:
    """Return, by the move that led to a cell and its mask of `EIGHT`, the moves worth trying next.

    A move is left out if the cell before has a shorter way to its end, or an equal way that makes
    its diagonal first. Without `diagonals` the masks are strict, and vertical steps come first.
    """
    masks = np.arange(256)

    def legal(row: int, col: int) -> Array:
        return masks >> EIGHT.index((row, col)) & 1

    table = np.zeros((ANYWHERE + 1, 256), np.uint8)
    table[ANYWHERE] = masks
    for move, (down, right) in enumerate(EIGHT):
        keep: dict[tuple[int, int], Any] = {(down, right): 1}
        if down and right:
            keep[down, 0] = keep[0, right] = 1
            keep[down, -right], keep[-down, right] = 1 - legal(0, -right), 1 - legal(-down, 0)
        elif down and not diagonals:
            keep[0, -1] = keep[0, 1] = 1
        else:
            for row, col in ((right, down), (-right, -down)):
                if corners == "strict":
                    keep[row, col] = 1 - legal(row - down, col - right)
                    keep[row + down, col + right] = keep[row, col]
                else:
                    keep[row + down, col + right] = 1 - legal(row, col)
        table[move] = masks & sum(is_kept << EIGHT.index(to) for to, is_kept in keep.items())
    return table if diagonals else table & 0x0F

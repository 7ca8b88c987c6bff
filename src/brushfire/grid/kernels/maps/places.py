"""Cells to indices and back. A game does this for a few dozen, where NumPy is slow to start."""

import numpy as np

from brushfire.grid.kernels.shared import Indices, Longs
from brushfire.runtime.intrinsics import wide
from brushfire.runtime.kernels import Matrix, Strided, kernel


@kernel
def locate(
    cells: Strided[Matrix[np.int64]], shape: Longs, strides: Longs, origin: int, indices: Indices
) -> int:
    """Write the index of each cell. Return how many come before the first that is off the grid."""
    for row in range(len(cells)):
        index = origin
        for axis in range(len(shape)):
            if not 0 <= cells[row, axis] < shape[axis]:
                return row
            index += cells[row, axis] * strides[axis]
        indices[row] = index
    return len(cells)


@kernel
def split(indices: Strided[Indices], strides: Longs, origin: int, cells: Matrix[np.int64]) -> None:
    """Write the cell at each index."""
    for row in range(len(indices)):
        rest = wide(indices[row]) - origin
        for axis in range(len(strides) - 1):
            cells[row, axis] = place = np.uint32(rest) // np.uint32(strides[axis])
            rest -= wide(place) * wide(strides[axis])
        cells[row, len(strides) - 1] = rest

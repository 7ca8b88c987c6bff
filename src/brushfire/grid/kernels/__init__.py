"""The inner loops of the grid layer.

They work on the flat, padded arrays of a `Layout`, and return to Python when a buffer is full or
their `budget` of cells is spent, so that Ctrl-C works.
"""

import numpy as np

from brushfire.grid.kernels.shared import Array

BATCH = 1 << 19
"""The cells that a kernel visits before it returns to Python."""

FIRST_CAPACITY = 1 << 12
"""The entries in a queue, heap or stack before it first grows."""


def grown(buffer: Array) -> Array:
    """Return a copy of a buffer whose last axis is twice as long."""
    *rows, length = buffer.shape
    larger = np.empty((*rows, 2 * length), buffer.dtype)
    larger[..., :length] = buffer
    return larger

"""Walls as segments in space, for cells that lie in no rectangular lattice."""

import numpy as np

from brushfire.grid import kernels
from brushfire.grid.cells.pacing import batches, unsplit
from brushfire.grid.kernels.maps import segments
from brushfire.grid.kernels.shared import Array

_BITS = 21  # of each axis in a place on the Z-order curve


class Segments:
    """Finds the nearest point of any of them. One with no length is a point.

    They are given as the x, y and z of their ends, one a row. Those with a NaN are left out.
    """

    def __init__(self, starts: Array, ends: Array) -> None:
        unsplit(lambda: self._arrange(starts, ends), 8 * len(starts))

    def _arrange(self, starts: Array, ends: Array) -> None:
        kept = np.flatnonzero(np.isfinite(starts + ends).all(axis=1))
        if len(kept):
            kept = kept[np.argsort(_z_order(starts[kept]))]
        self._starts = starts[kept]
        self._ends = self._starts if ends is starts else ends[kept]
        firsts = np.arange(0, len(kept), segments.LEAF)
        leaves = 1 << max(len(firsts) - 1, 0).bit_length()
        self._boxes = np.empty((2 * leaves, 6))
        for side, extreme, empty in (
            (self._boxes[:, :3], np.minimum, np.inf),
            (self._boxes[:, 3:], np.maximum, -np.inf),
        ):
            side[:], level = empty, leaves
            side[leaves:][: len(firsts)] = extreme.reduceat(
                extreme(self._starts, self._ends), firsts
            )
            while level > 1:
                below = side[level : 2 * level]
                side[level // 2 : level] = extreme(below[::2], below[1::2])
                level //= 2

    def nearest(self, points: Array, reach: float) -> Array:
        """Return the nearest point to each of some points, or NaN if none is within `reach`."""
        points, feet = np.ascontiguousarray(points), np.full(points.shape, np.nan)
        for start, stop in batches(len(points) if len(self._starts) else 0, kernels.BATCH >> 7):
            tree = self._boxes, self._starts, self._ends
            segments.nearest(*tree, points[start:stop], reach, feet[start:stop])
        return feet


def _z_order(points: Array) -> Array:
    """Return keys by which points that are near each other mostly sort near each other."""
    points = points - points.min(axis=0)
    places = (points / (points.max() or 1) * (2**_BITS - 1)).astype(np.int64)
    keys = np.zeros(len(points), np.int64)
    for bit in range(_BITS):
        keys |= ((places >> bit & 1) @ (1, 2, 4)) << 3 * bit
    return keys

"""What multiplies the cost of each move from cell to cell."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from brushfire.grid.cells.layout import Layout
from brushfire.grid.cells.pacing import batches, low_sample, unsplit
from brushfire.grid.kernels.shared import NO_CELLS, Array, Scale

NO_SCALE = Scale(np.empty((0, 0)), NO_CELLS, np.empty(0, np.int64))


class Factors:
    """A `Scale`, and bounds on what it holds. It never changes, so copies of a grid share it.

    Attributes:
        least, most: Bounds on the finite factors.
        low: A factor that few lie below. Only speed depends on it.
    """

    def __init__(self, table: Array, zones: Array, columns: Sequence[int]) -> None:
        self.out = Scale(table, zones, np.array(columns, np.int64))
        self.least, self.most, self.are_whole, self.forbids = math.inf, 0.0, True, False
        flat = table.ravel()
        for start, stop in batches(len(flat)):
            finite = flat[start:stop][flat[start:stop] < np.inf]
            self.forbids |= len(finite) < stop - start
            self.least = min(self.least, float(finite.min(initial=np.inf)))
            self.most = max(self.most, float(finite.max(initial=0)))
            self.are_whole = self.are_whole and bool((finite == np.floor(finite)).all())
        if not self.most:
            self.least = self.most = 1.0
        self.low = low_sample(len(flat), flat.take) or self.least

    def back(self, reverses: Sequence[int]) -> Scale:
        """Return the scale of moves that each retrace the move named in `reverses`."""
        return self.out._replace(columns=~self.out.columns[list(reverses)])

    def __deepcopy__(self, memo: Any) -> "Factors":
        return self


def zones_of(layout: Layout, lines: Sequence[Array]) -> Array:
    """Return each cell's zone, given its band along each axis. Zones are numbered row by row."""
    zones = np.zeros(layout.size, np.int32)
    inside, pitch = layout.inside(zones), 1
    for bands in reversed(np.ix_(*lines)):
        unsplit(partial(np.add, inside, (bands * pitch).astype(np.int32), out=inside), inside.size)
        pitch *= int(bands.max()) + 1
    return zones

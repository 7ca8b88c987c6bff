"""A path across a grid."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from brushfire.grid.grid import Grid
from brushfire.grid.kernels.shared import Array
from brushfire.grid.layout import Cell
from brushfire.runtime.checks import brief


class Path:
    """Cells in walking order, both ends included, and the cost of walking them.

    It has a length and can be iterated. `numpy.asarray(path)` has a row for each cell.

    >>> from brushfire import find_path
    >>> path = find_path(Grid(cost=[[1, 2, 3]]), (0, 0), (0, 2))
    >>> path.cells, path.cost, len(path)
    ([(0, 0), (0, 1), (0, 2)], 5, 3)
    """

    def __init__(self, cells: Array, cost: float, grid: Grid) -> None:
        self._array, self._cost, self._grid = cells, cost, grid

    @cached_property
    def cells(self) -> list[Cell]:
        """The cells, as tuples."""
        return list(zip(*self._array.T.tolist(), strict=True))

    @property
    def cost(self) -> float:
        """The cost of all the steps. A field's path adds its source's start value."""
        return self._cost

    def __len__(self) -> int:
        return len(self._array)

    def __iter__(self) -> Iterator[Cell]:
        return iter(self.cells)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self._array, dtype)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Path):
            return NotImplemented
        return self._cost == other._cost and np.array_equal(self._array, other._array)

    def __hash__(self) -> int:
        return hash((self._cost, self._array.tobytes()))

    def __repr__(self) -> str:
        return f"Path(cells={brief(self.cells)}, cost={self._cost})"

    def _repr_png_(self) -> bytes:
        return self._grid._draw(path=self._array)

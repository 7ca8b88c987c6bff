"""A path across a grid."""

import operator
from collections.abc import Iterator
from typing import Any, overload

import numpy as np

from brushfire.grid.cells.layout import Cell
from brushfire.grid.grid import Grid, cell_sizes, network_of
from brushfire.grid.kernels.shared import Array
from brushfire.grid.movement import geometry
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput


class Path:
    """Cells in walking order, both ends included, and the cost of walking them.

    It is a sequence of cells, and `path[1]` is the next step.
    `numpy.asarray(path)` has a row for each cell.

    >>> from brushfire import find_path
    >>> path = find_path(Grid(cost=[[1, 2, 3]]), (0, 0), (0, 2))
    >>> path.cells, path.cost, len(path)
    ([(0, 0), (0, 1), (0, 2)], 5, 3)
    """

    _cells: list[Cell] | None = None

    def __init__(self, cells: Array, cost: float, grid: Grid, legs: bool = False) -> None:
        """Take cells one a row, or their indices. With `legs` they are turning points."""
        self._indices = cells if cells.ndim == 1 else grid._layout.indices(cells)
        self._cost, self._grid, self._legs = cost, grid, legs

    @property
    def cells(self) -> list[Cell]:
        """The cells, as tuples."""
        if self._cells is None:
            self._cells = self._grid._layout.tuples(self._indices)
        return self._cells

    @property
    def _array(self) -> Array:
        return self._grid._layout.cells(self._indices)

    @property
    def cost(self) -> float:
        """The cost of all the steps. A field's path adds its source's start value."""
        return self._cost

    @property
    def length(self) -> float:
        """The length on the ground, whatever it costs: by the grid's `spacing`, or else its frame.

        >>> from brushfire import find_path
        >>> find_path(Grid(cost=[[1, 2, 3]], spacing=30), (0, 0), (0, 2)).length
        60.0
        """
        grid, moves = self._grid, network_of(self._grid).moves
        return geometry.walked(self._array, grid.shape, moves, cell_sizes(grid), self._legs)

    @property
    def points(self) -> Array:
        """The `(x, y)` of each cell's centre in the grid's frame, one a row."""
        if self._grid.frame is None:
            raise InvalidInput(
                "the grid has no frame, so its cells have no place in the world: use path.cells, "
                "or give the grid a Frame"
            )
        points: Array = self._grid.frame.to_metres(self._array)
        return points

    @overload
    def __getitem__(self, index: int) -> Cell: ...
    @overload
    def __getitem__(self, index: slice) -> list[Cell]: ...
    def __getitem__(self, index: int | slice) -> Cell | list[Cell]:
        if isinstance(index, slice):
            return self._grid._layout.tuples(self._indices[index])
        if not -len(self._indices) <= operator.index(index) < len(self._indices):
            raise IndexError(f"there is no cell {index} in a path of {len(self._indices):,}")
        return self._grid._layout.cell(self._indices.item(index))

    def __len__(self) -> int:
        return len(self._indices)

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

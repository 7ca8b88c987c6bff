"""Sums of fields."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, overload

import numpy as np

from brushfire.grid.cells.arrays import numbers, read_only
from brushfire.grid.cells.layout import Cell
from brushfire.grid.grid import Grid, network_of
from brushfire.grid.kernels.shared import Array
from brushfire.runtime.errors import InvalidInput


class Summable(ABC):
    """A number for each cell. One that any term of a sum does not reach stays at +infinity."""

    __array_priority__ = 100  # so that NumPy leaves `array + field` to this class
    __iter__ = None  # or Python would try field[0], field[1]…

    _grid: Grid

    @property
    def grid(self) -> Grid:
        """The grid that it lies on."""
        return self._grid

    @property
    @abstractmethod
    def values(self) -> Array:
        """Every value, as float64, with infinity where not reached."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype, copy=copy)

    def __add__(self, other: Any) -> "Blend":
        return self._with(other, np.add)

    def __sub__(self, other: Any) -> "Blend":
        return self._with(other, np.subtract)

    def __rsub__(self, other: Any) -> "Blend":
        return self._with(other, lambda mine, theirs: theirs - mine)

    def __mul__(self, other: Any) -> "Blend":
        return self._with(other, np.multiply)

    def __truediv__(self, other: Any) -> "Blend":
        if not np.all(numbers("a field's divisor", other)):
            raise ZeroDivisionError("a field cannot be divided by zero")
        return self._with(other, np.divide)

    def __neg__(self) -> "Blend":
        return 0 - self

    def __lt__(self, other: Any) -> Array:
        return np.asarray(self.values < np.asarray(other))

    def __le__(self, other: Any) -> Array:
        return np.asarray(self.values <= np.asarray(other))

    def __gt__(self, other: Any) -> Array:
        return np.asarray(self.values > np.asarray(other))

    def __ge__(self, other: Any) -> Array:
        return np.asarray(self.values >= np.asarray(other))

    __radd__, __rmul__ = __add__, __mul__

    def _with(self, other: Any, combine: Callable[[Array, Array], Array]) -> "Blend":
        mine, theirs = self.values, numbers("what a field is combined with", other)
        if theirs.shape not in ((), mine.shape):
            raise InvalidInput(
                f"a field of shape {mine.shape} combines with a number, or with a field or an "
                f"array of that shape, not of {theirs.shape}"
            )
        with np.errstate(invalid="ignore"):
            values = combine(mine, theirs)
        values[~(mine < np.inf) | ~(theirs < np.inf) | np.isnan(values)] = np.inf
        return Blend(self._grid, values)


class Blend(Summable):
    """What arithmetic on fields gives. `grid.downhill` walks down it.

    >>> from brushfire import Grid, distance_field
    >>> grid = Grid(walls=[[0, 0, 0, 1]])
    >>> blend = 2 * distance_field(grid, (0, 0)) - distance_field(grid, (0, 2))
    >>> blend.values, blend[0, 1]
    (array([[-2.,  1.,  4., inf]]), 1.0)
    """

    def __init__(self, grid: Grid, values: Array) -> None:
        self._grid, self._layout, self._values = grid, network_of(grid).layout, values

    @property
    def values(self) -> Array:
        """Every value, as float64, with infinity where any of the fields is not reached."""
        return read_only(self._values)

    @overload
    def __getitem__(self, cells: Cell) -> float: ...
    @overload
    def __getitem__(self, cells: Any) -> Any: ...
    def __getitem__(self, cells: Any) -> Any:
        """Return the value of a cell or, for cells or a mask, an array."""
        layout = self._layout
        if layout.are_many(cells):
            return self._values[tuple(layout.cells(layout.indices(cells)).T)]
        return float(self._values[layout.cell(layout.index(cells))])

    def __repr__(self) -> str:
        return f"<Blend {self._layout}, {np.count_nonzero(self._values < np.inf):,} reached>"

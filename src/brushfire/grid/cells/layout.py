"""Cells as users give them, and as kernels want them: indices into a flat, padded array."""

import math
import operator
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property
from typing import Any

import numpy as np

from brushfire.grid.kernels.maps import places
from brushfire.grid.kernels.shared import Array
from brushfire.runtime.cells import zipped
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

Cell = tuple[int, ...]
CellLike = Sequence[int] | Array
Cells = CellLike | Iterable[CellLike]

MOST_CELLS = 2**31 - 1
_SHORT = 24  # up to so many cells, Python is done before NumPy has started


class Layout:
    """Where each cell lies in a flat array, with enough padding that no move can leave it."""

    def __init__(self, shape: Cell, margins: Cell) -> None:
        self.shape, self.margins = shape, margins
        self.count = math.prod(shape)
        padded = [side + 2 * margin for side, margin in zip(shape, margins, strict=True)]
        if padded[-1] >= 64:
            # A wavefront steps through memory by the stride, give or take one. Were that near a
            # multiple of a power of two, all of it would compete for a few sets of the cache.
            padded[-1] += (8 - padded[-1]) % 16
        self.padded = tuple(padded)
        self.size = math.prod(padded)
        if self.size > MOST_CELLS:
            raise InvalidInput(
                f"a grid of {self} cells is too large: with a margin as wide as its longest move "
                f"it may have {MOST_CELLS:,}"
            )
        self.stride = padded[-1]
        self.strides = tuple(math.prod(padded[axis + 1 :]) for axis in range(len(shape)))
        self.origin = sum(map(operator.mul, margins, self.strides))
        self._inside = tuple(slice(m, m + side) for side, m in zip(shape, margins, strict=True))
        self._rows, self._cols = shape if len(shape) == 2 else (0, 0)
        self._shape, self._strides = np.array(shape, np.int64), np.array(self.strides, np.int64)
        self._form = "(row, col)" if len(shape) == 2 else "(level, row, col)"

    def __str__(self) -> str:
        return "×".join(map(str, self.shape))

    def inside(self, flat: Array) -> Array:
        """Return a view of the real cells of a flat array."""
        return flat.reshape(self.padded + flat.shape[1:])[self._inside]

    @cached_property
    def row_starts(self) -> Array:
        """The index of the first cell of every row."""
        rows = np.indices(self.shape[:-1]).reshape(len(self.shape) - 1, -1)
        return np.asarray(self.origin + np.dot(self.strides[:-1], rows), np.int32)

    def homes(self, wraps: Sequence[bool]) -> Array:
        """Return, for each index, the cell that it stands for when some axes wrap."""
        home = np.full(self.padded, self.origin, np.int32)
        for axis, (side, margin) in enumerate(zip(self.shape, self.margins, strict=True)):
            line = np.arange(self.padded[axis], dtype=np.int32) - margin
            if wraps[axis]:
                line %= side
            home += (line * self.strides[axis]).reshape(-1, *[1] * (home.ndim - 1 - axis))
        return home.ravel()

    def cells(self, indices: Array) -> Array:
        """Return the cells at some indices, one a row."""
        cells = np.empty((len(indices), len(self.shape)), np.int64)
        places.split(indices, self._strides, self.origin, cells)
        return cells

    def cell(self, index: int) -> Cell:
        """Return the cell at an index."""
        rest, col = divmod(index - self.origin, self.stride)
        return (rest, col) if self._rows else (*divmod(rest, self.padded[1]), col)

    def tuples(self, indices: Array) -> list[Cell]:
        """Return the cells at some indices."""
        if self._rows and len(indices) <= _SHORT:
            origin, stride = self.origin, self.stride
            return [divmod(index - origin, stride) for index in indices.tolist()]
        return list(zip(*self.cells(indices).T.tolist(), strict=True))

    def index(self, cell: Any, name: str = "cell") -> int:
        """Check one cell, and return its index."""
        if type(cell) is tuple and len(cell) == 2:  # the usual cell, in the fewest steps
            row, col = cell
            if type(row) is type(col) is int and 0 <= row < self._rows and 0 <= col < self._cols:
                return self.origin + row * self.stride + col
        index, is_inside = self.origin, True
        try:
            for place, side, stride in zip(cell, self.shape, self.strides, strict=True):
                if type(place) is not int:
                    place = operator.index(None if isinstance(place, bool) else place)  # type: ignore[arg-type]
                is_inside = is_inside and 0 <= place < side
                index += place * stride
        except (TypeError, ValueError):
            raise InvalidInput(
                f"the {name} must be {self._form} in whole numbers, not {brief(cell)}"
            ) from None
        if not is_inside:
            raise InvalidInput(
                f"the {name} {tuple(map(int, cell))} is outside the {self} grid: {self._form} runs "
                f"from {(0,) * len(self.shape)} to {tuple(side - 1 for side in self.shape)}"
            )
        return index

    def indices(self, cells: Any, name: str = "cell") -> Array:
        """Check a cell, cells, a mask or `numpy.where`'s result. Return a new array of indices."""
        if type(cells) is not tuple and isinstance(cells, Iterator | Set):  # a slow test
            cells = list(cells)
        if type(cells) in (tuple, list) and cells:
            if type(cells[0]) is int:
                return np.array([self.index(cells, name)], np.int32)
            if type(cells[0]) is tuple and (usual := self._usual(cells)):
                return np.array(usual, np.int32)
        cells = zipped(cells, len(self.shape), name)
        try:
            array = np.asarray(cells)
        except ValueError:
            array = np.array(None)
        if array.dtype == bool and array.ndim:
            return self._masked(array, name)
        if array.ndim in (1, 2) and not len(array):
            return np.empty(0, np.int32)
        if array.ndim == 1 and len(array) == len(self.shape):
            return np.array([self.index(cells, name)], np.int32)
        if array.ndim != 2 or array.shape[1] != len(self.shape):
            hint = "; for a mask, pass array != 0" if array.shape == self.shape else ""
            given = f"an array of shape {array.shape}" if array.ndim > 1 else brief(cells)
            raise InvalidInput(
                f"{name}s must be one {self._form}, a list of them or a boolean mask, "
                f"not {given}{hint}"
            )
        if array.dtype.kind not in "iu":
            return np.array([self.index(tuple(row), name) for row in array.tolist()], np.int32)
        return self._listed(array, name)

    def are_many(self, cells: Any) -> bool:
        """Tell cells, even one or none of them in a list, from what is meant as a single cell."""
        if isinstance(cells, tuple | list):
            return not cells or isinstance(cells[0], tuple | list) or np.ndim(cells[0]) > 0
        if isinstance(cells, Iterator | Set):
            return True
        return np.ndim(cells) > 1 or np.size(cells) == 0

    def _usual(self, cells: Any) -> list[int] | None:
        """Return the indices of cells, if all are pairs of plain ints on a flat grid."""
        origin, stride, rows, cols = self.origin, self.stride, self._rows, self._cols
        try:
            indices = [
                origin + row * stride + col
                for row, col in cells
                if type(row) is type(col) is int and 0 <= row < rows and 0 <= col < cols
            ]
        except (TypeError, ValueError):
            return None
        return indices if len(indices) == len(cells) else None

    def _masked(self, mask: Array, name: str) -> Array:
        if mask.shape != self.shape:
            raise InvalidInput(
                f"a mask of {name}s must have the grid's shape {self.shape}, not {mask.shape}"
            )
        padded = np.zeros(self.size, bool)
        self.inside(padded)[...] = mask
        return np.flatnonzero(padded).astype(np.int32)

    def _listed(self, cells: Array, name: str) -> Array:
        indices, wide = np.empty(len(cells), np.int32), np.require(cells, np.int64, "A")
        if (done := places.locate(wide, self._shape, self._strides, self.origin, indices)) < len(
            cells
        ):
            self.index(cells[done], name)
        return indices

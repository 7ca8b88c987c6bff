"""A grid's `steps`: slope, current, fences and one-way doors."""

import math
import operator
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from brushfire.grid.cells.arrays import numbers, read_only
from brushfire.grid.cells.factors import Factors, zones_of
from brushfire.grid.cells.layout import Cell, Layout
from brushfire.grid.cells.offsets import ahead, opposite
from brushfire.grid.cells.pacing import batches, unsplit
from brushfire.grid.kernels.shared import NO_CELLS, Array
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

SMALLEST, LARGEST = 1e-60, 1e60

_CACHE_LINE = 64


class Steps(Factors):
    """Checked factors, in a column for each move that has any. The other moves share one of ones.

    An axis along which no factor varies takes no room.
    """

    def __init__(
        self,
        steps: Mapping[Any, Any],
        layout: Layout,
        offsets: Sequence[Cell],
        wraps: Sequence[bool],
        passable: Array,
    ) -> None:
        self._layout, self._wraps = layout, wraps
        given = {}
        for key, value in steps.items():
            offset = _offset(key, offsets)
            given[offset] = _factors(offset, value, passable, wraps)
        self._offsets = list(given)
        self._shape = np.broadcast_shapes(*(array.shape for array in given.values()))
        arrays = [*given.values(), *[np.ones(())] * (len(given) < len(offsets))]
        rows = layout.size if self._shape == layout.shape else math.prod(self._shape)
        table, zones = _aligned(rows, len(arrays)), NO_CELLS
        if 1 < rows < layout.size:
            sides = zip(layout.shape, self._shape, strict=True)
            zones = zones_of(layout, [np.arange(side) % bands for side, bands in sides])
        for start, stop in batches(len(table)):  # padding must not loosen the bounds
            table[start:stop] = arrays[0].flat[0]
        inside = self._inside(table)
        for start, stop in batches(len(inside), (1 << 16) // inside[0].size):
            for column, array in enumerate(arrays):
                inside[start:stop, ..., column] = np.broadcast_to(array, self._shape)[start:stop]
        columns = {offset: column for column, offset in enumerate(given)}
        super().__init__(table, zones, [columns.get(each, len(given)) for each in offsets])

    def _inside(self, table: Array) -> Array:
        """Return a view of a table with an axis for each of the grid's, and one of columns."""
        if self._shape == self._layout.shape:
            return self._layout.inside(table)
        return table.reshape(*self._shape, -1)

    @property
    def given(self) -> dict[Cell, Array]:
        """The factors of each offset, as read-only arrays of the grid's shape."""
        inside = self._inside(self.out.table)
        return {
            offset: read_only(np.broadcast_to(inside[..., column], self._layout.shape))
            for column, offset in enumerate(self._offsets)
        }

    def _forbidden(self, offset: Cell) -> Array:
        if offset not in self._offsets:
            return np.zeros(self._layout.shape, bool)
        return np.isinf(self.given[offset])

    def _both_ways(self, offset: Cell) -> tuple[Array, Array]:
        """Return where a step within the grid is forbidden, and where its reverse is."""
        exists = ahead(np.ones(self._layout.shape, bool), offset, self._wraps)
        back = ahead(self._forbidden(opposite(offset)), offset, self._wraps)
        return self._forbidden(offset) & exists, back

    def fences(self, offset: Cell) -> Array:
        """Return the cells that a thin wall parts from a neighbour: it is crossed neither way."""
        return np.asarray(np.logical_and(*self._both_ways(offset)))

    @cached_property
    def are_two_way(self) -> bool:
        """Whether every step that is forbidden is forbidden in reverse too."""
        return all(np.array_equal(*self._both_ways(offset)) for offset in self._offsets)


def _aligned(rows: int, columns: int) -> Array:
    """Return an empty table that begins a cache line, so that a cell's factors share one."""
    room = np.empty(rows * columns + _CACHE_LINE // 8)
    return room[-room.ctypes.data % _CACHE_LINE // 8 :][: rows * columns].reshape(rows, columns)


def _offset(key: Any, offsets: Sequence[Cell]) -> Cell:
    try:
        offset = tuple(map(operator.index, key))
    except TypeError:
        offset = ()
    if offset not in offsets:
        raise InvalidInput(
            f"steps has factors for {brief(key)}, which is not among the grid's moves: "
            f"they are {brief(list(offsets))}"
        )
    return offset


def _factors(offset: Cell, value: Any, passable: Array, wraps: Sequence[bool]) -> Array:
    """Return one move's factors, with an axis for each of the grid's.

    A step that touches a wall or leaves the grid may have any value, as a wall may have any cost.
    """
    name, shape = f"steps[{offset}]", passable.shape
    array = numbers(name, value)
    if array.dtype == bool:
        raise InvalidInput(
            f"{name} must be factors, not booleans: to forbid the move where a mask is true, "
            "pass numpy.where(mask, numpy.inf, 1)"
        )
    sides = zip(array.shape[::-1], shape[::-1], strict=False)
    if array.ndim > len(shape) or any(side not in (1, whole) for side, whole in sides):
        raise InvalidInput(
            f"{name} must broadcast to the grid's shape {shape}, which {array.shape} does not"
        )
    array = array.reshape((1,) * (len(shape) - array.ndim) + array.shape)
    is_valid = unsplit(partial(_are_valid, array), array.size)
    if is_valid.all():
        return array
    if (is_wrong := ~is_valid & passable & ahead(passable, offset, wraps)).any():
        place = tuple(map(int, np.unravel_index(is_wrong.argmax(), shape)))
        raise InvalidInput(
            f"{name} is {np.broadcast_to(array, shape)[place]} at {place}: a factor is from "
            f"{SMALLEST:g} to {LARGEST:g}, or else infinity to forbid the move"
        )
    return np.where(is_valid, array, 1)


def _are_valid(factors: Array) -> Array:
    in_range = (factors >= np.float64(SMALLEST)) & (factors <= np.float64(LARGEST))
    return np.asarray(in_range | (factors == np.inf))

"""A grid's walls and costs, the record of their edits, and tables that keep up with them."""

import copy
import threading
from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

import numpy as np

from brushfire.grid import kernels
from brushfire.grid.cells.layout import Layout
from brushfire.grid.cells.pacing import batches, fill, unsplit
from brushfire.grid.kernels.maps.costs import LARGEST, survey
from brushfire.grid.kernels.shared import Array
from brushfire.runtime.checks import one_of
from brushfire.runtime.errors import InvalidInput

T = TypeVar("T")

NEVER = -1
_MOST_EDITS = 1 << 16
_UNIFORM = np.empty(0)


class Terrain:
    """Flat arrays of walls and costs.

    Attributes:
        passable: One byte a cell: 1 where open, 0 for walls and padding.
        cost: Each cell's cost, which it keeps while it is a wall. Empty while all are 1.
        least, most: Bounds on the costs of open cells. Edits may leave them loose.
        least_paid: The same as `least`, leaving out free ground.
        fractional: How many costs are not whole.
        version: How many changes there have been.
        zero: What a cost of 0 means: `"wall"` or `"free"`.
    """

    def __init__(
        self, layout: Layout, passable: Array | None, cost: Array | None, zero: str = "wall"
    ) -> None:
        self.layout, self.zero = layout, one_of("zero", zero, ("wall", "free"))
        self.passable = np.zeros(layout.size, np.uint8)
        inside = layout.inside(self.passable.view(bool))
        inside[...] = True if passable is None else passable
        self.cost = self._store = _UNIFORM
        self.least = self.least_paid = self.most = 1.0
        self.fractional = self._uneven = self.version = 0
        self._log: list[int] = []
        self._log_capacity = min(max(layout.count // 32, 64), _MOST_EDITS)
        if cost is not None:
            self._store = fill(np.empty(layout.size), 1)
            unsplit(lambda: np.copyto(layout.inside(self._store), cost), cost.size)
            if self._survey():
                check_costs(cost, zero, True if passable is None else passable)

    def set_passable(self, indices: Array, values: Any) -> None:
        """Open or close cells. `values` is one boolean, or one for each cell."""
        if len(indices) == 1 and isinstance(values, bool):  # the usual edit, kept free of arrays
            index = indices.item()
            if self.passable.item(index) != values:
                self.passable[index] = values
                self._record(indices)
        else:
            before = self.passable[indices]
            self.passable[indices] = values
            self._record(indices[before != self.passable[indices]])

    def set_cost(self, indices: Array, values: Array) -> None:
        """Set one cost for each cell, which opens the cell unless it stands for a wall."""
        is_open = check_costs(values, self.zero)
        if not len(self._store):
            self._store = fill(np.empty(self.layout.size), 1)
        cells = indices
        if len(cells) > 1:  # not `numpy.unique`, whose first call stalls a game with an import
            cells = np.sort(cells)
            cells = cells[np.append(True, cells[1:] != cells[:-1])]
        was_open, before = self.passable[cells], self._store[cells]
        self.passable[indices] = is_open
        self._store[indices] = np.where(is_open, values, 1)
        after = self._store[cells]
        self._tally(before, -1)
        self._tally(after, 1)
        self._record(cells[(before != after) | (was_open != self.passable[cells])])

    def edits_since(self, version: int) -> Array | None:
        """Return the cells changed since a version, or `None` if it is better to start afresh."""
        count = self.version - version
        if version == NEVER or count > len(self._log):
            return None
        return np.array(self._log[len(self._log) - count :], np.int32)

    def _tally(self, costs: Array, sign: int) -> None:
        self._uneven += sign * int(np.count_nonzero(costs != 1))
        self.fractional += sign * int(np.count_nonzero(costs != np.floor(costs)))
        self.cost = self._store if self._uneven else _UNIFORM

    def _survey(self) -> bool:
        """Work out the bounds and the counts afresh. Say whether any cost means nothing."""
        parts = [
            survey(self._store[start:stop], self.passable[start:stop], self.zero == "free")
            for start, stop in batches(len(self._store), 8 * kernels.BATCH)
        ]
        faults, uneven, fractional, free, least, most = zip(*parts, strict=True)
        self._uneven, self.fractional = sum(uneven), sum(fractional)
        self.cost = self._store if self._uneven else _UNIFORM
        self.least_paid, self.most = (min(least), max(most)) if max(most) else (1.0, 1.0)
        self.least = 0.0 if any(free) else self.least_paid
        return any(faults)

    def shadow(self) -> "Terrain":
        """Return a terrain with the same costs, and a copy of the walls."""
        twin = copy.copy(self)
        twin.passable, twin._log, twin.version = self.passable.copy(), [], 0
        return twin

    def catch_up(self, original: "Terrain", edited: Array | None) -> None:
        """Give a `shadow` the edited cells of its original, or with `None` all of them."""
        self.cost, self.fractional = original.cost, original.fractional
        self.least, self.least_paid, self.most = original.least, original.least_paid, original.most
        if edited is None:
            self.passable[:] = original.passable
            self._log.clear()
            self.version += 1
        else:
            self.passable[edited] = original.passable[edited]
            self.log(edited)

    def log(self, changed: Array) -> None:
        """Let derived tables know that cells have changed."""
        self.version += len(changed)
        if len(changed) > self._log_capacity:
            self._log.clear()
            return
        self._log += changed.tolist()
        if len(self._log) > 2 * self._log_capacity:
            del self._log[: -self._log_capacity]

    def _record(self, changed: Array) -> None:
        self.log(changed)
        if not len(self.cost):
            self.least = self.least_paid = self.most = 1.0
        elif len(changed) > self._log_capacity:
            self._survey()
        elif len(changed):
            costs = self.cost[changed].tolist()
            self.least, self.most = min(self.least, *costs), max(self.most, *costs)
            self.least_paid = min([self.least_paid, *filter(None, costs)])


def check_costs(cost: Array, zero: str, floor: Array | bool = True) -> Array:
    """Refuse costs that mean nothing, unless a wall hides them. Return where ground is open."""
    is_open = (cost >= 0 if zero == "free" else cost > 0) & (cost <= np.float64(LARGEST))
    if not (is_valid := is_open | (cost == 0) | (cost == np.inf) | np.logical_not(floor)).all():
        place = tuple(map(int, np.unravel_index(np.argmin(is_valid), cost.shape)))
        where = f" at {place}" if cost.ndim > 1 else ""
        raise InvalidInput(
            f"the cost{where} is {cost[place]}: a cost is above 0 and at most {LARGEST:g}, "
            f"or else 0 {'for free ground, ' * (zero == 'free')}or infinity for a wall"
        )
    return np.asarray(is_open)


class Derived(ABC, Generic[T]):
    """A table that is built when first needed, and catches up with edits when needed again."""

    _value: T

    def __init__(self, terrain: Terrain) -> None:
        self.terrain = terrain
        self._version = NEVER
        self._lock = threading.Lock()

    def get(self) -> T:
        """Return the table, up to date. Any number of threads may ask at once."""
        if self._version != self.terrain.version:
            with self._lock:
                if self._version != (version := self.terrain.version):
                    edited = self.terrain.edits_since(self._version)
                    self._version = NEVER  # so that it is rebuilt after Ctrl-C
                    if edited is None:
                        self._value = self._build()
                    else:
                        self._value = self._patch(self._value, edited)
                    self._version = version
        return self._value

    @abstractmethod
    def _build(self) -> T: ...

    @abstractmethod
    def _patch(self, value: T, edited: Array) -> T: ...

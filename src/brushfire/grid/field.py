"""Distance fields."""

import copy
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from brushfire.grid.arithmetic import Summable
from brushfire.grid.cells.arrays import read_only
from brushfire.grid.cells.layout import Cell, CellLike, Cells
from brushfire.grid.cells.pacing import side_by_side, unsplit
from brushfire.grid.flooding import patch, walking
from brushfire.grid.flooding.descent import Descent
from brushfire.grid.flooding.flood import flood
from brushfire.grid.flooding.query import INT32, INT64, UNREACHED, Query, as_floats, checked_query
from brushfire.grid.flooding.repair import Mender
from brushfire.grid.grid import Grid, network_of
from brushfire.grid.kernels.shared import Array
from brushfire.grid.network.terrain import NEVER
from brushfire.grid.path import Path
from brushfire.runtime.checks import brief, real
from brushfire.runtime.errors import InvalidInput

_LEAST_UNREACHED = min(UNREACHED.values())  # most distances need no look at their type


class Field(Summable):
    """The distance of every cell from its nearest source. `distance_field` makes one.

    >>> field = distance_field(Grid(walls=[[0, 0, 1, 0]]), (0, 0))
    >>> field[0, 1], field[0, 3]
    (1, inf)
    >>> field[[(0, 1), (0, 3)]]
    array([ 1., inf])
    """

    def __init__(self, grid: Grid, query: Query) -> None:
        self._grid, self._network, self._query = grid, network_of(grid), query
        # A flee field is repaired by asking the first question again, and fleeing by each factor.
        self._first_query = query
        self._factors: tuple[float, ...] = ()
        self._known: dict[str, Any] = {}
        self._mender: Mender | None = None
        self._version = self._network.terrain.version
        self._layout = self._network.layout
        self._store = self._computed()

    @overload
    def __getitem__(self, cells: Cell) -> float: ...
    @overload
    def __getitem__(self, cells: Any) -> Any: ...
    def __getitem__(self, cells: Any) -> Any:
        """Return the distance of a cell or, for cells or a mask, an array of floats."""
        # A game asks this for each unit in each tick, so the usual cell is spared a call.
        is_usual = type(cells) is tuple and cells and type(cells[0]) is int
        if not is_usual and self._layout.are_many(cells):
            return self._of_many(self._layout.indices(cells))
        index, store = self._layout.index(cells), self._store
        if isinstance(store, patch.Patch):
            return store.by_index.get(index, math.inf)
        distance = store.item(index)
        if distance < _LEAST_UNREACHED or distance != UNREACHED[store.dtype]:
            return distance
        return math.inf

    def _of_many(self, indices: Array) -> Array:
        if isinstance(store := self._store, patch.Patch):
            with store.lent() as distances:
                return as_floats(distances.take(indices))
        return as_floats(store.take(indices))

    @property
    def values(self) -> Array:
        """Every distance as float64, with infinity where not reached. `numpy.asarray` gives it too.

        >>> distance_field(Grid(walls=[[0, 0, 1]]), (0, 0)).values
        array([[ 0.,  1., inf]])
        """
        if "values" not in self._known:
            inside = self._layout.inside(self._values)
            self._known["values"] = read_only(np.where(self.reached, inside, np.float64(np.inf)))
        return self._recall("values")

    @property
    def distances(self) -> Array:
        """Every distance: int32 or int64 where all are whole, and otherwise float64.

        Cells that are not reached hold the type's largest value, or infinity.

        >>> distance_field(Grid(cost=[[1, 1, 5, 1]]), (0, 0)).distances
        array([[0, 1, 6, 7]], dtype=int32)
        """
        if "distances" not in self._known:
            values = self._layout.inside(self._values)
            if values.dtype == INT64:  # it was chosen for the worst case
                highest = values.max(where=self.reached, initial=0)
                if values.min() >= -(2**31) and highest < UNREACHED[INT32]:
                    values = np.minimum(values, UNREACHED[INT32]).astype(INT32)
            self._known["distances"] = read_only(values)
        return self._recall("distances")

    @property
    def reached(self) -> Array:
        """Whether each cell has a distance.

        >>> distance_field(Grid(walls=[[0, 0, 1, 0]]), (0, 0)).reached
        array([[ True,  True, False, False]])
        """
        if "reached" not in self._known:
            values = self._layout.inside(self._values)
            self._known["reached"] = read_only(values != UNREACHED[values.dtype])
        return self._recall("reached")

    @property
    def nearest(self) -> Array:
        """The index of each cell's nearest source: the lowest in a tie, and -1 where not reached.

        >>> distance_field(Grid(walls=[[0, 0, 0, 1]]), [(0, 2), (0, 0)]).nearest
        array([[ 1,  0,  0, -1]], dtype=int32)
        """
        if "nearest" not in self._known:
            self._known["nearest"] = read_only(self._descent("nearest").nearest())
        return self._recall("nearest")

    @property
    def directions(self) -> Array:
        """The offset of each cell's next step towards its nearest source, or zeros.

        >>> distance_field(Grid(walls=[[0, 0, 0]]), (0, 1)).directions.tolist()
        [[[0, 1], [0, 0], [0, -1]]]
        """
        if "directions" not in self._known:
            self._known["directions"] = read_only(self._descent("directions").directions())
        return self._recall("directions")

    def path(self, cell: CellLike) -> Path | None:
        """Return a best path between a cell and its nearest source, or `None` if not reached.

        It starts at the source, or at the cell in a field made with `toward=True`.

        >>> distance_field(Grid(walls=[[0, 0, 0]]), (0, 0)).path((0, 2))
        Path(cells=[(0, 0), (0, 1), (0, 2)], cost=2)
        """
        index = self._layout.index(cell)
        cost = self[self._layout.cell(index)]
        with self._short_descent("path") as descent:
            if cost == math.inf:
                return None
            indices = descent.path(index)
        return Path((indices if self._query.toward else indices[::-1]).copy(), cost, self._grid)

    def advance(self, units: Cells) -> Array:
        """Return the next cell of each of a crowd of units that walk to the sources, one a row.

        No two share a cell or swap. One whose way is taken steps to another free cell that is
        nearer, or as near with a free way on, and otherwise waits.

        >>> field = distance_field(Grid(walls=[[0, 0, 0, 0]]), (0, 0))
        >>> field.advance([(0, 3), (0, 0), (0, 1)]).tolist()
        [[0, 2], [0, 0], [0, 1]]
        """
        with self._short_descent("advance") as descent:
            return walking.advance(self._network, descent, units)

    def flee(self, factor: float = 1.2) -> "Field":
        """Return a field to walk down in order to escape from this one's sources.

        Every reached cell is a source that starts at `-factor × distance`. The larger the factor,
        the more a distant way out is preferred to a dead end nearby.

        >>> threat = distance_field(Grid(walls=[[0] * 9]), (0, 1))
        >>> threat.flee(2).path((0, 0)).cells[-1]
        (0, 8)
        """
        factor = real("factor", factor, 0, 10**9)
        self._check_current("flee")
        escape = Field(self._grid, self._escape(factor))
        escape._first_query, escape._factors = self._first_query, (*self._factors, factor)
        return escape

    def repair(self) -> None:
        """Bring the field up to date with the edits to its grid, touching only what they affect.

        >>> grid = Grid(walls=[[0, 0, 0], [0, 0, 0]])
        >>> field = distance_field(grid, (0, 0))
        >>> grid.set_passable((0, 1), False)
        >>> field.repair()
        >>> field[0, 2]
        4
        """
        network, version = self._network, self._network.terrain.version
        if version == self._version:
            return
        edited = network.terrain.edits_since(self._version)
        self._version = NEVER  # so that a repair cut short by Ctrl-C is begun afresh
        self._known.clear()
        if self._factors:
            self._query, edited = self._first_query, None
            for factor in self._factors:
                self._query = Field(self._grid, self._query)._escape(factor)
        store = self._store
        if isinstance(store, patch.Patch) or store.dtype != self._query.dtype(network):
            self._store, self._mender = self._computed(), None
        else:
            if edited is not None and self._mender is None:
                self._mender = Mender(network, self._query, store)
            if edited is None or self._mender is None or not self._mender.mend(edited):
                flood(network, self._query, store)
        self._version = version

    def _computed(self) -> "Array | patch.Patch":
        network, query = self._network, self._query
        if (reach := query.reach(network)) * patch.SHARE <= self._layout.count:
            return patch.Patch(network, query, reach)
        distances = np.empty(self._layout.size, query.dtype(network))
        flood(network, query, distances)
        return distances

    @property
    def _values(self) -> Array:
        """The flat array of all distances."""
        store = self._store
        if isinstance(store, patch.Patch):
            store = self._store = store.whole()
        return store

    @contextmanager
    def _short_descent(self, wanted: str) -> Iterator[Descent]:
        """Lend a descent for a few cells, without making a patch whole."""
        if isinstance(store := self._store, patch.Patch):
            self._check_current(wanted)
            with store.lent() as distances:
                yield Descent(self._network, self._query, distances)
        else:
            yield self._descent(wanted)

    def _escape(self, factor: float) -> Query:
        def build() -> Query:
            sources = np.flatnonzero(self._values != UNREACHED[self._values.dtype])
            query = Query(sources.astype(np.int32), toward=True)
            query.set_starts(0.0 - factor * self._values[sources])
            return query

        return unsplit(build, len(self._values))

    def _recall(self, name: str) -> Array:
        array: Array = self._known[name]
        return array

    def _descent(self, wanted: str) -> Descent:
        self._check_current(wanted)
        if "descent" not in self._known:
            self._known["descent"] = Descent(self._network, self._query, self._values)
        descent: Descent = self._known["descent"]
        return descent

    def _check_current(self, wanted: str) -> None:
        if self._version != self._network.terrain.version:
            raise InvalidInput(
                f"the grid has been edited since this field was computed: call repair() on the "
                f"field before asking for {wanted}"
            )

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_known": {}, "_mender": None}

    def __copy__(self) -> "Field":
        twin = object.__new__(Field)
        vars(twin).update(self.__getstate__(), _store=copy.copy(self._store))
        return twin

    def __repr__(self) -> str:
        sources, store = len(self._query.sources), self._store
        reached = (
            len(store.by_index)
            if isinstance(store, patch.Patch)
            else np.count_nonzero(self.reached)
        )
        return (
            f"<Field {self._layout}, {sources:,} source{'s' * (sources != 1)}, {reached:,} reached>"
        )

    def _repr_png_(self) -> bytes:
        sources = self._query.sources[: 0 if self._factors else None]
        return self._grid._draw(self.distances, sources=self._layout.cells(sources))


def distance_field(
    grid: Grid,
    sources: Cells,
    *,
    start_values: ArrayLike | None = None,
    limit: float | None = None,
    toward: bool = False,
) -> Field:
    """Return each cell's least distance from any source.

    Args:
        sources: A cell, cells, or a boolean mask, whose cells are numbered row by row.
        start_values: What each source starts at: one number, one for each source, or an array of
            the grid's shape.
        limit: Cells whose distance would be greater are not reached.
        toward: Measure the walk in to the sources, not out from them. The two differ where costs
            vary or moves are one-way.

    >>> grid = Grid(walls=[[0, 0, 0, 0], [0, 0, 0, 0]])
    >>> print(distance_field(grid, [(0, 0), (1, 3)]).distances)
    [[0 1 2 1]
     [1 2 1 0]]
    """
    return Field(grid, checked_query(network_of(grid), sources, start_values, limit, toward))


def distance_fields(
    grid: Grid,
    source_sets: Iterable[Cells],
    *,
    start_values: Iterable[ArrayLike | None] | None = None,
    limit: float | None = None,
    toward: bool = False,
    threads: int | None = None,
) -> list[Field]:
    """Return one field for each set of sources, computed side by side on threads.

    `start_values` has an entry for each set. By default there is a thread for each processor.

    >>> [field[0, 0] for field in distance_fields(Grid(walls=[[0, 0, 0]]), [(0, 1), (0, 2)])]
    [1, 2]
    """
    network = network_of(grid)
    if not isinstance(source_sets, Iterable):
        raise InvalidInput(f"source_sets must list each field's sources, not {brief(source_sets)}")
    sets = list(source_sets)
    starts = (
        list(start_values) if isinstance(start_values, Iterable) else [start_values] * len(sets)
    )
    if len(starts) != len(sets):
        raise InvalidInput(
            f"start_values must have an entry for each of the {len(sets):,} fields, "
            f"not {len(starts):,}"
        )
    queries = [
        checked_query(network, *pair, limit, toward) for pair in zip(sets, starts, strict=True)
    ]
    return side_by_side(partial(Field, grid), queries, network.layout.count, threads)

"""What a field is asked for, checked, and the type of number that can hold the answer."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from brushfire.grid.cells.arrays import numbers
from brushfire.grid.kernels.maps.costs import LARGEST
from brushfire.grid.kernels.shared import ROUNDING, Array
from brushfire.grid.network.network import Network
from brushfire.runtime.checks import brief, real
from brushfire.runtime.errors import InvalidInput

INT32, INT64, FLOAT64 = np.dtype(np.int32), np.dtype(np.int64), np.dtype(np.float64)
UNREACHED: dict[np.dtype[Any], Any] = {INT32: 2**31 - 1, INT64: 2**63 - 1, FLOAT64: math.inf}
EXACT_IN_FLOAT = 2.0**53


@dataclass(slots=True)
class Query:
    """Sources as indices, in the caller's order. `starts` is `None` where all are zero.

    Only distances up to that of `goal` are wanted. Index 0 is padding, and is never reached.
    """

    sources: Array
    starts: Array | None = None
    limit: float = math.inf
    toward: bool = False
    largest_start: float = 0.0
    has_whole_starts: bool | np.bool_ = True
    goal: int = 0

    def set_starts(self, starts: Array) -> None:
        """Take one start value for each source, in an array that is this query's own."""
        if starts.any():
            self.starts = starts
            self.largest_start = max(-float(starts.min()), float(starts.max()))
            self.has_whole_starts = starts.dtype.kind == "i" or (starts == np.floor(starts)).all()

    def start_values(self, dtype: np.dtype[Any]) -> Array:
        """Return the start value of each source."""
        if self.starts is None:
            return np.zeros(len(self.sources), dtype)
        return self.starts.astype(dtype, copy=False)

    def last(self, dtype: np.dtype[Any]) -> Any:
        """Return the greatest distance that is within the limit."""
        if dtype == FLOAT64:
            return self.limit + abs(self.limit) * ROUNDING
        most = UNREACHED[dtype] - 1
        return most if self.limit >= most else max(math.floor(self.limit), -most)

    def reach(self, network: Network) -> float:
        """Return a bound on the number of cells within the limit."""
        layout, moves = network.layout, network.moves
        step = network.terrain.least * moves.shortest
        if self.limit == math.inf or not step:
            return layout.count
        lowest = 0 if self.starts is None else float(self.starts.min())
        steps = max(self.limit - lowest, 0) / step + 1e-6
        sides = zip(layout.shape, moves.margins, strict=True)
        return len(self.sources) * math.prod([min(n, 2 * steps * m + 1) for n, m in sides])

    def dtype(self, network: Network) -> np.dtype[Any]:
        """Return a type that is sure to hold every distance on a grid, and a few steps more."""
        terrain, moves = network.terrain, network.moves
        step = terrain.most * moves.longest
        is_whole = network.is_whole and self.has_whole_starts
        if not is_whole or step > EXACT_IN_FLOAT:
            return FLOAT64
        margin = self.largest_start + 4 * step
        bound = margin + min(step * network.layout.count, max(self.limit, 0))
        if bound >= 2**62 and len(terrain.cost):
            bound = margin + float(terrain.cost.sum()) * moves.longest
        return INT32 if bound < 2**31 - 1 else INT64 if bound < 2**63 - 2**20 else FLOAT64


def as_floats(distances: Array) -> Array:
    """Return distances as float64, with infinity where not reached."""
    return np.where(distances == UNREACHED[distances.dtype], np.float64(np.inf), distances)


def open_indices(network: Network, cells: Any, name: str) -> Array:
    """Return the indices of some cells, provided that none is a wall."""
    indices = network.layout.indices(cells, name)
    if len(indices) == 1:
        check_open(network, indices.item(), name)
    elif not (is_open := network.terrain.passable.take(indices)).all():
        check_open(network, indices.item(is_open.argmin()), name)
    return indices


def checked_query(
    network: Network, sources: Any, start_values: Any, limit: Any, toward: Any
) -> Query:
    """Check the arguments of `distance_field`."""
    indices = open_indices(network, sources, "source")
    query = Query(indices, toward=check_flag("toward", toward))
    if limit is not None and not (isinstance(limit, float | np.floating) and limit == math.inf):
        query.limit = real("limit", limit, 0 if start_values is None else None)
    if start_values is not None:
        query.set_starts(_checked_starts(network, indices, start_values))
    return query


def check_flag(name: str, value: Any) -> bool:
    """Return a value that is true or false, and nothing else."""
    if not isinstance(value, bool | np.bool_):
        raise InvalidInput(f"{name} must be True or False, not {brief(value)}")
    return bool(value)


def check_open(network: Network, index: int, name: str) -> int:
    """Return an index, provided that its cell is not a wall."""
    if not network.terrain.passable.item(index):
        hint = ", or pass closest=True" if name == "goal" else ""
        raise InvalidInput(
            f"the {name} {network.layout.cell(index)} is a wall: pick an open cell{hint}"
        )
    return index


def _checked_starts(network: Network, indices: Array, start_values: Any) -> Array:
    starts = numbers("start_values", start_values)
    if starts.shape == network.layout.shape:
        starts = starts[tuple(network.layout.cells(indices).T)]
    if starts.shape not in ((), indices.shape):
        raise InvalidInput(
            f"start_values must be one number, one for each of the {len(indices):,} sources or an "
            f"array of the grid's shape, not of shape {starts.shape}"
        )
    is_whole = starts.dtype.kind != "f" and int(starts.max(initial=0)) < 2**63
    starts = np.broadcast_to(starts, indices.shape).astype(INT64 if is_whole else FLOAT64)
    if not (is_valid := np.abs(starts) <= LARGEST).all():
        source = int(is_valid.argmin())
        raise InvalidInput(
            f"the start value of source {source} is {starts[source]}: "
            f"it must be a number between -{LARGEST:g} and {LARGEST:g}"
        )
    return starts

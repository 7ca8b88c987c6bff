"""The least costs between many cells."""

import numpy as np

from brushfire.grid.cells.layout import Cells
from brushfire.grid.cells.pacing import side_by_side
from brushfire.grid.flooding.flood import flood
from brushfire.grid.flooding.query import Query, as_floats, open_indices
from brushfire.grid.grid import Grid, network_of
from brushfire.grid.kernels.shared import Array


def distance_matrix(
    grid: Grid, cells: Cells, others: Cells | None = None, *, threads: int | None = None
) -> Array:
    """Return the least cost from each of `cells` (a row) to each of `others` (a column).

    It is infinity where there is no path. `others` are by default `cells` themselves. Each thread
    holds one field at a time, and by default there is a thread for each processor.

    >>> distance_matrix(Grid(cost=[[1, 2, 4]]), [(0, 0), (0, 2)])
    array([[0., 6.],
           [3., 0.]])
    """
    network = network_of(grid)
    starts = open_indices(network, cells, "cell")
    ends = starts if others is None else open_indices(network, others, "cell")
    matrix = np.empty((len(starts), len(ends)))
    toward = len(ends) < len(starts)  # there is a field for each cell on the shorter side
    sources, targets, lines = (ends, starts, matrix.T) if toward else (starts, ends, matrix)
    goal = targets.item() if len(targets) == 1 else 0
    spares: list[Array] = []

    def measure(line: int) -> None:
        query = Query(sources[line : line + 1], toward=toward, goal=goal)
        try:
            distances = spares.pop()
        except IndexError:
            distances = np.empty(network.layout.size, query.dtype(network))
        flood(network, query, distances)
        lines[line] = as_floats(distances.take(targets))
        spares.append(distances)

    side_by_side(measure, range(len(sources)), network.layout.count, threads)
    return matrix

"""Best paths between two cells."""

import math
import operator

import numpy as np

from brushfire.grid import kernels
from brushfire.grid.descent import trace
from brushfire.grid.field import distance_field
from brushfire.grid.grid import Grid, network_of
from brushfire.grid.kernels import astar, grown, jumps
from brushfire.grid.kernels.shared import FOUND, Array, Frontier
from brushfire.grid.layout import MOST_CELLS, CellLike
from brushfire.grid.moves import ANYWHERE
from brushfire.grid.network import Network
from brushfire.grid.pacing import fill
from brushfire.grid.path import Path
from brushfire.grid.query import EXACT_IN_FLOAT, check_open

_BIAS = 1e-10


def find_path(grid: Grid, start: CellLike, goal: CellLike) -> Path | None:
    """Return a cheapest path between two open cells, or `None` if there is none.

    Among equal paths it prefers long straight runs. The first call on a grid prepares tables that
    later calls reuse, also after edits.

    >>> grid = Grid(walls=[[0, 1, 0], [0, 0, 0]], moves=8, corners="free")
    >>> find_path(grid, (0, 0), (0, 2))
    Path(cells=[(0, 0), (1, 1), (0, 2)], cost=2.828...)
    """
    network = network_of(grid)
    layout, terrain, moves = network.layout, network.terrain, network.moves
    first = check_open(network, layout.index(start, "start"), "start")
    last = check_open(network, layout.index(goal, "goal"), "goal")
    is_whole = network.is_whole
    if first == last:
        return Path(layout.cells(np.array([first])), 0 if is_whole else 0.0, grid)
    if network.regions.are_apart(first, last):
        return None

    if terrain.least == 0:
        return distance_field(grid, start).path(goal)
    # A frontier that an exception leaves dirty is never put back.
    frontier = _take_frontier(network)
    frontier.best[first], frontier.touched[0] = 0.0, first
    frontier.keys[0] = 0.0
    if not len(terrain.cost) and (moves.is_plain_four or moves.is_plain_eight):
        frontier, indices, cost = _jump(network, frontier, first, last)
    else:
        frontier, indices, cost = _astar(network, frontier, first, last, is_whole)
    cells = layout.cells(indices[::-1])
    network.spare_frontiers.append(frontier)

    if not len(cells):
        network.regions.sharpen()
        return None
    if is_whole and cost >= EXACT_IN_FLOAT:  # only a field counts in 64-bit integers
        return distance_field(grid, start).path(goal)
    return Path(cells, int(cost) if is_whole else cost, grid)


def _take_frontier(network: Network) -> Frontier:
    try:
        return network.spare_frontiers.pop()
    except IndexError:
        size = network.layout.size
        return Frontier(
            fill(np.empty(size), math.inf),
            np.empty(size, np.int32),
            np.empty(size, np.int32),
            np.empty(kernels.FIRST_CAPACITY),
            np.empty(kernels.FIRST_CAPACITY, np.int64),
        )


def _with_room(frontier: Frontier, entries: int) -> Frontier:
    while entries > len(frontier.keys):
        frontier = frontier._replace(keys=grown(frontier.keys), entries=grown(frontier.entries))
    return frontier


def _jump(
    network: Network, frontier: Frontier, start: int, goal: int
) -> tuple[Frontier, Array, float]:
    """Return the cleaned frontier, the path backwards (empty if there is none) and its cost."""
    layout, tables = network.layout, network.rays.get()
    spare = 8 * layout.shape[0] + 8  # four sweeps, with two rays from each cell
    frontier.entries[0] = start << 4 | ANYWHERE
    run, state = jumps.search, (1, 1)
    while state[0] > 0:
        frontier = _with_room(frontier, state[0] + spare)
        state = run(tables, goal, frontier, state, spare, 4 * kernels.BATCH)
    frontier.best.put(frontier.touched[: state[1]], math.inf)
    count = diagonals = 0
    if state[0] == FOUND:
        unwind = jumps.unwind
        count, diagonals = unwind(tables, frontier.notes, start, goal, frontier.touched)
    return frontier, frontier.touched[:count], count - 1 - diagonals + diagonals * tables.diagonal


def _astar(
    network: Network, frontier: Frontier, start: int, goal: int, is_whole: bool
) -> tuple[Frontier, Array, float]:
    """Return the cleaned frontier, the path backwards (empty if there is none) and its cost."""
    edges, compass = network.edges(True), _compass(network, is_whole)
    frontier.entries[0] = start
    run, state = astar.search, (1, 1)
    while state[0] > 0:
        frontier = _with_room(frontier, state[0] + len(edges.offsets))
        state = run(edges, compass, goal, frontier, state, network.batch)
    cost, indices = frontier.best.item(goal), frontier.touched[:0]
    if state[0] == FOUND:
        indices = trace(network, False, frontier.best, frontier.notes, goal)
    frontier.best.put(frontier.touched[: state[1]], math.inf)
    return frontier, indices, cost


def _compass(network: Network, is_whole: bool) -> astar.Compass:
    layout, terrain, moves = network.layout, network.terrain, network.moves
    metric, weights, units = astar.BOX, (1.0, 1.0, 1.0), moves.spacing or (1.0, 1.0, 1.0)
    if moves.is_hex:
        metric, units = astar.HEX, (moves.shortest,) * 3
    elif moves.is_custom or moves.name == 16 or (moves.name in (8, 26) and len(set(units)) > 1):
        shrink = min(map(operator.truediv, moves.lengths, map(moves.span, moves.offsets)))
        metric, units = astar.EUCLID, tuple(unit * shrink for unit in units)
    elif moves.name in (8, 26):
        diagonal, longest = moves.diagonal / units[0], moves.longest / units[0]
        if diagonal < 1:
            weights = (moves.shortest, 0.0, 0.0)
        elif diagonal < 2:
            weights = (1.0, diagonal - 1, longest - diagonal)
    sides = [
        n if wraps else 2 * MOST_CELLS for n, wraps in zip(layout.shape, moves.wraps, strict=True)
    ]
    # The bias must stay below one unit of a whole cost.
    dearest = terrain.most * moves.longest * layout.count
    return astar.Compass(
        metric,
        weights,
        (units[0], units[-2], units[-1]),
        (sides[0], sides[-2], sides[-1]),
        layout.stride * layout.padded[-2],
        terrain.least,
        min(_BIAS, 0.25 / dearest) if is_whole else _BIAS,
    )

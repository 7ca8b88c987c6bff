"""Chooses the search that suits one start and one goal, and runs it to the end."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from brushfire.grid import kernels
from brushfire.grid.cells.pacing import fill
from brushfire.grid.flooding.descent import Descent
from brushfire.grid.flooding.flood import flood
from brushfire.grid.flooding.query import EXACT_IN_FLOAT, UNREACHED, Query
from brushfire.grid.kernels import grown
from brushfire.grid.kernels.routing import astar, jumps
from brushfire.grid.kernels.shared import FOUND, GAVE_UP, Array, Frontier
from brushfire.grid.network.network import Network
from brushfire.grid.routing.guide import guide

Route = tuple[Array, float]
"""The indices of a path's cells in walking order, and its cost."""


def best_route(network: Network, start: int, goal: int) -> Route | None:
    """Return a cheapest route between two open cells, if there is one."""
    terrain, moves = network.terrain, network.moves
    if not len(terrain.cost) and (moves.is_plain_four or moves.is_plain_eight):
        end, cells, cost = run(jumps.search, network, network.rays.get(), start, goal)
        return (cells, int(cost) if moves.are_whole else cost) if end == FOUND else None
    if terrain.least > 0:
        end, cells, cost = run(astar.search, network, network.tables(guide), start, goal)
        if end == FOUND and not network.is_whole:
            return cells, cost
        if end == FOUND and cost < EXACT_IN_FLOAT:  # only a flood counts in 64-bit integers
            return cells, int(cost)
        if end not in (FOUND, GAVE_UP):
            return None
    return _flooded(network, start, goal)


def run(
    search: Callable[..., tuple[int, int, float]],
    network: Network,
    tables: Any,
    start: int,
    goal: int,
) -> tuple[int, Array, float]:
    """Run a search's kernel. Return how it ended, and the cells and cost of what it found."""
    try:
        frontier = network.spare_frontiers.pop()
    except IndexError:
        frontier = _frontier(network.layout.size)
    size, count, cost = search(tables, frontier, start, goal, 0, 0, kernels.BATCH)
    while size > 0:
        while size + tables.most_entries > len(frontier.keys):
            frontier = frontier._replace(keys=grown(frontier.keys), entries=grown(frontier.entries))
        size, count, cost = search(tables, frontier, start, goal, size, count, network.batch)
    cells = frontier.touched[:count].copy()
    network.spare_frontiers.append(frontier)  # never one that an exception has left dirty
    return size, cells, cost


def _frontier(size: int) -> Frontier:
    return Frontier(
        fill(np.empty(size), math.inf),
        np.empty(size, np.int32),
        np.empty(2 * size, np.int32),
        np.empty(kernels.FIRST_CAPACITY),
        np.empty(kernels.FIRST_CAPACITY, np.int64),
    )


def _flooded(network: Network, start: int, goal: int) -> Route | None:
    query = Query(np.array([start], np.int32), goal=goal)
    distances = np.empty(network.layout.size, query.dtype(network))
    flood(network, query, distances)
    if (cost := distances.item(goal)) == UNREACHED[distances.dtype]:
        return None
    return Descent(network, query, distances).path(goal)[::-1], cost

"""Best paths between two cells."""

from collections.abc import Callable
from functools import partial

import numpy as np

from brushfire.grid.cells.layout import CellLike, Cells
from brushfire.grid.flooding.flood import flood
from brushfire.grid.flooding.query import UNREACHED, Query, check_flag, check_open
from brushfire.grid.grid import Grid, network_of
from brushfire.grid.movement import geometry
from brushfire.grid.network.network import Network
from brushfire.grid.network.overlay import Overlay
from brushfire.grid.path import Path
from brushfire.grid.routing.any_angle import eight_way, straight_route
from brushfire.grid.routing.routes import Route, best_route

Search = Callable[[Network, int, int], Route | None]


def find_path(
    grid: Grid,
    start: CellLike,
    goal: CellLike,
    *,
    blocked: Cells | None = None,
    closest: bool = False,
    any_angle: bool = False,
) -> Path | None:
    """Return a cheapest path between two open cells, or `None` if there is none.

    Among equal paths it prefers long straight runs. The first call on a grid prepares tables that
    later calls reuse, also after edits.

    Args:
        blocked: Cells, or a mask, that are walls for this query alone. The start and the goal are
            exempt.
        closest: Where the goal is a wall or out of reach, end at the reachable cell that is nearest
            to it in a straight line: the cheapest of them in a tie.
        any_angle: Return turning points joined by straight legs. Such a route is short, but not
            always the shortest.

    >>> grid = Grid(walls=[[0, 1, 0], [0, 0, 0]], moves=8, corners="free")
    >>> find_path(grid, (0, 0), (0, 2))
    Path(cells=[(0, 0), (1, 1), (0, 2)], cost=2.828...)
    >>> find_path(grid, (0, 0), (0, 2), blocked=[(1, 1)], closest=True)
    Path(cells=[(0, 0)], cost=0.0)
    """
    network = network_of(grid)
    search: Search = best_route
    layout, passable = network.layout, network.terrain.passable
    first, last = layout.index(start, "start"), layout.index(goal, "goal")
    if closest is not False or not (passable.item(first) and passable.item(last)):
        check_open(network, first, "start")
        if not check_flag("closest", closest):
            check_open(network, last, "goal")
    if any_angle is not False and check_flag("any_angle", any_angle):
        network, size = eight_way(network)
        search = partial(straight_route, size, grid._is_for_disc)

    ground, overlay = network, None
    if blocked is not None:
        cells = layout.indices(blocked, "blocked cell")
        try:
            overlay = ground.spare_overlays.pop()
        except IndexError:
            overlay = Overlay(ground)
        overlay.block(cells, first, last)
        network = overlay.network

    route = None
    if closest:
        route = _closest(search, network, ground, first, last)
    elif not ground.regions.are_apart(first, last) and not (route := search(network, first, last)):
        ground.regions.sharpen()
    if overlay is not None:  # never one that an exception has left half changed
        ground.spare_overlays.append(overlay)
    return None if route is None else Path(route[0], route[1], grid, any_angle)


def _closest(search: Search, network: Network, ground: Network, start: int, goal: int) -> Route:
    """Try the open cells nearest to the goal. If one is out of reach, see which cells are not."""
    layout, passable = network.layout, network.terrain.passable

    def cheapest(ends: list[int]) -> Route | None:
        routes = []
        for end in ends:
            if ground.regions.are_apart(start, end) or not (route := search(network, start, end)):
                return None
            routes.append(route)
        return min(routes, key=lambda route: route[1])

    def nearest(wanted: np.ndarray) -> list[int]:
        cells = geometry.nearest(layout.inside(wanted), network.moves, layout.cell(goal))
        return [layout.index(cell) for cell in cells]

    route = cheapest([goal] if passable.item(goal) else nearest(passable.view(bool)))
    if route is None:
        query = Query(np.array([start], np.int32))
        distances = np.empty(layout.size, query.dtype(network))
        flood(network, query, distances)
        route = cheapest(nearest(distances != UNREACHED[distances.dtype]))
    assert route is not None
    return route

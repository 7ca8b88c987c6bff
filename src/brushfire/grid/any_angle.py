"""Routes of straight legs: the best grid path, or a rival that Theta* finds, pulled tight."""

import math
from functools import partial

import numpy as np

from brushfire.grid import kernels
from brushfire.grid.kernels import legs, theta
from brushfire.grid.kernels.shared import FOUND, Array
from brushfire.grid.moves import Moves
from brushfire.grid.network import Network
from brushfire.grid.routes import Route, best_route, run
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

_MOST_ROUNDS = 32
_NEARLY_STRAIGHT = 1.002


def eight_way(network: Network) -> Network:
    """Return a network whose steps are the shortest legs on a grid, up to a common factor."""
    moves = network.moves
    if moves.name not in (4, 8, 16):
        raise InvalidInput(
            f"any_angle needs a flat grid of squares, with moves of 4, 8 or 16, "
            f"not {brief(moves.name)}"
        )
    if moves.is_plain_eight and moves.diagonal == math.sqrt(2) and not len(network.terrain.cost):
        return network
    if network.eight_way is None:
        spacing = moves.spacing if len(set(moves.spacing or ())) > 1 else None
        eight = Moves(network.layout.shape, 8, None, moves.corners, moves.wraps, spacing, "mean")
        network.eight_way = Network(network.terrain, eight)
    return network.eight_way


def straight_route(
    sizes: tuple[float, ...], network: Network, start: int, goal: int
) -> Route | None:
    """Return the turning points between two open cells of an `eight_way` network, and the cost."""
    if (on_grid := best_route(network, start, goal)) is None:
        return None
    layout, terrain, edges = network.layout, network.terrain, network.edges(True)
    ground = legs.Ground(
        edges.masks[0],
        edges.home,
        edges.cost,
        terrain.least,
        layout.origin,
        layout.stride,
        (layout.shape[0], layout.shape[1]),
        (network.moves.wraps[0], network.moves.wraps[1]),
        (sizes[0], sizes[1]),
    )
    route = _tightened(ground, on_grid[0])
    if network.moves.is_plain_eight and not len(terrain.cost):
        length = route[1] / sizes[0]
        crow = math.dist(divmod(start, layout.stride), divmod(goal, layout.stride))
        if length > crow * _NEARLY_STRAIGHT:
            search = partial(theta.search, length)
            end, cells, _ = run(search, network, network.rays.get(), start, goal)
            if end == FOUND and (rival := _tightened(ground, cells))[1] < route[1]:
                return rival
    return route


def _tightened(ground: legs.Ground, cells: Array) -> Route:
    chain = np.empty((len(cells), 3), np.int64)
    chain = chain[: legs.turns(ground, cells.copy(), chain)]
    for _ in range(_MOST_ROUNDS):
        tighter, state = np.empty((2 * len(chain), 3), np.int64), (0, 0, 0)
        while state[0] < len(chain):
            state = legs.tighten(ground, chain, tighter, state, 8 * kernels.BATCH)
        chain = tighter[: state[1]]
        if not state[2]:
            break
    cells = np.empty(len(chain), np.int32)
    return cells, legs.total(ground, chain, cells)

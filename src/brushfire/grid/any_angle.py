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
_SHORT, _CLUTTERED = 96, 0.3  # where trying every cell gains most, and costs least


def eight_way(network: Network) -> tuple[Network, float]:
    """Return a network whose steps are the shortest legs on a grid, and the size of its unit."""
    moves = network.moves
    if moves.name not in (4, 8, 16):
        raise InvalidInput(
            f"any_angle needs a flat grid of squares, with moves of 4, 8 or 16, "
            f"not {brief(moves.name)}"
        )
    if moves.steps:
        raise InvalidInput(
            "any_angle cannot obey steps, whose factors are for the grid's own moves: leave one "
            "of them out. With moves=16, a path has more headings"
        )
    is_oblong = moves.spacing is not None and moves.spacing[0] != moves.spacing[1]
    size = moves.spacing[0] if moves.spacing and not is_oblong else 1.0
    if moves.is_plain_eight and moves.diagonal == math.sqrt(2) and not len(network.terrain.cost):
        return network, size
    if network.eight_way is None:
        spacing = moves.spacing if is_oblong else None
        eight = Moves(network.layout.shape, 8, None, moves.corners, moves.wraps, spacing, "mean")
        network.eight_way = Network(network.terrain, eight)
    return network.eight_way, size


def straight_route(size: float, network: Network, start: int, goal: int) -> Route | None:
    """Return the turning points between two open cells of an `eight_way` network, and the cost."""
    if (route := best_route(network, start, goal)) is None:
        return None
    cells, cost = route
    if network.moves.is_plain_eight and not len(network.terrain.cost):
        by_cell = cost <= _SHORT and network.roughness.get() >= _CLUTTERED
        end, turns, _ = run(
            partial(theta.search, cost, by_cell), network, network.rays.get(), start, goal
        )
        cells = turns if end == FOUND else cells
    cells, cost = _tightened(network.tables(_ground), np.ascontiguousarray(cells))
    return cells, cost * size


def _ground(network: Network) -> legs.Ground:
    layout, moves, edges = network.layout, network.moves, network.edges(True)
    sizes = moves.spacing or (1.0, 1.0)
    return legs.Ground(
        edges.masks[0],
        edges.home,
        edges.cost,
        network.terrain.least,
        layout.origin,
        layout.stride,
        (layout.shape[0], layout.shape[1]),
        (moves.wraps[0], moves.wraps[1]),
        (sizes[0], sizes[1]),
    )


def _tightened(ground: legs.Ground, cells: Array) -> Route:
    chain = np.empty((len(cells), 3), np.int64)
    chain = chain[: legs.turns(ground, cells, chain)]
    for _ in range(_MOST_ROUNDS):
        tighter, state = np.empty((2 * len(chain), 3), np.int64), (0, 0, 0)
        while state[0] < len(chain):
            state = legs.tighten(ground, chain, tighter, state, 8 * kernels.BATCH)
        chain = tighter[: state[1]]
        if not state[2]:
            break
    cells = np.empty(len(chain), np.int32)
    return cells, legs.total(ground, chain, cells)

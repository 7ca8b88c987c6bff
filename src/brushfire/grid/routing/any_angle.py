"""Routes of straight legs: the best grid path, or a rival that Theta* finds, pulled tight."""

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from brushfire.grid import kernels
from brushfire.grid.cells.factors import NO_SCALE
from brushfire.grid.ground.surface import Surface
from brushfire.grid.kernels.routing import legs, theta
from brushfire.grid.kernels.shared import FOUND, Array
from brushfire.grid.movement import geometry
from brushfire.grid.movement.moves import Moves
from brushfire.grid.network.network import Network
from brushfire.grid.routing.routes import Route, best_route, run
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
    is_oblong = moves.surface or (moves.spacing and moves.spacing[0] != moves.spacing[1])
    size = moves.spacing[0] if moves.spacing and not is_oblong else 1.0
    if moves.is_plain_eight and moves.diagonal == math.sqrt(2) and not len(network.terrain.cost):
        return network, size
    if network.eight_way is None:
        spacing = moves.spacing if is_oblong else None
        eight = Moves(network.layout.shape, 8, None, moves.corners, moves.wraps, spacing, "mean")
        network.eight_way = Network(network.terrain, eight.laid(network.layout))
    return network.eight_way, size


def straight_route(
    size: float, is_for_disc: bool, network: Network, start: int, goal: int
) -> Route | None:
    """Return the turning points between two open cells of an `eight_way` network, and the cost."""
    if (route := best_route(network, start, goal)) is None:
        return None
    cells, cost = route
    ground = network.tables(_ground)
    if is_for_disc:
        ground = ground._replace(footing=network.terrain.passable)
    elif network.moves.is_plain_eight and not len(network.terrain.cost):
        by_cell = cost <= _SHORT and network.roughness.get() >= _CLUTTERED
        end, turns, _ = run(
            partial(theta.search, cost, by_cell), network, network.rays.get(), start, goal
        )
        cells = turns if end == FOUND else cells
    cells = np.ascontiguousarray(cells)
    chain = np.empty((len(cells), 3), np.int64)
    chain = chain[: legs.turns(ground, cells, chain)]
    if surface := network.moves.surface:
        rivals = _curved(ground, chain), chain
        priced = ((_totalled(ground, each)[0], _price(network, surface, each)) for each in rivals)
        return min(priced, key=lambda route: route[1])
    cells, cost = _totalled(ground, _tightened(ground, chain))
    return cells, cost * size


def cost_as_legs(network: Network, cells: Array) -> float:
    """Return what a path's steps cost as legs, which is how a route at any angle is priced.

    The path's cells are one a row.
    """
    network, size = eight_way(network)
    hops = geometry.hops(cells, network.layout.shape, network.moves)
    chain = np.zeros((len(cells), 3), np.int64)
    chain[:, : legs.IS_LOOSE] = np.concatenate([cells[:1], hops]).cumsum(axis=0)
    if surface := network.moves.surface:
        return _price(network, surface, chain)
    return _totalled(network.tables(_ground), chain)[1] * size


def _ground(network: Network) -> legs.Ground:
    layout, moves, edges = network.layout, network.moves, network.edges(True)
    sizes, zones, metrics = moves.spacing or (1.0, 1.0), NO_SCALE.zones, NO_SCALE.table
    if moves.surface and moves.stretch:
        sizes, zones, metrics = moves.surface.least, moves.stretch.out.zones, moves.metrics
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
        zones,
        metrics,
        network.terrain.passable[:0],
    )


def _tightened(ground: legs.Ground, chain: Array) -> Array:
    for _ in range(_MOST_ROUNDS):
        chain, changes = _improved(legs.tighten, ground, chain)
        if not changes:
            break
    return chain


def _curved(ground: legs.Ground, chain: Array) -> Array:
    """Pull a chain tight on a globe."""
    for _ in range(_MOST_ROUNDS):
        chain, changes = _improved(legs.bend, ground, _tightened(ground, chain))
        if not changes:
            break
    return chain


def _improved(
    kernel: Callable[..., tuple[int, int, int]], ground: legs.Ground, chain: Array
) -> tuple[Array, int]:
    """Make one pass along a chain. Return the new chain, and how many changes it has."""
    better, state = np.empty((2 * len(chain), 3), np.int64), (0, 0, 0)
    while state[0] < len(chain):
        state = kernel(ground, chain, better, state, 8 * kernels.BATCH)
    return better[: state[1]], state[2]


def _totalled(ground: legs.Ground, chain: Array) -> Route:
    cells = np.empty(len(chain), np.int32)
    return cells, legs.total(ground, chain, cells)


def _price(network: Network, surface: Surface, chain: Array) -> float:
    """Return a chain's cost on the ground itself. The kernels know only each cell's middle."""
    cost, prices = network.terrain.cost, []
    for here, there in pairwise(chain[:, : legs.IS_LOOSE]):
        cells, lengths = surface.pieces(here, there - here)
        if len(cost):
            lengths = lengths * network.layout.inside(cost)[tuple(cells.T)]
        prices.append(lengths.sum())
    return math.fsum(prices)

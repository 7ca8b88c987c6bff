"""What A* needs to know about a grid: how to estimate, and when a flood would be quicker."""

import operator

from brushfire.grid.cells.layout import MOST_CELLS
from brushfire.grid.kernels.routing import astar
from brushfire.grid.network.network import Network

_BIAS = 1e-10

# A* takes ten times as long over a cell as a four-way flood, and three times as long as any other.
# On costly ground its estimates may be weak, so it gets a share of the cells, and no more.
_FOUR_WAY_SHARE, _OTHER_SHARE, _TRIAL_SHARE = 64, 12, 1024
_LEAST_TRIAL = 48


def guide(network: Network) -> astar.Guide:
    """Return the tables of A*, as the grid is now."""
    moves, count = network.moves, network.layout.count
    is_quick = moves.is_plain_four and network.is_whole
    is_uneven = len(network.terrain.cost) or moves.stretch or moves.steps
    return astar.Guide(
        network.edges(True),
        network.edges(False),
        _compass(network),
        moves.steady,
        len(moves.offsets),
        _LEAST_TRIAL + count // _TRIAL_SHARE if is_uneven else MOST_CELLS,
        count // (_FOUR_WAY_SHARE if is_quick else _OTHER_SHARE),
    )


def _compass(network: Network) -> astar.Compass:
    layout, terrain, moves = network.layout, network.terrain, network.moves
    metric, weights, units = astar.BOX, (1.0, 1.0, 1.0), moves.spacing or (1.0, 1.0, 1.0)
    if moves.is_hex:
        metric, units = astar.HEX, (min(moves.lengths),) * 3
    elif moves.is_custom or moves.name == 16 or (moves.name in (8, 26) and len(set(units)) > 1):
        shrink = min(map(operator.truediv, moves.lengths, map(moves.span, moves.offsets)))
        metric, units = astar.EUCLID, tuple(unit * shrink for unit in units)
    elif moves.name in (8, 26):
        diagonal, longest = moves.diagonal / units[0], max(moves.lengths) / units[0]
        if diagonal < 1:
            weights = (min(moves.lengths), 0.0, 0.0)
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
        terrain.least * moves.least_factor,
        min(_BIAS, 0.25 / dearest) if network.is_whole else _BIAS,
    )

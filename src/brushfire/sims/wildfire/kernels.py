"""The spread of the front."""

from typing import NamedTuple

import numpy as np

from brushfire.runtime.kernels import Matrix, Vector, kernel
from brushfire.sims.hashing import random_bits

# Maps as flat arrays, each with the distance between its rows.
Flags = tuple[Vector[np.bool_], int]
Costs = tuple[Vector[np.float64], int]

ROW_STEP = (-1, 1, 0, 0, -1, -1, 1, 1)
COL_STEP = (0, 0, -1, 1, -1, 1, -1, 1)
# The six ways from a hexagon in an even row. An odd row lies half a cell to the right.
HEX_ROW_STEP = (-1, 1, 0, 0, -1, 1)
HEX_COL_STEP = (-1, -1, -1, 1, 0, 0)
CERTAIN = 2**53

_VISITS_A_CALL = 1 << 20  # then Python may look for Ctrl-C


class Spread(NamedTuple):
    """How fire passes from cell to cell.

    `delays` has a factor, 1 or more, for each direction. A pass succeeds if its random bits are
    below `chance`.
    """

    delays: Vector[np.float64]
    chance: int
    key: int
    wrap: tuple[bool, bool]


@kernel
def burn(
    arrival: Matrix[np.float64],
    land: tuple[Flags, Flags, Costs],
    spread: Spread,
    front: Matrix[np.int32],
    count: int,
    tick: int,
    last: int,
) -> tuple[int, int, int]:
    """Advance towards tick `last`, and return the new count and tick and the cells that were lit.

    `land` is where there is floor, where there are trees, and the costs (empty for none). The
    first `count` rows of `front` are the burning cells, and only they are visited. No cell passes
    fire on in the tick that lit it, so their order makes no difference. The call ends early when
    the fire is out, when `front` might overflow, or after a bounded amount of work.
    """
    (passable, pitch), (trees, tree_pitch), (cost, cost_pitch) = land
    height, width = arrival.shape
    ways, slowest = len(spread.delays), 0.0
    for way in range(ways):
        slowest = max(slowest, spread.delays[way])
    lit = visits = 0
    while count and tick < last and visits < _VISITS_A_CALL:
        if len(front) < min(count * (ways + 1), arrival.size):
            break
        tick += 1
        kept, end, soonest = 0, count, np.inf
        for index in range(count):
            row, col = int(front[index, 0]), int(front[index, 1])
            if not passable[row * pitch + col]:
                continue
            began = arrival[row, col]
            fuel = max(cost[row * cost_pitch + col], 1.0) if len(cost) else 1.0
            for way in range(ways):
                time = began + fuel * spread.delays[way]
                if time > tick:
                    soonest = min(soonest, time)
                    continue
                if time <= tick - 1:  # a pass that is overdue, to fuel that an edit has opened
                    time = float(tick)
                r, c = row + ROW_STEP[way], col + COL_STEP[way]
                if ways == len(HEX_ROW_STEP):
                    r = row + HEX_ROW_STEP[way]
                    c = col + HEX_COL_STEP[way] + (row & 1) * (r != row)
                if not (0 <= r < height and 0 <= c < width):
                    if not (
                        (spread.wrap[0] or 0 <= r < height) and (spread.wrap[1] or 0 <= c < width)
                    ):
                        continue
                    r, c = r % height, c % width
                has_fuel = passable[r * pitch + c] and trees[r * tree_pitch + c]
                if not (has_fuel and time < arrival[r, c]):
                    continue
                if random_bits(spread.key, (row * width + col) * 8 + way) < spread.chance:
                    if arrival[r, c] == np.inf:
                        front[end, 0], front[end, 1] = r, c
                        end += 1
                    arrival[r, c] = time
            if began + fuel * slowest > tick:
                front[kept, 0], front[kept, 1] = row, col
                kept += 1
        for new in range(end - count):
            front[kept + new, 0], front[kept + new, 1] = (
                front[count + new, 0],
                front[count + new, 1],
            )
        if kept and end == count:  # nothing happens until the next pass is due
            tick = last if soonest > last else int(np.ceil(soonest)) - 1
        lit, visits, count = lit + end - count, visits + count, kept + end - count
    return count, tick, lit

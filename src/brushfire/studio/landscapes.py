"""Generated maps, as each cell's cost with 0 for a wall. The same seed gives the same map."""

import numpy as np
from numpy.typing import NDArray

from brushfire.grid import Grid, distance_field
from brushfire.sims.landscapes import surface

Costs = NDArray[np.uint8]
Shape = tuple[int, int]


def plain(shape: Shape, seed: int) -> Costs:
    """Nothing but floor."""
    return np.ones(shape, np.uint8)


def city(shape: Shape, seed: int) -> Costs:
    """Blocks of buildings between streets, with some left as squares and some joined."""
    random = np.random.default_rng(seed)

    def blocks(side: int) -> NDArray[np.int64]:
        """Number the stretches along one side: streets are even, and blocks odd."""
        widths = random.integers((2, 4), (4, 9), (side // 6 + 1, 2)).ravel()
        return np.repeat(np.arange(len(widths)), widths)[:side]

    rows, cols = blocks(shape[0]), blocks(shape[1])
    chance = random.random((rows[-1] + 3, cols[-1] + 3))
    built = np.zeros(chance.shape, bool)
    built[1::2, 1::2] = chance[1::2, 1::2] < 0.8
    built[:, 1:-1] |= built[:, :-2] & built[:, 2:] & (chance[:, 1:-1] < 0.25)
    return np.asarray(~built[np.ix_(rows, cols)], np.uint8)


def rooms(shape: Shape, seed: int) -> Costs:
    """A floor divided again and again by walls with doors, and some slow ground."""
    random, cost = np.random.default_rng(seed), np.ones(shape, np.uint8)
    cost[_smooth(shape, seed) < 0.16] = 4
    least = max(max(shape) // 40, 7)
    undivided = [cost]
    while undivided:
        room = undivided.pop()
        room = room.T if room.shape[0] > room.shape[1] else room
        if room.shape[1] > 2 * least + 1:
            at = random.integers(least, room.shape[1] - least)
            room[:, at] = 0
            for door in random.integers(0, max(len(room) - 2, 1), 1 + (len(room) > 3 * least)):
                room[door : door + least // 2, at] = 1  # too wide for a later wall to block
            undivided += [room[:, :at], room[:, at + 1 :]]
    return cost


def maze(shape: Shape, seed: int) -> Costs:
    """The tree of cheapest paths over random costs, with a few more gaps to make loops."""
    random, cost = np.random.default_rng(seed), np.zeros(shape, np.uint8)
    rooms = cost[::2, ::2]
    rooms[:] = 1
    field = distance_field(Grid(cost=np.exp(12 * random.random(rooms.shape))), (0, 0))
    doors = 2 * np.indices(rooms.shape) + np.moveaxis(field.directions, -1, 0)
    cost[doors[0], doors[1]] = 1
    for walls in (cost[1::2, ::2], cost[::2, 1::2]):
        walls[random.random(walls.shape) < 0.06] = 1
    return cost


def hills(shape: Shape, seed: int) -> Costs:
    """Crags that cannot be crossed, and marshes that are slow."""
    cost = np.ones(shape, np.uint8)
    cost[_smooth(shape, seed + 1) < 0.22] = 4
    cost[_smooth(shape, seed) > 0.76] = 0
    return cost


def forest(shape: Shape, seed: int) -> Costs:
    """Woods with clearings, thin ground and slow, damp stands."""
    cost = np.ones(shape, np.uint8)
    cost[_smooth(shape, seed + 1) < 0.2] = 3
    thinning = np.random.default_rng(seed).random(shape)
    cost[_smooth(shape, seed) ** 4 * 1.3 + 0.04 > thinning] = 0
    return cost


def threshold(shape: Shape, seed: int) -> Costs:
    """Trees at random, just dense enough that a four-way fire may cross."""
    return np.asarray(np.random.default_rng(seed).random(shape) < 0.61, np.uint8)


def _smooth(shape: Shape, seed: int) -> NDArray[np.float32]:
    """Return a smooth random surface, spread about evenly from 0 to 1."""
    pitch = max(max(shape) ** 0.5 * 0.8, 2)
    knots = [int(side / pitch) + 2 for side in shape]
    return surface(np.random.default_rng(seed).random(knots, np.float32), shape).clip(0, 1)

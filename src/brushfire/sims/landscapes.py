"""Generated maps, the same for the same arguments.

`city` and `woodland` are the commands' built-in maps. The others take a seed, and give each cell's
cost with 0 for a wall.
"""

import math
import random

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from brushfire.grid import Grid, distance_field
from brushfire.sims.ground import Mask

Costs = NDArray[np.uint8]
Shape = tuple[int, int]

_BLOCK = 15  # a stretch of ground that is longer than this is split by a street
_SMALLEST_BLOCK = 5
_AVENUE_FROM = 36  # stretches from this length are split by a wider street


def city(rows: int, cols: int) -> Mask:
    """Return the walls of a city: avenues, streets, parks, and yards with one way out.

    >>> walls = city(40, 80)
    >>> walls.shape, bool(0.3 < walls.mean() < 0.6)
    ((40, 80), True)
    """
    # Only `random()` is promised to give the same numbers in every version of Python.
    dice = random.Random(2)
    walls = np.zeros((rows, cols), bool)
    districts = [walls[2:-2, 2:-2]]
    while districts:
        district = districts.pop()
        if district.shape[0] < district.shape[1]:
            district = district.T
        length = len(district)
        if length <= _BLOCK:
            _build(district[::-1] if dice.random() < 0.5 else district, dice)
            continue
        street = 3 if length >= _AVENUE_FROM else 2
        cut = int((length - street) * (0.35 + 0.3 * dice.random()))
        cut = min(max(cut, _SMALLEST_BLOCK), length - street - _SMALLEST_BLOCK)
        districts += [district[:cut], district[cut + street :]]
    return walls


def _build(block: Mask, dice: random.Random) -> None:
    """Fill one block, which is at least as long as it is wide."""
    (length, width), kind = block.shape, dice.random()
    if kind < 0.14:  # a park
        block[1:-1:3, 1:-1:3] = True
        return
    block[:] = True
    if kind < 0.48 and width >= 7:  # a yard, with one gate
        block[2:-2, 2:-2] = block[:2, width // 2] = False
    elif kind < 0.66 and length >= 9:  # two houses and an alley
        block[length // 2] = False
    elif kind < 0.84 and width >= 6:  # a forecourt
        block[: length // 2, : width // 2] = False


def woodland(rows: int, cols: int) -> Costs:
    """Return the costs of a wood: 1 for brush, up to 4 for damp timber, and 0 for lakes.

    >>> np.unique(woodland(40, 80)).tolist()
    [0, 1, 2, 3, 4]
    """
    dice = random.Random(4)
    dampness = np.zeros((rows, cols), np.float32)
    for size in (16, 6, 2):
        dampness += _hills(rows, cols, size, dice) * size
    stride, cost = max(rows, cols) // 500 + 1, np.ones((rows, cols), np.uint8)
    *damper, lake = np.quantile(dampness[::stride, ::stride], [0.4, 0.62, 0.78, 0.88])
    for level in damper:
        cost += dampness > level
    cost[dampness > lake] = 0
    return cost


def _hills(rows: int, cols: int, size: int, dice: random.Random) -> NDArray[np.float32]:
    """Return smooth noise whose features are about `size` cells wide, or wider on a large map."""
    size *= math.ceil(max(rows, cols) / 200)
    heights = [[dice.random() for _ in range(cols // size + 2)] for _ in range(rows // size + 2)]
    return _surface(heights, (rows, cols))


def plain(shape: Shape, seed: int) -> Costs:
    """Nothing but floor."""
    return np.ones(shape, np.uint8)


def blocks(shape: Shape, seed: int) -> Costs:
    """Blocks of buildings between streets, with some left as squares and some joined."""
    random = np.random.default_rng(seed)

    def stretches(side: int) -> NDArray[np.int64]:
        """Number the stretches along one side: streets are even, and blocks odd."""
        widths = random.integers((2, 4), (4, 9), (side // 6 + 1, 2)).ravel()
        return np.repeat(np.arange(len(widths)), widths)[:side]

    rows, cols = stretches(shape[0]), stretches(shape[1])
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
    return _surface(np.random.default_rng(seed).random(knots, np.float32), shape).clip(0, 1)


def _surface(heights: ArrayLike, shape: Shape) -> NDArray[np.float32]:
    """Return a coarse table of heights stretched smoothly over a map."""
    coarse = Image.fromarray(np.asarray(heights, np.float32))
    return np.asarray(coarse.resize(shape[::-1], Image.Resampling.BICUBIC))

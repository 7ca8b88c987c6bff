"""The built-in maps. Each is generated, and is the same for the same size."""

import math
import random

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from brushfire.sims.ground import Mask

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


def woodland(rows: int, cols: int) -> NDArray[np.uint8]:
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
    return surface(heights, (rows, cols))


def surface(heights: ArrayLike, shape: tuple[int, int]) -> NDArray[np.float32]:
    """Return a coarse table of heights stretched smoothly over a map."""
    coarse = Image.fromarray(np.asarray(heights, np.float32))
    return np.asarray(coarse.resize(shape[::-1], Image.Resampling.BICUBIC))

"""Reads a grid's costs in one pass."""

import math

import numpy as np

from brushfire.grid.kernels.shared import Bytes, Floats
from brushfire.runtime.intrinsics import wide
from brushfire.runtime.kernels import kernel

LARGEST = 1e200
"""The largest cost or start value, so that no sum overflows."""


@kernel
def survey(
    cost: Floats, passable: Bytes, is_zero_free: bool
) -> tuple[int, int, int, int, float, float]:
    """Close the cells whose costs stand for walls, and make those costs 1.

    Return how many open cells have a meaningless cost, how many costs are not 1 and not whole, and
    of the open cells: how many are free, the least cost above 0, and the greatest.
    """
    faults = uneven = fractional = free = 0
    least, most = math.inf, 0.0
    for cell in range(len(cost)):
        value, was_open = cost[cell], passable[cell] != 0
        is_cost = ((value > 0) | (is_zero_free & (value == 0))) & (value <= LARGEST)
        faults += wide(was_open & (not is_cost) & (value != 0) & (value != math.inf))
        cost[cell] = value = value if is_cost else 1.0
        passable[cell] = is_open = was_open & is_cost
        uneven += wide(value != 1)
        fractional += wide(value != np.floor(value))
        free += wide(is_open & (value == 0))
        least = min(least, value if is_open & (value > 0) else math.inf)
        most = max(most, value if is_open else 0.0)
    return faults, uneven, fractional, free, least, most

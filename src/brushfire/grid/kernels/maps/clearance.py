"""The exact Euclidean distance transform of Felzenszwalb and Huttenlocher, one axis at a time."""

import math

import numpy as np

from brushfire.grid.kernels.shared import (
    Floats,
    Longs,
)
from brushfire.runtime.intrinsics import at, wide
from brushfire.runtime.kernels import Matrix, kernel


@kernel
def spread(
    lines: Matrix[np.float64], weight: float, sites: Longs, heights: Floats, begins: Floats
) -> None:
    """Replace each squared distance by the least of `line[j] + weight * (i - j)²` along its line.

    The other arrays hold the parabolas of the lower envelope, and where each begins to be lowest.
    """
    for row in range(len(lines)):
        line, count = lines[row], 0
        for site in range(len(line)):
            height, begin = line[at(site)], -math.inf
            if height == math.inf:
                continue
            while count:
                rival = wide(sites[at(count - 1)])
                rise = (height - heights[at(count - 1)]) / (weight * (site - rival))
                begin = 0.5 * (rise + site + rival)
                if begin > begins[at(count - 1)]:
                    break
                count -= 1
            sites[at(count)], heights[at(count)], begins[at(count)] = site, height, begin
            count += 1
        lowest = 0
        for place in range(len(line) if count else 0):
            while lowest + 1 < count and begins[at(lowest + 1)] < place:
                lowest += 1
            gap = place - wide(sites[at(lowest)])
            line[at(place)] = heights[at(lowest)] + weight * gap * gap

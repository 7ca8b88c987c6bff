"""Works out which moves are legal at each cell, so that no search looks at corners or edges."""

import math

import numpy as np

from brushfire.grid.kernels.shared import (
    Array,
    Bytes,
    Edges,
    Indices,
    Longs,
    fold,
    scaling,
)
from brushfire.runtime.intrinsics import at, wide
from brushfire.runtime.kernels import Matrix, kernel


def _link_run(
    passable: Array, edges: Edges, beside: Array, needed: Array, start: int, length: int
) -> None:
    home = edges.home
    for plane in range(len(edges.masks)):
        for cell in range(start, start + length):
            edges.masks[plane, at(cell)] = 0
    for move in range(len(edges.offsets)):
        if edges.headings[(start // edges.stride) & 1, move] < 0:
            continue
        masks, bit, offset = edges.masks[move >> 3], move & 7, wide(edges.offsets[move])
        for cell in range(start, start + length):
            masks[at(cell)] |= (passable[at(cell)] & passable[at(fold(home, cell + offset))]) << bit
        if needed[move] == 2:
            first, second = wide(beside[move, 0]), wide(beside[move, 1])
            for cell in range(start, start + length):
                both = (
                    passable[at(fold(home, cell + first))] & passable[at(fold(home, cell + second))]
                )
                masks[at(cell)] &= 255 ^ ((1 ^ both) << bit)
        elif needed[move]:
            for cell in range(start, start + length):
                clear = 0
                for side in range(beside.shape[1]):
                    clear += wide(passable[at(fold(home, cell + wide(beside[move, side])))])
                if clear < needed[move]:
                    masks[at(cell)] &= 255 ^ (1 << bit)
        if edges.is_scaled:
            for cell in range(start, start + length):
                if scaling(edges, cell, fold(home, cell + offset), move) == math.inf:
                    masks[at(cell)] &= 255 ^ (1 << bit)


@kernel
def link(
    passable: Bytes,
    edges: Edges,
    beside: Matrix[np.int64],
    needed: Longs,
    starts: Indices,
    around: Longs,
    length: int,
) -> None:
    """Set the masks of the runs of `length` cells that begin at each start plus each of `around`.

    A move needs `needed[move]` open cells among the offsets `beside[move]`; where that is 2, they
    are the first two. The loops run along a row, one move at a time, so they are vectorised.
    """
    for index in range(len(starts)):
        for near in range(len(around)):
            start = fold(edges.home, wide(starts[index]) + wide(around[near]))
            if length > 1 or passable[at(start)]:
                _link_run(passable, edges, beside, needed, start, length)
            else:  # it may be padding, whose neighbours cannot be read
                for plane in range(len(edges.masks)):
                    edges.masks[plane, at(start)] = 0

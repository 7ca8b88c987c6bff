"""Eight-way fields on uniform ground, with a diagonal of at least 1 and less than 2."""

import numpy as np

from brushfire.grid.kernels.shared import (
    ROUNDING,
    Edges,
)
from brushfire.runtime.intrinsics import at, trailing_zeros, wide
from brushfire.runtime.kernels import Matrix, Vector, kernel


@kernel
def flood(
    edges: Edges,
    onward: Matrix[np.uint8],
    distances: Vector[np.int32 | np.float64],
    queues: Matrix[np.int64],
    state: tuple[int, int, int],
    last: float,
    budget: int,
) -> tuple[int, int, int]:
    """Spread in rounds one unit wide. `state` is (size of this round, size of the next, round).

    No step is shorter than a round, so a round needs no order, and it feeds just two queues: the
    next round's and the one after. An entry is index << 4 | the move that led there, and
    `onward[move, mask]` keeps only the moves that a best path can make next: on open ground one
    after a straight step and three after a diagonal.
    """
    masks, offsets, lengths = edges.masks[0], edges.offsets, edges.lengths
    count, near_count, depth = state
    while count + near_count and budget > 0 and near_count + 8 * count <= queues.shape[1]:
        now, near, far = queues[depth % 3], queues[(depth + 1) % 3], queues[(depth + 2) % 3]
        far_count = 0
        far_begins, noise = depth + 2.0, depth * ROUNDING
        for index in range(count):
            entry = wide(now[at(index)])
            cell = entry >> 4
            here = distances[at(cell)]
            bits = wide(onward[at(entry & 15), at(masks[at(cell)])])
            while bits:
                move = trailing_zeros(bits)
                bits &= bits - 1
                other, there = cell + wide(offsets[at(move)]), here + lengths[at(move)]
                if there + noise < distances[at(other)] and there <= last:
                    distances[at(other)] = there
                    is_far = wide(there >= far_begins)
                    near[at(near_count)] = far[at(far_count)] = other << 4 | move
                    near_count += 1 - is_far
                    far_count += is_far
        budget -= count
        count, near_count = near_count, far_count
        depth += 1
    return count, near_count, depth

"""Connected regions by union-find, in two passes along the rows.

While joining, `labels` holds how far back each cell's parent lies, so zeros are a valid start.
"""

from brushfire.grid.kernels.shared import (
    Array,
    Bytes,
    Edges,
    Indices,
    fold,
)
from brushfire.runtime.intrinsics import at, trailing_zeros, wide
from brushfire.runtime.kernels import kernel


def _root(labels: Array, cell: int) -> int:
    while labels[at(cell)]:
        labels[at(cell)] += labels[at(cell - wide(labels[at(cell)]))]
        cell -= wide(labels[at(cell)])
    return cell


@kernel
def join(edges: Edges, wanted: Bytes, labels: Indices, start: int, stop: int) -> None:
    """Unite each cell in a range with the neighbours that the moves in `wanted` lead to."""
    for cell in range(start, stop):
        mine = _root(labels, cell)
        for plane in range(len(edges.masks)):
            bits = wide(edges.masks[plane, at(cell)] & wanted[plane])
            while bits:
                offset = wide(edges.offsets[at(8 * plane + trailing_zeros(bits))])
                bits &= bits - 1
                theirs = _root(labels, fold(edges.home, cell + offset))
                if theirs != mine:
                    labels[at(max(mine, theirs))] = abs(mine - theirs)
                    mine = min(mine, theirs)


@kernel
def number(passable: Bytes, labels: Indices, count: int, start: int, stop: int) -> int:
    """Replace parents by region numbers from `count` up, or -1 for walls. Return the new count."""
    for cell in range(start, stop):
        if not passable[at(cell)]:
            labels[at(cell)] = -1
        elif labels[at(cell)]:
            labels[at(cell)] = labels[at(cell - wide(labels[at(cell)]))]
        else:
            labels[at(cell)] = count
            count += 1
    return count

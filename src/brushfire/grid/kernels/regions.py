"""Connected regions by union-find, in two passes along the rows.

While joining, `labels` holds how far back each cell's parent lies, so zeros are a valid start.
"""

from brushfire.grid.kernels.shared import Array, Edges, at, fold, lowest_bit, wide


def _root(labels: Array, cell: int) -> int:
    while labels[at(cell)]:
        labels[at(cell)] += labels[at(cell - wide(labels[at(cell)]))]
        cell -= wide(labels[at(cell)])
    return cell


def join(edges: Edges, wanted: Array, labels: Array, start: int, stop: int) -> None:
    """Unite each cell in a range with the neighbours that the moves in `wanted` lead to."""
    for cell in range(start, stop):
        mine = _root(labels, cell)
        for plane in range(len(edges.masks)):
            bits = wide(edges.masks[plane, at(cell)] & wanted[plane])
            while bits:
                offset = wide(edges.offsets[at(8 * plane + lowest_bit(bits))])
                bits &= bits - 1
                theirs = _root(labels, fold(edges.home, cell + offset))
                if theirs != mine:
                    labels[at(max(mine, theirs))] = abs(mine - theirs)
                    mine = min(mine, theirs)


def number(passable: Array, labels: Array, count: int, start: int, stop: int) -> int:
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

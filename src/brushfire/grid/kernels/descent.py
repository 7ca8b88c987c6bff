"""Walks down finished distances, along the steps that account for them.

`labels` holds 1 + the index of each cell's nearest source. Until that is known it holds zero, or
the negative of that where the cell's own start value accounts for its distance. It is empty where
there is only one source.
"""

from typing import Any

from brushfire.grid.kernels.shared import Array, Edges, at, follow, leads_to, lowest_bit, wide

STAY = -1
_NO_LABEL = 1 << 62


def label(
    back: Edges,
    distances: Array,
    unreached: Any,
    labels: Array,
    stack: Array,
    state: tuple[int, int],
    stop: int,
    budget: int,
) -> tuple[int, int]:
    """Label cells up to `stop`, and those that they depend on. `state` is (next cell, stack size).

    A cell takes the least label of the cells that lead to it. Going depth first needs no sorting,
    and labels one cell without touching the rest of the grid.
    """
    cursor, size = state
    while (size or cursor < stop) and budget > 0 and size < len(stack):
        budget -= 1
        if not size:
            if labels[at(cursor)] <= 0 and distances[at(cursor)] != unreached:
                stack[0] = cursor
                size = 1
            cursor += 1
            continue
        cell = wide(stack[at(size - 1)])
        least, unknown = abs(wide(labels[at(cell)])) or _NO_LABEL, STAY
        for plane in range(len(back.masks)):
            bits = wide(back.masks[plane, at(cell)])
            while bits:
                other, step = follow(back, cell, 8 * plane + lowest_bit(bits))
                bits &= bits - 1
                if leads_to(distances, distances[at(other)], step, distances[at(cell)]):
                    if labels[at(other)] > 0:
                        least = min(least, wide(labels[at(other)]))
                    else:
                        unknown = other
        if unknown == STAY:
            labels[at(cell)] = least
            size -= 1
        else:
            stack[at(size)] = unknown
            size += 1
    return cursor, size


def _way_down(
    back: Edges, distances: Array, labels: Array, cell: int, heading: int
) -> tuple[int, int]:
    """Return the best move and its heading: the one given if possible, or else the lowest."""
    headings = back.headings[(cell // back.stride) & 1]
    chosen, chosen_rank = STAY, len(headings)
    for plane in range(len(back.masks)):
        bits = wide(back.masks[plane, at(cell)])
        while bits:
            move = 8 * plane + lowest_bit(bits)
            bits &= bits - 1
            rank = -1 if headings[at(move)] == heading else wide(headings[at(move)])
            if rank < chosen_rank:
                other, step = follow(back, cell, move)
                is_down = leads_to(distances, distances[at(other)], step, distances[at(cell)])
                if is_down and (not len(labels) or labels[at(other)] == labels[at(cell)]):
                    chosen, chosen_rank = move, rank
    return chosen, (heading if chosen_rank < 0 else chosen_rank)


def trace(
    back: Edges,
    distances: Array,
    labels: Array,
    steady: int,
    cells: Array,
    count: int,
    heading: int,
) -> tuple[int, int]:
    """Extend the path in `cells` until it ends or fills them. Return its length and heading.

    It keeps its heading where it can, if that is one of the first `steady`.
    """
    while count < len(cells):
        cell = wide(cells[at(count - 1)])
        move, heading = _way_down(back, distances, labels, cell, heading)
        if move == STAY:
            break
        if heading >= steady:
            heading = STAY
        cells[at(count)] = follow(back, cell, move)[0]
        count += 1
    return count, heading


def point(
    back: Edges,
    distances: Array,
    unreached: Any,
    labels: Array,
    moves: Array,
    start: int,
    stop: int,
) -> None:
    """Write the first move of the way down from each reached cell in a range."""
    for cell in range(start, stop):
        if distances[at(cell)] != unreached:
            moves[at(cell)] = _way_down(back, distances, labels, cell, STAY)[0]

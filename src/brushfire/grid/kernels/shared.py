"""What several kernels have in common: the edges of a grid, rounding rules and a binary heap."""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np

from brushfire.runtime.intrinsics import at, wide
from brushfire.runtime.kernels import Matrix, Vector

Array = np.ndarray[Any, np.dtype[Any]]
Bytes = Vector[np.uint8]
Indices = Vector[np.int32]
Longs = Vector[np.int64]
Floats = Vector[np.float64]
Distances = Vector[np.int32 | np.int64 | np.float64]
Distance = Annotated[Any, np.int32 | np.int64 | np.float64]

ROUNDING = 1e-12
"""Sums of the same steps in another order differ by less than this share of their value."""

ANYWHERE = 8
"""In `onward_moves`, the move that led to a source."""

NO_CELLS = np.empty(0, np.int32)

_ULP = 2.0**-52


class Scale(NamedTuple):
    """A factor for each step of a grid.

    Attributes:
        table: A row of factors for each zone. Empty where all are 1.
        zones: Each cell's zone. Empty where there is only one, or one for each index of the layout.
        columns: Each move's column. `~column` says to read it in the zone that the move leads to.
    """

    table: Matrix[np.float64]
    zones: Indices
    columns: Longs


class Edges(NamedTuple):
    """The legal steps of a grid, followed either forwards or backwards.

    Attributes:
        masks: Bit `move % 8` of `masks[move // 8, cell]` says that the move is legal there.
        offsets: What each move adds to a cell's index.
        lengths: Each move's length.
        headings: A number for each move's compass direction, on even and on odd padded rows.
        stride: The length of a padded row.
        home: The real cell that each padding cell stands for. Empty unless the grid wraps.
        cost: Each cell's cost. Empty where all are 1.
        forwards: Whether a walker enters the cell that a move leads to, or the one it leaves.
        is_mean: Whether a step pays for half of each of its cells, and not for the one entered.
        is_scaled: Whether either of the next two holds anything.
        stretch, steps: What multiplies a step's length, and what multiplies only its cost.
    """

    masks: Matrix[np.uint8]
    offsets: Longs
    lengths: Floats
    headings: Matrix[np.int64]
    stride: int
    home: Indices
    cost: Floats
    forwards: bool
    is_mean: bool
    is_scaled: bool
    stretch: Scale
    steps: Scale


class Frontier(NamedTuple):
    """The memory of a search for one goal, which the next search reuses.

    Attributes:
        best: The least cost so far of each cell listed in `touched`, and infinity elsewhere.
        notes: For a touched cell, its jump point's parent, or whether A* has expanded it.
        touched: Twice as long as the grid. A finished search leaves its path at the front.
        keys, entries: The heap.
    """

    best: Floats
    notes: Indices
    touched: Indices
    keys: Floats
    entries: Longs


FOUND, GAVE_UP = -1, -2
"""In place of a heap's size: the search has reached its goal, or will not try any more."""


def begin(frontier: Frontier, start: int, entry: int) -> tuple[int, int]:
    """Put a search's start in a clean frontier. Return the heap's size and the cells touched."""
    frontier.best[at(start)], frontier.touched[0] = 0.0, start
    frontier.keys[0], frontier.entries[0] = 0.0, entry
    return 1, 1


def finish(frontier: Frontier, count: int, end: int) -> int:
    """Clean a frontier. Move the path that runs backwards in `touched[count:end]` to the front."""
    touched = frontier.touched
    for index in range(count):
        frontier.best[at(touched[at(index)])] = math.inf
    for index in range(min(end - count, end // 2)):
        touched[at(index)], touched[at(end - 1 - index)] = (
            touched[at(end - 1 - index)],
            touched[at(index)],
        )
    return end - count


def fold(home: Array, cell: int) -> int:
    """Bring a cell in the padding of a wrapping grid back inside."""
    return wide(home[at(cell)]) if len(home) else cell


def factor(scale: Scale, cell: int, other: int, move: int) -> float:
    """Return the factor of the move that joins two cells."""
    if not len(scale.table):
        return 1.0
    column = wide(scale.columns[at(move)])
    owner, column = (other, ~column) if column < 0 else (cell, column)
    zone = wide(scale.zones[at(owner)]) if len(scale.zones) else min(owner, len(scale.table) - 1)
    return float(scale.table[at(zone), at(column)])


def scaling(edges: Edges, cell: int, other: int, move: int) -> float:
    """Return all that multiplies a move between two cells. Infinity forbids it."""
    return factor(edges.stretch, cell, other, move) * factor(edges.steps, cell, other, move)


def follow(edges: Edges, cell: int, move: int) -> tuple[int, float]:
    """Return the cell that a legal move leads to, and the cost of that step."""
    other = fold(edges.home, cell + wide(edges.offsets[at(move)]))
    step = edges.lengths[at(move)]
    if edges.is_scaled:
        step *= scaling(edges, cell, other, move)
    if len(edges.cost):
        if edges.is_mean:
            step *= 0.5 * (edges.cost[at(cell)] + edges.cost[at(other)])
        else:
            step *= edges.cost[at(other if edges.forwards else cell)]
    return other, step


def beyond(distances: Array, here: Any, step: float) -> Any:
    """Add a step. One that is not free leads uphill, even if it is too small to show in the sum."""
    there = here + distances.dtype.type(step)
    return there if there > here or step == 0 else distances.dtype.type(here + abs(here) * _ULP)


def slack(distances: Array, value: Any, step: float) -> Any:
    """Return how far two distances may differ and still tie. Among integers that is zero."""
    noise = ROUNDING * (abs(value) + 100.0 * step)
    return distances.dtype.type(min(min(noise, 1e-6 * step), 0.5))


def leads_to(distances: Array, before: Any, step: float, here: Any) -> Any:
    """Say whether a step from the distance `before` accounts for the distance `here`."""
    return before < here and (
        before + distances.dtype.type(step) <= here + slack(distances, here, step)
    )


def is_level(before: Any, step: float, here: Any) -> Any:
    """Say whether a free step joins two equal distances."""
    return step == 0 and before == here


def push(keys: Array, items: Array, size: int, key: Any, item: int) -> int:
    """Add to a heap that has room, and return its new size."""
    hole = size
    while hole > 0 and key < keys[at((hole - 1) >> 1)]:
        above = (hole - 1) >> 1
        keys[at(hole)], items[at(hole)] = keys[at(above)], items[at(above)]
        hole = above
    keys[at(hole)], items[at(hole)] = key, item
    return size + 1


def pop(keys: Array, items: Array, size: int) -> int:
    """Remove a heap's first entry, and return its new size."""
    last = size - 1
    key, item = keys[at(last)], items[at(last)]
    hole, child = 0, 1
    while child < last:
        # The entry being moved still lies at `last`, so the right child can always be read.
        child += wide(keys[at(child + 1)] < keys[at(child)])
        if key <= keys[at(child)]:
            break
        keys[at(hole)], items[at(hole)] = keys[at(child)], items[at(child)]
        hole, child = child, 2 * child + 1
    keys[at(hole)], items[at(hole)] = key, item
    return last

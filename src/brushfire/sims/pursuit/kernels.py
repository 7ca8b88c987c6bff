"""Choosing moves and making them.

`cells` is an n×2 array of agents. A choice is a byte for each agent: bit `d` is set if the move
in direction `d` is among its best, and 0 means that it stays. Only `take_moves` is random.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.intrinsics import popcount, prefetch
from brushfire.runtime.kernels import Matrix, Vector, kernel
from brushfire.sims.ground import Wraps
from brushfire.sims.hashing import random_bits

Cells = Matrix[np.int64]
Choices = Vector[np.uint8]
# Maps as flat arrays, each with the distance between its rows.
WholeRows = tuple[Vector[np.int32 | np.int64], int]
Rows = tuple[Vector[np.int32 | np.int64 | np.float64], int]

# Up, down, left, right, then the diagonals.
ROW_STEP = (-1, 1, 0, 0, -1, -1, 1, 1)
COL_STEP = (0, 0, -1, 1, -1, 1, -1, 1)

_AHEAD = 8  # agents between asking for a neighbourhood and reading it
_ROUNDING = 1e-9  # fractional distances that are this near, relatively, are equal
_FAR = 1e300  # stands for infinity, which cannot be compared relatively

# The bits of a cell in `sniff`. The upper four are the first moves that lead to it.
FLOOR, HUMAN, _TRAIL_SHIFT = 1, 2, 4


def _beside(place: int, size: int, wrap: bool) -> tuple[int, int, bool, bool]:
    """Return the places before and after one, and whether each is a cell of its own.

    Both are always safe to read. On a torus that is two wide they are one cell, counted once.
    """
    before = place - 1 if place > 0 else (size - 1 if wrap else place)
    after = place + 1 if place < size - 1 else (0 if wrap else place)
    return before, after, before != place, (after != place) & (after != before)


def _around(row: int, col: int, shape: tuple[int, ...], pitch: int, wrap: Wraps) -> tuple[Any, Any]:
    """Return the flat index of the neighbour in each direction, and whether it exists."""
    up, down, has_up, has_down = _beside(row, shape[0], wrap[0])
    left, right, has_left, has_right = _beside(col, shape[1], wrap[1])
    above, level, below = up * pitch, row * pitch, down * pitch
    sides = (above + col, below + col, level + left, level + right)
    corners = (above + left, above + right, below + left, below + right)
    has_sides = (has_up, has_down, has_left, has_right)
    has_corners = (has_up & has_left, has_up & has_right, has_down & has_left, has_down & has_right)
    return sides + corners, has_sides + has_corners


@kernel
def farthest(
    cells: Cells, passable: Matrix[np.bool_], distances: WholeRows, wrap: Wraps, choices: Choices
) -> None:
    """Choose the open cells, of eight, with the largest whole distance, if that beats staying.

    Agents lie all over the map, so their cells are fetched ahead. The comparisons are as good as
    random, so they are selects and not branches.
    """
    shape, is_open, (field, pitch) = passable.shape, passable.ravel(), distances
    for agent in range(len(cells)):
        soon = min(agent + _AHEAD, len(cells) - 1)
        for step in range(-1, 2):
            prefetch(field, (cells[soon, 0] + step) * pitch + cells[soon, 1])
            prefetch(is_open, (cells[soon, 0] + step) * shape[1] + cells[soon, 1])
        row, col = cells[agent, 0], cells[agent, 1]
        places, exist = _around(row, col, shape, shape[1], wrap)
        entries, _ = _around(row, col, shape, pitch, wrap)
        own = best = int(field[np.uint64(row * pitch + col)])
        ties = 0
        for way in range(8):
            is_floor = is_open[np.uint64(places[way])] & exist[way]
            value = int(field[np.uint64(entries[way])]) * int(is_floor)
            ties = ties * (value <= best) | (value >= best) << way
            best = max(best, value)
        choices[agent] = ties * (best > own)


@kernel
def lowest(
    cells: Cells,
    allowed: Matrix[np.bool_],
    values: Rows,
    sign: float,
    toll: Matrix[np.float64],
    ways: int,
    wrap: Wraps,
    choices: Choices,
) -> None:
    """Choose among the allowed neighbours whose `sign × value` is lower than the agent's own.

    The best have the least sum of that and the `toll` to enter them (empty for none). An agent
    whose own cell is not allowed takes any that is.
    """
    shape, is_allowed, tolls, (field, pitch) = allowed.shape, allowed.ravel(), toll.ravel(), values
    for agent in range(len(cells)):
        row, col = cells[agent, 0], cells[agent, 1]
        places, exist = _around(row, col, shape, shape[1], wrap)
        entries, _ = _around(row, col, shape, pitch, wrap)
        own = min(max(sign * field[row * pitch + col], -_FAR), _FAR)
        to_beat = own - _ROUNDING * abs(own) if allowed[row, col] else np.inf
        best, ties = 2 * _FAR, 0
        for way in range(ways):
            place = places[way]
            value = min(max(sign * field[entries[way]], -_FAR), _FAR)
            if exist[way] and is_allowed[place] and value < to_beat:
                value += tolls[place] if len(tolls) else 0.0
                slack = _ROUNDING * abs(value)
                if value < best - slack:
                    best, ties = value, 1 << way
                elif value <= best + slack:
                    ties |= 1 << way
        choices[agent] = ties


@kernel
def sniff(
    cells: Cells,
    ground: Matrix[np.uint8],
    sight: int,
    wrap: Wraps,
    queue: Matrix[np.int32],
    budget: int,
    choices: Choices,
) -> bool:
    """Choose as the humans' field would, by a search from each zombie to its nearest humans.

    In a crowd these searches cover a sliver of the map. They give up, and return False, once they
    have visited `budget` cells. `ground` holds `FLOOR` and `HUMAN` bits; a row of `queue` is a
    cell's row, its column, and the first moves of the shortest walks to it.
    """
    height, width = ground.shape
    bits = ground.ravel()
    for agent in range(len(cells)):
        queue[0, 0], queue[0, 1] = cells[agent, 0], cells[agent, 1]
        choices[agent] = 0
        if ground[queue[0, 0], queue[0, 1]] & HUMAN:
            continue
        ground[queue[0, 0], queue[0, 1]] |= 1 << _TRAIL_SHIFT
        start, end, depth, found = 0, 1, 0, 0
        while start < end and depth < sight and not found:
            if end + 4 * (end - start) > min(len(queue), budget):
                return False
            tail = end
            for head in range(start, end):
                row, col = int(queue[head, 0]), int(queue[head, 1])
                places, exist = _around(row, col, ground.shape, width, wrap)
                for way in range(4):
                    before = np.int64(bits[places[way]])
                    if exist[way] and before & FLOOR:
                        trail = int(queue[head, 2]) if depth else 1 << way
                        bits[places[way]] = before | trail << _TRAIL_SHIFT
                        if before >> _TRAIL_SHIFT == 0:
                            queue[tail, 0] = _stepped(row, ROW_STEP[way], height)
                            queue[tail, 1] = _stepped(col, COL_STEP[way], width)
                            tail += 1
            # Trails are copied out as a layer ends: what reaches its cells later is not shortest.
            for new in range(end, tail):
                cell = np.int64(ground[queue[new, 0], queue[new, 1]])
                queue[new, 2] = cell >> _TRAIL_SHIFT
                found |= int(cell) >> _TRAIL_SHIFT if cell & HUMAN else 0
            start, end, depth = end, tail, depth + 1
        for visited in range(end):
            ground[queue[visited, 0], queue[visited, 1]] &= FLOOR | HUMAN
        choices[agent] = found
        budget -= end
    return True


@kernel
def mark(cells: Cells, ground: Matrix[np.uint8], bits: int) -> None:
    """Store `bits` at each cell."""
    for agent in range(len(cells)):
        ground[np.uint64(cells[agent, 0]), np.uint64(cells[agent, 1])] = bits


def _stepped(place: int, step: int, size: int) -> int:
    moved = place + step
    return moved + size * (int(moved < 0) - int(moved >= size))


def _nth_moves() -> NDArray[np.int8]:
    """Return the row and column step of the nth set bit of each choice; zeros for no choice."""
    table = np.zeros((256, 8, 2), np.int8)
    for choice in range(256):
        for nth, way in enumerate(way for way in range(8) if choice >> way & 1):
            table[choice, nth] = ROW_STEP[way], COL_STEP[way]
    return table


_NTH_MOVE = _nth_moves()


@kernel
def take_moves(cells: Cells, choices: Choices, height: int, width: int, key: int) -> None:
    """Move each agent by one of its chosen moves, all equally likely, with no branch."""
    for agent in range(len(cells)):
        choice = choices[agent]
        nth = random_bits(key, agent) * popcount(np.uint64(choice)) >> 53
        step = _NTH_MOVE[choice, np.uint64(nth)]
        cells[agent, 0] = _stepped(cells[agent, 0], int(step[0]), height)
        cells[agent, 1] = _stepped(cells[agent, 1], int(step[1]), width)

"""A maze's outline, and the openings in it."""

import numpy as np

from brushfire.grid.grid import Grid
from brushfire.grid.layout import Cell

Box = tuple[int, int, int, int]  # the first and last row, and the first and last column

_LEAST_WALLED = 0.75  # of the outline of a maze that lies in a margin


def inset_maze(grid: Grid, given: list[Cell]) -> Box | None:
    """Return the outline of a maze that has a margin of floor, and holds the ends `given`."""
    if len(grid.shape) != 2:
        return None
    rows, cols = (np.flatnonzero(~grid.passable.all(axis=axis)).tolist() for axis in (1, 0))
    if len(rows) < 3 or len(cols) < 3:
        return None
    top, bottom, left, right = box = rows[0], rows[-1], cols[0], cols[-1]
    has_margin = (bottom - top + 1, right - left + 1) != grid.shape
    if not (has_margin and all(top <= r <= bottom and left <= c <= right for r, c in given)):
        return None
    runs = openings(grid, box)
    is_walled = sum(map(len, runs)) <= (1 - _LEAST_WALLED) * 2 * (bottom - top + right - left)
    return box if is_walled and 1 <= len(runs) <= 2 else None


def close_margin(grid: Grid, maze: Box | None) -> None:
    """Make a wall of all that lies outside a maze, so that no path goes round it."""
    if maze is not None:
        top, bottom, left, right = maze
        outside = grid.passable.copy()
        outside[top : bottom + 1, left : right + 1] = False
        grid.set_passable(outside, False)


def openings(grid: Grid, maze: Box | None) -> list[list[Cell]]:
    """Return each run of open cells round `maze`, or else the map, in reading order."""
    if len(grid.shape) != 2 or min(grid.shape) < 2:
        return []
    top, bottom, left, right = maze or (0, grid.shape[0] - 1, 0, grid.shape[1] - 1)
    border: list[Cell] = [
        *((top, col) for col in range(left, right)),
        *((row, right) for row in range(top, bottom)),
        *((bottom, col) for col in range(right, left, -1)),
        *((row, left) for row in range(bottom, top, -1)),
    ]
    runs: list[list[Cell]] = [[]]
    for cell in border:
        if grid.passable[cell]:
            runs[-1].append(cell)
        else:
            runs.append([])
    if len(runs) == 1:  # the border has no wall to have an opening in
        return []
    runs[0][:0] = runs.pop()  # the border is a loop
    return sorted(filter(None, runs), key=min)


def middle(opening: list[Cell]) -> Cell:
    """Return the cell by which an opening is entered."""
    return opening[len(opening) // 2]

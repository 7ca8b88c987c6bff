"""A maze's outline, and the openings in it."""

import numpy as np

from brushfire.grid.cells.layout import Cell
from brushfire.grid.finder import find_path
from brushfire.grid.grid import Grid, network_of
from brushfire.grid.path import Path
from brushfire.runtime.errors import InvalidInput

Box = tuple[int, int, int, int]  # the first and last row, and the first and last column

_LEAST_WALLED = 0.75  # of the outline of a maze that lies in a margin


def maze_openings(grid: Grid) -> list[Cell]:
    """Return the middle of each gap in a maze's outer wall, in reading order.

    The maze may fill the map, or lie in a margin of floor.

    >>> maze_openings(Grid(walls=[[1, 0, 1], [1, 0, 0], [1, 1, 1]]))
    [(0, 1), (1, 2)]
    """
    network_of(grid)
    return [middle(run) for run in openings(grid, inset_maze(grid, []))]


def solve_maze(grid: Grid) -> Path | None:
    """Return a best path between a maze's two openings, which never goes round its outside.

    >>> solve_maze(Grid(walls=[[1, 0, 1], [1, 0, 0], [1, 1, 1]])).cells
    [(0, 1), (1, 1), (1, 2)]
    """
    if len(ends := maze_openings(grid)) != 2:
        raise InvalidInput(
            f"a maze has two openings, and this has {len(ends):,}: give find_path the ends"
        )
    return find_path(without_margin(grid, inset_maze(grid, [])), *ends)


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


def without_margin(grid: Grid, maze: Box | None) -> Grid:
    """Return a copy of a grid with the margin closed or, if there is no maze, the grid itself."""
    if maze is not None:
        close_margin(grid := grid.copy(), maze)
    return grid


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
    passable = grid.passable
    for cell in border:
        if passable[cell]:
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

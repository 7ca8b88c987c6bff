"""A maze on the Map view: its openings, and its inside where it lies in a margin of floor."""

import dataclasses
from functools import cached_property

import numpy as np

from brushfire.formats.scene import Cells, Scene
from brushfire.grid import Grid, mazes

_WIDEST_OPENINGS = 0.25  # of the border, for a map to count as a maze


def at_openings(scene: Scene) -> Scene | None:
    """Return a maze with its source and goal where `brushfire path` puts them, if it is one."""
    grid, goals = scene.grid(), [tuple(goal) for goal in scene.goals.tolist()]
    outline = mazes.inset_maze(grid, goals)
    runs = mazes.openings(grid, outline)
    free = [[mazes.middle(run)] for run in runs if set(goals).isdisjoint(run)]
    is_walled = sum(map(len, runs)) <= _WIDEST_OPENINGS * 2 * sum(grid.shape)
    if not is_walled or len(free) != (1 if goals else 2):
        return None
    return dataclasses.replace(
        scene,
        options={**scene.options, "inside_maze": outline is not None},
        sources=np.array(free[0]),
        goals=np.array(goals or free[-1]),
    )


class InsetMaze:
    """The maze that may lie in a margin on a grid. It holds until the grid is edited."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid

    @cached_property
    def _outline(self) -> mazes.Box | None:
        return mazes.inset_maze(self._grid, [])

    @cached_property
    def inside(self) -> Grid:
        """A copy of the grid in which the margin is wall."""
        return mazes.without_margin(self._grid, self._outline)

    def holds(self, cells: Cells) -> bool:
        """Say whether there is such a maze, with all of some cells in it."""
        if self._outline is None:
            return False
        top, bottom, left, right = self._outline
        return bool(((cells >= (top, left)) & (cells <= (bottom, right))).all())

"""Grids, distance fields and best paths. Cells are `(row, col)`, as in NumPy.

>>> grid = Grid(walls=[[0, 1, 0], [0, 0, 0]])
>>> distance_field(grid, (0, 0))[0, 2]
4
>>> find_path(grid, (0, 0), (1, 2)).cells
[(0, 0), (1, 0), (1, 1), (1, 2)]
"""

from brushfire.grid.field import Field, distance_field, distance_fields
from brushfire.grid.finder import find_path
from brushfire.grid.grid import Grid
from brushfire.grid.ground.frame import Frame
from brushfire.grid.matrix import distance_matrix
from brushfire.grid.path import Path

__all__ = [
    "Field",
    "Frame",
    "Grid",
    "Path",
    "distance_field",
    "distance_fields",
    "distance_matrix",
    "find_path",
]

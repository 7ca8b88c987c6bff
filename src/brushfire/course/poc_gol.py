"""Conway's Game of Life, on a grid where full is alive."""

from brushfire.course.poc_grid import EMPTY, FULL, Grid

__all__ = ["EMPTY", "FULL", "GameOfLife"]


class GameOfLife(Grid):
    """Life in a box: whatever lies beyond the edges is dead.

    >>> life = GameOfLife(3, 3)
    >>> for col in range(3):
    ...     life.set_full(1, col)
    >>> life.update_gol()
    >>> print(life)
    [0, 1, 0]
    [0, 1, 0]
    [0, 1, 0]
    """

    def __init__(self, height: int, width: int) -> None:
        super().__init__(height, width)

    def update_cell(self, row: int, col: int) -> int:
        """Return a cell's next state: three neighbours give life, and two keep it."""
        alive = sum(not self.is_empty(*cell) for cell in self.eight_neighbors(row, col))
        return FULL if alive == 3 or (alive == 2 and not self.is_empty(row, col)) else EMPTY

    def update_gol(self) -> None:
        """Step all cells at once, so that each sees its neighbours as they were."""
        self._cells = [
            [self.update_cell(row, col) for col in range(self._grid_width)]
            for row in range(self._grid_height)
        ]

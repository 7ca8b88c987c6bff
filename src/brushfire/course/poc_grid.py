"""A rectangle of cells, each empty or full."""

from brushfire.runtime.errors import InvalidInput

EMPTY = 0
FULL = 1

Cell = tuple[int, int]

_SIDES = ((-1, 0), (1, 0), (0, -1), (0, 1))
_CORNERS = ((-1, -1), (-1, 1), (1, -1), (1, 1))


class Grid:
    """A grid to inherit from. A cell is `(row, col)`, counted from the top left.

    >>> grid = Grid(2, 3)
    >>> grid.set_full(0, 2)
    >>> print(grid)
    [0, 0, 1]
    [0, 0, 0]
    >>> grid.eight_neighbors(1, 2)
    [(0, 2), (1, 1), (0, 1)]
    """

    def __init__(self, grid_height: int, grid_width: int) -> None:
        if grid_height < 0 or grid_width < 0:
            raise InvalidInput(f"a grid's sides cannot be negative: {grid_height} × {grid_width}")
        self._grid_height = grid_height
        self._grid_width = grid_width
        Grid.clear(self)  # not self.clear(), which may need parts of a subclass not yet made

    def __str__(self) -> str:
        return "".join(f"{row}\n" for row in self._cells)

    def get_grid_height(self) -> int:
        """Return the number of rows."""
        return self._grid_height

    def get_grid_width(self) -> int:
        """Return the number of columns."""
        return self._grid_width

    def clear(self) -> None:
        """Make every cell empty."""
        self._cells = [[EMPTY] * self._grid_width for _ in range(self._grid_height)]

    def set_empty(self, row: int, col: int) -> None:
        """Make a cell empty."""
        self._cells[row][col] = EMPTY

    def set_full(self, row: int, col: int) -> None:
        """Make a cell full."""
        self._cells[row][col] = FULL

    def is_empty(self, row: int, col: int) -> bool:
        """Say whether a cell is empty."""
        return self._cells[row][col] == EMPTY

    def four_neighbors(self, row: int, col: int) -> list[Cell]:
        """Return the cells up, down, left and right that are on the grid, full or not."""
        return self.__step(row, col, _SIDES)

    def eight_neighbors(self, row: int, col: int) -> list[Cell]:
        """Return the four neighbours, then up-left, up-right, down-left and down-right."""
        return self.__step(row, col, _SIDES + _CORNERS)

    def get_index(self, point: tuple[float, float], cell_size: float) -> Cell:
        """Return the `(row, col)` of the cell that covers the point `(x, y)` of a drawing."""
        return int(point[1] // cell_size), int(point[0] // cell_size)

    # Two underscores keep this name apart from any that a learner's subclass may choose.
    def __step(self, row: int, col: int, steps: tuple[Cell, ...]) -> list[Cell]:
        return [
            (row + down, col + right)
            for down, right in steps
            if 0 <= row + down < self._grid_height and 0 <= col + right < self._grid_width
        ]

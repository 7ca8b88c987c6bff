"""Zombie Apocalypse: humans flee and zombies stalk, each guided by a distance field."""

import random
from collections.abc import Callable, Iterable, Iterator

from brushfire.course.poc_grid import EMPTY as EMPTY
from brushfire.course.poc_grid import FULL as FULL
from brushfire.course.poc_grid import Cell, Grid
from brushfire.course.poc_queue import Queue
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

FOUR_WAY = 0
EIGHT_WAY = 1
OBSTACLE = "obstacle"
HUMAN = "human"
ZOMBIE = "zombie"

Field = list[list[int]]

# From this many cells, a few fields repay the time that loading the kernel takes.
_LARGE = 40_000


class Zombie(Grid):
    """A grid whose full cells are walls, with zombies and humans on it. Cells may be shared.

    >>> town = Zombie(2, 3, obstacle_list=[(0, 1)], zombie_list=[(0, 0)], human_list=[(1, 1)])
    >>> field = town.compute_distance_field(ZOMBIE)
    >>> field
    [[0, 6, 4], [1, 2, 3]]
    >>> town.move_humans(field)
    >>> list(town.humans())
    [(0, 2)]
    """

    def __init__(
        self,
        grid_height: int,
        grid_width: int,
        obstacle_list: Iterable[Cell] | None = None,
        zombie_list: Iterable[Cell] | None = None,
        human_list: Iterable[Cell] | None = None,
    ) -> None:
        super().__init__(grid_height, grid_width)
        for cell in self.__on_grid(OBSTACLE, obstacle_list):
            self.set_full(*cell)
        self._zombie_list = self.__on_grid(ZOMBIE, zombie_list)
        self._human_list = self.__on_grid(HUMAN, human_list)

    def clear(self) -> None:
        """Remove every wall, zombie and human."""
        super().clear()
        self._zombie_list = []
        self._human_list = []

    def add_zombie(self, row: int, col: int) -> None:
        """Put a zombie on a cell."""
        self._zombie_list += self.__on_grid(ZOMBIE, [(row, col)])

    def add_human(self, row: int, col: int) -> None:
        """Put a human on a cell."""
        self._human_list += self.__on_grid(HUMAN, [(row, col)])

    def num_zombies(self) -> int:
        """Return the number of zombies."""
        return len(self._zombie_list)

    def num_humans(self) -> int:
        """Return the number of humans."""
        return len(self._human_list)

    def zombies(self) -> Iterator[Cell]:
        """Yield the zombies' cells, in the order in which they were added."""
        yield from self._zombie_list

    def humans(self) -> Iterator[Cell]:
        """Yield the humans' cells, in the order in which they were added."""
        yield from self._human_list

    def compute_distance_field(self, entity_type: str | int) -> Field:
        """Return each cell's four-way distance, round walls, from the nearest entity of a type.

        Walls and unreachable cells hold height × width, which is more than any real distance.
        """
        sources = self.__cells_of(entity_type)
        far = self._grid_height * self._grid_width
        if sources and far >= _LARGE and self.__has_usual_moves():
            return _field_by_kernel(self._cells, sources, far)

        field = [[far] * self._grid_width for _ in range(self._grid_height)]
        boundary: Queue[Cell] = Queue()
        for row, col in sources:
            field[row][col] = 0
            boundary.enqueue((row, col))
        while boundary:
            row, col = boundary.dequeue()
            for next_row, next_col in self.four_neighbors(row, col):
                if field[next_row][next_col] == far and self.is_empty(next_row, next_col):
                    field[next_row][next_col] = field[row][col] + 1
                    boundary.enqueue((next_row, next_col))
        return field

    def move_humans(self, field: Field) -> None:
        """Move each human one step, in any of eight directions, up the zombies' field."""
        self._human_list = [
            self.__best_move(cell, self.eight_neighbors(*cell), field, max)
            for cell in self._human_list
        ]

    def move_zombies(self, field: Field) -> None:
        """Move each zombie one step, in any of four directions, down the humans' field."""
        self._zombie_list = [
            self.__best_move(cell, self.four_neighbors(*cell), field, min)
            for cell in self._zombie_list
        ]

    def __best_move(
        self, here: Cell, neighbors: list[Cell], field: Field, pick: Callable[[Iterable[int]], int]
    ) -> Cell:
        """Stay unless an open neighbour is better, and choose among the best at random."""
        choices = [here, *(cell for cell in neighbors if self.is_empty(*cell))]
        best = pick(field[row][col] for row, col in choices)
        ties = [(row, col) for row, col in choices if field[row][col] == best]
        return here if here in ties else random.choice(ties)

    def __cells_of(self, entity_type: str | int) -> list[Cell]:
        # The course's later edition numbers the types.
        if entity_type in (ZOMBIE, 7):
            return list(self.zombies())
        if entity_type in (HUMAN, 6):
            return list(self.humans())
        if entity_type in (OBSTACLE, 5):
            rows, cols = range(self._grid_height), range(self._grid_width)
            return [(row, col) for row in rows for col in cols if not self.is_empty(row, col)]
        raise InvalidInput(
            f"entity_type must be HUMAN, ZOMBIE or OBSTACLE, not {brief(entity_type)}"
        )

    def __on_grid(self, what: str, cells: Iterable[Cell] | None) -> list[Cell]:
        checked = [] if cells is None else [(row, col) for row, col in cells]
        for row, col in checked:
            if not (0 <= row < self._grid_height and 0 <= col < self._grid_width):
                raise InvalidInput(
                    f"the {what} at ({row}, {col}) is off the {self._grid_height} × "
                    f"{self._grid_width} grid: a cell is (row, col), counted from 0"
                )
        return checked

    def __has_usual_moves(self) -> bool:
        """The kernel cannot follow a subclass that has its own idea of neighbours or walls."""
        kind = type(self)
        return kind.four_neighbors is Grid.four_neighbors and kind.is_empty is Grid.is_empty


class Apocalypse(Zombie):
    """The same simulation, under the name that the course's later edition gives it.

    >>> Apocalypse(1, 3, human_list=[(0, 2)]).compute_distance_field(6)
    [[2, 1, 0]]
    """


def _field_by_kernel(cells: list[list[int]], sources: list[Cell], far: int) -> Field:
    """Do the same search with `brushfire.distance_field`."""
    import numpy as np

    from brushfire import grid

    passable = np.array(cells) == EMPTY
    rows, cols = np.array(sources).T
    passable[rows, cols] = True  # the search starts from a source even if it is in a wall
    distances = grid.distance_field(grid.Grid(passable=passable), sources).distances
    field: Field = np.minimum(distances, far).tolist()
    return field

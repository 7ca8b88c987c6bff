"""A spreading fire, which is breadth-first search made visible."""

from collections.abc import Iterator

from brushfire.course.poc_grid import EMPTY, FULL, Cell, Grid
from brushfire.course.poc_queue import Queue
from brushfire.course.poc_stack import Stack

__all__ = ["EMPTY", "FULL", "WildFire"]


class WildFire(Grid):
    """A grid where full is burnt. Its boundary holds the burning cells that have yet to spread.

    The boundary is a new queue unless you give one. Give a stack, and the fire runs depth-first.

    >>> fire = WildFire(2, 3)
    >>> fire.set_full(0, 0)
    >>> fire.enqueue_boundary(0, 0)
    >>> fire.update_boundary()
    >>> list(fire.fire_boundary())
    [(1, 0), (0, 1)]
    """

    def __init__(
        self, grid_height: int, grid_width: int, queue: Queue[Cell] | Stack[Cell] | None = None
    ) -> None:
        super().__init__(grid_height, grid_width)
        self._fire_boundary = Queue() if queue is None else queue

    def clear(self) -> None:
        """Put the fire out, and make every cell unburnt."""
        super().clear()
        self._fire_boundary.clear()

    def enqueue_boundary(self, row: int, col: int) -> None:
        """Add a cell to the boundary. This does not mark it as burnt."""
        if hasattr(self._fire_boundary, "enqueue"):
            self._fire_boundary.enqueue((row, col))
        else:
            self._fire_boundary.push((row, col))

    def dequeue_boundary(self) -> Cell:
        """Remove and return the next cell of the boundary."""
        if hasattr(self._fire_boundary, "dequeue"):
            return self._fire_boundary.dequeue()
        return self._fire_boundary.pop()

    def boundary_size(self) -> int:
        """Return the number of cells in the boundary."""
        return len(self._fire_boundary)

    def fire_boundary(self) -> Iterator[Cell]:
        """Yield the cells of the boundary, oldest first."""
        yield from self._fire_boundary

    def update_boundary(self) -> None:
        """Take one cell from the boundary, and set its unburnt neighbours alight."""
        for neighbor in self.four_neighbors(*self.dequeue_boundary()):
            if self.is_empty(*neighbor):
                self.set_full(*neighbor)
                self.enqueue_boundary(*neighbor)

"""The view of a learner's Game of Life."""

import numpy as np
from numpy.typing import NDArray

from brushfire.formats.scene import Cells
from brushfire.runtime.checks import one_of
from brushfire.studio.protocol import Message
from brushfire.studio.views.learner import Learner


class LearnerLife(Learner):
    """A `GameOfLife`."""

    def update(self) -> None:
        self.obj.update_gol()

    def paint(self, tool: str, cells: Cells) -> None:
        self.fill(cells, one_of("tool", tool, ("draw", "erase")) == "draw")

    def census(self) -> tuple[int, ...]:
        return (int(np.count_nonzero(~self.empty_cells())),)

    def read(self, is_empty: NDArray[np.bool_]) -> Message:
        board = [0, 0, *self.shape]
        return {"board": board, "window": [*board, 1], "alive": (~is_empty).view(np.uint8)}

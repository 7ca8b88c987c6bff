"""The view of a learner's wildfire class."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from brushfire.formats.scene import Cells
from brushfire.runtime.checks import brief
from brushfire.studio.protocol import Message
from brushfire.studio.views.learner import Learner
from brushfire.studio.views.wildfire import BURNING, COLD


class LearnerWildfire(Learner):
    """A `WildFire`, of which a step takes one cell from the boundary."""

    LISTS: ClassVar = {"fire_boundary": "enqueue_boundary"}

    def update(self) -> None:
        if self.obj.boundary_size():
            self.obj.update_boundary()

    def ending(self) -> str | None:
        try:
            is_burning = self.call(self.obj.boundary_size)
        except Exception:  # the next step will meet it too, and report it
            return None
        return None if is_burning else "The boundary is empty. Ignite a cell."

    def clear(self) -> None:
        self.obj.clear()
        for _ in range(self.obj.boundary_size()):
            self.obj.dequeue_boundary()

    def paint(self, tool: str, cells: Cells) -> None:
        for row, col in cells.tolist():
            if self.obj.is_empty(row, col):
                self.obj.set_full(row, col)
                self.obj.enqueue_boundary(row, col)

    def read(self, is_empty: NDArray[np.bool_]) -> Message:
        shades = np.where(is_empty, 0, COLD).astype(np.uint8)
        boundary = self.listing("fire_boundary")
        shades[boundary.cells[:, 0], boundary.cells[:, 1]] = BURNING
        burnt = int(np.count_nonzero(shades == COLD))
        parts: Message = {"terrain": np.ones_like(shades), "shade": shades, "burnt": burnt}
        if boundary.fault or boundary.strays:
            parts["trouble"] = boundary.fault or {
                "error": f"fire_boundary() gave {brief(boundary.strays[0])}, which is off the grid"
            }
        return parts

    def census(self) -> tuple[int, ...]:
        return (len(self.listing("fire_boundary")),)

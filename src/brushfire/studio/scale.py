"""How the page measures a map: in cells or, if it has a place in the world, on the ground."""

from brushfire.grid import Grid
from brushfire.studio.protocol import Message


class Scale:
    """`factor` turns one of the grid's distances into the page's. A grid with a `spacing` measures
    on the ground already, and any other in cells.
    """

    def __init__(self, grid: Grid) -> None:
        self.frame, self._grid = grid.frame, grid
        self.factor = self.frame.resolution if self.frame and not grid.spacing else 1

    def parts(self, is_priced: bool) -> Message:
        """Return the `unit` of distances, those of lengths and of x and y, and a cell's side.

        Where ground `is_priced`, a distance is a length times a cost.
        """
        frame, spacing = self.frame, self._grid.spacing
        ground = (frame.length_unit or "units") if frame else ""
        return {
            "unit": f"cost·{ground}" if ground and is_priced else ground,
            "lengthUnit": ground or ("units" if spacing else "cells"),
            "isPriced": is_priced,
            "placeUnit": frame.unit if frame else "",
            "cellLength": self.factor * min(spacing or (1,)),
        }

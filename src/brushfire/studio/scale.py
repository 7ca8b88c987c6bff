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

    def parts(self) -> Message:
        """Return the `unit` of distances, that of x and y, and the length of a cell's side."""
        grid, place_unit = self._grid, self.frame.unit if self.frame else ""
        is_priced = grid.spacing and grid.cost is not None  # a raster's costs are no lengths
        return {
            "unit": self.frame.length_unit if self.frame and not is_priced else "",
            "placeUnit": place_unit,
            "cellLength": self.factor * min(grid.spacing or (1,)),
        }

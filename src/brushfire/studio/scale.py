"""How the page measures a map: in cells or, if it has a place in the world, on the ground."""

from typing import Any

from brushfire.grid import Frame, Grid
from brushfire.grid.ground.globe import TURNS
from brushfire.runtime.checks import brief, one_of
from brushfire.runtime.errors import InvalidInput
from brushfire.studio.protocol import Message

_UNITS = ("m", "ft", "km", *TURNS, "")


def saved_world(frame: Frame | None) -> Message:
    """Return the part of a scene's `display` that holds its map's place in the world."""
    return {"world": {"transform": list(frame.transform), "unit": frame.unit}} if frame else {}


class Scale:
    """`factor` turns one of the grid's distances into the page's. A grid with a `spacing` measures
    on the ground already, and any other in cells.
    """

    def __init__(self, grid: Grid, world: Any) -> None:
        self.frame, self._grid = None, grid
        if world is not None:
            if not isinstance(world, dict) or not isinstance(world.get("transform"), list):
                raise InvalidInput(f"world must have a transform and a unit, not {brief(world)}")
            unit = one_of("the world's unit", world.get("unit", "m"), _UNITS)
            self.frame = Frame.of_raster(world["transform"], grid.shape[0], unit)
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

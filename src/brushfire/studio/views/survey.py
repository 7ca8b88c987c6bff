"""A field from the Map view's sources, and what it says of a cell."""

import math
from functools import cached_property

import numpy as np

from brushfire.formats.scene import Cells
from brushfire.grid import Field, Grid, Path, distance_field, find_path
from brushfire.grid.grid import network_of
from brushfire.grid.routing.any_angle import cost_as_legs
from brushfire.studio.protocol import Message
from brushfire.studio.views.ground import Cell

FIELD_DEFAULTS = {"limit": None, "toward": False, "start_values": None}


class Survey:
    """It holds until the grid is edited. Costs that go to the page are multiplied by `factor`."""

    def __init__(self, grid: Grid, sources: Cells, options: Message, factor: float) -> None:
        self.grid, self._sources, self._factor = grid, sources, factor
        self._options = {name: options[name] for name in FIELD_DEFAULTS}
        self.field = distance_field(grid, sources, **self._options)

    @cached_property
    def _unlimited(self) -> Field:
        if self._options["limit"] is None:
            return self.field
        options: Message = self._options | {"limit": None}
        return distance_field(self.grid, self._sources, **options)

    def why_unreached(self, cell: Cell) -> str:
        """Say what keeps the field from a cell of floor."""
        if not len(self._sources):
            return "no source"
        if not self.grid.passable[cell]:
            return "outside the maze"
        return "beyond the limit" if math.isfinite(self._unlimited[cell]) else "no way"

    def to_nearest(self, goals: Cells, any_angle: bool) -> Message:
        """Return the nearest `goal`, and the `path` to it with its figures or else `whyNot`."""
        at = tuple(goals.T)
        field = self.field if self.field.reached[at].any() else self._unlimited
        row, col = goal = goals[field.distances[at].argmin()].tolist()
        if (path := self.field.path((row, col))) is None:
            return {"goal": goal, "whyNot": self.why_unreached((row, col))}
        parts = {
            "goal": goal,
            "path": np.asarray(path, np.int16),
            "goalCost": path.cost * self._factor,
            "goalLength": path.length,
        }
        return parts | self._at_any_angle(path) if any_angle else parts

    def _at_any_angle(self, path: Path) -> Message:
        """Return the `route` in straight legs between a path's ends, and both priced as legs."""
        route = find_path(self.grid, path[0], path[-1], any_angle=True)
        assert route is not None
        return {
            "route": np.asarray(route, np.int16),
            "routeCost": route.cost * self._factor,
            "routeLength": route.length,
            "costAsLegs": cost_as_legs(network_of(self.grid), np.asarray(path)) * self._factor,
        }

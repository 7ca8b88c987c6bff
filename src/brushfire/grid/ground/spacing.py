"""Decides whether plain sizes can measure a map's cells, or whether it needs a `Surface`."""

import math
from functools import lru_cache
from typing import Any

from brushfire.grid.cells.layout import Cell
from brushfire.grid.ground.frame import Frame
from brushfire.grid.ground.globe import TURNS, Globe, read_crs
from brushfire.grid.ground.surface import EVEN, Surface
from brushfire.runtime.errors import InvalidInput

TRUE_ENOUGH = 0.005
"""A projection whose lengths are all this near to those on the ground is taken at its word."""


class Spacing(tuple[float, ...]):
    """The `spacing` of cells that differ: the size of the middle one, and the surface of them all.

    A grid that is given another's `spacing` so measures as that one does.
    """

    surface: Surface

    def __repr__(self) -> str:
        return f"<Spacing on the ground, {tuple(self)} in the middle>"


def surface_in(spacing: Any) -> Surface | None:
    """Return the surface that a `spacing` carries, if it does."""
    return spacing.surface if isinstance(spacing, Spacing) else None


@lru_cache(16)
def ground_spacing(frame: Frame, shape: Cell) -> tuple[float, ...]:
    """Return the `spacing` that gives a map its lengths on the ground: plain sizes, if they do."""
    a, b, _, d, e, _ = frame.transform
    if frame.unit not in TURNS and abs(a * b + d * e) > 1e-4 * math.prod(frame.cell_size):
        raise InvalidInput(
            "the raster's rotation shears its cells, which is not supported: "
            "make it north-up with gdalwarp"
        )
    if frame.crs:
        globe = read_crs(frame.crs)[1]
    else:
        globe = Globe(frame.unit) if frame.unit in TURNS else None
    if globe is None:
        return frame.cell_size
    surface = Surface(frame, shape, globe)
    if surface.is_whole and not any(surface.wraps):
        if frame.unit not in TURNS and surface.error(frame.cell_size) <= TRUE_ENOUGH:
            return frame.cell_size
        if surface.error(surface.middle) <= EVEN / 2:
            return surface.middle
    spacing = Spacing(surface.middle)
    spacing.surface = surface
    return spacing

"""A raster's place in the world, and the size of its cells on the ground."""

from collections.abc import Sequence

from brushfire.formats.maps.source import Array, MapFile
from brushfire.formats.remedies import NeedsOption, Option
from brushfire.grid import Frame, Grid
from brushfire.grid.ground.globe import read_crs
from brushfire.grid.ground.spacing import ground_spacing
from brushfire.runtime.errors import InvalidInput


def placed(
    file: MapFile,
    passable: Array,
    cost: Array | None,
    transform: Sequence[float] | None,
    crs: str | None,
) -> Grid:
    """Return a raster's grid. `transform` is as in `Frame.of_raster`, and `crs` is WKT."""
    if transform is None:
        return file.grid(passable, cost=cost)
    crs, (height, width) = (crs or "").strip() or None, passable.shape
    is_told = "spacing" in file.rules
    remedy = f", or measure the map as flat, with a cell's size as {Option('spacing')}"
    try:
        unit = read_crs(crs)[0] if crs else ""
    except InvalidInput as error:
        if not is_told:
            raise file.error(NeedsOption(str(error), remedy)) from None
        unit = ""
    try:
        frame = Frame.of_raster(transform, height, unit, crs, width=width)
    except InvalidInput as error:
        raise file.error(str(error)) from None
    try:
        spacing = None if is_told else ground_spacing(frame, passable.shape)
    except InvalidInput as error:
        raise file.error(NeedsOption(str(error), remedy)) from None
    return file.grid(passable, cost=cost, frame=frame, spacing=spacing)

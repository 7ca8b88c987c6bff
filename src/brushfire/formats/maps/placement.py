"""A raster's place in the world, and the size of its cells on the ground."""

import math
import re
from collections.abc import Sequence

from brushfire.formats.maps.source import Array, MapFile
from brushfire.grid import Frame, Grid
from brushfire.runtime.errors import InvalidInput

DEGREES = "°"

_GEOGRAPHIC = re.compile(r'\s*(?:COMP\w+\["[^"]*",\s*)?GEOG', re.IGNORECASE)
_UNIT = re.compile(r'UNIT\["([^"]+)"', re.IGNORECASE)
_EQUATOR, _SQUASH = 6_378_137.0, 0.00669437999014  # WGS 84's radius, and its eccentricity squared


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
    try:
        frame = Frame.of_raster(transform, len(passable), unit_of(crs), crs)
    except InvalidInput as error:
        raise file.error(str(error)) from None
    if "spacing" in file.rules:
        return file.grid(passable, cost=cost, frame=frame)
    return file.grid(
        passable, cost=cost, frame=frame, spacing=_spacing(file, frame, passable.shape)
    )


def unit_of(crs: str | None) -> str:
    """Return the unit of a coordinate system's x and y.

    >>> unit_of('GEOGCS["WGS 84"]'), unit_of('PROJCS["a",UNIT["Foot_US",0.3048]]'), unit_of(None)
    ('°', 'ft', '')
    """
    if crs and _GEOGRAPHIC.match(crs):
        return DEGREES
    name = "".join(_UNIT.findall(re.split("VERT", crs or "")[0])[-1:]).lower()
    return (
        "m" if name in ("metre", "meter", "m") else "ft" if re.search("foot|feet", name) else name
    )


def _spacing(file: MapFile, frame: Frame, shape: tuple[int, ...]) -> tuple[float, float]:
    """Return a cell's size on the ground. Degrees become metres at the map's middle latitude."""
    a, b, _, d, e, _ = frame.transform
    east = north = 1.0
    if frame.unit == DEGREES:
        latitude = math.radians(frame.to_metres(tuple((side - 1) / 2 for side in shape))[1])
        flatness = 1 - _SQUASH * math.sin(latitude) ** 2
        east = math.radians(_EQUATOR * abs(math.cos(latitude)) / flatness**0.5)
        north = math.radians(_EQUATOR * (1 - _SQUASH) / flatness**1.5)
    down, across = math.hypot(b * east, e * north), math.hypot(a * east, d * north)
    if abs(a * b * east**2 + d * e * north**2) > 1e-4 * down * across:
        raise file.error(
            "the raster's rotation shears its cells, which is not supported: "
            "make it north-up with gdalwarp"
        )
    return down, across

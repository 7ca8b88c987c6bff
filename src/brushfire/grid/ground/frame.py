"""A map's place in the world."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from brushfire.grid.ground.globe import TURNS, read_crs
from brushfire.runtime.cells import zipped
from brushfire.runtime.checks import brief, real, whole
from brushfire.runtime.errors import InvalidInput

Transform = tuple[float, float, float, float, float, float]

_FARTHEST = 1e100
_NUDGE = 1e-9  # a point typed on a boundary is in the cell that starts there, despite rounding


@dataclass(frozen=True)
class Frame:
    """Converts between cells and metres, with y upwards.

    Attributes:
        resolution: The side of a cell, in metres.
        origin: The x, y and yaw (radians, anticlockwise) of the map's bottom-left corner.
        height: The map's number of rows.
        unit: What x and y are measured in, where a raster's are not metres: `"ft"`, `"°"`, or
            `""` if its file does not say.
        crs: A raster's coordinate system, as WKT.

    >>> frame = Frame(0.5, origin=(-1.0, 2.0, 0.0), height=4)
    >>> frame.to_metres((3, 0)), frame.to_cell((0.1, 3.9))
    ((-0.75, 2.25), (0, 2))
    >>> frame.to_cell(frame.to_metres([(3, 0), (1, 5)]))
    array([[3, 0],
           [1, 5]])
    """

    resolution: float
    origin: tuple[float, float, float]
    height: int
    unit: str = field(default="m", repr=False)
    crs: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "resolution", positive("resolution", self.resolution))
        object.__setattr__(self, "origin", coordinates("origin", self.origin, "x", "y", "yaw"))
        object.__setattr__(self, "height", whole("height", self.height, 1))

    @staticmethod
    def of_raster(
        transform: Sequence[float],
        height: int,
        unit: str | None = None,
        crs: Any = None,
        *,
        width: int | None = None,
    ) -> "Frame":
        """Return the frame of a raster, whose cells may be oblong, and whose rows may run north.

        `crs` is whatever pyproj takes. It decides the `unit`, which without one is metres.
        Longitudes are found modulo 360: within half a turn of the raster's middle or, if its
        `width` is not given, within a turn of its first column.

        >>> Frame.of_raster((10, 0, 500, 0, -20, 900), height=3).to_metres((0, 0))
        (505.0, 890.0)
        """
        a, b, c, d, e, f = coordinates("transform", tuple(transform)[:6], *"abcdef")
        positive("a cell's area", abs(a * e - b * d))
        origin = (c + b * height, f + e * height, math.atan2(d, a))
        crs = crs.to_wkt() if hasattr(crs, "to_wkt") else str(crs) if crs else None
        if unit is None:
            unit = read_crs(crs)[0] if crs else "m"
        if width is None:
            middle = c + math.copysign(TURNS.get(unit, 0) / 2, a)
        else:
            middle = c + (a * whole("width", width, 1) + b * height) / 2
        return _RasterFrame(math.hypot(a, d), origin, height, unit, crs, (a, b, c, d, e, f), middle)

    @property
    def length_unit(self) -> str:
        """What lengths on the ground are measured in: `unit`, or metres if that is an angle."""
        return "m" if self.unit in TURNS else self.unit

    @property
    def transform(self) -> Transform:
        """`(a, b, c, d, e, f)`, as in rasterio.

        A cell's first corner is at x = a·col + b·row + c, y = d·col + e·row + f.
        """
        cos, sin = (self.resolution * part(self.origin[2]) for part in (math.cos, math.sin))
        x, y = self._point(0, 0)
        return cos, sin, x, sin, -cos, y

    @property
    def cell_size(self) -> tuple[float, float]:
        """The distance from one row to the next, and from one column to the next."""
        return self.resolution, self.resolution

    @overload
    def to_metres(self, cell: tuple[float, ...]) -> tuple[float, float]: ...
    @overload
    def to_metres(self, cell: ArrayLike) -> Any: ...
    def to_metres(self, cell: Any) -> Any:
        """Return the `(x, y)` of a cell's centre or, for n cells, an n×2 array."""
        cell = zipped(cell, 2, "cell")
        if (cells := _many("cells", cell, "(row, col)")) is not None:
            return np.stack(self._point(cells[..., 0] + 0.5, cells[..., 1] + 0.5), axis=-1)
        row, col = coordinates("cell", cell, "row", "col")
        return self._point(row + 0.5, col + 0.5)

    @overload
    def to_cell(self, point: tuple[float, ...]) -> tuple[int, int]: ...
    @overload
    def to_cell(self, point: ArrayLike) -> Any: ...
    def to_cell(self, point: Any) -> Any:
        """Return the cell that holds an `(x, y)`, on the map or off it, or n cells for n points."""
        if (points := _many("points", point, "(x, y)")) is not None:
            cells = np.stack(self._cell(points[..., 0], points[..., 1]), axis=-1)
            return cells.clip(-(2**62), 2**62).astype(np.int64)
        row, col = self._cell(*coordinates("point", point, "x", "y"))
        return int(row), int(col)

    def _point(self, row: Any, col: Any) -> tuple[Any, Any]:
        x, y, yaw = self.origin
        across, up = col * self.resolution, (self.height - row) * self.resolution
        cos, sin = math.cos(yaw), math.sin(yaw)
        return x + across * cos - up * sin, y + across * sin + up * cos

    def _cell(self, x: Any, y: Any) -> tuple[Any, Any]:
        x, y, yaw = x - self.origin[0], y - self.origin[1], self.origin[2]
        across, up = x * math.cos(yaw) + y * math.sin(yaw), y * math.cos(yaw) - x * math.sin(yaw)
        return self.height - 1 - _floor(up / self.resolution), _floor(across / self.resolution)


@dataclass(frozen=True, repr=False)
class _RasterFrame(Frame):
    """It keeps the file's own numbers, so that a result lies exactly over its source."""

    _affine: Transform = (1, 0, 0, 0, -1, 0)
    _middle: float = field(default=0, compare=False)

    @property
    def transform(self) -> Transform:
        return self._affine

    @property
    def cell_size(self) -> tuple[float, float]:
        return math.hypot(self._affine[1], self._affine[4]), self.resolution

    def _point(self, row: Any, col: Any) -> tuple[Any, Any]:
        a, b, c, d, e, f = self._affine
        return a * col + b * row + c, d * col + e * row + f

    def _cell(self, x: Any, y: Any) -> tuple[Any, Any]:
        a, b, c, d, e, f = self._affine
        if turn := TURNS.get(self.unit):  # a longitude on the seam belongs to the first column
            lap = math.copysign(turn, a)
            x = x - lap * (((x - self._middle + _NUDGE * a) / lap + 0.5) // 1)
        x, y, area = x - c, y - f, a * e - b * d
        return _floor((a * y - d * x) / area), _floor((e * x - b * y) / area)

    def __repr__(self) -> str:
        return f"Frame.of_raster({self._affine}, height={self.height}, unit={self.unit!r})"


def _floor(cells: Any) -> Any:
    return (cells + _NUDGE) // 1


def _many(name: str, value: Any, form: str) -> NDArray[np.float64] | None:
    """Return an array of pairs, or `None` for what is meant as one pair."""
    try:
        array = np.asarray(value, np.float64)
    except (TypeError, ValueError, OverflowError):
        return None
    if array.ndim < 2:
        return None if array.size else array.reshape(0, 2)
    if array.shape[-1] != 2 or not (np.abs(array) <= _FARTHEST).all():
        raise InvalidInput(f"{name} must be finite {form} pairs, not {brief(value)}")
    return array


def coordinates(name: str, value: Any, *parts: str) -> tuple[float, ...]:
    """Return `value` as floats, provided that it has a finite number for each part."""
    try:
        pairs = list(zip(parts, value, strict=True))
    except (TypeError, ValueError):
        raise InvalidInput(f"{name} must be ({', '.join(parts)}), not {brief(value)}") from None
    return tuple(
        real(f"the {name}'s {part}", number, -_FARTHEST, _FARTHEST) for part, number in pairs
    )


def positive(name: str, value: Any) -> float:
    """Return `value` as a float, provided that it is a usable length."""
    if (number := real(name, value)) < 1e-100:
        raise InvalidInput(f"{name} must be above 0, not {brief(value)}")
    return number

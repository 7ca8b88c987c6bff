"""A map's place in the world."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from brushfire.runtime.checks import brief, real, whole
from brushfire.runtime.errors import InvalidInput


@dataclass(frozen=True)
class Frame:
    """Converts between cells and metres, with y upwards.

    Attributes:
        resolution: The side of a cell, in metres.
        origin: The x, y and yaw (radians, anticlockwise) of the map's bottom-left corner.
        height: The map's number of rows.

    >>> frame = Frame(0.5, origin=(-1.0, 2.0, 0.0), height=4)
    >>> frame.to_metres((3, 0)), frame.to_cell((0.1, 3.9))
    ((-0.75, 2.25), (0, 2))
    """

    resolution: float
    origin: tuple[float, float, float]
    height: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "resolution", positive("resolution", self.resolution))
        object.__setattr__(self, "origin", coordinates("origin", self.origin, "x", "y", "yaw"))
        object.__setattr__(self, "height", whole("height", self.height, 1))

    def to_metres(self, cell: Sequence[float]) -> tuple[float, float]:
        """Return the `(x, y)` of a cell's centre."""
        row, col = coordinates("cell", cell, "row", "col")
        x, y, yaw = self.origin
        across, up = (col + 0.5) * self.resolution, (self.height - row - 0.5) * self.resolution
        cos, sin = math.cos(yaw), math.sin(yaw)
        return x + across * cos - up * sin, y + across * sin + up * cos

    def to_cell(self, point: Sequence[float]) -> tuple[int, int]:
        """Return the cell that holds an `(x, y)`. It may lie outside the map."""
        x, y = coordinates("point", point, "x", "y")
        x, y, yaw = x - self.origin[0], y - self.origin[1], self.origin[2]
        across, up = x * math.cos(yaw) + y * math.sin(yaw), y * math.cos(yaw) - x * math.sin(yaw)
        return self.height - 1 - self._cells(up), self._cells(across)

    def _cells(self, metres: float) -> int:
        # A point typed on a boundary belongs to the cell that starts there, whatever the rounding.
        return math.floor(metres / self.resolution + 1e-9)


def coordinates(name: str, value: Any, *parts: str) -> tuple[float, ...]:
    """Return `value` as floats, provided that it has a finite number for each part."""
    try:
        pairs = list(zip(parts, value, strict=True))
    except (TypeError, ValueError):
        raise InvalidInput(f"{name} must be ({', '.join(parts)}), not {brief(value)}") from None
    return tuple(real(f"the {name}'s {part}", number, -1e100, 1e100) for part, number in pairs)


def positive(name: str, value: Any) -> float:
    """Return `value` as a float, provided that it is a usable length."""
    if (number := real(name, value)) < 1e-100:
        raise InvalidInput(f"{name} must be above 0, not {brief(value)}")
    return number

"""How the user measures a map, and lengths and places in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from brushfire.cli.maps.positions import Cell, spell, spell_metres
from brushfire.runtime.checks import real
from brushfire.runtime.errors import InvalidInput

if TYPE_CHECKING:
    from brushfire.grid import Grid

MetresOption = Annotated[
    bool,
    typer.Option(
        "--metres",
        "--meters",
        "--xy",
        help="On a ROS map or a raster: positions are X,Y, and lengths are metres.",
    ),
]
_UNIT_NAMES = {"m": "metres", "ft": "feet", "km": "kilometres", "": "map units"}


@dataclass(frozen=True)
class Units:
    """How the user measures a map: as its grid does or, with `metres`, by its frame.

    A grid measures in cells, unless it has a `spacing`.
    """

    grid: "Grid"
    metres: bool

    def __post_init__(self) -> None:
        if self.metres and self.grid.frame is None:
            raise InvalidInput(
                "--metres needs a map with a scale: give the YAML file of a ROS map, or a raster"
            )

    @property
    def symbol(self) -> str:
        """The unit of lengths on the ground. The cells of a raster in degrees have metres."""
        return self.grid.frame.length_unit if self.grid.frame else ""

    @property
    def name(self) -> str:
        is_ground = self.metres or self.grid.spacing
        return _UNIT_NAMES.get(self.symbol, self.symbol) if is_ground else "cells"

    @property
    def ground(self) -> float:
        """The length on the ground of the grid's own unit."""
        return self.grid.frame.resolution if self.grid.frame and not self.grid.spacing else 1

    @property
    def scale(self) -> float:
        """The user's measure of the grid's own unit."""
        return self.ground if self.metres else 1

    def for_grid(self, flag: str, length: float, least: float | None = None) -> float:
        """Return a length that the user gave. Rounding keeps 0.15 m at exactly 3 cells of 5 cm."""
        length = real(flag, length, least)
        return round(length / self.scale, 9) if self.metres else length

    def length(self, length: float) -> str:
        """Return one of the grid's lengths in words, with its metres if the map has a scale."""
        if self.grid.frame is None:
            return figure(length)
        metres = f"{figure(length * self.ground)} {self.symbol}".rstrip()
        return metres if self.metres or self.grid.spacing else f"{figure(length)} ({metres})"

    def distance(self, value: float) -> str:
        """Return a field's value in words. On a map with a scale and costs it is no length."""
        is_priced = (self.grid.spacing or self.grid.frame) and self.grid.cost is not None
        return f"cost {figure(value * self.scale)}" if is_priced else self.length(value)

    def place(self, cell: Cell) -> str:
        """Return a position in words, with its x and y if the map has a frame."""
        if self.grid.frame is None:
            return spell(cell)
        point = f"{spell_metres(cell, self.grid)} {self.grid.frame.unit}".rstrip().replace(
            " °", "°"
        )
        return f"{point} (cell {spell(cell)})" if self.metres else f"{spell(cell)} ({point})"

    def places(self, cells: Sequence[Cell], noun: str) -> str:
        """Return one position in words, or else count them."""
        return self.place(cells[0]) if len(cells) == 1 else f"{len(cells):,} {noun}"


def figure(value: float) -> str:
    """Return a length to a sensible precision.

    >>> figure(1200), figure(2 ** 0.5), figure(1e-9)
    ('1,200', '1.414', '1e-09')
    """
    if 0 < abs(value) < 0.1:
        return f"{value:.3g}"
    return f"{value + 0.0:,.3f}".rstrip("0").removesuffix(".")

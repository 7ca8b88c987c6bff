"""Where square and hexagonal cells fall among the pixels of a picture."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from brushfire.render import palette
from brushfire.render.shading import RGB, Array, Shading, share

_LARGEST_CELL = 48
_LINED_CELL = 12  # from this many pixels a cell, cells have a border
_SMALLEST_HEXAGON = 4
_HATCHED_CELL = 6
_ROW_PITCH = math.sqrt(3) / 2
_HEXAGON_HEIGHT = 2 / math.sqrt(3)


@dataclass(frozen=True)
class Tiling:
    """One layer of `rows` by `cols` cells, each `cell` pixels wide: less than one on a huge map."""

    rows: int
    cols: int
    cell: float
    hex: bool

    @classmethod
    def fitted(cls, rows: int, cols: int, hex: bool, wanted: int, most: int) -> "Tiling":
        """Choose whole pixels a cell for a side near `wanted`, or shrink to `most` pixels."""
        side = max(rows, cols)
        if side > most:
            return cls(rows, cols, 1 / math.ceil(side / most), False)
        cell = min(max(round(wanted / side), 1), _LARGEST_CELL)
        return cls(rows, cols, cell, hex and cell >= _SMALLEST_HEXAGON)

    @property
    def size(self) -> tuple[int, int]:
        """The width and height in pixels."""
        if self.hex:
            width, height = self.cols + 0.5, (self.rows - 1) * _ROW_PITCH + _HEXAGON_HEIGHT
        else:
            width, height = self.cols, self.rows
        return math.ceil(width * self.cell - 1e-6), math.ceil(height * self.cell - 1e-6)

    def centres(self, cells: Array) -> NDArray[np.float64]:
        """Return the x and y of each cell, whose last two numbers are its row and column."""
        row, col = cells[:, -2], cells[:, -1]
        if self.hex:
            x, y = col + 0.5 + row % 2 / 2, row * _ROW_PITCH + _HEXAGON_HEIGHT / 2
        else:
            x, y = col + 0.5, row + 0.5
        return np.stack([x, y], axis=-1) * self.cell

    def draw(self, shading: Shading, layer: tuple[int, ...]) -> Image.Image:
        """Return the cells of one layer."""
        if self.cell <= 1:
            return Image.fromarray(shading.shrunk(layer, round(1 / self.cell)))
        fineness = 2 if self.hex else 1  # slanted edges are smoothed by drawing at twice the size
        width, height = self.size
        y, x = np.ogrid[: height * fineness, : width * fineness]
        locate = self._hexagons if self.hex else self._squares
        row, col, is_edge = locate(*((at.astype(np.float32) + 0.5) / fineness for at in (x, y)))
        is_outside = (row < 0) | (row >= self.rows) | (col < 0) | (col >= self.cols)
        at = row.clip(0, self.rows - 1), col.clip(0, self.cols - 1)
        pixels = shading.paint(layer)[at]
        if self.cell >= _LINED_CELL:
            _darken(pixels, is_edge, 0.12)
        if self.hatches(shading) and shading.cost is not None and shading.cost_span is not None:
            dearness = share(shading.cost[layer], shading.cost_span) * shading.passable[layer]
            strength = np.where(dearness > 0, 0.12 + 0.3 * dearness, 0)
            is_stripe = (x + y) // fineness % 6 < 2
            _darken(pixels, is_stripe, strength[at][is_stripe][:, None])
        pixels[is_outside] = palette.PAPER
        return Image.fromarray(pixels).reduce(fineness)

    def hatches(self, shading: Shading) -> bool:
        """Tell whether dear ground is hatched, as it is where the colour shows something else."""
        has_both = shading.values is not None and shading.cost is not None
        return has_both and self.cell >= _HATCHED_CELL

    def _squares(self, x: Array, y: Array) -> tuple[Array, Array, Array]:
        """Return each pixel's row and column, and whether it is on its cell's border."""
        is_edge = (x % self.cell < 1) | (y % self.cell < 1)
        return (y // self.cell).astype(np.int32), (x // self.cell).astype(np.int32), is_edge

    def _hexagons(self, x: Array, y: Array) -> tuple[Array, Array, Array]:
        """As `_squares`. A pixel belongs to the nearer centre of the rows above and below it."""
        x, y = x / self.cell - 0.5, y / self.cell - _HEXAGON_HEIGHT / 2
        above = np.floor(y / _ROW_PITCH)
        candidates = []
        for row in (above, above + 1):
            col = np.round(x - row % 2 / 2)
            across, down = np.abs(x - row % 2 / 2 - col), np.abs(y - row * _ROW_PITCH)
            candidates.append((row, col, np.maximum(across, across / 2 + down * _ROW_PITCH)))
        is_above = candidates[0][2] <= candidates[1][2]
        row, col, radius = (np.where(is_above, a, b) for a, b in zip(*candidates, strict=True))
        return row.astype(np.int32), col.astype(np.int32), radius > 0.5 - 0.6 / self.cell


def _darken(pixels: RGB, where: Array, strength: float | Array) -> None:
    pixels[where] = pixels[where] * (1 - strength)

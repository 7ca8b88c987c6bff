"""The cells that a Tiled map's objects stand on and cover."""

import math
from functools import cached_property
from itertools import pairwise

import numpy as np

from brushfire.formats.maps.source import Array
from brushfire.formats.maps.tiled.document import Object
from brushfire.formats.maps.tiled.lattice import NUDGE, Box, Lattice
from brushfire.formats.maps.tiled.parsing import numbers
from brushfire.formats.maps.tiled.tilesets import Tileset
from brushfire.runtime.errors import InvalidInput

_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
_SAG = 0.002  # pixels: how far the sides that stand for a curve may stray from it
_MOST_SIDES = 2000  # in a quarter of a circle


class Shape:
    """An object where Tiled draws it, in a layer with an `offset` on the screen."""

    def __init__(self, source: Object, offset: Array, lattice: Lattice) -> None:
        if source.tileset and source.tileset.fault:
            raise InvalidInput(
                f"a tile object's place depends on its tileset: {source.tileset.fault}"
            )
        self._source, self._offset, self._lattice = source, offset, lattice
        self._size = numbers(source.node, "width", "height") * (source.shape != "point")
        angle = math.radians(numbers(source.node, "rotation")[0])  # clockwise, on the screen
        self._turn = np.array(
            [[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]]
        )

    @cached_property
    def outline(self) -> Array:
        """Its corners. A closed shape ends where it began."""
        shape, size = self._source.shape, self._size
        if tileset := self._source.tileset:
            corner, size, shift = self._picture(tileset)
            return self._placed(corner + shift + _SQUARE * size)
        if shape in ("polygon", "polyline"):
            points = [numbers(each, "x", "y") for each in self._source.node[shape]]
            return self._placed(np.array(points + points[: shape == "polygon" or len(points) < 2]))
        if shape in ("ellipse", "capsule"):
            radii = size / 2 if shape == "ellipse" else np.sign(size) * abs(size).min() / 2
            return self._placed(_rounded(size, radii))
        return self._placed(_SQUARE * size, is_upright=shape == "text")

    def mark(self) -> tuple[int, int]:
        """Return its own cell: at its x and y, or in the top-left corner of its box."""
        row, col = (self._foot() if self._stands else self._lattice.cells(self._spot()))[0].tolist()
        return row, col

    def covered(self, box: Box) -> Array:
        """Return the cells whose middles it covers, or else those that it passes through.

        A line along an edge takes the cells to its right, or below it.
        """
        lattice, outline = self._lattice, self.outline
        beyond = box[0] - 2, box[1] - 2, box[2] + 2, box[3] + 2  # its middles may be off the map
        if self._stands:
            return self._foot()
        if (line := self._line(box)) is not None:
            if len(cells := _along(line, lattice, box)):
                return cells
        elif len(cells := lattice.within(outline, beyond)):
            return cells
        cells = lattice.entered(outline, box, NUDGE)
        return cells if len(cells) else lattice.cells(outline[:1])

    def _line(self, box: Box) -> Array | None:
        """Return it as a line, if it is one, or is a thin rectangle astride an edge."""
        lattice, source = self._lattice, self._source
        if self._is_line:
            ends = self.outline[np.lexsort(self.outline.T)[[0, -1]]]
            return self.outline if source.shape == "polyline" else ends
        thickness, length = np.sort(abs(self._size))
        is_thin = 0 < thickness < min(length, lattice.size.min()) / 2
        if not is_thin or source.shape != "rectangle" or source.tileset:
            return None
        spine = self._placed(np.where(abs(self._size) == length, [[0], [1]], 0.5) * self._size)
        is_astride = length >= lattice.size.min() and not len(
            lattice.entered(spine, box, lattice.edge)
        )
        return spine if is_astride else None

    @property
    def _is_line(self) -> bool:
        """Whether it has length but no inside."""
        x, y = (self.outline - self.outline[0]).T
        if self._stands or not (x.any() or y.any()):
            return False
        is_flat = np.abs(x[:-1] * y[1:] - x[1:] * y[:-1]).max() < NUDGE
        return self._source.shape == "polyline" or bool(is_flat)

    @property
    def _stands(self) -> bool:
        """Whether it is an upright picture on slanted ground, which has only one cell under it."""
        return self._lattice.is_isometric and self._source.tileset is not None

    def _foot(self) -> Array:
        """Return the cell above the foot of its picture. Offsets move it as they move a tile."""
        assert self._source.tileset
        corner, size, shift = self._picture(self._source.tileset)
        foot = corner + size * (0.5, 1) - (0, NUDGE)
        point = numbers(self._source.node, "x", "y") + self._lattice.from_screen(foot @ self._turn)
        cell = self._lattice.cells(point[np.newaxis])
        return self._lattice.moved(cell, self._offset + shift @ self._turn)

    def _spot(self) -> Array:
        if self._source.tileset:
            corners = self.outline[[0, 2]]
        elif self._size.any() and self._source.shape not in ("polygon", "polyline"):
            corners = self._placed(_SQUARE[[0, 2]] * self._size, self._source.shape == "text")
        else:
            return self._placed(np.zeros((1, 2)))
        if self._lattice.shifted is not None:  # no hexagon holds the corner of the box round it
            return np.asarray(corners.mean(axis=0, keepdims=True))
        return np.asarray(corners[:1] + NUDGE * np.sign(corners[1] - corners[0]))

    def _picture(self, tileset: Tileset) -> tuple[Array, Array, Array]:
        """Return the top-left corner and the size of its tile's picture, and the tile offset."""
        header = tileset.header
        natural = self._lattice.tile
        for stated in (
            numbers(header, "tilewidth", "tileheight"),
            numbers(self._source.tile.size, "width", "height"),
        ):
            natural = np.where(stated > 0, stated, natural)
        size = np.where(self._size != 0, self._size, natural)
        scale = size / natural
        if header.get("fillmode") == "preserve-aspect-fit":
            scale = scale.min()
        alignment = header.get("objectalignment", "unspecified")
        if alignment == "unspecified":
            alignment = "bottom" if self._lattice.is_isometric else "bottomleft"
        middle = (0.5 - _anchor(alignment)) * size
        shift = numbers(header.get("tileoffset", {}), "x", "y") * scale
        return middle - natural * scale / 2, natural * scale, shift

    def _placed(self, points: Array, is_upright: bool = False) -> Array:
        """Turn points about its x and y. Upright ones are measured on the screen already."""
        lattice = self._lattice
        on_screen = (points if is_upright else points @ lattice.view) @ self._turn + self._offset
        placed = numbers(self._source.node, "x", "y") + lattice.from_screen(on_screen)
        return np.asarray(placed.round(6))  # or a right angle would not be quite right


def _along(line: Array, lattice: Lattice, box: Box) -> Array:
    """Return the cells that a line enters or, along an edge, those to its right or below it."""
    found, is_closed = [], (line[0] == line[-1]).all()
    for number, segment in enumerate(map(np.array, pairwise(line))):
        found.append(lattice.entered(segment, box, lattice.edge))
        x, y = abs(segment[1] - segment[0])
        # A straight line may pass through one hexagon, and then along the edge of the next.
        if (x or y) and (not len(found[-1]) or lattice.shifted is not None):
            aside = 3 * lattice.edge
            found.append(
                lattice.entered(segment + np.array([y > x, y <= x]) * aside, box, lattice.edge)
            )
            is_joint = [is_closed or number > 0, is_closed or number < len(line) - 2]
            found.append(lattice.cells(segment[is_joint] + aside))  # or a corner would leak
    return np.concatenate(found)


def _anchor(alignment: str) -> Array:
    """Return where in its box a tile object's own x and y lie."""
    across = 0 if alignment.endswith("left") else 1 if alignment.endswith("right") else 0.5
    down = 0 if alignment.startswith("top") else 1 if alignment.startswith("bottom") else 0.5
    return np.array([across, down])


def _rounded(size: Array, radii: Array) -> Array:
    """Return the outline of a box whose corners are quarters of an ellipse."""
    sides = min(int(math.sqrt(abs(radii).max() / _SAG) * 0.6) + 1, _MOST_SIDES)
    quarter = np.linspace(0, math.pi / 2, sides + 1)
    arc = size / 2 - radii + radii * np.stack([np.cos(quarter), np.sin(quarter)], 1)
    half = np.concatenate([arc, arc[::-1] * (-1, 1)])
    return np.asarray(size / 2 + np.concatenate([half, -half, half[:1]]))

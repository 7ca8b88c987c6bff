"""The cells that a Tiled map's objects stand on and cover. Points are `(x, y)` in pixels."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from brushfire.formats.maps.source import Array
from brushfire.formats.maps.tiled.document import Node
from brushfire.runtime.checks import real

Box = tuple[int, int, int, int]  # the first row and column, and those just past the last

_NUDGE = 1e-6  # pixels inwards, so that an edge on a boundary does not claim the next cell
_FARTHEST = 1e12
_SAMPLES_A_CELL = 8
_ELLIPSE_SIDES = 128


@dataclass(frozen=True)
class Lattice:
    """Where the cells lie among the pixels that place objects.

    Attributes:
        pitch: From one column to the next, and from one row to the next.
        centre: The middle of cell (0, 0), were its row not shifted.
        shifted: In a hexagonal map, the parity of the rows that are shifted right.
    """

    pitch: tuple[float, float]
    centre: tuple[float, float]
    shifted: int | None = None
    is_isometric: bool = False

    @classmethod
    def of(cls, header: Node) -> "Lattice":
        """Return a map's lattice. An isometric map measures both axes in its tiles' height."""
        width, height = (real(key, float(header[key]), 1) for key in ("tilewidth", "tileheight"))
        if header["orientation"] == "isometric":
            return cls((height, height), (height / 2, height / 2), is_isometric=True)
        if header["orientation"] == "hexagonal":
            side = real("hexsidelength", float(header.get("hexsidelength", 0)), 0)
            shifted = int(header.get("staggerindex") != "even")
            return cls((width, (height + side) / 2), (width / 2, height / 2), shifted)
        return cls((width, height), (width / 2, height / 2))

    def mark(self, node: Node) -> tuple[int, int]:
        """Return an object's own cell: at its point, or in its top-left corner."""
        if "alignment" in node and self.is_isometric:  # it stands on the cell above its foot
            point = _place(node) - _NUDGE
        elif _is_box(node):
            corners = self._outline(node | {"ellipse": False})
            inwards = corners[2] - corners[0]
            # No hexagon holds the corner of the box round it.
            share = 0.5 if self.shifted is not None else _NUDGE / math.hypot(*inwards)
            point = corners[0] + share * inwards
        else:
            point = _place(node)
        row, col = self._cells(point[np.newaxis])[0].tolist()
        return row, col

    def covered(self, node: Node, box: Box) -> Array:
        """Return the cells in `box` whose centres an object covers, or else those it crosses."""
        if "alignment" in node and self.is_isometric:
            cells = np.array([self.mark(node)])
        else:
            outline = self._outline(node)
            cells = self._within(outline, box) if "polyline" not in node else np.empty((0, 2))
            if not len(cells):
                if "polyline" not in node:
                    outline += _NUDGE * np.sign(outline.mean(axis=0) - outline)
                cells = self._crossed(outline, box)
        return np.asarray(cells[((cells >= box[:2]) & (cells < box[2:])).all(axis=1)])

    def _outline(self, node: Node) -> Array:
        """Return an object's corners. A closed shape ends where it began."""
        size = _numbers(node, "width", "height")
        if listed := node.get("polygon") or node.get("polyline"):
            points = np.array([_place(each) for each in listed + listed[: "polygon" in node]])
        elif node.get("ellipse"):
            turns = np.linspace(0, 2 * math.pi, _ELLIPSE_SIDES + 1)
            points = (1 + np.stack([np.cos(turns), np.sin(turns)], axis=1)) * size / 2
        else:
            if "alignment" in node and not size.any():
                size = 2 * np.array(self.centre)
            points = (np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) - _anchor(node)) * size
        angle = math.radians(_numbers(node, "rotation")[0])  # clockwise, about its own x and y
        cos, sin = round(math.cos(angle), 15), round(math.sin(angle), 15)
        return np.asarray(points @ [[cos, sin], [-sin, cos]] + _place(node))

    def _indent(self, rows: Array | int) -> Array:
        """Return the x of the first centre in each row."""
        return np.asarray(self.centre[0] + (rows % 2 == self.shifted) * self.pitch[0] / 2)

    def _cells(self, points: Array) -> Array:
        if self.shifted is None:
            return np.floor(points / self.pitch).astype(np.int64)[:, ::-1]
        x, y = points.T
        rows = np.floor((y - self.centre[1]) / self.pitch[1]) + np.array([[0], [1]])
        cols = np.rint((x - self._indent(rows)) / self.pitch[0])
        across = self._indent(rows) + cols * self.pitch[0] - x
        nearer = np.hypot(across, self.centre[1] + rows * self.pitch[1] - y).argmin(axis=0)
        return np.stack([np.choose(nearer, rows), np.choose(nearer, cols)], 1).astype(np.int64)

    def _within(self, outline: Array, box: Box) -> Array:
        """Scan each row's line of centres, which is inside between one crossing and the next."""
        (x0, y0), (x1, y1) = outline[:-1].T, outline[1:].T
        first, last = np.ceil((np.array([y0.min(), y0.max()]) - self.centre[1]) / self.pitch[1])
        found = [np.empty((0, 2), np.int64)]
        for row in range(max(int(first), box[0]), min(int(last), box[2])):
            y = self.centre[1] + row * self.pitch[1]
            cut = (y0 <= y) != (y1 <= y)
            crossings = np.sort(x0[cut] + (x1 - x0)[cut] * (y - y0[cut]) / (y1 - y0)[cut])
            ends = np.ceil((crossings - self._indent(row)) / self.pitch[0]).clip(box[1], box[3])
            for left, right in ends.astype(np.int64).reshape(-1, 2):
                found.append(np.stack([np.full(right - left, row), np.arange(left, right)], 1))
        return np.concatenate(found)

    def _crossed(self, outline: Array, box: Box) -> Array:
        most = 2 * max(box[2] - box[0], box[3] - box[1])
        points = [outline]
        for start, end in pairwise(outline):
            cells = min(np.abs((end - start) / self.pitch).max(), most)
            points.append(np.linspace(start, end, int(cells * _SAMPLES_A_CELL) + 2))
        return np.unique(self._cells(np.concatenate(points)), axis=0)


def _numbers(node: Node, *keys: str) -> Array:
    return np.array([real(key, float(node.get(key, 0)), -_FARTHEST, _FARTHEST) for key in keys])


def _place(node: Node) -> Array:
    return _numbers(node, "x", "y")


def _is_box(node: Node) -> bool:
    return "alignment" in node or bool(_numbers(node, "width", "height").any())


def _anchor(node: Node) -> tuple[float, float]:
    """Return where an object's own x and y lie in its box. A tile's are at its bottom left."""
    word = node.get("alignment", "topleft").replace("unspecified", "bottomleft")
    across = 0 if word.endswith("left") else 1 if word.endswith("right") else 0.5
    return across, 0 if word.startswith("top") else 1 if word.startswith("bottom") else 0.5

"""Where a Tiled map's cells lie. Points are `(x, y)` in the pixels that place its objects."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from brushfire.formats.maps.source import Array, bands
from brushfire.formats.maps.tiled.parsing import Node, numbers
from brushfire.runtime.checks import brief, real
from brushfire.runtime.errors import InvalidInput

Box = tuple[int, int, int, int]  # the first row and column, and those just past the last

NUDGE = 1e-4  # pixels: enough to settle a tie, and more than any rounding


@dataclass(frozen=True)
class Lattice:
    """The cells of a map.

    Attributes:
        tile: The size of a tile on the screen.
        size: The width and height of a cell.
        pitch: From one column to the next, and from one row to the next.
        view: A point times this is its place on the screen, which is where Tiled rotates objects
            and offsets layers.
        shifted: In a hexagonal map, the parity of the rows that are shifted right.
    """

    tile: Array
    size: Array
    pitch: Array
    view: Array = field(default_factory=lambda: np.eye(2))
    shifted: int | None = None
    is_isometric: bool = False

    @classmethod
    def of(cls, header: Node) -> "Lattice":
        """Return a map's lattice, provided that a grid can hold it."""
        tile = np.array([real(key, float(header[key]), 1) for key in ("tilewidth", "tileheight")])
        match header["orientation"]:
            case "orthogonal":
                return cls(tile, tile, tile)
            case "oblique":
                across, down = numbers(header, "skewx", "skewy") / tile[::-1]
                return cls(tile, tile, tile, np.array([[1, down], [across, 1]]))
            case "isometric":  # both axes are measured in the height of a tile
                size, slant = tile[[1, 1]], tile[0] / tile[1]
                view = np.array([[slant, 1], [-slant, 1]]) / 2
                return cls(tile, size, size, view, is_isometric=True)
            case "hexagonal" if header.get("staggeraxis") != "x":
                # Tiled halves in whole pixels, so a hexagon may be smaller than its tile.
                side = real("hexsidelength", float(header.get("hexsidelength", 0)), 0)
                half, cap = np.trunc((tile - (0, side)) / 2)
                size = np.array([2 * half, 2 * cap + side]).clip(1)
                pitch = np.array([2 * half, cap + side]).clip(1)
                return cls(tile, size, pitch, shifted=int(header.get("staggerindex") != "even"))
            case "hexagonal":
                raise InvalidInput(
                    "hexagons in staggered columns are not supported: "
                    "set the map's Stagger Axis to Y"
                )
            case other:
                name = "staggered isometric" if other == "staggered" else brief(other)
                raise InvalidInput(
                    f"the {name} layout is not supported: "
                    "use an orthogonal, isometric, oblique or hexagonal map"
                )

    @property
    def edge(self) -> float:
        """How near to the edge of a cell a line must be, to run along it."""
        return float(self.size.min() / 40)

    def from_screen(self, offsets: Array) -> Array:
        """Return the offsets in the map that look like these on the screen."""
        return np.asarray(offsets @ np.linalg.inv(self.view))

    def centres(self, cells: Array) -> Array:
        """Return the middle of each `(row, col)`."""
        points = cells[:, ::-1] * self.pitch + self.size / 2
        points[:, 0] += self._indent(cells[:, 0])
        return np.asarray(points)

    def cells(self, points: Array) -> Array:
        """Return the cell of each point. Among hexagons, Tiled takes the nearest middle."""
        if self.shifted is None:
            return np.floor(points / self.pitch).astype(np.int64)[:, ::-1]
        x, y = (points - self.size // 2).T
        rows = np.floor(y / self.pitch[1]) + np.array([[0], [1]])
        x = x - self._indent(rows)
        cols = np.floor(x / self.pitch[0] + 0.5)
        nearer = np.hypot(cols * self.pitch[0] - x, rows * self.pitch[1] - y).argmin(axis=0)
        return np.stack([np.choose(nearer, rows), np.choose(nearer, cols)], 1).astype(np.int64)

    def moved(self, cells: Array, offset: Array) -> Array:
        """Return where tiles are drawn with an offset on the screen. Half a cell is too little."""
        if not offset.any():
            return cells
        step = self.from_screen(offset)
        firsts = np.array([[0, 0], [1, 0]])  # among hexagons, even and odd rows move differently
        moves = self.cells(self.centres(firsts) + step - NUDGE * np.sign(step)) - firsts
        return np.asarray(cells + moves[cells[:, 0] % 2])

    def within(self, outline: Array, box: Box) -> Array:
        """Return the cells of `box` whose middles lie in a closed outline."""
        (x0, y0), (x1, y1) = (outline[:-1] - self.size / 2).T, (outline[1:] - self.size / 2).T
        first, last = np.ceil(np.array([y0.min(), y0.max()]) / self.pitch[1])
        found = [np.empty((0, 2), np.int64)]
        for row in range(max(int(first), box[0]), min(int(last), box[2])):
            y = row * self.pitch[1]
            cut = (y0 <= y) != (y1 <= y)
            crossings = np.sort(x0[cut] + (x1 - x0)[cut] * (y - y0[cut]) / (y1 - y0)[cut])
            ends = np.ceil((crossings - self._indent(row)) / self.pitch[0]).clip(box[1], box[3])
            for left, right in ends.astype(np.int64).reshape(-1, 2):
                found.append(np.stack([np.full(right - left, row), np.arange(left, right)], 1))
        return np.concatenate(found)

    def entered(self, line: Array, box: Box, margin: float) -> Array:
        """Return the cells near `box` that a line enters by more than `margin` pixels."""
        normals, reaches = self._sides()
        found = [np.empty((0, 2), np.int64)]
        for cells, starts, ends in self.near(line, box, 1):
            centres = self.centres(cells)
            first, last = _shares(
                (starts - centres) @ normals.T, (ends - centres) @ normals.T, reaches - margin
            )
            found.append(cells[first <= last])
        return np.concatenate(found)

    def near(self, line: Array, box: Box, reach: int) -> Iterator[tuple[Array, Array, Array]]:
        """Yield cells within `reach` of a line, each with the two ends of a segment near it."""
        corners = self.centres(np.reshape(box, (2, 2)))
        middle, half = corners.mean(axis=0), np.ptp(corners, axis=0) / 2 + 3 * self.pitch
        first, last = _shares(line[:-1] - middle, line[1:] - middle, half)
        is_near = first <= last
        starts, ends, first, last = (each[is_near] for each in (line[:-1], line[1:], first, last))
        lengths = np.abs((ends - starts) / self.pitch).max(axis=1) * (last - first)
        counts = (2 * lengths).astype(np.int64) + 2  # samples, under half a cell apart
        around = np.argwhere(np.ones((2 * reach + 1,) * 2)) - reach
        for band in bands(len(counts), 8 * len(around) * int(counts.max(initial=0))):
            which = np.arange(band.start, band.stop).repeat(counts[band])
            nth = np.arange(len(which)) - np.searchsorted(which, which)
            shares = first[which] + nth * (last - first)[which] / (counts[which] - 1)
            cells = self.cells(starts[which] + shares[:, np.newaxis] * (ends - starts)[which])
            which = which.repeat(len(around))
            yield (cells[:, np.newaxis] + around).reshape(-1, 2), starts[which], ends[which]

    def _sides(self) -> tuple[Array, Array]:
        """Return the normal of each pair of a cell's sides, and their distance from its middle."""
        if self.shifted is None:
            return np.eye(2), self.size / 2
        half, cap = self.size[0] / 2, self.size[1] - self.pitch[1]
        normals = np.array([(1, 0), (cap, half), (-cap, half)])
        normals /= np.hypot(*normals.T)[:, np.newaxis]
        return normals, np.array([half, *normals[1:, 1] * self.size[1] / 2])

    def _indent(self, rows: Array | int) -> Array:
        return np.asarray((rows % 2 == self.shifted) * self.pitch[0] / 2)


def _shares(starts: Array, ends: Array, reaches: Array) -> tuple[Array, Array]:
    """Return how far along each segment it enters and leaves the region within ±`reaches`."""
    runs = ends - starts
    runs[runs == 0] = 1e-30  # so that one which is parallel to a side is all in or all out
    limits = np.stack([-reaches - starts, reaches - starts]) / runs
    return limits.min(axis=0).max(axis=1, initial=0), limits.max(axis=0).min(axis=1, initial=1)

"""A raster as it lies on the ground, where its cells differ in size and shape."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from brushfire.grid import kernels
from brushfire.grid.cells.factors import Factors, zones_of
from brushfire.grid.cells.layout import Cell, Layout
from brushfire.grid.cells.offsets import opposite
from brushfire.grid.cells.pacing import batches
from brushfire.grid.ground.frame import Frame
from brushfire.grid.ground.globe import Globe
from brushfire.grid.kernels.shared import Array
from brushfire.runtime.errors import InvalidInput

EVEN = 0.001
"""Cells whose lengths differ by less than this share are measured alike."""

_SAMPLES = 65  # along each axis
_PROBE = 0.1  # of a cell: how far each way its scale is measured
_SHORTEST = 1e-6  # of a cell. Cells at a pole are one place, but a step must cost something
_HEADINGS = np.array([(1, 0), (0, 1), (1, 1), (1, -1)])


class Surface:
    """Measures between places given as rows and columns, which are whole at the cells' centres.

    Cells that are measured alike make a zone: a band of rows crossed with a band of columns.

    Attributes:
        middle: The height and width of a cell in the middle of the map.
        least: For each axis, a length that a change of one along it never falls below.
        wraps: Whether each axis goes right round the globe.
        is_whole: Whether every cell is on the globe.
    """

    def __init__(self, frame: Frame, shape: Cell, globe: Globe) -> None:
        self.frame, self.shape, self.globe = frame, shape, globe
        self._seams: list[float | None] = [None, None]
        lines = [np.linspace(0, side - 1, min(side, _SAMPLES)) for side in shape]
        rows, cols = np.meshgrid(*lines, indexing="ij")
        is_on = np.isfinite(self.points(rows, cols)[..., 0])
        metric = self.metric(rows, cols)
        if not (is_known := np.isfinite(metric).all(axis=-1)).any():
            raise InvalidInput(
                "the raster's coordinates lie off the globe in its coordinate system: "
                "mend the one or the other"
            )
        self.is_whole, self._sample = bool(is_on.all()), metric[is_known]
        middle = (np.array(shape)[:, None] - 1) / 2
        if np.isnan(typical := self.metric(*middle)[0]).any():
            typical = np.median(self._sample, axis=0)
        sizes = np.sqrt(typical[::2])
        self._shortest = _SHORTEST * float(sizes.max())
        self.middle = tuple(sizes.clip(self._shortest).tolist())
        down, skew, across = self._sample.T
        areas = np.sqrt(np.maximum(down * across - skew**2, 0))
        sides = (np.sqrt(side).clip(self._shortest) for side in (across, down))
        # A cell between the samples may be smaller still, and across a tear in the map there is
        # no bound at all.
        share = 0.5 if self.is_whole else 0
        self.least = tuple(max(share * (areas / side).min(), self._shortest) for side in sides)
        widths = [self._band(rows, cols, axis, is_on) for axis in range(2)]
        self._seams = [self._seam(rows, cols, axis) for axis in range(2)]
        self.wraps = tuple(seam is not None for seam in self._seams)
        self._bands = [_bands(*each) for each in zip(shape, widths, self._seams, strict=True)]

    def __deepcopy__(self, memo: Any) -> "Surface":
        return self

    def points(self, rows: Array, cols: Array) -> Array:
        """Return places as points of the globe."""
        places = []
        for line, side, seam in zip((rows, cols), self.shape, self._seams, strict=True):
            if seam is not None:
                line = line % side
                line = line + np.maximum(line - (side - 1), 0) * (seam - 1)
            places.append(line + 0.5)
        a, b, c, d, e, f = self.frame.transform
        row, col = places
        return self.globe.points(a * col + b * row + c, d * col + e * row + f)

    def metric(self, rows: Array, cols: Array) -> Array:
        """Return the E, F and G by which a small move has the length √(E·r² + 2F·r·c + G·c²)."""
        here, slopes = self.points(rows, cols), []
        for down, right in ((_PROBE, 0), (0, _PROBE)):
            after = self.points(rows + down, cols + right) - here
            before = here - self.points(rows - down, cols - right)
            either = np.where(np.isnan(after), before, after)  # at the globe's edge, there is one
            slopes.append(np.where(np.isnan(after + before), either, (after + before) / 2) / _PROBE)
        pairs = itertools.combinations_with_replacement(slopes, 2)
        return np.stack([(first * second).sum(axis=-1) for first, second in pairs], axis=-1)

    def error(self, sizes: Sequence[float]) -> float:
        """Return the most, as a share, by which plain cells of some size misjudge a length."""
        down, skew, across = (self._sample / (sizes[0] ** 2, math.prod(sizes), sizes[1] ** 2)).T
        mean, spread = (down + across) / 2, np.hypot((down - across) / 2, skew)
        scales = np.sqrt(np.maximum([mean - spread, mean + spread], 1e-300))
        return float(np.abs(1 / scales - 1).max())

    def _band(self, rows: Array, cols: Array, axis: int, is_on: Array) -> int:
        """Return how many neighbours along an axis can be measured alike."""
        if np.diff(is_on, axis=axis).any():
            return 1
        metrics = self.metric(rows, cols), self.metric(rows + (axis == 0), cols + (axis == 1))
        down, right = _HEADINGS.T
        here, there = (metric @ (down**2, 2 * down * right, right**2) for metric in metrics)
        change = np.abs(there - here) / (2 * np.maximum(here, self._shortest**2))
        rate = change.max(where=np.isfinite(change), initial=0)
        return max(int(EVEN / max(rate, 1e-15)), 1)

    def _seam(self, rows: Array, cols: Array, axis: int) -> float | None:
        """Return how many cells' widths lie from the last centre to the first, round the globe."""
        here = self.points(rows, cols)
        there = self.points(rows + _PROBE * (axis == 0), cols + _PROBE * (axis == 1))
        is_clear = np.hypot(here[..., 0], here[..., 1]) > 1e-6 * np.abs(here[..., 2])  # of a pole
        here, there = here[is_clear], there[is_clear]
        if not len(here) or not np.allclose(here[:, 2], there[:, 2], 0, self._shortest):
            return None
        turns = np.abs(np.angle((there[:, :2] @ (1, 1j)) / (here[:, :2] @ (1, 1j)))) / _PROBE
        if not 0 < turns.max() * (1 - 1e-6) <= turns.min():
            return None
        seam = round(math.tau / float(turns.mean()) - (self.shape[axis] - 1), 6)
        if seam < -0.5:
            raise InvalidInput(
                "the raster goes more than once round the globe, so it holds places twice: "
                "crop it to 360 degrees"
            )
        return seam if seam <= 1.5 else None

    def on_globe(self) -> Array:
        """Return whether each cell has a place on the globe."""
        parts = [np.isfinite(self.points(*zones)[..., 0]) for zones in self._zone_middles()]
        return np.concatenate(parts)[np.ix_(*self._bands)]

    def zones(self, layout: Layout) -> Array:
        """Return each cell's zone."""
        return zones_of(layout, self._bands)

    def zone_metrics(self) -> Array:
        """Return a row of `metric` for each zone."""
        metrics = np.concatenate([self.metric(*zones) for zones in self._zone_middles()])
        plain = self.middle[0] ** 2, 0, self.middle[1] ** 2
        return np.where(np.isnan(metrics).any(axis=-1, keepdims=True), plain, metrics).reshape(
            -1, 3
        )

    def _zone_middles(self) -> Iterator[tuple[Array, Array]]:
        """Yield the middles of the zones, a few bands of rows at a time, to be broadcast."""
        rows, cols = map(_middles, self._bands)
        for start, stop in batches(len(rows), kernels.BATCH // 8 // len(cols)):
            yield rows[start:stop, None], cols[None]

    def stretch(self, layout: Layout, offsets: Sequence[Cell], lengths: Sequence[float]) -> Factors:
        """Return what turns the `lengths` of moves into their lengths on the ground.

        A step and its reverse share one entry, so they are exactly as long as each other.
        """
        own = [offset for offset in offsets if _is_own(offset, offsets)]
        shifts = np.array([(0, 0), *own]).T
        parts = []
        for zones in self._zone_middles():
            # Most ends of steps are the starts of others, and a projection is slow to undo.
            (rows, down), (cols, right) = (
                np.unique(line.ravel() + shift[:, None], return_inverse=True)
                for line, shift in zip(zones, shifts, strict=True)
            )
            points = self.points(rows[:, None], cols[None])
            pairs = zip(
                down.reshape(len(own) + 1, -1), right.reshape(len(own) + 1, -1), strict=True
            )
            here, *ends = (points[np.ix_(*pair)] for pair in pairs)
            parts.append(np.stack([self._step(here, there).ravel() for there in ends], axis=-1))
        table = np.concatenate(parts)
        table /= [lengths[offsets.index(offset)] for offset in own]
        columns = [own.index(o) if o in own else ~own.index(opposite(o)) for o in offsets]
        return Factors(table, self.zones(layout), columns)

    def _step(self, here: Array, there: Array) -> Array:
        lengths = self.globe.distances(here, there)
        return np.where(np.isnan(lengths), np.inf, np.maximum(lengths, self._shortest))

    def step_lengths(self, cells: Array, steps: Array, offsets: Sequence[Cell]) -> Array:
        """Return the lengths that `stretch` gives to steps from some cells, one a row."""
        is_own = np.array([_is_own(tuple(step), offsets) for step in steps.tolist()], bool)[:, None]
        cells, steps = np.where(is_own, cells, cells + steps), np.where(is_own, steps, -steps)
        middles = [
            _middles(bands)[bands[line % len(bands)]]
            for bands, line in zip(self._bands, cells.T, strict=True)
        ]
        return self._step(self.points(*middles), self.points(*(middles + steps.T)))

    def pieces(self, cell: Array, leg: Array) -> tuple[Array, Array]:
        """Return the cells that a straight leg on the map crosses, and its length in each."""
        crossings = [(np.arange(count) + 0.5) / count for count in np.abs(leg) if count]
        times = np.unique(np.concatenate([(0, 1), *crossings]))
        points = self.points(*(cell + times[:, None] * leg).T)
        # The side of a cell may be off the globe. The next piece then makes up the length.
        known = np.where(np.isnan(points[:, 0]), 0, np.arange(len(points)))
        points = points[np.maximum.accumulate(known)]
        cells = np.rint(cell + (times[:-1] + times[1:])[:, None] / 2 * leg).astype(int)
        return cells % self.shape, self.globe.distances(points[:-1], points[1:])


def _is_own(offset: Cell, offsets: Sequence[Cell]) -> bool:
    """Say whether a move has an entry of its own, and does not use that of its reverse."""
    return offset > (0, 0) or opposite(offset) not in offsets


def _bands(side: int, width: int, seam: float | None) -> Array:
    """Return the band of each row or column. Those near an uneven seam are bands of their own."""
    begins = np.arange(side) % min(width, side) == 0
    if seam not in (None, 1):
        begins[:4] = begins[-3:] = True
    return np.asarray(np.cumsum(begins) - 1)


def _middles(bands: Array) -> Array:
    """Return the middle cell of each band."""
    counts = np.bincount(bands)
    return np.asarray(np.cumsum(counts) - 1 - counts // 2)

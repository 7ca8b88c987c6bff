"""How much room there is around each cell, and where a large unit fits."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from brushfire.grid import kernels
from brushfire.grid.cells.layout import Cell
from brushfire.grid.cells.offsets import ahead
from brushfire.grid.cells.pacing import batches, unsplit
from brushfire.grid.ground.spacing import surface_in
from brushfire.grid.ground.surface import Surface
from brushfire.grid.kernels.maps.clearance import spread
from brushfire.grid.kernels.shared import Array
from brushfire.grid.movement.moves import EIGHT, HEX_ROW, Moves
from brushfire.grid.movement.segments import Segments
from brushfire.grid.movement.steps import Steps

_PIECES = 4

# A hexagon's corners, clockwise from the top, in rows and columns from its centre; and the
# neighbour beyond the side that begins at each, from an even row and from an odd one.
_HEX_CORNERS = np.array([(-2, 0), (-1, 1), (1, 1), (2, 0), (1, -1), (-1, -1), (-2, 0)]) / (3, 2)
_HEX_BEYOND = (
    ((-1, 0), (0, 1), (1, 0), (1, -1), (0, -1), (-1, -1)),
    ((-1, 1), (0, 1), (1, 1), (1, 0), (0, -1), (-1, 0)),
)


def clearance(passable: Array, moves: Moves, border: bool) -> Array:
    """Return the distance from the centre of each cell to the centre of the nearest wall."""
    if moves.surface:
        return _clearance_on(moves.surface, passable, moves, border)
    margins = [int(border and not wraps) for wraps in moves.wraps]
    floor = np.pad(passable, [(margin, margin) for margin in margins])
    squares = unsplit(lambda: np.where(floor, np.inf, 0.0), floor.size)
    weights = [size * size for size in moves.spacing or (1.0,) * floor.ndim]
    odd, even = slice(1 - margins[0], None, 2), slice(margins[0], None, 2)
    if moves.is_hex:  # the centres lie on every other point of a rectangular lattice
        lattice = np.full((len(floor), 2 * floor.shape[1]), np.inf)
        lattice[even, ::2], lattice[odd, 1::2] = squares[even], squares[odd]
        squares, weights = lattice, [0.75 * weights[0], 0.25 * weights[1]]
    for axis, weight in enumerate(weights):
        _along(squares, axis, _spread, weight, moves.wraps[axis])
    if moves.is_hex:
        squares[odd, ::2] = squares[odd, 1::2]
        squares = squares[:, ::2]
    inside = squares[
        tuple(slice(m, m + side) for m, side in zip(margins, passable.shape, strict=True))
    ]
    return unsplit(lambda: np.asarray(np.sqrt(inside)), inside.size)


def touching(
    passable: Array, moves: Moves, sizes: Sequence[float], radius: float, border: bool
) -> Array:
    """Return the cells whose centre is within `radius` of the edge of a wall, thick or thin."""
    if surface := surface_in(sizes):
        return _touching_on(surface, passable, moves, radius, border)
    if moves.is_hex:
        return _touching_hexagons(passable, moves, sizes, radius, border)

    def within(walls: Array, thin_axis: int | None) -> Array:
        squares = unsplit(lambda: np.where(walls, 0.0, np.inf), walls.size)
        for axis, size in enumerate(sizes):
            rules = size, moves.wraps[axis], border, axis == thin_axis
            _along(squares, axis, _spread_from_sides, *rules)
        return np.asarray(squares <= radius * radius)

    near = within(~passable, None)
    if moves.steps and moves.steps.forbids:
        for axis, offset in enumerate(_axes(passable.ndim)):
            near |= within(moves.steps.fences(offset), axis)
    return near


def fitting(passable: Array, moves: Moves, size: Cell) -> Array:
    """Return where a box of some size, placed by its first cell, covers no wall, thick or thin."""
    fits = _eroded(passable, size, moves.wraps)
    if moves.steps and moves.steps.forbids:
        for offset in _axes(passable.ndim):
            if all(inner := tuple(np.subtract(size, offset))):
                fits = fits & _eroded(~moves.steps.fences(offset), inner, moves.wraps)
    return fits


def steps_of_box(steps: Steps, size: Cell, wraps: Sequence[bool]) -> dict[Cell, Array]:
    """Return a box's factors: its first cell's, but infinity where any of its cells has that."""
    return {
        offset: np.where(_eroded(factors < np.inf, size, wraps), factors, np.inf)
        for offset, factors in steps.given.items()
    }


def _axes(count: int) -> list[Cell]:
    """Return the offset of a step along each axis."""
    return [tuple(int(each == axis) for each in range(count)) for axis in range(count)]


def _along(squares: Array, axis: int, change: Callable[..., Array], *rules: object) -> None:
    """Change the lines along an axis, a few at a time."""
    squares = np.moveaxis(squares, axis, -1)
    for plane in squares if squares.ndim == 3 else [squares]:
        for start, stop in batches(len(plane), kernels.BATCH // 8 // squares.shape[-1]):
            plane[start:stop] = change(plane[start:stop], *rules)


def _spread(lines: Array, weight: float, wrap: bool) -> Array:
    """Return the least of `line[j] + weight * (i - j)²` at each `i` of each line."""
    length = lines.shape[1]
    extra = length // 2 if wrap else 0
    work = np.pad(lines, ((0, 0), (extra, extra)), "wrap") if extra else lines
    work = np.ascontiguousarray(work)
    spread(work, weight, *(np.empty(work.shape[1], dtype) for dtype in (np.int64, float, float)))
    return work[:, extra : extra + length]


def _spread_from_sides(lines: Array, size: float, wrap: bool, border: bool, is_thin: bool) -> Array:
    """Spread from what fills each cell or, if it `is_thin`, from what lies on its far side."""
    points = np.full((len(lines), 2 * lines.shape[1] + 1), np.inf)  # sides and centres in turn
    points[:, 2::2] = lines
    if not is_thin:
        points[:, 1::2] = lines
        np.minimum(points[:, :-1:2], lines, out=points[:, :-1:2])
    if wrap:
        points[:, 0] = np.minimum(points[:, 0], points[:, -1])
        points = points[:, :-1]
    elif border:
        points[:, 0] = points[:, -1] = 0
    return _spread(points, size * size / 4, wrap)[:, 1::2]


def _touching_hexagons(
    passable: Array, moves: Moves, sizes: Sequence[float], radius: float, border: bool
) -> Array:
    scale = np.array([(HEX_ROW * sizes[0], 0, 0), (0, sizes[1], 0)])

    def centres(mask: Array) -> Array:
        rows, cols = np.nonzero(mask)
        return np.column_stack([rows, cols + rows % 2 / 2])

    laps = [
        (-n, 0, n) if wraps else (0,) for n, wraps in zip(passable.shape, moves.wraps, strict=True)
    ]
    starts, ends = [], []
    for parity, offsets in enumerate(_HEX_BEYOND):
        for side, offset in enumerate(offsets):
            is_shut = _shut(passable, moves, offset, border)
            is_shut[1 - parity :: 2] = False
            for lap in itertools.product(*laps):
                starts.append((centres(is_shut) + lap + _HEX_CORNERS[side]) @ scale)
                ends.append((centres(is_shut) + lap + _HEX_CORNERS[side + 1]) @ scale)
    walls = Segments(np.concatenate(starts), np.concatenate(ends))
    near = ~passable
    feet = walls.nearest(centres(passable) @ scale, radius)
    near[passable] = ~np.isnan(feet[:, 0])
    return near


def _clearance_on(surface: Surface, passable: Array, moves: Moves, border: bool) -> Array:
    margins = [int(border and not wraps) for wraps in moves.wraps]
    floor = np.pad(passable, [(margin, margin) for margin in margins])
    centres = _points(surface, ~floor, np.negative(margins))
    return _to_walls(surface, passable, Segments(centres, centres), np.inf)


def _touching_on(
    surface: Surface, passable: Array, moves: Moves, radius: float, border: bool
) -> Array:
    # What lies beyond the globe's outline is no wall, but the far side of the map.
    floor = passable if surface.is_whole else passable | ~surface.on_globe()
    starts: list[Array] = []
    ends: list[Array] = []
    for down, right in EIGHT[:4]:
        is_shut = _shut(floor, moves, (down, right), border) & passable
        # A side is taken in pieces, as it bends with the globe and its corners may be off it.
        shifts = np.linspace((down - right, right - down), (down + right,) * 2, _PIECES + 1) / 2
        points = [_points(surface, is_shut, shift) for shift in shifts]
        starts, ends = starts + points[:-1], ends + points[1:]
    walls = Segments(np.concatenate(starts), np.concatenate(ends))
    return _to_walls(surface, passable, walls, radius) <= radius


def _points(surface: Surface, mask: Array, shift: ArrayLike) -> Array:
    """Return the points of the globe that lie at some shift from each of a mask's cells."""
    parts = [
        surface.points(*(np.argwhere(mask[start:stop]) + np.add(shift, (start, 0))).T)
        for start, stop in batches(len(mask), kernels.BATCH // 4 // mask.shape[1])
    ]
    return np.concatenate(parts)


def _to_walls(surface: Surface, passable: Array, walls: Segments, reach: float) -> Array:
    """Return each open cell's distance over the ground to the walls, if they are within reach."""
    gaps = np.zeros(passable.shape)
    for start, stop in batches(len(gaps), kernels.BATCH // 8 // passable.shape[1]):
        points = _points(surface, passable[start:stop], (start, 0))
        found = surface.globe.distances(points, walls.nearest(points, reach))
        gaps[start:stop][passable[start:stop]] = np.where(np.isnan(found), np.inf, found)
    return gaps


def _shut(passable: Array, moves: Moves, offset: Cell, border: bool) -> Array:
    """Return the open cells that have a wall, thick or thin, on one side."""
    wraps = moves.wraps
    is_shut = ~ahead(passable, offset, wraps) if border else ahead(~passable, offset, wraps)
    if moves.steps and moves.steps.forbids:
        is_shut |= moves.steps.fences(offset)
    return np.asarray(is_shut & passable)


def _eroded(passable: Array, size: Cell, wraps: Sequence[bool]) -> Array:
    """Return where a box of some size, placed by its first cell, covers only open cells."""
    fits = passable
    for axis, length in enumerate(size):
        if length > fits.shape[axis]:
            return np.zeros_like(fits)
        covered = 1
        while covered < length:  # the stretch that is known to be open doubles
            shift = min(covered, length - covered)
            beyond = np.roll(fits, -shift, axis)
            if not wraps[axis]:
                np.moveaxis(beyond, axis, 0)[-shift:] = False
            fits, covered = fits & beyond, covered + shift
    return fits

"""Grids as shapes: the lengths of steps and walks, and straight-line distances."""

import math
from collections.abc import Sequence

import numpy as np

from brushfire.grid.cells.layout import Cell, Layout
from brushfire.grid.cells.offsets import opposite
from brushfire.grid.cells.pacing import batches
from brushfire.grid.ground.spacing import surface_in
from brushfire.grid.ground.surface import Surface
from brushfire.grid.kernels.shared import ROUNDING, Array
from brushfire.grid.movement.moves import HEX_ROW, Moves

_FIRST_RADIUS = 3
_GLOBE_ROUNDING = 1e-7  # a short distance is the difference of two points far from the centre


def step_lengths(layout: Layout, moves: Moves) -> dict[Cell, Array]:
    """Return the length of each move from each cell."""
    lengths = {}
    for move, (offset, length) in enumerate(zip(moves.offsets, moves.lengths, strict=True)):
        each = np.float64(length)
        if moves.stretch:
            table, zones, columns = moves.stretch.out
            column, zones = columns[move], layout.inside(zones)
            if column < 0:
                column, zones = ~column, np.roll(zones, opposite(offset), (0, 1))
            each = each * table[zones, column]
        lengths[offset] = np.broadcast_to(each, layout.shape)
    return lengths


def hops(cells: Array, shape: Cell, moves: Moves) -> Array:
    """Return the offset from each cell to the next, the short way round where edges wrap."""
    offsets = np.diff(cells, axis=0)
    offsets -= np.sign(offsets) * shape * ((2 * np.abs(offsets) > shape) & moves.wraps)
    return offsets


def walked(cells: Array, shape: Cell, moves: Moves, sizes: Sequence[float], legs: bool) -> float:
    """Return the length of the steps, or the `legs`, that join cells."""
    if surface := surface_in(sizes):
        steps = hops(cells, shape, moves)
        if not legs:
            return float(surface.step_lengths(cells[:-1], steps, moves.offsets).sum())
        return math.fsum(surface.pieces(*leg)[1].sum() for leg in zip(cells, steps, strict=False))
    steps = np.diff(cells, axis=0).astype(float)
    if moves.is_hex:
        steps[:, 1] += 0.5 * np.diff(cells[:, 0] % 2)
    squares = (
        _gaps(steps[:, axis], shape, moves, axis, size) ** 2 for axis, size in enumerate(sizes)
    )
    return float(np.sqrt(sum(squares)).sum())


def apart(cell: Cell, others: Sequence[Array], shape: Cell, moves: Moves) -> Array:
    """Return the straight distance from a cell to others, which have an array for each axis."""
    if surface := _surface_under(cell, moves):
        here = surface.points(*np.array(cell)[:, None])
        return surface.globe.distances(here, surface.points(*others))
    gaps = [line - place for line, place in zip(others, cell, strict=True)]
    if moves.is_hex:
        gaps[1] = gaps[1] + 0.5 * (others[0] % 2 - cell[0] % 2)
    sizes = moves.spacing or (1.0,) * len(shape)
    squares = (_gaps(gaps[axis], shape, moves, axis, size) ** 2 for axis, size in enumerate(sizes))
    return np.asarray(np.sqrt(sum(squares)))


def _surface_under(cell: Cell, moves: Moves) -> Surface | None:
    """Return the grid's surface, unless the cell is off the globe and has only the map to go by."""
    surface = moves.surface
    if surface is None or surface.is_whole:
        return surface
    return None if np.isnan(surface.points(*np.array(cell)[:, None])).any() else surface


def _gaps(steps: Array, shape: Cell, moves: Moves, axis: int, size: float) -> Array:
    """Turn differences along an axis into lengths."""
    gaps = np.abs(steps)
    if moves.wraps[axis]:
        gaps = np.minimum(gaps, np.abs(shape[axis] - gaps))
    return np.asarray(gaps * (size * HEX_ROW if moves.is_hex and axis == 0 else size))


def nearest(wanted: Array, moves: Moves, cell: Cell) -> list[Cell]:
    """Return the cells of a mask that are nearest to a cell in a straight line, row by row."""
    shape, sizes = wanted.shape, moves.spacing or (1.0,) * wanted.ndim
    tie = ROUNDING
    if surface := _surface_under(cell, moves):
        sizes, tie = surface.least, _GLOBE_ROUNDING
    radius = _FIRST_RADIUS * min(sizes)
    while True:
        lines = []  # of a box that holds every cell within the radius
        for place, side, size, wraps in zip(cell, shape, sizes, moves.wraps, strict=True):
            span = min(int(radius / size / HEX_ROW) + 1, side)
            line = np.arange(place - span, place + span + 1)
            if wraps:
                line = np.sort(line[:side] % side)
            lines.append(line[(line >= 0) & (line < side)])
        found = np.nonzero(box := wanted[np.ix_(*lines)])
        cells = np.array([line[each] for line, each in zip(lines, found, strict=True)])
        gaps = np.empty(cells.shape[1])
        for start, stop in batches(len(gaps)):
            gaps[start:stop] = apart(cell, list(cells[:, start:stop]), shape, moves)
        least = np.fmin.reduce(gaps, initial=np.inf)
        if least <= radius or box.shape == shape:
            return list(map(tuple, cells.T[gaps <= least * (1 + tie)].tolist()))
        radius = min(4 * radius, least * (1 + tie))

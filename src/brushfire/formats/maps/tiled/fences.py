"""Walls that are drawn as lines along the edges between cells, as steps that are forbidden."""

from collections.abc import Iterator

import numpy as np

from brushfire.formats.maps.source import Array
from brushfire.formats.maps.tiled.lattice import Box, Lattice
from brushfire.grid.layout import Cell
from brushfire.grid.moves import Moves


def fences(
    lines: list[Array], lattice: Lattice, box: Box, moves: Moves, passable: Array, floored: Array
) -> dict[Cell, Array]:
    """Return a grid's `steps`, in which none touches a line; or nothing, if walls see to that.

    A step between two `floored` cells is a gate, and is left open.
    """
    # Jumps of the user's own clear a fence, as they clear a wall.
    offsets = [each for each in moves.offsets if not moves.is_custom or max(map(abs, each)) < 2]
    shut: dict[Cell, list[Array]] = {}
    is_needed = False
    for line in lines:
        for offset, cells in _cut(line, lattice, box, offsets):
            ends = np.stack([cells, cells + offset]) - box[:2]
            ends = np.where(moves.wraps, ends % passable.shape, ends)
            ends = ends[:, ((ends >= 0) & (ends < passable.shape)).all(axis=(0, 2))]
            ends = ends[:, ~floored[ends[..., 0], ends[..., 1]].all(axis=0)]
            if ends.size:
                shut.setdefault(offset, []).append(ends[0])
            if moves.is_hex or 0 in offset:
                is_needed |= passable[ends[..., 0], ends[..., 1]].all(axis=0).any()
    steps = {offset: np.ones(passable.shape, np.float32) for offset in shut if is_needed}
    for offset, factors in steps.items():
        factors[tuple(np.concatenate(shut[offset]).T)] = np.inf
    return steps


def _cut(
    line: Array, lattice: Lattice, box: Box, offsets: list[Cell]
) -> Iterator[tuple[Cell, Array]]:
    """Yield offsets, with the cells from which the straight way by that offset touches a line."""
    reach = max((abs(step) for offset in offsets for step in offset), default=0)
    for cells, starts, ends in lattice.near(line, box, reach + 1):
        here = lattice.centres(cells)
        for offset in offsets:
            step = lattice.centres(cells + offset) - here
            is_cut = _meet(here, step, starts, ends - starts, lattice.edge)
            if lattice.shifted is not None:  # a hexagon touches only six of the eight
                is_cut &= np.abs(step[:, 0]) <= lattice.pitch[0]
            yield offset, cells[is_cut]


def _meet(here: Array, step: Array, start: Array, along: Array, slack: float) -> Array:
    """Say whether each step crosses its segment, which is made longer at each end by `slack`."""
    with np.errstate(divide="ignore", invalid="ignore"):  # those that are parallel never do
        of_step = _cross(start - here, along) / _cross(step, along)
        of_segment = _cross(start - here, step) / _cross(step, along)
        reach = 0.5 + slack / np.hypot(*along.T)
    return np.asarray((abs(of_step - 0.5) <= 0.5) & (abs(of_segment - 0.5) <= reach))


def _cross(one: Array, other: Array) -> Array:
    return np.asarray(one[:, 0] * other[:, 1] - one[:, 1] * other[:, 0])

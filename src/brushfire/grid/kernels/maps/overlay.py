"""Keeps a copy of a grid's walls in step with the grid, and with the cells that a query blocks."""

from brushfire.grid.kernels.shared import Bytes, Indices
from brushfire.runtime.intrinsics import at
from brushfire.runtime.kernels import kernel

_OPEN, _BLOCKED = 1, 2


@kernel
def reblock(
    ground: Bytes,
    passable: Bytes,
    before: Indices,
    blocked: Indices,
    exempt: tuple[int, int],
    changed: Indices,
) -> int:
    """Close `blocked`, and restore the rest of `before`. List the changes, and return how many."""
    count = 0
    for cell in blocked:
        if cell != exempt[0] and cell != exempt[1]:
            passable[at(cell)] |= _BLOCKED
    for cell in before:
        if passable[at(cell)] < _BLOCKED and passable[at(cell)] != ground[at(cell)]:
            passable[at(cell)], changed[count] = ground[at(cell)], cell
            count += 1
    for cell in blocked:
        if passable[at(cell)] >= _BLOCKED:
            if passable[at(cell)] & _OPEN:
                changed[count] = cell
                count += 1
            passable[at(cell)] = 0
    return count

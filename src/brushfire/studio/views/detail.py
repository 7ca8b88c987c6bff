"""The numbers and arrows of the part of a field that is in sight."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from brushfire.formats.scene import Cells
from brushfire.grid import Field
from brushfire.runtime.checks import whole
from brushfire.studio import limits
from brushfire.studio.protocol import Message

_MOST_SAMPLES = 1 << 16


class Window(NamedTuple):
    """Cells in sight, of which one is shown in each square of `stride` cells a side."""

    top: int
    left: int
    bottom: int
    right: int
    stride: int


def checked_window(edges: Any, stride: Any) -> Window:
    """Check a window from the page."""
    top, left, bottom, right = (whole("an edge", edge, 0, limits.MOST_SIDE) for edge in edges)
    stride = whole("stride", stride, 1, limits.MOST_SIDE)
    whole("the cells in sight", (bottom - top) * (right - left) // stride**2, 0, _MOST_SAMPLES)
    return Window(top, left, bottom, right, stride)


def within(window: Window, field: Field, unit: float, has_arrows: bool) -> Message:
    """Return the `samples`, with their `numbers` and perhaps their `arrows`."""
    cells = _samples(window, field.reached)
    at = tuple(cells.T)
    return {
        "samples": cells.astype(np.int16),
        "stride": window.stride,
        "numbers": field.distances[at] * float(unit),
        "arrows": field.directions[at].astype(np.int16) if has_arrows else None,
    }


def _samples(window: Window, reached: NDArray[np.bool_]) -> Cells:
    """Return the reached cell nearest the middle of each square. A maze's walls are as regular as
    the squares, so a fixed cell of each could be a wall in them all.
    """
    top, left, bottom, right, stride = window
    part = reached[top:bottom, left:right]
    rows, cols = (-(-side // stride) for side in part.shape)
    squares = np.zeros((rows * stride, cols * stride), bool)
    squares[: part.shape[0], : part.shape[1]] = part
    squares = squares.reshape(rows, stride, cols, stride).swapaxes(1, 2).reshape(-1, stride**2)
    offsets = np.argwhere(np.ones((stride, stride), bool))
    order = np.square(offsets - (stride - 1) / 2).sum(axis=1).argsort(kind="stable")
    corners = np.argwhere(np.ones((rows, cols), bool)) * stride + (top, left)
    cells: Cells = corners + offsets[order[squares.take(order, axis=1).argmax(axis=1)]]
    return cells[squares.any(axis=1)]

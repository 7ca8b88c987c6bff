"""A view of live cells on an unbounded plane."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from brushfire.render import palette

Box = tuple[int, int, int, int]  # top, left, height, width

_LEAST_SIDE = 24
_COLOURS = np.array([palette.INK, palette.HEAT[1]], np.uint8)


class Plane(Protocol):
    """Cells that can be looked at."""

    @property
    def bounds(self) -> Box | None: ...

    def window(
        self, top: int, left: int, height: int, width: int, *, scale: int = 1
    ) -> NDArray[np.bool_]: ...


class Camera:
    """Draws a fixed `view` or, without one, all the live cells.

    It moves only when cells leave the picture, so that a film is steady.
    """

    def __init__(self, plane: Plane, view: Box | None = None) -> None:
        self._plane, self._view = plane, view
        self._shown: Box = (0, 0, 0, 0)

    def __call__(self, rows: int, cols: int) -> NDArray[np.uint8]:
        """Return an RGB picture of at most `rows` by `cols` pixels."""
        if self._view is None:
            rows = min(rows, max(cols * 3 // 4, 1))
        top, left, height, width = self._view or self._follow(rows, cols)
        scale = max(-(-height // rows), -(-width // cols))
        zoom = max(min(rows // height, cols // width), 1)
        if self._view is None:  # fill the room, so that every frame has one size
            high, wide = -(-rows // zoom) * scale, -(-cols // zoom) * scale
            top, left = top - (high - height) // 2, left - (wide - width) // 2
            height, width = high, wide
        alive = self._plane.window(top, left, -(-height // scale), -(-width // scale), scale=scale)
        return _COLOURS[alive.astype(np.uint8).repeat(zoom, 0).repeat(zoom, 1)[:rows, :cols]]

    def _follow(self, rows: int, cols: int) -> Box:
        """Keep the last view while it holds every cell; else take one with room to grow."""
        bounds = self._plane.bounds
        if not self._shown[2] or (bounds and not _holds(self._shown, bounds)):
            top, left, height, width = bounds or (0, 0, 0, 0)
            tight = max(height, -(-width * rows // cols))
            # The margin is never a reason to put more cells in a pixel.
            high = max(min(tight * 5 // 4, -(-tight // rows) * rows), min(_LEAST_SIDE, rows))
            wide = max(high * cols // rows, width)
            self._shown = (top - (high - height) // 2, left - (wide - width) // 2, high, wide)
        return self._shown


def _holds(outer: Box, inner: Box) -> bool:
    return all(
        outer[axis] <= inner[axis] <= outer[axis] + outer[axis + 2] - inner[axis + 2]
        for axis in range(2)
    )

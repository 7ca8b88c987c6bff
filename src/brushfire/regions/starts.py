"""The state in which a region begins, and how Python's frame is given that in which it ends."""

import ctypes
import sys
from collections.abc import Mapping
from types import CellType, FrameType
from typing import Any

from brushfire.compiler.program.moments import Moment
from brushfire.compiler.program.watches import MISSING
from brushfire.regions.extents import Extent
from brushfire.regions.streams import Positions


class Start:
    """A moment at a site. With an `allowance` it is a checkpoint, or raises `Unavailable`.

    `positions` is how far the output had come, if that was being counted.
    """

    def __init__(
        self,
        extent: Extent,
        values: Mapping[str, Any],
        namespace: dict[str, Any],
        cells: dict[str, CellType],
        allowance: float | None = None,
    ) -> None:
        inputs = {name: values.get(name, MISSING) for name in extent.inputs}
        self.moment = Moment(inputs, extent.roots(namespace, cells), allowance)
        self.extent, self._namespace, self._cells = extent, namespace, cells
        self.positions: Positions | None = None

    @property
    def function(self) -> Any:
        """The region as a function."""
        return self.extent.function(self._namespace, self._cells)


def variables_of(frame: FrameType) -> dict[str, Any]:
    """Return a frame's variables. The copy that an older Python keeps would keep them alive."""
    held = frame.f_locals
    if held is frame.f_globals:
        return held
    values = dict(held)
    if sys.version_info < (3, 13):
        held.clear()
    return values


def assign(frame: FrameType, values: Mapping[str, Any]) -> None:
    """Give values to some of a frame's variables."""
    held = frame.f_locals
    for name, value in values.items():
        held[name] = value
    if sys.version_info < (3, 13) and held is not frame.f_globals:
        ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), ctypes.c_int(0))
        held.clear()

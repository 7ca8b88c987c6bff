"""What GIS rasters share: values are costs, no data is wall, and cells have a place and a size."""

import warnings
from collections.abc import Sequence

import numpy as np

from brushfire.formats.maps import costs
from brushfire.formats.maps.placement import placed
from brushfire.formats.maps.source import Array, MapFile, option
from brushfire.grid import Grid


def grid(
    file: MapFile,
    values: Array,
    absent: Array,
    walls: object,
    transform: Sequence[float] | None,
    crs: str | None,
) -> Grid:
    """Return a raster's grid. `transform` is as in `Frame.of_raster`, and `crs` is WKT."""
    numbers = None if walls is None else costs.named_numbers(file, "walls", walls)
    absent = absent | np.isnan(values)
    if count := np.count_nonzero((values < 0) & ~absent & ~costs.matches(values, numbers or ())):
        _warn(file, f"a cost cannot be negative, so {count:,} such cells are walls")
    is_told = walls is not None or "zero" in file.rules
    if not is_told and (count := np.count_nonzero((values == 0) & ~absent)):
        remedies = f"say {option('zero', 'free')} or {option('zero', 'wall')}"
        _warn(file, f"{count:,} cells cost 0, and are taken for walls: {remedies}")
    passable, cost = costs.interpret(
        file, values, numbers, lambda message, _: file.error(message), absent=absent | (values < 0)
    )
    return placed(file, passable, cost, transform, crs)


def _warn(file: MapFile, message: str) -> None:
    warnings.warn(f"{file.name}: {message}", stacklevel=6)  # at the call of `load_grid`

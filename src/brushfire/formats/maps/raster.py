"""What GIS rasters share: values are costs, no data is wall, and cells have a place and a size."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from brushfire.formats.maps import costs
from brushfire.formats.maps.placement import placed
from brushfire.formats.maps.source import Array, MapFile
from brushfire.formats.remedies import NeedsOption, Option
from brushfire.grid import Grid
from brushfire.runtime.errors import InvalidInput

OPTIONS = ("walls", "floor")

_NEGATIVE = "negative"  # among `walls`, every value below 0


@dataclass(frozen=True)
class Raster:
    """One band and where it has no data. `transform` is as in `Frame.of_raster`; `crs` is WKT."""

    values: Array
    absent: Array
    transform: Sequence[float] | None
    crs: str | None

    def grid(self, file: MapFile, walls: object, floor: object) -> Grid:
        """Return the grid, provided that the options say what any values of 0 or less are."""
        values, zero = self.values, file.rules.get("zero")
        numbers, closes_negatives = _named_walls(file, walls)
        plain = costs.named_numbers(file, "floors", floor)
        absent = self.absent | np.isnan(values)
        is_zero_told = zero is not None or numbers is not None or 0 in plain
        if not is_zero_told and (count := np.count_nonzero((values == 0) & ~absent)):
            raise _what_is_zero(file, int(count), costs.has_only_bits(np.where(absent, 0, values)))
        is_named = costs.matches(values, [*(numbers or ()), *plain])
        if (is_negative := (values < 0) & ~absent & ~is_named).any():
            if not (closes_negatives or zero == "wall"):
                raise _what_is_negative(file, values[is_negative])
            absent |= is_negative
        if plain and numbers is None:  # a raster's other values are costs all the same
            numbers = []
        passable, cost = costs.interpret(
            file, values, numbers, lambda problem, _: file.error(problem), plain, absent
        )
        return placed(file, passable, cost, self.transform, self.crs)


def _named_walls(file: MapFile, walls: object) -> tuple[list[float] | None, bool]:
    """Return the numbers that `walls` names, and whether it names every negative one."""
    if walls is None:
        return None, False
    parts = re.split(r"[,\s]+", walls) if isinstance(walls, str) else walls
    if not isinstance(parts, list | tuple | set) or _NEGATIVE not in parts:
        return costs.named_numbers(file, "walls", walls), False
    others = [part for part in parts if part != _NEGATIVE]
    return costs.named_numbers(file, "walls", others) or None, True


def _what_is_zero(file: MapFile, count: int, has_only_bits: bool) -> InvalidInput:
    wall, free = Option("zero", "wall"), Option("zero", "free")
    if has_only_bits:
        one = Option("walls", 1, "cell")
        problem = "the raster has only 0 and 1, and either could be wall"
        return file.error(NeedsOption(problem, f": say {one}, {wall} or {free}", [one, wall, free]))
    floor = Option("floor", 0, "cell")
    problem = f"{_cells(count)} 0, which could be wall or open ground"
    remedy = f": say which with {wall} or {free}, or give it a cost of 1 with {floor}"
    return file.error(NeedsOption(problem, remedy, [wall, free, floor]))


def _what_is_negative(file: MapFile, values: Array) -> InvalidInput:
    walls = Option("walls", _NEGATIVE, "cell")
    problem = f"{_cells(len(values))} negative, down to {values.min():g}, and a cost cannot be"
    return file.error(NeedsOption(problem, f": if they are walls, say so with {walls}", [walls]))


def _cells(count: int) -> str:
    return "1 cell is" if count == 1 else f"{count:,} cells are"

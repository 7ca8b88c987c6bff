"""Where a walk starts and ends: as typed, as marked on the map, or at a maze's openings."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from brushfire.cli.map_output import Units
from brushfire.cli.maps import Cell, OpenMap, parse_cells
from brushfire.cli.saved import map_scene_options
from brushfire.runtime.errors import InvalidInput

if TYPE_CHECKING:
    from brushfire.grid import Grid

_FIELD_OPTIONS = ("start_values", "limit", "toward")


def chosen(texts: Sequence[str], flag: str, mark: str, units: Units) -> list[Cell]:
    """Return the cells that the user typed, or else those with the map's `mark`, if any."""
    if not texts and mark in units.grid.marks:
        texts = [mark]
    return [cell for text in texts for cell in parse_cells(text, flag, units.grid, units.metres)]


def openings(grid: "Grid") -> list[list[Cell]]:
    """Return each run of open cells in the border, the one nearest the top left first."""
    if len(grid.shape) != 2 or min(grid.shape) < 2:
        return []
    bottom, right = grid.shape[0] - 1, grid.shape[1] - 1
    border: list[Cell] = [
        *((0, col) for col in range(right)),
        *((row, right) for row in range(bottom)),
        *((bottom, col) for col in range(right, 0, -1)),
        *((row, 0) for row in range(bottom, 0, -1)),
    ]
    runs: list[list[Cell]] = [[]]
    for cell in border:
        if grid.passable[cell]:
            runs[-1].append(cell)
        else:
            runs.append([])
    if len(runs) == 1:  # the border has no wall to have an opening in
        return []
    runs[0][:0] = runs.pop()  # the border is a loop
    return sorted(filter(None, runs), key=min)


def middle(opening: list[Cell]) -> Cell:
    """Return the cell by which an opening is entered."""
    return opening[len(opening) // 2]


def with_openings(
    grid: "Grid", starts: list[Cell], goals: list[Cell]
) -> tuple[list[Cell], list[Cell]]:
    """Fill in a missing start or goal from the border, if it has just the openings to do so."""
    if starts and goals:
        return starts, goals
    runs, taken = openings(grid), {*starts, *goals}
    free = [[middle(run)] for run in runs if taken.isdisjoint(run)]
    missing = [
        pair for pair, cells in ((("S", "--from"), starts), (("G", "--to"), goals)) if not cells
    ]
    if len(free) != len(missing):
        marks, flags = zip(*missing, strict=True)
        count = f"{len(runs):,} opening{'s' * (len(runs) != 1)}"
        raise InvalidInput(
            f"give {' and '.join(f'{flag} ROW,COL' for flag in flags)}: the map has no "
            f"{' or '.join(marks)}, and its border has {count}"
        )
    return starts or free[0], goals or free[-1]


def saved_options(opened: OpenMap, has_own_sources: bool) -> dict[str, Any]:
    """Return a saved scene's keywords of `distance_field`. Start values go with its sources."""
    saved = map_scene_options(opened, "map", _FIELD_OPTIONS)
    options = {key: value for key, value in saved.items() if value is not None}
    if has_own_sources:
        options.pop("start_values", None)
    return options


def for_robot(opened: OpenMap, radius: float | None, units: Units, ends: list[Cell]) -> OpenMap:
    """Return the map with its walls grown by `radius`, provided that `ends` stay open."""
    if radius is None:
        return opened
    grid = opened.grid.grow_walls(units.in_cells("--radius", radius, 0))
    if buried := [cell for cell in ends if not grid.passable[cell]]:
        raise InvalidInput(
            f"{units.place(buried[0])} is within --radius {radius:g} of a wall: "
            "move it, or lower the radius"
        )
    return dataclasses.replace(opened, grid=grid)

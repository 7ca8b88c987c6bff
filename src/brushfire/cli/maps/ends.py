"""Where a walk starts and ends: as typed, as marked on the map, or at a maze's openings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from brushfire.cli.maps.options import OpenMap
from brushfire.cli.maps.positions import Cell, parse_cells
from brushfire.cli.maps.saved import map_scene_options
from brushfire.cli.maps.units import Units
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

if TYPE_CHECKING:
    from brushfire.grid import Grid
    from brushfire.grid.mazes import Box

_FIELD_OPTIONS = ("start_values", "limit", "toward", "inside_maze")


@dataclass(frozen=True)
class Walker:
    """The size of what walks, and what to do with an end where it does not fit."""

    radius: Annotated[
        float | None,
        typer.Option("--radius", metavar="LENGTH", help="A round robot's radius: keep off walls."),
    ] = None
    unit: Annotated[
        str | None,
        typer.Option(
            "--unit", metavar="ROWSxCOLS", help="Move a unit this large, by its top-left cell."
        ),
    ] = None
    snap: Annotated[
        bool, typer.Option("--snap", help="Move an end that is in a wall to the nearest open cell.")
    ] = False


def chosen(
    texts: Sequence[str], flag: str, mark: str, units: Units, walls_too: bool = False
) -> list[Cell]:
    """Return the cells that the user typed, or else those with the map's `mark`, if any."""
    if not texts and mark in units.grid.marks:
        texts = [mark]
    found = (parse_cells(text, flag, units.grid, units.metres, walls_too) for text in texts)
    return [cell for cells in found for cell in cells]


def snapped(grid: "Grid", cells: list[Cell]) -> list[Cell]:
    """Return the open cell that is nearest to each of `cells`."""
    if cells and not grid.passable.any():
        raise InvalidInput("--snap finds no open cell: the whole map is wall")
    return [grid.nearest_open(cell) or cell for cell in cells]


def maze_to_stay_in(opened: OpenMap, given: list[Cell], needs_opening: bool) -> "Box | None":
    """Return the outline of a maze in a margin, if an end is its opening or a scene says so."""
    from brushfire.grid.mazes import inset_maze

    is_asked = opened.scene is not None and opened.scene.options.get("inside_maze") is True
    return inset_maze(opened.grid, given) if needs_opening or is_asked else None


def with_openings(
    grid: "Grid", maze: "Box | None", starts: list[Cell], goals: list[Cell]
) -> tuple[list[Cell], list[Cell]]:
    """Fill in a missing start or goal from the border, if it has just the openings to do so."""
    from brushfire.grid.mazes import middle, openings

    if starts and goals:
        return starts, goals
    runs, taken = openings(grid, maze), {*starts, *goals}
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
    from brushfire.grid.flooding.query import check_flag, checked_query
    from brushfire.grid.grid import network_of

    def check(
        start_values: Any = None, limit: Any = None, toward: Any = None, inside_maze: Any = False
    ) -> None:
        check_flag("inside_maze", inside_maze)
        sources = opened.grid.marks.get("S", [])
        toward = False if toward is None else toward
        checked_query(network_of(opened.grid), sources, start_values, limit, toward)

    saved = map_scene_options(opened, "map", _FIELD_OPTIONS, check)
    options = {key: value for key, value in saved.items() if value is not None}
    options.pop("inside_maze", None)
    if has_own_sources:
        options.pop("start_values", None)
    return options


def beyond_limit(
    units: Units, grid: "Grid", starts: list[Cell], goals: list[Cell], options: dict[str, Any]
) -> str | None:
    """Return a sentence if it is only the `limit` among a field's options that hides the goals."""
    from brushfire.grid import distance_field

    if "limit" not in options:
        return None
    unlimited: dict[str, Any] = options | {"limit": None}
    field = distance_field(grid, starts, **unlimited)
    if not field.reached[goal := min(goals, key=field.__getitem__)]:
        return None
    return f"Beyond the limit: {units.place(goal)} is at {units.distance(field[goal])}."


def for_robot(opened: OpenMap, walker: Walker, units: Units, ends: list[Cell]) -> OpenMap:
    """Return the map for a walker of some size, provided that `ends` stay open."""
    grid, radius, unit = opened.grid, walker.radius, walker.unit
    if radius is not None:
        grid = grid.for_unit(radius=units.for_grid("--radius", radius, 0) * units.ground)
        if buried := [cell for cell in ends if not grid.passable[cell]]:
            raise InvalidInput(
                f"{units.place(buried[0])} is within --radius {radius:g} of a wall: "
                "move it, lower the radius, or add --snap"
            )
    if unit is not None:
        if not re.fullmatch(r"[0-9]{1,9}(?:[xX×,][0-9]{1,9})*", unit):
            raise InvalidInput(f"--unit must be ROWSxCOLS, such as 2x3, not {brief(unit)}")
        sides = [int(side) for side in re.split("[xX×,]", unit)]
        grid = grid.for_unit(sides if len(sides) > 1 else sides[0])
        if buried := [cell for cell in ends if not grid.passable[cell]]:
            raise InvalidInput(
                f"a --unit of {unit} does not fit at {units.place(buried[0])}: "
                "move it, or add --snap"
            )
    return replace(opened, grid=grid)

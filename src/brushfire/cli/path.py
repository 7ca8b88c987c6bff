"""`brushfire path`: a best path across a map, or every query of a scenario file."""

import math
from pathlib import Path as FilePath
from typing import TYPE_CHECKING, Annotated, Any

import typer

from brushfire.cli import ends, map_output
from brushfire.cli.map_output import DrawOption, MetresOption, RadiusOption, Units
from brushfire.cli.maps import Cell, MapArgument, MapOptions, open_map, takes_map_options
from brushfire.cli.output import JsonOption, Status, print_json, progress_line, say
from brushfire.runtime.errors import InvalidInput

if TYPE_CHECKING:
    from brushfire.grid import Grid, Path

_SHOWN_MISMATCHES = 10


@takes_map_options
def command(
    file: MapArgument,
    *,
    start: Annotated[
        list[str] | None,
        typer.Option("--from", metavar="ROW,COL", help="The start. Default: S, or an opening."),
    ] = None,
    goal: Annotated[
        list[str] | None,
        typer.Option("--to", metavar="ROW,COL", help="The goal. Default: G, or an opening."),
    ] = None,
    scenario: Annotated[
        FilePath | None,
        typer.Option("--scen", metavar="FILE", help="Check every query of a Moving AI scenario."),
    ] = None,
    radius: RadiusOption = None,
    metres: MetresOption = False,
    outputs: Annotated[
        list[FilePath] | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Write a picture (.png) or the cells (.npy)."
        ),
    ] = None,
    draw: DrawOption = True,
    as_json: JsonOption = False,
    map_options: MapOptions,
) -> None:
    """Find a best path across a map.

    By default it runs from the map's S to its G, or between a maze's two openings. With several
    starts or goals, it joins the nearest pair. Example: `brushfire path maze.png -o solved.png`
    """
    from brushfire.grid import mazes

    if scenario is not None:
        extras = {
            "--from": start,
            "--to": goal,
            "--radius": radius,
            "--metres": metres,
            "-o": outputs,
        }
        if flags := [flag for flag, value in extras.items() if value]:
            raise InvalidInput(f"--scen runs its own queries: leave out {flags[0]}")
        _run_scenario(file, map_options, scenario, as_json)
        return
    map_output.check_outputs(outputs or [], file)
    opened = open_map(file, map_options)
    units = Units(opened.grid, metres)
    starts = ends.chosen(start or [], "--from", "S", units)
    goals = ends.chosen(goal or [], "--to", "G", units)
    maze = None if starts and goals else mazes.inset_maze(opened.grid, starts + goals)
    starts, goals = ends.with_openings(opened.grid, maze, starts, goals)
    opened = ends.for_robot(opened, radius, units, starts + goals)
    mazes.close_margin(opened.grid, maze)
    path = _best(opened.grid, starts, goals, ends.saved_options(opened, bool(start)))
    cells = [] if path is None else path.cells
    drawing = {"path": cells, "sources": starts, "goals": goals}
    if outputs:
        import numpy as np

        array = np.array(cells, np.int64).reshape(-1, len(opened.grid.shape))
        map_output.write_outputs(outputs, opened.grid, array, drawing)
    if path is None:
        document = {"cells": None, "cost": None}
        line = f"No path from {units.places(starts, 'starts')} to {units.places(goals, 'goals')}."
    else:
        document, line = map_output.path_document(path, units), map_output.path_words(path, units)
    if as_json:
        print_json({"unit": units.name, **document})
    else:
        map_output.report(opened, [line], drawing if draw else None, outputs or [])
    if path is None:
        raise typer.Exit(Status.NO_SOLUTION)


def _best(
    grid: "Grid", starts: list[Cell], goals: list[Cell], options: dict[str, Any]
) -> "Path | None":
    from brushfire.grid import distance_field, find_path

    if len(starts) == len(goals) == 1 and not options:
        return find_path(grid, starts[0], goals[0])
    field = distance_field(grid, starts, **options)
    return field.path(min(goals, key=field.__getitem__))


def _run_scenario(file: FilePath, options: MapOptions, scenario: FilePath, as_json: bool) -> None:
    from brushfire.formats.maps.scenario import RULES, load_scenario, run_scenario

    queries = load_scenario(scenario)
    opened = open_map(file, options, **RULES)
    try:
        results = run_scenario(opened.grid, queries)
    except InvalidInput as error:
        raise InvalidInput(f"{scenario}, {error}") from None
    misses = []
    with progress_line() as show:
        for done, (query, found) in enumerate(results, 1):
            show(f"{done:,} of {len(queries):,} queries")
            if not query.matches(found):
                misses.append((query, found if found < math.inf else None))
    matched = len(queries) - len(misses)
    if as_json:
        mismatches = [
            {"line": q.line, "start": q.start, "goal": q.goal, "length": q.length, "cost": cost}
            for q, cost in misses
        ]
        print_json({"queries": len(queries), "matched": matched, "mismatches": mismatches})
    else:
        say(map_output.heading(opened))
        say(f"{matched:,} of {len(queries):,} lengths match.")
        for query, cost in misses[:_SHOWN_MISMATCHES]:
            words = "no path" if cost is None else map_output.figure(cost)
            say(f"  line {query.line}: expected {map_output.figure(query.length)}, found {words}")
        if len(misses) > _SHOWN_MISMATCHES:
            say(f"  and {len(misses) - _SHOWN_MISMATCHES:,} more, which --json lists")
    if misses:
        raise typer.Exit(Status.NO_SOLUTION)

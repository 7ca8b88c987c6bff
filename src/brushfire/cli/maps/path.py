"""`brushfire path`: a best path across a map, or every query of a scenario file."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path as FilePath
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

import typer

from brushfire.cli.maps import ends, report
from brushfire.cli.maps.options import MapArgument, MapOptions, open_map
from brushfire.cli.maps.positions import Cell
from brushfire.cli.maps.report import DrawOption
from brushfire.cli.maps.units import MetresOption, Units, figure
from brushfire.cli.output import JsonOption, Status, print_json, progress_line, say
from brushfire.runtime.errors import InvalidInput

if TYPE_CHECKING:
    from brushfire.grid import Grid, Path

_SHOWN_MISMATCHES = 10


@dataclass(frozen=True)
class Question:
    """Which path is wanted, or else a file of such questions."""

    start: Annotated[
        list[str] | None,
        typer.Option("--from", metavar="ROW,COL", help="The start. Default: S, or an opening."),
    ] = None
    goal: Annotated[
        list[str] | None,
        typer.Option("--to", metavar="ROW,COL", help="The goal. Default: G, or an opening."),
    ] = None
    scenario: Annotated[
        FilePath | None,
        typer.Option("--scen", metavar="FILE", help="Check every query of a Moving AI scenario."),
    ] = None
    any_angle: Annotated[
        bool, typer.Option("--any-angle", help="Go in straight legs, in any direction.")
    ] = False
    blocked: Annotated[
        list[str] | None,
        typer.Option(metavar="ROW,COL", help="A cell or a mark to go round. Repeat it."),
    ] = None
    closest: Annotated[
        bool, typer.Option("--closest", help="Get as near as possible to a goal out of reach.")
    ] = False


def command(
    file: MapArgument,
    *,
    question: Question,
    walker: ends.Walker,
    metres: MetresOption = False,
    outputs: Annotated[
        list[FilePath] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write a picture (.png), the cells (.csv, .npy) or a raster (.tif, .asc).",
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

    if question.scenario is not None:
        extras = {
            "--from": question.start,
            "--to": question.goal,
            "--any-angle": question.any_angle,
            "--blocked": question.blocked,
            "--closest": question.closest,
            "--radius": walker.radius,
            "--unit": walker.unit,
            "--snap": walker.snap,
            "--metres": metres,
            "-o": outputs,
        }
        if flags := [flag for flag, value in extras.items() if value]:
            raise InvalidInput(f"--scen runs its own queries: leave out {flags[0]}")
        _run_scenario(file, map_options, question.scenario, as_json)
        return
    report.check_outputs(outputs or [], file)
    opened = open_map(file, map_options)
    units = Units(opened.grid, metres)
    any_angle, closest, snap = question.any_angle, question.closest, walker.snap
    starts = ends.chosen(question.start or [], "--from", "S", units, snap)
    goals = ends.chosen(question.goal or [], "--to", "G", units, snap or closest)
    maze = ends.maze_to_stay_in(opened, starts + goals, not (starts and goals))
    starts, goals = ends.with_openings(opened.grid, maze, starts, goals)
    must_be_open = [] if snap else starts if closest else starts + goals
    opened = ends.for_robot(opened, walker, units, must_be_open)
    grid = opened.grid
    mazes.close_margin(grid, maze)
    if snap:
        starts, goals = ends.snapped(grid, starts), goals if closest else ends.snapped(grid, goals)
    closed = ends.chosen(question.blocked, "--blocked", "", units, True) if question.blocked else []
    options: dict[str, Any] = {}
    if any_angle or closed or closest:
        path = _best_pair(grid, starts, goals, any_angle=any_angle, blocked=closed, closest=closest)
    else:
        options = ends.saved_options(opened, bool(question.start))
        path = _best(grid, starts, goals, options)
    cells = [] if path is None else path.cells
    drawing = {"path": cells, "sources": starts, "goals": goals}
    trail = _trail(cells, grid) if any_angle else cells
    report.write_outputs(outputs or [], grid, drawing, partial(_write, grid, cells, trail))
    if path is None:
        document = {"cells": None, "cost": None}
        line = ends.beyond_limit(units, grid, starts, goals, options) or (
            f"No path from {units.places(starts, 'starts')} to {units.places(goals, 'goals')}."
        )
    else:
        document = report.path_document(path, units)
        line = report.path_words(path, units, step="leg" if any_angle else "step")
        if closest and cells[-1] not in goals:
            line += f" It ends as near as it can to {units.places(goals, 'goals')}."
    if as_json:
        print_json({"unit": units.name, **document})
    else:
        report.show(opened, [line], drawing | {"path": trail} if draw else None, outputs or [])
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


def _best_pair(grid: "Grid", starts: list[Cell], goals: list[Cell], **how: Any) -> "Path | None":
    """Return the path that ends nearest its goal, and of those the cheapest."""
    import numpy as np

    from brushfire.grid import find_path
    from brushfire.grid.grid import network_of
    from brushfire.grid.movement import geometry

    def gap(goal: Cell, end: Cell) -> float:
        moves = network_of(grid).moves
        return float(geometry.apart(goal, list(np.array(end)[:, None]), grid.shape, moves)[0])

    found = ((find_path(grid, start, goal, **how), goal) for start in starts for goal in goals)
    ranked = ((gap(goal, path[-1]), path.cost, path) for path, goal in found if path)
    return min(ranked, key=lambda each: each[:2], default=(0, 0, None))[2]


def _trail(turns: list[Cell], grid: "Grid") -> list[Cell]:
    """Return the cells along the legs between turning points."""
    import numpy as np

    cells, shape = turns[:1], np.array(grid.shape)
    for here, there in pairwise(np.array(turns)):
        leg = there - here
        leg = np.where(
            np.logical_and(grid.wrap, 2 * abs(leg) > shape), leg - np.sign(leg) * shape, leg
        )
        along = np.linspace(here, here + leg, abs(leg).max() + 1)[1:]
        cells += map(tuple, (along.round().astype(int) % shape).tolist())
    return cells


def _write(grid: "Grid", cells: list[Cell], trail: list[Cell], file: BinaryIO, kind: str) -> None:
    """Write the cells or, in a raster, 1 along their trail."""
    import numpy as np

    from brushfire.formats import results

    array = np.array(trail if kind in results.RASTERS else cells, np.int64).reshape(
        -1, len(grid.shape)
    )
    if kind == ".csv":
        results.write_cells(file, array, grid.frame)
        return
    if kind in results.RASTERS:
        places, array = tuple(array.T), np.full(grid.shape, np.inf, np.float32)
        array[places] = 1
    results.write_array(file, kind, array, grid.frame)


def _run_scenario(file: FilePath, options: MapOptions, scenario: FilePath, as_json: bool) -> None:
    from brushfire.formats.maps.scenario import RULES, load_scenario, run_scenario

    queries = load_scenario(scenario, encoding=options.encoding)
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
        say(report.heading(opened))
        say(f"{matched:,} of {len(queries):,} lengths match.")
        for query, cost in misses[:_SHOWN_MISMATCHES]:
            words = "no path" if cost is None else figure(cost)
            say(f"  line {query.line}: expected {figure(query.length)}, found {words}")
        if len(misses) > _SHOWN_MISMATCHES:
            say(f"  and {len(misses) - _SHOWN_MISMATCHES:,} more, which --json lists")
    if misses:
        raise typer.Exit(Status.NO_SOLUTION)

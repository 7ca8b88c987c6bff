"""`brushfire field`: the distance of every cell of a map from the nearest source."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from pathlib import Path as FilePath
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

import typer

from brushfire.cli.maps import ends, report
from brushfire.cli.maps.options import MapArgument, MapOptions, OpenMap, open_map
from brushfire.cli.maps.positions import Cell
from brushfire.cli.maps.report import DrawOption
from brushfire.cli.maps.units import MetresOption, Units, figure
from brushfire.cli.output import JsonOption, Status
from brushfire.runtime.checks import real
from brushfire.runtime.errors import InvalidInput

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from brushfire.grid import Field, Grid
    from brushfire.grid.mazes import Box

_FLEE_FACTOR = 1.2


class View(StrEnum):
    """What is drawn and written. The last two are the map's own, and need no source."""

    DISTANCES = "distances"
    NEAREST = "nearest"
    DIRECTIONS = "directions"
    CLEARANCE = "clearance"
    REGIONS = "regions"


@dataclass
class _Result:
    """One view in each of its forms. `arrays` go into JSON, and the view's own into `.npy`."""

    arrays: dict[str, "NDArray[Any]"]
    drawing: dict[str, Any]
    lines: list[str]
    document: dict[str, Any] = field(default_factory=dict)
    has_missed: bool = False


@dataclass(frozen=True)
class Question:
    """Which field is wanted, and which path down it."""

    sources: Annotated[
        list[str] | None,
        typer.Option(
            "--from", metavar="ROW,COL", help="A source, or a mark's name. Repeat it. Default: S."
        ),
    ] = None
    goal: Annotated[
        list[str] | None,
        typer.Option(
            "--to",
            metavar="ROW,COL",
            help="Show the path to this cell, or the escape from it. Default: G.",
        ),
    ] = None
    start_values: Annotated[
        list[float] | None,
        typer.Option(
            "--start-value", metavar="N", help="What a source starts at. One for each --from."
        ),
    ] = None
    limit: Annotated[
        float | None, typer.Option(metavar="LENGTH", help="Reach no farther than this.")
    ] = None
    toward: Annotated[
        bool | None,
        typer.Option("--toward/--outward", help="Measure the walk in to the sources, or out."),
    ] = None
    flee: Annotated[
        bool, typer.Option("--flee", help="Make the field to walk down in order to escape.")
    ] = False
    flee_factor: Annotated[
        float | None,
        typer.Option(metavar="N", help="Flee, preferring a far way out by this much (1.2)."),
    ] = None

    @property
    def factor(self) -> float | None:
        """The factor to flee by, if any."""
        if self.flee_factor is None:
            return _FLEE_FACTOR if self.flee else None
        return real("--flee-factor", self.flee_factor, 0)


def command(
    file: MapArgument,
    *,
    question: Question,
    show: Annotated[
        View,
        typer.Option(metavar="WHAT", help="distances, nearest, directions, clearance or regions."),
    ] = View.DISTANCES,
    walker: ends.Walker,
    metres: MetresOption = False,
    outputs: Annotated[
        list[FilePath] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write a heat map (.png), a raster (.tif, .asc) or the array (.npy, .csv).",
        ),
    ] = None,
    draw: DrawOption = True,
    as_json: JsonOption = False,
    map_options: MapOptions,
) -> None:
    """Compute every cell's distance from the nearest source.

    Example: `brushfire field arena.map --from 1,11 --from 40,30 --moves 8 -o arena.png`
    """
    report.check_outputs(outputs or [], file)
    opened = open_map(file, map_options)
    units = Units(opened.grid, metres)
    if show in (View.CLEARANCE, View.REGIONS):
        if question != Question():
            raise InvalidInput(f"--show {show} has no sources: leave out --from and its options")
        opened = ends.for_robot(opened, walker, units, [])
        result = (_clearance if show is View.CLEARANCE else _regions)(opened.grid, units)
    else:
        opened, result = _answer(opened, question, show, walker, units)

    def write(file: BinaryIO, kind: str) -> None:
        from brushfire.formats.results import write_array

        # In a raster, a cell of no group has no data.
        is_plain = kind in (".npy", ".csv") or show is View.DIRECTIONS
        array = result.arrays[show] if is_plain else result.drawing["values"]
        write_array(file, kind, array, opened.grid.frame)

    report.write_outputs(outputs or [], opened.grid, result.drawing, write)
    if as_json:
        document = {"shape": opened.grid.shape, "unit": units.name, **result.document}
        report.print_with_arrays(document, result.arrays)
    else:
        report.show(opened, result.lines, result.drawing if draw else None, outputs or [])
    if result.has_missed:
        raise typer.Exit(Status.NO_SOLUTION)


def _answer(
    opened: OpenMap, question: Question, view: View, walker: ends.Walker, units: Units
) -> tuple[OpenMap, _Result]:
    """Return the map as the walker finds it, and a view of the field on it."""
    from brushfire.grid import distance_field, mazes

    factor, snap, sources = question.factor, walker.snap, question.sources or []
    is_fleeing = factor is not None
    if is_fleeing and view is View.NEAREST:
        raise InvalidInput("every cell is a source when fleeing: leave out --show nearest")
    starts = ends.chosen(sources, "--from", "S", units, snap)
    goals = ends.chosen(question.goal or [], "--to", "G", units, snap)
    maze = ends.maze_to_stay_in(opened, starts + goals, not starts)
    starts = starts or _entrance(opened.grid, maze)
    options = ends.saved_options(opened, has_own_sources=bool(sources))
    if question.start_values:
        options["start_values"] = _start_values(question.start_values, sources, len(starts), units)
    if question.limit is not None:
        options["limit"] = units.for_grid("--limit", question.limit)
    if question.toward is not None:
        options["toward"] = question.toward
    opened = ends.for_robot(opened, walker, units, [] if snap else starts + goals)
    mazes.close_margin(opened.grid, maze)
    if snap:
        starts, goals = ends.snapped(opened.grid, starts), ends.snapped(opened.grid, goals)
    found = distance_field(opened.grid, starts, **options)
    if factor is not None:
        found = found.flee(factor)
    result = _of_field(found, starts, view, units, is_fleeing)
    if goals:
        excuse = partial(ends.beyond_limit, units, opened.grid, starts, goals, options)
        _add_path(result, found, goals, units, is_fleeing, excuse)
    result.has_missed &= bool(question.goal)  # a G that nobody asked about is not a failure
    return opened, result


def _entrance(grid: "Grid", maze: "Box | None") -> list[Cell]:
    """Return the first of a maze's two openings."""
    from brushfire.grid import mazes

    if len(runs := mazes.openings(grid, maze)) != 2:
        raise InvalidInput("give a source with --from ROW,COL: the map has no S")
    return [mazes.middle(runs[0])]


def _start_values(values: list[float], texts: list[str], count: int, units: Units) -> list[float]:
    """Return a value for each source. A mark's cells all take the value of their `--from`."""
    if len(values) != (len(texts) or count):
        raise InvalidInput(
            f"give one --start-value for each of the {len(texts) or count} sources, "
            f"not {len(values)}"
        )
    counts = [len(ends.chosen([text], "--from", "S", units, True)) for text in texts] or [1] * count
    lengths = [units.for_grid("--start-value", value) for value in values]
    return [length for length, times in zip(lengths, counts, strict=True) for _ in range(times)]


def _of_field(
    found: "Field", sources: list[Cell], view: View, units: Units, is_fleeing: bool
) -> _Result:
    import numpy as np

    reached, distances = found.reached, found.distances
    if units.metres:
        distances = np.where(reached, distances * units.scale, np.inf)
    count, floor = int(np.count_nonzero(reached)), int(np.count_nonzero(found.grid.passable))
    line = f"From {units.places(sources, 'sources')}: {count:,} of {floor:,} open cells reached."
    label = ("flee value" if is_fleeing else "distance") + _unit_label(units)
    result = _Result(
        arrays={"distances": distances},
        drawing={"values": distances, "sources": sources, "label": label},
        lines=[line],
        document={"sources": sources, "reached_count": count, "farthest": None},
    )
    if count:
        cell = _where(distances, distances.min()) if is_fleeing else _highest(distances, reached)
        result.document["farthest"] = {"cell": cell, "distance": found[cell] * units.scale}
        words = "Safest" if is_fleeing else "Farthest"
        result.lines.append(f"{words}: {units.distance(found[cell])}, at {units.place(cell)}.")
    if view is View.NEAREST:
        result.arrays["nearest"] = found.nearest
        result.drawing |= _groups(found.nearest, "nearest source")
    elif view is View.DIRECTIONS:
        result.arrays["directions"] = result.drawing["directions"] = found.directions
    return result


def _add_path(
    result: _Result,
    found: "Field",
    goals: list[Cell],
    units: Units,
    is_fleeing: bool,
    excuse: Callable[[], str | None],
) -> None:
    """Add the path between the sources and the nearest of `goals`, or the escape from there."""
    path = found.path(min(goals, key=found.__getitem__))
    name = "runner" if is_fleeing else "goal"
    result.drawing |= {"goals": goals, "goal_name": name}
    if path is None:
        result.document["path"], result.has_missed = None, True
        place = units.places(goals, f"{name}s")
        result.lines.append(
            excuse() or f"No path reaches {place}{', so there is nothing to flee' * is_fleeing}."
        )
    else:
        result.document["path"] = report.path_document(path, units)
        result.drawing["path"] = path.cells
        result.lines.append(report.path_words(path, units, is_fleeing))


def _clearance(grid: "Grid", units: Units) -> _Result:
    cells = grid.clearance()
    widest = _highest(cells, grid.passable)
    line = f"Most room: {units.length(cells[widest])} from a wall, at {units.place(widest)}."
    values = cells * units.scale
    drawing = {"values": values, "label": "clearance" + _unit_label(units)}
    line = {0: "There is no floor.", math.inf: "There is no wall."}.get(cells[widest], line)
    return _Result({"clearance": values}, drawing, [line])


def _regions(grid: "Grid", units: Units) -> _Result:
    import numpy as np

    regions = grid.regions()
    sizes = np.bincount(regions[regions >= 0]).tolist()
    line = f"{len(sizes):,} region{'s' * (len(sizes) != 1)}."
    if len(sizes) > 1:
        line += f" The largest has {figure(max(sizes))} cell{'s' * (max(sizes) > 1)}."
    return _Result({"regions": regions}, _groups(regions, "region"), [line], {"sizes": sizes})


def _groups(numbers: "NDArray[Any]", label: str) -> dict[str, Any]:
    """Return the drawing of group numbers, in which -1 is no group."""
    import numpy as np

    values = np.where(numbers < 0, np.iinfo(numbers.dtype).max, numbers)
    return {"values": values, "groups": True, "label": label}


def _unit_label(units: Units) -> str:
    return "" if units.grid.frame is None or units.grid.cost is not None else f" in {units.name}"


def _highest(values: "NDArray[Any]", among: "NDArray[Any]") -> Cell:
    from brushfire.render.shading import bands_of

    parts = (values[band][among[band]] for band in bands_of(values))
    return _where(values, max((part.max() for part in parts if part.size), default=0))


def _where(values: "NDArray[Any]", value: float) -> Cell:
    """Return the first cell that holds `value`."""
    import numpy as np

    return tuple(map(int, np.unravel_index((values == value).argmax(), values.shape)))

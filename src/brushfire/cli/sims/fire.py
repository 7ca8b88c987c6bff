"""`brushfire fire`: a breadth-first front of fire."""

import functools
import math
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from brushfire.cli.maps.options import OpenMap
from brushfire.cli.sims import simulation as sim
from brushfire.cli.sims import stage
from brushfire.cli.sims.repeats import Plan, watched_runs
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.sims.shows import show_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from brushfire.grid import Grid

_OPTIONS = ("neighbours", "wind", "chance", "density")
_COMPASS = ("n", "ne", "e", "se", "s", "sw", "w", "nw")
_NUMBER = r"\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*"


def _rule(*flags: str, help: str, metavar: str) -> Any:
    return typer.Option(*flags, help=help, metavar=metavar, rich_help_panel="Rules")


def _map_file(flag: str, help: str) -> Any:
    help = f"{help} as `.png`, `.npy`, `.csv`, `.tif` or `.asc`."
    return typer.Option(flag, metavar="FILE", help=help, rich_help_panel="Output")


@dataclass(frozen=True)
class RuleOptions:
    """How the fire spreads. `None` leaves a rule to the scene, or at its default."""

    neighbours: Annotated[
        int | None,
        _rule("--neighbours", "--neighbors", help="4 or 8; 6 among hexagons.", metavar="N"),
    ] = None
    wind: Annotated[
        str | None,
        _rule(
            "--wind", help="Where it blows to, and how hard: `E`, `NW:2`, `0,1.5`.", metavar="TO"
        ),
    ] = None
    chance: Annotated[
        float | None, _rule("--chance", help="The chance of lighting a neighbour (1).", metavar="P")
    ] = None
    density: Annotated[
        float | None, _rule("--density", help="Plant a random forest this dense.", metavar="P")
    ] = None
    firebreak: Annotated[
        list[str] | None,
        _rule("--firebreak", help="Clear the fuel during the run.", metavar="PLACE@TICK"),
    ] = None


def command(
    file: stage.MapArgument = None,
    *,
    ignite: Annotated[
        list[str] | None,
        typer.Option(
            "--ignite",
            metavar="PLACE",
            help=f"Light {stage.PLACES}. Default: the map's `S`, or its middle.",
        ),
    ] = None,
    size: stage.SizeOption = None,
    plan: Plan,
    rules: RuleOptions,
    picture: sim.OutputOption = None,
    arrival: Annotated[Path | None, _map_file("--arrival", "Write when each cell was lit,")] = None,
    probability: Annotated[
        Path | None, _map_file("--probability", "Write the share of `--runs` that lit each cell,")
    ] = None,
    playback: sim.Playback,
    map_options: stage.ReadingOptions,
) -> None:
    """Spread a fire, a ring each tick, until it is out.

    Floor is fuel, walls do not burn, and a cell burns for as many ticks as its cost. This is a
    model for teaching and games, not for forecasts. Try `brushfire fire --wind E --chance 0.7`.
    """
    output = sim.Output.of(playback, picture, file)
    sim.check_apart(file, picture, output.csv, arrival, probability)
    if plan.runs is None and probability:
        raise InvalidInput("--probability needs many fires: add --runs 100")
    if plan.runs is not None and (arrival or output.is_gif):
        raise InvalidInput("--arrival and a GIF show one fire: leave out --runs")
    import numpy as np

    from brushfire.grid import Grid
    from brushfire.sims.landscapes import woodland
    from brushfire.sims.wildfire import Wildfire, burn_probability

    def generate(*shape: int) -> dict[str, Any]:
        if rules.density is None:
            return {"cost": woodland(*shape)}
        return {"passable": np.ones(shape, bool)}

    opened = stage.open_stage(file, map_options, size, generate)
    grid = opened.grid
    given = {name: getattr(rules, name) for name in _OPTIONS}
    if rules.wind is not None:
        given["wind"] = parse_wind(rules.wind)
    check = functools.partial(Wildfire, Grid(passable=[[True]]))
    options = stage.settings(opened, "wildfire", _OPTIONS, check, **given)
    options["burnt"] = opened.scene.burnt if opened.scene else ()
    ignitions = stage.parse_places(ignite, "--ignite", grid) if ignite else _usual_ignitions(opened)
    if opened.scene and opened.scene.kind == "wildfire" and not ignite:
        options["ages"] = opened.scene.carried("ignition_ages")
    events = stage.parse_events(rules.firebreak, "--firebreak", grid, Wildfire.cut)
    seed = stage.first_seed(opened, plan.seed)
    steps = sim.MOST_STEPS if plan.steps is None else plan.steps
    if plan.runs is not None:
        with (
            watched_runs(plan.runs, seed, steps, plan.threads, output) as keywords,
            _maps(grid, "chance of burning", picture, probability) as write,
        ):
            shares = burn_probability(grid, ignitions, events=events, **keywords, **options)
            write(lambda: shares)
        return

    def begin() -> Wildfire:
        return Wildfire(grid.copy() if events else grid, ignitions, seed=seed, **options)

    with _maps(grid, "tick of arrival", arrival) as write:
        show = show_of(fire := begin(), events)
        if output.every is None and (output.is_gif or output.is_animated):
            # A rehearsal finds how long the fire lasts, in far less time than drawing it takes.
            *_, (length, _) = show_of(begin(), events).pauses(steps)
            show = replace(show, length=length)
        summary = sim.perform(show, steps, output)
        write(lambda: fire.arrival)
    sim.report(summary, output)


def parse_wind(text: str) -> tuple[float, float]:
    """Return the rows and columns that a wind blows towards.

    >>> parse_wind("E"), parse_wind("north:2"), parse_wind("1,-0.5")
    ((0.0, 1.0), (-2.0, 0.0), (1.0, -0.5))
    """
    if match := re.fullmatch(f"{_NUMBER},{_NUMBER}", text):
        return float(match[1]), float(match[2])
    word, _, strength = text.lower().partition(":")
    word = re.sub(r"orth|outh|ast|est|[\s-]", "", word)
    if word not in _COMPASS or "-" in strength or not re.fullmatch(_NUMBER, strength or "1"):
        raise InvalidInput(
            "--wind must be the direction that it blows to, with a strength if you like "
            f"(E, NW:2), or ROWS,COLS (0,1.5), not {brief(text)}"
        )
    angle, length = _COMPASS.index(word) * math.pi / 4, float(strength or 1)
    down, across = -length * math.cos(angle), length * math.sin(angle)
    return round(down, 12) + 0.0, round(across, 12) + 0.0


def _usual_ignitions(opened: OpenMap) -> Any:
    """Return a scene's own, or else the map's `S`, or else the floor nearest the middle."""
    import numpy as np

    if opened.scene and opened.scene.kind == "wildfire":
        return opened.scene.ignitions
    if len(marked := opened.grid.marks.get("S", ())):
        return marked
    passable = opened.grid.passable
    if not len(rows := np.flatnonzero(passable.any(axis=1))):
        raise InvalidInput(f"there is nothing to burn: every cell of {opened.name} is a wall")
    row = rows[np.abs(rows - passable.shape[0] // 2).argmin()]
    cols = np.flatnonzero(passable[row])
    return row, cols[np.abs(cols - passable.shape[1] // 2).argmin()]


@contextmanager
def _maps(
    grid: "Grid", label: str, *paths: Path | None
) -> Iterator[Callable[[Callable[[], "NDArray[Any]"]], None]]:
    """Open files for a map of numbers before the work, and yield the function that fills them."""
    from brushfire.formats import results
    from brushfire.render.heatmap import heatmap_png

    def write(values: Callable[[], "NDArray[Any]"]) -> None:
        for kind, file in files:
            if kind == ".png":
                file.write(heatmap_png(grid.passable, values(), label=label))
            else:
                results.write_array(file, kind, values(), grid.frame)

    with ExitStack() as stack:
        files = [
            (
                results.kind_of(path, (".png", *results.ARRAYS)),
                stack.enter_context(results.result_file(path, grid.frame)),
            )
            for path in filter(None, paths)
        ]
        yield write

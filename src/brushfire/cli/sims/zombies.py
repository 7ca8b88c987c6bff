"""`brushfire zombies`: humans flee and zombies stalk."""

from dataclasses import fields
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from brushfire.cli.maps.options import MapOptions, OpenMap
from brushfire.cli.output import JsonOption
from brushfire.cli.sims import simulation as sim
from brushfire.cli.sims import stage
from brushfire.cli.sims.repeats import RunsOption, ThreadsOption, watched_runs
from brushfire.runtime.checks import one_of
from brushfire.runtime.errors import InvalidInput
from brushfire.sims.runs import repeat
from brushfire.sims.shows import show_of

if TYPE_CHECKING:
    from brushfire.sims import Pursuit

STEPS = 200
STEPS_TO_AN_END = 500
_FLOOR_A_HUMAN, _FLOOR_A_ZOMBIE = 16, 400
_MOST_HUMANS, _MOST_ZOMBIES = 100_000, 4_000  # unless more are asked for


def _rule(flags: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(flags, help=help, metavar=metavar, rich_help_panel="Rules")


def _crowd(name: str, mark: str) -> Any:
    help = f"Scatter this many {name}, in place of the map's `{mark}`."
    return typer.Option(f"--{name}", metavar="N", help=help)


@stage.takes_reading_options
def command(
    file: stage.MapArgument = None,
    humans: Annotated[int | None, _crowd("humans", "H")] = None,
    zombies: Annotated[int | None, _crowd("zombies", "Z")] = None,
    size: stage.SizeOption = None,
    steps: sim.StepsOption = None,
    seed: sim.SeedOption = None,
    runs: RunsOption = None,
    threads: ThreadsOption = None,
    catch: Annotated[
        str | None, _rule("--catch", "Caught humans `die`, `turn`, or neither: `none`.", "FATE")
    ] = None,
    flee: Annotated[
        bool | None, _rule("--flee/--no-flee", "Humans run for a way out, not into a corner.")
    ] = None,
    flee_factor: Annotated[
        float | None, _rule("--flee-factor", "Flee, with this pull of far ground (1.2).", "X")
    ] = None,
    exits: Annotated[
        list[str] | None, _rule("--exit", f"Humans escape here: {stage.PLACES}.", "PLACE")
    ] = None,
    human_speed: Annotated[float | None, _rule("--human-speed", "Moves a tick (1).", "X")] = None,
    zombie_speed: Annotated[float | None, _rule("--zombie-speed", "Moves a tick (1).", "X")] = None,
    human_sight: Annotated[
        float | None, _rule("--human-sight", "Humans sense zombies only this near.", "X")
    ] = None,
    zombie_sight: Annotated[
        float | None, _rule("--zombie-sight", "Zombies sense humans only this near.", "X")
    ] = None,
    terrain: Annotated[
        bool | None, _rule("--terrain/--no-terrain", "The map's costs count (the default).")
    ] = None,
    build: Annotated[
        list[str] | None, _rule("--build", "Build walls during the run.", "PLACE@TICK")
    ] = None,
    demolish: Annotated[
        list[str] | None, _rule("--demolish", "Remove walls during the run.", "PLACE@TICK")
    ] = None,
    picture: sim.OutputOption = None,
    csv: sim.CsvOption = None,
    json: JsonOption = False,
    animate: sim.AnimateOption = None,
    fps: sim.FpsOption = 12.5,
    every: sim.EveryOption = None,
    pixels: sim.PixelsOption = sim.PIXELS,
    *,
    map_options: MapOptions,
) -> None:
    """Run a chase: humans (blue) flee, and zombies (orange) stalk.

    By the classic rules nobody dies, and a run takes 200 ticks. With `--catch` or `--exit` it
    lasts until no human is left, or for 500 ticks. Try `brushfire zombies --catch turn --flee`.
    """
    output = sim.Output(picture, csv, json, animate, fps, every, pixels, source=file)
    if runs is not None and picture:
        raise InvalidInput("-o draws one run: leave out --runs, and give that run's --seed")
    if flee is False and flee_factor is not None:
        raise InvalidInput("--flee-factor is for the flee field: leave out --no-flee")
    if catch is not None:
        one_of("--catch", catch, ("die", "turn", "none"))
    from brushfire.sims.landscapes import city
    from brushfire.sims.pursuit.model import Pursuit
    from brushfire.sims.pursuit.rules import Rules

    opened = stage.open_stage(file, map_options, size, lambda *shape: {"walls": city(*shape)})
    options = stage.settings(
        opened,
        "zombies",
        [rule.name for rule in fields(Rules)],
        Rules,
        catch=catch,
        flee=flee if flee_factor is None else flee_factor,
        human_speed=human_speed,
        zombie_speed=zombie_speed,
        human_sight=human_sight,
        zombie_sight=zombie_sight,
        terrain=terrain,
    )
    if catch == "none":
        options["catch"] = None
    options["exits"] = opened.scene.exits if opened.scene else ()
    if exits:
        options["exits"] = stage.parse_places(exits, "--exit", opened.grid)
    crowds = _crowds(opened, humans, zombies)
    events = [
        *stage.parse_events(build, "--build", opened.grid, partial(_edit, passable=False)),
        *stage.parse_events(demolish, "--demolish", opened.grid, partial(_edit, passable=True)),
    ]

    def begin(seed: int) -> Pursuit:
        grid, each = opened.grid.copy() if events else opened.grid, threads if runs is None else 1
        return Pursuit(grid, *crowds, seed=seed, threads=each, **options)

    if steps is None:
        steps = STEPS_TO_AN_END if options.get("catch") or len(options["exits"]) else STEPS
    seed = stage.first_seed(opened, seed)
    if runs is None:
        sim.play(show_of(begin(seed), events), steps, output)
    else:
        with watched_runs(runs, seed, steps, threads, output) as plan:
            repeat(begin, events=events, **plan)


def _crowds(opened: OpenMap, humans: int | None, zombies: int | None) -> tuple[Any, Any]:
    """Return each side's count or cells: as given, or else as on the map, or else to suit it."""
    marks = opened.grid.marks
    usual: tuple[Any, Any] = marks.get("H", ()), marks.get("Z", ())
    if opened.scene and opened.scene.kind == "zombies":
        usual = opened.scene.humans, opened.scene.zombies
    elif not any(map(len, usual)):
        floor = int(opened.grid.passable.sum())
        usual = (
            min(floor // _FLOOR_A_HUMAN + 1, _MOST_HUMANS),
            min(floor // _FLOOR_A_ZOMBIE + 1, _MOST_ZOMBIES),
        )
    return usual[0] if humans is None else humans, usual[1] if zombies is None else zombies


def _edit(chase: "Pursuit", cells: Any, passable: bool) -> None:
    chase.grid.set_passable(cells, passable)

"""`brushfire zombies`: humans flee and zombies stalk."""

from dataclasses import dataclass, fields
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from brushfire.cli.maps.options import OpenMap
from brushfire.cli.sims import simulation as sim
from brushfire.cli.sims import stage
from brushfire.cli.sims.repeats import Plan, watched_runs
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
_AS_TYPED = ("catch", "human_speed", "zombie_speed", "human_sight", "zombie_sight", "terrain")


def _rule(flags: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(flags, help=help, metavar=metavar, rich_help_panel="Rules")


def _crowd(name: str, mark: str) -> Any:
    help = f"Scatter this many {name}, in place of the map's `{mark}`."
    return typer.Option(f"--{name}", metavar="N", help=help)


@dataclass(frozen=True)
class RuleOptions:
    """The rules of the chase. `None` leaves one to the scene, or at its default."""

    catch: Annotated[
        str | None, _rule("--catch", "Caught humans `die`, `turn`, or neither: `none`.", "FATE")
    ] = None
    flee: Annotated[
        bool | None, _rule("--flee/--no-flee", "Humans run for a way out, not into a corner.")
    ] = None
    flee_factor: Annotated[
        float | None, _rule("--flee-factor", "Flee, with this pull of far ground (1.2).", "X")
    ] = None
    exits: Annotated[
        list[str] | None, _rule("--exit", f"Humans escape here: {stage.PLACES}.", "PLACE")
    ] = None
    human_speed: Annotated[float | None, _rule("--human-speed", "Moves a tick (1).", "X")] = None
    zombie_speed: Annotated[float | None, _rule("--zombie-speed", "Moves a tick (1).", "X")] = None
    human_sight: Annotated[
        float | None, _rule("--human-sight", "Humans sense zombies only this near.", "X")
    ] = None
    zombie_sight: Annotated[
        float | None, _rule("--zombie-sight", "Zombies sense humans only this near.", "X")
    ] = None
    terrain: Annotated[
        bool | None, _rule("--terrain/--no-terrain", "The map's costs count (the default).")
    ] = None
    build: Annotated[
        list[str] | None, _rule("--build", "Build walls during the run.", "PLACE@TICK")
    ] = None
    demolish: Annotated[
        list[str] | None, _rule("--demolish", "Remove walls during the run.", "PLACE@TICK")
    ] = None

    def keywords(self) -> dict[str, Any]:
        """Return the model's keywords that do not depend on the map, checked."""
        if self.flee is False and self.flee_factor is not None:
            raise InvalidInput("--flee-factor is for the flee field: leave out --no-flee")
        if self.catch is not None:
            one_of("--catch", self.catch, ("die", "turn", "none"))
        flee = self.flee if self.flee_factor is None else self.flee_factor
        return {name: getattr(self, name) for name in _AS_TYPED} | {"flee": flee}


@dataclass(frozen=True, kw_only=True)
class Playback(sim.Playback):
    """A chase is shown slowly enough to follow each runner."""

    fps: sim.FpsOption = 12.5


def command(
    file: stage.MapArgument = None,
    *,
    humans: Annotated[int | None, _crowd("humans", "H")] = None,
    zombies: Annotated[int | None, _crowd("zombies", "Z")] = None,
    size: stage.SizeOption = None,
    plan: Plan,
    rules: RuleOptions,
    picture: sim.OutputOption = None,
    playback: Playback,
    map_options: stage.ReadingOptions,
) -> None:
    """Run a chase: humans (blue) flee, and zombies (orange) stalk.

    By the classic rules nobody dies, and a run takes 200 ticks. With `--catch` or `--exit` it
    lasts until no human is left, or for 500 ticks. Try `brushfire zombies --catch turn --flee`.
    """
    output = sim.Output.of(playback, picture, file)
    if plan.runs is not None and picture:
        raise InvalidInput("-o draws one run: leave out --runs, and give that run's --seed")
    given = rules.keywords()
    from brushfire.sims.landscapes import city
    from brushfire.sims.pursuit.model import Pursuit, crowds_of
    from brushfire.sims.pursuit.rules import Rules

    opened = stage.open_stage(file, map_options, size, lambda *shape: {"walls": city(*shape)})
    known = [rule.name for rule in fields(Rules)]
    options = stage.settings(opened, "zombies", known, Rules, **given)
    if rules.catch == "none":
        options["catch"] = None
    options["exits"] = opened.scene.exits if opened.scene else ()
    if rules.exits:
        options["exits"] = stage.parse_places(rules.exits, "--exit", opened.grid)
    crowds = _crowds(opened, humans, zombies)
    build, demolish = partial(_edit, passable=False), partial(_edit, passable=True)
    events = [
        *stage.parse_events(rules.build, "--build", opened.grid, build),
        *stage.parse_events(rules.demolish, "--demolish", opened.grid, demolish),
    ]

    def begin(seed: int) -> Pursuit:
        grid = opened.grid.copy() if events else opened.grid
        threads = plan.threads if plan.runs is None else 1
        chase = Pursuit(grid, *crowds, seed=seed, threads=threads, **options)
        if (scene := opened.scene) and scene.kind == "zombies":
            if humans is None:
                crowds_of(chase)[0].resume(scene.walks[0], scene.carried("human_stamina"))
            if zombies is None:
                crowds_of(chase)[1].resume(scene.walks[1], scene.carried("zombie_stamina"))
        return chase

    if (steps := plan.steps) is None:
        steps = STEPS_TO_AN_END if options.get("catch") or len(options["exits"]) else STEPS
    seed = stage.first_seed(opened, plan.seed)
    if plan.runs is None:
        sim.play(show_of(begin(seed), events), steps, output)
    else:
        with watched_runs(plan.runs, seed, steps, plan.threads, output) as keywords:
            repeat(begin, events=events, **keywords)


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

"""`brushfire balls`: equal discs that bounce in a box."""

import dataclasses
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from brushfire.cli.maps.saved import scene_options
from brushfire.cli.sims import simulation as sim
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.sims.shows import show_of

if TYPE_CHECKING:
    from brushfire.sims.balls import Balls

STEPS = 300
COUNT = 60


def command(
    scene: Annotated[
        Path | None,
        typer.Argument(metavar="SCENE", help="A scene saved by the studio.", show_default=False),
    ] = None,
    *,
    count: Annotated[
        int | None, typer.Option(metavar="N", help=f"How many balls. Default: {COUNT}.")
    ] = None,
    steps: Annotated[int, typer.Option(metavar="N", help="Ticks to run.")] = STEPS,
    radius: Annotated[
        float | None, typer.Option(metavar="LENGTH", help="Every ball's radius. Default: 1.")
    ] = None,
    box: Annotated[
        str | None,
        typer.Option(metavar="HEIGHTxWIDTH", help="Default: a box that the balls cover 15% of."),
    ] = None,
    speed: Annotated[
        float | None,
        typer.Option(metavar="LENGTH", help="A tick's travel at first. Default: radius / 4."),
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(metavar="buckets|all-pairs", help="How to find collisions. Default: buckets."),
    ] = None,
    seed: sim.SeedOption = None,
    output: sim.OutputOption = None,
    playback: sim.Playback,
) -> None:
    """Bounce equal discs in a box, finding collisions through a grid of buckets."""
    where = sim.Output.of(playback, output, scene)
    options: dict[str, Any] = {"radius": radius, "box": _box(box), "method": method}
    options = {key: value for key, value in options.items() if value is not None}
    if scene is None:
        from brushfire.sims.balls import Balls
        from brushfire.sims.seeds import choose_seed

        seed = choose_seed(seed)
        balls = Balls(COUNT if count is None else count, speed=speed, seed=seed, **options)
    elif count is not None or speed is not None:
        raise InvalidInput(f"{scene} has its own balls: leave out --count and --speed")
    else:
        balls, seed = _open(scene, options), None

    summary = {"count": balls.count, "method": balls.method, "seed": seed}
    sim.play(dataclasses.replace(show_of(balls), summary=lambda: summary), steps, where)


def _box(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        height, width = map(float, re.split("[,xX×]", text))
    except ValueError:
        raise InvalidInput(f"--box takes HEIGHTxWIDTH such as 40x60, not {brief(text)}") from None
    return height, width


def _open(path: Path, given: dict[str, Any]) -> "Balls":
    from brushfire.formats.scene import load_scene
    from brushfire.sims.balls import Balls

    saved = load_scene(path)
    with scene_options(saved, path, "balls", ("radius", "box", "speed", "method")) as options:
        if "box" not in options | given:
            raise InvalidInput("the scene has no box: give --box HEIGHTxWIDTH")
        balls = Balls(0, **options | given)
        balls.add(saved.positions, saved.velocities)
    return balls

"""`brushfire life`: run a Life pattern, a saved scene or a random soup."""

import dataclasses
import re
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brushfire.cli.maps.options import EncodingOption
from brushfire.cli.maps.saved import scene_options
from brushfire.cli.sims import simulation as sim
from brushfire.cli.sims.stage import parse_size
from brushfire.runtime.checks import brief, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.files import whole_file
from brushfire.sims.shows import show_of

if TYPE_CHECKING:
    from brushfire.sims.life import Life

STEPS = 300
SOUP_SHAPE = (40, 72)
SOUP_DENSITY = 0.35
_SCENE_OPTIONS = ("rule", "edges", "shape", "origin", "tick")


def command(
    pattern: Annotated[
        Path | None,
        typer.Argument(
            metavar="PATTERN",
            help="RLE, plaintext, Life 1.05 or 1.06, or a saved scene. Default: a random soup.",
            show_default=False,
        ),
    ] = None,
    *,
    steps: Annotated[int, typer.Option(metavar="N", help="Generations to run.")] = STEPS,
    rule: Annotated[
        str | None,
        typer.Option("--rule", metavar="B3/S23", help="Default: the file's rule, or Conway's."),
    ] = None,
    edges: Annotated[
        str | None,
        typer.Option(
            metavar="open|dead|wrap",
            help="Default: open, unless the file has a board. The soup wraps.",
        ),
    ] = None,
    size: Annotated[
        str | None,
        typer.Option(
            metavar="ROWSxCOLS",
            help="The soup, or a board round the pattern, for dead or wrapped edges.",
        ),
    ] = None,
    density: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE", help=f"How much of the soup is alive. Default: {SOUP_DENSITY}."
        ),
    ] = None,
    seed: sim.SeedOption = None,
    encoding: EncodingOption = None,
    view: Annotated[
        str | None,
        typer.Option(
            metavar="TOP,LEFT,ROWS,COLS",
            help="The cells to draw. Default: the board, or all that lives.",
            rich_help_panel="Output",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write the run as a `.gif`, or its last tick as a `.png` or an `.rle`.",
            rich_help_panel="Output",
        ),
    ] = None,
    playback: sim.Playback,
) -> None:
    """Run Conway's Life, or any other birth/survival rule."""
    saved = _rle_target(output, pattern, playback.csv)
    where = sim.Output.of(playback, None if saved else output, pattern)
    if saved and playback.animate is None:
        where = dataclasses.replace(where, animate=False)
    whole("--steps", steps, 0, sim.MOST_STEPS)
    shape = None if size is None else parse_size(size)
    window = None if view is None else _view(view)

    from brushfire.formats.patterns import rle
    from brushfire.render.camera import Camera
    from brushfire.sims.life import Life
    from brushfire.sims.seeds import choose_seed

    if pattern is None:
        seed = choose_seed(seed)
        share = SOUP_DENSITY if density is None else density
        rule, edges = "B3/S23" if rule is None else rule, "wrap" if edges is None else edges
        life = Life.soup(shape or SOUP_SHAPE, share, seed=seed, rule=rule, edges=edges)
    elif density is not None:
        raise InvalidInput("--density is for a random soup: leave out either it or the pattern")
    else:
        life, seed = _open(pattern, rule, edges, shape, encoding), None
    show = show_of(life)
    show = dataclasses.replace(
        show,
        picture=Camera(life, window) if window else show.picture,
        summary=lambda: {
            "rule": life.rule,
            "edges": life.edges,
            **_places(life, playback.json),
            "seed": seed,
        },
    )
    # The file is opened first, so that a bad path does not cost a long run.
    with whole_file(saved) if saved else nullcontext() as file:
        summary = sim.perform(show, steps, where)
        if file:
            file.writelines(rle.write(life))
    sim.report(summary, where)


def _rle_target(output: Path | None, *others: Path | None) -> Path | None:
    """Return `-o` if it asks for RLE."""
    if output is None or output.suffix.lower() in (".gif", ".png"):
        return None
    if output.suffix.lower() != ".rle":
        raise InvalidInput(f"cannot write {output}: -o takes a .gif, a .png or an .rle file")
    sim.check_apart(output, *others)
    return output


def _view(text: str) -> tuple[int, int, int, int]:
    if re.fullmatch(
        r"( *-?[0-9]{1,15} *,){2} *0*[1-9][0-9]{0,14} *[,x] *0*[1-9][0-9]{0,14} *", text
    ):
        top, left, rows, cols = map(int, re.split("[,x]", text))
        return top, left, rows, cols
    raise InvalidInput(f"--view must be TOP,LEFT,ROWS,COLS, such as -5,0,40,80, not {brief(text)}")


def _open(
    path: Path,
    rule: str | None,
    edges: str | None,
    shape: tuple[int, int] | None,
    encoding: str | None,
) -> "Life":
    from brushfire.formats import patterns, reading, scene
    from brushfire.sims.life import Life

    data = reading.read_bytes(path, patterns.MAX_BYTES, patterns.size_watch(str(path), rule))
    if not scene.is_scene(data):
        return patterns.parse_life(
            data, str(path), rule=rule, edges=edges, shape=shape, encoding=encoding
        )
    saved = scene.parse_scene(data, str(path))
    with scene_options(saved, path, "life", _SCENE_OPTIONS) as options:
        given = {"rule": rule, "edges": edges}
        options |= {key: value for key, value in given.items() if value is not None}
        if edges == "open":
            options["shape"] = shape
        elif shape or (edges and not options.get("shape")):
            # A new board, with the cells in its middle.
            top, left, height, width = Life.from_points(saved.points).bounds or (0, 0, 1, 1)
            rows, cols = options["shape"] = shape or (height, width)
            options["origin"] = top + height // 2 - rows // 2, left + width // 2 - cols // 2
        return Life.from_points(saved.points, **options)


def _places(life: "Life", json: bool) -> dict[str, object]:
    if json:
        return {"shape": life.shape, "bounds": life.bounds}
    return {"board": "{:,} × {:,}".format(*life.shape) if life.shape else None}

"""`brushfire studio`: serve the studio, opened on a map, a pattern, a scene or a puzzle."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brushfire.cli.maps.options import MapOptions, open_map
from brushfire.runtime.errors import InvalidInput

if TYPE_CHECKING:
    from brushfire.formats.scene import Scene
    from brushfire.studio.session import Opening
    from brushfire.studio.views.checks import Model


def command(
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="FILE",
            help="A map, a Life pattern, a saved scene, or `file.py[:name]` with your rules.",
            show_default=False,
        ),
    ] = None,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="ARGS",
            help="The arguments of your function, as in `solve`.",
            show_default=False,
        ),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", help="The port on 127.0.0.1. Default: 8642, or else a free one."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    *,
    map_options: MapOptions,
) -> None:
    """Watch and play with every search in the browser, until Ctrl-C."""
    from brushfire.studio.server import serve

    serve(_opening(file, words or [], map_options), port, browser)


def _opening(file: str | None, words: list[str], options: MapOptions) -> "Opening":
    from brushfire.studio import openings

    if file is not None and not re.search(r"\.py(:[^:/\\]*)?$", file, re.IGNORECASE):
        if words:
            raise InvalidInput(f"{file} is not a Python file, so it takes no {words[0]!r}")
        scene = _scene(Path(file), options)
        try:
            return openings.for_scene(scene, Path(file).name)
        except InvalidInput as error:
            raise InvalidInput(f"{file}: {error}") from error
    _refuse(options, "no map is named")
    if file is None:
        return openings.standard()
    read = partial(_model, file, words)
    problem, properties, outcome = read()
    title, path = " ".join([Path(file).name, *words]), Path(re.sub(r":[^:/\\]*$", "", file))
    return openings.for_problem(problem, title, properties, path, read, outcome)


def _model(file: str, words: list[str]) -> "Model":
    from brushfire.cli.search import game, problems, properties
    from brushfire.studio.views.checks import Model

    with problems.opened_with_names(file, words, is_game=True) as (problem, names):
        outcome = game.outcome_in(file, problem, names)
        outcome = outcome if callable(outcome) else None  # a puzzle may use the name as it likes
        return Model(problem, properties.keywords_in(file, names), outcome)


def _scene(path: Path, options: MapOptions) -> "Scene":
    from brushfire.formats import parse_life, reading, scene
    from brushfire.studio import uploads

    data, name = reading.read_bytes(path, watch=uploads.early_refusal(str(path))), str(path)
    if scene.is_scene(data):
        _refuse(options, f"{name} is a scene, with options of its own")
        return uploads.of_scene_file(data, name)
    if uploads.is_pattern(data, name):
        _refuse(replace(options, encoding=None), f"{name} is a Life pattern")
        return uploads.of_pattern(parse_life(data, name, encoding=options.encoding))
    grid = open_map(path, options).grid
    return uploads.of_grid(grid, name, "zombies" if {"H", "Z"} & set(grid.marks) else "map")


def _refuse(options: MapOptions, reason: str) -> None:
    if given := list(options.keywords()):
        raise InvalidInput(f"--{given[0].replace('_', '-')} is for a map, and {reason}")

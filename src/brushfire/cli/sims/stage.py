"""What `zombies` and `fire` share: their map, places on it, and edits at given ticks."""

import functools
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from brushfire.cli.groups import Without
from brushfire.cli.maps.options import MapOptions, OpenMap, open_map
from brushfire.cli.maps.positions import parse_cells
from brushfire.cli.maps.saved import map_scene_options
from brushfire.runtime.checks import brief, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.sims.shows import Event

if TYPE_CHECKING:
    from brushfire.grid import Grid
    from brushfire.sims.ground import Cells

SIZE = 40, 80  # fills a terminal of 80 by 24
LONGEST_SIDE = 8_192
PLACES = "`ROW,COL`, a line `ROW,COL:ROW,COL`, a mark, `top`, `bottom`, `left`, `right` or `edges`"

MapArgument = Annotated[
    Path | None,
    typer.Argument(
        metavar="MAP",
        help="A map or a saved scene. Without one, a map is generated.",
        show_default=False,
    ),
]
SizeOption = Annotated[
    str | None,
    typer.Option("--size", metavar="ROWSxCOLS", help="The size of the generated map (40x80)."),
]
ReadingOptions = Annotated[
    MapOptions, Without("moves", "diagonal", "corners", "spacing", "step_cost")
]
"""The models settle how things move."""

_CELL = r"\s*\(?\s*(-?\d{1,18})\s*,\s*(-?\d{1,18})\s*\)?\s*"


def open_stage(
    file: Path | None,
    options: MapOptions,
    size: str | None,
    generate: Callable[[int, int], dict[str, Any]],
) -> OpenMap:
    """Open a map, or generate one. `generate` turns a size into keywords of `Grid`."""
    from brushfire.grid import Grid
    from brushfire.sims.ground import flat_grid

    if file is not None:
        if size is not None:
            raise InvalidInput(f"--size is for the generated map, and {file} has a size of its own")
        opened = open_map(file, options)
        flat_grid(opened.grid, "a simulation")
        return opened
    if stray := [name for name in options.keywords() if name != "wrap"]:
        raise InvalidInput(f"--{stray[0].replace('_', '-')} says how to read a map: name one")
    shape = SIZE if size is None else parse_size(size)
    return OpenMap("the generated map", Grid(**generate(*shape), **options.keywords()))


def settings(
    opened: OpenMap, kind: str, known: Collection[str], check: Callable[..., object], **given: Any
) -> dict[str, Any]:
    """Return a model's options: a saved scene's own, overruled by those that were `given`."""
    saved = map_scene_options(opened, kind, known, check)
    return saved | {name: value for name, value in given.items() if value is not None}


def first_seed(opened: OpenMap, given: int | None) -> int:
    """Return the seed that was given, or else a saved scene's, or else a fresh one."""
    from brushfire.sims.seeds import choose_seed

    return choose_seed(opened.scene.seed if given is None and opened.scene else given)


def parse_size(text: str) -> tuple[int, int]:
    """Return the rows and columns in `ROWSxCOLS`. One number is a square.

    >>> parse_size("40x80"), parse_size("512")
    ((40, 80), (512, 512))
    """
    if not (match := re.fullmatch(r"\s*(\d{1,18})\s*(?:[xX×,]\s*(\d{1,18})\s*)?", text)):
        raise InvalidInput(f"--size must be ROWSxCOLS, such as 40x80, not {brief(text)}")
    rows, cols = (
        whole("each side of --size", int(n or match[1]), 1, LONGEST_SIDE) for n in match.groups()
    )
    return rows, cols


def parse_places(texts: Sequence[str], flag: str, grid: "Grid", floor: bool = True) -> "Cells":
    """Return the cells that an option names. With `floor`, only floor cells, and some of each."""
    import numpy as np

    from brushfire.sims.ground import at

    found = [np.empty((0, 2), np.int64)]
    for text in texts:
        cells = None if floor and re.fullmatch(_CELL, text) else _stretch(text, flag, grid)
        if cells is None:
            cells = np.array(parse_cells(text, flag, grid), np.int64).reshape(-1, 2)
        if floor and not len(cells := cells[at(grid.passable, cells)]):
            raise InvalidInput(f"{flag} {text} is all wall: choose a place with floor")
        found.append(cells)
    return np.concatenate(found)


def _stretch(text: str, flag: str, grid: "Grid") -> "Cells | None":
    """Return the cells of an edge, a line or a cell, or `None` for a mark's letter."""
    import numpy as np

    from brushfire.sims.ground import cells_on_map, line

    bottom, right = (side - 1 for side in grid.shape)
    edges = {
        "top": ((0, 0), (0, right)),
        "bottom": ((bottom, 0), (bottom, right)),
        "left": ((0, 0), (bottom, 0)),
        "right": ((0, right), (bottom, right)),
    }
    word = text.strip().lower()
    if word in (*edges, "edges"):
        return np.concatenate([line(*edges[name]) for name in edges if word in (name, "edges")])
    if match := re.fullmatch(f"{_CELL}(?::{_CELL})?", text):
        ends = np.array([int(number) for number in match.groups() if number]).reshape(-1, 2)
        ends = cells_on_map(f"{flag} cell", ends, grid.shape)
        return line(ends[0], ends[-1])
    if len(text) != 1 and text not in grid.marks:
        raise InvalidInput(f"{flag} must be {PLACES.replace('`', '')}, not {brief(text)}")
    return None


def parse_events(
    texts: Sequence[str] | None, flag: str, grid: "Grid", act: Callable[..., object]
) -> list[Event]:
    """Return the events in `PLACE@TICK`, each `act(model, cells=…)`. The default tick is 0."""
    events: list[Event] = []
    for text in texts or ():
        place, has_tick, tick = text.partition("@")
        if has_tick and not re.fullmatch(r"\s*\d{1,15}\s*", tick):
            raise InvalidInput(f"{flag} {text}: a tick must follow the @, as in 3,4@20")
        cells = parse_places([place], flag, grid, False)
        events.append((int(tick or 0), functools.partial(act, cells=cells)))
    return events

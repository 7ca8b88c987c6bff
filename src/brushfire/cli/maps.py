"""What the commands that open a map share: its options, and positions as people type them.

A command takes every map option by declaring one keyword parameter of type `MapOptions`:

    @takes_map_options
    def command(file: MapArgument, *, map_options: MapOptions) -> None:
        grid = open_map(file, map_options).grid
"""

import dataclasses
import functools
import inspect
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

if TYPE_CHECKING:
    from brushfire.formats.scene import Scene
    from brushfire.grid import Grid

Cell = tuple[int, ...]

_KNIGHT = [(r, c) for r in (-2, -1, 1, 2) for c in (-2, -1, 1, 2) if abs(r) != abs(c)]

MapArgument = Annotated[
    Path,
    typer.Argument(
        metavar="MAP",
        help="A map (text, CSV, .npy, Moving AI, an image or ROS YAML), or a saved scene.",
        show_default=False,
    ),
]


def _rule(flags: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(flags, help=help, metavar=metavar, rich_help_panel="Movement")


def _reading(flags: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(flags, help=help, metavar=metavar, rich_help_panel="Reading the map")


@dataclass(frozen=True)
class MapOptions:
    """The options of `load_grid`, as typed. `None` leaves one to the file, or at its default."""

    moves: Annotated[
        str | None,
        _rule("--moves", "4 (the default), 8, hex, 6, 26, knight, or offsets: '0,1;1,0'.", "MOVES"),
    ] = None
    diagonal: Annotated[
        float | None, _rule("--diagonal", "A diagonal step's length (√2 by default).", "LENGTH")
    ] = None
    corners: Annotated[
        str | None,
        _rule("--corners", "Beside a diagonal step: strict (both open), one or free.", "RULE"),
    ] = None
    wrap: Annotated[bool | None, _rule("--wrap/--no-wrap", "Join opposite edges.")] = None
    walls: Annotated[
        str | None,
        _reading("--walls", "Characters (`X*`), numbers (`1`), or `light` in an image.", "WALLS"),
    ] = None
    floor: Annotated[str | None, _reading("--floor", "More floor characters.", "CHARS")] = None
    marks: Annotated[
        str | None, _reading("--marks", "More characters that mark cells, as S does.", "CHARS")
    ] = None
    header: Annotated[
        bool | None, _reading("--header/--no-header", "A table's first row names its columns.")
    ] = None
    decimal: Annotated[
        str | None, _reading("--decimal", "A table's decimal mark: `.` or `,`.", "MARK")
    ] = None
    threshold: Annotated[
        float | None, _reading("--threshold", "An image's first light grey (128).", "GREY")
    ] = None
    unknown: Annotated[
        str | None, _reading("--unknown", "A ROS map's unknown cells: wall or free.", "KIND")
    ] = None
    format: Annotated[
        str | None,
        _reading("--format", "text, csv, npy, movingai, image, ros, pelita or scene.", "NAME"),
    ] = None
    max_cells: Annotated[
        int | None, _reading("--max-cells", "The largest map to read (400,000,000).", "N")
    ] = None

    def keywords(self) -> dict[str, Any]:
        """Return the options that were given, as `load_grid` takes them."""
        given = {key: value for key, value in vars(self).items() if value is not None}
        return given if self.moves is None else given | {"moves": parse_moves(self.moves)}


@dataclass(frozen=True)
class OpenMap:
    """A map file's grid and, if the file is a saved scene, the rest of that scene."""

    name: str
    grid: "Grid"
    scene: "Scene | None" = None


def takes_map_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command an option for each field of its parameter `map_options`.

    A field whose name the command uses for a parameter of its own is left out.
    """
    own = dict(inspect.signature(command).parameters)
    del own["map_options"]
    added = [
        inspect.Parameter(
            field.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=field.type
        )
        for field in dataclasses.fields(MapOptions)
        if field.name not in own
    ]

    @functools.wraps(command)
    def gather(**arguments: Any) -> None:
        options = MapOptions(**{each.name: arguments.pop(each.name) for each in added})
        command(map_options=options, **arguments)

    parameters = [*own.values(), *added]
    gather.__annotations__ = {each.name: each.annotation for each in parameters}
    vars(gather)["__signature__"] = inspect.Signature(parameters)
    return gather


def open_map(path: Path, options: MapOptions, **defaults: Any) -> OpenMap:
    """Read a map or a saved scene. `options` overrule `defaults`, which overrule a scene's own."""
    from brushfire.formats import maps, scene

    data, name = maps.read_map(path, options.format, options.max_cells), str(path)
    keywords = defaults | options.keywords()
    grid = maps.parse_grid(data, name, read_beside=maps.beside(path), **keywords)
    return OpenMap(name, grid, scene.parse_scene(data, name) if scene.is_scene(data) else None)


def parse_moves(text: str) -> int | str | list[Cell]:
    """Return the `moves` of a grid from their spelling on the command line.

    >>> parse_moves("8"), parse_moves("Hex"), parse_moves("0,1; 1,-1")
    (8, 'hex', [(0, 1), (1, -1)])
    """
    word = text.strip().lower()
    if word in ("4", "8", "6", "26"):
        return int(word)
    if word in ("hex", "knight"):
        return "hex" if word == "hex" else list(_KNIGHT)
    offsets = [_numbers(part) for part in word.split(";") if part.strip()]
    if offsets and all(len(each) > 1 and all(n % 1 == 0 for n in each) for each in offsets):
        return [tuple(map(int, offset)) for offset in offsets]
    raise InvalidInput(
        f"--moves must be 4, 8, hex, 6, 26, knight or offsets such as '0,1;1,0', not {brief(text)}"
    )


def parse_cells(text: str, flag: str, grid: "Grid", metres: bool = False) -> list[Cell]:
    """Return the open cells that the option `flag` names: one position, or all of a mark's."""
    if text in grid.marks:
        return [tuple(map(int, cell)) for cell in grid.marks[text]]
    if len(text) == 1 and text.isalpha():
        known = f"it has {', '.join(sorted(grid.marks))}" if grid.marks else "give ROW,COL"
        raise InvalidInput(f"{flag} {text}: the map has no mark {text}: {known}")
    return [parse_cell(text, flag, grid, metres)]


def parse_cell(text: str, flag: str, grid: "Grid", metres: bool = False) -> Cell:
    """Return the open cell at `ROW,COL` or, with `metres`, at `X,Y` in the map's frame."""
    numbers = _numbers(text)
    form = "X,Y" if metres else ",".join(("LAYER", "ROW", "COL")[-len(grid.shape) :])
    if len(numbers) != len(grid.shape):
        raise InvalidInput(f"{flag} must be {form}, not {brief(text)}")
    given = f"{flag} {text}"
    hint = "" if metres or grid.frame is None else " (for X,Y in metres, add --metres)"
    if metres:
        cell = _cell_at(numbers, given, grid)
    elif any(number % 1 for number in numbers):
        raise InvalidInput(f"{flag} must be {form} in whole numbers, not {brief(text)}{hint}")
    else:
        cell = tuple(map(int, numbers))
    if not all(0 <= index < side for index, side in zip(cell, grid.shape, strict=True)):
        first, last = spell((0,) * len(cell)), spell(tuple(side - 1 for side in grid.shape))
        raise InvalidInput(f"{given} is off the map: {form} runs from {first} to {last}{hint}")
    if not grid.passable[cell]:
        raise InvalidInput(f"{given} is a wall{_way_out(cell, grid, metres)}")
    return cell


def spell(cell: Cell) -> str:
    """Return a cell as it is typed.

    >>> spell((3, 14))
    '3,14'
    """
    return ",".join(map(str, cell))


def spell_metres(cell: Cell, grid: "Grid") -> str:
    """Return the middle of a cell as it is typed with `--metres`."""
    assert grid.frame is not None
    return ",".join(f"{round(float(value), 6) + 0.0:.10g}" for value in grid.frame.to_metres(cell))


def _numbers(text: str) -> list[float]:
    """Return the finite numbers in `1,2`, `1 2` or `(1, 2)`, or none if there is anything else."""
    try:
        numbers = [float(part) for part in re.split(r"\s*,\s*|\s+", text.strip(" ()[]"))]
    except ValueError:
        return []
    return numbers if all(map(math.isfinite, numbers)) else []


def _cell_at(point: list[float], given: str, grid: "Grid") -> Cell:
    if grid.frame is None:
        raise InvalidInput("--metres needs a map with a scale: give the YAML file of a ROS map")
    height, width = grid.shape
    row, col = map(int, grid.frame.to_cell((point[0], point[1])))
    if not (0 <= row < height and 0 <= col < width):
        low, high = spell_metres((height - 1, 0), grid), spell_metres((0, width - 1), grid)
        raise InvalidInput(f"{given} is off the map, which runs from {low} to {high} metres")
    return row, col


def _way_out(cell: Cell, grid: "Grid", metres: bool) -> str:
    """Name an open cell near a wall, looking in ever larger boxes."""
    import numpy as np

    for reach in (2, 8, 32, 128, 512)[: 3 if len(cell) > 2 else None]:
        corner = [max(index - reach, 0) for index in cell]
        box = tuple(slice(low, at + reach + 1) for low, at in zip(corner, cell, strict=True))
        if len(found := np.argwhere(grid.passable[box]) + corner):
            near = tuple(found[((found - cell) ** 2).sum(axis=1).argmin()].tolist())
            return (
                f": an open cell near it is {spell_metres(near, grid) if metres else spell(near)}"
            )
    return ": choose an open cell"

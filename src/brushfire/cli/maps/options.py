"""The options of any command that opens a map."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from brushfire.cli.maps.positions import Cell, parse_numbers
from brushfire.runtime.checks import brief, one_of
from brushfire.runtime.errors import InvalidInput

if TYPE_CHECKING:
    from brushfire.formats.scene import Scene
    from brushfire.grid import Grid


_ENCODING = "The encoding of a text file that is not Unicode, such as `cp437`."
_KNIGHT = [(r, c) for r in (-2, -1, 1, 2) for c in (-2, -1, 1, 2) if abs(r) != abs(c)]

MapArgument = Annotated[
    Path,
    typer.Argument(
        metavar="MAP",
        help="A map (text, CSV, .npy, Moving AI, an image, ROS, Tiled, a GIS raster) or a scene.",
        show_default=False,
    ),
]


def _rule(flags: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(flags, help=help, metavar=metavar, rich_help_panel="Movement")


def _reading(flags: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(flags, help=help, metavar=metavar, rich_help_panel="Reading the map")


EncodingOption = Annotated[str | None, typer.Option("--encoding", metavar="NAME", help=_ENCODING)]


@dataclass(frozen=True)
class MapOptions:
    """The options of `load_grid`, as typed. `None` leaves one to the file, or at its default."""

    moves: Annotated[
        str | None,
        _rule(
            "--moves",
            "4 (the default), 8, 16, hex, 6, 26, knight, or offsets and any lengths: '0,1;1,0=5'.",
            "MOVES",
        ),
    ] = None
    diagonal: Annotated[
        float | None, _rule("--diagonal", "A diagonal step's length (√2 by default).", "LENGTH")
    ] = None
    corners: Annotated[
        str | None,
        _rule("--corners", "Beside a diagonal step: strict (both open), one or free.", "RULE"),
    ] = None
    wrap: Annotated[bool | None, _rule("--wrap/--no-wrap", "Join opposite edges.")] = None
    wrap_axes: Annotated[
        str | None,
        _rule("--wrap-axes", "Wrap each axis or not: `no,yes` joins left to right.", "ROWS,COLS"),
    ] = None
    spacing: Annotated[
        str | None,
        _rule("--spacing", "A cell's size, or its height and width. A raster has its own.", "SIZE"),
    ] = None
    step_cost: Annotated[
        str | None,
        _rule(
            "--step-cost", "That of the cell entered (the default), or the mean of both.", "RULE"
        ),
    ] = None
    zero: Annotated[
        str | None,
        _rule("--zero", "A cost of 0 is a wall, or free. A raster must be told.", "KIND"),
    ] = None
    walls: Annotated[
        str | None,
        _reading(
            "--walls",
            "Characters (`X*`), numbers (`1`), `light` in an image, `negative` in a raster, or "
            "Tiled's layers, properties and ids.",
            "WALLS",
        ),
    ] = None
    floor: Annotated[str | None, _reading("--floor", "Likewise, what is floor.", "FLOOR")] = None
    cost: Annotated[
        str | None,
        _reading("--cost", "An image's costly end, light or dark, or a Tiled property.", "WHAT"),
    ] = None
    marks: Annotated[
        str | None, _reading("--marks", "More characters that mark cells, as S does.", "CHARS")
    ] = None
    header: Annotated[
        bool | None, _reading("--header/--no-header", "A table's first row names its columns.")
    ] = None
    index: Annotated[
        bool | None, _reading("--index/--no-index", "A table's first column labels its rows.")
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
    band: Annotated[
        int | None, _reading("--band", "The band of a raster that holds the costs.", "N")
    ] = None
    format: Annotated[
        str | None,
        _reading(
            "--format",
            "text, csv, npy, movingai, image, ros, tiled, geotiff, gdal, esri, pelita or scene.",
            "NAME",
        ),
    ] = None
    encoding: Annotated[str | None, _reading("--encoding", _ENCODING, "NAME")] = None
    max_cells: Annotated[
        int | None, _reading("--max-cells", "The largest map to read (400,000,000).", "N")
    ] = None

    def keywords(self) -> dict[str, Any]:
        """Return the options that were given, as `load_grid` takes them."""
        given = {key: value for key, value in vars(self).items() if value is not None}
        if self.moves is not None:
            given["moves"] = parse_moves(self.moves)
        if self.spacing is not None:
            if not (sizes := parse_numbers(self.spacing.lower().replace("x", ","))):
                raise InvalidInput(f"--spacing must be like 30 or 30,20, not {brief(self.spacing)}")
            given["spacing"] = sizes if len(sizes) > 1 else sizes[0]
        if self.wrap_axes is not None:
            if self.wrap is not None:
                raise InvalidInput("--wrap-axes takes the place of --wrap: give one of them")
            words = given.pop("wrap_axes").lower().replace(" ", "").split(",")
            given["wrap"] = [
                one_of("each of --wrap-axes", w, ("yes", "no")) == "yes" for w in words
            ]
        return given


@dataclass(frozen=True)
class OpenMap:
    """A map file's grid and, if the file is a saved scene, the rest of that scene."""

    name: str
    grid: "Grid"
    scene: "Scene | None" = None


def open_map(path: Path, options: MapOptions, **defaults: Any) -> OpenMap:
    """Read a map or a saved scene. `options` overrule `defaults`, which overrule a scene's own."""
    from brushfire.formats import maps, scene

    data, name = maps.read_map(path, options.format, options.max_cells), str(path)
    keywords = defaults | options.keywords()
    grid = maps.grid_at(path, data, keywords)
    return OpenMap(name, grid, scene.parse_scene(data, name) if scene.is_scene(data) else None)


def parse_moves(text: str) -> int | str | list[Cell] | dict[Cell, float]:
    """Return the `moves` of a grid from their spelling on the command line.

    >>> parse_moves("8"), parse_moves("Hex"), parse_moves("0,1; 1,-1"), parse_moves("0,1; 1,0=5")
    (8, 'hex', [(0, 1), (1, -1)], {(0, 1): 1.0, (1, 0): 5.0})
    """
    word = text.strip().lower()
    if word in ("4", "8", "16", "6", "26"):
        return int(word)
    if word in ("hex", "knight"):
        return "hex" if word == "hex" else list(_KNIGHT)
    parts = [part.partition("=") for part in word.split(";") if part.strip()]
    offsets = [parse_numbers(offset) for offset, _, _ in parts]
    lengths = [
        parse_numbers(length) if sign else [math.hypot(*offset)]
        for offset, (_, sign, length) in zip(offsets, parts, strict=True)
    ]
    is_whole = all(len(each) > 1 and all(n % 1 == 0 for n in each) for each in offsets)
    if offsets and is_whole and all(len(each) == 1 for each in lengths):
        cells = [tuple(map(int, offset)) for offset in offsets]
        return dict(zip(cells, (n for (n,) in lengths), strict=True)) if "=" in word else cells
    raise InvalidInput(
        "--moves must be 4, 8, 16, hex, 6, 26, knight or offsets such as '0,1;1,0', "
        f"perhaps with lengths ('0,1=1;1,0=5'), not {brief(text)}"
    )

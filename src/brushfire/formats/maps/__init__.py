"""Map files to grids. A format is one file here, with a `FORMAT` that is listed in `FORMATS`."""

import math
import os
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any

from brushfire.formats import reading
from brushfire.formats.maps import (
    esri,
    geotiff,
    image,
    movingai,
    npy,
    pelita,
    ros,
    saved,
    scenario,
    table,
    text,
    tiled,
)
from brushfire.formats.maps.source import MAX_CELLS, Format, MapFile, option
from brushfire.grid import Grid
from brushfire.runtime.checks import one_of, whole
from brushfire.runtime.errors import InvalidInput

# The first to recognise a file reads it, so the surest signatures come first.
FORMATS: dict[str, Format] = {
    module.FORMAT.name: module.FORMAT
    for module in (npy, geotiff, image, saved, tiled, esri, movingai, ros, pelita, table, text)
}
_BINARY = (npy.FORMAT, geotiff.FORMAT, image.FORMAT)
_RULES = ("moves", "diagonal", "corners", "wrap", "spacing", "step_cost", "zero")
_READING = tuple(dict.fromkeys(key for known in FORMATS.values() for key in known.options))
_BYTES_A_CELL = 32  # more than any format needs: a float written in full, with its separator
_HEADER_BYTES = 1 << 20


def load_grid(path: str | os.PathLike[str], **options: Any) -> Grid:
    r"""Read a map: text, CSV, `.npy`, Moving AI, an image, ROS, Tiled, a GIS raster or a scene.

    The format is recognised by the file's content. An option of `None` is left at its default.

    Args:
        moves, diagonal, corners, wrap, spacing, step_cost, zero: As for `Grid`.
        walls: What is a wall: characters (`"X*"`), numbers (`1`), in an image `"light"`, or in a
            Tiled map layers, properties and tile ids (`"Walls, solid=true, 14-20"`).
        floor: Likewise, what is floor.
        cost: In an image, which end is costly: `"light"` or `"dark"`. In a Tiled map, the
            property that holds costs.
        marks: More characters that, like `S` and `G`, are floor and are kept in `grid.marks`.
        header: Whether a table's first row only names its columns.
        decimal: A table's decimal mark, `"."` or `","`, where its numbers do not show it.
        threshold: In an image, the grey from which a pixel is light. The default is 128.
        unknown: In a ROS map, whether unknown cells are `"wall"` (the default) or `"free"`.
        band: In a GeoTIFF of several bands, the one that holds the costs, from 1.
        format: `"text"`, `"csv"`, `"npy"`, `"movingai"`, `"image"`, `"ros"`, `"tiled"`,
            `"geotiff"`, `"esri"`, `"pelita"` or `"scene"`, for a file that could be more than one.
        encoding: That of a text file which is not UTF-8, UTF-16 or UTF-32, such as `"cp437"`.
        max_cells: The largest map that is read. The default is 400,000,000.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "yard.txt").write_text("S.#\n..G\n")
    ...     grid = load_grid(pathlib.Path(folder, "yard.txt"), moves=8)
    >>> grid.shape, grid.marks["G"]
    ((2, 3), [(1, 2)])
    """
    data = read_map(path, options.get("format"), options.get("max_cells"))
    return parse_grid(data, os.fspath(path), read_beside=beside(path), **options)


def parse_grid(
    data: bytes | str,
    name: str,
    *,
    format: str | None = None,
    encoding: str | None = None,
    max_cells: int | None = None,
    read_beside: Callable[[str], bytes] | None = None,
    **options: Any,
) -> Grid:
    r"""Read a map from a file's bytes or from text, with the options of `load_grid`.

    Nothing is read from disk: a ROS map gets its image, and a Tiled map its tilesets, from
    `read_beside(name)`.

    >>> parse_grid(b"0,1\n0,0\n", "yard.csv", walls=1).passable.tolist()
    [[True, False], [True, True]]
    """
    if strays := [key for key in options if key not in _RULES + _READING]:
        known = ", ".join((*_RULES, *_READING, "format", "encoding", "max_cells"))
        raise InvalidInput(f"a map has no option {strays[0]!r}: the options are {known}")
    reading.check_encoding(encoding)
    if isinstance(data, str):
        data, encoding = data.encode(errors="replace"), None
    given = {key: value for key, value in options.items() if value is not None}
    file = MapFile(
        data=reading.unpack(
            data, name, byte_limit(max_cells), _size_watch(name, format, max_cells)
        ),
        name=name,
        rules={key: given.pop(key) for key in _RULES if key in given},
        max_cells=MAX_CELLS if max_cells is None else max_cells,
        read_beside=read_beside,
    )
    if not any(known.recognises(file) for known in _BINARY):
        file = file.in_utf8(encoding)
    chosen = _format_of(file, format)
    if useless := [key for key in given if key not in chosen.options]:
        raise file.error(f"{option(useless[0])} does not apply to {chosen.title}: leave it out")
    return chosen.read(file, **given)


def read_map(path: str | os.PathLike[str], format: str | None, max_cells: int | None) -> bytes:
    """Return a map file's bytes, unpacked, unless it is plainly too large."""
    return reading.read_bytes(
        path, byte_limit(max_cells), _size_watch(str(path), format, max_cells)
    )


def beside(path: str | os.PathLike[str]) -> Callable[[str], bytes]:
    """Return a function that reads the files which the file at `path` names."""
    folder = Path(path).parent

    def read(name: str) -> bytes:
        spellings = [name, name.replace("\\", "/")]
        # An absolute path is of the machine that a map came from. A relative one moves with it.
        if (written := PureWindowsPath(name)).root:
            spellings.append(written.name)
        found = (spelling for spelling in spellings if os.access(folder / spelling, os.F_OK))
        return reading.read_bytes(folder / next(found, name))

    return read


def byte_limit(max_cells: int | None) -> int:
    """Return the size of the largest file that could hold a map of `max_cells`."""
    cells = MAX_CELLS if max_cells is None else whole("max_cells", max_cells, 1)
    limit = _HEADER_BYTES + cells * _BYTES_A_CELL
    return limit if cells > MAX_CELLS else min(limit, reading.MAX_BYTES)


def _size_watch(name: str, format: str | None, max_cells: int | None) -> reading.Watch:
    """Return a function that stops the unpacking of a map once it is known to be too large."""
    watches: list[reading.Watch] | None = None

    def begin(piece: bytes) -> list[reading.Watch]:
        start = MapFile(piece, name, max_cells=MAX_CELLS if max_cells is None else max_cells)
        try:
            chosen = _format_of(start, format)
            shape = chosen.stated_shape(start) if chosen.stated_shape else ()
        except InvalidInput:
            return []  # the whole file may be sound, and otherwise its reader will say why not
        if math.prod(shape) > start.max_cells:
            start.admit(*shape)
        return [chosen.watch(start)] if chosen.watch else []

    def watch(piece: bytes) -> None:
        nonlocal watches
        if watches is None:
            watches = begin(piece)
        for each in watches:
            each(piece)

    return watch


def _format_of(file: MapFile, format: str | None) -> Format:
    if format is not None:
        return FORMATS[one_of("format", format, FORMATS)]
    found = next((known for known in FORMATS.values() if known.recognises(file)), None)
    if found in (None, table.FORMAT, text.FORMAT) and scenario.recognises(file):
        raise file.error(
            "this is a scenario file, not a map: use `brushfire path MAP --scen FILE`, "
            "or brushfire.formats.load_scenario"
        )
    if found:
        return found
    # Content that nothing recognises is probably damaged: its own reader can best say how.
    extension = reading.extension(file.name)
    return next((known for known in FORMATS.values() if extension in known.extensions), text.FORMAT)

"""Map files to grids. A format is one file here, with a `FORMAT` that is listed in `FORMATS`."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from brushfire.formats import reading
from brushfire.formats.maps import (
    esri,
    gdal,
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
from brushfire.formats.maps.source import MAX_CELLS, Format, MapFile
from brushfire.formats.remedies import Option
from brushfire.grid import Grid
from brushfire.runtime.checks import one_of, whole
from brushfire.runtime.errors import InvalidInput

# The first to recognise a file reads it, so the surest signatures come first.
_BINARY = (npy.FORMAT, gdal.GEOTIFF, image.FORMAT, gdal.FORMAT)
_TEXT = tuple(each.FORMAT for each in (saved, tiled, esri, movingai, ros, pelita, table, text))
FORMATS: dict[str, Format] = {each.name: each for each in (*_BINARY, *_TEXT)}
_RULES = ("moves", "diagonal", "corners", "wrap", "spacing", "step_cost", "steps", "zero")
_READING = tuple(dict.fromkeys(key for known in FORMATS.values() for key in known.options))
_BYTES_A_CELL = 32  # more than any format needs: a float written in full, with its separator
_HEADER_BYTES = 1 << 20


def load_grid(path: str | os.PathLike[str], **options: Any) -> Grid:
    r"""Read a map: text, CSV, `.npy`, Moving AI, an image, ROS, Tiled, a GIS raster or a scene.

    The format is recognised by the file's content. An option of `None` is left at its default.

    Args:
        moves, diagonal, corners, wrap, spacing, step_cost, steps, zero: As for `Grid`.
        walls: What is a wall: characters (`"X*"`), numbers (`1`), in an image `"light"`, or in a
            Tiled map layers, properties and tile ids (`"Walls, solid=true, 14-20"`).
        floor: Likewise, what is floor.
        cost: In an image, which end is costly: `"light"` or `"dark"`. In a Tiled map, the
            property that holds costs.
        marks: More characters that, like `S` and `G`, are floor and are kept in `grid.marks`.
        header: Whether a table's first row only names its columns.
        index: Whether a table's first column only labels its rows.
        decimal: A table's decimal mark, `"."` or `","`, where its numbers do not show it.
        threshold: In an image, the grey from which a pixel is light. The default is 128.
        unknown: In a ROS map, whether unknown cells are `"wall"` (the default) or `"free"`.
        band: In a raster of several bands, the one that holds the costs, from 1.
        format: `"text"`, `"csv"`, `"npy"`, `"movingai"`, `"image"`, `"ros"`, `"tiled"`,
            `"geotiff"`, `"gdal"`, `"esri"`, `"pelita"` or `"scene"`, for a file that could be more
            than one.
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
    return grid_at(path, data, options)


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

    Nothing is read from disk: a ROS map gets its image, a Tiled map its tilesets, and a raster the
    files beside it, from `read_beside(name)`.

    >>> parse_grid(b"0,1\n0,0\n", "yard.csv", walls=1).passable.tolist()
    [[True, False], [True, True]]
    """
    if isinstance(data, str):
        reading.check_encoding(encoding)
        data, encoding = data.encode(errors="replace"), None
    data = reading.unpack(data, name, byte_limit(max_cells), _size_watch(name, format, max_cells))
    options |= {"format": format, "encoding": encoding, "max_cells": max_cells}
    return _read(MapFile(data, name, read_beside=read_beside), options)


def grid_at(path: str | os.PathLike[str], data: bytes, options: Mapping[str, Any]) -> Grid:
    """Return the grid in the bytes that `read_map` has found at `path`."""
    as_it_lies = Path(path) if reading.is_plain_file(path) else None
    return _read(
        MapFile(data, os.fspath(path), read_beside=_beside(path), path=as_it_lies), options
    )


def _read(file: MapFile, options: Mapping[str, Any]) -> Grid:
    known = (*_RULES, *_READING, "format", "encoding", "max_cells")
    if strays := [key for key in options if key not in known]:
        raise InvalidInput(f"a map has no option {strays[0]!r}: the options are {', '.join(known)}")
    given = {key: value for key, value in options.items() if value is not None}
    rules = {key: given.pop(key) for key in _RULES if key in given}
    file = replace(file, rules=rules, max_cells=given.pop("max_cells", MAX_CELLS))
    reading.check_encoding(encoding := given.pop("encoding", None))
    if not any(each.recognises(file) for each in _BINARY):
        file = file.in_utf8(encoding)
    chosen = _format_of(file, given.pop("format", None))
    if useless := [key for key in given if key not in chosen.options]:
        raise file.error(f"{Option(useless[0])} does not apply to {chosen.title}: leave it out")
    return chosen.read(file, **given)


def read_map(path: str | os.PathLike[str], format: str | None, max_cells: int | None) -> bytes:
    """Return a map file's bytes, unpacked, unless it is plainly too large."""
    return reading.read_bytes(
        path, byte_limit(max_cells), _size_watch(str(path), format, max_cells)
    )


def _beside(path: str | os.PathLike[str]) -> Callable[[str], bytes]:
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
    last = gdal.FORMAT if reading.is_binary(file.data) else text.FORMAT  # GDAL knows many more
    return next((known for known in FORMATS.values() if extension in known.extensions), last)

"""A Tiled map's layers, laid over one another as walls, costs and marks."""

import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from brushfire.formats.maps.source import Array, MapFile, Marks, bands
from brushfire.formats.maps.tiled.canvas import Canvas
from brushfire.formats.maps.tiled.choice import Offer, Thing
from brushfire.formats.maps.tiled.document import Layer, Level, Object
from brushfire.formats.maps.tiled.lattice import Box, Lattice
from brushfire.formats.maps.tiled.shapes import Shape
from brushfire.formats.maps.tiled.tilesets import Tileset
from brushfire.grid import Grid
from brushfire.runtime.errors import InvalidInput

ORIGIN = "origin"  # the mark of Tiled's own tile (0, 0), where that is not cell (0, 0)

_DAMAGE = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


def paint(file: MapFile, walls: object, floor: object, cost: object) -> Grid:
    """Return the map's grid. `floor` overrules `walls`, and the topmost `cost` counts."""
    try:
        details = _details(file, walls, floor, cost)
    except InvalidInput as error:
        raise (error if str(error).startswith(file.name) else file.error(error)) from None
    except (*_DAMAGE, zlib.error) as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:200]
        raise file.error(f"the Tiled map is damaged ({reason}): save it again") from error
    return file.grid(**details)


def _details(file: MapFile, walls: object, floor: object, cost: object) -> dict[str, Any]:
    level = Level(file)
    lattice = Lattice.of(level.header)
    places = [
        (each.name, Shape(each, layer.offset, lattice).mark())
        for layer in level.layers
        for each in layer.objects
        if each.name
    ]
    box = top, left, bottom, right = _box(level, lattice, [cell for _, cell in places])
    file.admit(bottom - top, right - left)
    offer = Offer(level, list(_things(level)))
    if walls is None and floor is None and cost is None:
        raise offer.advice()
    canvas = Canvas(lattice, box, offer, walls, floor, cost)
    for layer in level.layers:
        for each in layer.objects:
            canvas.draw(_object(level, layer, each), each, layer.offset)
        for gids, cells in _tiles(level, lattice, layer):
            kinds, which = np.unique(gids, return_inverse=True)
            canvas.stamp([_tile(level, layer, gid) for gid in kinds.tolist()], which, cells)

    passable = canvas.floored | ~canvas.walled
    if not level.is_infinite:
        passable[:-top] = False  # the row added above a hexagonal map, if one was
    marks: Marks = {}
    for name, (row, col) in [*places, *[(ORIGIN, (0, 0))] * (box[:2] != (0, 0))]:
        if top <= row < bottom and left <= col < right:
            marks.setdefault(name, []).append((row - top, col - left))
    moves = 4 if lattice.shifted is None else "hex"
    return {"passable": passable, "cost": canvas.costs, "marks": marks, "moves": moves}


def _box(level: Level, lattice: Lattice, marked: list[tuple[int, int]]) -> Box:
    """Return the tiles that become cells. An infinite map reaches from (0, 0) to all it holds."""
    corners = [(0, 0), (int(level.header["height"]) - 1, int(level.header["width"]) - 1)]
    if level.is_infinite:
        held = list(marked)
        for layer in level.layers:
            for _, cells in _tiles(level, lattice, layer):
                held += [tuple(cells.min(axis=0).tolist()), tuple(cells.max(axis=0).tolist())]
        corners = [(0, 0), *held] if held else corners
    elif min(corners[1]) < 0:
        return 0, 0, 0, 0
    down, across = zip(*corners, strict=True)
    top = min(down)
    if lattice.shifted == top % 2:  # it is a grid's odd rows that are shifted
        top -= 1
    return top, min(across), max(down) + 1, max(across) + 1


def _tiles(level: Level, lattice: Lattice, layer: Layer) -> Iterator[tuple[Array, Array]]:
    """Yield a layer's tiles in batches: their ids, and the cells in which they are drawn."""
    for chunk in layer.chunks:
        ids = level.ids(layer, chunk)
        for band in bands(*ids.shape):
            if len(cells := np.argwhere(ids[band])):
                corner = chunk["y"] + band.start, chunk["x"]
                yield ids[band][ids[band] != 0], lattice.moved(cells + corner, layer.offset)


def _things(level: Level) -> Iterator[Thing]:
    for layer in level.layers:
        yield from (_object(level, layer, each) for each in layer.objects)
        gids = {gid for each in layer.chunks for gid in np.unique(level.ids(layer, each)).tolist()}
        yield from (_tile(level, layer, gid) for gid in sorted(gids) if gid)


def _tile(level: Level, layer: Layer, gid: int) -> Thing:
    tileset = level.owner(gid)
    return _object(level, layer, Object(gid=gid, tileset=tileset, tile=tileset.tile(gid)))


def _object(level: Level, layer: Layer, source: Object) -> Thing:
    tile, tileset = source.tile, source.tileset or Tileset(1)
    own = level.properties(source.kind or tile.kind, tile.members | source.members)
    return Thing(
        layer.path, source.gid, (own, tileset.properties, *layer.properties), tileset.fault
    )

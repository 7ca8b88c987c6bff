"""A Tiled map's layers, laid over one another as walls, costs and marks."""

import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from brushfire.formats.maps.costs import as_number
from brushfire.formats.maps.source import Array, MapFile, Marks, bands
from brushfire.formats.maps.tiled.choice import Offer, Thing
from brushfire.formats.maps.tiled.document import Layer, Level, Node
from brushfire.formats.maps.tiled.shapes import Box, Lattice
from brushfire.grid import Grid
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

ORIGIN = "origin"  # the mark of Tiled's own tile (0, 0), where that is not cell (0, 0)

_DAMAGE = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


def paint(file: MapFile, walls: object, floor: object, cost: object) -> Grid:
    """Return the map's grid. `floor` overrules `walls`, and the topmost `cost` counts."""
    try:
        details = _details(file, walls, floor, cost)
    except InvalidInput as error:
        raise (error if str(error).startswith(file.name) else file.error(str(error))) from None
    except (*_DAMAGE, zlib.error) as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:200]
        raise file.error(f"the Tiled map is damaged ({reason}): save it again") from error
    return file.grid(**details)


def _details(file: MapFile, walls: object, floor: object, cost: object) -> dict[str, Any]:
    level = Level(file)
    lattice = _lattice(level.header)
    places = [
        (str(node["name"]), lattice.mark(node))
        for layer in level.layers
        for node in layer.objects
        if node.get("name")
    ]
    box = top, left, bottom, right = _box(level, lattice, [cell for _, cell in places])
    file.admit(*(shape := (bottom - top, right - left)))
    offer = Offer(level, list(_things(level)))
    if walls is None and floor is None and cost is None:
        raise offer.advice()
    is_wall = offer.test("walls", () if walls is None else walls)
    is_floor = offer.test("floor", () if floor is None else floor)
    priced = None if cost is None else offer.check_property("cost", cost)

    walled = np.full(shape, walls is None and floor is not None)
    floored, costs = np.zeros(shape, bool), np.ones(shape if priced else 0)
    for things, which, where in _stamps(level, lattice, box):
        walled[where] |= np.array(list(map(is_wall, things)))[which]
        floored[where] |= np.array(list(map(is_floor, things)))[which]
        if priced:
            prices = np.array([_price(thing, priced) for thing in things])[which]
            costs[where] = np.where(np.isnan(prices), costs[where], prices)
    passable = floored | ~walled
    if not _is_infinite(level):
        passable[:-top] = False  # the row added above a hexagonal map, if one was
    marks: Marks = {}
    for name, (row, col) in [*places, *[(ORIGIN, (0, 0))] * (box[:2] != (0, 0))]:
        if top <= row < bottom and left <= col < right:
            marks.setdefault(name, []).append((row - top, col - left))
    moves = 4 if lattice.shifted is None else "hex"
    return {"passable": passable, "cost": costs if priced else None, "marks": marks, "moves": moves}


def _lattice(header: Node) -> Lattice:
    orientation = header["orientation"]
    if orientation == "hexagonal" and header.get("staggeraxis") == "x":
        raise InvalidInput(
            "hexagons in staggered columns are not supported: set the map's Stagger Axis to Y"
        )
    if orientation not in ("orthogonal", "isometric", "hexagonal"):
        name = "staggered isometric" if orientation == "staggered" else brief(orientation)
        raise InvalidInput(
            f"the {name} layout is not supported: use an orthogonal, isometric or hexagonal map"
        )
    return Lattice.of(header)


def _is_infinite(level: Level) -> bool:
    return level.header.get("infinite") in (True, "1", "true")


def _box(level: Level, lattice: Lattice, marked: list[tuple[int, int]]) -> Box:
    """Return the tiles that become cells. An infinite map reaches from (0, 0) to all it holds."""
    corners = [(0, 0), (int(level.header["height"]) - 1, int(level.header["width"]) - 1)]
    if _is_infinite(level):
        held = list(marked)
        for layer in level.layers:
            for chunk in layer.chunks:
                rows, cols = np.nonzero(level.ids(layer, chunk))
                for end in (np.min, np.max) if len(rows) else ():
                    row, col = int(end(rows)), int(end(cols))
                    held.append((int(chunk["y"]) + row, int(chunk["x"]) + col))
        corners = [(0, 0), *held] if held else corners
    elif min(corners[1]) < 0:
        return 0, 0, 0, 0
    down, across = zip(*corners, strict=True)
    top = min(down)
    if lattice.shifted == top % 2:  # it is a grid's odd rows that are shifted
        top -= 1
    return top, min(across), max(down) + 1, max(across) + 1


def _things(level: Level) -> Iterator[Thing]:
    for layer in level.layers:
        yield from (_object(layer, node) for node in layer.objects)
        gids = {gid for each in layer.chunks for gid in np.unique(level.ids(layer, each)).tolist()}
        yield from (_tile(level, layer, gid) for gid in sorted(gids) if gid)


def _stamps(level: Level, lattice: Lattice, box: Box) -> Iterator[tuple[list[Thing], Any, Any]]:
    """Yield, from the bottom up, some things, which of them is in each of some cells, and those."""
    top, left, bottom, right = box
    for layer in level.layers:
        for node in layer.objects:
            yield [_object(layer, node)], 0, tuple((lattice.covered(node, box) - (top, left)).T)
        for chunk in layer.chunks:
            ids: Array = level.ids(layer, chunk)
            for band in bands(*ids.shape):
                rows, cols = np.nonzero(ids[band])
                gids, which = np.unique(ids[band][rows, cols], return_inverse=True)
                rows, cols = rows + (band.start + int(chunk["y"])), cols + int(chunk["x"])
                inside = (rows < bottom) & (cols < right)
                if len(gids):
                    things = [_tile(level, layer, gid) for gid in gids.tolist()]
                    yield things, which[inside], (rows[inside] - top, cols[inside] - left)


def _tile(level: Level, layer: Layer, gid: int) -> Thing:
    return Thing(layer.path, gid, layer.properties | level.properties_of(gid))


def _object(layer: Layer, node: Node) -> Thing:
    return Thing(layer.path, int(node.get("gid", 0)), layer.properties | node["properties"])


def _price(thing: Thing, name: str) -> float:
    """Return a thing's cost, or NaN if it has none."""
    if not (text := thing.properties.get(name)):
        return np.nan
    number = as_number(text)
    if number is None or not number >= 0 or text in ("true", "false"):
        owner = f"tile {thing.gid}" if thing.gid else "an object"
        raise InvalidInput(
            f"{owner} in the layer {brief(thing.path[-1])} has {name}={brief(text)}: "
            "a cost is a number of at least 0"
        )
    return number

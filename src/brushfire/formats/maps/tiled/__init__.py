"""Maps of the Tiled editor, as XML or JSON. The user says which tiles and objects are walls."""

import re
from typing import TYPE_CHECKING

from brushfire.formats.maps.source import Format, MapFile

if TYPE_CHECKING:
    from brushfire.grid import Grid

_XML = re.compile(r"(?:<[?!][^>]*>\s*)*<(?:map|tileset)\s")
_JSON_KEY = re.compile(r'"(?:tilewidth|tiledversion|compressionlevel|layers)"\s*:')


def recognises(file: MapFile) -> bool:
    is_json = file.opening.startswith("{") and _JSON_KEY.search(file.opening)
    return bool(is_json or _XML.match(file.opening))


def read(file: MapFile, walls: object = None, floor: object = None, cost: object = None) -> "Grid":
    from brushfire.formats.maps.tiled.painting import paint

    return paint(file, walls, floor, cost)


FORMAT = Format(
    "tiled", "a Tiled map", recognises, read, ("walls", "floor", "cost"), (".tmx", ".tmj")
)

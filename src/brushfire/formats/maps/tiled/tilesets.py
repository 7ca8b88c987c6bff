"""What a tileset says of its tiles: their properties, and how they are drawn as objects."""

import json
from dataclasses import dataclass, field

from brushfire.formats.maps.tiled.parsing import Node
from brushfire.formats.maps.tiled.properties import Classes, Members, Properties, members_of


@dataclass(frozen=True)
class Tile:
    """A tile of a set. Its size is its own only where the set is a collection of images."""

    kind: str = ""
    members: Members = field(default_factory=dict)
    size: Node = field(default_factory=dict)


@dataclass(frozen=True)
class Tileset:
    """A set of tiles.

    Attributes:
        first: The global id of its first tile.
        source: The path of its file from the map's folder, if it has one.
        header: Its node, with the size, offset and alignment of its tiles.
        fault: Why nothing is known of it, if that is so.
    """

    first: int
    source: str = ""
    header: Node = field(default_factory=dict)
    properties: Properties = field(default_factory=Properties)
    tiles: dict[int, Tile] = field(default_factory=dict)
    fault: str = ""

    @classmethod
    def read(cls, first: int, source: str, node: Node, classes: Classes) -> "Tileset":
        """Read a tileset's node, and tell `classes` what its tiles set."""
        listed = node.get("tiles") or {}
        if isinstance(listed, dict):  # JSON before Tiled 1.2
            old = node.get("tileproperties", {})
            listed = [
                {"id": key, "properties": old.get(key), **listed.get(key, {})}
                for key in listed | old
            ]
        tiles = {int(each["id"]): _tile(each) for each in listed}
        for tile in tiles.values():
            classes.notice(tile.kind, tile.members, is_tile=True)
        # Its tiles take its properties, but they are not of its class.
        properties = classes.properties(node.get("class", ""), members_of(node))
        return cls(first, source, node, properties, tiles)

    def tile(self, gid: int) -> Tile:
        """Return the tile of a global id."""
        return self.tiles.get(gid - self.first) or Tile()


def class_of(node: Node) -> str:
    """Return the class of a tile or an object, which only Tiled 1.9 does not call its type."""
    return str(node.get("class") or node.get("type") or "")


def _tile(node: Node) -> Tile:
    members = members_of(node)
    if shapes := node.get("objectgroup") or node.get("layers", [{}])[0]:
        members.setdefault("collider", json.dumps(bool(shapes.get("objects"))))
    size = {side: node.get(side) or node.get(f"image{side}", 0) for side in ("width", "height")}
    return Tile(class_of(node), members, size)

"""A Tiled map, with the files that it names, as layers of tiles and objects."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from brushfire.formats.maps.source import Array, MapFile
from brushfire.formats.maps.tiled.parsing import Node, numbers, parse, tile_numbers
from brushfire.formats.maps.tiled.properties import Classes, Members, Properties, members_of
from brushfire.formats.maps.tiled.tilesets import Tile, Tileset, class_of
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

_ID_BITS = 0x0FFF_FFFF  # the top four are flips
_SHAPES = ("ellipse", "capsule", "point", "polygon", "polyline", "text")


@dataclass(frozen=True)
class Object:
    """An object, with all that it takes from its template.

    Attributes:
        node: Its place, size and rotation, and its points if it has any.
        shape: `rectangle`, or one of Tiled's other shapes.
        kind: Its class, or else its template's.
        gid: Its tile's id in the map, or 0.
        tileset: That of its tile, if it is a tile object.
    """

    name: str = ""
    node: Node = field(default_factory=dict)
    shape: str = "rectangle"
    kind: str = ""
    members: Members = field(default_factory=dict)
    gid: int = 0
    tileset: Tileset | None = None
    tile: Tile = field(default_factory=Tile)


@dataclass(frozen=True)
class Layer:
    """A layer of tiles or of objects, with what it takes from its groups.

    Attributes:
        path: The names of its groups, and then its own.
        properties: Its own, and then those of its groups from the innermost.
        offset: How far it is drawn to the right and down, in pixels of the screen.
        chunks: Rectangles of tiles, each with `x`, `y`, `width`, `height` and packed `data`.
    """

    path: tuple[str, ...]
    properties: tuple[Properties, ...]
    offset: Array
    chunks: list[Node] = field(default_factory=list)
    objects: list[Object] = field(default_factory=list)


class Level:
    """A whole map."""

    def __init__(self, file: MapFile) -> None:
        self._file = file
        self._templates: dict[str, Object] = {}
        self.header = parse(file.data, file.name)
        if "tilewidth" not in self.header or "orientation" not in self.header:
            raise InvalidInput("this is not a Tiled map: if it is a tileset, name the map instead")
        self.classes = Classes(file.path)
        self.tilesets = [self._tileset(node, "") for node in self.header.get("tilesets", ())]
        self.tilesets.sort(key=lambda tileset: tileset.first)
        self.layers = list(self._layers(self.header, Layer((), (), np.zeros(2))))

    @property
    def is_infinite(self) -> bool:
        """Whether its tiles may lie anywhere, whatever size it states."""
        return self.header.get("infinite") in (True, "1", "true")

    def ids(self, layer: Layer, chunk: Node) -> Array:
        """Unpack a rectangle of tiles, without their flips. 0 is empty."""
        height, width = int(chunk["height"]), int(chunk["width"])
        self._file.admit(height, width)
        ids = tile_numbers(chunk, (count := height * width) + 1)
        if ids.size != count:
            found = "more" if ids.size > count else f"{ids.size:,}"
            raise InvalidInput(
                f"the layer {brief(layer.path[-1])} should have {count:,} tiles, and has {found}: "
                "save the map again"
            )
        return np.reshape(ids & _ID_BITS, (height, width))

    def owner(self, gid: int) -> Tileset:
        """Return the set that a tile belongs to."""
        return next((each for each in self.tilesets[::-1] if each.first <= gid), Tileset(1))

    def properties(self, kind: str, members: Members) -> Properties:
        """Return the properties of a tile, an object or a layer. Its class is one of them."""
        return self.classes.properties(kind, {"class": kind, **members} if kind else members)

    def _tileset(self, node: Node, folder: str) -> Tileset:
        first, source = int(node["firstgid"]), ""
        if "source" in node:
            source = posixpath.normpath(posixpath.join(folder, _slashed(node["source"])))
            try:
                node = parse(self._file.beside(source), source)
            except InvalidInput as error:  # layers and ids can do without it
                return Tileset(first, source, fault=str(error))
        return Tileset.read(first, source, node, self.classes)

    def _layers(self, node: Node, group: Layer) -> Iterator[Layer]:
        for child in node.get("layers", ()):
            kind, members = child.get("class", ""), members_of(child)
            self.classes.notice(kind, members)
            layer = Layer(
                (*group.path, str(child.get("name", ""))),
                (self.properties(kind, members), *group.properties),
                group.offset + numbers(child, "offsetx", "offsety"),
            )
            if child["type"] == "group":
                yield from self._layers(child, layer)
            elif child["type"] == "objectgroup":
                layer.objects.extend(map(self._instance, child.get("objects", ())))
                yield layer
            elif child["type"] == "tilelayer":
                layer.chunks.extend(self._chunks(child))
                yield layer

    def _chunks(self, layer: Node) -> Iterator[Node]:
        packing = {key: layer.get(key) for key in ("encoding", "compression")}
        whole = [self.header | layer | {"x": 0, "y": 0}] if layer.get("data") else []
        for chunk in layer.get("chunks") or whole:
            x, y = map(int, numbers(layer, "x", "y") + numbers(chunk, "x", "y"))
            yield chunk | packing | {"x": x, "y": y}

    def _instance(self, node: Node) -> Object:
        base = self._template(node["template"]) if "template" in node else Object()
        if gid := _gid(node):
            base = replace(base, gid=gid, tileset=self.owner(gid), tile=self.owner(gid).tile(gid))
        return self._over(base, node)

    def _over(self, base: Object, node: Node) -> Object:
        """Return an object with what a node says in place of what it had."""
        kind, members = class_of(node) or base.kind, members_of(node)
        self.classes.notice(kind or base.tile.kind, members)
        return replace(
            base,
            name=str(node.get("name") or base.name),
            node=base.node | node,
            shape=next((shape for shape in _SHAPES if node.get(shape)), base.shape),
            kind=kind,
            members=base.members | members,
        )

    def _template(self, name: str) -> Object:
        if name not in self._templates:
            template = parse(self._file.beside(name), name)
            node, base = template.get("object") or template["objects"][0], Object()
            if gid := _gid(node):
                named = template.get("tileset") or template["tilesets"][0]
                tileset = self._tileset(named, posixpath.dirname(_slashed(name)))
                # The map numbers the same tileset from a first id of its own.
                firsts = [own.first for own in self.tilesets if own.source == tileset.source]
                in_map = gid - tileset.first + firsts[0] if firsts and tileset.source else 0
                base = Object(gid=in_map, tileset=tileset, tile=tileset.tile(gid))
            self._templates[name] = self._over(base, node)
        return self._templates[name]


def _gid(node: Node) -> int:
    return int(node.get("gid", 0)) & _ID_BITS


def _slashed(path: str) -> str:
    return path.replace("\\", "/")

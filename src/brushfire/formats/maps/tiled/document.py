"""A Tiled map's XML or JSON, as layers of tiles and objects with their properties."""

import base64
import json
import posixpath
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

import numpy as np

from brushfire.formats import reading
from brushfire.formats.maps.source import Array, MapFile
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

Node = dict[str, Any]  # a part of the document, named as in Tiled's JSON
Properties = dict[str, str]

_ID_BITS = 0x0FFF_FFFF  # the top four are flips
_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group"}
_LISTS = {"tileset": "tilesets", "object": "objects", "tile": "tiles"}


@dataclass(frozen=True)
class Layer:
    """A layer of tiles or of objects.

    Attributes:
        path: The names of its groups, and then its own.
        chunks: Rectangles of tiles, each with `x`, `y`, `width`, `height` and packed `data`.
    """

    path: tuple[str, ...]
    properties: Properties
    chunks: list[Node]
    objects: list[Node]


@dataclass
class Tileset:
    """The properties of a set's tiles. `fault` says why they are unknown, if they are."""

    first: int
    properties: Properties = field(default_factory=dict)
    tiles: dict[int, Properties] = field(default_factory=dict)
    alignment: str = "unspecified"
    fault: str = ""


class Level:
    """A whole map, with the files that it names."""

    def __init__(self, file: MapFile) -> None:
        self._file = file
        self._templates: dict[str, Node] = {}
        self.header = _parsed(file.data, file.name)
        if "tilewidth" not in self.header or "orientation" not in self.header:
            raise InvalidInput("this is not a Tiled map: if it is a tileset, name the map instead")
        self.tilesets = [self._tileset(node, "") for node in self.header.get("tilesets", ())]
        self.tilesets.sort(key=lambda tileset: tileset.first)
        self.layers = list(self._layers(self.header, (), {}))

    def properties_of(self, gid: int) -> Properties:
        """Return a tile's properties, over those of its set."""
        return _of_tile(self.owner(gid), gid)

    def ids(self, layer: Layer, chunk: Node) -> Array:
        """Unpack a rectangle of tiles, without their flips. 0 is empty."""
        height, width = int(chunk["height"]), int(chunk["width"])
        self._file.admit(height, width)
        data, count = chunk["data"], height * width
        if chunk.get("encoding") == "base64":
            packed = base64.b64decode(data)
            ids = np.frombuffer(_unpacked(packed, chunk.get("compression"), 4 * count + 4), "<u4")
        elif isinstance(data, str):
            ids = np.loadtxt(data.replace(",", "\n").splitlines(), np.int64, ndmin=1)
        else:
            ids = np.array(data, np.int64)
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

    def _tileset(self, node: Node, folder: str) -> Tileset:
        first = int(node["firstgid"])
        if "source" in node:
            name = posixpath.join(folder, node["source"])
            try:
                node = _parsed(self._file.beside(name), name)
            except InvalidInput as error:  # layers and ids can do without it
                return Tileset(first, fault=str(error))
        listed = node.get("tiles", ())
        if isinstance(listed, dict):  # JSON before Tiled 1.2
            listed = [{**tile, "id": key} for key, tile in listed.items()]
        tiles = {int(tile["id"]): _properties(tile, is_typed=True) for tile in listed}
        for key, old in node.get("tileproperties", {}).items():
            tiles.setdefault(int(key), {}).update(_properties({"properties": old}))
        return Tileset(first, _properties(node), tiles, node.get("objectalignment", "unspecified"))

    def _layers(self, group: Node, path: tuple[str, ...], shared: Properties) -> Iterator[Layer]:
        for node in group.get("layers", ()):
            here, properties = (*path, str(node.get("name", ""))), shared | _properties(node)
            if node["type"] == "group":
                yield from self._layers(node, here, properties)
            elif node["type"] == "objectgroup":
                yield Layer(here, properties, [], list(map(self._object, node.get("objects", ()))))
            elif node["type"] == "tilelayer":
                packing = {key: node.get(key) for key in ("encoding", "compression")}
                whole = [self.header | node | {"x": 0, "y": 0}] if node.get("data") else []
                chunks = [chunk | packing for chunk in node.get("chunks") or whole]
                yield Layer(here, properties, chunks, [])

    def _object(self, node: Node, tileset: Tileset | None = None) -> Node:
        """Return an object with all that it takes from its template and its tile."""
        base = self._template(node["template"]) if "template" in node and not tileset else {}
        own = {"properties": base.get("properties", {})}
        if gid := int(node.get("gid", 0)) & _ID_BITS:
            owner = tileset or self.owner(gid)
            own = {
                "properties": _of_tile(owner, gid) | own["properties"],
                "alignment": owner.alignment,
                "gid": 0 if tileset else gid,  # a template's ids are not the map's
            }
        own["properties"] = own["properties"] | _properties(node, is_typed=True)
        return base | node | own

    def _template(self, name: str) -> Node:
        if name not in self._templates:
            node = _parsed(self._file.beside(name), name)
            tilesets = node.get("tilesets", [node.get("tileset", {"firstgid": 1})])
            tileset = self._tileset(tilesets[0], posixpath.dirname(name))
            self._templates[name] = self._object(node.get("object") or node["objects"][0], tileset)
        return self._templates[name]


def _of_tile(tileset: Tileset, gid: int) -> Properties:
    return tileset.properties | tileset.tiles.get(gid - tileset.first, {})


def _properties(node: Node, is_typed: bool = False) -> Properties:
    """Return custom properties as text, with the `class` and whether there is a `collider`."""
    given = node.get("properties") or {}
    if isinstance(given, list):
        given = {each["name"]: each.get("value", "") for each in given}
    found = dict(_flattened(given, ""))
    if kind := node.get("class") or (is_typed and node.get("type")):
        found.setdefault("class", str(kind))
    if is_typed and (shapes := node.get("objectgroup") or node.get("layers", [{}])[0]):
        found.setdefault("collider", json.dumps(bool(shapes.get("objects"))))
    return found


def _flattened(values: Node, prefix: str) -> Iterator[tuple[str, str]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value if isinstance(value, str) else json.dumps(value)


def _unpacked(data: bytes, compression: str | None, most: int) -> bytes:
    if compression == "zstd":
        import zstandard

        try:
            return zstandard.ZstdDecompressor().stream_reader(data).read(most)
        except zstandard.ZstdError as error:
            raise zlib.error(error) from error
    if compression in ("zlib", "gzip"):
        return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, most)  # either header
    if compression:
        raise InvalidInput(f"the compression {brief(compression)} is not zlib, gzip or zstd")
    return data


def _parsed(data: bytes, name: str) -> Node:
    text = reading.decode(data, name).strip()
    try:
        return dict(json.loads(text)) if text.startswith("{") else _node(ElementTree.XML(text))
    except (json.JSONDecodeError, ElementTree.ParseError) as error:
        raise InvalidInput(f"{name} is damaged or cut short ({error}): save it again") from error


def _node(element: ElementTree.Element) -> Node:
    """Return what the same part would be in JSON, except that numbers stay text."""
    node: Node = dict(element.attrib)
    for child in element:
        if child.tag in _LAYERS:
            node.setdefault("layers", []).append(_node(child) | {"type": _LAYERS[child.tag]})
        elif child.tag in _LISTS:
            node.setdefault(_LISTS[child.tag], []).append(_node(child))
        elif child.tag == "properties":
            node["properties"] = {each.attrib["name"]: _value(each) for each in child}
        elif child.tag == "data":
            chunks = [chunk.attrib | {"data": _tiles(chunk)} for chunk in child.iter("chunk")]
            node |= child.attrib | {"chunks": chunks, "data": _tiles(child)}
        elif child.tag in ("polygon", "polyline"):
            pairs = (point.split(",") for point in child.attrib["points"].split())
            node[child.tag] = [{"x": x, "y": y} for x, y in pairs]
        elif child.tag in ("ellipse", "point"):
            node[child.tag] = True
    return node


def _value(element: ElementTree.Element) -> object:
    return _node(element).get("properties") or element.get("value", element.text or "")


def _tiles(element: ElementTree.Element) -> str | list[int]:
    return (element.text or "").strip() or [int(t.get("gid", 0)) for t in element.findall("tile")]

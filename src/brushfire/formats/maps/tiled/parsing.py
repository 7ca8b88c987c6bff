"""Tiled's files, in XML or JSON, as one kind of tree; and the packed tiles in them."""

import base64
import json
import zlib
from typing import Any
from xml.etree import ElementTree

import numpy as np

from brushfire.formats import reading
from brushfire.formats.maps.source import Array
from brushfire.runtime.checks import brief, real
from brushfire.runtime.errors import InvalidInput

Node = dict[str, Any]  # a part of a document, named as in Tiled's JSON

_FARTHEST = 1e12
_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group"}
_LISTS = {"tileset": "tilesets", "object": "objects", "tile": "tiles"}


def parse(data: bytes, name: str) -> Node:
    """Return the tree of a map, a tileset, a template or a project."""
    text = reading.decode(data, name).strip()
    try:
        return dict(json.loads(text)) if text.startswith("{") else _node(ElementTree.XML(text))
    except (json.JSONDecodeError, ElementTree.ParseError) as error:
        raise InvalidInput(f"{name} is damaged or cut short ({error}): save it again") from error


def numbers(node: Node, *keys: str) -> Array:
    """Return some of a node's numbers, with 0 for any that it lacks."""
    return np.array([real(key, float(node.get(key, 0)), -_FARTHEST, _FARTHEST) for key in keys])


def tile_numbers(chunk: Node, most: int) -> Array:
    """Return the numbers in a rectangle of tiles. Packed ones are cut short after `most`."""
    data = chunk["data"]
    if chunk.get("encoding") == "base64":
        unpacked = _unpacked(base64.b64decode(data), chunk.get("compression"), 4 * most)
        return np.frombuffer(unpacked, "<u4")
    if isinstance(data, str):
        return np.loadtxt(data.replace(",", "\n").splitlines(), np.int64, ndmin=1)
    return np.array(data, np.int64)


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


def _node(element: ElementTree.Element) -> Node:
    """Return what the same part would be in JSON, except that numbers stay text."""
    node: Node = dict(element.attrib)
    for child in element:
        if child.tag in _LAYERS:
            node.setdefault("layers", []).append(_node(child) | {"type": _LAYERS[child.tag]})
        elif child.tag in _LISTS:
            node.setdefault(_LISTS[child.tag], []).append(_node(child))
        elif child.tag == "properties":
            node["properties"] = list(map(_property, child))
        elif child.tag == "data":
            chunks = [chunk.attrib | {"data": _tiles(chunk)} for chunk in child.iter("chunk")]
            node |= child.attrib | {"chunks": chunks, "data": _tiles(child)}
        elif child.tag in ("polygon", "polyline"):
            pairs = (point.split(",") for point in child.attrib["points"].split())
            node[child.tag] = [{"x": x, "y": y} for x, y in pairs]
        elif child.tag in ("ellipse", "capsule", "point", "text"):
            node[child.tag] = True
        elif child.tag == "tileoffset":
            node[child.tag] = child.attrib
        elif child.tag == "image":
            node |= {f"image{side}": child.get(side, 0) for side in ("width", "height")}
    return node


def _property(element: ElementTree.Element) -> Node:
    """Return a property or an item of a list."""
    if (members := element.find("properties")) is not None:
        return {**element.attrib, "type": "class", "value": list(map(_property, members))}
    if element.get("type") == "list":
        return {**element.attrib, "value": list(map(_property, element))}
    return {"value": "" if element.get("type") == "class" else element.text or "", **element.attrib}


def _tiles(element: ElementTree.Element) -> str | list[int]:
    return (element.text or "").strip() or [int(t.get("gid", 0)) for t in element.findall("tile")]

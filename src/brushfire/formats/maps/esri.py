"""Esri ASCII rasters: a header of names and numbers, then the values from the top row down."""

import math
import re
from typing import BinaryIO

import numpy as np

from brushfire.formats import reading
from brushfire.formats.maps import costs, gdal, raster, sidecars
from brushfire.formats.maps.source import Array, Format, MapFile
from brushfire.formats.remedies import which_encoding
from brushfire.grid import Frame, Grid
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

_ENTRY = re.compile(
    r"\s*(ncols|nrows|[xy]ll(?:corner|center)|cellsize|d[xy]|nodata(?:_value)?)[ \t]+(\S+)",
    re.IGNORECASE,
)
_PIECE = re.compile(r".{1,1000000}\S*", re.DOTALL)  # whole words, few enough to hold as text
_CHANGES_VALUES = re.compile(r"<(?:NoDataValue|Scale|Offset)\b")  # most notes are only statistics
_BEYOND_SINGLE = -1e39  # no float32 holds it


def recognises(file: MapFile) -> bool:
    return _ENTRY.match(file.opening) is not None


def read(file: MapFile, walls: object = None, floor: object = ()) -> Grid:
    text = reading.decode(file.data, file.name)
    header, start = _header(file, text)
    file.admit(*(shape := _shape(file, header)))
    size = header.get("cellsize")
    across, down = header.get("dx", size), header.get("dy", size)
    if across is None or down is None or min(across, down) <= 0:
        raise file.error("the header needs a `cellsize` above 0")
    left = header.get("xllcorner", header.get("xllcenter", across / 2) - across / 2)
    bottom = header.get("yllcorner", header.get("yllcenter", down / 2) - down / 2)
    values = _values(file, text, start, math.prod(shape)).reshape(shape)
    absent = costs.matches(values, [header[key] for key in header if key.startswith("nodata")])
    crs, unit = None, 1.0
    if projection := sidecars.projection(file):
        crs, unit = gdal.coordinate_system(file, projection)
    transform = [each * unit for each in (across, 0, left, 0, -down, bottom + shape[0] * down)]
    found = raster.Raster(values, absent, transform, crs)
    notes = sidecars.text(file, sidecars.NOTES)
    is_noted = _CHANGES_VALUES.search(notes) or (crs is None and "<SRS" in notes)
    if is_noted or sidecars.find(file, sidecars.MASK):
        found = gdal.amended(file, found)
    return found.grid(file, walls, floor)


def write(file: BinaryIO, values: Array, frame: Frame | None, no_data: float) -> None:
    """Write a raster. Its coordinate system belongs in a `.prj` file."""
    height, width = values.shape
    a, b, left, d, e, top = frame.transform if frame else (1, 0, 0, 0, -1, height)
    if b or d or a < 0 or e > 0:
        raise InvalidInput("an .asc file holds only a north-up raster: write a .tif file")
    values, no_data = _as_gdal_must_read(values, no_data)
    header = {"ncols": width, "nrows": height, "xllcorner": left, "yllcorner": top + e * height}
    header |= {"cellsize": a} if math.isclose(a, -e) else {"dx": a, "dy": -e}
    for key, value in (header | {"NODATA_value": no_data}).items():
        file.write(f"{key} {value}\n".encode())
    for row in values:
        file.write(" ".join(map(repr, row.tolist())).encode() + b"\n")


def _as_gdal_must_read(values: Array, no_data: float) -> tuple[Array, float]:
    """Return values and no-data in a type that loses nothing, and that GDAL will choose.

    It takes the type from the no-data value: int32 if that has no point, float32 if that holds it,
    and only otherwise float64.
    """
    with np.errstate(invalid="ignore", over="ignore"):
        if abs(no_data) < 2**31 and ((whole := values.astype(np.int32)) == values).all():
            return whole, int(no_data)
        if (values.astype(np.float32) == values).all():
            return values.astype(float), float(no_data)
    return np.where(values == no_data, _BEYOND_SINGLE, values.astype(float)), _BEYOND_SINGLE


def _header(file: MapFile, text: str) -> tuple[dict[str, float], int]:
    """Return the header's numbers by their names in lower case, and where the values start."""
    header, at = {}, 0
    while entry := _ENTRY.match(text, at):
        if (number := costs.as_number(entry[2].replace(",", "."))) is None:
            line = text.count("\n", 0, entry.end()) + 1
            raise file.error(f"{entry[1]} must be a number, not {brief(entry[2])}", line)
        header[entry[1].lower()], at = number, entry.end()
    return header, at


def _shape(file: MapFile, header: dict[str, float]) -> tuple[int, int]:
    for key in ("nrows", "ncols"):
        if not header.get(key, math.nan).is_integer():
            raise file.error(f"the header needs `{key}` and a whole number")
    return int(header["nrows"]), int(header["ncols"])


def _values(file: MapFile, text: str, start: int, count: int) -> Array:
    """Read the values, whose lines need not be the rows. A comma can only be a decimal mark."""
    values, filled = np.empty(min(count, len(text) // 2)), 0
    for piece in _PIECE.finditer(text, start):
        words = piece[0].replace(",", ".").split()
        if filled + len(words) > count:
            raise file.error(f"the header says {count:,} cells, and there are more: correct it")
        try:
            numbers = np.array(words, np.float64)
        except ValueError:
            numbers = np.array([_number(file, piece, word) for word in words])
        values[filled : filled + len(words)] = numbers
        filled += len(words)
    if filled < count:
        raise file.error(
            f"the header says {count:,} cells, and there are {filled:,}: it is cut short"
        )
    return values


def _number(file: MapFile, piece: re.Match[str], word: str) -> float:
    if (number := costs.as_number(word)) is None:
        at = piece.start() + piece[0].replace(",", ".").find(word)
        fault = which_encoding() if reading.UNDECODED in word else f"{brief(word)} is not a number"
        raise file.error(fault, piece.string.count("\n", 0, at) + 1)
    return number


def _stated_shape(file: MapFile) -> tuple[int, ...]:
    return _shape(file, _header(file, file.opening)[0])


FORMAT = Format(
    "esri", "an Esri ASCII raster", recognises, read, raster.OPTIONS, stated_shape=_stated_shape
)

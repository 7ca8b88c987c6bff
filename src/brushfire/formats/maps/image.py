"""Pictures (PNG, PGM, BMP, GIF and JPEG), one pixel a cell. Dark is wall, or greys are costs."""

import importlib
import io
import re
import struct
import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from brushfire.formats import reading
from brushfire.formats.maps import costs
from brushfire.formats.maps.source import Array, Format, MapFile, bands
from brushfire.formats.remedies import Option
from brushfire.grid import Grid
from brushfire.runtime.checks import one_of, real

if TYPE_CHECKING:
    from PIL.Image import Image

# A file's first bytes, Pillow's name for it, and the most pixels that one byte can hold.
_KINDS = (
    (rb"\x89PNG", "Png", 8 * 1032),
    (rb"P4\s", "Ppm", 8),
    (rb"P[12356]\s", "Ppm", 1),
    (rb"BM.{13}\0\0\0.{12}[\1\2]\0", "Bmp", 1 << 15),  # run lengths
    (rb"BM.{13}\0\0\0", "Bmp", 8),
    (rb"GIF8[79]a", "Gif", 4096),
    (rb"\xff\xd8\xff", "Jpeg", 1024),
)
_PLAIN_NETPBM = re.compile(r"P[123]\s")
_PNG_CHANNELS = {2: 3, 4: 2, 6: 4}  # by colour type
_PNG_BITE = 1 << 13  # unpacks to under 9 MB
_WHITE = 255
_DEEP_WHITE = 65535
_SHADES = ("dark", "light")
_ORIENTATION = 0x0112
_TURNS: dict[object, str] = {
    2: "FLIP_LEFT_RIGHT",
    3: "ROTATE_180",
    4: "FLIP_TOP_BOTTOM",
    5: "TRANSPOSE",
    6: "ROTATE_270",
    7: "TRANSVERSE",
    8: "ROTATE_90",
}


def recognises(file: MapFile) -> bool:
    return _kind(file.data) is not None or _PLAIN_NETPBM.match(file.opening) is not None


def read(
    file: MapFile, walls: object = None, threshold: float | None = None, cost: str | None = None
) -> Grid:
    picture = _upright(decode(file))
    is_shade = isinstance(walls, str) and walls in _SHADES
    if cost is None or is_shade:
        passable = _floor(picture, "dark" if walls is None else walls, threshold)
        if cost is None:
            return file.grid(passable)
    elif threshold is not None:
        raise file.error(f"a threshold parts walls from floor: add {Option('walls', 'dark')}")
    levels, is_opaque, white = _levels(picture)
    numbers = [] if is_shade or walls is None else costs.named_numbers(file, "walls", walls)
    passable = is_opaque & (passable if is_shade else ~np.isin(levels, numbers))
    if one_of("cost in an image", cost, _SHADES) == "dark":
        return file.grid(passable, cost=np.subtract(white + 1, levels, dtype=np.uint32))
    return file.grid(passable, cost=levels)


def _floor(picture: "Image", walls: object, threshold: float | None) -> Array:
    is_dark_wall = one_of("walls in an image", walls, _SHADES) == "dark"
    threshold = real("threshold", 128 if threshold is None else threshold, 0, _WHITE)
    passable = np.empty((picture.height, picture.width), bool)
    for band, grey, alpha in greys(picture):
        if alpha is not None:
            grey = _WHITE - (_WHITE - grey) * (alpha / np.float32(_WHITE))
        passable[band] = (grey >= threshold) == is_dark_wall
    return passable


def _levels(picture: "Image") -> tuple[Array, Array, int]:
    """Return the greys at the file's own depth, where they are not transparent, and white."""
    white = _DEEP_WHITE if picture.mode.startswith("I") else _WHITE
    levels = np.empty((picture.height, picture.width), np.min_scalar_type(white))
    is_opaque = np.ones(levels.shape, bool)
    for band, grey, alpha in greys(picture):
        levels[band] = grey if white == _WHITE else np.rint(grey * (white // _WHITE))
        if alpha is not None:
            is_opaque[band] = alpha > 0
    return levels, is_opaque, white


def _upright(picture: "Image") -> "Image":
    """Turn a JPEG as its camera's note says. Other notes are often mistyped, and are left alone."""
    from PIL.Image import Transpose

    try:
        note = picture.getexif().get(_ORIENTATION) if picture.format == "JPEG" else None
    except _damage():
        return picture
    return picture.transpose(Transpose[_TURNS[note]]) if note in _TURNS else picture


def decode(file: MapFile) -> "Image":
    """Return a file's picture. One that is too large or cut short is refused by its header."""
    picture, data, (name, pixels_a_byte) = _open(file)
    file.admit(picture.height, picture.width)
    is_short = picture.height * picture.width > len(data) * pixels_a_byte
    if is_short or (name == "Png" and _lacks_rows(data, picture.height, picture.width)):
        size = f"{picture.height:,} × {picture.width:,} pixels"
        raise file.error(f"the header says {size}, more than the file holds: it is cut short")
    try:
        picture.load()
    except _damage() as error:
        raise file.error(f"the image is damaged or cut short ({error}): save it again") from error
    return picture


def _open(file: MapFile) -> tuple["Image", bytes, tuple[str, int]]:
    """Read only the header. Return the picture, the bytes that it will load, and its kind."""
    data = file.data
    if _kind(data) in (None, ("Ppm", 1)) and _PLAIN_NETPBM.match(file.opening):
        data = reading.decode(data, file.name).lstrip().encode("ascii", "replace")
    if (kind := _kind(data)) is None:
        raise file.error("this is not a PNG, PGM, BMP, GIF or JPEG image: save it as one")
    # `Image.open` has a size limit below ours, which only a global setting would lift.
    opener = getattr(importlib.import_module(f"PIL.{kind[0]}ImagePlugin"), f"{kind[0]}ImageFile")
    try:
        return opener(io.BytesIO(data)), data, kind
    except _damage() as error:
        raise file.error(f"the image is damaged ({error}): save it again") from error


def _damage() -> tuple[type[Exception], ...]:
    """Return what Pillow raises for a damaged file."""
    from PIL.Image import DecompressionBombError

    malformed = SyntaxError, ValueError, TypeError, EOFError, struct.error
    return OSError, *malformed, DecompressionBombError


def greys(picture: "Image") -> Iterator[tuple[slice, Array, Array | None]]:
    """Yield bands of rows, with their grey and any opacity, both from 0 to 255.

    The grey of a colour is its brightness to the eye.
    """
    for band in bands(picture.height, picture.width):
        part = picture.crop((0, band.start, picture.width, band.stop))
        if part.mode.startswith("I"):  # Pillow's conversions clip 16 bits rather than scale them
            deep, clear = np.asarray(part), picture.info.get("transparency")
            alpha = None if clear is None else np.where(deep == clear, 0, _WHITE)
            yield band, deep / (_DEEP_WHITE // _WHITE), alpha
            continue
        alpha = None
        if part.has_transparency_data:
            part = part.convert("RGBA")
            alpha = np.asarray(part.getchannel("A"))
        yield band, np.asarray(part.convert("L")), alpha


def _lacks_rows(png: bytes, height: int, width: int) -> bool:
    """Tell whether a PNG's pixels end early. Pillow would make the missing rows black."""
    bits = png[24] * _PNG_CHANNELS.get(png[25], 1)
    missing = height * (1 + (width * bits + 7) // 8)
    stream, at = zlib.decompressobj(), 8
    while at < len(png):
        end = at + 8 + int.from_bytes(png[at : at + 4])
        for start in range(at + 8, end if png[at + 4 : at + 8] == b"IDAT" else 0, _PNG_BITE):
            try:
                missing -= len(stream.decompress(png[start : min(start + _PNG_BITE, end)]))
            except zlib.error:
                return False  # Pillow will say what the damage is
            if missing <= 0 or stream.eof or start > len(png):
                return missing > 0
        at = end + 4
    return True


def _kind(data: bytes) -> tuple[str, int] | None:
    found = (kind[1:] for kind in _KINDS if re.match(kind[0], data, re.DOTALL))
    return next(found, None)


FORMAT = Format(
    "image",
    "an image",
    recognises,
    read,
    ("walls", "threshold", "cost"),
    (".png", ".pgm", ".pbm", ".ppm", ".bmp", ".gif", ".jpg", ".jpeg", ".webp"),
    stated_shape=lambda file: _open(file)[0].size[::-1],
)

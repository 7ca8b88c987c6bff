"""ROS `map_server` maps: a YAML file that names an image and places it in the world."""

import dataclasses
import re
from typing import Any

import numpy as np

from brushfire.formats.maps import costs, image
from brushfire.formats.maps.source import Array, Format, MapFile
from brushfire.formats.reading import UNDECODED
from brushfire.formats.remedies import prefixed, which_encoding
from brushfire.grid import Frame, Grid
from brushfire.runtime.checks import brief, one_of, real
from brushfire.runtime.errors import InvalidInput

_KEY = re.compile(r"""(?:^|[{,])[ \t]*["']?(?:image|resolution|free_thresh)["']?[ \t]*:""", re.M)
_REQUIRED = ("image", "resolution", "origin", "occupied_thresh", "free_thresh")
_MODES = ("trinary", "scale", "raw")
_LARGEST_YAML = 1 << 16
# Occupancy is a percentage, as in ROS's own grids.
_OCCUPIED, _UNKNOWN = 100, 101


@dataclasses.dataclass(frozen=True)
class _Settings:
    image: str
    resolution: float
    origin: tuple[float, float, float]
    mode: str
    negate: bool
    free: float
    occupied: float

    def occupancy(self, grey: Array) -> Array:
        """Return what Nav2 makes of each grey."""
        if self.mode == "raw":
            return np.asarray(np.minimum(grey.round(), _UNKNOWN), np.uint8)
        share = (grey if self.negate else 255 - grey) / 255
        between: Array | int = _UNKNOWN
        if self.mode == "scale":
            scaled = (share - self.free) / (self.occupied - self.free or 1) * _OCCUPIED
            between = scaled.round().clip(0, _OCCUPIED)
        known = [share >= self.occupied, share <= self.free]
        return np.select(known, [_OCCUPIED, 0], between).astype(np.uint8)


def recognises(file: MapFile) -> bool:
    return _KEY.search(file.opening) is not None


def read(file: MapFile, unknown: str = "wall") -> Grid:
    one_of("unknown", unknown, ("wall", "free"))
    document = _document(file)
    try:
        settings = _settings(document)
        if file.read_beside is None:
            raise InvalidInput(f"a ROS map needs its image too, {settings.image}")
        data = file.beside(settings.image)
        picture = image.decode(dataclasses.replace(file, data=data, name=settings.image))
    except InvalidInput as error:
        raise file.error(error) from error
    occupancy = np.empty((picture.height, picture.width), np.uint8)
    of_byte = settings.occupancy(np.arange(256))
    for band, grey, alpha in image.greys(picture):
        part = of_byte.take(grey) if grey.dtype == np.uint8 else settings.occupancy(grey)
        if alpha is not None and settings.mode != "raw":
            part[alpha < 255] = _UNKNOWN
        part[part == _UNKNOWN] = _OCCUPIED if unknown == "wall" else 0
        occupancy[band] = part
    passable = occupancy < _OCCUPIED
    is_graded = settings.mode != "trinary" and occupancy.any(where=passable)
    frame = Frame(settings.resolution, origin=settings.origin, height=picture.height)
    return file.grid(passable, cost=1 + occupancy / _OCCUPIED if is_graded else None, frame=frame)


def _document(file: MapFile) -> dict[str, Any]:
    import yaml

    if len(file.data) > _LARGEST_YAML:
        raise file.error(f"a ROS map's YAML file has a limit of {_LARGEST_YAML:,} bytes")
    first_line, lines = file.lines()
    try:
        # The base loader leaves every value as text, so `5e-2` and `007.pgm` both survive.
        document = yaml.load("\n".join(lines).expandtabs(2), yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = first_line + error.problem_mark.line if error.problem_mark else 0
        raise file.error(f"this is not valid YAML: {error.problem}", line) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise file.error("this is not valid YAML: save it again as plain text") from error
    missing = [key for key in _REQUIRED if not isinstance(document, dict) or key not in document]
    if missing:
        raise file.error(f"a ROS map needs `{missing[0]}:`, as in the file that map_saver writes")
    return dict(document)


def _settings(document: dict[str, Any]) -> _Settings:
    name, origin = document["image"], document["origin"]
    if not (isinstance(name, str) and name.isprintable() and name):
        raise InvalidInput(f"image must be the name of a file, not {brief(name)}")
    if UNDECODED in name:
        raise prefixed("in the image's name, ", which_encoding())
    if not isinstance(origin, list) or len(origin) not in (2, 3):
        raise InvalidInput(f"origin must be [x, y, yaw], not {brief(origin)}")
    x, y, yaw = [*origin, "0"][:3]
    if str(yaw).lower().lstrip("+-.") == "nan":  # map_saver's, for a map with no orientation
        yaw = "0"
    resolution = _number("resolution", document["resolution"])
    if resolution <= 0:
        raise InvalidInput(f"resolution must be a cell's side in metres, not {resolution:g}")
    free = _number("free_thresh", document["free_thresh"], 0, 1)
    occupied = _number("occupied_thresh", document["occupied_thresh"], 0, 1)
    if free > occupied:
        raise InvalidInput(f"free_thresh {free:g} is above occupied_thresh {occupied:g}: swap them")
    mode = document.get("mode", "trinary")
    return _Settings(
        image=name,
        resolution=resolution,
        origin=(_number("origin", x), _number("origin", y), _number("origin", yaw)),
        mode=one_of("mode", mode.lower() if isinstance(mode, str) else mode, _MODES),
        negate=_flag("negate", document.get("negate", "0")),
        free=free,
        occupied=occupied,
    )


def _number(name: str, text: Any, least: float | None = None, most: float | None = None) -> float:
    value = costs.as_number(text) if isinstance(text, str) else None
    return real(name, text if value is None else value, least, most)


def _flag(name: str, text: Any) -> bool:
    word = text.lower() if isinstance(text, str) else text
    return one_of(name, word, ("0", "1", "false", "true", "no", "yes")) in ("1", "true", "yes")


FORMAT = Format("ros", "a ROS map", recognises, read, ("unknown",), (".yaml", ".yml"))

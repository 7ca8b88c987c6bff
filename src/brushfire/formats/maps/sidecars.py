"""The files beside a raster that say where it lies, what its values mean and which are missing."""

import contextlib
import re
from pathlib import PureWindowsPath

from brushfire.formats import reading
from brushfire.formats.maps.source import MapFile
from brushfire.runtime.errors import InvalidInput

# These follow a raster's whole name. All others take the place of its extension.
NOTES, MASK, OVERVIEWS = ".aux.xml", ".msk", ".ovr"
# The headers, or the data, of formats that keep the two apart.
_PARTS = (".hdr", ".sgrd", ".rdc", ".ref", ".gri", ".ige", ".aux", ".tab")
_UNKNOWN_SYSTEM = "{B286C06B-0879-11D2-AACA-00C04FA33C20}"  # as ArcGIS writes it


def base_name(file: MapFile) -> str:
    """Return the name that the files beside a raster are named after."""
    return PureWindowsPath(re.sub(r"(?i)\.gz$", "", file.name)).name


def find(file: MapFile, suffix: str) -> bytes | None:
    """Return the file beside a raster that has this suffix, if there is one."""
    name = base_name(file)
    stem = name if suffix in (NOTES, MASK) else PureWindowsPath(name).stem
    for spelling in (suffix, suffix.upper()) if file.read_beside else ():
        with contextlib.suppress(InvalidInput, LookupError, OSError):
            return file.beside(stem + spelling)
    return None


def text(file: MapFile, suffix: str) -> str:
    """Return the text of the file with this suffix, or "" if there is none."""
    return reading.decode(find(file, suffix) or b"", f"the {suffix} file of {file.name}").strip()


def projection(file: MapFile) -> str:
    """Return the coordinate system in the `.prj` file, as it is written there."""
    return text(file, ".prj").replace(_UNKNOWN_SYSTEM, "")


def world_files(file: MapFile) -> dict[str, str]:
    """Return the text of each file that places a raster, by its suffix."""
    own = PureWindowsPath(base_name(file)).suffix.lower()
    suffixes = (f"{own[:2]}{own[-1]}w", f"{own}w", ".wld") if own else (".wld",)
    return {suffix: found for suffix in suffixes if (found := text(file, suffix))}


def gathered(file: MapFile) -> dict[str, bytes]:
    """Return what GDAL would look for, by what follows the raster's stem. Text is in UTF-8."""
    own = PureWindowsPath(base_name(file)).suffix
    texts = {**world_files(file), ".prj": projection(file), own + NOTES: text(file, NOTES)}
    found = {suffix: find(file, suffix) for suffix in _PARTS}
    found |= {f"{own}.hdr": find(file, f"{own}.hdr"), own + MASK: find(file, MASK)}
    found |= {suffix: each.encode() for suffix, each in texts.items()}
    return {suffix: data for suffix, data in found.items() if data and suffix != own.lower()}

"""GeoTIFF, through rasterio."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np

from brushfire.formats.maps import costs, raster
from brushfire.formats.maps.source import Array, Format, MapFile, bands, option
from brushfire.grid import Frame, Grid
from brushfire.runtime.checks import whole
from brushfire.runtime.errors import InvalidInput

_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def recognises(file: MapFile) -> bool:
    return file.data.startswith(_SIGNATURES)


def read(file: MapFile, walls: object = None, band: int | None = None) -> Grid:
    rasterio = library(file.name)
    try:
        with _quietly(), rasterio.MemoryFile(file.data) as held, held.open(driver="GTiff") as tiff:
            file.admit(tiff.height, tiff.width)
            band = _band(file, tiff, band)
            if "complex" in (kind := tiff.dtypes[band - 1]):
                raise file.error(f"a map holds real numbers, not {kind}: convert the raster")
            values, absent = np.empty(tiff.shape, kind), np.empty(tiff.shape, bool)
            for rows in bands(*tiff.shape):
                part = tiff.read(
                    band, window=((rows.start, rows.stop), (0, tiff.width)), masked=True
                )
                values[rows], absent[rows] = part.data, part.mask
            transform = _world_file(file) if tiff.transform.is_identity else tiff.transform
            crs = tiff.crs.to_wkt() if tiff.crs else file.companion(".prj")
    except (rasterio.errors.RasterioError, rasterio.errors.CRSError, UnicodeError) as error:
        raise file.error("this is not a sound TIFF file, or is cut short: save it again") from error
    return raster.grid(file, values, absent, walls, transform, crs)


def write(file: BinaryIO, values: Array, frame: Frame | None, no_data: float) -> None:
    """Write a raster of one band or, for an array of three dimensions, one for each last index."""
    rasterio = library("a .tif file")
    layers = np.moveaxis(np.atleast_3d(values), -1, 0)
    profile = dict(zip(("count", "height", "width"), layers.shape, strict=True))
    place = {"transform": rasterio.Affine(*frame.transform), "crs": frame.crs} if frame else {}
    packing = {"driver": "GTiff", "compress": "deflate", "bigtiff": "if_safer"}
    with _quietly(), rasterio.MemoryFile() as held:
        with held.open(dtype=values.dtype, nodata=no_data, **profile, **place, **packing) as tiff:
            tiff.write(layers)
        file.write(held.getbuffer())


def library(needed_by: str) -> Any:
    """Return rasterio, which is an extra."""
    try:
        import rasterio
    except ImportError as error:
        raise InvalidInput(
            f"{needed_by} needs rasterio: install it with `pip install rasterio`, "
            "or with brushfire's extra `gis`"
        ) from error
    return rasterio


@contextmanager
def _quietly() -> Iterator[None]:
    """A TIFF with no place in the world is a map all the same."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?i).*(geotransform|identity)")
        yield


def _band(file: MapFile, tiff: Any, band: int | None) -> int:
    if band is not None:
        return whole("band", band, 1, tiff.count)
    if sum(kind.name != "alpha" for kind in tiff.colorinterp) > 1:
        remedy = f"say which holds the costs, as in {option('band', 1)}"
        raise file.error(f"the raster has {tiff.count} bands: {remedy}")
    return 1


def _world_file(file: MapFile) -> tuple[float, ...] | None:
    """Return the transform in a `.tfw` file, which places the first cell's centre."""
    if (text := file.companion(".tfw")) is None:
        return None
    numbers = [
        n for word in text.replace(",", ".").split() if (n := costs.as_number(word)) is not None
    ]
    if len(numbers) != 6:
        raise file.error("the .tfw file beside it must hold six numbers: mend it, or remove it")
    a, d, b, e, x, y = numbers
    return a, b, x - (a + b) / 2, d, e, y - (d + e) / 2


FORMAT = Format("geotiff", "a GeoTIFF", recognises, read, ("walls", "band"), (".tif", ".tiff"))

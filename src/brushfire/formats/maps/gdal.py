"""GeoTIFF and the other rasters that GDAL reads, through rasterio.

GDAL can also follow what a file says to other files and to the network. So only drivers that keep
to a raster and the files beside it are used, and bytes are opened in a folder in memory.
"""

import dataclasses
import re
import uuid
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from pathlib import Path, PurePath
from typing import Any, BinaryIO

import numpy as np

from brushfire.formats import reading
from brushfire.formats.maps import costs, raster, sidecars
from brushfire.formats.maps.raster import Raster
from brushfire.formats.maps.source import Array, Format, MapFile, bands
from brushfire.formats.remedies import NeedsOption, Option
from brushfire.grid import Frame, Grid
from brushfire.runtime.checks import whole
from brushfire.runtime.errors import InvalidInput

_DRIVERS: tuple[str, ...] = (
    *("GTiff", "HFA", "GPKG", "JP2OpenJPEG", "GRIB", "PNG", "JPEG", "GIF", "BMP"),
    *("AAIGrid", "AIG", "GRASSASCIIGrid", "SAGA", "RST", "RRASTER", "EHdr", "ENVI"),
    *("SRTMHGT", "DTED", "USGSDEM", "BT", "HF2", "SIGDEM", "Terragen", "Leveller", "LCP", "LAN"),
    *("GSAG", "GSBG", "GS7BG", "NWT_GRD", "GXF", "ZMap", "GTX", "XYZ"),
)
# NetCDF may link to other files on the same disk, and PCRaster cannot be opened in memory.
_DRIVERS_FOR_PATHS = (*_DRIVERS, "netCDF", "PCRaster")

_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_ERDAS = b"EHFA_HEADER_TAG"
_SIGNATURES = (_ERDAS, b"CDF\1", b"CDF\2", b"\x89HDF", b"RUU CROSS", b"DSAA", b"DSBB", b"DSRB")
_GRASS = re.compile(r"(?:north|proj):\s*-?\d")
_LINKS = re.compile(r"<(?:VRTDataset|GDAL_WMT?S|WCS_GDAL|GDALTileIndexDataset)\b")
_POINTS = re.compile(r"(?:.*\n)?(?:[-+.\deE]+[,;\t ]+){2}[-+.\deE]+[\t ]*\n")  # rows of x, y and z
# Bare values may look like anything, text too, so the header beside them decides.
_HEADERS = {".sdat": ".sgrd", ".rst": ".rdc"} | dict.fromkeys(
    (".bil", ".bip", ".bsq", ".flt", ".dat", ".bin", ".raw", ".img"), ".hdr"
)
_OWN = (".img", ".nc", ".gpkg", ".jp2", ".grd", ".hgt", ".dem", ".adf", ".zmap", ".gxf", ".ers")
EXTENSIONS = (*_HEADERS, *_OWN, ".xyz")
_CONVERT = "make a GeoTIFF of it with gdal_translate"
_MOST_DECIMALS = 12

WKT = re.compile(r"\w+\s*[\[(]")
_WKT_1 = re.compile(r"(?:GEOGCS|PROJCS|LOCAL_CS|COMPD_CS)\[")


def is_tiff(file: MapFile) -> bool:
    return file.data.startswith(_TIFF)


def recognises(file: MapFile) -> bool:
    extension = reading.extension(file.name)
    if file.data.startswith(_SIGNATURES) or (extension == ".xyz" and _POINTS.match(file.opening)):
        return True
    if extension in _HEADERS and sidecars.find(file, _HEADERS[extension]):
        return True
    return bool(_GRASS.match(file.opening) or _LINKS.search(file.opening[:1024]))


def read(file: MapFile, walls: object = None, floor: object = (), band: int | None = None) -> Grid:
    if _LINKS.search(file.opening[:1024]):
        raise file.error(f"it only points to other files or to a server: {_CONVERT}")
    found = _read(file, band)
    if found.transform is None and (worlds := sidecars.world_files(file)):
        # In memory it has no byte-order mark, at which GDAL would pass over it in silence.
        found = _read(dataclasses.replace(file, path=None), band)
        if found.transform is None:
            suffix = next(iter(worlds))
            raise file.error(f"the {suffix} file beside it must hold six numbers: mend it")
    if found.crs is None and (text := sidecars.projection(file)):
        found = dataclasses.replace(found, crs=coordinate_system(file, text)[0])
    return found.grid(file, walls, floor)


def amended(file: MapFile, plain: Raster) -> Raster:
    """Return a raster that was read without GDAL, as the notes and the mask beside it change it."""
    rasterio = library(f"{file.name}, with the files beside it,")
    with _session(rasterio), rasterio.MemoryFile() as held:
        height, width = plain.values.shape
        with held.open("GTiff", width, height, 1, dtype=float) as tiff:
            tiff.write(np.where(plain.absent, np.nan, plain.values), 1)
        noted = _read(dataclasses.replace(file, data=bytes(held.getbuffer()), path=None), 1)
    return dataclasses.replace(noted, transform=plain.transform, crs=plain.crs or noted.crs)


def coordinate_system(file: MapFile, text: str) -> tuple[str, float]:
    """Return a `.prj` file's text as WKT, and what a header's coordinates must be multiplied by.

    In ArcInfo's keywords, coordinates may be in seconds of arc.
    """
    if WKT.match(text):
        return text, 1
    rasterio = library(f"the .prj file of {file.name}")
    cell = b"ncols 1\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n1\n"
    with (
        _session(rasterio),
        _in_memory(rasterio, "cell.asc", cell, {".prj": text.encode()}) as path,
        rasterio.DatasetReader(path, driver=["AAIGrid"]) as dataset,
    ):
        if not dataset.crs:
            raise file.error(
                "the .prj file beside it holds no coordinate system: mend or remove it"
            )
        return dataset.crs.to_wkt(), dataset.transform.a


def as_projection(crs: str) -> str:
    """Return a coordinate system in the first version of WKT, which is what a `.prj` file holds."""
    if _WKT_1.match(crs):
        return crs
    rasterio = library("writing this coordinate system")
    try:
        with _session(rasterio):
            return str(rasterio.CRS.from_user_input(crs).to_wkt(version="WKT1_ESRI"))
    except rasterio.errors.CRSError as error:
        raise InvalidInput("a .prj file cannot hold this coordinate system: write .tif") from error


def write(file: BinaryIO, values: Array, frame: Frame | None, no_data: float) -> None:
    """Write a GeoTIFF of one band or, for an array of three dimensions, one for each last index."""
    rasterio = library("a .tif file")
    layers = np.moveaxis(np.atleast_3d(values), -1, 0)
    profile = dict(zip(("count", "height", "width"), layers.shape, strict=True))
    place = {"transform": rasterio.Affine(*frame.transform), "crs": frame.crs} if frame else {}
    packing = {"driver": "GTiff", "compress": "deflate", "bigtiff": "if_safer"}
    with _session(rasterio), rasterio.MemoryFile() as held:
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


def _read(file: MapFile, band: int | None) -> Raster:
    rasterio = library(file.name if is_tiff(file) else f"{file.name}, if it is a GIS raster,")
    try:
        with _session(rasterio), _opened(rasterio, file) as dataset:
            file.admit(*dataset.shape)
            band = _band(file, dataset, band)
            transform, crs = _transform(file, dataset), dataset.crs
            return Raster(*_values(file, dataset, band), transform, crs.to_wkt() if crs else None)
    except (rasterio.errors.RasterioError, rasterio.errors.CRSError, UnicodeError) as error:
        if is_tiff(file):
            raise file.error(
                "this is not a sound TIFF file, or is cut short: save it again"
            ) from error
        raise file.error(
            "this is no text map, nor a raster that can be read here. If it is one, it may be "
            f"cut short or lack the header beside it; otherwise {_CONVERT}"
        ) from error


@contextmanager
def _session(rasterio: Any) -> Iterator[None]:
    """Send GDAL's complaints to the log. A raster with no place in the world is still a map."""
    with warnings.catch_warnings(), rasterio.Env():
        warnings.filterwarnings("ignore", "(?i).*(geotransform|identity)")
        yield


@contextmanager
def _opened(rasterio: Any, file: MapFile) -> Iterator[Any]:
    """Yield a raster's dataset, unless reading it would lead GDAL elsewhere."""
    with ExitStack() as stack:
        if file.path:
            path, drivers = str(file.path.absolute()), _DRIVERS_FOR_PATHS
            layers = _layers_beside(file.path)
        else:
            beside, drivers = sidecars.gathered(file), _DRIVERS
            name = re.sub(r"[^\w.-]", "_", sidecars.base_name(file)).lstrip(".") or "raster"
            path = stack.enter_context(_in_memory(rasterio, name, file.data, beside))
            layers = [data for suffix, data in beside.items() if suffix.endswith(sidecars.MASK)]
        dataset = stack.enter_context(rasterio.DatasetReader(path, driver=list(drivers)))
        # GDAL opens a mask and overviews with any driver, as soon as it is asked what is masked.
        is_linked = any(key.upper() == "OVERVIEW_FILE" for key in dataset.tags(ns="OVERVIEWS"))
        if is_linked or not all(layer.startswith((*_TIFF, _ERDAS)) for layer in layers):
            raise file.error(f"its mask or overviews are not a TIFF file beside it: {_CONVERT}")
        yield dataset


def _layers_beside(path: Path) -> list[bytes]:
    """Return the first bytes of any mask and overviews that lie beside a raster."""
    wanted = {(path.name + suffix).lower() for suffix in (sidecars.MASK, sidecars.OVERVIEWS)}
    starts = []
    try:
        for each in path.parent.iterdir():
            if each.name.lower() in wanted:
                with each.open("rb") as layer:
                    starts.append(layer.read(len(_ERDAS)))
    except OSError as error:
        raise InvalidInput(f"cannot read the files beside {path}: {error.strerror}") from error
    return starts


@contextmanager
def _in_memory(rasterio: Any, name: str, data: bytes, beside: Mapping[str, bytes]) -> Iterator[str]:
    """Yield the path of a file in a folder in memory, where others lie `beside` it, by suffix."""
    folder, stem = uuid.uuid4().hex, PurePath(name).stem
    with ExitStack() as stack:
        for suffix, each in beside.items():
            stack.enter_context(rasterio.MemoryFile(each, dirname=folder, filename=stem + suffix))
        yield stack.enter_context(rasterio.MemoryFile(data, dirname=folder, filename=name)).name


def _band(file: MapFile, dataset: Any, band: int | None) -> int:
    if not dataset.count:
        raise file.error(f"it holds {len(dataset.subdatasets)} rasters: choose one, and {_CONVERT}")
    if band is not None:
        return whole("band", band, 1, dataset.count)
    if sum(kind.name != "alpha" for kind in dataset.colorinterp) > 1:
        problem, first = f"the raster has {dataset.count} bands", Option("band", 1)
        remedy = f": say which holds the costs, as in {first}"
        raise file.error(NeedsOption(problem, remedy, [first], "band"))
    return 1


def _transform(file: MapFile, dataset: Any) -> tuple[float, ...] | None:
    if not dataset.transform.is_identity:
        return tuple(dataset.transform)[:6]
    if dataset.gcps[0] or dataset.tags(ns="RPC") or dataset.tags(ns="GEOLOCATION"):
        raise file.error(
            "it is placed only by control points or a sensor's model, so its cells have no one "
            "size: put it on a regular grid with gdalwarp"
        )
    return None


def _values(file: MapFile, dataset: Any, band: int) -> tuple[Array, Array]:
    """Return a band's values in their true unit, and where it has none."""
    if "complex" in (kind := dataset.dtypes[band - 1]):
        raise file.error(f"a map holds real numbers, not {kind}: convert the raster")
    scale, offset = dataset.scales[band - 1], dataset.offsets[band - 1]
    no_data = [each for each in [dataset.nodatavals[band - 1]] if each is not None]
    is_scaled = (scale, offset) != (1, 0)
    values = np.empty(dataset.shape, float if is_scaled else kind)
    absent = np.empty(dataset.shape, bool)
    for rows in bands(*dataset.shape):
        part = dataset.read(band, window=((rows.start, rows.stop), (0, dataset.width)), masked=True)
        values[rows] = _scaled(part.data, scale, offset) if is_scaled else part.data
        absent[rows] = part.mask | costs.matches(part.data, no_data)  # a mask would hide the latter
    return values, absent


def _scaled(stored: Array, scale: float, offset: float) -> Array:
    """Return stored values in their true unit, so that 3 × 0.1 - 0.3 is 0 and not nearly 0."""
    values: Array = stored.astype(float) * scale + offset
    if stored.dtype.kind == "f" or not np.isfinite([scale, offset]).all():
        return values
    decimals = max(-int(Decimal(str(each)).as_tuple().exponent) for each in (scale, offset))
    return values.round(decimals) if decimals <= _MOST_DECIMALS else values


_OPTIONS = (*raster.OPTIONS, "band")
GEOTIFF = Format("geotiff", "a GeoTIFF", is_tiff, read, _OPTIONS, (".tif", ".tiff"))
FORMAT = Format("gdal", "a GIS raster", recognises, read, _OPTIONS, _OWN)

"""Fields and paths as files: arrays, tables, and rasters that lie over their map."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path as FilePath
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike, NDArray

from brushfire.formats.maps import esri, gdal, sidecars
from brushfire.grid import Field, Frame, Grid, Path
from brushfire.render.shading import is_known
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.files import whole_file

RASTERS = (".tif", ".tiff", ".asc")
ARRAYS = (".npy", ".csv", *RASTERS)
NO_DATA = -9999


def save_field(
    values: Field | ArrayLike, path: str | os.PathLike[str], grid: Grid | None = None
) -> None:
    """Write a field, or any array over `grid`, as `.tif`, `.asc`, `.csv` or `.npy`.

    A raster lies where the grid's frame says, and has no data where nothing was reached.

    >>> import pathlib, tempfile
    >>> from brushfire import distance_field
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "field.csv")
    ...     save_field(distance_field(Grid(walls=[[0, 0, 1]]), (0, 0)), path)
    ...     print(path.read_text())
    0,1,inf
    """
    kind, array = kind_of(path, ARRAYS), np.asarray(values)
    grid = grid or getattr(values, "grid", None)
    if not isinstance(grid, Grid | None):
        raise InvalidInput(f"grid must be the Grid that the values lie over, not {brief(grid)}")
    if array.dtype.kind not in "biuf" or array.ndim < 2:
        raise InvalidInput("values must be a field, or an array with a number for each cell")
    if grid is None and kind in RASTERS:
        raise InvalidInput("a raster lies where its map does: give save_field the grid as well")
    if grid is not None and array.shape[: len(grid.shape)] != grid.shape:
        raise InvalidInput(f"values must have the grid's shape, {grid.shape}, not {array.shape}")
    frame = grid.frame if grid else None
    with result_file(path, frame) as file:
        write_array(file, kind, array, frame)


def save_path(route: Path, path: str | os.PathLike[str]) -> None:
    """Write a path as `.csv`: a row for each cell, with its x and y if its grid has a frame."""
    kind_of(path, (".csv",))
    if not isinstance(route, Path):
        raise InvalidInput(f"there is no path to save: it is {brief(route)}")
    with whole_file(path) as file:
        write_cells(file, np.asarray(route), route._grid.frame)


def kind_of(path: str | os.PathLike[str], kinds: Sequence[str]) -> str:
    """Return a file's suffix in lower case, provided that such a file can be written."""
    if (kind := FilePath(path).suffix.lower()) not in kinds:
        *others, last = (each for each in kinds if each != ".tiff")
        choices = f"{', '.join(others)} or {last}" if others else last
        raise InvalidInput(f"cannot write {path}: the name must end in {choices}")
    if kind in (".tif", ".tiff"):
        gdal.library(os.fspath(path))
    return kind


@contextmanager
def result_file(path: str | os.PathLike[str], frame: Frame | None) -> Iterator[BinaryIO]:
    """Yield a `whole_file`. An `.asc` raster then gets its `.prj`.

    What lay beside a raster that is replaced, and described it, goes with it.
    """
    target = FilePath(path)
    kind, prj = target.suffix.lower(), target.with_suffix(".prj")
    projection = gdal.as_projection(frame.crs) if kind == ".asc" and frame and frame.crs else None
    stale = []
    if kind in RASTERS and target.is_file():
        suffixes = (sidecars.NOTES, sidecars.MASK, sidecars.OVERVIEWS)
        stale = [target.with_name(target.name + suffix) for suffix in suffixes]
        stale += [prj] * (kind == ".asc" and not projection)
    with whole_file(path) as file:
        yield file
        if projection:
            with whole_file(prj) as beside:
                beside.write(projection.encode())
        for each in stale:
            each.unlink(missing_ok=True)


def write_array(file: BinaryIO, kind: str, values: NDArray[Any], frame: Frame | None) -> None:
    """Write an array in the form that the suffix `kind` stands for."""
    if kind == ".npy":
        np.save(file, values)
        return
    if not (known := is_known(values)).all():
        values = np.where(known, values, np.inf)
    if values.ndim != 2 and not (kind.startswith(".tif") and values.shape[2:] == (2,)):
        raise InvalidInput(f"{kind} holds one number for each cell of a flat map: write .npy")
    if kind == ".csv":
        np.savetxt(file, values, "%.15g", ",")
    else:
        no_data = min(NO_DATA, int(values.min(where=known, initial=0)) - 1)
        kept = values.astype(np.result_type(values, np.int16), copy=False)
        writer = esri.write if kind == ".asc" else gdal.write
        writer(file, np.where(known, kept, no_data), frame, no_data)


def write_cells(file: BinaryIO, cells: NDArray[Any], frame: Frame | None) -> None:
    """Write a path's cells as CSV, under a row of names."""
    names = ["layer", "row", "col"][-cells.shape[1] :]
    if frame is not None:
        names, cells = [*names, "x", "y"], np.hstack([cells, frame.to_metres(cells).round(9) + 0.0])
    np.savetxt(file, cells, "%.15g", ",", header=",".join(names), comments="")

"""A coordinate system: where its x and y lie on the globe, and how far apart places are."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from brushfire.grid.kernels.shared import Array
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

DEGREES = "°"
TURNS = {DEGREES: 360.0, "grad": 400.0, "rad": math.tau}
"""A whole turn, in each unit of longitude."""

_EQUATOR, _FLATTENING = 6_378_137.0, 1 / 298.257223563  # of WGS 84
_SYMBOLS = {"m": 1.0, "ft": 0.3048, "km": 1000.0}
_ROUND_TRIP = 1e-3  # of the radius: far more than any projection's error, and far less than a lap


class Globe:
    """Longitude and latitude on the Earth. A point is an x, y and z from its centre.

    Attributes:
        unit: That of the coordinates. Lengths have it too, unless it is an angle: they are metres.
    """

    def __init__(self, unit: str, radius: float = _EQUATOR, flattening: float = _FLATTENING):
        self.unit, self._radius, self._flattening = unit, radius, flattening

    def points(self, x: Array, y: Array) -> Array:
        """Return the points at some coordinates, along a last axis. Off the globe they are NaN."""
        longitude, latitude = self._radians(x, y)
        is_on = (np.abs(latitude) <= math.pi / 2 + 1e-9) & np.isfinite(longitude)
        longitude, latitude = np.where(is_on, (longitude, latitude), np.nan)
        squash = 1 - self._flattening
        out, up = np.cos(latitude), squash * np.sin(latitude)
        scale = self._radius / np.hypot(out, up)
        parts = out * np.cos(longitude), out * np.sin(longitude), squash * up
        return np.stack([part * scale for part in parts], axis=-1)

    def _radians(self, x: Array, y: Array) -> tuple[Array, Array]:
        return x * (math.tau / TURNS[self.unit]), y * (math.tau / TURNS[self.unit])

    def distances(self, first: Array, second: Array) -> Array:
        """Return the length of the shortest way over the ground between each pair of points.

        This is Lambert's formula for long lines, written for vectors. It errs by about 1e-5.
        """
        p, q = self._on_sphere(first), self._on_sphere(second)
        across, along = _squared(p - q), _squared(p + q)
        angle = 2 * np.arctan2(np.sqrt(across), np.sqrt(along))
        level = (angle - np.sin(angle)) * (p[..., 2] + q[..., 2]) ** 2 / (along + 1e-300)
        climb = (angle + np.sin(angle)) * (p[..., 2] - q[..., 2]) ** 2 / (across + 1e-300)
        return np.asarray(self._radius * (angle - self._flattening / 2 * (level + climb)))

    def _on_sphere(self, points: Array) -> Array:
        stretched = points / (1, 1, 1 - self._flattening)
        return np.asarray(stretched / np.sqrt(_squared(stretched))[..., None])


class _Projection(Globe):
    """A map of the globe, which pyproj undoes."""

    def __init__(self, crs: Any, unit: str, radius: float, flattening: float) -> None:
        from pyproj import Transformer

        super().__init__(unit, radius, flattening)
        self._project = Transformer.from_crs(crs.geodetic_crs, crs, always_xy=True)
        self._angle = crs.geodetic_crs.axis_info[0].unit_conversion_factor
        x, _ = self._project.transform(
            *np.array([(0.2, 0.2, 1.2, 1.2), (0.1, 1) * 2]) / self._angle
        )
        # A cylinder's map goes on past the date line. Any other has nothing beyond its outline.
        self._is_cylinder = np.isfinite(x).all() and np.allclose(x[::2], x[1::2], 1e-9)

    def _radians(self, x: Array, y: Array) -> tuple[Array, Array]:
        longitude, latitude = self._project.transform(x, y, direction="INVERSE")
        x_again, y_again = self._project.transform(longitude, latitude)
        error = np.hypot(0 if self._is_cylinder else x_again - x, y_again - y)
        is_on = error <= _ROUND_TRIP * self._radius
        return longitude * self._angle, np.where(is_on, latitude * self._angle, np.nan)


@lru_cache(16)
def read_crs(text: str) -> tuple[str, Globe | None]:
    """Return a coordinate system's unit, and its globe unless it has none, as a site's plan.

    >>> read_crs('GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],'
    ...          'PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]]')[0]
    '°'
    """
    if _is_plain_degrees(text):
        return DEGREES, Globe(DEGREES)
    try:
        import pyproj
    except ImportError as error:
        raise InvalidInput(
            "a coordinate system other than plain degrees needs pyproj: install it with "
            "`pip install pyproj`, or with brushfire's extra `gis`"
        ) from error
    try:
        return _understood(pyproj.CRS(text))
    except pyproj.exceptions.ProjError as error:
        raise InvalidInput(
            f"the coordinate system {brief(text)} is not one that PROJ can use: mend it"
        ) from error


def _is_plain_degrees(text: str) -> bool:
    """Spot the one kind of WKT that needs no parsing: unprojected, on the Earth, in degrees.

    Its numbers are the size of one ellipsoid and those of units, so they can be nothing else's.
    """
    words = "".join(text.split()).upper()
    is_in_degrees = words.count('",0.01745329') == max(words.count("ANGLEUNIT["), 1)
    return words.startswith(("GEOGCS[", "GEOGCRS[")) and '",637' in words and is_in_degrees


def _understood(crs: Any) -> tuple[str, Globe | None]:
    while crs.is_compound or crs.is_bound:
        crs = crs.sub_crs_list[0] if crs.is_compound else crs.source_crs
    if not crs.axis_info:
        return "", None
    name, size = crs.axis_info[0].unit_name, crs.axis_info[0].unit_conversion_factor
    sizes = {key: math.tau / turn for key, turn in TURNS.items()} if crs.is_geographic else _SYMBOLS
    unit = next((key for key in sizes if math.isclose(sizes[key], size, rel_tol=1e-4)), name)
    if not (crs.is_projected or unit in TURNS):
        if crs.is_geographic:
            raise InvalidInput(f"longitude is measured in {brief(name)}: convert it to degrees")
        return unit, None
    radius, polar = crs.ellipsoid.semi_major_metre, crs.ellipsoid.semi_minor_metre
    # A sphere that stands for the Earth, as in MODIS, still carries the Earth's own latitudes.
    is_earth = math.isclose(radius, _EQUATOR, rel_tol=0.01)
    radius, flattening = (_EQUATOR, _FLATTENING) if is_earth else (radius, 1 - polar / radius)
    if crs.is_geographic:
        return unit, Globe(unit, radius, flattening)
    return unit, _Projection(crs, unit, radius / size, flattening)


def _squared(vectors: Array) -> Array:
    return np.asarray(np.einsum("...i,...i", vectors, vectors))

"""The colour of each cell of a map: wall, floor, cost or distance."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from brushfire.render import palette

Array = NDArray[Any]
RGB = NDArray[np.uint8]

_TONES = 1024
_TERRACE_TONES = 48
_BAND_CELLS = 1 << 21  # a large map is worked in bands, to bound memory and to heed Ctrl-C


class Shading:
    """Colours a map by `values` if there are any, and otherwise by `cost`.

    A cell is not reached where `values` holds infinity or, for integers, the largest of the type.
    With `groups`, values are numbers that name groups of cells, and have no order to show.

    >>> shading = Shading(np.array([[True, True, False]]), np.array([[0, 4, np.inf]]))
    >>> shading.span, [tuple(cell) for cell in shading.paint().tolist()[0]] == [
    ...     palette.HEAT[0], palette.HEAT[-1], palette.WALL]
    ((0.0, 4.0), True)
    """

    def __init__(
        self,
        passable: Array,
        values: Array | None = None,
        cost: Array | None = None,
        groups: bool = False,
    ) -> None:
        self.groups = groups
        self.passable = np.asarray(passable, dtype=bool)
        self.values = None if values is None else np.asarray(values)
        self.cost_span = None if cost is None else _span(self.passable, np.asarray(cost))
        is_varied = self.cost_span is not None and self.cost_span[0] < self.cost_span[1]
        self.cost = np.asarray(cost) if is_varied else None
        self.shown = self.cost if self.values is None else self.values
        self.span = None if self.shown is None else _span(self.passable, self.shown)
        self.ramp = palette.ramp(palette.COST if values is None else palette.HEAT, _TONES)
        if groups:
            tints = (np.array(palette.CATEGORIES) * 0.8 + 0.2 * 255).astype(np.uint8)
            self.ramp = np.resize(tints, (_TONES, 3))

    def add_contours(self) -> None:
        """Terrace the ramp, so that lines of equal distance show where cells are too small to."""
        if self.values is not None and not self.groups:
            rise = np.arange(_TONES) % _TERRACE_TONES / _TERRACE_TONES
            self.ramp = (self.ramp * (1 - 0.08 * rise[:, None] ** 2)).round().astype(np.uint8)

    def paint(self, part: Any = ...) -> RGB:
        """Return the colours of the cells `passable[part]`."""
        passable = self.passable[part]
        tones = np.full(passable.shape, _TONES, np.int16)
        if self.shown is not None and self.span is not None:
            shown = self.shown[part]
            known = is_known(shown)
            if self.groups:
                tones[known] = shown[known] % len(palette.CATEGORIES)
            else:
                tones[known] = (share(shown[known], self.span) * (_TONES - 1)).round()
        tones[~passable] = _TONES + 1
        table = np.vstack([self.ramp, palette.FLOOR, palette.WALL]).astype(np.uint8)
        return table.take(tones, axis=0)

    def shrunk(self, layer: tuple[int, ...], factor: int) -> RGB:
        """Return one layer's colours, with each square of `factor` cells a side averaged."""
        height, width = self.passable.shape[-2:]
        rows = factor * max(_BAND_CELLS // (factor * width), 1)
        bands = (self.paint((*layer, slice(top, top + rows))) for top in range(0, height, rows))
        return np.vstack([np.asarray(Image.fromarray(band).reduce(factor)) for band in bands])

    def has_unreached(self) -> bool:
        """Tell whether any floor is left without a value."""
        return self.values is not None and any(
            (self.passable[band] & ~is_known(self.values[band])).any()
            for band in bands_of(self.passable)
        )


def is_known(values: Array) -> NDArray[np.bool_]:
    """Return where `values` holds a real value."""
    is_whole = values.dtype.kind == "i" and values.itemsize >= 4
    return np.asarray(values != np.iinfo(values.dtype).max if is_whole else np.isfinite(values))


def share(values: Array, span: tuple[float, float]) -> NDArray[np.float64]:
    """Return how far along `span` each value lies, from 0 to 1."""
    low, high = span
    return np.asarray(np.clip((values.astype(np.float64) - low) / (high - low or 1), 0, 1))


def number(value: float) -> str:
    """Return a distance in few characters.

    >>> number(12.0), number(2 ** 0.5), number(12345.678), number(3e-9)
    ('12', '1.41', '12,346', '3e-09')
    """
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value + 0.0:.3g}"


def bands_of(array: Array) -> Iterator[slice]:
    """Yield slices of the first axis that each hold a bounded number of cells."""
    rows = max(_BAND_CELLS // max(array[0].size, 1), 1)
    return (slice(top, top + rows) for top in range(0, len(array), rows))


def _span(passable: Array, values: Array) -> tuple[float, float] | None:
    low, high = math.inf, -math.inf
    for band in bands_of(passable):
        found = values[band][passable[band] & is_known(values[band])]
        if found.size:
            low, high = min(low, float(found.min())), max(high, float(found.max()))
    return (low, high) if low <= high else None

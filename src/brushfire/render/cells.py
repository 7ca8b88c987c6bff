"""An RGB array drawn in a terminal, two cells to a character so that cells are square."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rich.color import Color
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

_UPPER_HALF = "▀"
_NOTHING = 1 << 24  # below the last row of a picture of odd height


def has_colour(console: Console) -> bool:
    """Tell whether `console` can show `draw_cells`. Where it cannot, print characters instead."""
    is_unicode = console.encoding.startswith("utf")
    return console.color_system is not None and not console.no_color and is_unicode


def fit(rgb: NDArray[np.uint8], columns: int, lines: int) -> NDArray[np.uint8]:
    """Shrink a picture, by averaging, until `draw_cells` needs no more than this much room.

    >>> fit(np.zeros((100, 300, 3), np.uint8), columns=80, lines=24).shape
    (25, 75, 3)
    """
    height, width = rgb.shape[:2]
    factor = max(-(-width // max(columns, 1)), -(-height // max(2 * lines, 1)))
    return rgb if factor <= 1 else np.asarray(Image.fromarray(rgb).reduce(factor))


def draw_cells(rgb: NDArray[np.uint8]) -> Segments:
    """Return a picture of shape (rows, columns, 3) as something that Rich can print or animate.

    >>> Console(color_system=None).print(draw_cells(np.zeros((4, 3, 3), np.uint8)))
    ▀▀▀
    ▀▀▀
    """
    packed = rgb.astype(np.int64) @ np.array([1 << 16, 1 << 8, 1])
    if len(packed) % 2:
        packed = np.vstack([packed, np.full_like(packed[:1], _NOTHING)])
    segments = []
    for pairs in packed[0::2] << 32 | packed[1::2]:
        starts = np.flatnonzero(np.diff(pairs, prepend=-1))
        lengths = np.diff(starts, append=len(pairs))
        for pair, length in zip(pairs[starts].tolist(), lengths.tolist(), strict=True):
            segments.append(Segment(_UPPER_HALF * length, _style(pair)))
        segments.append(Segment.line())
    return Segments(segments)


@lru_cache(maxsize=1 << 14)
def _style(pair: int) -> Style:
    upper, lower = (
        None if colour == _NOTHING else Color.from_rgb(*colour.to_bytes(3))
        for colour in divmod(pair, 1 << 32)
    )
    return Style(color=upper, bgcolor=lower)

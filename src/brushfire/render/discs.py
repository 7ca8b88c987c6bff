"""Pictures of equal discs in a box."""

import math

import numpy as np
from numpy.typing import NDArray

from brushfire.render import palette

_DOT = 0.5  # a radius in pixels, up to which a disc is just the pixel under its centre
_SHADES = 32


def draw_discs(
    centres: NDArray[np.float64],
    radius: float,
    box: tuple[float, float],
    heat: NDArray[np.float64],
    room: tuple[int, int],
) -> NDArray[np.uint8]:
    """Return an RGB picture of the box that fits in `room`. `heat`, from 0 to 1, colours each disc.

    >>> rgb = draw_discs(np.array([[2.5, 3.5]]), 1.5, (5, 7), np.ones(1), (5, 100))
    >>> (rgb != palette.INK).any(axis=2).astype(int)
    array([[0, 0, 0, 0, 0, 0, 0],
           [0, 0, 1, 1, 1, 0, 0],
           [0, 0, 1, 1, 1, 0, 0],
           [0, 0, 1, 1, 1, 0, 0],
           [0, 0, 0, 0, 0, 0, 0]])
    """
    zoom = min(room[0] / box[0], room[1] / box[1])
    height, width = (max(round(side * zoom), 1) for side in box)
    reach = radius * zoom
    shades = np.zeros((height, width), np.uint8)
    shade = (1 + heat.clip(0, 1) * (_SHADES - 1)).astype(np.uint8)
    y, x = (centres * zoom).T
    rows, cols = y.astype(int).clip(0, height - 1), x.astype(int).clip(0, width - 1)
    shades[rows, cols] = shade
    if reach > _DOT:
        offsets = np.arange(-math.ceil(reach), math.ceil(reach) + 1)
        across = (cols[:, np.newaxis] + offsets).clip(0, width - 1)
        aside = (across + 0.5 - x[:, np.newaxis]) ** 2
        for offset in offsets:
            line = (rows + offset).clip(0, height - 1)
            disc, step = np.nonzero(aside <= (reach**2 - (line + 0.5 - y) ** 2)[:, np.newaxis])
            shades[line[disc], across[disc, step]] = shade[disc]
    colours = np.vstack([palette.INK, palette.ramp(palette.HEAT[::-1], _SHADES)]).astype(np.uint8)
    return colours[shades]

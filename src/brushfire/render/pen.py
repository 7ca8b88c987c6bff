"""Smooth paths, markers and text, drawn over a picture."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from brushfire.render import palette
from brushfire.render.shading import Array

_FINENESS = 2  # Pillow does not smooth shapes, so they are drawn larger and then shrunk
_OUTLINE = 1.25


class Pen:
    """Draws outlined shapes, which show on any background. Sizes are in pixels."""

    def __init__(self, sheet: Image.Image) -> None:
        self._draw = ImageDraw.Draw(sheet)

    def path(self, pieces: list[Array], width: float) -> None:
        """Draw lines with round ends through arrays of x and y."""
        pieces = [_bends(piece) for piece in pieces]
        for colour, thickness in ((palette.INK, width + 2 * _OUTLINE), (palette.PATH, width)):
            for piece in pieces:
                points = piece * _FINENESS
                if len(points) > 1:
                    line = points.ravel().tolist()
                    self._draw.line(line, colour, round(thickness * _FINENESS))
                for point in points.tolist():
                    self._draw.circle(point, (thickness * _FINENESS - 1) / 2, colour)
                if len(pieces) > 1:  # a knob shows where the path goes on elsewhere
                    for point in points[[0, -1]].tolist():
                        self._draw.circle(point, (thickness + width) * _FINENESS / 2, colour)

    def arrow(self, middle: Array, heading: Array, length: float, colour: palette.Colour) -> None:
        """Draw a dart that points along `heading`."""
        ahead = heading / np.hypot(*heading) * length / 2
        aside = np.array([-ahead[1], ahead[0]]) * 0.6
        corners = middle + np.array([ahead, aside - ahead, -0.45 * ahead, -aside - ahead])
        self._draw.polygon((corners * _FINENESS).ravel().tolist(), colour)

    def source(self, x: float, y: float, radius: float) -> None:
        """Draw the disc that marks a source."""
        for colour, size in ((palette.INK, radius + 1.5 * _OUTLINE), (palette.SOURCE, radius)):
            self._draw.circle((x * _FINENESS, y * _FINENESS), size * _FINENESS, colour)

    def goal(self, x: float, y: float, radius: float) -> None:
        """Draw the diamond that marks a goal."""
        for colour, size in ((palette.INK, radius + 2 * _OUTLINE), (palette.GOAL, radius)):
            circle = (x * _FINENESS, y * _FINENESS, 1.2 * size * _FINENESS)
            self._draw.regular_polygon(circle, 4, rotation=45, fill=colour)


def _bends(points: Array) -> Array:
    """Drop the points in the middle of straight runs."""
    if len(points) < 3:
        return points
    turns = np.abs(np.diff(points, n=2, axis=0)).max(axis=1) > 1e-6
    return np.asarray(points[np.concatenate([[True], turns, [True]])])


@contextmanager
def pen_over(picture: Image.Image) -> Iterator[Pen]:
    """Yield a pen whose work is laid over `picture` at the end."""
    sheet = Image.new("RGBA", (picture.width * _FINENESS, picture.height * _FINENESS))
    yield Pen(sheet)
    smooth = sheet.reduce(_FINENESS)
    picture.paste(smooth, mask=smooth)


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Return the font that comes with Pillow, so that pictures look the same everywhere."""
    return ImageFont.load_default(size)

"""A run's pictures in a file, which is put in place when the run ends."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from brushfire.render.cells import fit
from brushfire.render.gif import GifWriter
from brushfire.runtime.files import whole_file

Picture = Callable[[int, int], NDArray[np.uint8]]  # from the room, in rows and columns, to RGB


@contextmanager
def film(
    picture: Picture, path: Path, fps: float, pixels: int
) -> Iterator[Callable[[], None] | None]:
    """For a GIF, yield the function that adds a frame; a PNG is drawn at the end."""
    with whole_file(path) as file:
        if path.suffix.lower() == ".gif":
            gif = GifWriter(file, fps)
            yield lambda: gif.add(_sized(picture, pixels))
            gif.finish()
        else:
            yield None
            file.write(still(picture, pixels))


def still(picture: Picture, pixels: int) -> bytes:
    """Return the picture as it is now, as a PNG with at most `pixels` along a side."""
    Image.fromarray(_sized(picture, pixels)).save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def _sized(picture: Picture, pixels: int) -> NDArray[np.uint8]:
    rgb = picture(pixels, pixels)
    if factor := pixels // max(rgb.shape[:2]):
        return rgb.repeat(factor, axis=1).repeat(factor, axis=0)
    return fit(rgb, pixels, pixels // 2)

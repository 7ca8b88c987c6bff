"""Animated GIFs, written a frame at a time so that memory does not grow with their length."""

from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

_COLOURS = 255  # one of the 256 indices means "as in the frame before"
_KEEP_FRAME = 1
_TRAILER = b";"
_SHORTEST_MS, _LONGEST_MS = 20, 600_000  # browsers slow down anything shorter


class GifWriter:
    """Writes RGB frames to a file, each as the pixels that differ from the frame before.

    >>> import io
    >>> file = io.BytesIO()
    >>> gif = GifWriter(file, fps=10)
    >>> for grey in (0, 128, 255):
    ...     gif.add(np.full((2, 3, 3), grey, np.uint8))
    >>> gif.finish()
    >>> Image.open(file).n_frames
    3
    """

    def __init__(self, file: BinaryIO, fps: float) -> None:
        self._file = file
        self._milliseconds = min(max(round(100 / fps) * 10, _SHORTEST_MS), _LONGEST_MS)
        self._shown: NDArray[np.uint8] | None = None
        # A frame waits for the next, because the last one is shown for longer.
        self._waiting: tuple[Image.Image, tuple[int, int]] | None = None

    def add(self, rgb: NDArray[np.uint8]) -> None:
        """Append a frame of shape (rows, columns, 3). It is scaled to the size of the first."""
        if self._shown is None:
            blank = Image.new("P", rgb.shape[1::-1])
            blank.putpalette(bytes(6))
            self._file.writelines(GifImagePlugin.getheader(blank, info={"loop": 0})[0])
            changed = np.ones(rgb.shape[:2], bool)
        else:
            if rgb.shape != self._shown.shape:
                height, width = self._shown.shape[:2]
                scaled = Image.fromarray(rgb).resize((width, height), Image.Resampling.NEAREST)
                rgb = np.asarray(scaled)
            differs = rgb != self._shown
            changed = differs[..., 0] | differs[..., 1] | differs[..., 2]
            changed[0, 0] |= not changed.any()  # a frame cannot be empty
        self._write_waiting(self._milliseconds)
        rows, cols = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
        box = np.s_[rows[0] : rows[-1] + 1, cols[0] : cols[-1] + 1]
        self._waiting = _indexed(rgb[box], changed[box]), (int(cols[0]), int(rows[0]))
        self._shown = rgb.copy()

    def finish(self, pause: float = 1.5) -> None:
        """End the file. The last frame stays for `pause` seconds before the loop starts again."""
        self._write_waiting(max(round(pause * 1000), self._milliseconds))
        self._file.write(_TRAILER)

    def _write_waiting(self, milliseconds: int) -> None:
        if self._waiting is not None:
            chunks = GifImagePlugin.getdata(
                *self._waiting,
                duration=milliseconds,
                transparency=0,
                disposal=_KEEP_FRAME,
                include_color_table=True,
            )
            self._file.writelines(chunks)
            chunks.clear()  # Pillow keeps the list in a class, until a full garbage collection
            self._waiting = None


def _indexed(rgb: NDArray[np.uint8], changed: NDArray[np.bool_]) -> Image.Image:
    """Return the changed pixels in a palette of their own, exact where they have few colours."""
    strip = Image.fromarray(rgb[changed][np.newaxis]).quantize(_COLOURS)
    used = np.asarray(strip)[0]
    indices = np.zeros(changed.shape, np.uint8)
    indices[changed] = used + 1
    image = Image.fromarray(indices)
    image.putpalette([0, 0, 0, *(strip.getpalette() or [])[: 3 * (int(used.max()) + 1)]])
    return image

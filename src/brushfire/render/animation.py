"""Moving pictures in a terminal."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.text import Text

from brushfire.render.cells import draw_cells, fit, has_colour
from brushfire.render.film import Picture
from brushfire.render.sims import LETTERS

_SPARE_LINES = 4  # for the caption, the summary and the next prompt
_SHADES = np.array(list(" .:=+*#%@"))


def room(console: Console) -> tuple[int, int]:
    """Return the rows and columns of pixels that a picture may have in a terminal."""
    return 2 * max(console.height - _SPARE_LINES, 1), max(console.width, 1)


@contextmanager
def animation(console: Console, fps: float) -> Iterator[Callable[[Picture, str], None]]:
    """Yield a function that shows a frame and its caption, no sooner than `fps` allows.

    A picture is a function from the room, in rows and columns, to RGB. The last frame stays.
    """
    due = time.monotonic()

    def show(picture: Picture, caption: str) -> None:
        nonlocal due
        rows, columns = room(console)
        rgb = fit(picture(rows, columns), columns, rows // 2)
        drawing = draw_cells(rgb) if has_colour(console) else _in_characters(rgb)
        time.sleep(max(due - time.monotonic(), 0))
        due = time.monotonic() + 1 / fps
        below = [Text(caption, no_wrap=True, overflow="crop")] if caption else []
        live.update(Group(drawing, *below), refresh=True)

    with Live(console=console, auto_refresh=False, redirect_stdout=False) as live:
        yield show


def _in_characters(rgb: NDArray[np.uint8]) -> RenderableType:
    """Draw by brightness, the brighter of two rows to a line, where colour cannot be had."""
    light = (rgb @ np.array([0.299, 0.587, 0.114])).astype(int)
    pairs = np.arange(0, len(light), 2)
    lines = _SHADES[np.maximum.reduceat(light, pairs) * len(_SHADES) // 256]
    for colour, letter in LETTERS.items():
        lines[np.logical_or.reduceat((rgb == colour).all(axis=-1), pairs)] = letter
    return Text("\n".join("".join(line) for line in lines), no_wrap=True)

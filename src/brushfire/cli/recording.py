"""The files of a simulation, written as it runs and put in place when it ends."""

import csv
import io
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from brushfire.runtime.files import whole_file

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from brushfire.render.animation import Picture

Figures = Mapping[str, object]


@contextmanager
def table(path: Path) -> Iterator[Callable[[Figures], None]]:
    """Yield a function that writes a row of `--csv`. The first row's names are the header."""
    with ExitStack() as stack:
        text = sys.stdout
        if str(path) != "-":
            text = io.TextIOWrapper(stack.enter_context(whole_file(path)), "utf-8", newline="")
            stack.callback(text.detach)
        writer, has_header = csv.writer(text, lineterminator="\n"), False

        def record(figures: Figures) -> None:
            nonlocal has_header
            if not has_header:
                writer.writerow(figures)
                has_header = True
            writer.writerow(int(v) if isinstance(v, bool) else v for v in figures.values())

        yield record


@contextmanager
def film(
    picture: "Picture", path: Path, fps: float, pixels: int
) -> Iterator[Callable[[], None] | None]:
    """Open `-o`. For a GIF, yield the function that adds a frame; a PNG is drawn at the end."""
    from PIL import Image

    from brushfire.render.gif import GifWriter

    with whole_file(path) as file:
        if path.suffix.lower() == ".gif":
            gif = GifWriter(file, fps)
            yield lambda: gif.add(_sized(picture, pixels))
            gif.finish()
        else:
            yield None
            Image.fromarray(_sized(picture, pixels)).save(file, "PNG")


def _sized(picture: "Picture", pixels: int) -> "NDArray[np.uint8]":
    from brushfire.render.cells import fit

    rgb = picture(pixels, pixels)
    if factor := pixels // max(rgb.shape[:2]):
        return rgb.repeat(factor, axis=1).repeat(factor, axis=0)
    return fit(rgb, pixels, pixels // 2)

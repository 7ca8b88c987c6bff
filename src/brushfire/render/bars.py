"""Text for a terminal: layer sizes as bars, and pictures side by side."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len

from brushfire.render.text import printable

MOST_ROWS = 200
EIGHTHS = " ▏▎▍▌▋▊▉"
TO_ASCII = str.maketrans("█·▏▎▍▌▋▊▉", "#.|||####")


def layer_bars(sizes: Sequence[int], width: int = 80) -> list[str]:
    """Return a bar for each layer, or for each run of layers where there are very many.

    >>> print(*layer_bars([1, 4, 2], width=27), sep="\\n")
    depth  states
        0       1  ███
        1       4  ████████████
        2       2  ██████
    """
    run = -(-len(sizes) // MOST_ROWS) or 1
    rows = []
    for first in range(0, len(sizes), run):
        last = min(first + run, len(sizes)) - 1
        rows.append(
            (f"{first}-{last}" if last > first else str(first), sum(sizes[first : last + 1]))
        )
    largest = max((size for _, size in rows), default=1)
    depth_width = max([len("depth"), *(len(depth) for depth, _ in rows)])
    size_width = max(len("states"), len(f"{largest:,}"))
    room = max(width - depth_width - size_width - 4, 10)
    lines = [f"{'depth':>{depth_width}}  {'states':>{size_width}}"]
    for depth, size in rows:
        blocks, eighths = divmod(max(8 * room * size // largest, 1), 8)
        bar = "█" * blocks + EIGHTHS[eighths]
        lines.append(f"{depth:>{depth_width}}  {size:>{size_width},}  {bar}".rstrip())
    return lines


def side_by_side(pictures: Sequence[str], least_widths: Sequence[int] = (), gap: int = 3) -> str:
    r"""Return pictures in a row, with their tops level.

    >>> print(side_by_side(["a\nbb", "c"]))
    a    c
    bb
    """
    columns = [_rows(picture) for picture in pictures]
    widths = [picture_width(picture) for picture in pictures]
    for column, least in enumerate(least_widths):
        widths[column] = max(widths[column], least)
    return "\n".join(
        "".join(
            part + " " * (width + gap - cell_len(part))
            for part, width in zip(parts, widths, strict=True)
        ).rstrip()
        for parts in zip_longest(*columns, fillvalue="")
    )


def picture_width(picture: str) -> int:
    """Return how many columns of a terminal a picture takes."""
    return max(map(cell_len, _rows(picture)))


def _rows(picture: str) -> list[str]:
    return printable(picture).expandtabs().rstrip("\n").split("\n")

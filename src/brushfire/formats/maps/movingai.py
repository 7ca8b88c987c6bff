"""Moving AI `.map` files: a header of `type`, `height`, `width` and `map`, then terrain letters."""

import re

from brushfire.formats.maps import legend
from brushfire.formats.maps.source import Format, MapFile
from brushfire.grid import Grid
from brushfire.runtime.checks import brief

# Water cannot be entered from land, so it is a wall.
_TERRAIN = dict.fromkeys(".GS", legend.FLOOR) | dict.fromkeys("@OTW", legend.WALL)
_HEADER = re.compile(r"(?:type[ \t]+\w+|(?:height|width)[ \t]+\d+)\s*$", re.I | re.M)


def recognises(file: MapFile) -> bool:
    return _HEADER.match(file.opening) is not None


def read(file: MapFile, walls: object = "", floor: object = "") -> Grid:
    first_line, lines = file.lines()
    height, width, start = _header(file, first_line, lines)
    file.admit(height, width)
    rows, first_line = lines[start:], first_line + start
    if len(rows) != height:
        fault = "the file is cut short" if len(rows) < height else "correct the header"
        raise file.error(f"the header says {height:,} rows, and there are {len(rows):,}: {fault}")
    for line, row in enumerate(rows, first_line):
        if len(row) != width:
            fault = "the file is cut short" if len(row) < width and row is rows[-1] else "mend it"
            message = f"the header says {width:,} columns, and this row has {len(row):,}: {fault}"
            raise file.error(message, line)
    cost, _ = legend.spell(file, rows, first_line, legend.amended(_TERRAIN, walls, floor))
    return file.grid(cost > 0)


def _header(file: MapFile, first_line: int, lines: list[str]) -> tuple[int, int, int]:
    """Return the height, the width and the index of the first row."""
    sizes: dict[str, int] = {}
    for index, line in enumerate(lines):
        match line[:200].lower().split():
            case [] | ["type", *_]:
                pass
            case ["height" | "width" as key, value] if value.isdecimal():
                sizes[key] = int(value)
            case ["map"] if len(sizes) == 2:
                start = next((at for at in range(index + 1, len(lines)) if lines[at]), len(lines))
                return sizes["height"], sizes["width"], start
            case _:
                missing = [f"`{key} NUMBER`" for key in ("height", "width") if key not in sizes]
                wanted = " or ".join(missing) or "`map`"
                raise file.error(f"expected {wanted}, not {brief(line)}", first_line + index)
    raise file.error("the header has no line `map`: the file is cut short")


def _stated_shape(file: MapFile) -> tuple[int, ...]:
    return _header(file, 1, file.opening.split("\n"))[:2]


FORMAT = Format(
    "movingai",
    "a Moving AI map",
    recognises,
    read,
    ("walls", "floor"),
    stated_shape=_stated_shape,
    watch=MapFile.line_watch,
)

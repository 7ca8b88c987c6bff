"""Maps drawn in characters: `#` wall, `.` or space floor, `1` to `9` cost, and marks."""

import re

from brushfire.formats import reading
from brushfire.formats.maps import legend
from brushfire.formats.maps.source import Format, MapFile
from brushfire.grid import Grid

_DRAWING = re.compile(r"[#.\s0-9SGHZ]+")
_BITS = re.compile("[01SGHZ]*")
_NOT_CELLS = bytes(set(range(256)) - set(b"#.0123456789"))


def recognises(file: MapFile) -> bool:
    return _DRAWING.fullmatch(file.opening) is not None


def read(file: MapFile, walls: object = "", floor: object = "", marks: object = "") -> Grid:
    first_line, rows = file.lines()
    named = legend.amended({}, walls, floor, marks)
    meanings = legend.STANDARD | named
    if "zero" in file.rules and named.get("1") != legend.WALL:
        meanings.setdefault("0", legend.FREE if file.rules["zero"] == "free" else legend.WALL)
    elif named.get("1") == legend.WALL:
        meanings.setdefault("0", legend.FLOOR)
    elif named.get("0") == legend.FLOOR and _has_only_bits(rows):
        meanings["1"] = named.get("1", legend.WALL)
    elif not named.keys() & {"0", "1"} and _has_only_bits(rows):
        raise legend.which_is_wall(file)
    cost, marked = legend.spell(file, rows, first_line, meanings)
    passable, is_costly = cost > 0, cost.max() > 1
    if meanings.get("0") == legend.FREE:
        cost[cost == legend.FREE] = 0
    return file.grid(passable, cost=cost if is_costly else None, marks=marked)


def _has_only_bits(rows: list[str]) -> bool:
    """Tell a map of 0 and 1, perhaps with marks, from one that uses 1 as a cost among marks."""
    if not all(_BITS.fullmatch(row) for row in rows):
        return False
    return any("0" in row for row in rows) or not any(row.strip("1") for row in rows)


def _watch(start: MapFile) -> reading.Watch:
    """A drawing has no header, so its cells are counted as they go by."""
    count_lines, is_drawing, drawn = start.line_watch(), recognises(start), 0

    def watch(piece: bytes) -> None:
        nonlocal drawn
        count_lines(piece)
        drawn += len(piece.translate(None, _NOT_CELLS)) if is_drawing else 0
        if drawn > start.max_cells:
            raise start.too_large("the map")

    return watch


FORMAT = Format("text", "a text map", recognises, read, ("walls", "floor", "marks"), watch=_watch)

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
    named = legend.amended({}, walls, floor, marks)
    floors = {".", "0", *(sign for sign in named if named[sign] == legend.FLOOR)}
    first_line, rows = _rows(file, floors - {" "})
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


def _rows(file: MapFile, floors: set[str]) -> tuple[int, list[str]]:
    """Return the number of the map's first line, and its rows.

    Where the map has none of `floors`, its floor is drawn in spaces. A row of those that is just as
    wide as the map is then a part of it, even at the top or the bottom.
    """
    first_line, lines = file.lines(blanks="")
    filled = [index for index, line in enumerate(lines) if line.strip()]
    if not filled:
        raise file.error("the file is empty")
    top, end = filled[0], filled[-1] + 1
    rows = [line.rstrip() for line in lines[top:end]]
    edges = {*lines[max(top - 1, 0) : top], *lines[end : end + 1]}
    if not edges or any(sign in row for row in rows for sign in floors):
        return first_line + top, rows
    # The map's width is with its rows' trailing spaces, or else without them.
    for width in (max(len(lines[index]) for index in filled), max(map(len, rows))):
        if (spaces := " " * width) in edges:
            while top and lines[top - 1] == spaces:
                top -= 1
            while end < len(lines) and lines[end] == spaces:
                end += 1
            return first_line + top, [line.rstrip().ljust(width) for line in lines[top:end]]
    return first_line + top, rows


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

"""What the characters of a map stand for, in every format that is written in characters."""

import sys
from collections.abc import Iterable, Sequence

import numpy as np

from brushfire.formats.maps.source import Array, MapFile, Marks, bands
from brushfire.formats.reading import UNDECODED
from brushfire.formats.remedies import NeedsOption, Option, which_encoding
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

# A character's meaning is its cost, from 1 to 9, or one of these.
WALL, FLOOR, FREE, MARK, UNKNOWN = 0, 1, 10, 11, 12

Legend = dict[str, int]

EITHER_BIT = Option("walls", 1, "cell"), Option("walls", 0, "cell")

_STRAYS_LOOKED_AT = 100_000
_LONGEST_LEGEND = 16  # box drawing has eleven signs; more than this is prose

STANDARD: Legend = {
    "#": WALL,
    **dict.fromkeys(". \N{NO-BREAK SPACE}", FLOOR),
    **{str(cost): cost for cost in range(1, 10)},
    **dict.fromkeys("SGHZ", MARK),
}


def amended(legend: Legend, walls: object = "", floor: object = "", marks: object = "") -> Legend:
    """Return a legend with the characters that the user has named."""
    named: Legend = {}
    for name, value, meaning in (
        ("walls", walls, WALL),
        ("floor", floor, FLOOR),
        ("marks", marks, MARK),
    ):
        for character in characters(name, value):
            if named.setdefault(character, meaning) != meaning:
                raise InvalidInput(f"{character!r} is named in {name} and in another option too")
    return legend | named


def characters(name: str, value: object) -> str:
    """Return the characters in an option: text, a digit, or a collection of those."""
    parts = list(value) if isinstance(value, Iterable) else [value]
    letters = [str(int(part) if isinstance(part, bool) else part) for part in parts]
    if any(len(letter) != 1 for letter in letters):
        raise InvalidInput(f"{name} must be characters, such as 'X*', not {brief(value)}")
    return "".join(letters)


def spell(
    file: MapFile, rows: Sequence[str], first_line: int, legend: Legend
) -> tuple[Array, Marks]:
    """Return each cell's cost, 0 in a wall, and the marked cells. Short rows end in spaces."""
    width = max(map(len, rows))
    file.admit(len(rows), width)
    meaning_of = np.full(sys.maxunicode + 1, UNKNOWN, np.uint8)
    meaning_of[[ord(character) for character in legend]] = list(legend.values())
    cost = np.empty((len(rows), width), np.uint8)
    marks: Marks = {}
    for band in bands(len(rows), width):
        text = "".join([row.ljust(width) for row in rows[band]])
        encoding, dtype = ("ascii", "u1") if text.isascii() else ("utf-32-le", "<u4")
        meanings = meaning_of.take(np.frombuffer(text.encode(encoding), dtype))
        if meanings.max() == UNKNOWN:
            if UNDECODED in text:  # the other strays may be no more than its misread neighbours
                row, col = divmod(text.index(UNDECODED), width)
                raise file.error(which_encoding(), first_line + band.start + row, col + 1)
            row, col = divmod(int(meanings.argmax()), width)
            places = np.flatnonzero(meanings == UNKNOWN)[:_STRAYS_LOOKED_AT].tolist()
            strays = "".join(dict.fromkeys(text[place] for place in places))
            raise file.error(unknown(strays), first_line + band.start + row, col + 1)
        marked = np.flatnonzero(meanings == MARK)
        for index in marked.tolist():
            marks.setdefault(text[index], []).append((band.start + index // width, index % width))
        meanings[marked] = FLOOR
        cost[band] = meanings.reshape(-1, width)
    return cost, marks


def unknown(strays: str) -> InvalidInput:
    """Return the error for characters that are in no legend, at the first of them."""
    first, strays = strays[0], strays.replace("\t", "")
    if first == "\t":
        return InvalidInput("a tab could be any number of cells: write spaces or . in its place")
    if len(strays) > _LONGEST_LEGEND:
        strays = first
    others = f" (and later {', '.join(map(repr, strays[1:]))})" * (len(strays) > 1)
    walls, floor = Option("walls", strays, "characters"), Option("floor", first, "characters")
    return NeedsOption(
        f"unknown character {first!r}{others}",
        f": name the characters of walls with {walls}, or of floor with {floor}",
        [walls, Option("walls", first, "characters"), floor],
    )


def which_is_wall(file: MapFile) -> InvalidInput:
    """Return the error for a map of 0 and 1."""
    one, zero = EITHER_BIT
    problem = "the map has only 0 and 1, and either could be the wall"
    return file.error(NeedsOption(problem, f": say which with {one} or {zero}", EITHER_BIT))

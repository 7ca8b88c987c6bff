"""Decimal commas and thousands separators in a table, rewritten as plain numbers."""

import re

from brushfire.formats.maps.source import MapFile
from brushfire.formats.remedies import NeedsOption, Option
from brushfire.runtime.checks import one_of

Rows = list[tuple[int, str]]

_QUOTED = re.compile('"[^"]*"')
_SPACES = "\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_COULD_BE_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?![\d.,eE])")
# A mark is surely decimal unless it stands between one to three digits and exactly three more.
_SURELY_DECIMAL = {
    mark: re.compile(rf"[{mark}](?!\d{{3}}(?![\deE]))\d|(?:\d{{4}}|(?<![\d.,])0)[{mark}]\d")
    for mark in ".,"
}


def plain_numbers(file: MapFile, rows: Rows, separator: str, decimal: str | None) -> Rows:
    """Return numbered rows with decimal points, and nothing between thousands.

    >>> plain_numbers(MapFile(b"", "a.csv"), [(1, "1.200;0,5")], ";", None)
    [(1, '1200;0.5')]
    """
    if decimal is None:
        decimal = _decimal_mark(file, rows, separator)
    grouping = "." if one_of("decimal", decimal, (".", ",")) == "," else ","
    thousands = re.compile(rf"(?<=\d)[{grouping}{_SPACES}](?=\d{{3}}(?!\d))")

    def rewritten(cells: str) -> str:
        if cells.isascii() and grouping not in cells and decimal == ".":
            return cells
        return thousands.sub("", cells).replace(decimal, ".")

    if separator == "," and decimal == "." and not any(map(_has_grouping, rows)):
        return rows
    if separator != ",":
        return [(line, rewritten(text)) for line, text in rows]
    return [(line, _QUOTED.sub(lambda cell: rewritten(cell[0]), text)) for line, text in rows]


def _has_grouping(row: tuple[int, str]) -> bool:
    """Tell whether a row of commas may have anything between thousands."""
    return not row[1].isascii() or any("," in cell[0] for cell in _QUOTED.finditer(row[1]))


def _decimal_mark(file: MapFile, rows: Rows, separator: str) -> str:
    """Return the mark that some number proves to be decimal. Where it matters, never guess."""
    if separator == ",":
        if not any(map(_has_grouping, rows)):
            return "."
        rows = [(line, re.sub('("[^"]*")|,', r"\1 ", text)) for line, text in rows]
    marks = [mark for mark in ".," if any(mark in text for _, text in rows)]
    # A point alone is decimal, except among semicolons, which come of writing decimal commas.
    if "," not in marks and not (marks and separator == ";"):
        return "."
    sure = [mark for mark in marks if any(_SURELY_DECIMAL[mark].search(text) for _, text in rows)]
    if len(sure) == 1:
        return sure[0]
    for line, text in rows:
        if doubt := _COULD_BE_THOUSANDS.search(text):
            point, comma = offers = Option("decimal", "."), Option("decimal", ",")
            problem = f"{doubt[0]} could have decimals or thousands"
            remedy = f": name the decimal mark with {point} or {comma}"
            raise file.error(NeedsOption(problem, remedy, offers), line)
    return "," if sure else "."

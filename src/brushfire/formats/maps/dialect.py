"""What splits the cells of a table, and what tells a table from a drawing."""

import csv
import re

from brushfire.formats.maps import costs

_DECLARATION = re.compile(r'"?sep=(.)"?', re.IGNORECASE)  # Excel's first line
_NUMERAL = re.compile(r"-?\d+(?:[.,\s]\d{3})*(?:[.,]\d+)?")
_SPACED = re.compile(r"[^ ](?: [^ ])+")
_ERROR = re.compile(r"#[^\sa-z#]{2,}|Err:\d+|#{2,}")  # #DIV/0! and its like, in any language
SAMPLE_LINES = 40


def separator_of(lines: list[str]) -> str | None:
    """Return what splits a table's cells, or `None` if the lines are not a table."""
    sample = [line[:4096].strip(" ") for line in lines[:SAMPLE_LINES] if line.strip()]
    if sample and (declared := _DECLARATION.fullmatch(sample[0].rstrip())):
        return declared[1]
    # A semicolon or a tab is tried first, because a comma beside it is a decimal mark.
    for separator in ";\t, ":
        rows = [line for line in sample if not is_comment(line, separator)]
        if separator == " " and len(rows) > 1 and rows[0].startswith('"'):
            rows = [re.sub(r'^"[^"]*" ', "0 ", row) for row in rows[1:]]  # R's names are quoted
        cut = [line.rstrip().replace('"', "").split(separator.strip(" ") or None) for line in rows]
        full = [cells for cells in cut if len(cells) > 1 and _is_row(cells, separator)]
        if separator == " " and _is_spaced_drawing(rows):
            return separator
        # Spaces are also floor in a text map, so there every row must be a row of numbers.
        if full and len(full) >= (len(rows) if separator == " " else len(rows) / 3):
            return separator
    return None


def _is_spaced_drawing(rows: list[str]) -> bool:
    """Tell whether rows are characters with a space after each, and another sign for floor."""
    rows = [row.rstrip() for row in rows]
    is_even = len(rows) > 1 and len(set(map(len, rows))) == 1
    is_spaced = is_even and all(_SPACED.fullmatch(row) for row in rows)
    return is_spaced and any("." in row or "0" in row for row in rows)


def _is_row(cells: list[str], separator: str) -> bool:
    """Tell whether cells are mostly numbers and symbols."""
    cells = [cell.strip() for cell in cells[:64]]
    if separator == " ":
        return all(is_number(cell) and cell.strip(".") == cell for cell in cells)
    sound = sum(len(cell) <= 1 or is_number(cell) for cell in cells)
    return 2 * sound > len(cells)


def is_number(cell: str) -> bool:
    """Tell whether a cell is a number, whatever its decimal mark."""
    return _NUMERAL.fullmatch(cell) is not None or costs.as_number(cell) is not None


def is_error(cell: str) -> bool:
    """Tell whether a cell is what a spreadsheet shows for a formula that failed."""
    return _ERROR.fullmatch(cell) is not None


def is_comment(line: str, separator: str) -> bool:
    """Tell a line of words after a # from a row that begins with a wall, or with `#REF!`."""
    if not re.match(r"\s*#\s*(?:[^\W\d_]|\ufffd){2}", line):
        return False
    first, *others = cells = [cell.strip() for cell in line[:4096].split(separator)]
    if is_error(first) and (first.endswith(("!", "?")) or (others and separator != " ")):
        return False
    are_all_signed = others and all(cell.startswith("#") for cell in others)
    return not (are_all_signed or _is_row(cells, separator))


def split(line: str, separator: str) -> list[str]:
    """Return a line's cells, without their quotes and spaces."""
    if separator == " ":
        return line.replace('"', "").split()
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]

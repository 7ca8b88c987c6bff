"""Tables of numbers, split by commas, semicolons, tabs or spaces. Cells may be map symbols too."""

import csv
import re
from dataclasses import dataclass, field

import numpy as np

from brushfire.formats import reading
from brushfire.formats.maps import costs, legend, numerals, text
from brushfire.formats.maps.source import Array, Format, MapFile, Marks, bands, option
from brushfire.grid import Grid
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

_DECLARATION = re.compile(r'"?sep=(.)"?', re.IGNORECASE)  # Excel's first line
_NUMERAL = re.compile(r"-?\d+(?:[.,\s]\d{3})*(?:[.,]\d+)?")
_SPACED = re.compile(r"[^ ](?: [^ ])+")
_SAMPLE_LINES = 40
_LONG_OPENING = 10_000
_NUMBER, _EMPTY = 20, 21  # what a cell holds, where it is not one of the legend's meanings


def recognises(file: MapFile) -> bool:
    lines = file.opening.split("\n")
    if len(lines) > 1 and len(file.data) > len(file.opening) > _LONG_OPENING:
        lines.pop()  # it may end in the middle of a number
    if _separator(lines) is not None:
        return True
    # One column of numbers has no separator, so only the name tells it from a text map of digits.
    is_column = all(re.fullmatch(r"(0|[1-9]\d{0,2})(\.\d+)?|", line.strip()) for line in lines)
    return is_column and reading.extension(file.name) in FORMAT.extensions


def read(
    file: MapFile,
    walls: object = None,
    floor: object = "",
    marks: object = "",
    header: bool | None = None,
    decimal: str | None = None,
) -> Grid:
    numbers, symbols = (None, "") if walls is None else costs.named_walls(walls)
    table = _Table(file, legend.amended(legend.STANDARD, symbols, floor, marks))
    if table.separator != " " and (table.separator in table.symbols or table.separator == walls):
        return text.read(file, walls or "", floor, marks)  # it is terrain, and splits nothing
    table.drop_margins()
    table.drop_labels(header)
    table.rows = numerals.plain_numbers(file, table.rows, table.separator, decimal)
    values, kinds = table.cells()
    if kinds is not None:
        has_wall = bool((kinds == legend.WALL).any())
        has_zero = bool((values[kinds == _NUMBER] == 0).any())
        # In a spreadsheet that draws only its walls, an empty cell is floor. Elsewhere it is a gap.
        is_drawing = not has_zero and (has_wall or costs.has_only_bits(values))
        if not is_drawing and (gaps := np.argwhere(kinds == _EMPTY)).size:
            raise table.fault("this cell is empty: give it a number", tuple(gaps[0]))
        if numbers is None and not has_zero and (has_wall or not (kinds == _NUMBER).any()):
            numbers = []
    passable, cost = costs.interpret(file, values, numbers, table.fault)
    if kinds is not None:
        passable = np.where(kinds == _NUMBER, passable, kinds != legend.WALL)
    return file.grid(passable, cost=cost, marks=table.marks)


@dataclass
class _Table:
    """The rows that hold the map, each with its line number, and how to split them."""

    file: MapFile
    symbols: legend.Legend
    marks: Marks = field(default_factory=dict)
    skipped: int = 0  # columns on the left that are not the map's

    def __post_init__(self) -> None:
        first_line, lines = self.file.lines()
        self.separator = _separator(lines) or ","
        self.rows = [(number, line) for number, line in enumerate(lines, first_line) if line]

    def split(self, row: tuple[int, str]) -> list[str]:
        """Return a row's cells, less any empty ones on the right."""
        try:
            cells = _split(row[1], self.separator)[self.skipped :]
        except csv.Error as error:
            raise self.file.error(f"this is not a row of a table: {error}", row[0]) from error
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def drop_margins(self) -> None:
        """Drop empty rows at both ends, comments, and any title or column names above the map."""
        rows = [row for row in self.rows if not _is_comment(row[1], self.separator)]
        while rows and not rows[-1][1].strip(self.separator + ' "'):
            rows.pop()
        start = 0
        while start < min(len(rows), _SAMPLE_LINES) and self._is_heading(rows[start]):
            start += 1
        self.has_names = any(len(self.split(row)) > 1 for row in rows[:start])
        self.rows = rows[start:]
        if not self.rows:
            raise self.file.error("the table has no rows of numbers")
        if self.has_names and _split(rows[start - 1][1], self.separator)[0] == "":
            self.skipped = 1  # nothing names the first column, so it labels the rows

    def drop_labels(self, header: bool | None) -> None:
        """Drop a first row, and a first column, that count 0, 1, 2… as pandas writes them."""
        line, cells = self.rows[0][0], self.split(self.rows[0])
        if header is False or self.has_names:
            return
        if len(cells) > 2 and not cells[0] and _counts_up(cells[1:]):
            header = True
        elif header is None and len(cells) > 2 and cells[0] == "0" and _counts_up(cells):
            raise self.file.error(
                "this row counts 0, 1, 2…, so it could be costs or column names: "
                f"say which with {option('header', True)} or {option('header', False)}",
                line,
            )
        if header:
            self.rows, self.skipped = self.rows[1:], int(not cells[0])

    def cells(self) -> tuple[Array, Array | None]:
        """Return the numbers (1 for a symbol) and, if not all are numbers, what each cell holds."""
        width = max((self._width(row) for row in self.rows), default=0)
        self.file.admit(len(self.rows), width)
        parts, kinds = [], None
        for band in bands(len(self.rows), width):
            part = self._plain(band, width)
            if part is None:
                if kinds is None:
                    kinds = np.full((len(self.rows), width), _NUMBER, np.uint8)
                part = self._mixed(band, kinds)
            is_small = part.min() >= 0 and part.max() < 256 and not (part % 1).any()
            parts.append(part.astype(np.uint8) if is_small else part)
        return np.vstack(parts), kinds

    def fault(self, message: str, cell: tuple[int, ...]) -> InvalidInput:
        """Return an error at a cell of the map."""
        return self.file.error(message, self.rows[cell[0]][0], cell[1] + self.skipped + 1)

    def _is_heading(self, row: tuple[int, str]) -> bool:
        """Tell whether a row is empty, or has a word or an unknown letter and no number."""
        cells = [cell for cell in self.split(row) if cell]
        if any(_is_number(cell) for cell in cells):
            return False
        is_lettered = len(cells) > 2 and "".join(cells).upper().startswith("ABC")
        return not cells or is_lettered or any(len(cell) > 1 for cell in cells)

    def _width(self, row: tuple[int, str]) -> int:
        if '"' in row[1] or self.separator == " ":
            return len(self.split(row))
        return row[1].rstrip(self.separator + " ").count(self.separator) + 1 - self.skipped

    def _plain(self, band: slice, width: int) -> Array | None:
        """Read rows that hold only numbers, with no work in Python for each cell."""
        lines = [line.rstrip(self.separator) for _, line in self.rows[band]]
        if not self.skipped and all(len(line) == 2 * width - 1 for line in lines):
            codes = np.frombuffer((self.separator.join(lines)).encode("ascii", "replace"), "u1")
            digits = codes[0::2] - np.uint8(ord("0"))
            if digits.max() <= 9 and (codes[1::2] == ord(self.separator)).all():
                return np.reshape(digits, (-1, width))
        if not all(lines):
            return None
        try:
            return np.loadtxt(
                lines,
                delimiter=self.separator.strip(" ") or None,
                comments=None,
                quotechar='"',
                usecols=range(self.skipped, self.skipped + width),
                ndmin=2,
            )
        except ValueError:
            return None

    def _mixed(self, band: slice, kinds: Array) -> Array:
        """Read rows that also hold symbols or gaps, and record those in `kinds`."""
        values = np.ones(kinds[band].shape)
        meanings: dict[str, tuple[float, int]] = {"": (1, _EMPTY)}
        for row in range(band.start, band.stop):
            cells = self.split(self.rows[row])
            cells += [""] * (kinds.shape[1] - len(cells))
            for cell in dict.fromkeys(cells):
                if cell not in meanings:
                    meanings[cell] = self._meaning(cell, (row, cells.index(cell)))
            values[row - band.start], kinds[row] = zip(
                *map(meanings.__getitem__, cells), strict=True
            )
            for col in np.flatnonzero(kinds[row] == legend.MARK).tolist():
                self.marks.setdefault(cells[col], []).append((row, col))
        return values

    def _meaning(self, cell: str, place: tuple[int, int]) -> tuple[float, int]:
        if (value := costs.as_number(cell)) is not None:
            return value, _NUMBER
        if cell in self.symbols:
            return 1, self.symbols[cell]
        message = legend.unknown(cell) if len(cell) == 1 else f"{brief(cell)} is not a number"
        raise self.fault(message, place)


def _separator(lines: list[str]) -> str | None:
    """Return what splits a table's cells, or `None` if the lines are not a table."""
    sample = [line[:4096].strip(" ") for line in lines[:_SAMPLE_LINES] if line.strip()]
    if sample and (declared := _DECLARATION.fullmatch(sample[0].rstrip())):
        return declared[1]
    # A semicolon or a tab is tried first, because a comma beside it is a decimal mark.
    for separator in ";\t, ":
        rows = [line for line in sample if not _is_comment(line, separator)]
        split = [
            line.rstrip().replace('"', "").split(separator.strip(" ") or None) for line in rows
        ]
        full = [cells for cells in split if len(cells) > 1 and _is_row(cells, separator)]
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
        return all(_is_number(cell) and cell.strip(".") == cell for cell in cells)
    sound = sum(len(cell) <= 1 or _is_number(cell) for cell in cells)
    return 2 * sound > len(cells)


def _is_number(cell: str) -> bool:
    """Tell whether a cell is a number, whatever its decimal mark."""
    return _NUMERAL.fullmatch(cell) is not None or costs.as_number(cell) is not None


def _is_comment(line: str, separator: str) -> bool:
    return re.match(r"\s*#\s*[^\W\d_]{2}", line) is not None and not _is_row(
        line.split(separator), separator
    )


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.replace('"', "").split()
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _counts_up(cells: list[str]) -> bool:
    first = int(cells[0] == "1")
    return cells == [str(number) for number in range(first, first + len(cells))]


FORMAT = Format(
    "csv",
    "a table",
    recognises,
    read,
    ("walls", "floor", "marks", "header", "decimal"),
    (".csv", ".tsv"),
)

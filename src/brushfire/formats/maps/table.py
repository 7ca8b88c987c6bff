"""Tables of numbers, split by commas, semicolons, tabs or spaces. Cells may be map symbols too."""

import csv
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from brushfire.formats import reading
from brushfire.formats.maps import costs, dialect, legend, numerals, text
from brushfire.formats.maps.source import Array, Format, MapFile, Marks, bands, option
from brushfire.grid import Grid
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

_LONG_OPENING = 10_000
_PIECE = 1 << 17  # characters: a longer row is read in pieces, since a cell as text is bulky
_NUMBER, _EMPTY = 20, 21  # what a cell holds, where it is not one of the legend's meanings

Row = tuple[int, str]  # a line's number and its text
Place = tuple[slice, slice]


def recognises(file: MapFile) -> bool:
    lines = file.opening.split("\n")
    if len(lines) > 1 and len(file.data) > len(file.opening) > _LONG_OPENING:
        lines.pop()  # it may end in the middle of a number
    if dialect.separator_of(lines) is not None:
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
    numbers, symbols = (None, "") if walls is None else costs.named("walls", walls)
    plain, floor_symbols = costs.named("floor", floor)
    meanings = legend.amended(legend.STANDARD, symbols, floor_symbols if plain else floor, marks)
    table = _Table(file, meanings, keeps_gaps=any(map(math.isnan, numbers or ())))
    if table.separator != " " and (table.separator in table.symbols or table.separator == walls):
        return text.read(file, walls or "", floor, marks)  # it is terrain, and splits nothing
    table.drop_margins()
    table.drop_labels(header)
    table.rows = numerals.plain_numbers(file, table.rows, table.separator, decimal)
    values, kinds = table.cells()
    has_wall = kinds is not None and bool((kinds == legend.WALL).any())
    is_unused = symbols and not (numbers or has_wall) and (kinds is None or _NUMBER in kinds)
    if is_unused and (re.search(r"\w\w", symbols) or costs.has_only_bits(values)):
        raise file.error(
            f"no cell is {brief(walls)}: name the number of a wall, "
            f"as in {option('walls', 1)} or {option('walls', 0)}"
        )
    if kinds is not None:
        has_zero = bool((values[kinds == _NUMBER] == 0).any())
        # In a spreadsheet that draws only its walls, an empty cell is floor. Elsewhere it is a gap.
        is_drawing = not has_zero and (has_wall or costs.has_only_bits(values))
        if not is_drawing and (gaps := np.argwhere(kinds == _EMPTY)).size:
            remedy = f"give it a number, or make such cells walls with {option('walls', 'nan')}"
            raise table.fault(f"this cell is empty: {remedy}", tuple(gaps[0]))
        if numbers is None and not has_zero and (has_wall or not (kinds == _NUMBER).any()):
            numbers = None if plain else []
    if numbers is None or (numbers and not has_wall):
        costs.check_bits(file, values, [*(numbers or ()), *plain])
    passable, cost = costs.interpret(file, values, numbers, table.fault, plain)
    if kinds is not None:
        passable = np.where(kinds == _NUMBER, passable, kinds != legend.WALL)
    return file.grid(passable, cost=cost, marks=table.marks)


@dataclass
class _Table:
    """The rows that hold the map, each with its line number, and how to split them."""

    file: MapFile
    symbols: legend.Legend
    keeps_gaps: bool = False  # an empty cell is NaN, even in a row or a column of nothing else
    marks: Marks = field(default_factory=dict)
    skipped: int = 0  # columns on the left that are not the map's

    def __post_init__(self) -> None:
        first_line, lines = self.file.lines()
        self.separator = dialect.separator_of(lines) or ","
        if self.keeps_gaps and self.separator == "\t":  # a tab at the end of a line parts cells
            first_line, lines = self.file.lines(blanks=" ")
        self.rows = [(number, line) for number, line in enumerate(lines, first_line) if line]

    def split(self, row: Row) -> list[str]:
        """Return the cells of a row or a piece, less any empty ones on the right."""
        try:
            cells = dialect.split(row[1], self.separator)
        except csv.Error as error:
            raise self.file.error(f"this is not a row of a table: {error}", row[0]) from error
        while cells and not cells[-1] and not self.keeps_gaps:
            cells.pop()
        return cells

    def opening(self, row: Row) -> list[str]:
        """Return a row's cells or, if it is very long, the first of them."""
        return self.split(next(self._pieces(row)))

    def drop_margins(self) -> None:
        """Drop empty rows at both ends, comments, and any title or column names above the map."""
        rows = [row for row in self.rows if not dialect.is_comment(row[1], self.separator)]
        while rows and not (self.keeps_gaps or rows[-1][1].strip(self.separator + ' "')):
            rows.pop()
        start = 0
        while start < min(len(rows), dialect.SAMPLE_LINES) and self._is_heading(rows[start]):
            start += 1
        named = [index for index in range(start) if any(self.opening(rows[index]))]
        if self.keeps_gaps and (not named or any(self.opening(rows[named[-1]])[1:])):
            start = max(named, default=-1) + 1  # empty rows are the map's, except below a title
        self.has_names = any(any(self.opening(row)[1:]) for row in rows[:start])
        self.rows = rows[start:]
        if not self.rows:
            raise self.file.error("the table has no rows of numbers")
        if self.has_names and not any(self.opening(rows[start - 1])[:1]):
            self.skipped = 1  # nothing names the first column, so it labels the rows

    def drop_labels(self, header: bool | None) -> None:
        """Drop a first row, and a first column, that count 0, 1, 2… as pandas writes them."""
        line, cells = self.rows[0][0], self.opening(self.rows[0]) or [""]
        if header is False or self.has_names:
            return
        if len(cells) > 2 and not cells[0] and _counts_up(cells[1:]):
            labels = [self.opening(row)[0] for row in self.rows[1:3] if self.keeps_gaps]
            # Where gaps are walls, `,1,2` may be a row of the map.
            header = header or cells[1] == "0" or not labels or _counts_up(labels)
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
        width = max((self._width(row) for row in self.rows), default=0) - self.skipped
        self.file.admit(len(self.rows), width)
        values, kinds = np.empty((len(self.rows), width), np.uint8), None
        for rows, place, skipped in self._blocks(width):
            part = self._plain(rows, skipped, values[place].shape[1])
            if part is None:
                if kinds is None:
                    kinds = np.full(values.shape, _NUMBER, np.uint8)
                part = self._mixed(rows, skipped, place, kinds[place])
            if not (part.min() >= 0 and part.max() < 256 and not (part % 1).any()):
                values = values.astype(np.float64, copy=False)
            values[place] = part
        return values, kinds

    def fault(self, message: str, cell: tuple[int, ...]) -> InvalidInput:
        """Return an error at a cell of the map."""
        return self.file.error(message, self.rows[cell[0]][0], cell[1] + self.skipped + 1)

    def _is_heading(self, row: Row) -> bool:
        """Tell whether a row is empty, or has a word or an unknown letter and no number."""
        filled = [cell for cell in self.opening(row) if cell]
        cells = [cell for cell in filled if not math.isnan(costs.as_number(cell) or 0)]
        if any(dialect.is_number(cell) for cell in cells):
            return False
        if not cells:
            return not filled
        is_lettered = len(cells) > 2 and "".join(cells).upper().startswith("ABC")
        return is_lettered or any(len(cell) > 1 for cell in cells)

    def _trimmed(self, text: str) -> str:
        return text if self.keeps_gaps else text.rstrip(self.separator + " ")

    def _width(self, row: Row) -> int:
        if '"' not in row[1] and self.separator != " ":
            return self._trimmed(row[1]).count(self.separator) + 1
        *others, last = self._pieces((row[0], self._trimmed(row[1])))
        return sum(len(dialect.split(text, self.separator)) for _, text in others) + len(
            self.split(last)
        )

    def _pieces(self, row: Row) -> Iterator[Row]:
        """Yield a row in pieces that are parted at separators outside quotes."""
        (line, text), start = row, 0
        while (end := text.find(self.separator, start + _PIECE)) >= 0:
            if text.count('"', start, end) % 2:
                end = text.find(self.separator, text.find('"', end) % len(text))
                if end < 0:
                    break
            yield line, text[start:end]
            start = end + 1
        yield line, text[start:]

    def _blocks(self, width: int) -> Iterator[tuple[list[Row], Place, int]]:
        """Yield rows or a piece of one, with their place in the map and the cells to skip."""
        if width <= _PIECE:
            for band in bands(len(self.rows), width):
                yield self.rows[band], (band, slice(0, width)), self.skipped
            return
        for index, row in enumerate(self.rows):
            pieces, col, skipped = list(self._pieces(row)), 0, self.skipped
            for piece in pieces:
                end = col + len(dialect.split(piece[1], self.separator)) - skipped
                end = width if piece is pieces[-1] else min(end, width)
                if end > col:
                    yield [piece], (slice(index, index + 1), slice(col, end)), skipped
                col, skipped = end, 0

    def _plain(self, rows: list[Row], skipped: int, width: int) -> Array | None:
        """Read rows that hold only numbers, with no work in Python for each cell."""
        lines = [line.rstrip(self.separator) for _, line in rows]
        if not skipped and all(len(line) == 2 * width - 1 for line in lines):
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
                usecols=range(skipped, skipped + width),
                ndmin=2,
            )
        except ValueError:
            return None

    def _mixed(self, rows: list[Row], skipped: int, place: Place, kinds: Array) -> Array:
        """Read rows that also hold symbols or gaps, and record those in `kinds`."""
        values, (top, left) = np.ones(kinds.shape), (part.start for part in place)
        meanings = {"": (math.nan, _NUMBER) if self.keeps_gaps else (1, _EMPTY)}
        for index, row in enumerate(rows):
            cells = self.split(row)[skipped:]
            cells += [""] * (kinds.shape[1] - len(cells))
            for cell in dict.fromkeys(cells):
                if cell not in meanings:
                    meanings[cell] = self._meaning(cell, cells, (top + index, left))
            values[index], kinds[index] = zip(*map(meanings.__getitem__, cells), strict=True)
            for col in np.flatnonzero(kinds[index] == legend.MARK).tolist():
                self.marks.setdefault(cells[col], []).append((top + index, left + col))
        return values

    def _meaning(self, cell: str, cells: list[str], first: tuple[int, int]) -> tuple[float, int]:
        if (value := costs.as_number(cell)) is not None:
            return value, _NUMBER
        if cell in self.symbols:
            return 1, self.symbols[cell]
        message = legend.unknown(cell) if len(cell) == 1 else f"{brief(cell)} is not a number"
        if reading.UNDECODED in cell:
            message = reading.WHICH_ENCODING
        raise self.fault(message, (first[0], first[1] + cells.index(cell)))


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
    watch=MapFile.line_watch,
)

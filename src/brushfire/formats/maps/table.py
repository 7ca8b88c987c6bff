"""Tables of numbers, split by commas, semicolons, tabs or spaces. Cells may be map symbols too."""

import csv
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from brushfire.formats import reading
from brushfire.formats.maps import costs, dialect, legend, numerals, text
from brushfire.formats.maps.margins import Margins, Row
from brushfire.formats.maps.source import Array, Format, MapFile, Marks, bands
from brushfire.formats.remedies import NeedsOption, Option, Problem, which_encoding
from brushfire.grid import Grid
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

_ONE_WORD = re.compile(r"[^,\s]{2,40}$")
_LONG_OPENING = 10_000
_PIECE = 1 << 17  # characters: a longer row is read in pieces, since a cell as text is bulky
_NUMBER, _EMPTY = 20, 21  # what a cell holds, where it is not one of the legend's meanings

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
    index: bool | None = None,
    decimal: str | None = None,
) -> Grid:
    numbers, symbols = (None, "") if walls is None else costs.named("walls", walls)
    plain, _ = costs.named("floor", floor)
    table = _Table(file, keeps_gaps=any(map(math.isnan, numbers or ())))
    table.learn(walls, floor, marks)
    if table.separator != " " and (table.separator in table.symbols or table.separator == walls):
        return text.read(file, walls or "", floor, marks)  # it is terrain, and splits nothing
    table.drop_margins(header, index)
    table.rows = numerals.plain_numbers(file, table.rows, table.separator, decimal)
    values, kinds = table.cells()
    has_wall = kinds is not None and bool((kinds == legend.WALL).any())
    is_unused = symbols and not (numbers or has_wall) and (kinds is None or _NUMBER in kinds)
    if is_unused and (re.search(r"\w\w", symbols) or costs.has_only_bits(values)):
        one, zero = offers = legend.EITHER_BIT
        remedy = f": name the number of a wall, as in {one} or {zero}"
        raise file.error(NeedsOption(f"no cell is {brief(walls)}", remedy, offers, "walls"))
    if kinds is not None:
        has_zero = bool((values[kinds == _NUMBER] == 0).any())
        # In a spreadsheet that draws only its walls, an empty cell is floor. Elsewhere it is a gap.
        is_drawing = not has_zero and (has_wall or costs.has_only_bits(values))
        if not is_drawing and (gaps := np.argwhere(kinds == _EMPTY)).size:
            empty = Option("walls", "nan", "cell")
            remedy = f": give it a number, or make such cells walls with {empty}"
            raise table.fault(NeedsOption("this cell is empty", remedy, [empty]), tuple(gaps[0]))
        if numbers is None and not has_zero and (has_wall or not (kinds == _NUMBER).any()):
            numbers = None if plain else []
    if numbers is None or (numbers and not has_wall):
        costs.check_bits(file, values, [*(numbers or ()), *plain])
    passable, cost = costs.interpret(file, values, numbers, table.fault, plain)
    if kinds is not None:
        passable = np.where(kinds == _NUMBER, passable, kinds != legend.WALL)
        if is_drawing and not (passable & np.isin(kinds, (_NUMBER, legend.FLOOR))).any():
            passable = table.with_empty_edges(passable)
    return file.grid(passable, cost=cost, marks=table.marks)


@dataclass
class _Table:
    """The rows that hold the map, each with its line number, and how to split them."""

    file: MapFile
    keeps_gaps: bool = False  # an empty cell is NaN, even in a row or a column of nothing else
    symbols: legend.Legend = field(default_factory=dict)
    marks: Marks = field(default_factory=dict)

    def __post_init__(self) -> None:
        first_line, lines = self.file.lines()
        self.separator = dialect.separator_of(lines) or ","
        if self.separator == "\t":  # a tab at the end of a line parts cells
            first_line, lines = self.file.lines(blanks=" ")
        self.rows = [(number, line) for number, line in enumerate(lines, first_line) if line]

    def learn(self, walls: object, floor: object, marks: object) -> None:
        """Take the legend from the options, in which a whole cell of this table is one word."""
        words: legend.Legend = {}

        def characters(name: str, given: object, meaning: int) -> str:
            parts = re.split(r"[,\s]+", given) if isinstance(given, str) else given
            listed = list(parts) if isinstance(parts, Iterable) else [parts]
            found = [part for part in listed if isinstance(part, str) and self._has_word(part)]
            words.update(dict.fromkeys(found, meaning))
            numbers, others = costs.named(name, [part for part in listed if part not in found])
            return others if numbers or found or name == "walls" else legend.characters(name, given)

        walls = "" if walls is None else characters("walls", walls, legend.WALL)
        floor = characters("floor", floor, legend.FLOOR)
        self.symbols = legend.amended(legend.STANDARD, walls, floor, marks) | words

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

    def drop_margins(self, header: bool | None, index: bool | None) -> None:
        """Leave only the rows of the map, and note what lay around them."""
        self.margins = Margins(
            self.file, self.rows, self.separator, self.opening, self.symbols, self.keeps_gaps
        )
        self.margins.drop(header, index)
        self.rows, self.skipped = self.margins.rows, self.margins.skipped

    def with_empty_edges(self, passable: Array) -> Array:
        """Return a drawing with the empty rows above and below it, which are floor too."""
        if not (edges := (*self.margins.above, *self.margins.below)) or self.skipped:
            return passable
        width = max(text.count(self.separator) + 1 for _, text in edges)
        top, right = len(self.margins.above), max(width - passable.shape[1], 0)
        self.file.admit(len(passable) + len(edges), passable.shape[1] + right)
        for cells in self.marks.values():
            cells[:] = [(row + top, col) for row, col in cells]
        return np.pad(passable, ((top, len(self.margins.below)), (0, right)), constant_values=True)

    def cells(self) -> tuple[Array, Array | None]:
        """Return the numbers (1 for a symbol) and, if not all are numbers, what each cell holds."""
        width = max((self._width(row) for row in self.rows), default=0)
        width = max(width, self.margins.named) - self.skipped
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

    def fault(self, problem: Problem, cell: tuple[int, ...]) -> InvalidInput:
        """Return an error at a cell of the map."""
        return self.file.error(problem, self.rows[cell[0]][0], cell[1] + self.skipped + 1)

    def _has_word(self, word: str) -> bool:
        if len(word) < 2 or costs.as_number(word) is not None:
            return False
        return any(word in row[1] and word in self.split(row) for row in self.rows)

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
        place = first[0], first[1] + cells.index(cell)
        if reading.UNDECODED in cell:
            raise self.fault(which_encoding(), place)
        error = _not_a_number(cell)
        raise self.fault(error if place[0] else _or_a_name(error), place)


def _not_a_number(cell: str) -> InvalidInput:
    if len(cell) == 1:
        return legend.unknown(cell)
    problem, wall = f"{brief(cell)} is not a number", Option("walls", cell, "cell")
    if not _ONE_WORD.match(cell):
        return InvalidInput(problem)
    return NeedsOption(problem, f": if it stands for a wall, say so with {wall}", [wall])


def _or_a_name(error: InvalidInput) -> NeedsOption:
    """Add the remedy for a cell in the top row."""
    header = Option("header", True)
    doubt = error if isinstance(error, NeedsOption) else NeedsOption(str(error), "")
    remedy = f"{doubt.remedy}. If this row holds names, say {header}"
    return NeedsOption(doubt.problem, remedy, [*doubt.offers, header])


FORMAT = Format(
    "csv",
    "a table",
    recognises,
    read,
    ("walls", "floor", "marks", "header", "index", "decimal"),
    (".csv", ".tsv"),
    watch=MapFile.line_watch,
)

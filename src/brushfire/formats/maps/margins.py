"""What lies around the map in a table: comments, titles, column names, an index and empty rows."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from itertools import takewhile

from brushfire.formats.maps import dialect, labels
from brushfire.formats.maps.source import MapFile
from brushfire.formats.remedies import NeedsOption, Option
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

_SAMPLE_ROWS = 1000  # of which the first cells show whether they are an index

Row = tuple[int, str]  # a line's number and its text


@dataclass
class Margins:
    """A table's rows, from which `drop` takes all that is not the map."""

    file: MapFile
    rows: list[Row]
    separator: str
    opening: Callable[[Row], list[str]]  # a row's cells, or the first of very many
    symbols: Container[str]
    keeps_gaps: bool  # empty rows are the map's
    skipped: int = 0  # columns on the left that are not the map's
    named: int = 0  # columns with a name, which are the map's even if they are empty
    above: tuple[Row, ...] = ()  # the empty rows at the top, if nothing else is there
    below: tuple[Row, ...] = ()

    def drop(self, header: bool | None, index: bool | None) -> None:
        """Leave only the map. `header` and `index` settle what the table leaves in doubt."""
        self.rows = [row for row in self.rows if not dialect.is_comment(row[1], self.separator)]
        end = len(self.rows)
        while end and not (self.keeps_gaps or self.rows[end - 1][1].strip(self.separator + ' "')):
            end -= 1
        self.rows, self.below = self.rows[:end], tuple(self.rows[end:])
        names = self._drop_words(header)
        if header is not False and not names:
            names = self._drop_numbered_names(header)
        if not self.rows:
            raise self.file.error("the table has no rows of numbers")
        if index is None and header is False and self._judge_first_row() is not False:
            index = False  # the top row counts as well, and is said to be cells
        if self._has_index(names) if index is None else index:
            self.skipped = max(next((col for col, name in enumerate(names) if name), 0), 1)
        self.named = len(names) * all(names[1:])
        last_labels = [*names[1:][-1:], *self.opening(self.rows[-1])[: self.skipped]]
        if total := next(filter(labels.is_total, last_labels), None):
            raise self.file.error(f"{brief(total)} is no part of a map: remove its row or column")

    def _drop_words(self, header: bool | None) -> list[str]:
        """Drop the titles and the names at the top, and return the names."""
        top = list(
            takewhile(self._is_blank_or_words, map(self.opening, self.rows[: dialect.SAMPLE_LINES]))
        )
        if len(top) == len(self.rows) and not (self.keeps_gaps and top and not any(map(any, top))):
            raise self.file.error("the table has no rows of numbers")
        width = len(self.opening(self.rows[-1]))
        names: list[str] = []
        start = last = 0
        for cells in top:
            is_names = sum(map(bool, cells)) >= min(max(width, 1), 2)
            is_doubtful = labels.could_be_terrain(cells, self.symbols)
            if not any(cells):
                start += 1
                continue
            if names and len(names) >= width and (is_doubtful or not (header and is_names)):
                break
            if header is False and (is_doubtful or (is_names and not start)):
                break
            if header is None and is_doubtful:
                raise self._which("header", "this row could be cells of the map or names", start)
            names = cells if is_names or is_doubtful else []
            start = last = start + 1
        if self.keeps_gaps and (names or not last):
            start = last  # empty rows are the map's, except below a title
        self.above, self.rows = () if last else tuple(self.rows[:start]), self.rows[start:]
        return names

    def _is_blank_or_words(self, cells: list[str]) -> bool:
        return not any(cells) or labels.are_words(cells, self.symbols)

    def _drop_numbered_names(self, header: bool | None) -> list[str]:
        """Drop a first row whose numbers are the columns' names, and return them."""
        if not self.rows or (verdict := header or self._judge_first_row()) is False:
            return []
        if verdict is None:
            raise self._which("header", "this row's numbers could be costs or column names")
        self.above = ()
        return self.opening(self.rows.pop(0))

    def _judge_first_row(self) -> bool | None:
        if len(self.rows) < 2:
            return False
        first, second = map(self.opening, self.rows[:2])
        return labels.first_row(first, second, self._column(1), self.keeps_gaps)

    def _has_index(self, names: list[str]) -> bool:
        width = max(len(self.opening(row)) for row in self.rows[: dialect.SAMPLE_LINES])
        verdict = width > 1 and labels.first_column(names, self._column(), width, self.symbols)
        if verdict is None:
            raise self._which("index", "the first column could be cells of the map or row labels")
        return verdict

    def _column(self, start: int = 0) -> list[str]:
        starts = ((line, text[:256]) for line, text in self.rows[start:_SAMPLE_ROWS])
        return [(self.opening(row) or [""])[0] for row in starts]

    def _which(self, name: str, doubt: str, row: int = 0) -> InvalidInput:
        yes, no = offers = Option(name, True), Option(name, False)
        remedy = f": say {yes} for labels, or {no} for cells"
        return self.file.error(NeedsOption(doubt, remedy, offers), self.rows[row][0])

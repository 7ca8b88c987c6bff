"""A few sentences and a table, for a terminal or a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len

from brushfire.render.text import printable

# Colours are left to the notebook's theme, which may be dark.
_CELL = "text-align:{};vertical-align:top;padding:2px 10px"
_PRE = "margin:0;padding:0;background:none;white-space:pre;line-height:1.25"
_MARK = "border-left:4px solid #d55e00"


class Row(NamedTuple):
    """Cells of one or more lines. The last cell of a short row spans the columns that are left."""

    cells: Sequence[str]
    is_marked: bool = False


@dataclass(frozen=True)
class Table:
    """Rows under some sentences. The first column is set to the right. Any text is safe in it.

    Attributes:
        columns: Their headings, which only a notebook shows.

    >>> rows = [Row(["9", "a", "b"]), Row(["10", "a wide cell"], is_marked=True)]
    >>> print(Table(["Two rows:"], ["step", "move", "change"], rows).text())
    Two rows:
     9    a  b
    10  | a wide cell
    """

    sentences: Sequence[str]
    columns: Sequence[str] = ()
    rows: Sequence[Row] = ()

    def text(self) -> str:
        """Return lines for a terminal."""
        rows = [[_lines(cell) for cell in row.cells] for row in self.rows]
        widths = [0] * len(self.columns)
        for cells in rows:
            for column, cell in enumerate(cells[:-1]):
                widths[column] = max(widths[column], *map(cell_len, cell))
        lines = [line for sentence in self.sentences for line in _lines(sentence)]
        margin = "  " * any(row.is_marked for row in self.rows)
        for row, cells in zip(self.rows, rows, strict=True):
            for first, *rest in zip_longest(*cells, fillvalue=""):
                padded = (
                    part + " " * (width - cell_len(part))
                    for part, width in zip(rest, widths[1:], strict=False)
                )
                mark = "| " if row.is_marked else margin
                lines.append(f"{first:>{widths[0]}}  {mark}{'  '.join(padded)}".rstrip())
        return "\n".join(lines)

    def html(self) -> str:
        """Return a fragment of a page."""
        parts = ['<div class="tex2jax_ignore mathjax_ignore">']  # or $ would begin a formula
        parts += (f'<p style="white-space:pre-wrap">{_safe(each)}</p>' for each in self.sentences)
        if self.rows:
            heads = "".join(
                f'<th style="{_style(column)}">{_safe(name)}</th>'
                for column, name in enumerate(self.columns)
            )
            parts.append(f'<table style="border-collapse:collapse"><thead><tr>{heads}</tr></thead>')
            parts += ["<tbody>", *map(self._row_html, self.rows), "</tbody></table>"]
        return "\n".join([*parts, "</div>"])

    def _row_html(self, row: Row) -> str:
        cells = []
        for column, cell in enumerate(row.cells):
            span = len(self.columns) - column if column == len(row.cells) - 1 else 1
            style = _style(column) + f";{_MARK}" * (row.is_marked and column == 1)
            cells.append(
                f'<td colspan="{span}" style="{style}"><pre style="{_PRE}">{_safe(cell)}</pre></td>'
            )
        return f"<tr>{''.join(cells)}</tr>"


def _style(column: int) -> str:
    return _CELL.format("left" if column else "right")


def _lines(text: str) -> list[str]:
    return printable(text).expandtabs().rstrip("\n").split("\n")


def _safe(text: str) -> str:
    return escape("\n".join(_lines(text)))

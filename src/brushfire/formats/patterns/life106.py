"""Life 1.06: one live cell a line, as signed `x y`."""

import re
from collections.abc import Callable

import numpy as np

from brushfire.formats.patterns.pattern import Integers, Pattern, chunks, find, without_comments
from brushfire.runtime.checks import brief
from brushfire.sims.life.model import FARTHEST

_GAP = r"[^\S\n]"
_CELL = rf"[-+]?[0-9]{{1,18}}{_GAP}++[-+]?[0-9]{{1,18}}{_GAP}*+$"


def recognises(text: str) -> bool:
    """Look for the header or, without one, a cell on the first line that is no comment."""
    if re.match(r"\s*#\s*life\s*1\.06", text, re.IGNORECASE):
        return True
    first = find(rf"^{_GAP}*+[^#\s].*", text)
    return first is not None and re.match(_CELL, first[1].strip()) is not None


def read(text: str, pattern: Pattern) -> None:
    """Read the cells, keeping their coordinates."""
    if rule := find(r"^#R .*/.*", text):
        pattern.set_rule(rule[1][2:].strip(), text, rule[0])
    bare = without_comments(text, "#")
    if stray := find(rf"^{_GAP}*+(?!{_CELL}).+", bare):
        raise pattern.error(
            bare,
            stray[0],
            f"expected a cell as two whole numbers, x and y, each within {FARTHEST:,} of zero,"
            f" not {brief(stray[1])}",
        )
    for _, piece in chunks(bare, "\n"):
        _add(np.array(piece.split(), np.int64), pattern)


def skim(pattern: Pattern) -> Callable[[str], None]:
    """Return a function that reads the whole lines in pieces of a file."""

    def take(piece: str) -> None:
        lines = without_comments(piece[piece.find("\n") : piece.rfind("\n")], "#")
        try:
            numbers = np.array(lines.split(), np.int64).reshape(-1, 2)
        except (ValueError, OverflowError):
            return  # the reader will say what is wrong
        _add(numbers, pattern)

    return take


def _add(numbers: Integers, pattern: Pattern) -> None:
    cols, rows = numbers.reshape(-1, 2).T
    pattern.add_runs(rows, cols, np.ones_like(rows))

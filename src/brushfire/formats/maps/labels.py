"""Telling a table's labels from its cells: names above the columns, and an index on the left.

A verdict is `True` for labels, `False` for cells, and `None` where only the user can say.
"""

import math
import re
from collections.abc import Container
from itertools import pairwise

from brushfire.formats.maps import costs, dialect

Cells = list[str]

_GROUND = re.compile(r"(?i)floor|open|empty|start|goal|door|water|lava|rock|grass|mud|sand|tree")
_WALL = re.compile(r"(?i)walls?|block(?:ed)?|obstacle|none|no ?data")
_INDEX_NAME = re.compile(
    r"(?i)index|idx|id|rows?|rowname|y|#|no\.?|labels?|names?"
    r"|lat(?:itude)?|unnamed: 0|\w+ ?[\\/] ?\w+"
)
_TOTAL = re.compile(r"(?i)(?:grand |row )?total|sum|all")
_LONG_SERIES = 5  # so many numbers are hardly evenly spaced by chance


def are_words(cells: Cells, symbols: Container[str]) -> bool:
    """Tell whether cells hold no number, and a word or letters that the legend lacks."""
    filled = [cell for cell in cells if cell and not math.isnan(costs.as_number(cell) or 0)]
    if any(map(dialect.is_number, filled)):
        return False
    strangers = [cell for cell in filled if cell not in symbols]
    return any(len(cell) > 1 for cell in strangers) or bool(strangers and _are_lettered(filled))


def could_be_terrain(words: Cells, symbols: Container[str]) -> bool:
    """Tell whether words might be cells: names do not repeat, and are not what a map is made of."""
    filled = [word for word in words if word]
    if _are_lettered(filled):
        return False
    if len(filled) > 1 and any(map(_GROUND.fullmatch, filled)):  # alone, it would be a title
        return True
    return len(set(filled)) < len(filled) or any(
        word in symbols or dialect.is_error(word) or _WALL.fullmatch(word) for word in filled
    )


def is_total(name: str) -> bool:
    """Tell whether a label is that of the sums at a table's edge."""
    return _TOTAL.fullmatch(name) is not None


def first_row(cells: Cells, second: Cells, column: Cells, has_gaps: bool) -> bool | None:
    """Judge a row of numbers by the `second` row, and by the first `column` below it."""
    corner, *rest = cells or [""]
    if corner and not _INDEX_NAME.fullmatch(corner):
        if len(cells) == 2:  # too few to count, unless they are like nothing below
            is_unlike = (
                cells == ["0", "1"] and len(column) > 1 and not {*cells} & {*second, *column}
            )
            return None if is_unlike else False
        return None if _counts(cells) or (_is_series(cells) and not _is_series(second)) else False
    if len(rest) < 2 or corner == "#" or not (_are_distinct(rest) and _are_distinct(column)):
        return None if corner != "#" and len(rest) > 2 and _counts(rest) else False
    if _counts(rest) and (_counts(column) or not _numbers(column) or rest[0] == "0"):
        return True
    is_short_count = _counts(rest) and not (has_gaps and len(rest) == 2)
    return None if is_short_count or _is_series(rest) or _is_series(column) else False


def first_column(names: Cells, column: Cells, width: int, symbols: Container[str]) -> bool | None:
    """Judge the first of `width` columns. `names` is the row above them, or empty."""
    is_worded = are_words(column, symbols) and not could_be_terrain(column, symbols)
    if len(names) == width - 1 > 1 and all(names):  # as R leaves out the corner
        return True if is_worded or _counts(column) else None
    if len(names) < max(width, 2):
        return None if is_worded or _is_series(column) else False
    corner, *others = names
    if not corner:
        is_index = not any(column) or (others[0] and (is_worded or _are_distinct(column)))
        return True if is_index else None
    if is_worded or (_INDEX_NAME.fullmatch(corner) and _counts(column)):
        return True
    if _are_of_a_kind(names):
        return None if _is_series(column) else False
    numbers = _numbers(column)
    steps = [b - a for a, b in pairwise(numbers)]
    is_rising = len(numbers) > 3 and min(steps) > 0
    is_even = len(numbers) > 2 and len(set(steps)) == 1 and steps[0] != 0
    is_counted = {b - a for a, b in pairwise(sorted(numbers))} == {1}  # perhaps shuffled since
    is_apart = _INDEX_NAME.fullmatch(corner) or (len(others) > 1 and _are_of_a_kind(others))
    return None if is_apart or is_rising or is_even or is_counted or _is_series(column) else False


def _numbers(cells: Cells) -> list[float]:
    """Return the cells as numbers, or nothing if any is not one."""
    numbers = [costs.as_number(cell.replace(",", ".")) for cell in cells]
    finite = [each for each in numbers if each is not None and math.isfinite(each)]
    return finite if len(finite) == len(cells) else []


def _counts(cells: Cells) -> bool:
    """Tell whether cells count from 0, as in pandas, or from 1, as in R and spreadsheets."""
    numbers = _numbers(cells)
    return bool(numbers) and any(numbers == [*range(n, n + len(numbers))] for n in (0, 1))


def _is_series(cells: Cells) -> bool:
    """Tell whether cells go in even steps for longer than costs are likely to."""
    numbers = _numbers(cells)
    if _counts(cells):
        return len(numbers) >= (3 if numbers[0] == 0 else 4)
    steps = [b - a for a, b in pairwise(numbers)]
    return len(numbers) >= _LONG_SERIES and all(
        step and math.isclose(step, steps[0], rel_tol=1e-3) for step in steps
    )


def _are_distinct(cells: Cells) -> bool:
    """Tell whether no cell is empty, or a sign of a drawing, or the same as another."""
    is_label = all(len(cell) > 1 or cell.isalnum() for cell in cells)
    return is_label and len(set(cells)) == len(cells)


def _are_lettered(cells: Cells) -> bool:
    return [cell.upper() for cell in cells[:3]] == ["A", "B", "C"]


def _are_of_a_kind(names: Cells) -> bool:
    """Tell whether names are like `A, B, C`, or differ only in their numbers, like `V1, V2`."""
    is_lettered = [name.upper() for name in names[:2]] == ["A", "B"]
    return is_lettered or len({re.sub(r"-?\d[\d.]*", "0", name) for name in names}) == 1

"""Positions on a map as people type them."""

import math
import re
from typing import TYPE_CHECKING

from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

if TYPE_CHECKING:
    from brushfire.grid import Grid

Cell = tuple[int, ...]
_MOST_NAMED = 40


def parse_cells(
    text: str, flag: str, grid: "Grid", metres: bool = False, walls_too: bool = False
) -> list[Cell]:
    """Return the cells that the option `flag` names: one position, or all of a mark's."""
    if text in grid.marks:
        cells = [tuple(map(int, cell)) for cell in grid.marks[text]]
    elif text[:1].isalpha() and "," not in text and (grid.marks or len(text) == 1):
        names = ", ".join(sorted(grid.marks)[:_MOST_NAMED])
        known = f"it has {names}" if grid.marks else "give ROW,COL"
        raise InvalidInput(f"{flag} {text}: the map has no mark {text}: {known}")
    else:
        cells = [_parse_cell(text, flag, grid, metres)]
    if not walls_too and (walled := [cell for cell in cells if not grid.passable[cell]]):
        hint = " (for X,Y, add --xy)" * ("." in text and grid.frame is not None and not metres)
        raise InvalidInput(f"{flag} {text} is a wall{_way_out(walled[0], grid, metres)}{hint}")
    return cells


def _parse_cell(text: str, flag: str, grid: "Grid", metres: bool) -> Cell:
    """Return the cell at `ROW,COL` or, with `metres`, at `X,Y` in the map's frame."""
    numbers = parse_numbers(text)
    form = "X,Y" if metres else ",".join(("LAYER", "ROW", "COL")[-len(grid.shape) :])
    if len(numbers) != len(grid.shape):
        raise InvalidInput(f"{flag} must be {form}, not {brief(text)}")
    given, hint = f"{flag} {text}", ""
    if grid.frame is not None and not metres:
        hint = (
            " (for X,Y in metres, add --metres)"
            if grid.frame.unit == "m"
            else " (for X,Y, add --xy)"
        )
    if metres:
        cell = _cell_at(numbers, given, grid)
    elif any(number % 1 for number in numbers):
        raise InvalidInput(f"{flag} must be {form} in whole numbers, not {brief(text)}{hint}")
    else:
        cell = tuple(map(int, numbers))
    if not all(0 <= index < side for index, side in zip(cell, grid.shape, strict=True)):
        first, last = spell((0,) * len(cell)), spell(tuple(side - 1 for side in grid.shape))
        raise InvalidInput(f"{given} is off the map: {form} runs from {first} to {last}{hint}")
    return cell


def spell(cell: Cell) -> str:
    """Return a cell as it is typed.

    >>> spell((3, 14))
    '3,14'
    """
    return ",".join(map(str, cell))


def spell_metres(cell: Cell, grid: "Grid") -> str:
    """Return the middle of a cell as it is typed with `--metres`."""
    assert grid.frame is not None
    return ",".join(f"{round(float(value), 6) + 0.0:.13g}" for value in grid.frame.to_metres(cell))


def parse_numbers(text: str) -> list[float]:
    """Return the finite numbers in `1,2`, `1 2` or `(1, 2)`, or none if there is anything else."""
    try:
        numbers = [float(part) for part in re.split(r"\s*,\s*|\s+", text.strip(" ()[]"))]
    except ValueError:
        return []
    return numbers if all(map(math.isfinite, numbers)) else []


def _cell_at(point: list[float], given: str, grid: "Grid") -> Cell:
    assert grid.frame is not None
    height, width = grid.shape
    row, col = map(int, grid.frame.to_cell((point[0], point[1])))
    if not (0 <= row < height and 0 <= col < width):
        low, high = spell_metres((height - 1, 0), grid), spell_metres((0, width - 1), grid)
        unit = " metres" * (grid.frame.unit == "m")
        raise InvalidInput(f"{given} is off the map, which runs from {low} to {high}{unit}")
    return row, col


def _way_out(cell: Cell, grid: "Grid", metres: bool) -> str:
    """Name the open cell that is nearest to a wall."""
    if not grid.passable.any() or (near := grid.nearest_open(cell)) is None:
        return ", as every cell is"
    return f": an open cell near it is {spell_metres(near, grid) if metres else spell(near)}"

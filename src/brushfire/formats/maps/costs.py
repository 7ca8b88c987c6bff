"""What the numbers of a map stand for, in every format that is an array of numbers."""

import numbers
import re
from collections.abc import Callable, Iterable

import numpy as np

from brushfire.formats.maps import legend
from brushfire.formats.maps.source import Array, MapFile, bands, option
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

_TRUTH = {"true": 1.0, "false": 0.0}


def as_number(text: str) -> float | None:
    """Return the number that a cell spells, counting TRUE as 1 and FALSE as 0."""
    try:
        return None if "_" in text else float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return _TRUTH.get(text.strip().lower())


def named_walls(walls: object) -> tuple[list[float], str]:
    """Split the `walls` option into its numbers and its other characters.

    >>> named_walls(1), named_walls("100,-1"), named_walls("X*")
    (([1.0], ''), ([100.0, -1.0], ''), ([], 'X*'))
    """
    if isinstance(walls, str):
        walls = re.split(r"[,\s]+", walls)
    values, symbols = [], ""
    for part in walls if isinstance(walls, Iterable) else [walls]:
        if not isinstance(part, str | numbers.Real | np.bool_):
            raise InvalidInput(f"walls must be numbers, such as 1, not {brief(part)}")
        if (value := as_number(str(part))) is None:
            symbols += str(part)
        else:
            values.append(value)
    return values, symbols


def has_only_bits(values: Array) -> bool:
    """Tell whether every value is 0 or 1."""
    parts = (values[band] for band in bands(len(values), values[:1].size))
    return all(((part == 0) | (part == 1)).all() for part in parts)


def interpret(
    file: MapFile,
    values: Array,
    walls: list[float] | None,
    fault: Callable[[str, tuple[int, ...]], InvalidInput],
) -> tuple[Array, Array | None]:
    """Return where a map is passable, and its costs unless all are 1.

    With no `walls`, the numbers are costs, and 0 is a wall. Otherwise 0 is floor unless it is
    named. Infinity is always a wall. `fault` makes the error for a message and a cell.
    """
    if walls is None and has_only_bits(values):
        raise legend.which_is_wall(file)
    walls = [0] if walls is None else walls
    passable = np.empty(values.shape, bool)
    is_uniform = True
    for band in bands(len(values), values[0].size):
        part = values[band]
        is_open = part != np.inf if part.dtype.kind == "f" else np.ones(part.shape, bool)
        for wall in walls:
            is_open &= ~np.isnan(part) if np.isnan(wall) else part != wall
        if (is_bad := is_open & ~(part >= 0)).any():
            first, *rest = np.argwhere(is_bad)[0].tolist()
            value = f"{part[(first, *rest)]:g}"
            remedy = f"if it stands for a wall, say so with {option('walls', value)}"
            raise fault(f"{value} cannot be a cost: {remedy}", (band.start + first, *rest))
        passable[band] = is_open
        is_uniform = is_uniform and not (is_open & (part != 0) & (part != 1)).any()
    if is_uniform:
        return passable, None
    cost = np.empty(values.shape, values.dtype.newbyteorder("="))
    for band in bands(len(values), values[0].size):
        cost[band] = np.where(passable[band] & (values[band] != 0), values[band], 1)
    return passable, cost

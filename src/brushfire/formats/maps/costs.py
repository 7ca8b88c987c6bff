"""What the numbers of a map stand for, in every format that is an array of numbers."""

import math
import numbers
import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from brushfire.formats.maps import legend
from brushfire.formats.maps.source import Array, MapFile, bands
from brushfire.formats.remedies import NeedsOption, Option, Problem
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

_MISSING = ("na", "n/a", "#n/a", "<na>", "null")
_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(_MISSING, math.nan)
_VAST = 1e15  # a number beyond this stands for no data, and is typed to a few digits


def as_number(text: str) -> float | None:
    """Return the number that a cell spells, counting TRUE as 1, FALSE as 0 and NA as NaN."""
    try:
        return None if "_" in text else float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return _WORDS.get(text.strip().lower())


def named(name: str, given: object) -> tuple[list[float], str]:
    """Split the option `walls` or `floor` into its numbers and its other characters.

    >>> named("walls", 1), named("walls", "100,-1"), named("walls", "X*")
    (([1.0], ''), ([100.0, -1.0], ''), ([], 'X*'))
    """
    if isinstance(given, str):
        given = re.split(r"[,\s]+", given)
    values, symbols = [], ""
    for part in given if isinstance(given, Iterable) else [given]:
        if not isinstance(part, str | numbers.Real | np.bool_):
            raise InvalidInput(f"{name} must be numbers, such as 1, not {brief(part)}")
        if (value := as_number(str(part))) is None:
            symbols += str(part)
        else:
            values.append(value)
    return values, symbols


def named_numbers(file: MapFile, name: str, given: object) -> list[float]:
    """Return the numbers in an option, for a format that has nothing else."""
    values, symbols = named(name, given)
    if symbols:
        raise file.error(f"the {name} of this map are numbers, such as 1, not {brief(given)}")
    return values


def matches(values: Array, wanted: Iterable[float]) -> Array:
    """Return where an array holds any of some numbers, once they are cast to its type."""
    found = np.zeros(values.shape, bool)
    with np.errstate(over="ignore", invalid="ignore"):
        for number in wanted:
            if math.isnan(number):
                found |= np.isnan(values)
            elif _VAST < abs(number) < math.inf:
                found |= np.abs(values / np.float64(number) - 1) < 1e-5
            else:
                found |= values == number
    return found


def has_only_bits(values: Array) -> bool:
    """Tell whether every value is 0 or 1."""
    parts = (values[band] for band in bands(len(values), values[:1].size))
    return all(((part == 0) | (part == 1)).all() for part in parts)


def check_bits(file: MapFile, values: Array, named: list[float]) -> None:
    """Refuse a map of 0 and 1 unless one of the two is `named`, or they are said to be costs."""
    if 0 in named or 1 in named or "zero" in file.rules or not has_only_bits(values):
        return
    if not named or (values.min() < values.max() and not any(map(math.isnan, named))):
        raise legend.which_is_wall(file)


def interpret(
    file: MapFile,
    values: Array,
    walls: list[float] | None,
    fault: Callable[[Problem, tuple[int, ...]], InvalidInput],
    floor: Sequence[float] = (),
    absent: Array | None = None,
) -> tuple[Array, Array | None]:
    """Return where a map is passable, and its costs unless all are 1.

    With no `walls`, the numbers are costs and 0 is a wall; but where `floor` names a negative
    number, or one of two bits, all else is wall. With `walls`, 0 is floor unless it is named. The
    rule `zero` overrules both. Infinity is always a wall, as are the cells that are `absent`.
    `fault` makes the error for a problem and a cell.
    """
    zero = file.rules.get("zero", "wall" if walls is None else None)
    closed = [math.inf, *(walls or ()), *[0] * (zero == "wall")]
    plain = [*floor, *[0] * (zero != "free")]  # where these are open, they cost 1
    is_all_else_wall = walls is None and floor and (min(floor) < 0 or has_only_bits(values))
    passable = np.empty(values.shape, bool)
    is_uniform = True
    for band in bands(len(values), values[0].size):
        part = values[band]
        is_open = matches(part, floor)
        if not is_all_else_wall:
            is_open |= ~matches(part, closed)
        if absent is not None:
            is_open &= ~absent[band]
        is_priced = is_open & ~matches(part, plain)
        if (is_bad := is_priced & ~(part >= 0)).any():
            first, *rest = np.argwhere(is_bad)[0].tolist()
            raise fault(_not_a_cost(part[(first, *rest)], walls), (band.start + first, *rest))
        passable[band] = is_open
        is_uniform = is_uniform and not (is_priced & (part != 1)).any()
    if is_uniform:
        return passable, None
    cost = np.empty(values.shape, values.dtype.newbyteorder("="))
    for band in bands(len(values), values[0].size):
        cost[band] = np.where(passable[band] & ~matches(values[band], plain), values[band], 1)
    return passable, cost


def _not_a_cost(number: object, walls: list[float] | None) -> NeedsOption:
    value = str(number).removesuffix(".0")
    all_walls = ",".join([*(str(wall).removesuffix(".0") for wall in walls or ()), value])
    remedy = f": if it stands for a wall, say so with {Option('walls', all_walls)}"
    offers = [Option("walls", value, "cell")]
    if value == "-1":
        offers.append(Option("floor", value, "cell"))
        remedy += f", or if for floor, as in Tiled's CSV, with {offers[-1]}"
    return NeedsOption(f"{value} cannot be a cost", remedy, offers)

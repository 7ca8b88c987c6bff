"""Distances as a byte a cell, for the page to colour."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brushfire.grid import Field
from brushfire.studio.protocol import Message

_MOST_STEPS = 254
_ROWS_IN_CACHE = 32
_ROUNDING = 1e-9


def shade(distances: NDArray[Any], reached: NDArray[np.bool_], unit: float = 1) -> Message:
    """Return each cell's `shade`, with the `range` of the distances, each multiplied by `unit`.

    A shade is 0 where nothing is reached. Otherwise it is 1 more than the `shadeStep`s, rounded
    up, by which the distance exceeds the least. The step is a round number, so that the page can
    show just the cells that lie within a round distance.

    >>> parts = shade(np.array([[0, 3, 12]]), np.ones((1, 3), bool))
    >>> parts["shade"].tolist(), parts["shadeStep"], parts["shadeSteps"]
    ([[1, 61, 241]], 0.05, 240)
    """
    if not reached.any():
        return {"shade": np.zeros(reached.shape, np.uint8), "range": None, "shadeSteps": 1}
    low = distances.min()
    high = distances.max(where=reached, initial=low)
    span = float(high - low) * unit
    step = _round_up((span or 1) / _MOST_STEPS)
    shades = np.empty(reached.shape, np.uint8)
    for top in range(0, len(shades), _ROWS_IN_CACHE):
        steps = np.subtract(distances[top : top + _ROWS_IN_CACHE], low, dtype=np.float64)
        steps *= unit / step
        steps += 2 - _ROUNDING  # the cast rounds down
        shades[top : top + _ROWS_IN_CACHE] = np.minimum(steps, _MOST_STEPS + 1, out=steps)
    shades *= reached
    return {
        "shade": shades,
        "range": [float(low) * unit, float(high) * unit],
        "shadeStep": step,
        "shadeSteps": max(math.ceil(span / step - _ROUNDING), 1),
    }


def shade_field(field: Field, unit: float = 1) -> Message:
    """The same for a field."""
    return shade(field.distances, field.reached, unit)


def _round_up(number: float) -> float:
    power = 10.0 ** math.floor(math.log10(number))
    return next(digit * power for digit in (1, 2, 2.5, 5, 10, 20) if digit * power >= number)

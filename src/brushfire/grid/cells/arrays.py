"""Arrays as users give them, checked, and as they get them back."""

from typing import Any

import numpy as np

from brushfire.grid.cells.layout import Cell
from brushfire.grid.kernels.shared import Array
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput


def read_only(array: Array) -> Array:
    """Return a view that cannot be written to."""
    view = array.view()
    view.flags.writeable = False
    return view


def numbers(name: str, values: Any) -> Array:
    """Return anything array-like as an array of booleans or real numbers, perhaps the same one."""
    if hasattr(values, "filled") and np.ma.is_masked(values):
        raise InvalidInput(f"{name} has masked entries: say what they are with .filled(value)")
    try:
        array = np.asarray(values)
        if array.dtype == object and not any(isinstance(v, str | None) for v in array.flat):
            array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        array = np.array(None)
    if array.dtype.kind not in "biuf":
        raise InvalidInput(f"{name} must be numbers, in rows of one length, not {brief(values)}")
    return array


def checked_arrays(**given: Any) -> tuple[Cell, dict[str, Array]]:
    """Return the arrays that were given, and their shape."""
    arrays = {name: numbers(name, value) for name, value in given.items() if value is not None}
    if not arrays or {"passable", "walls"} <= arrays.keys():
        raise InvalidInput("a grid needs passable= or walls= (not both), or cost=")
    name, first = next(iter(arrays.items()))
    if first.ndim not in (2, 3) or not first.size:
        raise InvalidInput(
            f"{name} must have two or three dimensions and at least one cell, "
            f"not the shape {first.shape}"
        )
    if (costs := arrays.get("cost")) is not None and costs.shape != first.shape:
        raise InvalidInput(f"cost must have the shape of {name}, {first.shape}, not {costs.shape}")
    return first.shape, arrays


def truth(name: str, array: Array) -> Array:
    if array.dtype.kind == "f" and (is_nan := np.isnan(array)).any():
        place = tuple(np.argwhere(is_nan)[0].tolist())
        raise InvalidInput(f"{name} is NaN at {place}: it must be zero or not zero")
    # Bytes, because a boolean array from an image library may hold 255 for true.
    return np.asarray((array.view(np.uint8) if array.dtype == bool else array) != 0)


def one_each(value: Any, count: int) -> Array:
    values = numbers("value", value)
    if values.shape not in ((), (count,)):
        raise InvalidInput(
            f"value must be one value, or one for each of the {count:,} cells, "
            f"not of shape {values.shape}"
        )
    return values if values.ndim else np.full(count, values)

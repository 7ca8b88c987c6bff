"""Cells as NumPy gives them."""

from typing import Any

import numpy as np

from brushfire.runtime.errors import InvalidInput


def zipped(cells: Any, axes: int, name: str) -> Any:
    """Return the cells of `numpy.where`'s result, one a row, and anything else as it is.

    >>> zipped(np.where([[1, 0, 1], [0, 1, 0]]), 2, "cell").tolist()
    [[0, 0], [0, 2], [1, 1]]
    """
    if not (isinstance(cells, tuple) and len(cells) == axes and isinstance(cells[0], np.ndarray)):
        return cells
    if cells[0].ndim != 1 or any(
        not isinstance(part, np.ndarray) or part.shape != cells[0].shape for part in cells
    ):
        return cells
    rows = np.stack(cells, axis=1)
    if len(rows) == axes:
        raise InvalidInput(
            f"a tuple of {axes} arrays of {axes} could be the {name}s {rows.T.tolist()}, or "
            f"numpy.where's way to write {rows.tolist()}: pass a list of {name}s, or "
            "numpy.argwhere(mask) in place of numpy.where(mask)"
        )
    return rows

"""Places for the captions of a picture, where they cover each other and its boxes least."""

import math
from collections.abc import Iterable
from itertools import product

Point = tuple[float, float]

_CELL = 7  # pixels


class Ground:
    """The parts of a picture that are taken.

    >>> ground = Ground()
    >>> [ground.take([(50, 50), (50, 90)], (40, 14)) for _ in range(2)]
    [(50, 50), (50, 90)]
    """

    def __init__(self) -> None:
        self._taken: dict[int, int] = {}  # for each row of cells, a bit for each column

    def take(self, centres: Iterable[Point], size: Point) -> Point:
        """Take a rectangle about the first centre that is free, or else about the freest."""
        best, least = (0.0, 0.0), math.inf
        for centre in centres:
            rows, bits = _cells(centre, size)
            covered = sum((self._taken.get(row, 0) & bits).bit_count() for row in rows)
            if covered < least:
                best, least = centre, covered
            if not covered:
                break
        rows, bits = _cells(best, size)
        for row in rows:
            self._taken[row] = self._taken.get(row, 0) | bits
        return best


def _cells(centre: Point, size: Point) -> tuple[range, int]:
    left, right, top, bottom = (
        max(int((centre[axis] + side * size[axis] / 2) // _CELL), 0)
        for axis, side in product((0, 1), (-1, 1))
    )
    return range(top, bottom + 1), (2 << right) - (1 << left)

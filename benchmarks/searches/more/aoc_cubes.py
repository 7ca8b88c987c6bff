"""Advent of Code: steam around a droplet, in a NumPy array, with a NamedTuple that adds."""
from collections import deque
from typing import Iterator, NamedTuple

import numpy as np


class Vec(NamedTuple):
    x: int
    y: int
    z: int

    def __add__(self, other):
        return Vec(*(a + b for a, b in zip(self, other)))

    def neighbours(self) -> Iterator["Vec"]:
        for d in SIDES:
            yield self + d


SIDES = [Vec(1, 0, 0), Vec(-1, 0, 0), Vec(0, 1, 0), Vec(0, -1, 0), Vec(0, 0, 1), Vec(0, 0, -1)]


def outer_surface(lava: np.ndarray) -> int:
    steam = np.zeros_like(lava, dtype=bool)
    steam[0, 0, 0] = True
    todo = deque([Vec(0, 0, 0)])
    faces = 0
    while todo:
        for n in todo.popleft().neighbours():
            if not all(0 <= v < size for v, size in zip(n, lava.shape)):
                continue
            if lava[n]:
                faces += 1
            elif not steam[n]:
                steam[n] = True
                todo.append(n)
    return faces


if __name__ == "__main__":
    droplet = np.pad(np.random.default_rng(18).random((54, 54, 54)) < 0.45, 1)
    print("Part 1:", sum(np.count_nonzero(np.diff(droplet, axis=axis)) for axis in range(3)))
    print("Part 2:", outer_surface(droplet))

"""Lights Out where the state itself is a NumPy array."""

import numpy as np

start = np.ones((3, 3), dtype=bool)


def moves(grid):
    rows, cols = grid.shape
    for r in range(rows):
        for c in range(cols):
            new = grid.copy()
            new[max(r - 1, 0) : r + 2, c] ^= True
            new[r, max(c - 1, 0) : c + 2] ^= True
            new[r, c] ^= True
            yield new


def key(grid):
    return grid.tobytes()


def goal(grid):
    return not grid.any()

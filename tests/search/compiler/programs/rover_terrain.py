"""A rover on a NumPy height map, with float costs and a Euclidean heuristic."""

import itertools
import math

import numpy as np

ys, xs = np.mgrid[0:45, 0:60]
height = 6 * np.sin(xs / 5.0) * np.cos(ys / 7.0)
blocked = (xs * 7 + ys * 13) % 17 == 0
start, goal = (1, 1), (43, 58)


def moves(pos):
    for step in itertools.product([-1, 0, 1], repeat=2):
        if step == (0, 0):
            continue
        nxt = tuple(p + s for p, s in zip(pos, step))
        if not all(0 <= n < size for n, size in zip(nxt, height.shape)):
            continue
        if not blocked[nxt] and abs(height[nxt] - height[pos]) < 1.1:
            yield nxt


def cost(a, b):
    return math.dist(a, b) + max(0.0, float(height[b] - height[a]))


def heuristic(pos):
    return math.hypot(pos[0] - goal[0], pos[1] - goal[1])

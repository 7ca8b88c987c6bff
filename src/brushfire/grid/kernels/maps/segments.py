"""The nearest of many segments in space, by a tree of boxes."""

import math

import numpy as np

from brushfire.grid.kernels.shared import Array
from brushfire.runtime.intrinsics import at, on_stack, wide
from brushfire.runtime.kernels import Matrix, kernel

LEAF = 4
"""The segments in a leaf."""

_DEEPEST = 64

Point = tuple[float, float, float]


def _to_box(boxes: Array, node: int, point: Point) -> float:
    """Return the square of the distance to a node's box."""
    x = max(max(boxes[at(node), 0] - point[0], point[0] - boxes[at(node), 3]), 0.0)
    y = max(max(boxes[at(node), 1] - point[1], point[1] - boxes[at(node), 4]), 0.0)
    z = max(max(boxes[at(node), 2] - point[2], point[2] - boxes[at(node), 5]), 0.0)
    return float(x * x + y * y + z * z)


def _foot(starts: Array, ends: Array, index: int, point: Point) -> tuple[float, Point]:
    """Return the square of the distance to a segment, and the segment's nearest point."""
    x, y, z = starts[at(index), 0], starts[at(index), 1], starts[at(index), 2]
    dx, dy, dz = ends[at(index), 0] - x, ends[at(index), 1] - y, ends[at(index), 2] - z
    along = (point[0] - x) * dx + (point[1] - y) * dy + (point[2] - z) * dz
    if along > 0:
        share = min(along / (dx * dx + dy * dy + dz * dz), 1.0)
        x, y, z = x + share * dx, y + share * dy, z + share * dz
    dx, dy, dz = point[0] - x, point[1] - y, point[2] - z
    return dx * dx + dy * dy + dz * dz, (x, y, z)


@kernel
def nearest(
    boxes: Matrix[np.float64],
    starts: Matrix[np.float64],
    ends: Matrix[np.float64],
    points: Matrix[np.float64],
    reach: float,
    feet: Matrix[np.float64],
) -> None:
    """Write the nearest point of any segment to each point, or NaN if none is within `reach`.

    Node 1 is the root, and node n holds nodes 2n and 2n + 1. Its box is its least x, y and z and
    then its greatest. The second half of the nodes are the leaves. Points mostly lie side by side,
    so the segment that was nearest to the last one rules out most boxes at once.
    """
    stack, leaves, last = on_stack(_DEEPEST, np.int64), len(boxes) // 2, 0
    for index in range(len(points)):
        point = points[index, 0], points[index, 1], points[index, 2]
        least, best = _foot(starts, ends, last, point)
        if not least <= reach * reach:
            least, best = reach * reach, (math.nan, math.nan, math.nan)
        stack[0], size = 1, 1
        while size:
            size -= 1
            node = wide(stack[at(size)])
            if not _to_box(boxes, node, point) < least:
                continue
            if node < leaves:
                is_second = _to_box(boxes, 2 * node + 1, point) < _to_box(boxes, 2 * node, point)
                nearer = 2 * node + wide(is_second)
                stack[at(size)], stack[at(size + 1)] = nearer ^ 1, nearer
                size += 2
                continue
            first = (node - leaves) * LEAF
            for segment in range(first, min(first + LEAF, len(starts))):
                square, foot = _foot(starts, ends, segment, point)
                if square < least:
                    least, best, last = square, foot, segment
        feet[index, 0], feet[index, 1], feet[index, 2] = best

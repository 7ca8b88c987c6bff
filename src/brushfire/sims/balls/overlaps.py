"""Parting discs that were put on top of each other. Only their centres change."""

import math

import numpy as np
from numpy.typing import NDArray

from brushfire.runtime.kernels import kernel
from brushfire.sims.balls import pairs
from brushfire.sims.balls.buckets import Floats, Pairs
from brushfire.sims.cancelling import stop_if_cancelled

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_HAIR = 1e-9  # of a diameter: a shallower overlap is rounding
_MOST_MARGIN = 0.25  # of a diameter
_PATIENCE = 60  # rounds of pushing that may pass without leaving fewer overlaps
_PAIRS_A_CALL = 2**21


def parted(centres: Floats, radius: float, box: tuple[float, float]) -> Floats:
    """Return centres near these at which no discs overlap. They must fit in rows and columns."""
    centres, margin = centres.copy(), _HAIR
    fewest, patience = math.inf, _PATIENCE
    while len(overlaps := _overlaps(centres, radius)):
        if len(overlaps) < fewest:
            fewest, patience = len(overlaps), _PATIENCE
        elif not (patience := patience - 1):
            return _lined_up(centres, radius, box)
        for start in range(0, len(overlaps), _PAIRS_A_CALL):
            stop_if_cancelled()
            push(centres, overlaps[start : start + _PAIRS_A_CALL], margin, radius, box)
        # Pushes that only just part each pair would take for ever to loosen a heap.
        margin = min(2 * margin, _MOST_MARGIN)
    return centres


@kernel
def push(
    centres: Floats, overlaps: Pairs, margin: float, radius: float, box: tuple[float, float]
) -> None:
    """Push each pair apart along its line of centres, to a gap of `margin` diameters."""
    for pair in overlaps:
        i, j = pair >> np.uint64(32), pair & np.uint64(0xFFFF_FFFF)
        dy, dx = centres[j, 0] - centres[i, 0], centres[j, 1] - centres[i, 1]
        distance = math.sqrt(dy * dy + dx * dx)
        if distance > 2 * radius:  # an earlier push has parted them
            continue
        if distance > radius * _HAIR:
            normal = dy / distance, dx / distance
        else:  # no line of centres: take a direction that differs from pair to pair
            angle = _GOLDEN_ANGLE * float(i + j)
            normal = math.sin(angle), math.cos(angle)
        each = radius * (1 + margin) - distance / 2
        for axis in range(2):
            far = box[axis] - radius
            centres[i, axis] = min(max(centres[i, axis] - each * normal[axis], radius), far)
            centres[j, axis] = min(max(centres[j, axis] + each * normal[axis], radius), far)


def _overlaps(centres: Floats, radius: float) -> Pairs:
    stop_if_cancelled()
    return pairs.find(centres, 2 * radius * (1 - _HAIR), "buckets")[0]


def _lined_up(centres: Floats, radius: float, box: tuple[float, float]) -> Floats:
    """Put in rows the discs that overlap, and in turn those that they then overlap."""
    chosen = np.zeros(len(centres), bool)
    while not chosen[overlapping := _overlaps(centres, radius).view(np.uint32)].all():
        chosen[overlapping] = True
        centres[chosen] = _in_rows(centres[chosen], radius, box)
    return centres


def _in_rows(centres: Floats, radius: float, box: tuple[float, float]) -> Floats:
    """Put each disc in the nearest row that has room, and space out each row."""
    diameter = 2 * radius
    rows, cols = (float(int(side / diameter)) for side in box)
    pitch = box[0] / rows
    downwards = np.argsort(centres[:, 0], kind="stable")
    row_of = np.minimum(centres[downwards, 0] // pitch, rows - 1)
    # Discs `cols` apart in this order are put in different rows, so that no row has too many.
    if cols < len(centres):
        for first in range(int(cols)):
            row_of[first :: int(cols)] = _spaced(row_of[first :: int(cols)], 1, rows - 1)
    placed = np.empty_like(centres)
    placed[downwards, 0] = (row_of + 0.5) * pitch
    for row in np.split(downwards, np.flatnonzero(np.diff(row_of)) + 1):
        across = row[np.argsort(centres[row, 1], kind="stable")]
        placed[across, 1] = _spaced(centres[across, 1], diameter, box[1] - radius)
    return placed.clip(radius, np.subtract(box, radius))


def _spaced(ascending: NDArray[np.float64], gap: float, most: float) -> NDArray[np.float64]:
    """Raise values until they are `gap` apart, and then lower those that this takes past `most`."""
    steps = gap * np.arange(len(ascending))
    raised = np.maximum.accumulate(ascending - steps)
    return np.asarray(np.minimum(raised, most - steps[-1]) + steps)

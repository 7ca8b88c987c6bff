"""One tick of exact motion, in batches between which Ctrl-C is noticed."""

import math

import numpy as np

from brushfire.sims.balls import events, motion, pairs
from brushfire.sims.balls.buckets import LAST_SQUARE, Floats
from brushfire.sims.balls.events import NOBODY, Agenda, Squares
from brushfire.sims.balls.motion import NEVER, Discs
from brushfire.sims.cancelling import stop_if_cancelled

# The sides of squares, in radii. The least leaves a margin for rounding beyond a diameter, and the
# usual one balances the pair tests of slow discs against their crossings.
_LEAST_SIDE, _USUAL_SIDE = 2.02, 4.0
_CROWDED = 64  # pair tests for each look ahead: more than squares of the usual side can hold
_FIT_IN_CACHE = 10_000  # discs
_TESTS_A_CALL = 1_000_000


def advance(
    centres: Floats, velocities: Floats, radius: float, box: tuple[float, float], method: str
) -> tuple[Floats, Floats, int]:
    """Return new centres and velocities, a tick later, and the number of bounces between discs.

    The discs must not overlap.
    """
    count = len(centres)
    if not count:
        return centres, velocities, 0
    # Fast discs that are far apart take long strides, through squares that hold about one each.
    spacing, usual = math.sqrt(box[0] * box[1] / count), _USUAL_SIDE * radius
    side = max(min(spacing, max(motion.mean_speed(velocities), usual)), _LEAST_SIDE * radius)
    if count > _FIT_IN_CACHE:
        order = pairs.bucket_order(centres, side)  # neighbours in the box are neighbours in memory
    else:
        order = np.arange(count, dtype=np.uint32)

    braces, rattles = np.zeros((2, count, 2), np.uint8)
    discs = Discs(np.empty((count, 5)), braces, rattles, np.empty((count, 2)), radius, box)
    motion.launch(discs, order, centres, velocities)
    # To test all pairs is to have one square.
    bounces = _play(discs, side, usual) if method == "buckets" else _play(discs, max(box), max(box))
    centres, velocities = np.empty((count, 2)), np.empty((count, 2))
    motion.land(discs, order, centres, velocities)
    return centres, velocities, bounces


def _play(discs: Discs, side: float, least: float) -> int:
    """Take every event, and count the bounces. Squares shrink towards `least` if discs crowd."""
    squares, agenda = _empty(discs, side)
    now, filed, total = 0.0, 0, 0
    while filed < len(discs.paths) or agenda.times[1] <= 1:
        stop_if_cancelled()
        now, filed, bounces, looks, tests = events.work(
            discs, squares, agenda, now, filed, _TESTS_A_CALL
        )
        total += bounces
        if tests > _CROWDED * looks and squares.side > least:
            squares, agenda = _empty(discs, max(squares.side / 4, least))
            filed = 0
    return total


def _empty(discs: Discs, side: float) -> tuple[Squares, Agenda]:
    count = len(discs.paths)
    rows, cols = (math.ceil(min(length / side, LAST_SQUARE)) for length in discs.box)
    size = 1 << min(2 * count, rows * cols).bit_length()
    stride = cols if rows * cols <= size else pairs.scattering_stride(size)
    heads, links = np.full(size, NOBODY, np.int32), np.empty(count, np.int32)
    homes = np.empty((count, 2), np.int64)
    squares = Squares(heads, links, homes, side, (rows - 1, cols - 1), stride)
    return squares, Agenda(np.full(2 * count, NEVER), np.zeros(2 * count, np.int64))

"""The laws of motion, for kernels: when a disc meets a wall or another disc, and how it bounces.

Time runs from 0 to 1 in a tick. A disc's path changes only when it bounces, and the time of a
meeting is a function of the paths alone. So a run does not depend on who looks for what, or when.

**Jams.** Discs that touch in a chain from one wall to the opposite one would pass a blow to and fro
for ever, in no time. So each disc notes the walls that *brace* it: those it has struck, and those
that brace the discs it has struck, since it last had room to move. One that goes on rattling
between opposite walls is *held* along that axis for the rest of the tick. That part of its velocity
is put by, and along that axis it is as firm as the walls behind it.
"""

import math
from typing import NamedTuple

import numpy as np

from brushfire.runtime.kernels import Matrix, kernel
from brushfire.sims.balls.buckets import Floats, Indices

NEVER = math.inf
PLACE, VELOCITY, SINCE = 0, 2, 4  # the first two have a column for each axis

_GLANCE = 1e-12  # discs that close at this share of their speeds do so only by rounding
_ROOM = 1e-5  # in radii: a longer flight than this is no rattle
_MOST_RATTLES = 32
_NEAR_WALL, _FAR_WALL, _BOTH_WALLS = 1, 2, 3


class Discs(NamedTuple):
    """The discs in the course of a tick."""

    paths: Floats  # (n, 5): each disc's PLACE at the time SINCE, and its VELOCITY from then on
    braces: Matrix[np.uint8]  # (n, 2): for each axis, the walls that brace the disc
    rattles: Matrix[np.uint8]  # (n, 2): its bounces while both did
    put_by: Floats  # (n, 2): the velocity along each axis on which it is held
    radius: float
    box: tuple[float, float]


@kernel
def mean_speed(velocities: Floats) -> float:
    """Return the mean speed of one disc or more."""
    total = 0.0
    for i in range(len(velocities)):
        total += math.sqrt(velocities[i, 0] ** 2 + velocities[i, 1] ** 2)
    return total / len(velocities)


@kernel
def launch(discs: Discs, order: Indices, centres: Floats, velocities: Floats) -> None:
    """Begin each disc's path. Disc `i` is row `order[i]` of the arrays."""
    for i in range(len(order)):
        for axis in range(2):
            discs.paths[i, PLACE + axis] = centres[order[i], axis]
            discs.paths[i, VELOCITY + axis] = velocities[order[i], axis]
        discs.paths[i, SINCE] = 0.0


@kernel
def land(discs: Discs, order: Indices, centres: Floats, velocities: Floats) -> None:
    """Write each disc's centre and velocity at the end of the tick."""
    for i in range(len(order)):
        for axis in range(2):
            centres[order[i], axis] = _inside(discs, axis, place(discs.paths, i, axis, 1.0))
            if _is_held(discs, i, axis):
                velocities[order[i], axis] = discs.put_by[i, axis]
            else:
                velocities[order[i], axis] = discs.paths[i, VELOCITY + axis]


def place(paths: Floats, i: int, axis: int, time: float) -> float:
    """Return where along an axis a disc is at `time`."""
    return float(paths[i, PLACE + axis] + paths[i, VELOCITY + axis] * (time - paths[i, SINCE]))


def arrival(paths: Floats, i: int, axis: int, low: float, high: float) -> float:
    """Return when a disc's centre reaches `low` or `high`, whichever it is heading for."""
    velocity = float(paths[i, VELOCITY + axis])
    if velocity == 0:
        return NEVER
    way = (high if velocity > 0 else low) - float(paths[i, PLACE + axis])
    return float(paths[i, SINCE]) + max(way / velocity, 0.0)


def meeting(discs: Discs, i: int, j: int) -> float:
    """Return when two discs touch while closing. A time after this tick may be given as `NEVER`."""
    paths, reach = discs.paths, 2 * discs.radius
    start = float(max(paths[i, SINCE], paths[j, SINCE]))
    dy = place(paths, j, 0, start) - place(paths, i, 0, start)
    dx = place(paths, j, 1, start) - place(paths, i, 1, start)
    vy = float(paths[i, VELOCITY] - paths[j, VELOCITY])
    vx = float(paths[i, VELOCITY + 1] - paths[j, VELOCITY + 1])
    closing = dy * vy + dx * vx
    # The square of the distance never falls faster than at first. Nearly every pair ends here.
    if dy * dy + dx * dx - 2 * closing * (1 - start) > reach * reach:
        return NEVER
    speed = math.sqrt(vy * vy + vx * vx)
    if closing <= 0 or speed == 0:
        return NEVER
    # Seen from j, i flies along a line. Unlike the usual quadratic, this is accurate from afar.
    to_nearest, miss = closing / speed, abs(dy * vx - dx * vy) / speed
    if miss >= reach:
        return NEVER
    half_chord = math.sqrt((reach - miss) * (reach + miss))
    if speed * min(half_chord, to_nearest) <= _GLANCE * reach * (_pace(paths, i) + _pace(paths, j)):
        return NEVER
    return start + max(to_nearest - half_chord, 0.0) / speed


def bounce_off_wall(discs: Discs, i: int, axis: int, time: float) -> None:
    """Reflect a disc from the wall that it reaches at `time`."""
    _fly(discs, i, time)
    velocity = discs.paths[i, VELOCITY + axis]
    discs.paths[i, VELOCITY + axis] = -velocity
    discs.braces[i, axis] |= _FAR_WALL if velocity > 0 else _NEAR_WALL
    _rattle(discs, i, axis)


def bounce_apart(discs: Discs, i: int, j: int, time: float) -> bool:
    """Bounce two discs that touch at `time`, and return whether they were still closing.

    Unless one is held, they exchange their velocities along the line of centres.
    """
    paths = discs.paths
    _fly(discs, i, time)
    _fly(discs, j, time)
    dy, dx = paths[j, PLACE] - paths[i, PLACE], paths[j, PLACE + 1] - paths[i, PLACE + 1]
    distance = math.sqrt(dy * dy + dx * dx)
    if distance == 0:
        return False
    normal = dy / distance, dx / distance
    closing = give = 0.0
    for axis in range(2):
        closing += (paths[i, VELOCITY + axis] - paths[j, VELOCITY + axis]) * normal[axis]
        give += (_freedom(discs, i, axis) + _freedom(discs, j, axis)) * normal[axis] ** 2
    if closing <= 0 or give == 0:
        return False
    for axis in range(2):
        impulse = 2 * closing / give * normal[axis]
        paths[i, VELOCITY + axis] -= impulse * _freedom(discs, i, axis)
        paths[j, VELOCITY + axis] += impulse * _freedom(discs, j, axis)
        discs.braces[i, axis] = discs.braces[j, axis] = (
            discs.braces[i, axis] | discs.braces[j, axis]
        )
        _rattle(discs, i, axis)
        _rattle(discs, j, axis)
    return True


def _fly(discs: Discs, i: int, time: float) -> None:
    """Bring a disc to `time`. If it had room on the way, nothing braces it any more."""
    paths = discs.paths
    had_room = _pace(paths, i) * (time - paths[i, SINCE]) > _ROOM * discs.radius
    for axis in range(2):
        paths[i, PLACE + axis] = _inside(discs, axis, place(paths, i, axis, time))
        if had_room and not _is_held(discs, i, axis):
            discs.braces[i, axis] = discs.rattles[i, axis] = 0
    paths[i, SINCE] = time


def _rattle(discs: Discs, i: int, axis: int) -> None:
    """Count a bounce between opposite walls, and hold the disc if it is one too many."""
    if discs.braces[i, axis] == _BOTH_WALLS and not _is_held(discs, i, axis):
        discs.rattles[i, axis] += 1
        if _is_held(discs, i, axis):
            discs.put_by[i, axis] = discs.paths[i, VELOCITY + axis]
            discs.paths[i, VELOCITY + axis] = 0.0


def _is_held(discs: Discs, i: int, axis: int) -> bool:
    return bool(discs.rattles[i, axis] == _MOST_RATTLES)


def _freedom(discs: Discs, i: int, axis: int) -> float:
    """Return the inverse of a disc's mass along an axis."""
    return 0.0 if _is_held(discs, i, axis) else 1.0


def _pace(paths: Floats, i: int) -> float:
    """Return a disc's speed, or up to √2 times that."""
    return float(abs(paths[i, VELOCITY]) + abs(paths[i, VELOCITY + 1]))


def _inside(discs: Discs, axis: int, centre: float) -> float:
    """Undo the rounding that would leave a disc in a wall."""
    return min(max(centre, discs.radius), discs.box[axis] - discs.radius)

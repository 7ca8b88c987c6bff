"""Kernels that move equal discs and bounce them. Neither changes the kinetic energy."""

import math

import numpy as np

from brushfire.runtime.kernels import kernel
from brushfire.sims.balls.buckets import Floats, Pairs

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_CLEAR = 1 + 1e-9  # discs are parted by a hair more than they need, so that they no longer touch


@kernel
def fly(
    centres: Floats, velocities: Floats, time: float, radius: float, box: tuple[float, float]
) -> None:
    """Move for `time`. A path is folded at each wall that it meets, so no disc ends up in one."""
    for i in range(len(centres)):
        for axis in range(2):
            room = box[axis] - 2 * radius
            place = centres[i, axis] + velocities[i, axis] * time
            if not radius <= place <= box[axis] - radius:
                along = (place - radius) % (2 * room)
                if along > room:
                    along = 2 * room - along
                    velocities[i, axis] = -velocities[i, axis]
                place = min(radius + along, box[axis] - radius)
            centres[i, axis] = place


@kernel
def collide(
    centres: Floats, velocities: Floats, pairs: Pairs, radius: float, box: tuple[float, float]
) -> int:
    """Resolve pairs one at a time, and return how many bounced.

    Discs exchange their velocities along the line of centres only if they are closing: doing so
    to a pair that is already parting is what makes discs stick. Any overlap is then pushed apart.
    """
    bounces = 0
    for pair in pairs:
        i, j = pair >> np.uint64(32), pair & np.uint64(0xFFFF_FFFF)
        dy, dx = centres[j, 0] - centres[i, 0], centres[j, 1] - centres[i, 1]
        distance = math.sqrt(dy * dy + dx * dx)
        if distance > 2 * radius:  # an earlier push has parted them
            continue
        if distance > radius * 1e-12:
            normal = dy / distance, dx / distance
        else:  # no line of centres: take a direction that differs from pair to pair
            angle = _GOLDEN_ANGLE * float(i + j)
            normal = math.sin(angle), math.cos(angle)
        closing = 0.0
        for axis in range(2):
            closing += (velocities[i, axis] - velocities[j, axis]) * normal[axis]
        closing = max(closing, 0.0)
        bounces += 1 if closing > 0 else 0
        push = radius * _CLEAR - distance / 2
        for axis in range(2):
            velocities[i, axis] -= closing * normal[axis]
            velocities[j, axis] += closing * normal[axis]
            far = box[axis] - radius
            centres[i, axis] = min(max(centres[i, axis] - push * normal[axis], radius), far)
            centres[j, axis] = min(max(centres[j, axis] + push * normal[axis], radius), far)
    return bounces


@kernel
def top_speed(velocities: Floats) -> float:
    """Return the speed of the fastest disc."""
    most = 0.0
    for i in range(len(velocities)):
        most = max(most, velocities[i, 0] ** 2 + velocities[i, 1] ** 2)
    return math.sqrt(most)

"""Slow, obvious Life and collision tests."""

from collections import Counter
from itertools import combinations, product


def life_step(alive, birth, survival, edges="open", shape=None):
    """Return the next set of live cells. A side of 0 in `shape` has no end."""
    height, width = shape or (0, 0)
    neighbours = Counter()
    for (row, col), down, right in product(alive, (-1, 0, 1), (-1, 0, 1)):
        if down or right:
            row, col = row + down, col + right
            if edges == "wrap":
                row, col = row % height if height else row, col % width if width else col
            if (not height or 0 <= row < height) and (not width or 0 <= col < width):
                neighbours[row, col] += 1
    cells = product(range(height), range(width)) if 0 in birth else {*alive, *neighbours}
    return {cell for cell in cells if neighbours[cell] in (survival if cell in alive else birth)}


def touching_discs(centres, radius):
    """Return each pair of indices whose discs touch, in order."""
    reach = 2 * radius
    return [
        [i, j]
        for (i, (y, x)), (j, (v, u)) in combinations(enumerate(centres), 2)
        if (y - v) * (y - v) + (x - u) * (x - u) <= reach * reach
    ]


def bounce_discs(discs, radius, box):
    """Advance `[position, velocity]` pairs of complex numbers by one tick of slow motion."""

    def reflect(place, speed, side):
        if place < radius:
            return 2 * radius - place, -speed
        return (2 * (side - radius) - place, -speed) if place > side - radius else (place, speed)

    def inside(place):
        y = min(max(place.real, radius), box[0] - radius)
        return complex(y, min(max(place.imag, radius), box[1] - radius))

    for disc in discs:
        place, velocity = disc[0] + disc[1], disc[1]
        y, down = reflect(place.real, velocity.real, box[0])
        x, right = reflect(place.imag, velocity.imag, box[1])
        disc[:] = complex(y, x), complex(down, right)
    for i, j in touching_discs([(place.real, place.imag) for place, _ in discs], radius):
        (a, u), (b, v) = discs[i], discs[j]
        if abs(b - a) <= 2 * radius:
            line = (b - a) / abs(b - a)
            exchange = max(((u - v) / line).real, 0) * line
            push = (radius * (1 + 1e-9) - abs(b - a) / 2) * line
            discs[i], discs[j] = [inside(a - push), u - exchange], [inside(b + push), v + exchange]

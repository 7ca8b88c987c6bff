"""Slow, obvious pursuit and fire. A map is a list of rows of costs, with 0 for a wall."""

import math
from fractions import Fraction

SIDES = [(-1, 0), (1, 0), (0, -1), (0, 1)]
CORNERS = [(-1, -1), (-1, 1), (1, -1), (1, 1)]


def floor_beside(costs, cell, offsets, wrap):
    height, width = len(costs), len(costs[0])
    found = set()
    for down, across in offsets:
        row, col = cell[0] + down, cell[1] + across
        if wrap:
            row, col = row % height, col % width
        if 0 <= row < height and 0 <= col < width and costs[row][col] and (row, col) != cell:
            found.add((row, col))
    return found


def four_way_distances(costs, starts, wrap, toward=False):
    """Relax every step until nothing improves. `starts` maps cells to their first values."""
    known, changed = dict(starts), list(starts)
    while changed:
        cell = changed.pop(0)
        for other in floor_beside(costs, cell, SIDES, wrap):
            row, col = cell if toward else other
            if known[cell] + costs[row][col] < known.get(other, math.inf):
                known[other] = known[cell] + costs[row][col]
                changed.append(other)
    return known


def cells_with_least(cells, value):
    least = min(map(value, cells))
    return {cell for cell in cells if value(cell) == least}


def zombie_choices(costs, humans, wrap=False, sight=None):
    """Return a function from a zombie's cell to the cells that it may be in after one move."""
    scent = four_way_distances(costs, dict.fromkeys(humans, 0), wrap, toward=True)

    def choices(cell):
        if cell not in scent or scent[cell] == 0 or (sight is not None and scent[cell] > sight):
            return {cell}
        beside = floor_beside(costs, cell, SIDES, wrap)
        return cells_with_least(beside, lambda to: costs[to[0]][to[1]] + scent[to])

    return choices


def human_choices(costs, zombies, wrap=False, sight=None, flee=None, exits=(), zombie_speed=1):
    """The same for a human. Give exact fractions, so that ties are ties."""
    threat = four_way_distances(costs, dict.fromkeys(zombies, 0), wrap)
    way_out = four_way_distances(costs, dict.fromkeys(exits, 0), wrap, toward=True)
    starts = {cell: -Fraction(str(flee or 0)) * distance for cell, distance in threat.items()}
    flight = four_way_distances(costs, starts, wrap, toward=True) if flee else {}

    def danger(cell):
        return threat.get(cell, math.inf)

    def is_sensed(cell):
        return sight is None or danger(cell) <= sight

    def is_safe(cell):
        return danger(cell) - costs[cell[0]][cell[1]] >= zombie_speed or not is_sensed(cell)

    def downhill(cell, is_allowed, value):
        beside = filter(is_allowed, floor_beside(costs, cell, SIDES + CORNERS, wrap))
        return [to for to in beside if not is_allowed(cell) or value(to) < value(cell)]

    def choices(cell):
        if cell in exits:
            return {cell}
        if nearer := downhill(
            cell, lambda c: c in exits or (c in way_out and is_safe(c)), way_out.get
        ):
            return cells_with_least(nearer, lambda to: costs[to[0]][to[1]] + way_out[to])
        if not is_sensed(cell):
            return {cell}
        if flee:
            if lower := downhill(cell, is_safe, lambda c: flight.get(c, -math.inf)):
                return cells_with_least(lower, lambda c: flight.get(c, -math.inf))
            if is_safe(cell):
                return {cell}
        farther = downhill(cell, lambda _: True, lambda c: -danger(c))
        return cells_with_least(farther, lambda c: -danger(c)) if farther else {cell}

    return choices


def ends_of_a_walk(costs, cell, stamina, choices):
    """Return every (cell, stamina) in which an agent may end a half step."""
    if stamina < 1:
        return {(cell, stamina)}
    if choices(cell) == {cell}:
        return {(cell, 0)}
    return {
        end
        for to in choices(cell)
        for end in ends_of_a_walk(costs, to, stamina - costs[to[0]][to[1]], choices)
    }


def fire_history(costs, ignitions, ticks, neighbours=4, wind=(0, 0), wrap=False, cuts=None):
    """Return the burning cells at each tick, and when each cell was lit.

    `cuts` maps a tick to the cells that are cleared at its end.
    """
    costs = [list(row) for row in costs]
    delays = {}
    for step in (SIDES + CORNERS)[:neighbours]:
        along = (wind[0] * step[0] + wind[1] * step[1]) / math.hypot(*step)
        delays[step] = round((1 + math.hypot(*wind) - along) * 1024) / 1024
    lit, history = dict.fromkeys(ignitions, 0), []
    for tick in range(ticks + 1):
        for cell, began in list(lit.items()):
            for step, delay in delays.items():
                time = began + max(costs[cell[0]][cell[1]], 1) * delay
                if costs[cell[0]][cell[1]] and tick - 1 < time <= tick:
                    for other in floor_beside(costs, cell, [step], wrap):
                        lit[other] = min(lit.get(other, math.inf), time)
        for row, col in (cuts or {}).get(tick, ()):
            costs[row][col] = 0
        history.append(
            {
                (row, col)
                for (row, col), began in lit.items()
                if costs[row][col] and tick < began + max(costs[row][col], 1) * max(delays.values())
            }
        )
    return history, lit

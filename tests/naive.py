"""Slow, obvious oracles. They share no code with the package."""

import heapq
import itertools
import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, pairwise, product

# Searches over states


def breadth_layers(start, moves, key=lambda state: state):
    layers, seen = [[start]], {key(start)}
    while True:
        layer = []
        for state in layers[-1]:
            for after in moves(state):
                if key(after) not in seen:
                    seen.add(key(after))
                    layer.append(after)
        if not layer:
            return layers
        layers.append(layer)


def path_cost(path, cost):
    return sum(Fraction(cost(*move)) if cost else 1 for move in pairwise(path))


def ordered_solutions(start, moves, is_goal, cost=None, shortest=False, max_moves=None):
    """Walk every path in the order of the moves, and sort stably by cost and length."""

    def walk(path):
        if is_goal(path[-1]):
            yield path
        elif max_moves is None or len(path) <= max_moves:
            for after in dict.fromkeys(moves(path[-1])):
                if after not in path:
                    yield from walk([*path, after])

    paths = sorted(walk([start]), key=lambda path: (path_cost(path, cost), len(path)))
    best = [path for path in paths if path_cost(path, cost) == path_cost(paths[0], cost)]
    return best if shortest else paths


def least_costs(start, moves, cost):
    """Relax every move until nothing improves."""
    least, changed = {start: 0}, True
    while changed:
        changed = False
        for state in list(least):
            for after in moves(state):
                offer = least[state] + Fraction(cost(state, after)) if after != state else None
                if offer is not None and (after not in least or offer < least[after]):
                    least[after], changed = offer, True
    return least


# Counting paths


def simple_path_lengths(successors, is_goal):
    """List the length of every path from vertex 0 that repeats nothing and ends at a goal."""

    def extend(path):
        if is_goal[path[-1]]:
            return [len(path) - 1]
        afters = [after for after in successors[path[-1]] if after not in path]
        return [length for after in afters for length in extend([*path, after])]

    return extend([0])


def course_field(height, width, walls, sources):
    """Lower every floor cell to one more than its lowest neighbour, until nothing changes."""
    far = height * width
    cells = [(row, col) for row in range(height) for col in range(width)]
    value = {cell: 0 if cell in sources else far for cell in cells}
    before = None
    while value != before:
        before = dict(value)
        for row, col in set(cells) - set(walls):
            for beside in (row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1):
                value[row, col] = min(value[row, col], value.get(beside, far) + 1)
    return [[value[row, col] for col in range(width)] for row in range(height)]


# Puzzles


def puzzle_depths(start, moves):
    """Return each reachable state's number of moves from the start."""
    depths, queue = {start: 0}, [start]
    for state in queue:
        for after in moves(state):
            if after not in depths:
                depths[after] = depths[state] + 1
                queue.append(after)
    return depths


def jug_moves(levels, capacities, tap):
    """Pour a unit at a time until nothing more will go."""
    for source in range(len(levels)):
        for target in range(len(levels)):
            after = list(levels)
            while source != target and after[source] and after[target] < capacities[target]:
                after[source] -= 1
                after[target] += 1
            yield tuple(after)
        if tap:
            yield (*levels[:source], 0, *levels[source + 1 :])
            yield (*levels[:source], capacities[source], *levels[source + 1 :])


def sliding_moves(tiles, width):
    blank = tiles.index(0)
    for cell, tile in enumerate(tiles):
        if abs(cell // width - blank // width) + abs(cell % width - blank % width) == 1:
            yield tuple({0: tile, tile: 0}.get(other, other) for other in tiles)


def block_moves(rows, straight):
    """Yield the boards, as tuples of strings, that moving one lettered block can give."""
    board = {(r, c): letter for r, row in enumerate(rows) for c, letter in enumerate(row)}
    for letter in set(board.values()) - set(".#"):
        home = frozenset(cell for cell in board if board[cell] == letter)
        ways = [(0, 1), (0, -1), (1, 0), (-1, 0)]
        if straight:
            ways = ways[:2] if len({r for r, _ in home}) == 1 else ways[2:]

        def nudges(cells, letter=letter, ways=ways):
            for down, right in ways:
                moved = frozenset((r + down, c + right) for r, c in cells)
                if all(board.get(cell) in (".", letter) for cell in moved):
                    yield moved

        for cells in puzzle_depths(home, nudges).keys() - {home}:
            after = board | dict.fromkeys(home, ".") | dict.fromkeys(cells, letter)
            yield tuple("".join(after[r, c] for c in range(len(rows[0]))) for r in range(len(rows)))


CUBE_NORMALS = {
    "R": (1, 0, 0),
    "L": (-1, 0, 0),
    "U": (0, 1, 0),
    "D": (0, -1, 0),
    "F": (0, 0, 1),
    "B": (0, 0, -1),
}


def cube_is_solved(turns):
    """Turn the 24 stickers of a cube in space, and say whether each face is of one colour."""

    def dot(a, b):
        return sum(p * q for p, q in zip(a, b, strict=True))

    def clockwise(v, axis):
        cross = [v[i - 2] * axis[i - 1] - v[i - 1] * axis[i - 2] for i in range(3)]
        return tuple(cross[i] + axis[i] * dot(v, axis) for i in range(3))

    corners = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
    stickers = [(c, n, n) for c in corners for n in CUBE_NORMALS.values() if dot(c, n) > 0]
    for turn in turns:
        axis = CUBE_NORMALS[{"x": "R", "y": "U", "z": "F"}.get(turn[0], turn[0])]
        for _ in range({"": 1, "2": 2, "'": 3}[turn[1:]]):
            stickers = [
                (clockwise(corner, axis), clockwise(facing, axis), colour)
                if turn[0] in "xyz" or dot(corner, axis) > 0
                else (corner, facing, colour)
                for corner, facing, colour in stickers
            ]
    return len({(facing, colour) for _, facing, colour in stickers}) == 6


# Grids


@dataclass
class World:
    shape: tuple
    cost: dict  # of the open cells only
    moves: object = 4
    diagonal: float = math.sqrt(2)
    corners: str = "strict"
    wrap: object = False
    spacing: tuple | None = None
    step_cost: str = "entered"
    zero: str = "wall"
    steps: dict | None = None  # an array of the whole shape for some offsets

    @property
    def wraps(self):
        return self.wrap if isinstance(self.wrap, tuple) else (self.wrap,) * len(self.shape)


def grid_cells(shape):
    return list(itertools.product(*map(range, shape)))


def grid_shift(world, cell, offset):
    moved = tuple(a + b for a, b in zip(cell, offset, strict=True))
    if not world.wrap:
        return moved
    axes = zip(moved, world.shape, world.wraps, strict=True)
    return tuple(a % n if wraps else a for a, n, wraps in axes)


def grid_span(world, start, end):
    """Return the straight distance between two centres, with no regard to wrapping."""

    def place(cell):
        if world.moves == "hex":
            cell = cell[0] * math.sqrt(3) / 2, cell[1] + cell[0] % 2 / 2
        return [a * size for a, size in zip(cell, world.spacing or (1, 1, 1), strict=False)]

    return math.dist(place(start), place(end))


def grid_gap(world, start, end):
    """Return the straight distance between two centres, the short way round."""
    laps = [
        (-n, 0, n) if wraps else (0,) for n, wraps in zip(world.shape, world.wraps, strict=True)
    ]
    ends = (tuple(map(sum, zip(end, lap, strict=True))) for lap in itertools.product(*laps))
    return min(grid_span(world, start, each) for each in ends)


def grid_offsets(world, cell):
    """Yield each offset, its length, and whether corners matter to it."""

    def span(offset):
        if not world.spacing:
            return 1 if world.moves == "hex" else math.hypot(*offset)
        return round(grid_span(world, cell, tuple(map(sum, zip(cell, offset, strict=True)))), 14)

    if world.moves == "hex":
        side = 1 if cell[0] % 2 else -1
        for offset in [(0, 1), (0, -1), (1, 0), (-1, 0), (1, side), (-1, side)]:
            yield offset, span(offset), False
    elif isinstance(world.moves, int):
        lengths = {1: 1, 2: world.diagonal, 3: 3 ** math.log2(world.diagonal)}
        for offset in itertools.product((-1, 0, 1), repeat=len(cell)):
            axes = sum(map(abs, offset))
            if axes == 1 or (axes and world.moves in (8, 16, 26)):
                yield offset, span(offset) if world.spacing else lengths[axes], axes > 1
        for offset in itertools.product((-2, -1, 1, 2), repeat=2) if world.moves == 16 else ():
            passed = [tuple(round(d * share) for d in offset) for share in (0.4, 0.6)]
            is_clear = all(grid_shift(world, cell, part) in world.cost for part in passed)
            if abs(offset[0]) != abs(offset[1]) and is_clear:
                yield offset, span(offset), False
    elif isinstance(world.moves, dict):
        for offset, length in world.moves.items():
            yield offset, length, False
    else:
        for offset in world.moves:
            yield offset, span(offset), False


def grid_steps(world):
    """Return every legal step as (from, to, offset, cost)."""
    steps = []
    for cell in world.cost:
        for offset, length, has_corners in grid_offsets(world, cell):
            end = grid_shift(world, cell, offset)
            if end not in world.cost:
                continue
            if has_corners and world.corners != "free":
                parts = set(itertools.product(*[(0, d) for d in offset])) - {offset}
                clear = [grid_shift(world, cell, p) in world.cost for p in parts if any(p)]
                if not (all(clear) if world.corners == "strict" else any(clear)):
                    continue
            length = int(length) if length == int(length) else length
            mean = (world.cost[cell] + world.cost[end]) / 2
            price = mean if world.step_cost == "mean" else world.cost[end]
            factor = world.steps[offset][cell].item() if offset in (world.steps or ()) else 1
            if factor < math.inf:
                steps.append((cell, end, offset, length * factor * price))
    return steps


def grid_dijkstra(world, sources, starts=None, limit=None, toward=False):
    """Return the distance of each reached cell."""
    return _spread(_neighbours(world, toward), _seeds(world, sources, starts), limit)


def grid_nearest(world, sources, starts=None, limit=None, toward=False):
    """Return the lowest index among each reached cell's nearest sources, by a field for each."""
    neighbours, nearest = _neighbours(world, toward), {}
    best = grid_dijkstra(world, sources, starts, limit, toward)
    for index, source in enumerate(sources):
        own = _spread(neighbours, _seeds(world, [source], [starts[index] if starts else 0]), limit)
        for cell, distance in own.items():
            if distance <= best[cell] + 1e-10:
                nearest.setdefault(cell, index)
    return nearest


def _neighbours(world, toward):
    neighbours = {cell: [] for cell in world.cost}
    for start, end, _, cost in grid_steps(world):
        neighbours[end if toward else start].append((start if toward else end, cost))
    return neighbours


def _seeds(world, sources, starts):
    pairs = zip(starts or [0] * len(sources), sources, strict=True)
    return sorted((start, cell) for start, cell in pairs if cell in world.cost)


def _spread(neighbours, heap, limit):
    distances = {}
    while heap:
        distance, cell = heapq.heappop(heap)
        if cell not in distances and (limit is None or distance <= limit + 1e-10):
            distances[cell] = distance
            for other, cost in neighbours[cell]:
                heapq.heappush(heap, (distance + cost, other))
    return distances


def grid_walk_cost(steps, cells):
    """Return what a walk costs. It is a KeyError if a step is not legal."""
    cheapest = {}
    for start, end, _, cost in steps:
        cheapest[start, end] = min(cost, cheapest.get((start, end), math.inf))
    return sum(cheapest[pair] for pair in itertools.pairwise(cells))


def grid_leg(world, start, end):
    """Return the cost of a straight leg between two centres, or None if it may not be walked."""
    offset = [b - a for a, b in zip(start, end, strict=True)]
    for axis, (side, wraps) in enumerate(zip(world.shape, world.wraps, strict=True)):
        if wraps and 2 * abs(offset[axis]) > side:
            offset[axis] -= side if offset[axis] > 0 else -side
    ticks = 4 * max(abs(offset[0]), 1) * max(abs(offset[1]), 1)
    cuts = {(2 * n + 1) * ticks // (2 * abs(d)) for d in offset for n in range(abs(d))}
    pieces = list(itertools.pairwise(sorted({0, ticks, *cuts})))
    places = [tuple((d * (a + b) + ticks) // (2 * ticks) for d in offset) for a, b in pieces]
    costs = [world.cost.get(grid_shift(world, start, place)) for place in places]
    for (row, col), (next_row, next_col) in itertools.pairwise(places):
        if row != next_row and col != next_col:
            sides = [(row, next_col), (next_row, col)]
            clear = sum(grid_shift(world, start, side) in world.cost for side in sides)
            if clear < {"strict": 2, "one": 1, "free": 0}[world.corners]:
                return None
    if None in costs:
        return None
    mean = sum(cost * (b - a) for cost, (a, b) in zip(costs, pieces, strict=True)) / ticks
    return mean * grid_span(world, (0, 0), offset)


def grid_straight_distances(world, starts):
    """Return, for each start, the least cost of legs to each cell, by trying every leg."""
    neighbours = {cell: [] for cell in world.cost}
    for a, b in itertools.combinations(world.cost, 2):
        if (cost := grid_leg(world, a, b)) is not None:
            neighbours[a].append((b, cost))
            neighbours[b].append((a, cost))
    return [_spread(neighbours, [(0, start)], None) for start in starts]


def grid_regions(world):
    """Return each open cell's region, numbered in the order of their first cells."""
    joined = {cell: set() for cell in world.cost}
    for start, end, _, _ in grid_steps(world):
        joined[start].add(end)
        joined[end].add(start)
    regions, numbers = {}, itertools.count()
    for first in sorted(world.cost):
        if first not in regions:
            number, stack = next(numbers), [first]
            while stack:
                cell = stack.pop()
                regions[cell] = number
                stack += joined[cell] - regions.keys()
    return regions


def grid_clearance(world, border=False):
    """Return the straight distance from each cell to the nearest wall, by trying every wall."""
    cells = grid_cells(world.shape)
    walls = [cell for cell in cells if cell not in world.cost]
    axes = list(zip(world.shape, world.wraps, strict=True))
    if border:
        lines = [range(n) if wraps else range(-1, n + 1) for n, wraps in axes]
        walls += set(itertools.product(*lines)) - set(cells)
    shifts = list(itertools.product(*[(-n, 0, n) if wraps else (0,) for n, wraps in axes]))
    walls = [tuple(map(sum, zip(w, shift, strict=True))) for w in walls for shift in shifts]
    return {
        cell: min((grid_span(world, cell, wall) for wall in walls), default=math.inf)
        for cell in cells
    }


# Map formats


def text_map_costs(text):
    """Each cell's cost in a text map, 0 in a wall."""
    rows = [row.rstrip() for row in text.splitlines()]
    width = max(len(row) for row in rows)
    return [
        [0 if char == "#" else int(char) if char.isdigit() else 1 for char in row.ljust(width)]
        for row in rows
    ]


def movingai_passable(text):
    return [[char in ".GS" for char in row] for row in text.splitlines()[4:]]


def trinary_state(grey, negate, free_thresh, occupied_thresh):
    occupancy = grey / 255 if negate else 1 - grey / 255
    if occupancy >= occupied_thresh:
        return "occupied"
    return "free" if occupancy <= free_thresh else "unknown"


# Pursuit and wildfire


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


# Life and balls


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


def bounce_discs(centres, velocities, radius, box, time):
    """Return the centres and velocities after `time`, and the number of bounces between discs.

    Every disc is moved to each event, which is the first among all walls and all pairs.
    """
    places, moves = ([complex(*pair) for pair in pairs] for pairs in (centres, velocities))
    bounces = 0

    def events():
        yield time, "end", 0, 0
        for i, (axis, side) in product(range(len(places)), zip((1, 1j), box, strict=True)):
            if speed := (moves[i] / axis).real:
                wall = side - radius if speed > 0 else radius
                yield (wall - (places[i] / axis).real) / speed, "wall", i, axis
        for i, j in combinations(range(len(places)), 2):
            apart, drift = places[j] - places[i], moves[j] - moves[i]
            a, b = abs(drift) ** 2, (apart * drift.conjugate()).real
            discriminant = b * b - a * (abs(apart) ** 2 - 4 * radius**2)
            if b < 0 < discriminant:
                yield (-b - discriminant**0.5) / a, "pair", i, j

    while True:
        wait, kind, i, other = min(events(), key=lambda event: event[0])
        places = [place + move * wait for place, move in zip(places, moves, strict=True)]
        time -= wait
        if kind == "end":
            return *([[z.real, z.imag] for z in each] for each in (places, moves)), bounces
        if kind == "wall":
            moves[i] -= 2 * (moves[i] / other).real * other
        else:
            line = (places[other] - places[i]) / abs(places[other] - places[i])
            exchange = ((moves[i] - moves[other]) / line).real * line
            moves[i], moves[other] = moves[i] - exchange, moves[other] + exchange
            bounces += 1

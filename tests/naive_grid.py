"""Slow, obvious oracles for grids. A `World` is plain data, and shares nothing with brushfire."""

import heapq
import itertools
import math
from dataclasses import dataclass


@dataclass
class World:
    shape: tuple
    cost: dict  # of the open cells only
    moves: object = 4
    diagonal: float = math.sqrt(2)
    corners: str = "strict"
    wrap: bool = False


def grid_cells(shape):
    return list(itertools.product(*map(range, shape)))


def grid_shift(world, cell, offset):
    moved = tuple(a + b for a, b in zip(cell, offset, strict=True))
    return tuple(a % n for a, n in zip(moved, world.shape, strict=True)) if world.wrap else moved


def grid_offsets(world, cell):
    """Yield each offset, its length, and whether corners matter to it."""
    if world.moves == "hex":
        side = 1 if cell[0] % 2 else -1
        for offset in [(0, 1), (0, -1), (1, 0), (-1, 0), (1, side), (-1, side)]:
            yield offset, 1, False
    elif isinstance(world.moves, int):
        lengths = {1: 1, 2: world.diagonal, 3: 3 ** math.log2(world.diagonal)}
        for offset in itertools.product((-1, 0, 1), repeat=len(cell)):
            axes = sum(map(abs, offset))
            if axes == 1 or (axes and world.moves in (8, 26)):
                yield offset, lengths[axes], axes > 1
    else:
        for offset in world.moves:
            yield offset, math.hypot(*offset), False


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
            steps.append((cell, end, offset, length * world.cost[end]))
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

    def place(cell):
        if world.moves == "hex":
            return cell[0] * math.sqrt(3) / 2, cell[1] + cell[0] % 2 / 2
        return cell

    cells = grid_cells(world.shape)
    walls = [cell for cell in cells if cell not in world.cost]
    if world.wrap:
        shifts = list(itertools.product(*[(-n, 0, n) for n in world.shape]))
        walls = [tuple(map(sum, zip(w, shift, strict=True))) for w in walls for shift in shifts]
    elif border:
        walls += set(itertools.product(*[range(-1, n + 1) for n in world.shape])) - set(cells)
    return {
        cell: min((math.dist(place(cell), place(wall)) for wall in walls), default=math.inf)
        for cell in cells
    }

"""The contenders of the `grids` suite. Each function prepares one `Work`, in its own process.

A field's answer is the count of cells reached, and the sum and the largest of their distances. With
`steps` it is every distance.
"""

import itertools
import math
from typing import Any

import numpy as np

import brushfire as bf
from benchmarks.harness import MAPS, Work
from brushfire.formats import load_scenario

FOLDER = MAPS / "movingai"
SCATTERED = "20% random walls"
# tcod takes whole step lengths, and 1393/985 is √2 to seven digits.
TCOD_STRAIGHT, TCOD_DIAGONAL = 985, 1393
# The peers' eight-way fields cut corners, and pyastar2d's diagonals cost one.
FREE_CORNERS = {"moves": 8, "corners": "free"}
KING = {**FREE_CORNERS, "diagonal": 1}


def ground(name: str, side: int | None = None) -> tuple[np.ndarray, tuple[int, int]]:
    """Return a map's floor, tiled or cut to a side, and the centre of its largest region."""
    if name == SCATTERED:
        floor = np.random.default_rng(0).integers(5, size=(side, side), dtype=np.uint8) > 0
    else:
        floor = np.array(bf.load_grid(FOLDER / f"{name}.map").passable)
        if side:
            floor = np.tile(floor, [-(-side // length) for length in floor.shape])[:side, :side]
    from scipy import ndimage  # not brushfire's regions, so that its first call stays cold

    regions = ndimage.label(floor)[0]
    cells = np.argwhere(regions == np.bincount(regions[floor]).argmax())
    row, col = cells[np.abs(cells - np.array(floor.shape) // 2).sum(axis=1).argmin()].tolist()
    return floor, (row, col)


def _costs(floor: np.ndarray, most: int) -> np.ndarray:
    return np.random.default_rng(1).integers(1, most + 1, floor.shape, np.uint8) * floor


def _summary(distances: np.ndarray, unit: int = 1) -> tuple[int, float, float]:
    unreached = np.inf if distances.dtype.kind == "f" else np.iinfo(distances.dtype).max
    reached = distances[distances != unreached]
    return len(reached), float(reached.sum(dtype=float)) / unit, float(reached.max()) / unit


def _field_summary(field: bf.Field) -> tuple[int, float, float]:
    return _summary(field.distances)


def our_field(name: str, side: int | None, moves: int, most_cost: int) -> Work:
    floor, source = ground(name, side)
    grid = bf.Grid(cost=_costs(floor, most_cost), **(FREE_CORNERS if moves == 8 else {}))
    repeats = 31 if floor.size < 10**7 else 5
    return Work(lambda: bf.distance_field(grid, source).distances, _summary, repeats)


def tcod_field(name: str, side: int | None, moves: int, most_cost: int) -> Work:
    import tcod.path

    floor, source = ground(name, side)
    cost = _costs(floor, most_cost)
    straight, diagonal = (TCOD_STRAIGHT, TCOD_DIAGONAL) if moves == 8 else (1, None)

    def field() -> np.ndarray:
        distances = tcod.path.maxarray(floor.shape, np.int32)
        distances[source] = 0
        return tcod.path.dijkstra2d(distances, cost, straight, diagonal, out=distances)

    return Work(field, lambda result: _summary(result, straight), 7 if floor.size < 10**7 else 0)


def dijkstra3d_field(name: str, side: int | None) -> Work:
    import dijkstra3d

    floor, source = ground(name, side)
    floor = np.asfortranarray(floor)
    return Work(lambda: dijkstra3d.euclidean_distance_field(floor, source), _summary, 7)


def _steps(side: int, moves: int) -> dict[tuple[int, int], np.ndarray]:
    """Return a factor from 0.5 to 4 for every step of a square grid."""
    around = itertools.product((-1, 0, 1), repeat=2)
    offsets = [offset for offset in around if 0 < np.abs(offset).sum() <= moves // 4]
    factors = np.random.default_rng(3).uniform(0.5, 4, (moves, side, side))
    return dict(zip(offsets, factors, strict=True))


def our_stepped_field(side: int, moves: int) -> Work:
    grid = bf.Grid(walls=np.zeros((side, side)), moves=moves, steps=_steps(side, moves))
    return Work(lambda: bf.distance_field(grid, (side // 2, side // 2)).distances, np.ravel, 15)


def scipy_stepped_field(side: int, moves: int) -> Work:
    from scipy.sparse import csgraph, csr_array

    numbers = np.arange(side * side, dtype=np.int32).reshape(side, side)
    edges = []
    for (down, right), factors in _steps(side, moves).items():
        inside = tuple(slice(max(-step, 0), side - max(step, 0)) for step in (down, right))
        starts, costs = numbers[inside].ravel(), factors[inside].ravel() * math.hypot(down, right)
        edges.append((costs, starts, starts + down * side + right))
    costs, starts, ends = map(np.concatenate, zip(*edges, strict=True))
    graph = csr_array((costs, (starts, ends)), shape=(numbers.size,) * 2)
    return Work(lambda: csgraph.dijkstra(graph, indices=numbers[side // 2, side // 2]))


def our_grid_and_field(name: str, side: int) -> Work:
    """For the peak: the grid counts, and the kernels, loaded beforehand, do not."""
    floor, source = ground(name, side)
    bf.distance_field(bf.Grid(walls=np.zeros((99, 99))), (0, 0))
    return Work(lambda: bf.distance_field(bf.Grid(passable=floor), source), _field_summary, 0)


def our_repair(name: str, side: int) -> Work:
    """One call turns a random cell from floor to wall, or back, and repairs the field."""
    floor, source = ground(name, side)
    grid = bf.Grid(passable=floor)
    field = bf.distance_field(grid, source)
    drawn = map(tuple, np.random.default_rng(2).integers(side, size=(2000, 2)).tolist())
    cells = itertools.cycle([cell for cell in drawn if cell != source])

    def edit_and_repair() -> None:
        cell = next(cells)
        floor[cell] = is_open = not floor[cell]
        grid.set_passable(cell, is_open)
        field.repair()

    def stays_exact(_: None) -> bool:
        for _edit in range(200):
            edit_and_repair()
        fresh = bf.distance_field(bf.Grid(passable=floor), source)
        return np.array_equal(field.distances, fresh.distances)

    return Work(edit_and_repair, stays_exact, 1001, varies=True)


def queries(name: str, count: int | None) -> list[Any]:
    """Return rows spread evenly over a map's scenario, which runs from short paths to long."""
    rows = load_scenario(next(FOLDER.glob(f"{name}*.scen")))
    return rows if count is None else rows[:: max(len(rows) // count, 1)]


def our_paths(name: str, count: int | None, rules: dict[str, Any]) -> Work:
    floor, rows = ground(name)[0], queries(name, count)

    def paths() -> list[float]:
        grid = bf.Grid(passable=floor, **rules)
        found = (bf.find_path(grid, row.start, row.goal) for row in rows)
        return [path.cost if path and path.cells else math.inf for path in found]

    return Work(paths, repeats=5 if count else 0)


def w9_paths(name: str, count: int) -> Work:
    from w9_pathfinding import envs, pf

    weights, rows = np.where(ground(name)[0], 1.0, -1.0).tolist(), queries(name, count)

    def paths() -> tuple[Any, list[Any]]:
        grid = envs.Grid(
            weights,
            diagonal_movement=envs.DiagonalMovement.only_when_no_obstacle,
            diagonal_movement_cost_multiplier=math.sqrt(2),
        )
        finder = pf.AStar(grid)
        return grid, [finder.find_path(row.start[::-1], row.goal[::-1]) for row in rows]

    return Work(paths, lambda result: list(map(result[0].calculate_cost, result[1])), 1)


def pyastar2d_paths(name: str, count: int) -> Work:
    from pyastar2d import astar_path

    weights = np.where(ground(name)[0], 1, np.inf).astype(np.float32)
    rows = queries(name, count)

    def paths() -> list[int]:
        return [len(astar_path(weights, r.start, r.goal, allow_diagonal=True)) - 1 for r in rows]

    return Work(paths, repeats=2)

"""What games, robots and GIS ask of a grid: crowds, short paths, straight legs and mean costs."""

import itertools
import math
import statistics
from collections.abc import Iterator

import numpy as np

import brushfire as bf
from benchmarks import grid_work
from benchmarks.grids import PATH_MAPS, compare
from benchmarks.harness import Measurement, Work, agree, geometric_mean, measure
from benchmarks.table import Row, speedup
from tests import naive

Walk = list[tuple[int, int]]

_UNITS, _SHORT_PATHS, _ROUTES = 50, 1000, 100
_WINDOW, _WINDOW_STARTS = 24, 4


def _town(name: str) -> tuple[np.ndarray, list[tuple[int, int]]]:
    """Return a 256² floor, and the cells of its largest region in random order."""
    floor, middle = grid_work.ground(name, 256)
    cells = np.argwhere(bf.distance_field(bf.Grid(passable=floor), middle).reached)
    return floor, list(map(tuple, np.random.default_rng(3).permutation(cells).tolist()))


def _lengths(walks: list[Walk]) -> list[float]:
    return [round(sum(itertools.starmap(math.dist, itertools.pairwise(w))), 6) for w in walks]


def our_crowd(name: str, moves: int) -> Work:
    floor, cells = _town(name)
    grid = bf.Grid(passable=floor, moves=moves, corners="free")
    units, goals = cells[:_UNITS], cells[_UNITS:]

    def replan() -> list[Walk]:
        pairs = zip(units, goals, strict=False)
        paths = [bf.find_path(grid, unit, goal, blocked=units) for unit, goal in pairs]
        return [path.cells if path else [] for path in paths]

    return Work(replan, _lengths)


def tcod_crowd(name: str, moves: int) -> Work:
    import tcod.path

    floor, cells = _town(name)
    cost, units, goals = floor.astype(np.int8), cells[:_UNITS], cells[_UNITS:]
    cost[tuple(np.transpose(units))] = 0
    finder = tcod.path.AStar(
        cost, diagonal=2**0.5 if moves == 8 else 0
    )  # it ignores a start's cost

    def replan() -> list[Walk]:
        return [[a, *finder.get_path(*a, *b)] for a, b in zip(units, goals, strict=False)]

    return Work(replan, _lengths)


def _hops(most_cost: int) -> tuple[np.ndarray, list[tuple[tuple[int, int], tuple[int, int]]]]:
    """Return costs, and pairs of cells that are four steps apart."""
    floor, cells = _town("den520d")
    grid, pairs = bf.Grid(passable=floor), []
    for index, cell in enumerate(cells[:_SHORT_PATHS]):
        ring = np.argwhere(bf.distance_field(grid, cell, limit=4).distances == 4).tolist()
        pairs.append((cell, tuple(ring[index % len(ring)])))
    return floor.astype(np.int8) * most_cost, pairs


def our_hops(cost: int) -> Work:
    costs, pairs = _hops(cost)
    grid = bf.Grid(cost=costs)
    return Work(lambda: [len(bf.find_path(grid, a, b).cells) - 1 for a, b in pairs])


def tcod_hops(cost: int) -> Work:
    import tcod.path

    costs, pairs = _hops(cost)
    finder = tcod.path.AStar(costs, diagonal=0)
    return Work(lambda: [len(finder.get_path(*a, *b)) for a, b in pairs])


def small_field(side: int) -> Work:
    grid = bf.Grid(walls=np.zeros((side, side), bool))
    return Work(lambda: bf.distance_field(grid, (99, 99), limit=6)[102, 102], repeats=101)


def costly_paths(moves: int, kind: str, by_field: bool) -> Work:
    """Paths from corner to corner, or between random cells."""
    random = np.random.default_rng(4)
    grid = bf.Grid(cost=random.integers(1, 10, (512, 512)), moves=moves)
    pairs = [((0, 0), (511, 511))]
    if kind == "between random cells":
        pairs = random.integers(512, size=(10, 2, 2)).tolist()
    if by_field:
        return Work(lambda: [bf.distance_field(grid, a).path(b).cost for a, b in pairs])
    return Work(lambda: [bf.find_path(grid, a, b).cost for a, b in pairs])


def routes(name: str, any_angle: bool) -> Work:
    grid = bf.Grid(passable=grid_work.ground(name)[0], moves=8)
    rows = grid_work.queries(name, _ROUTES)
    return Work(
        lambda: [bf.find_path(grid, r.start, r.goal, any_angle=any_angle).cost for r in rows]
    )


def excess_on_windows(name: str) -> float:
    """Return how much longer any-angle routes are than the best, in a map's most broken window."""
    floor = grid_work.ground(name)[0]
    corners = itertools.product(*(range(0, side - _WINDOW, _WINDOW) for side in floor.shape))
    windows = [floor[row : row + _WINDOW, col : col + _WINDOW] for row, col in corners]
    window = max(windows, key=lambda each: np.diff(each).sum() * (each.mean() > 0.5))
    cells = list(map(tuple, np.argwhere(window).tolist()))
    world, grid = naive.World(window.shape, dict.fromkeys(cells, 1), 8), bf.Grid(passable=window)
    starts = cells[:: len(cells) // _WINDOW_STARTS]
    return statistics.mean(
        bf.find_path(grid, start, goal, any_angle=True).cost / best - 1
        for start, bests in zip(starts, naive.grid_straight_distances(world, starts), strict=True)
        for goal, best in bests.items()
        if best
    )


def _terrain(kind: str) -> np.ndarray:
    noise = np.random.default_rng(5).random((1024, 1024))
    return 1 + 8 * noise if kind == "costs 1–9" else np.floor(noise * 20) ** 3


def our_mean_field(kind: str) -> Work:
    cost = _terrain(kind)

    def field() -> np.ndarray:
        grid = bf.Grid(cost=cost, moves=8, corners="free", step_cost="mean", zero="free")
        return bf.distance_field(grid, (500, 500)).distances

    return Work(field, lambda distances: distances[::50, ::50].ravel().tolist())


def mcp_field(kind: str) -> Work:
    from skimage.graph import MCP_Geometric

    cost = _terrain(kind)
    return Work(
        lambda: MCP_Geometric(cost).find_costs([(500, 500)])[0],
        lambda distances: distances[::50, ::50].ravel().tolist(),
        2,
    )


def _at_most(work: str, ours: Measurement, against: str, base: Measurement, most: float) -> Row:
    ratio = ours.warm / base.warm
    return Row(
        work, ours, f"{ratio:.2f}× the time", f"at most {most:g}×", ratio <= most, against, base
    )


def made_up_ground() -> Iterator[Row]:
    large, small = measure(small_field, 2048), measure(small_field, 256)
    agree("A field with a limit", large.answer, small.answer)
    yield _at_most("A six-step field on 2048²", large, "ours on 256²", small, 2)
    for moves, kind in itertools.product((4, 8), ("from corner to corner", "between random cells")):
        title = f"`find_path`, {moves} moves, costs 1–9, 512², {kind}"
        ours, field = ({"": measure(costly_paths, moves, kind, way)} for way in (False, True))
        yield compare(title, ours, "our field and its path", field, 1, 1e-9)
    for kind in ("costs 1–9", "costs 0–6,859"):
        title = f"Mean-cost eight-way field, 1024², {kind}, grid included"
        ours, theirs = {"": measure(our_mean_field, kind)}, {"": measure(mcp_field, kind)}
        yield compare(title, ours, "scikit-image `MCP_Geometric`", theirs, 10, 1e-9)


def games() -> Iterator[Row]:
    # tcod's A* does not always find a shortest path, so its answers are only a bound on ours.
    def row(title: str, ours: Measurement, theirs: Measurement | None, target: float) -> Row:
        pairs = zip(ours.answer, (theirs or ours).answer, strict=True)
        agree(title, all(mine <= peer and bool(mine) == bool(peer) for mine, peer in pairs), True)
        return speedup(title, ours, "tcod `AStar`", theirs, target)

    for name, moves in itertools.product(("Berlin_0_512", grid_work.SCATTERED), (4, 8)):
        title = (
            f"{_UNITS} units replan round each other by `blocked`, {moves} moves, 256² of {name}"
        )
        yield row(title, measure(our_crowd, name, moves), measure(tcod_crowd, name, moves), 2)
    for cost, ground in ((1, "uniform"), (2, "costly")):
        title = f"{_SHORT_PATHS:,} four-step paths on {ground} ground"
        yield row(title, measure(our_hops, cost), measure(tcod_hops, cost), 1)


def any_angle() -> Iterator[Row]:
    straight, on_grid = (
        geometric_mean(measure(routes, name, way) for name in PATH_MAPS) for way in (True, False)
    )
    title = f"`any_angle`, about {_ROUTES} scenario rows, mean of the maps"
    yield _at_most(title, straight, "our eight-way `find_path`", on_grid, 5)
    excess = statistics.mean(map(excess_on_windows, PATH_MAPS))
    title = f"`any_angle` on a {_WINDOW}² window of each map"
    against = "the best route through centres, by trying every leg"
    yield Row(title, None, f"{excess:.2%} longer", "at most 1%", excess <= 0.01, against)


def rows() -> Iterator[Row]:
    yield from made_up_ground()
    if not grid_work.FOLDER.is_dir():
        yield Row("Real maps", None, "skipped: set BRUSHFIRE_MAPS to the folder of real maps")
        return
    yield from games()
    yield from any_angle()

"""Distance fields, paths and repairs on the Moving AI maps, on one thread.

Peers get the same rules and their preferred arrays, and every answer is compared.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from benchmarks import grid_work as work
from benchmarks.harness import Measurement, agree, geometric_mean, measure
from benchmarks.table import Row, speedup

# The maps of 256² and up. `battleground` has no scenario.
PATH_MAPS = (
    "8room_000",
    "Berlin_0_512",
    "Berlin_0_1024",
    "brc202d",
    "den520d",
    "maze512-1-0",
    "maze512-32-0",
    "random512-10-0",
)
FIELD_MAPS = (*PATH_MAPS, "battleground")
SCENARIOS = (*PATH_MAPS, "arena", "warehouse-10-20-10-2-1")
TCOD = "tcod `dijkstra2d`"

Results = dict[str, Measurement | None]


def compare(
    title: str, ours: Results, against: str, theirs: Results, target: float, tolerance: float = 0
) -> Row:
    """Check the answers map by map, and return the row of the geometric means."""
    for name, mine in ours.items():
        peer = theirs[name]
        if mine and peer and not np.allclose(mine.answer, peer.answer, rtol=tolerance, atol=0):
            agree(f"{title}, {name}", list(mine.answer), list(peer.answer))
    means = geometric_mean(ours.values()), geometric_mean(theirs.values())
    return speedup(title, means[0], against, means[1], target)


def fields(maps: Sequence[str], side: int | None) -> Iterator[Row]:
    def each(prepare: object, *arguments: int) -> Results:
        return {name: measure(prepare, name, side, *arguments) for name in maps}

    ours, theirs = each(work.our_field, 4, 1), each(work.tcod_field, 4, 1)
    yield compare("Four-way field, mean of the maps", ours, TCOD, theirs, 55)
    for name in maps:
        yield speedup(f"Four-way field, {name}", ours[name], TCOD, theirs[name], 20)

    title = "Eight-way field, √2, free corners, mean of the maps"
    ours, peers = (
        each(work.our_field, 8, 1),
        (each(work.tcod_field, 8, 1), each(work.dijkstra3d_field)),
    )
    for peer in peers:  # dijkstra3d adds in single precision
        compare(title, ours, "", peer, 6, 3e-5)
    fastest = {
        name: min(pair, key=lambda peer: peer.warm) if all(pair) else None
        for name in maps
        for pair in [(peers[0][name], peers[1][name])]
    }
    yield compare(title, ours, "the faster of tcod and dijkstra3d on each", fastest, 6, 3e-5)

    ours, theirs = each(work.our_field, 4, 9), each(work.tcod_field, 4, 9)
    yield compare("Four-way field, costs 1–9, mean of the maps", ours, TCOD, theirs, 12)


def stepped_fields(side: int) -> Iterator[Row]:
    """Neither the grid nor SciPy's graph is built on the clock."""
    for moves, name in ((4, "Four"), (8, "Eight")):
        title = f"{name}-way field with `steps` of 0.5–4, {side}²"
        ours = {"open ground": measure(work.our_stepped_field, side, moves)}
        theirs = {"open ground": measure(work.scipy_stepped_field, side, moves)}
        yield compare(title, ours, "SciPy `csgraph.dijkstra`", theirs, 4, 1e-9)


def paths(maps: Sequence[str], count: int) -> Iterator[Row]:
    def each(prepare: object, *arguments: object) -> Results:
        return {name: measure(prepare, name, count, *arguments) for name in maps}

    title = f"`find_path`, about {count} scenario rows with preparation, mean of the maps"
    ours, pyastar2d = each(work.our_paths, {"moves": 8}), each(work.pyastar2d_paths)
    yield compare(title, ours, "w9-pathfinding A*, same rules", each(work.w9_paths), 10, 1e-6)
    means = geometric_mean(ours.values()), geometric_mean(pyastar2d.values())
    yield speedup("The same", means[0], "pyastar2d, under its own rules", means[1], 4)
    title = "The same under pyastar2d's rules: free corners, diagonals of 1"
    yield compare(title, each(work.our_paths, work.KING), "pyastar2d", pyastar2d, 4)


def scenarios(maps: Sequence[str], count: int | None) -> Iterator[Row]:
    for name in maps:
        ours, queries = (
            measure(work.our_paths, name, count, {"moves": 8}),
            work.queries(name, count),
        )
        matched = sum(row.matches(cost) for row, cost in zip(queries, ours.answer, strict=True))
        agree(f"The scenario of {name}", matched, len(queries))
        result = f"{matched:,} of {len(queries):,} match"
        yield Row(f"The whole scenario of {name}, in one run", ours, result, "all", True)


def scaling(name: str, small: int, large: int) -> Iterator[Row]:
    # A slow spell during the small field would flatter both ratios, so it is timed three times.
    bases = [measure(work.our_field, name, small, 4, 1)]
    repair = measure(work.our_repair, name, small)
    big = measure(work.our_field, name, large, 4, 1)
    bases.append(measure(work.our_field, name, small, 4, 1))
    whole = measure(work.our_grid_and_field, name, large)
    peer = measure(work.tcod_field, name, large, 4, 1)
    bases.append(measure(work.our_field, name, small, 4, 1))
    base = min(bases, key=lambda each: each.warm)

    agree(f"Repairs on {name}", repair.answer, True)
    title = f"Edit one random cell and `repair`, {small}², {name}, median"
    yield speedup(title, replace(repair, peak=0), "our full field", base, 50)

    title = f"Four-way field, {large}², {name}"
    agree(title, big.answer, whole.answer, (peer or big).answer)
    ratio = (big.warm / big.answer[0]) / (base.warm / base.answer[0])
    result = f"{ratio:.2f}× the time a reached cell"
    yield Row(title, big, result, "at most 2.5×", ratio <= 2.5, f"ours at {small}²", base)
    size = whole.peak / large**2
    yield Row(f"{title}, grid included", whole, f"{size:.2f} bytes a cell", "at most 7", size <= 7)


def rows() -> Iterator[Row]:
    yield from stepped_fields(1024)
    if not work.FOLDER.is_dir():
        yield Row("Grids", None, "skipped: set BRUSHFIRE_MAPS to the folder of real maps")
        return
    yield from fields(FIELD_MAPS, None)
    yield from paths(PATH_MAPS, 200)
    for name in ("Berlin_0_1024", work.SCATTERED):
        yield from scaling(name, 1024, 8192)
    yield from scenarios(SCENARIOS, None)

"""Moving AI `.scen` files: queries on one map, each with its optimal length."""

import math
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from brushfire.formats import reading
from brushfire.formats.maps.source import MapFile
from brushfire.grid import Grid, find_path
from brushfire.runtime.checks import brief
from brushfire.runtime.errors import InvalidInput

TOLERANCE = 0.006  # published lengths are rounded, some to two decimals
RULES = {"moves": 8, "diagonal": math.sqrt(2), "corners": "strict", "wrap": False}

_VERSION = re.compile(r"version[ \t]+\d", re.IGNORECASE)
_COLUMNS = "bucket, map, width, height, start x, start y, goal x, goal y, length"


@dataclass(frozen=True)
class Query:
    """One row of a scenario. `shape` is its map's; that, `start` and `goal` are (row, col)."""

    line: int
    shape: tuple[int, int]
    start: tuple[int, int]
    goal: tuple[int, int]
    length: float

    def matches(self, cost: float) -> bool:
        """Tell whether a path's cost is the published length, allowing for its rounding."""
        return abs(cost - self.length) <= TOLERANCE


def load_scenario(path: str | os.PathLike[str], *, encoding: str | None = None) -> list[Query]:
    r"""Read a Moving AI scenario. Its lengths are for 8 moves, √2 diagonals and strict corners.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "yard.scen")
    ...     _ = path.write_text("version 1\n0 yard.map 4 2 0 1 3 1 3\n")
    ...     load_scenario(path)
    [Query(line=2, shape=(2, 4), start=(1, 0), goal=(1, 3), length=3.0)]
    """
    file = MapFile(reading.read_bytes(path), os.fspath(path)).in_utf8(encoding)
    first_line, lines = file.lines()
    rows = list(enumerate(lines, first_line))[recognises(file) :]
    if queries := [_query(file, line, row) for line, row in rows if row]:
        return queries
    raise file.error(f"the scenario has no queries: each is a row of {_COLUMNS}")


def run_scenario(grid: Grid, queries: Iterable[Query]) -> Iterator[tuple[Query, float]]:
    """Yield each query with the cost that is found for it, or infinity where there is no path.

    The published lengths are for a grid with `moves=8`.

    >>> query = Query(line=2, shape=(2, 2), start=(0, 0), goal=(1, 1), length=1.41421)
    >>> yard = Grid(walls=[[0, 0], [0, 0]], moves=8)
    >>> [query.matches(cost) for query, cost in run_scenario(yard, [query])]
    [True]
    """
    queries, passable = list(queries), grid.passable
    if stray := next((query for query in queries if query.shape != grid.shape), None):
        theirs, ours = (" × ".join(map(str, shape)) for shape in (stray.shape, grid.shape))
        raise InvalidInput(
            f"line {stray.line}: this query is for a map of {theirs}, and the map is {ours}: "
            "give the map that the scenario was made for"
        )

    def cost(query: Query) -> float:
        is_open = passable[query.start] and passable[query.goal]
        path = find_path(grid, query.start, query.goal) if is_open else None
        return math.inf if path is None else path.cost

    return ((query, cost(query)) for query in queries)


def recognises(file: MapFile) -> bool:
    return _VERSION.match(file.opening) is not None


def _query(file: MapFile, line: int, row: str) -> Query:
    # The map's name may hold spaces, so the numbers are counted from the right.
    label, *numbers = row.rsplit(maxsplit=7)
    try:
        width, height, start_x, start_y, goal_x, goal_y = map(int, numbers[:-1])
        length = float(numbers[-1].replace(",", "."))
    except ValueError:
        length = math.nan
    if not (0 <= length < math.inf and len(label.split()) >= 2):
        raise file.error(f"expected {_COLUMNS}, not {brief(row)}", line)
    for x, y in ((start_x, start_y), (goal_x, goal_y)):
        if not (0 <= x < width and 0 <= y < height):
            raise file.error(f"x {x}, y {y} is off a map {width} wide and {height} high", line)
    return Query(line, (height, width), (start_y, start_x), (goal_y, goal_x), length)

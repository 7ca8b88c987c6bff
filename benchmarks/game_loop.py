"""Makes every kind of grid call on an 80×50 map, and prints how long the first of each took."""

import json
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import brushfire as bf

START, GOAL = (0, 0), (49, 79)
waits: dict[str, float] = {}


def timed(name: str, call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    began = time.perf_counter()
    result = call(*arguments, **options)
    waits[name] = max(waits.get(name, 0), time.perf_counter() - began)
    return result


def turn(grid: bf.Grid) -> None:
    field = timed("field", bf.distance_field, grid, [START, (0, 79)], toward=True)
    near = timed("limit", bf.distance_field, grid, START, limit=2)
    timed("fields", bf.distance_fields, grid, [START, GOAL])
    timed("field.path", field.path, GOAL)
    timed("directions", lambda: field.directions)
    timed("nearest", lambda: field.nearest)
    timed("advance", field.advance, [GOAL, (49, 78)])
    escape = timed("flee", field.flee)
    timed("downhill", grid.downhill, timed("sum", lambda: 2 * escape - near))
    timed("find_path", bf.find_path, grid, START, GOAL)
    timed("blocked", bf.find_path, grid, START, GOAL, blocked=[(1, 1)])
    timed("closest", bf.find_path, grid, START, (4, 4), closest=True)
    if grid.moves != "hex":
        timed("any_angle", bf.find_path, grid, START, GOAL, any_angle=True)
        timed("for_unit", grid.for_unit, (2, 2))
    timed("nearest_open", grid.nearest_open, (4, 4))
    timed("regions", grid.regions)
    timed("grow_walls", grid.grow_walls, 1)
    timed("set_passable", grid.set_passable, [(9, 9), (9, 10)], False)
    timed("set_cost", grid.set_cost, [(10, 9), (10, 10)], 3)
    timed("repair", field.repair)


def main() -> None:
    rows, cols = np.ogrid[:50, :80]
    walls, cost = (rows % 8 == 4) & (cols % 16 < 12), (rows * 7 + cols * 13) % 5
    bf.distance_field(bf.Grid(walls=walls), START)
    for rules in (
        {},
        {"moves": 8},
        {"moves": "hex", "wrap": True},
        {"cost": cost + 1},
        {"cost": cost / 3, "moves": 16, "zero": "free", "step_cost": "mean"},
    ):
        turn(timed("Grid", bf.Grid, walls=walls, **rules))
    print(json.dumps(waits))


if __name__ == "__main__":
    main()

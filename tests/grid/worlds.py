"""Random grids, each made twice: as a `Grid`, and as the oracle's `World`."""

import dataclasses
import math

import numpy as np
import pytest

import brushfire as bf
from tests import naive

KNIGHT = [(a * i, b * j) for a, b in [(1, 2), (2, 1)] for i in (1, -1) for j in (1, -1)]
ONE_WAY = [(0, 1), (1, 0), (-3, -4), (0, -2), (40, 0)]
DISC = [(r, c) for r in range(-2, 3) for c in range(-2, 3) if r or c]
WINDY = {(0, 1): 1, (0, -1): 5, (1, 0): 2, (-1, 0): 2, (2, 2): 1, (-2, -2): 3}
MOVES = {name: name for name in (4, 8, 16, "hex", 6, 26)}
MOVES |= {"knight": KNIGHT, "one-way": ONE_WAY, "disc": DISC, "windy": WINDY}
COSTS = {
    "uniform": [1],
    "whole": [1, 1, 2, 3, 9, 255],
    "fractional": [0.5, 0.7, 1, 2.3],
    "wide": [1, 2, 3000],
    "free": [0, 0, 1, 2],
    "free and fractional": [0, 0.3, 1],
}
FACTORS = [[1, 1, math.inf], [1, 2, 7, math.inf], [0.2, 0.9, 1.7, 40.5], [0.01, 1, 1e4, math.inf]]

every_kind = pytest.mark.parametrize("moves", MOVES)


def random_world(rng, moves, costs=None, side=11, **rules):
    """Return a world, its grid, and the costs that its cells were drawn from."""
    axes, is_plain = 3 if moves in (6, 26) else 2, "wrap" in rules
    spacing = tuple(rng.choices([0.5, 2, 2, 3], k=axes))
    rules = {
        "moves": MOVES[moves],
        "diagonal": rng.choice([math.sqrt(2)] * 4 + [1, 1, 1.5, 2, 3, 0.5]),
        "corners": rng.choice(["strict", "one", "free"]),
        "wrap": rng.choice([False] * 4 + [True, tuple(rng.choices([False, True], k=axes))]),
        "spacing": None if is_plain or rng.random() < 0.75 else spacing,
        "step_cost": "entered" if is_plain or rng.random() < 0.7 else "mean",
        **rules,
    }
    shape = [rng.randint(1, side), rng.randint(1, side)]
    if moves in (6, 26):
        shape = [rng.randint(1, 4) for _ in range(3)]
    if moves == "hex" and rules["wrap"]:
        shape[0] += shape[0] % 2
    palette = COSTS[costs or rng.choice(["uniform", *COSTS])]
    rules["zero"] = "free" if 0 in palette else "wall"
    density, cells = rng.choice([0, 0.1, 0.25, 0.45]), naive.grid_cells(shape)
    cost = {cell: rng.choice(palette) for cell in cells if rng.random() >= density}
    world = naive.World(tuple(shape), cost or {cells[0]: 1}, **rules)
    return world, grid_of(world), palette


def stepped_world(rng, moves, side=9, **rules):
    """Return what `random_world` does, with factors of many shapes for some of the moves."""
    world, _, palette = random_world(rng, moves, side=side, **rules)
    corner, below = (0,) * len(world.shape), (1,) * len(world.shape)
    offsets = sorted({o for cell in (corner, below) for o, _, _ in naive.grid_offsets(world, cell)})
    values = rng.choice(FACTORS)
    is_dense, given = rng.random() < 0.6, {}
    for offset in rng.sample(offsets, rng.choice([1, len(offsets) // 2, len(offsets)])):
        shape = [n if is_dense or rng.random() < 0.4 else 1 for n in world.shape]
        given[offset] = np.reshape(rng.choices(values, k=math.prod(shape)), shape)
    steps = {offset: np.broadcast_to(array, world.shape) for offset, array in given.items()}
    world = dataclasses.replace(world, steps=steps)
    return world, grid_of(world, given), palette


def grid_of(world, steps=None):
    return bf.Grid(
        cost=array_of(world, world.cost, math.inf),
        moves=world.moves,
        diagonal=None if world.spacing else world.diagonal,
        corners=world.corners,
        wrap=world.wrap,
        spacing=world.spacing,
        step_cost=world.step_cost,
        zero=world.zero,
        steps=steps or world.steps,
    )


def array_of(world, values, elsewhere):
    array = np.full(world.shape, elsewhere)
    for cell, value in values.items():
        array[cell] = value
    return array


def random_question(rng, world):
    """Return sources, and the keywords of `distance_field`."""
    sources = rng.choices(sorted(world.cost), k=rng.choice([1, 1, 2, 5]))
    palette = rng.choice([None, None, None, [-4, 0, 3, 40], [-2.5, 0.1, 7]])
    return sources, {
        "start_values": palette and rng.choices(palette, k=len(sources)),
        "limit": rng.choice([None, None, None, 0, 3, 6.5]),
        "toward": rng.random() < 0.5,
    }


def random_edit(rng, world, grid, palette):
    cells = rng.choices(naive.grid_cells(world.shape), k=rng.choice([1, 1, 1, 4]))
    if rng.random() < 0.45:
        grid.set_passable(cells, False)
        for cell in cells:
            world.cost.pop(cell, None)
    else:
        cost = rng.choice(palette) if rng.random() < 0.95 else 1.25
        grid.set_cost(cells, cost)
        world.cost.update(dict.fromkeys(cells, cost))


def floats(field):
    return np.where(field.reached, field.distances, np.inf)


def check_field(field, world, sources, start_values=None, limit=None, toward=False):
    """Compare every member of a field with the oracle."""
    expected = naive.grid_dijkstra(world, sources, start_values, limit, toward)
    np.testing.assert_allclose(floats(field), array_of(world, expected, np.inf), 1e-9, 1e-12)
    nearest = naive.grid_nearest(world, sources, start_values, limit, toward)
    np.testing.assert_array_equal(field.nearest, array_of(world, nearest, -1))

    steps = naive.grid_steps(world)
    downhill = {}
    for start, end, offset, cost in steps:
        if toward:
            downhill[start, offset] = end, cost
        else:
            downhill[end, tuple(-d for d in offset)] = start, cost
    for cell in naive.grid_cells(world.shape):
        offset = tuple(field.directions[cell].tolist())
        if cell not in expected or sources[nearest[cell]] == cell:
            assert not any(offset)
        else:
            other, cost = downhill[cell, offset]
            assert expected[other] + cost == pytest.approx(expected[cell])
            assert nearest[other] == nearest[cell]

    for cell in naive.grid_cells(world.shape)[::13]:
        path = field.path(cell)
        if cell not in expected:
            assert (path, field[cell]) == (None, math.inf)
            continue
        ends = (cell, sources[nearest[cell]]) if toward else (sources[nearest[cell]], cell)
        assert (path.cells[0], path.cells[-1]) == ends
        assert path.cost == field[cell]
        start = start_values[nearest[cell]] if start_values else 0
        assert start + naive.grid_walk_cost(steps, path.cells) == pytest.approx(path.cost)


def check_paths(rng, world, grid, goals=6):
    """Compare `find_path` with the oracle, from one random cell to several."""
    if not world.cost:
        return
    start, steps = rng.choice(sorted(world.cost)), naive.grid_steps(world)
    expected = naive.grid_dijkstra(world, [start])
    for goal in rng.choices(sorted(world.cost), k=goals):
        path = bf.find_path(grid, start, goal)
        if goal not in expected:
            assert path is None
            continue
        assert (path.cells[0], path.cells[-1]) == (start, goal)
        assert path.cost == pytest.approx(expected[goal], rel=1e-9)
        assert naive.grid_walk_cost(steps, path.cells) == pytest.approx(path.cost, rel=1e-9)

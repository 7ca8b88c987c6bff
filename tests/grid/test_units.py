"""Where large units can stand."""

import itertools
import math
import random

import numpy as np
import pytest

import brushfire as bf
from brushfire.grid import Frame
from tests import naive
from tests.grid.worlds import array_of, random_world


def to_square(world, cell, wall):
    sizes = world.spacing or (1, 1, 1)
    axes = zip(cell, wall, sizes, strict=False)
    return math.hypot(*(max(abs(a - b) - 0.5, 0) * size for a, b, size in axes))


def to_hexagon(world, cell, wall):
    down, across = world.spacing or (1, 1)

    def place(row, col):
        return complex((col + row % 2 / 2) * across, row * math.sqrt(3) / 2 * down)

    turns = [math.radians(30 + 60 * side) for side in range(7)]
    corners = [complex(math.cos(t) * across, math.sin(t) * down) / math.sqrt(3) for t in turns]
    point = place(*cell) - place(*wall)
    return min(
        abs(a + min(max(((point - a) / (b - a)).real, 0), 1) * (b - a) - point)
        for a, b in itertools.pairwise(corners)
    )


@pytest.mark.parametrize("moves", [4, "hex", 6])
def test_a_disc_stands_wherever_it_touches_no_walls_edge(moves, rounds):
    for seed in rounds:
        rng = random.Random(f"disc {moves} {seed}")
        world, grid, _ = random_world(rng, moves, side=7)
        border, radius = rng.random() < 0.3, rng.choice([0, 0.5, 1.5, 3 * rng.random()])
        axes = list(zip(world.shape, world.wraps, strict=True))
        around = [range(-n, 2 * n) if wraps else range(-border, n + border) for n, wraps in axes]
        zero = (0,) * len(axes)
        walls = [
            c
            for c in itertools.product(*around)
            if naive.grid_shift(world, c, zero) not in world.cost
        ]
        gap = to_hexagon if moves == "hex" else to_square
        fits = {c: all(gap(world, c, wall) > radius + 1e-9 for wall in walls) for c in world.cost}
        unit = grid.for_unit(radius=radius, border=border)
        np.testing.assert_array_equal(unit.passable, array_of(world, fits, False))


@pytest.mark.parametrize(("width", "passes"), [(0.49, False), (0.45, False), (0.44, True)])
def test_a_robot_passes_only_a_door_that_is_wider(width, passes):
    walls = np.zeros((41, 41))
    walls[:16, 20] = walls[25:, 20] = 1
    hall = bf.Grid(walls=walls, moves=8, frame=Frame(0.05, (0, 0, 0), 41))
    assert bool(bf.find_path(hall.for_unit(radius=width / 2), (20, 5), (20, 35))) == passes


@pytest.mark.parametrize("rules", [{"moves": 8}, {"moves": 4, "spacing": (1, 1.5)}])
def test_a_disc_touches_no_wall_anywhere_along_its_legs(rules, rounds):
    for seed in rounds:
        rng = np.random.default_rng(seed)
        walls, radius = rng.random((24, 24)) < 0.03, rng.uniform(0.1, 1.6)
        unit = bf.Grid(walls=walls, **rules).for_unit(radius=radius)
        start, goal = np.argwhere(unit.passable)[[0, -1]]
        route = bf.find_path(unit, start, goal, any_angle=True, closest=True)
        legs = [np.linspace(*leg, 200) for leg in itertools.pairwise([route[0], *route])]
        gaps = np.abs(np.concatenate(legs)[:, None] - np.argwhere(walls)) - 0.5
        assert np.linalg.norm(gaps.clip(0) * rules.get("spacing", 1), axis=-1).min() > radius
        assert route.cost <= bf.find_path(unit, start, route[-1]).cost + 1e-9


def fenced(door):
    """Return a hall with a thin wall between columns 4 and 5, and a door in it from row 3."""
    east, west = np.ones((2, 9, 10))
    east[:, 4] = west[:, 5] = math.inf
    east[3 : 3 + door, 4] = west[3 : 3 + door, 5] = 1
    return bf.Grid(walls=np.zeros((9, 10)), steps={(0, 1): east, (0, -1): west})


@pytest.mark.parametrize("unit", [{"radius": 1.4}, {"size": (3, 3)}, {"size": (3, 1)}])
def test_a_thin_wall_stops_a_unit_that_is_wider_than_its_door(unit):
    assert bf.find_path(fenced(3).for_unit(**unit), (1, 0), (1, 7))
    assert not bf.find_path(fenced(2).for_unit(**unit), (1, 0), (1, 7))


def test_a_box_does_not_stand_astride_a_thin_wall():
    assert fenced(3).for_unit((1, 2)).passable[:, 4].tolist() == [0, 0, 0, 1, 1, 1, 0, 0, 0]


def test_a_disc_keeps_clear_of_a_thin_wall_and_of_its_ends():
    closed = ~fenced(3).for_unit(radius=0.75).passable
    assert closed[:, 4].tolist() == closed[:, 5].tolist() == [1, 1, 1, 1, 0, 1, 1, 1, 1]
    assert closed.sum() == 16


@pytest.mark.parametrize("unit", [{}, {"size": 2, "radius": 1}, {"radius": -1}, {"radius": "a"}])
def test_a_unit_has_one_sound_measure(unit):
    with pytest.raises(bf.InvalidInput, match="radius"):
        bf.Grid(walls=[[0]]).for_unit(**unit)

"""Every option and edit, on random grids, against the naive oracle."""

import random

import numpy as np
import pytest

import brushfire as bf
from tests import naive
from tests.grid.worlds import (
    array_of,
    check_field,
    check_paths,
    every_kind,
    floats,
    grid_of,
    random_edit,
    random_question,
    random_world,
)


@every_kind
def test_fields_match_the_oracle(moves, rounds):
    for seed in rounds:
        rng = random.Random(f"field {moves} {seed}")
        world, grid, _ = random_world(rng, moves)
        sources, options = random_question(rng, world)
        check_field(bf.distance_field(grid, sources, **options), world, sources, **options)


@pytest.mark.parametrize(("moves", "costs"), [(4, "uniform"), (4, "whole"), (8, "uniform")])
def test_the_special_kernels_match_the_oracle(moves, costs, rounds):
    for seed in rounds:
        rng = random.Random(f"special {moves} {seed}")
        diagonal = rng.choice([2**0.5, 2**0.5, 1, 1.9])
        world, grid, _ = random_world(rng, moves, costs, 20, wrap=False, diagonal=diagonal)
        sources, options = random_question(rng, world)
        options["start_values"] = None
        check_field(bf.distance_field(grid, sources, **options), world, sources, **options)


def test_tiles_match_the_oracle_before_and_after_edits(rounds, monkeypatch):
    monkeypatch.setattr("brushfire.grid.flooding.flood._suits_tiles", lambda *_: True)
    for seed in rounds[::2]:
        rng = random.Random(f"tiles {seed}")
        world, grid, _ = random_world(rng, 4, "uniform", 45, wrap=False)
        for _ in range(3):
            sources, limit = random_question(rng, world)[0], rng.choice([None, None, 11])
            expected = array_of(world, naive.grid_dijkstra(world, sources, limit=limit), np.inf)
            np.testing.assert_array_equal(bf.distance_field(grid, sources, limit=limit), expected)
            for cell in set(rng.choices(naive.grid_cells(world.shape), k=9)) - set(sources):
                was_wall = world.cost.pop(cell, None) is None
                grid.set_passable(cell, was_wall)
                world.cost.update({cell: 1} if was_wall else {})


@every_kind
def test_a_repaired_field_is_a_fresh_one(moves, rounds):
    for seed in rounds[::2]:
        rng = random.Random(f"repair {moves} {seed}")
        world, grid, palette = random_world(rng, moves, side=9)
        sources, options = random_question(rng, world)
        field = bf.distance_field(grid, sources, **options)
        for _ in range(8):
            for _ in range(rng.choice([1, 1, 3])):
                random_edit(rng, world, grid, palette)
            field.repair()
            if not all(source in world.cost for source in sources):
                check_field(field, world, sources, **options)
                continue
            fresh = bf.distance_field(grid, sources, **options)
            assert field.distances.dtype == fresh.distances.dtype
            np.testing.assert_allclose(field.distances, fresh.distances, 1e-12, 1e-12)
            np.testing.assert_array_equal(field.nearest, fresh.nearest)
            np.testing.assert_array_equal(field.directions, fresh.directions)
        check_field(field, world, sources, **options)


@every_kind
def test_flee_starts_every_reached_cell_below_zero(moves):
    for seed in range(4):
        rng = random.Random(f"flee {moves} {seed}")
        world, grid, _ = random_world(rng, moves, side=7)
        sources, options = random_question(rng, world)
        factor = rng.choice([1.2, 1.2, 1, 2])
        threat = naive.grid_dijkstra(world, sources, *options.values())
        starts = [-factor * threat[cell] for cell in sorted(threat)]
        escape = bf.distance_field(grid, sources, **options).flee(factor)
        check_field(escape, world, sorted(threat), starts, toward=True)


@every_kind
def test_paths_are_best_before_and_after_edits(moves, rounds):
    for seed in rounds[::2]:
        rng = random.Random(f"path {moves} {seed}")
        world, grid, palette = random_world(rng, moves, side=9)
        for _ in range(4):
            check_paths(rng, world, grid, goals=3)
            random_edit(rng, world, grid, palette)


@pytest.mark.parametrize(
    ("moves", "corners"), [(4, "strict"), (8, "strict"), (8, "one"), (8, "free")]
)
def test_jump_points_are_best_before_and_after_edits(moves, corners, rounds):
    for seed in rounds[::2]:
        rng = random.Random(f"jump {moves} {corners} {seed}")
        rules = {"corners": corners, "wrap": False, "diagonal": rng.choice([2**0.5, 1, 1.9])}
        world, grid, _ = random_world(rng, moves, "uniform", 20, **rules)
        for _ in range(4):
            check_paths(rng, world, grid)
            for cell in rng.choices(naive.grid_cells(world.shape), k=5):
                was_wall = world.cost.pop(cell, None) is None
                grid.set_passable(cell, was_wall)
                world.cost.update({cell: 1} if was_wall else {})


@every_kind
def test_regions_match_the_oracle_after_edits(moves, rounds):
    for seed in rounds[::2]:
        rng = random.Random(f"regions {moves} {seed}")
        world, grid, palette = random_world(rng, moves)
        for _ in range(3):
            expected = array_of(world, naive.grid_regions(world), -1)
            np.testing.assert_array_equal(grid.regions(), expected)
            random_edit(rng, world, grid, palette)


@pytest.mark.parametrize("moves", [4, "hex", 6])
def test_clearance_is_the_distance_to_the_nearest_wall(moves, rounds):
    for seed in rounds:
        rng = random.Random(f"clearance {moves} {seed}")
        world, grid, _ = random_world(rng, moves, side=8)
        border = rng.random() < 0.5
        expected = array_of(world, naive.grid_clearance(world, border), 0.0)
        np.testing.assert_allclose(grid.clearance(border=border), expected)


@pytest.mark.parametrize("costs", [[1], [1, 2, 3]])
@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("sources", [1, 300])
def test_open_ground_is_flooded_through_buffers_that_must_grow(moves, costs, sources, cramped):
    rng = random.Random(1)
    cells = naive.grid_cells((90, 90))
    world = naive.World((90, 90), {cell: rng.choice(costs) for cell in cells}, moves)
    chosen = [(45, 45), *rng.sample(cells, sources - 1)]
    expected = array_of(world, naive.grid_dijkstra(world, chosen), np.inf)
    np.testing.assert_allclose(floats(bf.distance_field(grid_of(world), chosen)), expected)

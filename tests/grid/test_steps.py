"""A factor for each step: every query on random grids against the oracle, and then the edges."""

import copy
import dataclasses
import math
import pickle
import random

import numpy as np
import pytest

import brushfire as bf
from brushfire.formats.scene import Scene, dump_scene
from tests import naive
from tests.grid.worlds import (
    array_of,
    check_field,
    check_paths,
    every_kind,
    grid_of,
    random_edit,
    random_question,
    stepped_world,
)

EAST, WEST = (0, 1), (0, -1)


def lane(steps, length=4, **rules):
    return bf.Grid(walls=np.zeros((1, length)), steps=steps, **rules)


@every_kind
def test_fields_obey_steps(moves, rounds):
    for seed in rounds:
        rng = random.Random(f"stepped field {moves} {seed}")
        world, grid, _ = stepped_world(rng, moves)
        sources, options = random_question(rng, world)
        check_field(bf.distance_field(grid, sources, **options), world, sources, **options)


@every_kind
def test_repairs_paths_and_regions_obey_steps_after_edits(moves, rounds):
    for seed in rounds[::2]:
        rng = random.Random(f"stepped edits {moves} {seed}")
        world, grid, palette = stepped_world(rng, moves, side=7)
        sources, options = random_question(rng, world)
        field = bf.distance_field(grid, sources, **options)
        for _ in range(4):
            check_paths(rng, world, grid, goals=3)
            random_edit(rng, world, grid, palette)
            field.repair()
            check_field(field, world, sources, **options)
        regions = array_of(world, naive.grid_regions(world), -1)
        np.testing.assert_array_equal(grid.regions(), regions)


@every_kind
def test_blocked_cells_and_the_closest_cell_obey_steps(moves, rounds):
    for seed in rounds[::2]:
        rng = random.Random(f"stepped blocked {moves} {seed}")
        world, grid, _ = stepped_world(rng, moves, side=7)
        start, goal, *blocked = rng.choices(sorted(world.cost), k=5)
        shut = set(blocked) - {start, goal}
        world = dataclasses.replace(
            world, cost={c: world.cost[c] for c in world.cost.keys() - shut}
        )
        reached = naive.grid_dijkstra(world, [start])
        path = bf.find_path(grid, start, goal, blocked=blocked, closest=True)
        least = min(naive.grid_gap(world, cell, goal) for cell in reached)
        assert naive.grid_gap(world, path[-1], goal) == pytest.approx(least)
        assert path.cost == pytest.approx(reached[path[-1]])


@every_kind
def test_fleeing_downhill_and_crowds_take_only_legal_steps(moves):
    for seed in range(3):
        rng = random.Random(f"stepped walk {moves} {seed}")
        world, grid, _ = stepped_world(rng, moves, side=6)
        cells, steps = sorted(world.cost), naive.grid_steps(world)
        threat = naive.grid_dijkstra(world, cells[:1], toward=True)
        field = bf.distance_field(grid, cells[0], toward=True)
        starts = [-2 * threat[cell] for cell in sorted(threat)]
        check_field(field.flee(2), world, sorted(threat), starts, toward=True)
        down, legal = grid.downhill(field), {(start, offset) for start, _, offset, _ in steps}
        assert {(cell, tuple(down[cell])) for cell in cells if down[cell].any()} <= legal
        moved = zip(cells[::2], map(tuple, field.advance(cells[::2]).tolist()), strict=True)
        assert {pair for pair in moved if pair[0] != pair[1]} <= {step[:2] for step in steps}


def test_a_one_way_door_is_passed_in_one_direction():
    grid = lane({WEST: [1, 1, math.inf, 1]})
    assert bf.distance_field(grid, (0, 0)).distances.tolist() == [[0, 1, 2, 3]]
    assert bf.distance_field(grid, (0, 0), toward=True).values.tolist() == [[0, 1, np.inf, np.inf]]
    assert bf.find_path(grid, (0, 3), (0, 0)) is None
    assert bf.find_path(grid, (0, 0), (0, 3)).cost == 3  # though a search has failed
    with pytest.raises(bf.InvalidInput, match="toward=True"):
        bf.distance_field(grid, (0, 0)).advance([(0, 3)])


def test_a_crowd_walks_back_along_any_field_where_fences_are_two_way():
    grid = lane({EAST: [1, 1, math.inf, math.inf], WEST: [1, 1, 1, math.inf]})
    assert bf.distance_field(grid, (0, 0)).advance([(0, 2), (0, 3)]).tolist() == [[0, 1], [0, 3]]


def test_factors_change_the_cost_and_never_the_length():
    path = bf.find_path(lane({EAST: 2.5}, spacing=10), (0, 0), (0, 3))
    assert (path.cost, path.length) == (75, 30)


def test_a_diagonal_obeys_only_its_own_factor():
    fenced = dict.fromkeys([(0, 1), (1, 0), (0, -1), (-1, 0)], math.inf)
    grid = bf.Grid(walls=np.zeros((2, 2)), moves=8, steps=fenced)
    assert bf.find_path(grid, (0, 0), (1, 1)).cost == math.sqrt(2)
    assert grid.regions().tolist() == [[0, 1], [1, 0]]


def test_whole_factors_give_whole_distances_of_any_size():
    assert bf.distance_field(lane({EAST: 3}), (0, 0)).distances.dtype == np.int32
    assert bf.distance_field(lane({EAST: 2**40 + 1}), (0, 0))[0, 3] == 3 * 2**40 + 3


def test_a_huge_cost_under_a_wall_is_never_added():
    grid = bf.Grid(walls=[[0, 0, 1]], cost=[[1, 2, 1e99]], steps={EAST: 3})
    assert bf.distance_field(grid, (0, 0))[0, 1] == 6


def test_factors_of_very_different_sizes_all_count():
    path = bf.find_path(lane({EAST: [1e50, 1e-50, 1, 1]}), (0, 0), (0, 3))
    assert (len(path), path.cost) == (4, pytest.approx(1e50))


@pytest.mark.parametrize("dear", [1, 1000])
def test_a_flood_that_outgrows_its_cheapest_step_is_still_exact(dear):
    factors = np.full(2000, 1e-3)
    factors[:dear] = 1e10
    field = bf.distance_field(lane({EAST: factors}, 2000), (0, 0))
    assert field[0, 1999] == pytest.approx(factors[:-1].sum(), 1e-12)
    assert len(field.path((0, 1999))) == 2000


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("toward", [False, True])
@pytest.mark.parametrize("shape", [(40, 40), ()])
def test_a_broad_wavefront_obeys_steps(moves, toward, shape):
    rng, cells = np.random.default_rng(0), naive.grid_cells((40, 40))
    world = naive.World((40, 40), dict.fromkeys(cells, 1), moves)
    given = {o: rng.uniform(0.1, 9, shape) for o, _, _ in naive.grid_offsets(world, (0, 0))}
    steps = {offset: np.broadcast_to(each, (40, 40)) for offset, each in given.items()}
    expected = naive.grid_dijkstra(dataclasses.replace(world, steps=steps), [(9, 9)], toward=toward)
    field = bf.distance_field(grid_of(world, given), (9, 9), toward=toward)
    np.testing.assert_allclose(field, array_of(world, expected, np.inf), 1e-9)


@pytest.mark.parametrize(
    "twin", [copy.copy, copy.deepcopy, lambda grid: pickle.loads(pickle.dumps(grid))]
)
def test_a_copy_keeps_its_steps(twin):
    assert bf.find_path(twin(lane({EAST: [1, 5, 1, 1]})), (0, 0), (0, 3)).cost == 7


def test_steps_are_copied_and_can_be_read_but_not_written():
    factors = np.array([[1.0, 5, 1, 1]])
    grid = lane({EAST: factors, WEST: 2})
    factors[:] = 9
    assert {offset: each.tolist() for offset, each in grid.steps.items()} == {
        EAST: [[1, 5, 1, 1]],
        WEST: [[2, 2, 2, 2]],
    }
    assert not grid.steps[EAST].flags.writeable
    assert lane({}).steps is None


def test_a_step_that_cannot_be_taken_may_have_any_factor():
    grid = bf.Grid(walls=[[0, 0, 1, 0]], steps={EAST: [4, math.nan, -1, 0]})
    assert bf.distance_field(grid, (0, 0))[0, 1] == 4
    grid.set_passable((0, 2), True)
    assert bf.distance_field(grid, (0, 0))[0, 3] == 6


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([1, 2], "must map offsets"),
        ({(1, 1): 2}, r"\(1, 1\), which is not among the grid's moves"),
        ({"east": 2}, "not among the grid's moves"),
        ({EAST: 0}, r"is 0 at \(0, 0\)"),
        ({EAST: [1, -2, 1, 1]}, r"is -2 at \(0, 1\)"),
        ({EAST: [1, 1, math.nan, 1]}, r"is nan at \(0, 2\)"),
        ({EAST: -math.inf}, "is -inf"),
        ({EAST: [1, 1, 1]}, "must broadcast"),
        ({EAST: np.ones((2, 1, 4))}, "must broadcast"),
        ({EAST: "steep"}, "must be numbers"),
        ({EAST: [True] * 4}, "not booleans"),
    ],
)
def test_bad_steps_are_refused(steps, message):
    with pytest.raises(bf.InvalidInput, match=message):
        lane(steps)


@pytest.mark.parametrize(
    "use",
    [
        lambda grid: bf.find_path(grid, (0, 0), (0, 3), any_angle=True),
        lambda grid: dump_scene(Scene("map", np.ones((1, 4)), {"steps": grid.steps})),
        lambda grid: bf.sims.Wildfire(grid, (0, 0)),
        lambda grid: bf.sims.Pursuit(grid, [(0, 0)], [(0, 3)]),
    ],
)
def test_what_cannot_obey_steps_refuses_them(use):
    with pytest.raises(bf.InvalidInput, match=r"cannot (obey|hold).*steps"):
        use(lane({EAST: 2}))

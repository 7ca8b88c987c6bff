import itertools
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import brushfire as bf

SCENARIOS = [
    "8room_000.map.scen",
    "Berlin_0_1024.map.scen",
    "Berlin_0_512.map.scen",
    "arena.map.scen",
    "brc202d.map.scen",
    "den520d.map.scen",
    "maze512-1-0.map.scen",
    "maze512-32-0.map.scen",
    "random512-10-0.map.scen",
    "warehouse-10-20-10-2-1-even-1.scen",
]
OPEN_GROUND = [
    {},
    {"moves": 8},
    {"moves": 8, "diagonal": 1},
    {"moves": 8, "diagonal": 2},
    {"moves": 8, "diagonal": 1, "wrap": True},
    {"moves": 8, "wrap": True},
    {"wrap": True},
    {"moves": "hex"},
]


def turns(path, is_hex):
    places = np.asarray(path)
    if is_hex:
        places[:, 1] = 2 * places[:, 1] + places[:, 0] % 2
    return np.diff(places, 2, axis=0).any(axis=1).sum()


@pytest.mark.parametrize("cost", [1, 3])
@pytest.mark.parametrize("rules", OPEN_GROUND, ids=str)
def test_open_ground_is_crossed_with_at_most_one_turn(rules, cost):
    grid, start = bf.Grid(cost=np.full((30, 30), cost), **rules), (15, 15)
    field = bf.distance_field(grid, start)
    for goal in itertools.product((6, 12, 15, 17, 24), (6, 13, 15, 18, 24)):
        for path in (bf.find_path(grid, start, goal), field.path(goal)):
            assert turns(path, grid.moves == "hex") <= (goal[0] != start[0]), path
            if goal[1] == start[1] and grid.moves != "hex":
                assert {col for _, col in path} == {start[1]}


def test_start_equal_to_goal_is_a_path_of_one_cell():
    path = bf.find_path(bf.Grid(walls=[[0, 0]]), (0, 1), (0, 1))
    assert (bool(path), path.cells, path.cost) == (True, [(0, 1)], 0)


@pytest.mark.parametrize("cost", [1, 2])
def test_a_repeated_query_gives_an_equal_path_in_a_buffer_of_its_own(cost):
    grid = bf.Grid(cost=np.full((9, 9), cost), moves=8)
    first = bf.find_path(grid, (0, 0), (8, 5))
    np.asarray(first)[:] = 0
    other = bf.find_path(grid, (8, 0), (0, 8))
    assert first == bf.find_path(grid, (0, 0), (8, 5)) != other
    assert first.cells[-1] == (8, 5)


def test_separate_regions_are_told_apart_without_a_second_search(monkeypatch):
    grid = bf.Grid(walls=[[0, 0, 0, 0, 0]])
    assert bf.find_path(grid, (0, 0), (0, 4)).cost == 4
    grid.set_passable((0, 2), False)
    assert bf.find_path(grid, (0, 0), (0, 4)) is None
    with monkeypatch.context() as patch:
        patch.setattr("brushfire.grid.finder.best_route", None)
        assert bf.find_path(grid, (0, 1), (0, 3)) is None
    grid.set_passable((0, 2), True)
    assert bf.find_path(grid, (0, 0), (0, 4)).cost == 4


@pytest.mark.native
def test_a_corridor_longer_than_any_stored_jump_is_walked():
    grid = bf.Grid(walls=np.zeros((1, 70_000)), moves=8)
    assert bf.find_path(grid, (0, 0), (0, 69_999)).cost == 69_999
    grid.set_passable((0, 5), False)
    assert len(bf.find_path(grid, (0, 69_999), (0, 6))) == 69_994


@pytest.mark.native
@pytest.mark.parametrize("most_cost", [1, 5])
def test_one_grid_serves_several_threads_between_edits(most_cost):
    rng = np.random.default_rng(4)
    cost = rng.integers(1, most_cost + 1, (150, 150)) * (rng.random((150, 150)) > 0.25)
    grid = bf.Grid(cost=cost, moves=8)
    with ThreadPoolExecutor(4) as threads:
        for _ in range(3):
            grid.set_passable(rng.integers(150, size=(20, 2)), rng.random(20) > 0.5)
            start, *goals = rng.permutation(np.argwhere(grid.passable))[:60]
            paths = threads.map(bf.find_path, [grid] * 60, [start] * 60, goals)
            field = bf.distance_field(grid, start)
            costs = [path.cost if path else math.inf for path in paths]
            assert costs == pytest.approx([field[goal] for goal in goals], rel=1e-9)


@pytest.mark.native
@pytest.mark.parametrize("name", SCENARIOS)
def test_a_sample_of_the_published_scenarios_match(maps, name):
    """The lengths are from Sturtevant's Moving AI benchmarks, which round them."""
    rows = [line.split() for line in (maps / "movingai" / name).read_text().splitlines()[1:]]
    grid = bf.load_grid(maps / "movingai" / rows[0][1].rpartition("/")[2], moves=8)
    for row in rows[:: len(rows) // 40]:
        start, goal = (int(row[5]), int(row[4])), (int(row[7]), int(row[6]))
        path = bf.find_path(grid, start, goal)
        assert path.cost == pytest.approx(float(row[8]), abs=0.006)
        assert grid.passable[tuple(np.asarray(path).T)].all()
    field = bf.distance_field(grid, start)
    assert field.path(goal).cost == pytest.approx(path.cost, rel=1e-9)
    assert field.path(goal).cells[0] == start

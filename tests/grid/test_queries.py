"""Blocked cells, closest cells, straight legs, sums and crowds, against the naive oracle."""

import dataclasses
import itertools
import math
import random
import statistics
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import brushfire as bf
from brushfire.grid import Frame
from brushfire.grid.flooding import patch
from tests import naive
from tests.grid.worlds import (
    array_of,
    every_kind,
    grid_of,
    random_edit,
    random_world,
    stepped_world,
)


def without(world, cells):
    return dataclasses.replace(world, cost={c: v for c, v in world.cost.items() if c not in cells})


def nearest_of(world, cells, goal):
    gaps = {cell: naive.grid_gap(world, cell, goal) for cell in sorted(cells)}
    return [cell for cell, gap in gaps.items() if gap <= min(gaps.values()) + 1e-9]


@every_kind
def test_blocked_cells_are_walls_for_one_query_and_closest_ends_nearest(moves, rounds):
    for seed in rounds[::2]:
        rng = random.Random(f"blocked {moves} {seed}")
        world, grid, palette = random_world(rng, moves, side=8)
        cells = naive.grid_cells(world.shape)
        for _ in range(5):
            start, closest = rng.choice(sorted(world.cost)), rng.random() < 0.5
            goal = rng.choice(cells if closest else sorted(world.cost))
            blocked = rng.choices([*cells, start, goal], k=rng.choice([0, 2, 6]))
            now = without(world, set(blocked) - {start, goal})
            expected = naive.grid_dijkstra(now, [start])
            path = bf.find_path(grid, start, goal, blocked=blocked or None, closest=closest)
            if closest or goal in expected:
                ends = nearest_of(world, expected, goal)
                assert path[0] == start
                assert path[-1] in ends
                walked = naive.grid_walk_cost(naive.grid_steps(now), path.cells)
                assert [path.cost, walked] == pytest.approx([min(map(expected.get, ends))] * 2)
            else:
                assert path is None
            assert grid.nearest_open(goal) == nearest_of(world, world.cost, goal)[0]
            if rng.random() < 0.5:
                random_edit(rng, world, grid, palette)
            if not world.cost:
                assert grid.nearest_open(goal) is None
                break


def test_blocked_cells_follow_a_grid_that_changed_wholly_and_leave_no_trace():
    grid = bf.Grid(walls=np.zeros((20, 20)))
    field = bf.distance_field(grid, (0, 0))
    assert bf.find_path(grid, (0, 0), (0, 2), blocked={(0, 1)}).cost == 4
    assert field.path((0, 2)).cost == 2
    grid.set_cost(np.ones((20, 20), bool), 3)
    assert bf.find_path(grid, (0, 0), (0, 2), blocked=[(0, 1), (1, 1)]).cost == 18
    assert bf.find_path(grid, (0, 0), (0, 2), blocked=np.ones((20, 20), bool)) is None
    assert bf.find_path(grid, (0, 0), (0, 2), blocked=[]).cost == 6


def test_threads_block_cells_apart_from_each_other():
    grid = bf.Grid(walls=np.zeros((40, 3)))

    def cost(rows):
        return bf.find_path(grid, (0, 0), (0, 2), blocked=[(r, 1) for r in range(rows)]).cost

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(cost, range(40))) == [2 + 2 * rows for rows in range(40)]


def test_the_nearest_open_cell_may_be_far_away():
    walls = np.ones((200, 200))
    walls[100, 161] = walls[150, 150] = 0
    assert bf.Grid(walls=walls).nearest_open((100, 100)) == (100, 161)
    assert bf.Grid(walls=walls, spacing=(0.5, 1)).nearest_open((100, 100)) == (150, 150)


@pytest.mark.parametrize("moves", [4, 8, 16])
def test_straight_legs_are_legal_cost_what_they_cross_and_beat_the_grid(moves, rounds):
    for seed in rounds:
        rng = random.Random(f"legs {moves} {seed}")
        rules = {"wrap": False} if seed % 2 else {}
        world, grid, palette = random_world(rng, moves, "uniform" if rules else None, 14, **rules)
        for _ in range(3):
            start, goal, *blocked = rng.choices(sorted(world.cost), k=rng.choice([2, 5]))
            now = without(world, set(blocked) - {start, goal})
            eight = dataclasses.replace(now, moves=8, diagonal=2**0.5, step_cost="mean")
            on_grid = naive.grid_dijkstra(eight, [start]).get(goal)
            path = bf.find_path(grid, start, goal, any_angle=True, blocked=blocked or None)
            assert (path is None) == (on_grid is None)
            if path:
                legs = list(itertools.pairwise(path))
                assert (path[0], path[-1]) == (start, goal)
                assert path.cost == pytest.approx(sum(naive.grid_leg(now, *leg) for leg in legs))
                assert path.cost <= on_grid + 1e-9
                assert path.length == pytest.approx(sum(naive.grid_gap(now, *leg) for leg in legs))
            grid.set_cost(goal, cost := rng.choice(palette))
            world.cost[goal] = cost


@pytest.mark.native
@pytest.mark.parametrize("corners", ["strict", "free"])
def test_straight_legs_are_within_a_hundredth_of_the_best_on_average(corners):
    rng, ratios = random.Random(corners), []
    for density in (0.1, 0.25):
        cells = [cell for cell in naive.grid_cells((16, 16)) if rng.random() > density]
        world = naive.World((16, 16), dict.fromkeys(cells, 1), 8, corners=corners)
        start, grid = cells[len(cells) // 8], grid_of(world)
        for goal, best in naive.grid_straight_distances(world, [start])[0].items():
            ratios += [bf.find_path(grid, start, goal, any_angle=True).cost / best] if best else []
    assert len(ratios) > 300
    assert min(ratios) > 1 - 1e-9
    assert statistics.mean(ratios) < 1.01


@every_kind
def test_sums_of_fields_are_walked_downhill(moves):
    for seed in range(4):
        rng = random.Random(f"downhill {moves} {seed}")
        world, grid, _ = random_world(rng, moves, side=7)
        first, second = rng.choices(sorted(world.cost), k=2)
        a, b = naive.grid_dijkstra(world, [first]), naive.grid_dijkstra(world, [second], limit=9)
        expected = array_of(world, {c: 2 * a[c] - 1.2 * b[c] for c in a.keys() & b}, np.inf)
        blend = 2 * bf.distance_field(grid, first) - 1.2 * bf.distance_field(grid, second, limit=9)
        np.testing.assert_allclose(blend, expected, atol=1e-9)
        steps, chosen = naive.grid_steps(world), grid.downhill(blend)
        for cell in naive.grid_cells(world.shape):
            ways = {offset: blend[end] for start, end, offset, _ in steps if start == cell}
            offset = tuple(chosen[cell].tolist())
            if (lowest := min(ways.values(), default=math.inf)) < blend[cell]:
                assert ways[offset] == lowest
            else:
                assert not any(offset)


def test_what_any_term_misses_stays_at_infinity():
    grid, inf = bf.Grid(walls=[[0, 0, 0, 1]]), math.inf
    a, b = bf.distance_field(grid, (0, 0)), bf.distance_field(grid, (0, 2), limit=1)
    for result, expected in [
        (a, [0, 1, 2, inf]),
        (-a, [0, -1, -2, inf]),
        (0 * a, [0, 0, 0, inf]),
        (a - b, [inf, 0, 2, inf]),
        (sum([a, b]) / -2, [inf, -1, -1, inf]),
        (np.float64(-1) * a + 1, [1, 0, -1, inf]),
        (np.array([[5, 5, np.nan, 5]]) - a, [5, 4, inf, inf]),
    ]:
        assert np.asarray(result).tolist() == result.values.tolist() == [expected]
    assert [(a < b).sum(), (a <= b).sum(), (a + b > 2).sum(), (a >= 1).sum()] == [1, 3, 2, 3]
    with pytest.raises(bf.InvalidInput, match="of that shape"):
        a + np.ones((2, 2))
    assert grid.downhill([[np.nan, 1, np.nan, 0]])[0, :, 1].tolist() == [1, 0, -1, 0]


@every_kind
def test_a_crowd_never_shares_or_swaps_and_nobody_waits_by_a_free_way_down(moves, rounds):
    for seed in rounds[::3]:
        rng = random.Random(f"advance {moves} {seed}")
        world, grid, _ = random_world(rng, moves, side=7)
        cells, limit = sorted(world.cost), rng.choice([None, 4])
        sources, units = rng.choices(cells, k=2), rng.sample(cells, len(cells) // 2)
        field = bf.distance_field(grid, sources, toward=True, limit=limit)
        legal = {step[:2] for step in naive.grid_steps(world)}
        for _ in range(4):
            after = list(map(tuple, field.advance(units).tolist()))
            moved = {pair for pair in zip(units, after, strict=True) if pair[0] != pair[1]}
            assert len(set(after)) == len(units)
            assert moved <= legal - {(end, start) for start, end in moved}
            assert all(field[end] <= field[start] + 1e-9 for start, end in moved)
            for cell in set(units) - {start for start, _ in moved} - set(sources):
                lower = {b for a, b in legal if a == cell and field[b] < field[a] - 1e-9}
                assert lower <= {*after, *units} or field[cell] == math.inf
            units = after
        for cell in cells[::5]:
            step = naive.grid_shift(world, cell, field.directions[cell].tolist())
            assert field.advance([cell]).tolist() == [list(step)]


def test_a_queue_moves_as_one_and_a_blocked_unit_steps_round():
    field = bf.distance_field(bf.Grid(walls=np.zeros((2, 5))), (0, 0))
    assert field.advance([(0, 4), (0, 3), (0, 2)]).tolist() == [[0, 3], [0, 2], [0, 1]]
    assert field.advance([(0, 0), (0, 1), (1, 1)]).tolist() == [[0, 0], [0, 1], [1, 0]]


@pytest.mark.parametrize("moves", [4, 8, 6])
def test_a_large_unit_stands_where_all_its_cells_are_open(moves):
    for seed in range(20):
        rng = random.Random(f"unit {moves} {seed}")
        world, grid, _ = random_world(rng, moves)
        size = [rng.randint(1, min(side, 3)) for side in world.shape]
        parts = naive.grid_cells(size)
        fits = [
            c for c in world.cost if all(naive.grid_shift(world, c, p) in world.cost for p in parts)
        ]
        assert np.argwhere(grid.for_unit(size).passable).tolist() == sorted(map(list, fits))
    assert not grid.for_unit(99).passable.any()


def test_a_small_field_on_a_large_grid_makes_no_whole_array_until_asked():
    grid = bf.Grid(walls=np.zeros((300, 300)))
    field, other = (bf.distance_field(grid, [(9, 9), (n, 40)], limit=3) for n in (9, 50))
    assert (field[9, 12], field[9, 13], other[9, 40]) == (3, math.inf, math.inf)
    assert field.path((9, 11)).cells == [(9, 9), (9, 10), (9, 11)]
    assert field.advance([(9, 42)]).tolist() == [[9, 41]]
    grid.set_passable((9, 10), False)
    field.repair()
    assert (field[9, 11], repr(field)) == (math.inf, "<Field 300×300, 2 sources, 47 reached>")
    assert isinstance(field._store, patch.Patch)
    assert (field.reached.sum(), other.reached.sum()) == (47, 50)


def test_a_path_is_a_sequence_with_a_length_and_points():
    grid = bf.Grid(walls=np.zeros((4, 5)), frame=Frame(0.5, origin=(1, 2, 0), height=4))
    path = bf.find_path(grid, (3, 0), (0, 4), any_angle=True)
    assert (path[0], path[-1], path[1:], path.cost, path.length) == (
        (3, 0),
        (0, 4),
        [(0, 4)],
        5,
        2.5,
    )
    assert path.points.tolist() == [[1.25, 2.25], [3.25, 3.75]]
    with pytest.raises(IndexError, match="no cell 2"):
        path[2]


def marked(grid, cells):
    grid.set_passable(cells, False)
    return ~grid.passable


TAKERS = {
    "sources": lambda grid, cells: bf.distance_field(grid, cells).nearest,
    "field": lambda grid, cells: bf.distance_field(grid, (0, 0))[cells],
    "sum": lambda grid, cells: (2 * bf.distance_field(grid, (0, 0)))[cells],
    "crowd": lambda grid, cells: bf.distance_field(grid, (0, 0)).advance(cells),
    "blocked": lambda grid, cells: bf.find_path(grid, (0, 0), (0, 3), blocked=cells).cells,
    "matrix": bf.distance_matrix,
    "edit": marked,
    "marks": lambda grid, cells: bf.Grid(walls=[[0] * 4] * 4, marks={"S": cells}).marks["S"],
    "frame": lambda grid, cells: Frame(1, (0, 0, 0), 4).to_metres(cells),
    "fire": lambda grid, cells: bf.sims.Wildfire(grid, cells).burning,
    "chase": lambda grid, cells: bf.sims.Pursuit(grid, cells, [(3, 3)]).humans,
    "life": lambda grid, cells: bf.sims.Life.from_points(cells).points,
}


@pytest.mark.parametrize("taker", TAKERS)
def test_the_result_of_where_is_cells_unless_it_could_be_two_others(taker):
    def take(cells):
        return TAKERS[taker](bf.Grid(walls=np.zeros((4, 4))), cells)

    mask = np.zeros((4, 4), bool)
    for hits, cell in enumerate([(0, 1), (3, 2), (1, 2), (2, 0), None]):
        if hits == 2:
            with pytest.raises(bf.InvalidInput, match=r"\[\[0, 3\], \[1, 2\]\].*argwhere"):
                take(np.where(mask))
        else:
            np.testing.assert_array_equal(take(np.where(mask)), take(np.argwhere(mask)))
        mask[cell] = True


def test_in_three_dimensions_it_is_three_hits_that_are_ambiguous():
    grid, mask = bf.Grid(walls=np.zeros((3, 3, 3)), moves=6), np.zeros((3, 3, 3), bool)
    mask[0, 1, 2] = mask[2, 2, 0] = True
    assert (bf.distance_field(grid, np.where(mask)).distances == 0).tolist() == mask.tolist()
    mask[1, 1, 1] = True
    with pytest.raises(bf.InvalidInput, match="argwhere"):
        bf.distance_field(grid, np.where(mask))


@pytest.mark.parametrize("limit", [None, 2])
def test_a_field_gives_an_array_for_many_cells(limit):
    field = bf.distance_field(bf.Grid(walls=np.eye(99)), (0, 1), limit=limit)
    cells = np.array([(0, 3), (1, 0), (0, 1)])
    assert field[cells].tolist() == field[cells.tolist()].tolist() == [2, math.inf, 0]
    assert (field[cells[0]], field[cells[:1]].tolist(), field[cells[:0]].tolist()) == (2, [2], [])
    assert field[field <= 1].tolist() == [0, 1]
    with pytest.raises(bf.InvalidInput, match=r"\(0, -1\) is outside"):
        field[[(0, 1), (0, -1)]]


@every_kind
def test_a_distance_matrix_has_a_row_for_each_start(moves):
    for seed in range(6):
        rng = random.Random(f"matrix {moves} {seed}")
        world, grid, _ = (stepped_world if seed % 2 else random_world)(rng, moves, side=6)
        cells, others = (rng.choices(sorted(world.cost), k=rng.randint(0, 4)) for _ in "ab")
        rows = [naive.grid_dijkstra(world, [cell]) for cell in cells]
        for ends in (others, None):
            wanted = cells if ends is None else ends
            expected = [row.get(end, math.inf) for row in rows for end in wanted]
            matrix = bf.distance_matrix(grid, cells, ends, threads=rng.choice([None, 2]))
            np.testing.assert_allclose(matrix, np.reshape(expected, (len(cells), len(wanted))))


def test_a_distance_matrix_refuses_a_wall_at_either_end():
    for ends in itertools.permutations([(0, 0), (0, 1)]):
        with pytest.raises(bf.InvalidInput, match=r"\(0, 1\) is a wall"):
            bf.distance_matrix(bf.Grid(walls=[[0, 1]]), *ends)


def test_any_cost_may_lie_under_a_declared_wall():
    grid = bf.Grid(walls=[[0, 1, 1, 0]], cost=[[2, math.nan, -9999, 2]])
    assert grid.passable.tolist() == [[True, False, False, True]]


@pytest.mark.parametrize(
    ("rules", "call", "message"),
    [
        ({"moves": "hex"}, lambda g: bf.find_path(g, (0, 0), (1, 1), any_angle=True), "squares"),
        ({"moves": "hex"}, lambda g: g.for_unit((2, 2)), "one row high"),
        ({}, lambda g: g.for_unit((0, 2)), "at least 1"),
        ({}, lambda g: g.downhill([[1]]), "the grid's shape"),
        ({}, lambda g: bf.find_path(g, (0, 0), (1, 1), closest="yes"), "True or False"),
        ({}, lambda g: bf.find_path(g, (0, 0), (1, 1), blocked=[(5, 5)]), "blocked cell"),
        ({}, lambda g: bf.find_path(g, (0, 0), (1, 1)).points, "no frame"),
        ({}, lambda g: bf.distance_field(g, (0, 0)).advance([(1, 1), (1, 1)]), "two units"),
        ({"moves": [(0, 1)]}, lambda g: bf.distance_field(g, (0, 0)).advance([]), "toward=True"),
    ],
)
def test_a_bad_query_is_refused_with_the_reason(rules, call, message):
    with pytest.raises(bf.InvalidInput, match=message):
        call(bf.Grid(walls=np.zeros((2, 2)), **rules))

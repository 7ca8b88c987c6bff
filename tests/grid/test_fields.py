import copy
import math
import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest

import brushfire as bf
from brushfire.grid.cells import pacing
from brushfire.grid.flooding import flood
from tests import naive
from tests.grid.worlds import array_of, floats, grid_of

ROOT2 = math.sqrt(2)


def room(*shape, **rules):
    return bf.Grid(walls=np.zeros(shape), **rules)


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", ">i2", "u8", "f2", "f4", "f8", "O"])
def test_any_dtype_and_layout_gives_the_result_of_a_clean_copy(dtype):
    values = np.random.default_rng(0).integers(0, 5, (6, 9)).astype(dtype)
    values[::5, ::8] = 1
    frozen = values.copy()
    frozen.flags.writeable = False
    for view in (values.T, values[::-1, ::-1], np.asfortranarray(values), values[:, ::2], frozen):
        clean = np.array(view, float, order="C")
        for keyword, array in (("cost", clean), ("passable", clean != 0)):
            got = bf.distance_field(bf.Grid(**{keyword: view}), (0, 0))
            expected = bf.distance_field(bf.Grid(**{keyword: array}), (0, 0))
            np.testing.assert_array_equal(got.distances, expected.distances, strict=True)


def test_a_boolean_array_whose_true_is_255_is_read_as_true():
    array = np.full((3, 3), 255, np.uint8).view(bool)
    assert bf.distance_field(bf.Grid(passable=array), (0, 0))[2, 2] == 4


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u8", ">i4"])
def test_cells_of_any_integer_type_do_not_overflow(dtype):
    cells = np.asfortranarray(np.array([(100, 120), (3, 4)], dtype))
    field = bf.distance_field(room(130, 130), cells)
    assert (field[cells[0]], field[3, 5]) == (0, 1)


@pytest.mark.parametrize(
    ("cost", "length", "dtype"),
    [(255, 3000, np.int32), (2**31, 3000, np.int64), (2**52 + 1, 9, np.int64)],
)
def test_large_costs_along_a_corridor_do_not_overflow(cost, length, dtype):
    grid = bf.Grid(cost=np.full((1, length + 1), cost, np.min_scalar_type(cost)))
    field = bf.distance_field(grid, (0, 0))
    assert field.distances.dtype == dtype
    assert field[0, length] == bf.find_path(grid, (0, 0), (0, length)).cost == cost * length


def test_64_bit_distances_are_exact_in_compiled_kernels():
    field = bf.distance_field(bf.Grid(cost=[[1, 2**52 + 1, 2**52 + 1, 1, 0]]), (0, 0))
    assert field.distances.tolist() == [[0, 2**52 + 1, 2**53 + 2, 2**53 + 3, 2**63 - 1]]


def test_distances_are_int32_whenever_they_fit():
    field = bf.distance_field(bf.Grid(cost=[[1, 2**30, 1, 0]]), (0, 0))
    assert field.distances.dtype == np.int32
    assert field.distances.tolist() == [[0, 2**30, 2**30 + 1, 2**31 - 1]]


def test_the_type_follows_lengths_costs_and_start_values():
    def dtype(grid, **options):
        return bf.distance_field(grid, (0, 0), **options).distances.dtype

    assert (
        dtype(room(2, 2, moves=8, diagonal=1)) == dtype(room(2, 2), start_values=-3.0) == np.int32
    )
    assert dtype(bf.Grid(cost=[[1.0, 2.0, np.inf]]), limit=2.5) == np.int32
    assert dtype(room(2, 2, moves=8)) == dtype(room(2, 2), start_values=0.5) == np.float64
    assert dtype(bf.Grid(cost=[[1, 1.5]])) == np.float64


def test_tiny_costs_are_not_walls():
    field = bf.distance_field(bf.Grid(cost=np.full((3, 3), 1e-9)), (0, 0))
    assert field[2, 2] == pytest.approx(4e-9, rel=1e-9, abs=0)


def test_steps_too_small_to_show_in_the_sum_still_make_a_path():
    grid = bf.Grid(cost=[[1, 1e12, 1e-9, 1e-9, 1e-9]])
    for path in (bf.distance_field(grid, (0, 0)).path((0, 4)), bf.find_path(grid, (0, 0), (0, 4))):
        assert path.cells == [(0, col) for col in range(5)]
        assert path.cost == pytest.approx(1e12, rel=1e-12)


def test_the_same_source_twice_is_harmless():
    field = bf.distance_field(room(1, 3), [(0, 0), (0, 0)])
    assert (field.distances.tolist(), field.nearest.tolist()) == ([[0, 1, 2]], [[0, 0, 0]])


@pytest.mark.parametrize("none", [[], (), set(), np.empty((0, 2)), np.zeros((2, 3), bool)])
@pytest.mark.parametrize("rules", [{}, {"moves": 8}, {"wrap": True}])
def test_no_sources_reach_nothing(none, rules):
    field = bf.distance_field(room(2, 3, **rules), none)
    assert (field[0, 0], field.path((0, 0))) == (math.inf, None)
    assert (field.nearest == -1).all()
    assert not field.reached.any()
    assert not field.directions.any()
    assert not field.flee().reached.any()


def test_a_lone_cell_is_at_no_distance_from_itself():
    field = bf.distance_field(room(1, 1), (0, 0))
    assert (field[0, 0], field.path((0, 0)).cells) == (0, [(0, 0)])


def test_a_mask_is_numbered_row_by_row_and_integers_are_always_cells():
    both = np.array([[0, 1], [1, 1]])
    assert bf.distance_field(room(2, 2), both.astype(bool)).nearest.tolist() == [[0, 0], [1, 2]]
    assert bf.distance_field(room(2, 2), both).distances.tolist() == [[1, 0], [1, 0]]


def test_start_values_may_have_the_shape_of_the_grid():
    field = bf.distance_field(room(1, 3), [(0, 2), (0, 0)], start_values=[[5, 99, -1]])
    assert field.distances.tolist() == [[1, 0, -1]]


def test_many_fractional_start_values_match_the_oracle():
    rng, cells = np.random.default_rng(3), naive.grid_cells((30, 30))
    world = naive.World((30, 30), dict.fromkeys(cells, 1))
    for span in (10, 60_000, 1e7):
        starts = np.append(rng.random(len(cells) - 1) * 9, span).tolist()
        expected = array_of(world, naive.grid_dijkstra(world, cells, starts), np.inf)
        field = bf.distance_field(grid_of(world), cells, start_values=starts)
        np.testing.assert_allclose(floats(field), expected)


def test_a_limit_includes_a_distance_that_only_rounding_puts_beyond_it():
    field = bf.distance_field(bf.Grid(cost=[[1, 0.1, 0.2, 0.1]]), (0, 0), limit=0.3)
    assert field.reached.tolist() == [[True, True, True, False]]


def test_a_path_does_not_simply_step_to_the_lowest_neighbour():
    field = bf.distance_field(bf.Grid(cost=[[1, 1], [1, 100]], moves=8), (0, 0))
    assert (field[1, 1], field.path((1, 1)).cost, len(field.path((1, 1)))) == (101, 101, 3)


def test_diagonals_wrap():
    field = bf.distance_field(room(3, 3, moves=8, wrap=True), (0, 0))
    assert (field[2, 2], field.directions[2, 2].tolist()) == (ROOT2, [1, 1])


@pytest.mark.parametrize(("corners", "cost"), [("strict", 2), ("one", ROOT2), ("free", ROOT2)])
def test_only_strict_corners_cannot_be_cut(corners, cost):
    grid = bf.Grid(walls=[[0, 1], [0, 0]], moves=8, corners=corners)
    assert bf.distance_field(grid, (0, 0))[1, 1] == bf.find_path(grid, (0, 0), (1, 1)).cost == cost


def test_results_are_read_only_and_share_no_buffers():
    grid, sources = room(4, 4), np.array([(0, 0), (3, 3)])
    first = bf.distance_field(grid, sources)
    sources[:] = 1
    bf.distance_field(grid, sources)
    again = bf.distance_field(grid, [(0, 0), (3, 3)])
    for name in ("distances", "reached", "nearest", "directions"):
        array = getattr(first, name)
        np.testing.assert_array_equal(array, getattr(again, name))
        assert not array.flags.writeable
        assert not np.shares_memory(array, getattr(again, name))


def test_a_stale_field_keeps_its_distances_and_asks_for_repair():
    grid = room(2, 3)
    field = bf.distance_field(grid, (0, 0))
    distances = field.distances
    grid.set_passable((0, 1), True)
    assert field.path((0, 2)).cost == 2  # that changed nothing
    grid.set_passable((0, 1), False)
    assert (field[0, 2], field.reached.all()) == (2, True)
    for ask in (lambda: field.path((0, 2)), lambda: field.nearest, lambda: field.directions):
        with pytest.raises(bf.InvalidInput, match="repair"):
            ask()
    with pytest.raises(bf.InvalidInput, match="repair"):
        field.flee()
    field.repair()
    assert (distances[0, 2], field.reached[0, 1]) == (4, False)


def test_a_walled_in_source_is_dropped_until_it_is_reopened():
    grid = room(1, 3)
    field = bf.distance_field(grid, [(0, 0), (0, 2)])
    for is_open, nearest in ((False, [-1, 1, 1]), (True, [0, 0, 1])):
        grid.set_passable((0, 0), is_open)
        field.repair()
        assert field.nearest.tolist() == [nearest]


def test_a_local_edit_is_repaired_without_flooding(monkeypatch):
    grid = room(200, 200)
    field = bf.distance_field(grid, (0, 0))
    monkeypatch.setattr("brushfire.grid.field.flood", None)
    grid.set_passable((0, 150), False)
    field.repair()
    assert (field[0, 199], field[1, 199]) == (201, 200)


def test_the_record_of_edits_is_bounded_and_old_fields_still_catch_up():
    grid, rng = room(12, 12), np.random.default_rng(1)
    field = bf.distance_field(grid, (0, 0))
    for row, col, value in rng.integers(1, [12, 12, 5], (3000, 3)).tolist():
        grid.set_passable((row, col), value > 1)
    assert len(grid._terrain._log) <= 128
    field.repair()
    fresh = bf.distance_field(bf.Grid(passable=grid.passable), (0, 0))
    np.testing.assert_array_equal(field.distances, fresh.distances)


def test_repair_follows_the_type_of_the_costs_there_and_back():
    grid = room(1, 3)
    field = bf.distance_field(grid, (0, 0))
    for cost, dtype in ((0.5, np.float64), (7, np.int32), (1, np.int32)):
        grid.set_cost((0, 1), cost)
        field.repair()
        assert (field[0, 2], field.distances.dtype) == (cost + 1, dtype)
    assert grid.cost is None


def test_fleeing_prefers_a_way_out_to_a_dead_end():
    threat = bf.distance_field(room(1, 40), (0, 2))
    assert threat.flee().path((0, 1)).cells[-1] == (0, 39)
    assert threat.flee(1.01).path((0, 1)).cells[-1] == (0, 0)


def test_a_repaired_flee_field_flees_from_the_same_threat():
    grid = room(3, 8)
    escape = bf.distance_field(grid, (0, 0)).flee()
    grid.set_passable([(0, 3), (1, 3)], False)
    escape.repair()
    np.testing.assert_allclose(escape.distances, bf.distance_field(grid, (0, 0)).flee().distances)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda field: pickle.loads(pickle.dumps(field))])
def test_a_copied_field_has_a_grid_of_its_own(clone):
    field = bf.distance_field(room(2, 3), (0, 0))
    field.path((0, 2))
    twin = clone(field)
    twin.grid.set_passable((0, 1), False)
    twin.repair()
    assert (twin.path((0, 2)).cost, field.path((0, 2)).cost) == (4, 2)


def test_many_fields_on_threads_are_the_same_as_one_by_one():
    grid = bf.Grid(cost=np.random.default_rng(2).integers(1, 9, (40, 40)), moves=8)
    sets, starts = [[(n, n), (0, n)] for n in range(8)], [[n, 0] for n in range(8)]
    fields = bf.distance_fields(grid, sets, start_values=starts, limit=60, toward=True, threads=3)
    for field, sources, start in zip(fields, sets, starts, strict=True):
        alone = bf.distance_field(grid, sources, start_values=start, limit=60, toward=True)
        np.testing.assert_array_equal(field.distances, alone.distances)


def test_an_interruption_stops_the_fields_on_other_threads(monkeypatch):
    begun, stopped = threading.Event(), []

    def interrupted(network, query, distances):
        if len(query.sources) == 1:
            begun.wait(30)
            raise KeyboardInterrupt
        begun.set()
        pacing.abandoned.get().wait(30)
        with pytest.raises(KeyboardInterrupt):
            flood.flood(network, query, distances)
        stopped.append(True)

    monkeypatch.setattr("brushfire.grid.field.flood", interrupted)
    with pytest.raises(KeyboardInterrupt):
        bf.distance_fields(room(3, 3), [[(0, 0)], [(0, 0), (1, 1)]], threads=2)
    assert stopped


def test_work_that_cannot_be_split_still_raises_its_own_errors():
    with pytest.raises(ZeroDivisionError):
        pacing.unsplit(lambda: 1 / 0, 10**9)


@pytest.mark.native
def test_a_large_open_field_is_the_taxicab_distance():
    rows, cols = np.ogrid[:2100, :2100]
    grid = room(2100, 2100)
    for _ in ("by a queue", "by tiles"):
        field = bf.distance_field(grid, (1000, 900))
        np.testing.assert_array_equal(field.distances, abs(rows - 1000) + abs(cols - 900))


def test_numba_is_never_imported():
    script = """if True:
        import sys, brushfire as bf
        grid = bf.Grid(walls=[[0] * 20] * 20, moves=8)
        bf.distance_field(grid, (0, 0)).path((9, 9)), bf.find_path(grid, (0, 0), (9, 9))
        print("numba" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"

import io
import math

import numpy as np
import pytest
from PIL import Image

import brushfire as bf
from brushfire.grid import Frame
from tests import naive

FLOOR = [[0, 0, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "needs passable= or walls="),
        ({"walls": FLOOR, "passable": FLOOR}, "not both"),
        ({"walls": [0, 1]}, "two or three dimensions"),
        ({"walls": [[]]}, "at least one cell"),
        ({"walls": [[0], [0, 1]]}, "rows of one length"),
        ({"walls": [["#", "."]]}, "must be numbers"),
        ({"walls": [[None, 0]]}, "must be numbers"),
        ({"walls": [[0, math.nan]]}, r"NaN at \(0, 1\)"),
        ({"walls": np.ma.masked_equal(FLOOR, 1)}, "filled"),
        ({"cost": [[1, -2]]}, r"cost at \(0, 1\) is -2"),
        ({"cost": [[math.nan, 1]]}, r"cost at \(0, 0\) is nan"),
        ({"cost": [[1.7e308]]}, "infinity for a wall"),
        ({"walls": FLOOR, "cost": [[1]]}, "shape of walls"),
        ({"walls": FLOOR, "moves": 5}, "moves must be 4, 8"),
        ({"walls": FLOOR, "moves": "square"}, "moves must be 4, 8"),
        ({"walls": FLOOR, "moves": 6}, "takes 4, 8, 16 or 'hex'"),
        ({"walls": [FLOOR]}, "takes 6 or 26"),
        ({"walls": FLOOR, "moves": [(0.5, 1)]}, "whole numbers"),
        ({"walls": FLOOR, "moves": [(0, 0)]}, "lead somewhere"),
        ({"walls": FLOOR, "moves": [(0, n) for n in range(300)]}, "1 to 256"),
        ({"walls": FLOOR, "moves": [(0, 2**40)]}, "may span"),
        ({"walls": FLOOR, "diagonal": 0}, "diagonal must be"),
        ({"walls": FLOOR, "corners": "cut"}, "corners must be one of"),
        ({"walls": FLOOR, "wrap": "no"}, "wrap must be True or False"),
        ({"walls": FLOOR, "wrap": (True,)}, "each of the 2 axes"),
        ({"walls": FLOOR, "spacing": (1, 2, 3)}, "each of the 2 axes"),
        ({"walls": FLOOR, "spacing": (1, 0)}, "spacing must be a number"),
        ({"walls": FLOOR, "spacing": 2, "diagonal": 2**0.5}, "leave out diagonal"),
        ({"walls": FLOOR, "step_cost": "left"}, "step_cost must be one of"),
        ({"walls": FLOOR, "zero": "open"}, "zero must be one of"),
        ({"walls": FLOOR, "moves": {(0, 1): -1}}, r"length of the move \(0, 1\)"),
        ({"walls": FLOOR, "cost": [[math.nan] * 3] * 2}, r"cost at \(0, 0\) is nan"),
        ({"walls": [[0, 0]], "moves": "hex", "wrap": True}, "even height"),
        ({"walls": FLOOR, "marks": {"S": [(5, 5)]}}, r"mark \(5, 5\) is outside"),
        ({"walls": FLOOR, "frame": 0.05}, "must be a Frame"),
        ({"walls": np.broadcast_to(False, (50_000, 50_000))}, "too large"),
    ],
)
def test_a_bad_grid_is_refused_with_the_reason(arguments, message):
    with pytest.raises(bf.InvalidInput, match=message):
        bf.Grid(**arguments)


@pytest.mark.parametrize(
    ("sources", "options", "message"),
    [
        ((0, 2), {}, r"source \(0, 2\) is a wall"),
        ([(0, 0), (0, 2)], {}, r"source \(0, 2\) is a wall"),
        ((-1, 0), {}, r"source \(-1, 0\) is outside the 2×3 grid"),
        (np.array([(0, 0), (0, -1)]), {}, r"source \(0, -1\) is outside"),
        (np.array([(0, 0), (2**32, 0)]), {}, "is outside"),
        ([[0, 0], [2**70, 0]], {}, "is outside"),
        ((0.5, 0), {}, "whole numbers"),
        ((0, True), {}, "whole numbers"),
        ((0, 0, 0), {}, r"must be \(row, col\)"),
        ([[0, 0], [1]], {}, "a list of them"),
        (None, {}, "a list of them"),
        (np.array(FLOOR), {}, "for a mask"),
        (np.nonzero(np.eye(2)), {}, "argwhere"),
        (np.zeros((3, 2), bool), {}, "the grid's shape"),
        ((0, 0), {"start_values": [1, 2]}, "one for each of the 1 sources"),
        ((0, 0), {"start_values": math.nan}, "start value of source 0"),
        ((0, 0), {"limit": -1}, "limit must be"),
        ((0, 0), {"limit": math.nan}, "limit must be"),
        ((0, 0), {"toward": (1, 1)}, "toward must be True or False"),
    ],
)
def test_a_bad_field_is_refused_with_the_reason(sources, options, message):
    with pytest.raises(bf.InvalidInput, match=message):
        bf.distance_field(bf.Grid(walls=FLOOR), sources, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda grid: bf.distance_field(grid, (0, 0))[-1, 0], "outside"),
        (lambda grid: bf.distance_field(grid, (0, 0)).path((0, 3)), "outside"),
        (lambda grid: bf.distance_field(grid, (0, 0)).flee(-1), "factor must be"),
        (lambda grid: bf.distance_field(grid.passable, (0, 0)), r"Grid\(walls=array\)"),
        (lambda grid: bf.distance_fields(grid, [(0, 0)], start_values=[]), "an entry for each"),
        (lambda grid: bf.distance_fields(grid, 3), "each field's sources"),
        (lambda grid: bf.find_path(grid, (0, 2), (0, 0)), r"start \(0, 2\) is a wall"),
        (lambda grid: bf.find_path(grid, (0, 0), (0, 2)), r"goal \(0, 2\) is a wall"),
        (lambda grid: bf.find_path(grid, (0, 0), (0, -1)), "outside"),
        (lambda grid: grid.set_passable([(0, 0), (0, -1)], False), "outside"),
        (lambda grid: grid.set_passable((0, 0), "no"), "must be numbers"),
        (lambda grid: grid.set_cost([(0, 0), (0, 1)], [2, -1]), "cost is -1"),
        (lambda grid: grid.set_cost((0, 0), [1, 2]), "one for each"),
        (lambda grid: grid.grow_walls(-1), "radius must be"),
        (lambda grid: grid.cell_at((1, 1), 0), "cell_size must be above 0"),
        (lambda grid: grid.cell_at(5, 10), r"point must be \(x, y\)"),
    ],
)
def test_a_bad_call_is_refused_and_changes_nothing(call, message):
    grid = bf.Grid(walls=FLOOR)
    with pytest.raises(bf.InvalidInput, match=message):
        call(grid)
    assert ((~grid.passable).tolist(), grid.cost) == (FLOOR, None)


def test_a_grid_and_its_callers_arrays_leave_each_other_alone():
    passable, cost = np.ones((2, 2), bool), np.full((2, 2), 2.0)
    grid = bf.Grid(passable=passable, cost=cost)
    grid.set_cost([(0, 0), (0, 1)], [0, 5])
    assert passable.all()
    assert (cost == 2).all()
    passable[1], cost[1] = False, 9
    assert (grid.passable[1].all(), grid.cost[1].tolist()) == (True, [2, 2])
    assert not grid.passable.flags.writeable
    assert not grid.cost.flags.writeable


def test_a_reopened_cell_has_its_old_cost_or_else_one():
    grid = bf.Grid(cost=[[5, 7, np.inf]])
    grid.set_passable((0, 1), False)
    grid.set_passable(~grid.passable, True)
    assert bf.distance_field(grid, (0, 0)).distances.tolist() == [[0, 7, 8]]


def test_growing_walls_keeps_the_rest_of_the_grid_and_the_original():
    frame = Frame(0.05, (0, 0, 0), 1)
    grid = bf.Grid(cost=[[0, 2, 2, 2, 2, 2]], moves=8, marks={"G": (0, 5)}, frame=frame)
    grown = grid.grow_walls(0.15 / frame.resolution)
    assert grown.passable.tolist() == [[False] * 4 + [True] * 2]
    assert (grown.moves, grown.marks, grown.frame) == (8, {"G": [(0, 5)]}, frame)
    assert (grown.cost[0, 5], grid.passable.sum()) == (2, 5)


@pytest.mark.parametrize("moves", [4, "hex"])
def test_a_screen_point_lies_in_the_cell_with_the_nearest_centre(moves):
    grid = bf.Grid(walls=np.zeros((6, 6)), moves=moves)
    centres = {cell: grid.point_of(cell, 20) for cell in naive.grid_cells(grid.shape)}
    assert math.dist(centres[0, 0], centres[1, 0]) == pytest.approx(20)
    assert all(grid.cell_at(point, 20) == cell for cell, point in centres.items())
    for point in np.random.default_rng(5).uniform(20, 90, (300, 2)):
        assert grid.cell_at(point, 20) == min(centres, key=lambda c: math.dist(centres[c], point))
    assert grid.cell_at((-1, 5), 20) is grid.cell_at((5, 500), 20) is None


def test_a_turned_frame_converts_both_ways():
    frame = Frame(2.0, (10.0, 0.0, math.pi / 2), 3)
    assert frame.to_metres((2, 0)) == pytest.approx((9, 1))
    assert all(frame.to_cell(frame.to_metres(cell)) == cell for cell in naive.grid_cells((3, 4)))


@pytest.mark.parametrize("moves", [4, "hex", 6])
def test_grids_fields_and_paths_draw_themselves_in_jupyter(moves):
    grid = bf.Grid(walls=[FLOOR] if moves == 6 else FLOOR, moves=moves)
    field = bf.distance_field(grid, (0,) * len(grid.shape))
    things = (grid, field, field.flee(), field.path(tuple(side - 1 for side in grid.shape)))
    pictures = {Image.open(io.BytesIO(thing._repr_png_())).tobytes() for thing in things}
    assert len(pictures) == len(things)

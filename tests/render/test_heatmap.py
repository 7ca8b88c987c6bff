import io

import numpy as np
import pytest
from PIL import Image

from brushfire.render import heatmap, palette
from brushfire.render.heatmap import heatmap_png
from brushfire.render.legend import ticks
from brushfire.render.shading import Shading
from brushfire.render.tiling import Tiling


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)))


def map_part(png, rows, cols):
    """The map itself, in a picture of 48 pixels a cell whose top left cell is not white."""
    picture = pixels(png)
    top, left = np.argwhere((picture != 255).any(axis=2))[0]
    return picture[top : top + 48 * rows, left : left + 48 * cols]


def colours(picture):
    return {colour for _, colour in Image.fromarray(picture).getcolors(1 << 24)}


@pytest.mark.parametrize(
    "values",
    [np.array([[0, 9], [np.inf] * 2]), np.array([[0, 9], [2**31 - 1] * 2], np.int32)],
    ids=["float", "int"],
)
def test_near_far_unreached_and_wall_each_have_their_colour_and_place(values):
    picture = map_part(heatmap_png(np.array([[1, 1], [1, 0]], bool), values), 2, 2)
    found = [tuple(picture[y, x]) for y in (5, 53) for x in (5, 53)]
    assert found == [palette.HEAT[0], palette.HEAT[-1], palette.FLOOR, palette.WALL]


def test_the_path_runs_through_its_cells_from_a_source_to_a_goal():
    png = heatmap_png(np.ones((2, 3), bool), path=[(0, 0), (1, 0), (1, 1), (1, 2)])
    middles = map_part(png, 2, 3)[24::48, 24::48]
    assert [[tuple(cell) for cell in row] for row in middles] == [
        [palette.SOURCE, palette.FLOOR, palette.FLOOR],
        [palette.PATH, palette.PATH, palette.GOAL],
    ]


def test_a_path_that_wraps_is_not_drawn_across_the_map():
    png = heatmap_png(np.ones((1, 3), bool), path=[(0, 0), (0, 2)], wrap=True)
    assert tuple(map_part(png, 1, 3)[24, 72]) == palette.FLOOR


def test_costs_are_shaded_where_there_is_no_field():
    picture = map_part(heatmap_png(np.ones((1, 2), bool), cost=np.array([[1, 9]])), 1, 2)
    assert (tuple(picture[5, 5]), tuple(picture[5, 53])) == (palette.COST[0], palette.COST[-1])


def test_an_arrow_points_the_way_of_its_step():
    steps = np.array([[[0, 1], [0, 0]]])
    cell = map_part(heatmap_png(np.ones((1, 2), bool), directions=steps), 1, 2)[2:, 2:46]
    heights = (cell.sum(axis=2) < 300).sum(axis=0)
    heights = heights[heights > 0]
    assert heights[: len(heights) // 2].sum() > 1.5 * heights[len(heights) // 2 :].sum()


@pytest.mark.parametrize("hex", [False, True])
def test_each_cell_is_drawn_around_its_own_centre(hex):
    rng = np.random.default_rng(4)
    shading = Shading(rng.random((7, 9)) > 0.3, rng.random((7, 9)))
    tiling = Tiling.fitted(7, 9, hex, 200, 2000)
    picture = np.asarray(tiling.draw(shading, ()))
    x, y = tiling.centres(np.argwhere(np.ones((7, 9)))).astype(int).T
    assert (picture[y, x].reshape(7, 9, 3) == shading.paint()).all()
    assert x[9] - x[0] == (tiling.cell // 2 if hex else 0)


def test_every_layer_of_a_volume_is_drawn():
    values = np.arange(3.0).reshape(3, 1, 1)
    picture = pixels(heatmap_png(np.ones((3, 1, 1), bool), values))
    for colour in Shading(np.ones((3, 1, 1), bool), values).paint().reshape(3, 3):
        assert (picture == colour).all(axis=2).sum() > 1500


def test_a_huge_map_is_shrunk_and_keeps_its_thin_walls(monkeypatch):
    monkeypatch.setattr(heatmap, "_LARGEST_SIDE", 100)
    passable = np.ones((40, 301), bool)
    passable[:, 150] = False
    picture = pixels(heatmap_png(passable))
    row = picture[25][(picture[25] != 255).any(axis=1)]
    assert len(row) == 76
    assert np.flatnonzero((row != palette.FLOOR).any(axis=1)).tolist() == [150 // 4]


def test_a_wide_margin_of_wall_is_cropped_and_the_path_moves_with_it():
    passable = np.zeros((500, 500), bool)
    passable[301:304, 100:110] = True
    picture = pixels(heatmap_png(passable, path=[(302, col) for col in range(100, 110)]))[:-60]
    floor = np.argwhere((picture == palette.FLOOR).all(axis=2))
    line = np.argwhere((picture == palette.PATH).all(axis=2))
    assert np.ptp(floor[:, 1]) > 400
    assert line[:, 0].mean() == pytest.approx(floor[:, 0].mean(), abs=2)


@pytest.mark.parametrize("value", [0, np.inf, -1e300, 1e-300])
@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (3000, 1), (100, 2, 2)])
def test_flat_fields_and_odd_shapes_are_drawn(shape, value):
    picture = pixels(heatmap_png(np.ones(shape, bool), np.full(shape, value)))
    assert max(picture.shape) < 2500
    assert (palette.FLOOR if value == np.inf else palette.HEAT[0]) in colours(picture)


@pytest.mark.parametrize("stops", [palette.HEAT, palette.COST])
def test_a_ramp_darkens_all_the_way_so_that_it_reads_without_hue(stops):
    greys = np.asarray(Image.fromarray(palette.ramp(stops, 32)[None]).convert("L"))[0]
    assert (np.diff(greys.astype(int)) < 0).all()


def test_ticks_are_round_and_in_order():
    assert ticks(-12, 31, 4) == [-12, 0, 20, 31]
    assert ticks(5, 5, 4) == [5]

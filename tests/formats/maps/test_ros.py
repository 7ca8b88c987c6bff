import numpy as np
import pytest

import brushfire as bf
from brushfire.formats import parse_grid
from tests import naive
from tests.formats.maps.samples import costs, image_bytes, picture

SETTINGS = {
    "image": "room.png",
    "resolution": "0.5",
    "origin": "[-1.0, 2.0, 0.0]",
    "negate": 0,
    "occupied_thresh": 0.65,
    "free_thresh": 0.196,
}


@pytest.fixture
def read(tmp_path):
    def write_and_load(pixels, unknown=None, **settings):
        (tmp_path / "room.png").write_bytes(image_bytes(np.array(pixels, np.uint8)))
        lines = [f"{key}: {value}" for key, value in (SETTINGS | settings).items() if value != ""]
        (tmp_path / "room.yaml").write_text("\n".join(lines))
        return bf.load_grid(tmp_path / "room.yaml", unknown=unknown)

    return write_and_load


@pytest.mark.parametrize("negate", [0, 1, "true"])
@pytest.mark.parametrize("free", [0.196, 0.25, 0])
def test_every_grey_is_classed_as_nav2_does(read, negate, free):
    states = [naive.trinary_state(grey, negate, free, 0.65) for grey in range(256)]
    for unknown, is_open in ((None, {"free"}), ("free", {"free", "unknown"})):
        grid = read([range(256)], unknown, negate=negate, free_thresh=free)
        assert grid.passable[0].tolist() == [state in is_open for state in states]
        assert grid.cost is None


def test_grey_205_is_unknown_at_one_threshold_and_free_at_the_other(read):
    assert picture(read([[205, 254]])) == ["#."]
    assert picture(read([[205, 254]], free_thresh=0.25)) == [".."]


def test_scale_mode_turns_occupancy_into_cost(read):
    grid = read([[255, 204, 153, 102, 0]], mode="scale", free_thresh=0.2, occupied_thresh=0.6)
    assert costs(grid) == [[1, 1, 1.5, 0, 0]]


def test_raw_mode_takes_the_grey_as_a_percentage(read):
    assert costs(read([[0, 25, 100, 255]], mode="raw")) == [[1, 1.25, 0, 0]]
    assert costs(read([[0, 25, 100, 255]], "free", mode="raw")) == [[1, 1.25, 0, 1]]


def test_raw_mode_takes_no_notice_of_transparency_or_negate(read):
    pixels = [[(0, 0), (25, 128), (100, 0), (255, 0)]]
    assert costs(read(pixels, mode="raw", negate=1)) == [[1, 1.25, 0, 0]]


def test_a_scaled_grey_that_rounds_to_100_percent_is_occupied(read):
    assert costs(read([[90, 91]], mode="scale", occupied_thresh=0.648)) == [[0, 1.99]]


def test_transparent_is_unknown_and_a_colour_is_its_brightness(read):
    pixels = [[(255, 255, 255, 0), (0, 0, 0, 0), (0, 0, 255, 255), (255, 255, 0, 255)]]
    assert picture(read(pixels)) == ["###."]
    assert picture(read(pixels, "free")) == ["..#."]


@pytest.mark.parametrize(
    "origin",
    ["[-1, 2, 0]", "[-1.0, 2e0, -nan]", "[-1, 2, .nan]", "[-1, 2, .NaN]", "\n - -1\n - 2\n - 0"],
)
def test_the_origin_is_the_bottom_left_corner(read, origin):
    frame = read(np.full((3, 4), 254), origin=origin, resolution="5e-1").frame
    assert frame.to_metres((2, 0)) == pytest.approx((-0.75, 2.25))
    assert frame.to_cell((0.9, 3.4)) == (0, 3)


@pytest.mark.parametrize("name", ["./room.png", "/home/robot/maps/room.png", r"C:\maps\room.png"])
def test_an_image_is_found_beside_a_map_that_was_moved(read, name):
    assert picture(read([[0, 254]], image=name)) == ["#."]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"image": "gone.pgm"}, r"room.yaml: cannot read .*gone\.pgm"),
        ({"image": "../floor2/room.png"}, r"cannot read .*floor2.room\.png"),
        ({"image": r"maps\room.png"}, r"cannot read .*maps.room\.png"),
        ({"image": "room.yaml"}, "not a PNG"),
        ({"image": "[a]"}, "image must be the name of a file"),
        ({"resolution": ""}, "needs `resolution:`"),
        ({"resolution": 0}, "resolution must be"),
        ({"resolution": "0,05"}, "resolution must be a number, not '0,05'"),
        ({"origin": "3"}, r"origin must be \[x, y, yaw\]"),
        ({"origin": "[1, 2"}, "line 4: this is not valid YAML"),
        ({"mode": "fancy"}, "mode must be one of"),
        ({"free_thresh": 0.9}, "above occupied_thresh"),
        ({"occupied_thresh": 65}, "from 0 to 1"),
        ({"unknown": "maybe"}, "unknown must be one of"),
    ],
)
def test_a_bad_setting_is_explained(read, settings, message):
    with pytest.raises(bf.InvalidInput, match=message):
        read([[0]], **settings)


def test_a_map_given_as_bytes_reads_nothing_from_disk(read, tmp_path):
    read([[0]], image=tmp_path / "room.png")
    with pytest.raises(bf.InvalidInput, match="needs its image too"):
        parse_grid((tmp_path / "room.yaml").read_bytes(), str(tmp_path / "room.yaml"))


def test_real_maps_have_the_free_cells_that_their_greys_imply(maps):
    # Counted from the images: 7,939 pixels of grey 254; 170,587 of 254 and 8,894 of 205.
    assert bf.load_grid(maps / "ros/turtlebot3/map.yaml").passable.sum() == 7_939
    assert bf.load_grid(maps / "ros/depot.yaml").passable.sum() == 170_587 + 8_894
    speed = bf.load_grid(maps / "ros/depot_speed.yaml")
    assert np.unique(speed.cost[speed.passable]) == pytest.approx([1, 1.2, 1.25, 1.5])

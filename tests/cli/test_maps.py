"""The options that every command which opens a map shares."""

import numpy as np
import pytest
from rasterio import Affine

from tests.formats.maps.samples import ROS, image_bytes
from tests.formats.maps.test_rasters import tiff

SLOPE = "ncols 4\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n2 0 3 -1.5\n"


@pytest.mark.parametrize(
    ("data", "options", "cost"),
    [
        (b"S\xdbG\n...\n", "--encoding cp437 --walls █", 4),
        (SLOPE.encode(), "--zero free --walls negative", 3),
        (b"plot,c1,c2,c3\n40,1,2,3\n", "--index", 5),
    ],
    ids=["encoding", "raster", "index"],
)
def test_the_option_that_an_error_names_settles_it(run, tmp_path, data, options, cost):
    (path := tmp_path / "map").write_bytes(data)
    arguments = "path", path, "--from", "0,0", "--to", "0,2", "--json"
    refusal = run(*arguments)
    assert (refusal.status, options.split()[0] in refusal.err) == (2, True)
    assert run(*arguments, *options.split()).json["cost"] == cost


@pytest.mark.parametrize("command", ["field", "life", "course"])
def test_a_bad_encoding_is_bad_input(run, tmp_path, command):
    (path := tmp_path / "file").write_text("..")
    done = run(command, path, "--encoding", "klingon", *["--check"] * (command == "course"))
    assert (done.status, "encoding must be a name" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("--metres --radius 0.245 --from -0.275,3.4 --to -0.275,2.1", 1),
        ("--metres --radius 0.22 --from -0.275,3.4 --to -0.275,2.1", 0),
        ("--radius 4.9 --from 1,14 --to 28,14", 1),
        ("--radius 4.4 --from 1,14 --to 28,14", 0),
    ],
)
def test_a_robot_passes_only_a_door_that_is_wider_than_it(run, tmp_path, options, status):
    pixels = np.full((30, 29), 254, np.uint8)
    pixels[15, :10] = pixels[15, 19:] = 0  # a door of 0.45 m
    (tmp_path / "room.pgm").write_bytes(image_bytes(pixels, "PPM"))
    (tmp_path / "room.yaml").write_bytes(ROS.replace("0.5", "0.05").encode())
    assert run("path", tmp_path / "room.yaml", *options.split()).status == status


@pytest.mark.parametrize(("west", "longitude", "col"), [(0, -159.5, 200), (-180, 200.5, 20)])
def test_a_longitude_is_found_whichever_way_the_raster_counts(run, tmp_path, west, longitude, col):
    path = tiff(tmp_path / "a.tif", np.ones((2, 360), "u1"), Affine(1, 0, west, 0, -1, 1), 4326)
    done = run("path", path, "--xy", "--from", f"{longitude},0.5", "--to", "9.5,0.5", "--json")
    assert done.json["cells"][0] == [0, col]


@pytest.mark.parametrize(
    "words", ["fire --arrival", "field --from 0,0 -o", "path --from 0,0 --to 1,1 -o"]
)
def test_a_command_gives_an_asc_file_its_prj(run, tmp_path, words):
    path = tiff(tmp_path / "a.tif", np.ones((3, 3), "u1"), Affine(30, 0, 500_000, 0, -30, 4e6))
    assert run(*words.split(), tmp_path / "b.asc", path).status == 0
    assert "UTM" in (tmp_path / "b.prj").read_text()


@pytest.mark.parametrize(
    ("command", "has_moves"), [("path", True), ("fire", False), ("zombies", False)]
)
def test_a_simulation_reads_maps_as_others_do_but_settles_its_own_moves(run, command, has_moves):
    words = run(command, "--help").out.split()
    assert ("--threshold" in words, "--moves" in words) == (True, has_moves)

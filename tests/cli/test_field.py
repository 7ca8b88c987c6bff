import math
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from brushfire.formats.scene import Scene, dump_scene
from tests.formats.maps.samples import ROS, image_bytes


@pytest.fixture
def field(run, tmp_path):
    def run_on(content, *arguments):
        data = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "map").write_bytes(data)
        return run("field", tmp_path / "map", *arguments)

    return run_on


@pytest.fixture
def hall(tmp_path):
    """A ROS map of 3 by 6 cells of half a metre, with a wall at the top left."""
    pixels = np.full((3, 6), 254, np.uint8)
    pixels[0, 0] = 0
    (tmp_path / "room.pgm").write_bytes(image_bytes(pixels, "PPM"))
    return ROS


def test_a_small_field_is_drawn_with_its_numbers(field):
    assert field("S.#.\n..#.\n").out.splitlines() == [
        "map: 2 × 4 cells, 6 open, 4 moves",
        " S 1## .",
        " 1 2## .",
        "# wall  . not reached  S source",
        "From 0,0: 4 of 6 open cells reached.",
        "Farthest: 2, at 1,1.",
    ]


def test_json_has_the_distances_with_null_where_not_reached(field):
    assert field("S.G#.", "--json").json == {
        "shape": [1, 5],
        "unit": "cells",
        "sources": [[0, 0]],
        "reached_count": 3,
        "farthest": {"cell": [0, 2], "distance": 2},
        "path": {"cells": [[0, 0], [0, 1], [0, 2]], "cost": 2},
        "distances": [[0, 1, 2, None, None]],
    }


@pytest.mark.parametrize(
    ("text", "arguments", "expected"),
    [
        (".....", "--from 0,0 --from 0,4", [[0, 1, 2, 1, 0]]),
        ("H..H.", "--from H", [[0, 1, 1, 0, 1]]),
        (
            "H.H..",
            "--from H --from 0,4 --start-value 2 --start-value -0.5",
            [[2, 2.5, 1.5, 0.5, -0.5]],
        ),
        ("S....", "--limit 2", [[0, 1, 2, None, None]]),
        ("S....", "--wrap", [[0, 1, 2, 2, 1]]),
        ("S5.", "", [[0, 5, 6]]),
        ("S5.", "--toward", [[0, 1, 6]]),
        ("S..", "--flee-factor 2", [[-2, -3, -4]]),
        ("S..", "--flee", [[-0.4, -1.4, -2.4]]),
        ("S#\n..", "--moves 8", [[0, None], [1, 2]]),
        ("S#\n..", "--moves 8 --corners one --diagonal 1.5", [[0, None], [1, 1.5]]),
        (".S\n..", "--moves hex", [[1, 0], [1, 1]]),
        ("S..\n...", "--moves knight", [[0, None, None], [None, None, math.sqrt(5)]]),
        (".S..", "--moves 0,2", [[None, 0, None, 2]]),
        ("#...S", "--radius 2", [[None, None, None, 1, 0]]),
        ("0,1,0\n0,0,0", "--walls 1 --from (0,0)", [[0, None, 4], [1, 2, 3]]),
        ("#.#\n#.#\n#.#", "", [[None, row, None] for row in range(3)]),
    ],
)
def test_each_option_reaches_the_field(field, text, arguments, expected):
    distances = field(text, "--json", *arguments.split()).json["distances"]
    np.testing.assert_allclose(np.array(distances, float), np.array(expected, float))


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ("nearest", [[0, 0, 1, 1, -1, -1]]),
        ("directions", [[[0, 0], [0, -1], [0, 1], [0, 0], [0, 0], [0, 0]]]),
        ("clearance", [[4, 3, 2, 1, 0, 1]]),
        ("regions", [[0, 0, 0, 0, -1, 1]]),
    ],
)
def test_each_view_is_printed_drawn_and_written(field, tmp_path, view, expected):
    assert field("S..S#.", "--show", view, "--json").json[view] == expected
    result = field("S..S#.", "--show", view, "-o", tmp_path / "a.npy", "-o", tmp_path / "a.PNG")
    assert (result.status, np.load(tmp_path / "a.npy").tolist()) == (0, expected)
    with Image.open(tmp_path / "a.PNG") as picture:
        assert picture.format == "PNG"


def test_a_volume_takes_three_numbers_and_is_drawn_in_layers(field, tmp_path):
    np.save(tmp_path / "cube.npy", np.zeros((2, 2, 2)))
    cube = (tmp_path / "cube.npy").read_bytes()
    result = field(cube, "--walls", 1, "--from", "0,0,0", "-o", tmp_path / "a.png")
    assert "layer 1\n 1 2\n 2 3\n" in result.out
    assert "must be LAYER,ROW,COL" in field(cube, "--walls", 1, "--from", "0,0").err


def test_a_ros_map_works_in_metres(field, hall):
    result = field(hall, "--metres", "--from", "-0.9,2.1", "--limit", 1, "--json").json
    assert (result["unit"], result["sources"]) == ("metres", [[2, 0]])
    assert result["distances"][2] == [0, 0.5, 1, None, None, None]
    assert "Farthest: 7 (3.5 m), at 0,5 (1.75,3.25 m)." in field(hall, "--from", "2,0").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--from 0.5,2.5", "for X,Y in metres, add --metres"),
        ("--metres --from 9,9", "runs from -0.75,2.25 to 1.75,3.25 metres"),
        ("--metres --from -0.9,3.4", "is a wall: an open cell near it is -0.25,3.25"),
        ("--metres --from -0.4,3.4 --radius 0.5", "is within --radius 0.5 of a wall"),
    ],
)
def test_mistakes_on_a_ros_map_are_explained_in_metres(field, hall, arguments, message):
    result = field(hall, *arguments.split())
    assert result.status == 2
    assert message in result.err


def test_a_scene_brings_its_sources_goal_and_options(field):
    scene = Scene(
        "map",
        np.ones((1, 6), int),
        {"wrap": True},
        {"limit": 12, "start_values": [10]},
        sources=np.array([[0, 0]]),
        goals=np.array([[0, 4]]),
    )
    result = field(dump_scene(scene), "--json").json
    assert result["distances"] == [[10, 11, 12, None, 12, 11]]
    assert result["path"]["cells"] == [[0, 0], [0, 5], [0, 4]]
    changed = field(dump_scene(scene), "--json", "--from", "0,1", "--limit", 2, "--no-wrap").json
    assert changed["distances"] == [[1, 0, 1, 2, None, None]]


def test_only_a_goal_that_was_asked_for_makes_no_path_a_failure(field):
    assert field("S#G").status == 0
    result = field("S#G", "--to", "G")
    assert (result.status, result.out.splitlines()[-1]) == (1, "No path reaches 0,2.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give a source with --from"),
        ("--from 0,2", "--from 0,2 is a wall: an open cell near it is 0,1"),
        ("--from 2,0", "--from 2,0 is off the map: ROW,COL runs from 0,0 to 1,2"),
        ("--from -1,0", "is off the map"),
        ("--from 1e300,0", "is off the map"),
        ("--from 1", "--from must be ROW,COL, not '1'"),
        ("--from nan,0", "--from must be ROW,COL"),
        ("--from 0.5,0", "in whole numbers"),
        ("--from Z", "the map has no mark Z"),
        ("--from 0,0 --metres", "needs a map with a scale"),
        ("--from 0,0 --moves 5", "--moves must be"),
        ("--from 0,0 --corners soft", "corners must be one of"),
        ("--from 0,0 --limit nan", "--limit must be a number"),
        ("--from 0,0 --radius -1", "--radius must be a number of at least 0"),
        ("--from 0,0 --start-value 1 --start-value 2", "one --start-value for each"),
        ("--from 0,0 --show regions", "has no sources"),
        ("--from 0,0 -o out.jpg", "must end in .png, .npy, .csv, .tif or .asc"),
        ("--from 0,0 -o no/such/out.png", "there is no folder"),
    ],
)
def test_bad_input_is_explained_with_status_2(field, arguments, message):
    result = field("..#\n...", *arguments.split())
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_the_map_itself_is_never_overwritten(run, tmp_path):
    data = image_bytes(np.ones((2, 2), bool))
    (tmp_path / "a.png").write_bytes(data)
    result = run("field", tmp_path / "a.png", "--from", "0,0", "-o", tmp_path / "a.png")
    assert "would overwrite the map" in result.err
    assert (tmp_path / "a.png").read_bytes() == data


def test_a_large_map_is_summarised_and_not_drawn(field):
    assert "too large to draw here" in field("S" + "." * 300).out


def test_help_imports_neither_numpy_nor_numba():
    script = (
        "import sys; from brushfire import cli\n"
        "assert cli.run(['field', '--help']) == cli.run(['path', '--help']) == 0\n"
        "assert not {'numpy', 'numba'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_an_escape_starts_at_a_runner_and_not_at_a_goal(field):
    lines = field("S...", "--flee-factor", 2, "--to", "0,1").out.splitlines()
    assert lines[1:3] == ["   S   R *-5 *-6", "S source  R runner  * path"]
    assert lines[-1] == "Escape from 0,1 to 0,3: 2 steps, length 2."
    assert "0,2, so there is nothing to flee." in field("S#.", "--flee", "--to", "0,2").out
    assert "--flee-factor must be" in field("S.", "--flee-factor", -1).err


def test_a_map_of_walls_has_no_roomiest_cell(field):
    assert field("##", "--show", "clearance").out.endswith("There is no floor.\n")

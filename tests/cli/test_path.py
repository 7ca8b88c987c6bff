import numpy as np
import pytest

import brushfire as bf
from brushfire.formats import parse_grid
from brushfire.formats.scene import Scene, dump_scene
from tests.formats.maps.samples import ESRI, MOVING_AI, ROS, TMX, image_bytes


@pytest.fixture
def path(run, tmp_path):
    def run_on(text, *arguments):
        (tmp_path / "map").write_bytes(text.encode())
        return run("path", tmp_path / "map", *arguments)

    return run_on


def test_the_path_runs_from_s_to_g_and_is_drawn(path):
    assert path("S#G\n.2.\n").out.splitlines() == [
        "map: 2 × 3 cells, 5 open, 4 moves, with costs",
        "S#G",
        "***",
        "# wall  S source  G goal  * path",
        "Path from 0,0 to 0,2: 4 steps, length 4, cost 5.",
    ]


@pytest.mark.parametrize(
    ("text", "arguments", "start", "goal"),
    [
        ("#.##\n#..#\n##.#", "", [0, 1], [2, 2]),
        ("####\n#\n...#\n####", "", [1, 3], [2, 0]),
        ("#...#\n#...#\n#.###", "", [0, 2], [2, 1]),
        ("..##\n...#\n##.#", "", [0, 0], [2, 2]),
        ("#.##\n#..#\n##.#", "--from 2,2", [2, 2], [0, 1]),
        ("#.##\n#..#\n##.#", "--to 0,1", [2, 2], [0, 1]),
        ("####\n#S.#\n##.#", "", [1, 1], [2, 2]),
        ("S...G.S", "", [0, 6], [0, 4]),
        ("G...S.G", "", [0, 4], [0, 6]),
        ("A.B", "--marks AB --from B --to A", [0, 2], [0, 0]),
        ("S.G", "--to 0,0", [0, 0], [0, 0]),
    ],
)
def test_the_ends_come_from_options_then_marks_then_openings(path, text, arguments, start, goal):
    cells = path(text, "--json", *arguments.split()).json["cells"]
    assert (cells[0], cells[-1]) == (start, goal)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("...\n...", "give --from ROW,COL and --to ROW,COL: the map has no S or G"),
        ("#.#.#\n#...#\n#.###", "its border has 3 openings"),
        ("###\n#S#\n###", "give --to ROW,COL: the map has no G"),
    ],
)
def test_ends_that_cannot_be_guessed_are_asked_for(path, text, message):
    result = path(text)
    assert result.status == 2
    assert message in result.err


def test_no_path_has_status_1(path):
    result = path("S#G", "--json")
    assert (result.status, result.json["cells"], result.json["cost"]) == (1, None, None)
    assert "No path from 0,0 to 0,2." in path("S#G").out


def test_the_cells_can_be_written_as_an_array(path, tmp_path):
    path("S.G", "-o", tmp_path / "a.npy")
    assert np.load(tmp_path / "a.npy").tolist() == [[0, 0], [0, 1], [0, 2]]


def test_a_wrapped_step_has_the_length_of_one_step(path):
    assert "1 step, length 1." in path("S..G", "--wrap").out


def test_a_ros_path_has_points_and_a_length_in_metres(path, tmp_path):
    (tmp_path / "room.pgm").write_bytes(image_bytes(np.full((1, 3), 254, np.uint8), "PPM"))
    assert path(ROS, "--metres", "--from", "-0.9,2.1", "--to", "0.2,2.4", "--json").json == {
        "unit": "metres",
        "cells": [[0, 0], [0, 1], [0, 2]],
        "cost": 1,
        "points": [[-0.75, 2.25], [-0.25, 2.25], [0.25, 2.25]],
        "metres": 1,
    }
    result = path(ROS, "--from", "0,0", "--to", "0,2", "--json").json
    assert (result["cost"], result["metres"]) == (2, 1)


def test_a_scene_brings_its_ends_and_options(path):
    ends = {"sources": np.array([[0, 0]]), "goals": np.array([[0, 1]])}
    scene = Scene("map", np.array([[2, 7]]), options={"toward": True}, **ends)
    result = path(dump_scene(scene).decode(), "--json").json
    assert (result["cells"], result["cost"]) == ([[0, 1], [0, 0]], 2)


def test_a_scene_that_walks_to_its_source_or_has_a_limit_is_described_as_it_is(path):
    def said(row, **options):
        ends = {"sources": np.array([[0, 0]]), "goals": np.array([[0, 2]])}
        return path(dump_scene(Scene("map", np.array([row]), {}, options, **ends)).decode()).out

    assert "Path from 0,2 to 0,0: 2 steps, length 2.\n" in said([1, 1, 1], toward=True)
    assert "Beyond the limit: 0,2 is at 2." in said([1, 1, 1], limit=1)
    assert "No path" in said([1, 0, 1], limit=1)


@pytest.mark.parametrize(("inside_maze", "cost"), [(True, 16), (False, 12)])
def test_a_scene_says_whether_its_path_may_go_round_a_maze(path, inside_maze, cost):
    rows = ["#.#######", "#.......#", "#######.#", "#.......#", "#.#######"]
    floor = np.pad([[int(cell == ".") for cell in row] for row in rows], 1, constant_values=1)
    ends = {"sources": np.array([[1, 2]]), "goals": np.array([[5, 2]])}
    scene = Scene("map", floor, options={"inside_maze": inside_maze}, **ends)
    assert path(dump_scene(scene).decode(), "--json").json["cost"] == cost


def test_a_scenario_reports_the_lengths_that_match_and_those_that_do_not(path, tmp_path):
    scenario = tmp_path / "a.scen"
    good = "version 1\n0 a.map 5 3 0 1 4 1 6\n0 a.map 5 3 1 0 1 0 0\n"
    scenario.write_text(good)
    result = path(MOVING_AI, "--scen", scenario, "--json")
    assert (result.status, result.json) == (0, {"queries": 2, "matched": 2, "mismatches": []})
    scenario.write_text(good + "0 a.map 5 3 1 0 2 0 1.01\n0 a.map 5 3 0 0 1 0 1\n")
    result = path(MOVING_AI, "--scen", scenario)
    assert result.status == 1
    assert result.out.splitlines()[1:] == [
        "2 of 4 lengths match.",
        "  line 4: expected 1.01, found 1",
        "  line 5: expected 1, found no path",
    ]
    assert "line 2: this query is for a map of 3 × 5" in path("..", "--scen", scenario).err
    assert "leave out --from" in path(MOVING_AI, "--scen", scenario, "--from", "0,1").err


@pytest.mark.native
@pytest.mark.parametrize(
    ("name", "scenario", "count"),
    [
        ("arena.map", "arena.map.scen", 160),
        ("warehouse-10-20-10-2-1.map", "warehouse-10-20-10-2-1-even-1.scen", 450),
    ],
)
def test_published_lengths_all_match(run, maps, name, scenario, count):
    folder = maps / "movingai"
    result = run("path", folder / name, "--scen", folder / scenario, "--json").json
    assert (result["queries"], result["matched"]) == (count, count)


def test_a_real_maze_is_solved_between_its_openings(run, maps):
    cells = run("path", maps / "mazes/tiny.png", "--json").json["cells"]
    assert (cells[0], cells[-1], len(cells)) == ([0, 3], [9, 7], 16)


@pytest.mark.parametrize("margin", [((2, 2), (2, 2)), ((0, 0), (3, 0)), ((1, 0), (0, 1))])
def test_a_maze_in_a_margin_is_solved_from_within(run, tmp_path, margin):
    rows = ["#.#######", "#.......#", "#######.#", "#.......#", "#.#######"]
    rows += rows[1:]
    floor = np.pad([[sign == "." for sign in row] for row in rows], margin, constant_values=True)
    (file := tmp_path / "maze.png").write_bytes(image_bytes(floor.astype(np.uint8) * 255, "PNG"))
    (top, _), (left, _) = margin
    result = run("path", file, "--json").json
    assert (result["cells"][0], result["cost"]) == ([top, left + 1], 8 + 4 * 6)  # down, across
    assert run("field", file, "--json").json["distances"][top + 8][left + 1] == 32
    if top == 2:
        assert run("path", file, "--from", "2,3", "--to", "10,3", "--json").json["cost"] == 16


@pytest.mark.parametrize(
    ("text", "arguments", "cost"),
    [
        ("S..\n..G", "--moves 16", 5**0.5),
        ("S..\n..G", "--moves 0,1=1;1,0=5", 7),
        ("S..\n..G", "--spacing 20x30", 80),
        ("S..\n..G", "--spacing 2", 6),
        ("S..\n###\n..G", "--wrap-axes yes,no", 3),
        ("S5G", "--step-cost mean --to 0,1", 3),
        ("S00G", "--zero free", 1),
        ("S.G\n...", "--blocked 0,1", 4),
        ("SZG\n.Z.\n...", "--blocked Z", 6),
        ("S..#G", "--closest", 2),
        ("S..##", "--closest --to 0,4", 2),
        ("G#.S\n##.#\n##.#\n##G#", "--closest --blocked 2,2 --spacing 1,3", 4),
        ("#...#", "--snap --from 0,0 --to 0,4", 2),
        ("#S...G#", "--snap --radius 1", 2),
        ("S..G.\n..#..\n.....\n.....", "--unit 2", 7),
        ("S....\n.....\n.....\n....G", "--any-angle", 5),
    ],
)
def test_the_options_of_a_grid_and_a_query_reach_the_search(path, text, arguments, cost):
    assert path(text, "--json", *arguments.split()).json["cost"] == pytest.approx(cost)


def test_legs_are_drawn_whole_and_written_as_their_turning_points(path, tmp_path):
    done = path("S....\n.....\n....G", "--any-angle", "-o", tmp_path / "legs.csv")
    assert done.out.count("*") == 3 + 1  # and one in the key
    assert "1 leg, length 4.472." in done.out
    assert (tmp_path / "legs.csv").read_text().split() == ["row,col", "0,0", "2,4"]


def test_a_tiled_level_is_crossed_between_its_objects(path):
    level = TMX.replace("</objectgroup>", '<object name="far door" x="35" y="12"/></objectgroup>')
    assert path(level, "--walls", "Walls", "--to", "far door", "--json").json["cost"] == 6
    assert "it has S, far door" in path(level, "--walls", "Walls", "--to", "door").err


def test_a_raster_is_measured_on_the_ground_and_results_lie_over_it(path, run, tmp_path):
    ends = ["--xy", "--from", "13,25", "--to", "11,23"]
    done = path(ESRI, *ends, "--json", "-o", tmp_path / "p.csv", "-o", tmp_path / "p.tif")
    assert (done.json["unit"], done.json["length"]) == ("map units", 4)
    assert (tmp_path / "p.csv").read_text().split()[:2] == ["row,col,x,y", "0,1,13,25"]
    assert np.argwhere(bf.load_grid(tmp_path / "p.tif").passable).tolist() == sorted(
        done.json["cells"]
    )
    run("field", tmp_path / "map", *ends, "--limit", "2", "-o", tmp_path / "f.tif")
    result = bf.load_grid(tmp_path / "f.tif", zero="free")
    assert result.frame == bf.load_grid(tmp_path / "map").frame
    assert result.cost[result.passable].tolist() == [0, 2, 2]


def test_the_library_solves_a_maze_without_going_round_it():
    rows = [
        ".........",
        ".#.#####.",
        ".#.....#.",
        ".#####.#.",
        ".......#.",
        ".#######.",
        ".........",
    ]
    grid = parse_grid("\n".join(rows), "maze")
    assert bf.maze_openings(grid) == [(1, 2), (4, 1)]
    assert (bf.solve_maze(grid).cost, bf.find_path(grid, (1, 2), (4, 1)).cost) == (12, 8)

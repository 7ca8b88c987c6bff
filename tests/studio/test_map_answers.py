"""What the Map view says is so, and asking changes no map."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from brushfire.formats.scene import Scene
from brushfire.studio.views.map import MapView
from tests.studio.driver import DEVICES, expect

MAZE = ["#.#######", "#.......#", "#######.#", "#.......#", "#.#######"]
ROS = b"image: a.pgm\nresolution: 0.5\norigin: [1, 2, 0]\noccupied_thresh: 0.6\nfree_thresh: 0.2"


@pytest.fixture(params=DEVICES)
def tab(request, visit):
    return visit("map", **DEVICES[request.param])


def paint(tab, tool, *cells):
    tab.press(tool)
    tab.canvas.scroll_into_view_if_needed()
    tab.drag(*cells)


def figures(tab, *names):
    return [tab.figure(name).inner_text() for name in names]


def test_the_way_through_a_maze_leaves_its_margin_on_the_map(tab):
    floor = np.pad([[cell == "." for cell in row] for row in MAZE], 2, constant_values=True)
    Image.fromarray(floor).save(picture := io.BytesIO(), "PNG")
    tab.open({"maze.png": picture.getvalue()})
    assert tab.number("To the goal") == 16
    saved = tab.saved()
    assert [[cell == "." for cell in row] for row in saved["map"]["rows"]] == floor.tolist()
    tab.field("Stay in the maze").uncheck()
    expect(tab.figure("To the goal")).to_have_text("12")
    tab.open({"saved.json": json.dumps(saved).encode()})
    assert tab.number("To the goal") == 16
    tab.press("Race")
    assert tab.number("Cost, first") == 16
    tab.press("Distances")
    paint(tab, "Wall", (2, 3), (0, 3))
    assert tab.number("Cells reached") == floor.sum()
    expect(tab.field("Stay in the maze")).to_be_hidden()
    tab.press("Undo")
    tab.page.mouse.move(*tab.at((0, 0)))
    expect(tab.readout).to_have_text("(0, 0) · outside the maze")


def test_a_route_on_a_raster_has_a_cost_and_a_length(tab):
    header = b"ncols 7\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 30\n"
    tab.open({"slope.asc": header + b"2 2 2 2 2 2 2"})
    assert figures(tab, "To the goal", "Length") == ["300 cost·units", "150 units"]
    tab.press("Race")
    assert figures(tab, "Cost, first", "Length, first") == ["300 cost·units", "150 units"]


def test_metres_are_no_cost_once_costs_are_painted_on_a_ros_map(tab):
    tab.open({"a.yaml": ROS, "a.pgm": b"P5 7 1 255 " + b"\xff" * 7})
    paint(tab, "Cost", (0, 3))
    paint(tab, "Erase", (0, 3))
    expect(tab.figure("To the goal")).to_have_text("2.5 m")
    expect(tab.figure("Length")).to_be_hidden()
    paint(tab, "Cost", (0, 3))
    assert figures(tab, "To the goal", "Length") == ["4.5 cost·m", "2.5 m"]
    tab.page.mouse.move(*tab.at((0, 4)))
    expect(tab.readout).to_contain_text("3.5 cost·m over 1.5 m")


def test_a_path_and_a_route_at_any_angle_are_priced_alike(tab):
    rows = {"rows": ["9....."], "moves": 8}
    ends = {"sources": [[0, 0]], "goals": [[0, 5]]}
    scene = {"format": "brushfire-scene", "version": 1, "kind": "map", "map": rows, **ends}
    tab.open({"bog.json": json.dumps(scene).encode()})
    assert tab.number("To the goal") == 5
    tab.field("Any-angle route").check()
    expect(tab.figure("At any angle")).to_have_text("9")
    assert figures(tab, "To the goal", "Length", "Length at any angle") == ["9", *["5 cells"] * 2]
    expect(tab.view.get_by_text("By the map's own rules, the path costs 5.")).to_be_visible()


@pytest.mark.parametrize("rules", [{}, {"wrap": True}, {"spacing": (2, 3)}, {"spacing": (2, 2)}])
def test_as_legs_a_path_costs_what_it_does_by_the_mean_of_its_cells(rules):
    cost = np.random.default_rng(2).integers(1, 10, (9, 12))
    ends = {"sources": np.array([[1, 1]]), "goals": np.array([[7, 10]])}
    rules = {"moves": 8, "step_cost": "mean", **rules}
    frame = MapView(Scene("map", cost, rules, display={"anyAngle": True}, **ends)).frame()
    assert frame["costAsLegs"] == pytest.approx(frame["goalCost"])
    assert frame["routeCost"] <= frame["costAsLegs"] + 1e-9


def test_a_goal_past_the_limit_is_told_from_one_with_no_way(tab):
    tab.open_text("G#S....G", ".#......")
    tab.enter("Limit", 2)
    expect(tab.figure("To the goal")).to_have_text("beyond the limit")
    paint(tab, "Wall", (0, 6), (1, 6))
    expect(tab.figure("To the goal")).to_have_text("no way")
    tab.press("Undo")
    tab.field("Walk to sources").check()
    expect(tab.figure("To the goal")).to_have_text("beyond the limit")
    tab.canvas.scroll_into_view_if_needed()
    for cell, words in (((1, 0), "no way"), ((1, 5), "beyond the limit")):
        tab.page.mouse.move(*tab.at(cell))
        expect(tab.readout).to_have_text(f"{cell} · {words}")


def test_another_map_starts_with_its_wavefront_at_the_end(tab):
    wavefront = tab.field("Wavefront")
    for change in (lambda: tab.open_text("S....G"), lambda: tab.press("Maze")):
        wavefront.fill("250")
        change()
        expect(wavefront).to_have_value("1000")
    wavefront.fill("250")
    tab.press("Undo")
    expect(wavefront).to_have_value("1000")
    wavefront.fill("250")
    tab.choose("Moves", "Eight ways")
    tab.press("Undo")
    expect(wavefront).to_have_value("250")
    tab.press("Flood", "Hills")
    assert (wavefront.input_value(), tab.button("Flood").count()) == ("1000", 1)


def test_a_tiled_maps_question_is_on_the_screen_however_much_it_offers(tab):
    layers = "".join(
        f'<layer name="Decoration {n}" width="2" height="1"><data encoding="csv">0,{2 * n + 1}'
        "</data></layer>"
        for n in range(60)
    )
    level = '<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">'
    files = {"level.tmx": f"{level}{layers}</map>".encode()}
    tab.button("Open").scroll_into_view_if_needed()
    tab.offer(files)
    for part in (tab.notice, tab.button("No walls"), tab.button("Open with these")):
        expect(part).to_be_in_viewport(ratio=1)
    tab.press("Walls: Decoration 59")
    expect(tab.figure("Cells reached")).to_have_text("1")
    tab.page.set_viewport_size({"width": 640, "height": 320})
    tab.offer(files)
    expect(tab.notice).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize(
    ("name", "data", "labels"),
    [
        ("walls=1 (--walls 1): a.csv", b"0,1\n0,0\n", ["1 is a wall", "0 is a wall"]),
        ("a.csv", b"2,-1\n3,3\n", ["-1 is a wall", "-1 is floor"]),
        ("a.rle", b"x = 1, y = 1\n\xdb!", ["Encoding: latin-1", "Encoding: cp437"]),
    ],
)
def test_a_question_comes_from_its_errors_fields_and_not_from_its_words(name, data, labels):
    question = MapView().do_open([name], [len(data)], data)
    assert [answer["label"] for answer in question["answers"]] == labels
    assert question["error"].startswith(name)

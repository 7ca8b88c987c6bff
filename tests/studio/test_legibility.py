"""What is shown can be seen, and means what it says."""

import numpy as np
import pytest

import brushfire as bf
from brushfire.formats.scene import Scene
from brushfire.studio import openings
from brushfire.studio.views.map import MapView
from brushfire.studio.views.shading import shade
from tests.studio.driver import expect

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


@pytest.mark.parametrize("stride", [2, 3, 4, 6])
def test_a_maze_has_an_arrow_in_every_square_whatever_the_zoom(stride):
    cost = np.ones((24, 24), np.uint8)
    cost[::2, ::2] = 0
    view = MapView(Scene("map", cost, sources=np.array([[1, 1]]), display={"mode": "flow"}))
    view.do_look([0, 0, 24, 24], stride)
    samples = view.frame()["samples"]
    assert len(np.unique(samples // stride, axis=0)) == (24 // stride) ** 2
    assert cost[tuple(samples.T)].all()


def test_a_shade_is_within_a_front_just_when_its_distance_is():
    rng = np.random.default_rng(5)
    for most in (3, 74.11, 254, 255, 9000):
        distances = np.append(rng.random(200) * most, [0, most, 1, 2])[None]
        parts = shade(distances, np.ones(distances.shape, bool))
        for front in range(parts["shadeSteps"] + 1):
            is_within = distances <= front * parts["shadeStep"] + 1e-9
            assert np.array_equal(parts["shade"] - 1 <= front, is_within)


def test_nearest_floods_as_far_as_its_label_in_a_colour_for_each_source(visit):
    tab = visit("map")
    tab.open_text("S" + "." * 40, "#" * 41, ("S.#" * 14)[:41])
    tab.press("Nearest")
    assert len({tab.colour((2, col), 0.25) for col in range(1, 41, 3)}) == 14
    tab.field("Wavefront").fill("250")
    expect(tab.view.locator(".front")).to_have_text("Up to 10")
    is_dry = [tab.colour((0, col), 0.2) == tab.theme_colour("floor") for col in (10, 11)]
    assert is_dry == [False, True]
    tab.press("Flee")
    expect(tab.view.locator(".scale")).to_have_text("safestmost danger")


def test_a_path_leaves_its_numbers_legible_and_is_marked_across_an_edge(visit):
    tab = visit("map")
    tab.open_text(".S.....G", "........")
    path = tab.theme_colour("path")

    def colours(col, shares):
        return {tab.colour((0, col + share - 0.5)) for share in shares}

    assert path in colours(3, [0.05])
    assert path not in colours(3, np.linspace(0.46, 0.54, 5))
    tab.field("Wrap at edges").check()
    expect(tab.figure("To the goal")).to_have_text("2")
    tab.settle()
    assert path in colours(0, [0.15, 0.2])


def test_hexagons_are_drawn_and_pressed_as_hexagons(visit):
    tab = visit("map")
    tab.open_text("S....", ".....", "....G")
    tab.choose("Moves", "Hexagonal")
    point, beside = (0.42, 2.5), (0.52, 2.1)  # the top of (1, 2), and beyond its shoulder
    tab.drag(point)
    assert tab.rows()[1] == "..#.."
    assert tab.colour(point) == tab.theme_colour("wall") != tab.colour(beside)


def test_a_ros_map_is_measured_in_metres_even_after_it_is_saved(visit):
    tab = visit("map")
    header = b"image: a.pgm\nresolution: 0.5\norigin: [1, 2, 0]\n"
    header += b"occupied_thresh: 0.6\nfree_thresh: 0.2"
    tab.open({"a.yaml": header, "a.pgm": b"P5 7 1 255 " + b"\xff" * 7})
    tab.open({"saved.json": tab.download("Save")})
    expect(tab.figure("To the goal")).to_have_text("2.5 m")
    tab.page.mouse.move(*tab.at((0, 3)))
    expect(tab.readout).to_have_text("(0, 3) · x 2.75 m, y 2.25 m · distance 1 m")
    tab.enter("Limit", 1)
    expect(tab.figure("Cells reached")).to_have_text("4")


@pytest.mark.parametrize("margin", [0, 1])
def test_a_maze_opens_at_its_openings(margin):
    rows = ["#.###", "#...#", "###.#", "#...#", "#.###"]
    cost = np.pad([[cell == "." for cell in row] for row in rows], margin, constant_values=True)
    frame = MapView(Scene("map", cost.astype(np.uint8), display={"bare": True})).frame()
    ends = np.array([*frame["sources"], *frame["goals"]]) - margin
    assert (ends.tolist(), frame["goalCost"]) == ([[0, 1], [4, 1]], 8)


def test_a_bridge_shows_its_time_and_a_solution_replays_from_its_end(visit):
    tab = visit("puzzles?puzzle=bridge&text=2+7")
    expect(tab.status).to_have_text("0 moves made · 1 to go, 7 minutes")
    tab.press("List all solutions", "1 move, 7 minutes")
    for again in ("1 move, 7 minutes", "Replay"):
        with tab.page.expect_event("framenavigated", lambda frame: "path" not in frame.url):
            tab.button(again).click()
        expect(tab.status).to_have_text("Solved in 1 move, 7 minutes")


def test_a_puzzle_is_stated_as_it_is(visit):
    statement = visit("jugs?jugs=5,3&tap=1&goal=4,_").view.locator(".statement")
    expect(statement).to_have_text(
        "Jugs of 5 and 3 hold nothing: fill, empty and pour to leave 4 in the 5-jug."
    )
    statement = visit("puzzles?puzzle=rush-hour&text=AA./XX./...").view.locator(".statement")
    expect(statement).to_contain_text("X, the red one")


@pytest.mark.parametrize("draw", [None, repr])
def test_a_long_state_can_be_read_from_its_beginning(visit, serve, draw):
    state = tuple((n, n) for n in range(60))
    tab = visit("", serve(openings.for_problem(bf.Problem(state, lambda _: [], draw=draw), "a.py")))
    picture, table = (tab.view.locator(name) for name in (".picture", ".table"))
    expect(picture).to_have_text(repr(state))
    assert picture.bounding_box()["x"] >= table.bounding_box()["x"]
    expect(tab.view.locator(".node title")).to_contain_text("(0 0) (1 1)")


def test_the_path_is_above_the_fold_of_a_laptop(visit):
    path = "&path=" + ".".join("0" * 12)
    tab = visit(f"jugs?jugs=8,5,3{path}", viewport={"width": 1280, "height": 800})
    expect(tab.view.get_by_role("list", name="Path")).to_be_in_viewport(ratio=1)
    tab.page.evaluate(f"location.hash = 'puzzles?puzzle=rush-hour{path}'")
    expect(tab.view.locator(".path li").last).to_contain_text("slide")
    expect(tab.view.get_by_role("list", name="Path")).to_be_in_viewport(ratio=1)


def test_a_phone_shows_the_distance_and_a_solution_that_plays(visit):
    tab = visit("map", **PHONE)
    expect(tab.readout).to_have_text(f"To the goal: {tab.number('To the goal')}")
    expect(tab.readout).to_be_in_viewport(ratio=1)
    tab.show("Jugs")
    tab.press("List all solutions", "7 moves")
    expect(tab.view.locator(".vessels")).to_be_in_viewport(ratio=1)

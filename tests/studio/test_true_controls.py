"""What a control shows is what is in force, and a run says when it is over."""

import numpy as np
import pytest

from brushfire.formats.scene import Scene
from brushfire.studio.views.life import LifeView
from brushfire.studio.views.map import MapView
from brushfire.studio.views.zombies import ZombiesView
from tests.studio.driver import expect


def test_a_refused_board_keeps_its_error_and_nothing_is_solved(visit):
    tab = visit("puzzles?puzzle=sliding&text=123/456/708")
    tab.field("Position").fill("867/254/311")
    tab.button("Solve from here").click(delay=100)
    tab.page.keyboard.press("s")
    tab.view.locator(".moves button").first.click()
    tab.settle()
    expect(tab.problem("Position")).to_contain_text("1")
    expect(tab.status).to_have_text("Mend the puzzle, or Undo")
    assert "path" not in tab.page.url
    tab.press("Undo")
    expect(tab.field("Position")).to_have_value("123/456/708")
    expect(tab.problem("Position")).to_be_hidden()


@pytest.mark.parametrize("delay", [0, 150])
def test_solve_and_hint_take_a_board_that_was_not_entered(visit, delay):
    tab = visit("puzzles?puzzle=sliding&text=123/456/780")
    tab.field("Position").fill("123/405/786")
    tab.button("Solve from here").click(delay=delay)
    expect(tab.status).to_have_text("Solved in 2 moves")
    tab.field("Position").fill("123/456/078")
    tab.button("Hint").click(delay=delay)
    expect(tab.view.locator(".moves .hinted")).to_contain_text("7")


def test_an_error_moves_no_control(visit):
    for view, field, box in (("jugs", "Goal", "Tap and drain"), ("map", "Limit", "Wrap at edges")):
        tab = visit(view)
        place = tab.field(box).bounding_box()
        tab.field(field).fill("x")
        tab.field(box).click(delay=100)
        expect(tab.problem(field)).to_be_visible()
        expect(tab.field(box)).to_be_checked()
        assert tab.field(box).bounding_box() == place


def test_a_refused_setting_gives_way_to_the_one_in_force(visit):
    tab = visit("map")
    tab.open_stored("map")
    tab.choose("Moves", "Hexagonal")
    tab.field("Wrap at edges").click()
    expect(tab.problem("Wrap at edges")).to_contain_text("an even number of rows, not 5")
    expect(tab.field("Wrap at edges")).not_to_be_checked()
    tab.show("Zombies")
    tab.enter("Human speed", "")
    expect(tab.problem("Human speed")).to_have_text(
        "Human speed must be a number from 0 to 64, not blank"
    )
    expect(tab.field("Human speed")).to_have_value("1")
    tab.press("Step")
    expect(tab.problem("Human speed")).to_be_hidden()


@pytest.mark.parametrize("preset", MapView.PRESETS)
def test_hexagons_wrap_on_every_ready_made_map(preset):
    view = MapView()
    view.do_new(preset, "")
    view.do_set("moves", "hex")
    view.do_set("wrap", True)
    assert view.frame()["goalCost"] > 0


def test_answers_about_unknown_characters_add_up():
    view, data = MapView(), b"S,X.\n*.~G"

    def answer(options):
        reply = view.do_open(["odd.txt"], [len(data)], data, options)
        return {each["label"]: each["options"] for each in reply.get("answers", ())}

    answers = answer(answer(answer({})[", is floor"])["X is a wall"])
    assert answer(answers["* ~ are walls"]) == {}
    assert view.frame()["terrain"].tolist() == [[1, 1, 0, 1], [0, 1, 0, 1]]


def test_zombies_opens_on_the_classic_rules_with_the_others_a_press_away(visit):
    tab = visit("zombies")
    expect(tab.button("Classic")).to_have_attribute("aria-pressed", "true")
    expect(tab.figure("Escaped")).to_have_text("0")
    before = tab.saved()["humans"]
    tab.press("Humans flee")
    assert np.mean(np.any(np.not_equal(tab.saved()["humans"], before), axis=1)) > 0.5
    tab.press("Outbreak")
    expect(tab.field("Human speed")).to_have_value("0.6")
    tab.enter("Human sight", 9)
    expect(tab.view.locator(".panel [aria-pressed=true]")).to_have_count(0)
    tab.press("Scatter")
    first = tab.saved()["humans"]
    tab.press("Scatter")
    assert tab.saved()["humans"] != first


def test_a_run_that_is_over_says_so_and_stops(visit):
    tab = visit("zombies")
    tab.open_stored("zombies")
    tab.press("10 steps")
    expect(tab.readout).to_have_text("The chase is over: 1 caught, 1 escaped.")
    expect(tab.view.locator(".chart text").last).to_have_text("tick 6")
    expect(tab.button("Step")).to_be_disabled()
    tab.press("Erase")
    tab.drag((2, 6))
    expect(tab.figure("Escaped")).to_have_text("1")
    tab.press("Restart")
    expect(tab.readout).to_have_text("")


@pytest.mark.parametrize(("speed", "cost"), [(1, 1), (0.3, 1), (0.5, 7)])
def test_a_chase_stands_still_only_when_nobody_will_move_again(speed, cost):
    ground = np.array([[cost, cost, cost, 0, 1]])
    crowds = {"humans": np.array([[0, 4]]), "zombies": np.array([[0, 0]])}
    view = ZombiesView(Scene("zombies", ground, options={"zombie_speed": speed}, **crowds))
    view.do_step(100)
    assert "nobody has a better cell" in view.ending()
    view.do_set("human_speed", 0)
    view.do_paint("erase", [0, 3], [0, 3])
    view.do_step(100)
    assert view.frame()["stacks"].tolist() == [[4, 2]]
    assert view.ending()


def test_life_ends_when_it_is_still_but_not_while_it_blinks():
    block, blinker = ([[0, 0], [0, 1], [1, 0], [1, 1]], [[0, 0], [0, 1], [0, 2]])
    views = [LifeView(Scene("life", points=np.array(cells))) for cells in (block, blinker)]
    for view in views:
        view.do_step(9)
    assert [view.ending() for view in views] == ["The pattern has stopped changing.", None]

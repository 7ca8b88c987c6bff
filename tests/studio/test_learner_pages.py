import re
import runpy
import time

import pytest

from brushfire.course import advice, poc_gol, poc_wildfire, poc_zombie
from brushfire.studio import limits, openings
from tests.studio.driver import DEVICES, Line, expect

LEARNER = """
HUMAN, ZOMBIE = {constants}

class Apocalypse(Base):
    asked = ()

    def compute_distance_field(self, entity_type):
        self.asked += (entity_type,)
        return Base.compute_distance_field(self, {{HUMAN: "human", ZOMBIE: "zombie"}}[entity_type])

    def move_humans(self, field):
        {move}
"""


def learner(move="Base.move_humans(self, field)", constants="6, 7"):
    """Make the class as a file that is run would: in globals that belong to no module."""
    names = {"Base": poc_zombie.Apocalypse, "__name__": "__learner__"}
    exec(compile(LEARNER.format(move=move, constants=constants), "mine.py", "exec"), names)
    return names["Apocalypse"](3, 7, [(1, col) for col in range(7)], [(0, 0)], [(0, 2)])


def endless(*_):
    while True:
        time.sleep(0.01)


class Listed:
    """Lets through only the methods that the course lists."""

    GRID = ("get_grid_height", "get_grid_width", "clear", "set_empty", "set_full", "is_empty")

    def __init__(self, obj, *methods):
        for name in (*self.GRID, *methods):
            setattr(self, name, getattr(obj, name))


@pytest.mark.parametrize("constants", ["6, 7", "'human', 'zombie'", "'h', 'z'"])
def test_the_learners_own_constants_are_passed(serve, constants):
    obj = learner(constants=constants)
    with Line(serve(openings.for_learner("zombies", obj))) as line:
        assert "error" not in line.ask("zombies", "step")
    assert obj.asked == eval(constants)[::-1]


def test_a_learners_own_chase_is_edited_and_stepped(visit, serve):
    obj = poc_zombie.Zombie(3, 7, [(1, col) for col in range(7)], [(0, 0)], [(0, 2)])
    own = ("add_human", "add_zombie", "humans", "zombies", "move_humans", "move_zombies")
    listed = Listed(obj, "compute_distance_field", *own)
    tab = visit("", serve(openings.for_learner("zombies", listed)))
    expect(tab.page.get_by_role("link")).to_have_text(["Zombies"])
    expect(tab.page.locator(".key li:visible")).to_have_text(["Human", "Zombie", "Both"])
    tab.drag((2, 0))
    tab.press("Human")
    tab.drag((2, 4))
    tab.press("Humans flee", "Zombies stalk")
    assert (list(obj.humans()), list(obj.zombies())) == ([(0, 3), (2, 4)], [(0, 1)])
    assert not obj.is_empty(2, 0)
    tab.choose("Distance field", "From zombies")
    assert tab.colour((0, 5)) != tab.colour((2, 5)) == tab.theme_colour("floor")
    tab.press("Clear all")
    assert obj.num_humans() == 0


def test_a_learners_exception_is_shown_with_its_line_and_the_page_lives_on(visit, serve):
    tab = visit("", serve(openings.for_learner("zombies", learner("return field[99]"))))
    tab.press("Play")
    expect(tab.notice).to_contain_text(re.compile("IndexError.*mine.py, line 12", re.DOTALL))
    expect(tab.button("Play")).to_be_visible()
    tab.press("Zombies stalk")
    expect(tab.notice).to_be_hidden()
    assert tab.colour((0, 1)) == tab.theme_colour("zombie")


def test_a_python_2_habit_in_a_method_gets_its_advice_on_the_page(visit, serve, tmp_path):
    file = tmp_path / "old.py"
    file.write_text(LEARNER.format(move="field[2 / 2]", constants="6, 7"))
    obj = runpy.run_path(str(file), {"Base": poc_zombie.Apocalypse})["Apocalypse"](2, 2)
    tab = visit("", serve(openings.for_learner("zombies", obj, advice.advice)))
    tab.press("Humans flee")
    expect(tab.notice).to_contain_text("If it is Python 2, add --python2.")


def test_somebody_standing_in_a_wall_is_pointed_out(visit, serve):
    tab = visit("", serve(openings.for_learner("zombies", learner("self.set_full(0, 2)"))))
    tab.press("Humans flee")
    expect(tab.notice).to_contain_text("A human is standing in the wall at (0, 2)")
    tab.press("Zombies stalk", "Human")
    tab.drag((2, 4))
    tab.page.keyboard.press("Escape")
    expect(tab.notice).to_contain_text("(0, 2). move_humans made that cell full")
    tab.press("Clear all")
    expect(tab.notice).to_be_hidden()


def last_frame(line, view, *actions):
    for action in actions:
        line.ask(view, action)
    line.ask(view, "watch")
    return line.frame()


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ("self._human_list[0] = (1, 2)", "check is_empty in move_humans"),
        ("self._human_list[0] = (-1, 2)", "off the grid, at (-1, 2). In move_humans"),
        ("self._zombie_list[0] = (1, 2)", "move_humans put it there"),
    ],
)
def test_a_misplaced_agent_is_put_down_to_the_method_that_did_it(serve, move, cause):
    with Line(serve(openings.for_learner("zombies", learner(move)))) as line:
        assert cause in last_frame(line, "zombies", "flee")["trouble"]["error"]


def test_the_constructors_mistake_is_not_blamed_on_a_move(serve):
    obj = learner("pass")
    obj.set_full(0, 2)
    with Line(serve(openings.for_learner("zombies", obj))) as line:
        words = last_frame(line, "zombies", "step", "step")["trouble"]["error"]
    assert "check the constructor" in words
    assert "move_humans" not in words


def test_one_agent_off_the_grid_hides_no_other(visit, serve):
    obj = learner()
    obj.humans = lambda: [(9, 9), (0, 2), "lost"]
    tab = visit("", serve(openings.for_learner("zombies", obj)))
    assert tab.colour((0, 2)) == tab.theme_colour("human")
    assert tab.colour((0, 0)) == tab.theme_colour("zombie")
    tab.drag((2, 0))
    assert not obj.is_empty(2, 0)


def test_the_chart_has_the_figures_of_each_of_ten_steps(serve):
    fire, twin = poc_wildfire.WildFire(9, 9), poc_wildfire.WildFire(9, 9)
    for each in (fire, twin):
        each.set_full(4, 4)
        each.enqueue_boundary(4, 4)
    expected = []
    for tick in range(11):
        expected.append([tick, twin.boundary_size()])
        twin.update_boundary()
    with Line(serve(openings.for_learner("wildfire", fire))) as line:
        line.ask("wildfire", "step", ticks=10)
        assert last_frame(line, "wildfire")["history"] == expected


def test_a_second_tab_follows_the_first(serve):
    life = poc_gol.GameOfLife(3, 3)
    life.set_full(1, 1)
    server = serve(openings.for_learner("life", life))
    with Line(server) as first, Line(server) as second:
        assert last_frame(second, "life")["history"] == [[0, 1]]
        first.ask("life", "step")
        assert second.frame()["history"] == [[0, 1], [1, 0]]


def test_a_learners_endless_loop_can_be_stopped(visit, serve):
    tab = visit("", serve(openings.for_learner("zombies", learner("while True: len(field)"))))
    tab.button("Step").click()
    tab.press("Stop")
    expect(tab.notice).to_contain_text(re.compile("was stopped.*in move_humans", re.DOTALL))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("is_met_by_a_step", [False, True])
def test_stop_works_while_a_field_is_shown(visit, serve, device, is_met_by_a_step):
    obj = learner()
    tab = visit("", serve(openings.for_learner("zombies", obj)), **DEVICES[device])
    if is_met_by_a_step:
        tab.choose("Distance field", "From zombies")
    obj.compute_distance_field = endless
    if is_met_by_a_step:
        tab.button("Step").click(click_count=3)
    else:
        tab.field("Distance field").select_option(label="From zombies")
    tab.press("Stop")
    expect(tab.notice).to_contain_text(re.compile("was stopped.*in endless", re.DOTALL))
    expect(tab.field("Distance field").locator(":checked")).not_to_have_text("From zombies")
    tab.canvas.scroll_into_view_if_needed()
    tab.drag((2, 0))
    assert not obj.is_empty(2, 0)


def test_a_listing_that_was_stopped_is_not_read_again_unasked(visit, serve):
    obj = learner()
    tab = visit("", serve(openings.for_learner("zombies", obj)))
    obj.humans = endless
    tab.field("Distance field").select_option(label="From zombies")
    tab.press("Stop")
    expect(tab.notice).to_contain_text("was stopped")
    del obj.humans
    tab.press("Step")
    expect(tab.notice).to_be_hidden()


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("move", ["return field[99]", "self.set_full(0, 2)"])
def test_a_notice_is_in_sight_and_covers_neither_grid_nor_tools(visit, serve, device, move):
    tab = visit("", serve(openings.for_learner("zombies", learner(move))), **DEVICES[device])
    tab.press("Humans flee")
    expect(tab.notice).to_be_in_viewport(ratio=0.99)
    notice, card = tab.notice.bounding_box(), tab.view.locator(".card.fill").bounding_box()
    assert notice["x"] >= card["x"] + card["width"] or notice["y"] >= card["y"] + card["height"]


@pytest.mark.parametrize(
    ("move", "words"),
    [("while True: len(field)", "endless loop"), ("raise SystemExit", "SystemExit")],
)
def test_code_that_never_returns_ends_in_a_message(serve, monkeypatch, move, words):
    obj = learner(move)
    obj.compute_distance_field(7)  # whatever it imports is imported outside the time limit
    monkeypatch.setattr(limits, "MOST_CALL_SECONDS", 0.3)
    with Line(serve(openings.for_learner("zombies", obj))) as line:
        assert words in line.ask("zombies", "flee")["error"]


@pytest.mark.parametrize(
    ("humans", "words"), [(None, "should yield"), ([(9, 9)], "off the grid"), ([(0.5, 1)], "pair")]
)
def test_what_is_not_a_cell_is_named(serve, humans, words):
    obj = learner()
    obj.humans = lambda: humans
    with Line(serve(openings.for_learner("zombies", obj))) as line:
        line.ask("zombies", "watch")
        assert words in line.frame()["trouble"]["error"]


def test_a_learners_fire_takes_one_boundary_cell_a_step(visit, serve):
    fire = poc_wildfire.WildFire(5, 5)
    own = ("enqueue_boundary", "dequeue_boundary", "boundary_size", "fire_boundary")
    tab = visit("", serve(openings.for_learner("wildfire", Listed(fire, "update_boundary", *own))))
    tab.drag((2, 2))
    tab.press("Step", "Step")
    assert (tab.number("Burning"), tab.number("Burnt"), fire.boundary_size()) == (6, 2, 6)
    assert tab.colour((0, 2)) == tab.theme_colour("flame")
    tab.press("Clear")
    assert fire.boundary_size() == 0


def test_a_learners_life_is_painted_and_stepped(visit, serve):
    life = poc_gol.GameOfLife(5, 5)
    tab = visit("", serve(openings.for_learner("life", Listed(life, "update_gol"))))
    tab.drag((2, 1), (2, 3))
    tab.press("Step")
    assert [row for row in range(5) if not life.is_empty(row, 2)] == [1, 2, 3]
    assert tab.colour((1, 2)) == tab.theme_colour("human")

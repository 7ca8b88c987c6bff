"""A learner's program is read again when it is saved."""

import re
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from brushfire.course import poc_gol, poc_wildfire, poc_zombie
from brushfire.studio import openings
from tests.studio.driver import DEVICES, expect, until

PROGRAM = """import poc_zombie, poc_zombie_gui, my_rules
from poc_zombie import HUMAN, ZOMBIE

class Town(poc_zombie.Apocalypse):
    def move_humans(self, field):
        {move}

poc_zombie_gui.run_gui(Town(3, {width}, [], [(0, 0)], [(0, 2)]))
print "run_gui has returned"
"""
WALK = "self._human_list = [(row, col + my_rules.PACE) for row, col in self.humans()]"


@pytest.fixture
def save(tmp_path):
    (tmp_path / "my_rules.py").write_text("PACE = 1")

    def write(move, width=7):
        (tmp_path / "mine.py").write_text(PROGRAM.format(move=move, width=width))

    return write


@pytest.fixture
def start(tmp_path):
    """Run `mine.py` by the real command."""
    command = [sys.executable, "-m", "brushfire", "course", "mine.py", "--no-browser", "--port=0"]
    with ExitStack() as stack:

        def run_program():
            process = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
            stack.callback(stack.enter_context(process).kill)
            return SimpleNamespace(address=re.search(r"http\S+", process.stdout.readline())[0])

        yield run_program


@pytest.mark.parametrize("device", DEVICES)
def test_a_mended_program_goes_on_from_the_same_position(start, visit, save, tmp_path, device):
    save("return field[99]")
    tab = visit("", start(), **DEVICES[device])
    news = tab.view.get_by_text("Your program was read again")
    tab.drag((2, 0))
    wall, human = tab.colour((2, 0)), tab.theme_colour("human")
    tab.press("Humans flee")
    expect(tab.notice).to_contain_text("field[99]")

    save(WALK)
    expect(news).to_contain_text("The position is kept.")
    expect(tab.notice).to_be_hidden()
    tab.press("Humans flee")
    assert (tab.colour((2, 0)), tab.colour((0, 3))) == (wall, human)

    save("if if")
    expect(news).to_contain_text("The last good version stays.")
    expect(tab.notice).to_contain_text(re.compile("SyntaxError.*line 6.*if if", re.DOTALL))
    tab.press("Humans flee")
    assert tab.colour((0, 4)) == human

    (tmp_path / "my_rules.py").write_text("PACE = 2")
    save(WALK)
    expect(tab.notice).to_be_hidden()
    tab.press("Humans flee")
    assert tab.colour((0, 6)) == human

    save(WALK, width=4)
    expect(news).to_contain_text("The position did not fit it.")
    tab.settle()
    assert tab.colour((0, 2)) == human


def after_a_save(kind, old, new, path, edit=lambda view: view.change(lambda: None)):
    path.write_text("old")
    view = openings.for_learner(kind, old, None, path, lambda: new).views[kind]()
    edit(view)
    path.write_text("newer")
    return until(lambda: view.frame()["news"])


def test_a_fire_keeps_its_boundary_in_order_and_life_its_cells(tmp_path):
    fires, lives = (
        [poc_wildfire.WildFire(4, 4) for _ in "ab"],
        [poc_gol.GameOfLife(2, 2) for _ in "ab"],
    )
    fires[0].set_full(1, 1)
    fires[0].enqueue_boundary(1, 1)
    fires[0].update_boundary()
    lives[0].set_full(0, 1)
    lives[1].set_full(1, 1)
    for kind, (old, new) in (("wildfire", fires), ("life", lives)):
        assert "is kept" in after_a_save(kind, old, new, tmp_path / f"{kind}.py")
        assert str(new) == str(old)
    assert list(fires[1].fire_boundary()) == list(fires[0].fire_boundary())


def test_an_agent_in_a_wall_is_not_carried_over(tmp_path):
    old, new = poc_zombie.Zombie(1, 3, [(0, 0)], [], [(0, 0), (0, 1)]), poc_zombie.Zombie(1, 3)
    after_a_save("zombies", old, new, tmp_path / "mine.py")
    assert (list(new.humans()), new.is_empty(0, 0)) == ([(0, 1)], False)


def test_a_start_that_was_never_touched_gives_way_to_the_new_one(tmp_path):
    old, new = poc_zombie.Zombie(1, 3), poc_zombie.Zombie(1, 3, [(0, 0)])
    assert "its own start" in after_a_save("zombies", old, new, tmp_path / "a.py", lambda _: None)
    assert not new.is_empty(0, 0)

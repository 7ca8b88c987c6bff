"""Games are played against perfect play, and each move says what it is worth."""

import itertools
import sys

import pytest

import brushfire as bf
from brushfire.cli.maps.options import MapOptions
from brushfire.cli.studio import _opening
from brushfire.studio import limits, openings
from tests.studio.driver import DEVICES, expect, until

on_each_device = pytest.mark.parametrize("device", DEVICES.values(), ids=DEVICES)

NIM = """\
start = 7

def moves(pile):
    return [pile - n for n in {takes} if n <= pile]

def outcome(pile):
    return 1 if pile == 0 else None

def describe(before, after):
    return f"<b>take</b> {{before - after}}"
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path / "mine.py"


@pytest.fixture
def show(visit, serve):
    """Open a tab on a file, as `brushfire studio FILE` does."""
    return lambda name, **device: visit("", serve(_opening(str(name), [], MapOptions())), **device)


def board(tab):
    return tab.view.get_by_role("group", name="The board")


def listed(tab):
    return tab.view.get_by_role("group", name="Next moves")


def outlook(tab):
    return tab.view.locator(".outlook")


def path(tab):
    return tab.view.get_by_role("list", name="Path").get_by_role("button")


def marks(tab):
    cells = board(tab).locator(".cell")
    return "".join(cells.evaluate_all("cells => cells.map((cell) => cell.dataset.mark)"))


def play(tab, words, on=board):
    """Press a move once it is the user's turn, by touch where there is that."""
    move = on(tab).get_by_role("button", name=words).and_(tab.view.locator("[data-worth]"))
    move.tap() if tab.page.evaluate("navigator.maxTouchPoints") else move.click()
    tab.settle()


@on_each_device
def test_a_blunder_at_noughts_is_marked_then_punished_and_taken_back(visit, device):
    tab = visit("games", **device)
    expect(outlook(tab)).to_have_text("With best play it is a draw.")
    play(tab, "X takes the top left: draws")
    expect(path(tab)).to_have_text(["X takes the top left", "O takes the centre"])
    play(tab, "X takes the top: draws")
    play(tab, "X takes the bottom right: loses in 2")
    expect(tab.status).to_have_text("Game over: O has won")
    assert marks(tab) == "XXO.O.O.X"
    expect(board(tab).get_by_role("button")).to_have_count(0)
    tab.press("Undo")
    assert marks(tab) == "XXO.O...."
    expect(board(tab).locator("[data-best]")).to_have_accessible_name(
        "X takes the bottom left: draws, a best move"
    )
    expect(board(tab)).to_be_in_viewport(ratio=1)
    assert tab.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    tab.press("Restart")
    assert marks(tab) == "." * 9


def test_the_studio_opens_for_the_first_player_and_the_keyboard_keeps_its_place(visit):
    tab = visit("games?game=noughts&text=XO./.../...")
    expect(outlook(tab)).to_have_text("With best play X wins in 5 moves.")
    tab.press("O")
    expect(tab.status).to_have_text("O (you) to move")
    expect(tab.button("Undo")).to_be_disabled()
    board(tab).get_by_role("button").first.focus()
    tab.page.keyboard.press("Enter")
    expect(tab.status).to_have_text("Game over: X has won")
    expect(path(tab)).to_have_count(3)
    tab.page.keyboard.press("u")
    expect(path(tab)).to_have_count(1)
    expect(board(tab).locator("button:focus")).to_have_count(1)
    tab.page.reload()
    expect(tab.status).to_have_text("O (you) to move")


@on_each_device
def test_a_stone_drops_wherever_its_column_is_pressed(visit, device):
    tab = visit("games?game=connect-four&text=4x4+played=112233", **device)
    expect(listed(tab).locator(".worth")).to_have_text(
        ["draws", "draws", "loses in 10", "★ wins in 1"]
    )
    box = board(tab).locator(".cell").last.bounding_box()
    press = tab.page.touchscreen.tap if "has_touch" in device else tab.page.mouse.click
    press(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(tab.status).to_have_text("Game over: X has won")
    assert marks(tab) == "........OOO.XXXX"


def test_both_sides_of_a_chase_are_played_and_an_endless_draw_is_said(visit):
    tab = visit("games?game=chase&text=Z../.%23./..H")
    tab.press("Both")
    play(tab, "the pack waits: draws")
    expect(tab.status).to_have_text("The human to move")
    play(tab, "the human waits: draws")
    expect(outlook(tab)).to_contain_text("play can go on for ever, which is a draw")
    tab.enter("Position", "ZHZ")
    play(tab, "the zombie at (0, 2) goes left: wins in 1")
    expect(tab.status).to_have_text("Game over: the pack has won")
    tab.enter("Position", "ZZ")
    expect(tab.problem("Position")).to_contain_text("must have one H")
    tab.press("Undo")
    expect(tab.field("Position")).to_have_value("ZHZ")


def test_a_game_that_is_too_large_has_no_values_until_it_is_solved_from_later(visit, monkeypatch):
    monkeypatch.setattr(limits, "MOST_SEARCH_STATES", 1000)
    tab = visit("games")
    expect(outlook(tab)).to_contain_text("too large to solve here, so no move has a value")
    expect(tab.view.locator(".standing")).to_contain_text("limit of 1,000 states")
    for words in "X takes the top left", "O takes the top":
        expect(tab.view.locator("[data-worth]")).to_have_count(0)
        board(tab).get_by_role("button", name=words, exact=True).click()
        tab.settle()
    tab.press("Solve from here")
    expect(outlook(tab)).to_have_text("With best play X wins in 5 moves.")
    tab.press("Undo")
    expect(tab.view.locator("[data-worth]")).to_have_count(0)


@on_each_device
def test_a_users_game_is_played_and_follows_its_file(show, file, device):
    file.write_text(NIM.format(takes=(1, 2)))
    tab = show(file, **device)
    news = tab.view.locator(".file-news")
    expect(outlook(tab)).to_have_text("With best play the second player wins in 5 moves.")
    play(tab, "<b>take</b> 1: loses in 5", listed)
    expect(board(tab)).to_have_text("4")

    file.write_text(NIM.format(takes=(3, 2, 1)))
    expect(listed(tab).locator(".worth").first).to_have_text("★ wins in 2")
    expect(board(tab)).to_have_text("4")
    expect(news).to_have_text("Your file was read again.")
    assert tab.page.url.endswith("path=2.1")

    file.write_text("start = (\n")
    expect(news).to_contain_text("line 1: SyntaxError")
    play(tab, "<b>take</b> 3", listed)
    expect(tab.status).to_have_text("Game over: the first player has won")

    file.write_text(NIM.format(takes=(5,)))
    expect(news).to_contain_text("no longer in reach")
    expect(board(tab)).to_have_text("7")


def test_a_pass_and_having_no_move_are_said(show, file):
    file.write_text("def make():\n    return 1, lambda n: [1, 0] * n, lambda n: None\n")
    tab = show(f"{file}:make")
    tab.press("Both")
    play(tab, "pass: loses in 2", listed)
    expect(tab.status).to_have_text("The first player passed. The second player to move")
    play(tab, "go to 0: wins in 1", listed)
    expect(tab.status).to_have_text("Game over: the second player has won")
    expect(outlook(tab)).to_contain_text("The first player has no move, and so loses.")


def test_an_error_in_the_rules_is_shown_with_its_line_until_it_is_mended(show, file):
    file.write_text(NIM.format(takes="(1, 2 + 0 // (pile - 5))"))
    tab = show(file)
    expect(tab.view.locator(".standing")).to_contain_text("mine.py, line 4, in moves")
    expect(tab.view.locator("[data-worth]")).to_have_count(0)
    tab.press("<b>take</b> 2")
    expect(tab.status).to_have_text("The rules fail in this position")
    expect(tab.notice).to_contain_text("ZeroDivisionError")
    file.write_text(NIM.format(takes=(1, 2)))
    expect(board(tab)).to_have_text("4")  # the studio has answered
    expect(tab.notice).to_be_hidden()


def test_solving_shows_its_progress_and_can_be_stopped(visit, serve):
    counts = itertools.count(1)  # which keeps the rules in Python
    endless = bf.Problem(0, lambda n: [n + 1] if next(counts) else [])
    tab = visit("games", serve(openings.for_problem(endless, "endless.py")))
    expect(tab.view.locator(".standing")).to_contain_text("states")
    tab.press("Stop")
    expect(outlook(tab)).to_contain_text("not solved, so no move has a value")
    expect(tab.button("Solve from here")).to_be_visible()


def test_the_only_good_move_is_offered_however_many_come_before_it():
    heap = bf.Problem(300, lambda n: [] if n == 0 else range(299, -1, -1) if n == 300 else [0])
    view = openings.for_problem(heap, "heap.py").views["games"]()
    view.do_visit({}, [])
    until(lambda: view.frame()["worth"])
    frame = view.frame()
    assert (len(frame["moves"]), frame["moveCount"]) == (limits.MOST_NEXT_MOVES, 300)
    assert (frame["moves"][0]["choice"], frame["moves"][0]["best"]) == (299, True)

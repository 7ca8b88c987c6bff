"""Playing a puzzle: what its moves and its searches claim, and controls that do as they show."""

import pytest

import brushfire as bf
from brushfire.studio import openings
from brushfire.studio.views import distances
from brushfire.studio.views.puzzles import PuzzlesView
from tests.studio.driver import DEVICES, expect

on_each_device = pytest.mark.parametrize("device", DEVICES.values(), ids=DEVICES)

STAIRS = bf.Problem(0, lambda n: [n + 2, n + 3] if n < 7 else [], goal=7)


@on_each_device
def test_each_move_shows_how_far_the_goal_then_is(visit, serve, device):
    tab = visit("", serve(openings.for_problem(STAIRS, "stairs.py")), **device)
    shown = tab.view.locator(".moves .distance")
    expect(shown).to_have_text(["then 2 to go", "then 2 to go"])
    tab.press("go to 2", "go to 4")
    expect(shown).to_have_text(["dead end", "the goal"])
    tab.show("Jugs")
    expect(shown).to_have_text(["then 6 to go", "then 7 to go"])


def test_distances_are_costs_where_moves_have_them_and_an_impossible_puzzle_has_none(visit):
    tab = visit("puzzles?puzzle=bridge&text=2+7")
    shown = tab.view.locator(".moves .distance")
    expect(shown.filter(has_text="then 0 minutes")).to_have_count(1)
    tab.choose("Puzzle", "Sliding")
    tab.enter("Position", "21/30")
    expect(shown).to_have_text(["dead end"] * 2)


def test_a_space_that_is_too_large_shows_no_distance_until_it_is_measured(
    visit, serve, monkeypatch
):
    monkeypatch.setitem(distances.UNASKED, "max_states", 4)
    tab = visit("", serve(openings.for_problem(STAIRS, "stairs.py")))
    expect(tab.view.get_by_text("too large to be measured unasked")).to_be_visible()
    expect(tab.view.locator(".moves .distance")).to_have_text(["", ""])
    tab.press("Measure every state")
    expect(tab.view.locator(".moves .distance")).to_have_text(["then 2 to go"] * 2)


@on_each_device
def test_the_method_that_ran_is_named_with_its_own_figures(visit, device, monkeypatch):
    monkeypatch.setitem(distances.UNASKED, "max_states", 4)
    board = "1,2,3,4/5,6,7,8/9,10,0,11/13,14,15,12"
    problem = bf.puzzles.sliding(board)
    tab = visit(f"puzzles?puzzle=sliding&text={board}", **device)
    account = tab.view.locator(".account")
    tab.press("Solve from here")
    expect(tab.status).to_have_text("Solved in 2 moves")
    expect(account).to_contain_text("A way of 2 moves, found by IDA*")
    expect(account).to_contain_text(": proved best.")
    assert tab.number("Expanded") == bf.solve(problem).expanded

    tab.choose("Method", "Greedy")
    expect(account).to_have_text("A way of 2 moves, found by greedy: not proved best.")
    expect(tab.button("Solve from here")).to_be_enabled()
    assert tab.number("Expanded") == bf.solve(problem, "greedy").expanded


@pytest.mark.parametrize(
    ("rules", "options", "method"),
    [
        ({}, {}, "breadth-first"),
        ({}, {"order": "deepening"}, "iterative deepening"),
        ({}, {"order": "depth"}, "depth-first"),
        ({"cost": max}, {}, "Dijkstra"),
        ({"heuristic": lambda _: 0}, {}, "A*"),
        ({"heuristic": lambda _: 0}, {"weight": 2}, "weighted A*"),
        ({"heuristic": lambda _: 0}, {"order": "deepening"}, "IDA*"),
    ],
)
def test_a_solution_names_its_method(rules, options, method):
    assert bf.solve(bf.Problem(0, STAIRS.moves, 7, **rules), **options).method == method


def test_a_search_from_both_ends_says_so():
    line = bf.Problem(0, lambda n: [n - 1, n + 1], 7, reversible=True)
    assert bf.solve(line).method == "two-way breadth-first"


@on_each_device
def test_an_error_shows_whenever_the_field_holds_what_was_refused(visit, device):
    tab = visit("puzzles?puzzle=sliding&text=12/30", **device)
    tab.enter("Position", "12/20")
    expect(tab.problem("Position")).to_contain_text("tile 2 twice")
    tab.field("Position").press("x")
    tab.field("Position").press("Backspace")
    expect(tab.problem("Position")).to_contain_text("tile 2 twice")
    tab.enter("Position", "12/03")
    expect(tab.problem("Position")).to_be_hidden()


@on_each_device
def test_a_double_click_solves(visit, device):
    tab = visit("puzzles?puzzle=hanoi&text=2", **device)
    expect(tab.status).to_contain_text("3 to go")
    tab.button("Solve from here").hover()
    for count in (1, 2):
        tab.page.mouse.down(click_count=count)
        tab.page.mouse.up(click_count=count)
        tab.settle()
    expect(tab.status).to_have_text("Solved in 3 moves")


@on_each_device
def test_scramble_gives_another_board_and_undo_the_last(visit, device):
    tab = visit("puzzles?puzzle=sliding&text=123/450", **device)
    tab.press("Scramble")
    expect(tab.field("Position")).not_to_have_value("123/450")
    expect(tab.status).to_contain_text("to go")
    tab.press("Undo")
    expect(tab.field("Position")).to_have_value("123/450")
    tab.choose("Puzzle", "Hanoi")
    expect(tab.button("Scramble")).to_be_hidden()


@pytest.mark.parametrize("text", ["21/30", "2x5", "4x4", "2x3 goal=012/345"])
def test_a_scrambled_board_can_be_solved_and_keeps_its_goal(text, monkeypatch):
    monkeypatch.setitem(distances.UNASKED, "max_states", 4)
    view, read = PuzzlesView(), bf.puzzles.registry.find("sliding").parse
    view.do_visit({"puzzle": "sliding", "text": text}, [])
    view.interrupt()
    for _ in range(20):
        mixed = read(view.do_scramble()["text"])
        assert (mixed.goal, mixed.impossible) == (read(text).goal, None)
        assert mixed.start not in (mixed.goal, read(text).start)

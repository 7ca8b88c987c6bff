"""The searches on show: the Map's race and routes, and the Puzzles' methods, checks and reports."""

import math
import runpy

import numpy as np
import pytest

import brushfire as bf
from brushfire.studio import openings
from brushfire.studio.views.race import NEVER, RACERS, race
from tests.studio.driver import expect, own_view, until

KNIGHT = [(r, c) for r in (-2, -1, 1, 2) for c in (-2, -1, 1, 2) if abs(r) != abs(c)]


@pytest.mark.parametrize(
    "rules",
    [
        {"moves": 4},
        {"moves": 8, "wrap": True},
        {"moves": "hex", "wrap": True},
        {"moves": KNIGHT},
        {"moves": 16, "step_cost": "mean", "spacing": (2, 3)},
    ],
    ids=str,
)
def test_dijkstra_and_a_star_find_the_fields_cost_and_no_racer_beats_it(rules):
    rng = np.random.default_rng(3)
    for _ in range(5):
        grid = bf.Grid(cost=rng.choice([0, 0.5, 1, 1, 1, 1, 4], (10, 13)), **rules)
        sources, goals = rng.permutation(np.argwhere(grid.passable))[:4].reshape(2, 2, 2)
        best = bf.distance_field(grid, sources).values[tuple(goals.T)].min()
        found = dict(zip(RACERS, race(grid, sources, goals, list(RACERS))["race"], strict=True))
        costs = {name: each["cost"] or math.inf for name, each in found.items()}
        assert costs["dijkstra"] == costs["astar"] == pytest.approx(best)
        assert min(costs.values()) == pytest.approx(best)
        assert found["astar"]["expanded"] <= found["dijkstra"]["expanded"]
        assert len(found["breadth"]["path"] or ()) <= len(found["greedy"]["path"] or ())


def test_with_no_goal_every_racer_expands_all_that_it_can_reach():
    grid = bf.Grid(passable=np.random.default_rng(3).random((12, 15)) < 0.8)
    source = np.argwhere(grid.passable)[40:41]
    field, parts = bf.distance_field(grid, source), race(grid, source, source[:0], list(RACERS))
    for side in range(len(RACERS)):
        cells, _, turns = parts[f"lane{side}"].T
        assert sorted(cells) == np.flatnonzero(field.reached).tolist()
        assert (turns < NEVER).all()
    cells, _, turns = parts["lane0"].T
    assert (np.diff(field.distances.ravel()[cells[turns.argsort()]]) >= 0).all()


def test_any_two_searches_race_and_a_route_takes_any_angle(visit):
    tab = visit("map")
    tab.open_text("S999G", ".....", ".....")
    tab.press("Race")
    assert (tab.number("Cost, first"), tab.number("Cost, second")) == (28, 6)
    tab.choose("Race", "Dijkstra")
    assert tab.number("Cost, first") == 6
    assert tab.number("Expanded, first") > tab.number("Expanded, second")
    tab.open_text("S....", ".....", ".....", "....G")
    tab.press("Distances")
    tab.field("Any-angle route").check()
    tab.settle()
    expect(tab.figure("At any angle")).to_have_text("5")
    expect(tab.figure("To the goal")).to_have_text("7")


def line(**rules):
    """From 0 to 12 by steps of 1 either way, or forward by 5 at a price."""

    def moves(n):
        steps = [("back", n - 1, 1), ("on", n + 1, 1), ("leap", n + 5, 6)]
        return [step for step in steps if -20 <= step[1] <= 20]

    given = {"start": 0, "goal": 12, "yields": "label, state, cost"} | rules
    return bf.Problem(moves=moves, **given)


def test_the_method_decides_the_way_and_the_states_expanded(visit, serve):
    problem = line(heuristic=lambda n: abs(12 - n))
    tab = visit("", serve(openings.for_problem(problem, "line.py")))
    expect(tab.status).to_have_text("0 moves made · 12 to go, cost 12")
    assert (tab.number("Estimate"), tab.number("Expanded")) == (12, bf.solve(problem).expanded)
    tab.choose("Method", "Dijkstra")
    expect(tab.figure("Expanded")).to_have_text(str(bf.solve(line()).expanded))
    tab.choose("Method", "Greedy")
    expect(tab.status).to_have_text("0 moves made · 4 to go, cost 14, by this method")
    tab.press("leap")
    expect(tab.figure("Estimate")).to_have_text("7")


def test_every_method_on_offer_leads_to_the_goal_from_the_best_of_several_starts():
    view = own_view(line(start=bf.any_of([-9, 7]), heuristic=lambda n: abs(12 - n)))
    view.do_visit({}, [])
    assert [move["words"] for move in view.frame()["moves"]] == ["start at -9", "start at 7"]
    for method in view.frame()["methods"]:
        view.do_visit({}, [])
        view.do_method(method["name"])
        left = until(lambda: view.frame().get("left"))
        is_best = view.frame()["isBest"]
        view.do_visit({}, view.do_plan()["path"])
        frame = view.frame()
        assert (frame["isGoal"], frame["made"]) == (True, left)
        assert is_best == (method["name"] in ("astar", "breadth", "deepening"))
        assert frame["cost"] == 5 or not is_best


def test_a_method_that_needs_a_heuristic_is_not_offered_without_one():
    view = own_view(line())
    view.do_visit({}, [])
    with pytest.raises(bf.InvalidInput, match="not 'greedy'"):
        view.do_method("greedy")


def test_a_check_is_stepped_through_to_its_fault(visit, serve):
    counter = bf.Problem(0, lambda n: [n + 2, n + 3] if n < 9 else [])
    properties = {"always": {"not 7": lambda n: n != 7}}
    tab = visit("", serve(openings.for_problem(counter, "a.py", properties)))
    tab.press("Check every state")
    expect(tab.view.get_by_text("“not 7” is broken after 3 moves.")).to_be_visible()
    tab.press("Next", "Next", "Back")
    expect(tab.view.locator(".place")).to_have_text("Step 1 of 3")
    tab.press("To the fault")
    expect(tab.view.locator(".picture")).to_have_text("7")


def test_a_file_is_explained_line_by_line(visit, serve, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("import os\n\ndef moves(n):\n    return [(n + len(os.listdir('/'))) % 5]\n")
    problem = bf.Problem(0, runpy.run_path(str(file))["moves"])
    tab = visit("", serve(openings.for_problem(problem, "mine.py")))
    tab.press("Explain")
    report = tab.view.locator(".explanation")
    expect(report).to_contain_text("The rules stay in Python.")
    expect(report).to_contain_text("mine.py, line 4")

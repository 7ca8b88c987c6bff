"""`brushfire explore --goals`."""

import pytest

from tests.conftest import ROOT

ROADS = """
    ROADS = {
        "home": {"pit": 9, "hill": 2, "town": 7},
        "hill": {"town": 1, "marsh": 1, "far": 1},
        "far": {"home": 4},
        "marsh": {"pit": 1},
    }
    start, goal = "home", "town"
    moves = lambda place: ROADS.get(place, {})
"""


def test_dead_ends_and_the_hardest_states_are_counted_and_drawn(run, model):
    outcome = run("explore", model(ROADS, 'yields = "state"'), "--goals", "--show", 1)
    assert outcome.status == 0
    assert outcome.out.endswith(
        "The start is 1 move from a goal.\n"
        "The hardest state is 2 moves from a goal.\n"
        "No goal can be reached from 2 dead ends.\n\n"
        "The hardest state:\n'far'\n\n"
        "1 of the 2 dead ends:\n'pit'\n\n"
        "The shortest way into a dead end, 1 move:\n  0   'home'\n  1   'pit'\n"
    )


def test_with_costs_the_hardest_is_the_dearest_and_the_way_in_the_cheapest(run, model):
    path = model(ROADS, "yields = 'state, cost'")
    found = run("explore", path, "--goals", "--json").json
    assert (found["state_count"], found["move_count"], found["cost"]) == (6, 8, 3)
    assert (found["hardest"], found["hardest_count"], found["hardest_cost"]) == (["far"], 1, 7)
    assert (found["dead_ends"], found["dead_end_count"]) == (["pit", "marsh"], 2)
    assert found["way_to_dead_end"]["states"] == ["home", "hill", "marsh"]
    assert "cheapest way into a dead end, 2 moves, cost 3" in run("explore", path, "--goals").out


def test_a_way_in_that_passes_a_goal_says_so(run, model):
    path = model("start, goal = 0, 1", "moves = lambda n: [min(n + 1, 2)]")
    assert "This way passes a goal" in run("explore", path, "--goals").out


def test_the_heuristic_of_sokoban_does_not_hide_its_dead_ends(run):
    way = run("explore", ROOT / "examples/sokoban.py", "--goals", "--json").json["way_to_dead_end"]
    assert (way["length"], way["steps"][-1]) == (5, "push up")


def test_a_puzzle_may_have_no_dead_end_or_nothing_else(run):
    out = run("explore", "sliding", "123/405", "--goals").out
    assert "There is no dead end" in out
    assert "The hardest state is 21 moves from a goal" in out
    assert "every state is a dead end" in run("explore", "sliding", "213/450", "--goals").out
    found = run("explore", "sliding", "213/450", "--goals", "--json").json
    assert (found["cost"], found["hardest_cost"], found["dead_end_count"]) == (None, None, 360)


@pytest.mark.parametrize("flag", ["--max-moves", "--workdir", "--cluster", "--workers"])
def test_a_search_that_is_cut_or_kept_elsewhere_is_refused(run, flag):
    outcome = run("explore", "pancake", 4, "--goals", flag, 2)
    assert (outcome.status, f"--goals takes no {flag}" in outcome.err) == (2, True)


def test_a_goal_is_needed_and_limits_hold(run):
    assert "has no goal" in run("explore", "noughts", "--goals").err
    stopped = run("explore", "pancake", 6, "--goals", "--max-states", 50, "--json")
    assert (stopped.status, stopped.json["limit"]) == (3, "max_states")


@pytest.mark.parametrize("flag", ["--show", "--hardest"])
def test_without_goals_the_farthest_states_are_not_called_hardest(run, flag):
    out = run("explore", "pancake", 4, flag, 2).out
    assert ("2 of the 3 farthest states" in out, "hardest" in out) == (True, False)

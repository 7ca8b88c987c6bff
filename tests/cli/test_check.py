"""The commands that take a model or an informed search."""

import dataclasses
from collections import namedtuple
from enum import Enum

import pytest

from brushfire.search.changes import changes
from tests.conftest import ROOT

EXAMPLES = ROOT / "examples"
COUNTER = """
start = (0, "even")
key = "not a function"
def moves(state):
    assert state[0] != LIMIT, "too far"
    return [(state[0] + 1, ["odd", "even"][state[0] % 2])] if state[0] < 5 else []
def small(state):
    return state[0] < 2
"""


@pytest.fixture
def counter(tmp_path):
    def write(limit):
        (tmp_path / "counter.py").write_text(f"LIMIT = {limit}{COUNTER}")
        return tmp_path / "counter.py"

    return write


def test_a_trace_shows_what_each_step_changed(run):
    outcome = run("check", f"{EXAMPLES}/lossy_link.py:naive")
    assert (outcome.status, outcome.out.splitlines()[0]) == (
        1,
        "Broken: in order, once each, after 4 moves.",
    )
    assert "4 receive 0 taken: 1 → 2 in_order: True → False" in " ".join(outcome.out.split())
    verdict = run("check", f"{EXAMPLES}/lossy_link.py:alternating", "--deadlock", "--json")
    assert (verdict.status, verdict.json["holds"], verdict.json["trace"]) == (0, True, None)


def test_asserts_deadlocks_and_named_predicates_are_faults(run, counter):
    failed = run("check", counter(3))
    assert (failed.status, "counter.py, line 5: too far" in failed.out) == (1, True)
    path = counter(9)
    assert run("check", path).out.startswith("Holds in all 6 states: no failed assert.")
    assert run("check", path, "--deadlock").out.startswith("Deadlock after 5 moves")
    trace = run("check", path, "--always", "small", "--json").json["trace"]
    assert trace["changes"][1] == ["[0]: 1 → 2", "[1]: 'odd' → 'even'"]
    assert "Further states were not checked" in run("check", path, "--max-moves", 2).out
    assert run("check", path, "--always", "big").status == 2
    assert run("check", path, "--max-states", 3).status == 3


def test_a_file_needs_only_a_start_and_moves(run, counter):
    assert run("explore", counter(9), "--json").json["state_count"] == 6
    assert "3 states within 2 moves" in run("explore", counter(9), "--max-moves", 2).out


@pytest.mark.parametrize(
    ("options", "optimal"),
    [
        ([], True),
        (["--order", "deepening"], True),
        (["--order", "greedy"], False),
        (["--order", "beam", "--width", 50], False),
        (["--weight", 2], False),
    ],
)
def test_solve_takes_every_order(run, options, optimal):
    (found,) = run("solve", EXAMPLES / "mountain_route.py", *options, "--json").json["solutions"]
    assert (found["optimal"], found["labels"], found["states"][-1]) == (
        optimal,
        found["steps"],
        [3, 5],
    )
    assert found["cost"] == 18 if optimal else found["cost"] >= 18


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--width", 3], "--order beam and --width"),
        (["--order", "greedy", "--all"], "cannot be used together"),
        (["--order", "depth", "--weight", 2], "cannot be used together"),
        (["--weight", 0.5], "--weight must be"),
        (["--maximize"], "needs a function score"),
    ],
)
def test_options_that_do_not_go_together_are_refused(run, options, message):
    outcome = run("solve", "sliding", "413/726/580", *options)
    assert (outcome.status, message in outcome.err) == (2, True)


def test_the_knapsack_and_the_sokoban_level_are_solved(run):
    assert "The highest score is 65" in run("solve", EXAMPLES / "knapsack.py", "--maximize").out
    level = EXAMPLES / "sokoban.py"
    assert run("solve", level).out.startswith("Solved in 28 moves")
    assert run("solve", level, "--count", "--shortest", "--max-moves", 27).status == 1


def test_explain_lists_the_obstacles_with_their_lines(run, counter, tmp_path):
    assert run("explain", counter(9), "--json").json["compiles"] is True
    path = tmp_path / "noisy.py"
    path.write_text("import random\nstart = 0\ndef moves(n):\n    return [random.randrange(9)]\n")
    report = run("explain", path, "--json").json
    assert (report["compiles"], report["obstacles"][0]["line"]) == (False, 4)
    assert "random.randrange" in run("explain", path).out


def test_changes_are_named_in_every_kind_of_state():
    Lamp, Pair = Enum("Lamp", "ON OFF"), namedtuple("Pair", "left right")
    Room = dataclasses.make_dataclass("Room", ["lamp", "pair", "stock", "queue"])
    before = Room(Lamp.ON, Pair(1, {"a"}), {"nails": 1, "glue": 2}, (1,))
    after = Room(Lamp.OFF, Pair(1, {"b"}), {"nails": 1, "tape": 3}, (1, 2))
    assert list(changes(before, after)) == [
        "lamp: ON → OFF",
        "pair.right: gains 'b'; loses 'a'",
        "stock['glue']: removed",
        "stock['tape']: now 3",
        "queue: (1,) → (1, 2)",
    ]

"""Results as they print, at the prompt and in a notebook."""

import pickle
import subprocess
import sys
from collections import namedtuple
from dataclasses import asdict
from xml.etree import ElementTree

import pytest

import brushfire as bf

Door = namedtuple("Door", "lock held")
NASTY = "<b>&\x1b[2J\r\u202e"
TAMED = r"<b>&\x1b[2J\r\u202e"


def door(state):
    if not state.held:
        yield "take key", state._replace(held=frozenset({"key"}))
    else:
        yield "unlock", Door("open", frozenset())


def doors():
    start = Door("shut", frozenset())
    return bf.Problem(start, door, lambda state: state.lock == "open", yields="label, state")


def line(last, back_to=None, **more):
    def moves(n):
        return [n + 1] if n < last else [] if back_to is None else [back_to]

    return bf.Problem(0, moves, last, **more)


def lines_of(result):
    return str(result).split("\n")


def test_a_solution_prints_numbered_steps_and_what_changed():
    assert lines_of(bf.solve(doors())) == [
        "2 moves:",
        "start  Door(lock='shut', held={})",
        "    1  take key  held: gains 'key'",
        "    2  unlock    lock: 'shut' → 'open'; held: loses 'key'",
        "  end  Door(lock='open', held={})",
    ]


def test_the_heading_counts_moves_and_gives_any_cost_or_score():
    assert lines_of(bf.solve(line(0))) == ["0 moves:", "start  0"]
    assert lines_of(bf.solve(line(1))) == ["1 move:", "start  0", "    1  0 → 1"]
    assert lines_of(bf.solve(line(2, cost=lambda a, b: 600)))[0] == "2 moves, cost 1,200:"
    assert lines_of(bf.maximize(line(2), lambda n: n / 4))[0] == "2 moves, score 0.5:"


def test_a_picture_on_one_line_stands_for_the_changes_that_it_shows():
    found = bf.solve(line(3, draw=lambda n: "#" * (n // 2 + 1)))
    assert lines_of(found)[1:] == [
        "start  #",
        "    1  0 → 1",
        "    2  ##",
        "    3  2 → 3",
        "  end  ##",
    ]


def test_a_tall_picture_is_drawn_at_the_ends_alone():
    found = bf.solve(line(2, draw=lambda n: f"{n}.\n.{n}", describe=lambda a, b: "up"))
    assert lines_of(found)[1:] == [
        *("start  0.", "       .0"),
        *("    1  up  0 → 1", "    2  up  1 → 2"),
        *("  end  2.", "       .2"),
    ]


def test_a_long_trace_loses_its_middle():
    lines = lines_of(found := bf.solve(line(5000)))
    assert lines[21:24] == ["   20  19 → 20", "    …  4,960 moves left out", "4,981  4980 → 4981"]
    assert (len(lines), repr(found)) == (43, "<Solution: 5,000 moves, from 0 to 5000>")
    assert "left out" not in str(bf.solve(line(100)))


def test_large_states_are_cut_in_the_middle():
    start = tuple(range(10_000))
    found = bf.solve(bf.Problem(start, lambda state: [state[::-1]], start[::-1]))
    text = str(found)
    assert all(part in text for part in ("(0, 1, 2", "…", "9999)", "[6]: 6 → 9993", "and more"))
    assert max(map(len, lines_of(found))) < 100
    assert (len(text) < 2000, len(repr(found)) < 100) == (True, True)


@pytest.mark.parametrize(
    ("last", "options", "words"),
    [
        (8831, {}, "holds in 8,832 states"),
        (0, {}, "holds in 1 state"),
        (9, {"max_moves": 3}, "holds within 3 moves (4 states)"),
        (9, {"max_moves": 1}, "holds within 1 move (2 states)"),
        (2, {"max_moves": 3}, "holds in 3 states"),
    ],
)
def test_a_verdict_says_how_far_it_holds(last, options, words):
    verdict = bf.check(line(last), lambda n: n >= 0, engine="python", **options)
    assert repr(verdict) == f"<Verdict: {words}>"
    assert str(verdict).startswith(f"Everything {words}.")
    assert ("not checked" in str(verdict)) == ("within" in words)


def test_each_kind_of_fault_has_its_heading():
    def small(n):
        assert n < 1, "too big"
        return True

    assert lines_of(bf.check(line(3), {"low": lambda n: n < 2}))[0] == "Broken: low, after 2 moves."
    stuck = bf.check(bf.Problem(0, lambda n: []), deadlock=True)
    assert lines_of(stuck) == ["Deadlock at the start.", "start  0"]
    heading, message, *_ = lines_of(bf.check(line(3), small))
    assert (heading, ": too big" in message) == ("An assert fails after 1 move.", True)
    assert lines_of(bf.check(line(3), sometimes={"nine": lambda n: n == 9})) == [
        "Broken: nine, in a search of 4 states.",
        "No reachable state has it.",
    ]


def test_the_loop_of_an_endless_run_is_marked():
    assert lines_of(bf.check(line(2, back_to=1), eventually={"nine": lambda n: n == 9})) == [
        "Broken: nine, by a loop of 2 moves that begins after 1 move.",
        "The run can go round this loop for ever and never meets it.",
        "start    0",
        "    1    0 → 1",
        " loop  | these moves repeat for ever, from",
        "       | 1",
        "    2  | 1 → 2",
        "    3  | 2 → 1",
        "       | and so back to the state after step 1",
    ]
    assert "back to the start" in str(bf.check(line(2, back_to=0), eventually=lambda n: n == 9))


def test_a_cut_trace_keeps_the_beginning_of_its_loop():
    lines = lines_of(bf.check(line(900, back_to=500), eventually=lambda n: n < 0))
    at = lines.index("  500    499 → 500")
    assert (lines[at + 1][:5], lines[at + 3]) == (" loop", "  501  | 500 → 501")
    gaps = [each for each in lines if "left out" in each]
    assert gaps == ["    …    469 moves left out", "    …  | 371 moves left out"]


def test_an_exploration_prints_its_layers_and_its_farthest_states():
    found = bf.explore(bf.Problem(0, lambda n: [] if n else range(1, 13)))
    assert repr(found) == "<Exploration: 13 states within 1 move>"
    assert lines_of(found) == [
        "13 states within 1 move of the start:",
        " 0 moves   1 state",
        " 1 move   12 states",
        "farthest  1",
        *(f"          {each}" for each in (2, 3, 4, 5, "and 7 more")),
    ]
    assert "979 layers left out" in str(bf.explore(line(999)))


def test_require_passes_only_a_complete_check_that_holds():
    assert bf.check(line(5), lambda n: n < 9).require() is None
    with pytest.raises(AssertionError) as caught:
        (verdict := bf.check(line(5), lambda n: n < 2)).require()
    assert str(caught.value) == str(verdict)
    with pytest.raises(AssertionError, match=r"not complete.*\n.*holds within 3 moves"):
        bf.check(line(5), lambda n: n < 9, max_moves=3).require()


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_a_predicate_that_returns_none_is_said_to_have_done_so(engine):
    def only_asserts(n):
        assert n < 9

    def forgets(n):
        return True if n < 2 else None

    for test, moves in (only_asserts, 0), (forgets, 2):
        verdict = bf.check(line(5), [test], engine=engine)
        assert (verdict.broken, verdict.trace.length) == (test.__name__, moves)
        assert "returned None" in verdict.message
        assert "if it only asserts, end it with `return True`" in str(verdict)
    assert bf.check(line(5), lambda n: n < 2, engine=engine).message is None


class Nasty(int):
    def __repr__(self):
        return f"{NASTY}{int(self)}"


def nasty_results():
    plain = bf.Problem(Nasty(0), lambda n: [Nasty(1)], Nasty(1))
    drawn = line(1, draw=lambda n: f"{NASTY}\n{n}", describe=lambda a, b: NASTY)
    return [bf.solve(plain), bf.explore(plain), bf.check(drawn, {NASTY: lambda n: n < 1})]


def test_control_characters_never_reach_a_terminal():
    for result in nasty_results():
        assert TAMED in str(result)
        assert (str(result).replace("\n", "") + repr(result)).isprintable()


def test_users_text_stays_text_in_a_notebook():
    for result in nasty_results():
        page = ElementTree.fromstring(result._repr_html_())
        assert (page.find(".//b"), TAMED in "".join(page.itertext())) == (None, True)


def test_a_notebook_shows_a_table():
    page = ElementTree.fromstring(bf.solve(doors())._repr_html_())
    assert [["".join(cell.itertext()) for cell in row] for row in page.iter("tr")][:3] == [
        ["step", "move", "what changed"],
        ["start", "Door(lock='shut', held={})"],
        ["1", "take key", "held: gains 'key'"],
    ]


def test_a_solution_that_can_draw_is_still_plain_data():
    found = bf.solve(line(1, draw=lambda n: "#" * n))
    twin = pickle.loads(pickle.dumps(found))
    assert (twin, lines_of(twin)) == (found, ["1 move:", "start  0", "    1  0 → 1"])
    assert not any(map(callable, asdict(found).values()))


def test_printing_a_small_search_does_not_import_numpy():
    code = (
        "import sys, brushfire as bf; p = bf.Problem(0, lambda n: [(n + 1) % 3], 2);"
        "[(str(r), r._repr_html_()) for r in (bf.solve(p), bf.explore(p), bf.check(p, bool))];"
        "print('numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"

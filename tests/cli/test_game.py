"""`brushfire game`."""

import pytest

from brushfire.puzzles.registry import GAMES

NIM = """
    start, yields = 7, "label, state"
    def moves(pile):
        return [(f"take {n}", pile - n) for n in (1, 2) if n <= pile]
    def last_loses(pile):
        return 1 if pile == 0 else None
"""


def test_a_game_shows_its_winner_its_first_moves_and_best_play(run, model):
    outcome = run("game", model(NIM))
    assert outcome.status == 0
    assert outcome.out.startswith(
        "With best play the first player wins in 5 moves.\n"
        "Of 8 positions, the player to move wins 5, loses 3 and draws 0.\n"
        "There is no outcome(state)"
    )
    assert "  *   take 1   wins in 5 moves\n      take 2   loses in 4 moves\n" in outcome.out
    assert "Best play, 5 moves:\n  0   7   start\n  1   6   take 1\n" in outcome.out


@pytest.mark.parametrize(
    ("source", "name", "options"),
    [
        ("outcome = last_loses", "", []),
        ("", "", ["--outcome", "last_loses"]),
        ("outcome = lambda pile: 0", "", ["--outcome", "last_loses"]),
        ("game = lambda pile: (pile, moves, last_loses)", ":game", [7]),
        (
            "import brushfire as bf; outcome = last_loses; p = bf.Problem(7, moves, yields=yields)",
            "",
            [],
        ),
    ],
)
def test_the_outcome_is_found_in_the_file(run, model, source, name, options):
    found = run("game", f"{model(NIM, source)}{name}", *options, "--json").json
    assert (found["value"], found["length"]) == (-1, 5)


def test_the_document_of_a_built_in_game(run):
    found = run("game", "noughts", "XX./OO./...", "--json").json
    assert (found["value"], found["length"], found["players"]) == (1, 1, ["X", "O"])
    assert found["won"] + found["lost"] + found["drawn"] == found["position_count"]
    assert (found["line"]["states"], found["loop"]) == (["XX.OO....", "XXXOO...."], None)
    assert [(e["value"], e["length"], e["best"]) for e in found["first_moves"]] == [
        (1, 1, True),
        (0, None, False),
        *[(-1, 2, False)] * 3,
    ]


@pytest.mark.parametrize("name", GAMES)
def test_each_example_is_solved(run, name):
    outcome = run("game", name, *GAMES[name].example.split())
    assert (outcome.status, "Best play" in outcome.out) == (0, True)


def test_the_winner_is_named_whoever_is_to_move(run):
    assert run("game", "chase", "Z.H", "first=human").out.startswith("With best play the pack wins")
    over = run("game", "connect-four", "played=1212121").out
    assert ("X wins in 0 moves" in over, "over at the start" in over) == (True, True)


def test_a_pass_is_a_move_and_endless_play_ends_at_its_first_repeat(run, model):
    path = model("start = 1", "moves = lambda n: {1: [2, 1], 2: [0]}.get(n, [])")
    found = run("game", path, "--json").json
    assert [(e["state"], e["value"]) for e in found["first_moves"]] == [(2, -1), (1, 0)]
    assert (found["value"], found["line"]["states"], found["loop"]) == (0, [1, 1], 0)
    assert "That is position 0 again" in run("game", path).out


def test_of_very_many_first_moves_the_best_are_shown(run, model):
    out = run("game", model("start = 100", "moves = lambda n: reversed(range(n))")).out
    assert ("*   0    wins in 1 move" in out, "and 60 more" in out) == (True, True)


def test_limits_hold_and_what_the_file_prints_stays_out_of_the_document(run, model):
    stopped = run("game", "connect-four", "--max-states", 100, "--json")
    assert (stopped.status, stopped.json["limit"]) == (3, "max_states")
    assert "Raise --max-states" in stopped.err
    assert (
        run("game", model(NIM, "outcome = lambda pile: print(pile)"), "--json").json["value"] == 1
    )


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("outcome = lambda pile: pile == 0", [], "it must return 1, -1 or 0"),
        ("outcome = lambda pile: 1 // 0", [], "line 8: ZeroDivisionError"),
        ("outcome = 1", [], "outcome must be a function"),
        ("", ["--outcome", "end"], "no function 'end'"),
        ("", ["--max-moves", 3], "there is no option --max-moves"),
    ],
)
def test_a_mistake_is_bad_input(run, model, source, options, message):
    outcome = run("game", model(NIM, source), *options)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_games_and_puzzles_are_kept_apart(run):
    assert "there is no game 'hanoi'" in run("game", "hanoi", 3).err
    assert "use `brushfire game`" in run("solve", "noughts").err
    assert run("explore", "noughts", "--json").json["state_count"] == 5478

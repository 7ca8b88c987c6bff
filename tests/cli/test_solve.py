"""`brushfire solve` and `brushfire explore`."""

import runpy
import sys
import textwrap
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace

import pytest

import brushfire as bf
from brushfire.cli.search import options
from brushfire.puzzles.registry import PUZZLES
from tests.conftest import ROOT

EXAMPLES = ROOT / "examples"
COUNTER = "bf.Problem(0, lambda n: [n + 1], 3)"


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a puzzle file whose first line imports brushfire, and return its name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write_file(source, name="mine.py"):
        text = "import brushfire as bf\n" + textwrap.dedent(source).lstrip("\n")
        (tmp_path / name).write_text(text, encoding="utf-8")
        return name

    return write_file


@pytest.mark.parametrize("name", PUZZLES)
def test_the_example_of_each_puzzle_is_in_the_help_and_is_solved(run, name):
    assert f"brushfire solve {name}" in run("solve", "--help").out
    outcome = run("solve", name, *PUZZLES[name].example.split(), "--engine", "python")
    assert (outcome.status, outcome.err) == (0, "")
    assert outcome.out.startswith("Solved in")


def test_each_step_stands_beside_its_board(run):
    assert run("solve", "sliding", "12/03").out.splitlines() == [
        "Solved in 1 move:",
        "",
        "  0   1 2   start",
        "      . 3",
        "",
        "  1   1 2   slide 3 left",
        "      3 .",
    ]


def test_solve_lists_and_counts(run):
    assert len(run("solve", "river", "--shortest", "--json").json["solutions"]) == 4
    assert run("solve", "hanoi", 3, "--count").out == "1872 solutions\n"
    assert "cost 17" in run("solve", "bridge", 1, 2, 5, 10).out


def test_a_count_of_thousands_of_digits_is_printed(run, monkeypatch):
    monkeypatch.setattr(bf, "count_solutions", lambda *_, **__: 10**5000)
    assert run("solve", "river", "--count").out == f"1{'0' * 5000} solutions\n"


def test_a_long_count_says_what_is_quicker(run, monkeypatch):
    shown = []
    monkeypatch.setattr(options, "SECONDS_BEFORE_A_HINT", 0)
    monkeypatch.setattr(options, "progress_line", lambda: nullcontext(shown.append))
    run("solve", "river", "--count", "--shortest")
    assert "try" not in str(shown[-1])
    run("solve", "river", "--count")
    assert shown[-1].endswith("try --shortest or --max-moves N.")


def test_states_of_thousands_of_digits_are_printed(run, write):
    name = write("problem = bf.Problem(1, lambda n: [10**5000], 10**5000)")
    for arguments in (["solve", name], ["solve", name, "--json"], ["explore", name]):
        assert f"1{'0' * 5000}" in run(*arguments).out


def test_depth_first_order_finds_some_solution(run):
    (found,) = run("solve", "hanoi", 4, "--order", "depth", "--json").json["solutions"]
    assert found["states"][-1] == [2, 2, 2, 2]
    assert found["length"] > 15


@pytest.mark.parametrize(
    ("arguments", "reason"), [("sliding 21/30", "parity"), ("river 4 2", "cannot be reached")]
)
def test_no_solution_is_status_1_with_the_reason(run, arguments, reason):
    outcome = run("solve", *arguments.split())
    assert outcome.status == 1
    assert reason in outcome.out


def test_explore_draws_the_layers_and_the_farthest_states(run):
    out = run("explore", "sliding", "2x3").out
    assert "   14      44  ████" in out
    assert "360 states, all within 21 moves" in out
    assert out.endswith("The farthest state, 21 moves away:\n\n4 5 .\n1 2 3\n")


def test_explore_prints_json(run):
    found = run("explore", "pancake", 3, "--json").json
    assert found["layer_sizes"] == [1, 2, 2, 1]
    assert (found["state_count"], found["depth"], found["farthest"]) == (6, 3, [[1, 3, 2]])


def test_explore_shows_the_layers_that_it_finished_before_a_limit(run):
    outcome = run("explore", "sliding", "4x4", "--max-states", 100)
    assert outcome.status == 3
    assert "    3      10  █" in outcome.out
    assert "--max-states" in outcome.err


def test_a_list_that_meets_a_limit_is_still_one_json_document(run, monkeypatch):
    def one_and_no_more(problem, *_, **__):
        yield bf.solve(problem)
        raise bf.LimitReached("stopped", "memory")

    monkeypatch.setattr(bf, "solutions", one_and_no_more)
    outcome = run("solve", "river", "--all", "--json")
    assert (outcome.status, outcome.json["limit"], len(outcome.json["solutions"])) == (
        3,
        "memory",
        1,
    )


def test_a_graph_too_large_to_draw_is_refused_and_leaves_no_file(run, tmp_path):
    outcome = run("explore", "sliding", "4x4", "--graph", tmp_path / "big.svg")
    assert (outcome.status, list(tmp_path.iterdir())) == (3, [])
    assert "--graph draws up to 5,000 states" in outcome.err


def test_the_graph_marks_a_solution_whose_states_share_keys_with_others(run, tmp_path):
    outcome = run("solve", "klotski", "AB./CD.", "--graph", tmp_path / "tray.dot", "--json")
    marked = (tmp_path / "tray.dot").read_text().count("penwidth")
    assert marked == outcome.json["solutions"][0]["length"]


@pytest.mark.parametrize("name", ["solve", "explore"])
def test_the_folder_and_the_cluster_reach_the_search(run, monkeypatch, tmp_path, name):
    events, search = [], getattr(bf, name)

    @contextmanager
    def connect(address, workers):
        yield (address, workers)
        events.append("closed")

    def record(problem, *_, workdir=None, client=None, **__):
        events.append((workdir, client))
        return search(problem)

    monkeypatch.setitem(
        sys.modules, "brushfire.search.engines.cluster", SimpleNamespace(connect=connect)
    )
    monkeypatch.setattr(bf, name, record)
    assert run(name, "river", "--workdir", tmp_path).status == 0
    assert run(name, "river", "--workers", 2).status == 0
    assert events == [(tmp_path, None), (None, (None, 2)), "closed"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve slidng 2x2", "no puzzle 'slidng' (try sliding)"),
        ("explore sliding", "The form is `sliding"),
        ("solve hanoi -1", "discs must be"),
        ("explore river --all", "no option --all"),
        ("solve absent.py", "cannot read absent.py"),
        ("solve jugs 5 3 tap", "has no goal"),
        ("solve river --all --workdir w", "--workdir and --all"),
        ("solve river --count --workers 2", "--workers and --count"),
        ("explore river --workdir w --workers 2", "--workdir and --workers"),
        ("solve river --order depth --workdir w", "--workdir and --order depth"),
        ("solve bridge 1 2 --workdir w", "--workdir finds the fewest moves"),
        ("explore river --workers 0", "--workers must be"),
        ("explore river --threads 0", "threads must be"),
    ],
)
def test_bad_input_gets_status_2_and_a_message(run, arguments, message):
    outcome = run(*arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


@pytest.mark.parametrize(
    ("source", "arguments"),
    [
        (f"only = {COUNTER}", "mine.py"),
        (f"print('hello'); other = bf.puzzles.river(); problem = {COUNTER}", "mine.py"),
        (f"problem = bf.puzzles.river(); second = {COUNTER}", "mine.py:second"),
        ("def problem(n, by): return bf.Problem(0, lambda s: [s + by], n)", "mine.py -6 by=-2"),
        (f"p = {COUNTER}\nif __name__ == '__main__': raise SystemExit", "mine.py"),
    ],
)
def test_the_problem_in_a_file_is_found(run, write, source, arguments):
    write(source)
    assert run("solve", *arguments.split(), "--json").json["solutions"][0]["length"] == 3


def test_a_file_may_import_its_neighbour_and_use_dataclasses(run, write):
    write("STEP = 2", "neighbouring_step.py")
    name = write("""
        from dataclasses import dataclass
        from neighbouring_step import STEP
        @dataclass(frozen=True)
        class Place:
            x: "int"
        problem = bf.Problem(Place(0), lambda place: [Place(place.x + STEP)], Place(2))
    """)
    assert run("solve", name, "--json").json["solutions"][0]["states"] == [{"x": 0}, {"x": 2}]


@pytest.mark.parametrize(
    ("source", "arguments", "message"),
    [
        ("x = 1", "mine.py", "mine.py defines no Problem"),
        (f"a = {COUNTER}; b = {COUNTER}", "mine.py", "choose mine.py:a or mine.py:b"),
        (f"a = {COUNTER}", "mine.py:b", "defines no 'b': it has a"),
        (f"a = {COUNTER}", "mine.py 3", "is not a function"),
        ("x = 1", "mine.py:x", "mine.py:x is 1, which is not a Problem"),
        ("def f(n): pass", "mine.py:f", "missing a required argument: 'n'"),
        ("def f(): pass", "mine.py:f", "what mine.py:f returns is None"),
        ("\ndef f(:", "mine.py", "mine.py, line 2: SyntaxError"),
        ("x = 1\nimport no_such_module", "mine.py", "mine.py, line 3: ModuleNotFoundError"),
        ("raise SystemExit(0)", "mine.py", "mine.py, line 2: SystemExit"),
        ("p = bf.puzzles.hanoi(-1)", "mine.py", "mine.py, line 2: discs must be"),
        ("p = bf.Problem([0], lambda s: [], [1])", "mine.py", "key"),
        ("p = bf.Problem(0, lambda s: 7, 1)", "mine.py", "moves"),
    ],
)
def test_a_faulty_file_gets_a_message_that_names_the_cause(run, write, source, arguments, message):
    write(source)
    outcome = run("solve", *arguments.split())
    assert outcome.status == 2
    assert message in outcome.err


@pytest.mark.parametrize("command", ["solve", "explore", "solve --all", "solve --count"])
def test_an_exception_in_the_rules_is_shown_with_its_line_and_its_state(run, write, command):
    name = write("""
        def moves(n):
            yield n + 1 + 0 // (n - 41)
        problem = bf.Problem(0, moves, 99)
    """)
    outcome = run(*command.split(), name)
    assert outcome.status == 2
    first, code, state = outcome.err.splitlines()
    assert first.startswith("brushfire: mine.py, line 3: ZeroDivisionError")
    assert code == "    yield n + 1 + 0 // (n - 41)"
    assert "41" in state


def test_solve_says_why_a_large_search_was_not_compiled(run, write):
    name = write(
        "import time\np = bf.Problem(1, lambda n: time.sleep(0.01) or [2 * n, 2 * n + 1], 400)"
    )
    assert "Engine: python (" in run("solve", name).out.splitlines()[-1]


@pytest.mark.parametrize("command", [["solve"], ["solve", "--all"], ["explore"]])
def test_what_the_rules_print_stays_out_of_the_results(run, write, command):
    name = write("p = bf.Problem(0, lambda n: print('at', n) or [min(n + 1, 2)], 2)")
    outcome = run(*command, name, "--json")
    assert (outcome.json.get("depth") or outcome.json["solutions"][0]["length"]) == 2
    assert "at 1" in outcome.err


def test_a_users_text_cannot_drive_the_terminal(run, write):
    name = write(
        r"p = bf.Problem(0, lambda n: [1], 1, draw=lambda n: '\x1b[2J', describe=lambda *_: '\a')"
    )
    for command in ("solve", "explore"):
        out = run(command, name).out
        assert r"\x1b[2J" in out
        assert not {"\x1b", "\a"} & set(out)


@pytest.mark.parametrize(
    ("example", "printed", "arguments", "length"),
    [
        ("word_ladder", "cold -> cord -> card -> ward -> warm", " head tail", 5),
        ("wolf_goat_cabbage", "2 solutions in all", "", 7),
        ("faulty_lock", "Peterson's lock holds", ":faulty", 6),
        ("mountain_route", "Effort: 18.", "", 9),
        ("sokoban", "28 steps", "", 28),
        ("knapsack", "A value of 65", " --maximize", 7),
        ("lossy_link", "holds in all 78 states", ":alternating", 9),
    ],
)
def test_the_examples_run_alone_and_through_the_command(
    run, capsys, example, printed, arguments, length
):
    path = EXAMPLES / f"{example}.py"
    runpy.run_path(str(path), run_name="__main__")
    assert printed in capsys.readouterr().out
    name, *words = arguments.split(" ")
    assert run("solve", f"{path}{name}", *words, "--json").json["solutions"][0]["length"] == length

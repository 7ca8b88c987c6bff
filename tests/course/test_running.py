import subprocess
import sys

import pytest

from brushfire.course import advice, install

NAMES = (
    "grid queue stack simpletest zombie wildfire gol string_sort zombie_gui wildfire_gui gol_gui"
)
GUIS = [
    ("zombie", "Apocalypse", "zombies"),
    ("wildfire", "WildFire", "wildfire"),
    ("gol", "GameOfLife", "life"),
]


def gui_program(name, kind):
    return f"import poc_{name}, poc_{name}_gui\npoc_{name}_gui.run_gui(poc_{name}.{kind}(1, 2))\n"


def test_the_names_are_importable_only_after_install_and_bring_no_numpy(tmp_path):
    program = f"""
import importlib.util, sys, brushfire.course
assert importlib.util.find_spec("poc_grid") is None
brushfire.course.install()
brushfire.course.install()
for name in {NAMES.split()}:
    assert __import__("poc_" + name) is getattr(brushfire.course, "poc_" + name)
print("numpy" in sys.modules)
"""
    assert (
        subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path).strip() == b"False"
    )


def test_a_file_runs_as_the_main_program_and_leaves_no_trace(course):
    before = sys.argv, sys.path[:], sys.modules["__main__"]
    done = course(
        "import sys, codeskulptor\ncodeskulptor.set_timeout(9)\nprint(__name__, sys.argv)"
    )
    assert (done.status, done.out) == (0, "__main__ ['mine.py']\n")
    assert (sys.argv, sys.path, sys.modules["__main__"]) == before


def test_the_learners_answer_wins_but_a_copy_of_the_courses_module_does_not(course, tmp_path):
    (tmp_path / "poc_zombie.py").write_text("WHOSE = 'mine'")
    (tmp_path / "poc_simpletest.py").write_text("print 'Python 2'")
    assert course("import poc_simpletest, poc_zombie\nprint(poc_zombie.WHOSE)").out == "mine\n"


@pytest.mark.parametrize(("name", "kind", "shown_as"), GUIS)
def test_run_gui_hands_the_learners_object_to_the_studio(course, monkeypatch, name, kind, shown_as):
    calls = []
    monkeypatch.setattr("brushfire.studio.show_learner", lambda *a, **k: calls.append((*a, k)))
    assert course(gui_program(name, kind), "--port", 8123, "--no-browser").status == 0
    [(shown, simulation, options)] = calls
    assert (shown, type(simulation).__name__) == (shown_as, kind)
    assert (options["port"], options["browser"], options["advise"]) == (8123, False, advice.advice)
    assert options["path"].name == "mine.py"


@pytest.mark.parametrize(("name", "kind", "_"), GUIS)
def test_with_no_gui_the_grid_is_printed_and_the_program_goes_on(course, name, kind, _):
    assert course(gui_program(name, kind) + "print('on')", "--no-gui").out == "[0, 0]\n\non\n"


def test_under_pytest_run_gui_does_not_block(capsys):
    install()
    exec(gui_program("gol", "GameOfLife"))
    assert capsys.readouterr().out == "[0, 0]\n\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "first_line"),
    [
        *((name, "") for name in ("utf-8", "utf-8-sig", "utf-16")),
        *((name, "# -*- coding: utf-8 -*-") for name in ("utf-8", "utf-8-sig", "utf-16")),
        ("latin-1", "# coding: latin-1"),
    ],
)
def test_a_file_is_read_however_it_was_saved(course, newline, encoding, first_line):
    done = course(newline.join([first_line, "print('café')", "oops # é"]).encode(encoding))
    assert done.out == "café\n"
    assert "mine.py, line 3:  oops # é" in done.err


def test_latin_1_needs_naming_only_where_the_program_would_differ(course):
    assert course('# René\n"""Café."""\nprint(1)  # é'.encode("latin-1")).out == "1\n"
    program = "# René\nprint('café')".encode("latin-1")
    assert "line 2: a byte here is not UTF-8" in course(program).err
    assert course(program, "--encoding", "latin-1").out == "café\n"


def test_a_declared_encoding_is_used(course):
    assert course("# coding: cp1251\nprint('зомби')".encode("cp1251")).out == "зомби\n"


def test_an_error_shows_only_the_learners_lines(course):
    done = course("import poc_queue\ndef take():\n    poc_queue.Queue().dequeue()\ntake()")
    assert done.status == 2
    assert done.err == (
        "brushfire: IndexError: dequeue from an empty queue\n"
        "  mine.py, line 4:  take()\n"
        "  mine.py, line 3:  poc_queue.Queue().dequeue()\n"
    )


def test_exits_and_interrupts_keep_their_status(course):
    assert course("raise SystemExit(7)").status == 7
    assert course("raise SystemExit('goodbye')").err == "goodbye\n"
    assert course("raise KeyboardInterrupt").status == 130


def test_bad_arguments_are_named(run, course):
    assert "cannot read absent.py" in run("course", "absent.py").err
    assert "cannot read absent.py" in run("course", "absent.py", "--check").err
    assert "is not text" in course(bytes(range(256)) + b"\0\0").err
    assert "port must be" in course("", "--port", 70000).err
    assert "--json goes with --check" in course("", "--json").err


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("import simplegui", "only on the CodeSkulptor site"),
        ("import poc_ttt_provided", "only on the CodeSkulptor site"),
        ("print max(1, 'a')", "compare two numbers"),
        ("import poc_gol_gui\npoc_gol_gui.run_gui(dict)", "write run_gui(dict(30, 40))"),
    ],
)
def test_a_familiar_mistake_gets_advice(course, program, words):
    assert words in course(program).err


@pytest.mark.parametrize("program", ["x = (1", "print(1 / 0)", "missing", "print(len(3))"])
def test_an_ordinary_mistake_is_not_blamed_on_python_2(course, program):
    done = course(program)
    assert (done.status, "line 1" in done.err, "Python" in done.err) == (2, True, False)


@pytest.mark.parametrize("shown", ["print(sum(line))", "print sum(line)"])
def test_a_learners_search_runs_natively(tmp_path, shown):
    (tmp_path / "flood.py").write_text(f"""
import poc_grid, poc_queue
grid, line = poc_grid.Grid(9, 9), poc_queue.Queue()
def flood():
    grid.clear()
    line.enqueue((0, 0))
    while len(line) > 0:
        for cell in grid.four_neighbors(*line.dequeue()):
            if grid.is_empty(*cell):
                grid.set_full(*cell)
                line.enqueue(cell)
while not __import__("__watcher__").has_run_natively():
    for turn in range(500):
        flood()
line.enqueue(grid.is_empty(8, 8) + 7)
{shown}
""")
    program = """
import sys, types
from brushfire import cli
from brushfire.regions.scheduler import the_scheduler
def has_run_natively():
    records = [each.record for each in the_scheduler().sites]
    assert sum(each.heat for each in records) < 300, [each.refusal for each in records]
    return any(each.entries for each in records)
sys.modules["__watcher__"] = types.SimpleNamespace(has_run_natively=has_run_natively)
sys.exit(cli.run(["course", "flood.py"]))
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert (done.stdout, done.stderr) == ("7\n", "")

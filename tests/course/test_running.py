import subprocess
import sys

import pytest

from brushfire.course import install, running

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
    assert options == {"port": 8123, "browser": False, "advise": running.advice}


@pytest.mark.parametrize(("name", "kind", "_"), GUIS)
def test_with_no_gui_the_grid_is_printed_and_the_program_goes_on(course, name, kind, _):
    assert course(gui_program(name, kind) + "print('on')", "--no-gui").out == "[0, 0]\n\non\n"


def test_under_pytest_run_gui_does_not_block(capsys):
    install()
    exec(gui_program("gol", "GameOfLife"))
    assert capsys.readouterr().out == "[0, 0]\n\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
@pytest.mark.parametrize("first_line", ["", "# -*- coding: utf-8 -*-", "# coding: latin-1"])
def test_a_file_is_read_however_it_was_saved(course, newline, encoding, first_line):
    done = course(newline.join([first_line, "print('café')", "oops # é"]).encode(encoding))
    assert done.out == "café\n"
    assert "mine.py, line 3:  oops # é" in done.err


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


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('print "a", 1  # note', 'print("a", 1)  # note'),
        ('print"a;b#"', 'print("a;b#")'),
        ("print 1,", 'print(1, end=" ")'),
        ("print (1), 2 <> 3", "print((1), 2 != 3)"),
        ("if 1: print 'x'; print 'y'", "if 1: print('x'); print('y')"),
        ("print >>sys.stdout, 'x'", "print('x', file=sys.stdout)"),
        ("print ('%d') % 1", "print(('%d') % 1)"),
        ("print [1]", "print([1])"),
        ("exec 'x = 1'", "exec('x = 1')"),
        ("if 0: raise ValueError, 'no, no'", "if 0: raise ValueError('no, no')"),
        ("x = `1`, 0755, 10L, 1e-07, 0.01, ur'a'", "x = repr(1), 0o755, 10, 1e-07, 0.01, r'a'"),
        ("x = xrange(2), 'xrange'", "x = range(2), 'xrange'"),
        ("x = [1, 2][2 / 2]", "x = [1, 2][2 // 2]"),
        ("x = [1, 2][: 2 / 2]", "x = [1, 2][: 2 // 2]"),
        ("x = range(4 / 2)", "x = range(4 // 2)"),
        ("x = [0] * (4 / 2)", "x = [0] * (4 // 2)"),
        ("x = range(len('ab')) + [2]", "x = list(range(len('ab'))) + [2]"),
        ("x = [2] + range(2)", "x = [2] + list(range(2))"),
        ("x = map(abs, [1])[0]", "x = list(map(abs, [1]))[0]"),
        ("x = table.keys()[0]", "x = list(table.keys())[0]"),
        ("x = table.has_key((1, 2))", "x = ((1, 2) in table)"),
        ("x = table.iteritems()", "x = table.items()"),
        ("x = sys.maxint", "x = sys.maxsize"),
    ],
)
def test_python_2_gets_the_line_and_a_change_that_works(course, old, new):
    opening = "import sys\ntable = {1: 2}\n"
    done = course(opening + old)
    assert done.status == 2
    assert f"  line 3: write  {new}\n" in done.err
    assert course(opening + new).status == 0


def test_all_python_2_syntax_is_listed_at_once(course):
    program = '''"""
print "in a docstring"
"""
try:
    print "a", \\
        "b"
except (OSError, ValueError), error:
    print("fine")
    print
print """x
y"""
'''
    assert course(program).err.splitlines() == [
        "brushfire: mine.py has Python 2 syntax. For Python 3:",
        '  line 5: write  print("a", \\',
        '  line 6: write  "b")',
        "  line 7: write  except (OSError, ValueError) as error:",
        "  line 9: write  print()",
        '  line 10: write  print("""x',
        '  line 11: write  y""")',
    ]


@pytest.mark.parametrize(
    ("program", "advice"),
    [
        ("a = 1 / 2\nmid = 4 / 2\n'abc'[mid]", "number.\n  line 2: write  mid = 4 // 2\n"),
        ("x = range(3)\nx.append(3)", "line 1: write  x = list(range(3))"),
        ("import random\nx = range(3)\nrandom.shuffle(x)", "line 2: write  x = list(range(3))"),
        ("reduce(max, [1])", "from functools import reduce"),
        ("1 > None", "cannot order None"),
        ("[2, 1].sort(lambda a, b: a - b)", "cmp_to_key"),
        ("import simplegui", "only on the CodeSkulptor site"),
        ("import poc_ttt_provided", "only on the CodeSkulptor site"),
        ("import urllib2", "line 1: write  import urllib.request as urllib2"),
        ("import string\nstring.join(['a'])", '" ".join(words)'),
        ("max(1, 'a')", "cannot order text against a number"),
        ("class A:\n  def __cmp__(a, b): return 0\nA() < A()", "define __lt__"),
        ("import poc_gol_gui\npoc_gol_gui.run_gui(dict)", "write run_gui(dict(30, 40))"),
        ("def f((a, b)): pass", "line 1: take the tuple as one parameter"),
        ("if 1:\n\tx = 1\n        y = 2", "replace each tab"),
        ("x = = 1\nprint x", "SyntaxError: invalid syntax\n  mine.py, line 1"),
    ],
)
def test_other_habits_get_advice(course, program, advice):
    assert advice in course(program).err


@pytest.mark.parametrize("program", ["x = (1", "print(1 / 0)", "missing", "print(len(3))"])
def test_an_ordinary_mistake_is_not_blamed_on_python_2(course, program):
    done = course(program)
    assert (done.status, "line 1" in done.err, "Python" in done.err) == (2, True, False)


def test_python_2_in_an_imported_file_is_reported_there(course, tmp_path):
    (tmp_path / "my_helper.py").write_text("x = 1\nprint x\n")
    assert "my_helper.py has Python 2 syntax" in course("import my_helper").err

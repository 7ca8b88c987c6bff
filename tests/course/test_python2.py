import os
import subprocess
import sys

import pytest

from brushfire.course.python2 import syntax

# Each program, and what CPython 2.7 prints for it.
PROGRAMS = [
    ('print "a", 1  # note', "a 1\n"),
    ("print 1,\nprint 2,\nprint\nprint 'a\\n', 3,", "1 2\na\n3\n"),
    ("print (1, 2)\nprint (1), 2 <> 3\nprint ('%d') % 1", "(1, 2)\n1 True\n1\n"),
    ("import sys\nprint >>sys.stdout, 'x', 0.1 + 0.2, 1e20, 2.0", "x 0.3 1e+20 2.0\n"),
    ("exec 'x = 1'\nprint `x`, 0755, 10L, ur'a', 'C:\\Users'", "1 493 10 a C:\\Users\n"),
    ("try: raise ValueError, 'no'\nexcept ValueError, error: print error", "no\n"),
    ("def f((a, b), c): return a + b + c\nprint f((1, 2), 3), (lambda (a, b): b)((1, 2))", "6 2\n"),
    ("if 1:\n\tx = '\t'\n        print(len(x))", "1\n"),
    ("print 7 / 2, -7 / 2, 7 / 2.0, True / 2, [x for x in 1, 2]", "3 -4 3.5 0 [1, 2]\n"),
    (
        "x = 7\nx /= 2\nrow, at = [9, 9], [0, 1]\nrow[at.pop()] /= 2\nprint x, row, at",
        "3 [9, 4] [0]\n",
    ),
    (
        "class A:\n  def f(a):\n    a.__n = 9\n    a.__n /= 2\n    return a.__n\nprint A().f()",
        "4\n",
    ),
    ("from __future__ import division\nprint 7 / 2", "3.5\n"),
    ("from __future__ import print_function\nprint(len(xrange(7)) / 2, 1, sep='-')", "3-1\n"),
    ("print range(2) + [2], map(abs, [-1]), zip('a', 'b')", "[0, 1, 2] [1] [('a', 'b')]\n"),
    ("print filter(str.isalpha, 'a1'), map(None, [1], [])", "a [(1, None)]\n"),
    ("d = {1: 2}\nfor k in d.keys(): del d[k]\nprint(d.has_key(1))", "False\n"),
    ("print {1: 2}.items() + list({3: 4}.iteritems()), iter([5]).next()", "[(1, 2), (3, 4)] 5\n"),
    (
        "class D(dict):\n  def keys(self): return 'own'\nprint D().keys(), D(a=1).values()",
        "own [1]\n",
    ),
    ("print 1 > None, None < -9 < 0, None <= None, max(None, 0)", "True True True 0\n"),
    ("x = [1, 2]\nx.sort(lambda a, b: b - a)\nprint x, sorted(x, cmp)", "[2, 1] [1, 2]\n"),
    ("print round(2.5), round(-0.5), round(2.675, 2), round(15, -1)", "3.0 -1.0 2.67 20.0\n"),
    ("import math\nfrom math import ceil\nprint math.floor(7.5) / 2, ceil(0.5)", "3.5 1.0\n"),
    ("print(reduce(max, [long(3), 1]) / 2)", "1\n"),
    ("import sys, string\nprint(string.join(string.lowercase[: 5 / 2]))", "a b\n"),
    ("import Queue\nqueue = Queue.Queue()\nprint(queue.qsize() / 2)", "0\n"),
    ("from itertools import izip, count\nprint(izip(count(), 'a').next())", "(0, 'a')\n"),
    ("import random\nprint random.sample(set([1]), 1)", "[1]\n"),
    (
        "class A(object):\n  def __cmp__(a, b): return -1\n  def __nonzero__(a): return False\n"
        "  def __eq__(a, b): return True\nprint A() < A(), bool(A()), len({A(): 1})",
        "True False 1\n",
    ),
]


@pytest.mark.parametrize(("program", "printed"), PROGRAMS)
def test_a_program_prints_what_python_2_does(course, tmp_path, program, printed):
    done = course(program)
    assert (done.status, done.out, done.err) == (0, printed, "")
    assert (tmp_path / "mine.py").read_text() == program


@pytest.mark.parametrize(
    "opening",
    [
        "'print x, xrange'  # xrange",
        "xrange = range\nxrange(1)",
        "from functools import reduce\nreduce(max, [1])",
        "from functools import *\nreduce(max, [1])",
        "def f(file, long): return file, long",
        "try: input = raw_input\nexcept: pass",
        "try:\n  unicode\n  x = 1\nexcept NameError: pass",
        "import sys\nif sys.version_info < (3,): range = xrange",
        "class A:\n  def has_key(self, key): pass\nA().has_key(1)",
    ],
)
def test_any_other_file_is_python_3_unless_the_option_is_given(course, opening):
    program = f"{opening}\nprint(7 / 2)"
    assert (course(program).out, course(program, "--python2").out) == ("3.5\n", "3\n")


def test_a_file_that_mixes_the_two_runs(course):
    assert course("for n in xrange(2): print(n / 2, end='')").out == "00"


@pytest.mark.parametrize(
    "program",
    [
        "list('abc')[4 / 2]",
        "range(3).append(3)",
        "{1: 2}.keys()[0]",
        "1 > None",
        "[2, 1].sort(lambda a, b: a - b)",
        "print [1]",
    ],
)
def test_a_habit_that_shows_only_when_it_fails_is_told_of_the_option(course, program):
    assert "add --python2" in course(program).err
    assert course(program, "--python2").status == 0


def test_a_file_that_ran_as_python_2_is_not_told_of_the_option(course):
    done = course("print list('abc')[4 / 2.0]")
    assert (done.status, "--python2" in done.err) == (2, False)


def test_an_error_names_the_learners_own_line_where_conversion_adds_some(course):
    done = course('def f((a, b)):\n    print """\n""", \\\n a\n    print a / b\n\nf((1, 0))')
    assert done.err.splitlines()[1:] == [
        "  mine.py, line 7:  f((1, 0))",
        "  mine.py, line 5:  print a / b",
    ]


@pytest.mark.parametrize(
    ("program", "line"),
    [
        ("print 1\nx = = 1", 2),
        ("x = = 1\nprint x", 1),
        ("print 1\nif 1:\n    x = 1\n  y = 2", 4),
        ("def f((a, b)):\n    print a\nf() = 1", 3),
        ("print 1\nreturn", 2),
        ("print 1\nx = 'a\ny = 2", 2),
        ("print(1, end='')\nx = (1\ny = 2\n", 2),
    ],
)
def test_a_syntax_error_is_placed_by_the_python_that_the_file_is_in(course, program, line):
    done = course(program)
    assert (done.status, done.out, f"mine.py, line {line}:" in done.err) == (2, "", True)


def test_each_imported_file_is_judged_by_itself(course, tmp_path):
    (tmp_path / "my_old.py").write_text("print 7 / 2\n")
    (tmp_path / "my_new.py").write_text("print(7 / 2)\n")
    assert course("import my_old, my_new").out == "3\n3.5\n"
    assert not (tmp_path / "__pycache__").exists()


def test_a_file_too_long_to_convert_is_refused(course):
    done = course("print 1\n" + "#" * syntax.MOST_CHARACTERS)
    assert (done.status, "500,000 characters at most" in done.err) == (2, True)


def test_no_cache_folder_is_needed(tmp_path):
    (file := tmp_path / "old.py").write_text("print 7 / 2")
    nowhere = os.environ | {"XDG_CACHE_HOME": str(file / "cache"), "HOME": str(file / "home")}
    command = [sys.executable, "-m", "brushfire", "course", file]
    assert subprocess.check_output(command, env=nowhere, text=True) == "3\n"

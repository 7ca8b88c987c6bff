"""`%%native`, with the same cell without it as the oracle."""

import json
import os
import signal
import subprocess
import sys
from textwrap import dedent

import pytest

pytest.importorskip("IPython")

# A shell takes over much of its process, so all the cells are run in one child.
SHELL = """
import json, re, sys
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

shell, endings = InteractiveShell.instance(colors="nocolor"), {}
shell.run_cell("%load_ext brushfire")
names = dict(shell.user_ns)
for name, cells in json.load(sys.stdin).items():
    shell.user_ns.clear()
    shell.user_ns.update(names)
    shell.compile.reset_compiler_flags()
    with capture_output(display=False) as captured:
        results = [shell.run_cell(cell, store_history=True) for cell in cells]
    error = results[-1].error_before_exec or results[-1].error_in_exec
    endings[name] = {
        "value": repr(results[-1].result),
        "error": error and type(error).__name__,
        "names": sorted(e for e in shell.user_ns if not re.fullmatch("_+|_i+|_i?[0-9]+", e)),
        "text": captured.stdout + captured.stderr,
    }
print(json.dumps(endings))
"""

# `%%native` goes in place of the mark.
MARK = "# here\n"
ALIKE = {
    "a value": (["n = 4", MARK + "total = 0\nfor i in range(n):\n    total += i\ntotal"], "6"),
    "a value of many lines": ([MARK + "(1 +\n    2)  # three"], "3"),
    "only a string": ([MARK + "'text'"], "'text'"),
    "a semicolon": ([MARK + "1 + 1;"], "None"),
    "no value": ([MARK + "for i in range(3):\n    i"], "None"),
    "only a comment": ([MARK + "# nothing"], "None"),
    "a definition": ([MARK + "def f(n):\n    while n:\n        return n + k", "k = 1; f(2)"], "3"),
    "braces": ([MARK + "n = 1\n'{n} $n'"], "'{n} $n'"),
    "another magic": ([MARK + "here = %pwd\ntype(here)"], "<class 'str'>"),
    "the source": (
        [MARK + "def f(): pass", "import inspect; inspect.getsource(f).strip()"],
        "'def f(): pass'",
    ),
    "an earlier future": (
        ["from __future__ import annotations", MARK + "def f(n: Later): pass\nf.__annotations__"],
        "{'n': 'Later'}",
    ),
    "an error": ([MARK + "done = []\nfor n in (1, 0):\n    done.append(1 // n)"], "None"),
    "after an error": ([MARK + "done = []\nfor n in (1, 0): done.append(1 // n)", "done"], "[1]"),
    "a syntax error": ([MARK + "print('never')\nfor n in"], "None"),
}

BUSY = """\
    %%native
    steps = 0
    for n in range(1, 3000):
        while n > 1:
            n, steps = 3 * n + 1 if n % 2 else n // 2, steps + 1
"""
FUNCTION = """\
    %%native
    def count(limit):
        steps = 0
        for n in range(1, limit):
            while n > 1:
                n, steps = 3 * n + 1 if n % 2 else n // 2, steps + 1
        return steps
"""
UNTIL_NATIVE = """\
    %%native
    answers = {count(3000)}
    while not eval("any(each.record.entries for each in the_scheduler().sites)"):
        answers.add(count(3000))
    answers
"""
OTHERS = {"arguments": ["%%native --fast\nran = True"]}
if hasattr(signal, "setitimer"):
    SCHEDULER = "from brushfire.regions.scheduler import the_scheduler"
    OTHERS["busy"] = [SCHEDULER, dedent(FUNCTION), dedent(UNTIL_NATIVE)]
    OTHERS["timer"] = [
        dedent(BUSY),
        "import signal; steps, signal.getitimer(signal.ITIMER_VIRTUAL)",
    ]


@pytest.fixture(scope="module")
def endings(tmp_path_factory):
    notebooks = {f"plain {name}": cells for name, (cells, _) in ALIKE.items()}
    for name, (cells, _) in ALIKE.items():
        notebooks[name] = [each.replace(MARK, "%%native\n") for each in cells]
    folder = tmp_path_factory.mktemp("notebook")
    done = subprocess.run(
        [sys.executable, "-c", SHELL],
        input=json.dumps(notebooks | OTHERS),
        env=os.environ | {"IPYTHONDIR": str(folder)},
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", ALIKE)
def test_a_cell_ends_as_it_would_have(endings, name):
    ending, plain = endings[name], endings[f"plain {name}"]
    assert ending["value"] == plain["value"] == ALIKE[name][1]
    assert (ending["error"], ending["names"]) == (plain["error"], plain["names"])


@pytest.mark.parametrize(
    ("name", "line"), [("an error", "done.append(1 // n)"), ("a syntax error", "for n in")]
)
def test_an_error_shows_the_cells_line_and_none_of_ours(endings, name, line):
    assert line in endings[name]["text"]
    assert "notebooks.py" not in endings[name]["text"]
    assert "ast.py" not in endings[name]["text"]


def test_it_takes_no_arguments(endings):
    assert "%%native takes no arguments" in endings["arguments"]["text"]
    assert "ran" not in endings["arguments"]["names"]


@pytest.mark.skipif("busy" not in OTHERS, reason="all stays in Python")
def test_a_busy_cell_comes_to_run_natively_and_leaves_no_timer(endings):
    assert endings["busy"]["value"] == "{215015}"
    assert endings["timer"]["value"] == "(215015, (0.0, 0.0))"

"""Compiled rules last from run to run, and are never used once anything that they read differs."""

import os
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import pytest

import brushfire as bf
from brushfire.compiler import pipeline
from brushfire.runtime import code_cache
from brushfire.search.engines import timing
from brushfire.search.rules import program, units
from brushfire.search.rules.cache import keeping
from brushfire.search.rules.recent import Recent


class Runs:
    """Runs scripts in this process, each as if in a new one. `translations` counts the last's."""

    def __init__(self, monkeypatch, folder):
        self.folder, self.translations, self._patch = folder, 0, monkeypatch
        infer = pipeline.infer

        def counted(*arguments):
            self.translations += 1
            return infer(*arguments)

        monkeypatch.setattr(pipeline, "infer", counted)

    def load(self, source, helper=""):
        for module, name in ((units, "_units"), (program, "_remembered"), (program, "_families")):
            self._patch.setattr(module, name, Recent(8))
        self.translations = 0
        timing._accounts.clear()
        for name, text in (("helper", helper), ("script", source)):
            self._patch.setitem(sys.modules, name, module := ModuleType(name))
            exec(compile(text, f"{name}.py", "exec"), vars(module))
        return module

    def explore(self, source, helper=""):
        """Return the states of a script, having seen that they are those that Python finds."""
        script = self.load(source, helper)
        return agreed(bf.Problem(getattr(script, "start", 0), script.moves))


def agreed(problem):
    native, plain = (bf.explore(problem, engine=each) for each in ("compiled", "python"))
    assert (native.layer_sizes, native.farthest) == (plain.layer_sizes, plain.farthest)
    return plain.layer_sizes, repr(plain.farthest)


@pytest.fixture
def runs(tmp_path, monkeypatch):
    folder = code_cache.folder
    monkeypatch.delenv("BRUSHFIRE_CACHE")
    monkeypatch.setattr(
        code_cache, "folder", lambda kind: tmp_path / kind if kind == "rules" else folder(kind)
    )
    return Runs(monkeypatch, tmp_path / "rules")


def counting(setup, step):
    """Return a script whose states count up in some steps."""
    return f"{setup}\ndef moves(n):\n    return [(n + {step}) % 30]"


# In each, `?` is 2 in one run and 3 in the next: the script's setup, its step, and its helper.
CHANGES = {
    "a literal": ("", "?", ""),
    "a global": ("STEP = ?", "STEP", ""),
    "a list": ("T = [[?]] * 30", "T[n][0]", ""),
    "a dict": ("T = {n: ? for n in range(30)}", "T[n]", ""),
    "a set of strings": ("T = {'a', '?'}", "(2 if ('2', 'a')[n % 2] in T else 3)", ""),
    "an array": ("import numpy\nT = numpy.full(30, ?)", "int(T[n])", ""),
    "bytes": ("T = bytearray([?] * 30)", "T[n]", ""),
    "a zero's sign": ("from math import copysign\nZ = 0.0 * (2.5 - ?)", "int(copysign(1, Z))", ""),
    "a number's class": ("ONE = {2: 1, 3: True}[?]", "(2 if type(ONE) is int else 3)", ""),
    "sharing": ("A = []\nB = A if ? == 2 else []", "(2 if A is B else 3)", ""),
    "a default": ("S = ?\ndef f(s=S): return s", "f()", ""),
    "a keyword's default": ("S = ?\ndef f(*, s=S): return s", "f()", ""),
    "a cell": ("f = (lambda s: lambda: s)(?)", "f()", ""),
    "a partial": ("from functools import partial\nf = partial(max, ?)", "f(0)", ""),
    "a cached function": ("import functools\nS = ?\nf = functools.cache(lambda n: S)", "f(n)", ""),
    "a class attribute": ("class A: s = ?\nclass B(A): pass\nb = B()", "b.s", ""),
    "an attribute": ("class A: pass\na = A()\na.s = ?", "a.s", ""),
    "a slot": ("class A: __slots__ = 's',\na = A()\na.s = ?", "a.s", ""),
    "a property": ("class A:\n    s = property(lambda self: ?)\na = A()", "a.s", ""),
    "an enum": ("from enum import Enum\nclass E(Enum): S = ?", "E.S.value", ""),
    "a shadowed built-in": ("if ? == 3: abs = lambda n: 3", "abs(2)", ""),
    "a helper's code": ("from helper import f", "f()", "def f(): return ?"),
    "a helper's global": ("import helper", "helper.f()", "S = ?\ndef f(): return S"),
    "a module's member": ("import helper", "helper.S", "S = ?"),
    "an inner import": ("def f():\n    from helper import S\n    return S", "f()", "S = ?"),
    "a registered class": (
        "from collections.abc import Sized\nclass A: pass\na = A()\nif ? == 2: Sized.register(A)",
        "(2 if isinstance(a, Sized) else 3)",
        "",
    ),
}
NEVER_KEPT = {
    "a member by a computed name": ("import helper", "getattr(helper, 's'.upper())", "S = ?"),
    "a module's __getattr__": ("import helper", "helper.S", "def __getattr__(name): return ?"),
    "a docstring": ("class A: '?'", "int(A.__doc__)", ""),
}


@pytest.mark.parametrize("name", [*CHANGES, *NEVER_KEPT])
def test_a_later_run_follows_a_change_to(name, runs):
    setup, step, helper = (CHANGES | NEVER_KEPT)[name]
    old, new = ([e.replace("?", n) for e in (counting(setup, step), helper)] for n in "23")
    before = runs.explore(*old)
    if name in CHANGES:
        assert runs.explore(*old) == before
        assert not runs.translations
    assert runs.explore(*new) != before


def test_a_method_of_the_states_counts_as_a_rule(runs):
    script = """
from typing import NamedTuple
class At(NamedTuple):
    n: int
    def after(self): return self._replace(n=(self.n + ?) % 30)
start, moves = At(0), lambda at: [at.after()]
"""
    runs.explore(script.replace("?", "2"))
    runs.explore(script.replace("?", "2"))
    assert not runs.translations
    runs.explore(script.replace("?", "3"))


@pytest.mark.parametrize("patience", [0, 1000])
def test_kept_rules_follow_changes_within_a_run(patience, runs, monkeypatch):
    monkeypatch.setattr(keeping, "_SECONDS_OF_SNAPSHOTS", patience)
    script = counting("T = [2] * 30", "T[n]")
    runs.explore(script)
    rules = runs.load(script)
    before = agreed(problem := bf.Problem(0, rules.moves))
    assert not runs.translations
    assert agreed(problem) == agreed(problem) == before
    assert runs.translations == (patience == 0)
    rules.T[4] = 1
    assert agreed(problem) != before


def test_kept_rules_follow_a_change_between_layers(runs):
    def taken(change):
        rules = runs.load(counting("T = [2] * 30", "T[n]"))
        layers = bf.layers(bf.Problem(0, rules.moves), engine="compiled")
        found = [next(layers), next(layers)]
        rules.T[4] = change
        return [*found, *layers]

    assert taken(2) == taken(2)
    assert not runs.translations
    assert taken(1)[3] == [5]


def test_kept_rules_do_not_take_a_class_for_its_twin(runs):
    kind = "class Colour(Enum): RED, BLUE = 1, 2\n"
    script = f"from enum import Enum\n{kind}def moves(s): return [Colour.RED]"
    for _ in range(2):
        rules = runs.load(script)
        agreed(problem := bf.Problem(None, rules.moves))
    assert not runs.translations
    exec(kind, vars(rules))
    assert bf.explore(problem, engine="compiled").farthest == [rules.Colour.RED]


def test_kept_rules_still_check_what_a_cache_holds(runs):
    script = counting("import functools\nS = 2\nf = functools.cache(lambda n: S)", "f(n)")
    runs.explore(script)
    with pytest.raises(bf.NotCompilable, match="would not give now"):
        runs.explore(script + "\nS = 3\nf(20)\nS = 2")
    assert not runs.translations


def test_kept_rules_serve_other_starts_and_widen_for_them(runs):
    script = "def moves(n): return [] if n is None else [None] if n == 7 else [n // 2]\n"
    runs.explore(script + "start = 64")
    runs.explore(script + "start = 32")
    assert not runs.translations
    runs.explore(script + "start = 7 << 40")
    runs.explore(script + "start = 7 << 40")
    assert not runs.translations


def test_goals_and_heuristics_are_kept_and_followed(runs):
    script = counting("END = ?\ngoal, guess = lambda n: n == END, lambda n: int(n != END)", "1")
    for end, is_kept in ((5, False), (5, True), (9, False)):
        rules = runs.load(script.replace("?", str(end)))
        problem = bf.Problem(0, rules.moves, goal=rules.goal, heuristic=rules.guess)
        assert bf.solve(problem, engine="compiled").cost == end
        assert is_kept == (not runs.translations)


def test_a_search_that_walks_sets_goes_the_same_way_again(runs):
    script = """
def moves(held):
    for n in held:
        if n < 3000:
            yield held - {n} | {n * 3 + 1}
"""
    ways = []
    for _ in range(2):
        rules, goal = runs.load(script), frozenset({3280, 5467, 7654})
        problem = bf.Problem(frozenset({1, 2, 3}), rules.moves, goal=goal)
        ways.append(bf.solve(problem, engine="compiled").states)
    assert ways[0] == ways[1]
    assert not runs.translations


def test_damage_is_a_miss_and_is_mended(runs):
    runs.explore(script := counting("", "7"))
    for path in runs.folder.iterdir():
        path.write_bytes(path.read_bytes()[:-9])
    runs.explore(script)
    assert runs.translations
    runs.explore(script)
    assert not runs.translations


@pytest.mark.parametrize(
    "version", ["sys.version", "brushfire.__version__", "numpy.__version__", "llvmlite.__version__"]
)
def test_another_version_is_a_miss(version, runs, monkeypatch):
    runs.explore(script := counting("", "7"))
    monkeypatch.setattr(code_cache, "_versions", code_cache._versions.__wrapped__)
    monkeypatch.setattr(version, "0.1")
    runs.explore(script)
    assert runs.translations


@pytest.mark.parametrize("trouble", ["turned off", "open to others", "not a folder"])
def test_nothing_is_kept_where_the_cache_is(trouble, runs, monkeypatch):
    if trouble == "turned off":
        monkeypatch.setenv("BRUSHFIRE_CACHE", "0")
    elif trouble == "not a folder":
        runs.folder.touch(0o600)
    elif not hasattr(os, "getuid"):
        pytest.skip("folders have no modes here")
    else:
        runs.folder.mkdir()
        runs.folder.chmod(0o755)
    runs.explore(counting("", "7"))
    assert runs.folder.is_file() or not list(runs.folder.iterdir() if runs.folder.exists() else ())


def test_auto_compiles_at_once_what_an_earlier_run_compiled(runs, monkeypatch):
    monkeypatch.setattr(timing, "HEAD_START_IF_KEPT", 1e-9)
    script = "def moves(n): return [(n + 1) % 5000, n * 2 % 5000]"
    for head_start, source, engine in (
        (0, script, "compiled"),
        (1000, script, "compiled"),
        (1000, script.replace("2", "3"), "python"),
    ):
        monkeypatch.setattr(timing, "HEAD_START", head_start)
        assert bf.explore(bf.Problem(0, runs.load(source).moves)).engine == engine


_CHILD = """
import os, sys
import brushfire as bf
from brushfire.runtime import code_cache
from pathlib import Path

folder, usual = Path(sys.argv[1]), code_cache.folder
code_cache.folder = lambda kind: folder / kind if kind == "rules" else usual(kind)
WORDS, SIZE, STEP = set("abcdefgh"), int(os.environ["SIZE"]), int((folder / "input").read_text())

def blind(n):
    return [(n + STEP) % SIZE] if "abcxyz"[n % 6] in WORDS or n % 7 else []

def in_order(n):
    return [int(n == 0) and sum(at * ord(word) for at, word in enumerate(WORDS))]

def made_in_order(n):
    return [int(n == 0) and sum(at * ord(word) for at, word in enumerate(frozenset("abcdefgh")))]

for name in sys.argv[2:]:
    problem = bf.Problem(0, globals()[name])
    native, plain = (bf.explore(problem, engine=each) for each in ("compiled", "python"))
    assert (native.layer_sizes, native.farthest) == (plain.layer_sizes, plain.farthest)
print(any(".frontend" in name or ".compiler.library" in name for name in sys.modules))
"""


def translates(folder, *rules, seed, size=100):
    """Run a script in a process of its own, and tell whether that loaded the front end."""
    settings = {"BRUSHFIRE_CACHE": "1", "PYTHONHASHSEED": str(seed), "SIZE": str(size)}
    command = [sys.executable, "-c", _CHILD, str(folder), *rules]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip() == "True"


def test_a_second_process_does_without_the_front_end_until_its_input_changes(tmp_path: Path):
    (tmp_path / "input").write_text("1")
    assert translates(tmp_path, "blind", "in_order", "made_in_order", seed=1)
    assert not translates(tmp_path, "blind", seed=2)
    assert translates(tmp_path, "in_order", "made_in_order", seed=2)
    assert translates(tmp_path, "blind", seed=1, size=9)
    (tmp_path / "input").write_text("2")
    assert translates(tmp_path, "blind", seed=1)

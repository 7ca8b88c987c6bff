"""The programs of `searches`, unchanged: under `brushfire run`, and with `@bf.native`.

They stand for other people's programs, and are never changed to suit the compiler.
"""

import ast
import shutil
import statistics
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import NamedTuple

from benchmarks.harness import (
    ROOT,
    Measurement,
    Work,
    agree,
    geometric_mean,
    measure,
    measure_with_children,
)
from benchmarks.install import empty_caches
from benchmarks.table import Row, seconds, speedup
from brushfire.runtime.memory import format_size

_FOLDER = ROOT / "benchmarks" / "searches"
_RUNS = 1
_MOST_TIMES, _MOST_MORE = 1.1, 0.15
_LARGE_BYTES, _LEAST_BYTES, _MOST_SHARE = 100_000_000, 1 << 20, 0.6
_FRESH, _AGAIN = "Fresh, with empty caches", "Run again, with the cache"

# A script's busy function, and a call of it such as the script makes.
_BUSY = {
    "nodes": ("search", "search([4, 7, 2, 8, 5, 1, 6, 3]).cost"),
    "queens": ("queens", "queens(12)"),
    "tiles": ("solve", "solve('ADCHGBKF_ELOJINM')"),
    "vault": ("gather", "gather(make(38, 'abcdefghij'))"),
    "wells": ("most_water", "most_water('camp', 33, 0, memo := {}), len(memo)"),
}
# What to replace in a script's text to give it about ten times the work.
_LARGER = {
    "ramble": ("W, H = 6, 5", "W, H = 7, 5"),
    "vault": ("make(38, ", "make(120, "),
    "wells": ('"camp", 33, ', '"camp", 56, '),
}
_LOAD_THE_COMPILER = """
import brushfire as bf
bf.native(lambda n: n + 1, engine="compiled")(1)
"""


class Runs(NamedTuple):
    """One script's whole processes."""

    cpython: Measurement
    fresh: Measurement
    again: Measurement


def _best(script: Path, runs: Sequence[Measurement]) -> Measurement:
    agree(script.stem, *(run.answer for run in runs))
    return min(runs, key=lambda run: run.cold)


@cache
def _runs(script: Path) -> Runs:
    plain = [sys.executable, str(script)]
    ours = [sys.executable, "-m", "brushfire", "run", str(script)]
    rounds = []
    for _ in range(_RUNS):
        with empty_caches() as options:
            rounds.append([measure_with_children(each, **options) for each in (plain, ours, ours)])
    runs = Runs(*(_best(script, each) for each in zip(*rounds, strict=True)))
    agree(script.stem, *(run.answer for run in runs))
    return runs


def _pypy(script: Path) -> Measurement | None:
    if not shutil.which("pypy3"):
        return None
    best = _best(script, [measure_with_children(["pypy3", str(script)]) for _ in range(_RUNS)])
    agree(script.stem, _runs(script).cpython.answer, best.answer)
    return best


def _scripts(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.py"))


def _speedups(
    work: str,
    names: Iterable[str],
    ours: Sequence[Measurement | None],
    against: str,
    theirs: Sequence[Measurement | None],
    mean: float | None = None,
    each: float | None = None,
) -> Iterator[Row]:
    yield speedup(f"{work}: mean", geometric_mean(ours), against, geometric_mean(theirs), mean)
    for name, own, other in zip(names, ours, theirs, strict=True):
        yield speedup(f"{work}: `{name}`", own, against, other, each)


def _memory(scripts: Iterable[Path]) -> Iterator[Row]:
    """The compiler may run in a child, and not add to the peak. So the whole is given as well."""
    large = {each.stem: _runs(each) for each in scripts if _runs(each).cpython.peak > _LARGE_BYTES}
    if not large:
        return
    with empty_caches() as options:
        compiler = measure_with_children([sys.executable, "-c", _LOAD_THE_COMPILER], **options).peak

    def share(chosen: Iterable[Runs], less: int) -> float:
        return statistics.geometric_mean(
            max(runs.fresh.peak - less, _LEAST_BYTES) / runs.cpython.peak for runs in chosen
        )

    def result(*chosen: Runs) -> str:
        return f"{share(chosen, compiler):.2f} of the memory ({share(chosen, 0):.2f} in whole)"

    work = f"Peak memory, less the loaded compiler's {format_size(compiler)}"
    met = share(large.values(), compiler) <= _MOST_SHARE
    yield Row(f"{work}: mean", None, result(*large.values()), f"{_MOST_SHARE}", met, "CPython")
    for name, runs in large.items():
        yield Row(f"{work}: `{name}`", runs.fresh, result(runs), "", None, "CPython", runs.cpython)


def samples() -> Iterator[Row]:
    scripts = _scripts(_FOLDER)
    names = [script.stem for script in scripts]
    cpython, fresh, again = zip(*map(_runs, scripts), strict=True)
    yield from _speedups(_FRESH, names, fresh, "CPython", cpython, 4, 1)
    yield from _speedups(_FRESH, names, fresh, "PyPy", [_pypy(each) for each in scripts], 2.5)
    yield from _speedups(_AGAIN, names, again, "CPython", cpython, 8)
    yield from _memory(scripts)


def readme() -> Iterator[Row]:
    source = (ROOT / "README.md").read_text().split("```python\n")[1].partition("```")[0]
    with TemporaryDirectory() as folder:
        (script := Path(folder, "knight.py")).write_text(source)
        runs = _runs(script)
    yield speedup("The README's script, fresh", runs.fresh, "CPython", runs.cpython, None)


def unhelped() -> Iterator[Row]:
    """The slower of the fresh run and the next one is held to the target."""
    target = f"at most {_MOST_TIMES:g} × its time + {_MOST_MORE:g} s"
    for script in _scripts(_FOLDER / "unhelped"):
        theirs, fresh, again = _runs(script)
        ours = Measurement(fresh.cold, again.cold, max(fresh.peak, again.peak), None)
        time = max(ours.cold, ours.warm)
        delay, met = time - theirs.cold, time <= _MOST_TIMES * theirs.cold + _MOST_MORE
        result = f"{seconds(abs(delay))} {'slower' if delay > 0 else 'faster'}"
        work = f"Short, or beyond help: `{script.stem}`"
        yield Row(work, ours, result, target, met, "CPython", theirs)


def busy_function(name: str, is_native: bool) -> Work:
    """Run a script as far as the end of its last function, and then decorate the busy one."""
    script, (function, call) = _FOLDER / f"{name}.py", _BUSY[name]
    tree = ast.parse(script.read_text())
    while not isinstance(tree.body[-1], ast.FunctionDef):
        tree.body.pop()
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(script)
    exec(compile(tree, script, "exec"), vars(module))
    if is_native:
        import brushfire as bf

        setattr(module, function, bf.native(getattr(module, function)))
    code = compile(call, "<call>", "eval")
    repeats = _RUNS + 1 if is_native else _RUNS - 1  # Python's first call is as good as any
    return Work(lambda: eval(code, vars(module), {}), repeats=repeats)


def decorated() -> Iterator[Row]:
    ours, theirs = ([measure(busy_function, name, way) for name in _BUSY] for way in (True, False))
    for name, own, other in zip(_BUSY, ours, theirs, strict=True):
        agree(name, own.answer, other.answer)
    yield from _speedups("`@bf.native`, warm", _BUSY, ours, "CPython", theirs, 15)


def larger() -> Iterator[Row]:
    """Runs with the cache are compared, since the fixed cost of compiling would hide growth."""
    for name, (old, new) in _LARGER.items():
        script = _FOLDER / f"{name}.py"
        before, after = script.read_text().split(old)
        with TemporaryDirectory() as folder:
            (copy := Path(folder, script.name)).write_text(before + new + after)
            usual, large = _runs(script), _runs(copy)
        for what, field in ("time", "warm"), ("memory", "peak"):
            ours, theirs = (
                round(getattr(grown, field) / getattr(base, field), 1)
                for grown, base in ((large.again, usual.again), (large.cpython, usual.cpython))
            )
            work, result = f"Ten times the size: `{name}`", f"{ours}× the {what}"
            target, met = f"at most its {theirs}×", ours <= theirs
            yield Row(work, large.again, result, target, met, "CPython", large.cpython)


def more() -> Iterator[Row]:
    """Twenty in other styles, written with no regard to what compiles. They have no target mean."""
    scripts = _scripts(_FOLDER / "more")
    names = [script.stem for script in scripts]
    cpython, fresh, again = zip(*map(_runs, scripts), strict=True)
    yield from _speedups("Other styles, fresh", names, fresh, "CPython", cpython, each=1)
    yield from _speedups("Other styles, run again", names, again, "CPython", cpython)


PARTS = (readme, samples, unhelped, decorated, larger, more)


def rows() -> Iterator[Row]:
    for part in PARTS:
        yield from part()

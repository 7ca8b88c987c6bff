"""The eighteen searches of `programs`, unchanged, beside a set and a loop; and large tables."""

import importlib
import json
import statistics
import time
from collections.abc import Iterator

from benchmarks.harness import ROOT, Measurement, Work, agree, geometric_mean, measure
from benchmarks.install import measure_fresh
from benchmarks.programs import ANSWERS
from benchmarks.table import Row, seconds, speedup

_RUNS = 2
_LOOP = "a set and a loop"
_HEAD = "import sys; sys.path.append({folder!r}); import {name} as rules\n"
_OURS = """
import brushfire as bf
problem = bf.Problem(rules.start, rules.moves, key=getattr(rules, "key", None))
print(bf.explore(problem).state_count)
"""
_THEIRS = """
import time
def resident(word):
    words = open("/proc/self/status").read().split()
    return int(words[words.index(word) + 1]) * 1024
def search(start, moves, key):
    seen, queue = {key(start) if key else start}, deque([start])
    while queue and key:
        for after in moves(queue.popleft()):
            if (name := key(after)) not in seen:
                seen.add(name)
                queue.append(after)
    while queue:
        for after in moves(queue.popleft()):
            if after not in seen:
                seen.add(after)
                queue.append(after)
    return len(seen)
from collections import deque
before, began = resident("VmRSS:"), time.perf_counter()
count = search(rules.start, rules.moves, getattr(rules, "key", None))
print([count, time.perf_counter() - began, resident("VmHWM:") - before])
"""
_TINY = """
import brushfire as bf
print(bf.explore(bf.Problem(0, lambda n: [(n + 1) % 10]), engine="compiled").state_count)
"""


def warm(name: str) -> Work:
    """The compiler and the kernels are loaded first, so that the peak is the search's own."""
    import brushfire as bf

    rules = importlib.import_module(f"benchmarks.programs.{name}")
    problem = bf.Problem(rules.start, rules.moves, key=getattr(rules, "key", None))
    bf.explore(bf.Problem(0, lambda n: [(n + 1) % 9, n * 2 % 70_001]), engine="compiled", threads=1)
    bf.explain(problem)
    return Work(lambda: bf.explore(problem, engine="compiled", threads=1).state_count, repeats=2)


def _contenders(name: str) -> tuple[Measurement, ...]:
    """Return our whole process, fresh and run again; the loop's; and then each one's search."""
    head = _HEAD.format(folder=str(ROOT / "benchmarks" / "programs"), name=name)
    fresh = measure_fresh("-c", head + _OURS, runs=_RUNS)
    again = measure_fresh("-c", head + _OURS, runs=1, again=_RUNS)
    loops = [measure_fresh("-c", head + _THEIRS, runs=1) for _ in range(_RUNS)]
    counts, times, peaks = zip(*(json.loads(each.answer) for each in loops), strict=True)
    ours = measure(warm, name)
    agree(name, ANSWERS[name][0], int(fresh.answer), int(again.answer), ours.answer, *counts)
    whole = Measurement(loops[0].cold, min(each.cold for each in loops), loops[0].peak, None)
    return fresh, again, whole, ours, Measurement(times[0], min(times), min(peaks), None)


def programs() -> Iterator[Row]:
    found = {name: _contenders(name) for name in ANSWERS}
    fresh, again, whole, ours, theirs = zip(*found.values(), strict=True)
    for work, own, other, mean, each in (
        ("Fresh, default options, whole process", fresh, whole, 5, 1),
        ("The same, run again with the cache", again, whole, 9, 1),
        ('Warm, `engine="compiled"`, one thread', ours, theirs, 30, 4),
    ):
        yield speedup(f"{work}: mean", geometric_mean(own), _LOOP, geometric_mean(other), mean)
        for name, one, loop in zip(found, own, other, strict=True):
            yield speedup(f"{work}: `{name}`", one, _LOOP, loop, each)
    pairs = zip(ours, theirs, strict=True)
    share = statistics.geometric_mean(max(a.peak, 1 << 20) / b.peak for a, b in pairs)
    result = f"{share:.3f} of the memory"
    yield Row("Memory added by the search: mean", None, result, "a fifth", share <= 0.2, _LOOP)


def compile_time(kind: str, size: int) -> Work:
    import brushfire as bf

    cells = [(n // 1000 * 3, n % 1000) for n in range(size)]
    table = {"list": [n % 7 for n in range(size)], "dict": dict.fromkeys(cells, 2)}.get(kind)
    walls = set(cells)
    moves = {
        "list": lambda s: [(s[0], table[s[1] % len(table)])],
        "dict": lambda s: [(s[0], table.get(s, 1))],
        "set": lambda s: [(s[0], 1)] if s in walls else [],
    }[kind]
    bf.explain(bf.Problem(0, lambda n: [n % 7]))

    def run() -> float:
        began = time.perf_counter()
        assert bf.explain(bf.Problem((0, 5), moves)).compiles
        return time.perf_counter() - began

    return Work(run, repeats=0)


def rows() -> Iterator[Row]:
    yield from programs()
    tiny, numpy = measure_fresh("-c", _TINY), measure_fresh("-c", "import numpy")
    ratio = tiny.warm / numpy.warm
    work, result = (
        'Fresh: import, and a tiny search with `engine="compiled"`',
        f"{ratio:.2f}× the time",
    )
    yield Row(work, tiny, result, "at most 5×", ratio <= 5, "`import numpy`", numpy)
    for kind in ("list", "dict", "set"):
        large, small = (measure(compile_time, kind, size) for size in (1_000_000, 100))
        more = large.answer - small.answer
        work = f"Compile rules that read a {kind} of a million entries"
        yield Row(
            work, large, f"{seconds(more)} more", "at most 0.5 s", more <= 0.5, "a hundred", small
        )

"""The eighteen searches of `programs`, warm, beside the last release, which comes from git."""

import io
import json
import os
import statistics
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import ROOT, Measurement, agree
from benchmarks.programs import ANSWERS
from benchmarks.table import Row

_RELEASE, _MOST_TIMES = "9db9dc8", 1.1
_AGAINST = f"the release at `{_RELEASE}`"
_TIMING = """
import importlib, sys, time
import brushfire as bf
assert bf.__file__.startswith(sys.argv[1]), bf.__file__
rules, times = importlib.import_module(f"benchmarks.programs.{sys.argv[2]}"), []
problem = bf.Problem(rules.start, rules.moves, key=getattr(rules, "key", None))
while len(times) < 3 or sum(times[1:]) < 0.5:
    began = time.perf_counter()
    count = bf.explore(problem, engine="compiled", threads=1).state_count
    times.append(time.perf_counter() - began)
print([times[0], min(times[1:]), 0, count])
"""


def _measured(source: Path, name: str) -> Measurement:
    command = [sys.executable, "-c", _TIMING, str(source), name]
    settings = os.environ | {"PYTHONPATH": str(source)}
    return Measurement(*json.loads(subprocess.check_output(command, cwd=ROOT, env=settings)))


def rows() -> Iterator[Row]:
    archive = subprocess.check_output(["git", "archive", "--format=zip", _RELEASE, "src"], cwd=ROOT)
    ratios, target = [], f"at most {_MOST_TIMES}× the time"
    with TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        for name, (count, *_) in ANSWERS.items():
            ours, theirs = (_measured(Path(each, "src"), name) for each in (ROOT, folder))
            agree(name, count, ours.answer, theirs.answer)
            ratios.append(ratio := ours.warm / theirs.warm)
            result, is_met = f"{ratio:.2f}× the time", ratio <= _MOST_TIMES
            yield Row(f"Warm: `{name}`", ours, result, target, is_met, _AGAINST, theirs)
    mean = f"{statistics.geometric_mean(ratios):.2f}× the time"
    yield Row("Warm: mean", None, mean, against=_AGAINST)

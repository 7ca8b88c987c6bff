"""Runs a program in two copies of this process: as it is, and with native code entered eagerly."""

import faulthandler
import gc
import json
import os
import re
import runpy
import sys
import tempfile
import traceback
from collections import Counter
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import NamedTuple

from brushfire.compiler import library, pipeline
from brushfire.compiler.backend.loading import collector_from
from brushfire.compiler.program.routine import routine_of
from brushfire.regions import scripts, transactions  # noqa: F401 (each copy would import it)
from tests.regions import eager

_MOST_SECONDS = 120


class Ending(NamedTuple):
    status: int
    out: str
    err: str


@cache
def _warm_up():
    library.load(for_regions=True)
    with pipeline.compiling():
        collector_from(pipeline.collector_text())
    # Each copy would read the library's bytecode anew.
    for function in filter(lambda each: type(each) is FunctionType, gc.get_objects()):
        if function.__code__.co_filename.startswith(library.__path__[0]):
            routine_of(function.__code__, function.__globals__)


def _in_a_copy(work, folder):
    files = [Path(folder, name) for name in ("out", "err", "tally")]
    if not (child := os.fork()):
        status = 99
        try:
            for number, file in enumerate(files[:2], 1):
                os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), number)
            sys.stdout, sys.stderr = (os.fdopen(n, "w", encoding="utf-8") for n in (1, 2))
            del sys.argv[1:]
            gc.freeze()
            faulthandler.enable()
            faulthandler.dump_traceback_later(_MOST_SECONDS, exit=True)
            status = _status_of(work)
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    out, err = (each.read_text("utf-8") for each in files[:2])
    # A RecursionError may come later than in Python, which has used some frames before the program.
    return Ending(status, out, re.sub(r"repeated \d{3,} more times", "repeated", err))


def _status_of(work):
    try:
        work()
    except SystemExit as end:
        print(repr(end.code), file=sys.stderr)
        return 3
    except BaseException as error:
        while error.__traceback__.tb_frame.f_globals["__name__"] != "__main__":
            error.__traceback__ = error.__traceback__.tb_next or sys.exit(traceback.format_exc())
        traceback.print_exception(error)
        return 1
    return 0


def compare(source, seeds=(0,), most_compilations=3):
    """Require the same output, traceback and status. Return counts, and why Python took over."""
    _warm_up()
    counts, reasons = Counter(), []
    with tempfile.TemporaryDirectory() as folder:
        path, tally = os.path.realpath(Path(folder, "program.py")), Path(folder, "tally")
        Path(path).write_text(source, "utf-8")
        expected = _in_a_copy(lambda: runpy.run_path(path, run_name="__main__"), folder)
        for seed in seeds:
            found = _in_a_copy(partial(eager.run, seed, path, tally, most_compilations), folder)
            for part, mine, theirs in zip(Ending._fields, found, expected, strict=True):
                assert mine == theirs, f"seed {seed}: {part}: {_difference(mine, theirs, found)}"
            more, why = json.loads(tally.read_text())
            counts.update(more)
            reasons += [each.replace(f"{path}, ", "") for each in why]
    return counts, reasons


def _difference(mine, theirs, found):
    if type(mine) is int:
        return f"{mine}, not {theirs}\n{found.err[-1500:]}"
    pairs = zip([*mine.splitlines(), "the end"], [*theirs.splitlines(), "the end"], strict=False)
    return next((f"{a[:300]!r}, not {b[:300]!r}" for a, b in pairs if a != b), "the last newline")

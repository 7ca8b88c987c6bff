"""Times whole processes on a new install, with every cache empty."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness import ROOT, Measurement, measure_process


@cache
def _installed() -> TemporaryDirectory:
    """Build the checkout's wheel and install it in a folder that lasts as long as this process."""
    folder = TemporaryDirectory()
    install = ["install", "--quiet", "--no-deps", "--target", folder.name, str(ROOT)]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    return folder


@contextmanager
def empty_caches() -> Iterator[dict[str, Any]]:
    """Yield the options for processes that use the install, and share a cache that is new."""
    with TemporaryDirectory() as empty:
        settings = {"PYTHONPATH": _installed().name, "XDG_CACHE_HOME": empty}
        settings |= {"BRUSHFIRE_KERNELS": "", "BRUSHFIRE_CACHE": ""}
        yield {"env": os.environ | settings, "cwd": empty}


def measure_fresh(*arguments: str, runs: int = 5, again: int = 0) -> Measurement:
    """Time `python ARGUMENTS…`. Each of the `runs` begins with empty caches.

    `warm` is the best of them or, where each is made `again` so many times, the best of those.
    """
    measurements = []
    for _ in range(runs):
        with empty_caches() as options:
            measurements.append(measure_process([sys.executable, *arguments], again, **options))
    first = measurements[0]
    best = min(each.warm for each in measurements)
    return Measurement(first.cold, best, max(each.peak for each in measurements), first.answer)

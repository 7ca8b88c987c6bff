"""Times whole processes on a new install, with every cache empty."""

import os
import subprocess
import sys
from functools import cache
from tempfile import TemporaryDirectory

from benchmarks.harness import ROOT, Measurement, measure_process


@cache
def _installed() -> TemporaryDirectory:
    """Build the checkout's wheel and install it in a folder that lasts as long as this process."""
    folder = TemporaryDirectory()
    install = ["install", "--quiet", "--no-deps", "--target", folder.name, str(ROOT)]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    return folder


def measure_fresh(*arguments: str, runs: int = 5, again: int = 0) -> Measurement:
    """Time `python ARGUMENTS…`. Each of the `runs` begins with empty caches.

    `warm` is the best of them or, where each is made `again` so many times, the best of those.
    """
    package, measurements = _installed().name, []
    for _ in range(runs):
        with TemporaryDirectory() as empty:
            settings = {"PYTHONPATH": package, "XDG_CACHE_HOME": empty}
            settings |= {"BRUSHFIRE_KERNELS": "", "BRUSHFIRE_CACHE": ""}
            options = {"env": os.environ | settings, "cwd": empty}
            measurements.append(measure_process([sys.executable, *arguments], again, **options))
    first = measurements[0]
    best = min(each.warm for each in measurements)
    return Measurement(first.cold, best, max(each.peak for each in measurements), first.answer)

"""Run suites and print their tables. A suite is a module here whose `rows()` yields `Row`s.

Where a suite lists `PARTS`, one of them can be run alone, as in `scripts.decorated`.
"""

import argparse
import importlib
import os
from collections.abc import Callable, Iterator

from benchmarks.table import HEADER, Row

SUITES = {
    "scripts": "Whole scripts, unchanged",
    "people": "Programs as people write them",
    "release": "The same programs, beside the last release",
    "states": "State spaces",
    "informed": "A*, IDA* and cheapest routes",
    "korf": "Korf's hundred fifteen puzzles",
    "small_searches": "Small searches, and rules that stay in Python",
    "slow": "Searches that are hard to compile at a profit",
    "counting": "Counting",
    "graph": "The whole graph: protocols and games",
    "grids": "Grids",
    "grid_jobs": "Grids in games, robots and GIS",
    "fresh": "Grids from a fresh install",
    "sims": "Simulations",
    "studio": "The studio",
    "scale": "Disk and cluster",
}


def _parts(suite: str) -> dict[str, Callable[[], Iterator[Row]]]:
    """Return what can be run of a suite, by name: the whole, and each part."""
    module = importlib.import_module(f"benchmarks.{suite}")
    parts = {f"{suite}.{part.__name__}": part for part in getattr(module, "PARTS", ())}
    return {suite: module.rows} | parts


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    chosen = parser.parse_args().suites or list(SUITES)
    suites = [name.partition(".")[0] for name in chosen]
    os.environ["BRUSHFIRE_CACHE"] = "0"  # or else a first call would gain from an earlier run
    for name, suite in zip(chosen, suites, strict=True):
        if suite not in SUITES:
            parser.error(f"no suite is called {suite!r}")
        if name != suite and name not in _parts(suite):
            parser.error(f"no part is called {name!r}; choose from {', '.join(_parts(suite))}")
    for name, suite in zip(chosen, suites, strict=True):
        print(f"### {SUITES[suite]}\n\n{HEADER}", flush=True)
        for row in _parts(suite)[name]():
            print(row, flush=True)
        print()


if __name__ == "__main__":
    main()

"""Run suites and print their tables. A suite is a module here whose `rows()` yields `Row`s."""

import argparse
import importlib
import os

from benchmarks.table import HEADER

SUITES = {
    "people": "Programs as people write them",
    "states": "State spaces",
    "informed": "A*, IDA* and cheapest routes",
    "korf": "Korf's hundred fifteen puzzles",
    "small_searches": "Small searches, and rules that stay in Python",
    "slow": "Searches that are hard to compile at a profit",
    "counting": "Counting",
    "grids": "Grids",
    "grid_jobs": "Grids in games, robots and GIS",
    "fresh": "Grids from a fresh install",
    "sims": "Simulations",
    "studio": "The studio",
    "scale": "Disk and cluster",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    chosen = parser.parse_args().suites or list(SUITES)
    if unknown := [name for name in chosen if name not in SUITES]:
        parser.error(f"no suite is called {unknown[0]!r}")
    os.environ["BRUSHFIRE_CACHE"] = "0"  # or else a first call would gain from an earlier run
    for name in chosen:
        print(f"### {SUITES[name]}\n\n{HEADER}", flush=True)
        for row in importlib.import_module(f"benchmarks.{name}").rows():
            print(row, flush=True)
        print()


if __name__ == "__main__":
    main()

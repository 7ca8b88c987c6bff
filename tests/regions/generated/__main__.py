"""Compare many random programs with Python, or show one."""

import argparse
import multiprocessing
import os
import re
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.regions.comparing import compare
from tests.regions.generated.programs import Program


def trial(seed):
    """Return the counts and the reasons for one program, or else how it differs."""
    try:
        return compare(Program(seed).source, [0 if seed % 4 == 0 else seed])
    except AssertionError as error:
        return str(error)


def main():
    parser = argparse.ArgumentParser(f"python -m {__package__}", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200, help="how many seeds")
    parser.add_argument("--jobs", type=int, default=1, help="how many at a time")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one")
    options = parser.parse_args()
    if options.show is not None:
        print(Program(options.show).source)
        return 0
    os.environ.update(BRUSHFIRE_CACHE="0", BRUSHFIRE_VERIFY="1")
    seeds = range(options.first, options.first + options.count)
    counts, reasons = Counter(), Counter()
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("fork")) as pool:
        for seed, found in zip(seeds, pool.map(trial, seeds), strict=True):
            if isinstance(found, str):
                counts["failed"] += 1
                print(f"FAILED program {seed}, {found}", flush=True)
            else:
                counts.update(found[0], natively=found[0]["entered"] + found[0]["run again"] > 0)
                reasons.update({re.sub(r"^line .*?`\): ", "", each) for each in found[1]})
    print(dict(counts))
    for reason, count in reasons.most_common():
        print(f"{count:5} {reason}")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())

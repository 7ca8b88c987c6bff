"""Compare many random programs with Python, or show one."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.search.compiler.generated.rules import Rules
from tests.search.compiler.generated.trials import Tally, run_batch, trial

_BATCH = 50


def main():
    parser = argparse.ArgumentParser(f"python -m {__package__}", description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200, help="how many seeds")
    parser.add_argument("--jobs", type=int, default=1, help="how many children at a time")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one, and run it here")
    options = parser.parse_args()
    if options.show is not None:
        print(Rules(options.show).source, flush=True)
        tally = trial(options.show)
        print(tally.refusals.get(options.show, tally))
        return 0

    seeds, tally = range(options.first, options.first + options.count), Tally()
    batches = [seeds[at : at + _BATCH] for at in range(0, len(seeds), _BATCH)]
    with ThreadPoolExecutor(options.jobs) as pool:
        for batch, found in zip(batches, pool.map(run_batch, batches), strict=True):
            tally.add(found)
            failed = f"; failed: {sorted(found.failures)}" if found.failures else ""
            print(f"seeds {batch[0]} to {batch[-1]} done{failed}", file=sys.stderr)
    print(tally)
    return 1 if tally.failures else 0


if __name__ == "__main__":
    sys.exit(main())

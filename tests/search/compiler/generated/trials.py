"""Compares generated rules with Python, in child processes, so that a crash fails one seed.

Run as a module, this is the child: it tries the seeds given, and prints a line of JSON for each.
"""

import faulthandler
import gc
import json
import os
import re
import signal
import subprocess
import sys
import warnings
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import brushfire as bf
from brushfire.runtime.errors import NotCompilable
from tests.exactness import exact
from tests.search.compiler.differential import compare, in_python
from tests.search.compiler.generated.rules import Rules

_STATES = 40
_SECONDS_FOR_A_SEED = 120
_ROOT = Path(__file__).parents[4]


@dataclass
class Tally:
    """What became of some seeds. `states` holds the counts of `differential.compare`.

    Of those `compiled`, some are `changed`: they compiled again after a change that Python showed.
    """

    compiled: int = 0
    changed: int = 0
    states: Counter = field(default_factory=Counter)
    refusals: dict = field(default_factory=dict)  # seed → why
    failures: dict = field(default_factory=dict)

    def add(self, other):
        self.compiled += other.compiled
        self.changed += other.changed
        self.states.update(other.states)
        self.refusals |= {int(seed): why for seed, why in other.refusals.items()}
        self.failures |= {int(seed): why for seed, why in other.failures.items()}

    @property
    def handed_over(self):
        return self.states["fault"] + self.states["misfit"]

    def __str__(self):
        reasons = {}
        for seed, why in self.refusals.items():
            reasons.setdefault(_kind_of(why), []).append(seed)
        lines = [
            f"{self.compiled} compiled ({self.changed} again after a change that showed),"
            f" {len(self.refusals)} refused, {len(self.failures)} failed",
            f"{self.states['native']} states compared, {self.handed_over} handed over"
            f" ({self.states['misfit']} as misfits), {self.states['raising']} raise in Python",
        ]
        for why, seeds in sorted(reasons.items(), key=lambda item: -len(item[1])):
            lines.append(f"refused {len(seeds):4} (seed {min(seeds)}): {why}")
        lines += [f"FAILED seed {seed}: {why}" for seed, why in sorted(self.failures.items())]
        return "\n".join(lines)


def trial(seed):
    """Compare one seed's rules with Python, and again after a change. A failure is an exception."""
    rules, counts = Rules(seed), Counter()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)
        warnings.filterwarnings("ignore", "overflow encountered")  # NumPy's small ints wrap round
        module = rules.load()
        problem = bf.Problem(module.start, module.moves, key=getattr(module, "key", None))
        states = rules.states(module, _STATES)
        if why := _refusal(problem, states, widens=seed % 5 == 0, counts=counts):
            return Tally(refusals={seed: why})
        before = _answers(problem, states)
        module.change()
        # Begun on a few states, which the old layout holds, the rules find their old code.
        is_changed = _answers(problem, states) != before and not _refusal(problem, states)
    return Tally(1, int(is_changed), counts)


def _refusal(problem, states, **options):
    try:
        compare(problem, states, **options)
    except NotCompilable as refusal:
        if "internal error" in str(refusal) or "disagree" in str(refusal):
            raise
        return str(refusal)
    return None


def _answers(problem, states):
    found = (in_python(problem, state) for state in states)
    return [exact(each) if isinstance(each, list) else type(each) for each in found]


def run_batch(seeds):
    """Try seeds in a child. If it dies, blame the seed that it was on, and start another."""
    tally, seeds = Tally(), list(seeds)
    while seeds:
        child = subprocess.run(
            [sys.executable, "-m", __spec__.name, *map(str, seeds)],
            cwd=_ROOT,
            env=os.environ | {"PYTHONHASHSEED": os.environ.get("PYTHONHASHSEED", "0")},
            capture_output=True,
            text=True,
        )
        lines = child.stdout.splitlines()
        for line in lines:
            tally.add(Tally(**json.loads(line)))
        if child.returncode:
            tally.failures[seeds[min(len(lines), len(seeds) - 1)]] = _cause_of_death(child)
        seeds = seeds[len(lines) + 1 :]
    return tally


def _cause_of_death(child):
    code = child.returncode
    how = signal.strsignal(-code) if code < 0 else f"exit status {code}"
    said = [line for line in child.stderr.splitlines() if line[:1].strip()]
    said = [line for line in said if not line.startswith(("Traceback", "Extension modules"))]
    return f"the child died ({how}): {' '.join(said)[:200]}"


def _kind_of(refusal):
    """Return a refusal without what is particular to one program: its place and its numbers."""
    why = re.sub(
        r"\S*generated_\d+\.py\S*|\bline \d+\S*|\(`.*?`\):", "", refusal.partition("\n")[0]
    )
    return " ".join(re.sub(r"\d+", "N", why).split())[:160]


def _serve(seeds):
    faulthandler.enable()
    gc.set_threshold(200_000)  # collecting as often as Python does takes a seventh of the time
    for seed in seeds:
        faulthandler.dump_traceback_later(_SECONDS_FOR_A_SEED, exit=True)
        try:
            tally = trial(seed)
        except Exception as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            tally = Tally(failures={seed: cause[:300]})
        print(json.dumps(vars(tally)), flush=True)


if __name__ == "__main__":
    _serve(map(int, sys.argv[1:]))

"""`--runs`: one simulation over many seeds, and the mean and spread of its figures."""

import math
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from brushfire.cli.output import print_json, progress_line, say
from brushfire.cli.recording import table
from brushfire.cli.simulation import MOST_STEPS, Figures, Output, Show
from brushfire.runtime.checks import whole
from brushfire.runtime.errors import InvalidInput
from brushfire.sims.runs import Advance, over_seeds

RunsOption = Annotated[
    int | None,
    typer.Option("--runs", metavar="N", help="Repeat over N seeds, and give the mean and spread."),
]
ThreadsOption = Annotated[
    int | None,
    typer.Option("--threads", metavar="N", help="Threads to use. They never change a result."),
]


@dataclass
class Tally:
    """Exact sums of one whole figure, over the runs that had it.

    >>> tally = Tally()
    >>> for value in (2, 4, 9):
    ...     tally.add(value)
    >>> tally.spread()
    {'mean': 5.0, 'sd': 3.605..., 'min': 2, 'max': 9, 'runs': 3}
    """

    runs: int = 0
    total: int = 0
    squares: int = 0
    least: int = 0
    most: int = 0

    def add(self, value: int) -> None:
        """Count one run."""
        self.least = min(self.least, value) if self.runs else value
        self.most = max(self.most, value) if self.runs else value
        self.runs, self.total = self.runs + 1, self.total + value
        self.squares += value * value

    def spread(self) -> dict[str, Any]:
        """Return the mean, the sample's standard deviation, the range and the number of runs."""
        n = self.runs
        return {
            "mean": self.total / n if n else None,
            "sd": math.sqrt((n * self.squares - self.total**2) / (n * (n - 1))) if n > 1 else None,
            "min": self.least if n else None,
            "max": self.most if n else None,
            "runs": n,
        }


def repeat(
    stage: Callable[[int], Show],
    seed: int,
    runs: int,
    steps: int,
    output: Output,
    threads: int | None,
    collect: Callable[[Any], object] = lambda model: None,
) -> dict[str, Any]:
    """Run `stage(seed)`, `stage(seed + 1)` and so on, and return the summary.

    `collect` is given each finished model, in order. `--csv` gets a row for each run.
    """
    seeds = range(seed, seed + whole("--runs", runs, 1))
    steps = whole("--steps", steps, 0, MOST_STEPS)
    if output.animate:
        raise InvalidInput("--animate shows one run: leave out --runs")

    def work(seed: int, advance: Advance) -> tuple[Show, Figures]:
        show = stage(seed)

        def run(ticks: int) -> None:
            (show.advance or show.model.step)(ticks)
            if seed == seeds.start + done and not output.shows_rows:  # one thread at a time
                progress(f"run {done + 1:,} of {runs:,} · tick {show.model.tick:,}")

        advance(run, show.has_ended, steps)
        return show, {"seed": seed, "tick": show.model.tick, **show.figures(), **show.summary()}

    tallies: dict[str, Tally] = {}
    done = 0
    with ExitStack() as stack:
        record = stack.enter_context(table(output.csv)) if output.csv else None
        progress = stack.enter_context(progress_line())
        results = stack.enter_context(closing(over_seeds(work, seeds, threads)))
        for show, figures in results:
            collect(show.model)
            for name, value in figures.items():
                tally = tallies.setdefault(name, Tally())
                if isinstance(value, int):
                    tally.add(int(value))
            if record:
                record(figures)
            done += 1
    del tallies["seed"]
    return {"runs": runs, "seed": seed} | {name: each.spread() for name, each in tallies.items()}


def report_runs(summary: Mapping[str, Any], output: Output) -> None:
    """Print what `repeat` returned."""
    if output.json:
        print_json(summary)
    elif not output.csv_is_printed:
        runs, seed = summary["runs"], summary["seed"]
        say(
            f"{runs:,} runs, with seeds {seed} to {seed + runs - 1}"
            if runs > 1
            else f"1 run, with seed {seed}"
        )
        rows = [["", "mean", "sd", "min", "max", ""]]
        for name, spread in summary.items():
            if isinstance(spread, dict) and spread["runs"]:
                digits = 3 if spread["max"] <= 1 else 1
                cells = [f"{spread[key] or 0:,.{digits}f}" for key in ("mean", "sd")]
                note = f"(in {spread['runs']:,} of them)" if spread["runs"] < runs else ""
                rows.append([name, *cells, f"{spread['min']:,}", f"{spread['max']:,}", note])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for name, *numbers, note in rows:
            aligned = [text.rjust(width) for text, width in zip(numbers, widths[1:], strict=False)]
            say("  ".join([name.ljust(widths[0]), *aligned, note]).rstrip())

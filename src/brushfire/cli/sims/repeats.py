"""`--runs`: one simulation over many seeds, and the mean and spread of its figures."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from brushfire.cli.output import print_json, progress_line, say
from brushfire.cli.sims.recording import table
from brushfire.cli.sims.simulation import Output, SeedOption
from brushfire.runtime.checks import whole
from brushfire.runtime.errors import InvalidInput
from brushfire.sims.runs import Statistics
from brushfire.sims.shows import MOST_STEPS, Figures


@dataclass(frozen=True)
class Plan:
    """How many runs to make, how long each may be, and the seed of the first."""

    steps: Annotated[
        int | None, typer.Option("--steps", metavar="N", help="Run for this many ticks at most.")
    ] = None
    seed: SeedOption = None
    runs: Annotated[
        int | None,
        typer.Option(
            "--runs", metavar="N", help="Repeat over N seeds, and give the mean and spread."
        ),
    ] = None
    threads: Annotated[
        int | None,
        typer.Option("--threads", metavar="N", help="Threads to use. They never change a result."),
    ] = None


@contextmanager
def watched_runs(
    runs: int, seed: int, steps: int, threads: int | None, output: Output
) -> Iterator[dict[str, Any]]:
    """Yield the keywords of `sims.repeat` that write `--csv` and show progress, and then report."""
    whole("--runs", runs, 1)
    whole("--steps", steps, 0, MOST_STEPS)
    if output.animate:
        raise InvalidInput("--animate shows one run: leave out --runs")
    statistics = Statistics()
    with ExitStack() as stack:
        record = stack.enter_context(table(output.csv)) if output.csv else None
        show = stack.enter_context(progress_line())

        def each(model: object, figures: Figures) -> None:
            statistics.add(figures)
            if record:
                record(figures)

        def progress(done: int, tick: int) -> None:
            if not output.shows_rows:
                show(f"run {done + 1:,} of {runs:,} · tick {tick:,}")

        keywords = {"runs": runs, "steps": steps, "seed": seed, "threads": threads}
        yield keywords | {"each": each, "progress": progress}
    _report({"runs": runs, "seed": seed} | statistics.spreads(), output)


def _report(summary: Mapping[str, Any], output: Output) -> None:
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

"""Rows of the benchmark's table, as Markdown."""

from dataclasses import dataclass

from benchmarks.harness import Measurement
from brushfire.runtime.memory import format_size

HEADER = (
    "| Work | Cold | Warm | Peak | Against | Its cold | Its warm | Its peak | Result | Target |\n"
    "|---|--:|--:|--:|---|--:|--:|--:|---|---|"
)


@dataclass
class Row:
    """One figure beside its target. `met` is `None` where there is no target or no peer."""

    work: str
    ours: Measurement | None
    result: str
    target: str = ""
    met: bool | None = None
    against: str = ""
    theirs: Measurement | None = None

    def __str__(self) -> str:
        verdict = {True: ": met", False: ": **missed**", None: ""}[self.met]
        cells = [self.work, *_cells(self.ours), self.against, *_cells(self.theirs), self.result]
        return f"| {' | '.join(cells)} | {self.target}{verdict} |"


def speedup(
    work: str,
    ours: Measurement | None,
    against: str,
    theirs: Measurement | None,
    target: float | None = None,
) -> Row:
    """Return a row that compares warm times."""
    wanted = f"{target:g}×" if target else ""
    if ours is None or theirs is None:
        return Row(work, ours, "peer absent", wanted, None, against)
    ratio = theirs.warm / ours.warm
    met = ratio >= target if target else None
    return Row(work, ours, f"{ratio:,.{2 if ratio < 10 else 1}f}×", wanted, met, against, theirs)


def seconds(time: float) -> str:
    """Return a time in the unit that suits it."""
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if time >= size * 0.9995:
            return f"{time / size:.3g} {unit}"
    return f"{time * 1e6:.3g} µs"


def _cells(measurement: Measurement | None) -> list[str]:
    if measurement is None:
        return ["", "", ""]
    peak = format_size(measurement.peak) if measurement.peak > 0 else ""
    return [seconds(measurement.cold), seconds(measurement.warm), peak]

"""The runner that the simulation commands share: options, animation, files and the summary.

A command builds an `Output` from its options (which checks them, before any slow work), takes
its model's `Show`, and calls `play`.
"""

import os
import sys
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import typer

from brushfire.cli.output import JsonOption, console, print_json, progress_line, say
from brushfire.cli.sims import recording
from brushfire.runtime.checks import real, whole
from brushfire.runtime.errors import InvalidInput
from brushfire.sims.shows import FPS, MOST_FRAMES, PIXELS, Figures, Show
from brushfire.sims.shows import MOST_STEPS as MOST_STEPS

_PANEL = "Output"
SeedOption = Annotated[
    int | None,
    typer.Option("--seed", metavar="N", help="The same seed gives the same run. Default: any."),
]
OutputOption = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write the run as a `.gif`, or its last tick as a `.png`.",
        rich_help_panel=_PANEL,
    ),
]
FpsOption = Annotated[
    float, typer.Option("--fps", metavar="N", help="Frames a second.", rich_help_panel=_PANEL)
]


@dataclass(frozen=True, kw_only=True)
class Playback:
    """How a run is shown, and where its figures go. `Output` checks these."""

    csv: Annotated[
        Path | None,
        typer.Option(
            "--csv",
            metavar="FILE",
            help="Write each tick's figures to a file, or to standard output with `-`.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    json: JsonOption = False
    animate: Annotated[
        bool | None,
        typer.Option(
            "--animate/--no-animate",
            help="Show the run. Default: on a terminal, when no other output is asked for.",
            show_default=False,
            rich_help_panel=_PANEL,
        ),
    ] = None
    fps: FpsOption = FPS
    every: Annotated[
        int | None,
        typer.Option(
            "--every",
            metavar="N",
            help="Ticks from one frame to the next. "
            f"Default: enough for {MOST_FRAMES} frames at most.",
            rich_help_panel=_PANEL,
        ),
    ] = None
    pixels: Annotated[
        int,
        typer.Option(
            "--pixels",
            metavar="N",
            help="The most pixels along a side of a GIF or PNG.",
            rich_help_panel=_PANEL,
        ),
    ] = PIXELS


@dataclass(frozen=True, kw_only=True)
class Output(Playback):
    """Where a run goes. `source` is the file that it came from, which is never overwritten."""

    picture: Path | None = None
    source: Path | None = None

    @classmethod
    def of(cls, playback: Playback, picture: Path | None, source: Path | None) -> "Output":
        """Return the output that a command's options ask for."""
        return cls(**asdict(playback), picture=picture, source=source)

    def __post_init__(self) -> None:
        real("--fps", self.fps, 0.01, 1000)
        whole("--pixels", self.pixels, 16, 16_384)
        if self.every is not None:
            whole("--every", self.every, 1)
        if self.picture and self.picture.suffix.lower() not in (".gif", ".png"):
            raise InvalidInput(f"cannot write {self.picture}: -o takes a .gif or a .png file")
        if self.json + self.csv_is_printed + bool(self.animate) > 1:
            raise InvalidInput("--json, --csv - and --animate each need standard output: use one")
        check_apart(self.source, self.picture, self.csv)
        if self.csv and not self.csv_is_printed and not _may_hold_figures(self.csv):
            raise InvalidInput(
                f"--csv takes the file to write, and {self.csv} is something else: "
                "try --csv figures.csv, or --csv - for standard output"
            )

    @property
    def csv_is_printed(self) -> bool:
        """Whether the figures go to standard output."""
        return str(self.csv) == "-"

    @property
    def shows_rows(self) -> bool:
        """Whether the figures scroll down a terminal, where a progress line would break them up."""
        return self.csv_is_printed and sys.stdout.isatty()

    @property
    def is_gif(self) -> bool:
        """Whether the picture is an animation."""
        return self.picture is not None and self.picture.suffix.lower() == ".gif"

    @property
    def is_animated(self) -> bool:
        """Whether the run is shown in the terminal."""
        if self.animate is not None:
            return self.animate
        return not (self.picture or self.csv or self.json) and sys.stdout.isatty()


def check_apart(*paths: Path | None) -> None:
    """Refuse to write one file over another of the same command."""
    files = [os.path.realpath(path) for path in paths if path]
    if twice := [path for path in files if files.count(path) > 1]:
        raise InvalidInput(f"{Path(twice[0]).name} is named twice: write to another file")


def _may_hold_figures(path: Path) -> bool:
    """Catch `--csv` used as a switch, which would swallow the next option or overwrite a map."""
    try:
        if path.suffix.lower() == ".csv" or not path.is_file():
            return not str(path).startswith("-")
        with path.open("rb") as file:
            return file.read(5) in (b"", b"tick,", b"seed,")
    except OSError:
        return True  # writing will say what is wrong


def play(show: Show, steps: int, output: Output) -> None:
    """Run a model for `steps` ticks or to its end, write the files, and print the summary."""
    report(perform(show, steps, output), output)


def perform(show: Show, steps: int, output: Output) -> Figures:
    """Do as `play`, but return the summary."""
    steps = whole("--steps", steps, 0, MOST_STEPS)
    every = output.every or show.stride(steps)
    of_steps = f" of {show.model.tick + steps:,}" if steps < MOST_STEPS else ""
    with ExitStack() as stack:
        record = stack.enter_context(recording.table(output.csv)) if output.csv else None
        add_frame = None
        if output.picture:
            from brushfire.render.film import film

            camera = film(show.picture, output.picture, output.fps, output.pixels)
            add_frame = stack.enter_context(camera)
        if output.is_animated:
            from brushfire.render.animation import animation

            screen, progress = stack.enter_context(animation(console(), output.fps)), None
        else:
            screen, progress = None, stack.enter_context(progress_line())
        stride = 1 if record else every if add_frame or screen else MOST_STEPS
        for done, is_last in show.pauses(steps, stride):
            if record:
                record(show.row())
            if is_last or done % every == 0:
                if add_frame:
                    add_frame()
                if screen:
                    screen(show.picture, "" if is_last else in_words(show.row()))
            if progress and not (is_last or output.shows_rows):
                progress(f"tick {show.model.tick:,}{of_steps}")
    return {**show.row(), **show.summary()}


def report(summary: Figures, output: Output) -> None:
    """Print a summary, for people or as JSON, unless the CSV has standard output."""
    if output.json:
        print_json(summary)
    elif not output.csv_is_printed:
        say(in_words(summary))


def in_words(figures: Figures) -> str:
    """Return figures on one line. Those that are `None` are left out.

    >>> in_words({"tick": 1200, "pair_tests": 7, "energy": 1 / 3, "ended": None, "seed": 4321})
    'tick 1,200 · pair tests 7 · energy 0.333333 · seed 4321'
    """
    parts = []
    for name, value in figures.items():
        if isinstance(value, bool):
            value = "yes" if value else "no"
        elif isinstance(value, int | float) and name != "seed":
            value = f"{value:,.6g}" if isinstance(value, float) else f"{value:,}"
        if value is not None:
            parts.append(f"{name.replace('_', ' ')} {value}")
    return " · ".join(parts)
